"""How a ship's flight came out: docked, with its figures, or what went wrong."""

from msgspec import Struct

from sim3d.docking.conditions import Conditions
from sim3d.events import Event
from sim3d.render.snapshot import Figure, Snapshot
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
LOAD_UNITS = {"tension": "N", "compression": "N", "shear": "N", "bending": "N m", "torsion": "N m"}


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
        self._standing: dict[str, tuple[str, Result]] = {}
        """By ship: the kind of event that gave its result, and the result."""

    def of(self, event: Event, snapshot: Snapshot) -> Result | None:
        """The result that an event gives its ships, if any. `snapshot` is of the step that it ended."""
        try:
            result = self._judge(event, snapshot)
        except (AttributeError, TypeError, ValueError):
            # A user's own event may have one of our kinds, and other fields.
            return None
        if result is not None:
            self._standing |= dict.fromkeys(event.ships, (event.kind, result))
        return result

    def _judge(self, event: Event, snapshot: Snapshot) -> Result | None:
        standing = [self._standing[ship] for ship in event.ships if ship in self._standing]
        went_wrong = any(result.title and not result.good for _, result in standing)
        match event.kind:
            case "contact":
                self._contacts[event.ships] = event
                return Result() if any(kind == "bounce" for kind, _ in standing) else None
            case "collision":
                return self._crash(event)
            case "docked" | "bounce" | "latch_broke":
                return self._meeting(event, snapshot)
            case "pilot_failed" if not went_wrong:
                return Result("The pilot failed", False, f"{event.ships[0]}: {event.reason}")
            case "stage" if any(kind == "pilot_failed" for kind, _ in standing):
                return Result()
            case "undocked":
                return Result()
            case "end":
                return self._ending(event)
        return None

    def _crash(self, event: Event) -> Result | None:
        """The scrapes that follow an impact do not take its place."""
        speed = abs(event.speed)
        if all(speed <= self._impact_speeds.get(ship, -1.0) for ship in event.ships):
            return None
        self._impact_speeds |= dict.fromkeys(event.ships, speed)
        masses = [figure.mass if (figure := self._first.find(ship)) else 0.0 for ship in event.ships]
        (_, ship, part), (_, other, other_part) = sorted(zip(masses, event.ships, event.parts, strict=True))
        text = f"{ship} hit {other} at {quantity(speed, 'm/s')}"
        rows = [Row("Parts", f"{part}, {other_part}"), Row("Time", f"{event.time:.1f} s")]
        return Result("Crashed", False, text, rows)

    def _meeting(self, event: Event, snapshot: Snapshot) -> Result | None:
        crashed = any(ship in self._impact_speeds for ship in event.ships)
        if crashed and event.kind == "bounce":
            return None
        contact = self._contacts.get(event.ships)
        rows = (_condition_rows(contact) if contact else []) + _load_rows(event)
        rows.append(Row("Time", f"{event.time - self._first.time:.1f} s"))
        figures = [figure for ship in event.ships if (figure := snapshot.find(ship))]
        if visitor := min(figures, key=lambda figure: (not figure.docking, figure.mass), default=None):
            rows += _cost_rows(self._first.find(visitor.name), visitor)
        ports = " and ".join(f"{ship}.{port}" for ship, port in zip(event.ships, event.ports, strict=True))
        if event.kind != "docked":
            return Result("Not captured" if event.kind == "bounce" else "The latch broke", False, ports, rows)
        if crashed:
            return Result("Docked, after a collision", False, ports, rows)
        if any(row.exceeded for row in rows):
            return Result("Docked, outside the limits", False, ports, rows)
        return Result("Docked", True, ports, rows)

    def _ending(self, event: Event) -> Result | None:
        """A run's verdict is the result, unless one that agrees with it says more."""
        told = [result for _, result in self._standing.values() if result.title]
        if any(result.good == event.ok for result in told):
            return None
        return Result("Flight complete" if event.ok else "The flight failed", event.ok, event.reason)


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
