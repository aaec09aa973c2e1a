"""The thruster array and the pilots that command it."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sim3d.controllers.approach import Approach, MatchSpeed
    from sim3d.controllers.dock import Dock
    from sim3d.controllers.maneuver import Maneuver
    from sim3d.controllers.navigation import Navigation
    from sim3d.controllers.protocol import Pilot
    from sim3d.controllers.push import Push
    from sim3d.controllers.simple import Hold, HoldAttitude, Move, StopSpin, Turn
    from sim3d.controllers.undock import Undock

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
    "StopSpin",
    "Turn",
    "Undock",
]
_MODULES = ("protocol", "dock", "simple", "approach", "maneuver", "push", "undock")


def __getattr__(name: str) -> Any:
    """Import a pilot when it is first asked for, so that the array alone stays quick to import."""
    for module in _MODULES if name in __all__ else ():
        if found := getattr(importlib.import_module(f"{__name__}.{module}"), name, None):
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
