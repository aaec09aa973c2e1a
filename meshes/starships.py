"""The cruiser, the dreadnought, the corsair and the courier."""

import itertools

import numpy as np

from sim3d.meshes.shipyard import Shipyard
from sim3d.meshes.sketch import (
    BLACK,
    BLUE,
    COPPER,
    GLASS,
    GLOW,
    GOLD,
    NAVY,
    ORANGE,
    PEARL,
    RED,
    SIDES,
    SILVER,
    SLATE,
    STEEL,
    WHITE,
    Rgb,
    along,
    face,
    rolled,
    section,
    shade,
)
from sim3d.model.spec import ShipModel

_FLANKS = ((1, "port"), (-1, "starboard"))


def cruiser() -> ShipModel:
    ship = Shipyard("cruiser", 5e5, (4.5e7, 3.0e8, 3.3e8), auxiliary=True)
    prow = [section(14, 9, 4.2), section(30, 6.5, 3.2), section(40.5, 2.2, 1.5)]
    waist = [section(-14, 5, 3.2), section(14, 5, 3.2)]
    stern = [section(-38.5, 3.5, 3), section(-33, 8, 5), section(-18, 8, 5), section(-12, 5, 3.2)]
    ship.loft(PEARL, [section(8, 5, 3.2), *prow], 5)
    ship.loft(STEEL, waist, 4)
    ship.loft(PEARL, stern, 5)
    for span in (prow[:2], prow[1:], stern[1:3]):
        for side in (0, 4):
            ship.windows(face(span, side), (0.4, 0.6), 12, 0.06)
        for side, u in ((1, (0.7, 0.9)), (3, (0.1, 0.3)), (5, (0.7, 0.9)), (7, (0.1, 0.3))):
            ship.decal(BLUE, face(span, side), u, (0, 1), 0.1)
    bridge = [section(13, 2.2, 1, z=4.2), section(17, 3.2, 2, z=4.4), section(22, 2.8, 1.8, z=4.2)]
    visor = section(26, 1.6, 0.5, z=3.4)
    ship.loft(WHITE, [*bridge, visor], 4)
    for side in (1, 2, 3):
        ship.decal(GLASS, face((bridge[-1], visor), side), (0.08, 0.92), (0.15, 0.55), 0.08)
    for x, side in itertools.product((-8, -2.5, 3), SIDES):
        ship.ball(GOLD, (x, side * 5.2, 0), 2.2)
    ship.collide(list(itertools.product((-10, 5), (-7, 7), (-1.6, 1.6))))
    for up in SIDES:
        fin = [(-33, 0, up * 4.8), (-19, 0, up * 4.8), (-30, 0, up * 12), (-36, 0, up * 12)]
        ship.plate(SLATE, fin, (0, 0.25, 0), solid=True)
        for height in (6.5, 8, 9.5, 11):
            ship.block(ORANGE, (-26 - (height - 4.8) * 0.97, 0, up * height), (16.5 - height, 0.6, 0.35))
    ship.dish((-4, 0, 3), (-4, 0, 6), (0.6, 0, 1), 2.4)
    ship.lathe(SLATE, [(-44.5, 0), (-44.5, 1.6), (-38, 2.2)], solid=True)
    _standard_pods(ship, 42, (2, 4.2, 1.7), (24, 15), (4.5, 1.7, 1.7), 163_500, 1, BLUE)
    for x, side in itertools.product((24, -24), SIDES):
        pylon = [
            (x - 8, side * 6, 0),
            (x - 1, side * 6, 0),
            (x - 1.4, side * 13.6, 0),
            (x - 4, side * 13.6, 0),
        ]
        ship.plate(SILVER, pylon, (0, 0, 0.5), solid=True)
    ship.main_engine(-44.3, 3.35, 1.5e7)
    ship.port("nose", (50, 0, 0), (1, 0, 0), "probe", 2, 6)
    return ship.launch()


