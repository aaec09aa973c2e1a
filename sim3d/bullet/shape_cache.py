"""Loading a shape into pybullet is slow, so bodies are kept, parked far away, and shared by like ships."""

import functools
from typing import Any, NamedTuple

import numpy as np

from sim3d.bullet.client import BulletClient, set_pose
from sim3d.collision.shape import Shape
from sim3d.compiled import Array, Rows
from sim3d.spatial import IDENTITY, quat, vec

_MAX_PARKED = 32
_PARKING_PITCH = 1e13


class LoadedBody(NamedTuple):
    handle: int
    shape: Shape
    frame: Array
    """Its center of mass and principal axes, in the shape's frame."""


class ShapeCache:
    """A client for bodies that can touch. It costs 16 MB and many worlds never need it, so it starts late."""

    def __init__(self) -> None:
        self._parked: list[LoadedBody] = []

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy starts empty."""
        return ShapeCache, ()

    @functools.cached_property
    def client(self) -> BulletClient:
        return BulletClient()

    def take(self, shape: Shape, row: Rows) -> LoadedBody:
        """A body of this shape, in the principal frame that a `ProxyRow` gives."""
        center, axes = row["center"][0], quat(row["axes"][0])
        frame = np.array([*vec(center), *axes])
        for index, body in enumerate(self._parked):
            if body.shape is shape and np.abs(body.frame - frame).max() < 1e-12:
                return self._parked.pop(index)
        return LoadedBody(self.client.add_shaped_body(shape, center, axes), shape, frame)

    def park(self, bodies: list[LoadedBody]) -> None:
        """Take back all the bodies that are out."""
        for body in bodies:
            set_pose(body.handle, (_PARKING_PITCH * (1 + body.handle), 0.0, 0.0), IDENTITY, self.client.id)
        self._parked += bodies
        if bodies and self.client.worn:
            self.close()

    def trim(self) -> None:
        """Drop all but a few of the parked bodies, which slow each step. First take those that are needed."""
        while len(self._parked) > _MAX_PARKED:
            self.client.remove(self._parked.pop(0).handle)

    def close(self) -> None:
        self._parked = []
        if client := vars(self).pop("client", None):
            client.close()
