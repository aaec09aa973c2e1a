"""The keywords that the environments take, and how a task's defaults fill them in."""

import math
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, InstanceOf, model_validator

from sim3d.controllers.rules import Rules
from sim3d.docking.conditions import ContactLimits
from sim3d.dynamics.orbit import Orbit
from sim3d.dynamics.tide import LONGEST_STEP
from sim3d.envs import tasks
from sim3d.envs.registration import TASK_NAMES
from sim3d.envs.settling import COMMON_WEIGHTS
from sim3d.envs.task import Task
from sim3d.envs.terms import Kind, terms_of
from sim3d.errors import InputError, Named, UnknownNameError
from sim3d.model.files import shown, validated
from sim3d.model.spec import MAX_LENGTH, MAX_THRUSTERS, NonNegative, Positive, Share, Spec
from sim3d.sensors.settings import Navigation, as_navigation

_PLACE = "sim3d environment"
MAX_DELAY_STEPS = 1000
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
Load = Annotated[float, Field(ge=0, le=1e12)]
Tilt = Annotated[float, Field(ge=0, le=30)]
Count = Annotated[int, Field(ge=0, le=MAX_THRUSTERS)]
_IN_ORDER, _UP_TO, _JUST = AfterValidator(_ordered), BeforeValidator(_from_zero), BeforeValidator(_exactly)


class Start(Spec):
    """What an episode starts from. A pair is a range, drawn from evenly. One number means up to that much for
    the sizes of errors, loads and the table's flaws, and just that much for the rest."""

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
    at_rest: bool = False
    center_of_mass: Annotated[tuple[Size, Size], _UP_TO, _IN_ORDER] = (0.0, 0.0)
    inertia_scatter: Annotated[float, Field(ge=0, le=0.9)] = 0.0
    thrust_scatter: Annotated[float, Field(ge=0, le=0.3)] = 0.0
    alignment_scatter_deg: Annotated[float, Field(ge=0, le=30)] = 0.0
    action_delay: Annotated[tuple[Size, Size], _JUST, _IN_ORDER] = (0.0, 0.0)
    force: Annotated[tuple[Load, Load], _UP_TO, _IN_ORDER] = (0.0, 0.0)
    torque: Annotated[tuple[Load, Load], _UP_TO, _IN_ORDER] = (0.0, 0.0)
    table_tilt_deg: Annotated[tuple[Tilt, Tilt], _UP_TO, _IN_ORDER] = (0.0, 0.0)
    table_friction: Annotated[tuple[Share, Share], _UP_TO, _IN_ORDER] = (0.0, 0.0)
    sun_cone_deg: Degrees = 180.0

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
    """What each of the reward's terms is multiplied by. Their names are the task's."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, float] = Field(init=False)


def _as_orbit(given: object) -> object:
    if not isinstance(given, Mapping):
        return given
    try:
        return Orbit.from_state(**given) if "position" in given else Orbit(**given)
    except TypeError as error:
        raise ValueError(f"a table holds the keywords of sim3d.Orbit: {error}") from None


def _as_list(given: object) -> object:
    return [given] if isinstance(given, str) else given


class Settings(Spec):
    """See docs/learning.md. `model` and `target` are anything that `World.add` takes."""

    task: InstanceOf[Task]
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
    navigation: Annotated[InstanceOf[Navigation] | None, BeforeValidator(as_navigation)] = None
    orbit: Annotated[InstanceOf[Orbit] | None, BeforeValidator(_as_orbit)] = None
    rules: Rules | None = None
    planar: bool = False
    critic: bool = False
    pixels: Annotated[int, Field(ge=8, le=MAX_PIXELS)] | None = None
    camera: Annotated[tuple[Literal["rgb", "depth", "mask"], ...], BeforeValidator(_as_list)] = ()
    weights: Weights
    reward: Callable[..., Any] | None = None
    success: Callable[..., Any] | None = None
    failure: Callable[..., Any] | None = None
    place: Callable[..., Any] | None = None
    render_mode: Literal["rgb_array"] | None = None

    @property
    def docks(self) -> bool:
        return self.task.goal == "port"

    @property
    def task_name(self) -> str:
        """As messages call it: "dock" for `DockTask`."""
        name = type(self.task).__name__
        return name.removesuffix("Task").lower() if self.is_stock else name

    @property
    def is_stock(self) -> bool:
        return type(self.task).__module__.startswith(tasks.__name__)

    @property
    def sensors(self) -> Navigation | None:
        """The one description of the ship's sensors: `navigation`, with `noise` added to its errors."""
        noise = {_NOISES[name]: value for name, value in self.noise if value}
        if not noise:
            return self.navigation
        given = dict(self.navigation or Navigation())
        return Navigation(**given | {name: math.hypot(value, given[name]) for name, value in noise.items()})

    @property
    def hides_faults(self) -> bool:
        return self.navigation is not None and not self.navigation.knows_faults

    @property
    def longest_delay(self) -> int:
        """Control steps, of an action."""
        return round(self.start.action_delay[1] / self.dt)

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        start, name = self.start, self.task_name
        if self.task.goal == "origin" and (self.target or self.target_port or start.target_rate_deg[1]):
            raise ValueError(f"the {name} task has no target ship")
        if not self.docks and (self.target_port or self.rules):
            raise ValueError(f"the {name} task does not dock, so it takes no target_port and no rules")
        if self.rules and "rules" not in _defaults(self.task):
            raise ValueError(f"the {name} task has no costs for rules. Rendezvous-v0 has")
        if not self.planar and (start.table_tilt_deg[1] or start.table_friction[1]):
            raise ValueError("a table's tilt and friction need planar=True")
        if self.planar and self.orbit:
            raise ValueError("a table cannot be in orbit. With planar=True, give orbit=None")
        if self.orbit and self.dt > LONGEST_STEP:
            raise ValueError(f"in orbit, dt is at most {LONGEST_STEP:g} s. Raise action_repeat instead")
        if self.observe_health and self.hides_faults:
            raise ValueError(
                "observe_health would show the faults that navigation hides. Give it knows_faults=True, or "
                "leave the health to the critic"
            )
        if self.longest_delay > MAX_DELAY_STEPS:
            raise ValueError(f"action_delay is at most {MAX_DELAY_STEPS} steps of dt")
        if start.action_delay[1] and not self.longest_delay:
            raise ValueError(f"action_delay is rounded to whole steps, and would be none with dt={self.dt:g}")
        _ = self.sensors
        return self

    def suited_to(self, mouth: float) -> "Settings":
        """These docking settings with a distance, if they have none, for ports of this `Coupling.mouth`."""
        if "distance" in self.start.model_fields_set:
            return self
        return self.changed({"distance": [d * nearby_scale(mouth) for d in NEARBY]})

    def changed(self, changes: Mapping[str, object]) -> "Settings":
        """The same settings with other `weights` or `navigation`, or with some of `start` changed."""
        own = {name: changes[name] for name in ("weights", "navigation") if name in changes}
        start = {name: value for name, value in changes.items() if name not in own}
        if isinstance(table := own.get("navigation"), Mapping) and self.navigation:
            own["navigation"] = _merged(dict(self.navigation), table)
        return _checked(_merged(dict(self), {"start": start}) | _merged({"weights": self.weights}, own))


