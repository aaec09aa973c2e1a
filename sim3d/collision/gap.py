"""How far apart two shapes are."""

import math

from sim3d.collision.gjk import Clearance, piece_gap
from sim3d.collision.shape import MARGIN, PieceRow, Shape
from sim3d.compiled import Array, Rows, inline_rule, kernel, rule
from sim3d.dynamics.body import Body
from sim3d.spatial import (
    ZERO,
    Quat,
    Vec,
    add,
    compose,
    conjugate,
    norm,
    quat,
    rotate,
    sub,
    unrotate,
    vec,
)

OVERLAP = -2 * MARGIN
"""A gap below this is a true overlap, and not just one of the pieces' margins."""
SKIN = 1e-4
"""Meters. The engine keeps vertices in single precision, so bodies this near may already touch."""


@inline_rule
def relative_pose(body: Body, other: Body) -> tuple[Vec, Quat]:
    """The origin and orientation of a body's frame in another body's frame."""
    back = conjugate(quat(other.orientation))
    turn = compose(back, quat(body.orientation))
    center = add(rotate(back, sub(vec(body.position), vec(other.position))), vec(other.center))
    return sub(center, rotate(turn, vec(body.center))), turn


@inline_rule
def _out_of_reach(low: Vec, high: Vec, point: Vec, reach: float) -> bool:
    """Whether the box with these corners is farther than `reach` from a point."""
    square = 0.0
    for k in range(3):
        square += max(low[k] - point[k], point[k] - high[k], 0.0) ** 2
    return square > reach * reach


@inline_rule
def _beyond(piece: PieceRow, point: Vec, reach: float) -> bool:
    """Whether a piece is surely farther than `reach` from a point in its shape's frame."""
    return _out_of_reach(vec(piece.low), vec(piece.high), point, reach)


@inline_rule
def _within_reach(
    whole: PieceRow, offset: Vec, turn: Quat, other_table: Rows, reach: float
) -> tuple[int, int, Vec, Vec]:
    """The range of rows, and the box, that hold another shape's pieces within `reach` of this one."""
    center = add(offset, rotate(turn, vec(whole.center)))
    first = last = 0
    low, high = (math.inf, math.inf, math.inf), (-math.inf, -math.inf, -math.inf)
    for j in range(1, len(other_table)):
        other: PieceRow = other_table[j]
        if not (
            _beyond(other, center, whole.bound + reach)
            or _beyond(whole, unrotate(turn, sub(vec(other.center), offset)), other.bound + reach)
        ):
            first, last = first or j, j + 1
            low = min(low[0], other.low[0]), min(low[1], other.low[1]), min(low[2], other.low[2])
            high = max(high[0], other.high[0]), max(high[1], other.high[1]), max(high[2], other.high[2])
    return first, last, low, high


@rule
def shape_clearance(
    table: Rows,
    vertices: Array,
    offset: Vec,
    turn: Quat,
    other_table: Rows,
    other_vertices: Array,
    heading: Vec,
    enough: float,
) -> Clearance:
    """The clearance of a shape placed by `turn` and `offset` in another's frame. It looks to `enough` m."""
    whole: PieceRow = table[0]
    center = add(offset, rotate(turn, vec(whole.center)))
    apart = norm(sub(center, vec(other_table[0].center))) - whole.bound - other_table[0].bound
    if apart > min(enough, whole.bound):
        return apart, apart
    first, last, low, high = _within_reach(whole, offset, turn, other_table, enough)
    gap = run = enough
    # Mechanisms come last and are mostly the nearest, which rules the rest out sooner.
    for i in range(len(table) - 1, 0, -1):
        piece: PieceRow = table[i]
        placed = add(offset, rotate(turn, vec(piece.center)))
        if _out_of_reach(low, high, placed, piece.bound + max(run, 0.0)):
            continue
        for j in range(last - 1, first - 1, -1):
            other: PieceRow = other_table[j]
            if _beyond(other, placed, piece.bound + max(run, 0.0)):
                continue
            seen = unrotate(turn, sub(vec(other.center), offset))
            if _beyond(piece, seen, other.bound + max(run, 0.0)):
                continue
            apart = norm(sub(seen, vec(piece.center))) - piece.bound - other.bound
            found = apart, apart
            if apart < min(run, piece.bound + other.bound):
                found = piece_gap(piece, vertices, offset, turn, other, other_vertices, heading, (gap, run))
            gap, run = min(gap, found[0]), min(run, found[1])
            if gap < OVERLAP:
                return gap, run
    return gap, run


@kernel
def _gap(
    body: Rows, table: Rows, vertices: Array, other: Rows, other_table: Rows, other_vertices: Array
) -> float:
    offset, turn = relative_pose(body[0], other[0])
    return shape_clearance(table, vertices, offset, turn, other_table, other_vertices, ZERO, math.inf)[0]


def gap_between(body: Rows, shape: Shape, other: Rows, other_shape: Shape) -> float:
    """At least how far apart (m) two one-row bodies are. It is negative only if they touch."""
    return _gap(body, shape.table, shape.vertices, other, other_shape.table, other_shape.vertices)
