"""What pages are told: the flight so far, the present step, and the state of the controls."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import msgspec

from sim3d.render.snapshot import Snapshot
from sim3d.view.assets import look_data
from sim3d.view.history import History


@dataclass
class Cursor:
    """How much one page has been told."""

    history: History | None = None
    version: int = -1
    edition: int = -1
    steps: int = 0
    marks: int = 0
    drifts: int = 0
    looks: int = 0
    wants: float | None = None
    """A time around which it has asked for every step."""


class Feed:
    """The world's thread publishes, and each page's thread takes updates. Hold `lock` to add to `history`.

    `steps_near(time)` reads steps that the history may have thinned out.
    """

    def __init__(self, steps_near: Callable[[float], Iterable[Snapshot]] = lambda time: ()) -> None:
        self.lock = threading.RLock()
        self.history: History | None = None
        self._steps_near = steps_near
        self._now = Snapshot(())
        self._state: dict[str, Any] = {}
        self._version = 0

    def publish(self, history: History, now: Snapshot, state: dict[str, Any] | None = None) -> None:
        """With no `state`, the last one stands."""
        with self.lock:
            news = history, now, state or self._state
            if news != (self.history, self._now, self._state):
                self.history, self._now, self._state = news
                self._version += 1

    def amend(self, **state: Any) -> None:
        """Change some of the state, until the next `publish`."""
        with self.lock:
            self._state = self._state | state
            self._version += 1

    def update(self, cursor: Cursor) -> bytes | None:
        """As JSON, what a page has not yet been told, if anything."""
        with self.lock:
            history = self.history
            if not (history and self._state) or (cursor.version == self._version and cursor.wants is None):
                return None
            update: dict[str, Any] = {"now": history.encode(self._now), "state": self._state}
            if cursor.history is not history:
                update["newFlight"], cursor.edition, cursor.looks = True, -1, 0
            if cursor.edition != history.edition:
                update["fromStart"], cursor.steps, cursor.marks, cursor.drifts = True, 0, 0, 0
            if cursor.wants is not None:
                update["detail"] = [history.encode(step) for step in self._steps_near(cursor.wants)]
            update["steps"] = [step.data for step in history.steps[cursor.steps :]]
            update["marks"] = history.marks[cursor.marks :]
            update["drifts"] = history.drifts[cursor.drifts :]
            looks = list(history.looks)[cursor.looks :]
            cursor.history, cursor.version, cursor.edition = history, self._version, history.edition
            cursor.steps, cursor.marks = len(history.steps), len(history.marks)
            cursor.drifts, cursor.looks, cursor.wants = len(history.drifts), len(history.looks), None
        # Meshes take a while to load, so the world is not kept waiting for them.
        return msgspec.json.encode(update | {"looks": [look_data(look) for look in looks]})