NEARBY = 5.0, 15.0
"""Meters from the port, at which a docking starts by default."""
_LONGEST_MOUTH = 2.0
_NOISES = {
    "position": "position_noise",
    "velocity": "velocity_noise",
    "attitude_deg": "attitude_noise_deg",
    "rate_deg": "rate_noise_deg",
}
_TABLE = {"table_tilt_deg": 0.01, "table_friction": 5e-6}
_PICTURE = 84
_STOCK = Named("task", {name.lower(): f"{name}Task" for name in TASK_NAMES})
_BINARY_STEP = 0.1
"""Seconds. A valve that is open for the whole of a longer step is too coarse to steer with."""


def nearby_scale(mouth: float) -> float:
    """Mechanisms that overlap from far out have their default starts that much farther."""
    return max(1.0, mouth / _LONGEST_MOUTH)


def settings_for(task: object, keywords: Mapping[str, object]) -> Settings:
    """A task's defaults, changed by the user's keywords. `task` is a `Task`, or a stock one's name."""
    task = _as_task(task)
    defaults = _defaults(task)
    if keywords.get("planar", defaults.get("planar")) is True:
        defaults = _merged({"start": _TABLE}, defaults)
    if keywords.get("action") == "binary" and "action" not in defaults:
        defaults["dt"] = min(defaults.get("dt", _BINARY_STEP), _BINARY_STEP)
    given = _merged(defaults, {**keywords, "task": task})
    if given.get("camera") and given.get("pixels") is None:
        given["pixels"] = _PICTURE
    elif given.get("pixels") and not given.get("camera"):
        given["camera"] = ("rgb",)
    return _checked(given)


def _as_task(task: object) -> Task:
    if isinstance(task, str):
        task = getattr(tasks, _STOCK[task])
    if isinstance(task, type) and issubclass(task, Task):
        task = task()
    if not isinstance(task, Task):
        raise InputError(f"task must be a sim3d.envs.Task, as in task=MyTask(), not {shown(task)}")
    if task.goal not in (goals := ("origin", "target", "port")):
        raise UnknownNameError(f"goal of {type(task).__name__}", task.goal, goals)
    if task.until_capture and task.goal != "port":
        raise InputError(f'{type(task).__name__} goes on until_capture, so its goal must be "port"')
    return task


def _weights(task: Task) -> dict[str, float]:
    own = {name: t.weight for name, t in terms_of(task).items() if t.kind in (Kind.REWARD, Kind.POTENTIAL)}
    return COMMON_WEIGHTS | own


def _defaults(task: Task) -> dict[str, Any]:
    """Those of its class, over those of the base classes. The weight of a term that it has dropped goes."""
    weights = _weights(task)
    defaults: dict[str, Any] = {"start": {}, "weights": weights}
    for owner in reversed(type(task).__mro__[1:]):
        defaults = _merged(defaults, vars(owner).get("defaults", {}))
    defaults["weights"] = {name: defaults["weights"][name] for name in weights}
    return _merged(_merged(defaults, vars(type(task)).get("defaults", {})), vars(task).get("defaults", {}))


def _checked(given: Mapping[str, Any]) -> Settings:
    settings = validated(Settings, given, _PLACE)
    known = _weights(settings.task)
    for name in dict(settings.weights).keys() - known.keys():
        raise InputError(f"{_PLACE}, weights: {UnknownNameError('key', name, known)}")
    return settings


def _merged(defaults: Mapping[str, Any], changes: Mapping[str, object]) -> dict[str, Any]:
    """A table among the changes replaces only the keys that it has."""
    tables = {
        name: {**dict(_as_table(name, defaults[name])), **value}
        for name, value in changes.items()
        if isinstance(value, Mapping) and isinstance(_as_table(name, defaults.get(name)), dict | Spec)
    }
    return {**defaults, **changes, **tables}


def _as_table(name: str, value: Any) -> Any:
    return {"preset": value} if name == "navigation" and isinstance(value, str) else value
