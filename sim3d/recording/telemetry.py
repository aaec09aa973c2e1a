"""The table of telemetry: one row for each ship at each step."""

from sim3d.docking.conditions import Conditions
from sim3d.render.snapshot import Figure

COLUMNS = (
    "time",
    "ship",
    *("x", "y", "z", "vx", "vy", "vz", "qx", "qy", "qz", "qw", "wx", "wy", "wz"),
    *("mass", "thrust", "power_draw", "stage"),
    *Conditions._fields,
)
TEXT_COLUMNS = ("ship", "stage")
_NOT_DOCKING = (None,) * len(Conditions._fields)


def row_of(time: float, figure: Figure) -> list[float | str | None]:
    """The values of `COLUMNS`."""
    return [
        round(time, 9),
        figure.name,
        *figure.position,
        *figure.velocity,
        *figure.orientation,
        *figure.angular_velocity,
        figure.mass,
        sum(figure.thrusts.values(), 0.0),
        figure.power_draw,
        figure.stage,
        *(figure.docking.conditions if figure.docking else _NOT_DOCKING),
    ]


def spreadsheet_row(time: float, figure: Figure) -> list[float | str | None]:
    """The same, with an apostrophe before any text that a spreadsheet would take for a formula."""
    return [
        f"'{value}" if type(value) is str and value.lstrip().startswith(("=", "+", "-", "@")) else value
        for value in row_of(time, figure)
    ]
