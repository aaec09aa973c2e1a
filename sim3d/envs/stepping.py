"""The environments' kernels. Each array has one entry for each environment, except that `hardware` has only
one while all can share it."""

import numpy as np

from sim3d.collision.gap import SKIN, relative_pose, shape_clearance
from sim3d.collision.time_of_impact import spend_slack, time_clear
from sim3d.compiled import Array, Rows, array_kernel, inline_rule, kernel, prefetch, threaded_kernel
from sim3d.controllers.allocation.allocator import ArrayState
from sim3d.controllers.array.pulses import start_pulse, time_pulse
from sim3d.dynamics.body import BODY_HEAD, Body
from sim3d.dynamics.free_motion import fly_free, fly_free_out_of_line
from sim3d.envs.rows import (
    BINARY,
    CAPTURE,
    COST,
    FLYING,
    IMPULSE,
    NEAR,
    ON_TIME,
    REWARD,
    Episode,
    Setup,
)
from sim3d.envs.scoring import assess, observe
from sim3d.envs.starts import place, renew
from sim3d.propulsion.burn import burn
from sim3d.propulsion.faults import inject_faults
from sim3d.random_streams import random_bits
from sim3d.spatial import ZERO

_SINGLE_ROUNDING = 1.0 - 1e-6
"""Actions have single precision, in which a minimum on-time can come out just under itself."""
_PLACING_TRIES = 100
_PLANT_HEAD = 128
"""Bytes, which hold all of a plant that every step reads."""
_LEAST_SLICE = 0.0005
"""Seconds. Ships that are sure to stay apart for less than this are handed to the engine."""


@array_kernel
def all_finite(actions: Array) -> bool:
    """Whether a flat array holds no NaN and no infinity."""
    bad = 0
    for k in range(len(actions)):
        bad |= actions[k] - actions[k] != 0.0
    return bad == 0


@inline_rule
def _command(
    setup: Setup, episode: Episode, hardware: Rows, firing: Rows, plant: ArrayState, action: Array
) -> None:
    """Begin a control step: pass the action, or the throttles allocated for it, to the thruster array."""
    if episode.steps == episode.fault_step and episode.steps > 0 and setup.own_hardware:
        inject_faults(episode.faults, episode.events, hardware, plant)
    dt = setup.dt
    if setup.action == ON_TIME:
        if episode.repeats == 0:
            for i in range(len(hardware)):
                on_time, least = min(float(action[i]), setup.longest_pulse), hardware[i].min_on_time
                on_time = max(on_time, least) if on_time >= least * _SINGLE_ROUNDING else 0.0
                start_pulse(hardware[i], firing[i], on_time, 1.0)
    else:
        binary = setup.action == BINARY
        for i in range(len(hardware)):
            level = min(max(float(action[i]), 0.0), 1.0)
            # A comparison would compile to a branch, which random actions mispredict.
            time_pulse(hardware[i], firing[i], np.rint(level) if binary else level, dt)
    episode.steps += 1
    episode.repeats += 1


@kernel
def command_one(
    setups: Rows, hardware: Rows, firing: Rows, plants: Rows, episodes: Rows, action: Array
) -> None:
    """Begin a control step of the first environment, for a `World` to finish."""
    _command(setups[0], episodes[0], hardware[0], firing[0], plants[0], action)


@kernel
def conclude_one(
    setups: Rows,
    hardware: Rows,
    plants: Rows,
    bodies: Rows,
    targets: Rows,
    episodes: Rows,
    observation: Array,
) -> tuple[float, float, float, int]:
    """End an action of the first environment. Returns its reward, cost, impulse so far and outcome."""
    setup, episode = setups[0], episodes[0]
    reward, cost = assess(setup, episode, hardware[0], plants[0], bodies[0], targets[0], observation)
    return reward, cost, episode.impulse, episode.outcome


