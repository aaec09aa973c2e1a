"""A campaign, and how it is read from a file or from tables."""

import copy
import json
import math
import os
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from sim3d.campaign.comparing import check_not_compared, must_dock, read_compared
from sim3d.campaign.criteria import Criteria, read_criteria
from sim3d.campaign.folder import FORMAT, check_format, read_definition, results_folder
from sim3d.campaign.keys import AXES, Tables, flattened, is_policy, put, quoted, steps_of, with_files
from sim3d.campaign.spread import MAX_RUNS, Count, Spread, read_spreads
from sim3d.campaign.stock import stock_files
from sim3d.errors import InputError, Named, UnknownNameError
from sim3d.model.files import PathLike, is_file, read_toml, shown, validated
from sim3d.model.loading import stock_models
from sim3d.model.spec import Share, Spec
from sim3d.scenario.building import blamed_on
from sim3d.scenario.loading import read_scenario

DEFAULT_RUNS = 100
MAX_SET = 1000
_SEEDS = 2**31
_TOP_KEYS = ("runs", "seed", "required_pass_rate", "compare")


class CampaignFile(Spec):
    """The keys of a campaign file."""

    format: Annotated[int, Field(strict=True, ge=1)] = FORMAT
    name: str | None = None
    description: str = ""
    scenario: Any
    runs: Count | None = None
    seed: Annotated[int, Field(strict=True, ge=0, lt=2**63)] = 0
    required_pass_rate: Share = 1.0
    compare: Any = Field(default_factory=dict)
    set: Tables = Field(default_factory=dict)
    vary: Tables = Field(default_factory=dict)
    criteria: Tables = Field(default_factory=dict, alias="pass")


@dataclass(frozen=True)
class Campaign:
    """A checked campaign. Its runs are numbered from 1, and its models are stock names or absolute paths.

    A case is one draw of the varied values. Each of the `compared` pilots flies it in a run of its own,
    with those changes to the scenario. With none, a case is a run.
    """

    name: str
    description: str
    scenario: Tables
    spreads: dict[str, Spread]
    criteria: Criteria
    runs: int
    seed: int
    required_pass_rate: float
    compared: dict[str, Tables] = field(default_factory=dict)

    @property
    def cases(self) -> int:
        return self.case_of(self.runs)

    def case_of(self, run: int) -> int:
        """The number of a run's case, from 1."""
        return (run - 1) // (len(self.compared) or 1) + 1

    def pilot_of(self, run: int) -> str | None:
        """Which of the compared pilots flies a run."""
        return list(self.compared)[(run - 1) % len(self.compared)] if self.compared else None

    def runs_of(self, case: int) -> range:
        """The numbers of a case's runs."""
        pilots = len(self.compared) or 1
        return range((case - 1) * pilots + 1, case * pilots + 1)

    @property
    def grid_size(self) -> int:
        """The number of combinations of grid values."""
        return _grid_size(self.spreads)

    def values(self, run: int) -> dict[str, Any]:
        """What is varied in one run, by key. Runs go round and round the grid, the last key fastest."""
        values, place = {}, self.case_of(run) - 1
        for key, spread in reversed(self.spreads.items()):
            if spread.size:
                place, own_place = divmod(place, spread.size)
                values[key] = spread.at(own_place)
            else:
                values[key] = spread.draw(self._stream(run, key))
        return dict(reversed(values.items()))

    def seed_of(self, run: int) -> int:
        """The seed of one run's world, for wear, scatter and noise."""
        return int(self._stream(run, "").random() * _SEEDS)

    def scenario_of(self, run: int) -> Tables:
        """One run's scenario, as tables that `Run` takes."""
        scenario = copy.deepcopy(self.scenario) | {"seed": self.seed_of(run)}
        pilot, values = self.pilot_of(run), self.values(run)
        shared = {key: value for key, value in values.items() if whose(key) is None}
        own = {_without_pilot(key): value for key, value in values.items() if pilot and whose(key) == pilot}
        for changes in shared, self.compared.get(pilot or "", {}), own:
            for key, value in changes.items():
                put(scenario, key, value)
        return scenario

    def as_tables(self) -> Tables:
        """The tables of a campaign file that says the same, and needs no scenario file."""
        criteria = {
            name: wanted if isinstance(wanted, bool) else wanted.model_dump(exclude_none=True)
            for name, wanted in self.criteria.items()
        }
        return {
            "name": self.name,
            "description": self.description,
            "runs": self.cases,
            "seed": self.seed,
            "required_pass_rate": self.required_pass_rate,
            "scenario": self.scenario,
            "vary": {key: spread.model_dump(exclude_none=True) for key, spread in self.spreads.items()},
            "pass": {"ok": "any"} | criteria,
        } | ({"compare": self.compared} if self.compared else {})

    def _stream(self, run: int, key: str) -> random.Random:
        """Each key has its own, so that varying one more value leaves the other draws as they were."""
        return random.Random(f"{self.seed}/{self.case_of(run)}/{key}")


