"""Prints a run's report as tables."""

import math
from collections.abc import Iterator
from typing import Any

from rich import box
from rich.table import Table
from rich.text import Text

from sim3d.cli.output import results
from sim3d.docking.hull_room import too_much_travel
from sim3d.docking.load_limits import LOAD_UNITS, LoadLimits
from sim3d.units import quantity

_NO_LOAD = 0.005
_MAX_ROWS = 20
_CONDITIONS = {
    "closing_speed": ("Closing speed", "m/s"),
    "lateral_speed": ("Lateral speed", "m/s"),
    "lateral_offset": ("Lateral offset", "m"),
    "pitch_yaw_deg": ("Pitch and yaw", "deg"),
    "roll_deg": ("Roll", "deg"),
    "pitch_yaw_rate_deg": ("Pitch and yaw rate", "deg/s"),
    "roll_rate_deg": ("Roll rate", "deg/s"),
}
_APPROACH = {
    "violations": ("Violations", 0, ""),
    "propellant_used": ("Propellant", 2, "kg"),
    "delta_v": ("Delta-v", 3, "m/s"),
    "least_range": ("Least range outside the corridor", 1, "m"),
    "worst_corridor_deg": ("Worst corridor angle", 2, "deg"),
    "least_miss": ("Least free-drift miss", 1, "m"),
}


def print_summary(report: dict[str, Any]) -> None:
    """Each docking beside the limits, then the ships, then the verdict."""
    for docking in report["dockings"][:_MAX_ROWS]:
        _print_docking(docking, report["limits"])
    for name, ship in list(report["ships"].items())[:_MAX_ROWS]:
        if "approach" in ship:
            _print_approach(name, ship["approach"])
    _print_ships(report["ships"])
    if measured := {name: value for name, value in report.get("measured", {}).items() if value is not None}:
        table = figure_table("Measured", "Value")
        for name, value in measured.items():
            table.add_row(name, f"{value:z.6g}")
        results.print(table, "")
    word = "OK" if report["ok"] else "Stopped" if report["cause"] == "unfinished" else "Failed"
    style = "bold green" if report["ok"] else "bold red"
    results.print(Text.assemble((word, style), f": {report['reason']}"), soft_wrap=True)


def figure_table(*headings: str) -> Table:
    """A table of labels, then figures."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for place, heading in enumerate(headings):
        table.add_column(heading, justify="right" if place else "left", overflow="fold")
    return table


def _print_docking(docking: dict[str, Any], limits: dict[str, float]) -> None:
    results.print(f"\n{docking['port']} met {docking['target']} at {docking['time']:.1f} s", style="bold")
    table = figure_table("At first contact", "Value", "Limit", "", "")
    for key, (label, unit) in _CONDITIONS.items():
        least = f"{limits['min_closing_speed']:g} to " if key == "closing_speed" else ""
        mark = Text("outside", "red") if key in docking["exceeded"] else Text("inside", "green")
        table.add_row(label, f"{docking['conditions'][key]:z.4f}", f"{least}{limits[key]:g}", unit, mark)
    results.print(table)
    _print_loads(docking)
    force, torque = quantity(docking["peak_force"], "N"), quantity(docking["peak_torque"], "N m")
    capture, latch = (
        f"{done} after {docking[key]:.1f} s" if docking[key] is not None else f"not {done}"
        for key, done in (("time_to_capture", "captured"), ("time_to_latch", "latched"))
    )
    results.print(f" Peak load {force} and {torque}; {capture}, {latch}")
    if docking["hit_stop"]:
        results.print(" The mechanism ran out of travel and reached its stop.", style="yellow")
    if (stroke := docking["stroke_to_hulls"]) is not None:
        results.print(f" {too_much_travel(stroke)}", style="yellow")


def _load_rows(docking: dict[str, Any]) -> Iterator[tuple[str, float, str, float | None, float | None]]:
    """Each load's label, size, unit, duration and limit. Compression has a row for each of its limits."""
    limits = docking["load_limits"] or {}
    for name, peak in docking["peaks"].items():
        label, unit, limit = name.capitalize(), LOAD_UNITS[name], limits.get(name)
        lasting = docking["durations"][name] if peak >= _NO_LOAD else None
        if name == "compression" and limits:
            yield label, peak, unit, lasting, LoadLimits(**limits).peak_compression
            yield f"  held for {limits['brief_time']:g} s", docking["held_compression"], unit, None, limit
        else:
            yield label, peak, unit, lasting, limit


def _print_loads(docking: dict[str, Any]) -> None:
    limits = docking["load_limits"]
    table = figure_table("Load", "Peak", "Lasting", *(("Limit", "Margin", "") if limits else ()))
    for label, size, unit, lasting, limit in _load_rows(docking):
        cells: list[str | Text] = [quantity(size, unit), "" if lasting is None else f"{lasting:.2f} s"]
        if limit:
            mark = Text("outside", "red") if size > limit else Text("inside", "green")
            cells += quantity(limit, unit), f"{1 - size / limit:.0%}", mark
        table.add_row(label, *cells)
    results.print()
    results.print(table)
    if not limits:
        results.print(
            " No load limits apply: the standard does not cover these ships. Give load_limits for your own."
        )


def _print_approach(name: str, approach: dict[str, Any]) -> None:
    results.print(f"\n{name} approached {approach['target']}", style="bold")
    table = figure_table("By the rules", "Value", "")
    for key, (label, digits, unit) in _APPROACH.items():
        if approach[key] is not None:
            table.add_row(label, f"{approach[key]:z.{digits}f}", unit)
    results.print(table)


def _print_ships(ships: dict[str, Any]) -> None:
    table = figure_table("Ship", "Impulse used", "Position (m)", "Speed (m/s)", "Spin (deg/s)")
    for name, ship in list(ships.items())[:_MAX_ROWS]:
        table.add_row(
            name,
            quantity(ship["impulse"], "N s"),
            ", ".join(f"{value:z.2f}" for value in ship["position"]),
            f"{math.hypot(*ship['velocity']):.3f}",
            f"{math.degrees(math.hypot(*ship['angular_velocity'])):.3f}",
        )
    if len(ships) > _MAX_ROWS:
        table.add_row(f"and {len(ships) - _MAX_ROWS} more")
    results.print()
    results.print(table)
    results.print()
