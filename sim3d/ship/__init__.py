"""A ship in a world, as users see it."""

from sim3d.ship.ship import Ship

__all__ = ["Ship"]
