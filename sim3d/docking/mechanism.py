"""The shapes of the docking mechanisms, in the port link's frame. Lengths are shares of the diameter."""

import functools
import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from sim3d.collision.shape import MARGIN
from sim3d.compiled import Array
from sim3d.model.spec import ConvexPiece, Immutable, PortSpec

_BALL = 0.05625
_SOCKET = 1.15 * _BALL
_THROAT = 1.5 * _BALL
_PROBE_STROKE = 0.05
_SECTORS = 32

STANDARD_DIAMETERS = {"probe": 0.8, "drogue": 0.8, "ring": 1.2}

# The standard's ring is 1,250 mm outside and 1,160 mm inside, with petals 200 mm high on a 45 degree cone.
_RING_RADIUS = (1.25 + 1.16) / 4 / 1.2
_BAR = (1.25 - 1.16) / 4 / 1.2
_PETAL_HEIGHT = 0.2 / 1.2
_PETAL_HALF_WIDTH = math.radians(28.6)
"""To the middle of its edge bars. With them a petal is 60 degrees wide, less a little play."""
_RING_FACE = 0.41
_RING_STROKE = 0.025
_RING_SEGMENTS = 18


class CaptureTolerance(NamedTuple):
    """How near to its seat on the other port the head must come for the latches to catch: m and degrees."""

    distance: float
    lateral_offset: float
    pitch_yaw_deg: float
    roll_deg: float


@dataclass(frozen=True, eq=False)
class Mechanism(Immutable):
    """Lengths in m, along the port link's +x. The head is the part that moves: a ring, or a probe's ball."""

    diameter: float
    pieces: tuple[ConvexPiece, ...]
    """The head's, and then the struts."""
    mating: float
    """From the link to the mating point."""
    lead: float
    """How far the mechanism reaches beyond its mating point."""
    stroke: float
    """The distance between mating points at which a centered arrival touches. Drawing in closes it."""
    fit: float
    """The radius of a probe's ball, a drogue's socket or a ring."""
    tolerance: CaptureTolerance
    symmetry_deg: float = 360.0
    """The roll after which it mates in the same way."""
    housing: tuple[ConvexPiece, ...] = ()
    """Pieces that do not give, and count as hull."""
    struts: int = 0
    """How many pieces are bars from the ship, at their first vertex, to the head. A probe's rod is one."""
    gimbal: float = 0.0
    """From a probe's gimbal to its tip. A head with no gimbal turns freely about the mating point."""

    @property
    def head(self) -> tuple[ConvexPiece, ...]:
        """The pieces that move as one body. A probe's rod swings with its ball."""
        return self.pieces if self.gimbal else self.pieces[: len(self.pieces) - self.struts]


@functools.lru_cache(maxsize=256)
def mechanism_for(spec: PortSpec) -> Mechanism:
    """Build the mechanism that a port describes."""
    diameter = spec.diameter or STANDARD_DIAMETERS[spec.kind]
    if spec.kind == "ring":
        built = _ring(diameter)
    else:
        built = (_probe if spec.kind == "probe" else _drogue)(diameter, math.radians(spec.cone_angle_deg))
    if not spec.pieces:
        return built
    # Nothing says how closely the user's own pieces can mate.
    tolerance = CaptureTolerance(0.095 * diameter, 0.05 * diameter, 8.0, 8.0)
    own = replace(built, pieces=spec.pieces, housing=(), struts=0)
    return replace(own, tolerance=tolerance) if spec.kind == "ring" else own


def _around(profile: list[tuple[float, float]], angles: Array) -> Array:
    """Points at each (x, radius) of a profile, at each angle from +z toward +y."""
    return np.array([(x, r * math.sin(a), r * math.cos(a)) for a in angles for x, r in profile])


def _funnel_depth(cone_angle: float) -> float:
    """From a drogue's mouth to its mating point."""
    return _PROBE_STROKE + _THROAT + (0.5 - _SOCKET) / math.tan(cone_angle)


