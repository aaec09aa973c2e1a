"""The sun's direction, the stars and a planet. In orbit they are where the world has them. With no orbit
they are a backdrop, infinitely far, that pulls on nothing."""

import functools
import math

import numpy as np
from PIL import Image

from sim3d.compiled import Array, inline_rule, kernel
from sim3d.render.ground import HAZES, ground_of
from sim3d.render.mesh import Pixels
from sim3d.render.shading import texel_at
from sim3d.render.snapshot import Sky
from sim3d.spatial import (
    IDENTITY,
    ZERO,
    Vec,
    add_scaled,
    dot,
    from_matrix,
    from_rpy,
    scale,
    sub,
    to_matrix,
    vec,
)

SUN: Array = np.array([-0.42, -0.62, 0.66]) / np.linalg.norm([-0.42, -0.62, 0.66])
"""Toward the sun, in the world frame."""
PLANET_AXES: Array = to_matrix(from_rpy(0.0, math.radians(57), math.radians(38)))[:, [1, 2, 0]] * (-1, -1, 1)
"""Columns: the right and the down of the planet's picture, and the direction of its center."""
_PLANET_RADIUS = math.radians(39)
PLANET_SPAN = 1.05 * math.tan(_PLANET_RADIUS)
"""Half the width of the picture, when it is hung at a distance of 1."""
PLANET_PIXELS = 1400
BACKDROP = Sky(
    "earth",
    math.sin(_PLANET_RADIUS),
    vec(PLANET_AXES[:, 2].tolist()),
    from_matrix(PLANET_AXES),
    vec(SUN.tolist()),
    False,
    ZERO,
    ZERO,
    IDENTITY,
)
BACKDROP_TILE, ORBIT_TILE = 0.53, 0.18
"""Half the width of one square of ground, in a stereographic map of the planet whose equator has radius 1."""
_STAR_COUNT = 7000


@functools.cache
def stars() -> tuple[Array, Pixels]:
    """The directions and colors of the stars, brightest first."""
    rng = np.random.default_rng(3)
    directions = rng.normal(size=(_STAR_COUNT, 3))
    directions[1::3] *= (1.0, 1.0, 0.12)  # a galactic band
    directions = directions @ to_matrix(from_rpy(1.0, 0.3, 0.4)) / np.linalg.norm(directions, axis=1)[:, None]
    brightness = 0.22 + 0.78 * np.linspace(1, 0, _STAR_COUNT)[:, None] ** 5
    tint = 0.88 + np.outer(rng.uniform(-1, 1, _STAR_COUNT), (0.12, 0.02, -0.12))
    return directions, (255 * brightness * tint).astype(np.uint8)


@functools.cache
def backdrop_stars() -> tuple[Array, Pixels]:
    """Those that the backdrop's planet does not hide."""
    directions, colors = stars()
    seen = directions @ PLANET_AXES[:, 2] < math.cos(_PLANET_RADIUS * 1.02)
    return directions[seen], colors[seen]


@functools.cache
def backdrop_planet() -> Image.Image:
    """On black, as seen straight toward its center."""
    pixels, step = np.zeros((PLANET_PIXELS, PLANET_PIXELS, 3), np.uint8), 2 * PLANET_SPAN / PLANET_PIXELS
    rays = PLANET_AXES @ np.array([[step, 0, -PLANET_SPAN], [0, step, -PLANET_SPAN], [0, 0, 1]])
    draw_planet(pixels, rays, np.zeros(3), BACKDROP, BACKDROP_TILE)
    return Image.fromarray(pixels)


def draw_planet(pixels: Pixels, rays: Array, eye: Array, sky: Sky, tile: float = ORBIT_TILE) -> None:
    """Paint the planet as seen from `eye`. `rays` takes a pixel's (column, row, 1) to its direction."""
    to_planet = to_matrix(sky.orientation).T
    center, sun = vec(to_planet @ (sky.center - eye) / sky.radius), vec(to_planet @ sky.sun)
    haze = HAZES.get(sky.planet, ZERO)
    ground = ground_of(sky.planet)
    _paint(pixels, to_planet @ rays, center, sun, ground.reshape(-1, 3), len(ground), haze, tile)


@kernel
def _paint(
    pixels: Pixels, rays: Array, center: Vec, sun: Vec, ground: Pixels, side: int, haze: Vec, tile: float
) -> None:
    """All is in the planet's axes, and in its radii. The page's shader for the planet does the same."""
    for row, column in np.ndindex(pixels.shape[:2]):
        at = column + 0.5, row + 0.5, 1.0
        ray = dot(vec(rays[0]), at), dot(vec(rays[1]), at), dot(vec(rays[2]), at)
        ray = scale(ray, 1.0 / math.sqrt(dot(ray, ray)))
        along = dot(ray, center)
        miss = math.sqrt(max(dot(center, center) - along * along, 0.0))
        if along <= 0.0 or miss > 1.04:
            continue
        facing = math.sqrt(max(1.0 - miss * miss, 0.0))
        normal = sub(scale(ray, along - facing), center)
        spread = 1.0 / (tile * (1.0 + abs(normal[2])))
        u, v = _mirrored(normal[0] * spread), 1.0 - _mirrored(normal[1] * spread)
        color = texel_at(ground, 0, side, side, u, v)
        color = add_scaled(color, sub(haze, color), 0.08 + 0.8 * (1.0 - facing) ** 2.6)
        beyond = min(max((miss - 0.997) / 0.004, 0.0), 1.0)
        air = math.exp(-max(miss - 1.0, 0.0) / 0.0055)
        color = add_scaled(color, sub(haze, color), beyond)
        light = 0.8 * air * min(max(1.15 * dot(normal, sun) + 0.12, 0.004), 1.0) ** 0.6
        for channel in range(3):
            pixels[row, column, channel] = light * color[channel] + (1.0 - air) * pixels[row, column, channel]


@inline_rule
def _mirrored(place: float) -> float:
    """From 0 to 1 as `place` goes from -1 to 1, and then back."""
    return 1.0 - abs((place + 1.0) / 2.0 % 2.0 - 1.0)
