"""The colors and textures of meshes."""

import weakref
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from sim3d.render.look import Look
from sim3d.render.raster import NO_TEXTURE, Pixels, Surface
from sim3d.render.snapshot import Figure
from sim3d.spatial import to_matrix

_SUNLIGHT = np.array([1.0, 0.97, 0.92])


class Paint(NamedTuple):
    """A surface of a ship. If it is the mechanism of a `port`, `moving` marks the vertices that move."""

    surface: Surface
    port: str | None = None
    moving: NDArray[np.bool_] | None = None

    def posed(self, figure: Figure) -> Surface:
        """The surface, with its mechanism where the figure has it."""
        if self.port not in figure.mechanisms:
            return self.surface
        (offset, turn), vertices = figure.mechanisms[self.port], self.surface.vertices.copy()
        vertices[self.moving] = vertices[self.moving] @ to_matrix(turn).T + offset
        return self.surface._replace(vertices=vertices)


_paints: weakref.WeakKeyDictionary[Look, list[Paint]] = weakref.WeakKeyDictionary()


def paints_of(look: Look) -> list[Paint]:
    """A look's meshes, ready to be filled."""
    if look not in _paints:
        fixed = [mesh for mesh in look.meshes if "port" not in mesh.metadata]
        mechanisms = [_mechanism(mesh) for mesh in look.meshes if "port" in mesh.metadata]
        _paints[look] = [Paint(_surface(mesh)) for mesh in joined(fixed)] + mechanisms
    return _paints[look]


def surfaces_of(look: Look) -> list[Surface]:
    """The same, with every mechanism at rest."""
    return [paint.surface for paint in paints_of(look)]


def _mechanism(mesh: Any) -> Paint:
    moving = np.isin(np.arange(len(mesh.vertices)), mesh.metadata.get("fixed", []), invert=True)
    return Paint(_surface(mesh), str(mesh.metadata["port"]), moving)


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
