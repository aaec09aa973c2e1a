"""The step of a batch, which knows no task. Each array has one entry for each environment, except that
`hardware` and its `drives` have only one while all can share it.
`references` is None unless they are in orbit."""

import numpy as np

from sim3d.collision.time_of_impact import spend_slack, time_clear
from sim3d.compiled import Array, Rows, array_kernel, inline_rule, kernel, prefetch, rule, threaded_kernel
from sim3d.controllers.allocation.allocator import ArrayState
from sim3d.controllers.array.pulses import start_pulse, time_pulse
from sim3d.dynamics.body import BODY_HEAD, Body
from sim3d.dynamics.forces import clear_outside_load
from sim3d.dynamics.free_motion import fly_free, fly_free_out_of_line
from sim3d.envs.loads import add_drawn_load, load_in_orbit
from sim3d.envs.measuring import measure
from sim3d.envs.rows import BINARY, EPISODE_HEAD, FLYING, ON_TIME, PENDING, Episode, Setup
from sim3d.propulsion.burn import burn_by
from sim3d.propulsion.faults import inject_faults
from sim3d.spatial import IDENTITY

_SINGLE_ROUNDING = 1.0 - 1e-6
"""Actions have single precision, in which a minimum on-time can come out just under itself."""
_SUPPLY_HEAD = 128
"""Bytes, which hold all of a supply that every step reads."""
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
def _queue(episode: Episode, waiting: Array, action: Array, is_sent: bool) -> int:
    """Put a control step's command in the ring `waiting`. Returns the place of the one that is now due."""
    slot = episode.steps % (episode.delay + 1)
    latest = waiting[slot]
    for i in range(len(action)):
        latest[i] = action[i] if is_sent else np.float32(0.0)
    return slot + 1 if slot < episode.delay else 0


@inline_rule
def _inject_due_faults(setup: Setup, episode: Episode, hardware: Rows, supply: ArrayState) -> None:
    if episode.steps == episode.fault_step and episode.steps > 0 and setup.own_hardware:
        inject_faults(episode.faults, episode.events, hardware, supply)


@rule
def _copy_drives(hardware: Rows, drives: Rows) -> None:
    for i in range(len(hardware)):
        unit, drive = hardware[i], drives[i]
        for k in range(6):
            drive.wrench[k] = unit.wrench[k]
        drive.min_on_time, drive.draw = unit.min_on_time, unit.draw
        drive.primary, drive.auxiliary = unit.primary, unit.auxiliary


@inline_rule
def _command(
    setup: Setup, episode: Episode, drives: Rows, firing: Rows, waiting: Array, action: Array
) -> None:
    """Begin a control step: pass the action, or the throttles allocated for it, to the thruster array."""
    dt, is_sent = setup.dt, setup.action != ON_TIME or episode.repeats == 0
    if episode.delay > 0:
        action, is_sent = waiting[_queue(episode, waiting, action, is_sent)], True
    if setup.action == ON_TIME:
        if is_sent:
            for i in range(len(drives)):
                on_time, least = min(float(action[i]), setup.longest_pulse), drives[i].min_on_time
                on_time = max(on_time, least) if on_time >= least * _SINGLE_ROUNDING else 0.0
                start_pulse(drives[i], firing[i], on_time, 1.0)
    else:
        binary = setup.action == BINARY
        for i in range(len(drives)):
            level = min(max(float(action[i]), 0.0), 1.0)
            # A comparison would compile to a branch, which random actions mispredict.
            time_pulse(drives[i], firing[i], np.rint(level) if binary else level, dt)
    episode.steps += 1
    episode.repeats += 1


@kernel
def command_one(
    setups: Rows, hardware: Rows, firing: Rows, waiting: Array, supplies: Rows, episodes: Rows, action: Array
) -> None:
    """Begin a control step of the first environment, for a `World` to finish."""
    _inject_due_faults(setups[0], episodes[0], hardware[0], supplies[0])
    _command(setups[0], episodes[0], hardware[0], firing[0], waiting[0], action)


@threaded_kernel
def advance(
    setups: Rows,
    hardware: Rows,
    drives: Rows,
    drive_versions: Rows,
    firing: Rows,
    waiting: Array,
    supplies: Rows,
    bodies: Rows,
    targets: Rows,
    episodes: Rows,
    references: Rows | None,
    states: Rows,
    shapes: tuple[Rows, Array, Rows, Array],
    due: Rows,
    actions: Array,
    outcomes: Rows,
    first: int,
    last: int,
) -> None:
    """Fly an action in each environment from `first` up to `last` that is not `due` to restart.

    One whose ships might touch stops there, with its thrust set and the outcome PENDING. Once the engine has
    finished that control step, another call takes it on.
    """
    setup: Setup = setups[0]
    for n in range(first, last):
        if due[n]:
            continue
        # A large batch does not fit the cache. These two places leave time for the next rows to arrive.
        prefetch(supplies, n + 2, _SUPPLY_HEAD)
        prefetch(episodes, n + 2, EPISODE_HEAD)
        prefetch(bodies, n + 2, BODY_HEAD)
        prefetch(targets, n + 2, BODY_HEAD)
        episode, own = episodes[n], n * setup.own_hardware
        if episode.is_loaded or references is not None:
            prefetch(episodes, n + 2)
            prefetch(bodies, n + 2)
            prefetch(targets, n + 2)
        if references is not None:
            prefetch(references, n + 2)
        if episode.delay > 0:
            prefetch(waiting, n + 2)
        units, supply, body, target = hardware[own], supplies[n], bodies[n], targets[n]
        outcomes[n] = FLYING
        while (
            episode.repeats < setup.action_repeat
            and episode.steps < setup.step_limit
            and episode.outcome == FLYING
        ):
            _inject_due_faults(setup, episode, units, supply)
            if setup.own_hardware and drive_versions[n] != supply.version:
                drive_versions[n] = supply.version
                _copy_drives(units, drives[n])
            _command(setup, episode, drives[own], firing[n], waiting[n], actions[n])
            burn_by(drives[own], units, firing[n], supply, body, setup.dt)
            if references is not None:
                load_in_orbit(setup, references[n], episode.drawn, episode.is_loaded, body, target)
            elif episode.is_loaded:
                clear_outside_load(body)
                add_drawn_load(setup, episode.drawn, body, IDENTITY)
            if not _move(setup, episode, body, target, shapes):
                outcomes[n] = PENDING
                break
        else:
            prefetch(firing, n + 2)
            if setup.own_hardware:
                prefetch(drives, n + 2)
            measure(setup, episode, (supply, body), target, references, n, states[n])


@inline_rule
def _move(
    setup: Setup, episode: Episode, body: Body, target: Body, shapes: tuple[Rows, Array, Rows, Array]
) -> bool:
    """Fly a control step. Returns False if the engine must fly its last `episode.left` seconds."""
    table, vertices, target_table, target_vertices = shapes
    left, separation = setup.dt, episode.separation
    while left > 0.0:
        if episode.engaged:
            clear = 0.0
        elif not setup.has_target or (not episode.target_moves and spend_slack(separation, body, left)):
            clear = left
        else:
            clear = time_clear(
                separation, body, table, vertices, target, target_table, target_vertices, left, 0.0
            )
        if clear < min(left, _LEAST_SLICE):
            episode.left = left
            return False
        fly_free(body, clear)
        if episode.target_moves:
            fly_free_out_of_line(target, clear)
        left -= clear
    return True
