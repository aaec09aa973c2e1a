"""Sensors' rows, made from a `Navigation`."""

import math

import numpy as np

from sim3d.compiled import Array, Rows
from sim3d.errors import InputError
from sim3d.sensors.rows import (
    DOCKING_SENSOR,
    EXACT,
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
)
from sim3d.sensors.settings import Navigation, Sampled
from sim3d.spatial import Vec

MAX_DELAY_STEPS = 120_000
NOMINAL_STEP = 0.1
"""Seconds, at which the gyro's and the accelerometer's noise are stated."""
DEGREE = math.radians(1.0)
_UNMEASURED = -1.0


def drawn(bias: float | Vec, rng: np.random.Generator) -> Array:
    """The three values of a bias."""
    draw = rng.standard_normal(3)
    return np.array(bias) if isinstance(bias, tuple) else bias * draw


def deviation_of(bias: float | Vec) -> float:
    """What the ship knows of a bias: only its size on an average axis."""
    return math.hypot(*bias) / math.sqrt(3.0) if isinstance(bias, tuple) else bias


def steps_in(seconds: float, dt: float) -> int:
    return math.ceil(seconds / dt - 1e-6)


def longest_lag(navigation: Navigation, dt: float) -> int:
    """The longest delay, in steps. It is an error if that many readings could not be kept."""
    seconds = navigation.longest_delay
    if (steps := steps_in(seconds, dt)) > MAX_DELAY_STEPS:
        raise InputError(
            f"navigation: a delay of {seconds:g} s is {steps} steps, over the limit of {MAX_DELAY_STEPS}"
        )
    return steps


def imu_rows(navigation: Navigation, dt: float, rng: np.random.Generator) -> Rows:
    """One `Imu`, which still needs its mount and the motion that it starts from."""
    imus = Imu.rows(1)
    imu: Imu = imus[0]
    gyro, accelerometer = navigation.gyro, navigation.accelerometer
    _fill_errors(imu.gyro, gyro.bias_deg, gyro.drift_deg * math.sqrt(dt), DEGREE, rng)
    _fill_errors(imu.accelerometer, accelerometer.bias, accelerometer.drift * math.sqrt(dt), 1.0, rng)
    averaging = math.sqrt(NOMINAL_STEP / dt)
    imu.gyro_noise = DEGREE * gyro.noise_deg * averaging
    imu.accelerometer_noise = accelerometer.noise * averaging
    imu.dt = dt
    return imus


def new_link(navigation: Navigation, dt: float, rng: np.random.Generator, views: Rows, is_ship: bool) -> Link:
    """The channels to another ship, or else to the world's origin and the stars."""
    channels = Channel.rows(KINDS)
    channels["max_range"], channels["capacity"], channels["arrived"] = math.inf, 1, NO_READING
    channels["errors"]["working"], channels["period"] = True, 1.0
    if is_ship:
        _fit_docking_sensor(channels[DOCKING_SENSOR], navigation, dt, rng)
        _fit_sighting(channels[SIGHTING], navigation, dt, rng)
    else:
        stars, channel = navigation.star_tracker, channels[STAR_TRACKER]
        seconds = _fit(channel, stars, 0.0, dt)
        _fill_errors(channel.errors, stars.bias_deg, stars.drift_deg * math.sqrt(seconds), DEGREE, rng)
        _set_noise(channel, _UNMEASURED, _UNMEASURED, _UNMEASURED, DEGREE * stars.noise_deg, _UNMEASURED)
        channels[EXACT].fitted = navigation.gps is None
    _fit_gps(channels[GPS], navigation, dt, rng, is_ship)
    channels["first"] = np.cumsum(channels["capacity"]) - channels["capacity"]
    return Link(channels, Reading.rows(int(channels["capacity"].sum())), views)


def _fill_errors(
    errors: Errors, bias: float | Vec, drift: float, unit: float, rng: np.random.Generator
) -> None:
    errors.stream.state = rng.integers(2**64, dtype=np.uint64)
    errors.bias[:], errors.drift, errors.working = unit * drawn(bias, rng), unit * drift, True


def _fit(channel: Channel, sensor: Sampled, added_delay: float, dt: float) -> float:
    """Set a channel's timing. Returns the seconds between its samples."""
    channel.fitted, channel.dropout = True, sensor.dropout
    channel.period = max(1.0, 1.0 / (sensor.rate * dt)) if sensor.rate else 1.0
    channel.delay = steps_in(sensor.delay + added_delay, dt)
    channel.capacity = channel.delay // int(channel.period) + 3
    return channel.period * dt


def _fit_gps(
    channel: Channel, navigation: Navigation, dt: float, rng: np.random.Generator, is_ship: bool
) -> None:
    if (gps := navigation.gps) is None:
        return
    seconds = _fit(channel, gps, navigation.delay, dt)
    _fill_errors(channel.errors, gps.bias, gps.drift * math.sqrt(seconds), 1.0, rng)
    position = math.hypot(gps.position_noise, navigation.position_noise)
    velocity = math.hypot(gps.velocity_noise, navigation.velocity_noise)
    attitude = DEGREE * math.hypot(gps.attitude_noise_deg, navigation.attitude_noise_deg)
    _set_noise(channel, position, position, velocity, attitude if is_ship else _UNMEASURED, _UNMEASURED)
    if is_ship:
        channel.max_range = gps.max_range or math.inf


def _fit_docking_sensor(
    channel: Channel, navigation: Navigation, dt: float, rng: np.random.Generator
) -> None:
    if (sensor := navigation.docking_sensor) is None:
        return
    seconds = _fit(channel, sensor, navigation.delay, dt)
    _fill_errors(channel.errors, sensor.bias, sensor.drift * math.sqrt(seconds), 1.0, rng)
    along = math.hypot(sensor.least_range_noise, navigation.position_noise)
    attitude = DEGREE * math.hypot(sensor.attitude_noise_deg, navigation.attitude_noise_deg)
    _set_noise(channel, along, navigation.position_noise, _UNMEASURED, attitude, _UNMEASURED)
    channel.range_noise, channel.bearing_noise = sensor.range_noise, DEGREE * sensor.bearing_noise_deg
    channel.max_range, channel.attitude_range = (
        sensor.max_range or math.inf,
        sensor.attitude_range or math.inf,
    )
    channel.least_cosine = math.cos(DEGREE * sensor.half_angle_deg)


def _fit_sighting(channel: Channel, navigation: Navigation, dt: float, rng: np.random.Generator) -> None:
    if navigation.sights_directly:
        _fit(channel, Sampled(), navigation.delay, dt)
        _fill_errors(channel.errors, 0.0, 0.0, 1.0, rng)
        position, velocity = navigation.position_noise, navigation.velocity_noise
        attitude, rate = DEGREE * navigation.attitude_noise_deg, DEGREE * navigation.rate_noise_deg
        _set_noise(channel, position, position, velocity, attitude, rate)


def _set_noise(
    channel: Channel, along: float, across: float, velocity: float, attitude: float, rate: float
) -> None:
    noise = channel.noise
    noise.along, noise.across, noise.velocity, noise.attitude, noise.rate = (
        along,
        across,
        velocity,
        attitude,
        rate,
    )
