"""Holds a world to the wall clock, at a time warp, with pause and single steps."""

import math
import time

from sim3d.errors import positive

_MAX_LAG = 1.0
"""Seconds. A world that has fallen further behind does not hurry to catch up."""


class Clock:
    def __init__(self, speed: float) -> None:
        self.speed = math.inf if speed == math.inf else positive("speed", speed)
        self.paused = False
        self._steps_asked = 0
        self._due = time.monotonic()

    def pause(self, paused: bool = True) -> None:
        self.paused, self._steps_asked, self._due = paused, 0, time.monotonic()

    def step(self) -> None:
        """Pause, and let one more step through."""
        self.paused = True
        self._steps_asked += 1

    def set_speed(self, speed: float) -> None:
        self.speed, self._due = speed, time.monotonic()

    def note_step(self, dt: float) -> None:
        now = time.monotonic()
        self._due = (self._due if now - self._due < _MAX_LAG else now) + dt / self.speed

    def wait_left(self) -> float:
        """Seconds until the world may step. An answer of 0 while paused uses up one single step."""
        if not self.paused:
            return max(0.0, self._due - time.monotonic())
        if self._steps_asked:
            self._steps_asked -= 1
            return 0.0
        return math.inf
