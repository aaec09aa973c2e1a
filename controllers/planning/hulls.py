"""A ship's shape with all that is docked to it, and the room that that needs."""

import functools
import math
from collections.abc import Iterable

import numpy as np

from sim3d.compiled import Array, Rows
from sim3d.controllers.navigation.estimate import Estimate
from sim3d.controllers.navigation.model import Shape, Surface, relative_pose
from sim3d.controllers.protocol import DockingPort, Vessel
from sim3d.model.spec import ConvexPiece
from sim3d.spatial import Vec, to_matrix


def members_of(ship: Vessel) -> list[Vessel]:
    """A ship and all that are docked to it."""
    return [ship, *ship.docked_ships]


def shape_without(port: DockingPort) -> Shape:
    """The shape of a port's ship, but for the mechanism that is meant to touch."""
    shape = port.ship.shape
    left_out = 1 + list(port.ship.ports).index(port.name)
    return shape.subset(tuple(index for index in range(len(shape.surfaces)) if index != left_out))


def joint_shape(seen: Estimate, ships: Iterable[Vessel], without: DockingPort | None = None) -> Shape:
    """These ships as one shape in the body frame of `seen`, as they lie now."""
    shapes = {
        ship: shape_without(without) if without and without.ship is ship else ship.shape for ship in ships
    }
    if list(shapes) == [seen.ship]:
        return shapes[seen.ship]
    surfaces = []
    for ship, shape in shapes.items():
        offset, turn = relative_pose(seen.of(ship).body[0], seen.body[0])
        surfaces += [surface.moved(to_matrix(turn), np.array(offset)) for surface in shape.surfaces]
    return Shape(tuple(surfaces))


def radius_about(shape: Shape, center: Array) -> float:
    """Of the ball about a body-frame point that holds a shape (m)."""
    return _radius_about(shape, tuple(center.tolist()))


@functools.lru_cache(maxsize=64)
def _radius_about(shape: Shape, center: Vec) -> float:
    pieces, arms = shape.table[1:], shape.vertices - center
    if len(pieces) == 0:
        return 0.0
    squares = np.maximum.reduceat(np.einsum("ij,ij->i", arms, arms), pieces["first"])
    return float((np.sqrt(squares) + pieces["rounding"]).max())


def radius_of(seen: Estimate) -> float:
    """Of the ball about a stack's center of mass that holds the ship and all that is docked to it."""
    stacks = [(ship.shape, seen.of(ship).stack["center"][0]) for ship in members_of(seen.ship)]
    return max(radius_about(*stack) for stack in stacks)


def swept_ball(shape: Shape, stack: Rows) -> Shape:
    """All that a shape could touch by turning about the center of mass of `stack`."""
    center = stack["center"].copy()
    return Shape((Surface((ConvexPiece(center, radius_about(shape, center[0])),), 0.0, 0.0),))


def spin_of(stack: Rows) -> float:
    """Radians a second."""
    return math.hypot(*stack["angular_velocity"][0].tolist())
