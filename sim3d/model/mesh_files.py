"""Reads mesh files, through trimesh, into checked triangles with plain colors."""

import codecs
import functools
import io
import json
import logging
import re
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import trimesh
from PIL import Image
from trimesh import Trimesh
from trimesh.visual import ColorVisuals, TextureVisuals

from sim3d.compiled import Array
from sim3d.errors import ModelError, UnknownNameError
from sim3d.model.files import existing_file, read_bytes
from sim3d.model.mesh_paths import named_by_mesh
from sim3d.model.spec import MAX_LENGTH, MESH_SUFFIXES

MAX_MESH_BYTES = 500_000_000
MAX_TRIANGLES = 3_000_000
MAX_BODIES = 20_000
_GRAY = (0.72, 0.73, 0.75, 1.0)
_COS_CREASE = np.cos(np.radians(25))
_TEXTURE_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "DDS", "PPM", "TGA")
_COMPRESSIONS = {"draco": "Draco", "meshopt": "meshopt"}

logging.getLogger("trimesh").addHandler(logging.NullHandler())


def read_meshes(path: Path, transform: Array) -> list[Trimesh]:
    """Every body in a file, where the file places it, after the 4x4 `transform`.

    A COLLADA file's own unit is applied, and kept as `metadata["unit"]`. Axes stay as they are stored.
    """
    kind = path.suffix.lower()
    if kind not in MESH_SUFFIXES:
        raise ModelError(f"{path}: {UnknownNameError('mesh format', kind, MESH_SUFFIXES)}")
    check_triangles(path, _declared_triangles(existing_file(path, MAX_MESH_BYTES), kind))
    data = read_bytes(path, MAX_MESH_BYTES).removeprefix(codecs.BOM_UTF8)
    if data.startswith(b"version https://git-lfs"):
        raise ModelError(f"{path} only points to a mesh in Git LFS. Fetch it with: git lfs pull")
    try:
        with warnings.catch_warnings(action="ignore"):
            bodies = _bodies(path, kind, data, transform)
    except ModelError:
        raise
    except Exception as error:  # On a damaged file, trimesh's readers raise errors of every kind.
        raise ModelError(f"{path} is damaged, or is not {kind[1:].upper()} ({error!r:.200})") from None
    return checked(bodies, str(path))


def checked(meshes: list[Trimesh], name: str) -> list[Trimesh]:
    """`meshes`, once they are known to hold a surface of finite size."""
    meshes = [mesh for mesh in meshes if len(mesh.faces)]
    for mesh in meshes:
        if mesh.faces.shape[1:] != (3,) or not 0 <= mesh.faces.min() <= mesh.faces.max() < len(mesh.vertices):
            raise ModelError(f"{name} is damaged: its faces name vertices that it does not have")
        if mesh.vertices.shape[1:] != (3,) or not (np.abs(mesh.vertices) <= MAX_LENGTH).all():
            raise ModelError(f"{name} has vertices that are not finite, or are beyond {MAX_LENGTH:g} m")
    if not any(mesh.area > 1e-18 for mesh in meshes):
        raise ModelError(f"{name} holds no surface: it is empty or damaged, or has only points and lines")
    return meshes


