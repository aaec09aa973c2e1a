"""A flat-shaded, straight-on picture of triangles. matplotlib has no depth buffer of its own."""

import numpy as np
from numpy.typing import NDArray

from sim3d.compiled import Array, Rows, kernel

_PIXELS = 1400
_LIGHT = (-0.3, 0.5, 0.81)


def picture(triangles: Array, colors: Array) -> tuple[NDArray[np.float32], tuple[float, float, float, float]]:
    """Draw triangles (n x 3 x 3, with z toward the viewer) in their RGB colors.

    Returns an RGBA image with its first row at the bottom, and its left, right, bottom and top.
    """
    low, high = triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))
    pixel = (high - low).max() / _PIXELS or 1.0
    width, height, _ = ((high - low) / pixel).astype(int) + 1
    nearest = np.full((height, width), -1)
    _find_nearest((triangles - low) / pixel, np.full((height, width), -np.inf), nearest)

    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    light = np.abs(normals @ _LIGHT) / np.linalg.norm(normals, axis=1).clip(1e-30)
    shaded = np.c_[colors * (0.45 + 0.5 * light[:, None]), np.ones(len(colors))]
    image = np.vstack([shaded, (1, 1, 1, 0)]).astype(np.float32)[nearest]
    return image, (low[0], low[0] + width * pixel, low[1], low[1] + height * pixel)


@kernel
def _find_nearest(triangles: Array, depths: Array, nearest: Rows) -> None:
    for index in range(len(triangles)):
        a, b, c = triangles[index, 0], triangles[index, 1], triangles[index, 2]
        area = (b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1])
        if abs(area) < 1e-9:
            continue
        for y in range(int(min(a[1], b[1], c[1])), int(max(a[1], b[1], c[1])) + 1):
            for x in range(int(min(a[0], b[0], c[0])), int(max(a[0], b[0], c[0])) + 1):
                dx, dy = x + 0.5 - a[0], y + 0.5 - a[1]
                toward_b = (dx * (c[1] - a[1]) - (c[0] - a[0]) * dy) / area
                toward_c = ((b[0] - a[0]) * dy - dx * (b[1] - a[1])) / area
                depth = a[2] + toward_b * (b[2] - a[2]) + toward_c * (c[2] - a[2])
                if min(toward_b, toward_c, 1.0 - toward_b - toward_c) > -1e-9 and depth > depths[y, x]:
                    depths[y, x], nearest[y, x] = depth, index
