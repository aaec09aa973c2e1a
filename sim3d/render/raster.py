"""Finds the face that each pixel sees, and its depth. `shading.py` then colors each pixel just once.

A point is "seen" as (x times depth, y times depth, depth), where x and y are pixels to the right of and below
the picture's middle. In those terms a triangle that reaches behind the eye needs no clipping.
"""

import math
from typing import NamedTuple

import numpy as np

from sim3d.compiled import Array, fused_rule, rule
from sim3d.render.mesh import MAX_LEVELS, Box, Indices, Mesh
from sim3d.spatial import Vec, add, cross, dot, scale, sub, vec

Window = tuple[int, int, int, int]
"""The pixels from a left up to a right column, and from a top up to a bottom row."""

NO_FACE = -1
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
    faces = np.full((height, width), NO_FACE, np.int32)
    return Sight(np.zeros((height, width)), faces, np.zeros(MAX_LEVELS + 1, np.int32))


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
        for face in range(box.first, box.last):
            corners = mesh.corners[face]
            a, b, c = seen(view, vec(corners[0])), seen(view, vec(corners[1])), seen(view, vec(corners[2]))
            _fill(sight, a, b, c, view.near, offset + face)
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
    return (left, right, top, bottom), front


@fused_rule
def _reach(axis: Vec, half: Vec) -> float:
    return abs(axis[0]) * half[0] + abs(axis[1]) * half[1] + abs(axis[2]) * half[2]


@fused_rule
def _lowest(side: float, front: float, back: float) -> float:
    return least(side * front, side * back)


@fused_rule
def _is_hidden(sight: Sight, box: Box, view: View) -> bool:
    """Whether a box is out of the picture, between the pixels' centers or behind what they see."""
    (left, right, top, bottom), front = _outline(sight, box, view)
    if left >= right or top >= bottom:
        return True
    if (right - left) * (bottom - top) > _PIXELS_PER_FACE * (box.last - box.first):
        return False
    for row in unsigned_range(top, bottom):
        for column in unsigned_range(left, right):
            if sight.nearness[row, column] < front:
                return False
    return True


@fused_rule
def _fill(sight: Sight, a: Vec, b: Vec, c: Vec, near: float, face: int) -> None:
    """Enter a triangle, from its corners as they are seen."""
    height, width = sight.nearness.shape
    left, right, top, bottom = 0, width, 0, height
    closest = least(least(a[2], b[2]), c[2])
    if closest >= near:
        p, q, r = scale(a, 1.0 / a[2]), scale(b, 1.0 / b[2]), scale(c, 1.0 / c[2])
        left, right = _centers(least(least(p[0], q[0]), r[0]), most(most(p[0], q[0]), r[0]), width)
        top, bottom = _centers(least(least(p[1], q[1]), r[1]), most(most(p[1], q[1]), r[1]), height)
        if (left >= right) | (top >= bottom):
            return
    elif most(most(a[2], b[2]), c[2]) < near:
        return
    # Dotted with a pixel's (x, y, 1), each is a corner's weight there, over the depth.
    share = 1.0 / dot(a, cross(b, c))
    weights = scale(cross(b, c), share), scale(cross(c, a), share), scale(cross(a, b), share)
    slope, climb, middle = add(add(weights[0], weights[1]), weights[2])
    if not (abs(slope) + abs(climb)) * most(near, closest) < _EDGE_ON:
        return
    edges, nearest = (_edge(weights[0]), _edge(weights[1]), _edge(weights[2])), 1.0 / near
    for row in unsigned_range(top, bottom):
        y = float(row) + 0.5 - 0.5 * height
        low, high = -math.inf, math.inf
        for is_left, lean, crossing in edges:
            x = lean * y + crossing
            low, high = most(low, x if is_left else low), least(high, high if is_left else x)
        first, last = _centers(low, high, width)
        start = middle + climb * y + slope * (0.5 - 0.5 * width)
        for column in unsigned_range(max(first, left), min(last, right)):
            here = start + slope * float(column)
            if sight.nearness[row, column] < here <= nearest:
                sight.nearness[row, column], sight.faces[row, column] = here, face


@fused_rule
def _edge(weight: Vec) -> tuple[bool, float, float]:
    """Where a weight is zero: whether that is the triangle's left side, and x as a slope and offset in y."""
    slope, climb, offset = weight
    margin = _SEAM * (abs(slope) + abs(climb))
    # A level edge is given a tilt too slight to matter.
    inverse = -1.0 / (slope + math.copysign(1e-9 * margin + 1e-100, slope))
    return inverse < 0.0, climb * inverse, (offset + margin) * inverse


@fused_rule
def _centers(low: float, high: float, size: int) -> tuple[int, int]:
    """The range of a row's or column's pixels whose centers are from `low` to `high`, from its middle."""
    first = least(size, most(0.0, low + (0.5 * size - 0.5 - _SEAM)))
    return math.ceil(first), int(least(size, most(0.0, high + (0.5 * size + 0.5 + _SEAM))))


@fused_rule
def least(bound: float, value: float) -> float:
    """`min` as one instruction, which gives `bound` if `value` is not a number."""
    return value if value < bound else bound


@fused_rule
def most(bound: float, value: float) -> float:
    """The same for `max`."""
    return value if value > bound else bound


@fused_rule
def unsigned_range(first: int, last: int) -> range:
    """Its indices need no check for a count from the end."""
    return range(np.uint32(first), np.uint32(last))
