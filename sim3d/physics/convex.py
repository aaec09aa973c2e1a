"""A lower bound on the distance between two convex pieces, by the Gilbert-Johnson-Keerthi method.

It is ours, and not the engine's, since batched environments ask it from inside compiled loops.
"""

import math

from sim3d.compiled import Array, inline_rule, rule
from sim3d.physics.shape import PieceRow
from sim3d.spatial import Quat, Vec, add, add_scaled, cross, dot, rotate, scale, sub, unrotate, vec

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
    enough: float,
) -> float:
    """At least how far (m) `piece`, placed by `turn` and `offset`, is from `other`; negative if they overlap.

    The search stops early once the gap is known to be `enough`.
    """
    rounding = piece.rounding + other.rounding
    nearest = sub(add(offset, rotate(turn, vec(piece.center))), vec(other.center))
    a = b = c = nearest
    bound = -1e-9
    for round_ in range(_MAX_ROUNDS):
        square = dot(nearest, nearest)
        if square < 1e-18:
            break
        mine = _farthest(piece, vertices, unrotate(turn, scale(nearest, -1.0)))
        new = sub(add(offset, rotate(turn, mine)), _farthest(other, other_vertices, nearest))
        distance = math.sqrt(square)
        bound = max(bound, dot(new, nearest) / distance)
        if bound - rounding >= enough or distance - bound <= _PRECISION * abs(distance - rounding):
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
    return bound - rounding
