"""Reads mesh files."""

from pathlib import Path

import numpy as np
import trimesh
from trimesh import Trimesh

from sim3d.compiled import Array

_GRAY = (0.72, 0.73, 0.75, 1.0)


def read_meshes(path: Path, transform: Array) -> list[Trimesh]:
    """Every body in a file, where the file places it, after the 4x4 `transform`."""
    scene = trimesh.load_scene(path, process=False)
    return [mesh.apply_transform(transform) for mesh in scene.dump() if isinstance(mesh, Trimesh)]


def painted(mesh: Trimesh, color: tuple[float, ...] | None) -> Trimesh:
    """`mesh` with vertex colors, which are `color` if it has none of its own."""
    material = getattr(mesh.visual, "material", None)
    rgba = material.main_color if material else np.round(np.multiply(color or _GRAY, 255)).astype(np.uint8)
    mesh.visual = trimesh.visual.ColorVisuals(mesh, vertex_colors=rgba)
    return mesh
