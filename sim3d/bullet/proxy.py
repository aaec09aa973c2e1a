"""A body's proxy in the engine, and the correction that makes the engine's first-order step come out true.

The engine moves a body at one velocity for a whole step. We hand it the velocity that is the true mean over
the step, read back where it went, and add whatever contact did to that velocity.
"""

import math

import numpy as np

from sim3d.binding import bound
from sim3d.compiled import Floats3, Floats3x3, Floats4, Record, Rows, inline_rule, kernel, rule
from sim3d.dynamics.body import Body, free_motion, set_angular_momentum, steps_for_spin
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


class ProxyRow(Record):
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
def _principal_momentum(proxy: ProxyRow, rate: Vec) -> Vec:
    return proxy.moments[0] * rate[0], proxy.moments[1] * rate[1], proxy.moments[2] * rate[2]


@rule
def _aim(body: Body, proxy: ProxyRow, dt: float) -> tuple[Vec, Vec]:
    q = quat(body.orientation)
    turn, velocity_gain, momentum_gain = free_motion(body, dt)
    velocity, rate = add_scaled(vec(body.velocity), velocity_gain, 0.5), scale(turn, 1.0 / dt)
    put(proxy.mean_velocity, velocity)
    put(proxy.mean_rate, rotate(q, rate))
    put(proxy.velocity_gain, velocity_gain)
    put(proxy.momentum_gain, momentum_gain)

    # The engine adds its gyroscopic term first, so find the rate from which that leads to the mean rate.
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
def _aim_if_ready(bodies: Rows, proxies: Rows, dt: float) -> tuple[Vec, Vec] | None:
    body: Body = bodies[0]
    proxy: ProxyRow = proxies[0]
    in_place = vec(body.position) == vec(proxy.position) and quat(body.orientation) == quat(proxy.orientation)
    return _aim(body, proxy, dt) if in_place and steps_for_spin(body, dt) == 1 else None


@kernel
def _aim_now(bodies: Rows, proxies: Rows, dt: float) -> tuple[Vec, Vec]:
    return _aim(bodies[0], proxies[0], dt)


@inline_rule
def _arrive(body: Body, proxy: ProxyRow, position: Vec, principal: Quat, kick: Vec, spin_kick: Vec) -> None:
    q, old = normalized(compose(principal, conjugate(quat(proxy.axes)))), quat(body.orientation)
    sign = math.copysign(1.0, q[0] * old[0] + q[1] * old[1] + q[2] * old[2] + q[3] * old[3])
    for i in range(4):
        body.orientation[i] = proxy.orientation[i] = q[i] * sign
    put(body.position, position)
    put(proxy.position, position)
    put(body.velocity, add(vec(body.velocity), add(vec(proxy.velocity_gain), kick)))
    set_angular_momentum(body, add(vec(body.angular_momentum), add(vec(proxy.momentum_gain), spin_kick)))


@kernel
def _follow(bodies: Rows, proxies: Rows, pose: tuple[Vec, Quat]) -> None:
    _arrive(bodies[0], proxies[0], pose[0], pose[1], ZERO, ZERO)


@kernel
def _follow_contact(bodies: Rows, proxies: Rows, pose: tuple[Vec, Quat], motion: tuple[Vec, Vec]) -> None:
    body: Body = bodies[0]
    proxy: ProxyRow = proxies[0]
    principal = compose(quat(body.orientation), quat(proxy.axes))
    kick = scale(sub(motion[0], vec(proxy.mean_velocity)), proxy.mass / body.mass)
    spin_kick = _principal_momentum(proxy, unrotate(principal, sub(motion[1], vec(proxy.mean_rate))))
    _arrive(body, proxy, pose[0], pose[1], kick, rotate(principal, spin_kick))


@kernel
def _pose(bodies: Rows, proxies: Rows) -> tuple[Vec, Quat]:
    body: Body = bodies[0]
    proxy: ProxyRow = proxies[0]
    put(proxy.position, vec(body.position))
    put(proxy.orientation, quat(body.orientation))
    return vec(body.position), compose(quat(body.orientation), quat(proxy.axes))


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
    """A row for the engine's copy of a one-row body's present mass properties. It is not placed yet."""
    row = ProxyRow.rows(1)
    for name in ("mass", "center", "inertia"):
        row[name] = body[name]
    row["moments"], axes = np.linalg.eigh(body["inertia"][0])
    row["axes"] = from_matrix(axes * np.sign(np.linalg.det(axes)))
    return row


class Proxy:
    """The engine's body number `handle`, which stands for `body`. `pose()` says where to place it."""

    def __init__(self, handle: int, body: Rows, row: Rows) -> None:
        self.handle, self.body, self.row = handle, body, row
        self.pose = bound(_pose, body, row)


class FreeProxy(Proxy):
    """`aim(dt)` gives the linear and angular velocity to hand to the engine, or None if the proxy is out of
    place or spins too fast for `dt`. `follow` takes the engine's pose after the step."""

    def __init__(self, handle: int, body: Rows, row: Rows) -> None:
        super().__init__(handle, body, row)
        self.aim = bound(_aim_if_ready, body, row, then=(0.1,))
        self.follow = bound(_follow, body, row, then=((ZERO, IDENTITY),))


class ContactProxy(Proxy):
    """`aim(dt)` always gives the two velocities. `follow` takes the engine's pose and its velocities."""

    def __init__(self, handle: int, body: Rows, row: Rows) -> None:
        super().__init__(handle, body, row)
        self.aim = bound(_aim_now, body, row, then=(0.1,))
        self.follow = bound(_follow_contact, body, row, then=((ZERO, IDENTITY), (ZERO, ZERO)))
