"""Where to look from. Each camera sits on a rig that follows a ship, so it suits a ship of any size."""

import math
from numbers import Integral
from typing import NamedTuple

import numpy as np

from sim3d.compiled import Array
from sim3d.errors import InputError, UnknownNameError
from sim3d.render.snapshot import Figure, Snapshot
from sim3d.spatial import Vec, from_rpy, to_matrix

VIEWS = ("tracking", "chase", "free", "port")
MAX_SIDE = 4096
PORT_FOV = math.radians(55)
PORT_NEAR = 0.05
"""A port's camera sees nothing that is nearer than this share of the port's diameter."""


class Camera(NamedTuple):
    """A rig has an `origin` and `axes` (columns) in the world. `eye` and `aim` are in the rig (m)."""

    origin: Array
    axes: Array
    eye: Vec
    aim: Vec
    near: float
    fov: float = math.radians(46)
    """From the top of the picture to its bottom."""
    inside: str | None = None
    """The ship that carries the camera, which is not drawn."""

    @property
    def position(self) -> Array:
        """In the world frame."""
        return np.asarray(self.origin + self.axes @ self.eye)

    @property
    def view(self) -> Array:
        """The rows are the picture's right, its down and its forward direction, in the world frame."""
        forward, left, up = level_axes(np.subtract(self.aim, self.eye)).T
        return np.asarray(np.array([-left, -up, forward]) @ self.axes.T)


def chase_camera(ship: Figure) -> Camera:
    """From behind and above. It turns with the ship."""
    return _behind(ship, ship.rotation, (-3.3, 0.0, 1.45), (0.9, 0.0, 0.15))


def free_camera(ship: Figure) -> Camera:
    """From a fixed direction in the world, so that the ship's turns show."""
    return _behind(ship, np.eye(3), (-1.4, -2.2, 1.0), (0.0, 0.0, 0.0))


def tracking_camera(ship: Figure, target: Figure | None = None) -> Camera:
    """Past the ship's shoulder at its target, so that both are in the picture."""
    if target is None:
        return free_camera(ship)
    way = _point_of_interest(ship, target) - ship.position
    # From far off, look along the way. Close in, move round to the side, and at last in to the ports.
    near = 1.0 / (1.0 + (np.linalg.norm(way) / (5.0 * ship.look.radius)) ** 2)
    mated = 1.0 / (1.0 + (ship.docking.range / (0.25 * ship.look.radius)) ** 2) if ship.docking else 0.0
    swing, distance = math.radians(23 + 40 * near + 22 * mated), 3.3 - 0.7 * near - 0.7 * mated
    eye = -distance * math.cos(swing), -distance * math.sin(swing), 1.05 - 0.15 * near - 0.25 * mated
    return _behind(ship, level_axes(way), eye, (1.25 - 0.65 * near - 0.2 * mated, 0.0, 0.3 - 0.25 * near))


def port_camera(ship: Figure, port: str) -> Camera:
    """Along a port's axis, from where its mechanism is bolted on. The port's +z is up."""
    hatch = ship.look.ports[port]
    axes, size = ship.rotation @ to_matrix(hatch.orientation), hatch.diameter
    origin = ship.to_world(hatch.position)
    return Camera(origin, axes, (0.0, 0.0, 0.0), (size, 0.0, 0.0), PORT_NEAR * size, PORT_FOV, ship.name)


def check_sides(width: int, height: int) -> None:
    """Raise an error unless a picture can have this size."""
    if not all(isinstance(side, Integral) and 8 <= side <= MAX_SIDE for side in (width, height)):
        raise InputError(f"A picture's sides must be 8 to {MAX_SIDE} pixels, not {width!r} by {height!r}")


def check_view(view: str) -> None:
    """Raise an error unless `view` is one of `VIEWS`."""
    if view not in VIEWS:
        raise UnknownNameError("camera", view, VIEWS)


def camera_for(view: str, ship: Figure | None, snapshot: Snapshot) -> Camera:
    """One of `VIEWS` of `ship`, or of some other if it is gone. With no port, the port view is a chase."""
    ship = ship or lead_ship(snapshot)
    if ship is None:
        return Camera(np.zeros(3), np.eye(3), (-10.0, 0.0, 0.0), (0.0, 0.0, 0.0), 0.1)
    if view == "tracking":
        return tracking_camera(ship, _target_of(ship, snapshot))
    if view == "port" and (ports := ship.look.ports):
        in_use = ship.docking and ports.get(ship.docking.port)
        return port_camera(ship, in_use.name if in_use else next(iter(ports)))
    return free_camera(ship) if view == "free" else chase_camera(ship)


def _target_of(ship: Figure, snapshot: Snapshot) -> Figure | None:
    """The ship that this one is docking with, or else the nearest."""
    if ship.docking and (target := snapshot.find(ship.docking.target)):
        return target
    others = [figure for figure in snapshot.figures if figure is not ship]
    return min(others, key=lambda other: math.dist(other.position, ship.position), default=None)


def lead_ship(snapshot: Snapshot) -> Figure | None:
    """The ship most worth watching: one that is docking, piloted or firing, or else the lightest."""
    return min(
        snapshot.figures, key=lambda f: (not f.docking, not f.stage, not f.thrusts, f.mass), default=None
    )


def _point_of_interest(ship: Figure, target: Figure) -> Array:
    hatch = ship.docking and target.look.ports.get(ship.docking.target_port)
    return target.to_world(hatch.position if hatch else target.center_of_mass)


def _behind(ship: Figure, axes: Array, eye: Vec, aim: Vec) -> Camera:
    r = ship.look.radius
    scaled = ((r * x, r * y, r * z) for x, y, z in (eye, aim))
    return Camera(np.array(ship.position), axes, next(scaled), next(scaled), 0.05 * r)


def level_axes(forward: Array) -> Array:
    """Columns: x along `forward`, y level, and z as near to up as can be."""
    heading, climb = math.atan2(forward[1], forward[0]), math.atan2(forward[2], math.hypot(*forward[:2]))
    return to_matrix(from_rpy(0.0, -climb, heading))
