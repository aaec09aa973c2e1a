"""A picture in the making: the sky, the hulls in front of it, and the light of their jets."""

import functools
import math

import numpy as np
from numpy.typing import NDArray

from sim3d.compiled import Array
from sim3d.render import sky
from sim3d.render.cameras import Camera
from sim3d.render.marks import PLUME_WIDTH, Color
from sim3d.render.paint import paints_of
from sim3d.render.raster import Pixels, Surface, fill
from sim3d.render.snapshot import Figure, Sky
from sim3d.spatial import ZERO, to_matrix

_AMBIENT, _DIFFUSE = 0.34, 0.74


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
        self._light = light * (_DIFFUSE / math.hypot(*light))
        self.pixels: Pixels = np.zeros((height, width, 3), np.uint8)
        self.nearness = np.zeros((height, width))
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

    def hull(self, figure: Figure, light: Array | None = None, ambient: float = _AMBIENT) -> None:
        """Draw a ship. `light` points to a lamp, in the world frame, and its length is the brightness."""
        rotation, origin = figure.rotation, self.projection @ (figure.to_world(ZERO) - self._eye)
        for paint in paints_of(figure.look):
            surface = paint.posed(figure)
            seen = surface.vertices @ (self.projection @ rotation).T
            seen += origin
            lit = surface.normals @ ((self._light if light is None else light) @ rotation)
            fill(self.pixels, self.nearness, surface, seen, lit, ambient, self._near)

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
            directions, colors = sky.stars()
            self._draw_stars(directions @ to_matrix(orbit.stars).T, colors)
            sky.draw_planet(self.pixels, np.linalg.inv(self.projection), self._eye, orbit)
            return
        # The backdrop's planet never changes, so it is a picture, which is quicker to draw.
        planet = _planet(max(1, round(sky.PLANET_PIXELS / (2 * sky.PLANET_SPAN * self.focal) - 0.4)))
        fill(self.pixels, self.nearness, planet, planet.vertices @ self.projection.T, np.zeros(4), 1.0, 1e-3)
        self.nearness.fill(0.0)
        self._draw_stars(*sky.backdrop_stars())

    def _draw_stars(self, directions: Array, colors: Pixels) -> None:
        directions, colors = directions[: 12 * self.height], colors[: 12 * self.height]
        seen = self.project(self._eye + directions * (1e6 * self._near))
        sizes = 1 + self.height / 700 * (0.4 + colors[:, 1] / 255)
        shown = self.shows(seen)
        (x, y, _), sizes, colors = seen[shown].astype(int).T, sizes[shown].astype(int), colors[shown]
        for down, across in np.ndindex((sizes.max(initial=0),) * 2):
            wide = (sizes > max(down, across)) & (y + down < self.height) & (x + across < self.width)
            self.pixels[y[wide] + down, x[wide] + across] = colors[wide]


@functools.cache
def _planet(reduction: int) -> Surface:
    """Its picture, hung at a distance of 1."""
    uvs = np.array([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]])
    corners = np.column_stack([(2 * uvs - 1) * (1, -1) * sky.PLANET_SPAN, np.ones(4)]) @ sky.PLANET_AXES.T
    faces, picture = np.array([[0, 1, 2], [0, 2, 3]]), np.array(sky.backdrop_planet().reduce(reduction))
    return Surface(corners, -corners, faces, np.ones((4, 3)), uvs, picture)
