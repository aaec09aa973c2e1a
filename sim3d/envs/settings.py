"""The keywords that the environments take, and how a task's defaults fill them in."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, InstanceOf, model_validator

from sim3d.controllers.rules import Rules
from sim3d.docking.conditions import ContactLimits
from sim3d.dynamics.orbit import Orbit
from sim3d.dynamics.tide import LONGEST_STEP
from sim3d.envs import tasks
from sim3d.envs.registration import TASK_NAMES
from sim3d.envs.settling import COMMON_WEIGHTS
from sim3d.envs.tables import Bounds, Noise, Start, Tolerance, Weights
from sim3d.envs.task import Task
from sim3d.envs.terms import Kind, terms_of
from sim3d.errors import InputError, Named, UnknownNameError
from sim3d.model.files import shown, validated
from sim3d.model.spec import Spec
from sim3d.sensors.settings import Navigation, as_navigation

_PLACE = "sim3d environment"
MAX_DELAY_STEPS = 1000
MAX_PIXELS = 2048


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

    def suited_to(self, distances: Sequence[float]) -> "Settings":
        """These settings with this range of distance (m) to start from, if they have none."""
        return self if "distance" in self.start.model_fields_set else self.changed({"distance": distances})

    def changed(self, changes: Mapping[str, object]) -> "Settings":
        """The same settings with other `weights` or `navigation`, or with some of `start` changed."""
        own = {name: changes[name] for name in ("weights", "navigation") if name in changes}
        start = {name: value for name, value in changes.items() if name not in own}
        if isinstance(table := own.get("navigation"), Mapping) and self.navigation:
            own["navigation"] = _merged(dict(self.navigation), table)
        return _checked(_merged(dict(self), {"start": start}) | _merged({"weights": self.weights}, own))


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
