"""A body's proxy in the contact scene, and the correction that makes pybullet's first-order step come true.

pybullet moves a body at one velocity for a whole step. We hand it the velocity that is the true mean over
the step, read back where it went, and add whatever contact did to that velocity.
"""

import math

import numpy as np

from sim3d.binding import bound
from sim3d.compiled import Floats3, Floats3x3, Floats4, Record, Rows, inline_rule, kernel
from sim3d.dynamics.body import Body, set_angular_momentum, set_orientation
from sim3d.dynamics.free_motion import free_motion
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
    put,
    quat,
    rotate,
    scale,
    sub,
    unrotate,
    vec,
)

_MASS_TOLERANCE = 1e-3
"""The share by which a body's mass properties may change before pybullet is told."""


class ProxyRow(Record):
    """The mass properties that pybullet holds for a body, and the step that is under way."""

    mass: float
    center: Floats3
    inertia: Floats3x3
    axes: Floats4  # the principal frame, in the body frame
    moments: Floats3
    mean_velocity: Floats3
    mean_rate: Floats3
    velocity_gain: Floats3
    momentum_gain: Floats3


@inline_rule
def _principal_momentum(proxy: ProxyRow, rate: Vec) -> Vec:
    return proxy.moments[0] * rate[0], proxy.moments[1] * rate[1], proxy.moments[2] * rate[2]


@kernel
def _begin(bodies: Rows, proxies: Rows, dt: float) -> tuple[Vec, Vec]:
    body: Body = bodies[0]
    proxy: ProxyRow = proxies[0]
    q = quat(body.orientation)
    turn, velocity_gain, momentum_gain = free_motion(body, dt)
    velocity, rate = add_scaled(vec(body.velocity), velocity_gain, 0.5), scale(turn, 1.0 / dt)
    put(proxy.mean_velocity, velocity)
    put(proxy.mean_rate, rotate(q, rate))
    put(proxy.velocity_gain, velocity_gain)
    put(proxy.momentum_gain, momentum_gain)

    # pybullet adds its gyroscopic term first, so find the rate from which that leads to the mean rate.
    start = wanted = unrotate(quat(proxy.axes), rate)
    factors = dt / proxy.moments[0], dt / proxy.moments[1], dt / proxy.moments[2]
    for _ in range(20):
        term = cross(start, _principal_momentum(proxy, start))
        better = add(wanted, (term[0] * factors[0], term[1] * factors[1], term[2] * factors[2]))
        change, start = sub(better, start), better
        if dot(change, change) <= 1e-22 * dot(wanted, wanted):
            break
    return velocity, rotate(q, rotate(quat(proxy.axes), start))


@kernel
def _finish(bodies: Rows, proxies: Rows, pose: tuple[Vec, Quat], motion: tuple[Vec, Vec]) -> None:
    body: Body = bodies[0]
    proxy: ProxyRow = proxies[0]
    principal = compose(quat(body.orientation), quat(proxy.axes))
    kick = scale(sub(motion[0], vec(proxy.mean_velocity)), proxy.mass / body.mass)
    spin_kick = _principal_momentum(proxy, unrotate(principal, sub(motion[1], vec(proxy.mean_rate))))
    put(body.position, pose[0])
    set_orientation(body, compose(pose[1], conjugate(quat(proxy.axes))))
    put(body.velocity, add(vec(body.velocity), add(vec(proxy.velocity_gain), kick)))
    momentum_gain = add(vec(proxy.momentum_gain), rotate(principal, spin_kick))
    set_angular_momentum(body, add(vec(body.angular_momentum), momentum_gain))


@kernel
def _pose(bodies: Rows, proxies: Rows) -> tuple[Vec, Quat]:
    return vec(bodies[0].position), compose(quat(bodies[0].orientation), quat(proxies[0].axes))


@kernel
def fits(bodies: Rows, proxies: Rows) -> bool:
    """Whether the mass properties in a proxy's row are still those of the body."""
    body: Body = bodies[0]
    proxy: ProxyRow = proxies[0]
    error = 0.0
    for i in range(3):
        error = max(error, norm(sub(vec(body.inertia[i]), vec(proxy.inertia[i]))) / body.inertia[i, i])
    gyration = math.sqrt(proxy.moments[0] / body.mass)
    shift = norm(sub(vec(body.center), vec(proxy.center)))
    return max(error, abs(proxy.mass / body.mass - 1.0)) < _MASS_TOLERANCE and shift <= 1e-4 * gyration


def proxy_row(body: Rows) -> Rows:
    """A `ProxyRow` with a one-row body's present mass properties."""
    row = ProxyRow.rows(1)
    for name in ("mass", "center", "inertia"):
        row[name] = body[name]
    row["moments"], axes = np.linalg.eigh(body["inertia"][0])
    row["axes"] = from_matrix(axes * np.sign(np.linalg.det(axes)))
    return row


class Proxy:
    """pybullet's body number `handle`, which stands for `body`.

    `pose()` says where to put it, `begin(dt)` gives the linear and angular velocity to step it with, and
    `finish(pose, velocities)` takes pybullet's result back to the body.
    """

    def __init__(self, handle: int, body: Rows, row: Rows) -> None:
        self.handle = handle
        self.pose = bound(_pose, body, row)
        self.begin = bound(_begin, body, row, then=(0.1,))
        self.finish = bound(_finish, body, row, then=((ZERO, IDENTITY), (ZERO, ZERO)))
