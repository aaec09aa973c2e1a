"""What each column of a thruster table holds, and in which unit."""

import difflib
import re
import unicodedata
from dataclasses import dataclass

from sim3d.errors import InputError, ModelError
from sim3d.importer.unit_table import DEGREES, FORCES, LENGTHS, MASSES, SHARES, TIMES, factor, symbol
from sim3d.model.files import shown
from sim3d.model.spec import ThrusterSpec

POSITION, DIRECTION, EXHAUST = (tuple(f"{start}{axis}" for axis in "xyz") for start in ("", "d", "exhaust_"))
_FIELDS = [name for name in ThrusterSpec.model_fields if name not in ("position", "direction")]
COLUMNS = [*POSITION, *DIRECTION, *EXHAUST, *_FIELDS]
WORDS = ("name", "pod", "role", "auxiliary", "tank", "fault")
UNITS = {
    **dict.fromkeys(POSITION + DIRECTION + EXHAUST, LENGTHS),
    **dict.fromkeys(("min_on_time", "ramp_time", "specific_impulse"), TIMES),
    **dict.fromkeys(("efficiency", "health", "thrust_scatter"), SHARES),
    "max_thrust": FORCES,
    "mass": MASSES,
    "alignment_scatter_deg": DEGREES,
}
_ALIASES = {"thrust": "max_thrust", "isp": "specific_impulse", "thruster": "name", "id": "name"}
_ALIASES |= {f"{word}_{axis}": axis for word in ("position", "pos") for axis in "xyz"}
_ALIASES |= {f"{word}_{axis}": f"d{axis}" for word in ("direction", "dir", "axis") for axis in "xyz"}
_ALIASES |= {f"d_{axis}": f"d{axis}" for axis in "xyz"} | {"alignment_scatter": "alignment_scatter_deg"}
_NO_UNIT = ("", "-", "--", "\u2013", "\u2014", "1", "n/a", "none", "unit", "unit vector", "unitless", "0-1")
_EVERYDAY_WORDS = ("in", "g", "t", "us", "um", "min", "%")
_UNIT_HINT = 'Give each unit in its heading, as in "x (mm)"'


@dataclass(frozen=True)
class Column:
    """`factor` turns its numbers into SI. It is None where the table names no unit."""

    key: str
    index: int
    factor: float | None


def name_and_units(heading: str) -> tuple[str, list[str]]:
    """A column's name as we spell it, and its units: "Max thrust (kN)" and "thrust_kN" are max_thrust, kN."""
    name, *units = _split_at_brackets(heading)
    units = list(filter(None, units))
    if _key(name) not in COLUMNS or name.endswith(("%", "°", '"')):
        split = re.fullmatch(r"(.+?)(?:[ _]in[ _]|[ _/,:-]+|(?=[%°\"]))([^ _,:-]+)", name)
        if split and _key(split[1]) in UNITS:
            return _key(split[1]), [split[2], *units]
    return _key(name), units


def read_columns(place: str, heading: list[str], unit_row: list[str]) -> tuple[list[Column], list[str]]:
    """The columns that are ours, and the headings of the others."""
    columns: dict[str, Column] = {}
    others = []
    plain = {_key(_split_at_brackets(text)[0]) for text in heading}
    for index, text in enumerate(heading):
        key, units = name_and_units(text)
        whole = _key(_split_at_brackets(text)[0])
        if {"unit", "units", "uom"} & set(whole.split("_")) and not whole.endswith(("cost", "price")):
            raise ModelError(f"{place}: the column {shown(text)} would be left out. {_UNIT_HINT}")
        # Beside "thrust", a column such as "thrust source" is the user's own.
        if key != whole and key in plain and not symbol(units[0], UNITS[key]):
            others.append(text)
        elif key in columns:
            raise ModelError(f"{place}: there is more than one column for {key}")
        elif key in COLUMNS:
            below = "".join(unit_row[index : index + 1]).strip("([]) \uff08\uff09")
            columns[key] = Column(key, index, _factor(place, key, units, below) if key in UNITS else None)
        elif close := difflib.get_close_matches(key, [*COLUMNS, *_ALIASES], n=1, cutoff=0.75):
            raise ModelError(f"{place}: unknown column {shown(text)}. Did you mean {_key(close[0])!r}?")
        elif text:
            others.append(text)
    exhaust = not columns.keys().isdisjoint(EXHAUST)
    if exhaust and not columns.keys().isdisjoint(DIRECTION):
        raise ModelError(f"{place}: give the direction of the force or that of the exhaust, not both")
    for key in (*POSITION, *(EXHAUST if exhaust else DIRECTION), "max_thrust"):
        if key not in columns:
            raise ModelError(f"{place}: there is no column {key} among {shown(heading)}")
    # "x (mm), y, z" could mean either.
    scaled = [key for key in POSITION if columns[key].factor not in (None, 1.0)]
    if scaled and (bare := [key for key in POSITION if columns[key].factor is None]):
        raise ModelError(f"{place}: {scaled[0]} has a unit, and {bare[0]} has none. {_UNIT_HINT}")
    return list(columns.values()), others


def check_for_units(place: str, text: str, columns: list[Column]) -> None:
    """Refuse a title or a remark, such as "All lengths in mm", that may be about a column with no unit."""
    bare = [c.key for c in columns if c.factor is None and c.key in UNITS.keys() - {*DIRECTION, *EXHAUST}]
    # In "a tug with 2 kN thrusters", the unit is that number's.
    for before, word in re.findall(r"(\d ?|[(\[]|units?\W*)?([^\W\d_]+|%)", text, re.IGNORECASE):
        if before[:1].isdigit() or (word.lower() in _EVERYDAY_WORDS and not before):
            continue
        for key in bare:
            if (unit := symbol(word, UNITS[key])) and UNITS[key][unit] != 1:
                raise ModelError(f"{place}: {shown(word)} may be the unit of {key}. {_UNIT_HINT}")


def _split_at_brackets(heading: str) -> list[str]:
    return [part.strip() for part in re.split(r"[(\[\])]", unicodedata.normalize("NFKC", heading[:200]))]


def _key(name: str) -> str:
    key = "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
    return _ALIASES.get(key, key)


def _factor(place: str, key: str, units: list[str], below: str) -> float | None:
    """What follows the heading's first unit can be a remark, as in "Thrust (kN) (vacuum)"."""
    remarks = [word for text in units[1:] for word in text.split() if symbol(word, UNITS[key])]
    named = [unit for unit in (*units[:1], *remarks, below) if unit.lower() not in _NO_UNIT]
    try:
        factors = {factor(f"unit of {key}", unit, UNITS[key]) for unit in named}
    except InputError as error:
        raise ModelError(f"{place}: {error}") from None
    if len(factors) > 1:
        raise ModelError(f"{place}: {key} is given in both {' and '.join(named)}")
    return factors.pop() if factors else None
