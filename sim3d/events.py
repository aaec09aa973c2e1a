"""What a world reports as it runs."""

import math
import weakref
from collections import deque
from types import SimpleNamespace
from typing import Any, NamedTuple

from sim3d.spatial import Vec


class Event(SimpleNamespace):
    """Something that happened at `time` (s) to the ships named in `ships`. Other fields depend on `kind`."""

    kind: str
    time: float
    ships: tuple[str, ...]

    def as_dict(self) -> dict[str, Any]:
        """All fields, as plain values that JSON can hold."""
        return dict(vars(self))


class EventLog(list[Event]):
    """All that has happened. A user may clear it, and its followers still hear of each event once."""

    def __init__(self) -> None:
        super().__init__()
        self._followers: weakref.WeakValueDictionary[int, deque[Event]] = weakref.WeakValueDictionary()

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy or a pickle is a plain list."""
        return list, (list(self),)

    def append(self, event: Event) -> None:
        super().append(event)
        for news in self._followers.values():
            news.append(event)

    def follow(self, since: float = -math.inf) -> deque[Event]:
        """A queue, for its holder to empty, of the events from time `since` and of all that are to come."""
        news = deque(event for event in self if event.time >= since)
        self._followers[id(news)] = news
        return news


class Contact(NamedTuple):
    """The hardest touch between two surfaces in the last step."""

    ships: tuple[str, str]
    point: Vec
    """World frame (m)."""
    force: Vec
    """On the first ship, world frame (N). Between hulls it is impulse over step length, not a true load."""
    depth: float
