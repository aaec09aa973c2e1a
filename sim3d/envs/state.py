"""What users' own rewards and tasks see, and how their answers are applied."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from sim3d.compiled import Array, Rows
from sim3d.docking.conditions import Conditions
from sim3d.envs.fleet import Fleet
from sim3d.envs.rows import FLYING, OWN_FAILURE, SUCCEEDED, TERMS, TIME_LIMIT
from sim3d.errors import InputError, Named
from sim3d.model.files import shown


class _Field:
    """A copy of one field of the fleet's rows, made when it is read."""

    def __init__(self, rows: str, name: str) -> None:
        self._rows, self._name = rows, name

    def __get__(self, state: "State", _: object = None) -> Any:
        if state is None:
            return self
        return getattr(state._fleet, self._rows)[self._name][state._which].copy()


class State:
    """The true state as it is now, in SI units and radians. For a batch, each value has a first axis.

    `position`, `velocity`, `attitude` (a rotation vector) and `rate` are the errors that are observed.
    """

    position, velocity = _Field("episodes", "position"), _Field("episodes", "velocity")
    attitude, rate = _Field("episodes", "attitude"), _Field("episodes", "rate")
    touching = _Field("episodes", "engaged")
    impulse = _Field("plants", "impulse")
    thrusts = _Field("firing", "thrust")
    mass = _Field("bodies", "mass")
    world_position, world_velocity = _Field("bodies", "position"), _Field("bodies", "velocity")
    world_orientation = _Field("bodies", "orientation")
    world_angular_velocity = _Field("bodies", "angular_velocity")

    def __init__(self, fleet: Fleet, which: int | slice) -> None:
        self._fleet, self._which = fleet, which

    @property
    def time(self) -> Any:
        """Seconds since the episode's start."""
        return self._fleet.episodes["steps"][self._which] * self._fleet.settings.dt

    @property
    def distance(self) -> Any:
        return np.linalg.norm(self.position, axis=-1)

    @property
    def health(self) -> Any:
        fleet = self._fleet
        return np.broadcast_to(fleet.hardware["health"], fleet.firing.shape)[self._which].copy()

    @property
    def terms(self) -> Named[Any]:
        """The last reward's terms, before they were weighted."""
        return Named(
            "reward term", zip(TERMS, self._fleet.episodes["terms"][self._which].T.copy(), strict=True)
        )

    @property
    def first_contact(self) -> Conditions:
        """How the ports met. All are NaN until they have."""
        return Conditions(*self._fleet.episodes["first_contact"][self._which].T.copy())


@dataclass(frozen=True)
class batched:
    """Marks a `reward`, `success` or `failure` function as one that takes the `State` of a whole batch."""

    function: Callable[[State], Any]

    def __call__(self, state: State) -> Any:
        return self.function(state)


def apply_own_rules(fleet: Fleet, rewards: Array, outcomes: Rows) -> None:
    """Let the user's functions overrule the outcomes and rewards of the action just flown."""
    settings, flown, terms = fleet.settings, ~fleet.due, fleet.episodes["terms"]
    if settings.success or settings.failure:
        if settings.success:
            met = _ask(fleet, "success", settings.success) != 0
            outcomes[flown & ~met & (outcomes == SUCCEEDED)] = OWN_FAILURE
            outcomes[flown & met & np.isin(outcomes, (FLYING, TIME_LIMIT))] = SUCCEEDED
        if settings.failure:
            outcomes[flown & (_ask(fleet, "failure", settings.failure) != 0) & (outcomes <= TIME_LIMIT)] = (
                OWN_FAILURE
            )
        fleet.episodes["outcome"][flown] = outcomes[flown]
        terms[:, TERMS.index("success")] = outcomes == SUCCEEDED
        terms[:, TERMS.index("failure")] = -1.0 * (outcomes > TIME_LIMIT)
        rewards[flown] = (terms * fleet.setups["weights"]).sum(axis=1)[flown]
    if settings.reward:
        rewards[flown] = _ask(fleet, "reward", settings.reward)[flown]
        if not isinstance(settings.reward, batched):
            show_starts(fleet, fleet.due)


def show_starts(fleet: Fleet, begun: Rows) -> None:
    """Call the user's reward on the episodes that have just begun, since it may remember the last state."""
    reward = fleet.settings.reward
    if isinstance(reward, batched):
        reward(State(fleet, slice(None)))
    elif reward:
        for n in np.flatnonzero(begun).tolist():
            reward(State(fleet, n))


def _ask(fleet: Fleet, what: str, function: Callable[[State], Any]) -> Array:
    """One number for each environment."""
    if isinstance(function, batched):
        answers = function(State(fleet, slice(None)))
    else:
        answers = [0.0 if due else function(State(fleet, n)) for n, due in enumerate(fleet.due)]
    try:
        numbers = np.array(answers, dtype=np.float64)
    except (TypeError, ValueError):
        numbers = np.empty(0)
    if numbers.shape != (fleet.count,) or not np.isfinite(numbers[~fleet.due]).all():
        raise InputError(f"{what} must give one finite number for each environment, not {shown(answers)}")
    return numbers
