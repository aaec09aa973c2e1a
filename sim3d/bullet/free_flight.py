"""Steps the bodies that cannot touch anything.

pybullet moves a body at one velocity through a step. Each step, we put the body's proxy at its pose, give it
the mean velocity that `free_motion` works out, and read back where it went. These proxies have no shape,
which keeps pybullet quick, and the same inertia about every axis, so that it adds no spin of its own. They
carry nothing from one step to the next, so a copied world goes on bit for bit.
"""

from collections.abc import Collection
from typing import Any

from sim3d.binding import bound
from sim3d.bullet.client import BulletClient, get_pose, set_pose, set_velocity, step
from sim3d.collision.collider import MAX_STEPS_FOR_SPIN, Collider
from sim3d.compiled import Rows, kernel
from sim3d.dynamics.body import Body, set_angular_momentum, set_orientation
from sim3d.dynamics.free_motion import fly_free_out_of_line, free_motion, steps_for_spin
from sim3d.spatial import IDENTITY, ZERO, Quat, Vec, add, add_scaled, put, quat, rotate, scale, vec


@kernel
def _begin(bodies: Rows, dt: float) -> tuple[Vec, Quat, Vec, Vec] | None:
    """Give a body the step's momentum. Returns its proxy's pose and velocities, or None if it spins too fast.

    Of the shorter steps that a fast spin needs, pybullet takes only the last.
    """
    body: Body = bodies[0]
    left, steps = dt, steps_for_spin(body, dt)
    while steps != 1:
        if not 0 < steps <= MAX_STEPS_FOR_SPIN:
            return None
        fly_free_out_of_line(body, left / steps)
        left -= left / steps
        steps = steps_for_spin(body, left)
    turn, velocity_gain, momentum_gain = free_motion(body, left)
    q, velocity = quat(body.orientation), vec(body.velocity)
    put(body.velocity, add(velocity, velocity_gain))
    put(body.angular_momentum, add(vec(body.angular_momentum), momentum_gain))
    mean_velocity = scale(add_scaled(velocity, velocity_gain, 0.5), left / dt)
    return vec(body.position), q, mean_velocity, rotate(q, scale(turn, 1.0 / dt))


@kernel
def _finish(bodies: Rows, pose: tuple[Vec, Quat]) -> None:
    body: Body = bodies[0]
    put(body.position, pose[0])
    set_orientation(body, pose[1])
    set_angular_momentum(body, vec(body.angular_momentum))


class _Proxy:
    __slots__ = ("begin", "collider", "finish", "handle")

    def __init__(self, collider: Collider, client: BulletClient, dt: float) -> None:
        self.collider, self.handle = collider, client.add_bare_body(vec(collider.body["position"][0]))
        self.begin = bound(_begin, collider.body, dt)
        self.finish = bound(_finish, collider.body, then=((ZERO, IDENTITY),))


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
            self._proxies[collider] = _Proxy(collider, self._client, self._dt)

    def remove(self, collider: Collider) -> None:
        del self._colliders[collider]
        if self._client:
            self._client.remove(self._proxies.pop(collider).handle)
            if self._client.worn:
                self.close()

    def close(self) -> None:
        if self._client:
            self._client.close()
        self._client = None

    def advance(self, held: Collection[Collider] = ()) -> None:
        """Move every collider by one control step, except those `held`, which the contact solver moves."""
        client = (self._client or self._start()).id
        proxies: Collection[_Proxy] = self._proxies.values()
        if held:
            proxies = [proxy for proxy in proxies if proxy.collider not in held]
            if not proxies:
                return
        for proxy in proxies:
            motion = proxy.begin()
            if motion is None:
                raise proxy.collider.too_fast(self._dt)
            position, orientation, velocity, rate = motion
            set_pose(proxy.handle, position, orientation, client)
            set_velocity(proxy.handle, velocity, rate, client)
        step(client)
        for proxy in proxies:
            proxy.finish(get_pose(proxy.handle, client))

    def _start(self) -> BulletClient:
        client = self._client = BulletClient()
        client.set_step_length(self._dt)
        self._proxies = {collider: _Proxy(collider, client, self._dt) for collider in self._colliders}
        return client
