"""What a world reports as it runs."""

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


class Contact(NamedTuple):
    """The hardest touch between two surfaces in the last step."""

    ships: tuple[str, str]
    point: Vec
    """World frame (m)."""
    force: Vec
    """On the first ship, world frame (N). Between hulls it is impulse over step length, not a true load."""
    depth: float
