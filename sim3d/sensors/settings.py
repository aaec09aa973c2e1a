"""The one description of a ship's sensors.

Noise is one standard deviation on each axis of each sample. A bias is drawn once with that deviation or,
given as three numbers, is just those. A drift is the deviation that the bias gains in 1 s, as a random walk.
"""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, Strict, ValidationError, model_validator

from sim3d.errors import InputError, UnknownNameError, number, vector
from sim3d.model.files import describe, shown
from sim3d.model.spec import Positive, Spec
from sim3d.spatial import Vec

_MAX_DEVIATION = 100


def _checked_bias(bias: Any) -> Any:
    if isinstance(bias, str) or not hasattr(bias, "__len__"):
        return number("it", bias, 0, _MAX_DEVIATION)
    return tuple(number("each", x, -_MAX_DEVIATION, _MAX_DEVIATION) for x in vector("it", bias).tolist())


Deviation = Annotated[float, Field(ge=0, le=_MAX_DEVIATION)]
Bias = Annotated[float | Vec, BeforeValidator(_checked_bias)]
Delay = Annotated[float, Field(ge=0, le=600)]


class Gyro(Spec):
    """Read at each step, in deg/s. The noise is that of a 0.1 s sample, and scales to other steps."""

    noise_deg: Deviation = 0.0
    bias_deg: Bias = 0.0
    drift_deg: Deviation = 0.0


class Accelerometer(Spec):
    """Read at each step, in m/s^2. The noise is that of a 0.1 s sample, and scales to other steps."""

    noise: Deviation = 0.0
    bias: Bias = 0.0
    drift: Deviation = 0.0


class Sampled(Spec):
    """Samples at `rate` (Hz; None is each step). They come `delay` s late, and a share `dropout` never."""

    rate: Annotated[float, Field(ge=1e-3, le=1e6)] | None = None
    delay: Delay = 0.0
    dropout: Annotated[float, Field(ge=0, le=1)] = 0.0


class StarTracker(Sampled):
    """The ship's own attitude, in degrees."""

    noise_deg: Deviation = 0.0
    bias_deg: Bias = 0.0
    drift_deg: Deviation = 0.0


class RelativeGps(Sampled):
    """The position (m) and velocity (m/s) of the world's origin and of each ship within `max_range`, from
    this ship. Each ship also sends its attitude. The bias is in position."""

    position_noise: Deviation = 0.0
    velocity_noise: Deviation = 0.0
    attitude_noise_deg: Deviation = 0.0
    bias: Bias = 0.0
    drift: Deviation = 0.0
    max_range: Positive | None = None


class DockingSensor(Sampled):
    """The range and bearing of another ship's port and, within `attitude_range`, its attitude.

    Range noise is the share `range_noise` of the range, and at least `least_range_noise` (m). The bias is in
    meters, along the axes of this ship's port.
    """

    range_noise: Annotated[float, Field(ge=0, le=0.2)] = 0.0
    least_range_noise: Deviation = 0.0
    bearing_noise_deg: Annotated[float, Field(ge=0, le=10)] = 0.0
    attitude_noise_deg: Deviation = 0.0
    attitude_range: Positive | None = None
    bias: Bias = 0.0
    drift: Deviation = 0.0
    max_range: Positive | None = None
    half_angle_deg: Annotated[float, Field(ge=1, le=90)] = 90.0


_TYPICAL: dict[str, Any] = {
    "gyro": {"noise_deg": 0.002, "bias_deg": 1 / 3600},
    "accelerometer": {"noise": 5e-4, "bias": 5e-4},
    "star_tracker": {"rate": 2.0, "noise_deg": 0.005},
    "gps": {
        "rate": 1.0,
        "delay": 1.0,
        "position_noise": 1.0,
        "velocity_noise": 0.02,
        "attitude_noise_deg": 1.0,
        "bias": 1.0,
    },
    "docking_sensor": {
        "rate": 2.0,
        "delay": 0.5,
        "dropout": 0.05,
        "range_noise": 0.003,
        "least_range_noise": 0.003,
        "bearing_noise_deg": 0.05,
        "attitude_noise_deg": 0.3,
        "attitude_range": 30.0,
        "bias": 0.005,
        "max_range": 300.0,
        "half_angle_deg": 20.0,
    },
    "knows_faults": False,
}
PRESETS = {"typical": _TYPICAL}


