"""Finding a way round other ships.

Each convex piece is bounded by planes with fixed normals. Moving the planes outward by the ship's own extent
shrinks the ship to a point, so that a straight leg is clear if it misses every bounded piece.
"""

import heapq
import itertools
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sim3d.compiled import Array, Rows, kernel
from sim3d.controllers.navigation.estimate import Estimate
from sim3d.spatial import dot, quat, to_matrix, vec


def _lattice(size: int) -> Array:
    """Unit vectors toward the whole-numbered points of a cube, the axes first."""
    points = [p for p in itertools.product(range(-size, size + 1), repeat=3) if math.gcd(*p) == 1]
    vectors = np.array(sorted(points, key=lambda p: math.hypot(*p)), dtype=float)
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


NORMALS = _lattice(2)
DIRECTIONS = NORMALS[:26]
"""Toward the faces, edges and corners of a cube."""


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


def corners(seen: Estimate, frame: Rows) -> tuple[Array, Array, NDArray[np.intp]]:
    """A ship's vertices in the body frame of `frame`, their radii, and where each piece starts among them."""
    pieces, body, outer = seen.ship.shape.pieces, seen.body[0], frame[0]
    counts = [len(piece.vertices) for piece in pieces]
    vertices = seen.ship.shape.vertices[: sum(counts)] - body.center
    in_world = vertices @ to_matrix(quat(body.orientation)).T + (body.position - outer.position)
    radii = np.repeat([piece.radius for piece in pieces], counts)
    return in_world @ to_matrix(quat(outer.orientation)) + outer.center, radii, np.cumsum([0, *counts])[:-1]


def bounding_planes(seen: Estimate, frame: Rows, normals: Array = NORMALS) -> Array:
    """For each piece of a ship and each normal, how far out the plane lies, in the frame of `frame`."""
    vertices, radii, starts = corners(seen, frame)
    heights = np.maximum.reduceat(normals @ vertices.T, starts, axis=1) + radii[starts]
    return np.ascontiguousarray(heights.T)


def _members(seen: Estimate) -> list[Estimate]:
    return [seen, *map(seen.of, seen.ship.docked_ships)]


def radius_of(seen: Estimate) -> float:
    """Of a ball about the stack's center of mass that holds the ship and all that is docked to it."""
    center = seen.stack[0].center
    found = [corners(member, seen.stack) for member in _members(seen)]
    return max(float((np.linalg.norm(v - center, axis=1) + r).max(initial=0.0)) for v, r, _ in found)


def grown_by_hull(planes: Array, seen: Estimate, frame: Rows, place: Array) -> Array:
    """Move the planes out for a stack that keeps its attitude, and whose center of mass is now at `place`."""
    pieces = np.concatenate([bounding_planes(member, frame, -NORMALS) for member in _members(seen)])
    extents = pieces + NORMALS @ place
    grown = planes + extents.max(axis=0, initial=0.0)
    # What lies in a hollow of the ship, as between two of its panels, is measured against each of its pieces.
    nested = (NORMALS @ place <= grown).all(axis=1)
    return np.concatenate([grown[~nested], (planes[nested, None] + extents).reshape(-1, len(NORMALS))])


def roadmap_nodes(seen: Estimate, frame: Rows, clearance: float) -> Array:
    """Points round a ship to route by: a close ring of them, and a wide one that always joins up."""
    vertices, radii, _ = corners(seen, frame)
    if len(vertices) == 0:
        return vertices
    outermost = (np.c_[NORMALS, np.ones(len(NORMALS))] @ np.c_[vertices, radii].T).argmax(axis=1)
    close = vertices[outermost] + NORMALS * (radii[outermost, None] + 1.2 * clearance)
    middle = 0.5 * (close.min(axis=0) + close.max(axis=0))
    wide = middle + DIRECTIONS * 1.2 * np.linalg.norm(close - middle, axis=1).max()
    return np.concatenate([close, wide])


def shortest_route(
    planes: Array, first_planes: Array, start: Array, end: Array, nodes: Sequence[Array]
) -> list[Array] | None:
    """The waypoints from `start` to `end` (the last of them) by A* over `nodes`, or None. The first leg is
    checked against `first_planes`, and the rest against `planes`."""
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
        better = better[are_clear(planes if here else first_planes, points[here], points[better])]
        costs[better], previous[better] = through[better], here
        for index in better.tolist():
            heapq.heappush(queue, (costs[index] + remaining[index], index))
    return None
