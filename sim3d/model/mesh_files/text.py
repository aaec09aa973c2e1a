"""Words and numbers in the text formats. They are parsed an array at a time, as files have millions."""

import codecs
import re
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from trimesh.util import decode_text

from sim3d.model.files import shown
from sim3d.model.mesh_files.contents import Indices, MeshError

_UNITS = {
    rb"mm|millimet(?:er|re)s?": 1e-3,
    rb"cm|centimet(?:er|re)s?": 1e-2,
    rb"m|met(?:er|re)s?": 1.0,
    rb"km|kilomet(?:er|re)s?": 1e3,
    rb"in(?![ \t]+\w)|inch(?:es)?": 0.0254,
    rb"ft|foot|feet": 0.3048,
    rb"um|microns?|micromet(?:er|re)s?": 1e-6,
    rb"yd|yards?": 0.9144,
}
# A bare "unit" is as likely part of a name, as in "Control Unit M".
_BEFORE_UNIT = rb"\b(?:units|unit(?=[ \t]*[:=]|[ \t]+i[sn]\b))(?:[ \t:=]|are|is|in\b)+"
_OTHER_UNIT = re.compile(
    rb"(?i)\bunits[ \t]*[:=][ \t]*(?!none|unitless|unknown)([a-z]{2,})|\buses ([a-z]+) as units"
)


def plain_text(data: bytes) -> bytes:
    """UTF-8 with no byte-order mark, in which every line ends with a line feed."""
    text = data if data.isascii() and b"\0" not in data else decode_text(data).encode()
    return text.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").replace(b"\r", b"\n") + b"\n"


def numbers(text: bytes, kind: type = float, line: int | None = None) -> NDArray[Any]:
    """The floats or ints that white space separates. Some exporters write decimal commas."""
    if not text or text.isspace():
        return np.empty(0, kind)
    if kind is float and b"#" in text:
        text = re.sub(rb"(?i)1\.#(?:IND|[QS]NAN)\S*", b"nan", text)  # As older Windows programs print it.
    # numpy would join a lone sign to the next whole number.
    if kind is int and (b"-" in text or b"+" in text) and re.search(rb"[+-](?!\d)", text):
        raise _not_a_number(text, kind, line)
    try:
        # Older numpy only warns of a word that is not a number, and returns those before it.
        with warnings.catch_warnings(action="error"):
            return np.fromstring(text if b"." in text else text.replace(b",", b"."), kind, sep=" ")
    except (ValueError, DeprecationWarning):
        raise _not_a_number(text, kind, line) from None


def _not_a_number(text: bytes, kind: type, line: int | None) -> MeshError:
    mark = rb"\." if b"." in text else rb","
    number = rb"\d+" if kind is int else rb"(?:\d+%b?\d*|%b\d+)(?:e[+-]?\d+)?|nan|inf" % (mark, mark)
    found = re.search(rb"(?i)(?<!\S)(?![+-]?(?:%b)(?!\S))\S+" % number, text)
    word, place = (found[0], found.start()) if found else (text, 0)
    reason = f"{shown(word.decode(errors='replace'))} is not a {'whole ' * (kind is int)}number"
    return MeshError(reason, line and line + text.count(b"\n", 0, place))


def word_starts(text: bytes) -> Indices:
    """Where each word begins."""
    printing = np.frombuffer(text, np.uint8) > 32
    printing[1:] &= ~printing[:-1]
    return np.flatnonzero(printing)


def unit_in_comments(comments: bytes) -> float | None:
    """Meters to the unit in a remark such as "Units = mm" or "This file uses inches as units"."""
    for names, meters in _UNITS.items():
        if re.search(rb"(?i)%b(?:%b)\b|\b(?:%b) as units" % (_BEFORE_UNIT, names, names), comments):
            return meters
    if other := _OTHER_UNIT.search(comments):
        name = shown((other[1] or other[2]).decode())
        raise MeshError(f"its header gives the unit {name}, which is not known. Give --unit or --length")
    return None
