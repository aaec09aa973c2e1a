"""Which of several docking pilots keeps still, where they would otherwise chase or dodge each other."""

from typing import TYPE_CHECKING, cast

from sim3d.controllers.planning.hulls import members_of
from sim3d.controllers.protocol import Vessel

if TYPE_CHECKING:
    from sim3d.controllers.pilots.port_pilot import PortPilot


def _docking_pilot(ship: Vessel) -> "PortPilot | None":
    pilot = ship.pilot
    return (
        cast("PortPilot", pilot) if hasattr(pilot, "is_passive") and pilot and pilot.failure is None else None
    )


def partner_to_wait_for(pilot: "PortPilot", ship: Vessel) -> "PortPilot | None":
    """The pilot that `ship` keeps still for: one that is flying its target to some other port, or one that is
    coming to it. In a ring of ships, each told to dock with the next, that is for one that is done, or else
    the heaviest."""
    ring = [(pilot, ship)]
    while ship not in (stack := members_of(ring[-1][0].target_port.ship)):
        found = [
            (other, each) for each in stack if (other := _docking_pilot(each)) and not other.port.docked_to
        ]
        if not found or found[0] in ring:
            break
        ring.append(found[0])
    else:
        ranks = [
            (each.done, ship.estimate.of(flown).stack["mass"].item(), flown.name) for each, flown in ring
        ]
        head = ranks.index(max(ranks))
        # The last in the ring comes to the head, and the others wait for that.
        return None if len(ring) == 1 or head == 1 else ring[head - 1][0]
    return ring[1][0] if len(ring) > 1 and not (ring[1][0].done or pilot.done) else None


def ahead_in_queue(pilot: "PortPilot", ship: Vessel) -> "PortPilot | None":
    """The pilot that is going for the same port and has it first: the nearer, unless one is already
    waiting."""
    for neighbor in ship.neighbors:
        other = _docking_pilot(neighbor) if neighbor.pilot is not None else None
        if other is None or other.target_port is not pilot.target_port or other.stop_at != 0:
            continue
        # A waiting ship that is in the other's way goes first.
        if other.done or other.is_passive or (pilot.is_passive and other.blocker is ship):
            continue
        if pilot.is_passive or (other.distance, neighbor.name) < (pilot.distance, ship.name):
            return other
    return None
