"""Wavefront OBJ: its polygons, with their materials, texture coordinates and vertex colors."""

import re

import numpy as np
from numpy.typing import NDArray

from sim3d.compiled import Array
from sim3d.model.files import shown
from sim3d.model.mesh_files.contents import (
    MAX_BODIES,
    MAX_VERTICES,
    Contents,
    Indices,
    MeshError,
    indexed_body,
    limit,
    limit_triangles,
)
from sim3d.model.mesh_files.mtl import NO_ENTRY, read_libraries
from sim3d.model.mesh_files.polygons import triangulate
from sim3d.model.mesh_files.side_files import SideFiles
from sim3d.model.mesh_files.text import numbers, plain_text, word_starts

_REFUSED = {
    b"surf": "free-form surfaces (surf) are not read. Export the model as polygons",
    b"call": "statements that take in another file (call) are not read. Export the model as one file",
}
_NO_SUCH_VERTEX = "it is damaged: this face names a vertex that the file does not have"
_KEYWORD_BYTES = 8
_MAX_HOLE_CORNERS = 8
_SPACES = bytes(32 if byte < 32 and byte != 10 else byte for byte in range(256))


def read(data: bytes, side_files: SideFiles) -> Contents:
    # Counting is far quicker than parsing.
    for space in (b" ", b"\t"):
        limit_triangles(data.count(b"\nf" + space))
        limit(data.count(b"\nv" + space), MAX_VERTICES, "vertices")
    statements = _Statements(plain_text(data))
    _refuse_unread(statements)
    vertex_lines, uv_lines, face_lines = (statements.find(*k) for k in ([b"v"], [b"vt"], [b"f", b"fo"]))
    points, colors = _vertices(statements, vertex_lines)
    sizes = statements.counts[face_lines]
    limit_triangles(int((sizes - 2).clip(0).sum()))
    corner_lines = face_lines.repeat(sizes)
    point_numbers, uv_numbers = _corners(statements, face_lines)
    corners = _from_zero(point_numbers, corner_lines, vertex_lines)
    statements.require((corners >= 0) & (corners < len(points)), corner_lines, _NO_SUCH_VERTEX)
    if _ends_within_a_face(statements, face_lines, corners, len(points)):
        raise statements.error(face_lines[-1], "it is cut short in this face. Copy or export it again")
    # Scans keep a vertex that is not finite for each point that was not seen, and no face uses it.
    if not (finite := np.isfinite(points.sum(axis=1))).all():
        statements.require(finite[corners], vertex_lines[corners], "this vertex is not finite")
    triangles, polygons = triangulate(points, corners, sizes)

    contents = Contents(comments=b"\n".join(re.findall(rb"#.*", statements.text[:2000])))
    library = read_libraries(statements.names(statements.find(b"mtllib")), side_files)
    for name, chosen in _by_material(statements, face_lines[polygons]).items():
        entry = library.get(name) or library.get(name.partition("#")[0].strip(), NO_ENTRY)
        places, uv = triangles[chosen], None
        faces = corners[places]
        if entry.material.image is not None and uv_numbers[places].all():
            rows = _from_zero(uv_numbers[places], corner_lines[places], uv_lines)
            if 0 <= rows.min() <= rows.max() < len(uv_lines):
                used, rows = np.unique(rows, return_inverse=True)
                uv = statements.table(uv_lines[used], 2) * entry.scale + entry.offset, rows.reshape(-1, 3)
        # Vertex colors count only where all the faces of a material have them.
        own = None if colors is None or np.isnan(colors[faces, 0]).any() else (colors, faces)
        contents.add(indexed_body(points, faces, entry.material, uv, own))
    return contents


