"""A picture in the making: the sky, the hulls in front of it, and the light of their jets."""

import functools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim3d.compiled import Array, kernel
from sim3d.lanes import padded
from sim3d.render import sky
from sim3d.render.cameras import Camera
from sim3d.render.marks import PLUME_WIDTH, Color
from sim3d.render.mesh import Indices, Mesh, Pixels, Submesh, mesh_of
from sim3d.render.paint import meshes_of
from sim3d.render.raster import FIRST_FACE, Sight, View, Window, find_faces, new_sight
from sim3d.render.shading import Lights, Shares, draw_stars, shade
from sim3d.render.snapshot import Figure, Sky
from sim3d.spatial import ZERO, Vec, to_matrix, vec

_AMBIENT, _DIFFUSE = 0.34, 0.74


class _Placed(NamedTuple):
    """A mesh whose faces have been found, and are still to be colored."""

    mesh: Mesh
    rotation: Array
    view: View
    offset: int
    window: Window


class Canvas:
    """Draws things that are given in the world frame, hiding what lies behind the hulls."""

    def __init__(self, camera: Camera, width: int, height: int, sun: Array = sky.SUN) -> None:
        self.camera, self.width, self.height = camera, width, height
        self._eye, self._near, view = camera.position, camera.near, camera.view
        self.focal = height / 2 / math.tan(camera.fov / 2)
        self.projection = (
            np.array([[self.focal, 0, width / 2], [0, self.focal, height / 2], [0, 0, 1]]) @ view
        )
        # With no shadows there is one light. Drawn part of the way to the camera, it leaves no ship in shade.
        light = sun - 1.1 * view[2]
        self._lights = Lights(_AMBIENT, _floats(light * (_DIFFUSE / math.hypot(*light))))
        self._axes = view * [[self.focal], [self.focal], [1.0]]
        self._sight, self._placed, self._faces = new_sight(width, height), list[_Placed](), FIRST_FACE
        self.pixels: Pixels = np.zeros((height, width, 3), np.uint8)
        self.nearness = self._sight.nearness
        """1 / depth (m) of the hull at each pixel, and 0 where there is none."""

    def project(self, points: Array) -> Array:
        """Rows of column, row and depth. The depth is negative behind the camera."""
        seen = (points - self._eye) @ self.projection.T
        seen[..., :2] /= np.maximum(seen[..., 2:], self._near)
        return np.asarray(seen)

    def shows(self, seen: Array, slack: float = 0.0) -> NDArray[np.bool_]:
        """Which projected points are in the picture, and no more than `slack` (m) behind a hull."""
        x, y, depth = seen.T
        inside = (depth > self._near) & (x >= 0) & (x < self.width) & (y >= 0) & (y < self.height)
        hull = self.nearness[np.where(inside, y, 0).astype(int), np.where(inside, x, 0).astype(int)]
        return np.asarray(inside & (np.maximum(depth - slack, 0) * hull < 1))

    def hull(self, figure: Figure) -> None:
        """Put a ship into `nearness`. It has no color until `shade` is called."""
        rotation = figure.rotation
        eye = (self._eye - figure.position) @ rotation + figure.center_of_mass
        for mesh in meshes_of(figure):
            self.place(mesh, rotation, eye, self._near)

    def place(self, mesh: Mesh, rotation: Array, eye: Array, near: float) -> None:
        """The same for a mesh that is turned by `rotation`, and in whose frame the camera is at `eye`."""
        view = self._view(rotation, eye, near)
        window = _find_faces(self._sight, mesh, view, self._faces)
        self._placed.append(_Placed(mesh, rotation, view, self._faces, window))
        self._faces += len(mesh.faces)

    def shade(self, lights: Lights | None = None, shadows: Shares | None = None) -> None:
        """Color all that has been placed. `shadows` has the share of the sun that each pixel lacks."""
        ambient, *directions = lights or self._lights
        shadows = padded(self.nearness.shape, np.float32) if shadows is None else shadows
        for mesh, rotation, view, offset, window in self._placed:
            own = Lights(ambient, *map(_floats, directions @ rotation))
            _shade(self.pixels, self._sight.faces, shadows, window, mesh, view, offset, own)
        self._placed.clear()

    def plume(self, mouth: Array, tip: Array, color: Color) -> None:
        """Add the light of a jet, after all hulls: a row of glowing puffs that widen and fade."""
        along = np.linspace(0.02, 1, 22, dtype=np.float32) ** 1.5
        puffs = self.project(mouth + np.outer(along, tip - mouth))
        sizes = PLUME_WIDTH * math.dist(mouth, tip) * (0.2 + 0.8 * along)
        radii = np.maximum(self.focal * sizes / np.maximum(puffs[:, 2], self._near), 0.6)
        low = np.maximum((puffs[:, :2] - 2 * radii[:, None]).min(axis=0), 0).astype(int)
        high = np.minimum((puffs[:, :2] + 2 * radii[:, None]).max(axis=0), (self.width, self.height)).astype(
            int
        )
        if (high <= low).any() or puffs[:, 2].min() < self._near:
            return
        box = np.s_[low[1] : high[1], low[0] : high[0]]
        nearness = self.nearness[box]
        light = np.zeros(nearness.shape, np.float32)
        for (x, y, depth), radius, size, share in zip(puffs - (*low, 0), radii, sizes, along, strict=True):
            rows, columns = (
                slice(max(int(c - 2 * radius), 0), max(int(c + 2 * radius) + 1, 0)) for c in (y, x)
            )
            down = np.exp(-(((np.arange(len(light))[rows] - y) / radius) ** 2))
            across = np.exp(-(((np.arange(len(light.T))[columns] - x) / radius) ** 2))
            in_front = nearness[rows, columns] * (depth - size) < 1
            light[rows, columns] += np.outer(down * (1.02 - share) ** 1.7, across) * in_front
        dimming = np.exp(light[..., None] * -((np.array(color, np.float32) / 255) ** 1.6) * 1.1)
        self.pixels[box] = 255 - (255 - self.pixels[box]) * dimming

    def draw_sky(self, orbit: Sky | None) -> None:
        """Draw the stars and the planet, before anything else: those of an orbit, or else the backdrop."""
        if orbit:
            _draw_stars(self.pixels, *sky.stars(), self._view(to_matrix(orbit.stars), self._eye, self._near))
            sky.draw_planet(self.pixels, np.linalg.inv(self.projection), self._eye, orbit)
            return
        # The backdrop's planet never changes, so it is a picture, which is quicker to draw.
        planet = _planet(max(1, round(sky.PLANET_PIXELS / (2 * sky.PLANET_SPAN * self.focal) - 0.4)))
        self.place(planet, np.eye(3), np.zeros(3), 1e-3)
        self.shade(Lights(1.0, ZERO))
        self.nearness.fill(0.0)
        _draw_stars(self.pixels, *sky.backdrop_stars(), self._view(np.eye(3), self._eye, self._near))

    def _view(self, rotation: Array, eye: Array, near: float) -> View:
        right, down, forward = map(_floats, self._axes @ rotation)
        return View(_floats(eye), right, down, forward, float(near))


def _floats(vector: Array) -> Vec:
    return vec(vector.tolist())


@kernel
def _find_faces(sight: Sight, mesh: Mesh, view: View, offset: int) -> Window:
    return find_faces(sight, mesh, 0, view, offset)


@kernel
def _shade(
    pixels: Pixels,
    faces: Indices,
    shadows: Shares,
    window: Window,
    mesh: Mesh,
    view: View,
    offset: int,
    lights: Lights,
) -> None:
    shade(pixels, faces, shadows, window, mesh, 0, view, offset, lights)


@kernel
def _draw_stars(pixels: Pixels, directions: Array, colors: Pixels, view: View) -> None:
    draw_stars(pixels, directions, colors, view)


@functools.cache
def _planet(reduction: int) -> Mesh:
    """Its picture, hung at a distance of 1."""
    uvs = np.array([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]])
    corners = np.column_stack([(2 * uvs - 1) * (1, -1) * sky.PLANET_SPAN, np.ones(4)]) @ sky.PLANET_AXES.T
    faces, picture = np.array([[0, 1, 2], [0, 2, 3]]), np.array(sky.backdrop_planet().reduce(reduction))
    return mesh_of([Submesh(corners, -corners, faces, np.ones((4, 3)), uvs, picture)])
