"""Events that show as a change between two snapshots: faults, damage, power cuts and pilot stages."""

from collections import defaultdict
from collections.abc import Iterator

from sim3d.events import Event
from sim3d.render.snapshot import Figure, Snapshot

_NOTABLE_CHANGE = 0.05
"""Of a thruster's rated thrust. Wear takes less at a time, and would crowd out all else."""
_TOLD_BY_PORTS = {"free", "contact", "capture", "captured", "docked", "latched"}
"""Stages that only repeat the world's own events."""


def end_event(time: float, ok: bool, reason: str) -> Event:
    """A run's verdict, as the last event on its timeline."""
    return Event(kind="end", time=time, ships=(), ok=ok, reason=reason)


class Changes:
    """Give it a flight's snapshots in order."""

    def __init__(self) -> None:
        self._last: dict[str, Figure] = {}
        self._stages: dict[str, str] = {}

    def events_in(self, snapshot: Snapshot) -> list[Event]:
        """What has changed since the last snapshot, or in the first, what differs from a sound, idle ship."""
        events = [
            Event(time=snapshot.time, ships=(figure.name,), **fields)
            for figure in snapshot.figures
            for fields in self._changes(self._last.get(figure.name), figure)
        ]
        self._last = {figure.name: figure for figure in snapshot.figures}
        return events

    def _changes(self, before: Figure | None, now: Figure) -> Iterator[dict[str, object]]:
        if before is None or (before.damage, before.equipment) != (now.damage, now.equipment):
            for (kind, state), names in _thruster_changes(before, now).items():
                yield {"kind": kind, "thrusters": names, "state": state}
            if (limit := _power_limit(now)) != _power_limit(before):
                yield {"kind": "power", "limit": limit}
        if now.failure:
            if before is None or before.failure != now.failure:
                self._stages.pop(now.name, None)
                yield {"kind": "pilot_failed", "reason": now.failure}
        elif now.stage and now.stage != self._stages.get(now.name):
            self._stages[now.name] = now.stage
            if now.stage not in _TOLD_BY_PORTS:
                yield {"kind": "stage", "stage": now.stage}


def _power_limit(figure: Figure | None) -> float | None:
    return figure.equipment.power_limit if figure and figure.equipment else None


def _thruster_changes(before: Figure | None, now: Figure) -> dict[tuple[str, str], list[str]]:
    """The names of the thrusters, by the kind of event and their new state."""
    old, new = _unsound(before) if before else {}, _unsound(now)
    found = defaultdict(list)
    for name in (nozzle.name for nozzle in now.look.outline.nozzles):
        (was_lost, old_fault), (lost, fault) = old.get(name, (0.0, "")), new.get(name, (0.0, ""))
        state = "out" if lost >= 1 else f"at {1 - lost:.0%} thrust"
        if fault and fault != old_fault:
            found["fault", fault.replace("_", " ")].append(name)
        elif lost - was_lost >= _NOTABLE_CHANGE or was_lost < lost == 1:
            found["damage", state].append(name)
        elif was_lost - lost >= _NOTABLE_CHANGE:
            found["repair", state].append(name)
    return found


def _unsound(figure: Figure) -> dict[str, tuple[float, str]]:
    """By name, since places change when a thruster is detached: the share of thrust lost, and the fault."""
    nozzles, faults = figure.look.outline.nozzles, figure.equipment.faults if figure.equipment else {}
    return {nozzles[place].name: (lost, faults.get(place, "")) for place, lost in figure.damage.items()}
