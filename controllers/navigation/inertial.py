"""The filter for a ship's own attitude, and the record of its own motion that late readings are set against.

The gyro alone carries one attitude along, in axes of its own. The star tracker finds the `alignment` of those
with the fixed axes. A correction to that one rotation corrects every past step too.
"""

from typing import Annotated

import numpy as np

from sim3d.compiled import Array, Floats3, Floats3x3, Floats4, Record, Rows, inline_rule, rule
from sim3d.controllers.navigation.kalman import (
    add_variance,
    clear,
    couple,
    fuse,
    put_three,
    restart_states,
    rotation,
    three,
)
from sim3d.controllers.navigation.model import BodyEstimate
from sim3d.sensors.rows import ImuReading, Reading
from sim3d.spatial import (
    AXES,
    Quat,
    Vec,
    add,
    add_scaled,
    compose,
    conjugate,
    cross,
    dot,
    from_rotation_vector,
    normalized,
    put,
    quat,
    rotate,
    rotation_vector,
    scale,
    sub,
    times,
    unrotate,
    vec,
)

ATTITUDE, GYRO_BIAS, STATES = 0, 3, 6
_LONGEST_INTERVAL = 0.5
"""Seconds between steps of the covariance."""
_LEAST_VARIANCE = 1e-18
"""rad^2. It keeps sensors that have no errors from dividing by zero."""
_THRUST_ERROR = 0.1
"""The share by which the commanded thrust may be wrong, where it stands in for a sensor that has failed."""
_UNFELT_ACCELERATION, _UNFELT_SPIN_UP = 3e-4, 5e-5
"""m/s and rad/s in 1 s, as random walks: what may then act on the ship unnoticed."""


class Step(Record):
    """One step of the ship's own motion, in the gyro's axes."""

    orientation: Floats4  # at its end
    velocity_change: Floats3  # of the mount, with the accelerometer's bias still in it
    variance: float  # of that, on each axis
    biased_time: float  # seconds for which the accelerometer gave it
    gravity_gradient: Floats3x3  # in fixed axes (1/s^2)


class Variances(Record):
    """What the ship knows of its sensors. Drifts are for each second."""

    gyro_noise: float  # of one step's sample
    gyro_bias: float
    gyro_drift: float
    accelerometer_noise: float
    accelerometer_bias: float
    accelerometer_drift: float
    gps_bias: float
    gps_drift: float
    straying: float  # the share of the usual, by which other ships are expected to stray from coasting


class Inertial(Record):
    """The ship's own attitude and rate."""

    step: int
    dt: float
    mount: Floats3
    sensors: Variances
    in_orbit: bool
    feels_gradient_torque: bool
    frame_rate: Floats3  # of the world frame, in fixed axes
    aligned: bool
    alignment: Floats4
    orientation: Floats4  # in the gyro's axes
    rate: Floats3  # body frame
    gyro_bias: Floats3
    had_gyro: bool
    thrust: Floats3  # the force and torque that the ship believes it had in the step, body frame
    torque: Floats3
    covariance: Annotated[Array, np.dtype((np.float64, (STATES, STATES)))]
    covariance_step: int
    work: Annotated[Array, np.dtype((np.float64, (3, STATES)))]


@inline_rule
def attitude_at(inertial: Inertial, history: Rows, step: int) -> Quat:
    """The ship's orientation in fixed axes, at the end of a step that `history` still holds."""
    return compose(quat(inertial.alignment), quat(history[step % len(history)].orientation))


@inline_rule
def angular_acceleration(body: BodyEstimate, rate: Vec, torque: Vec) -> Vec:
    """Euler's equations, in the body frame."""
    return times(body.inverse_inertia, add(torque, cross(times(body.inertia, rate), rate)))


@rule
def _advance_covariance(inertial: Inertial) -> None:
    seconds, sensors = (inertial.step - inertial.covariance_step) * inertial.dt, inertial.sensors
    covariance, inertial.covariance_step = inertial.covariance[:], inertial.step
    q = compose(quat(inertial.alignment), quat(inertial.orientation))
    couple(covariance, STATES, ATTITUDE, GYRO_BIAS, rotation(q, -seconds))
    add_variance(covariance, ATTITUDE, (sensors.gyro_noise * inertial.dt + _LEAST_VARIANCE) * seconds)
    add_variance(covariance, GYRO_BIAS, sensors.gyro_drift * seconds)


