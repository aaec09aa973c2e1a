"""How a track takes in readings: late ones, the first one, and those that show the other ship maneuvering."""

import math

from sim3d.compiled import Array, Rows, rule
from sim3d.controllers.navigation.inertial import Inertial, attitude_at
from sim3d.controllers.navigation.kalman import (
    Matrix,
    add_variance,
    clear,
    fuse,
    put_three,
    restart_states,
    surprise,
    three,
    variance_along,
)
from sim3d.controllers.navigation.model import BodyEstimate, point_motion, set_angular_velocity
from sim3d.controllers.navigation.track import (
    ACCELEROMETER_BIAS,
    ATTITUDE,
    GPS_BIAS,
    POSITION,
    RATE,
    SHIP_STATES,
    VELOCITY,
    Track,
    advance_fix,
    copy_motion,
    replay,
)
from sim3d.sensors.rows import DOCKING_SENSOR, EXACT, GPS, KINDS, NO_READING, Link, Reading
from sim3d.spatial import (
    AXES,
    IDENTITY,
    ZERO,
    Quat,
    Vec,
    add,
    add_scaled,
    compose,
    conjugate,
    cross,
    dot,
    from_rotation_vector,
    norm,
    normalized,
    put,
    quat,
    rotate,
    rotation_vector,
    scale,
    sub,
    unrotate,
    vec,
)

SLACK_STEPS = 20
"""By which a track with no readings may fall behind the oldest that could still come."""
_OF_ATTITUDE, _OF_RATE, _OF_VELOCITY, _OF_POSITION = range(4)
_LEAST_NOISE = 1e-6, 1e-7, 1e-6, 1e-5
"""For each of those, so that sensors with no errors leave the covariance well conditioned."""
_VAGUE = 1e4
"""The variance before the first reading, over that reading's own."""
_UNKNOWN_SPEED, _UNKNOWN_RATE = 1.0, math.radians(3.0)
"""Deviations, before any reading, of what the first does not hold."""
_PARTING_PUSH, _PARTING_TWIST = 0.05**2, 1e-3**2
"""Process noise for a ship that the latches have just let go of."""
_OLDEST = 5.0
"""Seconds. A reading this much older than one already taken in adds nothing."""
_MEMORY, _ALARM = 0.8, 27.0
"""The weight of the past in a trend, and the square that shows a maneuver: by chance, once in 170,000."""
_MANEUVER_READINGS, _CALMING = 4.0, 0.85
"""A trend builds over about this many readings. Each keeps this share of the extra process noise."""
_STILL_BELOW = 20.0
"""The squared deviations of its rate at which a ship is as likely to be turning as not."""


@rule
def _axes_along(line: Vec) -> Matrix:
    length = norm(line)
    first = scale(line, 1.0 / length) if length > 0.0 else AXES[0]
    second = cross(first, AXES[2] if abs(first[2]) < 0.9 else AXES[0])
    second = scale(second, 1.0 / norm(second))
    return first, second, cross(first, second)


@rule
def _watch_for_maneuver(
    track: Track, kind: int, quantity: int, residuals: Vec, variances: Vec, interval: float
) -> None:
    """If residuals keep to one side, the other ship is not coasting: widen the covariance to match."""
    p, trend, largest = track.covariance[:], track.trends[kind, quantity], 0.0
    for k in range(3):
        row = track.sensitivity[k]
        deviation = math.sqrt(variance_along(p, track.states, row) + variances[k])
        scaled = surprise(track.states, row, track.work[1], residuals[k]) / deviation
        trend[k] = _MEMORY * trend[k] + math.sqrt(1.0 - _MEMORY**2) * scaled
        largest = max(largest, abs(trend[k]) * deviation)
    if dot(vec(trend), vec(trend)) < _ALARM:
        return
    put(trend, ZERO)
    seconds, miss = _MANEUVER_READINGS * interval, 0.5 * largest
    of_value, turns = quantity in (_OF_ATTITUDE, _OF_POSITION), quantity <= _OF_RATE
    speed = miss / seconds if of_value else miss
    add_variance(p, ATTITUDE if turns else POSITION, (speed * seconds) ** 2)
    add_variance(p, RATE if turns else VELOCITY, speed * speed)
    if turns:
        track.twist = max(track.twist, speed * speed / seconds)
    else:
        track.push = max(track.push, speed * speed / seconds)


@rule
def _fuse_quantity(
    track: Track, kind: int, quantity: int, miss: Vec, axes: Matrix, noise: Vec, interval: float
) -> None:
    """Take in one vector, whose derivatives along `axes` are in the track's `sensitivity`."""
    residuals, least = (
        (dot(miss, axes[0]), dot(miss, axes[1]), dot(miss, axes[2])),
        _LEAST_NOISE[quantity] ** 2,
    )
    variances = noise[0] ** 2 + least, noise[1] ** 2 + least, noise[2] ** 2 + least
    _watch_for_maneuver(track, kind, quantity, residuals, variances, interval)
    for k in range(3):
        for i in range(track.states):
            track.work[0, i], track.sensitivity[k, i] = track.sensitivity[k, i], 0.0
        fuse(track.covariance[:], track.states, track.work[:], residuals[k], variances[k])


