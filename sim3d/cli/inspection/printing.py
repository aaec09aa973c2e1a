"""A ship's report, as text for the terminal."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from rich.cells import cell_len

from sim3d.cli.inspection.report import Report
from sim3d.cli.output import as_visible, results

_PREFIXES = ("m", "", "k", "M", "G", "T", "P")


def with_prefix(value: float, unit: str) -> str:
    """Such as `163.5 kN`."""
    step = min(max(math.floor(math.log10(value) / 3), -1), len(_PREFIXES) - 2) if value > 0 else 0
    return f"{value / 1000.0**step:.4g} {_PREFIXES[step + 1]}{unit}"


def unit_of(motion: str) -> str:
    """The unit of a motion's acceleration."""
    return "m/s^2" if motion.startswith("slide") else "rad/s^2"


def print_report(report: Report) -> None:
    """Print the facts first, and the verdict last, where it stays on the screen."""
    inertia = [_numbers(row, np.abs(report["inertia"]).max(), 12) for row in report["inertia"]]
    size = max(report["extents"])
    _section(
        report["name"],
        [
            ("Mass", f"{report['mass']:,.10g} kg"),
            ("Center of mass", f"{_numbers(report['center_of_mass'], size, 12)}  m"),
            ("Extents", f"{_numbers(report['extents'], size, 12)}  m"),
            ("Inertia", f"{inertia[0]}  kg m^2"),
            ("", inertia[1]),
            ("", inertia[2]),
            ("Ports", ", ".join(f"{port['name']} ({port['kind']})" for port in report["ports"]) or "none"),
        ],
    )
    header = ("Name", "Position (m)", "Force direction", "Thrust", "Power", "Notes")
    rows = [_thruster_row(thruster, size) for thruster in report["thrusters"]]
    _section(f"Thrusters: {len(rows)}", [header, *rows] if rows else [])
    _section("Greatest pure acceleration", _envelope_rows(report))
    _section("Power and propellant", _supply_rows(report))
    _section("Control", _control_rows(report))


def _section(title: str, rows: Sequence[Sequence[str]]) -> None:
    """Columns that are never folded or cut, so that a narrow terminal or a pipe loses nothing."""
    rows = [[as_visible(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    results.print(title, style="bold", soft_wrap=True)
    for row in rows:
        cells = (cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        results.out(("  " + "  ".join(cells)).rstrip())
    results.print()


def _numbers(values: Iterable[float], largest: float, width: int) -> str:
    """Side by side, without the specks that rounding leaves beside `largest`."""
    digits = 6 if width > 8 else 3
    return " ".join(f"{value if abs(value) > 1e-9 * largest else 0:{width}.{digits}g}" for value in values)


def _thruster_row(thruster: Report, size: float) -> tuple[str, ...]:
    notes = (
        thruster["role"] == "main" and "main engine",
        thruster["pod"] and f"pod {thruster['pod']}",
        thruster["auxiliary"] and "auxiliary",
        thruster["min_on_time"] and f"min {with_prefix(thruster['min_on_time'], 's')}",
        thruster["specific_impulse"] and f"Isp {thruster['specific_impulse']:g} s",
        thruster["ramp_time"] and f"ramp {with_prefix(thruster['ramp_time'], 's')}",
        thruster["health"] < 1 and f"health {thruster['health']:g}",
        thruster["fault"],
    )
    return (
        thruster["name"],
        _numbers(thruster["position"], size, 6),
        _numbers(thruster["direction"], 1.0, 6),
        with_prefix(thruster["max_thrust"], "N"),
        with_prefix(thruster["power"], "W"),
        ", ".join(note for note in notes if note),
    )


def _envelope_rows(report: Report) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = []
    for motion, entry in report["envelope"].items():
        plain, boosted, unit = entry["acceleration"], entry["with_main_engines"], unit_of(motion)
        cells = (f"{plain:.4g} {unit}", with_prefix(entry["power"], "W")) if plain else ("none", "")
        rows.append((motion, *cells, f"{boosted:.4g} {unit} with main engines" * (boosted > plain * 1.001)))
    return rows


def _supply_rows(report: Report) -> list[tuple[str, str]]:
    limit, delta_v = report["power"]["limit"], report["delta_v"]
    return [
        ("All thrusters at once", with_prefix(report["power"]["all_thrusters"], "W")),
        ("Power limit", "none" if limit is None else with_prefix(limit, "W")),
        *((f"Tank {tank['name']}", f"{tank['propellant']:,.10g} kg") for tank in report["tanks"]),
        ("Delta-v", "no limit: nothing burns propellant" if delta_v is None else f"{delta_v:,.6g} m/s"),
    ]


def _control_rows(report: Report) -> list[tuple[str, str]]:
    rows = [("Cannot control", ", ".join(report["uncontrollable"]) or "nothing: it has full control")]
    for kind in ("thruster", "pod"):
        losses = report[f"critical_{kind}s"].items()
        rows += [(f"Losing {kind} {name}", f"costs {', '.join(motions)}") for name, motions in losses]
    if len(rows) == 1 and len(report["uncontrollable"]) < len(report["envelope"]):
        rows.append(("Single failures", "none costs it a direction"))
    return rows
