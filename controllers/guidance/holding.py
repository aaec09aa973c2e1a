"""The law that keeps a pose, once it is reached, on the least propellant.

Each of the six body axes is treated alone. With nothing pushing, one exact impulse leaves the ship still.
Under a steady acceleration a it hops: every T seconds an impulse against a sends it on a parabola of height
a T^2 / 8. All thrust then opposes the push, which is the least that can be spent. T is just long enough for a
hop to take whole pulses, or as long as the deadband allows.
"""

import math

from sim3d.compiled import Rows, kernel, rule
from sim3d.controllers.guidance.limits import (
    LOST,
    Channel,
    ControlLimits,
    possible,
    store_command,
    utilization,
)
from sim3d.controllers.guidance.pose import Goal, way_to
from sim3d.controllers.navigation.disturbance import gyroscopic_acceleration, observe
from sim3d.controllers.navigation.model import BodyEstimate
from sim3d.controllers.navigation.relative import relative_motion, turn_between
from sim3d.spatial import ZERO, Vec, add, quat, scale, times, unrotate, vec

_LONGEST_HOP = 3000.0
"""Seconds. With nothing pushing, the ship is sent back to the middle in this time."""
_HOP_HEIGHT, _HEADROOM = 1.5, 0.9
"""Half widths of the box: the most that a hop rises, and how far from the middle it may reach."""
_LOST_BEYOND = 1.4
"""Half widths, past which the ship needs a law that can fly back."""
_LEAST_CHANGE = 1.5
"""Deadbands. A smaller change in speed would take thrusters fired against each other."""
_DOUBTFUL_PUSH = 0.2
"""Deadbands a period. Just after a flight, a smaller push may be only the error in its last pulses."""


@rule
def _hop_time(limits: ControlLimits, channel: Channel, push: float) -> float:
    """Seconds, for one axis by itself."""
    size, step = abs(push) + 1e-300, max(channel.hop, _LEAST_CHANGE * channel.deadband)
    return max(
        min(step / size, math.sqrt(8.0 * _HOP_HEIGHT * channel.box / size), _LONGEST_HOP), limits.period
    )


@rule
def _correction(
    limits: ControlLimits, channel: Channel, state: tuple[float, float, float], shortest: float
) -> tuple[float, bool]:
    """From one axis's error, speed and push: its change in speed if any axis fires, and whether it must.

    Axes hop together, every `shortest` seconds, where they can: one thruster may then serve several.
    """
    (error, speed, push), period, least = state, limits.period, _LEAST_CHANGE * channel.deadband
    if limits.settling and abs(push) * period < _DOUBTFUL_PUSH * channel.deadband:
        push = 0.0
    size = abs(push)
    seconds = shortest if size * shortest >= least else _hop_time(limits, channel, push)
    hop, outward = size * seconds, error * (speed + push * period) > 0.0
    leaves = outward and abs(error + (speed + 0.5 * push * period) * period) > channel.box
    # The impulse acts, on average, in the middle of the period.
    error, speed = error + 0.5 * period * speed, speed + 0.5 * period * push
    wanted = -error / _LONGEST_HOP
    if seconds < _LONGEST_HOP:
        # Against the push: the speed that returns to the foot of the hop in time, and stays within the box.
        height = -math.copysign(1.0, push) * error
        returning = 0.5 * hop - (height + hop * seconds / 16.0) / max(seconds, 3.0 * period)
        highest = math.sqrt(2.0 * size * max(_HEADROOM * channel.box - height, 0.0))
        wanted = -math.copysign(max(min(returning, highest, 0.75 * hop + least), 0.0), push)
    change = wanted - speed
    if abs(change) * _LONGEST_HOP < 0.5 * channel.box or not (
        limits.settling or leaves or abs(change) >= least
    ):
        return 0.0, False
    return change, limits.settling or leaves or abs(change) >= hop - size * period


@rule
def _corrections(
    limits: ControlLimits, channel: Channel, state: tuple[Vec, Vec, Vec], shortest: float
) -> tuple[Vec, bool]:
    error, speed, push = state
    x = _correction(limits, channel, (error[0], speed[0], push[0]), shortest)
    y = _correction(limits, channel, (error[1], speed[1], push[1]), shortest)
    z = _correction(limits, channel, (error[2], speed[2], push[2]), shortest)
    return (x[0], y[0], z[0]), x[1] or y[1] or z[1]


@rule
def _largest(a: Vec) -> float:
    return max(abs(a[0]), abs(a[1]), abs(a[2]))


@kernel
def hold_pose(limit_rows: Rows, goals: Rows, bodies: Rows, references: Rows) -> int:
    """One period of holding for one ship. Returns FIRE, LOST or 0."""
    limits: ControlLimits = limit_rows[0]
    goal: Goal = goals[0]
    body: BodyEstimate = bodies[0]
    slide, turn, seen = limits.translation, limits.rotation, limits.disturbance
    position, velocity, orientation, rate = motion = relative_motion(body, references[0], goal.spin_radius)
    observe(seen, body, motion, limits.command, limits.period)
    offset = unrotate(orientation, scale(way_to(goal, position), -1.0)) if goal.slides else ZERO
    angle = scale(turn_between(orientation, quat(goal.orientation)), -1.0) if goal.top_rate > 0.0 else ZERO
    if max(_largest(offset) / slide.box, _largest(angle) / turn.box) > _LOST_BEYOND:
        return LOST | store_command(limits, ZERO, ZERO, 0.0)

    twist = add(vec(seen.angular_acceleration), gyroscopic_acceleration(body))
    push = unrotate(orientation, vec(seen.acceleration)) if goal.slides else ZERO
    drift = unrotate(orientation, velocity) if goal.slides else ZERO
    shortest = min(_hop_time(limits, slide, _largest(push)), _hop_time(limits, turn, _largest(twist)))
    change, slides = _corrections(limits, slide, (offset, drift, push), shortest)
    rate_change, turns = _corrections(limits, turn, (angle, rate, twist), shortest)
    limits.settling, due = False, slides or turns
    force = scale(change, due * body.mass / limits.period)
    torque = scale(times(body.inertia, rate_change), due / limits.period)
    force = scale(possible(slide, force), 1.0 / max(1.0, 0.5 * utilization(slide, force)))
    torque = scale(possible(turn, torque), 1.0 / max(1.0, 0.5 * utilization(turn, torque)))
    return store_command(limits, force, torque, 0.0)
