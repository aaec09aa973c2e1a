"""A picture of what a ship believed beside the truth, with its filter's bounds."""

import math
import os
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from sim3d.compiled import Array
from sim3d.controllers.navigation.estimate import DEVIATIONS
from sim3d.errors import InputError
from sim3d.events import Event
from sim3d.recording.estimates import AXES
from sim3d.recording.reading import Recording
from sim3d.render.picture_file import PictureFile

_SIGNATURE = "Drawn by sim3d replay --plot"
_DEGREES = math.degrees(1.0)
_ROWS = (
    ("Position (m)", 1.0, ("x", "y", "z")),
    ("Velocity (m/s)", 1.0, ("vx", "vy", "vz")),
    ("Attitude (deg)", _DEGREES, ("qx", "qy", "qz")),
    ("Rate (deg/s)", _DEGREES, ("wx", "wy", "wz")),
)
_COLORS = "#e03131", "#2f9e44", "#1971c2"
_MARKED = ("fault_detected", "contact", "undocked", "collision")
_USUAL_RANGE = 6.0
"""Bounds that change by less than this factor are drawn on a linear scale."""


def plot_estimate(recording: Recording, path: str | os.PathLike[str], ship: str | None = None) -> None:
    """Draw the estimate of `ship`, by default the first on sensors, of itself and of the ship that it ends
    nearest to. The file's suffix names its format, and it replaces only an earlier such picture."""
    picture = PictureFile(Path(path), _SIGNATURE)
    name, columns = _telemetry(recording, ship)
    seen = [
        key[len("estimate.") : -len(".x_true")]
        for key in columns
        if key.startswith("estimate.") and key.endswith(".x_true")
    ]

    def last_distance(other: str) -> float:
        return float(
            np.nan_to_num(
                math.hypot(*(columns[f"estimate.{other}.{k}_true"][-1] for k in "xyz")), nan=math.inf
            )
        )

    other = min((each for each in seen if each != name), key=last_distance, default=name)
    subjects = dict.fromkeys((other, name))
    figure = Figure(figsize=(5.2 + 5.2 * len(subjects), 9), layout="constrained")
    panels = figure.subplots(len(_ROWS), 1 + len(subjects), sharex=True)
    titles = {each: each if each == name else f"{each}, from {name}" for each in subjects}
    for row, (label, factor, names) in enumerate(_ROWS):
        prefix, times = f"estimate.{other}.", columns["time"]
        unit = 1.0 if names[0] == "qx" else factor
        for axis, color in zip(names, _COLORS, strict=True):
            panels[row, 0].plot(
                times, unit * columns[f"{prefix}{axis}_true"], color=color, alpha=0.35, lw=3.5
            )
            panels[row, 0].plot(times, unit * columns[prefix + axis], color=color, lw=0.9, label=axis[-1])
        panels[row, 0].set_ylabel("Orientation (quaternion)" if names[0] == "qx" else label)
        for axes, subject in zip(panels[row, 1:], subjects, strict=True):
            keys = [f"estimate.{subject}.{axis}" for axis in AXES[3 * row : 3 * row + 3]]
            errors, sigmas = (
                factor * np.array([columns[f"{k}_{part}"] for k in keys]) for part in ("error", "sigma")
            )
            _draw_errors(axes, times, errors, DEVIATIONS * sigmas)
            axes.set_ylabel(label + ", log scale" * (axes.get_yscale() != "linear"))
    panels[0, 0].set_title(f"{titles[other]}: truth (wide) and estimate", parse_math=False)
    panels[0, 0].legend(ncols=3, frameon=False)
    for axes, subject in zip(panels[0, 1:], subjects, strict=True):
        axes.set_title(f"{titles[subject]}: error, and {DEVIATIONS:g} sigma (shaded)", parse_math=False)
    _mark_events(panels, [event for event in recording.events if name in event.ships])
    for axes in panels[-1]:
        axes.set_xlabel("Time (s)")
    picture.write(figure)


def _telemetry(recording: Recording, ship: str | None) -> tuple[str, dict[str, Any]]:
    for name in [ship] if ship else [figure.name for figure in next(iter(recording)).figures]:
        columns = recording.telemetry(name)
        if f"estimate.{name}.x" in columns:
            return name, columns
    raise InputError(
        f"The recording in {recording.folder} has no estimate of {ship or 'any ship'}. Give the ship a "
        "navigation, and record with --telemetry estimate"
    )


def _mark_events(panels: Any, events: list[Event]) -> None:
    """The first of each kind that matters to the filter."""
    firsts = {event.kind: event.time for event in reversed(events) if event.kind in _MARKED}
    for kind, time in firsts.items():
        for axes in panels.flat:
            axes.axvline(time, color="gray", lw=0.7, ls="--")
        top = panels[0, -1]
        top.text(
            time,
            0.98,
            kind.replace("_", " "),
            transform=top.get_xaxis_transform(),
            rotation=90,
            va="top",
            ha="right",
        )


def _draw_errors(axes: Any, times: Array, errors: Array, bounds: Array) -> None:
    for error, bound, color in zip(errors, bounds, _COLORS, strict=True):
        axes.fill_between(times, -bound, bound, color=color, alpha=0.1, lw=0)
        axes.plot(times, error, color=color, lw=0.7)
    known = bounds[bounds > 0.0]
    if len(known) and known.max() > _USUAL_RANGE * np.percentile(known, 20):
        least = max(np.percentile(known, 20), 1e-4 * known.max())
        axes.set_yscale("symlog", linthresh=10.0 ** math.ceil(math.log10(least)))
