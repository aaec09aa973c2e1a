"""glTF 2.0 and GLB: the default scene, as it stands before any animation."""

import codecs
import dataclasses
import struct
from typing import TypeVar

import msgspec
import numpy as np
from scipy.spatial.transform import Rotation

from sim3d.compiled import Array
from sim3d.model.files import shown
from sim3d.model.mesh_files import gltf_schema as schema
from sim3d.model.mesh_files.contents import (
    IDENTITY,
    MAX_BODIES,
    MAX_NODES,
    Body,
    Contents,
    Indices,
    Material,
    MeshError,
    indexed_body,
    limit,
    limit_triangles,
)
from sim3d.model.mesh_files.gltf_data import Data
from sim3d.model.mesh_files.gltf_schema import item
from sim3d.model.mesh_files.polygons import fan, strip
from sim3d.model.mesh_files.side_files import SideFiles

T = TypeVar("T")

_READ = (
    "KHR_mesh_quantization",
    "KHR_draco_mesh_compression",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
    "EXT_mesh_gpu_instancing",
    "KHR_node_visibility",
)
_ONLY_APPEARANCE = (
    "KHR_materials_",
    "KHR_technique",
    "KHR_texture_",
    "EXT_texture_",
    "MSFT_texture_",
    "KHR_lights_",
    "EXT_lights_",
)
_TRIANGLES, _STRIP, _FAN = 4, 5, 6


def read(data: bytes, side_files: SideFiles) -> Contents:
    text, chunk = _chunks(data) if data.startswith(b"glTF") else (data.removeprefix(codecs.BOM_UTF8), None)
    _check_understood(_decoded(text, schema.Preamble))
    document = _decoded(text, schema.Document)
    limit(len(document.nodes), MAX_NODES, "nodes")
    return _Scene(document, Data(document, chunk, side_files), side_files).contents


def _chunks(data: bytes) -> tuple[bytes, bytes | None]:
    """A GLB file's JSON and its buffer."""
    version, length = struct.unpack_from("<2I", data.ljust(12), 4)
    if version == 1:
        raise MeshError("glTF 1 is not read. Export the model as glTF 2")
    chunks: dict[bytes, bytes] = {}
    offset = 12
    while offset + 8 <= min(length, len(data)) and len(chunks) < 2:
        size, kind = struct.unpack_from("<I4s", data, offset)
        if kind in (b"JSON", b"BIN\0"):
            chunks[kind] = data[offset + 8 : offset + 8 + size]
        offset += 8 + size if size else len(data)
    if length > len(data) or b"JSON" not in chunks:
        raise MeshError("it is cut short or damaged: it holds less than its header says")
    return chunks[b"JSON"].rstrip(b"\0"), chunks.get(b"BIN\0")


def _decoded(text: bytes, kind: type[T]) -> T:
    try:
        # Not strict, since glTF allows a whole number to be written as 3.0.
        return msgspec.json.decode(text, type=kind, strict=False)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise MeshError(f"it is damaged, or is not glTF in UTF-8: {error}") from None


def _check_understood(preamble: schema.Preamble) -> None:
    version, least = (str(preamble.asset.get(key, "2.0")) for key in ("version", "minVersion"))
    if version.partition(".")[0] != "2" or least != "2.0":
        raise MeshError(f"glTF {shown(version)} is not read. Export the model as glTF 2.0")
    for name in preamble.extensions_required:
        if name not in _READ and not name.startswith(_ONLY_APPEARANCE):
            raise MeshError(f"it requires the extension {shown(name)}, which is not read. Export it without")


