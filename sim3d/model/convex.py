"""Turns meshes into convex pieces."""

from dataclasses import dataclass

from trimesh import Trimesh

from sim3d.model.spec import ConvexPiece


@dataclass(frozen=True)
class Decomposition:
    pieces: tuple[ConvexPiece, ...]


def decompose(meshes: list[Trimesh]) -> Decomposition:
    """One piece for each mesh."""
    return Decomposition(tuple(ConvexPiece(mesh.convex_hull.vertices) for mesh in meshes))
