"""Gives a bare hull thrusters and a docking port."""

import dataclasses
import itertools

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import block_diag

from sim3d.compiled import Array
from sim3d.errors import ModelError, positive
from sim3d.importer.clearance import STATION_PORTS, port_frame, standoff_needed
from sim3d.meshes.sketch import GOLD, STEEL, Sketch, along, corner_name
from sim3d.model.files import validated
from sim3d.model.hulls import Hull
from sim3d.model.loading import ModelLike, load_model
from sim3d.model.spec import Part, PortSpec, ShipModel, ThrusterSpec, Visual

ACCELERATION = 0.1
_SMALL_HULL = 1.0
"""m. The larger probe would dwarf a hull that is shorter than this."""
_CORNERS = np.array(list(itertools.product((1, -1), repeat=3)))
_MOTIONS = np.vstack([np.eye(6), -np.eye(6)])
_LEAST_ASPECT = 0.1
_NOZZLE_SIZE = 0.008
_BOOM_SETBACK = 0.75 * _NOZZLE_SIZE
"""Of the hull's size, like the nozzle's. It is a little over half the diagonal of a boom's section."""


def add_thrusters(model: ModelLike, acceleration: float = ACCELERATION) -> ShipModel:
    """`model` with 24 equal thrusters, three at each of eight far corners of its hull.

    They give at least `acceleration` (m/s^2) along every body axis, and full control if any one fails.
    """
    ship = load_model(model)
    points = _hull_points(ship)
    middle, size = (points.max(axis=0) + points.min(axis=0)) / 2, np.ptp(points, axis=0).max()
    half = np.maximum(np.ptp(points, axis=0), _LEAST_ASPECT * size) / 2
    # The hull lies wholly behind each of these points, so no exhaust strikes it.
    roots = points[np.argmax((points - middle) / half @ _CORNERS.T, axis=0)]
    box = _behind_ports(ship, middle + _CORNERS * half, roots, 0.0)
    # The corners of a box always serve. Those of a skewed hull may not, and go out toward them on booms.
    for share in (0, 0.25, 0.5, 1):
        corners = roots + share * (box - roots)
        if share == 1 or _outlives_any_failure(_columns(corners, middle, half)):
            break
    columns = _columns(corners, ship.mass_properties.center, half)
    weakest = _greatest([columns], _MOTIONS[_MOTIONS[:, :3].any(axis=1)]).min()
    if weakest < 1e-3:
        raise ModelError(f"{ship.name!r} has no room for thrusters behind its ports. Give --thrusters")
    thrust = positive("acceleration", acceleration) * ship.mass_properties.mass / weakest
    # Rounded up to three figures, to read well.
    step = 10 ** (np.floor(np.log10(thrust)) - 2)
    thrust = float(f"{np.ceil(thrust / step - 1e-6) * step:.3g}")
    booms, thrusters = Sketch(), []
    starts, ends = (_behind_ports(ship, places, roots, _BOOM_SETBACK * size) for places in (roots, corners))
    for signs, corner, start, end in zip(_CORNERS, corners, starts, ends, strict=True):
        booms.beveled(GOLD, corner, (1.5 * _NOZZLE_SIZE * size,) * 3, 0.4 * _NOZZLE_SIZE * size)
        if np.linalg.norm(end - start) > _NOZZLE_SIZE * size:
            booms.strut(STEEL, start, end, _NOZZLE_SIZE * size / 2, solid=True)
        for letter, exhaust in zip("xyz", np.diag(signs), strict=True):
            mouth = corner + exhaust * 3.2 * _NOZZLE_SIZE * size
            fields = {"name": f"{corner_name(signs)}_{letter}", "position": mouth, "direction": -exhaust}
            thrusters.append(validated(ThrusterSpec, fields | {"max_thrust": thrust}, "thruster", ModelError))
    return with_thrusters(ship, tuple(thrusters), booms)


def _behind_ports(ship: ShipModel, places: Array, roots: Array, setback: float) -> Array:
    """`places`, drawn back to `setback` (m) behind each port, or behind their roots where those are ahead.

    So a boom reaches no farther along an approach than the hull does.
    """
    for frame in map(port_frame, ship.ports):
        axis = frame.rotation[:, 0]
        limits = np.maximum((roots - frame.origin) @ axis, 0) - setback
        places = places - np.outer(np.maximum((places - frame.origin) @ axis - limits, 0), axis)
    return places


def with_thrusters(ship: ShipModel, thrusters: tuple[ThrusterSpec, ...], sketch: Sketch) -> ShipModel:
    """`ship` with these thrusters as well, whose nozzles are added to `sketch` and drawn."""
    size = _NOZZLE_SIZE * np.ptp(_hull_points(ship), axis=0).max()
    for thruster in thrusters:
        direction = np.array(thruster.direction)
        sketch.bell(along(-direction, thruster.position + 1.7 * size * direction), size)
    parts = _with_links(ship, "nozzles", sketch, [thruster.name for thruster in thrusters])
    return dataclasses.replace(ship, parts=parts, thrusters=ship.thrusters + thrusters)


