"""Fills triangles into a picture with a depth buffer, over ten times as fast as pybullet's renderer."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim3d.compiled import Array, inline_rule, kernel
from sim3d.spatial import Vec, add_scaled, cross, dot, scale, vec

Pixels = NDArray[np.uint8]
Faces = NDArray[np.int64]

NO_TEXTURE: Pixels = np.zeros((0, 0, 3), np.uint8)


class Surface(NamedTuple):
    """Triangles that share a texture, or have none. Both of their sides are drawn."""

    vertices: Array
    normals: Array
    faces: Faces
    colors: Array
    """RGB for each vertex, from 0 to 255. With a texture, from 0 to 1, as a factor on it."""
    uvs: Array
    """For each vertex, with (0, 0) at the texture's lower left. The texture repeats."""
    texture: Pixels


@kernel
def fill(
    pixels: Pixels, nearness: Array, surface: Surface, seen: Array, lit: Array, ambient: float, near: float
) -> None:
    """Draw a surface wherever it is nearer than `nearness` (1 / depth) and farther than `near`.

    `seen` holds each vertex as (column x depth, row x depth, depth). In those terms a triangle that reaches
    behind the eye needs no clipping. `lit` is the light on each vertex's front, or minus that on its back.
    """
    height, width = nearness.shape
    colors, uvs, texture = surface.colors, surface.uvs, surface.texture
    for face in range(len(surface.faces)):
        i, j, k = surface.faces[face, 0], surface.faces[face, 1], surface.faces[face, 2]
        a, b, c = vec(seen[i]), vec(seen[j]), vec(seen[k])
        top, bottom = _reach(a, b, c, 1, height, near)
        if top >= bottom:
            continue
        left, right = _reach(a, b, c, 0, width, near)
        volume = dot(a, cross(b, c))
        if left >= right:
            continue
        # Dotted with a pixel's (column, row, 1), each is a corner's weight there, over the depth.
        share = 1.0 / volume
        weights = scale(cross(b, c), share), scale(cross(c, a), share), scale(cross(a, b), share)
        closeness = _plane(weights, 1.0, 1.0, 1.0)
        if not dot(closeness, closeness) < 1e100:  # edge on, or not finite
            continue
        light = scale(_plane(weights, lit[i], lit[j], lit[k]), -math.copysign(1.0, volume))
        red = _plane(weights, colors[i, 0], colors[j, 0], colors[k, 0])
        green = _plane(weights, colors[i, 1], colors[j, 1], colors[k, 1])
        blue = _plane(weights, colors[i, 2], colors[j, 2], colors[k, 2])
        u = _plane(weights, uvs[i, 0], uvs[j, 0], uvs[k, 0])
        v = _plane(weights, uvs[i, 1], uvs[j, 1], uvs[k, 1])
        for row in range(top, bottom):
            first, last = _span(weights, row + 0.5, left, right)
            for column in range(first, last):
                at = column + 0.5, row + 0.5, 1.0
                here = dot(closeness, at)
                if here <= nearness[row, column] or here * near > 1.0:
                    continue
                nearness[row, column], depth = here, 1.0 / here
                shade = depth * (ambient + max(0.0, depth * dot(light, at)))
                texel = texel_at(texture, depth * dot(u, at), depth * dot(v, at))
                pixels[row, column, 0] = min(255.0, texel[0] * shade * dot(red, at) + 0.5)
                pixels[row, column, 1] = min(255.0, texel[1] * shade * dot(green, at) + 0.5)
                pixels[row, column, 2] = min(255.0, texel[2] * shade * dot(blue, at) + 0.5)


@inline_rule
def _reach(a: Vec, b: Vec, c: Vec, axis: int, size: int, near: float) -> tuple[int, int]:
    """The range of columns (axis 0) or rows (axis 1) whose centers a triangle may cover."""
    if min(a[2], b[2], c[2]) < near:
        return 0, size if max(a[2], b[2], c[2]) > near else 0
    p, q, r = a[axis] / a[2], b[axis] / b[2], c[axis] / c[2]
    return _centers(min(p, q, r), max(p, q, r), 0, size)


@inline_rule
def _span(weights: tuple[Vec, Vec, Vec], y: float, left: int, right: int) -> tuple[int, int]:
    """The range of columns in which no corner's weight is negative."""
    low, high = -math.inf, math.inf
    for slope, climb, offset in weights:
        start = climb * y + offset
        if slope > 0.0:
            low = max(low, -start / slope)
        elif slope < 0.0:
            high = min(high, -start / slope)
        elif start < 0.0:
            high = -math.inf
    return _centers(low, high, left, right)


@inline_rule
def _centers(low: float, high: float, least: int, most: int) -> tuple[int, int]:
    """The range of pixels whose centers are from `low` to `high`, with a hair more to close the seams."""
    return math.ceil(min(max(least, low - 0.500001), most)), int(min(max(least, high + 0.500001), most))


@inline_rule
def _plane(weights: tuple[Vec, Vec, Vec], first: float, second: float, third: float) -> Vec:
    """What gives a value over the depth at any pixel, from its values at the corners."""
    return add_scaled(add_scaled(scale(weights[0], first), weights[1], second), weights[2], third)


@inline_rule
def texel_at(texture: Pixels, u: float, v: float) -> Vec:
    """A blend of the four nearest, or ones if there is no texture."""
    height, width, _ = texture.shape
    if not height:
        return 1.0, 1.0, 1.0
    x, y = max(0.0, (u - np.floor(u)) * width - 0.5), max(0.0, (np.ceil(v) - v) * height - 0.5)
    left, top = int(x), int(y)
    right, bottom, across, down = min(left + 1, width - 1), min(top + 1, height - 1), x - left, y - top
    color = scale(vec(texture[top, left]), (1.0 - across) * (1.0 - down))
    color = add_scaled(color, vec(texture[top, right]), across * (1.0 - down))
    color = add_scaled(color, vec(texture[bottom, left]), (1.0 - across) * down)
    return add_scaled(color, vec(texture[bottom, right]), across * down)
