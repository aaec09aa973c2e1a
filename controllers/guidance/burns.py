"""The law for a ship that must turn to aim its thrust: boost, turn round, and brake."""

import math

from sim3d.compiled import Floats3, Record, Rows, kernel, rule
from sim3d.controllers.guidance.limits import ARRIVED, ControlLimits, store_command
from sim3d.controllers.guidance.pose import Goal, way_to
from sim3d.controllers.guidance.steering import apply_deadband, closing_rate, stopping_speed, wrench_for
from sim3d.controllers.navigation.model import BodyEstimate
from sim3d.controllers.navigation.relative import relative_motion
from sim3d.spatial import ZERO, Vec, add_scaled, cross, dot, norm, scale, sub, unrotate, vec

BOOST, COAST, BRAKE, STOPPED = 0, 1, 2, 3
"""BOOST ends at the peak speed. COAST turns the ship round, until braking is due. BRAKE ends once the ship no
longer flies against its thrust."""
_MAX_TILT, _FINEST_AIM = 0.3, 0.01
"""Radians between the thrust and its best direction: in a long burn, and in the shortest."""
_NAVIGATION_GAIN = 6.0
"""Tilting the thrust by this many times the heading error makes the miss shrink with the distance cubed."""
_STILL = 0.01
"""m/s."""
_PEAK_TOLERANCE, _LEAN = 0.001, 0.05
"""Shares of the peak speed: what may be missing, and a lean toward the line that keeps the aim from swinging
as the boost runs out."""
_LAST_MOMENTS = 0.7
"""Within this share of a turn's time from the stop, the attitude could not follow a new aim."""
_OPPOSITE = -0.95
"""The cosine beyond which a turn is about the quickest axis, since any is nearly as short."""


class Burn(Record):
    """A ship's strongest push, in the body frame, and how the flight on it stands."""

    axis: Floats3
    acceleration: float  # m/s^2
    pivot: Floats3  # the quickest axis to turn round about
    turn_time: float  # seconds, to turn round
    phase: int


@rule
def _unit(a: Vec) -> Vec:
    length = norm(a)
    return scale(a, 1.0 / length) if length > 0.0 else ZERO


@rule
def peak_speed(distance: float, closing: float, boost: float, brake: float, turn_time: float) -> float:
    """The speed to boost to, from `closing`, so that turning round and braking end after `distance`.

    It solves (v^2 - closing^2) / (2 boost) + v turn_time + v^2 / (2 brake) = distance, in SI units.
    """
    a = 0.5 / boost + 0.5 / brake
    c = distance + 0.5 * closing * closing / boost
    return 2.0 * c / (turn_time + math.sqrt(turn_time * turn_time + 4.0 * a * c))


@rule
def _boost(limits: ControlLimits, burn: Burn, offset: Vec, velocity: Vec) -> tuple[Vec, float]:
    """Where to point the thrust, and the speed still to be gained."""
    line, most = _unit(offset), burn.acceleration
    closing = dot(velocity, line)
    peak = peak_speed(norm(offset), closing, most, limits.thrust_share * most, burn.turn_time)
    if peak - closing < max(_STILL, _PEAK_TOLERANCE * peak):
        burn.phase = COAST
    change = sub(scale(line, peak), velocity)
    aim = _unit(add_scaled(change, line, _LEAN * peak))
    return aim, dot(change, aim)


@rule
def _brake(limits: ControlLimits, burn: Burn, offset: Vec, velocity: Vec) -> tuple[Vec, float]:
    """Where to point the thrust, and the speed to be shed now."""
    speed, heading = norm(velocity), _unit(velocity)
    braking = limits.thrust_share * burn.acceleration
    ahead = dot(offset, heading)
    excess = speed - stopping_speed(limits, ahead - 0.5 * speed * limits.period, braking)
    aim = scale(heading, -1.0)
    if ahead > 0.0:
        miss = add_scaled(offset, heading, -ahead)
        fade = min(1.0, speed / (braking * _LAST_MOMENTS * burn.turn_time)) ** 2
        aim = add_scaled(aim, _unit(miss), fade * min(_MAX_TILT, _NAVIGATION_GAIN * norm(miss) / ahead))
    return _unit(aim), excess * norm(aim)


@rule
def _turn_to(burn: Burn, aim: Vec) -> Vec:
    """The body-frame rotation vector that brings the thrust's axis onto `aim`."""
    about, cosine = cross(vec(burn.axis), aim), dot(vec(burn.axis), aim)
    angle = math.atan2(norm(about), cosine)
    if cosine < _OPPOSITE:
        about = add_scaled(about, vec(burn.pivot), math.copysign(1.0, dot(about, vec(burn.pivot))))
    return scale(_unit(about), angle)


@rule
def aimed_flight(
    limits: ControlLimits, burn: Burn, goal: Goal, body: BodyEstimate, reference: BodyEstimate
) -> tuple[Vec, Vec]:
    """The body-frame force and torque that bring the ship to rest near the goal's position."""
    position, velocity, orientation, rate = relative_motion(body, reference, 0.0)
    offset = unrotate(orientation, way_to(goal, position))
    velocity, axis = unrotate(orientation, velocity), vec(burn.axis)
    boosting = burn.phase == BOOST
    if boosting:
        aim, change = _boost(limits, burn, offset, velocity)
        burn_time = change / burn.acceleration
    else:
        aim, change = _brake(limits, burn, offset, velocity)
        burn_time = norm(velocity) / burn.acceleration
    if burn.phase == BRAKE and -dot(velocity, axis) < norm(cross(velocity, axis)) + _STILL:
        burn.phase = STOPPED
    if burn.phase == COAST and norm(velocity) < _STILL:
        burn.phase = STOPPED

    # A long burn has time to make good a poor aim at its start.
    turn = _turn_to(burn, aim)
    aimed = norm(turn) < max(_FINEST_AIM, _MAX_TILT * min(1.0, burn_time / burn.turn_time))
    force = ZERO
    if change > 0.0 and (aimed or burn.phase == BRAKE) and burn.phase != STOPPED:
        force = scale(axis, body.mass * min(burn.acceleration, change / limits.period))
        burn.phase = burn.phase if boosting else BRAKE
    wanted_rate = closing_rate(limits, body, turn, rate, math.inf, 1.0)
    return force, wrench_for(
        limits, body, ZERO, apply_deadband(limits, limits.rotation, wanted_rate, rate, 1.0)
    )[1]


@kernel
def fly_aimed(limit_rows: Rows, goals: Rows, bodies: Rows, references: Rows, burns: Rows) -> int:
    """One period of `aimed_flight` for one ship."""
    force, torque = aimed_flight(limit_rows[0], burns[0], goals[0], bodies[0], references[0])
    return store_command(limit_rows[0], force, torque, 1.0) | (ARRIVED if burns[0].phase == STOPPED else 0)
