"""Made-up pictures of the ground of each planet. They suggest the planet, and are no map of it."""

import functools

import numpy as np
from PIL import Image

from sim3d.compiled import Array
from sim3d.render.mesh import Pixels

HAZES = {"earth": (105.0, 165.0, 255.0), "mars": (215.0, 160.0, 120.0), "moon": (0.0, 0.0, 0.0)}
"""The color of each planet's air, where it is seen edge on."""
_DESERTS = {"mars": ((105, 62, 44), (214, 142, 88)), "moon": ((78, 78, 82), (188, 186, 180))}
_SIDE = 1400
_DESERT_SIDE = 700


@functools.cache
def ground_of(planet: str) -> Pixels:
    """A square of ground, which is mirrored at its edges to cover the planet."""
    if planet not in _DESERTS:
        return _earth().astype(np.uint8)
    dark, light = map(np.array, _DESERTS[planet])
    height = _noise(np.random.default_rng(5), 6, 0.7, side=_DESERT_SIDE)
    return _mix(dark, light, _step(height, -2.2, 1.8)).astype(np.uint8)


def _earth() -> Array:
    rng = np.random.default_rng(11)
    height, dryness, cloud = _noise(rng, 4, 0.58), _noise(rng, 5, 0.6), _noise(rng, 7, 0.66, 2)
    sea = _mix(np.array([10, 42, 96]), np.array([28, 112, 150]), _step(height, 0.15, 0.5))
    land = _mix(np.array([52, 98, 56]), np.array([186, 160, 108]), _step(dryness, -0.7, 0.9))
    cover = _step(cloud, 0.15, 1.5)
    shaded = (
        _mix(sea, land, _step(height, 0.46, 0.5)) * (1 - 0.45 * np.roll(cover, (-4, -3), (0, 1)))[..., None]
    )
    return _mix(shaded, np.array([250, 251, 255]), cover)


def _noise(
    rng: np.random.Generator, cells: int, roughness: float, stretch: int = 1, side: int = _SIDE
) -> Array:
    """Fractal noise of mean 0 and deviation 1, which grows by doubling a coarse grid."""
    field, weight = rng.standard_normal((cells * stretch, cells), np.float32), 1.0
    while len(field) < side / 2:
        weight *= roughness
        field = np.asarray(
            Image.fromarray(field).resize((2 * field.shape[1], 2 * len(field)), Image.Resampling.BICUBIC)
        )
        field = field + weight * rng.standard_normal(field.shape, np.float32)
    field = np.asarray(Image.fromarray(field).resize((side,) * 2, Image.Resampling.BICUBIC))
    return np.asarray((field - field.mean()) / field.std())


def _step(value: Array, low: float, high: float) -> Array:
    share = np.clip((value - low) / (high - low), 0, 1)
    return share * share * (3 - 2 * share)


def _mix(first: Array, second: Array, share: Array) -> Array:
    start, end = first.astype(np.float32, copy=False), second.astype(np.float32, copy=False)
    return np.asarray(start + (end - start) * share[..., None])
