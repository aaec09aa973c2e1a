"""Collision shapes: convex pieces, grouped into surfaces that each have one material."""

import functools
import itertools
from dataclasses import dataclass, field, replace

import numpy as np

from sim3d.compiled import Array, Floats3, Record, Rows
from sim3d.model.spec import ConvexPiece, Immutable

MARGIN = 0.001
"""Meters. The engine rounds off each piece that is not round already by this much, and so do we."""


class PieceRow(Record):
    """Row 0 of a shape's table bounds the whole shape, and each later row is one piece."""

    center: Floats3  # of a piece, a point within it
    bound: float  # radius of a ball about the center that holds the piece
    low: Floats3  # corners of a box that holds it
    high: Floats3
    rounding: float
    first: int  # its vertices in the shape's vertex array
    last: int


@dataclass(frozen=True, eq=False)
class Surface:
    """Pieces that share a friction coefficient and a restitution: a hull, or one docking mechanism."""

    pieces: tuple[ConvexPiece, ...]
    friction: float
    restitution: float

    def moved(self, rotation: Array, offset: Array) -> "Surface":
        """The same surface in an outer frame, where this frame has this 3x3 rotation and origin."""
        moved = (ConvexPiece(piece.vertices @ rotation.T + offset, piece.radius) for piece in self.pieces)
        return replace(self, pieces=tuple(moved))


@dataclass(frozen=True, eq=False)
class Shape(Immutable):
    """All that can be touched of one rigid body, in its body frame (m)."""

    surfaces: tuple[Surface, ...]
    _subsets: dict[tuple[int, ...], "Shape"] = field(default_factory=dict, repr=False)

    @functools.cached_property
    def pieces(self) -> tuple[ConvexPiece, ...]:
        return tuple(piece for surface in self.surfaces for piece in surface.pieces)

    @functools.cached_property
    def vertices(self) -> Array:
        """The vertices of all pieces, n x 3."""
        stacked = np.vstack([piece.vertices for piece in self.pieces] or [np.zeros((1, 3))])
        return np.ascontiguousarray(stacked, dtype=np.float64)

    @functools.cached_property
    def radius(self) -> float:
        """Of the ball about the body frame's origin that holds the shape."""
        return float(self._reaches(np.zeros(3)).max(initial=0.0))

    @functools.cached_property
    def mean_cross_section(self) -> float:
        """Square meters, over all attitudes. For a convex body that is a quarter of its surface. Pieces shade
        each other, so the lesser is taken of their sum and of the hull round them all."""
        from scipy.spatial import ConvexHull

        ball = np.array([way for way in itertools.product((-1.0, 0.0, 1.0), repeat=3) if any(way)])
        ball /= np.linalg.norm(ball, axis=1)[:, None]
        # Scaled so that a ball comes out with its own area.
        ball *= np.sqrt(4.0 * np.pi / ConvexHull(ball).area)
        clouds = [
            (piece.vertices[:, None] + piece.radius * ball).reshape(-1, 3) if piece.radius else piece.vertices
            for piece in self.pieces
        ]
        # Joggling lets a flat piece have a hull.
        areas = [ConvexHull(cloud, qhull_options="QJ").area for cloud in clouds if len(cloud) > 3]
        return (
            0.25 * float(min(sum(areas), ConvexHull(np.vstack(clouds), qhull_options="QJ").area))
            if areas
            else 0.0
        )

    @functools.cached_property
    def table(self) -> Rows:
        """`PieceRow`s, for compiled code."""
        table = PieceRow.rows(1 + len(self.pieces))
        if self.pieces:
            whole, rows, vertices = table[0], table[1:], self.vertices
            whole["center"] = (vertices.min(axis=0) + vertices.max(axis=0)) / 2
            whole["bound"] = self._reaches(whole["center"]).max()
            rows["last"] = np.cumsum(self._counts)
            rows["first"] = first = rows["last"] - self._counts
            rows["low"] = np.minimum.reduceat(vertices, first) - self._roundings[:, None]
            rows["high"] = np.maximum.reduceat(vertices, first) + self._roundings[:, None]
            whole["low"], whole["high"] = rows["low"].min(axis=0), rows["high"].max(axis=0)
            rows["rounding"] = self._roundings
            rows["center"] = np.add.reduceat(vertices, first) / np.array(self._counts)[:, None]
            rows["bound"] = np.maximum.reduceat(
                self._reaches(rows["center"].repeat(self._counts, axis=0)), first
            )
        return table

    def subset(self, surfaces: tuple[int, ...]) -> "Shape":
        """The shape of just these surfaces. It is the same object each time."""
        if len(surfaces) == len(self.surfaces):
            return self
        if surfaces not in self._subsets:
            self._subsets[surfaces] = Shape(tuple(self.surfaces[index] for index in surfaces))
        return self._subsets[surfaces]

    @functools.cached_property
    def _counts(self) -> list[int]:
        return [len(piece.vertices) for piece in self.pieces]

    @functools.cached_property
    def _roundings(self) -> Array:
        return np.array([piece.radius or MARGIN for piece in self.pieces])

    def _reaches(self, points: Array) -> Array:
        """How far the shape reaches, at each vertex, from one point or from a point for each vertex."""
        return np.array(np.linalg.norm(self.vertices - points, axis=1) + self._roundings.repeat(self._counts))
