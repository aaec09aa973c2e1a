"""Steps the bodies that cannot touch anything.

pybullet moves a body at one velocity through a step. Each step, we put the body's proxy at its pose, give it
the mean velocity that `free_motion` works out, and read back where it went. These proxies have no shape,
which keeps pybullet quick, and the same inertia about every axis, so that it adds no spin of its own. They
carry nothing from one step to the next, so a copied world goes on bit for bit.
"""

from collections.abc import Callable, Collection
from typing import Any, TypeAlias

from sim3d.binding import bound
from sim3d.bullet.client import BulletClient, get_pose, set_pose, set_velocity, step
from sim3d.collision.collider import MAX_STEPS_FOR_SPIN, Collider
from sim3d.compiled import Rows, kernel
from sim3d.dynamics.body import Body, set_angular_momentum, set_orientation
from sim3d.dynamics.free_motion import fly_free_out_of_line, free_motion, steps_for_spin
from sim3d.spatial import IDENTITY, ZERO, Quat, Vec, add, add_scaled, put, quat, rotate, scale, vec


@kernel
def _begin(bodies: Rows, dt: float) -> tuple[Vec, Quat, Vec, Vec] | None:
    """Give a body the step's momentum. Returns its proxy's pose and velocities.

    Returns None if the body stays at rest. Of the shorter steps that a fast spin needs, pybullet takes only
    the last.
    """
    body: Body = bodies[0]
    left, steps = dt, steps_for_spin(body, dt)
    while steps != 1:
        if not 0 < steps <= MAX_STEPS_FOR_SPIN:
            raise OverflowError
        fly_free_out_of_line(body, left / steps)
        left -= left / steps
        steps = steps_for_spin(body, left)
    turn, velocity_gain, momentum_gain = free_motion(body, left)
    q, velocity = quat(body.orientation), vec(body.velocity)
    put(body.velocity, add(velocity, velocity_gain))
    put(body.angular_momentum, add(vec(body.angular_momentum), momentum_gain))
    mean_velocity = scale(add_scaled(velocity, velocity_gain, 0.5), left / dt)
    if mean_velocity == ZERO and turn == ZERO and momentum_gain == ZERO:
        return None
    return vec(body.position), q, mean_velocity, rotate(q, scale(turn, 1.0 / dt))


@kernel
def _finish(bodies: Rows, pose: tuple[Vec, Quat]) -> None:
    body: Body = bodies[0]
    put(body.position, pose[0])
    set_orientation(body, pose[1])
    set_angular_momentum(body, vec(body.angular_momentum))


_Proxy: TypeAlias = tuple[Collider, int, Callable[[], Any], Callable[[tuple[Vec, Quat]], None]]
"""A collider, its body's number in pybullet, and its `_begin` and `_finish`. A tuple is quickest."""


def _new_proxy(collider: Collider, client: BulletClient, dt: float) -> _Proxy:
    body = collider.body
    handle = client.add_bare_body(vec(body["position"][0]))
    return collider, handle, bound(_begin, body, dt), bound(_finish, body, then=((ZERO, IDENTITY),))


class FreeFlight:
    """One pybullet client that holds a proxy of every collider. It starts at the first step."""

    def __init__(self, dt: float) -> None:
        self._dt = dt
        self._colliders: dict[Collider, None] = {}
        self._proxies: dict[Collider, _Proxy] = {}
        self._client: BulletClient | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_proxies": {}, "_client": None}

    def add(self, collider: Collider) -> None:
        self._colliders[collider] = None
        if self._client:
            self._proxies[collider] = _new_proxy(collider, self._client, self._dt)

    def remove(self, collider: Collider) -> None:
        del self._colliders[collider]
        if self._client:
            _, handle, *_ = self._proxies.pop(collider)
            self._client.remove(handle)
            if self._client.worn:
                self.close()

    def close(self) -> None:
        if self._client:
            self._client.close()
        self._client = None

    def advance(self, held: Collection[Collider] = ()) -> None:
        """Move every collider by one control step, except those `held`, which the contact solver moves."""
        client = (self._client or self._start()).id
        moving = []
        for proxy in self._proxies.values():
            collider, handle, begin, _ = proxy
            if held and collider in held:
                continue
            try:
                motion = begin()
            except OverflowError:
                raise collider.divergence(self._dt) from None
            if motion:
                position, orientation, velocity, rate = motion
                set_pose(handle, position, orientation, client)
                set_velocity(handle, velocity, rate, client)
                moving.append(proxy)  # New tuples would set the garbage collector going.
        if moving:
            step(client)
        for _, handle, _, finish in moving:
            finish(get_pose(handle, client))

    def _start(self) -> BulletClient:
        client = self._client = BulletClient()
        client.set_step_length(self._dt)
        self._proxies = {collider: _new_proxy(collider, client, self._dt) for collider in self._colliders}
        return client