@rule
def _turn(inertial: Inertial, reading: ImuReading, stack: BodyEstimate) -> Quat:
    """Update the rate, and return the step's turn. With no gyro, the bias stands for the rate's error."""
    dt, before, covariance = inertial.dt, vec(inertial.rate), inertial.covariance[:]
    if reading.has_gyro != inertial.had_gyro:
        inertial.had_gyro = reading.has_gyro
        put(inertial.gyro_bias, (0.0, 0.0, 0.0))
        sensors = inertial.sensors
        restart_states(covariance, GYRO_BIAS, sensors.gyro_bias + sensors.gyro_noise * (not reading.has_gyro))
    if reading.has_gyro:
        put(inertial.rate, sub(vec(reading.rate), vec(inertial.gyro_bias)))
        return compose(quat(reading.turn), from_rotation_vector(scale(vec(inertial.gyro_bias), -dt)))
    torque = vec(inertial.torque)
    middle = add_scaled(before, angular_acceleration(stack, before, torque), 0.5 * dt)
    change = scale(angular_acceleration(stack, middle, torque), dt)
    put(inertial.rate, add(before, change))
    add_variance(covariance, GYRO_BIAS, _THRUST_ERROR**2 * dot(change, change) + _UNFELT_SPIN_UP**2 * dt)
    return from_rotation_vector(scale(middle, dt))


@rule
def advance_inertial(inertial: Inertial, history: Rows, reading: ImuReading, stack: BodyEstimate) -> None:
    """Take in one step of the gyro and the accelerometer. `stack` gives the mass properties."""
    inertial.step += 1
    dt, q_before, rate_before = inertial.dt, quat(inertial.orientation), vec(inertial.rate)
    turn = _turn(inertial, reading, stack)
    q = normalized(compose(q_before, turn))
    step: Step = history[inertial.step % len(history)]
    put(inertial.orientation, q)
    put(step.orientation, q)
    if reading.has_accelerometer:
        put(step.velocity_change, rotate(q, vec(reading.velocity_change)))
        step.variance, step.biased_time = inertial.sensors.accelerometer_noise * dt * dt, dt
    else:
        thrust, arm = vec(inertial.thrust), sub(vec(inertial.mount), vec(stack.center))
        push = scale(add(rotate(q_before, thrust), rotate(q, thrust)), 0.5 * dt / stack.mass)
        swing = sub(rotate(q, cross(vec(inertial.rate), arm)), rotate(q_before, cross(rate_before, arm)))
        put(step.velocity_change, add(push, swing))
        step.variance = _THRUST_ERROR**2 * dot(push, push) + _UNFELT_ACCELERATION**2 * dt
        step.biased_time = 0.0
    if not reading.has_gyro or (inertial.step - inertial.covariance_step) * dt >= _LONGEST_INTERVAL:
        _advance_covariance(inertial)


@rule
def fuse_stars(inertial: Inertial, history: Rows, reading: Reading) -> None:
    """Take in a reading of the star tracker."""
    _advance_covariance(inertial)
    covariance, work = inertial.covariance[:], inertial.work[:]
    measured, variance = quat(reading.orientation), reading.noise.attitude**2 + _LEAST_VARIANCE
    age = (inertial.step - reading.step) * inertial.dt
    variance += inertial.sensors.gyro_noise * inertial.dt * age
    if not inertial.aligned:
        then = quat(history[reading.step % len(history)].orientation)
        put(inertial.alignment, compose(measured, conjugate(then)))
        restart_states(covariance, ATTITUDE, variance + inertial.sensors.gyro_bias * age * age)
        inertial.aligned = True
        return
    q = attitude_at(inertial, history, reading.step)
    residual = rotation_vector(compose(measured, conjugate(q)))
    clear(work[1])
    for k in range(3):
        put_three(work[0], ATTITUDE, AXES[k])
        put_three(work[0], GYRO_BIAS, scale(unrotate(q, AXES[k]), age))
        fuse(covariance, STATES, work, residual[k], variance)
    correction, bias_change = from_rotation_vector(three(work[1], ATTITUDE)), three(work[1], GYRO_BIAS)
    put(inertial.alignment, normalized(compose(correction, quat(inertial.alignment))))
    put(inertial.gyro_bias, add(vec(inertial.gyro_bias), bias_change))
    put(inertial.rate, sub(vec(inertial.rate), bias_change))
    # The steps since the reading were integrated with the old bias, and the next late reading meets them.
    for step in range(reading.step, inertial.step):
        back = from_rotation_vector(scale(bias_change, (inertial.step - step) * inertial.dt))
        past = history[step % len(history)].orientation
        put(past, compose(quat(past), back))
