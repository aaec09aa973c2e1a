"""The capsule, the ferry, the station and the free-flyer."""

import itertools

import numpy as np

from sim3d.meshes.shipyard import Shipyard, solar_panel
from sim3d.meshes.sketch import (
    BLACK,
    BLUE,
    COPPER,
    GLASS,
    GLOW,
    GOLD,
    GREEN,
    NAVY,
    ORANGE,
    PEARL,
    RED,
    SIDES,
    SILVER,
    SLATE,
    STEEL,
    WHITE,
    Sketch,
    along,
    rolled,
    shade,
)
from sim3d.model.frames import Frame
from sim3d.model.spec import ShipModel


def capsule() -> ShipModel:
    ship = Shipyard("capsule", 15_000, (41_000, 71_000, 71_000), min_on_time=0.02)
    ship.lathe(GOLD, [(-3.0, 0), (-3.0, 1.05), (-2.45, 1.62), (-2.45, 1.78)])
    ship.lathe(SLATE, [(-2.45, 1.78), (-2.25, 1.8), (0.9, 1.8)], sides=48)
    ship.lathe(WHITE, [(0.9, 1.8), (1.15, 1.9), (1.55, 1.9)], sides=48)
    ship.lathe(COPPER, [(1.55, 1.9), (1.62, 1.94), (1.72, 1.92)], sides=48)
    ship.lathe(NAVY, [(1.72, 1.92), (1.9, 1.785)], sides=48)
    ship.lathe(SLATE, [(3.02, 0.945), (3.16, 0.8), (3.16, 0)], sides=48)
    for index, start in enumerate(range(0, 360, 30)):
        for row, profile in enumerate(([(1.9, 1.785), (2.5, 1.335)], [(2.5, 1.335), (3.02, 0.945)])):
            ship.lathe((WHITE, PEARL)[(index + row) % 2], profile, sides=48, arc=(start, start + 30))
        for aft, fore in ((-2.2, -0.72), (-0.64, 0.84)):
            radiator = [(aft, 1.8), (aft, 1.83), (fore, 1.83), (fore, 1.8)]
            ship.lathe(WHITE, radiator, sides=48, arc=(start + 1, start + 29))
    for middle in (52, 90, 128):
        ship.lathe(SLATE, [(2.2, 1.575), (2.68, 1.215)], sides=96, arc=(middle - 12, middle + 12))
        ship.lathe(GLASS, [(2.26, 1.545), (2.62, 1.275)], sides=96, arc=(middle - 9, middle + 9))
    for middle in (90, 270):
        ship.lathe(RED, [(1.22, 1.912), (1.48, 1.912)], sides=96, arc=(middle - 22, middle + 22))
    ship.collide_lathe([(-3.0, 1.05), (-2.45, 1.8), (1.7, 1.94), (3.16, 0.8)])
    ship.corner_clusters((1.5, 1.5, 1.5), (-1.5, 1.5, 1.5), 0.19, 400, SILVER)
    for x, roll in itertools.product((1.5, -1.5), range(45, 360, 90)):
        ship.block(STEEL, (x, 1.9, 0), (0.3, 0.3, 0.24), rolled(roll))
    for x in (1.5, -1.5):
        for diagonal in SIDES:
            ship.collide(
                [
                    (x + dx, s * y, s * diagonal * z)
                    for dx in (-0.2, 0.2)
                    for s in SIDES
                    for y, z in ((1.85, 1.4), (1.4, 1.85))
                ]
            )
    ship.port("nose", (3.42, 0, 0), (1, 0, 0), "probe", 0.8, 0.3)
    ship.port("aft", (-3.4, 0, 0), (-1, 0, 0), "ring", 1.2, 0.45)
    for side, name, lamp in ((1, "port_wing", RED), (-1, "starboard_wing", GREEN)):
        wing, root = Sketch(), rolled(side * 20, along((0, side, 0), (-1.3, side * 1.8, 0)))
        for edge in SIDES:
            wing.strut(STEEL, root.origin, root.place(np.array([0.6, edge * 0.6, 0])), 0.035)
        for out in (0.6, 1.75, 2.9):
            solar_panel(wing, root @ along(at=(out, 0, 0)), 1.1, 1.6, (3, 4))
        wing.block(lamp, (4.04, 0, 0), (0.08, 0.16, 0.06), root)
        wing.collide(
            root.place(np.array([(0, 0, 0), *itertools.product((0.6, 4.05), (-0.8, 0.8), (-0.03, 0.03))]))
        )
        ship.appendage(name, wing, 60)
    return ship.launch()