class Navigation(Spec):
    """A ship's sensors. By default they have no errors, and the ship is told of faults in its thrusters.

    With no `gps` and no `docking_sensor`, every other ship is sighted at each step. The first five settings
    are the errors of those sightings (m, m/s, deg, deg/s) and their age (s). With either sensor, they add to
    its own errors and delay. `center_of_mass_error` (m) is a bias in where the ship takes its own to be.
    """

    position_noise: Deviation = 0.0
    velocity_noise: Deviation = 0.0
    attitude_noise_deg: Deviation = 0.0
    rate_noise_deg: Deviation = 0.0
    delay: Delay = 0.0

    preset: Literal["typical"] | None = None
    """The set that the other settings change."""
    gyro: Gyro = Field(default_factory=Gyro)
    accelerometer: Accelerometer = Field(default_factory=Accelerometer)
    star_tracker: StarTracker = Field(default_factory=StarTracker)
    gps: RelativeGps | None = None
    docking_sensor: DockingSensor | None = None
    knows_faults: Annotated[bool, Strict()] = True
    center_of_mass_error: Bias = 0.0

    def __init__(self, **settings: Any) -> None:
        try:
            super().__init__(**settings)
        except ValidationError as error:
            raise InputError(describe(error, Navigation, "navigation")) from None

    @classmethod
    def typical(cls, **changes: Any) -> Self:
        """A crewed capsule's sensors, with hidden faults. A table changes part of one: `gps={"delay": 2}`."""
        return cls(**{"preset": "typical"} | changes)

    @property
    def sights_directly(self) -> bool:
        return self.gps is None and self.docking_sensor is None

    @property
    def longest_delay(self) -> float:
        """Seconds, of any reading."""
        delays = [sensor.delay for sensor in (self.gps, self.docking_sensor) if sensor]
        return max(self.star_tracker.delay, self.delay + max(delays, default=0.0))

    @model_validator(mode="before")
    @classmethod
    def _from_preset(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        preset = given.get("preset")
        settings = dict(PRESETS.get(preset, {}) if isinstance(preset, str) else {})
        for name, value in given.items():
            if isinstance(value, Mapping) and isinstance(settings.get(name), dict):
                settings[name] = settings[name] | dict(value)
            else:
                # TOML has no null, so `false` leaves a sensor out.
                settings[name] = None if value is False and name in ("gps", "docking_sensor") else value
        return settings

    @model_validator(mode="after")
    def _all_noise_is_used(self) -> Self:
        if self.rate_noise_deg and not self.sights_directly:
            raise ValueError("rate_noise_deg would do nothing: no gps or docking_sensor measures a rate")
        if self.velocity_noise and self.gps is None and not self.sights_directly:
            raise ValueError("velocity_noise would do nothing: a docking_sensor measures no velocity")
        return self


NavigationLike = Navigation | Literal["typical"] | Mapping[str, Any]


def as_navigation(given: object) -> Navigation | None:
    """A `Navigation` from itself, a preset's name or a table of settings. None stays None."""
    if isinstance(given, str):
        if given not in PRESETS:
            raise UnknownNameError("navigation", given, PRESETS)
        return Navigation(preset=given)
    if isinstance(given, Mapping):
        return Navigation(**{str(name): value for name, value in given.items()})
    if given is None or isinstance(given, Navigation):
        return given
    raise InputError(f'navigation must be a Navigation, "typical" or a table of settings, not {shown(given)}')
