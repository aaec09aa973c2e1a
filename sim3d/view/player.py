"""Serves a recording: the replay page, with every step however long the flight was."""

from collections.abc import Iterator

from sim3d.recording.reading import Recording
from sim3d.render.snapshot import Snapshot
from sim3d.view.feed import Feed
from sim3d.view.replay import publish_recording
from sim3d.view.server import DEFAULT_PORT, Server

_FIGURES_READ = 1200
"""Steps times ships, in answer to each request."""


def serve_recording(
    recording: Recording, *, camera: str = "tracking", ship: str | None = None, port: int = DEFAULT_PORT
) -> Server:
    """The page is at the server's `url` until it is closed."""
    reach = max(2, _FIGURES_READ // 2 // max(1, len(recording[0].figures)))

    def steps_near(time: float) -> Iterator[Snapshot]:
        step = recording.step_at(time)
        return recording.steps(range(max(0, step - reach), min(len(recording), step + reach + 1)))

    feed = Feed(steps_near)
    history = publish_recording(feed, recording, camera, ship)
    feed.amend(readable=history.thinned)
    return Server(port, feed, lambda page, action: None)
