"""What is measured in each run, and what counts as a pass."""

import math
from collections.abc import Mapping
from typing import Any, Self

from pydantic import model_validator

from sim3d.campaign.spread import Number
from sim3d.docking.load_limits import LOAD_UNITS
from sim3d.errors import InputError, UnknownNameError
from sim3d.model.files import shown, validated
from sim3d.model.spec import Spec

FLAGS = ("ok", "captured", "docked", "within_limits", "hit_stop")
CONDITIONS = {
    "closing_speed": "m/s",
    "lateral_speed": "m/s",
    "lateral_offset": "m",
    "pitch_yaw_deg": "deg",
    "roll_deg": "deg",
    "pitch_yaw_rate_deg": "deg/s",
    "roll_rate_deg": "deg/s",
}
"""At first contact, with their units."""
QUANTITIES = {
    "peak_force": "N",
    "peak_axial_force": "N",
    "peak_lateral_force": "N",
    "peak_torque": "N m",
    "peak_penetration": "m",
    "stroke_to_hulls": "m",
    **{f"peak_{name}": unit for name, unit in LOAD_UNITS.items()},
    **{f"{name}_margin": "" for name in ("load", *LOAD_UNITS)},
    "impulse": "N s",
    "time_to_capture": "s",
    "time_to_latch": "s",
    "time": "s",
    "thruster_impulse": "N s",
    "bounces": "",
    "collisions": "",
    "faults_detected": "",
    "false_alarms": "",
    **CONDITIONS,
    "violations": "",
    "propellant_used": "kg",
    "delta_v": "m/s",
    "least_range": "m",
    "worst_corridor_deg": "deg",
    "least_miss": "m",
}
HEADINGS = ("run", "passed", "reason", "detail", "case", "pilot", "seed")
"""The table's other columns, besides the varied values."""


class Bounds(Spec):
    """The least and the most that pass."""

    min: Number | None = None
    max: Number | None = None

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("give min, max or both")
        if self.ends[0] > self.ends[1]:
            raise ValueError("min must not be above max")
        return self

    @property
    def ends(self) -> tuple[float, float]:
        return -math.inf if self.min is None else self.min, math.inf if self.max is None else self.max

    def __str__(self) -> str:
        words = {"at least": self.min, "at most": self.max}
        return " and ".join(f"{word} {end:g}" for word, end in words.items() if end is not None)


Criteria = dict[str, bool | Bounds]


def read_criteria(table: Mapping[str, Any], own_names: bool) -> Criteria:
    """The contents of `[pass]`. The scenario itself must succeed, unless `ok` is "any".

    With `own_names`, any other name is taken for one that the user's `measure` gives.
    """
    criteria: Criteria = {}
    for name, wanted in {"ok": True, **table}.items():
        if name in FLAGS:
            if isinstance(wanted, bool):
                criteria[name] = wanted
            elif wanted != "any":
                raise InputError(f'[pass] {name} must be true, false or "any", not {shown(wanted)}')
        elif name not in QUANTITIES and not own_names:
            unknown = UnknownNameError("key", name, [*FLAGS, *QUANTITIES])
            raise InputError(f"[pass]: {unknown}. For a measurement of your own, give its code with --code")
        elif name not in QUANTITIES and isinstance(wanted, bool):
            criteria[name] = wanted
        elif isinstance(wanted, dict):
            criteria[name] = validated(Bounds, wanted, f"[pass] {name}")
        else:
            raise InputError(f"[pass] {name} needs bounds, such as {{ max = 10 }}, not {shown(wanted)}")
    return criteria


def first_unmet(criteria: Criteria, measured: Mapping[str, Any]) -> tuple[str, str] | None:
    """The reason, which like failures share, and the detail. What was not measured is in no bounds."""
    for name, wanted in criteria.items():
        value = measured.get(name)
        if value is None:
            own = [given for given in measured if given not in (*FLAGS, *QUANTITIES, "history")]
            hint = "" if name in QUANTITIES else f". measure gave: {', '.join(own[:20]) or 'nothing'}"
            return f"no {name}", f"{name} must be {str(wanted).lower()}, and the run has none{hint}"
        if isinstance(wanted, bool):
            if bool(value) != wanted:
                return f"not {name}" if wanted else name, f"{name} must be {str(wanted).lower()}"
        elif not wanted.ends[0] <= value <= wanted.ends[1]:
            side = "low" if value < wanted.ends[0] else "high"
            return f"{name} too {side}", f"{name} is {value:g}, and must be {wanted}"
    return None