def dreadnought() -> ShipModel:
    ship = Shipyard("dreadnought", 1e9, (2.5e12, 2.0e13, 2.15e13), auxiliary=True)
    hull = [section(-250, 34, 24, flat=0.7), section(-215, 82, 36, flat=0.7), section(-60, 74, 32, flat=0.7)]
    hull += [section(130, 48, 22, flat=0.7), section(258, 14, 11, flat=0.7)]
    deck = [section(-205, 36, 10, z=36), section(-185, 44, 16, z=36), section(-50, 34, 15, z=32)]
    deck.append(section(70, 12, 4, z=24))
    tower = [section(-178, 10, 18, z=60), section(-150, 13, 22, z=60), section(-118, 9, 5, z=48)]
    bridge = [section(-172, 24, 4, z=84), section(-162, 32, 7, z=84), section(-142, 28, 6, z=84)]
    bridge.append(section(-134, 20, 2.5, z=83))
    keel = [section(-200, 16, 6, z=-34), section(-170, 26, 18, z=-34), section(20, 12, 6, z=-26)]
    for color, sections in ((STEEL, hull), (SILVER, deck), (STEEL, tower), (SILVER, bridge), (SLATE, keel)):
        ship.loft(color, sections, 26)
    for span in (*itertools.pairwise(hull[1:]), deck[1:3]):
        for side in (0, 4):
            ship.decal(BLACK, face(span, side), (0.2, 0.8), (0.02, 0.98), 0.3)
            for u in ((0.3, 0.4), (0.6, 0.7)):
                ship.windows(face(span, side), u, 26, 0.6)
        for side in (1, 3, 5, 7):
            ship.decal(RED, face(span, side), (0.1, 0.9), (0.78, 0.88), 0.6)
    ship.decal(GLOW, face(bridge[2:], 2), (0.05, 0.95), (0.25, 0.7), 0.3)
    turrets = [(x, 0, z) for x, z in ((-20, 42.5), (95, 24), (150, 20.5), (200, 16))]
    for x, y, z in turrets + [
        (x, y * side, z) for x, y, z in ((-110, 47, 33.5), (10, 36, 28.5)) for side in SIDES
    ]:
        ship.beveled(SLATE, (x, y, z + 2), (9, 7, 4.5), 2.5, solid=True)
        for barrel in (-2.5, 2.5):
            ship.strut(BLACK, (x + 7, y + barrel, z + 3), (x + 27, y + barrel, z + 5), 0.7)
    for side in SIDES:
        ship.ball(WHITE, (-154, side * 20, 94), 5.5)
    ship.lathe(SLATE, [(-270, 0), (-270, 11), (-248, 15)], solid=True)
    _standard_pods(ship, 262, (11, 30, 11), (150, 100), (26, 11, 11), 1.7e9, 2, shade(RED, 0.85))
    for (x, root), side in itertools.product(((150, 40), (-150, 72)), SIDES):
        pylon = [
            (x - 62, side * root, 0),
            (x - 4, side * root, 0),
            (x - 9, side * 91, 0),
            (x - 25, side * 91, 0),
        ]
        ship.plate(SLATE, pylon, (0, 0, 4), solid=True)
    ship.main_engine(-271, 17, 3e10)
    ship.port("nose", (300, 0, 0), (1, 0, 0), "probe", 12, 27)
    ship.port("keel", (-90, 0, -62), (0, 0, -1), "drogue", 12, 18)
    ship.port("side", (0, 80, 0), (0, 1, 0), "drogue", 2, 16)
    ship.port("shuttle", (0, -72, 0), (0, -1, 0), "drogue", 0.8, 8)
    return ship.launch()


def _standard_pods(
    ship: Shipyard,
    reach: float,
    end_half: tuple[float, float, float],
    flank: tuple[float, float],
    flank_half: tuple[float, float, float],
    thrust: float,
    rows: int,
    color: Rgb,
) -> None:
    """Six equal pods, set evenly round the center of mass, so that each row of the maneuver table is pure."""
    ship.pod("bow", (reach, 0, 0), end_half, thrust, rows, color)
    for (end, word), (side, name) in itertools.product(((1, "front"), (-1, "rear")), _FLANKS):
        at = np.array([end * flank[0], side * flank[1], 0])
        ship.pod(f"{name}_{word}", at, flank_half, thrust, rows, color)
        for band, size in ((WHITE, (0.12, 2.04, 1.4)), (WHITE, (0.12, 1.4, 2.04))):
            for shift in (-0.6, 0.6):
                ship.block(band, at + np.array([shift * flank_half[0], 0, 0]), np.multiply(size, flank_half))
    ship.pod("stern", (-reach, 0, 0), end_half, thrust, rows, color)


