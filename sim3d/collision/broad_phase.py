"""Finds the groups of colliders that might touch within a step."""

from collections.abc import Callable
from functools import partial
from itertools import combinations

import numpy as np

from sim3d.binding import bound
from sim3d.collision.collider import Collider, SurfaceId
from sim3d.collision.gap import OVERLAP, gap_between
from sim3d.collision.island import MECHANISM_SPEED, Island, Pair
from sim3d.collision.time_of_impact import reach_of
from sim3d.compiled import Floats3, Record, Rows, kernel
from sim3d.dynamics.body import Body
from sim3d.dynamics.free_motion import acceleration_bounds
from sim3d.spatial import norm, put, sub, vec

_FEW = 3
"""Up to this many colliders, bounding every pair's gap is quicker than sorting."""
_KICK = 3.0
"""A collision gives no point of a body more than this many times the closing speed."""


class Ball(Record):
    """Holds a collider throughout a step, as long as it moves with the collider's starting velocity."""

    center: Floats3
    velocity: Floats3
    radius: float


@kernel
def _enclose(bodies: Rows, table: Rows, dt: float, balls: Rows, index: int) -> None:
    body: Body = bodies[0]
    ball: Ball = balls[index]
    put(ball.center, vec(body.position))
    put(ball.velocity, vec(body.velocity))
    ball.radius = reach_of(body, table[0]) + acceleration_bounds(body)[0] * dt * dt


@kernel
def _sweep(balls: Rows, order: Rows, starts: Rows, ends: Rows, dt: float, margin: float, found: Rows) -> int:
    count = 0
    for rank in range(len(order)):
        i = order[rank]
        for j in order[rank + 1 :]:
            if starts[j] > ends[i] + margin:
                break
            travel = norm(sub(vec(balls[i].velocity), vec(balls[j].velocity))) * dt + margin
            if (
                norm(sub(vec(balls[i].center), vec(balls[j].center)))
                < balls[i].radius + balls[j].radius + travel
            ):
                if count < len(found):
                    found[count, 0], found[count, 1] = min(i, j), max(i, j)
                count += 1
    return count


class BroadPhase:
    """Sorts out the few pairs whose gaps are worth bounding, by sweeping balls that hold the colliders."""

    def __init__(self, dt: float) -> None:
        self._dt = dt
        self.colliders: list[Collider] = []
        self._ball_updates: list[Callable[..., None]] = []
        self._balls = Ball.rows(8)
        self._found = np.empty((64, 2), dtype=np.int64)
        self._pairs: dict[tuple[Collider, Collider], Pair] = {}
        self._few_pairs: list[Pair] | None = []
        self._moved: list[Collider] | None = None
        """Between steps, the colliders whose balls are out of date. None is all of them."""

    def add(self, collider: Collider) -> None:
        if len(self.colliders) == len(self._balls):
            self._balls = np.concatenate([self._balls, self._balls]).view(Ball.row_type())
        self.colliders.append(collider)
        self._ball_updates.append(
            bound(_enclose, collider.body, collider.shape.table, self._dt, then=(self._balls, 0))
        )
        self._list_few_pairs()
        if self._moved is not None:
            self._moved.append(collider)

    def remove(self, collider: Collider) -> None:
        index = self.colliders.index(collider)
        del self.colliders[index], self._ball_updates[index]
        self._moved = None
        self._list_few_pairs()

    def overlapping(self, collider: Collider) -> Collider | None:
        """Another collider that this one overlaps, if there is one. Ask whenever one is placed by hand."""
        if not self.colliders:
            return None
        if self._moved is None or self._few_pairs is not None:
            self._enclose_all()
        else:
            for index in map(self.colliders.index, self._moved):
                self._ball_updates[index](self._balls, index)
        self._moved = [collider] if collider in self.colliders else []
        balls = self._balls[: len(self.colliders)]
        own = Ball.rows(1)
        _enclose(collider.body, collider.shape.table, self._dt, own, 0)
        apart = np.linalg.norm(balls["center"] - own["center"], axis=1) - balls["radius"] - own["radius"]
        for other in (self.colliders[index] for index in np.flatnonzero(apart < 0)):
            if (
                other is not collider
                and gap_between(collider.body, collider.shape, other.body, other.shape) < OVERLAP
            ):
                return other
        return None

    def at_risk(self) -> list[Pair]:
        """The pairs that might touch in the coming step."""
        dt, risky, self._moved = self._dt, [], None
        for pair in self._near(0.0) if self._few_pairs is None else self._few_pairs:
            if pair.time_clear(dt, 0.0) < dt:
                risky.append(pair)
        return risky

    def islands(
        self,
        risky: list[Pair],
        joined: list[tuple[SurfaceId, SurfaceId]],
        dt: float,
        among: list[Pair] | None,
    ) -> list[Island]:
        """Group the pairs at risk in `dt`, and the `joined` ones, with all that they might be knocked into.

        `among` holds every pair that could matter, if that is known.
        """
        seeds = dict.fromkeys([*risky, *(self.pair(a[0], b[0]) for a, b in joined)])
        kick = _KICK * max(pair.speed() for pair in seeds) + (MECHANISM_SPEED if joined else 0.0)
        near = among or (self._near(kick * dt) if self._few_pairs is None else self._few_pairs)
        links: dict[Collider, list[Pair]] = {}
        for pair in dict.fromkeys([*seeds, *near]):
            if pair in seeds or pair.time_clear(dt, kick) < dt:
                for collider in pair.colliders:
                    links.setdefault(collider, []).append(pair)
        islands = []
        for seed in seeds:
            if seed.colliders[0] in links:
                colliders = [seed.colliders[0]]
                pairs: dict[Pair, None] = {}
                for collider in colliders:
                    for pair in links.pop(collider):
                        pairs[pair] = None
                        colliders += [other for other in pair.colliders if other not in colliders]
                islands.append(Island.of(colliders, list(pairs), joined, dt, kick))
        return islands

    def pair(self, first: Collider, second: Collider) -> Pair:
        """The pair of these two, which remembers their gap."""
        pair = self._pairs.get((first, second)) or self._pairs.get((second, first))
        if pair is None:
            pair = self._pairs[first, second] = Pair(first, second)
        return pair

    def _list_few_pairs(self) -> None:
        self._pairs = {}
        few = len(self.colliders) <= _FEW
        self._few_pairs = (
            [self.pair(*colliders) for colliders in combinations(self.colliders, 2)] if few else None
        )

    def _enclose_all(self) -> Rows:
        balls = self._balls
        for index, update in enumerate(self._ball_updates):
            update(balls, index)
        return balls[: len(self.colliders)]

    def _near(self, margin: float) -> list[Pair]:
        """The pairs whose balls come within `margin`, found by sorting along the most spread-out axis."""
        balls = self._enclose_all()
        axis = np.ptp(balls["center"], axis=0).argmax()
        along, speed = balls["center"][:, axis], balls["velocity"][:, axis]
        reach = balls["radius"] + np.abs(speed - speed[0]) * self._dt
        starts = along - reach
        sweep = partial(_sweep, balls, starts.argsort(kind="stable"), starts, along + reach, self._dt, margin)
        while (count := sweep(self._found)) > len(self._found):
            self._found = np.empty((2 * count, 2), dtype=np.int64)
        if len(self._pairs) > 4 * count + 1000:
            self._pairs = {}
        return [self.pair(self.colliders[i], self.colliders[j]) for i, j in self._found[:count].tolist()]
