"""A body's twin in the engine, and the correction that makes the engine's first-order step come out true.

The engine moves a body at one velocity for a whole step. We hand it the velocity that is the true mean over
the step, read back where it went, and add whatever contact did to that velocity.
"""

import math

import numpy as np

from sim3d.compiled import Floats3, Floats3x3, Floats4, Record, Rows, bound, inline_rule, kernel
from sim3d.physics.body import Body, free_motion, set_angular_momentum, steps_for_spin
from sim3d.spatial import (
    IDENTITY,
    ZERO,
    Quat,
    Vec,
    add,
    add_scaled,
    compose,
    conjugate,
    cross,
    dot,
    from_matrix,
    norm,
    normalized,
    put,
    quat,
    rotate,
    scale,
    sub,
    unrotate,
    vec,
)

_MASS_TOLERANCE = 1e-3
"""The share by which a body's mass properties may change before the engine is told."""


class TwinRow(Record):
    """What the engine holds for a body, and the step that is under way."""

    mass: float
    center: Floats3
    inertia: Floats3x3
    axes: Floats4  # the principal frame, in the body frame
    moments: Floats3
    position: Floats3
    orientation: Floats4  # of the body frame
    mean_velocity: Floats3
    mean_rate: Floats3
    velocity_gain: Floats3
    momentum_gain: Floats3


@inline_rule
def _principal_momentum(twin: TwinRow, rate: Vec) -> Vec:
    return twin.moments[0] * rate[0], twin.moments[1] * rate[1], twin.moments[2] * rate[2]


@kernel
def _aim(bodies: Rows, twins: Rows, dt: float) -> tuple[Vec, Vec] | None:
    body: Body = bodies[0]
    twin: TwinRow = twins[0]
    q = quat(body.orientation)
    if (
        vec(body.position) != vec(twin.position)
        or q != quat(twin.orientation)
        or steps_for_spin(body, dt) > 1
    ):
        return None
    turn, velocity_gain, momentum_gain = free_motion(body, dt)
    velocity, rate = add_scaled(vec(body.velocity), velocity_gain, 0.5), scale(turn, 1.0 / dt)
    put(twin.mean_velocity, velocity)
    put(twin.mean_rate, rotate(q, rate))
    put(twin.velocity_gain, velocity_gain)
    put(twin.momentum_gain, momentum_gain)

    # The engine adds its gyroscopic term first, so find the rate from which that leads to the mean rate.
    start = wanted = unrotate(quat(twin.axes), rate)
    factors = dt / twin.moments[0], dt / twin.moments[1], dt / twin.moments[2]
    for _ in range(20):
        term = cross(start, _principal_momentum(twin, start))
        better = add(wanted, (term[0] * factors[0], term[1] * factors[1], term[2] * factors[2]))
        change, start = sub(better, start), better
        if dot(change, change) <= 1e-22 * dot(wanted, wanted):
            break
    return velocity, rotate(q, rotate(quat(twin.axes), start))


@inline_rule
def _arrive(body: Body, twin: TwinRow, position: Vec, principal: Quat, kick: Vec, spin_kick: Vec) -> None:
    q, old = normalized(compose(principal, conjugate(quat(twin.axes)))), quat(body.orientation)
    sign = math.copysign(1.0, q[0] * old[0] + q[1] * old[1] + q[2] * old[2] + q[3] * old[3])
    for i in range(4):
        body.orientation[i] = twin.orientation[i] = q[i] * sign
    put(body.position, position)
    put(twin.position, position)
    put(body.velocity, add(vec(body.velocity), add(vec(twin.velocity_gain), kick)))
    set_angular_momentum(body, add(vec(body.angular_momentum), add(vec(twin.momentum_gain), spin_kick)))


@kernel
def _follow(bodies: Rows, twins: Rows, pose: tuple[Vec, Quat]) -> None:
    _arrive(bodies[0], twins[0], pose[0], pose[1], ZERO, ZERO)


@kernel
def _follow_contact(bodies: Rows, twins: Rows, pose: tuple[Vec, Quat], motion: tuple[Vec, Vec]) -> None:
    body: Body = bodies[0]
    twin: TwinRow = twins[0]
    principal = compose(quat(body.orientation), quat(twin.axes))
    kick = scale(sub(motion[0], vec(twin.mean_velocity)), twin.mass / body.mass)
    spin_kick = _principal_momentum(twin, unrotate(principal, sub(motion[1], vec(twin.mean_rate))))
    _arrive(body, twin, pose[0], pose[1], kick, rotate(principal, spin_kick))


@kernel
def _pose(bodies: Rows, twins: Rows) -> tuple[Vec, Quat]:
    body: Body = bodies[0]
    twin: TwinRow = twins[0]
    put(twin.position, vec(body.position))
    put(twin.orientation, quat(body.orientation))
    return vec(body.position), compose(quat(body.orientation), quat(twin.axes))


@kernel
def fits(bodies: Rows, twins: Rows) -> bool:
    """Whether the mass properties in a twin's row are still those of the body."""
    body: Body = bodies[0]
    twin: TwinRow = twins[0]
    error = 0.0
    for i in range(3):
        error = max(error, norm(sub(vec(body.inertia[i]), vec(twin.inertia[i]))) / body.inertia[i, i])
    gyration = math.sqrt(twin.moments[0] / body.mass)
    shift = norm(sub(vec(body.center), vec(twin.center)))
    return max(error, abs(twin.mass / body.mass - 1.0)) < _MASS_TOLERANCE and shift <= 1e-4 * gyration


@kernel
def spin_steps(bodies: Rows, dt: float) -> int:
    """`steps_for_spin` of a one-row body."""
    return steps_for_spin(bodies[0], dt)


def twin_row(body: Rows) -> Rows:
    """A row for the engine's copy of a one-row body's present mass properties. It is not placed yet."""
    row = TwinRow.rows(1)
    for name in ("mass", "center", "inertia"):
        row[name] = body[name]
    row["moments"], axes = np.linalg.eigh(body["inertia"][0])
    row["axes"] = from_matrix(axes * np.sign(np.linalg.det(axes)))
    return row


class Twin:
    """The engine's body number `handle`, which stands for `body`.

    `aim(dt)` gives the linear and angular velocity to hand to the engine, or None if the twin is out of
    place or spins too fast for `dt`. `follow` takes the engine's pose after the step and, if the twin is
    `touchable`, its velocities. `pose()` says where to place the twin.
    """

    __slots__ = ("aim", "body", "follow", "handle", "pose", "row")

    def __init__(self, handle: int, body: Rows, row: Rows, touchable: bool = False) -> None:
        self.handle, self.body, self.row = handle, body, row
        pose = (ZERO, IDENTITY)
        self.aim = bound(_aim, body, row, then=(0.1,))
        self.pose = bound(_pose, body, row)
        if touchable:
            self.follow = bound(_follow_contact, body, row, then=(pose, (ZERO, ZERO)))
        else:
            self.follow = bound(_follow, body, row, then=(pose,))
