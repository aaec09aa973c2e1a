"""What every reader returns, the error that it raises, and the limits that it keeps to."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from sim3d.compiled import Array
from sim3d.errors import ModelError

Indices: TypeAlias = NDArray[np.int64]

MAX_BYTES = 500_000_000
MAX_TRIANGLES = 3_000_000
MAX_VERTICES = 3 * MAX_TRIANGLES
MAX_NODES = 20_000
"""In a scene, with each instance counted."""
MAX_BODIES = 50_000
MAX_DEPTH = 200
IDENTITY = np.eye(4)


class MeshError(Exception):
    """Why a file cannot be read, and at which line if it is text. Readers do not know the file's name."""

    def __init__(self, reason: str, line: int | None = None) -> None:
        super().__init__(reason)
        self.line = line

    def in_file(self, path: Path) -> ModelError:
        return ModelError(f"{path}, line {self.line}: {self}" if self.line else f"{path}: {self}")


@dataclass(frozen=True, eq=False)
class Material:
    """A color (sRGB from 0 to 1, with or without opacity), a texture, both or neither."""

    color: Array | None = None
    image: Image | None = None


@dataclass(frozen=True, eq=False)
class Body:
    """Triangles of one material. `uv` (from the picture's lower left) and `colors` have a row a vertex."""

    vertices: Array
    faces: Indices
    material: Material = Material()
    uv: Array | None = None
    colors: Array | None = None


@dataclass(eq=False)
class Contents:
    """Bodies, each with the 4x4 matrix that places it in the file's own axes and unit."""

    unit: float | None = None
    """Meters to one unit of the file."""
    up: str | None = None
    comments: bytes = b""
    """The exporter's remarks, in a format that has no other place for a unit."""
    instances: list[tuple[Body, Array]] = field(default_factory=list)
    _triangles: int = 0
    _nodes: int = 0

    def add(self, body: Body, matrix: Array = IDENTITY) -> "Contents":
        self._triangles += len(body.faces)
        limit_triangles(self._triangles)
        limit(len(self.instances) + 1, MAX_BODIES, "bodies")
        self.instances.append((body, matrix))
        return self

    def count_node(self, depth: int) -> None:
        """Call for each node that is visited. This also stops a scene that contains itself."""
        self._nodes += 1
        limit(self._nodes, MAX_NODES, "nodes")
        if depth > MAX_DEPTH:
            raise MeshError(f"its nodes contain themselves, or are nested over the limit of {MAX_DEPTH} deep")


def limit(count: int, most: int, things: str) -> None:
    if count > most:
        raise MeshError(f"it is over the limit of {most:,} {things}. Simplify it first")


def limit_triangles(count: int) -> None:
    limit(count, MAX_TRIANGLES, "triangles")


def check_indices(indices: Indices, count: int, things: str = "vertices") -> None:
    if indices.size and not 0 <= indices.min() <= indices.max() < count:
        raise MeshError(f"it is damaged: a face names {things} that the file does not have")


def missing_extra(what: str, extra: str) -> MeshError:
    return MeshError(f'{what} needs the extra "{extra}". Install it with: pip install "sim3d[{extra}]"')


def indexed_body(
    points: Array,
    faces: Indices,
    material: Material,
    uv: tuple[Array, Indices] | None = None,
    colors: tuple[Array, Indices] | None = None,
) -> Body:
    """A body of just the points that `faces` use. `uv` and `colors` are tables, with a row number a corner.

    A point is repeated only where its corners differ in what is drawn, so that the faces stay connected.
    """
    uv = uv if material.image is not None else None
    table, rows = uv or colors or (points, faces)
    check_indices(faces, len(points))
    check_indices(rows, len(table), "texture coordinates or colors")
    keys, corners = _renumbered(faces if rows is faces else faces * len(table) + rows)
    used, used_rows = (keys, keys) if rows is faces else np.divmod(keys, len(table))
    if uv:
        return Body(points[used], corners, material, uv=table[used_rows])
    return Body(points[used], corners, material, colors=table[used_rows] if colors else None)


def _renumbered(indices: Indices) -> tuple[Indices, Indices]:
    """The distinct values, and each index's place among them. Values close together need no sorting."""
    if not indices.size or np.ptp(indices) > 4 * indices.size:
        values, places = np.unique(indices, return_inverse=True)
        return values, places.reshape(indices.shape)
    low = indices.min()
    present = np.bincount((indices - low).ravel()) > 0
    return np.flatnonzero(present) + low, (np.cumsum(present) - 1)[indices - low]
