"""A picture of a ship's hull, its thrusters and its greatest accelerations."""

import itertools
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from matplotlib.figure import Figure

from sim3d.cli.inspection.printing import unit_of
from sim3d.cli.inspection.raster import picture
from sim3d.cli.inspection.report import Report
from sim3d.compiled import Array
from sim3d.errors import UnknownNameError
from sim3d.model.spec import ShipModel

_FORMATS = (".png", ".svg", ".pdf", ".jpg", ".jpeg")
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


def draw(model: ShipModel, report: Report, path: Path) -> None:
    """Write the picture to `path`, in the format that its suffix names."""
    if path.suffix.lower() not in _FORMATS:
        raise UnknownNameError("picture format", path.suffix, _FORMATS)
    figure = Figure(figsize=(15, 8.5), layout="constrained")
    figure.suptitle(f"{model.name}: {report['mass']:,.10g} kg", fontsize=16, parse_math=False)
    panels = figure.subplots(2, 3, width_ratios=(1, 1, 0.8))
    triangles, colors = _hull(model)
    for axes, (title, (right, up, x_label, y_label)) in zip(panels[:, :2].flat, _VIEWS.items(), strict=True):
        view = np.array([right, up, np.cross(right, up)], dtype=float).T
        if len(triangles):
            image, extent = picture(triangles @ view, colors)
            axes.imshow(image, extent=extent, origin="lower")
            axes.use_sticky_edges = False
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
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=110)


def _hull(model: ShipModel) -> tuple[Array, Array]:
    """The triangles and their colors: those of the visuals or, if there are none, of the collision shape."""
    meshes = [mesh for part in model.parts for visual in part.visuals for mesh in visual.load()]
    if not meshes:
        ball = trimesh.creation.icosphere(2).vertices
        pieces = itertools.chain.from_iterable(part.pieces for part in model.parts)
        clouds = (
            piece.vertices + ball * piece.radius if piece.radius else piece.vertices for piece in pieces
        )
        meshes = [trimesh.convex.convex_hull(cloud) for cloud in clouds]
    triangles, colors = [np.empty((0, 3, 3))], [np.empty((0, 3))]
    for mesh in meshes:
        visual: Any = mesh.visual
        by_vertex = (visual.to_color() if visual.kind == "texture" else visual).vertex_colors
        triangles.append(mesh.triangles)
        colors.append(np.broadcast_to(by_vertex, (len(mesh.vertices), 4))[mesh.faces, :3].mean(axis=1) / 255)
    return np.vstack(triangles), np.vstack(colors)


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
