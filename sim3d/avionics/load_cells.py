"""What a ship's docking mechanisms tell it of the loads that they put on it."""

from typing import TYPE_CHECKING

import numpy as np

from sim3d.compiled import Array
from sim3d.spatial import quat, to_matrix

if TYPE_CHECKING:
    from sim3d.docking.port import Port
    from sim3d.ship import Ship


class LoadCells:
    """Those of a ship, and of all that it carries. They read a head that is captured, and no loose one."""

    def __init__(self) -> None:
        self._samples_read: dict[Port, int] = {}

    def read(self, ship: "Ship") -> Array | None:
        """Call it after each step while any mechanism is at work. Returns the step's mean force, and its
        moment about the body frame's origin, in that frame (2 x 3); or None if they cannot be told."""
        ports = [port for member in (ship, *ship.docked_ships) for port in member.ports.values()]
        earlier = self._samples_read
        self._samples_read = {
            port: port.loads.totals["count"].item()
            for port in ports
            if port.loads and port.stage == "captured"
        }
        if any(port.stage == "contact" for port in ports) or any(
            port not in earlier or count < earlier[port] for port, count in self._samples_read.items()
        ):
            return None
        total = np.zeros((2, 3))
        for port, count in self._samples_read.items():
            total += _impulse(ship, port, slice(earlier[port], count))
        return total / ship.world.dt


def _impulse(ship: "Ship", port: "Port", span: slice) -> Array:
    assert port.engagement is not None
    target, samples = port.engagement.target, port.engagement.loads.samples[span]
    (point, orientation), body = target.flown_pose, ship.body[0]
    to_body = to_matrix(quat(body.orientation)).T
    turn = (1 if port is target else -1) * to_body @ to_matrix(orientation)
    linear, angular = (turn @ (samples["duration"] @ samples[name]) for name in ("force", "torque"))
    return np.array([linear, angular + np.cross(body.center + to_body @ (point - body.position), linear)])
