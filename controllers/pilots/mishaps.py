"""Noticing a collision or a broken latch, so that neither can pass for success."""

from sim3d.controllers.navigation.estimate import Estimate
from sim3d.controllers.planning.hulls import members_of


class MishapWatch:
    """Watches one ship, and those that it carries, from the time that it is made."""

    def __init__(self, own: Estimate) -> None:
        self._own = own
        self._since, self._members = own.time, [own.of(ship) for ship in members_of(own.ship)]
        self.latch_broke = False
        """Whether the last news was of a latch, and not of a collision."""

    def news(self) -> str | None:
        """What has gone wrong since the last call, in a sentence, if anything."""
        own, since, members = self._own, self._since, self._members
        self._since = own.time
        if own.ship.docked_ships or len(members) > 1:
            self._members = [own.of(ship) for ship in members_of(own.ship)]
        for member in members:
            event = member.mishap
            if event is None or event.time < since:
                continue
            name = member.ship.name
            other, self.latch_broke = event.ships[event.ships[0] == name], event.kind != "collision"
            if not self.latch_broke:
                return f"{name!r} collided with {other!r} at {event.time:.1f} s"
            # A latch breaks at the end of a step, so one at the very start was before this watch.
            if event.time > since and event.kind == "latch_refused":
                return f"the ports of {name!r} and {other!r} jammed, and let go at {event.time:.1f} s"
            if event.time > since:
                return f"the latch between {name!r} and {other!r} broke at {event.time:.1f} s"
        return None
