"""Convex hulls of point sets, flat ones included."""

import functools

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull

from sim3d.compiled import Array


class Hull:
    """The convex hull of at least one point, or of the `max_vertices` among them that matter most."""

    def __init__(self, points: Array, max_vertices: int | None = None) -> None:
        self._points = points if len(points) > 3 else np.tile(points, (4, 1))
        # QJ shakes the points by next to nothing, so that flat and repeated ones do no harm.
        limit = f" Q9 TA{max_vertices - 4}" if max_vertices else ""
        self._hull = ConvexHull(self._points, qhull_options="QJ Pp" + limit)
        self.volume = float(self._hull.volume)
        self.area = float(self._hull.area)

    @functools.cached_property
    def vertices(self) -> Array:
        return np.unique(self._points[self._hull.vertices], axis=0)

    @property
    def faces(self) -> NDArray[np.intp]:
        """Triangles of the given points, each counterclockwise from outside."""
        faces = self._hull.simplices
        a, b, c = self._points[faces.T]
        outward = np.sum(np.cross(b - a, c - a) * self._hull.equations[:, :3], axis=1) >= 0
        return np.asarray(np.where(outward[:, None], faces, faces[:, ::-1]))

    @property
    def triangles(self) -> Array:
        """The corners of each face."""
        return np.asarray(self._points[self.faces])

    def heights(self, points: Array) -> Array:
        """How far each point is above the face that it is most above: negative inside the hull."""
        planes = self._hull.equations
        return np.asarray((points @ planes[:, :3].T + planes[:, 3]).max(axis=1))
