"""Finds the face that each pixel sees, and its depth. `shading.py` then colors each pixel just once.

A point is "seen" as (x times depth, y times depth, depth), where x and y are pixels to the right of and below
the picture's middle. In those terms a triangle that reaches behind the eye needs no clipping.
"""

from typing import NamedTuple

import numpy as np

from sim3d.compiled import Array, fused_rule, rule
from sim3d.lanes import (
    LANES,
    Lanes,
    bits,
    counting,
    floor,
    lane,
    least,
    load,
    lowest_bit,
    most,
    padded,
    pick,
    store,
    where,
)
from sim3d.render.mesh import MAX_LEVELS, Box, Indices, Mesh
from sim3d.spatial import Vec, add, cross, dot, scale, sub, vec

Window = tuple[int, int, int, int]
"""The pixels from a left up to a right column, and from a top up to a bottom row."""
Bounds = tuple[float, float, float, float]
"""The same, as lanes hold them."""

NO_FACE, FIRST_FACE = 0, 1
"""In a `Sight`, faces are numbered from 1, so that a new one is all zeros."""
_SEAM = 1e-6
"""Pixels by which a triangle is widened, so that rounding leaves no crack between two."""
_EDGE_ON = 1e3
"""A triangle is left out if its nearness grows by this factor within a pixel. Its depth would be rounding."""
_PIXELS_PER_FACE = 64
"""It takes about as long to see that this many pixels are hidden as to draw a face."""


class View(NamedTuple):
    """A camera in the frame of the body that it looks at."""

    eye: Vec
    right: Vec
    """This and `down` are as long as the focal length, in pixels."""
    down: Vec
    forward: Vec
    near: float
    """Meters. Nothing is drawn that is nearer."""


class Sight(NamedTuple):
    """What each pixel sees."""

    nearness: Array
    """1 / depth (m), and 0 where there is nothing."""
    faces: Indices
    pending: Indices
    """Room for the boxes that are still to be looked into."""


def new_sight(width: int, height: int) -> Sight:
    """One that sees nothing yet."""
    nearness, faces = padded((height, width)), padded((height, width), np.int32)
    return Sight(nearness, faces, np.zeros(MAX_LEVELS + 1, np.int32))


@rule
def find_faces(sight: Sight, mesh: Mesh, body: int, view: View, offset: int) -> Window:
    """Enter a body's faces, numbered from `offset`, where they are the nearest. They lie in the window."""
    sight.pending[0], count = body, 1
    while count:
        count -= 1
        box: Box = mesh.boxes[np.uint32(sight.pending[count])]
        if _is_hidden(sight, box, view):
            continue
        if box.child:
            # The nearer child goes first, since it may hide the other.
            higher_first = view.eye[box.axis] > box.center[box.axis]
            sight.pending[count] = box.child + 1 - higher_first
            sight.pending[count + 1] = box.child + higher_first
            count += 2
            continue
        for face in range(box.first, box.last, LANES):
            _enter(sight, mesh.corners, face, box.last - face, view, offset)
    return _outline(sight, mesh.boxes[body], view)[0]


@fused_rule
def seen(view: View, point: Vec) -> Vec:
    """A point of the body's frame."""
    apart = sub(point, view.eye)
    return dot(view.right, apart), dot(view.down, apart), dot(view.forward, apart)


@fused_rule
def _outline(sight: Sight, box: Box, view: View) -> tuple[Window, float]:
    """The pixels that may see something in a box, and the greatest nearness that it can have."""
    (x, y, depth), half = seen(view, vec(box.center)), vec(box.half)
    wide, high, deep = _reach(view.right, half), _reach(view.down, half), _reach(view.forward, half)
    if not depth + deep >= view.near:
        return (0, 0, 0, 0), 0.0
    front, back = 1.0 / most(view.near, depth - deep), 1.0 / (depth + deep)
    height, width = sight.nearness.shape
    left, right = _centers(_lowest(x - wide, front, back), -_lowest(-x - wide, front, back), width)
    top, bottom = _centers(_lowest(y - high, front, back), -_lowest(-y - high, front, back), height)
    return (int(left), int(right), int(top), int(bottom)), front


@fused_rule
def _reach(axis: Vec, half: Vec) -> float:
    return abs(axis[0]) * half[0] + abs(axis[1]) * half[1] + abs(axis[2]) * half[2]


@fused_rule
def _lowest(side: float, front: float, back: float) -> float:
    return float(least(side * front, side * back))


@fused_rule
def _is_hidden(sight: Sight, box: Box, view: View) -> bool:
    """Whether a box is out of the picture, between the pixels' centers or behind what they see."""
    (left, right, top, bottom), front = _outline(sight, box, view)
    if left >= right or top >= bottom:
        return True
    if (right - left) * (bottom - top) > _PIXELS_PER_FACE * (box.last - box.first):
        return False
    width = sight.nearness.shape[1]
    for column in range(left, right, LANES):
        shows = 0
        for row in range(top, bottom):
            shows |= bits(load(sight.nearness, row * width + column) < front)
        if shows & bits(counting() < right - column):
            return False
    return True


