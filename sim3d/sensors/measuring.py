"""One step of a ship's sensors: from the true motion to readings."""

import math

from sim3d.compiled import Rows, rule
from sim3d.docking.conditions import PortFrame, port_axes
from sim3d.dynamics.body import Body, point_motion
from sim3d.random_streams import Stream, normal, uniform
from sim3d.sensors.rows import (
    DOCKING_SENSOR,
    GPS,
    KINDS,
    NO_READING,
    SIGHTING,
    STAR_TRACKER,
    Channel,
    Errors,
    Imu,
    Link,
    Reading,
    View,
)
from sim3d.spatial import (
    IDENTITY,
    X_AXIS,
    ZERO,
    Quat,
    Vec,
    add,
    add_scaled,
    compose,
    conjugate,
    dot,
    from_rotation_vector,
    norm,
    put,
    quat,
    rotate,
    scale,
    sub,
    unrotate,
    vec,
)

_NO_VIEW = -1


@rule
def _noise(stream: Stream, deviation: float) -> Vec:
    if deviation <= 0.0:
        return ZERO
    return deviation * normal(stream), deviation * normal(stream), deviation * normal(stream)


@rule
def _drifted_bias(errors: Errors) -> Vec:
    put(errors.bias, add(vec(errors.bias), _noise(errors.stream, errors.drift)))
    return vec(errors.bias)


@rule
def measure_imu(imu: Imu, body: Body) -> None:
    """Read the gyro and the accelerometer at the end of a step."""
    reading, q, dt = imu.reading, quat(body.orientation), imu.dt
    imu.step += 1
    reading.has_gyro, reading.has_accelerometer = imu.gyro.working, imu.accelerometer.working
    if reading.has_gyro:
        error = add(_drifted_bias(imu.gyro), _noise(imu.gyro.stream, imu.gyro_noise))
        turn = compose(conjugate(quat(imu.orientation)), q)
        put(reading.rate, add(unrotate(q, vec(body.angular_velocity)), error))
        put(reading.turn, compose(turn, from_rotation_vector(scale(error, dt))))
    velocity = point_motion(body, vec(imu.mount))[1]
    if reading.has_accelerometer:
        errors = imu.accelerometer
        error = add(_drifted_bias(errors), _noise(errors.stream, imu.accelerometer_noise))
        felt = add_scaled(sub(velocity, vec(imu.velocity)), vec(imu.gravity), -dt)
        put(reading.velocity_change, add_scaled(unrotate(q, felt), error, dt))
    put(imu.orientation, q)
    put(imu.velocity, velocity)


@rule
def _offset(body: Body, sensor: PortFrame, other: Body, seen: PortFrame) -> Vec:
    return sub(point_motion(other, vec(seen.point))[0], point_motion(body, vec(sensor.point))[0])


@rule
def _nearest_view(channel: Channel, views: Rows, body: Body, other: Body) -> int:
    """Of the ports that face the sensor, within its range and its field of view, the nearest."""
    found, nearest = _NO_VIEW, channel.max_range
    for i in range(len(views)):
        view: View = views[i]
        if view.enabled:
            offset = _offset(body, view.sensor, other, view.port)
            distance = norm(offset)
            ahead = dot(offset, rotate(port_axes(body, view.sensor), X_AXIS))
            faces = dot(offset, rotate(port_axes(other, view.port), X_AXIS)) < 0.0
            if faces and distance <= nearest and ahead >= distance * channel.least_cosine:
                found, nearest = i, distance
    return found


@rule
def _set_frame(frame: PortFrame, point: Vec, orientation: Quat) -> None:
    put(frame.point, point)
    put(frame.orientation, orientation)


