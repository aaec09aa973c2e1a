"""The soft-capture latch: it damps the motion between two ports, draws them together, and pushes them apart.

It acts by equal and opposite impulses at one point, so it keeps both momenta.
"""

import math
from typing import Annotated

import numpy as np

from sim3d.compiled import Array, Floats3, Floats4, Record, Rows, inline_rule, kernel, rule
from sim3d.docking.conditions import PortFrame, port_axes, port_offset
from sim3d.docking.loads import LoadRow, add_load
from sim3d.dynamics.body import Body, apply_impulse, point_motion
from sim3d.spatial import (
    X_AXIS,
    Y_AXIS,
    Z_AXIS,
    ZERO,
    Vec,
    add,
    add_scaled,
    compose,
    cross,
    norm,
    put,
    quat,
    rotate,
    rotation_vector,
    scale,
    sub,
    times,
    unrotate,
    vec,
)

_DAMPING_PHASE = 3.0
"""How long the latch damps before it draws, and the least time that it draws, in units of 1 / frequency."""
_DRAW_ACCELERATION = 0.005
_DRAW_SPIN_UP = math.radians(0.15)
_PEAK_CURVATURE = 10 / math.sqrt(3)
"""Of the quintic that the draw follows."""
_MAX_WINDUP = 1.0
"""m and rad. The latch pulls no harder against a jam than a spring stretched this far."""


class Latch(Record):
    """Vectors are in the target port's frame."""

    frequency: float  # rad/s, of its triple pole
    table: Annotated[Array, np.dtype((np.float64, (6, 7)))]  # scratch
    index_turn: Floats4  # undoes the roll by which a symmetric mechanism has mated
    start: Floats3
    start_turn: Floats3
    summed: Floats3
    summed_turn: Floats3
    age: float
    draw_start: float
    draw_time: float
    parting_speed: float  # above 0 while it pushes the ports apart, for `draw_time`
    arm: float  # m: where an angle counts as a distance


@rule
def _response(body: Body, point: Vec, force: Vec, torque: Vec) -> tuple[Vec, Vec]:
    """A body's acceleration at a point, and its angular acceleration, for a load there. All world frame."""
    q, arm = quat(body.orientation), sub(point, vec(body.position))
    spin_up = rotate(q, times(body.inverse_inertia, unrotate(q, add(torque, cross(arm, force)))))
    return add_scaled(cross(spin_up, arm), force, 1.0 / body.mass), spin_up


@rule
def _load_for(
    table: Array, body: Body, target: Body, point: Vec, linear: Vec, angular: Vec
) -> tuple[Vec, Vec]:
    """The force and torque between two bodies that gives these relative accelerations. All world frame."""
    for i in range(6):
        axis = (X_AXIS, Y_AXIS, Z_AXIS)[i % 3]
        force, torque = (axis, ZERO) if i < 3 else (ZERO, axis)
        own, other = _response(body, point, force, torque), _response(target, point, force, torque)
        put(table[i], add(own[0], other[0]) + add(own[1], other[1]) + ((linear + angular)[i],))
    # The matrix is symmetric and positive definite, so elimination needs no pivoting.
    for i in range(6):
        for row in range(6):
            if row != i:
                factor = table[row, i] / table[i, i]
                for column in range(7):
                    table[row, column] -= factor * table[i, column]
    for i in range(6):
        table[i, 6] /= table[i, i]
    return (table[0, 6], table[1, 6], table[2, 6]), (table[3, 6], table[4, 6], table[5, 6])


@inline_rule
def _path(latch: Latch) -> tuple[Vec, Vec]:
    """Value, rate and acceleration, for the share of the starting offset that is left and for the parting."""
    if latch.parting_speed > 0.0:
        push, time = latch.parting_speed / latch.draw_time, min(latch.age, latch.draw_time)
        gone = push * time * (latch.age - 0.5 * time)
        return X_AXIS, (gone, push * time, push if latch.age < latch.draw_time else 0.0)
    pace = 1.0 / latch.draw_time
    s = min(1.0, max(0.0, (latch.age - latch.draw_start) * pace))
    left = 1.0 - s**3 * (10.0 - 15.0 * s + 6.0 * s * s)
    return (
        left,
        -30.0 * (s * (1.0 - s)) ** 2 * pace,
        -60.0 * s * (1.0 - s) * (1.0 - 2.0 * s) * pace**2,
    ), ZERO


@inline_rule
def _servo(error: Vec, rate_error: Vec, summed: Array, frequency: float, dt: float) -> Vec:
    total = add_scaled(vec(summed), error, frequency * dt)
    put(summed, scale(total, _MAX_WINDUP / max(_MAX_WINDUP, norm(total))))
    return scale(
        add_scaled(scale(rate_error, 3.0), add_scaled(vec(summed), error, 3.0), frequency), -frequency
    )


@kernel
def work_latch(
    latches: Rows,
    bodies: Rows,
    frames: Rows,
    targets: Rows,
    target_frames: Rows,
    loads: Rows,
    row: int,
    dt: float,
) -> tuple[float, float]:
    """Act for `dt`, adding the load to `loads[row]`. Return the distance, and what is left to draw in (m)."""
    latch: Latch = latches[0]
    body: Body = bodies[0]
    target: Body = targets[0]
    frame: PortFrame = frames[0]
    position, turn, velocity, rate = port_offset(body, frame, target, target_frames[0])
    angle = rotation_vector(compose(turn, quat(latch.index_turn)))
    if latch.age == 0.0:
        put(latch.start, position)
        put(latch.start_turn, angle)
        if latch.parting_speed == 0.0:
            latch.draw_start = _DAMPING_PHASE / latch.frequency
            needed = max(norm(position) / _DRAW_ACCELERATION, norm(angle) / _DRAW_SPIN_UP)
            latch.draw_time = max(latch.draw_start, math.sqrt(_PEAK_CURVATURE * needed))

    share, parting = _path(latch)
    start, start_turn = vec(latch.start), vec(latch.start_turn)
    off = sub(position, add_scaled(scale(start, share[0]), X_AXIS, parting[0]))
    drift = sub(velocity, add_scaled(scale(start, share[1]), X_AXIS, parting[1]))
    linear = add_scaled(_servo(off, drift, latch.summed, latch.frequency, dt), start, share[2])
    linear = add_scaled(linear, X_AXIS, parting[2])
    off, drift = add_scaled(angle, start_turn, -share[0]), add_scaled(rate, start_turn, -share[1])
    angular = add_scaled(_servo(off, drift, latch.summed_turn, latch.frequency, dt), start_turn, share[2])

    axes, point = port_axes(target, target_frames[0]), point_motion(body, vec(frame.point))[0]
    force, torque = _load_for(latch.table, body, target, point, rotate(axes, linear), rotate(axes, angular))
    load: LoadRow = loads[row]
    add_load(load, target, target_frames[0], scale(force, -1.0), scale(torque, -1.0), point)
    apply_impulse(body, scale(force, dt), scale(torque, dt), point)
    apply_impulse(target, scale(force, -dt), scale(torque, -dt), point)
    latch.age += dt
    return position[0], norm(position) + norm(angle) * latch.arm if share[0] <= 0.0 else math.inf
