"""The task that looks at a target from all sides."""

from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from sim3d.envs import Memory, Scene, Task, each_step, ending, observation, potential
from sim3d.errors import InputError

_HEIGHTS, _TURNS = np.linspace(-0.96, 0.96, 26), np.arange(26) * np.pi * (3 - np.sqrt(5))
SIDES = np.c_[np.sqrt(1 - _HEIGHTS**2)[:, None] * np.c_[np.cos(_TURNS), np.sin(_TURNS)], _HEIGHTS]
_FACING, _IN_VIEW, _GRAZING = np.cos(np.radians([45, 27.5, 95]))
_KEEP_OUT, _STANDOFF, _SIGHT = 1.5, 2.2, 4.0
"""Multiples of the two ships' radii together."""


class InspectTask(Task):
    """See each of a target's evenly spread `SIDES` in sunlight. It rolls, so that each is lit in turn."""

    goal = "target"
    defaults = {
        "model": "freeflyer",
        "target": "capsule",
        "dt": 0.5,
        "time_limit": 2400.0,
        "weights": {"failure": 0.0},
        "start": {"angle_deg": 180, "speed": 0.05, "rate_deg": 0.5},
    }
    fine_position = attitude = None
    seen, next_side = Memory(np.zeros(len(SIDES), bool)), Memory(np.zeros(3))

    def prepare(self, scene: Scene) -> None:
        self.size = sum(ship.shape.radius for ship in (scene.ship, scene.target) if ship)
        if scene.settings.start.distance[0] < (least := _KEEP_OUT * self.size) or scene.settings.planar:
            raise InputError(f"Inspection needs a start distance over {least:.1f} m, and no table")

    def start(self, state: Any, rng: Any) -> dict[str, Any]:
        axis = np.cross(Rotation.from_quat(state.world_orientation).apply(state.sun), rng.direction())
        return {"target_angular_velocity": np.radians(0.5) * axis / np.linalg.norm(axis, axis=1)[:, None]}

    @each_step
    def look(self, state: Any) -> None:
        turn, outward = Rotation.from_rotvec(state.attitude), state.position / state.distance[:, None]
        facing, light = turn.apply(outward) @ SIDES.T, turn.apply(state.sun) @ SIDES.T
        in_view = (-outward[:, 0] > _IN_VIEW) & (state.distance < _SIGHT * self.size)
        self.seen |= in_view[:, None] & (facing > _FACING) & (light > _GRAZING)
        self.next_side = SIDES[(facing + 3 * (light > _GRAZING) - 9 * self.seen).argmax(axis=1)]

    @observation(limit=1.0)
    def bearings(self, state: Any) -> Any:
        """Of the target, the sun and the nearest side that is left to see, in the ship's axes."""
        side = Rotation.from_rotvec(state.attitude).apply(self.next_side, inverse=True)
        return np.hstack([-state.position / (state.distance[:, None] + 1e-9), state.sun, side])

    @potential(weight=10.0)
    def progress(self, state: Any) -> Any:
        return -self.seen.mean(axis=1)

    @potential
    def guidance(self, state: Any) -> Any:
        """Face the target, from the standoff."""
        return state.position[:, 0] / state.distance + np.abs(state.distance / self.size - _STANDOFF)

    @ending
    def keep_out(self, state: Any) -> Any:
        return state.distance < _KEEP_OUT * self.size

    @ending(success=True)
    def inspected(self, state: Any) -> Any:
        return self.seen.all(axis=1)

    def expert_goal(self, state: Any) -> dict[str, Any]:
        """A short way round toward the next side, so that the path never cuts through the zone."""
        turn, (x, y, z) = Rotation.from_rotvec(state.attitude), state.position.T
        ahead = turn.apply(state.position) / state.distance[:, None] + 0.6 * self.next_side
        position = _STANDOFF * self.size * ahead / np.linalg.norm(ahead, axis=1, keepdims=True)
        to_target = Rotation.from_quat(np.c_[0 * x, z, -y, state.distance - x])
        return {"position": position, "orientation": (turn * to_target).as_quat()}