@fused_rule
def _enter(sight: Sight, corners: Array, face: int, count: int, view: View, offset: int) -> None:
    """Enter `count` faces from `face` on, or as many as there are lanes."""
    height, width = sight.nearness.shape
    a, b, c = (
        _corner(view, corners[0], face),
        _corner(view, corners[1], face),
        _corner(view, corners[2], face),
    )
    closest, farthest = least(least(a[2], b[2]), c[2]), most(most(a[2], b[2]), c[2])
    p, q, r = scale(a, 1.0 / a[2]), scale(b, 1.0 / b[2]), scale(c, 1.0 / c[2])
    left, right = _extent((p[0], q[0], r[0]), closest > 0.0, width)
    top, bottom = _extent((p[1], q[1], r[1]), closest > 0.0, height)
    chosen = bits((counting() < count) & (left < right) & (top < bottom) & (farthest >= view.near))
    if not chosen:
        return
    # Dotted with a pixel's (x, y, 1), each is a corner's weight there, over the depth.
    share = 1.0 / dot(a, cross(b, c))
    weights = scale(cross(b, c), share), scale(cross(c, a), share), scale(cross(a, b), share)
    plane = add(add(weights[0], weights[1]), weights[2])
    chosen &= bits((abs(plane[0]) + abs(plane[1])) * most(view.near, closest) < _EDGE_ON)
    edges = _edge(weights[0]), _edge(weights[1]), _edge(weights[2])
    while chosen:
        i = lowest_bit(chosen)
        chosen &= chosen - 1
        own = pick(edges[0], i), pick(edges[1], i), pick(edges[2], i)
        window = lane(left, i), lane(right, i), lane(top, i), lane(bottom, i)
        _fill(sight, own, pick(plane, i), window, 1.0 / view.near, offset + face + i)


@fused_rule
def _corner(view: View, coordinates: Array, face: int) -> Vec:
    return seen(view, (load(coordinates[0], face), load(coordinates[1], face), load(coordinates[2], face)))


@fused_rule
def _extent(places: Vec, is_ahead: Lanes, size: int) -> tuple[Lanes, Lanes]:
    """The columns or rows that triangles may cover. One that reaches behind the eye may cover any."""
    low, high = least(least(places[0], places[1]), places[2]), most(most(places[0], places[1]), places[2])
    return _centers(where(is_ahead, low, -size), where(is_ahead, high, size), size)


@fused_rule
def _edge(weight: Vec) -> Vec:
    """The line on which a weight is zero: x as a slope and an offset in y, and then a number that is
    negative if the line is its triangle's left side."""
    slope, climb, offset = weight
    margin = _SEAM * (abs(slope) + abs(climb))
    # A level edge is given a tilt too slight to matter.
    tilt = 1e-9 * margin + 1e-100
    inverse = -1.0 / where(abs(slope) < tilt, tilt, slope)
    return climb * inverse, (offset + margin) * inverse, inverse


@fused_rule
def _fill(
    sight: Sight, edges: tuple[Vec, Vec, Vec], plane: Vec, window: Bounds, nearest: float, face: int
) -> None:
    """Enter one face. Dotted with a pixel's (x, y, 1), `plane` is its nearness there."""
    (height, width), (left, right, top, bottom) = sight.nearness.shape, window
    while top < bottom:
        y = counting() + (top + 0.5 - 0.5 * height)
        low, high = _bounded(edges[2], y, _bounded(edges[1], y, _bounded(edges[0], y, (-1e9, 1e9))))
        first, last = _centers(low, high, width)
        first, last = most(left, first), least(right, last)
        start = dot(plane, (first + (0.5 - 0.5 * width), y, 1.0))
        places = (counting() + top) * width + first
        rows = bits((first < last) & (counting() < bottom - top))
        while rows:
            i = lowest_bit(rows)
            rows &= rows - 1
            _fill_row(
                sight, int(lane(places, i)), lane(last - first, i), lane(start, i), plane[0], nearest, face
            )
        top += LANES


@fused_rule
def _fill_row(
    sight: Sight, place: int, count: float, start: float, slope: float, nearest: float, face: int
) -> None:
    """Enter a face in `count` pixels from `place` on, in which its nearness grows from `start` by `slope`."""
    for done in range(0, int(count), LANES):
        along = counting() + done
        here = start + slope * along
        wins = (along < count) & (load(sight.nearness, place + done) < here) & (here <= nearest)
        store(sight.nearness, place + done, wins, here)
        store(sight.faces, place + done, wins, face)


@fused_rule
def _bounded(edge: Vec, y: Lanes, span: tuple[Lanes, Lanes]) -> tuple[Lanes, Lanes]:
    """The part of a span of x that is inside an edge."""
    x = edge[0] * y + edge[1]
    to_low, to_high = where(edge[2] < 0.0, 0.0, -np.inf), where(edge[2] < 0.0, np.inf, 0.0)
    return most(span[0], x + to_low), least(span[1], x + to_high)


@fused_rule
def _centers(low: Lanes, high: Lanes, size: int) -> tuple[Lanes, Lanes]:
    """The range of a row's or column's pixels whose centers are from `low` to `high`, from its middle."""
    first, last = low + (0.5 * size + 0.5 - _SEAM), high + (0.5 * size + 0.5 + _SEAM)
    return floor(least(size, most(0.0, first))), floor(least(size, most(0.0, last)))
