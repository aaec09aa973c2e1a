"""Colors the pixels of a picture, once `raster.py` has found the face that each one sees."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim3d.compiled import Array, fused_rule, rule
from sim3d.render.mesh import Face, Indices, Mesh, Pixels
from sim3d.render.raster import View, Window, least, most, unsigned_range
from sim3d.spatial import ZERO, Vec, add_scaled, cross, dot, scale, sub, vec

AMBIENT, FILL, DIRECT = 0.26, 0.36, 0.6
"""In sunlight: the light from all round, from the camera and from the sun. Only the last casts shadows."""

Shares = NDArray[np.float32]


class Lights(NamedTuple):
    """`lamp` and `sun` point to those lights, and their lengths are the brightness."""

    ambient: float
    lamp: Vec
    sun: Vec = ZERO


@rule
def shade(
    pixels: Pixels,
    faces: Indices,
    sunlit: Shares,
    window: Window,
    mesh: Mesh,
    body: int,
    view: View,
    offset: int,
    lights: Lights,
) -> None:
    """Color the pixels that see a body's faces, with the values that `find_faces` took and gave.

    `sunlit` is the share of the sun that reaches each pixel, and `lights` is in the body's frame.
    """
    (height, width), (left, right, top, bottom) = faces.shape, window
    first, last = offset + mesh.boxes[body].first, offset + mesh.boxes[body].last
    pixel = 1.0 / dot(view.right, view.right)
    across, down = scale(view.right, pixel), scale(view.down, pixel)
    for row in unsigned_range(top, bottom):
        ray = add_scaled(view.forward, down, float(row) + 0.5 - 0.5 * height)
        ray = add_scaled(ray, across, 0.5 - 0.5 * width)
        end = left
        while end < right:
            start, number = end, faces[row, np.uint32(end)]
            end += 1
            while end < right and faces[row, np.uint32(end)] == number:
                end += 1
            if first <= number < last:
                face = np.uint32(number - offset)
                weights = _weights(mesh.corners[face], view.eye, ray, across)
                _shade_run(pixels[row], sunlit[row], start, end, mesh, mesh.faces[face], weights, lights)


@fused_rule
def _weights(corners: Array, eye: Vec, ray: Vec, across: Vec) -> tuple[Vec, Vec]:
    """Multiples of the corners' weights at a row's first pixel, and their change with each pixel.
    They are positive from behind the face."""
    a, b, c = sub(vec(corners[0]), eye), sub(vec(corners[1]), eye), sub(vec(corners[2]), eye)
    p, q, r = cross(b, c), cross(c, a), cross(a, b)
    return (dot(p, ray), dot(q, ray), dot(r, ray)), (dot(p, across), dot(q, across), dot(r, across))


@fused_rule
def _shade_run(
    pixels: Pixels,
    sunlit: Shares,
    start: int,
    end: int,
    mesh: Mesh,
    face: Face,
    weights: tuple[Vec, Vec],
    lights: Lights,
) -> None:
    """Color those pixels of a row that see one face."""
    a, b, c = (
        mesh.vertices[face.vertices[0]],
        mesh.vertices[face.vertices[1]],
        mesh.vertices[face.vertices[2]],
    )
    side = -1.0 if dot(add_scaled(weights[0], weights[1], start), (1.0, 1.0, 1.0)) > 0.0 else 1.0
    lamp = scale((dot(vec(a), lights.lamp), dot(vec(b), lights.lamp), dot(vec(c), lights.lamp)), side)
    sun = scale((dot(vec(a), lights.sun), dot(vec(b), lights.sun), dot(vec(c), lights.sun)), side)
    reds, greens, blues = (a[3], b[3], c[3]), (a[4], b[4], c[4]), (a[5], b[5], c[5])
    for column in unsigned_range(start, end):
        mix = add_scaled(weights[0], weights[1], float(column))
        mix = scale(mix, 1.0 / (mix[0] + mix[1] + mix[2]))
        light = lights.ambient + most(0.0, dot(mix, lamp)) + sunlit[column] * most(0.0, dot(mix, sun))
        tint = light, light, light
        if face.width:
            u, v = dot(mix, (a[6], b[6], c[6])), dot(mix, (a[7], b[7], c[7]))
            tint = scale(texel_at(mesh.texels, face.texels, face.width, face.height, u, v), light)
        pixels[column, 0] = np.int32(least(255.0, tint[0] * dot(mix, reds) + 0.5))
        pixels[column, 1] = np.int32(least(255.0, tint[1] * dot(mix, greens) + 0.5))
        pixels[column, 2] = np.int32(least(255.0, tint[2] * dot(mix, blues) + 0.5))


@fused_rule
def texel_at(texels: Pixels, start: int, width: int, height: int, u: float, v: float) -> Vec:
    """A blend of the four nearest, in the texture whose rows lie end to end from `texels[start]`."""
    x, y = most(0.0, (u - np.floor(u)) * width - 0.5), most(0.0, (np.ceil(v) - v) * height - 0.5)
    left, top = int(x), int(y)
    right, across, down = min(left + 1, width - 1), x - left, y - top
    upper, lower = start + top * width, start + min(top + 1, height - 1) * width
    color = scale(_texel(texels, upper + left), (1.0 - across) * (1.0 - down))
    color = add_scaled(color, _texel(texels, upper + right), across * (1.0 - down))
    color = add_scaled(color, _texel(texels, lower + left), (1.0 - across) * down)
    return add_scaled(color, _texel(texels, lower + right), across * down)


@fused_rule
def _texel(texels: Pixels, place: int) -> Vec:
    red, green, blue = vec(texels[np.uint64(place)])
    return float(red), float(green), float(blue)


@rule
def draw_stars(pixels: Pixels, directions: Array, colors: Pixels, view: View) -> None:
    """Draw as many of the stars as suit the picture's size. `view` is in their frame."""
    height, width, _ = pixels.shape
    for star in range(min(len(directions), 12 * height)):
        way = vec(directions[star])
        depth = dot(view.forward, way)
        x, y = dot(view.right, way) / depth + 0.5 * width, dot(view.down, way) / depth + 0.5 * height
        if (depth > 0.0) & (x >= 0.0) & (x < width) & (y >= 0.0) & (y < height):
            size = int(1 + height / 700 * (0.4 + colors[star, 1] / 255))
            for row in range(int(y), min(int(y) + size, height)):
                for column in range(int(x), min(int(x) + size, width)):
                    for channel in range(3):
                        pixels[row, column, channel] = colors[star, channel]
