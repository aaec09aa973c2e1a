"""The backdrop: the sun's direction, stars and a planet. All are infinitely far, and pull on nothing."""

import functools
import math

import numpy as np
from PIL import Image

from sim3d.compiled import Array
from sim3d.render.raster import Pixels
from sim3d.spatial import from_rpy, to_matrix

SUN: Array = np.array([-0.42, -0.62, 0.66]) / np.linalg.norm([-0.42, -0.62, 0.66])
"""Toward the sun, in the world frame."""
PLANET_AXES: Array = to_matrix(from_rpy(0.0, math.radians(57), math.radians(38)))[:, [1, 2, 0]] * (-1, -1, 1)
"""Columns: the right and the down of the planet's picture, and the direction of its center."""
_PLANET_RADIUS = math.radians(39)
PLANET_SPAN = 1.05 * math.tan(_PLANET_RADIUS)
"""Half the width of the picture, when it is hung at a distance of 1."""
PLANET_PIXELS = 1400
_STAR_COUNT = 7000


@functools.cache
def stars() -> tuple[Array, Pixels]:
    """The directions and colors of the stars that the planet does not hide, brightest first."""
    rng = np.random.default_rng(3)
    directions = rng.normal(size=(_STAR_COUNT, 3))
    directions[1::3] *= (1.0, 1.0, 0.12)  # a galactic band
    directions = directions @ to_matrix(from_rpy(1.0, 0.3, 0.4)) / np.linalg.norm(directions, axis=1)[:, None]
    brightness = 0.22 + 0.78 * np.linspace(1, 0, _STAR_COUNT)[:, None] ** 5
    tint = 0.88 + np.outer(rng.uniform(-1, 1, _STAR_COUNT), (0.12, 0.02, -0.12))
    seen = directions @ PLANET_AXES[:, 2] < math.cos(_PLANET_RADIUS * 1.02)
    return directions[seen], (255 * brightness * tint).astype(np.uint8)[seen]


@functools.cache
def planet() -> Image.Image:
    """A sunlit world of seas, land and cloud on black, as seen straight toward its center."""
    line = np.linspace(-PLANET_SPAN, PLANET_SPAN, PLANET_PIXELS, dtype=np.float32)
    x, y = np.meshgrid(line, line)
    ray_z = 1 / np.sqrt(1 + x * x + y * y)
    radius = math.sin(_PLANET_RADIUS)
    miss = np.sqrt(1 - ray_z**2) / radius  # how near each ray passes to the center, in radii
    facing = np.sqrt(np.maximum(1 - miss**2, 0))
    reach = (ray_z - radius * facing) * ray_z / radius
    normal = np.dstack([x * reach, y * reach, reach - 1 / radius])

    ground = _ground()
    place = (normal[..., :2] / (1 - np.minimum(normal[..., 2:], 0)) / 0.53 + 1) * (len(ground) / 2)
    column, row = np.moveaxis(np.clip(place, 0, len(ground) - 1).astype(np.int32), -1, 0)
    haze = np.array([105, 165, 255])
    color = _mix(ground[row, column], haze, 0.08 + 0.8 * (1 - facing) ** 2.6)
    air = np.exp(-np.maximum(miss - 1, 0) / 0.0055)
    color = _mix(color, haze * air[..., None], _step(miss, 0.997, 1.001))
    daylight = np.clip(1.15 * normal @ (SUN @ PLANET_AXES).astype(np.float32) + 0.12, 0.004, 1) ** 0.6
    return Image.fromarray((color * 0.8 * daylight[..., None]).astype(np.uint8))


def _ground() -> Array:
    rng = np.random.default_rng(11)
    height, dryness, cloud = _noise(rng, 4, 0.58), _noise(rng, 5, 0.6), _noise(rng, 7, 0.66, 2)
    sea = _mix(np.array([10, 42, 96]), np.array([28, 112, 150]), _step(height, 0.15, 0.5))
    land = _mix(np.array([52, 98, 56]), np.array([186, 160, 108]), _step(dryness, -0.7, 0.9))
    cover = _step(cloud, 0.15, 1.5)
    shaded = (
        _mix(sea, land, _step(height, 0.46, 0.5)) * (1 - 0.45 * np.roll(cover, (-4, -3), (0, 1)))[..., None]
    )
    return _mix(shaded, np.array([250, 251, 255]), cover)


def _noise(rng: np.random.Generator, cells: int, roughness: float, stretch: int = 1) -> Array:
    """Fractal noise of mean 0 and deviation 1, which grows by doubling a coarse grid."""
    field, weight = rng.standard_normal((cells * stretch, cells), np.float32), 1.0
    while len(field) < PLANET_PIXELS / 2:
        weight *= roughness
        field = np.asarray(
            Image.fromarray(field).resize((2 * field.shape[1], 2 * len(field)), Image.Resampling.BICUBIC)
        )
        field = field + weight * rng.standard_normal(field.shape, np.float32)
    field = np.asarray(Image.fromarray(field).resize((PLANET_PIXELS,) * 2, Image.Resampling.BICUBIC))
    return np.asarray((field - field.mean()) / field.std())


def _step(value: Array, low: float, high: float) -> Array:
    share = np.clip((value - low) / (high - low), 0, 1)
    return share * share * (3 - 2 * share)


def _mix(first: Array, second: Array, share: Array) -> Array:
    start, end = first.astype(np.float32, copy=False), second.astype(np.float32, copy=False)
    return np.asarray(start + (end - start) * share[..., None])
