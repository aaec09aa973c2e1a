"""Seeing and flying: the browser's view and cockpit, replay pages and videos."""

from sim3d.view.replay import write_replay
from sim3d.view.video import write_video
from sim3d.view.viewer import Viewer

__all__ = ["Viewer", "write_replay", "write_video"]
