"""All that a worker needs to fly any run of a campaign, with none of the user's files."""

import dataclasses
import functools
import hashlib
import json
import traceback
from pathlib import Path
from typing import Any

from sim3d.campaign.definition import Campaign
from sim3d.campaign.folder import CRASHED, INVALID, LOST, Definition, Row
from sim3d.campaign.keys import steps_of, with_models
from sim3d.campaign.measuring import Gauges
from sim3d.errors import InputError
from sim3d.model.loading import load_model
from sim3d.model.spec import ShipModel
from sim3d.scenario.building import blamed_on
from sim3d.scenario.loading import parse_scenario
from sim3d.scenario.run import Run

ATTEMPTS = 3
"""How many workers may die on one run before it is given up."""
_TRIAL_RUNS = 20


class Batch:
    """A campaign and its models, less what is only drawn."""

    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign
        names: list[str] = []
        with_models(campaign.scenario, names.append)
        for key, spread in campaign.spreads.items():
            with_models(spread.grid or spread.choice, names.append, steps_of(key)[-1])
        with blamed_on(campaign.name):
            self.models = {name: _bare(load_model(name)) for name in names}

    @property
    def definition(self) -> Definition:
        models = {name: _digest(model) for name, model in self.models.items()}
        return Definition(campaign=self.campaign.as_tables(), models=models, code=code_digest())

    def check(self) -> None:
        """Raise an error if none of the first runs can start, as happens with a mistyped key."""
        errors = []
        for run in range(1, _TRIAL_RUNS + 1):
            try:
                return self._open(run).close()
            except InputError as error:
                errors.append(error)
        raise InputError(f"{self.campaign.name}: {errors[0]}")

    def fly(self, run: int) -> Row:
        """One run's row, whatever happens. Only a fault of the machine, such as a full disk, is raised."""
        try:
            with self._open(run) as flight:
                gauges = Gauges(flight)
                flight.fly()
                return self._heading(run) | gauges.judged(self.campaign.criteria)
        except InputError as error:
            return self._failure(run, INVALID, str(error))
        except (OSError, MemoryError):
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

    def _open(self, run: int) -> Run:
        return Run(parse_scenario(with_models(self.campaign.scenario_of(run), self.models.__getitem__)))

    def _heading(self, run: int) -> Row:
        return {"run": run, "seed": self.campaign.seed_of(run), "varied": self.campaign.values(run)}

    def _failure(self, run: int, reason: str, detail: str) -> Row:
        return self._heading(run) | {"passed": False, "reason": reason, "detail": detail}


@functools.cache
def code_digest() -> str:
    """Tells versions of the simulation apart, even those that were installed under one version number."""
    package = Path(__file__).parents[1]
    fronts = {"cli", "envs", "importer", "meshes", "recording", "remote", "render", "view"}
    files = [file for depth in range(3) for file in package.glob("*/" * depth + "*.py")]
    texts = [file.read_text("utf-8") for file in files if file.relative_to(package).parts[0] not in fronts]
    return hashlib.sha256("".join(sorted(texts)).encode()).hexdigest()[:16]


def _bare(model: ShipModel) -> ShipModel:
    parts = tuple(dataclasses.replace(part, visuals=()) for part in model.parts)
    return dataclasses.replace(model, parts=parts, source=None)


def _digest(model: ShipModel) -> str:
    def plain(item: Any) -> Any:
        if dataclasses.is_dataclass(item):
            return [getattr(item, field.name) for field in dataclasses.fields(item)]
        return item.tolist() if hasattr(item, "tolist") else dict(item)

    return hashlib.sha256(json.dumps(model, default=plain).encode()).hexdigest()[:16]
