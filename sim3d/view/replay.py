"""A recording as one web page, which plays from disk."""

import json
from pathlib import Path

import msgspec

from sim3d.model.files import PathLike
from sim3d.recording.layout import is_replay_page
from sim3d.recording.reading import Recording
from sim3d.render.cameras import check_view
from sim3d.view import film
from sim3d.view.document import document
from sim3d.view.feed import Cursor, Feed
from sim3d.view.history import History
from sim3d.writing import Permission, whole_file

_LONGEST = 45.0
"""Seconds that a replay lasts, until the user chooses a speed."""
_PACE_RATE = 4
_DECIMALS = 6


def write_replay(
    recording: Recording,
    path: PathLike,
    *,
    camera: str = "tracking",
    ship: str | None = None,
    overwrite: bool = False,
) -> None:
    """Write a page that needs no server and no network. A flight of over 45 s starts out played faster."""
    with whole_file(Path(path), Permission(overwrite, is_replay_page)) as draft:
        publish_recording(feed := Feed(), recording, camera, ship)
        # The last digits of a number are noise to a person, and would treble the page's size.
        flight = json.loads(
            feed.update(Cursor()) or b"", parse_float=lambda text: round(float(text), _DECIMALS)
        )
        draft.write_text(document(msgspec.json.encode(flight)), encoding="utf-8")


def publish_recording(feed: Feed, recording: Recording, camera: str, ship: str | None) -> History:
    """Give the feed a whole flight."""
    check_view(camera)
    name, history = film.star_of(recording, ship), History(recording[0])
    for step, (snapshot, events) in enumerate(film.steps_and_events(recording), 1):
        history.add(snapshot, events, last=step == len(recording))
    pace = {"rate": _PACE_RATE, "times": film.frame_times(recording, _PACE_RATE, _LONGEST).tolist()}
    state = {"title": recording.title, "camera": camera, "ship": name, "dt": recording.dt, "pace": pace}
    feed.publish(history, recording[-1], state)
    return history