class _Scene:
    def __init__(self, document: schema.Document, data: Data, side_files: SideFiles) -> None:
        self._document, self._data, self._side_files = document, data, side_files
        self._placed: dict[int, Array] = {}
        self._bodies: dict[tuple[object, ...], list[Body]] = {}
        self.contents = Contents(unit=1.0, up="y")
        if not document.nodes:
            document.nodes = [schema.Node(mesh=index) for index in range(len(document.meshes))]
        children = {child for node in document.nodes for child in node.children}
        roots = [index for index in range(len(document.nodes)) if index not in children]
        if document.scenes:
            roots = item(document.scenes, document.scene, "scene").nodes
        # Skins need every joint's place, so all nodes are placed before any mesh is.
        shown_nodes: list[tuple[int, Array]] = []
        # Some exporters list a node in the scene as well as under its parent. It is one part all the same.
        for root in sorted(roots, key=children.__contains__):
            if root not in self._placed:
                shown_nodes += self._walk(root, IDENTITY, 0)
        for index, matrix in shown_nodes:
            self._add(document.nodes[index], matrix)

    def _walk(self, index: int, parent: Array, depth: int) -> list[tuple[int, Array]]:
        self.contents.count_node(depth)
        node = item(self._document.nodes, index, "node")
        if node.matrix:
            own = np.reshape(node.matrix, (4, 4)).T
        else:
            own = _matrices(np.array([node.translation]), np.array([node.rotation]), np.array([node.scale]))[
                0
            ]
        matrix = self._placed[index] = parent @ own
        found = [(index, matrix)]
        for child in node.children:
            found += self._walk(child, matrix, depth + 1)
        return found if node.extensions.visibility.visible else []

    def _add(self, node: schema.Node, matrix: Array) -> None:
        if node.mesh is None:
            return
        mesh = item(self._document.meshes, node.mesh, "mesh")
        weights = node.weights or mesh.weights
        key = (node.mesh, node.skin, *weights)
        if key not in self._bodies:
            surfaces = [p for p in mesh.primitives if p.mode >= _TRIANGLES and "POSITION" in p.attributes]
            self._bodies[key] = [self._body(primitive, weights, node.skin) for primitive in surfaces]
        # A skinned mesh is placed by its joints alone.
        for instance in self._instances(node):
            for body in self._bodies[key]:
                self.contents.add(body, matrix @ instance if node.skin is None else IDENTITY)

    def _instances(self, node: schema.Node) -> Array:
        accessors = node.extensions.instancing.attributes if node.extensions.instancing else {}
        defaults = {"TRANSLATION": [0, 0, 0], "ROTATION": [0, 0, 0, 1], "SCALE": [1, 1, 1]}
        given = {n: self._data.array(accessors[n], len(row)) for n, row in defaults.items() if n in accessors}
        if not given:
            return IDENTITY[None]
        count = _common_length(list(given.values()))
        limit(count, MAX_BODIES, "bodies")
        return _matrices(*(given.get(name, np.tile(row, (count, 1))) for name, row in defaults.items()))

    def _body(self, primitive: schema.Primitive, weights: list[float], skin: int | None) -> Body:
        unpacked, faces = self._triangles(primitive)

        def attribute(name: str, *widths: int) -> Array | None:
            if name not in primitive.attributes:
                return None
            rows = (
                unpacked[name] if name in unpacked else self._data.array(primitive.attributes[name], *widths)
            )
            if rows.ndim != 2 or rows.shape[1] not in widths:
                raise MeshError(f"it is damaged: {name} has the wrong type")
            return rows

        points = attribute("POSITION", 3)
        assert points is not None
        for weight, target in zip(weights, primitive.targets, strict=False):
            if weight and "POSITION" in target:
                shift = self._data.array(target["POSITION"], 3)
                self._data.spend(3 * _common_length([points, shift]))
                points = points + weight * shift
        if skin is not None and "JOINTS_0" in primitive.attributes:
            sets = [
                name.removeprefix("JOINTS") for name in primitive.attributes if name.startswith("JOINTS_")
            ]
            pairs = [(attribute("JOINTS" + n, 4), attribute("WEIGHTS" + n, 4)) for n in sets]
            points = self._skinned(points, item(self._document.skins, skin, "skin"), pairs)
        factor, texture = self._base_color(primitive)
        material = Material(None if factor is None else _srgb(factor))
        uv, colors = None, attribute("COLOR_0", 3, 4)
        if colors is not None:
            colors = _srgb(colors if factor is None else colors * factor[: colors.shape[1]])
        if texture is not None:
            material = dataclasses.replace(
                material, image=self._side_files.image(self._picture(texture.index))
            )
            moved = texture.extensions.transform
            uv = attribute(f"TEXCOORD_{texture.tex_coord if moved.tex_coord is None else moved.tex_coord}", 2)
            uv = None if uv is None else _from_lower_left(uv, moved)
        return indexed_body(
            points, faces, material, *(None if t is None else (t, faces) for t in (uv, colors))
        )

    def _triangles(self, primitive: schema.Primitive) -> tuple[dict[str, Array], Indices]:
        """Any attributes that came out of Draco data, and the triangles."""
        counted = primitive.attributes["POSITION"] if primitive.indices is None else primitive.indices
        accessor = item(self._document.accessors, counted, "accessor")
        limit_triangles(accessor.count // 3 if primitive.mode == _TRIANGLES else accessor.count - 2)
        self._data.spend(accessor.count)
        if primitive.extensions.draco and accessor.buffer_view is None:
            return self._data.draco(primitive.extensions.draco, primitive.attributes)
        corners = np.arange(accessor.count)
        if primitive.indices is not None:
            corners = self._data.array(primitive.indices, 1).ravel().astype(np.int64)
        if primitive.mode != _TRIANGLES:
            return {}, corners[(strip if primitive.mode == _STRIP else fan)(len(corners))]
        if len(corners) % 3:
            raise MeshError(f"it is damaged: accessor {counted} does not hold whole triangles")
        return {}, corners.reshape(-1, 3)

    def _skinned(
        self, points: Array, skin: schema.Skin, pairs: list[tuple[Array | None, Array | None]]
    ) -> Array:
        if not self._placed.keys() >= set(skin.joints):
            raise MeshError("it is damaged: a skin's joint is not in the scene")
        matrices = np.array([self._placed[joint] for joint in skin.joints])
        if skin.inverse_bind_matrices is not None:
            binds = self._data.array(skin.inverse_bind_matrices, 16)[: len(matrices)].reshape(-1, 4, 4)
            _common_length([matrices, binds])
            matrices = matrices @ binds.transpose(0, 2, 1)
        result = np.zeros_like(points)
        for joints, weights in pairs:
            if joints is None or weights is None or not ((joints >= 0) & (joints < len(matrices))).all():
                raise MeshError("it is damaged: a skin's joints and weights do not match")
            self._data.spend(12 * _common_length([points, joints, weights]))
            for joint, weight in zip(joints.T.astype(int), weights.T, strict=True):
                moved = np.einsum("nij,nj->ni", matrices[joint, :3, :3], points) + matrices[joint, :3, 3]
                result += weight[:, None] * moved
        return result

    def _base_color(self, primitive: schema.Primitive) -> tuple[Array | None, schema.TextureUse | None]:
        if primitive.material is None:
            return None, None
        material = item(self._document.materials, primitive.material, "material")
        shading = (
            material.extensions.specular_glossiness or material.pbr_metallic_roughness or schema.Shading()
        )
        factor = shading.base_color_factor or shading.diffuse_factor
        return np.array(factor) if factor else None, shading.base_color_texture or shading.diffuse_texture

    def _picture(self, index: int) -> bytes | None:
        texture = item(self._document.textures, index, "texture")
        source = texture.extensions.webp.source if texture.source is None else texture.source
        if source is None:
            return None
        image = item(self._document.images, source, "image")
        if image.buffer_view is not None:
            return bytes(self._data.view(image.buffer_view))
        return self._data.fetch(image.uri or "")


def _common_length(arrays: list[Array]) -> int:
    if len({len(array) for array in arrays}) > 1:
        raise MeshError("it is damaged: accessors that belong together differ in length")
    return len(arrays[0])


def _matrices(translations: Array, quaternions: Array, scales: Array) -> Array:
    # Exporters write four zeros for no rotation, and viewers take them so.
    quaternions = np.where(quaternions.any(axis=1, keepdims=True), quaternions, (0.0, 0.0, 0.0, 1.0))
    lengths = np.linalg.norm(quaternions, axis=1)
    if not (np.isfinite(lengths) & (lengths > 1e-6)).all():
        raise MeshError("it is damaged: a node's rotation is not a unit quaternion")
    matrices = np.tile(IDENTITY, (len(scales), 1, 1))
    matrices[:, :3, :3] = Rotation.from_quat(quaternions).as_matrix() * scales[:, None, :]
    matrices[:, :3, 3] = translations
    return matrices


def _from_lower_left(uv: Array, moved: schema.TextureTransform) -> Array:
    """glTF's texture coordinates start at the picture's upper left."""
    cos, sin = np.cos(moved.rotation), np.sin(moved.rotation)
    uv = (uv * moved.scale) @ np.array([[cos, -sin], [sin, cos]]) + moved.offset
    return np.column_stack([uv[:, 0], 1 - uv[:, 1]])


def _srgb(linear: Array) -> Array:
    """glTF's colors are in linear light. Opacity, the fourth value, stays."""
    shown_as = np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear.clip(0) ** (1 / 2.4) - 0.055)
    return np.concatenate([shown_as[..., :3], linear[..., 3:]], axis=-1)
