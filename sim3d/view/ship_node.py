"""One ship in the browser's scene: its hull, plumes, damage marks, label and trail."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import viser
from trimesh.creation import icosphere

from sim3d.compiled import Array
from sim3d.controllers.capability import Mask
from sim3d.render import marks
from sim3d.render.cameras import Camera
from sim3d.render.snapshot import Figure
from sim3d.spatial import ZERO, Quat, Vec
from sim3d.view import assets

NO_SHADOWS: dict[str, Any] = {"cast_shadow": False, "receive_shadow": False}


def wxyz(orientation: Quat) -> Quat:
    """A quaternion in viser's order."""
    x, y, z, w = orientation
    return w, x, y, z


class ShipNode:
    """Lives at `path`, under a frame that has the world's axes, and its origin at the point in focus."""

    def __init__(self, scene: viser.SceneApi, path: str, figure: Figure) -> None:
        self._scene, self._path, self.look = scene, path, figure.look
        look = figure.look
        self._root = scene.add_frame(path, show_axes=False)
        self._body = scene.add_frame(f"{path}/body", show_axes=False)
        scene.add_glb(f"{path}/body/hull", assets.hull(look), **NO_SHADOWS)
        self._label = scene.add_label(f"{path}/body/name", "", visible=False, anchor="center-left")
        self._trail = scene.add_line_segments(
            f"{path}/trail", np.zeros((1, 2, 3)), marks.TRAIL, thickness=1.5, thickness_units="screen"
        )
        self._trail_end: Vec | None = None
        self._trail_origin = np.zeros(3)
        self._damage: dict[int, float] = {}
        self._plumes = [
            (chosen, self._add_plumes(name, chosen, color))
            for name, chosen, color in (("jets", ~look.main, marks.JET), ("main", look.main, marks.MAIN_JET))
            if chosen.any()
        ]

    def show(self, figure: Figure, camera: Camera, focus: Array, trail: Sequence[Vec]) -> None:
        self._root.visible = figure.name != camera.inside
        self._body.position, self._body.wxyz = figure.to_world(ZERO) - focus, wxyz(figure.orientation)
        lengths = self.look.plume_lengths(figure.thrusts).astype(np.float32)
        for chosen, plumes in self._plumes:
            plumes.batched_scales = np.maximum(lengths[chosen], 1e-6 * self.look.radius)
        text = marks.far_label(figure, camera.origin)
        self._label.visible, self._label.text = bool(text), f"•  {text or ''}"
        if figure.damage != self._damage:
            self._show_damage(figure.damage)
        if trail[-1] != self._trail_end:
            self._show_trail(np.array([trail[0], *trail]))
            self._trail_end = trail[-1]
        self._trail.position = self._trail_origin - focus

    def remove(self) -> None:
        self._root.remove()

    def _add_plumes(self, name: str, chosen: Mask, color: marks.Color) -> viser.BatchedGlbHandle:
        x, y, z = self.look.exhausts[chosen].T
        turns = np.column_stack([1 + z, -y, x, np.zeros_like(x)])  # from +z to the exhaust
        turns[z < -1 + 1e-9] = (0, 1, 0, 0)
        return self._scene.add_batched_glb(
            f"{self._path}/body/{name}",
            assets.plume(color),
            turns / np.linalg.norm(turns, axis=1)[:, None],
            self.look.nozzle_positions[chosen],
            batched_scales=np.zeros(len(x)),
            lod="off",
            **NO_SHADOWS,
        )

    def _show_damage(self, damage: dict[int, float]) -> None:
        self._damage, places = damage, list(damage) or [0]
        self._scene.add_batched_meshes_simple(
            f"{self._path}/body/damage",
            *_ball(),
            np.tile((1.0, 0, 0, 0), (len(places), 1)),
            self.look.nozzle_positions[places] if damage else np.zeros((1, 3)),
            batched_scales=np.full(len(places), marks.DAMAGE_MARK * self.look.radius),
            batched_colors=assets.linear(
                np.array([marks.damage_color(damage.get(p, 0)) for p in places]) / 255
            ),
            lod="off",
            visible=bool(damage),
            **NO_SHADOWS,
        )

    def _show_trail(self, points: Array) -> None:
        # The browser holds points in single precision, so they are measured from somewhere near.
        grid = 100 * self.look.radius
        self._trail_origin = np.round(points[-1] / grid) * grid
        self._trail.points = (np.stack([points[:-1], points[1:]], axis=1) - self._trail_origin).astype(
            np.float32
        )


@functools.cache
def _ball() -> tuple[Array, Array]:
    ball = icosphere(1)
    return ball.vertices, ball.faces
