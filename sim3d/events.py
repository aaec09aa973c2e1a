"""What a world reports as it runs."""

import math
import weakref
from collections import deque
from collections.abc import Iterable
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

    def __deepcopy__(self, _: object) -> "Event":
        """What has happened does not change, so copies of a long flight share it."""
        return self

    @property
    def mishap(self) -> str | None:
        """What went wrong, as scenarios and environments judge it: "limits" for a first contact outside
        them, "loads" for loads past theirs, or the `kind` of a collision, a bounce, a failed latch, a
        fall to the planet or a violation of an approach's rules."""
        if self.kind == "contact":
            return "limits" if self.exceeded else None
        if self.kind == "overload":
            return "loads"
        return (
            self.kind
            if self.kind in ("collision", "bounce", "latch_broke", "latch_refused", "planet", "violation")
            else None
        )


class EventLog(list[Event]):
    """All that has happened. A user may clear it, and its followers still hear of each event once."""

    def __init__(self, events: Iterable[Event] = ()) -> None:
        super().__init__(events)
        self._followers: weakref.WeakValueDictionary[int, deque[Event]] = weakref.WeakValueDictionary()

    def __reduce_ex__(self, _: object) -> tuple[Any, ...]:
        """A follower's queue lives on in a copy only if its holder is copied too."""
        return EventLog, (list(self),), list(self._followers.values())

    def __setstate__(self, queues: list[deque[Event]]) -> None:
        self._followers.update({id(news): news for news in queues})

    def restore(self, saved: "EventLog") -> None:
        """Take a copy's events and followers, and keep those that follow this log."""
        self[:] = saved
        self._followers.update(saved._followers)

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