CampaignLike = PathLike | Mapping[str, Any] | Campaign
"""A stock name, a campaign file, a folder of results, the tables of a campaign file, or a campaign."""


def load_campaign(
    campaign: CampaignLike,
    *,
    runs: int | None = None,
    seed: int | None = None,
    changes: Mapping[str, Any] | None = None,
    compare: Sequence[str] | Mapping[str, Any] | None = None,
    own_measurements: bool = False,
) -> Campaign:
    """Read a campaign. `changes` fixes scenario values by dotted key, even those that the campaign varies.

    With `own_measurements`, `[pass]` may name what the user's `measure` gives.
    """
    tables, folder, place = _read(campaign)
    check_format(tables, place)
    with blamed_on(place):
        if "ship" in tables and "scenario" not in tables:
            raise InputError(
                'this is a scenario. A campaign is another file, which names it: scenario = "..."'
            )
        if isinstance(compare, list | tuple):  # Its paths start from here, and not from the campaign's file.
            compare = [str(Path(name).absolute()) if is_policy(str(name)) else name for name in compare]
        given = {"runs": runs, "seed": seed, "compare": compare}
        overrides = {key: value for key, value in given.items() if value is not None}
        file = validated(CampaignFile, _plain(tables | overrides), "")
        changed = validated(Tables, _plain(changes or {}), "changes")
        checked_before = isinstance(campaign, Campaign) or results_folder(place) is not None
        return _assemble(file, folder, Path(place).stem, changed, own_measurements or checked_before)


def _read(campaign: CampaignLike) -> tuple[Tables, Path, str]:
    if isinstance(campaign, Campaign):
        return campaign.as_tables(), Path(), campaign.name
    if isinstance(campaign, Mapping):
        return dict(campaign), Path(), "campaign"
    if not isinstance(campaign, str | os.PathLike):
        raise InputError(f"A campaign is a stock name, a path or a dictionary, not {shown(campaign)}")
    name, stock = os.fspath(campaign), stock_files()
    path = stock.get(name, Path(name))
    if results_folder(name):
        return read_definition(path).campaign, path, name
    if name == path.stem and not os.path.lexists(path):
        raise UnknownNameError("campaign", name, stock)
    return read_toml(path), path.parent, name