def corsair() -> ShipModel:
    ship = Shipyard("corsair", 40_000, (3.0e5, 1.1e6, 1.3e6))
    body = [section(-9, 1.3, 1.1), section(-6.5, 2.2, 1.6), section(1, 2, 1.5), section(11.2, 0.75, 0.7)]
    ship.loft(SILVER, body, 2.2)
    for side in (1, 3, 5, 7):
        ship.decal(RED, face(body[2:], side), (0.15, 0.85), (0.35, 0.95), 0.03)
    for side, start in itertools.product((0, 4), np.linspace(0.1, 0.8, 6)):
        ship.decal(ORANGE, face(body[1:3], side), (0.25, 0.75), (start, start + 0.05), 0.02)
    canopy = [section(-2, 0.4, 0.2, z=1.4), section(1.5, 0.9, 0.8, z=1.4), section(5.5, 0.4, 0.15, z=1.1)]
    ship.loft(STEEL, canopy, 4)
    for side in (1, 2, 3):
        ship.decal(GLASS, face(canopy[1:], side), (0.1, 0.9), (0.05, 0.75), 0.04)
    for side, up in itertools.product(SIDES, SIDES):
        wing = np.array([(-7, 1.6, 0.7), (-0.5, 1.6, 0.7), (0.8, 5.5, 2.4), (-2.8, 5.5, 2.4)]) * (1, side, up)
        ship.plate(STEEL, wing, (0, 0, 0.14), solid=True)
        ship.plate(
            RED if side > 0 else PEARL,
            np.vstack([wing[2:], wing[:2] * 0.3 + wing[:1:-1] * 0.7]),
            (0, 0, 0.18),
        )
        boom = along(at=(0, side * 5.5, up * 2.4))
        ship.lathe(PEARL, [(-4.7, 0.25), (-3, 0.5), (1.5, 0.5), (4.7, 0.22)], boom, 16)
        ship.collide_lathe([(-5.5, 0.5), (5.5, 0.5)], boom)
        ship.lathe(GOLD, [(1.0, 0.53), (1.4, 0.53)], boom, 16)
    ship.corner_clusters((5, 5.5, 2.4), (-5, 5.5, 2.4), 0.36, 10_000, RED)
    # This couple has no twin on the other side, which is why the corsair turns faster to port.
    for name, x, side, root in (("bow_kicker", 8, -1, 1.0), ("stern_kicker", -8, 1, 1.5)):
        ship.beveled(GOLD, (x, side * root, 0), (0.7, 0.45, 0.5), 0.15)
        ship.nozzle(name, (x, side * (root + 0.45), 0), (0, side, 0), 0.42, 25_000)
    ship.main_engine(-9, 1.5, 1.2e6)
    ship.port("nose", (12, 0, 0), (1, 0, 0), "probe", 0.8, 0.8)
    return ship.launch()


def courier() -> ShipModel:
    ship = Shipyard("courier", 20_000, (3.0e4, 3.6e5, 3.6e5))
    ship.lathe(WHITE, [(-1, 1.45), (2, 1.45), (4.5, 1.28), (6.5, 0.98)])
    ship.lathe(ORANGE, [(6.5, 0.98), (8.4, 0.62), (8.4, 0)])
    ship.lathe(NAVY, [(-1.5, 1.45), (-1, 1.45)])
    ship.lathe(PEARL, [(-5.2, 1.45), (-1.5, 1.45)])
    ship.lathe(SLATE, [(-6.4, 0), (-6.4, 1.0), (-5.2, 1.45)])
    ship.collide_lathe([(-6.4, 1.0), (-5.2, 1.45), (2, 1.45), (4.5, 1.28), (8.4, 0.62)])
    for arc in ((48, 74), (77, 103), (106, 132)):
        ship.lathe(GLASS, [(5.2, 1.2), (6.3, 1.035)], sides=64, arc=arc)
    for roll in range(0, 360, 90):
        ship.lathe(ORANGE, [(-1, 1.47), (2, 1.47), (4.5, 1.3)], sides=64, arc=(roll - 5, roll + 5))
        tank = rolled(roll) @ along(at=(0, 1.55, 0))
        ship.lathe(
            GOLD,
            [(-5.2, 0), (-5.05, 0.38), (-4.7, 0.58), (-1.9, 0.58), (-1.4, 0.38), (-1.1, 0)],
            tank,
            16,
            solid=True,
        )
        for x in (-4.3, -2.5):
            ship.lathe(COPPER, [(x, 0.6), (x + 0.2, 0.6)], tank, 16)
        frame = rolled(roll + 45)
        thickness = frame.rotation[:, 2] * 0.07
        for color, outline in (
            (NAVY, [(-5.2, 1.3), (-0.5, 1.3), (-4.6, 3.5), (-5.7, 3.5)]),
            (WHITE, [(2.6, 1.2), (5.6, 1.0), (4.7, 1.75), (4.1, 1.75)]),
        ):
            ship.plate(color, frame.place(np.array([(x, y, 0) for x, y in outline])), thickness, solid=True)
    ship.corner_clusters((4.5, 1.3, 1.3), (-5.4, 2.55, 2.55), 0.26, 20_000, ORANGE, solid=True)
    ship.main_engine(-6.3, 1.6, 2e6)
    ship.port("nose", (9, 0, 0), (1, 0, 0), "probe", 0.8, 0.6)
    return ship.launch()
