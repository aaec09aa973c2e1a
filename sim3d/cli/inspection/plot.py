"""A picture of a ship's hull, its thrusters and its greatest accelerations."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from sim3d.cli.inspection.printing import unit_of
from sim3d.cli.inspection.report import Report
from sim3d.cli.output import as_visible
from sim3d.compiled import Array
from sim3d.model.loading import source_files
from sim3d.model.spec import ShipModel
from sim3d.render.cameras import Camera
from sim3d.render.canvas import Canvas
from sim3d.render.look import model_look
from sim3d.render.mesh import Mesh, mesh_of
from sim3d.render.paint import submeshes_of
from sim3d.render.picture_file import PictureFile
from sim3d.render.shading import Lights
from sim3d.spatial import X_AXIS, ZERO, vec

_SIGNATURE = "Drawn by sim3d inspect --plot"
_VIEWS = {
    "From ahead, to starboard and above": ((0.707, 0.707, 0.0), (-0.354, 0.354, 0.866), "", ""),
    "From above": ((1, 0, 0), (0, 1, 0), "x, forward (m)", "y, port (m)"),
    "From starboard": ((1, 0, 0), (0, 0, 1), "x, forward (m)", "z, up (m)"),
    "From ahead": ((0, 1, 0), (0, 0, 1), "y, port (m)", "z, up (m)"),
}
_KINDS = {
    "exhaust": "#e8590c",
    "main engine": "#1c7ed6",
    "its loss costs a direction": "#ae3ec9",
    "dead": "black",
}
_BAR = "#4c6ef5"
_PIXELS = 1400
_LIGHT = (-0.15, 0.25, 0.4)
_AMBIENT = 0.45


def draw(model: ShipModel, report: Report, path: Path) -> None:
    """Write the picture to `path`, in the format that its suffix names. It replaces only an earlier one."""
    picture = PictureFile(path, _SIGNATURE, source_files(model))
    figure = Figure(figsize=(15, 8.5), layout="constrained")
    figure.suptitle(f"{as_visible(model.name)}: {report['mass']:,.10g} kg", fontsize=16, parse_math=False)
    panels = figure.subplots(2, 3, width_ratios=(1, 1, 0.8))
    mesh = mesh_of(submeshes_of(model_look(model)))
    for axes, (title, (right, up, x_label, y_label)) in zip(panels[:, :2].flat, _VIEWS.items(), strict=True):
        view = np.array([right, up, np.cross(right, up)], dtype=float).T
        view /= np.linalg.norm(view, axis=0)
        _draw_hull(axes, mesh, view)
        _draw_thrusters(axes, report, view)
        axes.set(title=title, xlabel=x_label, ylabel=y_label)
        axes.set_aspect("equal", adjustable="datalim")
        axes.autoscale()
    panels[0, 0].set_axis_off()
    figure.legend(
        *panels[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False
    )
    motions = list(report["envelope"])
    _draw_envelope(panels[0, 2], report, motions[:6], "Greatest pure slide")
    _draw_envelope(panels[1, 2], report, motions[6:], "Greatest pure turn")
    picture.write(figure)


def _draw_hull(axes: Any, mesh: Mesh, view: Array) -> None:
    """Seen straight on, along the view's -z. matplotlib has no depth buffer of its own."""
    points = np.hstack(list(mesh.corners[..., : len(mesh.faces)])).T @ view
    low, high = points.min(axis=0), points.max(axis=0)
    pixel = (high - low).max() / _PIXELS or 1.0
    width, height, _ = ((high - low) / pixel).astype(int) + 1
    extent = low[0], low[0] + width * pixel, high[1] - height * pixel, high[1]
    # A canvas is in perspective, which is lost from far enough away.
    distance = 1000 * _PIXELS * pixel
    eye = view @ (low[0] + width * pixel / 2, high[1] - height * pixel / 2, high[2] + distance)
    right, up, back = view.T
    fov = 2 * math.atan(height * pixel / 2 / distance)
    camera = Camera(eye, np.column_stack([-back, -right, up]), ZERO, X_AXIS, distance / 2, fov)
    canvas = Canvas(camera, width, height)
    canvas.place(mesh, np.eye(3), eye, camera.near)
    canvas.shade(Lights(_AMBIENT, vec(view @ _LIGHT)))
    axes.imshow(np.dstack([canvas.pixels, np.uint8(255) * (canvas.nearness > 0)]), extent=extent)
    axes.use_sticky_edges = False


def _draw_thrusters(axes: Any, report: Report, view: Array) -> None:
    """Each thruster's exhaust, drawn over the hull so that those on the far side show too."""
    thrusters = report["thrusters"]
    positions = np.array([thruster["position"] for thruster in thrusters]).reshape(-1, 3)
    length = 0.07 * (max(*report["extents"], np.abs(positions).max(initial=0.0)) or 1.0)
    exhausts = -length * np.array([thruster["direction"] for thruster in thrusters]).reshape(-1, 3)
    kinds = np.array([_kind(thruster, report) for thruster in thrusters], dtype=str)
    for kind, color in _KINDS.items():
        if (chosen := kinds == kind).any():
            starts = positions[chosen] @ view[:, :2]
            arrows = exhausts[chosen] @ view[:, :2] * (2.0 if kind == "main engine" else 1.0)
            style = {"angles": "xy", "scale_units": "xy", "scale": 1, "width": 0.004, "zorder": 3}
            axes.quiver(*starts.T, *arrows.T, color=color, label=kind, **style)
            axes.scatter(*starts.T, s=9, color=color, zorder=3)
            axes.update_datalim(starts + arrows)
    center = report["center_of_mass"] @ view[:, :2]
    axes.plot(
        *center, "P", color="#ffd43b", markeredgecolor="black", markersize=9, label="center of mass", zorder=4
    )


def _kind(thruster: Report, report: Report) -> str:
    exhaust, main, critical, dead = _KINDS
    if thruster["available_thrust"] == 0:
        return dead
    if thruster["name"] in report["critical_thrusters"]:
        return critical
    return main if thruster["role"] == "main" else exhaust


def _draw_envelope(axes: Any, report: Report, motions: list[str], title: str) -> None:
    entries = [report["envelope"][motion] for motion in motions]
    values = [entry["acceleration"] for entry in entries]
    labels = [
        (f"{value:.3g}" if value else "none")
        + f"\n{entry['with_main_engines']:.3g} with main" * (entry["with_main_engines"] > value * 1.001)
        for value, entry in zip(values, entries, strict=True)
    ]
    axes.bar_label(axes.barh(motions, values, color=_BAR), labels, padding=4)
    axes.set(title=title, xlabel=unit_of(motions[0]), xlim=(0, 1.45 * max(values) or 1.0))
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
