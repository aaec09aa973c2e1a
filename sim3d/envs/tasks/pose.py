"""The tasks with no target: reach a pose, or stop a spin."""

import math
from typing import Any

import numpy as np

from sim3d.envs import Memory, Scene, cost, each_step, ending, potential
from sim3d.envs.task import RATE
from sim3d.envs.tasks.gentle import SLIDE_TIME, SMALL_RATE, TOP_SPEED, GentleTask, mismatch
from sim3d.spatial import scale, vec

_ROUNDING = 1e-7
"""Seconds."""


class WaypointTask(GentleTask):
    """Come to rest at the origin, unrotated, and stay within the keyword `tolerance`."""

    defaults = {"start": {"distance": (2, 10), "angle_deg": 90, "speed": 0.05, "rate_deg": 0.5}}
    tolerances, hold = Memory(np.zeros(4)), Memory()
    held = Memory(-1.0)
    """Seconds for which the ship has been within the tolerances. It is negative outside them."""

    def prepare(self, scene: Scene) -> None:
        near = scene.settings.tolerance
        self.tolerances = near.position, near.velocity, *np.radians([near.attitude_deg, near.rate_deg])
        self.hold = near.hold

    @each_step(compiled=True)
    def count_hold(self: Any, state: Any) -> None:
        near = self.tolerances
        met = state.distance < near[0] and state.speed < near[1] and state.angle < near[2]
        self.held = max(self.held, 0.0) + state.seconds if met and state.spin < near[3] else -1.0

    @potential(compiled=True)
    def guidance(self: Any, state: Any) -> Any:
        return mismatch(state, scale(vec(state.position), -1.0 / (SLIDE_TIME + state.distance / TOP_SPEED)))

    @ending(success=True, compiled=True)
    def arrived(self: Any, state: Any) -> Any:
        return self.held >= self.hold - _ROUNDING


class DetumbleTask(WaypointTask):
    """Stop spinning, anywhere and at any attitude."""

    defaults = {
        "time_limit": 60.0,
        "weights": {"impulse": 5.0},
        "start": {"distance": 0, "angle_deg": 180, "speed": 0, "rate_deg": (2, 10)},
        "tolerance": {"rate_deg": 0.2, "hold": 0.5},
    }
    position = fine_position = velocity = attitude = out_of_range = turned_away = None

    def prepare(self, scene: Scene) -> None:
        super().prepare(scene)
        self.tolerances = math.inf, math.inf, math.inf, self.tolerances[3]

    def expert_goal(self, state: Any) -> dict[str, None]:
        return {"position": None, "orientation": None}

    @potential(compiled=True)
    def progress(self: Any, state: Any) -> Any:
        return state.spin / RATE

    @potential(compiled=True)
    def guidance(self: Any, state: Any) -> Any:
        return math.log(1.0 + state.spin / SMALL_RATE)

    @cost(compiled=True)
    def too_fast(self: Any, state: Any) -> Any:
        return state.seconds * (state.spin > self.safe_rate)