class _Statements:
    """The lines that are not empty. A line is known by its index among them."""

    def __init__(self, text: bytes) -> None:
        self.text = text
        # Comments and continued line ends become as many spaces, so that each byte keeps its place.
        code = re.sub(rb"#.*", lambda found: b" " * len(found[0]), text.translate(_SPACES))
        code = re.sub(rb"\\ *\n", lambda found: b" " * len(found[0]), code) + b"\n" * _KEYWORD_BYTES
        self._bytes = np.frombuffer(code, np.uint8)
        words, ends = word_starts(code), np.flatnonzero(self._bytes == 10)
        words_so_far = np.searchsorted(words, ends)
        counts = np.diff(words_so_far, prepend=0)
        self._starts, self._ends = words[(words_so_far - counts)[counts > 0]], ends[counts > 0]
        self.counts = counts[counts > 0] - 1
        """How many words follow each keyword."""
        heads = np.lib.stride_tricks.sliding_window_view(self._bytes, _KEYWORD_BYTES)[self._starts]
        within = np.logical_and.accumulate(heads > 32, axis=1)
        self.keywords = ((heads | 32) * within).view(f"S{_KEYWORD_BYTES}").ravel()
        self._starts += within.sum(axis=1)

    def find(self, *keywords: bytes) -> Indices:
        codes = np.array(keywords, self.keywords.dtype).view(np.uint64)
        return np.flatnonzero(np.isin(self.keywords.view(np.uint64), codes))

    def names(self, lines: Indices) -> list[str]:
        """What follows each keyword, with any comment, since exporters put # in names."""
        return [self.text[self._starts[line] : self._ends[line]].decode().strip() for line in lines]

    def arguments(self, lines: Indices) -> bytes:
        """What follows each keyword, a line each."""
        if not len(lines):
            return b""
        bounds = np.column_stack([self._starts[lines], self._ends[lines] + 1]).ravel()
        taken = np.repeat(np.arange(len(bounds) - 1) % 2 == 0, np.diff(bounds))
        return bytes(self._bytes[bounds[0] : bounds[-1]][taken])

    def numbers(self, text: bytes, lines: Indices, kind: type) -> Array:
        try:
            return numbers(text, kind, line=1)
        except MeshError as error:
            raise self.error(lines[(error.line or 1) - 1], str(error)) from None

    def table(self, lines: Indices, width: int) -> Array:
        """The first `width` numbers of each line, and zeros for those that it lacks."""
        values, counts = self.numbers(self.arguments(lines), lines, float), self.counts[lines]
        places = (np.cumsum(counts) - counts)[:, None] + np.arange(width)
        return np.append(values, 0)[np.where(np.arange(width) < counts[:, None], places, -1)]

    def require(self, holds: NDArray[np.bool_], lines: Indices, reason: str) -> None:
        if not holds.all():
            raise self.error(lines[holds.argmin()], reason)

    def error(self, line: int, reason: str) -> MeshError:
        return MeshError(reason, self.text.count(b"\n", 0, self._starts[line]) + 1)


def _refuse_unread(statements: _Statements) -> None:
    """Other statements are skipped: they do not change the surface."""
    for keyword, reason in _REFUSED.items():
        for line in statements.find(keyword)[:1]:
            raise statements.error(line, reason)
    # Skipping a mistyped vertex would shift the numbers of all that follow.
    first, second = statements.keywords.view(np.uint8).reshape(-1, _KEYWORD_BYTES).T[:2]
    mistyped = np.isin(first, list(b"vf")) & (second != 0) & ((second < ord("a")) | (second > ord("z")))
    for line in np.flatnonzero(mistyped)[:1]:
        word = shown(statements.keywords[line].decode(errors="replace"))
        raise statements.error(line, f"{word} is no OBJ statement. Put a plain space after v or f")


def _vertices(statements: _Statements, lines: Indices) -> tuple[Array, Array | None]:
    """The points, and their colors if any has one. A fourth number is a weight, which only curves use."""
    limit(len(lines), MAX_VERTICES, "vertices")
    counts = statements.counts[lines]
    statements.require(counts >= 3, lines, "a vertex needs three numbers, with spaces between")
    colored = counts >= 6
    table = statements.table(lines, 6 if colored.any() else 3)
    if not colored.any():
        return table, None
    colors = table[:, 3:] / (255 if table[:, 3:].max() > 2 else 1)
    return table[:, :3], np.where(colored[:, None], colors, np.nan)


