"""The rules of an approach, and the zones that they lay out round a target."""

import math
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field, Strict, ValidationError, field_validator

from sim3d.compiled import rule
from sim3d.errors import InputError
from sim3d.model.files import describe
from sim3d.model.spec import Spec
from sim3d.spatial import Vec

if TYPE_CHECKING:
    from sim3d.controllers.protocol import Vessel

DEFAULT_CORRIDOR_DEG = 10.0
MAX_PASSIVE_SAFETY = 7 * 86_400.0
TIP = 2.0
"""Meters from the target's port, within which the contact limits take over from the speed limit."""
SPEED_SHARE = 0.85
"""Of the speed limit, what a pilot flies at."""
_ROOM_ROUND_HULLS = 1.25
_ENTRY, _LENGTH = 1.5, 1.35
"""The corridor is entered this many of the sphere's radii out, and reaches this many times as far."""

_Length = Annotated[float, Strict(), Field(ge=0, le=1e5)]
_Speed = Annotated[float, Strict(), Field(gt=0, le=1e4)]
_Wait = Annotated[float, Strict(), Field(ge=0, le=1e7)]


class Rules(Spec):
    """How a target may be approached. Ranges are from port to port (m).

    `keep_out` is the radius of a sphere round the target's center of mass, which is entered only through the
    corridor: a cone of half angle `corridor_deg` about its port's axis. `speed_limit` is a closing speed
    (m/s) for the whole corridor, or pairs of range and speed. Each of `holds` is a range at which to stop
    until `resume`, or a range and the seconds to wait. Outside the corridor, a ship with no more thrust must
    stay out of the sphere for `passive_safety` seconds.
    """

    keep_out: _Length = 0.0
    corridor_deg: Annotated[float, Strict(), Field(ge=1, le=80)] | None = None
    speed_limit: (
        _Speed | Annotated[tuple[tuple[_Length, _Speed], ...], Field(min_length=1, max_length=100)] | None
    ) = None
    holds: Annotated[tuple[_Length | tuple[_Length, _Wait], ...], Field(max_length=100)] = ()
    passive_safety: Annotated[float, Strict(), Field(gt=0, le=MAX_PASSIVE_SAFETY)] | None = None

    def __init__(
        self,
        keep_out: float = 0.0,
        corridor_deg: float | None = None,
        speed_limit: Any = None,
        holds: Any = (),
        passive_safety: float | None = None,
        **unknown: Any,
    ) -> None:
        given: dict[str, Any] = {
            "keep_out": keep_out,
            "corridor_deg": corridor_deg,
            "speed_limit": speed_limit,
            "holds": holds,
            "passive_safety": passive_safety,
        }
        try:
            super().__init__(**given, **unknown)
        except ValidationError as error:
            raise InputError(describe(error, Rules, "rules")) from None

    @field_validator("speed_limit", "holds", mode="wrap")
    @classmethod
    def _in_plain_words(cls, value: Any, check: Any, info: Any) -> Any:
        try:
            return check(value)
        except ValidationError:
            forms = {
                "speed_limit": "a speed above 0, or pairs of range and speed, such as [[10, 0.1], [200, 1]]",
                "holds": "a list of up to 100 ranges, or pairs of range and seconds, such as [[250, 60], 30]",
            }
            raise ValueError(f"must be {forms[info.field_name]}") from None

    @field_validator("holds")
    @classmethod
    def _clear_of_the_port(cls, holds: tuple[Any, ...]) -> tuple[Any, ...]:
        if any(np.ravel(hold)[0] < TIP for hold in holds):
            raise ValueError(f"a hold must be at least {TIP:g} m from the port")
        return holds

    def __deepcopy__(self, _: object = None) -> "Rules":
        return self


class Zones(NamedTuple):
    """Some rules, as they lie round one target for one ship. Lengths are in meters."""

    radius: float
    """Of the sphere. With no `keep_out`, it just holds the two hulls."""
    clear_radius: float
    """The same, but never less than the hulls need."""
    half_angle: float
    """Radians."""
    entry: float
    """The range at which a pilot joins the corridor."""
    length: float
    ranges: tuple[float, ...]
    """Rising, with the `speeds` allowed there. There is no limit beyond the last."""
    speeds: tuple[float, ...]
    holds: tuple[tuple[float, float], ...]
    """Falling ranges, and the seconds to wait: infinity until `resume`."""

    def speed_at(self, distance: float) -> float:
        """The closing speed that is allowed at this range."""
        return float(np.interp(distance, self.ranges, self.speeds, right=math.inf))


def zones_of(rules: Rules, ship: "Vessel", target: "Vessel") -> Zones:
    """Lay out the rules for a ship and its target, each with all that is docked to it."""
    hulls = _ROOM_ROUND_HULLS * sum(
        each.shape.radius for one in (ship, target) for each in (one, *one.docked_ships)
    )
    holds = sorted(
        ((hold, math.inf) if isinstance(hold, float | int) else hold for hold in rules.holds), reverse=True
    )
    clear_radius = max(rules.keep_out, hulls)
    entry = max([_ENTRY * clear_radius, *(hold[0] for hold in holds)])
    limit = rules.speed_limit
    table = (
        sorted(limit)
        if isinstance(limit, tuple)
        else [(_LENGTH * entry, limit) if limit else (0.0, math.inf)]
    )
    ranges, speeds = zip(*table, strict=True)
    half_angle = math.radians(rules.corridor_deg or DEFAULT_CORRIDOR_DEG)
    return Zones(
        rules.keep_out or hulls,
        clear_radius,
        half_angle,
        entry,
        _LENGTH * entry,
        ranges,
        speeds,
        tuple(holds),
    )


@rule
def is_in_corridor(place: Vec, slope: float, mouth: float, length: float) -> bool:
    """Whether a port at `place`, in the axes of the target's, is in a cone of this `slope` and `length`.

    Near its tip the cone is as wide as the contact limits allow: `mouth`.
    """
    return math.hypot(place[1], place[2]) <= max(slope * place[0], mouth) and -TIP < place[0] < length


def checked_rules(rules: object) -> Rules | None:
    if not isinstance(rules, Rules | None):
        raise InputError(f"rules must be a Rules, such as Rules(keep_out=200), not {rules!r}")
    return rules
