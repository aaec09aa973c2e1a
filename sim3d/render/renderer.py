"""Pictures of a snapshot, made on the processor with no display."""

import math
from typing import Self

import numpy as np
from PIL import Image

from sim3d.render import marks, sky
from sim3d.render.cameras import Camera, check_sides
from sim3d.render.canvas import Canvas
from sim3d.render.drift import drift_path
from sim3d.render.mesh import Pixels
from sim3d.render.pen import Pen
from sim3d.render.snapshot import Figure, Snapshot, Zones
from sim3d.render.sunlight import shade_in_sunlight
from sim3d.render.zones import corridor_lines, sphere_lines

_LABEL: marks.Color = (205, 220, 235)
_MOST_LABELS = 8


class Renderer:
    """Draws pictures of one size. A `smooth` one has no jagged edges, and takes about twice as long.
    With `shadows`, hulls are lit by the sun and shade themselves and each other."""

    def __init__(
        self, width: int = 640, height: int = 480, smooth: bool = False, shadows: bool = False
    ) -> None:
        check_sides(width, height)
        self._shadows = shadows
        fineness = 1.5 if smooth else 1
        self._final_size = int(width), int(height)
        self._size = int(width * fineness), int(height * fineness)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """There is nothing to free, so a `with` block is optional."""

    def draw(self, snapshot: Snapshot, camera: Camera, trails: marks.Trails | None = None) -> Pixels:
        """RGB pixels, height by width by 3."""
        figures, far = marks.near_and_far(
            (f for f in snapshot.figures if f.name != camera.inside), camera.origin
        )
        # A hull that would cover less than a pixel is not worth its triangles.
        pixel, eye = camera.fov / self._size[1], camera.position
        large = [f for f in figures if f.look.radius > pixel * math.dist(f.position, eye)]
        sun = np.multiply(snapshot.sky.sun, not snapshot.sky.eclipse) if snapshot.sky else sky.SUN
        canvas = Canvas(camera, *self._size, sun)
        canvas.draw_sky(snapshot.sky)
        for figure in large:
            canvas.hull(figure)
        if self._shadows:
            shade_in_sunlight(canvas, large, sun)
        else:
            canvas.shade()
        for figure in large:
            _draw_plumes(canvas, figure)
        pen = Pen(canvas)
        for figure in figures:
            if trails and len(path := trails.paths.get(figure.name, ())) > 1:
                pen.path(np.array([*path, figure.position]), marks.TRAIL)
        for figure in snapshot.figures:
            if figure.zones:
                _draw_rules(pen, figure, figure.zones, snapshot)
        if far:
            dots = canvas.project(np.array([figure.position for figure in far]))
            for x, y, _ in dots[canvas.shows(dots)]:
                pen.ring(x, y, pen.unit, marks.TRAIL)
        for figure in large:
            _mark_damage(canvas, pen, figure)
        for figure in figures:
            if text := marks.far_label(figure, camera.origin):
                seen = canvas.project(np.array([figure.position]))
                for x, y, _ in seen[canvas.shows(seen, 2 * figure.look.radius)]:
                    pen.ring(x, y, pen.unit, _LABEL)
                    pen.label(x, y, text if len(figures) <= _MOST_LABELS else "", _LABEL)
        for contact in marks.hardest_contacts(snapshot):
            ends, text = marks.contact_arrow(contact, snapshot)
            seen = canvas.project(ends)
            if canvas.shows(seen, math.inf)[0] and seen[1, 2] > camera.near:
                pen.line(seen[:, :2], marks.CONTACT)
                pen.ring(seen[0, 0], seen[0, 1], canvas.height / 110, marks.CONTACT)
                pen.label(seen[0, 0], seen[0, 1], text, marks.CONTACT)
        return np.array(pen.image.resize(self._final_size, Image.Resampling.BILINEAR))


def _draw_plumes(canvas: Canvas, figure: Figure) -> None:
    look = figure.look
    lengths = look.plume_lengths(figure.thrusts)
    for place in figure.thrusts:
        mouth = look.nozzle_positions[place]
        tip = mouth + look.exhausts[place] * lengths[place]
        canvas.plume(
            figure.to_world(mouth), figure.to_world(tip), marks.MAIN_JET if look.main[place] else marks.JET
        )


def _draw_rules(pen: Pen, figure: Figure, zones: Zones, snapshot: Snapshot) -> None:
    if (target := snapshot.find(zones.target)) is None:
        return
    for line in sphere_lines(zones, target):
        pen.path(line, marks.KEEP_OUT, fades=False)
    for line in corridor_lines(zones, target):
        pen.path(line, marks.CORRIDOR, fades=False)
    if (drift := drift_path(snapshot, figure)) is not None:
        pen.path(drift + target.position, marks.DRIFT, fades=False)


def _mark_damage(canvas: Canvas, pen: Pen, figure: Figure) -> None:
    if not figure.damage:
        return
    size = marks.DAMAGE_MARK * figure.look.radius
    seen = canvas.project(figure.to_world(figure.look.nozzle_positions))
    shown, on_this_side = canvas.shows(seen, math.inf), canvas.shows(seen, 2 * size)
    for place, lost in figure.damage.items():
        if shown[place]:
            x, y, depth = seen[place]
            pen.ring(x, y, canvas.focal * size / depth, marks.damage_color(lost), bool(on_this_side[place]))
