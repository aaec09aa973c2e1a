"""The thruster array and the pilots that command it."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sim3d.controllers.maneuver import Maneuver
    from sim3d.controllers.pilots.approach import Approach, MatchSpeed
    from sim3d.controllers.pilots.pose import Hold, HoldAttitude, Move, StopSpin, Turn
    from sim3d.controllers.pilots.push import Push
    from sim3d.controllers.pilots.rendezvous import Dock
    from sim3d.controllers.pilots.transfer import Transfer
    from sim3d.controllers.pilots.undock import Undock
    from sim3d.controllers.protocol import Pilot
    from sim3d.controllers.rules import Rules
    from sim3d.sensors.settings import Navigation

__all__ = [
    "Approach",
    "Dock",
    "Hold",
    "HoldAttitude",
    "Maneuver",
    "MatchSpeed",
    "Move",
    "Navigation",
    "Pilot",
    "Push",
    "Rules",
    "StopSpin",
    "Transfer",
    "Turn",
    "Undock",
]
_PILOT_MODULES = ("rendezvous", "pose", "approach", "push", "undock", "transfer")
_MODULES = (
    "sensors.settings",
    "controllers.protocol",
    "controllers.rules",
    "controllers.maneuver",
    *(f"controllers.pilots.{name}" for name in _PILOT_MODULES),
)


def __getattr__(name: str) -> Any:
    """Import a pilot when it is first asked for, so that the array alone stays quick to import."""
    for module in _MODULES if name in __all__ else ():
        if found := getattr(importlib.import_module(f"sim3d.{module}"), name, None):
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
