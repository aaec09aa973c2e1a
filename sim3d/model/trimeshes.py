"""Checks, moves and colors `trimesh.Trimesh` objects, whether they come from a file or from Python."""

import contextlib
import logging
from typing import Any

import numpy as np
import trimesh
from trimesh import Trimesh
from trimesh.visual import ColorVisuals, TextureVisuals

from sim3d.compiled import Array
from sim3d.errors import ModelError
from sim3d.model.spec import MAX_LENGTH

_GRAY = (0.72, 0.73, 0.75, 1.0)
_COS_CREASE = np.cos(np.radians(25))

logging.getLogger("trimesh").addHandler(logging.NullHandler())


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


def placed(mesh: Trimesh, transform: Array) -> Trimesh:
    """A moved copy that shares the original's textures, where trimesh's own copy would repeat each image."""
    faces = mesh.faces[:, ::-1] if np.linalg.det(transform) < 0 else mesh.faces
    result = Trimesh(trimesh.transform_points(mesh.vertices, transform), faces, process=False)
    look: Any = mesh.visual
    result.visual = type(look)(uv=look.uv, material=look.material) if look.kind == "texture" else look.copy()
    return result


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
            # A picture is first decoded here. A damaged one counts as missing.
            with contextlib.suppress(OSError, SyntaxError, ValueError):
                image.load()
                return TextureVisuals(uv=own.uv[vertices], image=image)  # type: ignore[no-untyped-call]
        if not np.array_equal(material.main_color, trimesh.visual.DEFAULT_COLOR) and image is None:
            colors = material.main_color
    elif own.kind is not None:
        return ColorVisuals(vertex_colors=own.vertex_colors[vertices])
    return ColorVisuals(vertex_colors=np.tile(colors, (len(vertices), 1)))
