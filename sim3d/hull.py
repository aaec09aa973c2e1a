"""A ship's structure: its collision shape and its look, from the parts and ports that it has."""

import weakref
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, cast

import numpy as np

from sim3d.collision.shape import Shape, Surface
from sim3d.docking.mechanism import mechanism_for
from sim3d.docking.port import mechanism_surface
from sim3d.model.spec import ConvexPiece, Part, PortSpec, ShipModel, ShipSettings

if TYPE_CHECKING:
    import trimesh

_STEEL, _BRASS = (176, 181, 188, 255), (214, 168, 74, 255)
_shapes: weakref.WeakKeyDictionary[ShipModel, Shape] = weakref.WeakKeyDictionary()


def build_shape(parts: Iterable[Part], ports: Sequence[PortSpec], settings: ShipSettings) -> Shape:
    """The hull as the first surface, then each port's mechanism."""
    groups = [part.pieces for part in parts] + [
        mechanism_surface(port, housing=True).pieces for port in ports
    ]
    hull = Surface(
        tuple(piece for group in groups for piece in group), settings.friction, settings.restitution
    )
    return Shape((hull, *map(mechanism_surface, ports)))


def model_shape(model: ShipModel) -> Shape:
    """The shape of a whole ship, which all ships of one model share."""
    if model not in _shapes:
        _shapes[model] = build_shape(model.parts, model.ports, model.settings)
    return _shapes[model]


def build_meshes(parts: Iterable[Part], ports: Iterable[PortSpec]) -> list["trimesh.Trimesh"]:
    """Colored meshes of the parts and the docking mechanisms, in the body frame."""
    meshes = [mesh for part in parts for visual in part.visuals for mesh in visual.load()]
    return meshes + [_port_mesh(port) for port in ports]


def _port_mesh(port: PortSpec) -> "trimesh.Trimesh":
    """Its metadata names the `port`, and lists as `fixed` the vertices that stay when the mechanism moves."""
    import trimesh

    pieces, housing = mechanism_surface(port).pieces, mechanism_surface(port, housing=True).pieces
    meshes = [_piece_mesh(piece) for piece in pieces + housing]
    fixed = [np.full(len(mesh.vertices), place >= len(pieces)) for place, mesh in enumerate(meshes)]
    for strut in range(len(pieces) - mechanism_for(port).struts, len(pieces)):
        to_foot, to_head = (
            np.linalg.norm(meshes[strut].vertices - end, axis=1) for end in pieces[strut].vertices
        )
        fixed[strut] = to_foot < to_head
    whole = cast("trimesh.Trimesh", trimesh.util.concatenate(meshes))
    whole.metadata = {"port": port.name, "fixed": np.flatnonzero(np.concatenate(fixed)).tolist()}
    return whole


def _piece_mesh(piece: ConvexPiece) -> "trimesh.Trimesh":
    import trimesh

    if piece.radius:
        ball = trimesh.creation.icosphere(1, piece.radius).vertices
        mesh = trimesh.convex.convex_hull((piece.vertices[:, None] + ball).reshape(-1, 3))
    else:
        mesh = trimesh.convex.convex_hull(piece.vertices)
        mesh.unmerge_vertices()
    colors = np.tile(np.array(_BRASS if piece.radius else _STEEL, np.uint8), (len(mesh.vertices), 1))
    return trimesh.Trimesh(mesh.vertices, mesh.faces, vertex_colors=colors, process=False)
