"""Turns a stock name, a TOML file or plain data into a checked Scenario."""

import math
import os
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import Field

from sim3d.errors import InputError, UnknownNameError
from sim3d.model.files import PathLike, is_file, read_toml, shown, validated
from sim3d.model.loading import stock_models
from sim3d.model.spec import ShipModel
from sim3d.scenario.commands import Command, parse_command
from sim3d.scenario.spec import FORMAT, Scenario, Settings, ShipEntry
from sim3d.scenario.stock_files import FOLDER, stock_scenarios
from sim3d.world import MAX_SHIPS

ScenarioLike = PathLike | Mapping[str, Any] | Scenario
"""A stock name, the path of a TOML file, the tables of one, or a scenario."""

MAX_COMMANDS = 20_000
MAX_STEPS = 1e9


class _Tables(Settings):
    ship: Any = Field(default_factory=list)
    command: Any = Field(default_factory=list)
    contact_test: dict[str, Any] | None = None


def scenario_path(scenario: PathLike) -> Path:
    """The file that a stock name or a path stands for."""
    if not isinstance(scenario, str | os.PathLike):
        raise InputError(f"A scenario is a stock name, a path or a dictionary, not {shown(scenario)}")
    path = Path(scenario)
    if not path.suffix and str(scenario) == path.name:
        if is_file(stock := FOLDER / f"{scenario}.toml"):
            return stock
        if not is_file(path):
            own = [file.name for file in Path().glob("*.toml") if file.stem == scenario]
            raise UnknownNameError("scenario", str(scenario), [*stock_scenarios(), *own])
    if path.suffix.lower() == ".urdf":
        raise InputError(f"{path} is a model. A scenario is a TOML file, which names it under [[ship]]")
    return path


def read_scenario(scenario: PathLike) -> tuple[dict[str, Any], Path]:
    """A scenario's tables, unchecked and free to be changed, and the folder that its paths start from."""
    path = scenario_path(scenario)
    return read_toml(path), path.absolute().parent


def load_scenario(scenario: ScenarioLike) -> Scenario:
    """The checked scenario. What needs the ships themselves is checked when a `Run` is made of it."""
    if isinstance(scenario, Scenario):
        return scenario
    if isinstance(scenario, Mapping):
        return parse_scenario(scenario)
    return parse_scenario(*read_scenario(scenario), name=str(scenario))


def parse_scenario(data: Mapping[str, Any], folder: PathLike = ".", name: str = "scenario") -> Scenario:
    """Check a scenario's tables. Paths start from `folder`, and messages begin with `name`."""
    if isinstance(version := data.get("format"), int) and version > FORMAT:
        raise InputError(f"{name} is in format {version}, and this sim3d reads up to {FORMAT}. Upgrade sim3d")
    tables = validated(_Tables, dict(data), name)
    if tables.duration / tables.dt > MAX_STEPS:
        raise InputError(f"{name}: duration / dt is over the limit of {MAX_STEPS:g} steps")
    ships = [
        _ship(entry, Path(folder), f"{name}, {label}")
        for label, entry in _entries(tables.ship, "ship", MAX_SHIPS, name).items()
    ]
    if not ships:
        raise InputError(f'{name} has no ships. Add a [[ship]] table with a model, such as model = "capsule"')
    names = Counter(ship.name for ship in ships)
    if len(names) < len(ships):
        raise InputError(f"{name}: more than one ship is named {names.most_common(1)[0][0]!r}")

    entries = _entries(tables.command, "command", MAX_COMMANDS, name)
    if tables.contact_test is not None:
        entries = {"[contact_test]": tables.contact_test | {"do": "contact_test"}} | entries
    commands = {label: parse_command(entry, f"{name}, {label}") for label, entry in entries.items()}
    latest: dict[str, Command] = {}
    for label, command in commands.items():
        if command.ship not in names:
            raise InputError(
                f"{name}, {label} ({command.do}): {UnknownNameError('ship', command.ship, names)}"
            )
        if fault := _timing_fault(command, latest.get(command.ship), tables.duration):
            raise InputError(f"{name}, {label} ({command.do}): {fault}")
        latest[command.ship] = command
    return Scenario(
        **{key: getattr(tables, key) for key in tables.model_fields_set & Settings.model_fields.keys()},
        name=Path(name).stem,
        source=name,
        ships=tuple(ships),
        commands=tuple(command.starting_from(Path(folder)) for command in commands.values()),
        labels=tuple(f"{label} ({command.do})" for label, command in commands.items()),
    )


def _entries(value: object, kind: str, limit: int, name: str) -> dict[str, object]:
    if not isinstance(value, list | tuple):
        raise InputError(f"{name}: write each {kind} as a [[{kind}]] table, with two pairs of brackets")
    if len(value) > limit:
        raise InputError(f"{name} has {len(value)} {kind}s, over the limit of {limit}")
    return {f"{kind} #{place}": entry for place, entry in enumerate(value, 1)}


def _ship(entry: object, folder: Path, place: str) -> ShipEntry:
    if not isinstance(entry, Mapping):
        raise InputError(f"{place}: a ship is a table of keys and values, not {shown(entry)}")
    if misplaced := [key for key in entry if key in Settings.model_fields]:
        raise InputError(f"{place}: {misplaced[0]} belongs at the top of the file, above the first table")
    model, found = entry.get("model"), dict(entry)
    if isinstance(model, ShipModel):
        found.setdefault("name", model.name)
    elif isinstance(model, str | os.PathLike):
        path = Path(os.fspath(model).replace("\\", "/"))
        found.setdefault("name", path.stem)
        if path.suffix or str(model) != path.name:
            found["model"] = str((folder / path).absolute())
        elif model not in (stock := stock_models()):
            raise InputError(
                f"{place}: {UnknownNameError('model', str(model), stock)}, or a path to a URDF file"
            )
    elif "model" in entry:
        raise InputError(f"{place}, model: should be a stock name or a path, not {shown(model)}")
    else:
        found.setdefault("name", "ship")
    return validated(ShipEntry, found, place)


def _timing_fault(command: Command, previous: Command | None, duration: float) -> str | None:
    if command.at is not None and command.at > duration:
        return f"it would never start, since at = {command.at:g} is past the duration of {duration:g} s"
    if command.at is None and previous is not None and previous.lasts == math.inf:
        return f"it would never start, since the {previous.do} before it has no seconds. Give it an `at`"
    return None
