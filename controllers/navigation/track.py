"""The state of the filter for one other ship, or for the world's origin, and how it is carried in time.

The filter stands at the time of its newest reading (`fix`), which may be long past. `present` is that state
carried on by what the ship has since felt of its own motion, and as if the other ship coasted.
"""

import math
from typing import Annotated

import numpy as np

from sim3d.compiled import Array, Floats3, Record, Rows, rule
from sim3d.controllers.navigation.inertial import Inertial, Step
from sim3d.controllers.navigation.kalman import Matrix, add_variance, couple, diagonal, rotation
from sim3d.controllers.navigation.model import BodyEstimate, fly_free_out_of_line, move_center
from sim3d.sensors.rows import KINDS
from sim3d.spatial import (
    AXES,
    ZERO,
    Vec,
    add,
    add_scaled,
    compose,
    cross,
    norm,
    put,
    quat,
    rotate,
    scale,
    sub,
    times,
    unrotate,
    vec,
)

POSITION, VELOCITY, ACCELEROMETER_BIAS, GPS_BIAS, ATTITUDE, RATE = range(0, 18, 3)
"""Where each error starts among the states. The first bias is in this ship's axes, the rate in the other's,
and the rest in fixed axes."""
SHIP_STATES, ORIGIN_STATES = 18, 12
QUANTITIES = 4
"""That a reading can hold: attitude, rate, velocity and position."""

_QUIET_PUSH, _QUIET_TWIST = 2e-5**2, 3e-6**2
"""(m/s)^2 and (rad/s)^2 a second: how far even a quiet ship is expected to stray from coasting."""
_LONGEST_INTERVAL, _LARGEST_TURN = 2.0, 0.05
"""Seconds and radians in one step of the covariance."""


class Track(Record):
    """The two bodies are the other ship's stack, with position and velocity from this ship's mount."""

    states: int  # SHIP_STATES or ORIGIN_STATES
    started: bool
    step: int  # of `fix`
    longest_lag: int  # steps by which a reading can be late
    last_seen: Annotated[Array, np.dtype((np.int64, KINDS))]  # the step at which each kind last arrived
    fix: BodyEstimate
    present: BodyEstimate
    accelerometer_bias: Floats3
    gps_bias: Floats3
    push: float  # process noise beyond the quiet level, for a ship that has been seen to maneuver
    twist: float
    trends: Annotated[Array, np.dtype((np.float64, (KINDS, QUANTITIES, 3)))]  # of the scaled residuals
    covariance: Annotated[Array, np.dtype((np.float64, (SHIP_STATES, SHIP_STATES)))]
    still_shift: Annotated[Array, np.dtype((np.float64, SHIP_STATES))]  # see `fusion._assume_still`
    sensitivity: Annotated[Array, np.dtype((np.float64, (3, SHIP_STATES)))]
    work: Annotated[Array, np.dtype((np.float64, (3, SHIP_STATES)))]


@rule
def copy_motion(source: BodyEstimate, to: BodyEstimate) -> None:
    put(to.position, vec(source.position))
    put(to.velocity, vec(source.velocity))
    put(to.orientation, quat(source.orientation))
    put(to.angular_velocity, vec(source.angular_velocity))
    put(to.angular_momentum, vec(source.angular_momentum))


@rule
def copy_inertia(source: BodyEstimate, to: BodyEstimate) -> None:
    to.mass = source.mass
    for k in range(3):
        put(to.inertia[k], vec(source.inertia[k]))
        put(to.inverse_inertia[k], vec(source.inverse_inertia[k]))


@rule
def _gradient_torque(body: BodyEstimate, gradient: Array) -> Vec:
    """In the body frame: the sum over its axes e of (G e) x (I e)."""
    q, torque = quat(body.orientation), ZERO
    for k in range(3):
        torque = add(torque, cross(unrotate(q, times(gradient, rotate(q, AXES[k]))), vec(body.inertia[k])))
    return torque


@rule
def replay(track: Track, body: BodyEstimate, inertial: Inertial, history: Rows, start: int, end: int) -> None:
    """Carry one of the track's bodies from the end of one step to that of another, forward or back."""
    sign, alignment = 1.0 if end > start else -1.0, quat(inertial.alignment)
    dt, bias = sign * inertial.dt, vec(track.accelerometer_bias)
    for count in range(abs(end - start)):
        step: Step = history[(start + 1 + count if end > start else start - count) % len(history)]
        false_part = rotate(quat(step.orientation), scale(bias, step.biased_time))
        change = scale(rotate(alignment, sub(false_part, vec(step.velocity_change))), sign)
        position, velocity = vec(body.position), vec(body.velocity)
        if inertial.in_orbit:
            middle = add_scaled(position, velocity, 0.5 * dt)
            change = add_scaled(change, times(step.gravity_gradient, middle), dt)
        if inertial.feels_gradient_torque and track.states == SHIP_STATES:
            put(body.torque, _gradient_torque(body, step.gravity_gradient))
        if track.states == SHIP_STATES:
            fly_free_out_of_line(body, dt)
        put(body.position, add_scaled(position, add_scaled(velocity, change, 0.5), dt))
        put(body.velocity, add(velocity, change))


