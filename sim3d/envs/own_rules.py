"""The keywords `reward`, `success` and `failure`: functions that overrule a task once it has been scored."""

from collections.abc import Callable
from typing import Any

import numpy as np

from sim3d.compiled import Array, Rows
from sim3d.envs.fleet import Fleet
from sim3d.envs.rows import FLYING, OWN_FAILURE, SUCCEEDED, TIME_LIMIT
from sim3d.envs.settling import weigh_again
from sim3d.envs.state import State, batched
from sim3d.errors import InputError
from sim3d.model.files import shown


def apply_own_rules(fleet: Fleet, rewards: Array, outcomes: Rows) -> None:
    """Let the user's functions overrule the outcomes and rewards of the action just flown."""
    settings, flown = fleet.settings, ~fleet.due
    if settings.success or settings.failure:
        if settings.success:
            met = _ask(fleet, "success", settings.success) != 0
            outcomes[flown & ~met & (outcomes == SUCCEEDED)] = OWN_FAILURE
            outcomes[flown & met & np.isin(outcomes, (FLYING, TIME_LIMIT))] = SUCCEEDED
        if settings.failure:
            failed = _ask(fleet, "failure", settings.failure) != 0
            outcomes[flown & failed & (outcomes <= TIME_LIMIT)] = OWN_FAILURE
        fleet.episodes["outcome"][flown] = outcomes[flown]
        fleet.call(weigh_again, rewards)
    if settings.reward:
        rewards[flown] = _ask(fleet, "reward", settings.reward)[flown]
        if not isinstance(settings.reward, batched):
            show_starts(fleet, fleet.due)


def show_starts(fleet: Fleet, begun: Rows) -> None:
    """Call the user's reward on the episodes that have just begun, since it may remember the last state."""
    reward = fleet.settings.reward
    if isinstance(reward, batched):
        reward(State(fleet, slice(None), lasts=False))
    elif reward:
        for n in np.flatnonzero(begun).tolist():
            reward(State(fleet, n, lasts=False))


def _ask(fleet: Fleet, what: str, function: Callable[[State], Any]) -> Array:
    """One number for each environment."""
    if isinstance(function, batched):
        answers = function(State(fleet, slice(None), lasts=False))
    else:
        answers = [0.0 if due else function(State(fleet, n, lasts=False)) for n, due in enumerate(fleet.due)]
    try:
        numbers = np.array(answers, dtype=np.float64)
    except (TypeError, ValueError):
        numbers = np.empty(0)
    if numbers.shape != (fleet.count,) or not np.isfinite(numbers[~fleet.due]).all():
        raise InputError(f"{what} must give one finite number for each environment, not {shown(answers)}")
    return numbers
