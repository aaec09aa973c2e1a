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

_BAR = 0.03
_RING_PLANE = 0.38
_RING_STROKE = 0.025
_RING_SEGMENTS = 18
_PETAL_HEIGHT = 0.22


class CaptureTolerance(NamedTuple):
    """How near to mated two ports must stay while the latches close: m and degrees."""

    distance: float
    lateral_offset: float
    pitch_yaw_deg: float
    roll_deg: float


@dataclass(frozen=True, eq=False)
class Mechanism(Immutable):
    """Lengths in m, along the port link's +x."""

    diameter: float
    pieces: tuple[ConvexPiece, ...]
    mating: float
    """From the link to the mating point."""
    lead: float
    """How far the mechanism reaches beyond its mating point."""
    stroke: float
    """The distance between mating points at which a centered arrival touches. Drawing in closes it."""
    travel: float
    """How far it gives before it hits its stop."""
    fit: float
    """The radius of a probe's ball, a drogue's socket or a ring."""
    tolerance: CaptureTolerance
    symmetry_deg: float = 360.0
    """The roll after which it mates in the same way."""
    housing: tuple[ConvexPiece, ...] = ()
    """Pieces that do not give, and count as hull."""


@functools.lru_cache(maxsize=256)
def mechanism_for(spec: PortSpec) -> Mechanism:
    """Build the mechanism that a port describes."""
    if spec.kind == "ring":
        built = _ring(spec.diameter or 1.2)
    else:
        build = _probe if spec.kind == "probe" else _drogue
        built = build(spec.diameter or 0.8, math.radians(spec.cone_angle_deg))
    return replace(built, pieces=spec.pieces, housing=()) if spec.pieces else built


def _around(profile: list[tuple[float, float]], angles: Array) -> Array:
    """Points at each (x, radius) of a profile, at each angle from +z toward +y."""
    return np.array([(x, r * math.sin(a), r * math.cos(a)) for a in angles for x, r in profile])


def _funnel_depth(cone_angle: float) -> float:
    """From a drogue's mouth to its mating point."""
    return _PROBE_STROKE + _THROAT + (0.5 - _SOCKET) / math.tan(cone_angle)


def _with_socket(d: float, pieces: list[ConvexPiece], mating: float, lead: float, fit: float) -> Mechanism:
    # The ball is in the socket once its center has passed the throat.
    tolerance = CaptureTolerance((_PROBE_STROKE + _THROAT - _BALL) * d, _SOCKET * d, 15.0, 180.0)
    return Mechanism(
        d, tuple(pieces), mating * d, lead * d, _PROBE_STROKE * d, 0.9 * _BALL * d, fit * d, tolerance
    )


def _probe(d: float, cone_angle: float) -> Mechanism:
    tip = _funnel_depth(cone_angle) + 0.096
    base = _around(
        [(0.0, 0.27), (0.05, 0.27), (0.4 * tip, 0.04)], np.linspace(0, math.tau, 12, endpoint=False)
    )
    pieces = [
        ConvexPiece(np.array([[0.3 * tip, 0, 0], [tip - 2 * _BALL, 0, 0]]) * d, 0.35 * _BALL * d),
        ConvexPiece(np.array([[tip - _BALL, 0, 0]]) * d, _BALL * d),
    ]
    return replace(_with_socket(d, pieces, tip, 0.0, _BALL), housing=(ConvexPiece(base * d),))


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
    which the engine finds one clean contact point however deep the two press."""
    radius = 0.5 - _BAR
    corners = _around([(_RING_PLANE, radius)], np.linspace(0, math.tau, _RING_SEGMENTS + 1))
    bars = [corners[i : i + 2] for i in range(_RING_SEGMENTS)]
    plates = []
    root, half_width = radius - 1.6 * _BAR, math.radians(26.2)
    tip = _RING_PLANE + _PETAL_HEIGHT, root * math.cos(half_width) - 0.9 * _PETAL_HEIGHT
    # Seen from the other ring these angles are mirrored, which sets the petals between each other.
    for middle in np.radians([30, 150, 270]):
        roots = _around([(_RING_PLANE, root)], middle + np.array([-half_width, half_width]))
        tips = _around([tip], middle + np.array([-0.1, 0.1]))
        bars += [np.array([roots[0], tips[0]]), np.array([roots[1], tips[1]])]
        inward = _around([(-0.01, -0.01)], np.array([middle]))
        plates.append(np.vstack([roots, tips, roots + inward, tips + inward]))
    pieces = [ConvexPiece(bar * d, _BAR * d) for bar in bars] + [ConvexPiece(plate * d) for plate in plates]
    for foot, head in zip(
        np.radians([-10, 10, 110, 130, 230, 250]), np.radians([-50, 50, 70, 170, 190, 290]), strict=True
    ):
        ends = (
            _around([(0.0, radius)], np.array([foot])),
            _around([(_RING_PLANE - _BAR, radius)], np.array([head])),
        )
        pieces.append(ConvexPiece(np.vstack(ends) * d, 0.4 * _BAR * d))
    mating = _RING_PLANE + _BAR - _RING_STROKE / 2
    # Tilted by 8 degrees, with one side touching, the rings' centers are 0.07 diameters apart.
    tolerance = CaptureTolerance((_RING_STROKE + 0.07) * d, 0.05 * d, 8.0, 8.0)
    lead = tip[0] + _BAR - mating
    return Mechanism(
        d, tuple(pieces), mating * d, lead * d, _RING_STROKE * d, 1.2 * _BAR * d, radius * d, tolerance, 120.0
    )
