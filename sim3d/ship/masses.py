"""Changes to what a ship is made of: cargo, and the loss of parts. `Ship` says what the values mean."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from sim3d.collision.collider import Collider
from sim3d.dynamics.body import mass_properties, set_mass_properties
from sim3d.errors import InputError, number, positive, vector
from sim3d.hull import build_shape
from sim3d.model.mass import MassProperties, combined

if TYPE_CHECKING:
    from sim3d.ship import Ship


def add_cargo(ship: "Ship", name: str, mass: float, position: ArrayLike, radius: float) -> None:
    if name in ship.cargo:
        raise InputError(f"{ship.name} already carries cargo named {name!r}")
    mass, radius = positive("The cargo's mass", mass), number("The cargo's radius", radius, 0)
    load = MassProperties(mass, vector("The cargo's position", position), 0.4 * mass * radius**2 * np.eye(3))
    _set_mass(ship, _mass_with(ship, [load], 1, f"cargo {name!r}"))
    ship.cargo[name] = load


def drop_cargo(ship: "Ship", name: str) -> None:
    _set_mass(ship, _mass_with(ship, [ship.cargo[name]], -1, f"cargo {name!r}"))
    del ship.cargo[name]


def lose_part(ship: "Ship", name: str) -> None:
    lost = [ship.parts[name]]
    if lost[0].parent is None:
        raise InputError(f"{name!r} is the root link of {ship.name}, which cannot be lost")
    for part in lost:
        lost += [child for child in ship.parts.values() if child.parent == part.name]
    losses = [part.mass_properties for part in lost]
    _mass_with(ship, losses, -1, f"part {name!r}")
    ship.world.contact_manager.disengage([ship.ports[part.name] for part in lost if part.name in ship.ports])
    for part in lost:
        del ship.parts[part.name]
        ship.ports.pop(part.name, None)
        if part.name in ship.thrusters:
            ship.thrusters.detach(part.name)
        if part.name in ship.tanks:
            ship.tanks[part.name].propellant = 0.0
    _set_mass(ship, _mass_with(ship, losses, -1, f"part {name!r}"))
    shape = build_shape(ship.parts.values(), [port.spec for port in ship.ports.values()], ship.model.settings)
    ship.world.contact_manager.replace_collider(
        ship, Collider(ship.name, ship.body, shape, (ship, *ship.ports.values()))
    )


def _mass_with(ship: "Ship", changes: list[MassProperties], sign: int, what: str) -> MassProperties:
    signed = [MassProperties(sign * c.mass, c.center, sign * c.inertia) for c in changes]
    before = mass_properties(ship.body)
    result = combined([before, *signed])
    moments = np.linalg.eigvalsh(result.inertia)
    if result.mass < 1e-9 * before.mass or moments[0] < 1e-12 * max(moments[2], np.trace(before.inertia)):
        raise InputError(f"{ship.name} would be left with no mass or no inertia to speak of, by {what}")
    return result


def _set_mass(ship: "Ship", properties: MassProperties) -> None:
    set_mass_properties(ship.body, properties)
    if ship.member_of:
        ship.member_of.sum_mass()
    for member in (ship, *ship.docked_ships):
        member.refresh()
