"""The instruments that are laid over the scene, as HTML for page.html's styles."""

import math
from collections.abc import Sequence
from html import escape

from sim3d.docking.conditions import Conditions, breaches
from sim3d.events import Event
from sim3d.render.snapshot import Docking, Figure
from sim3d.units import quantity

RETICLE = (
    '<svg class="reticle" viewBox="-80 -80 160 160"><circle r="36"/>'
    '<path d="M-80 0h68M80 0h-68M0 -80v68M0 80v-68"/></svg>'
)
_READINGS = {
    "closing_speed": ("Closing", "m/s", 3),
    "lateral_speed": ("Side speed", "m/s", 3),
    "lateral_offset": ("Offset", "m", 3),
    "pitch_yaw_deg": ("Pitch, yaw", "°", 2),
    "roll_deg": ("Roll", "°", 2),
    "pitch_yaw_rate_deg": ("Turn rate", "°/s", 2),
    "roll_rate_deg": ("Roll rate", "°/s", 2),
}
_EVENTS_SHOWN = 3
_MISHAPS = ("collision", "bounce", "latch_broke")


def instruments(
    ship: Figure | None, time: float, pace: str, events: Sequence[Event], notice: str = ""
) -> str:
    """The cards for one ship. `pace` tells how time runs, and `events` are those so far."""
    cards = [_card(ship.name if ship else "No ships", f"{time:.1f} s · {pace}", _state(ship) if ship else "")]
    if ship and ship.docking:
        docking = ship.docking
        heading = f"To {docking.target}.{docking.target_port}"
        cards.append(_card(heading, docking.stage, _docking(docking)))
    if rows := "".join(map(_event, events[-_EVENTS_SHOWN:])):
        cards.append(f"<section><table>{rows}</table></section>")
    if notice:
        cards.append(f'<section class="out">{escape(notice)}</section>')
    return f'<div class="cards">{"".join(cards)}</div>'


def _card(heading: str, aside: str, rows: str) -> str:
    title = f"<h1><span>{escape(heading)}</span><span>{escape(aside)}</span></h1>"
    return f"<section>{title}<table>{rows}</table></section>"


def _row(label: str, value: str, style: str = "", limit: str = "") -> str:
    last = f'<td class="limit">{limit}' if limit else ""
    return f'<tr><td>{label}<td class="{style}">{escape(value)}{last}'


def _state(ship: Figure) -> str:
    rows = [
        _row("Pilot", ship.stage.replace("_", " ") or "none"),
        _row("Speed", quantity(math.hypot(*ship.velocity), "m/s")),
        _row("Spin", f"{math.degrees(math.hypot(*ship.angular_velocity)):.2f} °/s"),
        _row("Thrust", quantity(sum(ship.thrusts.values()), "N")),
        _row("Power", quantity(ship.power_draw, "W")),
    ]
    if ship.damage:
        dead = sum(lost >= 1 for lost in ship.damage.values())
        rows.append(_row("Thrusters", f"{dead} out, {len(ship.damage) - dead} weak", "alarm"))
    return "".join(rows)


def _docking(docking: Docking) -> str:
    now, bounds = docking.conditions, docking.bounds
    outside = breaches(now, bounds)
    rows = [_row("Range", quantity(docking.range, "m"), limit="limit")]
    for name, (label, unit, digits) in _READINGS.items():
        place = Conditions._fields.index(name)
        limit = f"{bounds[0]:g} to {bounds[1]:g}" if name == "closing_speed" else f"{bounds[place]:g}"
        # The limits are for the moment of first contact, and say nothing after it.
        style = "" if docking.stage != "free" else "out" if outside >> place & 1 else "in"
        rows.append(_row(label, f"{now[place]:z.{digits}f} {unit}", style, limit))
    return "".join(rows)


def _event(event: Event) -> str:
    bad = event.kind in _MISHAPS or getattr(event, "exceeded", None)
    return _row(f"{event.time:.1f} s", event.kind.replace("_", " "), "alarm" if bad else "in")
