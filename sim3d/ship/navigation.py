"""The choice between sensors and perfect knowledge."""

from typing import TYPE_CHECKING

from sim3d.controllers.navigation.estimate import Estimate
from sim3d.sensors.settings import Navigation

if TYPE_CHECKING:
    from sim3d.ship import Ship


def fit_navigation(ship: "Ship", navigation: Navigation | None) -> None:
    """Have a ship's pilots and its allocator go by these sensors or, with None, by the truth."""
    if navigation is None:
        ship.navigator, ship.estimate, ship.thrusters.stack = None, Estimate(ship), ship.world_stack
        ship.thrusters.believe(None)
    else:
        # Only a ship on sensors pays for importing the filters.
        from sim3d.avionics.navigator import Navigator

        previous, ship.navigator = ship.navigator, Navigator(ship, navigation)
        ship.estimate = ship.navigator.estimate
        ship.navigator.connect(previous)
    ship.world.ships.note_change(ship)
