"""What the contact solver reports, and what it asks of the mechanisms between bodies."""

from dataclasses import dataclass
from typing import Any, Protocol

from sim3d.collision.collider import SurfaceId
from sim3d.spatial import Vec


@dataclass(slots=True)
class Touch:
    """All contact between two surfaces in one short step. Vectors are in the world frame."""

    surfaces: tuple[SurfaceId, SurfaceId]
    owners: tuple[Any, Any]
    point: Vec
    normal: Vec
    """Points from the second surface to the first."""
    force: Vec
    """N, on the first surface."""
    moment: Vec
    """N m, on the first surface, about `point`."""
    strength: float
    """The size of `force`."""
    depth: float


class ActiveMechanism(Protocol):
    """A mechanism between two colliders. It finds its first surface's contacts with the other collider."""

    @property
    def surfaces(self) -> tuple[SurfaceId, SurfaceId]: ...

    def step_length(self, contact_step: float, left: float) -> float:
        """The longest step (s) that it allows, with `left` seconds to go."""

    def act(self, time: float, dt: float) -> None:
        """Give the two bodies its impulse for the short step that starts at `time`."""

    def run(self, time: float, span: float, contact_step: float) -> None:
        """Act, and move the two bodies too, through `span` seconds in which nothing else can touch them."""

    def touches(self) -> list[Touch]:
        """The load that it now carries."""


class ContactListener(Protocol):
    """Knows what the surfaces are."""

    mechanisms: list[Any]
    """Every `ActiveMechanism` that is now at work between two colliders."""

    @property
    def needs_every_load(self) -> bool:
        """Whether it must hear of the mechanisms' loads at each short step."""

    def engage(self, first: SurfaceId, second: SurfaceId, time: float) -> bool:
        """Start a mechanism if two surfaces that have met are ports that match, and say whether they are."""

    def touched(self, touch: Touch, time: float, dt: float) -> None:
        """Hear of a touch in the short step that starts at `time`."""
