"""What a docking pilot can tell of two ports before it flies: where they are, and why they cannot meet."""

import math

import numpy as np

from sim3d.compiled import Rows
from sim3d.controllers.actuation.actuator import Actuator
from sim3d.controllers.guidance.corridor import Corridor
from sim3d.controllers.navigation.estimate import Estimate
from sim3d.controllers.navigation.model import relative_pose
from sim3d.controllers.planning.conflicts import Mover, first_conflict
from sim3d.controllers.planning.forecast import ORIENTATION, POSITION
from sim3d.controllers.planning.hulls import joint_shape, members_of, shape_without
from sim3d.controllers.protocol import DockingPort
from sim3d.spatial import IDENTITY, add, compose, quat, rotate, vec

_HOPELESS_RATE = 10.0
"""Times the contact limit. A ship whose deadband is a little over that may still find a calm moment."""


def port_frame(own: Estimate, port: DockingPort) -> Rows:
    """The frame of a port, on a ship or on one that it carries, in that ship's own body frame."""
    frame = port.frame.copy()
    if port.ship is not own.ship:
        offset, turn = relative_pose(own.of(port.ship).body[0], own.body[0])
        frame[0] = add(offset, rotate(turn, vec(frame[0].point))), compose(turn, quat(frame[0].orientation))
    return frame


def port_problem(own: Estimate, port: DockingPort, target_port: DockingPort) -> str | None:
    """Why the ports cannot meet at all, if so."""
    ship, target = own.ship, target_port.ship
    if not own.knows(target):
        return f"{target.name!r} is not in this world"
    if port.ship is not ship and port.ship not in ship.docked_ships:
        return f"{ship.name!r} is no longer carrying {port.ship.name!r}"
    for each in (port, target_port):
        if each.name not in each.ship.ports:
            return f"{each.ship.name!r} has lost its port {each.name!r}"
        if each.docked_to not in (None, port, target_port):
            return f"port {each.name!r} of {each.ship.name!r} is in use"
    if target in ship.docked_ships:
        return f"{target.name!r} is already docked to {ship.name!r}, by another port"
    return None


def unsteadiness(actuator: Actuator, corridor: Corridor) -> str | None:
    """Why it is not safe to come near a port, if the pulses that cancel a stuck thruster shake the ship."""
    speed, rate = actuator.limits.translation.deadband, actuator.limits.rotation.deadband
    if actuator.any_stuck_on and (
        speed > corridor.max_lateral_speed or rate > _HOPELESS_RATE * corridor.max_rate
    ):
        return (
            "with a thruster stuck on, the others' pulses are too coarse to dock: "
            f"they leave {speed:.2g} m/s and {math.degrees(rate):.2g} deg/s uncorrected. "
            "A step of at least two shortest pulses lets them be made exact"
        )
    return None


def misfit(
    own: Estimate, ports: tuple[DockingPort, DockingPort], corridors: Rows, span: tuple[float, float]
) -> str | None:
    """What the ship would hit of the target's stack, sliding along the corridor between two distances (m)."""
    (port, target_port), corridor, target = ports, corridors[0], own.of(ports[1].ship)
    sliding, still = np.zeros((2, 13)), np.zeros((2, 13))
    sliding[:, POSITION] = corridor.mated_position + np.outer(span, corridor.axis)
    sliding[:, ORIENTATION] = corridor.orientation
    still[:, POSITION] = target.stack["center"]
    members = members_of(own.ship)
    whole, bare = (
        Mover.of(joint_shape(own, members, left_out), own.stack, sliding) for left_out in (None, port)
    )
    for ship in members_of(target.ship):
        stack = own.of(ship).stack
        still[:, ORIENTATION] = (
            IDENTITY if ship is target.ship else relative_pose(stack[0], target.stack[0])[1]
        )
        # Only the two mechanisms may touch each other.
        pairs = (
            [(bare, ship.shape), (whole, shape_without(target_port))]
            if ship is target.ship
            else [(whole, ship.shape)]
        )
        for mover, shape in pairs:
            if (
                distance := first_conflict(np.array(span), mover, Mover.of(shape, stack, still), 0.0)
            ) < math.inf:
                return (
                    f"{own.ship.name!r} does not fit at port {target_port.name!r} of {target.ship.name!r}: "
                    f"it would hit {ship.name!r} {distance:.2g} m out"
                )
    return None