@rule
def _choose_frames(reading: Reading, kind: int, link: Link, imu: Imu, body: Body, other: Body) -> bool:
    """Set what is measured, and from where. Returns whether it can be."""
    _set_frame(reading.sensor, vec(imu.mount), IDENTITY)
    _set_frame(reading.seen, vec(other.center), IDENTITY)
    views, channel = link.views, link.channels[kind]
    if kind == DOCKING_SENSOR:
        reading.view_index = _nearest_view(channel, views, body, other)
        if reading.view_index == _NO_VIEW:
            return False
        view: View = views[reading.view_index]
        _set_frame(reading.sensor, vec(view.sensor.point), quat(view.sensor.orientation))
        _set_frame(reading.seen, vec(view.port.point), quat(view.port.orientation))
    elif kind == SIGHTING:
        for i in range(len(views)):
            if views[i].aimed:
                put(reading.seen.point, vec(views[i].port.point))
    return bool(norm(_offset(body, reading.sensor, other, reading.seen)) <= channel.max_range)


@rule
def _range_and_bearing(reading: Reading, channel: Channel, position: Vec) -> Vec:
    """`position` with a docking sensor's noise, which grows with the range."""
    stream, distance = channel.errors.stream, norm(position)
    line, turn = scale(position, 1.0 / distance), _noise(stream, channel.bearing_noise)
    distance += normal(stream) * max(channel.noise.along, channel.range_noise * distance)
    reading.noise.along = max(channel.noise.along, channel.range_noise * distance)
    reading.noise.across = math.hypot(channel.noise.across, channel.bearing_noise * distance)
    aside = _noise(stream, channel.noise.across)
    aside = add_scaled(aside, line, -dot(aside, line))
    return add_scaled(aside, rotate(from_rotation_vector(turn), line), distance)


@rule
def _sample(reading: Reading, kind: int, channel: Channel, body: Body, other: Body) -> None:
    stream, noise, bias = channel.errors.stream, reading.noise, _drifted_bias(channel.errors)
    given = channel.noise
    noise.along, noise.across, noise.velocity = given.along, given.across, given.velocity
    noise.attitude, noise.rate = given.attitude, given.rate
    tilt = _noise(stream, noise.attitude)
    if kind == STAR_TRACKER:
        put(reading.orientation, compose(quat(body.orientation), from_rotation_vector(add(tilt, bias))))
        return
    axes = port_axes(body, reading.sensor) if reading.in_sensor_axes else IDENTITY
    own_position, own_velocity = point_motion(body, vec(reading.sensor.point))
    position, velocity = point_motion(other, vec(reading.seen.point))
    position = add(unrotate(axes, sub(position, own_position)), bias)
    if kind == DOCKING_SENSOR:
        put(reading.position, _range_and_bearing(reading, channel, position))
        noise.attitude = noise.attitude if norm(position) <= channel.attitude_range else -1.0
    else:
        put(reading.position, add(position, _noise(stream, noise.along)))
    if noise.velocity >= 0.0:
        put(
            reading.velocity, add(unrotate(axes, sub(velocity, own_velocity)), _noise(stream, noise.velocity))
        )
    if noise.attitude >= 0.0:
        attitude = compose(conjugate(axes), port_axes(other, reading.seen))
        put(reading.orientation, compose(attitude, from_rotation_vector(tilt)))
    if noise.rate >= 0.0:
        put(reading.rate, add(unrotate(axes, vec(other.angular_velocity)), _noise(stream, noise.rate)))


@rule
def measure_link(link: Link, imu: Imu, body: Body, other: Body, is_ship: bool) -> None:
    """Take the samples of `other` that are due, and mark as `arrived` those whose delay is over."""
    for kind in range(KINDS):
        channel: Channel = link.channels[kind]
        channel.arrived = NO_READING
        if channel.fitted and imu.step >= channel.due - 1e-6:
            channel.due = max(channel.due + channel.period, float(imu.step))
            lost = channel.dropout > 0.0 and uniform(channel.errors.stream, 0.0, 1.0) < channel.dropout
            reading: Reading = link.queue[channel.first + channel.sent % channel.capacity]
            if channel.errors.working and not lost and _choose_frames(reading, kind, link, imu, body, other):
                reading.step, reading.in_sensor_axes = imu.step, is_ship and kind != GPS
                _sample(reading, kind, channel, body, other)
                channel.sent += 1
        if channel.received < channel.sent:
            place = channel.first + channel.received % channel.capacity
            if link.queue[place].step + channel.delay <= imu.step:
                channel.arrived = place
                channel.received += 1