def _corners(statements: _Statements, lines: Indices) -> tuple[Indices, Indices]:
    """Each corner's vertex number and texture number, or 0 for none: v, v/vt, v//vn or v/vt/vn."""
    text = statements.arguments(lines)
    if b"/" not in text:
        vertices = statements.numbers(text, lines, int).astype(np.int64)
        return vertices, np.zeros_like(vertices)
    text = text.replace(b"//", b"/0/").replace(b"/ ", b" ").replace(b"/\n", b"\n")
    spaced = text.replace(b"/", b" ")
    values = statements.numbers(spaced, lines, int).astype(np.int64)
    follows_slash = np.frombuffer(text, np.uint8)[word_starts(spaced) - 1] == ord("/")
    first = np.flatnonzero(~follows_slash)
    if len(first) != statements.counts[lines].sum():
        raise MeshError("it is damaged: a face has a corner with no vertex number")
    return values[first], np.append(values * follows_slash, 0)[first + 1]


def _ends_within_a_face(statements: _Statements, lines: Indices, corners: Indices, vertices: int) -> bool:
    """OBJ has no mark for its end, and a whole file may lack its last line end. So the face must show it."""
    if not len(lines) or lines[-1] != len(statements.counts) - 1:
        return False
    words = statements.arguments(lines[-1:]).split()
    if len(words) < 3:
        return True
    if not statements.text[:-1].rstrip(b" \t").endswith(words[-1]):  # `plain_text` adds one line end.
        return False
    if len(re.findall(rb"\d+", words[-1])) < len(re.findall(rb"\d+", words[-2])):
        return True
    # What is left may read as a face, but be only the start of the one that the other faces leave room for.
    hole = _hole(corners[: -len(words)], statements.counts[lines[:-1]], corners[-len(words)])
    whole = " ".join(str(corner - vertices if words[0].startswith(b"-") else corner + 1) for corner in hole)
    written = b" ".join(word.partition(b"/")[0] for word in words).decode()
    return whole != written and whole.startswith(written)


def _hole(corners: Indices, sizes: Indices, start: int) -> list[int]:
    """The corners of a hole that one more face like these would close, from the vertex `start`, or none."""
    sizes, following = sizes[sizes > 0], np.roll(corners, -1)
    following[np.cumsum(sizes) - 1] = corners[np.cumsum(sizes) - sizes]
    hole = [start]
    while len(hole) <= min(sizes.max(initial=0), _MAX_HOLE_CORNERS):
        # Neighbors run along their common edge in opposite directions.
        onward = np.setdiff1d(corners[following == hole[-1]], following[corners == hole[-1]])
        if len(onward) != 1:
            break
        if onward[0] == start:
            return hole
        hole.append(int(onward[0]))
    return []


def _from_zero(written: Indices, lines: Indices, defined_at: Indices) -> Indices:
    """OBJ counts from 1, and a negative number counts back from the line that it stands on."""
    indices, back = written - 1, written < 0
    indices[back] = written[back] + np.searchsorted(defined_at, lines[back])
    return indices


def _by_material(statements: _Statements, lines: Indices) -> dict[str, Indices]:
    """Which of the triangles, that stand on these lines, have each material."""
    changes = statements.find(b"usemtl")
    runs = np.split(np.arange(len(lines)), np.searchsorted(lines, changes))
    found: dict[str, list[Indices]] = {}
    for name, run in zip(["", *statements.names(changes)], runs, strict=True):
        if len(run):
            found.setdefault(name, []).append(run)
    limit(len(found), MAX_BODIES, "bodies")
    return {name: np.concatenate(parts) for name, parts in found.items()}
