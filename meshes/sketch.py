"""Draws one link of a ship from simple shapes, and collects its collision pieces."""

import copy
import functools
import itertools
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike
from trimesh import Trimesh
from trimesh.visual import ColorVisuals

from sim3d.compiled import Array
from sim3d.model.frames import Frame
from sim3d.model.hulls import Hull
from sim3d.model.spec import ConvexPiece

Rgb = tuple[int, int, int]
Profile = Sequence[tuple[float, float]]
"""Distances along an axis, each with a radius. The surface faces outward while the distance grows."""

WHITE, PEARL, SILVER = (238, 238, 234), (214, 217, 220), (172, 178, 186)
STEEL, SLATE, BLACK = (122, 130, 142), (70, 77, 90), (26, 28, 34)
GOLD, COPPER, RED, ORANGE = (214, 164, 62), (168, 100, 58), (186, 44, 40), (238, 118, 34)
NAVY, BLUE, GLASS = (24, 42, 98), (36, 66, 142), (16, 34, 58)
GLOW, LAMP, GREEN = (130, 220, 255), (255, 232, 160), (60, 200, 110)
SIDES = (1, -1)
_SOLID_SIDES = 16


def along(axis: ArrayLike = (1, 0, 0), at: ArrayLike = (0, 0, 0)) -> Frame:
    """The frame at `at` whose +x points along `axis`."""
    return Frame.facing(np.divide(axis, np.linalg.norm(axis)), np.array(at, dtype=float))


BODY = along()


def rolled(degrees: float, frame: Frame = BODY) -> Frame:
    return frame @ Frame.from_rpy(np.radians([degrees, 0, 0]), np.zeros(3))


def shade(color: Rgb, factor: float) -> Rgb:
    red, green, blue = (min(255, round(value * factor)) for value in color)
    return red, green, blue


def corner_name(signs: Iterable[int]) -> str:
    """(1, 1, -1) is front_port_bottom."""
    ends = (("front", "rear"), ("port", "starboard"), ("top", "bottom"))
    return "_".join(words[int(sign < 0)] for words, sign in zip(ends, signs, strict=True))


def ring(x: float, radius: float, angles: Array) -> Array:
    return np.column_stack([np.full(len(angles), x), radius * np.cos(angles), radius * np.sin(angles)])


def section(x: float, width: float, height: float, y: float = 0, z: float = 0, flat: float = 0.55) -> Array:
    """An octagon across the x axis, of this half width and half height, whose top is `flat` as wide."""
    corners = [(1, 0.35), (flat, 1), (-flat, 1), (-1, 0.35), (-1, -0.35), (-flat, -1), (flat, -1), (1, -0.35)]
    return np.array([(x, y + across * width, z + up * height) for across, up in corners])


