"""A pybullet client in which a docking mechanism's head touches the port that it meets.

The port stands still at the origin and the head has unit mass, as it is far lighter than either ship.
The scene keeps no state: the head is placed before each step, so any number of dockings can share it.
"""

import functools
import threading

import numpy as np

from sim3d.bullet.client import BulletClient, Point, get_velocity, set_pose, set_velocity, step
from sim3d.collision.shape import Shape
from sim3d.spatial import IDENTITY, Quat, Vec

_SLOP = 0.002
"""How far surfaces overlap before they bear, as a share of the port's diameter. pybullet finds a touch only
once it has happened, and this lets it stop the head at that depth, whatever the step."""
_SOLVER_ROUNDS = 30
_SCENES_KEPT = 4


class HeadScene:
    """Both shapes are in their ports' frames. The target's first surface is the port itself."""

    def __init__(self, head: Shape, target: Shape, diameter: float) -> None:
        self._client = client = BulletClient()
        client.set_solver_rounds(_SOLVER_ROUNDS)
        client.set_slop(_SLOP * diameter)
        self._target = client.add_shaped_body(target, np.zeros(3), IDENTITY, fixed=True)
        self._head = client.add_shaped_body(head, np.zeros(3), IDENTITY)
        self._other_links = range(len(target.surfaces) - 1)
        self._inertia = 1.0

    def begin(self, inertia: float) -> None:
        """Start a run of steps, with a head of this inertia over its mass (m^2)."""
        if inertia != self._inertia:
            self._inertia = inertia
            self._client.set_mass(self._head, 1.0, np.full(3, inertia))
        self._client.keep_only_close_points(True)
        self._client.forget_contacts((self._head, -1))

    def end(self) -> None:
        self._client.keep_only_close_points(False)

    def step(self, position: Vec, orientation: Quat, velocity: Vec, spin: Vec, dt: float) -> tuple[Vec, Vec]:
        """The velocities that contact leaves the head with, after a step from this pose and motion."""
        client = self._client
        set_pose(self._head, position, orientation, client.id)
        set_velocity(self._head, velocity, spin, client.id)
        client.set_step_length(dt)
        step(client.id)
        return get_velocity(self._head, client.id)

    def stray_point(self) -> tuple[int, Point] | None:
        """A surface other than the port that the head bore on in the last step, and where."""
        for link in self._other_links:
            for point in self._client.points_between((self._head, -1), (self._target, link)):
                if point[9] > 0:
                    return link + 1, point
        return None


def head_scene(head: Shape, target: Shape, diameter: float) -> HeadScene:
    """This thread's scene for two shapes. It is kept, since loading takes longer than a whole capture."""
    return _kept_scene(head, target, diameter, threading.get_ident())


@functools.lru_cache(maxsize=_SCENES_KEPT)
def _kept_scene(head: Shape, target: Shape, diameter: float, _thread: int) -> HeadScene:
    return HeadScene(head, target, diameter)
