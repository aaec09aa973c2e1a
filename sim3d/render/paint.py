"""The colors and textures of a look's meshes, and of its docking targets."""

import weakref
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from sim3d.render.docking_target import target_patches
from sim3d.render.look import Hatch, Look
from sim3d.render.mesh import DOCKING_TARGET, MECHANISM, NO_TEXTURE, Mesh, Pixels, Submesh, mesh_of
from sim3d.render.snapshot import Figure
from sim3d.spatial import to_matrix

_SUNLIGHT = np.array([1.0, 0.97, 0.92])


class Paint(NamedTuple):
    """A submesh of a ship. If it belongs to a `port`, `moving` marks the vertices that move."""

    submesh: Submesh
    port: str | None = None
    moving: NDArray[np.bool_] | None = None

    def posed(self, figure: Figure) -> Submesh:
        """The submesh, with its mechanism where the figure has it."""
        if self.port not in figure.mechanisms:
            return self.submesh
        (offset, turn), vertices = figure.mechanisms[self.port], self.submesh.vertices.copy()
        vertices[self.moving] = vertices[self.moving] @ to_matrix(turn).T + offset
        return self.submesh._replace(vertices=vertices)


_paints: weakref.WeakKeyDictionary[Look, list[Paint]] = weakref.WeakKeyDictionary()
_at_rest: weakref.WeakKeyDictionary[Look, dict[str | None, Mesh]] = weakref.WeakKeyDictionary()


def paints_of(look: Look) -> list[Paint]:
    """A look's meshes, and a docking target for each mechanism."""
    if look not in _paints:
        meshes = [mesh for mesh in look.meshes if len(mesh.faces)]
        fixed = [mesh for mesh in meshes if "port" not in mesh.metadata]
        mechanisms = [_mechanism(mesh) for mesh in meshes if "port" in mesh.metadata]
        targets = [
            _target(hatch, paint) for paint in mechanisms if (hatch := look.ports.get(paint.port or ""))
        ]
        _paints[look] = [Paint(_submesh(mesh)) for mesh in joined(fixed)] + mechanisms + targets
    return _paints[look]


def submeshes_of(look: Look) -> list[Submesh]:
    """The same, with every mechanism at rest."""
    return [paint.submesh for paint in paints_of(look)]


def meshes_of(figure: Figure) -> list[Mesh]:
    """A ship's hull and each of its ports, with the mechanisms where the figure has them."""
    paints = paints_of(figure.look)

    def packed(port: str | None, posed: bool = False) -> Mesh:
        return mesh_of([p.posed(figure) if posed else p.submesh for p in paints if p.port == port])

    if figure.look not in _at_rest:
        _at_rest[figure.look] = {port: packed(port) for port in dict.fromkeys(p.port for p in paints)}
    at_rest = _at_rest[figure.look]
    return [packed(port, posed=True) if port in figure.mechanisms else at_rest[port] for port in at_rest]


def _mechanism(mesh: Any) -> Paint:
    moving = np.isin(np.arange(len(mesh.vertices)), mesh.metadata.get("fixed", []), invert=True)
    return Paint(_submesh(mesh)._replace(label=MECHANISM), str(mesh.metadata["port"]), moving)


def _target(hatch: Hatch, mechanism: Paint) -> Paint:
    submesh, axes = mechanism.submesh, to_matrix(hatch.orientation)
    assert mechanism.moving is not None
    in_port = (submesh.vertices - hatch.position) @ axes / hatch.diameter
    patches = target_patches(in_port[submesh.faces], np.all(mechanism.moving[submesh.faces], axis=1))
    corners = np.concatenate([patch.corners for patch in patches]) @ axes.T
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]).repeat(3, axis=0)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-12)
    counts = [3 * len(patch.corners) for patch in patches]
    colors = np.repeat([patch.color for patch in patches], counts, axis=0) * _SUNLIGHT
    vertices, faces = corners.reshape(-1, 3) * hatch.diameter + hatch.position, np.arange(sum(counts))
    uvs = np.zeros((len(vertices), 2))
    target = Submesh(vertices, normals, faces.reshape(-1, 3), colors, uvs, NO_TEXTURE, DOCKING_TARGET)
    return Paint(target, hatch.name, np.repeat([patch.moves for patch in patches], counts))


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


def _submesh(mesh: Any) -> Submesh:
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
    return Submesh(vertices, normals, faces.clip(0, len(colors) - 1), colors * _SUNLIGHT, uvs, texture)
