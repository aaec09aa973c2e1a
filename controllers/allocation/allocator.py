"""Which thrusters give a wanted force and torque: the largest share of it, at the least propellant.

With w_i the wrench (force and torque) of one newton from thruster i, it solves two linear programs in turn:

    maximize s <= 1,  then minimize sum(cost_i x_i),
    subject to sum(w_i x_i) = s * request,  0 <= x_i <= available_i,  and the power limit.

It gives up the last hair of s, at most 1e-4 of it, where that saves 300 times as much of the cost.
"""

from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim3d.compiled import Array, Rows, inline_rule, rule
from sim3d.controllers.allocation.basis import (
    NOTHING,
    Basis,
    Block,
    Seven,
    fill,
    marginal_cost,
    new_blocks,
    place,
    plus,
)
from sim3d.controllers.allocation.simplex import IMPOSSIBLE, solve
from sim3d.controllers.navigation.model import STUCK_ON, SupplyEstimate, ThrusterEstimate, wrenches
from sim3d.lanes import LANES, filled, multiply_add, read, total, write
from sim3d.spatial import ZERO, Vec, add, cross, scale, sub, vec

NO_STEP = 0.0
"""As `dt`, has allocation leave pulses in progress out of account."""

_WITHIN_REACH = 1.0 - 1e-8
"""Shrinks a wrench on the edge of what can be given, so that rounding cannot put it outside."""
_TIE_BREAK = 1e-7
"""Costs are raised by up to this share, so that one of many equally cheap answers is always the cheapest."""
_MAX_ELASTICITY, _SACRIFICES = 300.0, (1e-6, 1e-5, 1e-4)
"""While the cost rises this many times as fast as the share, these parts of the share are given up in turn. A
nozzle that is a hair out of square adds a hair to a push across it, for its whole flow and that of
another."""
_NEGLIGIBLE = 1e-5
"""Authority this small, beside the layout's best, is taken for rounding in the model file."""


class ArrayState(SupplyEstimate):
    """The thrusters' supplies, with what allocation keeps from one call to the next."""

    basis: Basis
    basis_version: int
    axes: Annotated[Array, np.dtype((np.float64, (6, 6)))]  # take a wrench about the origin to a column


class Thrusters(NamedTuple):
    """One ship's n thrusters, as the allocator believes them to be."""

    units: Rows
    """n `ThrusterEstimate` rows."""
    firing: Rows
    """n rows of pulses in progress."""
    states: Rows
    """One `ArrayState` row."""
    columns: Rows
    """From `new_columns`. The answer is left here, so each thread needs a copy of its own."""

    def scratch(self) -> "Thrusters":
        """The same thrusters with a solver of their own, for questions that must not disturb the flight."""
        return Thrusters(self.units, self.firing, self.states.copy(), self.columns.copy())


def new_columns(units: Rows, states: Rows) -> Rows:
    """The linear program's variables: one for each thruster, and one for the power drawn.

    It sets the state's `axes` to ones in which the thrusters' wrenches are evenly spread, so that the program
    is well scaled whatever the ship's size and origin.
    """
    columns = new_blocks(len(units) + 1)
    columns["allowed"] = 1.0
    states["basis"], states["axes"] = 0, np.eye(6)
    if len(units) == 0:
        return columns
    positions = units["position"]
    middle = positions.mean(axis=0)
    length = np.abs(positions - middle).max() or 1.0
    centering = np.eye(6)
    centering[3:, :3] = np.cross(middle, np.eye(3))
    centering[3:] /= length
    spread = wrenches((positions - middle) / length, units["direction"])
    squares, directions = np.linalg.eigh(spread.T @ spread / len(spread))
    real = squares > _NEGLIGIBLE**2 * squares[-1]
    scales = np.where(real, np.abs(squares).clip(1e-2) ** -0.5, 1.0)
    for row, entries in enumerate((spread @ directions * scales * real).T):
        fill(columns["entries"][:, row], entries)
    fill(columns["tie_break"], 1.0 + _TIE_BREAK * np.random.default_rng(0).random(len(units)))
    states["axes"] = (directions * scales).T @ centering
    return columns


def use_only(thrusters: Thrusters, marked: NDArray[np.bool_]) -> None:
    """Have the allocations from now on do without the other thrusters."""
    fill(thrusters.columns["allowed"], marked)


