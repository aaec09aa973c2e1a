"""The stock tasks, to read and to subclass. They use only what `sim3d.envs` offers to any task."""

from sim3d.envs.tasks.docking import CaptureTask, DockHardTask, DockTask
from sim3d.envs.tasks.inspection import InspectTask
from sim3d.envs.tasks.pose import DetumbleTask, WaypointTask
from sim3d.envs.tasks.rendezvous import RendezvousTask
from sim3d.errors import Named

__all__ = [
    "CaptureTask",
    "DetumbleTask",
    "DockHardTask",
    "DockTask",
    "InspectTask",
    "RendezvousTask",
    "WaypointTask",
]

STOCK = Named("task", {name.removesuffix("Task").lower(): globals()[name] for name in __all__})
