"""Sums pybullet's contact points between two surfaces into one touch."""

from sim3d.binding import bound
from sim3d.bullet.client import Point
from sim3d.collision.collider import SurfaceId
from sim3d.compiled import Floats3, Record, Rows, kernel
from sim3d.contact.touch import Touch
from sim3d.spatial import ZERO, Vec, add, add_scaled, cross, norm, put, scale, sub, vec

_ANY_POINT: Point = (0, 0, 0, 0, 0, ZERO, ZERO, ZERO, 0.0, 0.0, 0.0, ZERO, 0.0, ZERO)


class Sums(Record):
    """Over the points so far. `point`, `normal` and `depth` are the deepest one's."""

    count: int
    point: Floats3
    normal: Floats3
    depth: float
    force: Floats3
    moment: Floats3  # about `point`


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
    sums.count += 1
    return sums.count == 1


@kernel
def _total(rows: Rows, mass_unit: float) -> tuple[Vec, Vec, Vec, Vec, float, float]:
    sums: Sums = rows[0]
    sums.count = 0
    force, moment = scale(vec(sums.force), mass_unit), scale(vec(sums.moment), mass_unit)
    return vec(sums.point), vec(sums.normal), force, moment, norm(force), sums.depth


class ContactSum:
    """`add(point)` counts a point, and says whether it is the first since the last `touch()`.

    pybullet's forces are for masses in units of `mass_unit` kilograms.
    """

    def __init__(self, first: SurfaceId, second: SurfaceId, mass_unit: float) -> None:
        sums = Sums.rows(1)
        self._surfaces = first, second
        self._owners = first[0].owners[first[1]], second[0].owners[second[1]]
        self._total = bound(_total, sums, mass_unit)
        self.add = bound(_add, sums, then=(_ANY_POINT,))

    def touch(self) -> Touch:
        return Touch(self._surfaces, self._owners, *self._total())
