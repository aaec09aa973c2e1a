"""What every guidance law shares: how fast to close on a goal, and the force and torque that that takes.

A law picks the velocity and the rate that the ship should have after the next period, and `wrench_for` gives
the force and torque that make just those. Errors within the deadband are left alone, so ships mostly coast.
Vectors are 3-tuples in SI units. `looseness`, from 1 up, multiplies a channel's tolerance, and its square
root the deadband.
"""

import math

from sim3d.compiled import rule
from sim3d.controllers.guidance.limits import Channel, ControlLimits, possible, utilization, utilizations
from sim3d.controllers.navigation.model import BodyEstimate
from sim3d.controllers.navigation.relative import body_rate
from sim3d.spatial import ZERO, Vec, add_scaled, cross, dot, norm, scale, sub, times, vec

_CREEP = 1.2
"""The slowest speed toward a goal, in deadbands: just fast enough not to be ignored."""
_INNER_TOLERANCE = 0.3
"""A ship that enters the tolerance creeps on to this share of it, so that it seldom leaves."""
_SPEED_DEADBAND = 0.1
"""At speed, the deadband is this share of the error that the reserve of thrust can make good."""
_STEP_RATIO = 3.0
"""Below one step, each speed is this many times the next."""
_MAX_GYROSCOPIC_LOAD = 0.3
"""The share of the torque that may go to keeping a turn on its axis."""
_MAX_TURN_PER_PERIOD = 0.3
"""Radians. Thrust is aimed only once a period."""


@rule
def stepped(channel: Channel, speed: float) -> float:
    """`speed`, rounded down so that slowing takes a few firings of useful size, and not many small ones."""
    if channel.step == 0.0 or speed <= 0.0:
        return speed
    steps = speed / channel.step
    whole = (
        math.floor(steps)
        if steps >= 1.0
        else _STEP_RATIO ** math.floor(math.log(steps) / math.log(_STEP_RATIO))
    )
    return channel.step * whole


@rule
def stopping_speed(limits: ControlLimits, distance: float, acceleration: float) -> float:
    """The speed to have after this period in order to stop within `distance`, braking at `acceleration`.

    It is sqrt(2 a d), made exact for a period T, and joined to a linear end with time constant tau:

        v = d / (tau + T/2)                               where that is at most a tau
        v = sqrt(2 a d + a^2 (T^2/4 - tau^2)) - a T/2     farther out

    Half a period at the present speed must already have been taken from d. It serves for angles too.
    """
    tau, half = limits.time_constant, 0.5 * limits.period
    linear = max(distance, 0.0) / (tau + half)
    if linear <= acceleration * tau:
        return linear
    square = acceleration * (2.0 * distance + acceleration * (half * half - tau * tau))
    return math.sqrt(square) - acceleration * half


@rule
def closing_speed(
    limits: ControlLimits,
    channel: Channel,
    error: float,
    closing: float,
    acceleration: float,
    looseness: float,
) -> float:
    """`stopping_speed` for an error that counts only beyond `looseness` times the tolerance, when
    the ship is already `closing` on its goal at that speed."""
    tolerance, creep = channel.tolerance * looseness, _CREEP * channel.deadband * math.sqrt(looseness)
    if error > tolerance:
        return creep + stepped(channel, stopping_speed(limits, error - tolerance, acceleration))
    return max(0.0, min(closing, creep)) if error > _INNER_TOLERANCE * tolerance else 0.0


@rule
def closing_velocity(
    limits: ControlLimits, offset: Vec, velocity: Vec, acceleration: float, top_speed: float, looseness: float
) -> Vec:
    """The velocity that brings the ship to rest `offset` from where it is, in the frame of the arguments."""
    ahead = add_scaled(offset, velocity, -0.5 * limits.period)
    distance = norm(ahead)
    if distance == 0.0:
        return ZERO
    closing = dot(velocity, ahead) / distance
    speed = min(
        top_speed, closing_speed(limits, limits.translation, distance, closing, acceleration, looseness)
    )
    return scale(ahead, speed / distance)


