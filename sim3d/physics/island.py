"""Pairs of solids whose gap is watched, and the islands that they link into."""

import functools
from dataclasses import dataclass
from itertools import product
from typing import Self

from sim3d.compiled import bound
from sim3d.physics.solid import Solid
from sim3d.physics.touch import Place
from sim3d.physics.watch import Watch, pair_time_clear

_MIN_SINK = 0.001
_SINK_PER_SIZE = 1e-4
"""Hulls may overlap by 1 mm, or by this share of the smaller one's radius, before the engine parts them."""


class Pair:
    """Two solids, or one of the `surfaces` of each. See `watch.time_clear(horizon, extra_speed)`."""

    def __init__(self, first: Solid, second: Solid, surfaces: tuple[int, int] | None = None) -> None:
        self.solids = first, second
        self.places = set(zip(self.solids, surfaces, strict=True)) if surfaces else None
        shapes = [first.shape, second.shape]
        if surfaces:
            shapes = [shape.subset((index,)) for shape, index in zip(shapes, surfaces, strict=True)]
        sides = [(solid.body, s.table, s.vertices) for solid, s in zip(self.solids, shapes, strict=True)]
        small, large = sorted(sides, key=lambda side: side[1]["bound"][0])
        watch = Watch.rows(1)
        self.time_clear = bound(pair_time_clear, watch, *small, *large, then=(0.1, 0.0))
        self.speed = watch["speed"].item
        self.sink = max(_MIN_SINK, _SINK_PER_SIZE * float(small[1]["bound"][0]))

    @functools.cached_property
    def by_surface(self) -> list["Pair"]:
        """A pair for each two surfaces that have pieces."""
        choices = ([i for i, surface in enumerate(s.shape.surfaces) if surface.pieces] for s in self.solids)
        return [Pair(*self.solids, (first, second)) for first, second in product(*choices)]


@dataclass
class Island:
    """Solids that must be stepped together, each with those of its surfaces that might touch."""

    solids: dict[Solid, tuple[int, ...]]
    pairs: list[Pair]

    @classmethod
    def of(
        cls, solids: list[Solid], pairs: list[Pair], joined: list[tuple[Place, Place]], dt: float, kick: float
    ) -> Self:
        """Two solids by themselves bring only the surfaces at risk, which makes a docking much quicker."""
        if len(solids) > 2:
            return cls({solid: tuple(range(len(solid.shape.surfaces))) for solid in solids}, pairs)
        ties = [set(places) for places in joined]
        pairs = [
            pair for pair in pairs[0].by_surface if pair.places in ties or pair.time_clear(dt, kick) < dt
        ]
        places = {place for pair in pairs for place in pair.places or ()}
        return cls({s: tuple(sorted(i for solid, i in places if solid is s)) or (0,) for s in solids}, pairs)
