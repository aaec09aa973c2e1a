"""Which closed latches break, under thrust, outside loads and blows."""

from collections.abc import Iterable

from sim3d.collision.collider import Collider
from sim3d.compiled import Array
from sim3d.contact.touch import Touch
from sim3d.docking.engagement import Engagement
from sim3d.docking.latched_load import Blows, latched_load
from sim3d.docking.port import Port


class HardLatches:
    """One world's closed latches. Each is tried after every short step of a blow, so `dt` decides nothing."""

    def __init__(self) -> None:
        self.breakable: list[Engagement] = []
        self._blows = Blows()
        self._untried: float | None = None
        """When the latest blow ended, until the latches have been tried against it."""
        self._broken: dict[Engagement, float] = {}

    def close(self, engagement: Engagement) -> None:
        if engagement.coupling.breakable:
            self.breakable.append(engagement)

    def open(self, engagement: Engagement) -> None:
        self.breakable = [other for other in self.breakable if other is not engagement]

    def strike(self, member: Collider, touch: Touch, sign: float, time: float, dt: float) -> None:
        """Hear of a touch on a stack's member. See `Blows.add`."""
        # All the touches of one short step act together.
        if self._untried is not None and self._untried != time + dt:
            self.try_at(self._untried)
        self._blows.add(member, touch, sign, time, dt)
        self._untried = time + dt

    def forget_blows(self, members: Iterable[Collider]) -> None:
        """For the members of a stack that comes apart."""
        self._blows.forget(members)

    def load_on(self, port: Port, time: float) -> tuple[Array, Array]:
        """See `latched_load`."""
        return latched_load(port, self._blows, time)

    def take_broken(self, time: float) -> dict[Engagement, float]:
        """Those that broke in the control step that ends at `time`, and when."""
        if self._untried is not None:
            self.try_at(self._untried)
        self.try_at(time)
        broken, self._broken, self._untried = self._broken, {}, None
        return broken

    def try_at(self, time: float) -> None:
        """Note those that the bodies' present loads break."""
        for engagement in self.breakable:
            if engagement.coupling.breaks(*self.load_on(engagement.target, time)):
                self._broken.setdefault(engagement, time)
