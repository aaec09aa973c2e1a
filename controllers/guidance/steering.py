"""What every guidance law shares: what the ship can do, how fast to close on a goal, and how to steer.

A law picks the velocity and the rate that the ship should have after the next period, and `steer` asks for
the force and torque that give just those. Errors within a narrow band are left alone, so ships mostly coast.
"""

import math

from sim3d.compiled import Floats3, Record, inline_rule, rule
from sim3d.dynamics.body import Body
from sim3d.spatial import (
    ZERO,
    Quat,
    Vec,
    add,
    add_scaled,
    compose,
    conjugate,
    cross,
    dot,
    norm,
    put,
    quat,
    scale,
    sub,
    times,
    unrotate,
    vec,
)

FIRE, ARRIVED = 1, 2
"""Flags in what a law's kernel returns."""

GENTLE = 0.5
"""The share of its thrust that a ship plans with when it must slide and turn at once."""
_CREEP = 1.2
_MAX_GYROSCOPIC_LOAD = 0.3
_MAX_TURN_PER_PERIOD = 0.3


class Channel(Record):
    """Either sliding (N, m/s, m) or turning (N m, rad/s, rad), in the body frame."""

    positive: Floats3  # the most that the thrusters give along each axis with no other motion; 0 if nothing
    negative: Floats3
    band: float  # an error in speed that is too small to correct
    tolerance: float  # an error in place that is too small to correct
    request: Floats3  # what `order` last asked for


class Helm(Record):
    """What a pilot knows of its ship."""

    slide: Channel
    turn: Channel
    period: float  # seconds from one decision to the next
    lag: float  # time constant with which the last of an error is removed
    share: float  # of the thrust, that braking is planned with
    jolts: bool  # whether the ship is shaken in the midst of each period in which it fires


@inline_rule
def _loads(channel: Channel, demand: Vec) -> Vec:
    """Each component as a share of the reach along its axis, or 0 where there is none."""
    x = channel.positive[0] if demand[0] > 0.0 else channel.negative[0]
    y = channel.positive[1] if demand[1] > 0.0 else channel.negative[1]
    z = channel.positive[2] if demand[2] > 0.0 else channel.negative[2]
    return (
        abs(demand[0]) / x if x > 0.0 else 0.0,
        abs(demand[1]) / y if y > 0.0 else 0.0,
        abs(demand[2]) / z if z > 0.0 else 0.0,
    )


@rule
def load(channel: Channel, demand: Vec) -> float:
    """The share of the thrusters that a demand takes at most: loads that sum to 1 can always be met."""
    x, y, z = _loads(channel, demand)
    return x + y + z


@rule
def _possible(channel: Channel, demand: Vec) -> Vec:
    x, y, z = _loads(channel, demand)
    return demand[0] if x > 0.0 else 0.0, demand[1] if y > 0.0 else 0.0, demand[2] if z > 0.0 else 0.0


@rule
def relative_motion(body: Body, reference: Body, spin_radius: float) -> tuple[Vec, Vec, Quat, Vec]:
    """The position, velocity and orientation of `body` in the body frame of `reference`, and its relative
    rate in its own frame.

    Circling with a turning reference is costly far from it, so beyond `spin_radius` the velocity is measured
    in a frame that turns less and less. With a radius of 0 the reference's turning is ignored.
    """
    q, frame = quat(body.orientation), quat(reference.orientation)
    offset = sub(vec(body.position), vec(reference.position))
    spin = vec(reference.angular_velocity) if spin_radius > 0.0 else ZERO
    square = dot(offset, offset)
    weight = spin_radius * spin_radius / square if square > spin_radius * spin_radius else 1.0
    velocity = add_scaled(sub(vec(body.velocity), vec(reference.velocity)), cross(spin, offset), -weight)
    return (
        add(unrotate(frame, offset), vec(reference.center)),
        unrotate(frame, velocity),
        compose(conjugate(frame), q),
        unrotate(q, sub(vec(body.angular_velocity), spin)),
    )


@rule
def stopping_speed(helm: Helm, distance: float, acceleration: float) -> float:
    """The speed to have after this period in order to stop within `distance`, from which half a period at the
    present speed has been taken. It is sqrt(2 a d), made exact for finite steps, with a linear end."""
    lag, half = helm.lag, 0.5 * helm.period
    linear = max(distance, 0.0) / (lag + half)
    if linear <= acceleration * lag:
        return linear
    square = acceleration * (2.0 * distance + acceleration * (half * half - lag * lag))
    return math.sqrt(square) - acceleration * half


