"""The law that holds an attitude, coasts, and gives each planned change in velocity at full thrust."""

import math

from sim3d.compiled import Floats3, Record, Rows, kernel
from sim3d.controllers.guidance.limits import ControlLimits, store_command, utilization
from sim3d.controllers.guidance.pose import Goal
from sim3d.controllers.guidance.steering import apply_deadband, closing_rate, coasting, wrench_for
from sim3d.controllers.navigation.disturbance import observe
from sim3d.controllers.navigation.model import BodyEstimate
from sim3d.controllers.navigation.relative import relative_motion, turn_between
from sim3d.spatial import ZERO, Vec, add, add_scaled, norm, put, quat, scale, sub, unrotate, vec

_PRECISION = 0.1
"""Deadbands. What is left of a kick grows into 250 m a day for each millimeter a second."""
_TRIMS = 3
"""Periods at part thrust with which a kick may end."""


class Kick(Record):
    """A change in velocity that is under way, in the world frame."""

    in_orbit: bool
    acceleration: float  # the most to use, m/s^2
    trims_left: int  # 0 once it is over
    velocity: Floats3  # what the ship will have at the next period, once given all of it


def add_kick(kicks: Rows, stack: Rows, change: Vec) -> None:
    """Have the ship gain this world-frame velocity, besides any that it has yet to gain."""
    kick: Kick = kicks[0]
    put(kick.velocity, add(vec(kick.velocity if kick.trims_left else stack["velocity"][0]), change))
    kick.trims_left = _TRIMS


@kernel
def fly_kick(limit_rows: Rows, goals: Rows, bodies: Rows, references: Rows, kicks: Rows) -> int:
    """One period for one ship. Of the goal, only the attitude counts."""
    limits: ControlLimits = limit_rows[0]
    goal: Goal = goals[0]
    body: BodyEstimate = bodies[0]
    kick: Kick = kicks[0]
    _, velocity, orientation, rate = motion = relative_motion(body, references[0], math.inf)
    observe(limits.disturbance, body, motion, limits.command, limits.period)
    turn = turn_between(orientation, quat(goal.orientation))
    wanted_rate = closing_rate(limits, body, turn, rate, goal.top_rate, goal.looseness)
    next_rate = coasting(limits, velocity, rate)[1]
    rate_change = apply_deadband(limits, limits.rotation, wanted_rate, next_rate, goal.looseness)

    change, is_full = ZERO, False
    if kick.trims_left:
        change = unrotate(quat(body.orientation), sub(vec(kick.velocity), vec(body.velocity)))
        excess = norm(change) / (kick.acceleration * limits.period)
        change = scale(change, 1.0 / max(excess, 1.0))
        is_full = (
            max(excess, utilization(limits.translation, scale(change, body.mass / limits.period))) >= 1.0
        )
        if not is_full and norm(change) < _PRECISION * limits.translation.deadband:
            change, kick.trims_left = ZERO, 0
        elif not is_full:
            kick.trims_left -= 1
        if kick.in_orbit:
            put(
                kick.velocity,
                add_scaled(vec(kick.velocity), vec(body.outside.world_force), limits.period / body.mass),
            )
    force, torque = wrench_for(limits, body, change, rate_change)
    # Within a burn the next period makes good any rounding of pulses. In a coast it would change the orbit.
    return store_command(limits, force, torque, goal.looseness if is_full else 0.0)
