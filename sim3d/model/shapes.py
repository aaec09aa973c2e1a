"""The shapes that URDF knows, each of which gives collision pieces and meshes to draw."""

import itertools
from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from pydantic import Field

from sim3d.model.frames import Frame
from sim3d.model.mass import MassProperties
from sim3d.model.piece_files import holds_pieces, read_pieces
from sim3d.model.spec import MAX_LENGTH, MAX_PIECES, ConvexPiece, Point, Spec, Visual

if TYPE_CHECKING:
    from trimesh import Trimesh

Color = tuple[float, ...]
"""Red, green, blue and opacity, each from 0 to 1."""
Length = Annotated[float, Field(ge=0, le=MAX_LENGTH)]
CYLINDER_SIDES = 32
PIECES_PER_MESH = 16


class Geometry(Spec, ABC):
    """The geometry of one visual or collision element, in its own frame."""

    @abstractmethod
    def pieces(self) -> list[ConvexPiece]:
        """Convex pieces that together make the shape."""

    @abstractmethod
    def meshes(self) -> list["Trimesh"]:
        """Its triangles."""

    def mass_properties(self, mass: float) -> MassProperties:
        """Of `mass` kg spread evenly through the shape."""
        from sim3d.model.solid import Solid, triangles_of

        return Solid(triangles_of(self.meshes())).mass_properties(mass)

    def visual(self, frame: Frame, color: Color | None) -> Visual:
        """The shape as drawn at `frame`, in `color` wherever it has no colors of its own."""
        return Visual(_Drawing(self, frame, color))


class Box(Geometry):
    """A box round the origin, with sides of `size` (m)."""

    size: tuple[Length, Length, Length]

    def pieces(self) -> list[ConvexPiece]:
        return [ConvexPiece(np.array(list(itertools.product((-0.5, 0.5), repeat=3))) * self.size)]

    def meshes(self) -> list["Trimesh"]:
        from trimesh.creation import box

        return [box(self.size)]

    def mass_properties(self, mass: float) -> MassProperties:
        squares = np.square(self.size)
        return MassProperties(mass, inertia=np.diag(squares.sum() - squares) * mass / 12)


class Cylinder(Geometry):
    """A cylinder round the origin, along z (m)."""

    radius: Length
    length: Length

    def pieces(self) -> list[ConvexPiece]:
        angles = np.linspace(0, 2 * np.pi, CYLINDER_SIDES, endpoint=False)
        rim = self.radius * np.column_stack([np.cos(angles), np.sin(angles), np.zeros(CYLINDER_SIDES)])
        half = np.array([0, 0, self.length / 2])
        return [ConvexPiece(np.vstack([rim - half, rim + half]))]

    def meshes(self) -> list["Trimesh"]:
        from trimesh.creation import cylinder

        return [cylinder(self.radius, self.length, sections=CYLINDER_SIDES)]

    def mass_properties(self, mass: float) -> MassProperties:
        across = self.radius**2 / 4 + self.length**2 / 12
        return MassProperties(mass, inertia=np.diag([across, across, self.radius**2 / 2]) * mass)


class Sphere(Geometry):
    """A ball round the origin (m)."""

    radius: Length

    def pieces(self) -> list[ConvexPiece]:
        return [ConvexPiece(np.zeros((1, 3)), self.radius)]

    def meshes(self) -> list["Trimesh"]:
        from trimesh.creation import icosphere

        return [icosphere(3, self.radius)]

    def mass_properties(self, mass: float) -> MassProperties:
        return MassProperties(mass, inertia=np.eye(3) * 0.4 * mass * self.radius**2)


class Capsule(Geometry):
    """A cylinder with a half ball added to each end. Not standard URDF, but several simulators read it."""

    radius: Length
    length: Length

    def pieces(self) -> list[ConvexPiece]:
        ends = [ConvexPiece(np.array([[0, 0, side * self.length / 2]]), self.radius) for side in (-1, 1)]
        return Cylinder(radius=self.radius, length=self.length).pieces() + ends

    def meshes(self) -> list["Trimesh"]:
        from trimesh.creation import capsule

        return [capsule(self.length, self.radius)]


class TriangleMesh(Geometry):
    """A shape made of triangles, which need not be closed or convex."""

    def pieces(self) -> list[ConvexPiece]:
        from sim3d.model.convex import convex_bodies, decompose
        from sim3d.model.solid import Solid, triangles_of

        meshes = self.meshes()
        ready = convex_bodies(meshes, MAX_PIECES)
        return ready or list(decompose(Solid(triangles_of(meshes)), PIECES_PER_MESH).pieces)


class Mesh(TriangleMesh):
    """A mesh file, in meters once multiplied by `scale`."""

    path: Path
    scale: Point = (1.0, 1.0, 1.0)

    def pieces(self) -> list[ConvexPiece]:
        return read_pieces(self.path, self.scale) if holds_pieces(self.path) else super().pieces()

    def meshes(self) -> list["Trimesh"]:
        from sim3d.model.mesh_files import read_meshes

        return read_meshes(self.path, np.diag([*self.scale, 1.0]))


class InMemoryMesh(TriangleMesh):
    """Meshes that are in memory (m)."""

    bodies: tuple[Any, ...]

    def meshes(self) -> list["Trimesh"]:
        return list(self.bodies)


class _Drawing:
    """A class, where a closure would do, so that a model can be pickled and sent to other processes."""

    def __init__(self, shape: Geometry, frame: Frame, color: Color | None) -> None:
        self.shape, self.frame, self.color = shape, frame, color

    def __call__(self) -> list["Trimesh"]:
        from sim3d.model.trimeshes import painted, placed

        return [painted(placed(mesh, self.frame.matrix), self.color) for mesh in self.shape.meshes()]
