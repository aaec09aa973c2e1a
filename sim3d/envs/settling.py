"""From the values of a task's terms to an action's outcome, cost and reward."""

import numpy as np

from sim3d.compiled import Array, Record, Rows, inline_rule, kernel, prefetch, threaded_kernel
from sim3d.envs.rows import (
    COLLISION,
    COST,
    EPISODE_COUNTS,
    FLYING,
    IMPULSE,
    NAMED_COSTS,
    PENDING,
    REASONS,
    REWARD,
    SUCCEEDED,
    TIME_LIMIT,
    Episode,
    Setup,
    StateRow,
)
from sim3d.propulsion.rows import STUCK_OFF, STUCK_ON, output

COMMON_WEIGHTS = {"success": 10.0, "failure": 2.0, "forfeit": 1.0, "impulse": 0.1, "safety": 0.1, "time": 0.0}
"""The reward terms that every task has, which come first among the values."""
_SUCCESS, _FAILURE, _FORFEIT, _IMPULSE, _SAFETY, _TIME = range(len(COMMON_WEIGHTS))
_COMMON = len(COMMON_WEIGHTS)
_OWN_ENDINGS = len(REASONS)


class Layout(Record):
    """Where each kind of term begins in an environment's values. The task's plain rewards precede these."""

    potentials: int
    costs: int  # the first is "contact", which every task has
    failures: int
    successes: int
    full_impulse: float  # of all thrusters in one second


@inline_rule
def _outcome(setup: Setup, layout: Layout, episode: Episode, values: Array) -> int:
    """What the engine found wrong comes first, and any failure before any success."""
    if episode.outcome > TIME_LIMIT:
        return episode.outcome
    for k in range(layout.failures, len(values)):
        if values[k] != 0.0:
            return _OWN_ENDINGS + k - layout.failures if k < layout.successes else SUCCEEDED
    return TIME_LIMIT if episode.outcome == FLYING and episode.steps >= setup.step_limit else episode.outcome


@inline_rule
def _weigh(layout: Layout, weights: Array, episode: Episode, values: Array) -> float:
    failed = episode.outcome > TIME_LIMIT
    values[_SUCCESS], values[_FAILURE] = episode.outcome == SUCCEEDED, -1.0 * failed
    values[_FORFEIT] = -episode.earned if episode.outcome >= TIME_LIMIT else 0.0
    total = 0.0
    for k in range(layout.costs):
        total += values[k] * weights[k]
    # Single precision, like the observations, hides the rounding by which the engine differs from the batch.
    return float(np.float32(total))


@threaded_kernel
def settle(
    setups: Rows,
    episodes: Rows,
    states: Rows,
    layouts: Rows,
    weights: Array,
    term_values: Array,
    potentials: Array,
    results: Array,
    outcomes: Rows,
    first: int,
    last: int,
) -> int:
    """End the action of each environment that is not PENDING. At a start, only note the potentials.

    Returns the place of a value that its kind of term cannot have, or else 0.
    """
    setup, layout, bad = setups[0], layouts[0], 0
    for n in range(first, last):
        if outcomes[n] == PENDING:
            continue
        prefetch(episodes, n + 4, EPISODE_COUNTS)
        episode: Episode = episodes[n]
        state: StateRow = states[n]
        values = term_values[n]
        # What a contact does to the ship is not the policy's doing.
        earns = episode.steps > 0 and not (episode.engaged or episode.outcome == COLLISION)
        for k in range(layout.potentials, layout.costs):
            before, potentials[n, k - layout.potentials] = potentials[n, k - layout.potentials], values[k]
            bad = bad if values[k] - values[k] == 0.0 else k
            values[k] = before - values[k] if earns else 0.0
            episode.earned += values[k] * weights[k]
        if episode.steps == 0:
            for k in range(len(values)):
                values[k] = 0.0
        else:
            values[layout.costs] = episode.breached or episode.outcome == COLLISION
            episode.outcome = _outcome(setup, layout, episode, values)
        for k in range(_COMMON, layout.failures):
            bad = bad if values[k] - values[k] == 0.0 else k
        for k in range(layout.failures, len(values)):
            bad = bad if values[k] * values[k] == values[k] < 2.0 else k
        cost = 0.0
        for k in range(layout.costs, layout.failures):
            bad = bad if values[k] >= 0.0 else k
            results[NAMED_COSTS + k - layout.costs, n] = values[k]
            cost += values[k]
        values[_IMPULSE] = (episode.impulse - state.impulse) / layout.full_impulse
        values[_SAFETY], values[_TIME] = -cost, -state.seconds
        episode.impulse, episode.breached, episode.repeats = state.impulse, False, 0
        results[REWARD, n] = _weigh(layout, weights, episode, values)
        results[COST, n], results[IMPULSE, n], outcomes[n] = cost, state.impulse, episode.outcome
    return bad


@kernel
def weigh_again(episodes: Rows, layouts: Rows, weights: Array, term_values: Array, rewards: Array) -> None:
    """Work out the rewards anew, once outcomes have been changed."""
    for n in range(len(episodes)):
        rewards[n] = _weigh(layouts[0], weights, episodes[n], term_values[n])


@threaded_kernel
def show_health(
    setups: Rows, hardware: Rows, outcomes: Rows, observations: Array, first: int, last: int
) -> None:
    """End each observation with each thruster's share of its rated thrust, negative if it is stuck on."""
    for n in range(first, last):
        if outcomes[n] != PENDING:
            units = hardware[n * setups[0].own_hardware]
            for i in range(len(units)):
                share = 0.0 if units[i].fault == STUCK_OFF else output(units[i].health)
                observations[n, i - len(units)] = -share if units[i].fault == STUCK_ON else share
