"""A picture in the making: the sky behind the hulls, and light and marks in front of them."""

import functools
import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from sim3d.compiled import Array
from sim3d.render import sky
from sim3d.render.cameras import Camera
from sim3d.render.marks import PLUME_WIDTH, Color


class Canvas:
    """Draws things that are given in the world frame, hiding what lies behind the hulls."""

    def __init__(self, camera: Camera, hulls: sky.Pixels, depths: NDArray[np.float32]) -> None:
        self.height, self.width = depths.shape
        self._eye, self._near, self._depths = camera.position, camera.near, depths
        self.focal = self.height / 2 / math.tan(camera.fov / 2)
        lens = np.array([[self.focal, 0, self.width / 2], [0, self.focal, self.height / 2], [0, 0, 1]])
        self._projection = lens @ camera.view
        self.image = self._sky()
        self.image.paste(Image.fromarray(hulls), mask=Image.fromarray(np.isfinite(depths)))
        self.pen = ImageDraw.Draw(self.image, "RGBA")
        self.unit = max(1, round(self.height / 540))
        """The width of a thin line, in pixels."""

    def project(self, points: Array) -> Array:
        """Rows of column, row and depth. The depth is negative behind the camera."""
        seen = (points - self._eye) @ self._projection.T
        seen[..., :2] /= np.maximum(seen[..., 2:], self._near)
        return np.asarray(seen)

    def shows(self, seen: Array, slack: float = 0.0) -> NDArray[np.bool_]:
        """Which projected points are in the picture, and no more than `slack` (m) behind a hull."""
        x, y, depth = seen.T
        inside = (depth > self._near) & (x >= 0) & (x < self.width) & (y >= 0) & (y < self.height)
        hull = self._depths[np.where(inside, y, 0).astype(int), np.where(inside, x, 0).astype(int)]
        return np.asarray(inside & (depth - slack < hull))

    def plume(self, mouth: Array, tip: Array, color: Color) -> None:
        """Add the light of a jet: a row of glowing puffs that widen and fade."""
        along = np.linspace(0.02, 1, 22, dtype=np.float32) ** 1.5
        puffs = self.project(mouth + np.outer(along, tip - mouth))
        sizes = PLUME_WIDTH * math.dist(mouth, tip) * (0.2 + 0.8 * along)
        radii = np.maximum(self.focal * sizes / np.maximum(puffs[:, 2], self._near), 0.6)
        low = np.maximum((puffs[:, :2] - 2 * radii[:, None]).min(axis=0), 0).astype(int)
        high = np.minimum((puffs[:, :2] + 2 * radii[:, None]).max(axis=0), self.image.size).astype(int)
        if (high <= low).any() or puffs[:, 2].min() < self._near:
            return
        depths = self._depths[low[1] : high[1], low[0] : high[0]]
        light = np.zeros(depths.shape, np.float32)
        for (x, y, depth), radius, size, share in zip(puffs - (*low, 0), radii, sizes, along, strict=True):
            rows, columns = (
                slice(max(int(c - 2 * radius), 0), max(int(c + 2 * radius) + 1, 0)) for c in (y, x)
            )
            down = np.exp(-(((np.arange(len(light))[rows] - y) / radius) ** 2))
            across = np.exp(-(((np.arange(len(light.T))[columns] - x) / radius) ** 2))
            in_front = depths[rows, columns] > depth - size
            light[rows, columns] += np.outer(down * (1.02 - share) ** 1.7, across) * in_front
        box = (*low.tolist(), *high.tolist())
        dark = 255 - np.asarray(self.image.crop(box), np.float32)
        dark *= np.exp(light[..., None] * -((np.array(color, np.float32) / 255) ** 1.6) * 1.1)
        self.image.paste(Image.fromarray((255 - dark).astype(np.uint8)), box)

    def path(self, points: Array, color: Color) -> None:
        """A line that fades toward its start."""
        places = np.linspace(0, len(points) - 1, 600)
        seen = self.project(np.column_stack([np.interp(places, range(len(points)), c) for c in points.T]))
        shown = self.shows(seen)
        for i in np.flatnonzero(shown[1:] & shown[:-1]).tolist():
            self.pen.line(seen[i : i + 2, :2].ravel().tolist(), (*color, 30 + i // 4), self.unit)

    def ring(self, x: float, y: float, radius: float, color: Color, filled: bool = True) -> None:
        box = x - radius, y - radius, x + radius, y + radius
        self.pen.ellipse(box, (*color, 150 * filled), color, self.unit)

    def label(self, x: float, y: float, text: str, color: Color) -> None:
        """Words up and to the right of a pixel. A thumbnail has no room for any."""
        if self.height >= 200:
            size = round(self.height / 32)
            place, line = (x + size, y - size), " ".join(text.split())
            self.pen.text(place, line, color, font(size), "ls", stroke_width=2 * self.unit, stroke_fill=0)

    def _sky(self) -> Image.Image:
        picture = _planet(max(1, round(sky.planet().width / (2 * sky.PLANET_SPAN * self.focal) - 0.4)))
        half = picture.width / 2
        lens = np.array([[half / sky.PLANET_SPAN, 0, half], [0, half / sky.PLANET_SPAN, half], [0, 0, 1]])
        warp = lens @ sky.PLANET_AXES.T @ np.linalg.inv(self._projection)
        size = self.width, self.height
        if warp[2] @ (self.width / 2, self.height / 2, 1) > 0:
            terms = (warp / (warp[2, 2] or 1e-12)).ravel()[:8].tolist()
            image = picture.transform(size, Image.Transform.PERSPECTIVE, terms, Image.Resampling.BILINEAR)
        else:
            image = Image.new("RGB", size)
        directions, colors = (values[: 12 * self.height] for values in sky.stars())
        seen = self.project(self._eye + directions * (1e6 * self._near))
        shown, pen = np.flatnonzero(self.shows(seen)), ImageDraw.Draw(image)
        for (x, y, _), color in zip(seen[shown].tolist(), colors[shown].tolist(), strict=True):
            extra = int(self.height / 700 * (0.4 + color[1] / 255))
            pen.rectangle((x, y, x + extra, y + extra), tuple(color))
        return image


@functools.cache
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """The lettering of pictures, `size` pixels high."""
    return ImageFont.load_default(size)


@functools.cache
def _planet(reduction: int) -> Image.Image:
    return sky.planet().reduce(reduction)
