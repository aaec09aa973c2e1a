"""What the tasks that approach a goal share: a measure of progress, and what counts as too fast."""

import math
from typing import Any

from sim3d.compiled import fused_rule
from sim3d.envs import Memory, Task, cost, each_step, potential
from sim3d.spatial import Vec, add_scaled, norm, sub, vec

SAFE_SPEED, SAFE_SECONDS, SAFE_RATE = 0.2, 10.0, math.radians(5.0)
SAFE_BRAKING = 2.0 * SAFE_SPEED / SAFE_SECONDS
"""m/s^2. A ship that brakes no harder than this, to rest at its goal, is never too fast."""

# The gentle approach that `guidance` rewards: seconds to close the last of an error, and top speeds.
SLIDE_TIME, TOP_SPEED = 6.0, 0.4
_TURN_TIME, _TOP_RATE = 5.0, math.radians(4.0)
_SMALL_SPEED, SMALL_RATE = 0.02, math.radians(0.1)
_FAR = 10.0
"""Meters that count as much in `progress` as one radian."""


@fused_rule
def mismatch(state: Any, velocity: Vec) -> float:
    """The logarithm of how far the motion is from this `velocity`, and from a gentle turn to the goal."""
    slip = norm(sub(vec(state.velocity), velocity))
    swing = norm(
        add_scaled(vec(state.rate), vec(state.attitude), 1.0 / (_TURN_TIME + state.angle / _TOP_RATE))
    )
    return math.log((1.0 + slip / _SMALL_SPEED) * (1.0 + swing / SMALL_RATE))


class GentleTask(Task):
    """Rewards getting nearer, and counts the seconds spent too fast as a cost."""

    defaults = {"weights": {"failure": 0.0, "impulse": 1.0, "safety": 1.0}}
    safe_rate = Memory(SAFE_RATE)

    @each_step(compiled=True)
    def allow_first_spin(self: Any, state: Any) -> None:
        if state.time == 0.0:
            self.safe_rate = max(SAFE_RATE, 1.5 * state.spin)

    @potential(compiled=True)
    def progress(self: Any, state: Any) -> Any:
        return state.distance / _FAR + state.angle

    @cost(compiled=True)
    def too_fast(self: Any, state: Any) -> Any:
        speeding = state.speed > SAFE_SPEED + state.distance / SAFE_SECONDS
        return state.seconds * (speeding or state.spin > self.safe_rate)
