"""The stock tasks, to read and to subclass. They use only what `sim3d.envs` offers to any task."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sim3d.envs.tasks.docking import CaptureTask as CaptureTask
    from sim3d.envs.tasks.docking import DockHardTask as DockHardTask
    from sim3d.envs.tasks.docking import DockTask as DockTask
    from sim3d.envs.tasks.inspection import InspectTask as InspectTask
    from sim3d.envs.tasks.pose import DetumbleTask as DetumbleTask
    from sim3d.envs.tasks.pose import WaypointTask as WaypointTask
    from sim3d.envs.tasks.rendezvous import RendezvousTask as RendezvousTask

_HOMES = {
    "DockTask": "docking",
    "CaptureTask": "docking",
    "DockHardTask": "docking",
    "DetumbleTask": "pose",
    "WaypointTask": "pose",
    "InspectTask": "inspection",
    "RendezvousTask": "rendezvous",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    """Each is imported when it is asked for, since two need libraries that are slow to load."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
