"""How a ship's flight came out: docked, with its figures, or what went wrong."""

import numpy as np
from msgspec import Struct

from sim3d.compiled import Array
from sim3d.docking.conditions import Conditions
from sim3d.docking.load_limits import LOAD_UNITS
from sim3d.events import Event
from sim3d.render.snapshot import Figure, Snapshot
from sim3d.spatial import Vec
from sim3d.units import quantity
from sim3d.view.captions import spaced

READINGS = {
    "closing_speed": ("Closing speed", "m/s", 3),
    "lateral_speed": ("Lateral speed", "m/s", 3),
    "lateral_offset": ("Lateral offset", "m", 3),
    "pitch_yaw_deg": ("Pitch and yaw", "°", 2),
    "roll_deg": ("Roll", "°", 2),
    "pitch_yaw_rate_deg": ("Pitch, yaw rate", "°/s", 2),
    "roll_rate_deg": ("Roll rate", "°/s", 2),
}
"""The label, unit and decimals of each contact condition."""
_ENDINGS = {"bounce": "Not captured", "latch_broke": "The latch broke", "latch_refused": "Not latched"}


class Row(Struct):
    label: str
    value: str
    exceeded: bool = False
    autopilot: str = ""
    """The autopilot's value from the same start, beside that of a flight by hand."""


class Result(Struct):
    """It stands until the ship's next one. One with no title only ends the last."""

    title: str = ""
    good: bool = False
    text: str = ""
    rows: list[Row] = []


