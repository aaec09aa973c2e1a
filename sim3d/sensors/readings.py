"""A step's raw measurements, as a user's own filter reads them. Units are SI, with angles in radians."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from sim3d.compiled import Array
from sim3d.sensors.rows import DOCKING_SENSOR, GPS, NO_READING, SIGHTING, STAR_TRACKER, Link, Reading
from sim3d.sensors.suite import Sensors
from sim3d.spatial import IDENTITY, ZERO, Quat, Vec, compose, conjugate, cross, quat, sub, unrotate, vec

if TYPE_CHECKING:
    from sim3d.ship import Ship


class StarReading(NamedTuple):
    time: float
    """When it was taken."""
    orientation: Array
    """This ship's, in the world frame."""


class GpsReading(NamedTuple):
    """The center of mass of `ship` (None is the world's origin) from this ship's, in the world frame."""

    time: float
    ship: str | None
    position: Array
    velocity: Array
    orientation: Array | None


class DockingReading(NamedTuple):
    """The mating point of `target_port` on `ship`, from the sensor at our `port`, in that port's axes."""

    time: float
    ship: str
    port: str
    target_port: str
    sensor_position: Array
    """In this ship's body frame."""
    range: float
    azimuth: float
    """From +x toward +y."""
    elevation: float
    """Toward +z."""
    orientation: Array | None
    """Of the target port."""


class Sighting(NamedTuple):
    """The body-frame `point` of `ship`, from this ship's center of mass, in this ship's body axes.

    The velocity is the difference of the two points' own, and the angular velocity is the other ship's own.
    Both are against the stars, so in orbit they include the turning of the world frame.
    """

    time: float
    ship: str
    point: Array
    position: Array
    velocity: Array
    orientation: Array
    angular_velocity: Array


class Readings(NamedTuple):
    """What arrived in the step that ended at `time`. A silent sensor has None, or an empty list."""

    time: float
    gyro: Array | None
    """The angular velocity against the stars at the step's end, in body axes."""
    accelerometer: Array | None
    """The step's mean acceleration, less gravity's, in the body axes at its end."""
    star_tracker: StarReading | None
    gps: list[GpsReading]
    docking_sensor: list[DockingReading]
    sightings: list[Sighting]
    commanded_thrusts: Array
    """Newtons that each thruster should have given, as the mean over the step."""


def read(ship: "Ship", sensors: Sensors, commanded_thrusts: Array) -> Readings:
    """The last step's readings."""
    imu, now, dt = sensors.imus[0], ship.world.time, ship.world.dt

    def arrived(
        kind: int, links: dict["Ship", Link] | dict[None, Link]
    ) -> Iterator[tuple[float, Reading, Any]]:
        for other, link in links.items():
            if (place := link.channels[kind].arrived) != NO_READING:
                yield now - float(imu.step - link.queue[place].step) * dt, link.queue[place], other

    own = {None: sensors.own_link}
    stars = [
        StarReading(time, np.array(compose(conjugate(_world_axes(ship, time)[0]), quat(reading.orientation))))
        for time, reading, _ in arrived(STAR_TRACKER, own)
    ]
    return Readings(
        now,
        imu.reading.rate.copy() if imu.reading.has_gyro else None,
        imu.reading.velocity_change / dt if imu.reading.has_accelerometer else None,
        stars[0] if stars else None,
        [_gps(ship, *each) for links in (own, sensors.links) for each in arrived(GPS, links)],
        [_docking(sensors, *each) for each in arrived(DOCKING_SENSOR, sensors.links)],
        [_sighting(*each) for each in arrived(SIGHTING, sensors.links)],
        commanded_thrusts,
    )


def _world_axes(ship: "Ship", time: float) -> tuple[Quat, Vec]:
    """The world frame's orientation and rate in the fixed axes, a short `time` ago."""
    frame = ship.world.frame
    return (frame.orientation_at(time), vec(frame.reference.rate)) if frame else (IDENTITY, ZERO)


def _gps(ship: "Ship", time: float, reading: Reading, other: "Ship | None") -> GpsReading:
    axes, rate = _world_axes(ship, time)
    position = vec(reading.position)
    velocity = sub(vec(reading.velocity), cross(rate, position))
    attitude = np.array(compose(conjugate(axes), quat(reading.orientation))) if other else None
    name = other.name if other else None
    return GpsReading(
        time, name, np.array(unrotate(axes, position)), np.array(unrotate(axes, velocity)), attitude
    )


def _docking(sensors: Sensors, time: float, reading: Reading, other: "Ship") -> DockingReading:
    port, target_port = sensors.port_pairs[other][reading.view_index]
    x, y, z = reading.position.tolist()
    bearing = math.atan2(y, x), math.atan2(z, math.hypot(x, y))
    attitude = reading.orientation.copy() if reading.noise.attitude >= 0.0 else None
    names = other.name, port.name, target_port.name
    return DockingReading(time, *names, reading.sensor.point.copy(), math.hypot(x, y, z), *bearing, attitude)


def _sighting(time: float, reading: Reading, other: "Ship") -> Sighting:
    values = reading.seen.point, reading.position, reading.velocity, reading.orientation, reading.rate
    return Sighting(time, other.name, *(value.copy() for value in values))
