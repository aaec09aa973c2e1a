"""The state that tasks and users' own functions are given."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from sim3d.compiled import Rows
from sim3d.docking.conditions import Conditions
from sim3d.dynamics.body import MOTION
from sim3d.envs.rows import StateRow
from sim3d.errors import InputError, Named, UnknownNameError
from sim3d.propulsion.rows import STUCK_OFF, STUCK_ON
from sim3d.spatial import compose, unrotate

if TYPE_CHECKING:
    from sim3d.envs.fleet import Fleet

Which = int | slice | Rows
_MEASURED = frozenset(StateRow.row_type().names or ())


class State:
    """The state of one environment or, with a first axis on each value, of several. Each value is a copy.

    Units are SI, with angles in radians. docs/tasks.md lists the names. `position`, `velocity`, `attitude`
    (a rotation vector) and `rate` are the ship's errors from its goal: in the axes of the target's port in a
    task that docks, and otherwise in the ship's own. A `measured` state has them as the sensors give them.
    """

    def __init__(self, fleet: "Fleet", which: Which, measured: bool = False, lasts: bool = True) -> None:
        """One that `lasts` always reads the present. Another is good only until the next step."""
        self._fleet, self._which, self._measured = fleet, which, measured
        self._scorings = None if lasts else fleet.scorings

    def __len__(self) -> int:
        """The number of environments."""
        return int(np.size(self._fleet.due[self._which]))

    def __bool__(self) -> bool:
        return True

    def __dir__(self) -> list[str]:
        return [*_MEASURED, *_TRUTH, "sun"]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        fleet = self._fleet
        if self._scorings not in (None, fleet.scorings):
            raise InputError(f"This state is of an earlier step. To remember it, keep state.{name} itself")
        if name in _MEASURED:
            return (fleet.seen if self._measured else fleet.states)[name][self._which].copy()
        if name not in _TRUTH:
            raise _UnknownField("field of the state", name, dir(self))
        if self._measured and fleet.sensors is not None:
            raise InputError(
                f"No sensor measures state.{name}, so the policy cannot observe it. Work the observation "
                "out from the errors, such as state.position, or mark it critic=True"
            )
        return _TRUTH[name](fleet, self._which)

    @property
    def sun(self) -> Any:
        """The direction to the sun, in the axes of the errors."""
        fleet, which = self._fleet, self._which
        axes: Any = (fleet.targets if fleet.settings.docks else fleet.bodies)["orientation"][which].T
        if fleet.settings.docks:
            axes = compose(axes, fleet.setups["goal"]["orientation"][0])
        sun: Any = fleet.episodes["drawn"]["sun"][which].T
        return np.stack(unrotate(axes, sun), axis=-1)


class _UnknownField(UnknownNameError, AttributeError):
    """So that `hasattr` and `copy` still work."""


def _hardware(fleet: "Fleet", which: Which, name: str) -> Any:
    return np.broadcast_to(fleet.hardware, fleet.firing.shape)[name][which].copy()


def _alignment_errors(fleet: "Fleet", which: Which) -> Any:
    true, nominal = _hardware(fleet, which, "wrench")[..., :3], _hardware(fleet, which, "direction")
    return np.arctan2(np.linalg.norm(np.cross(true, nominal), axis=-1), (true * nominal).sum(axis=-1))


def _sensor_biases(fleet: "Fleet", which: Which) -> Named[Any]:
    if (rows := fleet.sensors) is None:
        return Named("sensor")
    fine = "docking_sensor" if fleet.settings.task.goal != "origin" else "star_tracker"
    errors = {name: rows[name] for name in ("gyro", "accelerometer")}
    errors |= {"gps": rows["wide"]["errors"], fine: rows["fine"]["errors"], "center_of_mass": rows["center"]}
    return Named("sensor", {name: each["bias"][which].copy() for name, each in errors.items()})


def _motion(rows: str, name: str) -> Callable[["Fleet", Which], Any]:
    return lambda fleet, which: fleet.in_world(getattr(fleet, rows), which)[name].copy()


def _field(rows: str, *names: str) -> Callable[["Fleet", Which], Any]:
    def read(fleet: "Fleet", which: Which) -> Any:
        found = getattr(fleet, rows)
        for name in names:
            found = found[name]
        return found[which].copy()

    return read


_TRUTH: dict[str, Callable[["Fleet", Which], Any]] = {
    **{f"world_{name}": _motion("bodies", name) for name in MOTION},
    **{f"target_{name}": _motion("targets", name) for name in MOTION},
    "force": _field("episodes", "drawn", "force"),
    "torque": _field("episodes", "drawn", "torque"),
    "table_friction": _field("episodes", "drawn", "friction"),
    "table_slope": _field("episodes", "drawn", "slope"),
    "center_of_mass": _field("bodies", "center"),
    "inertia": _field("bodies", "inertia"),
    "thrusts": _field("firing", "thrust"),
    "action_delay": lambda fleet, which: fleet.episodes["delay"][which] * fleet.settings.dt,
    "health": lambda fleet, which: _hardware(fleet, which, "health"),
    "stuck_off": lambda fleet, which: _hardware(fleet, which, "fault") == STUCK_OFF,
    "stuck_on": lambda fleet, which: _hardware(fleet, which, "fault") == STUCK_ON,
    "thrust_errors": lambda fleet, which: _hardware(fleet, which, "gain") - 1.0,
    "alignment_errors": _alignment_errors,
    "sensor_biases": _sensor_biases,
    "terms": lambda fleet, which: fleet.scorer.named_values(which, "reward term"),
    "costs": lambda fleet, which: fleet.scorer.named_values(which, "cost"),
    "first_contact": lambda fleet, which: Conditions(*fleet.episodes["first_contact"][which].T.copy()),
}
"""What no sensor measures, and only terms in numpy can read."""


@dataclass(frozen=True)
class batched:
    """Marks a `reward`, `success` or `failure` function as one that takes the `State` of a whole batch."""

    function: Callable[[State], Any]

    def __call__(self, state: State) -> Any:
        return self.function(state)
