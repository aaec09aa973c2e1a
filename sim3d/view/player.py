"""Plays a recording in the viewer, with every step, camera and plot."""

import time

from sim3d.recording.reading import Recording
from sim3d.view.film import star_of
from sim3d.view.screen import FRAME_SECONDS, Screen
from sim3d.view.server import DEFAULT_PORT

_FASTEST = 1000.0


class Player:
    """Serves the page at `screen.server.url`. Call `advance` over and over to keep it going."""

    def __init__(
        self,
        recording: Recording,
        *,
        camera: str = "tracking",
        ship: str | None = None,
        port: int = DEFAULT_PORT,
    ) -> None:
        name = star_of(recording, ship)
        self._recording, self.time = recording, recording.start
        self.screen = screen = Screen(recording.title, port, 1.0, camera)
        if name is not None:
            screen.choose_ship(name, [name])
        start, end = round(recording.start, 6), round(recording.end, 6)
        self._step = round(recording.dt, 6)
        self._timeline = screen.gui.add_slider(
            "Time (s)", start, max(end, start + self._step), self._step, start
        )
        screen.on(self._timeline.on_update, self._seek)
        screen.add_plots()
        self._drawn = time.monotonic()

    def advance(self) -> None:
        """Wait for the next frame, and draw it."""
        screen, recording = self.screen, self._recording
        screen.attend(FRAME_SECONDS)
        now = time.monotonic()
        elapsed, self._drawn = now - self._drawn, now
        if not screen.paused and self.time >= recording.end:
            self.time = recording.start
        elif screen.steps_asked or not screen.paused:
            gain = screen.steps_asked * self._step if screen.paused else elapsed * min(screen.speed, _FASTEST)
            self.time, screen.steps_asked = min(self.time + gain, recording.end), 0
            self._timeline.value = round(self.time, 6)
            screen.paused |= self.time >= recording.end
        screen.show(recording.at(self.time), recording.recent_events(self.time))

    def close(self) -> None:
        """Stop the server."""
        self.screen.server.close()

    def _seek(self) -> None:
        self.screen.pause()
        self.time = self._timeline.value
