"""Collision shapes: convex pieces, grouped into surfaces that each have one material."""

import functools
from dataclasses import dataclass, replace

import numpy as np

from sim3d.compiled import Array, Floats3, Record, Rows
from sim3d.model.spec import ConvexPiece

MARGIN = 0.001
"""Meters. The engine rounds off each piece that is not round already by this much, and so do we."""


class PieceRow(Record):
    """Row 0 of a shape's table bounds the whole shape, and each later row is one piece."""

    center: Floats3
    bound: float  # radius of a ball about the center that holds the piece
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
class Shape:
    """All that can be touched of one rigid body, in its body frame (m)."""

    surfaces: tuple[Surface, ...]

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
        return self._reach(self.pieces, np.zeros(3))

    @functools.cached_property
    def table(self) -> Rows:
        """`PieceRow`s, for compiled code."""
        table = PieceRow.rows(1 + len(self.pieces))
        middle = (self.vertices.min(axis=0) + self.vertices.max(axis=0)) / 2
        table[0] = middle, self._reach(self.pieces, middle), 0.0, 0, 0
        first = 0
        for row, piece in enumerate(self.pieces, 1):
            center = (piece.vertices.min(axis=0) + piece.vertices.max(axis=0)) / 2
            last = first + len(piece.vertices)
            table[row] = center, self._reach((piece,), center), piece.radius or MARGIN, first, last
            first = last
        return table

    @staticmethod
    def _reach(pieces: tuple[ConvexPiece, ...], point: Array) -> float:
        reaches = (
            np.linalg.norm(piece.vertices - point, axis=1).max() + (piece.radius or MARGIN)
            for piece in pieces
        )
        return float(max(reaches, default=0.0))
