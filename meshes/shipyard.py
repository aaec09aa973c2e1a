"""Fits out a stock ship: each thruster and port is drawn where it is declared."""

import dataclasses
import itertools
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from sim3d.meshes.sketch import (
    BLUE,
    GLOW,
    GOLD,
    NAVY,
    SIDES,
    SILVER,
    STEEL,
    WHITE,
    Rgb,
    Sketch,
    along,
    corner_name,
    patch,
)
from sim3d.model.builder import ROOT, ShipBuilder
from sim3d.model.frames import Frame
from sim3d.model.mass import MassProperties, combined
from sim3d.model.shapes import Box
from sim3d.model.spec import Part, ShipModel, Visual

_EXHAUSTS = (("forward", "aft"), ("port", "starboard"), ("up", "down"))


class Shipyard(Sketch):
    """The hull of a ship whose center of mass is at the origin and whose principal axes are the body's."""

    def __init__(self, name: str, mass: float, moments: Sequence[float], **thruster_fields: Any) -> None:
        super().__init__()
        self._fittings = ShipBuilder(name).mass(mass, inertia=moments)
        self._thruster_fields = thruster_fields
        self._appendages: list[Part] = []

    def appendage(self, name: str, sketch: Sketch, mass: float) -> None:
        """A link that can break off. Its mass, which is part of the ship's, fills the box round it."""
        points = np.vstack([piece.vertices for piece in sketch.pieces])
        center = (points.min(axis=0) + points.max(axis=0)) / 2
        weight = Box(size=np.ptp(points, axis=0).tolist()).mass_properties(mass).moved(np.eye(3), center)
        self._appendages.append(Part(name, ROOT, weight, tuple(sketch.pieces), (Visual(sketch.drawing()),)))

    def nozzle(
        self, name: str, at: ArrayLike, exhaust: ArrayLike, size: float, thrust: float, **fields: Any
    ) -> None:
        """A thruster whose bell, `size` in radius, stands on the hull at `at`."""
        frame = along(exhaust, at)
        self.bell(frame, size, 32 if fields.get("role") == "main" else 10)
        mouth = frame.place(np.array([1.7 * size, 0, 0])).round(6)
        self._fittings.thruster(name, mouth, -frame.rotation[:, 0], thrust, **self._thruster_fields, **fields)

    def main_engine(self, x: float, size: float, thrust: float) -> None:
        frame = along((-1, 0, 0), (x, 0, 0))
        self.nozzle("main", frame.origin, (-1, 0, 0), size, thrust, role="main")
        self.lathe(GLOW, [(1.35 * size, 0.66 * size), (1.2 * size, 0)], frame)
        self.collide_lathe([(0, 0.36 * size), (0.7 * size, 0.74 * size), (1.7 * size, size)], frame)

    def corner_clusters(
        self, front: ArrayLike, rear: ArrayLike, half: float, thrust: float, color: Rgb, solid: bool = False
    ) -> None:
        """Three thrusters at each of eight corners, of which the port top ones are at `front` and `rear`.

        Four of them push each way, so full control outlives any three failures.
        """
        for signs in itertools.product(SIDES, repeat=3):
            corner = np.multiply(front if signs[0] > 0 else rear, (1, *signs[1:]))
            self.beveled(color, corner, (half,) * 3, half / 4, solid)
            for letter, exhaust in zip("xyz", np.diag(signs), strict=True):
                self.nozzle(
                    f"{corner_name(signs)}_{letter}", corner + exhaust * half, exhaust, 0.6 * half, thrust
                )

    def pod(self, name: str, at: ArrayLike, half: ArrayLike, thrust: float, rows: int, color: Rgb) -> None:
        """A housing with `rows` x `rows` nozzles on each side, top and bottom, which give `thrust` together.

        The bow and stern pods carry their fore and aft nozzles on both flanks, clear of the hull.
        """
        at, half = np.array(at, dtype=float), np.array(half, dtype=float)
        size = half.min() * 0.6 / rows
        self.beveled(color, at, half, half.min() / 4, solid=True)
        steps = (np.arange(rows) - (rows - 1) / 2) * 2.3 * size
        for axis, sign in itertools.product(range(3), SIDES):
            exhaust, across, up = np.roll(np.eye(3), -axis, axis=0) * [[sign], [1], [1]]
            spread = steps if axis or at[1] else np.array([-1, 1]) * (half[1] - 1.7 * size)
            places = [across * a + up * b for a in spread for b in steps]
            for index, place in enumerate(places):
                label = f"{name}_{_EXHAUSTS[axis][sign < 0]}" + f"_{index + 1}" * (len(places) > 1)
                self.nozzle(label, at + exhaust * half + place, exhaust, size, thrust / len(places), pod=name)

    def port(
        self,
        name: str,
        at: ArrayLike,
        axis: ArrayLike,
        kind: Literal["probe", "drogue", "ring"],
        diameter: float,
        depth: float,
    ) -> None:
        """A port on a tunnel that reaches `depth` back into the hull."""
        frame, radius, lip = along(axis, at), 0.68 * diameter, min(0.15 * diameter, depth / 2)
        self.lathe(SILVER, [(-depth, 1.15 * radius), (-lip, 0.92 * radius)], frame)
        self.lathe(GOLD, [(-lip, 0.92 * radius), (-lip, radius), (0, radius)], frame)
        self.lathe(STEEL, [(0, radius), (0, 0)], frame)
        self.collide_lathe([(-depth, 1.15 * radius), (0, radius)], frame)
        self._fittings.port(name, at, axis, kind, diameter=diameter)

    def tank(self, name: str, propellant: float, radius: float) -> None:
        """A tank at the center of mass, whose propellant comes on top of the ship's mass."""
        self._fittings.tank(name, (0, 0, 0), propellant, radius)

    def dish(self, base: ArrayLike, at: ArrayLike, axis: ArrayLike, radius: float) -> None:
        frame = along(axis, at)
        bowl = [(0.3 * radius * share**2, radius * share) for share in (0, 0.35, 0.7, 1)]
        self.lathe(SILVER, bowl, frame, 20)
        self.lathe(WHITE, [(x + 0.03 * radius, r) for x, r in bowl[::-1]], frame, 20)
        self.strut(STEEL, base, at, radius / 14)
        self.strut(GOLD, at, frame.place(np.array([0.8 * radius, 0, 0])), radius / 30)
        self.collide_lathe(bowl[1::2], frame)

    def launch(self) -> ShipModel:
        fitted = self._fittings.build()
        weights = [part.mass_properties for part in self._appendages]
        rest = combined(
            [
                fitted.parts[0].mass_properties,
                *(MassProperties(-w.mass, w.center, -w.inertia) for w in weights),
            ]
        )
        hull = Part(ROOT, None, rest, tuple(self.pieces), (Visual(self.drawing()),))
        return dataclasses.replace(fitted, parts=(hull, *self._appendages, *fitted.parts[1:]))


def solar_panel(sketch: Sketch, frame: Frame, length: float, width: float, cells: tuple[int, int]) -> None:
    """Cells on both faces of a sheet that runs along the frame's +x and lies across its y."""
    thickness = width / 60
    sketch.block(GOLD, (length / 2, 0, 0), (length, width, thickness), frame)
    for side in SIDES:
        outline = [(0, -side, side), (2, -side, side), (2, side, side), (0, side, side)]
        corners = frame.place(np.multiply(outline, (length / 2, width / 2, thickness)))
        for row, column in itertools.product(*map(range, cells)):
            u, v = (np.array([k + 0.04, k + 0.96]) / n for k, n in zip((row, column), cells, strict=True))
            sketch.quad(
                BLUE if (row * 3 + column * 5) % 7 < 2 else NAVY, patch(corners, u.tolist(), v.tolist())
            )
