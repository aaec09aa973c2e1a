"""A 3D spaceship simulator: thrusters, autopilots and docking by real contact."""

import importlib
from typing import TYPE_CHECKING, Any

from sim3d.errors import Sim3dError

if TYPE_CHECKING:
    from sim3d.docking.conditions import ContactLimits
    from sim3d.importer.importing import import_ship
    from sim3d.model.builder import ShipBuilder
    from sim3d.model.loading import load_model
    from sim3d.model.saving import save_model
    from sim3d.model.variation import vary
    from sim3d.ship import Ship
    from sim3d.world import World

__all__ = [
    "ContactLimits",
    "Ship",
    "ShipBuilder",
    "Sim3dError",
    "World",
    "import_ship",
    "load_model",
    "save_model",
    "vary",
]

_HOMES = {
    "ContactLimits": "docking.conditions",
    "Ship": "ship",
    "ShipBuilder": "model.builder",
    "World": "world",
    "import_ship": "importer.importing",
    "load_model": "model.loading",
    "save_model": "model.saving",
    "vary": "model.variation",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that a command which flies nothing starts quickly."""
    if name not in _HOMES:
        raise AttributeError(f"module 'sim3d' has no attribute {name!r}")
    value = globals()[name] = getattr(importlib.import_module(f"sim3d.{_HOMES[name]}"), name)
    return value
