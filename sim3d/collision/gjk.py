"""A lower bound on the distance between two convex pieces, by the Gilbert-Johnson-Keerthi method.

It is ours, and not the engine's, since batched environments ask it from inside compiled loops.
"""

import math
from typing import TypeAlias

from sim3d.collision.shape import PieceRow
from sim3d.compiled import Array, inline_rule, rule
from sim3d.spatial import Quat, Vec, add, add_scaled, cross, dot, rotate, scale, sub, unrotate, vec

Clearance: TypeAlias = tuple[float, float]
"""A gap and a run (m). The gap is at most the true distance, and negative only where there is overlap.
A move of s along a given heading, up to the run, leaves at least gap (1 - s / run) of it."""

_LEAST_SLOPE = 1 / 8
_MAX_ROUNDS = 32
_PRECISION = 1e-2


@inline_rule
def _farthest(piece: PieceRow, vertices: Array, direction: Vec) -> Vec:
    best, index = -math.inf, piece.first
    for i in range(piece.first, piece.last):
        reach = dot(vec(vertices[i]), direction)
        if reach > best:
            best, index = reach, i
    return vec(vertices[index])


@inline_rule
def _nearest_on_segment(a: Vec, b: Vec) -> Vec:
    edge = sub(b, a)
    length = dot(edge, edge)
    return add_scaled(a, edge, min(1.0, max(0.0, -dot(a, edge) / length))) if length > 0.0 else a


@inline_rule
def _nearest_on_triangle(new: Vec, b: Vec, c: Vec) -> Vec:
    """The point nearest to the origin, leaving out the edge from b to c, which was searched before."""
    normal = cross(sub(b, new), sub(c, new))
    area = dot(normal, normal)
    inside = (
        min(dot(cross(new, b), normal), dot(cross(b, c), normal), dot(cross(c, new), normal)) > 1e-12 * area
    )
    if inside:
        return scale(normal, dot(new, normal) / area)
    on_b, on_c = _nearest_on_segment(new, b), _nearest_on_segment(new, c)
    return on_b if dot(on_b, on_b) <= dot(on_c, on_c) else on_c


@rule
def piece_gap(
    piece: PieceRow,
    vertices: Array,
    offset: Vec,
    turn: Quat,
    other: PieceRow,
    other_vertices: Array,
    heading: Vec,
    enough: Clearance,
) -> Clearance:
    """The clearance of `piece`, placed by `turn` and `offset`, from `other`. The search stops at `enough`."""
    rounding = piece.rounding + other.rounding
    nearest = sub(add(offset, rotate(turn, vec(piece.center))), vec(other.center))
    a = b = c = nearest
    gap = run = -1e-9 - rounding
    for round_ in range(_MAX_ROUNDS):
        square = dot(nearest, nearest)
        if square < 1e-18:
            break
        mine = _farthest(piece, vertices, unrotate(turn, scale(nearest, -1.0)))
        new = sub(add(offset, rotate(turn, mine)), _farthest(other, other_vertices, nearest))
        distance = math.sqrt(square)
        # The plane across `nearest` parts the two by this much.
        parted = dot(new, nearest) / distance - rounding
        if parted > gap:
            gap, run = parted, parted / max(-dot(heading, nearest) / distance, _LEAST_SLOPE)
        if gap >= enough[0] and run >= enough[1]:
            break
        if distance - rounding - gap <= _PRECISION * abs(distance - rounding):
            break
        # Until the third round some corners are one and the same, and so are some triangles.
        nearest = _nearest_on_triangle(new, a, b) if round_ else _nearest_on_segment(new, a)
        kept = a, b
        if round_ > 1:
            for pair in ((a, c), (b, c)):
                candidate = _nearest_on_triangle(new, pair[0], pair[1])
                if dot(candidate, candidate) < dot(nearest, nearest):
                    nearest, kept = candidate, pair
        if dot(nearest, nearest) >= square:
            break
        a, b, c = new, kept[0], kept[1]
    return gap, run