@threaded_kernel
def advance(
    setups: Rows,
    hardware: Rows,
    firing: Rows,
    plants: Rows,
    bodies: Rows,
    targets: Rows,
    episodes: Rows,
    table: Rows,
    vertices: Array,
    target_table: Rows,
    target_vertices: Array,
    actions: Array,
    observations: Array,
    results: Array,
    outcomes: Rows,
    due: Rows,
    first: int,
    last: int,
) -> None:
    """Fly an action in each environment from `first` up to `last` that is not `due` to restart.

    One whose ships might touch stops there, with its thrust set and the outcome NEAR. Once the engine has
    finished that control step, another call takes it on.
    """
    setup: Setup = setups[0]
    shapes = table, vertices, target_table, target_vertices
    for n in range(first, last):
        if due[n]:
            continue
        # A large batch does not fit the cache. These two places leave time for the next rows to arrive.
        prefetch(plants, n + 2, _PLANT_HEAD)
        prefetch(episodes, n + 2)
        prefetch(bodies, n + 2, BODY_HEAD)
        prefetch(targets, n + 2, BODY_HEAD)
        episode: Episode = episodes[n]
        units, plant, body, target = hardware[n * setup.own_hardware], plants[n], bodies[n], targets[n]
        if _fly(setup, episode, (units, firing[n], plant, body), target, shapes, actions[n]):
            prefetch(firing, n + 2)
            reward, cost = assess(setup, episode, units, plant, body, target, observations[n])
            results[REWARD, n], results[COST, n], results[IMPULSE, n] = reward, cost, episode.impulse
            outcomes[n] = episode.outcome
        else:
            outcomes[n] = NEAR


@inline_rule
def _fly(
    setup: Setup,
    episode: Episode,
    ship: tuple[Rows, Rows, ArrayState, Body],
    target: Body,
    shapes: tuple[Rows, Array, Rows, Array],
    action: Array,
) -> bool:
    """Fly what remains of an action. Returns False if the engine must first fly `episode.left` seconds."""
    hardware, firing, plant, body = ship
    table, vertices, target_table, target_vertices = shapes
    while (
        episode.repeats < setup.action_repeat
        and episode.steps < setup.step_limit
        and episode.outcome == FLYING
    ):
        _command(setup, episode, hardware, firing, plant, action)
        burn(hardware, firing, plant, body, setup.dt)
        left = setup.dt
        while left > 0.0:
            if episode.engaged:
                clear = 0.0
            elif setup.task > CAPTURE or (
                not episode.target_moves and spend_slack(episode.separation, body, left)
            ):
                clear = left
            else:
                clear = time_clear(
                    episode.separation,
                    body,
                    table,
                    vertices,
                    target,
                    target_table,
                    target_vertices,
                    left,
                    0.0,
                )
            if clear < min(left, _LEAST_SLICE):
                episode.left = left
                return False
            fly_free(body, clear)
            if episode.target_moves:
                fly_free_out_of_line(target, clear)
            left -= clear
    return True


@threaded_kernel
def restart(
    setups: Rows,
    hardware: Rows,
    firing: Rows,
    plants: Rows,
    bodies: Rows,
    targets: Rows,
    episodes: Rows,
    table: Rows,
    vertices: Array,
    target_table: Rows,
    target_vertices: Array,
    as_built: Rows,
    observations: Array,
    due: Rows,
    first: int,
    last: int,
) -> bool:
    """Begin an episode in each environment that is `due`. Returns whether all start clear of the target."""
    setup: Setup = setups[0]
    all_clear = True
    for n in range(first, last):
        if not due[n]:
            continue
        episode: Episode = episodes[n]
        units, version = hardware[n * setup.own_hardware], plants[n].version
        bodies[n], plants[n] = setup.body, setup.plant
        body, plant, target = bodies[n], plants[n], targets[n]
        plant.version = version + 1
        renew(setup, episode, firing[n], plant, body)
        if setup.own_hardware:
            for i in range(len(units)):
                units[i] = as_built[i]
                units[i].wear_stream.state = random_bits(episode.events)
            if episode.fault_step == 0:
                inject_faults(episode.faults, episode.events, units, plant)
        for _ in range(_PLACING_TRIES):
            place(setup, episode, body, target)
            offset, turn = relative_pose(body, target)
            gap, _ = shape_clearance(
                table, vertices, offset, turn, target_table, target_vertices, ZERO, 2 * SKIN
            )
            if gap > SKIN:
                break
        else:
            all_clear = False
        assess(setup, episode, units, plant, body, target, observations[n])
    return all_clear


@kernel
def look_again(
    setups: Rows,
    hardware: Rows,
    firing: Rows,
    plants: Rows,
    bodies: Rows,
    targets: Rows,
    episodes: Rows,
    n: int,
    observation: Array,
) -> None:
    """Observe a start that has been changed from Python."""
    setup = setups[0]
    assess(
        setup, episodes[n], hardware[n * setup.own_hardware], plants[n], bodies[n], targets[n], observation
    )


@kernel
def repeat_observations(
    setups: Rows, hardware: Rows, targets: Rows, episodes: Rows, observations: Array
) -> None:
    """Write each environment's last observation again, with the same noise. It changes nothing else."""
    setup: Setup = setups[0]
    for n in range(len(episodes)):
        observe(setup, episodes[n], hardware[n * setup.own_hardware], targets[n], observations[n])
