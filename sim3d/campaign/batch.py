"""All that a worker needs to fly any run of a campaign, with none of the user's files."""

import dataclasses
import functools
import hashlib
import json
import traceback
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from sim3d.campaign.criteria import FLAGS, HEADINGS, QUANTITIES
from sim3d.campaign.definition import Campaign
from sim3d.campaign.folder import CRASHED, INVALID, LOST, Definition, Row
from sim3d.campaign.keys import is_policy, with_files
from sim3d.campaign.measuring import Gauges
from sim3d.campaign.shipping import Parcel, ShippingError, own_imports_undone
from sim3d.envs.policies import OnnxFile
from sim3d.errors import InputError
from sim3d.model.loading import load_model
from sim3d.model.spec import ShipModel
from sim3d.scenario.building import blamed_on
from sim3d.scenario.loading import parse_scenario
from sim3d.scenario.own_code import SOURCE_FOLDERS, CodeError, OwnCode, seed_shared_streams
from sim3d.scenario.run import Run

ATTEMPTS = 3
"""How many workers may die on one run before it is given up."""
_TRIAL_CASES = 20


class Batch:
    """A campaign, the user's code, the policies, and the models less what is only drawn."""

    def __init__(self, campaign: Campaign, code: OwnCode | None = None) -> None:
        self.campaign, self.parcel = campaign, Parcel(code or OwnCode())
        names: list[str] = []
        with_files([campaign.scenario, campaign.compared], names.append)
        for key, spread in campaign.spreads.items():
            with_files(spread.grid or spread.choice, names.append, key)
        with blamed_on(campaign.name):
            self.models = {name: _carried(name) for name in dict.fromkeys(names)}

    @property
    def definition(self) -> Definition:
        models = {name: _digest(model) for name, model in self.models.items()}
        return Definition(
            campaign=self.campaign.as_tables(),
            models=models,
            code=code_digest(),
            own_code=self.parcel.digest,
            own_file=str(self.parcel.file or ""),
        )

    def check(self) -> None:
        """Raise an error if none of the first runs of a pilot can start, as with a mistyped key."""
        self.check_measure()
        for runs in zip(*map(self.campaign.runs_of, range(1, _TRIAL_CASES + 1)), strict=True):
            self._check_start(runs)

    def check_measure(self) -> None:
        """Raise an error if `[pass]` judges what only a `measure` can give, and there is none."""
        own = [name for name in self.campaign.criteria if name not in (*FLAGS, *QUANTITIES)]
        if own and not self.parcel.has_measure:
            raise InputError(
                f"{self.campaign.name}: [pass] judges {own[0]}, which is not one of sim3d's measurements. "
                "Give the file that has your measure with --code FILE.py, or pass measure= in Python"
            )

    def code_for(self, run: int) -> OwnCode:
        """The user's code as one run must find it, whichever runs this process has flown before."""
        code = self.parcel.unpacked()
        if code:
            self.parcel.lend_sources()
            seed_shared_streams(self.campaign.seed_of(run))
        return code

    def judged(self, flight: Run, gauges: Gauges, code: OwnCode) -> Row:
        """The verdict and the measurements of a run that has finished, the user's among them."""
        if flight.code_failed and flight.verdict:
            raise CodeError(flight.verdict.reason)
        own = code.measured(flight)
        if taken := own.keys() & {*HEADINGS, *FLAGS, *QUANTITIES, *self.campaign.spreads}:
            raise CodeError(f"measure gave {min(taken)!r}, which is already a column. Choose another name")
        return gauges.judged(self.campaign.criteria, own)

    def fly(self, run: int) -> Row:
        """One run's row, whatever happens. Only a fault of the machine, such as a full disk, is raised."""
        try:
            with own_imports_undone(), self._open(run, code := self.code_for(run)) as flight:
                gauges = Gauges(flight)
                flight.fly()
                return self._heading(run) | self.judged(flight, gauges, code)
        except CodeError as error:
            return self._failure(run, CRASHED, str(error))
        except InputError as error:
            return self._failure(run, INVALID, str(error))
        except (OSError, MemoryError, ShippingError):
            raise
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            return self._failure(
                run, CRASHED, f"{error!r} in {Path(place.filename).name}, line {place.lineno}"
            )

    def lost(self, run: int) -> Row:
        """The row of a run that took its process with it."""
        return self._failure(
            run,
            LOST,
            f"the process died or ran out of memory each of the {ATTEMPTS} times that it flew this run",
        )

    def _check_start(self, runs: Iterable[int]) -> None:
        errors = []
        for run in runs:
            try:
                return self._open(run, self.parcel.unpacked()).close()
            except InputError as error:
                errors.append(error)
        pilot = self.campaign.pilot_of(run)
        if pilot is None:
            raise InputError(f"{self.campaign.name}: {errors[0]}")
        hint = ". A key for one pilot alone begins with compare.NAME." * ("Unknown key" in str(errors[0]))
        raise InputError(f"{self.campaign.name}, with {pilot}: {errors[0]}{hint}")

    def _open(self, run: int, code: OwnCode) -> Run:
        tables = with_files(self.campaign.scenario_of(run), self.models.__getitem__)
        return Run(parse_scenario(tables), pilots=code.pilots)

    def _heading(self, run: int) -> Row:
        return {"run": run, "seed": self.campaign.seed_of(run), "varied": self.campaign.values(run)}

    def _failure(self, run: int, reason: str, detail: str) -> Row:
        return self._heading(run) | {"passed": False, "reason": reason, "detail": detail}


@functools.cache
def code_digest() -> str:
    """Tells versions of the simulation apart, even those that were installed under one version number."""
    fronts = {"cli", "importer", "meshes", "recording", "remote", "render", "view"}
    files = {
        file.resolve()
        for folder in SOURCE_FOLDERS
        for file in folder.rglob("*.py")
        if file.relative_to(folder).parts[0] not in fronts
    }
    texts = [file.read_text("utf-8") for file in files]
    return hashlib.sha256("".join(sorted(texts)).encode()).hexdigest()[:16]


def _carried(name: str) -> ShipModel | OnnxFile:
    if is_policy(name):
        return OnnxFile.read(name)
    model = load_model(name)
    parts = tuple(dataclasses.replace(part, visuals=()) for part in model.parts)
    return dataclasses.replace(model, parts=parts, source=None)


def _digest(model: ShipModel | OnnxFile) -> str:
    if isinstance(model, OnnxFile):
        return hashlib.sha256(model.content).hexdigest()[:16]

    def plain(item: Any) -> Any:
        if dataclasses.is_dataclass(item):
            return [getattr(item, field.name) for field in dataclasses.fields(item)]
        return item.tolist() if hasattr(item, "tolist") else dict(item)

    return hashlib.sha256(json.dumps(model, default=plain).encode()).hexdigest()[:16]
