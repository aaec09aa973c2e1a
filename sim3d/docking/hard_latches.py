"""Which closed latches break, under thrust, outside loads and blows."""

from collections.abc import Iterable, Mapping

from sim3d.collision.collider import Collider
from sim3d.compiled import Array
from sim3d.contact.touch import Touch
from sim3d.docking.engagement import Engagement
from sim3d.docking.latched_load import Blows, latched_load
from sim3d.docking.port import Port
from sim3d.docking.pulsed_thrust import PulsedThrust
from sim3d.dynamics.forces import OutsideForces


class HardLatches:
    """One world's closed latches. Each is tried through every blow and pulse, so `dt` decides nothing."""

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

    def add_blow(self, member: Collider, touch: Touch, sign: float, time: float, dt: float) -> None:
        """Hear of a touch on a stack's member. See `Blows.add`."""
        # All the touches of one short step act together.
        if self._untried is not None and self._untried != time + dt:
            self._try_at(self._untried)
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
            self._try_at(self._untried)
        self._try_at(time)
        broken, self._broken, self._untried = self._broken, {}, None
        return broken

    def try_each_part(self, forces: OutsideForces, time: float, dt: float) -> None:
        """Before the step from `time`: try the pulses and loads that end within it, at their full size."""
        ships = (ship for each in self.breakable for ship in (each.port.ship, *each.port.ship.docked_ships))
        thrusts = {ship.collider: PulsedThrust(ship, dt) for ship in dict.fromkeys(ships)}
        for start in forces.each_part(dt, (end for each in thrusts.values() for end in each.ends.tolist())):
            self._try_at(time + start, {member: each.over_mean(start) for member, each in thrusts.items()})

    def _try_at(self, time: float, pulses: Mapping[Collider, Array] | None = None) -> None:
        """Note those that the bodies' present loads break."""
        for engagement in self.breakable:
            if engagement.coupling.breaks(*latched_load(engagement.target, self._blows, time, pulses)):
                self._broken.setdefault(engagement, time)