def add_port(model: ModelLike, diameter: float | None = None) -> ShipModel:
    """`model` with a probe called `nose` that faces +x, level with the foremost point of the hull.

    By default it fits the stock station: its `diameter` is 0.16 m for a hull under 1 m long, or else 0.8 m.
    If the hull would then touch the station, the probe stands out ahead of it on a longer mount.
    """
    ship = load_model(model)
    points, center = _hull_points(ship), ship.mass_properties.center
    front, size = points[:, 0].max(), np.ptp(points, axis=0).max()
    if diameter is None:
        diameter = min(STATION_PORTS) if round(size, 3) < _SMALL_HULL else max(STATION_PORTS)
    # In line with the center of mass if the hull is there to hold it, since a push then turns nothing.
    line = np.linspace([front, *center[1:]], [points[:, 0].min(), *center[1:]], 400)
    held = [
        line[Hull(piece.vertices).heights(line) <= piece.radius + size / 400]
        if len(piece.vertices) > 1
        else line[np.linalg.norm(line - piece.vertices, axis=1) <= piece.radius]
        for part in ship.parts
        for piece in part.pieces
    ]
    places = np.vstack([*held, points])
    base = places[np.argmin(front - places[:, 0] + 4 * np.linalg.norm((places - center)[:, 1:], axis=1))]
    fields = {"name": "nose", "position": (front, *base[1:]), "kind": "probe", "diameter": diameter}
    port = validated(PortSpec, fields, "port", ModelError)
    if diameter in STATION_PORTS and (standoff := standoff_needed(ship, port)):
        front += standoff + _BOOM_SETBACK * size
        port = port.model_copy(update={"position": (float(front), *port.position[1:])})
    room = np.abs([points.min(axis=0) - base, points.max(axis=0) - base])[:, 1:].min()
    radius = min(0.5 * diameter, max(room / 2, size / 100))
    back = max(base[0] - radius / 2, points[:, 0].min())
    tunnel = Sketch()
    profile = [(back, 0), (back, radius), (front, radius), (front, 0)]
    if front - base[0] > size / 100:
        tunnel.lathe(STEEL, profile, along(at=(0, *base[1:])), solid=True)
    return dataclasses.replace(
        ship, parts=_with_links(ship, "nose_mount", tunnel, ["nose"]), ports=(*ship.ports, port)
    )


def _hull_points(ship: ShipModel) -> Array:
    """The collision pieces' vertices, and points of each ball toward the axes and the corners."""
    outward = np.vstack([np.eye(3), -np.eye(3), _CORNERS / np.sqrt(3)])
    pieces = [piece for part in ship.parts for piece in part.pieces]
    points = [
        (p.vertices[:, None] + p.radius * outward).reshape(-1, 3) if p.radius else p.vertices for p in pieces
    ]
    if not points or not np.ptp(np.vstack(points)):
        raise ModelError(f"{ship.name!r} has no hull to put thrusters or a port on")
    return np.vstack(points)


def _with_links(ship: ShipModel, name: str, sketch: Sketch, mounts: list[str]) -> tuple[Part, ...]:
    """The ship's links, one that holds `sketch` and a bare one for each mount. Old names give way to new."""
    taken = {part.name for part in ship.parts} | {*mounts}

    def unused(wanted: str) -> str:
        while wanted in taken:
            wanted += "_link"
        taken.add(wanted)
        return wanted

    renamed = {part.name: unused(part.name) for part in ship.parts if part.name in mounts}
    parts = [
        dataclasses.replace(p, name=renamed.get(p.name, p.name), parent=renamed.get(p.parent or "", p.parent))
        for p in ship.parts
    ]
    if sketch.meshes:
        visuals = (Visual(sketch.drawing()),)
        parts.append(Part(unused(name), parts[0].name, pieces=tuple(sketch.pieces), visuals=visuals))
    return (*parts, *(Part(mount, parts[0].name) for mount in mounts))


def _columns(corners: Array, center: Array, half: Array) -> Array:
    """Each thruster's force and torque at unit thrust. Torques are in units of the box's lever arms."""
    directions = -np.vstack([np.diag(signs) for signs in _CORNERS])
    torques = np.cross(corners.repeat(3, axis=0) - center, directions) / (half.sum() - half)
    return np.hstack([directions, torques]).T


def _greatest(layouts: list[Array], motions: Array) -> Array:
    """The most of each pure motion that each layout gives. One large program is quicker than many small."""
    blocks = [np.column_stack([columns, -motion]) for columns in layouts for motion in motions]
    is_amount = np.concatenate([np.arange(block.shape[1]) == block.shape[1] - 1 for block in blocks])
    bounds = np.column_stack([np.zeros(len(is_amount)), np.where(is_amount, np.inf, 1.0)])
    solution = linprog(
        -1.0 * is_amount, A_eq=block_diag(blocks), b_eq=np.zeros(6 * len(blocks)), bounds=bounds
    )
    return np.asarray(solution.x[is_amount])


def _outlives_any_failure(columns: Array) -> bool:
    """Whether, with any one thruster dead, the rest give each pure motion at half of one's strength."""
    survivors = [np.delete(columns, dead, axis=1) for dead in range(columns.shape[1])]
    return bool(_greatest(survivors, _MOTIONS).min() >= 0.5)
