"""Approximate convex decomposition: cut where a hull is farthest off the solid, then merge similar parts."""

import itertools
from collections.abc import Callable, Iterator

import numpy as np

from sim3d.compiled import Array
from sim3d.model.hulls import Hull
from sim3d.model.solid import Solid, area_vectors, spread_over

MAX_VERTICES = 128
_CELLS_PER_PIECE = 3
_TRIAL_TRIANGLES = 400
_TRIAL_POINTS = 200
_TRIAL_GRID = 8
_POINTS_KEPT = 15_000
_TRIAL_SHARES = np.array([0.15, 0.32, 0.5, 0.68, 0.85])
_CORNERS = np.array(list(itertools.product((0, 1), repeat=3)))


class _Piece:
    """A convex hull, and the most that it stands off the solid (voxels)."""

    def __init__(self, solid: Solid, points: Array) -> None:
        self.hull = Hull(points, MAX_VERTICES)
        triangles = self.hull.triangles
        probes = np.vstack([triangles.mean(axis=1), spread_over(triangles, 500)])
        clearances = solid.clearance(probes)
        self.depth = float(clearances.max())
        self.deepest = probes[clearances.argmax()]
        self.low, self.high = points.min(axis=0), points.max(axis=0)


class _Cell(_Piece):
    """The part of a solid that lies in a box. Its triangles are in order of importance."""

    def __init__(self, solid: Solid, triangles: Array) -> None:
        self.solid, self.triangles = solid, triangles
        points = triangles.reshape(-1, 3)
        points = np.vstack([points[:_POINTS_KEPT], _thinned(points[_POINTS_KEPT:], solid.pitch / 2)])
        super().__init__(solid, self._filled(points))

    def halves(self) -> list["_Cell"]:
        sample = self.triangles[:_TRIAL_TRIANGLES]
        points = np.unique(sample.reshape(-1, 3), axis=0)
        # A hull's time goes with its points. Of many, the outermost in each neighborhood can rank the cuts.
        if len(points) > _TRIAL_POINTS:
            outermost = np.argsort(
                -np.linalg.norm(points - (self.low + self.high) / 2, axis=1), kind="stable"
            )
            spacing = np.maximum((self.high - self.low) / _TRIAL_GRID, self.solid.pitch / 100)
            points = _thinned(points[outermost], spacing)
        axis, level = min(self._trial_cuts(sample), key=lambda cut: self._cost(sample, points, *cut))
        return [_Cell(self.solid, half) for half in _cut(self.triangles, axis, level) if len(half)]

    def _filled(self, points: Array) -> Array:
        """Surface points, and those corners of their box that lie inside the solid."""
        corners = np.where(_CORNERS, points.max(axis=0), points.min(axis=0))
        return np.vstack([points, corners[self.solid.buries(corners)]])

    def _trial_cuts(self, sample: Array) -> Iterator[tuple[int, float]]:
        areas, hair = np.abs(area_vectors(sample)), self.solid.pitch * 1e-3
        for axis, (low, high) in enumerate(zip(self.low, self.high, strict=True)):
            levels = [*(low + _TRIAL_SHARES * (high - low)), self.deepest[axis]]
            # A cut along a large flat face leaves nothing over, if the face goes to the right side.
            flat = np.ptp(sample[..., axis], axis=1) < hair
            flat &= (low + 2 * hair < sample[:, 0, axis]) & (sample[:, 0, axis] < high - 2 * hair)
            faces = dict.fromkeys(sample[flat, 0, axis][np.argsort(-areas[flat, axis], kind="stable")])
            levels += [face + side for face in list(faces)[:2] for side in (-hair, hair)]
            yield from ((axis, float(level)) for level in levels if low < level < high)

    def _cost(self, sample: Array, points: Array, axis: int, level: float) -> float:
        """The volume that a cut would leave. Cuts that leave the same, as of a ring, should be even."""
        crossings = _crossings(sample, axis, level)
        cost = 0.0
        for side in (points[:, axis] <= level, points[:, axis] > level):
            if not side.any():
                return 2 * self.hull.volume + self.hull.area * self.solid.size
            hull = Hull(self._filled(np.vstack([points[side], crossings])))
            # Area counts too, since a sheet has no volume.
            cost += hull.volume + hull.area * self.solid.pitch / 4
        longest = max(level - self.low[axis], self.high[axis] - level) - (self.high - self.low)[axis]
        return float(cost * (1 + 0.1 * longest / (self.high - self.low).max()))