def ferry() -> ShipModel:
    ship = Shipyard("ferry", 13_500, (31_000, 78_000, 78_000), min_on_time=0.02, specific_impulse=290)
    ship.lathe(STEEL, [(-3.3, 0), (-3.3, 1.0), (-2.8, 1.5)], sides=20)
    ship.lathe(GOLD, [(-2.8, 1.5), (-0.7, 1.5)], sides=20)
    ship.lathe(SLATE, [(-0.7, 1.5), (-0.4, 1.75)], sides=20)
    ship.lathe(ORANGE, [(-0.4, 1.75), (0.0, 1.75)], sides=20)
    ship.lathe(WHITE, [(0.0, 1.75), (2.4, 1.75)], sides=20)
    ship.lathe(PEARL, [(2.4, 1.75), (3.0, 1.35), (3.3, 0.75), (3.3, 0)], sides=20)
    ship.collide_lathe([(-3.3, 1.0), (-2.8, 1.5), (-0.4, 1.75), (2.4, 1.75), (3.0, 1.35), (3.3, 0.75)])
    ship.corner_clusters((2.0, 1.38, 1.38), (-2.0, 1.38, 1.38), 0.18, 400, SILVER, solid=True)
    for roll in range(45, 360, 90):
        ship.block(STEEL, (-2.0, 1.65, 0), (0.3, 0.4, 0.24), rolled(roll))
    for side, lamp in ((1, RED), (-1, GREEN)):
        ship.block(lamp, (1.0, side * 1.76, 0), (0.3, 0.06, 0.1))
        root = along((0, side, 0), (-1.7, side * 1.5, 0))
        ship.strut(STEEL, root.origin, root.place(np.array([0.7, 0, 0])), 0.05)
        solar_panel(ship, root @ along(at=(0.7, 0, 0)), 3.0, 1.5, (6, 3))
        ship.collide(
            root.place(np.array([(0, 0, 0), *itertools.product((0.7, 3.7), (-0.75, 0.75), (-0.03, 0.03))]))
        )
    ship.port("nose", (3.56, 0, 0), (1, 0, 0), "probe", 0.8, 0.3)
    ship.port("aft", (-3.7, 0, 0), (-1, 0, 0), "ring", 1.2, 0.45)
    ship.tank("tank", 1500, 0.7)
    return ship.launch()


