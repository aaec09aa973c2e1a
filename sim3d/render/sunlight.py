"""Sunlight with shadows. Each of the nearest ships has a depth map, drawn from the sun and fitted to it."""

import math
from collections.abc import Sequence

import numpy as np

from sim3d.compiled import Array, fused_rule, kernel
from sim3d.lanes import padded
from sim3d.render.cameras import Camera, level_axes
from sim3d.render.canvas import Canvas
from sim3d.render.shading import AMBIENT, DIRECT, FILL, Lights, Shares
from sim3d.render.snapshot import Figure
from sim3d.spatial import ZERO, add_scaled, vec

MOST_SHADED = 4
"""Ships. The rest are too far off for shadows to show."""
_SUN_DISTANCE = 1e4
"""In radii of the ship. From there a perspective is as good as parallel rays."""
_BIAS = 2.5
"""In the map's pixels. A surface must be this far behind another to be in its shadow, and not in its own."""


def shade_in_sunlight(canvas: Canvas, figures: Sequence[Figure], sun: Array) -> None:
    """Color the hulls of these ships, which are given nearest first. `sun` is a unit vector toward it, or
    zero in an eclipse."""
    shadows = padded(canvas.nearness.shape, np.float32)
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
        _cast_shadows(shadows, canvas.nearness, transform, depths.nearness, span, bias)
    canvas.shade(Lights(AMBIENT, vec(-FILL * canvas.camera.view[2]), vec(DIRECT * sun)), shadows)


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
    shadows: Shares,
    nearness: Array,
    transform: Array,
    sun_nearness: Array,
    span: tuple[float, float],
    bias: float,
) -> None:
    """Set the share of shadow for each pixel that lies in the map, and within `span` of the sun.

    `transform` takes (column x depth, row x depth, depth, 1) in the picture to the first three in the map.
    """
    side = len(sun_nearness)
    across, down = vec(transform[:, 0]), vec(transform[:, 1])
    ahead, origin = vec(transform[:, 2]), vec(transform[:, 3])
    for row in range(len(nearness)):
        start = add_scaled(add_scaled(ahead, down, row + 0.5), across, 0.5)
        for column, here in enumerate(nearness[row]):
            if here:
                x, y, z = add_scaled(origin, add_scaled(start, across, column), 1.0 / here)
                x, y = x / z, y / z
                if span[0] < z < span[1] and 1.5 <= x < side - 1.5 and 1.5 <= y < side - 1.5:
                    shadows[row, column] = _shadow_at(sun_nearness, x, y, 1.0 / (z - bias))


@fused_rule
def _shadow_at(sun_nearness: Array, x: float, y: float, nearness: float) -> float:
    """The share of a square, two of the map's pixels wide, that is nearer the sun. That softens the edge."""
    column, row = np.uint32(x - 1.0), np.uint32(y - 1.0)
    right, low = x - 1.0 - column, y - 1.0 - row
    across, down = (1.0 - right, 1.0, right), (1.0 - low, 1.0, low)
    hidden = 0.0
    for i in range(3):
        for j in range(3):
            hidden += down[i] * across[j] * (sun_nearness[row + i, column + j] >= nearness)
    return hidden / 4