@rule
def allocate(thrusters: Thrusters, center: Vec, force: Vec, torque: Vec, main: bool, dt: float) -> float:
    """Return the share of a body-frame force (N), and torque about `center` (N m), that can be given.

    `throttle_of` then reads the answer. Main engines take part if `main` is set. A thruster that is stuck on
    is asked for nothing, and the rest cancel it as far as they can. Of one that someone else has fired into
    the coming `dt` seconds, they cancel only the torque.
    """
    state = thrusters.states[0]
    # The last block may hold nothing but the power drawn.
    columns = thrusters.columns[: (len(thrusters.units) + state.power_is_short + LANES - 1) // LANES]
    forced_force, forced_torque = _set_bounds(thrusters, center, main, dt)
    request = _in_axes(state, center, force, torque)
    base = _in_axes(state, center, scale(forced_force, -1.0), scale(forced_torque, -1.0))
    share = solve(columns, state.basis, base, request)
    if share != IMPOSSIBLE:
        return _eased(columns, state, base, request, share)

    # Not all of it can be canceled. A spin does the most harm, and a drift can be steered out of.
    stop_turning = _in_axes(state, center, ZERO, scale(forced_torque, -1.0))
    turning_stopped = plus(NOTHING, stop_turning, _attempt(columns, state, NOTHING, stop_turning))
    share = _attempt(columns, state, turning_stopped, request)
    _attempt(columns, state, plus(turning_stopped, request, share), plus(base, stop_turning, -1.0))
    return share


@inline_rule
def _eased(columns: Rows, state: ArrayState, base: Seven, request: Seven, share: float) -> float:
    """Give up the last hair of a `share`, where that is out of all proportion costly."""
    eased, full_cost = share, _cost(columns)
    for sacrifice in _SACRIFICES:
        if eased * marginal_cost(columns, state.basis, request) <= _MAX_ELASTICITY * _cost(columns):
            break
        eased = share * (1.0 - sacrifice)
        eased *= _attempt(columns, state, base, plus(NOTHING, request, eased))
    if eased == share or (full_cost - _cost(columns)) * share > _MAX_ELASTICITY * (share - eased) * full_cost:
        return eased
    return _attempt(columns, state, base, request)


@inline_rule
def _cost(columns: Rows) -> float:
    cost = filled(0.0)
    for j in range(len(columns)):
        cost = multiply_add(read(columns[j].cost), read(columns[j].value), cost)
    return float(total(cost))


@rule
def _attempt(columns: Rows, state: ArrayState, base: Seven, goal: Seven) -> float:
    """Like `solve`, for a `base` that is within reach but for rounding. If it is not, nothing fires."""
    share = solve(columns, state.basis, plus(NOTHING, base, _WITHIN_REACH), goal)
    if share == IMPOSSIBLE:
        for j in range(len(columns)):
            write(columns[j].value, 0.0)
    return max(share, 0.0)


@inline_rule
def throttle_of(thrusters: Thrusters, index: int) -> float:
    """The throttle, from 0 to 1, that the last allocation asks of one thruster."""
    return thrust_of(thrusters, index) / float(thrusters.units[index].available or 1.0)


@inline_rule
def thrust_of(thrusters: Thrusters, index: int) -> float:
    """The newtons that the last allocation asks of one thruster."""
    j, i = place(index)
    return float(thrusters.columns[j].value[i])


@inline_rule
def cost_of(thrusters: Thrusters, index: int) -> float:
    """What the last allocation charged for each newton from one thruster."""
    j, i = place(index)
    return float(thrusters.columns[j].cost[i])


@inline_rule
def _set_bounds(thrusters: Thrusters, center: Vec, main: bool, dt: float) -> tuple[Vec, Vec]:
    """Give the columns their present costs and bounds. Returns the force and torque to cancel, from
    thrusters that fire regardless."""
    units, firing, states, columns = thrusters
    state: ArrayState = states[0]
    if state.basis_version != state.version:
        state.basis_version, state.basis.error_growth = state.version, 0.0
    force, torque, spare_power = ZERO, ZERO, state.power_limit
    power_matters = 1.0 if state.power_is_short else 0.0
    for index in range(len(units)):
        unit: ThrusterEstimate = units[index]
        j, i = place(index)
        block: Block = columns[j]
        block.entries[6, i] = unit.draw_per_newton * power_matters
        block.cost[i] = unit.cost * block.tie_break[i]
        block.upper[i] = 0.0 if unit.main & (not main) else unit.available * block.allowed[i]
        # What is left of a pilot's own pulse is less than the minimum, and was asked for in earlier steps.
        left = firing[index].time_left if dt > NO_STEP else 0.0
        if unit.fault == STUCK_ON or left > unit.min_on_time:
            duty = 1.0 if unit.fault == STUCK_ON else firing[index].throttle * min(left / dt, 1.0)
            push = scale(vec(unit.direction), duty * unit.available)
            force = add(force, push) if unit.fault == STUCK_ON else force
            torque = add(torque, cross(sub(vec(unit.position), center), push))
            spare_power -= duty * unit.draw
            block.upper[i] = 0.0
    j, i = place(len(units))
    columns[j].entries[6, i] = -1.0
    columns[j].upper[i] = max(spare_power, 0.0) if state.power_is_short else 0.0
    return force, torque


@inline_rule
def _along(axis: Array, force: Vec, moment: Vec) -> float:
    return float(
        (axis[0] * force[0] + axis[1] * force[1] + axis[2] * force[2])
        + (axis[3] * moment[0] + axis[4] * moment[1] + axis[5] * moment[2])
    )


@rule
def _in_axes(state: ArrayState, center: Vec, force: Vec, torque: Vec) -> Seven:
    axes, moment = state.axes, add(torque, cross(center, force))
    return (
        _along(axes[0], force, moment),
        _along(axes[1], force, moment),
        _along(axes[2], force, moment),
        _along(axes[3], force, moment),
        _along(axes[4], force, moment),
        _along(axes[5], force, moment),
        0.0,
    )
