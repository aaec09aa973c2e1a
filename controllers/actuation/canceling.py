"""Canceling a stuck thruster in every step.

Coarse pulses would shake the ship if they were carried over from step to step, so they are made exact. Within
a step, each thruster either rests or fires for at least its minimum. Which ones fire is an integer program.
It is searched depth first: a pulse that the linear program leaves too short is first stretched to its minimum
and, if that leads nowhere, left out.

Scatter in thrusters that never rest is a steady push, so what the last step missed by is asked for too. The
same thrusters are kept for as long as they will do, which keeps that push steady.
"""

from typing import NamedTuple

import numpy as np

from sim3d.binding import bound
from sim3d.compiled import Array, Rows, kernel, rule
from sim3d.controllers.actuation.minimum_impulse import impulse_of, start_burst
from sim3d.controllers.allocation.allocator import NO_STEP, Thrusters, allocate, throttle_of, thrust_of
from sim3d.controllers.array.pulses import time_pulse
from sim3d.controllers.array.thruster_array import ThrusterArray
from sim3d.controllers.navigation.model import STUCK_ON, BodyEstimate
from sim3d.spatial import ZERO, Vec, add_scaled, put, scale, sub, vec

_FREE, _STRETCHED, _LEFT_OUT = range(3)
_SOLVED, _DEAD_END = -1, -2
_TRIES, _FIRST_TRIES = 200, 5000
"""Linear programs: for one command, and to find whether the ship can be kept still at all."""
_SHARES = (1.0, 0.7, 0.5, 0.3, 0.1, 0.02, 0.0)
"""Of a command, tried in turn."""
_NUDGE = 1e-3
"""A share of the authority that is far less than one pulse."""
_TRIM_GAIN = 0.5
"""The weight of the last step's miss. The rest is that of earlier steps, which smooths a sensor's noise."""
_NEGLIGIBLE = 1e-9


class Search(NamedTuple):
    """One ship's integer program. The arrays have an entry for each thruster."""

    solver: Thrusters
    """A copy with only the thrust that is left to choose, so that none of it is stuck."""
    choices: Rows
    path: Rows
    """The thrusters that this search has chosen for, in order."""
    fixed: Array
    """The seconds that the choices fire."""
    on_times: Array
    dt: float


class Canceler:
    """Fires an array that has a thruster stuck on. It holds until the array's version changes."""

    def __init__(self, array: ThrusterArray, believed: Thrusters, authority: Array, coarse: bool) -> None:
        """`authority` is the `Actuator`'s. Exact pulses cost propellant, so only `coarse` ones are."""
        count = len(array)
        solver = believed.scratch()._replace(units=believed.units.copy())
        solver.units["fault"] = 0
        choices, path = np.zeros(count, np.int64), np.zeros(count, np.int64)
        search = Search(solver, choices, path, np.zeros(count), np.zeros(count), array.dt)
        can_give = bound(_can_give, search, believed, array.stack, then=(np.zeros(6), 0))
        keeps_still, still = coarse and can_give(np.zeros(6), _FIRST_TRIES), search.on_times.copy()
        nudges = _NUDGE * np.vstack([np.diag(authority[0]), -np.diag(authority[1])])
        self.is_exact = keeps_still and all(can_give(nudge, _TRIES) for nudge in nudges)
        """Whether each step gets just what is asked. If not, short pulses are carried over to later steps."""
        choices[:] = _FREE
        rows = search, believed, array.stack, still, np.zeros(6), self.is_exact
        self.fire = bound(_fire, *rows, then=(np.zeros(6), False))
        """Give a body-frame force and torque, or a share of it, over the coming step. The second argument is
        whether main engines may take part."""