def painted(mesh: Trimesh, color: tuple[float, ...] | None) -> Trimesh:
    """A copy of `mesh` to draw, with a texture or with vertex colors, which are `color` if it has none.

    Vertices are split along creases, so that their normals shade both flat and curved surfaces rightly.
    """
    faces, normals = np.asarray(mesh.faces), np.asarray(mesh.face_normals)
    summed = np.column_stack([np.bincount(faces.ravel(), axis.repeat(3)) for axis in normals.T])
    summed = summed / np.linalg.norm(summed, axis=1, keepdims=True).clip(1e-12)
    creased = np.zeros(len(summed), dtype=bool)
    creased[faces[np.einsum("fcx,fx->fc", summed[faces], normals) < _COS_CREASE]] = True
    # At a crease, only faces that point much the same way go on sharing the vertex.
    heading = (np.round(normals * 3).astype(np.int64) + 4) @ [81, 9, 1]
    keys, corners = np.unique(faces * 729 + creased[faces] * heading[:, None], return_inverse=True)
    result = Trimesh(mesh.vertices[keys // 729], corners.reshape(-1, 3), process=False)
    result.visual = _look(mesh.visual, keys // 729, color or _GRAY)
    return result


def _look(own: Any, vertices: Any, fallback: tuple[float, ...]) -> Any:
    colors = np.round(np.multiply(fallback, 255)).astype(np.uint8)
    if own.kind == "texture":
        material = own.material
        image = getattr(material, "baseColorTexture", None) or getattr(material, "image", None)
        # trimesh stands in a 2x2 gray image for a material that is missing.
        if image is not None and image.size != (2, 2) and own.uv is not None and len(own.uv) > vertices.max():
            return TextureVisuals(uv=own.uv[vertices], image=image)  # type: ignore[no-untyped-call]
        if not np.array_equal(material.main_color, trimesh.visual.DEFAULT_COLOR) and image is None:
            colors = material.main_color
    elif own.kind is not None:
        return ColorVisuals(vertex_colors=own.vertex_colors[vertices])
    return ColorVisuals(vertex_colors=np.tile(colors, (len(vertices), 1)))


class _Neighbors(trimesh.resolvers.FilePathResolver):
    """The materials, textures and buffers that a mesh file names. All are local files of limited size."""

    def __init__(self, mesh: Path) -> None:
        super().__init__(str(mesh))
        self.mesh = mesh
        self.missing: list[str] = []

    def get(self, name: str) -> bytes:
        if file := named_by_mesh(name.strip(), self.mesh):
            return read_bytes(file, MAX_MESH_BYTES)
        self.missing.append(name)
        raise FileNotFoundError(name)


def _bodies(path: Path, kind: str, data: bytes, transform: Array) -> list[Trimesh]:
    if kind in (".glb", ".gltf"):
        _check_gltf(
            path,
            json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")] if kind == ".glb" else data),
        )
    neighbors = _Neighbors(path)
    try:
        # trimesh opens a texture of any format, and Pillow would hand PostScript to Ghostscript to run.
        with mock.patch.object(Image, "open", functools.partial(Image.open, formats=_TEXTURE_FORMATS)):
            scene = trimesh.load_scene(io.BytesIO(data), kind[1:], resolver=neighbors, process=False)
    except FileNotFoundError:
        raise ModelError(f"{path} needs {neighbors.missing[-1]}, which is missing from its folder") from None
    found = [(scene.geometry[name], at) for at, name in map(scene.graph.get, scene.graph.nodes_geometry)]
    found = [(mesh, at) for mesh, at in found if isinstance(mesh, Trimesh)]
    check_triangles(path, sum(len(mesh.faces) for mesh, _ in found))
    factor, scaled, _ = str(scene.units).partition(" * meters")
    unit = float(factor) if scaled else 1.0
    bodies = [placed(mesh, transform @ np.diag([unit, unit, unit, 1.0]) @ at) for mesh, at in found]
    for body in bodies:
        body.metadata["unit"] = unit
        if kind == ".stl":  # It lists each triangle's corners anew.
            body.merge_vertices(digits_vertex=7 - int(np.log10(body.scale + 1e-9)))
    return bodies


def placed(mesh: Trimesh, transform: Array) -> Trimesh:
    """A moved copy that shares the original's textures, where trimesh's own copy would repeat each image."""
    faces = mesh.faces[:, ::-1] if np.linalg.det(transform) < 0 else mesh.faces
    result = Trimesh(trimesh.transform_points(mesh.vertices, transform), faces, process=False)
    look: Any = mesh.visual
    result.visual = type(look)(uv=look.uv, material=look.material) if look.kind == "texture" else look.copy()
    return result


def _check_gltf(path: Path, header: dict[str, Any]) -> None:
    required = " ".join(header.get("extensionsRequired", [])).lower()
    for word, name in _COMPRESSIONS.items():
        if word in required:
            raise ModelError(
                f"{path} uses {name} compression, which sim3d cannot read. Export it again without "
                "compression, or unpack it with: npx @gltf-transform/cli copy IN.glb OUT.glb"
            )
    nodes = header.get("nodes", [])
    if len(nodes) > MAX_BODIES:
        raise ModelError(f"{path} has {len(nodes)} nodes, over the limit of {MAX_BODIES}")
    counts = [
        sum(
            header["accessors"][p.get("indices", p["attributes"].get("POSITION", 0))]["count"]
            for p in mesh["primitives"]
        )
        for mesh in header.get("meshes", [])
    ]
    check_triangles(path, sum(counts[node["mesh"]] for node in nodes if "mesh" in node) // 3)


def _declared_triangles(path: Path, kind: str) -> int:
    """At least how many triangles a file holds, found far more quickly than by reading them."""
    with path.open("rb") as file:
        head = file.read(4096)
        if kind == ".stl" and path.stat().st_size == 84 + 50 * int.from_bytes(head[80:84], "little"):
            return int.from_bytes(head[80:84], "little")
        if kind == ".ply":
            return sum(map(int, re.findall(rb"element face (\d{1,18})", head)))
        if kind == ".dae":
            pattern = re.compile(rb"<(?:triangles|polylist)\s[^>]{0,200}?count=\"(\d{1,18})")
            return _counted(file, lambda block: sum(map(int, pattern.findall(block))))
        if kind == ".obj":
            return _counted(file, _obj_triangles)
        return _counted(file, lambda block: block.count(b"endfacet")) if kind == ".stl" else 0


def _obj_triangles(block: bytes) -> int:
    """Faces may be quads, so a few are looked at. Vertices count too, as a point cloud has no faces."""
    faces = block[max(block.find(b"\nf "), 0) :][:20_000].split(b"\n")[:-1]
    corners = min((len(line.split()) - 1 for line in faces if line.startswith(b"f ")), default=3)
    return max(block.count(b"\nf ") * (corners - 2), block.count(b"\nv ") // 30)


def _counted(file: io.BufferedReader, count: Callable[[bytes], int]) -> int:
    """The sum of `count` over the file's blocks, as far as the limit."""
    file.seek(0)
    total = 0
    while total <= MAX_TRIANGLES and (block := file.read(1 << 22)):
        total += count(block)
    return total


def check_triangles(path: Path, count: int) -> None:
    """Refuse a file that holds too many triangles."""
    if count > MAX_TRIANGLES:
        raise ModelError(f"{path} is over the limit of {MAX_TRIANGLES:,} triangles. Simplify it first")