def convex_hulls(solid: Solid, max_pieces: int, progress: Callable[[float], None]) -> list[Hull]:
    """At most `max_pieces` hulls that cover the solid and keep its larger hollows."""
    draws = np.random.default_rng(0).exponential(size=len(solid.triangles))
    cells = [_Cell(solid, solid.triangles[np.argsort(draws / (solid.weights + 1e-300))])]
    cuts = max_pieces * _CELLS_PER_PIECE
    for cut in range(cuts):
        worst = max(cells, key=lambda cell: cell.depth)
        if worst.depth <= 1:
            break
        cells.remove(worst)
        cells += worst.halves()
        progress(0.8 * cut / cuts)
    return [piece.hull for piece in _joined(solid, list(cells), max_pieces)]


def _joined(solid: Solid, pieces: list[_Piece], max_pieces: int) -> list[_Piece]:
    unions: dict[tuple[_Piece, _Piece], tuple[float, _Piece]] = {}

    def consider(a: _Piece, b: _Piece, reach: float) -> None:
        if (a.low - b.high).max() < reach and (b.low - a.high).max() < reach:
            union = _Piece(solid, np.vstack([a.hull.vertices, b.hull.vertices]))
            added = max(union.hull.volume - a.hull.volume - b.hull.volume, 0.0)
            free = union.depth <= 1 and added < 0.05 * union.hull.area * solid.pitch
            unions[a, b] = (0.0 if free else union.depth + 0.3 * float(np.cbrt(added)) / solid.pitch), union

    reach = solid.pitch
    while len(pieces) > 1:
        if not unions:
            reach *= 3
            for a, b in itertools.combinations(pieces, 2):
                consider(a, b, reach)
            continue
        pair, (cost, union) = min(unions.items(), key=lambda item: item[1][0])
        if cost > 0 and len(pieces) <= max_pieces:
            break
        pieces = [piece for piece in pieces if piece not in pair]
        unions = {other: value for other, value in unions.items() if not {*other} & {*pair}}
        for piece in pieces:
            consider(piece, union, reach)
        pieces.append(union)
    return pieces


def _thinned(points: Array, spacing: Array | float) -> Array:
    """The first point in each box of a grid whose sides are `spacing`."""
    boxes = ((points - points[:1]) / spacing + 1024).astype(np.int32) @ np.array([1, 2**11, 2**22])
    return np.asarray(points[np.unique(boxes, return_index=True)[1]])


def _crossings(triangles: Array, axis: int, level: float) -> Array:
    """Where the triangles' edges cross a plane."""
    starts, ends = triangles.reshape(-1, 3), np.roll(triangles, 1, axis=1).reshape(-1, 3)
    crossing = (starts[:, axis] > level) != (ends[:, axis] > level)
    return _between(starts[crossing], ends[crossing], axis, level)


def _between(starts: Array, ends: Array, axis: int, level: float) -> Array:
    return starts + (ends - starts) * ((level - starts[:, axis]) / (ends - starts)[:, axis])[:, None]


def _cut(triangles: Array, axis: int, level: float) -> list[Array]:
    """What lies below a plane and what lies above it, each in the order given."""
    above = triangles[..., axis] > level
    count = above.sum(axis=1)
    split = np.flatnonzero(count % 3)
    tip_above = count[split] == 1
    first = (above[split] == tip_above[:, None]).argmax(axis=1)
    tip, b, c = (triangles[split, (first + turn) % 3] for turn in range(3))
    ab, ac = _between(tip, b, axis, level), _between(tip, c, axis, level)
    shards = np.concatenate([np.stack(shard, axis=1) for shard in ((tip, ab, ac), (ab, b, c), (ab, c, ac))])
    shard_above, origins = np.concatenate([tip_above, ~tip_above, ~tip_above]), np.tile(split, 3)
    halves = []
    for side in (False, True):
        whole, taken = np.flatnonzero(count == 3 * side), shard_above == side
        halves.append(
            np.insert(triangles[whole], np.searchsorted(whole, origins[taken]), shards[taken], axis=0)
        )
    return halves
