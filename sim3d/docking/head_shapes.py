"""The two shapes between which pybullet finds a head's contacts, each in its port's frame."""

import functools

import numpy as np

from sim3d.collision.shape import Shape, Surface
from sim3d.docking.mechanism import Mechanism
from sim3d.spatial import IDENTITY, Quat, Vec, to_matrix

_NEAR = 2.5
"""Diameters. No head that is still at work on a port reaches farther from it."""


@functools.lru_cache(maxsize=16)
def head_shape(mechanism: Mechanism, friction: float) -> Shape:
    """The pieces that move, about the mating point."""
    surface = Surface(mechanism.head, friction, 0.0)
    return Shape((surface.moved(to_matrix(IDENTITY), np.array([-mechanism.mating, 0.0, 0.0])),))


@functools.lru_cache(maxsize=16)
def target_shape(
    shape: Shape, port: int, point: Vec, orientation: Quat, diameter: float
) -> tuple[Shape, tuple[int, ...]]:
    """A port's surface and the nearby pieces of the others, with the numbers of the surfaces."""
    rotation, kept = to_matrix(orientation).T, {}
    for index in dict.fromkeys([port, *range(len(shape.surfaces))]):
        surface, boxes = shape.surfaces[index], shape.subset((index,)).table[1:]
        gaps = np.linalg.norm(np.clip(point, boxes["low"], boxes["high"]) - point, axis=1)
        near = (
            p for p, gap in zip(surface.pieces, gaps, strict=True) if index == port or gap < _NEAR * diameter
        )
        if pieces := tuple(near):
            kept[index] = Surface(pieces, surface.friction, 0.0).moved(rotation, -rotation @ point)
    return Shape(tuple(kept.values())), tuple(kept)
