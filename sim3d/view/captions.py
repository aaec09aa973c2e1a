"""An event in a few words, for pages and videos. A kind that is not known here is told by its fields."""

from typing import Literal

from sim3d.events import Event
from sim3d.units import quantity

Tone = Literal["good", "plain", "bad"]

_GOOD = {"contact", "capture", "docked", "repair"}
_BAD = {
    *("collision", "planet", "bounce", "latch_broke", "latch_refused", "violation"),
    *("fault", "fault_detected", "damage", "pilot_failed"),
}
_AT_PORTS = {"contact", "capture", "docked", "undocked", "bounce", "latch_broke", "latch_refused"}
_MOST_NAMES = 3
_MOST_FIELDS = 4


def tone_of(event: Event) -> Tone:
    if event.kind in _BAD or getattr(event, "exceeded", None) or getattr(event, "ok", None) is False:
        return "bad"
    return "good" if event.kind in _GOOD else "plain"


def caption_of(event: Event) -> str:
    kind = spaced(event.kind)
    match event.as_dict():
        case {"kind": "stage", "stage": str(stage)}:
            return f"pilot: {spaced(stage)}"
        case {"kind": "power", "limit": float() | None as limit}:
            return "power limit lifted" if limit is None else f"power limited to {quantity(limit, 'W')}"
        case {"thrusters": [*names], "state": state}:
            listed = ", ".join(map(str, names)) if len(names) <= _MOST_NAMES else f"{len(names)} thrusters"
            return f"{kind}: {listed} {state}"
        case {"kind": "fault_detected", "thruster": str(thruster), "fault": str(fault)}:
            return f"{kind}: {thruster} is {spaced(fault)}"
        case {"kind": "collision", "ships": [first, second], "speed": float(speed)}:
            return f"collision of {first} and {second}, {quantity(abs(speed), 'm/s')} into the surface"
        case {"reason": str(reason)}:
            return f"{kind}: {reason}"
        case {"exceeded": [_, *_] as names}:
            return f"{kind}, outside the limits: {', '.join(spaced(str(name)) for name in names)}"
        case {"ports": _} if event.kind in _AT_PORTS:
            return kind
        case fields:
            told = [
                f"{spaced(name)} {value:.4g}" if isinstance(value, float) else f"{spaced(name)} {value}"
                for name, value in fields.items()
                if name not in ("kind", "time") and isinstance(value, str | int | float)
            ]
            return f"{kind}: {', '.join(told[:_MOST_FIELDS])}" if told else kind


def spaced(name: str) -> str:
    """A name from the code, as words."""
    return name.removesuffix("_deg").replace("_", " ")