class Sketch:
    """With `solid`, a shape's convex hull also collides."""

    def __init__(self) -> None:
        self.meshes: list[Trimesh] = []
        self.pieces: list[ConvexPiece] = []
        self._random = np.random.RandomState(3)  # Its sequence is the same in every numpy release.

    def collide(self, *points: ArrayLike) -> None:
        self.pieces.append(ConvexPiece(Hull(np.vstack(points).round(4)).vertices))

    def quad(self, color: Rgb, corners: ArrayLike) -> None:
        self._add(color, corners, [(0, 1, 2), (0, 2, 3)])

    def convex(self, color: Rgb, points: ArrayLike, solid: bool = False) -> None:
        triangles = Hull(np.array(points, dtype=float)).triangles
        self._add(color, triangles.reshape(-1, 3), np.arange(3 * len(triangles)).reshape(-1, 3))
        if solid:
            self.collide(points)

    def block(
        self, color: Rgb, at: ArrayLike, size: ArrayLike, frame: Frame = BODY, solid: bool = False
    ) -> None:
        corners = frame.place(np.add(at, np.multiply(list(itertools.product((-0.5, 0.5), repeat=3)), size)))
        self._add(color, corners, Hull(corners).faces)
        if solid:
            self.collide(corners)

    def beveled(self, color: Rgb, at: ArrayLike, half: ArrayLike, bevel: float, solid: bool = False) -> None:
        """A block of these half sizes, with its edges cut off."""
        corners = [np.subtract(half, bevel * (1 - axis)) for axis in np.eye(3)]
        signs = np.array(list(itertools.product(SIDES, repeat=3)))
        self.convex(color, np.add(at, np.vstack([signs * corner for corner in corners])), solid)

    def plate(self, color: Rgb, outline: ArrayLike, thickness: ArrayLike, solid: bool = False) -> None:
        """A convex outline, thickened both ways by the vector `thickness`."""
        self.convex(color, np.vstack([np.add(outline, thickness), np.subtract(outline, thickness)]), solid)

    def lathe(
        self,
        color: Rgb,
        profile: Profile,
        frame: Frame = BODY,
        sides: int = 32,
        arc: tuple[float, float] = (0, 360),
        solid: bool = False,
    ) -> None:
        """The profile turned about the frame's x axis, through `arc` (degrees from +y toward +z)."""
        steps = max(1, round(sides * (arc[1] - arc[0]) / 360))
        count = steps if arc == (0, 360) else steps + 1
        angles = np.radians(np.linspace(*arc, steps + 1))[:count]
        here, after = np.arange(steps), (np.arange(steps) + 1) % count
        for start, end in itertools.pairwise(profile):
            faces = [np.column_stack([here, after, after + count])] * bool(start[1])
            faces += [np.column_stack([here, after + count, here + count])] * bool(end[1])
            self._add(
                color, frame.place(np.vstack([ring(*start, angles), ring(*end, angles)])), np.vstack(faces)
            )
        if solid:
            self.collide_lathe(profile, frame)

    def collide_lathe(self, profile: Profile, frame: Frame = BODY) -> None:
        angles = np.linspace(0, 2 * np.pi, _SOLID_SIDES, endpoint=False)
        self.collide(*(frame.place(ring(x, radius, angles)) for x, radius in profile if radius))

    def ball(self, color: Rgb, at: ArrayLike, radius: float, sides: int = 16) -> None:
        angles = np.linspace(0, np.pi, sides // 2 + 1)
        profile = [(-radius * np.cos(angle), round(radius * np.sin(angle), 9)) for angle in angles]
        self.lathe(color, profile, along(at=at), sides)

    def strut(self, color: Rgb, start: ArrayLike, end: ArrayLike, radius: float, solid: bool = False) -> None:
        span = np.subtract(end, start)
        length = float(np.linalg.norm(span))
        self.block(color, (length / 2, 0, 0), (length, 2 * radius, 2 * radius), along(span, start), solid)

    def bell(self, frame: Frame, size: float, sides: int = 10) -> None:
        """A nozzle, `size` in radius, that opens along the frame's +x and is 1.7 times that long."""
        shape = [(-0.1, 0.3), (0.7, 0.74), (1.7, 1.0), (1.7, 0.88), (0.3, 0)]
        profile = [(x * size, radius * size) for x, radius in shape]
        for color, part in ((SLATE, profile[:3]), (SILVER, profile[2:4]), (BLACK, profile[3:])):
            self.lathe(color, part, frame, sides)

    def drawing(self) -> Callable[[], list[Trimesh]]:
        """What gives fresh copies of the meshes, for a Visual."""
        return functools.partial(copy.deepcopy, self.meshes)

    def loft(self, color: Rgb, sections: Sequence[Array], panel: float, solid: bool = True) -> None:
        """Plating between outlines, aft to forward, in panels about `panel` long of slightly varied shade."""
        for aft, fore in itertools.pairwise(sections):
            for side in range(len(aft)):
                self.panels(color, face((aft, fore), side), panel)
        for end in (sections[0][::-1], sections[-1]):
            self._add(shade(color, 0.8), end, [(0, k, k + 1) for k in range(1, len(end) - 1)])
        if solid:
            self.collide(*sections)

    def panels(self, color: Rgb, corners: Array, panel: float) -> None:
        width, length = (float(np.linalg.norm(corners[k] - corners[0])) for k in (1, 3))
        for u in itertools.pairwise(np.linspace(0, 1, max(1, round(2 * width / panel)) + 1)):
            cuts = np.sort(self._random.uniform(size=int(length / panel)))
            for v in itertools.pairwise([0, *cuts, 1]):
                self.quad(
                    shade(color, self._random.choice([1, 1, 1, 0.93, 0.86, 1.05])), patch(corners, u, v)
                )

    def decal(self, color: Rgb, corners: Array, u: Sequence[float], v: Sequence[float], lift: float) -> None:
        """Paint a part of a four-sided face, `lift` above it."""
        normal = np.cross(corners[2] - corners[0], corners[3] - corners[1])
        self.quad(color, patch(corners, u, v) + normal / np.linalg.norm(normal) * lift)

    def windows(self, corners: Array, u: Sequence[float], count: int, lift: float) -> None:
        """A row along a face, of which most are lit."""
        for start in np.linspace(0.06, 0.94, count, endpoint=False):
            color = LAMP if self._random.uniform() < 0.7 else GLASS
            self.decal(color, corners, u, (start, start + 0.5 / count), lift)

    def _add(self, color: Rgb, vertices: ArrayLike, faces: ArrayLike) -> None:
        mesh = Trimesh(vertices, faces, process=False)
        mesh.visual = ColorVisuals(vertex_colors=np.tile([*color, 255], (len(mesh.vertices), 1)))
        self.meshes.append(mesh)


def face(sections: Sequence[Array], index: int) -> Array:
    """One side of the loft between two sections: 0 is to port, 2 on top, 4 to starboard and 6 below."""
    aft, fore = sections
    return np.array([aft[index - 1], aft[index], fore[index], fore[index - 1]])


def patch(corners: Array, u: Sequence[float], v: Sequence[float]) -> Array:
    """The part of a four-sided face between two shares of its first side and two of its last."""
    shares = [(u[0], v[0]), (u[1], v[0]), (u[1], v[1]), (u[0], v[1])]
    weights = [[(1 - a) * (1 - b), a * (1 - b), a * b, (1 - a) * b] for a, b in shares]
    return np.asarray(weights @ corners)
