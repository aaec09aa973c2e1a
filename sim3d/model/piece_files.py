"""OBJ files that hold one convex piece in each group, and say so. They are read without a mesh library."""

import re
from pathlib import Path

import numpy as np

from sim3d.errors import ModelError
from sim3d.model.files import read_text
from sim3d.model.spec import MAX_LENGTH, ConvexPiece
from sim3d.spatial import Vec

MARK = "# convex pieces"
_MAX_BYTES = 20_000_000


def holds_pieces(path: Path) -> bool:
    """Whether a mesh file starts with `MARK`."""
    with path.open("rb") as file:
        return MARK.encode() in file.read(len(MARK) + 3)


def read_pieces(path: Path, scale: Vec) -> list[ConvexPiece]:
    """The pieces in such a file, with each axis scaled."""
    pieces = []
    for group in re.split(r"^[ \t]*[og]\b", read_text(path, _MAX_BYTES), flags=re.MULTILINE):
        rows = [words[1:4] for words in map(str.split, group.split("\n")) if words[:1] == ["v"]]
        try:
            vertices = np.array(rows, dtype=np.float64).reshape(len(rows), 3) * scale
        except ValueError:
            vertices = np.array([np.nan])
        if not (np.abs(vertices) <= MAX_LENGTH).all():
            raise ModelError(f"{path}: each vertex must be three numbers within {MAX_LENGTH:g} m")
        if rows:
            pieces.append(ConvexPiece(vertices))
    if not pieces:
        raise ModelError(f"{path} holds no vertices")
    return pieces