@rule
def _relax(search: Search, ship: Thrusters, center: Vec, force: Vec, torque: Vec) -> int:
    """Solve for the on-times, ignoring the minimum where no choice has been made. Returns the thruster to
    choose for next, `_SOLVED` or `_DEAD_END`."""
    solver, choices, _, fixed, on_times, dt = search
    power = ship.states[0].power_limit
    for i in range(len(fixed)):
        unit = ship.units[i]
        fixed[i] = dt if unit.fault == STUCK_ON else unit.min_on_time * (choices[i] == _STRETCHED)
        rests = choices[i] == _LEFT_OUT or unit.min_on_time > dt
        solver.units[i].available = 0.0 if rests else unit.available * (1.0 - fixed[i] / dt)
        power -= unit.draw * fixed[i] / dt
    solver.states[0].power_limit = power
    linear, angular = impulse_of(ship, center, fixed)
    force, torque = add_scaled(force, linear, -1.0 / dt), add_scaled(torque, angular, -1.0 / dt)
    if power < 0.0 or allocate(solver, center, force, torque, False, NO_STEP) < 1.0 - _NEGLIGIBLE:
        return _DEAD_END
    nearest, nearest_share = _SOLVED, 0.0
    for i in range(len(fixed)):
        unit = ship.units[i]
        duty = thrust_of(solver, i) / (unit.available or 1.0)
        on_time = min(dt, fixed[i] + dt * duty * (duty > _NEGLIGIBLE))
        on_times[i] = 0.0 if unit.fault == STUCK_ON else on_time
        if nearest_share * unit.min_on_time < on_times[i] < unit.min_on_time:
            nearest, nearest_share = i, on_times[i] / unit.min_on_time
    return nearest


@rule
def _find(search: Search, ship: Thrusters, center: Vec, force: Vec, torque: Vec, tries: int) -> bool:
    """Look for on-times whose mean over the step is just this force and torque. Pulses that are already
    stretched stay so, unless that leads nowhere."""
    choices, path, depth = search.choices, search.path, 0
    is_afresh = True
    for i in range(len(choices)):
        choices[i] = _STRETCHED if choices[i] == _STRETCHED else _FREE
        is_afresh &= choices[i] == _FREE
    for _ in range(tries):
        short = _relax(search, ship, center, force, torque)
        if short == _SOLVED:
            return True
        if short != _DEAD_END:
            choices[short], path[depth] = _STRETCHED, short
            depth += 1
        elif not is_afresh:
            is_afresh, depth = True, 0
            for i in range(len(choices)):
                choices[i] = _FREE
        else:
            while depth > 0 and choices[path[depth - 1]] == _LEFT_OUT:
                depth -= 1
                choices[path[depth]] = _FREE
            if depth == 0:
                break
            choices[path[depth - 1]] = _LEFT_OUT
    return False


@kernel
def _can_give(search: Search, ship: Thrusters, stacks: Rows, wrench: Array, tries: int) -> bool:
    return _find(search, ship, vec(stacks[0].center), vec(wrench), vec(wrench[3:]), tries)


@rule
def _update_trim(trim: Array, ship: Thrusters, body: BodyEstimate, duties: Array) -> None:
    """Follow what the thrusters should have given in the last step, less what the ship felt, if anything."""
    if vec(body.force) == ZERO and vec(body.torque) == ZERO:
        return
    for i in range(len(duties)):
        duties[i] = ship.firing[i].duty
    force, torque = impulse_of(ship, vec(body.center), duties)
    put(trim, add_scaled(scale(vec(trim), 1.0 - _TRIM_GAIN), sub(force, vec(body.force)), _TRIM_GAIN))
    put(
        trim[3:],
        add_scaled(scale(vec(trim[3:]), 1.0 - _TRIM_GAIN), sub(torque, vec(body.torque)), _TRIM_GAIN),
    )


@kernel
def _fire(
    search: Search,
    ship: Thrusters,
    stacks: Rows,
    still: Array,
    trim: Array,
    exact: bool,
    command: Array,
    main: bool,
) -> None:
    """`still` has on-times that should leave no force or torque, for when the search finds nothing."""
    _update_trim(trim, ship, stacks[0], search.fixed)
    center, dt = vec(stacks[0].center), search.dt
    exact &= not (main and vec(command) != ZERO)
    for i in range(len(ship.units)):
        exact &= ship.firing[i].time_left == 0.0 or ship.units[i].fault == STUCK_ON
    for share in _SHARES:
        force, torque = (
            add_scaled(vec(trim), vec(command), share),
            add_scaled(vec(trim[3:]), vec(command[3:]), share),
        )
        if not exact:
            allocate(ship, center, force, torque, main, dt)
            for i in range(len(ship.units)):
                time_pulse(ship.units[i], ship.firing[i], throttle_of(ship, i), dt)
            return
        if _find(search, ship, center, force, torque, _TRIES):
            start_burst(ship, search.on_times, dt)
            return
    start_burst(ship, still, dt)
