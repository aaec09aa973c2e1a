"""Checks that a ship's hull clears the stock station all the way down the approach to one of its ports."""

import math
from collections.abc import Iterable

import numpy as np

from sim3d.compiled import Array
from sim3d.docking.mechanism import mechanism_for
from sim3d.model.frames import Frame
from sim3d.model.loading import load_model
from sim3d.model.spec import ConvexPiece, PortSpec, ShipModel

STATION_PORTS = {0.16: "small", 0.8: "forward"}
"""The stock station's drogue for each diameter (m) of probe."""
_TILT = math.tan(math.radians(2))
_OFFSET = 0.1
"""The room that is left for an arrival that is out of line: half the standard's angle, and its offset (m)."""
_FACING = Frame(np.diag([-1.0, -1.0, 1.0]))


def port_frame(port: PortSpec) -> Frame:
    """The port's link in the body frame."""
    return Frame.from_quaternion(np.array(port.orientation), np.array(port.position))


def standoff_needed(ship: ShipModel, port: PortSpec) -> float:
    """How much farther out (m) a probe must stand for the ship to clear the station: 0 if it does already.

    The ship comes straight along the port's axis, so of two pieces that overlap as seen along it, the ship's
    must end short of the station's. Pieces count as their bounding boxes, which errs on the safe side.
    """
    station = load_model("station")
    target = next(each for each in station.ports if each.name == STATION_PORTS[port.diameter or 0.8])
    reach = mechanism_for(port).mating + mechanism_for(target).mating
    mated = Frame(origin=np.array([reach, 0.0, 0.0])) @ _FACING @ port_frame(target).inverse()
    own = _bounds((piece for part in ship.parts for piece in part.pieces), port_frame(port).inverse())
    needed = 0.0
    for low, high in _bounds((piece for part in station.parts for piece in part.pieces), mated):
        slack = _OFFSET + _TILT * np.abs([own[:, 0, 1:], own[:, 1, 1:]]).max(axis=(0, 2))[:, None]
        start, end = np.maximum(own[:, 0, 1:] - slack, low[1:]), np.minimum(own[:, 1, 1:] + slack, high[1:])
        radius = np.linalg.norm(np.maximum(np.abs(start), np.abs(end)), axis=1)
        overlaps = own[:, 1, 0] + _TILT * radius - low[0]
        needed = overlaps[(start <= end).all(axis=1)].max(initial=needed)
    return float(needed)


def _bounds(pieces: Iterable[ConvexPiece], frame: Frame) -> Array:
    """Each piece's lowest and highest coordinates (n x 2 x 3), once it is placed by `frame`."""
    placed = [(frame.place(piece.vertices), piece.radius) for piece in pieces]
    return np.array([[points.min(axis=0) - radius, points.max(axis=0) + radius] for points, radius in placed])
