"""PLY, in ASCII and in both byte orders."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim3d.compiled import Array
from sim3d.model.files import shown
from sim3d.model.mesh_files.contents import (
    MAX_VERTICES,
    Contents,
    Indices,
    Material,
    MeshError,
    indexed_body,
    limit,
    limit_triangles,
)
from sim3d.model.mesh_files.polygons import triangulate
from sim3d.model.mesh_files.side_files import SideFiles
from sim3d.model.mesh_files.text import numbers, plain_text

_BYTE_ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}
_TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4"}
_TYPES |= {"float": "f4", "double": "f8"}
_TYPES |= {np.dtype(code).name: code for code in [*_TYPES.values(), "i8", "u8"]}
_COLOR_NAMES = [("red", "green", "blue"), ("diffuse_red", "diffuse_green", "diffuse_blue"), ("r", "g", "b")]
_UV_NAMES = [("s", "t"), ("u", "v"), ("texture_u", "texture_v")]
_MAX_HEADER_BYTES = 100_000
_CUT_SHORT = "it is cut short or damaged: it holds less than its header lists"


@dataclass
class _Property:
    """A column of an element. A list has the type of its length too, and its rows' values run on."""

    kind: str
    length_kind: str | None = None
    values: NDArray[Any] = field(default_factory=lambda: np.empty(0))
    lengths: Indices = field(default_factory=lambda: np.empty(0, np.int64))


@dataclass
class _Element:
    count: int = 0
    properties: dict[str, _Property] = field(default_factory=dict)

    def table(self, choices: list[Any]) -> Array | None:
        """The first set of columns that the element has."""
        for names in choices:
            if all(name in self.properties and not self.properties[name].length_kind for name in names):
                return np.column_stack([self.properties[name].values for name in names]).astype(float)
        return None

    def colors(self) -> Array | None:
        table = self.table(_COLOR_NAMES)
        if table is None:
            return None
        kind = np.dtype(next(self.properties[n[0]] for n in _COLOR_NAMES if n[0] in self.properties).kind)
        return table / (1 if kind.kind == "f" else 65535 if kind == np.uint16 else 255)


def read(data: bytes, side_files: SideFiles) -> Contents:
    if not re.search(rb"format\s+binary", data[:_MAX_HEADER_BYTES]):
        data = plain_text(data)
    header, end, _ = data[:_MAX_HEADER_BYTES].partition(b"end_header")
    order, elements = _header(header.decode(errors="replace"))
    if not end:
        raise MeshError("it is cut short or damaged: it has no end_header")
    body = data[len(header) + len(end) :]
    if order:
        # The line's end is like the others', as the first byte of the data may itself be a line feed.
        body = body.lstrip(b" \t")[2 if header.endswith(b"\r\n") else 1 :]
    else:
        body = numbers(body, line=header.count(b"\n") + 1).tobytes()
    offset = 0
    for element in elements.values():
        offset = _fill(element, body, offset, order)
    if body[offset:].strip(b"\0\r\n " if order else b""):
        raise MeshError("it is damaged: it holds more than its header lists")
    texture = re.search(rb"(?i)comment\s+TextureFile\s+([^\r\n]+)", header)
    picture = side_files.read(texture[1].decode(errors="replace").strip()) if texture else None
    return _contents(elements, Material(image=side_files.image(picture)), header)


def _header(text: str) -> tuple[str, dict[str, _Element]]:
    """The byte order, which is empty for ASCII, and the elements with no values yet."""
    if text.split()[:1] not in (["ply"], ["PLY"]):
        raise MeshError("it is damaged, or is not PLY")
    order, elements, element = "", {}, _Element()
    for line, words in enumerate(map(str.split, text.splitlines()), 1):
        match words:
            case ["format", name, _] if name in _BYTE_ORDERS:
                order = _BYTE_ORDERS[name]
            case ["element", name, count] if re.fullmatch("[0-9]{1,18}", count) and name not in elements:
                element = elements[name] = _Element(int(count))
                (limit_triangles if name == "face" else _limit_rows)(element.count)
            case ["property", "list", length, kind, name] if length in _TYPES and kind in _TYPES:
                element.properties[name] = _Property(_TYPES[kind], _TYPES[length])
            case ["property", kind, name] if kind in _TYPES:
                element.properties[name] = _Property(_TYPES[kind])
            case ["format" | "element" | "property", *_]:
                raise MeshError(f"{shown(' '.join(words))} is not valid in a PLY header", line)
    if elements.get("tristrips", _Element()).count:
        raise MeshError("triangle strips (tristrips) are not read. Export the model with faces")
    return order, elements


