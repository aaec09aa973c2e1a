"""More telemetry, on request: tables with a row for each thruster, tank, port or pilot's value at each step.

They are long and not wide, since thrusters come and go and a pilot may name a new value at any time.
"""

import csv
import io
import math
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sim3d.docking.loads import five_loads
from sim3d.errors import InputError, UnknownNameError
from sim3d.model.files import shown
from sim3d.propulsion.rows import STUCK_ON
from sim3d.recording import estimates
from sim3d.recording.telemetry import as_cell, csv_line
from sim3d.scenario.own_code import CodeError, numbers_of, running
from sim3d.spatial import vec

if TYPE_CHECKING:
    from sim3d.ship import Ship
    from sim3d.world import World

TABLES = {
    "thrusters": ("thruster", "command", "thrust"),
    "tanks": ("tank", "propellant"),
    "loads": ("port", "tension", "compression", "shear", "bending", "torsion"),
    "pilot": ("name", "value"),
    "estimate": ("of", *estimates.COLUMNS),
}
"""Each table's columns, after `time` and `ship`."""
FILES = {kind: f"telemetry-{kind}.csv" for kind in TABLES}

Entries = Iterator[tuple[str, Iterable[float]]]


def checked_kinds(kinds: Iterable[str] | str) -> list[str]:
    """The tables that were asked for."""
    kinds = list(dict.fromkeys([kinds] if isinstance(kinds, str) else kinds))
    for kind in kinds:
        if kind not in TABLES:
            raise UnknownNameError("kind of telemetry", kind, TABLES)
    return kinds


def heading(kind: str) -> bytes:
    return ",".join(("time", "ship", *TABLES[kind])).encode() + b"\r\n"


class Details:
    """Reads a world's details, once after each step. What is not known is an empty cell."""

    def __init__(self, world: "World") -> None:
        self._world = world
        self._ramps: dict[str, dict[str, float]] = {}
        self._readers = {
            "thrusters": self._thrusters,
            "tanks": _tanks,
            "loads": self._loads,
            "pilot": _pilot,
            "estimate": estimates.entries,
        }

    def lines(self, kind: str) -> bytes:
        time, read = round(self._world.time, 9), self._readers[kind]
        return b"".join(
            csv_line([time, as_cell(ship.name), as_cell(name), *map(_number, values)])
            for ship in self._world.ships.values()
            for name, values in read(ship)
        )

    def _thrusters(self, ship: "Ship") -> Entries:
        array = ship.thrusters
        names, ramps, lags = [unit.name for unit in array], array.firing["ramp"], array.hardware["lag"]
        commands = array.firing["duty"].copy()
        if lags.any():
            # The duty has been through a first-order lag, whose input is its output plus lag x its slope.
            before = self._ramps.get(ship.name, {})
            rise = ramps - [before.get(name, ramp) for name, ramp in zip(names, ramps, strict=True)]
            commands = (commands + lags * rise / self._world.dt).round(12) + 0.0
            self._ramps[ship.name] = dict(zip(names, ramps.tolist(), strict=True))
        commands[array.hardware["fault"] == STUCK_ON] = math.nan  # The fault has taken the command's place.
        return zip(names, zip(commands.tolist(), array.thrusts.tolist(), strict=True), strict=True)

    def _loads(self, ship: "Ship") -> Entries:
        for name, port in ship.ports.items():
            latest = port.loads.latest if port.loads else (0.0,) * 5
            if port.stage == "latched":
                latest = tuple(map(max, latest, five_loads(*map(vec, port.latch_load))))
            if port.stage != "free" or any(latest):
                yield name, [float(load) for load in latest]


def _tanks(ship: "Ship") -> Entries:
    return ((name, [tank.propellant]) for name, tank in ship.tanks.items())


def _pilot(ship: "Ship") -> Entries:
    giver = f"the telemetry of the pilot of {ship.name}"
    with running(giver):
        values = getattr(ship.pilot, "telemetry", {})
    if not isinstance(values, Mapping):
        raise CodeError(f"{giver} must be a dictionary of numbers, not {shown(values)}")
    return ((name, [value]) for name, value in numbers_of(values, giver).items())


def _number(value: float) -> object:
    return value if math.isfinite(value) else as_cell("")


def columns_of(folder: Path, ship: str, times: NDArray[Any]) -> dict[str, NDArray[Any]]:
    """One ship's details, under names such as `thrusters.bow.thrust` and `pilot.error`, at these times."""
    steps = {time: step for step, time in enumerate(times.tolist())}
    columns: dict[str, NDArray[Any]] = {}
    wanted = next(csv.reader(io.StringIO(csv_line([as_cell(ship)]).decode(), newline="")))[0]
    for kind, file in FILES.items():
        if not (folder / file).exists():
            continue
        with (folder / file).open(encoding="utf-8", errors="replace", newline="") as text:
            # A run that was killed may have left half a line.
            rows = csv.reader(line for line in text if line.endswith("\n"))
            try:
                for time, _, name, *values in (row for row in rows if row[1:2] == [wanted]):
                    if (step := steps.get(float(time))) is None:
                        continue
                    for field, value in zip(TABLES[kind][1:], values, strict=True):
                        key = f"{kind}.{name}" + f".{field}" * (kind != "pilot")
                        if key not in columns:
                            columns[key] = np.full(len(times), math.nan)
                        columns[key][step] = float(value or "nan")
            except (ValueError, csv.Error):
                raise InputError(
                    f"The recording in {folder} is damaged: {file}, line {rows.line_num}"
                ) from None
    return columns
