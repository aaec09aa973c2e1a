"""The colors and textures of meshes."""

import weakref
from typing import Any

import numpy as np
from PIL import Image

from sim3d.render.look import Look
from sim3d.render.raster import NO_TEXTURE, Pixels, Surface

_SUNLIGHT = np.array([1.0, 0.97, 0.92])
_surfaces: weakref.WeakKeyDictionary[Look, list[Surface]] = weakref.WeakKeyDictionary()


def surfaces_of(look: Look) -> list[Surface]:
    """A look's meshes, ready to be filled."""
    if look not in _surfaces:
        _surfaces[look] = [_surface(mesh) for mesh in joined(look.meshes)]
    return _surfaces[look]


def joined(meshes: list[Any]) -> list[Any]:
    """The textured meshes, and then the others as one with vertex colors, which is drawn at one go."""
    import trimesh

    found = [mesh for mesh in meshes if texture_of(mesh)]
    if plain := [mesh for mesh in meshes if not texture_of(mesh)]:
        vertices, faces = trimesh.util.append_faces([m.vertices for m in plain], [m.faces for m in plain])
        whole: Any = trimesh.Trimesh(
            vertices, faces, vertex_colors=np.concatenate([_vertex_colors(m) for m in plain]), process=False
        )
        whole.vertex_normals = np.concatenate([mesh.vertex_normals for mesh in plain])
        found.append(whole)
    return found


def texture_of(mesh: Any) -> Image.Image | None:
    """The picture on a mesh, if it has one."""
    material = getattr(mesh.visual, "material", None)
    image = getattr(material, "image", None) or getattr(material, "baseColorTexture", None)
    return image if image is not None and mesh.visual.uv is not None else None


def _vertex_colors(mesh: Any) -> Pixels:
    visual = mesh.visual
    colors = visual.material.main_color if visual.kind == "texture" else visual.vertex_colors
    return np.broadcast_to(colors, (len(mesh.vertices), 4))


def _surface(mesh: Any) -> Surface:
    """Compiled code checks no index, so those from a damaged file are brought within bounds."""
    if image := texture_of(mesh):
        colors, texture = np.ones((len(mesh.vertices), 3)), np.array(image.convert("RGB"))
        uvs = np.nan_to_num(np.resize(mesh.visual.uv, (len(colors), 2))).clip(-1e6, 1e6)
    else:
        colors, texture = np.array(mesh.visual.vertex_colors[:, :3]), NO_TEXTURE
        uvs = np.zeros((len(colors), 2))
    vertices, normals, faces = (
        np.array(a, order="C") for a in (mesh.vertices, mesh.vertex_normals, mesh.faces)
    )
    return Surface(vertices, normals, faces.clip(0, len(colors) - 1), colors * _SUNLIGHT, uvs, texture)
