"""Sums the engine's contact points between two surfaces into one touch."""

from sim3d.binding import bound
from sim3d.bullet.client import Point
from sim3d.collision.collider import SurfaceId
from sim3d.compiled import Floats3, Floats3x3, Record, Rows, kernel
from sim3d.contact.touch import Touch
from sim3d.spatial import ZERO, Vec, add, add_scaled, cross, dot, norm, put, scale, sub, times, vec

_ANY_POINT: Point = (0, 0, 0, 0, 0, ZERO, ZERO, ZERO, 0.0, 0.0, 0.0, ZERO, 0.0, ZERO)


class Sums(Record):
    """Over the points so far. `point`, `normal` and `depth` are the deepest one's."""

    count: int
    point: Floats3
    normal: Floats3
    depth: float
    force: Floats3
    moment: Floats3  # about `point`
    depths: float
    normals: Floats3x3  # the outer product of each with itself
    deep_normals: Floats3x3  # the same, times its depth


@kernel
def _add(rows: Rows, point: Point) -> bool:
    sums: Sums = rows[0]
    _, _, _, _, _, at, _, normal, distance, push, rub, rub_axis, slide, slide_axis = point
    kept = 1.0 if sums.count else 0.0
    force, moment = scale(vec(sums.force), kept), scale(vec(sums.moment), kept)
    if sums.count == 0 or -distance > sums.depth:
        moment = add(moment, cross(sub(vec(sums.point), at), force))
        put(sums.point, at)
        put(sums.normal, normal)
        sums.depth = -distance
    own = add_scaled(add_scaled(scale(normal, push), rub_axis, rub), slide_axis, slide)
    put(sums.force, add(force, own))
    put(sums.moment, add(moment, cross(sub(at, vec(sums.point)), own)))
    sums.depths = kept * sums.depths - distance
    for k in range(3):
        put(sums.normals[k], add_scaled(scale(vec(sums.normals[k]), kept), normal, normal[k]))
        deep = scale(vec(sums.deep_normals[k]), kept)
        put(sums.deep_normals[k], add_scaled(deep, normal, -distance * normal[k]))
    sums.count += 1
    return sums.count == 1


@kernel
def _total(
    rows: Rows, bodies: Rows, others: Rows, mass_unit: float
) -> tuple[Vec, Vec, Vec, Vec, float, float, float, float]:
    sums: Sums = rows[0]
    normal, motion = vec(sums.normal), sub(vec(bodies[0].velocity), vec(others[0].velocity))
    springs = dampers = float(sums.count)
    if sums.depth > 0.0:
        springs = sums.depths / sums.depth
        along = sub(times(sums.normals, normal), scale(times(sums.deep_normals, normal), 1.0 / sums.depth))
        dampers = springs + dot(normal, along)
    if dot(motion, motion) > 0.0:
        dampers = max(dampers, dot(motion, times(sums.normals, motion)) / dot(motion, motion))
    sums.count = 0
    force, moment = scale(vec(sums.force), mass_unit), scale(vec(sums.moment), mass_unit)
    return vec(sums.point), normal, force, moment, norm(force), sums.depth, springs, dampers


class ContactSum:
    """`add(point)` counts a point, and says whether it is the first since the last `touch()`.

    The engine's forces are for masses in units of `mass_unit` kilograms.
    """

    def __init__(self, first: SurfaceId, second: SurfaceId, mass_unit: float) -> None:
        sums = Sums.rows(1)
        self._surfaces = first, second
        self._owners = first[0].owners[first[1]], second[0].owners[second[1]]
        self._total = bound(_total, sums, first[0].body, second[0].body, mass_unit)
        self.add = bound(_add, sums, then=(_ANY_POINT,))

    def touch(self) -> Touch:
        return Touch(self._surfaces, self._owners, *self._total())
