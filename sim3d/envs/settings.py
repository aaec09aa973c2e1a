"""The keywords that the environments take, and each task's defaults."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from sim3d.docking.conditions import ContactLimits
from sim3d.errors import Named
from sim3d.model.files import validated
from sim3d.model.spec import MAX_LENGTH, MAX_THRUSTERS, NonNegative, Positive, Share, Spec

MAX_PIXELS = 2048


def _ordered(span: tuple[float, float]) -> tuple[float, float]:
    if span[0] > span[1]:
        raise ValueError(f"a range is (least, most), not {span}")
    return span


def _from_zero(value: object) -> object:
    return value if hasattr(value, "__len__") else (0, value)


def _exactly(value: object) -> object:
    return value if hasattr(value, "__len__") else (value, value)


Size = Annotated[float, Field(ge=0, le=MAX_LENGTH)]
Degrees = Annotated[float, Field(ge=0, le=180)]
Rate = Annotated[float, Field(ge=0, le=3600)]
Count = Annotated[int, Field(ge=0, le=MAX_THRUSTERS)]
_IN_ORDER, _UP_TO, _JUST = AfterValidator(_ordered), BeforeValidator(_from_zero), BeforeValidator(_exactly)


class Start(Spec):
    """What an episode starts from. A pair is a range, drawn from evenly. One number means up to that much for
    the angle, the speed and the rates, and just that much for the rest."""

    distance: Annotated[tuple[Size, Size], _JUST, _IN_ORDER] = (0.0, 0.0)
    cone_deg: Degrees = 180.0
    angle_deg: Annotated[tuple[Degrees, Degrees], _UP_TO, _IN_ORDER] = (0.0, 0.0)
    speed: Annotated[tuple[Size, Size], _UP_TO, _IN_ORDER] = (0.0, 0.0)
    rate_deg: Annotated[tuple[Rate, Rate], _UP_TO, _IN_ORDER] = (0.0, 0.0)
    target_rate_deg: Annotated[tuple[Rate, Rate], _UP_TO, _IN_ORDER] = (0.0, 0.0)
    mass_scatter: Annotated[float, Field(ge=0, le=0.9)] = 0.0
    stuck_off: Annotated[tuple[Count, Count], _JUST, _IN_ORDER] = (0, 0)
    stuck_on: Annotated[tuple[Count, Count], _JUST, _IN_ORDER] = (0, 0)
    damaged: Annotated[tuple[Count, Count], _JUST, _IN_ORDER] = (0, 0)
    damaged_health: Annotated[tuple[Share, Share], _JUST, _IN_ORDER] = (0.5, 1.0)
    fault_time: Annotated[tuple[Size, Size], _JUST, _IN_ORDER] = (0.0, 0.0)

    @property
    def most_faults(self) -> int:
        return self.stuck_off[1] + self.stuck_on[1] + self.damaged[1]


class Noise(Spec):
    """Standard deviations of the error in each observed component."""

    position: NonNegative = 0.0
    velocity: NonNegative = 0.0
    attitude_deg: NonNegative = 0.0
    rate_deg: NonNegative = 0.0


class Tolerance(Spec):
    """How near a waypoint, or rest, is near enough, and for how many seconds."""

    position: Positive = 0.1
    velocity: Positive = 0.02
    attitude_deg: Positive = 2.0
    rate_deg: Positive = 0.5
    hold: NonNegative = 3.0


class Bounds(Spec):
    """An episode fails once an error is this much larger than at the worst start."""

    position: Positive = 15.0
    attitude_deg: Positive = 75.0
    rate_deg: Positive = 60.0


class Weights(Spec):
    """What each of the reward's terms is multiplied by."""

    success: float = 10.0
    failure: float = 2.0
    progress: float = 1.0
    guidance: float = 1.0
    impulse: float = 0.1
    safety: float = 0.1
    time: float = 0.0


class Settings(Spec):
    """See docs/learning.md. `model` and `target` are anything that `World.add` takes."""

    task: Literal["dock", "capture", "detumble", "waypoint"]
    model: Any = "capsule"
    port: str | None = None
    target: Any = None
    target_port: str | None = None
    action: Literal["throttle", "binary", "on_time", "wrench"] = "throttle"
    action_repeat: Annotated[int, Field(ge=1, le=1000)] = 1
    dt: Annotated[float, Field(ge=1e-3, le=10)] = 0.1
    time_limit: Annotated[float, Field(gt=0, le=1e9)]
    wear: bool = False
    start: Start
    limits: ContactLimits = Field(default_factory=ContactLimits)
    tolerance: Tolerance = Field(default_factory=Tolerance)
    bounds: Bounds = Field(default_factory=Bounds)
    observe_health: bool = False
    noise: Noise = Field(default_factory=Noise)
    pixels: Annotated[int, Field(ge=8, le=MAX_PIXELS)] | None = None
    weights: Weights = Field(default_factory=Weights)
    reward: Callable[..., Any] | None = None
    success: Callable[..., Any] | None = None
    failure: Callable[..., Any] | None = None
    place: Callable[..., Any] | None = None
    render_mode: Literal["rgb_array"] | None = None

    @property
    def docks(self) -> bool:
        return self.task in ("dock", "capture")

    @model_validator(mode="after")
    def _suits_task(self) -> Self:
        if not self.docks and (self.target or self.target_port or self.start.target_rate_deg[1]):
            raise ValueError(f"the {self.task} task has no target ship")
        return self

    def suited_to(self, mouth: float) -> "Settings":
        """These docking settings with a distance, if they have none, for ports of this `Coupling.mouth`."""
        if "distance" in self.start.model_fields_set:
            return self
        return self.starting({"distance": [d * max(1.0, mouth / _LONGEST_MOUTH) for d in _DISTANCE]})

    def starting(self, changes: Mapping[str, object]) -> "Settings":
        """The same settings with some of `start` changed."""
        return validated(Settings, _merged(dict(self), {"start": changes}), "sim3d environment")


_DISTANCE = 5.0, 15.0
_LONGEST_MOUTH = 2.0
"""Meters. Mechanisms that overlap from farther out than this have their default starts that much farther."""
_DOCKING = {
    "time_limit": 400.0,
    "start": {"cone_deg": 30, "angle_deg": 15, "speed": 0.05, "rate_deg": 0.5},
}
_DEFAULTS: Named[dict[str, Any]] = Named(
    "task",
    {
        "dock": _DOCKING,
        "capture": _DOCKING,
        "detumble": {
            "time_limit": 60.0,
            "start": {"angle_deg": 180, "rate_deg": (2, 10)},
            "tolerance": {"rate_deg": 0.2, "hold": 0.5},
        },
        "waypoint": {
            "time_limit": 200.0,
            "start": {"distance": (2, 10), "angle_deg": 90, "speed": 0.05, "rate_deg": 0.5},
        },
    },
)


def settings_for(task: str, keywords: Mapping[str, object]) -> Settings:
    """A task's defaults, changed by the user's keywords."""
    return validated(Settings, _merged(_DEFAULTS[task], {**keywords, "task": task}), "sim3d environment")


def _merged(defaults: Mapping[str, Any], changes: Mapping[str, object]) -> dict[str, object]:
    """A table among the changes replaces only the keys that it has."""
    tables = {
        name: {**dict(defaults[name]), **value}
        for name, value in changes.items()
        if isinstance(value, Mapping) and isinstance(defaults.get(name), dict | Spec)
    }
    return {**defaults, **changes, **tables}
