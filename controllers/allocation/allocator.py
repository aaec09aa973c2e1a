"""Which thrusters give a wanted force and torque: the largest share of it, at the least propellant."""

from typing import Annotated

import numpy as np

from sim3d.compiled import Array, Rows, inline_rule, rule
from sim3d.controllers.allocation.basis import NOTHING, Basis, Column, Seven, plus
from sim3d.controllers.allocation.simplex import IMPOSSIBLE, solve
from sim3d.propulsion.building import wrenches
from sim3d.propulsion.rows import STUCK_ON, Hardware, Plant
from sim3d.spatial import ZERO, Vec, add, cross, scale, sub, vec

BEYOND_REACH = 1e40
"""A request this many times a direction is more than any ship can give."""
NO_STEP = 0.0
"""As `dt`, has allocation leave pulses in progress out of account."""

_WITHIN_REACH = 1.0 - 1e-8
_TIE_BREAK = 1e-7
_NEGLIGIBLE = 1e-5
"""Authority this small, beside the layout's best, is taken for rounding in the model file."""


class ArrayState(Plant):
    """A plant, with what allocation keeps from one call to the next."""

    basis: Basis
    basis_version: int
    axes: Annotated[Array, np.dtype((np.float64, (6, 6)))]  # take a wrench about the origin to a column


def lay_out(hardware: Rows, states: Rows) -> None:
    """Choose axes in which these thrusters are evenly spread, whatever the ship's size and origin."""
    states["basis"] = 0
    if len(hardware) == 0:
        states["axes"] = np.eye(6)
        return
    positions = hardware["position"]
    middle = positions.mean(axis=0)
    length = np.abs(positions - middle).max() or 1.0
    centering = np.eye(6)
    centering[3:, :3] = np.cross(middle, np.eye(3))
    centering[3:] /= length
    spread = wrenches((positions - middle) / length, hardware["direction"])
    squares, directions = np.linalg.eigh(spread.T @ spread / len(spread))
    real = squares > _NEGLIGIBLE**2 * squares[-1]
    scales = np.where(real, np.abs(squares).clip(1e-2) ** -0.5, 1.0)
    hardware["column"] = spread @ directions * scales * real
    hardware["tie_break"] = 1.0 + _TIE_BREAK * np.random.default_rng(0).random(len(hardware))
    states["axes"] = (directions * scales).T @ centering


def new_columns(thruster_count: int) -> Rows:
    """Working space for allocation: a column for each thruster, and one for the power drawn."""
    return Column.rows(thruster_count + 1)


@rule
def allocate(
    hardware: Rows,
    firing: Rows,
    state: ArrayState,
    columns: Rows,
    center: Vec,
    force: Vec,
    torque: Vec,
    main: bool,
    dt: float,
) -> float:
    """Return the share of a body-frame force, and torque about `center`, that the thrusters can give.

    `columns[i].value` becomes the thrust to ask of thruster i. One that is stuck on gets none, and the rest
    cancel it as far as they can. Of one that someone else has fired into the coming `dt`, they cancel only
    the torque.
    """
    forced_force, forced_torque = _load(hardware, firing, state, columns, center, main, dt)
    request = _in_axes(state, center, force, torque)
    base = _in_axes(state, center, scale(forced_force, -1.0), scale(forced_torque, -1.0))
    share = solve(columns, state.basis, base, request)
    if share != IMPOSSIBLE:
        return share

    # Not all of it can be canceled. A spin does the most harm, and a drift can be steered out of.
    stop_turning = _in_axes(state, center, ZERO, scale(forced_torque, -1.0))
    turning_stopped = plus(NOTHING, stop_turning, _attempt(columns, state, NOTHING, stop_turning))
    share = _attempt(columns, state, turning_stopped, request)
    _attempt(columns, state, plus(turning_stopped, request, share), plus(base, stop_turning, -1.0))
    return share


@rule
def _attempt(columns: Rows, state: ArrayState, base: Seven, goal: Seven) -> float:
    """Like `solve`, for a `base` that is within reach but for rounding. If it is not, nothing fires."""
    share = solve(columns, state.basis, plus(NOTHING, base, _WITHIN_REACH), goal)
    if share == IMPOSSIBLE:
        for i in range(len(columns)):
            columns[i].value = 0.0
    return max(share, 0.0)


@inline_rule
def greatest(
    hardware: Rows,
    firing: Rows,
    state: ArrayState,
    columns: Rows,
    center: Vec,
    force: Vec,
    torque: Vec,
    main: bool,
) -> float:
    """The greatest multiple of this force and torque that the thrusters can give, with nothing else."""
    force, torque = scale(force, BEYOND_REACH), scale(torque, BEYOND_REACH)
    return allocate(hardware, firing, state, columns, center, force, torque, main, NO_STEP) * BEYOND_REACH


@inline_rule
def throttle_of(unit: Hardware, column: Column) -> float:
    """The throttle that gives a thruster's allocated thrust."""
    return column.value / unit.available if column.value > 0.0 else 0.0


@inline_rule
def _load(
    hardware: Rows, firing: Rows, state: ArrayState, columns: Rows, center: Vec, main: bool, dt: float
) -> tuple[Vec, Vec]:
    """Fill in the columns. Returns the force and torque to cancel, from thrusters that fire regardless."""
    if state.basis_version != state.version:
        state.basis_version, state.basis.strain = state.version, 0.0
    force, torque, spare_power = ZERO, ZERO, state.power_limit
    power_matters = 1.0 if state.power_is_short else 0.0
    for i in range(len(hardware)):
        unit: Hardware = hardware[i]
        column: Column = columns[i]
        for k in range(6):
            column.entries[k] = unit.column[k]
        column.entries[6] = unit.draw_per_newton * power_matters
        column.cost = unit.cost
        column.upper = 0.0 if column.excluded | (unit.main & (not main)) else unit.available
        # What is left of a pilot's own pulse is less than the minimum, and was asked for in earlier steps.
        left = firing[i].time_left if dt > NO_STEP else 0.0
        if unit.fault == STUCK_ON or left > unit.min_on_time:
            duty = 1.0 if unit.fault == STUCK_ON else firing[i].throttle * min(left / dt, 1.0)
            push = scale(vec(unit.direction), duty * unit.available)
            force = add(force, push) if unit.fault == STUCK_ON else force
            torque = add(torque, cross(sub(vec(unit.position), center), push))
            spare_power -= duty * unit.draw
            column.upper = 0.0
    power: Column = columns[len(hardware)]
    power.entries[6] = -1.0
    power.upper = max(spare_power, 0.0) if state.power_is_short else 0.0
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
