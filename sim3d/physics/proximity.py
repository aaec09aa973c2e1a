"""Finds the groups of solids that might touch within a step."""

from collections.abc import Callable
from functools import partial
from itertools import combinations

import numpy as np

from sim3d.compiled import Floats3, Record, Rows, bound, kernel
from sim3d.physics.body import Body
from sim3d.physics.gap import OVERLAP, gap_between
from sim3d.physics.island import Island, Pair
from sim3d.physics.solid import Solid
from sim3d.physics.touch import Place
from sim3d.physics.watch import reach_of
from sim3d.spatial import norm, put, sub, vec

_FEW = 3
"""Up to this many solids, watching every pair is quicker than sorting."""
_KICK = 3.0
"""A collision gives no point of a body more than this many times the closing speed."""


class Ball(Record):
    """Holds a solid throughout a step, as long as it moves with the solid's starting velocity."""

    center: Floats3
    velocity: Floats3
    radius: float


@kernel
def _enclose(bodies: Rows, table: Rows, dt: float, balls: Rows, index: int) -> None:
    body: Body = bodies[0]
    ball: Ball = balls[index]
    put(ball.center, vec(body.position))
    put(ball.velocity, vec(body.velocity))
    ball.radius = reach_of(body, table[0]) + norm(vec(body.force)) / body.mass * dt * dt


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


class Proximity:
    """Watches the gaps between solids."""

    def __init__(self, dt: float) -> None:
        self._dt = dt
        self.solids: list[Solid] = []
        self._enclosers: list[Callable[..., None]] = []
        self._balls = Ball.rows(8)
        self._found = np.empty((64, 2), dtype=np.int64)
        self._pairs: dict[tuple[Solid, Solid], Pair] = {}
        self._few_pairs: list[Pair] | None = []
        self._moved: list[Solid] | None = None
        """Between steps, the solids whose balls are out of date. None is all of them."""

    def add(self, solid: Solid) -> None:
        if len(self.solids) == len(self._balls):
            self._balls = np.concatenate([self._balls, self._balls]).view(Ball.row_type())
        self.solids.append(solid)
        self._enclosers.append(
            bound(_enclose, solid.body, solid.shape.table, self._dt, then=(self._balls, 0))
        )
        self._list_few_pairs()
        if self._moved is not None:
            self._moved.append(solid)

    def remove(self, solid: Solid) -> None:
        index = self.solids.index(solid)
        del self.solids[index], self._enclosers[index]
        self._moved = None
        self._list_few_pairs()

    def overlapping(self, solid: Solid) -> Solid | None:
        """Another solid that this one overlaps, if there is one. Ask whenever one is placed by hand."""
        if not self.solids:
            return None
        if self._moved is None or self._few_pairs is not None:
            self._enclose_all()
        else:
            for index in map(self.solids.index, self._moved):
                self._enclosers[index](self._balls, index)
        self._moved = [solid] if solid in self.solids else []
        balls = self._balls[: len(self.solids)]
        own = Ball.rows(1)
        _enclose(solid.body, solid.shape.table, self._dt, own, 0)
        apart = np.linalg.norm(balls["center"] - own["center"], axis=1) - balls["radius"] - own["radius"]
        for other in (self.solids[index] for index in np.flatnonzero(apart < 0)):
            if other is not solid and gap_between(solid.body, solid.shape, other.body, other.shape) < OVERLAP:
                return other
        return None

    def at_risk(self) -> list[Pair]:
        """The pairs that might touch in the coming step."""
        dt, risky, self._moved = self._dt, [], None
        for pair in self._near(0.0) if self._few_pairs is None else self._few_pairs:
            if pair.time_clear(dt, 0.0) < dt:
                risky.append(pair)
        return risky

    def islands(self, risky: list[Pair], joined: list[tuple[Place, Place]]) -> list[Island]:
        """Group the pairs at risk, and the `joined` ones, with all that they might be knocked into."""
        seeds = dict.fromkeys([*risky, *(self.pair(a[0], b[0]) for a, b in joined)])
        kick = _KICK * max(pair.speed() for pair in seeds)
        near = self._near(kick * self._dt) if self._few_pairs is None else self._few_pairs
        links: dict[Solid, list[Pair]] = {}
        for pair in dict.fromkeys([*seeds, *near]):
            if pair in seeds or pair.time_clear(self._dt, kick) < self._dt:
                for solid in pair.solids:
                    links.setdefault(solid, []).append(pair)
        islands = []
        for seed in seeds:
            if seed.solids[0] in links:
                solids = [seed.solids[0]]
                pairs: dict[Pair, None] = {}
                for solid in solids:
                    for pair in links.pop(solid):
                        pairs[pair] = None
                        solids += [other for other in pair.solids if other not in solids]
                islands.append(Island.of(solids, list(pairs), joined, self._dt, kick))
        return islands

    def pair(self, first: Solid, second: Solid) -> Pair:
        """The watch on two solids' gap."""
        pair = self._pairs.get((first, second)) or self._pairs.get((second, first))
        if pair is None:
            pair = self._pairs[first, second] = Pair(first, second)
        return pair

    def _list_few_pairs(self) -> None:
        self._pairs = {}
        few = len(self.solids) <= _FEW
        self._few_pairs = [self.pair(*solids) for solids in combinations(self.solids, 2)] if few else None

    def _enclose_all(self) -> Rows:
        balls = self._balls
        for index, enclose in enumerate(self._enclosers):
            enclose(balls, index)
        return balls[: len(self.solids)]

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
        return [self.pair(self.solids[i], self.solids[j]) for i, j in self._found[:count].tolist()]
