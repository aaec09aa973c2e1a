"""One step of a ship's sensors: from the true motion to readings."""

import math

from sim3d.compiled import Rows, inline_rule, rule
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
    Noise,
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
def _three_normals(stream: Stream) -> Vec:
    return normal(stream), normal(stream), normal(stream)


@inline_rule
def noise_of(stream: Stream, deviation: float) -> Vec:
    """Three normal errors."""
    if deviation <= 0.0:
        return ZERO
    return scale(_three_normals(stream), deviation)


@inline_rule
def drifted_bias(errors: Errors) -> Vec:
    """The bias of the next sample."""
    put(errors.bias, add(vec(errors.bias), noise_of(errors.stream, errors.drift)))
    return vec(errors.bias)


@rule
def measure_imu(imu: Imu, body: Body) -> None:
    """Read the gyro and the accelerometer at the end of a step."""
    reading, q, dt = imu.reading, quat(body.orientation), imu.dt
    imu.step += 1
    reading.has_gyro, reading.has_accelerometer = imu.gyro.working, imu.accelerometer.working
    if reading.has_gyro:
        error = add(drifted_bias(imu.gyro), noise_of(imu.gyro.stream, imu.gyro_noise))
        turn = compose(conjugate(quat(imu.orientation)), q)
        put(reading.rate, add(unrotate(q, vec(body.angular_velocity)), error))
        put(reading.turn, compose(turn, from_rotation_vector(scale(error, dt))))
    velocity = point_motion(body, vec(imu.mount))[1]
    if reading.has_accelerometer:
        errors = imu.accelerometer
        error = add(drifted_bias(errors), noise_of(errors.stream, imu.accelerometer_noise))
        felt = add_scaled(sub(velocity, vec(imu.velocity)), vec(imu.gravity), -dt)
        put(reading.velocity_change, add_scaled(unrotate(q, felt), error, dt))
    put(imu.orientation, q)
    put(imu.velocity, velocity)


@rule
def _offset(body: Body, sensor: PortFrame, other: Body, seen: PortFrame) -> Vec:
    return sub(point_motion(other, vec(seen.point))[0], point_motion(body, vec(sensor.point))[0])


@rule
def range_in_view(channel: Channel, view: View, body: Body, other: Body) -> float:
    """Meters to a port that faces the sensor, within its range and its field of view. Otherwise infinity."""
    offset = _offset(body, view.sensor, other, view.port)
    distance = norm(offset)
    ahead = dot(offset, rotate(port_axes(body, view.sensor), X_AXIS))
    faces = dot(offset, rotate(port_axes(other, view.port), X_AXIS)) < 0.0
    seen = faces and distance <= channel.max_range and ahead >= distance * channel.least_cosine
    return distance if seen else math.inf


@rule
def _nearest_view(channel: Channel, views: Rows, body: Body, other: Body) -> int:
    found, nearest = _NO_VIEW, math.inf
    for i in range(len(views)):
        distance = range_in_view(channel, views[i], body, other) if views[i].enabled else math.inf
        if distance <= nearest and distance < math.inf:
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
def range_and_bearing(noise: Noise, channel: Channel, position: Vec) -> Vec:
    """`position` with a docking sensor's noise, which grows with the range. Its size is left in `noise`."""
    stream, distance = channel.errors.stream, norm(position)
    line, turn = scale(position, 1.0 / distance), noise_of(stream, channel.bearing_noise)
    distance += normal(stream) * max(channel.noise.along, channel.range_noise * distance)
    noise.along = max(channel.noise.along, channel.range_noise * distance)
    noise.across = math.hypot(channel.noise.across, channel.bearing_noise * distance)
    aside = noise_of(stream, channel.noise.across)
    aside = add_scaled(aside, line, -dot(aside, line))
    return add_scaled(aside, rotate(from_rotation_vector(turn), line), distance)


@rule
def _sample(reading: Reading, kind: int, channel: Channel, body: Body, other: Body) -> None:
    stream, noise, bias = channel.errors.stream, reading.noise, drifted_bias(channel.errors)
    given = channel.noise
    noise.along, noise.across, noise.velocity = given.along, given.across, given.velocity
    noise.attitude, noise.rate = given.attitude, given.rate
    tilt = noise_of(stream, noise.attitude)
    if kind == STAR_TRACKER:
        put(reading.orientation, compose(quat(body.orientation), from_rotation_vector(add(tilt, bias))))
        return
    axes = port_axes(body, reading.sensor) if reading.in_sensor_axes else IDENTITY
    own_position, own_velocity = point_motion(body, vec(reading.sensor.point))
    position, velocity = point_motion(other, vec(reading.seen.point))
    position = add(unrotate(axes, sub(position, own_position)), bias)
    if kind == DOCKING_SENSOR:
        put(reading.position, range_and_bearing(noise, channel, position))
        noise.attitude = noise.attitude if norm(position) <= channel.attitude_range else -1.0
    else:
        put(reading.position, add(position, noise_of(stream, noise.along)))
    if noise.velocity >= 0.0:
        put(
            reading.velocity,
            add(unrotate(axes, sub(velocity, own_velocity)), noise_of(stream, noise.velocity)),
        )
    if noise.attitude >= 0.0:
        attitude = compose(conjugate(axes), port_axes(other, reading.seen))
        put(reading.orientation, compose(attitude, from_rotation_vector(tilt)))
    if noise.rate >= 0.0:
        put(reading.rate, add(unrotate(axes, vec(other.angular_velocity)), noise_of(stream, noise.rate)))


@inline_rule
def takes_sample(channel: Channel, step: int) -> bool:
    """Whether a sample is taken in this step, and will not be lost."""
    if not (channel.fitted and step >= channel.due - 1e-6):
        return False
    channel.due = max(channel.due + channel.period, float(step))
    lost = channel.dropout > 0.0 and uniform(channel.errors.stream, 0.0, 1.0) < channel.dropout
    return channel.errors.working and not lost


@inline_rule
def next_place(channel: Channel) -> int:
    """Where in the queue the next sample goes."""
    return channel.first + channel.sent % channel.capacity


@inline_rule
def receive(channel: Channel, queue: Rows, step: int) -> None:
    """Mark as `arrived` the oldest sample in the queue, if its delay is over."""
    channel.arrived = NO_READING
    if channel.received < channel.sent:
        place = channel.first + channel.received % channel.capacity
        if queue[place].step + channel.delay <= step:
            channel.arrived = place
            channel.received += 1


@rule
def measure_link(link: Link, imu: Imu, body: Body, other: Body, is_ship: bool) -> None:
    """Take the samples of `other` that are due, and receive those whose delay is over."""
    for kind in range(KINDS):
        channel: Channel = link.channels[kind]
        if takes_sample(channel, imu.step):
            reading: Reading = link.queue[next_place(channel)]
            if _choose_frames(reading, kind, link, imu, body, other):
                reading.step, reading.in_sensor_axes = imu.step, is_ship and kind != GPS
                _sample(reading, kind, channel, body, other)
                channel.sent += 1
        receive(channel, link.queue, imu.step)
