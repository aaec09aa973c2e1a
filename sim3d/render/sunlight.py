"""Sunlight with shadows. Each of the nearest ships has a depth map, drawn from the sun and fitted to it."""

import math
from collections.abc import Sequence

import numpy as np

from sim3d.compiled import Array, kernel
from sim3d.render.cameras import Camera, level_axes
from sim3d.render.canvas import Canvas
from sim3d.render.shading import AMBIENT, DIRECT, FILL, Lights, Shares
from sim3d.render.snapshot import Figure
from sim3d.spatial import ZERO, vec

MOST_SHADED = 4
"""Ships. The rest are too far off for shadows to show."""
_SUN_DISTANCE = 1e4
"""In radii of the ship. From there a perspective is as good as parallel rays."""
_BIAS = 2.5
"""In the map's pixels. A surface must be this far behind another to be in its shadow, and not in its own."""


def shade_in_sunlight(canvas: Canvas, figures: Sequence[Figure], sun: Array) -> None:
    """Color the hulls of these ships, which are given nearest first. `sun` is a unit vector toward it, or
    zero in an eclipse."""
    sunlit = np.ones(canvas.nearness.shape, np.float32)
    # The smallest ship has the finest map, so it goes last.
    shaded = sorted(figures[:MOST_SHADED], key=lambda figure: -figure.look.radius)
    for figure in shaded if sun.any() else ():
        depths = _from_the_sun(figure, figures, sun, 2 * canvas.height)
        transform = depths.projection @ np.column_stack(
            [np.linalg.inv(canvas.projection), canvas.camera.position - depths.camera.position]
        )
        radius = figure.look.radius
        span = (_SUN_DISTANCE - 1.1) * radius, (_SUN_DISTANCE + 1.1) * radius
        bias = _BIAS * 2 * radius / depths.height
        _cast_shadows(sunlit, canvas.nearness, transform, depths.nearness, span, bias)
    canvas.shade(Lights(AMBIENT, vec(-FILL * canvas.camera.view[2]), vec(DIRECT * sun)), sunlit)


def _from_the_sun(figure: Figure, figures: Sequence[Figure], sun: Array, side: int) -> Canvas:
    center, radius = figure.to_world(ZERO), figure.look.radius
    eye, fov = (-_SUN_DISTANCE * radius, 0.0, 0.0), 2 * math.atan(1.05 / _SUN_DISTANCE)
    depths = Canvas(Camera(center, level_axes(-sun), eye, ZERO, radius, fov), side, side)
    for caster in figures:
        if np.linalg.norm(np.cross(caster.to_world(ZERO) - center, sun)) < radius + caster.look.radius:
            depths.hull(caster)
    return depths


@kernel
def _cast_shadows(
    sunlit: Shares,
    nearness: Array,
    transform: Array,
    sun_nearness: Array,
    span: tuple[float, float],
    bias: float,
) -> None:
    """Set the share of sunlight for each pixel that lies in the map, and within `span` of the sun.

    `transform` takes (column x depth, row x depth, depth, 1) in the picture to the first three in the map.
    """
    side = len(sun_nearness)
    for row, column in np.ndindex(nearness.shape):
        if not nearness[row, column]:
            continue
        depth = 1.0 / nearness[row, column]
        u, v = (column + 0.5) * depth, (row + 0.5) * depth
        z = transform[2, 0] * u + transform[2, 1] * v + transform[2, 2] * depth + transform[2, 3]
        x = (transform[0, 0] * u + transform[0, 1] * v + transform[0, 2] * depth + transform[0, 3]) / z
        y = (transform[1, 0] * u + transform[1, 1] * v + transform[1, 2] * depth + transform[1, 3]) / z
        if not (span[0] < z < span[1] and 1.5 <= x < side - 1.5 and 1.5 <= y < side - 1.5):
            continue
        # The share of a square, two of the map's pixels wide, that the sun reaches: this softens the edge.
        light = 0.0
        for down in range(int(y) - 1, int(y) + 2):
            for across in range(int(x) - 1, int(x) + 2):
                if sun_nearness[down, across] * (z - bias) < 1.0:
                    light += min(1.0, 1.5 - abs(down + 0.5 - y)) * min(1.0, 1.5 - abs(across + 0.5 - x)) / 4
        sunlit[row, column] = light
