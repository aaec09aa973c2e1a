"""STL, binary and ASCII."""

import re

import numpy as np

from sim3d.compiled import Array
from sim3d.model.mesh_files.contents import Body, Contents, Indices, MeshError, limit_triangles
from sim3d.model.mesh_files.polygons import triangulate
from sim3d.model.mesh_files.side_files import SideFiles
from sim3d.model.mesh_files.text import numbers, plain_text

_HEADER = 84
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])


def read(data: bytes, side_files: SideFiles) -> Contents:
    # A binary header may start with "solid" too. The count's last byte tells: it is 0 within any file's size.
    if len(data) >= _HEADER and data[_HEADER - 1] == 0 and not data.startswith(b"\xff\xfe"):
        return _binary(data)
    return _ascii(data)


def _binary(data: bytes) -> Contents:
    declared, held = int.from_bytes(data[80:_HEADER], "little"), (len(data) - _HEADER) // _FACET.itemsize
    if declared > held:
        raise MeshError(f"it is cut short or damaged: it counts {declared:,} triangles, and holds {held:,}")
    limit_triangles(declared)
    facets = np.frombuffer(data, _FACET, held, _HEADER)
    # Padding and remarks may follow the last triangle. More triangles mean that the count is wrong.
    after = data[_HEADER + declared * _FACET.itemsize :]
    if len(after) % _FACET.itemsize == 0 and b"\0" in after.strip(b"\0"):
        raise MeshError(f"it is damaged: it counts {declared:,} triangles, and holds {held:,}")
    corners = facets["corners"][:declared].reshape(-1, 3).astype(float)
    return Contents(comments=data[:80]).add(_welded(corners, np.full(declared, 3)))


def _ascii(data: bytes) -> Contents:
    limit_triangles(data.count(b"endfacet"))
    text = plain_text(data).lower()
    contents, line = Contents(comments=text[:200].partition(b"facet")[0]), 1
    if text.strip() and not re.search(rb"\bsolid\b", text[:1000]):
        raise MeshError("it is damaged, or is not STL")
    *solids, rest = re.split(rb"end[ \t]*solid[^\n]*", text)
    if b"facet" in rest or b"solid" in rest:
        raise MeshError("it is cut short: its last solid has no endsolid")
    for solid in solids:
        # The solid's name may hold any word.
        first = re.search(rb"facet\s+(?:normal|outer)\s", solid)
        start = first.start() if first else len(solid)
        contents.add(_solid(solid[start:], line + solid.count(b"\n", 0, start)))
        line += solid.count(b"\n")
    return contents


def _solid(text: bytes, line: int) -> Body:
    """Normals are skipped unread: the corners' order says the same, and exporters write junk for them."""
    count = text.count(b"endloop")
    if count != text.count(b"outer"):
        raise MeshError("it is damaged: a facet of this solid lacks its outer loop or its endloop", line)
    # A corner's keyword becomes -inf, and a loop's end +inf. Line ends stay, so that an error can name one.
    text = re.sub(rb"facet\s+normal(?:[ \t]+(?!outer)\S+){0,3}", b"", text)
    for word, mark in {b"endloop": b"inf", b"vertex": b"-inf "}.items():
        text = text.replace(word, mark)
    for word in (b"endfacet", b"facet", b"outer", b"loop"):
        text = text.replace(word, b"")
    values = numbers(text, line=line)
    starts, ends = np.flatnonzero(values == -np.inf), np.flatnonzero(values == np.inf)
    corners = values.take(starts[:, None] + np.arange(1, 4), mode="clip")
    if len(values) != 4 * len(starts) + count or len(ends) != count or np.isinf(corners).any():
        raise MeshError("it is damaged: a vertex of this solid is not three finite numbers", line)
    sizes = np.diff(np.searchsorted(starts, ends), prepend=0)
    if (sizes < 3).any() or sizes.sum() != len(starts):
        raise MeshError("it is damaged: a facet of this solid has fewer than three vertices", line)
    return _welded(corners, sizes)


def _welded(corners: Array, sizes: Indices) -> Body:
    """STL lists each facet's corners anew. Those within a millionth of the size become one vertex."""
    if not np.isfinite(corners).all():
        raise MeshError("it has vertices that are not finite")
    faces, _ = triangulate(corners, np.arange(len(corners)), sizes)
    if not len(corners):
        return Body(corners, faces)
    offsets = corners - corners.min(axis=0)
    cells = np.round(offsets * ((2**21 - 1) / (offsets.max() or 1))).astype(np.int64)
    _, first, vertex = np.unique(cells @ [1, 2**21, 2**42], return_index=True, return_inverse=True)
    return Body(corners[first], vertex[faces])
