"""Flights written to disk as they happen, and read back."""

from sim3d.recording.reading import Recording
from sim3d.recording.recorder import Recorder

__all__ = ["Recorder", "Recording"]
