"""Finding a way round other ships.

Each convex piece is bounded by planes with fixed normals. Moving the planes outward by the ship's own extent
shrinks the ship to a point, so that a straight leg is clear if it misses every bounded piece.
"""

import functools
import heapq
import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim3d.compiled import Array, Rows, kernel
from sim3d.controllers.navigation.model import Shape, relative_pose
from sim3d.spatial import dot, to_matrix, vec


def _lattice(size: int) -> Array:
    """Unit vectors toward the whole-numbered points of a cube, the axes first."""
    points = [p for p in itertools.product(range(-size, size + 1), repeat=3) if math.gcd(*p) == 1]
    vectors = np.array(sorted(points, key=lambda p: math.hypot(*p)), dtype=float)
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


NORMALS = _lattice(2)
DIRECTIONS = NORMALS[:26]
"""Toward the faces, edges and corners of a cube."""
_OPPOSITES = (NORMALS @ NORMALS.T).argmin(axis=1)
_NODE_ROOM = 1.2
"""Nodes stand this many times as far out as they must, so that legs between them are clear."""


@kernel
def _mark_clear(normals: Array, planes: Array, starts: Array, ends: Array, clear: Rows) -> None:
    for leg in range(len(clear)):
        start, end = vec(starts[leg]), vec(ends[leg])
        clear[leg] = True
        for piece in range(len(planes)):
            enters, leaves = 0.0, 1.0
            for k in range(len(normals)):
                first = dot(vec(normals[k]), start) - planes[piece, k]
                last = dot(vec(normals[k]), end) - planes[piece, k]
                if first > 0.0:
                    enters = 2.0 if last > 0.0 else max(enters, first / (first - last))
                elif last > 0.0:
                    leaves = min(leaves, first / (first - last))
                if enters > leaves:
                    break
            if enters <= leaves:
                clear[leg] = False
                break


def are_clear(planes: Array, starts: Array, ends: Array) -> NDArray[np.bool_]:
    """Which straight legs miss every piece. `starts` is one point for each of `ends`, or one for all."""
    starts = starts if starts.ndim == 2 else np.repeat(starts[None], len(ends), axis=0)
    clear = np.empty(len(ends), np.bool_)
    _mark_clear(NORMALS, planes, np.ascontiguousarray(starts), np.ascontiguousarray(ends), clear)
    return clear


def excluding(planes: Array, start: Array) -> Array:
    """Shrink the pieces that hold `start` until it is just outside: from there a leg may go no deeper."""
    outside = (NORMALS @ start - planes).max(axis=1, keepdims=True)
    return np.asarray(planes + np.minimum(outside - 1e-6, 0.0))


class Obstacle(NamedTuple):
    """A shape's convex pieces, in the frame of a route."""

    planes: Array
    """For each piece and each of `NORMALS`, how far out its bounding plane lies (m)."""
    outermost: Array
    """For each normal, the point of the whole shape that lies farthest that way."""

    @classmethod
    def none(cls) -> "Obstacle":
        return cls(np.empty((0, len(NORMALS))), np.empty((0, 3)))

    def nodes(self, clearance: float) -> Array:
        """Points round it to route by: a close ring of them, and a wide one that always joins up."""
        if len(self.outermost) == 0:
            return self.outermost
        close = self.outermost + _NODE_ROOM * clearance * NORMALS
        middle = 0.5 * (close.min(axis=0) + close.max(axis=0))
        wide = middle + DIRECTIONS * _NODE_ROOM * np.linalg.norm(close - middle, axis=1).max()
        return np.concatenate([close, wide])


def obstacle_for(shape: Shape, body: Rows, frame: Rows) -> Obstacle:
    """A shape that is fixed to `body`, in the body frame of `frame`."""
    if body is frame:
        return _in_own_frame(shape)
    offset, turn = relative_pose(body[0], frame[0])
    return _bounded(shape, shape.vertices @ to_matrix(turn).T + offset)


@functools.lru_cache(maxsize=8)
def _in_own_frame(shape: Shape) -> Obstacle:
    return _bounded(shape, shape.vertices)


def _bounded(shape: Shape, vertices: Array) -> Obstacle:
    pieces = shape.table[1:]
    if len(pieces) == 0:
        return Obstacle.none()
    radii = pieces["rounding"].repeat(pieces["last"] - pieces["first"])
    heights = NORMALS @ vertices.T + radii
    farthest = heights.argmax(axis=1)
    planes = np.ascontiguousarray(np.maximum.reduceat(heights, pieces["first"], axis=1).T)
    return Obstacle(planes, vertices[farthest] + NORMALS * radii[farthest, None])


def grown_by_hull(planes: Array, own: Obstacle, place: Array) -> Array:
    """Move the planes out for a ship that keeps its attitude, and whose center of mass is now at `place`."""
    extents = own.planes[:, _OPPOSITES] + NORMALS @ place
    grown = planes + extents.max(axis=0, initial=0.0)
    # What lies in a hollow of the ship, as between two of its panels, is measured against each of its pieces.
    nested = (NORMALS @ place <= grown).all(axis=1)
    return np.concatenate([grown[~nested], (planes[nested, None] + extents).reshape(-1, len(NORMALS))])


def shortest_route(
    obstacles: tuple[Array, Array, Array], start: Array, end: Array, nodes: Sequence[Array]
) -> list[Array] | None:
    """The waypoints from `start` to `end` (the last of them) by A* over `nodes`, or None. `obstacles` has the
    planes for the first leg, for those between, and for the last."""
    first_planes, planes, last_planes = obstacles
    if are_clear(first_planes, start, end[None])[0]:
        return [end.copy()]
    points = np.concatenate(nodes)
    points = np.concatenate([[start, end], points[are_clear(planes, points, points)]])
    remaining = np.linalg.norm(points - end, axis=1)
    costs, previous = np.full(len(points), math.inf), np.zeros(len(points), int)
    costs[0] = 0.0
    queue = [(remaining[0], 0)]
    while queue:
        estimate, here = heapq.heappop(queue)
        if here == 1:
            route = [here]
            while previous[route[0]] != 0:
                route.insert(0, previous[route[0]])
            return list(points[route])
        if estimate > costs[here] + remaining[here]:
            continue
        through = costs[here] + np.linalg.norm(points - points[here], axis=1)
        better = np.flatnonzero(through < costs)
        clear = are_clear(planes if here else first_planes, points[here], points[better])
        if here and len(better) and better[0] == 1:
            clear[0] = are_clear(last_planes, points[here], end[None])[0]
        better = better[clear]
        costs[better], previous[better] = through[better], here
        for index in better.tolist():
            heapq.heappush(queue, (costs[index] + remaining[index], index))
    return None
