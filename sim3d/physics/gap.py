"""How far apart two bodies are, and for how long they surely cannot touch."""

import math

from sim3d.compiled import Array, Floats3, Floats4, Record, Rows, inline_rule, kernel, rule
from sim3d.physics.body import Body
from sim3d.physics.convex import piece_gap
from sim3d.physics.shape import MARGIN, PieceRow, Shape
from sim3d.spatial import (
    Quat,
    Vec,
    add,
    compose,
    conjugate,
    cross,
    dot,
    norm,
    put,
    quat,
    rotate,
    sub,
    times,
    unrotate,
    vec,
)

OVERLAP = -2 * MARGIN
"""A gap below this is a true overlap, and not just one of the pieces' margins."""
SKIN = 1e-4
"""Meters. The engine keeps vertices in single precision, so bodies this near may already touch."""
_LOOKAHEAD = 200.0
"""A gap is measured out to this many steps' travel, or to twice what it was: a longer look costs more."""


class Watch(Record):
    """The last measured gap between two bodies, with the first's pose in the second's frame at that time.

    All zeros is a valid start. It stays valid however the bodies move, but not if a shape changes.
    """

    gap: float
    center: Floats3
    turn: Floats4
    speed: float  # the most at which the gap could close, when last asked
    slack: float  # what is surely left of the gap at the end of the time last asked about
    reach: float  # of the first body, from its center of mass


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
    """The range of rows, and the box, that hold all of another shape's pieces within `reach` of a placed one."""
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
def shape_gap(
    table: Rows,
    vertices: Array,
    offset: Vec,
    turn: Quat,
    other_table: Rows,
    other_vertices: Array,
    enough: float,
) -> float:
    """At least how far (m, up to `enough`) a shape placed by `turn` and `offset` is from another.

    It is negative only if they touch.
    """
    whole: PieceRow = table[0]
    center = add(offset, rotate(turn, vec(whole.center)))
    apart = norm(sub(center, vec(other_table[0].center))) - whole.bound - other_table[0].bound
    if apart > min(enough, whole.bound):
        return float(min(apart, enough))
    first, last, low, high = _within_reach(whole, offset, turn, other_table, enough)
    best = enough
    # Mechanisms come last and are mostly the nearest, which rules the rest out sooner.
    for i in range(len(table) - 1, 0, -1):
        piece: PieceRow = table[i]
        placed = add(offset, rotate(turn, vec(piece.center)))
        if _out_of_reach(low, high, placed, piece.bound + max(best, 0.0)):
            continue
        for j in range(last - 1, first - 1, -1):
            other: PieceRow = other_table[j]
            if _beyond(other, placed, piece.bound + max(best, 0.0)):
                continue
            seen = unrotate(turn, sub(vec(other.center), offset))
            if _beyond(piece, seen, other.bound + max(best, 0.0)):
                continue
            gap = norm(sub(seen, vec(piece.center))) - piece.bound - other.bound
            if gap < min(best, piece.bound + other.bound):
                gap = piece_gap(piece, vertices, offset, turn, other, other_vertices, best)
            best = min(best, gap)
            if best < OVERLAP:
                return best
    return best


@inline_rule
def surface_acceleration(body: Body, reach: float) -> float:
    """The most (m/s^2) that thrust and spin accelerate a point within `reach` of the center of mass."""
    spin_up = norm(times(body.inverse_inertia, vec(body.torque)))
    rate = vec(body.angular_velocity)
    return norm(vec(body.force)) / body.mass + (spin_up + 2.0 * dot(rate, rate)) * reach


@inline_rule
def closing_bound(body: Body, reach: float, other: Body, horizon: float) -> float:
    """The most (m/s) that any point of `body` moves in the frame of `other` within `horizon` seconds."""
    apart, spin = sub(vec(body.position), vec(other.position)), vec(other.angular_velocity)
    velocity = sub(vec(body.velocity), vec(other.velocity))
    speed = norm(sub(velocity, cross(spin, apart))) + norm(sub(vec(body.angular_velocity), spin)) * reach
    growth = surface_acceleration(body, reach) + surface_acceleration(other, norm(apart) + reach)
    return speed + (growth + 2.0 * norm(spin) * speed) * horizon


@inline_rule
def time_clear(
    watch: Watch,
    body: Body,
    table: Rows,
    vertices: Array,
    other: Body,
    other_table: Rows,
    other_vertices: Array,
    horizon: float,
    extra_speed: float,
) -> float:
    """For how many seconds, up to `horizon`, two bodies surely cannot touch under their present thrust.

    `extra_speed` allows for a kick from a third body. It is quickest with the smaller body first.
    """
    whole: PieceRow = table[0]
    watch.reach = whole.bound + norm(sub(vec(whole.center), vec(body.center)))
    watch.speed = closing_bound(body, watch.reach, other, horizon)
    travel = (watch.speed + extra_speed) * horizon
    offset, turn = relative_pose(body, other)
    center = add(offset, rotate(turn, vec(whole.center)))
    since = compose(conjugate(quat(watch.turn)), turn)
    moved = norm(sub(center, vec(watch.center))) + 2.0 * norm((since[0], since[1], since[2])) * whole.bound
    watch.slack = watch.gap - moved - travel
    if watch.slack > 0.0:
        return horizon
    widest = math.inf if watch.gap == 0.0 else 2.0 * max(watch.gap, travel)
    enough = SKIN * 2.0 + min(widest, travel * _LOOKAHEAD)
    watch.gap = shape_gap(table, vertices, offset, turn, other_table, other_vertices, enough) - SKIN
    put(watch.center, center)
    put(watch.turn, turn)
    watch.slack = watch.gap - travel
    if watch.slack > 0.0:
        return horizon
    return horizon * watch.gap / travel if watch.gap > 0.0 else 0.0


@inline_rule
def still_clear(watch: Watch, body: Body, horizon: float) -> bool:
    """A quick check to try before `time_clear`, for the next `horizon` seconds after those last asked about.

    It holds only if the other body is at rest, and nothing but thrust has moved this one.
    """
    watch.speed += surface_acceleration(body, watch.reach) * horizon
    watch.slack -= watch.speed * horizon
    return watch.slack > 0.0


@kernel
def pair_time_clear(
    watch: Rows,
    body: Rows,
    table: Rows,
    vertices: Array,
    other: Rows,
    other_table: Rows,
    other_vertices: Array,
    horizon: float,
    extra_speed: float,
) -> float:
    """`time_clear` on one-row arrays."""
    return time_clear(
        watch[0], body[0], table, vertices, other[0], other_table, other_vertices, horizon, extra_speed
    )


@kernel
def _gap(
    body: Rows, table: Rows, vertices: Array, other: Rows, other_table: Rows, other_vertices: Array
) -> float:
    offset, turn = relative_pose(body[0], other[0])
    return shape_gap(table, vertices, offset, turn, other_table, other_vertices, math.inf)


def gap_between(body: Rows, shape: Shape, other: Rows, other_shape: Shape) -> float:
    """At least how far apart (m) two one-row bodies are. It is negative only if they touch."""
    return _gap(body, shape.table, shape.vertices, other, other_shape.table, other_shape.vertices)