@rule
def closing_rate(
    limits: ControlLimits, body: BodyEstimate, turn: Vec, rate: Vec, top_rate: float, looseness: float
) -> Vec:
    """The rate that brings the ship to rest after the rotation vector `turn`. All are in the body frame."""
    ahead = add_scaled(turn, rate, -0.5 * limits.period)
    angle = norm(ahead)
    if angle == 0.0:
        return ZERO
    axis = scale(ahead, 1.0 / angle)
    momentum = times(body.inertia, axis)
    braking = utilization(limits.rotation, scale(momentum, -1.0))
    if braking == 0.0:
        return ZERO
    acceleration = limits.thrust_share / braking
    # Turning about any but a principal axis takes a steady torque, which grows with the rate squared.
    gyroscopic = utilization(limits.rotation, cross(axis, momentum))
    if 2.0 * acceleration * angle * gyroscopic > _MAX_GYROSCOPIC_LOAD:
        top_rate = min(top_rate, math.sqrt(_MAX_GYROSCOPIC_LOAD / gyroscopic))
    acceleration *= 1.0 - min(_MAX_GYROSCOPIC_LOAD, 2.0 * acceleration * angle * gyroscopic)
    speed = closing_speed(limits, limits.rotation, angle, dot(rate, axis), acceleration, looseness)
    return scale(axis, min(speed, top_rate, _MAX_TURN_PER_PERIOD / limits.period))


@rule
def coasting(limits: ControlLimits, velocity: Vec, rate: Vec) -> tuple[Vec, Vec]:
    """What the disturbance would make of a velocity and a rate in one period."""
    seen, period = limits.disturbance, limits.period
    velocity = add_scaled(velocity, vec(seen.acceleration), period)
    return velocity, add_scaled(rate, vec(seen.angular_acceleration), period)


@rule
def apply_deadband(
    limits: ControlLimits, channel: Channel, wanted: Vec, present: Vec, looseness: float
) -> Vec:
    """The change from `present` to `wanted`, or zero if it is within the deadband."""
    change = sub(wanted, present)
    least = max(
        channel.deadband * math.sqrt(looseness), _SPEED_DEADBAND * (1.0 - limits.thrust_share) * norm(wanted)
    )
    return change if dot(change, change) > least * least else ZERO


@rule
def saturate(limits: ControlLimits, body: BodyEstimate, change: Vec) -> Vec:
    """As much of a body-frame change in velocity as is certain in one period."""
    return scale(change, 1.0 / max(1.0, utilization(limits.translation, change) * body.mass / limits.period))


@rule
def wrench_for(
    limits: ControlLimits, body: BodyEstimate, velocity_change: Vec, rate_change: Vec
) -> tuple[Vec, Vec]:
    """The force and torque that make these body-frame changes in one period, or as much of them as can be.

        force = m dv / T,    torque = I dw / T + w x I w

    Allocation scales the two down together, so each is held to its own authority here, or one would starve
    the other.
    """
    rate = body_rate(body)
    torque, turning = ZERO, 0.0
    if dot(rate_change, rate_change) > 0.0:
        gyroscopic = cross(rate, times(body.inertia, rate))
        torque = add_scaled(gyroscopic, times(body.inertia, rate_change), 1.0 / limits.period)
        turning = utilization(limits.rotation, torque)
        torque = scale(possible(limits.rotation, torque), 1.0 / max(turning, 1.0))
    # Thrust acts at the attitude of the period's middle.
    change = add_scaled(velocity_change, cross(rate, velocity_change), -0.5 * limits.period)
    force = scale(change, body.mass / limits.period)
    x, y, z = utilizations(limits.translation, force)
    excess = max(1.0, x, y, z, (x + y + z) * min(turning, 1.0))
    return scale(possible(limits.translation, force), 1.0 / excess), torque
