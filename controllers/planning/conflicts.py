"""Whether two moving shapes keep apart, by conservative advancement: no step can close the gap."""

import math
from typing import NamedTuple

import numpy as np

from sim3d.binding import bound
from sim3d.compiled import Array, Rows, kernel, rule
from sim3d.controllers.navigation.model import Shape, shape_clearance
from sim3d.controllers.planning.hulls import radius_about
from sim3d.spatial import (
    ZERO,
    Quat,
    Vec,
    add,
    add_scaled,
    compose,
    conjugate,
    cross,
    dot,
    from_rotation_vector,
    norm,
    quat,
    rotate,
    rotation_vector,
    scale,
    sub,
    vec,
)

_EASED = 0.8
"""Ships that start nearer than the margin may close to this share of their gap."""
_LEAST_STEP = 0.01
"""Of the smaller radius: it bounds the work where two shapes slide along each other."""


class Mover(NamedTuple):
    """A shape on a track. `center` is the body-frame point that the track follows."""

    track: Array
    center: Vec
    table: Rows
    vertices: Array
    radius: float

    @classmethod
    def of(cls, shape: Shape, stack: Rows, track: Array) -> "Mover":
        center = stack["center"][0]
        return cls(track, tuple(center.tolist()), shape.table, shape.vertices, radius_about(shape, center))


def first_conflict(times: Array, mover: Mover, other: Mover, margin: float) -> float:
    """When two shapes, on tracks for the same `times`, first come within `margin` (m). Infinity is never."""
    if len(mover.table) == 1 or len(other.table) == 1:
        return math.inf
    if margin > mover.table["bound"][0]:
        # Past a shape's own size, its gap is only that of bounding balls, which may be inside the margin.
        mover = mover._replace(table=mover.table.copy())
        mover.table["bound"][0] = margin
    place = bound(_first_conflict, mover, other, float(margin))()
    return place if place == math.inf else float(np.interp(place, np.arange(len(times)), times))


@rule
def _segment(track: Array, i: int) -> tuple[Vec, Vec]:
    """The move and the turn from row `i` to the next, in the world frame."""
    turn = compose(quat(track[i + 1, 3:]), conjugate(quat(track[i, 3:])))
    return sub(vec(track[i + 1]), vec(track[i])), rotation_vector(turn)


@rule
def _pose(row: Array, segment: tuple[Vec, Vec], share: float) -> tuple[Vec, Quat]:
    turn = from_rotation_vector(scale(segment[1], share))
    return add_scaled(vec(row), segment[0], share), compose(turn, quat(row[3:]))


@rule
def _gap(
    mover: Mover, pose: tuple[Vec, Quat], other: Mover, other_pose: tuple[Vec, Quat], enough: float
) -> float:
    apart = sub(pose[0], other_pose[0])
    between_balls = norm(apart) - mover.radius - other.radius
    if between_balls > enough:
        return between_balls
    back = conjugate(other_pose[1])
    turn = compose(back, pose[1])
    origin = sub(add(rotate(back, apart), other.center), rotate(turn, mover.center))
    return shape_clearance(
        mover.table, mover.vertices, origin, turn, other.table, other.vertices, ZERO, enough
    )[0]


@kernel
def _first_conflict(mover: Mover, other: Mover, margin: float) -> float:
    """The place along the tracks, in rows."""
    least_step, enough = (
        _LEAST_STEP * min(mover.radius, other.radius),
        2.0 * margin + min(mover.radius, other.radius),
    )
    gap, traveled, starting = 0.0, 0.0, True
    for i in range(len(mover.track) - 1):
        own, theirs, share = _segment(mover.track, i), _segment(other.track, i), 0.0
        move, spin = sub(own[0], theirs[0]), norm(theirs[1])
        # How far any point can move toward the other shape, seen from the world or from that shape.
        carried = cross(theirs[1], sub(vec(mover.track[i]), vec(other.track[i])))
        reach = min(
            norm(move) + norm(own[1]) * mover.radius + spin * other.radius,
            norm(sub(move, carried)) + norm(sub(own[1], theirs[1])) * mover.radius + spin * norm(move),
        )
        while True:
            allowed = 0.0 if starting else max(gap - 0.7 * margin, least_step)
            if traveled + (1.0 - share) * reach < allowed:
                traveled += (1.0 - share) * reach
                break
            share += (allowed - traveled) / reach if allowed > traveled else 0.0
            pose, other_pose = _pose(mover.track[i], own, share), _pose(other.track[i], theirs, share)
            was_touching, gap, traveled = gap <= 0.0, _gap(mover, pose, other, other_pose, enough), 0.0
            if gap <= 0.0 and was_touching:
                # Ships that touch from the start are in no new danger while they part.
                if not starting and dot(move, sub(pose[0], other_pose[0])) < 0.0:
                    return i + share
            elif was_touching:
                margin = min(margin, _EASED * gap)
            elif gap <= margin:
                return i + share
            starting = False
    return math.inf