@rule
def _in_fixed_axes(reading: Reading, inertial: Inertial, own: Quat) -> tuple[Vec, Vec, Vec, Quat, Vec]:
    """The line of sight, the seen point's position and velocity, and its ship's attitude and rate."""
    axes = compose(own, quat(reading.sensor.orientation)) if reading.in_sensor_axes else IDENTITY
    line = rotate(axes, vec(reading.position))
    position = add(line, rotate(own, sub(vec(reading.sensor.point), vec(inertial.mount))))
    attitude = compose(compose(axes, quat(reading.orientation)), conjugate(quat(reading.seen.orientation)))
    return line, position, rotate(axes, vec(reading.velocity)), attitude, rotate(axes, vec(reading.rate))


@rule
def _fuse_reading(
    track: Track, kind: int, reading: Reading, inertial: Inertial, own: Quat, interval: float
) -> None:
    """Take in a reading, against `present` as it was when that was taken, which is not after `fix`."""
    body, noise, rows = track.present, reading.noise, track.sensitivity
    age = (track.step - reading.step) * inertial.dt
    line, position, velocity, attitude, rate = _in_fixed_axes(reading, inertial, own)
    q, spin = quat(body.orientation), vec(body.angular_velocity)
    arm = rotate(q, sub(vec(reading.seen.point), vec(body.center)))
    expected_position, expected_velocity = point_motion(body, vec(reading.seen.point))
    if noise.attitude >= 0.0 and track.states == SHIP_STATES:
        for k in range(3):
            put_three(rows[k], ATTITUDE, AXES[k])
            put_three(rows[k], RATE, scale(unrotate(q, AXES[k]), -age))
        miss, size = rotation_vector(compose(attitude, conjugate(q))), noise.attitude
        _fuse_quantity(track, kind, _OF_ATTITUDE, miss, AXES, (size, size, size), interval)
    if noise.rate >= 0.0 and track.states == SHIP_STATES:
        for k in range(3):
            put_three(rows[k], ATTITUDE, cross(spin, AXES[k]))
            put_three(rows[k], RATE, unrotate(q, AXES[k]))
        _fuse_quantity(
            track, kind, _OF_RATE, sub(rate, spin), AXES, (noise.rate, noise.rate, noise.rate), interval
        )
    if noise.velocity >= 0.0:
        for k in range(3):
            put_three(rows[k], VELOCITY, AXES[k])
            put_three(rows[k], ACCELEROMETER_BIAS, scale(unrotate(own, AXES[k]), -age))
            put_three(rows[k], ATTITUDE, cross(cross(spin, arm), AXES[k]))
            put_three(rows[k], RATE, unrotate(q, cross(arm, AXES[k])))
        miss, size = sub(velocity, expected_velocity), math.sqrt(noise.velocity**2 + track.push * age)
        _fuse_quantity(track, kind, _OF_VELOCITY, miss, AXES, (size, size, size), interval)
    axes = _axes_along(line) if kind == DOCKING_SENSOR else AXES
    biased = 1.0 if kind == GPS else 0.0
    for k in range(3):
        put_three(rows[k], POSITION, axes[k])
        put_three(rows[k], VELOCITY, scale(axes[k], -age))
        put_three(rows[k], ACCELEROMETER_BIAS, scale(unrotate(own, axes[k]), 0.5 * age * age))
        put_three(rows[k], GPS_BIAS, scale(axes[k], biased))
        put_three(rows[k], ATTITUDE, cross(arm, axes[k]))
        put_three(rows[k], RATE, scale(unrotate(q, cross(arm, axes[k])), -age))
    miss = sub(position, add_scaled(expected_position, vec(track.gps_bias), biased))
    # The ship's own attitude error swings whatever is measured in its axes.
    swing = inertial.covariance[0, 0] * dot(position, position) * reading.in_sensor_axes
    along, across = math.sqrt(noise.along**2 + swing), math.sqrt(noise.across**2 + swing)
    _fuse_quantity(track, kind, _OF_POSITION, miss, axes, (along, across, across), interval)


@rule
def _correct(body: BodyEstimate, correction: Array) -> None:
    q = quat(body.orientation)
    rate = add(unrotate(q, vec(body.angular_velocity)), three(correction, RATE))
    q = normalized(compose(from_rotation_vector(three(correction, ATTITUDE)), q))
    put(body.position, add(vec(body.position), three(correction, POSITION)))
    put(body.velocity, add(vec(body.velocity), three(correction, VELOCITY)))
    put(body.orientation, q)
    set_angular_velocity(body, rotate(q, rate))