def _with_socket(d: float, pieces: list[ConvexPiece], mating: float, lead: float, fit: float) -> Mechanism:
    # The ball is in the socket once its center has passed the throat.
    tolerance = CaptureTolerance((_THROAT - _BALL) * d, _SOCKET * d, 15.0, 180.0)
    return Mechanism(d, tuple(pieces), mating * d, lead * d, _PROBE_STROKE * d, fit * d, tolerance)


def _probe(d: float, cone_angle: float) -> Mechanism:
    tip = _funnel_depth(cone_angle) + 0.096
    base = _around(
        [(0.0, 0.27), (0.05, 0.27), (0.4 * tip, 0.04)], np.linspace(0, math.tau, 12, endpoint=False)
    )
    gimbal = 0.3 * tip
    pieces = [
        ConvexPiece(np.array([[tip - _BALL, 0, 0]]) * d, _BALL * d),
        ConvexPiece(np.array([[gimbal, 0, 0], [tip - 2 * _BALL, 0, 0]]) * d, 0.35 * _BALL * d),
    ]
    built = _with_socket(d, pieces, tip, 0.0, _BALL)
    return replace(built, housing=(ConvexPiece(base * d),), struts=1, gimbal=(tip - gimbal) * d)


def _drogue(d: float, cone_angle: float) -> Mechanism:
    mating, depth = 0.05, _funnel_depth(cone_angle)
    floor, mouth, socket = mating + _PROBE_STROKE, mating + depth, _SOCKET + MARGIN / d
    wall = [(mouth, 0.5), (floor + _THROAT, socket), (0.0, socket), (0.0, 0.45), (mouth, 0.55)]
    edges = np.linspace(0, math.tau, _SECTORS + 1)
    pieces = [ConvexPiece(_around(wall, edges[i : i + 2]) * d) for i in range(_SECTORS)]
    pieces.append(ConvexPiece(_around([(0.0, 3 * _BALL), (floor, 3 * _BALL)], edges[:-1:4]) * d))
    return _with_socket(d, pieces, mating, depth, _SOCKET)


def _ring(d: float) -> Mechanism:
    """A ring on struts, with three petals that lean inward. All that is meant to touch is a round bar, for
    which pybullet finds one clean contact point however deep the two press."""
    plane = _RING_FACE - _BAR
    corners = _around([(plane, _RING_RADIUS)], np.linspace(0, math.tau, _RING_SEGMENTS + 1))
    bars = [corners[i : i + 2] for i in range(_RING_SEGMENTS)]
    plates = []
    root = _RING_RADIUS - 1.1 * _BAR
    tip = plane + _PETAL_HEIGHT, root - _PETAL_HEIGHT
    # Seen from the other ring these angles are mirrored, which sets the petals between each other.
    for middle in np.radians([30, 150, 270]):
        roots = _around([(plane, root)], middle + np.array([-_PETAL_HALF_WIDTH, _PETAL_HALF_WIDTH]))
        tips = _around([tip], middle + np.array([-0.1, 0.1]))
        bars += [np.array([roots[0], tips[0]]), np.array([roots[1], tips[1]])]
        inward = _around([(-0.01, -0.01)], np.array([middle]))
        plates.append(np.vstack([roots, tips, roots + inward, tips + inward]))
    feet = _around([(0.0, 0.47)], np.radians([-10, 10, 110, 130, 230, 250]))
    tops = _around([(plane - _BAR, _RING_RADIUS)], np.radians([-50, 50, 70, 170, 190, 290]))
    pieces = (
        *(ConvexPiece(bar * d, _BAR * d) for bar in bars),
        *(ConvexPiece(plate * d) for plate in plates),
        *(ConvexPiece(np.array(ends) * d, 0.012 * d) for ends in zip(feet, tops, strict=True)),
    )
    mating = _RING_FACE - _RING_STROKE / 2
    lead = tip[0] + _BAR - mating
    tolerance = CaptureTolerance(0.01 * d, 0.01 * d, 1.0, 1.0)
    built = Mechanism(d, pieces, mating * d, lead * d, _RING_STROKE * d, _RING_RADIUS * d, tolerance)
    return replace(built, symmetry_deg=120.0, struts=len(feet))
