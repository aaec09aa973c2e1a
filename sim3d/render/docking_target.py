"""The docking target that every port carries. It is only drawn: nothing touches it, and no file stores it.

A plate round the port has four quarters, of which the red one ends in a corner and shows roll. Offset shows
as parallax: against a cross on a post, or against the quarters where they are painted on a cone.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim3d.compiled import Array

RED, WHITE, DARK, GREEN = (235, 35, 25), (250, 250, 250), (22, 26, 60), (20, 200, 40)
_QUARTERS = (RED, WHITE, DARK, WHITE)
"""From the port's +z toward its +y, which is clockwise as a visitor sees it."""

# Lengths are shares of the port's diameter.
_PLATE_HEIGHT, _PLATE_MARGIN = 0.02, 0.27
_CROSS_HEIGHT, _CROSS_ARM, _CROSS_WIDTH = 0.3, 0.13, 0.03
"""The cross stays behind a ring's mating plane, and inside its petals."""
_PAINT_THICKNESS = 0.002
_PAINT_FROM_AXIS = 0.06
"""Paint keeps off a probe's ball and the floor of a drogue's socket."""
_QUARTER_SEGMENTS = 6


class Patch(NamedTuple):
    """Triangles of one color (n x 3 x 3), and whether they move with the mechanism."""

    corners: Array
    color: tuple[int, int, int]
    moves: bool = False


def target_patches(mechanism: Array, moving: NDArray[np.bool_]) -> list[Patch]:
    """The target for a mechanism of these triangles, some of which move. Both are in the port's frame, with
    its diameter as the unit."""
    from_axis = np.hypot(mechanism[..., 1], mechanism[..., 2])
    plate = [
        Patch(_quarter(place, from_axis.max() + _PLATE_MARGIN), color)
        for place, color in enumerate(_QUARTERS)
    ]
    if from_axis.min() > _CROSS_ARM:
        return [*plate, Patch(_cross(), GREEN)]
    normals = np.cross(mechanism[:, 1] - mechanism[:, 0], mechanism[:, 2] - mechanism[:, 0])
    in_front = normals[:, 0] > 0.05 * np.linalg.norm(normals, axis=1)
    paint = [
        Patch(_painted(mechanism[in_front & (moving == moves)], sign), color, moves)
        for sign, color in ((1.0, RED), (-1.0, DARK))
        for moves in (False, True)
    ]
    return plate + paint


def _quarter(place: int, radius: float) -> Array:
    angles = math.pi / 2 * np.linspace(place, place + 1, _QUARTER_SEGMENTS + 1)
    rim = np.column_stack([np.sin(angles), np.cos(angles)])
    if _QUARTERS[place] == RED:
        rim = np.array([(0.0, 1.0), (1.0, 1.0), (1.0, 0.0)])
    fan = radius * np.stack([np.zeros_like(rim[1:]), rim[1:], rim[:-1]], axis=1)
    return np.asarray(np.insert(fan, 0, _PLATE_HEIGHT, axis=2))


def _cross() -> Array:
    from trimesh.creation import box

    arm, half, back = _CROSS_ARM, _CROSS_WIDTH / 2, _CROSS_HEIGHT - _CROSS_WIDTH / 2
    bounds = [
        [(back, -arm, -half), (_CROSS_HEIGHT, arm, half)],
        [(back, -half, -arm), (_CROSS_HEIGHT, half, arm)],
        [(_PLATE_HEIGHT, -half / 2, -half / 2), (back, half / 2, half / 2)],
    ]
    return np.concatenate([box(bounds=np.array(each)).triangles for each in bounds])


def _painted(triangles: Array, sign: float) -> Array:
    """A coat on those parts of the triangles whose y and z both have this sign."""
    from trimesh.intersections import slice_faces_plane

    vertices, faces = triangles.reshape(-1, 3), np.arange(3 * len(triangles)).reshape(-1, 3)
    diagonal = math.sqrt(0.5)
    for way, distance in ((0, 1, 0), 0.0), ((0, 0, 1), 0.0), ((0, diagonal, diagonal), _PAINT_FROM_AXIS):
        normal = sign * np.array(way)
        vertices, faces, _ = slice_faces_plane(vertices, faces, normal, distance * normal)  # type: ignore[no-untyped-call]
    return np.asarray(vertices[faces] + (_PAINT_THICKNESS, 0.0, 0.0))
