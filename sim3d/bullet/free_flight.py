"""Steps the bodies that cannot touch anything. Their proxies have no shapes, which keeps the engine quick."""

from collections.abc import Collection

from sim3d.bullet.client import BulletClient, get_pose, set_velocity, step
from sim3d.bullet.proxy import FreeProxy, fits, proxy_row
from sim3d.collision.collider import Collider
from sim3d.spatial import ZERO, Vec, vec


class FreeFlight:
    """One engine client that holds a proxy of every collider."""

    def __init__(self, dt: float) -> None:
        self._dt = dt
        self._proxies: dict[Collider, FreeProxy] = {}
        self._start_engine()

    def add(self, collider: Collider) -> None:
        handle = self._engine.add_bare_body(vec(collider.body["position"][0]))
        proxy = self._proxies[collider] = FreeProxy(handle, collider.body, proxy_row(collider.body))
        self._tell_mass(proxy)

    def remove(self, collider: Collider) -> None:
        self._engine.remove(self._proxies.pop(collider).handle)
        if self._engine.worn:
            self._engine.close()
            self._start_engine()

    def close(self) -> None:
        self._engine.close()

    def advance(self) -> None:
        """Move every collider by one control step."""
        if not (self._at_full_step and self._step(self._proxies.values(), self._dt)):
            self.advance_all_but(())

    def advance_all_but(self, held: Collection[Collider]) -> None:
        """Move every collider by one control step, except those that something else moves."""
        steady: list[Collider] = []
        spinning: list[Collider] = []
        for collider in self._proxies:
            if collider not in held:
                (spinning if collider.steps_needed(self._dt) > 1 else steady).append(collider)
        if steady:
            self._stop([*held, *spinning])
            self._engine.set_step_length(self._dt)
            if not self._step([self._proxies[collider] for collider in steady], self._dt):
                steady, spinning = [], steady + spinning  # One is within rounding of the limit.
        self._at_full_step = bool(steady) and not spinning
        if spinning:
            self._stop([*held, *steady])
            self._spin(spinning)

    def _step(self, proxies: Collection[FreeProxy], dt: float) -> bool:
        """Run the engine once, unless a body spins too fast for this step."""
        client = self._client
        for proxy in proxies:
            motion = proxy.aim(dt) or self._catch_up(proxy, dt)
            if motion is None:
                return False
            set_velocity(proxy.handle, motion[0], motion[1], client)
        step(client)
        for proxy in proxies:
            proxy.follow(get_pose(proxy.handle, client))
        return True

    def _catch_up(self, proxy: FreeProxy, dt: float) -> tuple[Vec, Vec] | None:
        """Aim a proxy whose body was moved, or changed its mass, outside this engine."""
        if not fits(proxy.body, proxy.row):
            proxy.row[:] = proxy_row(proxy.body)
            self._tell_mass(proxy)
        self._engine.place(proxy.handle, *proxy.pose())
        return proxy.aim(dt)

    def _spin(self, colliders: list[Collider]) -> None:
        proxies, left = [self._proxies[collider] for collider in colliders], self._dt
        while left > 0:
            length = left / max([collider.steps_needed(left) for collider in colliders])
            self._engine.set_step_length(length)
            while not self._step(proxies, length):
                length /= 2
                self._engine.set_step_length(length)
            left -= length

    def _stop(self, colliders: list[Collider]) -> None:
        for collider in colliders:
            set_velocity(self._proxies[collider].handle, ZERO, ZERO, self._client)

    def _tell_mass(self, proxy: FreeProxy) -> None:
        self._engine.set_mass(proxy.handle, proxy.row["mass"][0], proxy.row["moments"][0])

    def _start_engine(self) -> None:
        self._engine = BulletClient()
        self._client = self._engine.client
        self._at_full_step = False
        for collider in list(self._proxies):
            self.add(collider)