@rule
def _start(track: Track, kind: int, reading: Reading, inertial: Inertial, own: Quat) -> None:
    """Put the state where a reading says, with a covariance so wide that only the reading will count."""
    body, noise, p, sensors = track.fix, reading.noise, track.covariance[:], inertial.sensors
    _, position, velocity, attitude, rate = _in_fixed_axes(reading, inertial, own)
    if not track.started:
        restart_states(p, ACCELEROMETER_BIAS, sensors.accelerometer_bias)
        restart_states(p, GPS_BIAS, sensors.gps_bias)
    track.started, track.step = True, reading.step
    put(body.orientation, attitude if track.states == SHIP_STATES else IDENTITY)
    set_angular_velocity(body, rate if noise.rate >= 0.0 else vec(inertial.frame_rate))
    arm = rotate(quat(body.orientation), sub(vec(reading.seen.point), vec(body.center)))
    put(body.position, sub(position, arm))
    put(
        body.velocity,
        sub(velocity, cross(vec(body.angular_velocity), arm)) if noise.velocity >= 0.0 else ZERO,
    )

    angle = _VAGUE * (noise.attitude + _LEAST_NOISE[_OF_ATTITUDE]) ** 2
    spin = _VAGUE * (noise.rate + _LEAST_NOISE[_OF_RATE]) ** 2 if noise.rate >= 0.0 else _UNKNOWN_RATE**2
    place = _VAGUE * (
        (noise.along + noise.across + _LEAST_NOISE[_OF_POSITION]) ** 2 + sensors.gps_bias * (kind == GPS)
    )
    speed = (
        _VAGUE * (noise.velocity + _LEAST_NOISE[_OF_VELOCITY]) ** 2
        if noise.velocity >= 0.0
        else _UNKNOWN_SPEED**2
    )
    restart_states(p, ATTITUDE, angle)
    restart_states(p, RATE, spin)
    restart_states(p, POSITION, place + angle * dot(arm, arm))
    restart_states(p, VELOCITY, speed + spin * dot(arm, arm))


@rule
def _assume_still(track: Track, inertial: Inertial) -> None:
    """Set `still_shift`: the change to the states if the other ship is not turning, times the chance of that.

    Most targets are still, and a pilot that followed the noise in their rate would circle them for nothing.
    """
    p, body = track.covariance, track.fix
    rate = unrotate(quat(body.orientation), sub(vec(body.angular_velocity), vec(inertial.frame_rate)))
    x, y, z = three(p[RATE], RATE), three(p[RATE + 1], RATE), three(p[RATE + 2], RATE)
    solved = dot(rate, cross(y, z)), dot(rate, cross(z, x)), dot(rate, cross(x, y))
    solved = scale(solved, 1.0 / dot(x, cross(y, z)))
    chance = 1.0 / (1.0 + math.exp(min(0.5 * (dot(rate, solved) - _STILL_BELOW), 700.0)))
    for i in range(SHIP_STATES):
        track.still_shift[i] = -chance * dot(three(p[i], RATE), solved)


@rule
def _take_reading(
    track: Track, kind: int, reading: Reading, inertial: Inertial, history: Rows, interval: float
) -> None:
    own = attitude_at(inertial, history, reading.step)
    if kind == EXACT or not track.started:
        if reading.noise.attitude < 0.0 and track.states == SHIP_STATES:
            return
        _start(track, kind, reading, inertial, own)
    elif (track.step - reading.step) * inertial.dt > _OLDEST:
        return
    advance_fix(track, inertial, history, reading.step)
    copy_motion(track.fix, track.present)
    replay(track, track.present, inertial, history, track.step, reading.step)
    track.push, track.twist = _CALMING * track.push, _CALMING * track.twist
    correction = track.work[1]
    clear(correction)
    _fuse_reading(track, kind, reading, inertial, own, interval)
    _correct(track.fix, correction)
    put(track.accelerometer_bias, add(vec(track.accelerometer_bias), three(correction, ACCELEROMETER_BIAS)))
    put(track.gps_bias, add(vec(track.gps_bias), three(correction, GPS_BIAS)))
    track.last_seen[kind] = inertial.step
    if kind == EXACT and track.states == SHIP_STATES:
        track.push, track.twist = _PARTING_PUSH, _PARTING_TWIST


@rule
def update_track(track: Track, link: Link, inertial: Inertial, history: Rows) -> None:
    """One step: take in the readings that have arrived on `link`, and bring `present` up to date."""
    any_reading = False
    for kind in range(GPS, KINDS):
        channel = link.channels[kind]
        if channel.arrived != NO_READING and inertial.aligned:
            interval = channel.period * inertial.dt
            _take_reading(track, kind, link.queue[channel.arrived], inertial, history, interval)
            any_reading = True
    if not track.started:
        return
    since = inertial.step - 1
    if any_reading:
        copy_motion(track.fix, track.present)
        if track.states == SHIP_STATES:
            _assume_still(track, inertial)
            _correct(track.present, track.still_shift[:])
        since = track.step
    replay(track, track.present, inertial, history, since, inertial.step)
    if inertial.step - track.step >= track.longest_lag + SLACK_STEPS:
        advance_fix(track, inertial, history, inertial.step - track.longest_lag)
