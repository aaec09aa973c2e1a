"""From a `Navigation` to the sensors that each episode begins with."""

import math

import numpy as np

from sim3d.compiled import Rows
from sim3d.envs.sensing import Sensors
from sim3d.envs.task import Scene
from sim3d.errors import InputError
from sim3d.sensors.building import DEGREE, imu_rows, longest_lag, new_link, steps_in
from sim3d.sensors.rows import DOCKING_SENSOR, GPS, SIGHTING, STAR_TRACKER, View
from sim3d.sensors.settings import Navigation
from sim3d.sensors.suite import fill_view
from sim3d.spatial import IDENTITY, ZERO, Vec, scale

_NEVER = -(10**6)
"""As a step, long before the episode."""
MAX_SAMPLES_IN_ALL = 2**24


def new_sensors(navigation: Navigation | None, scene: Scene) -> Rows:
    """One `Sensors` row. Its biases are those that were given as three numbers."""
    rows = Sensors.rows(1)
    if navigation is None:
        return rows
    if navigation.gps is None and not (navigation.sights_directly or scene.port):
        raise InputError("navigation has no gps, and its docking_sensor has no port to see in this task")
    period, rng = scene.settings.dt * scene.settings.action_repeat, np.random.default_rng(0)
    longest_lag(navigation, period)
    imus = imu_rows(navigation, period, rng)
    for name in ("gyro", "accelerometer", "gyro_noise", "accelerometer_noise"):
        rows[name] = imus[name]
    rows["fitted"], rows["period"] = True, period
    rows["fine_step"] = rows["fine_attitude_step"] = _NEVER
    rows["turn"] = rows["ship_axes"] = IDENTITY

    channels = new_link(navigation, period, rng, View.rows(0), True).channels
    rows["wide"] = channels[SIGHTING if navigation.sights_directly else GPS]
    own: Sensors = rows[0]
    own.wide.noise.rate = own.wide.noise.rate if navigation.sights_directly else -1.0
    fine_bias: tuple[float | Vec, float] = 0.0, 1.0
    if scene.port and scene.target_port:
        rows["fine"] = channels[DOCKING_SENSOR]
        fill_view(own.aim, scene.port, scene.target_port)
        fine_bias = navigation.docking_sensor.bias if navigation.docking_sensor else 0.0, 1.0
    elif scene.target is None:
        rows["fine"] = new_link(navigation, period, rng, View.rows(0), False).channels[STAR_TRACKER]
        _leave_attitude_to_stars(own, navigation, period)
        fine_bias = navigation.star_tracker.bias_deg, DEGREE
    own.wide.first, own.fine.first = 0, own.wide.capacity
    own.fine.capacity = max(own.fine.capacity, 1)

    biases = (
        (own.gyro, navigation.gyro.bias_deg, DEGREE),
        (own.accelerometer, navigation.accelerometer.bias, 1.0),
        (own.wide.errors, navigation.gps.bias if navigation.gps else 0.0, 1.0),
        (own.fine.errors, *fine_bias),
        (own.center, navigation.center_of_mass_error, 1.0),
    )
    for k, (errors, bias, unit) in enumerate(biases):
        fixed, deviation = (bias, 0.0) if isinstance(bias, tuple) else (ZERO, bias)
        errors.bias[:], own.bias_deviations[k] = scale(fixed, unit), deviation * unit
    return rows


def _leave_attitude_to_stars(own: Sensors, navigation: Navigation, period: float) -> None:
    """With no target, the star tracker gives the attitude. A sighting's error and age add to its own."""
    stars = own.fine
    stars.noise.attitude = math.hypot(stars.noise.attitude, DEGREE * navigation.attitude_noise_deg)
    added = steps_in(navigation.delay, period)
    stars.delay, stars.capacity = stars.delay + added, stars.capacity + added
    own.wide.noise.attitude, own.wide.max_range = -1.0, math.inf


def samples_needed(sensors: Rows, count: int) -> int:
    """How many samples may be on their way in each of `count` environments."""
    needed = int(sensors["wide"]["capacity"].item() + sensors["fine"]["capacity"].item())
    if needed * count > MAX_SAMPLES_IN_ALL:
        raise InputError(
            f"With so long a sensor delay, num_envs can be at most {MAX_SAMPLES_IN_ALL // needed}"
        )
    return needed
