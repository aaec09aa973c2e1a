"""Lines, rings and words on top of a finished canvas."""

import functools

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from sim3d.compiled import Array
from sim3d.render.canvas import Canvas
from sim3d.render.marks import Color


class Pen:
    """Draws on `image`, which is a copy of the canvas. Places are in pixels, unless they are `points`."""

    def __init__(self, canvas: Canvas) -> None:
        self._canvas, self.image = canvas, Image.fromarray(canvas.pixels)
        self._draw = ImageDraw.Draw(self.image, "RGBA")
        self.unit = max(1, round(canvas.height / 540))
        """The width of a thin line, in pixels."""

    def path(self, points: Array, color: Color, fades: bool = True) -> None:
        """A line through the world, which may fade toward its start."""
        places = np.linspace(0, len(points) - 1, 600)
        line = np.column_stack([np.interp(places, range(len(points)), c) for c in points.T])
        seen = self._canvas.project(line)
        shown = self._canvas.shows(seen)
        for i in np.flatnonzero(shown[1:] & shown[:-1]).tolist():
            self._draw.line(
                seen[i : i + 2, :2].ravel().tolist(), (*color, 30 + i // 4 if fades else 150), self.unit
            )

    def line(self, ends: Array, color: Color) -> None:
        self._draw.line(ends.ravel().tolist(), color, 2 * self.unit)

    def ring(self, x: float, y: float, radius: float, color: Color, filled: bool = True) -> None:
        box = x - radius, y - radius, x + radius, y + radius
        self._draw.ellipse(box, (*color, 150 * filled), color, self.unit)

    def label(self, x: float, y: float, text: str, color: Color) -> None:
        """Words up and to the right of a pixel. A thumbnail has no room for any."""
        if self.image.height >= 200:
            size = round(self.image.height / 32)
            write(self.image, x + size, y - size, text, size, color)


def write(image: Image.Image, x: float, baseline: float, text: str, size: int, color: Color) -> None:
    """One line of words, `size` pixels high, with a black edge. FreeType's own edge takes twice as long."""
    pen, line = ImageDraw.Draw(image), " ".join(text.split())
    mask = Image.new("L", (int(_font(size).getlength(line)) + size, 2 * size))
    ImageDraw.Draw(mask).text((0, 1.5 * size), line, 255, _font(size), "ls")
    for dx, dy in (-1, -1), (-1, 1), (1, -1), (1, 1), (0, 0):
        pen.bitmap((round(x) + dx, round(baseline - 1.5 * size) + dy), mask, 0 if dx else color)


@functools.cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