class Results:
    """Give it a flight's events in order. `first` is the flight's first snapshot."""

    def __init__(self, first: Snapshot) -> None:
        self._first = first
        self._contacts: dict[tuple[str, ...], Event] = {}
        self._impact_speeds: dict[str, float] = {}
        self._flaws: dict[str, str] = {}
        """By ship, what keeps its flight from being a plain success, in words that follow a title."""
        self._standing: dict[str, tuple[str, Result]] = {}
        """By ship: the kind of event that gave its result, and the result."""

    def of(self, event: Event, before: Snapshot, after: Snapshot) -> Result | None:
        """The result that an event gives its ships, if any. It lies in the step between these snapshots."""
        try:
            result = self._judge(event, before, after)
        except (AttributeError, TypeError, ValueError):
            # A user's own event may have one of our kinds, and other fields.
            return None
        if result is not None:
            self._standing |= dict.fromkeys(event.ships, (event.kind, result))
        return result

    def _judge(self, event: Event, before: Snapshot, after: Snapshot) -> Result | None:
        standing = [self._standing[ship] for ship in event.ships if ship in self._standing]
        went_wrong = any(result.title and not result.good for _, result in standing)
        match event.kind:
            case "contact":
                self._contacts[event.ships] = event
                return Result() if any(kind == "bounce" for kind, _ in standing) else None
            case "collision":
                self._flaws |= dict.fromkeys(event.ships, "after a collision")
                return self._crash(event, before)
            case "planet":
                return Result("Crashed", False, f"{event.ships[0]} reached the surface of {event.body}")
            case "violation":
                self._flaws.setdefault(event.ships[0], "against the rules")
            case "docked" | "bounce" | "latch_broke" | "latch_refused":
                return self._meeting(event, after)
            case "pilot_failed" if not went_wrong:
                return Result("The pilot failed", False, f"{event.ships[0]}: {event.reason}")
            case "stage" if any(kind == "pilot_failed" for kind, _ in standing):
                return Result()
            case "undocked":
                return Result()
            case "end":
                return self._ending(event)
        return None

    def _crash(self, event: Event, before: Snapshot) -> Result | None:
        """The scrapes that follow an impact do not take its place."""
        head_on = abs(event.speed)
        if all(head_on <= self._impact_speeds.get(ship, -1.0) for ship in event.ships):
            return None
        self._impact_speeds |= dict.fromkeys(event.ships, head_on)
        (ship, other), speed = event.ships, head_on
        if (first := before.find(ship)) and (second := before.find(other)):
            apart = _velocity_at(first, event.point) - _velocity_at(second, event.point)
            speed = max(head_on, float(np.linalg.norm(apart)))
            ship, other = (ship, other) if first.mass <= second.mass else (other, ship)
        rows = [Row("Into the surface", quantity(head_on, "m/s")), Row("Time", f"{event.time:.1f} s")]
        rows += [Row(f"Part of {name}", part) for name, part in zip(event.ships, event.parts, strict=True)]
        return Result("Crashed", False, f"{ship} hit {other} at {quantity(speed, 'm/s')}", rows)

    def _meeting(self, event: Event, snapshot: Snapshot) -> Result | None:
        if event.kind == "bounce" and any(ship in self._impact_speeds for ship in event.ships):
            return None
        contact = self._contacts.get(event.ships)
        rows = (_condition_rows(contact) if contact else []) + _load_rows(event)
        if event.hit_stop:
            rows.append(Row("Travel", "reached a stop"))
        rows.append(Row("Time", f"{event.time - self._first.time:.1f} s"))
        figures = [figure for ship in event.ships if (figure := snapshot.find(ship))]
        if visitor := min(figures, key=lambda figure: (not figure.docking, figure.mass), default=None):
            rows += _cost_rows(self._first.find(visitor.name), visitor)
        ports = " and ".join(f"{ship}.{port}" for ship, port in zip(event.ships, event.ports, strict=True))
        if event.kind != "docked":
            return Result(_ENDINGS[event.kind], False, ports, rows)
        flaws = [self._flaws[ship] for ship in event.ships if ship in self._flaws]
        flaws += ["outside the limits" for row in rows if row.exceeded]
        return Result(", ".join(["Docked", *flaws[:1]]), not flaws, ports, rows)

    def _ending(self, event: Event) -> Result | None:
        """A run's verdict is the result where no other says more. A pass never hides what went wrong."""
        told = [result for _, result in self._standing.values() if result.title]
        if any(event.ok or not result.good for result in told):
            return None
        if not event.ok:
            return Result("The flight failed", False, event.reason)
        if contact := next((contact for contact in self._contacts.values() if contact.exceeded), None):
            return Result("Met outside the limits", False, event.reason, _condition_rows(contact))
        flaws = list(self._flaws.values())[:1]
        return Result(", ".join(["Flight complete", *flaws]), not flaws, event.reason)


def _velocity_at(figure: Figure, point: Vec) -> Array:
    arm = np.subtract(point, figure.position)
    return np.asarray(figure.velocity + np.cross(figure.angular_velocity, arm))


def _condition_rows(contact: Event) -> list[Row]:
    values = Conditions(*(getattr(contact, name, 0.0) for name in Conditions._fields))._asdict()
    return [
        Row(label, f"{values[name]:z.{digits}f} {unit}", name in contact.exceeded)
        for name, (label, unit, digits) in READINGS.items()
    ]


def _load_rows(event: Event) -> list[Row]:
    if peaks := getattr(event, "peaks", None):
        exceeded = getattr(event, "exceeded", ())
        return [
            Row(spaced(name).capitalize(), quantity(peaks[name], unit), name in exceeded)
            for name, unit in LOAD_UNITS.items()
        ]
    return [
        Row("Peak force", quantity(event.peak_force, "N")),
        Row("Peak torque", quantity(event.peak_torque, "N m")),
    ]


def _cost_rows(start: Figure | None, end: Figure) -> list[Row]:
    rows = []
    if start and start.impulse is not None and end.impulse is not None:
        rows.append(Row("Impulse used", quantity(end.impulse - start.impulse, "N s")))
    if start and start.propellant is not None and end.propellant is not None:
        rows.append(Row("Propellant used", f"{start.propellant - end.propellant:.4g} kg"))
    return rows