@rule
def _rate_coupling(body: BodyEstimate, seconds: float) -> Matrix:
    """Euler's equations for a small error in the body rate, over `seconds`."""
    rate = unrotate(quat(body.orientation), vec(body.angular_velocity))
    momentum, inverse = times(body.inertia, rate), body.inverse_inertia
    x = times(inverse, add(cross(momentum, AXES[0]), cross(vec(body.inertia[0]), rate)))
    y = times(inverse, add(cross(momentum, AXES[1]), cross(vec(body.inertia[1]), rate)))
    z = times(inverse, add(cross(momentum, AXES[2]), cross(vec(body.inertia[2]), rate)))
    return (
        scale((x[0], y[0], z[0]), seconds),
        scale((x[1], y[1], z[1]), seconds),
        scale((x[2], y[2], z[2]), seconds),
    )


@rule
def _add_random_walk(
    covariance: Array, value: int, speed: int, turn: Matrix, variance: float, seconds: float
) -> None:
    """For a speed that gains `variance` evenly over `seconds`. `turn` takes its axes to the value's."""
    add_variance(covariance, speed, variance)
    add_variance(covariance, value, variance * seconds * seconds / 3.0)
    for i in range(3):
        for j in range(3):
            covariance[value + i, speed + j] += 0.5 * variance * seconds * turn[i][j]
            covariance[speed + j, value + i] = covariance[value + i, speed + j]


@rule
def _advance_covariance(track: Track, inertial: Inertial, history: Rows, end: int) -> None:
    p, size, sensors = track.covariance[:], track.states, inertial.sensors
    seconds, variance, biased = (end - track.step) * inertial.dt, 0.0, 0.0
    for index in range(track.step + 1, end + 1):
        variance += history[index % len(history)].variance
        biased += history[index % len(history)].biased_time
    middle: Step = history[(track.step + end + 1) // 2 % len(history)]
    own = compose(quat(inertial.alignment), quat(middle.orientation))
    couple(p, size, POSITION, VELOCITY, diagonal(0.5 * seconds))
    couple(p, size, VELOCITY, ACCELEROMETER_BIAS, rotation(own, biased))
    if inertial.in_orbit:
        g = middle.gravity_gradient
        pull = scale(vec(g[0]), seconds), scale(vec(g[1]), seconds), scale(vec(g[2]), seconds)
        couple(p, size, VELOCITY, POSITION, pull)
    couple(p, size, POSITION, VELOCITY, diagonal(0.5 * seconds))
    if size == SHIP_STATES:
        variance += (_QUIET_PUSH * sensors.straying + track.push) * seconds
        q, twist = quat(track.fix.orientation), _QUIET_TWIST * sensors.straying + track.twist
        couple(p, size, ATTITUDE, RATE, rotation(q, seconds))
        couple(p, size, RATE, RATE, _rate_coupling(track.fix, seconds))
        _add_random_walk(p, ATTITUDE, RATE, rotation(q, 1.0), twist * seconds, seconds)
    _add_random_walk(p, POSITION, VELOCITY, diagonal(1.0), variance, seconds)
    add_variance(p, ACCELEROMETER_BIAS, sensors.accelerometer_drift * seconds)
    add_variance(p, GPS_BIAS, sensors.gps_drift * seconds)


@rule
def advance_fix(track: Track, inertial: Inertial, history: Rows, end: int) -> None:
    """Carry the filter and its covariance on to the end of a later step."""
    while track.step < end:
        seconds = min(_LONGEST_INTERVAL, _LARGEST_TURN / (norm(vec(track.fix.angular_velocity)) + 1e-9))
        stop = min(end, track.step + max(1, math.floor(seconds / inertial.dt)))
        _advance_covariance(track, inertial, history, stop)
        replay(track, track.fix, inertial, history, track.step, stop)
        track.step = stop


@rule
def follow_mass(track: Track, stack: BodyEstimate) -> None:
    """Take up the other stack's mass properties, which the ship is told."""
    fix, center = track.fix, vec(stack.center)
    if stack.mass == fix.mass and center == vec(fix.center):
        return
    x, y, z = rotate(quat(fix.orientation), sub(center, vec(fix.center)))
    couple(track.covariance[:], track.states, POSITION, ATTITUDE, ((0.0, z, -y), (-z, 0.0, x), (y, -x, 0.0)))
    for body in (fix, track.present):
        copy_inertia(stack, body)
        move_center(body, center)