@rule
def closing_speed(
    helm: Helm, channel: Channel, error: float, closing: float, acceleration: float, slack: float
) -> float:
    """`stopping_speed` for an error that counts only beyond `slack` times the channel's tolerance.

    A ship that is already `closing` creeps on into the middle of the tolerance, so that it seldom leaves.
    """
    tolerance, creep = channel.tolerance * slack, _CREEP * channel.band * math.sqrt(slack)
    if error > tolerance:
        return creep + stopping_speed(helm, error - tolerance, acceleration)
    return max(0.0, min(closing, creep)) if error > 0.3 * tolerance else 0.0


@rule
def closing_velocity(
    helm: Helm, offset: Vec, velocity: Vec, acceleration: float, top_speed: float, slack: float
) -> Vec:
    """The velocity that brings the ship to rest `offset` from where it is."""
    ahead = add_scaled(offset, velocity, -0.5 * helm.period)
    distance = norm(ahead)
    if distance == 0.0:
        return ZERO
    closing = dot(velocity, ahead) / distance
    speed = min(top_speed, closing_speed(helm, helm.slide, distance, closing, acceleration, slack))
    return scale(ahead, speed / distance)


@rule
def closing_rate(helm: Helm, body: Body, turn: Vec, rate: Vec, top_rate: float, slack: float) -> Vec:
    """The rate that brings the ship to rest after the rotation vector `turn`. All are in the body frame."""
    ahead = add_scaled(turn, rate, -0.5 * helm.period)
    angle = norm(ahead)
    if angle == 0.0:
        return ZERO
    axis = scale(ahead, 1.0 / angle)
    momentum = times(body.inertia, axis)
    braking = load(helm.turn, scale(momentum, -1.0))
    if braking == 0.0:
        return ZERO
    acceleration = helm.share / braking
    # Turning about any but a principal axis takes a steady torque, which grows with the rate squared.
    gyroscopic = load(helm.turn, cross(axis, momentum))
    if 2.0 * acceleration * angle * gyroscopic > _MAX_GYROSCOPIC_LOAD:
        top_rate = min(top_rate, math.sqrt(_MAX_GYROSCOPIC_LOAD / gyroscopic))
    acceleration *= 1.0 - min(_MAX_GYROSCOPIC_LOAD, 2.0 * acceleration * angle * gyroscopic)
    speed = closing_speed(helm, helm.turn, angle, dot(rate, axis), acceleration, slack)
    return scale(axis, min(speed, top_rate, _MAX_TURN_PER_PERIOD / helm.period))


@rule
def worth_correcting(helm: Helm, channel: Channel, wanted: Vec, present: Vec, slack: float) -> Vec:
    """The change from `present` to `wanted`, or zero if it is within the band, which widens with speed by as
    much as the reserve of thrust can make good."""
    change = sub(wanted, present)
    band = max(channel.band * math.sqrt(slack), 0.1 * (1.0 - helm.share) * norm(wanted))
    return change if dot(change, change) > band * band else ZERO


@rule
def within_reach(helm: Helm, body: Body, change: Vec) -> Vec:
    """As much of a body-frame change in velocity as is certain in one period."""
    return scale(change, 1.0 / max(1.0, load(helm.slide, change) * body.mass / helm.period))


@rule
def steer(helm: Helm, body: Body, velocity_change: Vec, rate_change: Vec) -> tuple[Vec, Vec]:
    """The force and torque that make these body-frame changes in one period, or as much of them as can be.

    Allocation scales the two down together, so each is held to its own reach here: neither starves the other.
    """
    rate = unrotate(quat(body.orientation), vec(body.angular_velocity))
    torque, turning = ZERO, 0.0
    if dot(rate_change, rate_change) > 0.0:
        gyroscopic = cross(rate, times(body.inertia, rate))
        torque = add_scaled(gyroscopic, times(body.inertia, rate_change), 1.0 / helm.period)
        turning = load(helm.turn, torque)
        torque = scale(_possible(helm.turn, torque), 1.0 / max(turning, 1.0))
    # Thrust acts at the attitude of the period's middle.
    change = add_scaled(velocity_change, cross(rate, velocity_change), -0.5 * helm.period)
    force = scale(change, body.mass / helm.period)
    x, y, z = _loads(helm.slide, force)
    excess = max(1.0, x, y, z, (x + y + z) * min(turning, 1.0))
    return scale(_possible(helm.slide, force), 1.0 / excess), torque


@rule
def order(helm: Helm, force: Vec, torque: Vec) -> int:
    """Leave a request in the helm for Python to pass on. Returns FIRE unless it is for nothing."""
    put(helm.slide.request, force)
    put(helm.turn.request, torque)
    return FIRE if dot(force, force) + dot(torque, torque) > 0.0 else 0
