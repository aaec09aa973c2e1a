"""Pictures of a snapshot, made on the processor with no display."""

import math
from numbers import Integral
from typing import Self

import numpy as np
from PIL import Image

from sim3d.errors import InputError
from sim3d.render import marks
from sim3d.render.cameras import Camera
from sim3d.render.canvas import Canvas
from sim3d.render.hulls import Hulls
from sim3d.render.sky import Pixels
from sim3d.render.snapshot import Figure, Snapshot

MAX_SIDE = 4096
_LABEL: marks.Color = (205, 220, 235)
_MOST_LABELS = 8


class Renderer:
    """Draws pictures of one size. A `smooth` one has no jagged edges, and takes about twice as long."""

    def __init__(self, width: int = 640, height: int = 480, smooth: bool = False) -> None:
        if not all(isinstance(side, Integral) and 8 <= side <= MAX_SIDE for side in (width, height)):
            raise InputError(f"A picture's sides must be 8 to {MAX_SIDE} pixels, not {width!r} by {height!r}")
        fineness = 1.5 if smooth else 1
        self._final_size = int(width), int(height)
        self._size = int(width * fineness), int(height * fineness)
        self._hulls = Hulls()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Free the engine."""
        self._hulls.close()

    def draw(self, snapshot: Snapshot, camera: Camera, trails: marks.Trails | None = None) -> Pixels:
        """RGB pixels, height by width by 3."""
        figures, far = marks.near_and_far(
            (f for f in snapshot.figures if f.name != camera.inside), camera.origin
        )
        # A hull that would cover less than a pixel is not worth its triangles.
        pixel, eye = camera.fov / self._size[1], camera.position
        large = [f for f in figures if f.look.radius > pixel * math.dist(f.position, eye)]
        canvas = Canvas(camera, *self._hulls.draw(large, camera, *self._size))
        for figure in figures:
            if trails and len(path := trails.paths.get(figure.name, ())) > 1:
                canvas.path(np.array([*path, figure.position]), marks.TRAIL)
        dots = canvas.project(np.reshape([figure.position for figure in far], (-1, 3)))
        for x, y, _ in dots[canvas.shows(dots)]:
            canvas.ring(x, y, canvas.unit, marks.TRAIL)
        for figure in large:
            _draw_thrusters(canvas, figure)
        for figure in figures:
            if text := marks.far_label(figure, camera.origin):
                seen = canvas.project(np.array([figure.position]))
                for x, y, _ in seen[canvas.shows(seen, 2 * figure.look.radius)]:
                    canvas.ring(x, y, canvas.unit, _LABEL)
                    canvas.label(x, y, text if len(figures) <= _MOST_LABELS else "", _LABEL)
        for contact in snapshot.contacts:
            ends, text = marks.contact_arrow(contact, snapshot)
            seen = canvas.project(ends)
            if canvas.shows(seen, math.inf)[0] and seen[1, 2] > camera.near:
                canvas.pen.line(seen[:, :2].ravel().tolist(), marks.CONTACT, 2 * canvas.unit)
                canvas.ring(seen[0, 0], seen[0, 1], canvas.height / 110, marks.CONTACT)
                canvas.label(seen[0, 0], seen[0, 1], text, marks.CONTACT)
        return np.array(canvas.image.resize(self._final_size, Image.Resampling.BILINEAR))


def _draw_thrusters(canvas: Canvas, figure: Figure) -> None:
    if not (figure.thrusts or figure.damage):
        return
    look = figure.look
    mouths = figure.to_world(look.nozzle_positions)
    tips = figure.to_world(
        look.nozzle_positions + look.exhausts * look.plume_lengths(figure.thrusts)[:, None]
    )
    for place in figure.thrusts:
        canvas.plume(mouths[place], tips[place], marks.MAIN_JET if look.main[place] else marks.JET)
    size, seen = marks.DAMAGE_MARK * look.radius, canvas.project(mouths)
    shown, on_this_side = canvas.shows(seen, math.inf), canvas.shows(seen, 2 * size)
    for place, lost in figure.damage.items():
        if shown[place]:
            x, y, depth = seen[place]
            canvas.ring(
                x, y, canvas.focal * size / depth, marks.damage_color(lost), bool(on_this_side[place])
            )
