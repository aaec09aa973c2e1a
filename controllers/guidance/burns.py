"""The law for a ship that must turn to aim its thrust: boost, turn round, and brake."""

import math

from sim3d.compiled import Floats3, Record, Rows, kernel, rule
from sim3d.controllers.guidance.pose import Goal
from sim3d.controllers.guidance.steering import (
    ARRIVED,
    Helm,
    closing_rate,
    order,
    relative_motion,
    steer,
    stopping_speed,
    worth_correcting,
)
from sim3d.dynamics.body import Body
from sim3d.spatial import ZERO, Vec, add_scaled, cross, dot, norm, scale, sub, unrotate, vec

BOOST, COAST, BRAKE, STOPPED = 0, 1, 2, 3
_MAX_TILT, _FINEST_AIM = 0.3, 0.01
"""Radians between the thrust and its best direction: in a long burn, and in the shortest."""
_NAVIGATION_GAIN = 6.0
"""Tilting the thrust by this many times the heading error makes the miss shrink with the distance cubed."""
_STILL = 0.01


class Engine(Record):
    """A ship's strongest push, in the body frame, and how the flight on it stands."""

    axis: Floats3
    acceleration: float
    pivot: Floats3  # the quickest axis to turn round about
    turn_time: float  # to turn round
    phase: int


@rule
def _unit(a: Vec) -> Vec:
    length = norm(a)
    return scale(a, 1.0 / length) if length > 0.0 else ZERO


@rule
def peak_speed(distance: float, closing: float, boost: float, brake: float, turn_time: float) -> float:
    """The speed to boost to, from `closing`, so that turning round and braking end after `distance`."""
    a = 0.5 / boost + 0.5 / brake
    c = distance + 0.5 * closing * closing / boost
    return 2.0 * c / (turn_time + math.sqrt(turn_time * turn_time + 4.0 * a * c))


@rule
def _boost(helm: Helm, engine: Engine, offset: Vec, velocity: Vec) -> tuple[Vec, float]:
    """Where to point the thrust, and the speed still to be gained."""
    line, most = _unit(offset), engine.acceleration
    closing = dot(velocity, line)
    peak = peak_speed(norm(offset), closing, most, helm.share * most, engine.turn_time)
    if peak - closing < max(_STILL, 0.001 * peak):
        engine.phase = COAST
    change = sub(scale(line, peak), velocity)
    # Leaning toward the line keeps the aim from swinging as the change runs out.
    aim = _unit(add_scaled(change, line, 0.05 * peak))
    return aim, dot(change, aim)


@rule
def _brake(helm: Helm, engine: Engine, offset: Vec, velocity: Vec) -> tuple[Vec, float]:
    """Where to point the thrust, and the speed to be shed now."""
    speed, heading = norm(velocity), _unit(velocity)
    braking = helm.share * engine.acceleration
    ahead = dot(offset, heading)
    excess = speed - stopping_speed(helm, ahead - 0.5 * speed * helm.period, braking)
    aim = scale(heading, -1.0)
    if ahead > 0.0:
        miss = add_scaled(offset, heading, -ahead)
        # In the last moments the attitude could not follow.
        fade = min(1.0, speed / (braking * 0.7 * engine.turn_time)) ** 2
        aim = add_scaled(aim, _unit(miss), fade * min(_MAX_TILT, _NAVIGATION_GAIN * norm(miss) / ahead))
    return _unit(aim), excess * norm(aim)


@rule
def _turn_to(engine: Engine, aim: Vec) -> Vec:
    """The body-frame rotation vector that brings the engine's axis onto `aim`."""
    about, cosine = cross(vec(engine.axis), aim), dot(vec(engine.axis), aim)
    angle = math.atan2(norm(about), cosine)
    if cosine < -0.95:
        about = add_scaled(about, vec(engine.pivot), math.copysign(1.0, dot(about, vec(engine.pivot))))
    return scale(_unit(about), angle)


@rule
def aimed_flight(helm: Helm, engine: Engine, goal: Goal, body: Body, reference: Body) -> tuple[Vec, Vec]:
    """The body-frame force and torque that bring the ship to rest near the goal's position."""
    position, velocity, orientation, rate = relative_motion(body, reference, 0.0)
    offset = sub(vec(goal.position), position) if goal.top_speed > 0.0 else ZERO
    offset = unrotate(orientation, add_scaled(offset, _unit(offset), -goal.standoff))
    velocity, axis = unrotate(orientation, velocity), vec(engine.axis)
    boosting = engine.phase == BOOST
    if boosting:
        aim, change = _boost(helm, engine, offset, velocity)
        burn_time = change / engine.acceleration
    else:
        aim, change = _brake(helm, engine, offset, velocity)
        burn_time = norm(velocity) / engine.acceleration
    if engine.phase == BRAKE and -dot(velocity, axis) < norm(cross(velocity, axis)) + _STILL:
        engine.phase = STOPPED
    if engine.phase == COAST and norm(velocity) < _STILL:
        engine.phase = STOPPED

    # A long burn has time to make good a poor aim at its start.
    turn = _turn_to(engine, aim)
    aimed = norm(turn) < max(_FINEST_AIM, _MAX_TILT * min(1.0, burn_time / engine.turn_time))
    force = ZERO
    if change > 0.0 and (aimed or engine.phase == BRAKE) and engine.phase != STOPPED:
        force = scale(axis, body.mass * min(engine.acceleration, change / helm.period))
        engine.phase = engine.phase if boosting else BRAKE
    wanted_rate = closing_rate(helm, body, turn, rate, math.inf, 1.0)
    return force, steer(helm, body, ZERO, worth_correcting(helm, helm.turn, wanted_rate, rate, 1.0))[1]


@kernel
def fly_aimed(helms: Rows, engines: Rows, goals: Rows, bodies: Rows, references: Rows) -> int:
    """One period of `aimed_flight` for one ship."""
    force, torque = aimed_flight(helms[0], engines[0], goals[0], bodies[0], references[0])
    return order(helms[0], force, torque) | (ARRIVED if engines[0].phase == STOPPED else 0)
