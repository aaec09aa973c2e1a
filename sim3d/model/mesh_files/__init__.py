"""Reads mesh files into checked triangles with plain colors. Each format has a module of its own."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from trimesh import Trimesh
from trimesh.visual import ColorVisuals, TextureVisuals
from trimesh.visual.material import SimpleMaterial

from sim3d.compiled import Array
from sim3d.errors import ModelError, UnknownNameError
from sim3d.model.files import read_bytes
from sim3d.model.mesh_files import collada, gltf, obj, ply, step, stl
from sim3d.model.mesh_files.contents import MAX_BYTES, Body, Contents, MeshError, limit_triangles
from sim3d.model.mesh_files.side_files import SideFiles
from sim3d.model.mesh_files.text import unit_in_comments
from sim3d.model.trimeshes import checked

_READERS: dict[str, Callable[[bytes, SideFiles], Contents]] = {
    ".stl": stl.read,
    ".obj": obj.read,
    ".glb": gltf.read,
    ".gltf": gltf.read,
    ".dae": collada.read,
    ".ply": ply.read,
    ".step": step.read,
    ".stp": step.read,
}


def read_meshes(path: Path, transform: Array, comment_units: bool = False) -> list[Trimesh]:
    """Every body in a file, where the file places it, after the 4x4 `transform`. Axes stay as stored.

    The file's unit is applied and kept as `metadata["unit"]` (m), and `metadata["up"]` is "x", "y" or "z".
    Each is None if the file does not say. With `comment_units`, a unit that an exporter noted in a comment
    counts too. It must not in a URDF, whose `scale` is written for tools that skip comments.
    """
    kind = path.suffix.lower()
    if kind not in _READERS:
        raise ModelError(f"{path}: {UnknownNameError('mesh format', kind, _READERS)}")
    data = read_bytes(path, MAX_BYTES)
    if data.startswith(b"version https://git-lfs"):
        raise ModelError(f"{path} only points to a mesh in Git LFS. Fetch it with: git lfs pull")
    # Numbers that overflow or are not finite are refused by `checked`.
    with np.errstate(all="ignore"):
        try:
            contents = _READERS[kind](data, SideFiles(path))
            unit = contents.unit or (unit_in_comments(contents.comments) if comment_units else None)
        except MeshError as error:
            raise error.in_file(path) from None
        to_meters = transform @ np.diag([unit or 1.0] * 3 + [1.0])
        meshes = [_trimesh(body, to_meters @ at) for body, at in contents.instances if len(body.faces)]
        for mesh in meshes:
            mesh.metadata.update(unit=unit, up=contents.up)
        return checked(meshes, str(path))


def check_triangles(path: Path, count: int) -> None:
    """Refuse a file that holds too many triangles."""
    try:
        limit_triangles(count)
    except MeshError as error:
        raise error.in_file(path) from None


def _trimesh(body: Body, matrix: Array) -> Trimesh:
    mirrored = np.linalg.det(matrix) < 0
    vertices = body.vertices @ matrix[:3, :3].T + matrix[:3, 3]
    mesh = Trimesh(vertices, body.faces[:, ::-1] if mirrored else body.faces, process=False)
    colors = body.material.color if body.colors is None else body.colors
    if body.material.image is not None and body.uv is not None:
        material = SimpleMaterial(image=body.material.image)  # type: ignore[no-untyped-call]
        mesh.visual = TextureVisuals(uv=np.nan_to_num(body.uv), material=material)  # type: ignore[no-untyped-call]
    elif colors is not None:
        rgba = np.full((len(vertices), 4), 255, dtype=np.uint8)
        rgba[:, : colors.shape[-1]] = np.round(255 * np.nan_to_num(colors).clip(0, 1))
        mesh.visual = ColorVisuals(vertex_colors=rgba)
    _drop_points(mesh)
    return mesh


def _drop_points(mesh: Trimesh) -> None:
    """Remove faces that have shrunk to a point, as in a part hidden by a scale of 0."""
    vertices, faces = np.asarray(mesh.vertices), np.asarray(mesh.faces)
    points = np.arange(len(faces))
    for values in vertices.T:
        a, b, c = values[faces[points].T]
        points = points[(a == b) & (b == c)]
    if len(points):
        mesh.update_faces(np.delete(np.arange(len(faces)), points))
        mesh.remove_unreferenced_vertices()
