"""glTF's binary data: buffers, their views, and the accessors that read arrays from them."""

import base64
import binascii
from typing import Any
from urllib.parse import unquote_to_bytes

import numpy as np
from numpy.typing import NDArray

from sim3d.compiled import Array
from sim3d.model.mesh_files.contents import (
    MAX_BYTES,
    MAX_VERTICES,
    Indices,
    MeshError,
    check_indices,
    limit,
    missing_extra,
)
from sim3d.model.mesh_files.gltf_schema import Accessor, Document, Draco, Meshopt, item
from sim3d.model.mesh_files.side_files import SideFiles

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5124: "<i4", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
# Accessors may share data, or have none and stand for zeros, so a small file can ask for any amount.
_MAX_NUMBERS = 30 * MAX_VERTICES


class Data:
    """The arrays of one file. `chunk` is a GLB's own buffer."""

    def __init__(self, document: Document, chunk: bytes | None, side_files: SideFiles) -> None:
        self._document, self._chunk, self._side_files = document, chunk, side_files
        self._buffers: dict[int, bytes] = {}
        self._unpacked: dict[int, memoryview] = {}
        self._arrays: dict[int, Array] = {}
        self._numbers = 0

    def fetch(self, uri: str) -> bytes | None:
        """What a data address holds, or the file that a path names."""
        if not uri.startswith("data:"):
            return self._side_files.read(uri)
        head, _, payload = uri.partition(",")
        try:
            return base64.b64decode(payload + "==") if head.endswith(";base64") else unquote_to_bytes(payload)
        except (binascii.Error, ValueError):
            raise MeshError("it is damaged: its embedded data is not base64") from None

    def view(self, index: int) -> memoryview:
        view = item(self._document.buffer_views, index, "buffer view")
        packed = view.extensions.ext_meshopt or view.extensions.khr_meshopt
        # Where the extension is optional, the view's own buffer has the same data uncompressed.
        if packed is None or not any("meshopt" in name for name in self._document.extensions_required):
            return self._slice(view.buffer, view.byte_offset, view.byte_length)
        if index not in self._unpacked:
            self._unpacked[index] = self._meshopt(packed)
        return self._unpacked[index]

    def array(self, index: int, *widths: int) -> Array:
        """An accessor's rows, which must have one of these widths."""
        accessor = item(self._document.accessors, index, "accessor")
        if _WIDTHS.get(accessor.type) not in widths or accessor.component_type not in _COMPONENTS:
            raise MeshError(f"it is damaged: accessor {index} has the wrong type for its use")
        if index not in self._arrays:
            self._arrays[index] = _as_floats(self._stored(accessor), accessor)
        return self._arrays[index]

    def draco(self, packed: Draco, accessors: dict[str, int]) -> tuple[dict[str, Array], Indices]:
        """A compressed primitive's attributes and triangles."""
        try:
            import DracoPy
        except ImportError:
            raise missing_extra("Draco compression", "gltf") from None
        stream = bytes(self.view(packed.buffer_view))
        try:
            mesh = DracoPy.decode(stream)
            stored = {
                name: mesh.get_attribute_by_unique_id(n)["data"] for name, n in packed.attributes.items()
            }
            faces = np.asarray(mesh.faces, np.int64).reshape(-1, 3)
        except Exception:  # DracoPy raises plain exceptions of several kinds.
            raise MeshError("its Draco data is damaged") from None
        self.spend(faces.size + sum(np.size(rows) for rows in stored.values()))
        return {
            name: _as_floats(np.asarray(rows), item(self._document.accessors, accessors[name], "accessor"))
            for name, rows in stored.items()
            if name in accessors
        }, faces

    def spend(self, numbers: int) -> None:
        """Count numbers that are about to be made."""
        self._numbers += numbers
        limit(self._numbers, _MAX_NUMBERS, "numbers")

    def _stored(self, accessor: Accessor) -> NDArray[Any]:
        kind, shape = np.dtype(_COMPONENTS[accessor.component_type]), (accessor.count, _WIDTHS[accessor.type])
        limit(accessor.count, MAX_VERTICES, "vertices")
        self.spend(shape[0] * shape[1])
        if accessor.buffer_view is None:
            rows = np.zeros(shape, kind)
        else:
            rows = self._rows(accessor.buffer_view, accessor.byte_offset, kind, shape)
        if sparse := accessor.sparse:
            at, values, index_kind = sparse.indices, sparse.values, _COMPONENTS[sparse.indices.component_type]
            places = self._rows(at.buffer_view, at.byte_offset, np.dtype(index_kind), (sparse.count, 1))[:, 0]
            check_indices(places, len(rows))
            rows = rows.copy()
            rows[places] = self._rows(values.buffer_view, values.byte_offset, kind, (sparse.count, shape[1]))
        return rows

    def _rows(self, view: int, offset: int, kind: np.dtype[Any], shape: tuple[int, int]) -> NDArray[Any]:
        data, size = self.view(view), kind.itemsize * shape[1]
        stride = self._document.buffer_views[view].byte_stride or size
        if stride < size or offset + max((shape[0] - 1) * stride + size, 0) > len(data):
            raise MeshError(f"it is damaged: an accessor does not fit in buffer view {view}")
        return np.ndarray(shape, kind, data, offset, (stride, kind.itemsize))

    def _slice(self, buffer: int, offset: int, length: int) -> memoryview:
        if buffer not in self._buffers:
            self._buffers[buffer] = self._buffer(buffer)
        if offset + length > len(self._buffers[buffer]):
            raise MeshError(f"it is cut short or damaged: buffer {buffer} is smaller than its views")
        return memoryview(self._buffers[buffer])[offset : offset + length]

    def _buffer(self, index: int) -> bytes:
        uri = item(self._document.buffers, index, "buffer").uri
        if uri is None:
            if index or self._chunk is None:
                raise MeshError(f"it is damaged: buffer {index} has no data")
            return self._chunk
        data = self.fetch(uri)
        if data is None:
            raise MeshError(f"it needs {uri[:200]}, which is missing from its folder")
        return data

    def _meshopt(self, packed: Meshopt) -> memoryview:
        try:
            import meshopt
        except ImportError:
            raise missing_extra("meshopt compression", "gltf") from None
        size = packed.count * packed.byte_stride
        limit(size + sum(map(len, self._unpacked.values())), MAX_BYTES, "bytes when unpacked")
        stream = bytes(self._slice(packed.buffer, packed.byte_offset, packed.byte_length))
        try:
            rows = meshopt.decode_gltf_buffer(
                stream, packed.count, packed.byte_stride, packed.mode, packed.filter
            )
        except (ValueError, RuntimeError):
            raise MeshError("its meshopt data is damaged") from None
        return memoryview(rows.tobytes())


def _as_floats(rows: NDArray[Any], accessor: Accessor) -> Array:
    """Normalized integers stand for 0 to 1, or -1 to 1 if they have a sign."""
    if accessor.normalized and rows.dtype.kind in "iu":
        return np.asarray(np.maximum(rows / np.iinfo(rows.dtype).max, -1.0))
    return rows.astype(float)
