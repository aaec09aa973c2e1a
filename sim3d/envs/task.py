"""The base of every task, ours too."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from sim3d.envs.terms import each_step, ending, observation

if TYPE_CHECKING:
    from sim3d.docking.port import Port
    from sim3d.envs.draws import Draws
    from sim3d.envs.settings import Settings
    from sim3d.envs.state import State
    from sim3d.ship import Ship

RATE, FINE_RATE = math.radians(5.0), math.radians(0.5)
"""An error of this size is observed as 0.5."""


class Scene(NamedTuple):
    """What a task is set in. The ships are as built. What the task's goal has no use for is None."""

    settings: "Settings"
    ship: "Ship"
    target: "Ship | None"
    port: "Port | None"
    target_port: "Port | None"


class Memory:
    """Declares a number or an array that a task keeps for each environment, and that is saved with it.

    Each episode begins with `value`, or with what `__init__` or `prepare` has assigned. It holds floats,
    unless `value` is boolean or `dtype` is given.
    """

    def __init__(self, value: ArrayLike = 0.0, dtype: DTypeLike | None = None) -> None:
        self.value = value
        self.dtype = np.dtype(dtype or (bool if np.asarray(value).dtype == bool else float))

    def __set_name__(self, _: type, name: str) -> None:
        self.name = name

    def __get__(self, task: "Task | None", _: object = None) -> Any:
        if task is None:
            return self
        return vars(task).get(self.name, self.value) if task._memory is None else task._memory[self.name]

    def __set__(self, task: "Task", value: Any) -> None:
        (vars(task) if task._memory is None else task._memory)[self.name] = value


class Task:
    """What an episode starts from, what the policy observes, what it earns, and when it ends.

    A subclass adds terms with the decorators of `sim3d.envs`, and drops one by setting its name to None.
    This class observes the errors from the goal, and fails an episode that passes the keyword `bounds`.
    """

    goal: ClassVar[Literal["origin", "target", "port"]] = "origin"
    """What the errors are from: the world's origin, a target's center of mass, or the pose once docked."""
    until_capture: ClassVar[bool] = False
    """Whether a docking goes on past first contact, to succeed when the latches capture."""
    defaults: ClassVar[Mapping[str, Any]] = {"time_limit": 200.0}
    """Keywords of the environment. They change those of the base classes, as the user's change these."""

    _memory: Any = None
    """The rows of the environments that are being worked on."""
    _bounds, _margins = Memory(np.zeros(3)), Memory(np.zeros(3))

    def prepare(self, scene: Scene) -> None:
        """Called when the environment is made or configured, to work out what memory starts from."""

    def start(self, state: "State", rng: "Draws") -> Mapping[str, ArrayLike] | None:
        """Called with the episodes that begin, as the keyword `start` has drawn them.

        It may set memory, and return any of the world-frame `position`, `orientation`, `velocity` and
        `angular_velocity`: the ship's or, with `target_` before the name, the target's.
        """
        return None

    def expert_goal(self, state: "State") -> Mapping[str, ArrayLike | None]:
        """Unless the task docks: the `position` and `orientation` that the expert flies to now.

        They are in the goal's frame, and by default the goal itself. None leaves the position alone, or only
        stops the turning.
        """
        return {}

    @observation(scale=RATE, compiled=True)
    def rate(self: Any, state: Any) -> Any:
        return state.rate

    @observation(scale=FINE_RATE, compiled=True)
    def fine_rate(self: Any, state: Any) -> Any:
        return state.rate

    @observation(scale=5.0, compiled=True)
    def position(self: Any, state: Any) -> Any:
        return state.position

    @observation(scale=0.3, compiled=True)
    def fine_position(self: Any, state: Any) -> Any:
        return state.position

    @observation(scale=0.1, compiled=True)
    def velocity(self: Any, state: Any) -> Any:
        return state.velocity

    @observation(scale=math.radians(8.0), compiled=True)
    def attitude(self: Any, state: Any) -> Any:
        return state.attitude

    @each_step(compiled=True)
    def _widen_bounds(self: Any, state: Any) -> None:
        """Leave a start that is worse than any of the keyword `start` as much room as the worst of those."""
        if state.time == 0.0:
            for k, error in enumerate((state.distance, state.angle, state.spin)):
                self._bounds[k] = max(self._bounds[k], error + self._margins[k])

    @ending(compiled=True)
    def out_of_range(self: Any, state: Any) -> Any:
        return state.distance > self._bounds[0]

    @ending(compiled=True)
    def turned_away(self: Any, state: Any) -> Any:
        return state.angle > self._bounds[1]

    @ending(compiled=True)
    def spinning(self: Any, state: Any) -> Any:
        return state.spin > self._bounds[2]


def prepare(task: Task, scene: Scene) -> None:
    """Set what all of a task's memory starts from."""
    start, bounds, ship, port = scene.settings.start, scene.settings.bounds, scene.ship, scene.port
    # A start is measured at the port, and its angle swings the center of mass farther out.
    angle = math.radians(start.angle_deg[1])
    arm = math.dist(port.frame[0].point, ship.model.mass_properties.center) if port else 0.0
    task._margins = bounds.position, math.radians(bounds.attitude_deg), math.radians(bounds.rate_deg)
    worst = start.distance[1] + arm * angle, angle, math.radians(start.rate_deg[1])
    task._bounds = np.add(task._margins, worst)
    task.prepare(scene)
