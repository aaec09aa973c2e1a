"""What the contact solver reports, and what it asks of the mechanisms between bodies."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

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
    springs: float
    """How many of the deepest point's springs all the points add up to, were they all as stiff."""
    dampers: float
    """The same for damping. A shallow point counts fully only along the deepest's normal or the motion."""


class Spring(NamedTuple):
    """How two surfaces give, whatever the number of points at which they touch."""

    stiffness: float
    damping: float
    travel: float
    """The depth (m) at which they hit a hard stop."""


class ActiveMechanism(Protocol):
    """A mechanism at work between two surfaces."""

    @property
    def surfaces(self) -> tuple[SurfaceId, SurfaceId]: ...

    @property
    def holding(self) -> bool:
        """Whether it carries the load itself, so that its two surfaces do not collide."""

    @property
    def pace(self) -> float:
        """The longest step that it allows, in contact steps."""

    @property
    def touching_pace(self) -> float:
        """The same, while its surfaces touch."""

    def act(self, time: float, dt: float) -> None:
        """Do its work for the short step that starts at `time`."""


class ContactListener(Protocol):
    """Knows what the surfaces are."""

    mechanisms: list[Any]
    """Every `ActiveMechanism` that is now at work."""

    def spring(self, touch: Touch) -> Spring | None:
        """How these two surfaces give; None if they are hard."""

    def touched(self, touch: Touch, time: float, dt: float) -> None:
        """Hear of a touch, while the bodies are still as they were at `time`."""