def _assemble(file: CampaignFile, folder: Path, name: str, changes: Tables, own_names: bool) -> Campaign:
    for section, table in {"set": file.set, "vary": file.vary, "pass": file.criteria}.items():
        if misplaced := [key for key in _TOP_KEYS if not isinstance(table.get(key, {}), dict)]:
            raise InputError(f"{misplaced[0]} is under [{section}], and belongs above the first table")
    scenario = _scenario(file.scenario, folder)
    fixed, changed = dict(flattened(_anchored(file.set, folder))), dict(flattened(_anchored(changes, Path())))
    if len(fixed) > MAX_SET:
        raise InputError(f"[set] has {len(fixed)} values, over the limit of {MAX_SET}")
    settings = [*fixed.items(), *changed.items()]
    for key, value in settings:
        if whose(key) is None:
            put(scenario, key, value)
    compared = Named("compared pilot", _anchored(read_compared(file.compare, scenario), folder))
    for key, value in settings:
        if (pilot := whose(key)) is not None:
            compared[pilot][_without_pilot(key)] = value
    spreads = {
        key: Spread(**{kind: _anchored(value, folder, key) for kind, value in spread})
        for key, spread in read_spreads(file.vary).items()
        if not any(f"{key}.".startswith(f"{whole}.") for whole in changed)
    }
    for key in spreads:
        if (pilot := whose(key)) is not None and pilot not in compared:
            raise UnknownNameError("compared pilot", pilot, compared)
        check_not_compared(key, compared)
        if {key, *(f"{key}.{axis}" for axis in AXES)} & (fixed.keys() | changed.keys()):
            raise InputError(f"{key} is both set and varied")
    if "seed" in changed:
        raise InputError("each run has its own seed. Give the campaign's with --seed")
    size = _grid_size(spreads)
    if size > MAX_RUNS:
        raise InputError(f"the grid has more than {MAX_RUNS:,} points, which is the limit of runs")
    only_grids = spreads and all(spread.size for spread in spreads.values())
    runs = file.runs or (size if only_grids else size * math.ceil(DEFAULT_RUNS / size))
    runs *= len(compared) or 1
    if runs > MAX_RUNS:
        raise InputError(f"the pilots would fly {runs:,} runs in all, over the limit of {MAX_RUNS:,}")
    # A pilot's own word that it is done does not show that it docked.
    implied = {"docked": True} if compared and isinstance(file.compare, list) and must_dock(scenario) else {}
    criteria = read_criteria(implied | file.criteria, own_names)
    return Campaign(
        file.name or name,
        file.description,
        scenario,
        spreads,
        criteria,
        runs,
        file.seed,
        file.required_pass_rate,
        dict(compared),
    )


def whose(key: str) -> str | None:
    """The pilot that a key such as `compare.mine.command.1.gain` is for. None if it is for all."""
    steps = steps_of(key)
    return steps[1] if steps[0] == "compare" and len(steps) > 2 else None


def _without_pilot(key: str) -> str:
    return ".".join(map(quoted, steps_of(key)[2:]))


def _scenario(given: object, folder: Path) -> Tables:
    if isinstance(given, str):
        beside = folder / given.replace("\\", "/")
        given, folder = read_scenario(beside if is_file(beside) or beside.suffix else given)
    if not isinstance(given, dict):
        raise InputError(f"scenario must be a stock name, a file or a table, not {shown(given)}")
    scenario: Tables = _anchored(_plain(given), folder)
    # A ship is named after its model, unless it says otherwise. It must keep that name if the model varies.
    for ship in ships if isinstance(ships := scenario.get("ship"), list) else ():
        if isinstance(ship, dict) and isinstance(ship.get("model"), str):
            ship.setdefault("name", Path(ship["model"]).stem)
    return scenario


def _anchored(value: Any, folder: Path, key: str = "") -> Any:
    """`value`, with its models' paths no longer relative to `folder`."""

    def anchor(model: str) -> str:
        path = folder.absolute() / model.replace("\\", "/")
        is_path = is_file(path) or path.suffix
        return os.path.normpath(path) if is_path and model not in stock_models() else model

    return with_files(value, anchor, key)


def _plain(value: Any) -> Any:
    """A copy that JSON can hold, since results keep their campaign."""

    def simpler(item: Any) -> Any:
        if isinstance(item, os.PathLike):
            return os.fspath(item)
        if hasattr(item, "tolist"):
            return item.tolist()
        advice = " (write it with save_model, and give its path)" * hasattr(item, "thrusters")
        raise TypeError(f"a {type(item).__name__} is none of those{advice}")

    try:
        return json.loads(json.dumps(value, default=simpler, allow_nan=False))
    except (TypeError, ValueError, RecursionError) as error:
        reason = "nan and inf are none of those" if "range float" in str(error) else error
        raise InputError(f"a campaign holds finite numbers, text, lists and tables, and {reason}") from None


def _grid_size(spreads: dict[str, Spread]) -> int:
    return math.prod(spread.size or 1 for spread in spreads.values())
