"""Cuts polygons, strips and fans into triangles."""

import numpy as np
from mapbox_earcut import triangulate_float64
from numpy.typing import NDArray

from sim3d.compiled import Array
from sim3d.model.mesh_files.contents import Indices, check_indices, limit, limit_triangles

MAX_CORNERS = 20_000


def triangulate(points: Array, corners: Indices, sizes: Indices) -> tuple[Indices, Indices]:
    """Triangles as places in `corners`, and the polygon that each came from, in the file's order.

    `corners` lists the points of one polygon after another, and `sizes` says how many each has.
    """
    limit_triangles(int((sizes - 2).clip(0).sum()))
    limit(int(sizes.max(initial=0)), MAX_CORNERS, "corners to a face")
    check_indices(corners, len(points))
    starts = np.cumsum(sizes) - sizes
    triangles, owners = [np.empty((0, 3), np.int64)], [np.empty(0, np.int64)]
    for size in np.unique(sizes[sizes >= 3]).tolist():
        left = np.flatnonzero(sizes == size)
        # A fan from the first corner or the second suits every convex polygon and every flat quad.
        for apex in (0, 1):
            fans = starts[left, None, None] + (fan(size) + apex) % size
            fits = _face_one_way(points[corners[fans]]) if size > 3 else np.ones(len(left), bool)
            triangles.append(fans[fits].reshape(-1, 3))
            owners.append(left[fits].repeat(size - 2))
            left = left[~fits]
        for polygon in left:
            start = starts[polygon]
            triangles.append(start + clip_ears(points[corners[start : start + size]], np.array([size])))
            owners.append(np.full(len(triangles[-1]), polygon))
    owner = np.concatenate(owners)
    order = np.argsort(owner, kind="stable")
    return np.concatenate(triangles)[order], owner[order]


def clip_ears(points: Array, sizes: Indices) -> Indices:
    """The triangles of one polygon. `sizes` counts the points of its outline, and then of each hole."""
    limit(len(points), MAX_CORNERS, "corners to a face")
    if sizes[0] < 3 or not np.isfinite(points).all():
        return fan(sizes[0])
    outline = points[: sizes[0]] - points[0]
    normal = np.cross(outline[:-1], outline[1:]).sum(axis=0)
    flat = np.delete(points, np.abs(normal).argmax(), axis=1)
    ends = np.cumsum(sizes[sizes > 0]).astype(np.uint32)
    triangles = triangulate_float64(np.ascontiguousarray(flat), ends).astype(np.int64).reshape(-1, 3)
    a, b, c = points[triangles.T]
    return triangles if np.cross(b - a, c - a).sum(axis=0) @ normal >= 0 else triangles[:, ::-1]


def fan(count: int) -> Indices:
    """The triangles of `count` corners that all share the first."""
    second = np.arange(1, count - 1)
    return np.column_stack([0 * second, second, second + 1])


def strip(count: int) -> Indices:
    """The triangles of `count` corners, of which each shares an edge with the one before."""
    triangles = np.arange(max(count - 2, 0))[:, None] + np.arange(3)
    triangles[1::2] = triangles[1::2, [0, 2, 1]]
    return triangles


def _face_one_way(fans: Array) -> NDArray[np.bool_]:
    """Whether no triangle of a fan is folded back over the others."""
    areas = np.cross(fans[:, :, 1] - fans[:, :, 0], fans[:, :, 2] - fans[:, :, 0])
    normals = areas.sum(axis=1)
    least = np.einsum("ntx,nx->nt", areas, normals).min(axis=1)
    return np.asarray(least >= -1e-9 * np.sum(normals**2, axis=1))
