"""The units that a thruster table or an option can name. One that is not here is refused."""

import math
import re
import unicodedata

from sim3d.errors import UnknownNameError

_POUND = 0.45359237
_GRAVITY = 9.80665
LENGTHS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "km": 1000.0, "in": 0.0254, "ft": 0.3048, "um": 1e-6}
TIMES = {"s": 1.0, "ms": 0.001, "us": 1e-6, "min": 60.0}
FORCES = {"N": 1.0, "mN": 1e-3, "kN": 1e3, "MN": 1e6, "GN": 1e9, "uN": 1e-6, "kgf": _GRAVITY}
FORCES |= {"lbf": _POUND * _GRAVITY, "lb": _POUND * _GRAVITY, "klbf": 1e3 * _POUND * _GRAVITY}
MASSES = {"kg": 1.0, "g": 0.001, "t": 1000.0, "lb": _POUND, "lbm": _POUND}
DEGREES = {"deg": 1.0, "rad": math.degrees(1), "mrad": math.degrees(1e-3)}
SHARES = {"%": 0.01}

_NAMES = {"meter": "m", "metre": "m", "inch": "in", "inche": "in", '"': "in", "foot": "ft", "feet": "ft"}
_NAMES |= {"second": "s", "sec": "s", "minute": "min", "newton": "N", "gram": "g", "tonne": "t"}
_NAMES |= {"pound": "lb", "lb": "lb", "degree": "deg", "°": "deg", "radian": "rad", "percent": "%"}
_PREFIXES = {"": "", "micro": "u", "milli": "m", "centi": "c", "kilo": "k", "mega": "M"}
_SPELLED = {word + name: letter + unit for word, letter in _PREFIXES.items() for name, unit in _NAMES.items()}
_SPELLED |= {"msec": "ms", "usec": "us"}


def symbol(text: str, units: dict[str, float]) -> str | None:
    """Which of `units` the text spells, as a symbol or a word, if any."""
    text = unicodedata.normalize("NFKC", text).replace("\u03bc", "u").strip().rstrip(".")
    text = _SPELLED.get(text.lower(), _SPELLED.get(text.lower().removesuffix("s"), text))
    if text in units:
        return text
    # Case is forgiven unless it could be meant: "MM" and "KN" pass, and "Mm" and "mn" do not.
    alike = [unit for unit in units if unit.lower() == text.lower()]
    return alike[0] if len(alike) == 1 and not re.fullmatch("M[a-z]", text) else None


def factor(what: str, text: str, units: dict[str, float]) -> float:
    """The size of the unit that `text` spells, or an error that calls it `what`."""
    found = symbol(text, units)
    if found is None:
        raise UnknownNameError(what, text, units)
    return units[found]