def station() -> ShipModel:
    ship = Shipyard("station", 350_000, (1.15e8, 6.2e7, 1.65e8), min_on_time=0.02)
    for start, length in ((-19, 6), (-9, 9.5), (0.5, 9), (9.5, 9.5)):
        _module(ship, along(at=(start, 0, 0)), length)
    ship.collide_lathe([(-19, 1.2), (-18.2, 2.15), (18.2, 2.15), (19, 1.2)])
    ship.ball(PEARL, (-11, 0, 0), 2.5, 32)
    ship.collide_lathe([(-2.5, 0.6), (-1.3, 2.15), (0, 2.5), (1.3, 2.15), (2.5, 0.6)], along(at=(-11, 0, 0)))
    for side in SIDES:
        _module(ship, along((0, side, 0), (-11, side * 2.0, 0)), 5.3)
    ship.collide_lathe([(-7.3, 1.2), (-6.5, 2.15), (6.5, 2.15), (7.3, 1.2)], along((0, 1, 0), (-11, 0, 0)))
    cupola = along((0, 0, -1), (-11, 0, -2.2))
    ship.lathe(SILVER, [(0, 1.1), (0.6, 1.1), (1.2, 0.6), (1.2, 0)], cupola, solid=True)
    for start in range(0, 360, 60):
        ship.lathe(GLASS, [(0.7, 1.05), (1.12, 0.7)], cupola, arc=(start, start + 45))
    ship.port("forward", (-19.9, 0, 0), (-1, 0, 0), "drogue", 0.8, 0.9)
    ship.port("aft", (19.9, 0, 0), (1, 0, 0), "drogue", 0.8, 0.9)
    ship.port("side", (-11, 8, 0), (0, 1, 0), "drogue", 0.8, 0.7)
    ship.port("ring", (-11, -8, 0), (0, -1, 0), "ring", 1.2, 0.7)
    ship.port("small", (-11, 0, 3), (0, 0, 1), "drogue", 0.16, 0.55)
    ship.corner_clusters((15, 1.85, 1.85), (-15, 1.85, 1.85), 0.36, 4000, GOLD, solid=True)
    ship.dish((12, 0, 2), (12, 0, 4.6), (-0.6, 0.2, 1), 1.7)
    for x, side in itertools.product((-6.5, -4.5, -2.5), SIDES):
        ship.ball(GOLD if x == -4.5 else WHITE, (x, side * 1.1, -2.45), 0.8)
    ship.collide(list(itertools.product((-7.1, -1.9), (-1.7, 1.7), (-1.5, -3.1))))
    _truss(ship, 4.0, 3.6)
    return ship.launch()


def _module(ship: Shipyard, frame: Frame, length: float) -> None:
    """A pressurized can, in rows of shielding."""
    ship.lathe(SILVER, [(0, 0), (0, 1.2), (0.8, 2.05)], frame)
    ship.lathe(STEEL, [(0.8, 2.05), (length - 0.8, 2.05)], frame)
    ship.lathe(SILVER, [(length - 0.8, 2.05), (length, 1.2), (length, 0)], frame)
    edges = np.linspace(0.85, length - 0.85, round(length / 2.4) + 1)
    for row, (aft, fore) in enumerate(itertools.pairwise(edges)):
        for column in range(8):
            color = shade(WHITE, (1, 0.92, 1, 0.85, 0.96)[(row * 2 + column * 3) % 5])
            ship.lathe(
                color, [(aft + 0.04, 2.1), (fore - 0.04, 2.1)], frame, arc=(45 * column + 1, 45 * column + 44)
            )
    ship.lathe(BLUE, [(0.9, 2.14), (1.2, 2.14)], frame)
    for roll in (25, 155):
        ship.block(GOLD, (length / 2, 2.16, 0), (length - 3, 0.06, 0.06), rolled(roll, frame))
    for side in SIDES:
        porthole = frame @ along((0, side, 0), (length / 2, side * 2.1, 0))
        ship.lathe(SLATE, [(0, 0.4), (0.06, 0.36), (0.06, 0.26)], porthole, 16)
        ship.lathe(GLASS, [(0.06, 0.26), (0.06, 0)], porthole, 16)


