"""Pairs of colliders whose gap is tracked, and the islands that they link into."""

import functools
from dataclasses import dataclass
from itertools import product
from typing import Self

from sim3d.binding import bound
from sim3d.collision.collider import Collider, SurfaceId
from sim3d.collision.time_of_impact import Separation, pair_time_clear

MECHANISM_SPEED = 0.1
"""m/s. A docking mechanism's drive moves no ship faster than this."""
_MIN_SINK = 0.001
_SINK_PER_SIZE = 1e-4
"""Hulls may overlap by 1 mm, or by this share of the smaller one's radius, before the engine parts them."""


class Pair:
    """Two colliders, or one of the `surfaces` of each.

    `time_clear(horizon, extra_speed)` is the rule of that name in time_of_impact.py.
    """

    def __init__(self, first: Collider, second: Collider, surfaces: tuple[int, int] | None = None) -> None:
        self.colliders = first, second
        self.surfaces = ((first, surfaces[0]), (second, surfaces[1])) if surfaces else None
        shapes = [first.shape, second.shape]
        if surfaces:
            shapes = [shape.subset((index,)) for shape, index in zip(shapes, surfaces, strict=True)]
        sides = [
            (collider.body, s.table, s.vertices) for collider, s in zip(self.colliders, shapes, strict=True)
        ]
        small, large = sorted(sides, key=lambda side: side[1]["bound"][0])
        self._separation = Separation.rows(1)
        self.time_clear = bound(pair_time_clear, self._separation, *small, *large, then=(0.1, 0.0))
        self.sink = max(_MIN_SINK, _SINK_PER_SIZE * float(small[1]["bound"][0]))

    def speed(self) -> float:
        """The most (m/s) at which the gap could close, when `time_clear` was last asked."""
        speed: float = self._separation["speed"].item()
        return speed

    def is_left_to(self, joined: list[tuple[SurfaceId, SurfaceId]]) -> bool:
        """Whether one of the mechanisms between these surfaces finds this pair's contacts itself."""
        return any(head in (self.surfaces or ()) and target[0] in self.colliders for head, target in joined)

    @functools.cached_property
    def by_surface(self) -> list["Pair"]:
        """A pair for each two surfaces that have pieces."""
        choices = (
            [i for i, surface in enumerate(s.shape.surfaces) if surface.pieces] for s in self.colliders
        )
        return [Pair(*self.colliders, (first, second)) for first, second in product(*choices)]


@dataclass
class Island:
    """Solids that must be stepped together, each with those of its surfaces that might touch."""

    colliders: dict[Collider, tuple[int, ...]]
    pairs: list[Pair]

    @classmethod
    def of(
        cls,
        colliders: list[Collider],
        pairs: list[Pair],
        joined: list[tuple[SurfaceId, SurfaceId]],
        dt: float,
        kick: float,
    ) -> Self:
        """Two colliders by themselves bring only the surfaces at risk, which makes a docking much quicker."""
        if len(colliders) > 2:
            return cls(
                {collider: tuple(range(len(collider.shape.surfaces))) for collider in colliders}, pairs
            )
        pairs = [
            pair
            for pair in pairs[0].by_surface
            if not pair.is_left_to(joined) and pair.time_clear(dt, kick) < dt
        ]
        surfaces = {surface for pair in pairs for surface in pair.surfaces or ()}
        return cls(
            {s: tuple(sorted(i for collider, i in surfaces if collider is s)) or (0,) for s in colliders},
            pairs,
        )
