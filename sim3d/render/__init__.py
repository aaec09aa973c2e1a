"""Pictures of ships with no display, and the snapshots and cameras that the browser's view shares."""

from sim3d.render.cameras import Camera, chase_camera, free_camera, port_camera, tracking_camera
from sim3d.render.capture import figure_of, snapshot_of
from sim3d.render.renderer import Renderer
from sim3d.render.snapshot import Figure, Snapshot

__all__ = [
    "Camera",
    "Figure",
    "Renderer",
    "Snapshot",
    "chase_camera",
    "figure_of",
    "free_camera",
    "port_camera",
    "snapshot_of",
    "tracking_camera",
]