def _truss(ship: Shipyard, x: float, z: float) -> None:
    """The beam across the station, with its solar wings, its radiators and the thrusters that roll it."""
    square = np.array([(1, 0, 1), (-1, 0, 1), (-1, 0, -1), (1, 0, -1)])
    for bay, y in enumerate(range(-33, 33, 3)):
        here, there = square + np.array([x, y, z]), square + np.array([x, y + 3, z])
        for k in range(4):
            ship.strut(SILVER, here[k - bay % 2], there[k - 1 + bay % 2], 0.05)
            ship.strut(SILVER, here[k - 1], here[k], 0.05)
        if bay % 3 == 0:
            ship.block((WHITE, GOLD)[bay % 2], (x, y + 1.5, z), (1.6, 2.2, 1.6))
    for corner in square:
        ship.strut(PEARL, corner + np.array([x, -33, z]), corner + np.array([x, 33, z]), 0.1)
        ship.strut(STEEL, (x + 2 * corner[0], corner[2], 1.6), (x + corner[0], 3 * corner[2], z - 1), 0.1)
    ship.collide(list(itertools.product((x - 1.1, x + 1.1), (-34.6, 34.6), (z - 1.1, z + 1.1))))
    for side, word in zip(SIDES, ("port", "starboard"), strict=True):
        ship.beveled(WHITE, (x, side * 33.7, z), (1.1, 0.9, 1.1), 0.25)
        ship.ball(RED if side > 0 else GREEN, (x, side * 34.6, z), 0.25, 8)
        for up, exhaust in zip(SIDES, ("up", "down"), strict=True):
            ship.nozzle(f"{word}_tip_{exhaust}", (x, side * 33.7, z + up * 1.1), (0, 0, up), 0.25, 4000)
        radiator = Sketch()
        for fold, out in itertools.product(range(6), (9.2, 12.8)):
            frame = along((1, 0, 0.16 * (-1) ** fold), (x + 2.1 + 2 * fold, side * out, z))
            radiator.block((WHITE, PEARL)[fold % 2], (0, 0, 0), (1.98, 3.2, 0.06), frame)
        radiator.collide(
            list(itertools.product((x + 1.1, x + 13.1), (side * 7.6, side * 14.4), (z - 0.2, z + 0.2)))
        )
        ship.appendage(f"{word}_radiator", radiator, 1000)
        for (y, place), (up, end) in itertools.product(
            ((20, "inner"), (28, "outer")), ((1, "top"), (-1, "bottom"))
        ):
            wing, root = Sketch(), rolled(12 * up, along((0, 0, up), (x, side * y, z + up * 1.1)))
            wing.block(SILVER, (8.2, 0, 0), (16.4, 0.3, 0.3), root)
            for end_bar in (1.0, 16.4):
                wing.block(PEARL, (end_bar, 0, 0), (0.3, 6.4, 0.3), root)
            for blanket in SIDES:
                solar_panel(wing, root @ along(at=(1.2, blanket * 1.8, 0)), 15, 2.7, (10, 2))
            wing.collide(
                root.place(np.array(list(itertools.product((0.85, 16.55), (-3.2, 3.2), (-0.15, 0.15)))))
            )
            ship.appendage(f"{word}_{place}_{end}_wing", wing, 600)


def freeflyer() -> ShipModel:
    ship = Shipyard("freeflyer", 10, (0.16, 0.17, 0.17))
    ship.beveled(WHITE, (0, 0, 0), (0.15,) * 3, 0.03)
    ship.corner_clusters((0.13,) * 3, (-0.13, 0.13, 0.13), 0.022, 0.25, ORANGE)
    ship.collide(list(itertools.product((-0.16, 0.16), repeat=3)))
    for side in SIDES:
        fan = along((0, side, 0), (0, side * 0.15, 0))
        ship.lathe(BLUE, [(0, 0.105), (0.01, 0.1), (0.01, 0.085)], fan)
        ship.lathe(GLOW, [(0.01, 0.085), (0.008, 0.078)], fan)
        ship.lathe(BLACK, [(0.008, 0.078), (0.001, 0.075), (0.001, 0)], fan)
        ship.lathe(SILVER, [(0, 0.025), (0.008, 0.02), (0.01, 0)], fan, 16)
        for roll in range(0, 360, 30):
            ship.block(STEEL, (0.004, 0.048, 0), (0.004, 0.056, 0.008), rolled(roll, fan))
        ship.block(SLATE, (0, 0, side * 0.15), (0.19, 0.16, 0.006))
        for x in np.linspace(-0.07, 0.07, 5):
            ship.block(SILVER, (x, 0, side * 0.153), (0.016, 0.13, 0.006))
    ship.block(SLATE, (-0.15, 0, 0), (0.006, 0.19, 0.15))
    ship.block(GLASS, (-0.152, 0, 0), (0.006, 0.17, 0.13))
    for y in (-0.04, 0.04):
        ship.lathe(GLOW, [(0, 0.02), (0, 0)], along((-1, 0, 0), (-0.156, y, 0.015)), 16)
    ship.block(GLOW, (-0.153, 0, -0.035), (0.006, 0.07, 0.008))
    ship.port("nose", (0.175, 0, 0), (1, 0, 0), "probe", 0.16, 0.025)
    return ship.launch()