def _limit_rows(count: int) -> None:
    limit(count, MAX_VERTICES, "vertices")


def _fill(element: _Element, body: bytes, offset: int, order: str) -> int:
    """Read the element's values, and return where they end. ASCII has been turned into doubles."""
    if not element.count or not element.properties:
        return offset
    columns = list(element.properties.values())
    values: list[list[NDArray[Any]]] = [[] for _ in columns]
    lengths: list[list[Indices]] = [[] for _ in columns]
    left, tried = element.count, element.count
    # Rows whose lists are as long as the first row's are read at one go.
    while left:
        row = _row_type(columns, body, offset, order)
        rows = np.frombuffer(body, row, min(left, tried, (len(body) - offset) // row.itemsize), offset)
        for index, column in enumerate(columns):
            if column.length_kind:
                differs = rows[f"n{index}"] != rows[f"n{index}"][0]
                rows = rows[: differs.argmax() or len(rows)]
        for index in range(len(columns)):
            values[index].append(rows[f"v{index}"].ravel())
            lengths[index].append(np.full(len(rows), rows[f"v{index}"].shape[1]))
        offset, left, tried = offset + rows.nbytes, left - len(rows), 8 * len(rows)
    for index, column in enumerate(columns):
        column.values, column.lengths = np.concatenate(values[index]), np.concatenate(lengths[index])
    return offset


def _row_type(columns: list[_Property], body: bytes, offset: int, order: str) -> np.dtype[Any]:
    """The layout of the row at `offset`."""
    fields: list[Any] = []
    for index, column in enumerate(columns):
        length = 1
        if column.length_kind:
            kind = np.dtype(order + column.length_kind if order else float)
            stored = np.frombuffer(body, kind, 1, offset)[0] if offset + kind.itemsize <= len(body) else -1
            if not 0 <= stored <= len(body) or stored % 1:
                raise MeshError(_CUT_SHORT)
            length, offset = int(stored), offset + kind.itemsize
            fields.append((f"n{index}", kind))
        kind = np.dtype(order + column.kind if order else float)
        offset += length * kind.itemsize
        fields.append((f"v{index}", kind, (length,)))
    if offset > len(body):
        raise MeshError(_CUT_SHORT)
    return np.dtype(fields)


def _contents(elements: dict[str, _Element], material: Material, header: bytes) -> Contents:
    vertex, face = elements.get("vertex", _Element()), elements.get("face", _Element())
    points = vertex.table([("x", "y", "z")])
    listed = face.properties.get("vertex_indices") or face.properties.get("vertex_index")
    if points is None or listed is None:
        return Contents()
    if (listed.values % 1).any():
        raise MeshError("it is damaged: a face's vertex number is not a whole number")
    corners = listed.values.astype(np.int64)
    places, polygons = triangulate(points, corners, listed.lengths)
    faces, uv, colors = corners[places], None, None
    if (by_corner := face.properties.get("texcoord")) and (by_corner.lengths == 2 * listed.lengths).all():
        table, rows = np.unique(by_corner.values.reshape(-1, 2).astype(float), axis=0, return_inverse=True)
        uv = table, rows.ravel()[places]
    elif (by_vertex := vertex.table(_UV_NAMES)) is not None:
        uv = by_vertex, faces
    if (by_vertex := vertex.colors()) is not None:
        colors = by_vertex, faces
    elif (by_face := face.colors()) is not None:
        table, rows = np.unique(by_face, axis=0, return_inverse=True)
        colors = table, rows.ravel()[polygons].repeat(3).reshape(-1, 3)
    return Contents(comments=header).add(indexed_body(points, faces, material, uv, colors))
