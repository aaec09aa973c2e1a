"""Colors the pixels of a picture, once `raster.py` has found the face that each one sees."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim3d.compiled import Array, fused_rule, rule
from sim3d.lanes import LANES, Lanes, bits, counting, lane, least, load, lowest_bit, most, pick, where
from sim3d.render.mesh import Face, Indices, Mesh, Pixels
from sim3d.render.raster import View, Window
from sim3d.spatial import ZERO, Vec, add_scaled, cross, dot, scale, sub, vec

AMBIENT, FILL, DIRECT = 0.26, 0.36, 0.6
"""In sunlight: the light from all round, from the camera and from the sun. Only the last casts shadows."""

Pair = tuple[Lanes, Lanes]
Shares = NDArray[np.float32]
"""The share of the sun that is hidden from each pixel. It must be `padded`."""


class Lights(NamedTuple):
    """`lamp` and `sun` point to those lights, and their lengths are the brightness."""

    ambient: float
    lamp: Vec
    sun: Vec = ZERO


@rule
def shade(
    pixels: Pixels,
    faces: Indices,
    shadows: Shares,
    window: Window,
    mesh: Mesh,
    body: int,
    view: View,
    offset: int,
    lights: Lights,
) -> None:
    """Color the pixels that see a body's faces, with the values that `find_faces` took and gave.

    `lights` is in the body's frame.
    """
    (height, width), (left, right, top, bottom) = faces.shape, window
    first, last = offset + mesh.boxes[body].first, offset + mesh.boxes[body].last
    pixel = 1.0 / dot(view.right, view.right)
    across, down = scale(view.right, pixel), scale(view.down, pixel)
    for row in range(top, bottom):
        middle = add_scaled(view.forward, down, row + 0.5 - 0.5 * height)
        for column in range(left, right, LANES):
            numbers = load(faces, row * width + column)
            own = bits((numbers >= first) & (numbers < last) & (counting() < right - column))
            if own:
                rays = add_scaled(middle, across, counting() + (column + 0.5 - 0.5 * width))
                samples = _samples(mesh, numbers - offset, own, view.eye, rays, lights)
                light = lights.ambient + most(0.0, samples[0][0])
                light = light + (1.0 - load(shadows, row * width + column)) * most(0.0, samples[0][1])
                _write(
                    pixels[row, column:], mesh, numbers - offset, own, scale(samples[1], light), samples[2]
                )


@fused_rule
def _samples(
    mesh: Mesh, numbers: Lanes, own: int, eye: Vec, rays: Vec, lights: Lights
) -> tuple[Pair, Vec, Pair]:
    """Where the rays of the lanes `own` meet their faces: the lamp's and the sun's light, color, and uv."""
    lamp = sun = red = green = blue = u = v = numbers
    while own:
        number = lane(numbers, lowest_bit(own))
        same = numbers == number
        own &= ~bits(same)
        face: Face = mesh.faces[np.uint32(number)]
        mix, side = _weights(mesh.corners[:, :, np.uint32(number)], eye, rays)
        a, b, c = (
            mesh.vertices[face.vertices[0]],
            mesh.vertices[face.vertices[1]],
            mesh.vertices[face.vertices[2]],
        )
        normal = _blend(mix, a, b, c, 0), _blend(mix, a, b, c, 1), _blend(mix, a, b, c, 2)
        lamp = where(same, side * dot(normal, lights.lamp), lamp)
        sun = where(same, side * dot(normal, lights.sun), sun)
        red = where(same, _blend(mix, a, b, c, 3), red)
        green = where(same, _blend(mix, a, b, c, 4), green)
        blue = where(same, _blend(mix, a, b, c, 5), blue)
        u, v = where(same, _blend(mix, a, b, c, 6), u), where(same, _blend(mix, a, b, c, 7), v)
    return (lamp, sun), (red, green, blue), (u, v)


@fused_rule
def _weights(corners: Array, eye: Vec, rays: Vec) -> tuple[Vec, Lanes]:
    """Of a face's corners where the rays meet it; and 1 if they meet its front, or else -1."""
    a, b, c = sub(vec(corners[0]), eye), sub(vec(corners[1]), eye), sub(vec(corners[2]), eye)
    volumes = dot(cross(b, c), rays), dot(cross(c, a), rays), dot(cross(a, b), rays)
    whole = volumes[0] + volumes[1] + volumes[2]
    return scale(volumes, 1.0 / whole), where(whole > 0.0, -1.0, 1.0)


@fused_rule
def _blend(weights: Vec, a: Array, b: Array, c: Array, column: int) -> Lanes:
    return dot(weights, (a[column], b[column], c[column]))


@fused_rule
def _write(pixels: Pixels, mesh: Mesh, numbers: Lanes, own: int, colors: Vec, places: Pair) -> None:
    """Set the pixels of the lanes `own`. On a textured face, a color is a factor on the texture."""
    while own:
        i = lowest_bit(own)
        own &= own - 1
        face: Face = mesh.faces[np.uint32(lane(numbers, i))]
        red, green, blue = pick(colors, i)
        if face.width:
            u, v = lane(places[0], i), lane(places[1], i)
            texel = texel_at(mesh.texels, face.texels, face.width, face.height, u, v)
            red, green, blue = red * texel[0], green * texel[1], blue * texel[2]
        pixels[i, 0] = np.int32(least(255.0, red + 0.5))
        pixels[i, 1] = np.int32(least(255.0, green + 0.5))
        pixels[i, 2] = np.int32(least(255.0, blue + 0.5))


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
