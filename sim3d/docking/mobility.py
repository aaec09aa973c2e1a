"""How readily two ships give way to a load between their ports: acceleration over load, 6 x 6."""

from sim3d.compiled import Array, Rows, kernel, rule
from sim3d.docking.conditions import port_axes
from sim3d.dynamics.body import Body, point_motion
from sim3d.spatial import (
    X_AXIS,
    Y_AXIS,
    Z_AXIS,
    ZERO,
    Quat,
    Vec,
    add_scaled,
    compose,
    conjugate,
    cross,
    quat,
    rotate,
    sub,
    times,
    unrotate,
    vec,
)


@rule
def add_mobility(mobility: Array, body: Body, axes: Quat, point: Vec) -> None:
    """Add a body's acceleration at a world point for a unit load there, in each of six axes."""
    turn = compose(conjugate(quat(body.orientation)), axes)
    arm = unrotate(axes, sub(point, vec(body.position)))
    for i in range(6):
        unit = (X_AXIS, Y_AXIS, Z_AXIS)[i % 3]
        force, torque = (unit, cross(arm, unit)) if i < 3 else (ZERO, unit)
        spin_up = unrotate(turn, times(body.inverse_inertia, rotate(turn, torque)))
        response = add_scaled(cross(spin_up, arm), force, 1.0 / body.mass) + spin_up
        for j in range(6):
            mobility[i, j] += response[j]


@kernel
def add_port_mobility(mobility: Array, bodies: Rows, frames: Rows, facing: Quat) -> None:
    """`add_mobility` at a port's mating point, in its axes turned by `facing`."""
    point = point_motion(bodies[0], vec(frames[0].point))[0]
    add_mobility(mobility, bodies[0], compose(port_axes(bodies[0], frames[0]), facing), point)
