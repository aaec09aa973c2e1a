"""The table of telemetry: one row for each ship at each step."""

import csv
import functools
import io
from collections.abc import Callable
from typing import Any

import msgspec

from sim3d.docking.conditions import Conditions
from sim3d.render.snapshot import Figure, Snapshot
from sim3d.world import MAX_SHIPS

COLUMNS = (
    "time",
    "ship",
    *("x", "y", "z", "vx", "vy", "vz", "qx", "qy", "qz", "qw", "wx", "wy", "wz"),
    *("mass", "thrust", "power_draw", "stage"),
    *Conditions._fields,
)
TEXT_COLUMNS = ("ship", "stage")
HEADING = ",".join(COLUMNS).encode() + b"\r\n"
_EMPTY_CELLS = (msgspec.Raw(b""),) * len(Conditions._fields)
_encode = msgspec.json.Encoder().encode


def row_of(
    time: float, figure: Figure, text: Callable[[str], Any], no_conditions: tuple[Any, ...]
) -> list[Any]:
    """The values of `COLUMNS`, with names passed through `text`."""
    return [
        time,
        text(figure.name),
        *figure.position,
        *figure.velocity,
        *figure.orientation,
        *figure.angular_velocity,
        figure.mass,
        sum(figure.thrusts.values(), 0.0),
        figure.power_draw,
        text(figure.stage),
        *(figure.docking.conditions if figure.docking else no_conditions),
    ]


def csv_lines(snapshot: Snapshot) -> bytes:
    """One step's rows."""
    time = round(snapshot.time, 9)
    return b"".join([csv_line(row_of(time, figure, as_cell, _EMPTY_CELLS)) for figure in snapshot.figures])


def csv_line(cells: list[Any]) -> bytes:
    """A JSON array without its brackets, since msgspec writes numbers ten times as fast as csv."""
    return _encode(cells)[1:-1] + b"\r\n"


@functools.lru_cache(2 * MAX_SHIPS)
def as_cell(text: str) -> msgspec.Raw:
    """Quoted as need be, and with an apostrophe before what a spreadsheet would take for a formula."""
    line = io.StringIO()
    csv.writer(line).writerow(["'" * text.lstrip().startswith(("=", "+", "-", "@")) + text, ""])
    return msgspec.Raw(line.getvalue().removesuffix(",\r\n").encode())
