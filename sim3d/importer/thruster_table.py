"""Reads a table of thrusters from CSV, as spreadsheets save it."""

import csv
import difflib
import io
import itertools
import re
import unicodedata
from dataclasses import dataclass
from typing import cast

from sim3d.errors import ModelError, UnknownNameError
from sim3d.model.files import PathLike, read_text, shown, validated
from sim3d.model.spec import MAX_THRUSTERS, ThrusterSpec

LENGTH_UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "km": 1000.0, "in": 0.0254, "ft": 0.3048}
_POSITION, _DIRECTION, _EXHAUST = (
    tuple(f"{start}{axis}" for axis in "xyz") for start in ("", "d", "exhaust_")
)
_FIELDS = [name for name in ThrusterSpec.model_fields if name not in ("position", "direction")]
_COLUMNS = [*_POSITION, *_DIRECTION, *_EXHAUST, *_FIELDS]
_WORDS = ("name", "pod", "role", "auxiliary", "tank", "fault")
_ALIASES = {"thrust": "max_thrust", "isp": "specific_impulse", "thruster": "name", "id": "name"}
_ALIASES |= {f"{word}_{axis}": axis for word in ("position", "pos") for axis in "xyz"}
_ALIASES |= {f"{word}_{axis}": f"d{axis}" for word in ("direction", "dir", "axis") for axis in "xyz"}
_SECONDS = {"s": 1.0, "ms": 0.001}
_UNITS = {
    **dict.fromkeys(_POSITION, LENGTH_UNITS),
    **dict.fromkeys(("min_on_time", "ramp_time", "specific_impulse"), _SECONDS),
    **{key: {"%": 0.01} for key in ("efficiency", "health", "thrust_scatter")},
    "max_thrust": {"N": 1.0, "mN": 1e-3, "kN": 1e3, "MN": 1e6, "GN": 1e9, "lbf": 4.4482216152605},
    "mass": {"kg": 1.0, "g": 0.001},
    "alignment_scatter_deg": {"deg": 1.0},
}
_UNIT_CELL = re.compile(r"^[(\[]?(-|[ckm]?m|in|ft|[mkMG]?N|lbf)[)\]]?$", re.MULTILINE)
_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum(me)?:?|gesamt:?", re.IGNORECASE)
_MAX_TITLE_ROWS = 50
_MAX_COLUMNS = 256
_GROUPED = r"[+-]?[1-9]\d{0,2}(?:MARK\d{3})+"

Row = tuple[int, list[str]]
"""A line number and its cells."""


@dataclass(frozen=True)
class _Column:
    key: str
    index: int
    factor: float


def read_thruster_table(path: PathLike) -> tuple[tuple[ThrusterSpec, ...], list[str]]:
    """The table's thrusters, and notes on whatever else it holds that was left out."""
    delimiter, (line, heading), rows = _split(path)
    if rows and not re.search(r"\d", "".join(rows[0][1])) and _UNIT_CELL.search("\n".join(rows[0][1])):
        units = itertools.zip_longest(heading, rows.pop(0)[1], fillvalue="")
        heading = [f"{name} ({unit.strip('([])')})" if name and unit else name for name, unit in units]
    columns, notes = _columns(f"{path}, line {line}", heading)
    entries = []
    for line, cells in rows:
        if any(cells[len(heading) :]):
            hint = " A number with a decimal comma must be in quotes." * (delimiter == ",")
            raise ModelError(f"{path}, line {line}: the row has more cells than the heading has.{hint}")
        entry = {column.key: cells[column.index] for column in columns if column.index < len(cells)}
        if cells == heading:
            continue
        placed = sum(bool(entry.get(key)) for key in _POSITION + _DIRECTION + _EXHAUST) > 1
        if placed and not _TOTAL.fullmatch(next(filter(None, cells))):
            entries.append((f"{path}, line {line}", {key: text for key, text in entry.items() if text}))
        else:
            notes.append(
                f"Line {line} of the table holds no thruster: {shown(' '.join(filter(None, cells)))}."
            )
    if not 0 < len(entries) <= MAX_THRUSTERS:
        raise ModelError(f"{path} has {len(entries)} thrusters, and a table must have 1 to {MAX_THRUSTERS}")
    numbers = [text for _, entry in entries for key, text in entry.items() if key not in _WORDS]
    mark, factors = _decimal_mark(numbers, delimiter), {column.key: column.factor for column in columns}
    thrusters: dict[str, ThrusterSpec] = {}
    for index, (place, entry) in enumerate(entries):
        thruster = _thruster(place, {"name": f"thruster_{index + 1}"} | entry, factors, mark)
        if thrusters.setdefault(thruster.name, thruster) is not thruster:
            raise ModelError(f"{place}: there is already a thruster named {thruster.name!r}")
    return tuple(thrusters.values()), notes


def _split(path: PathLike) -> tuple[str, Row, list[Row]]:
    """The delimiter, the heading and the rows below it. The heading is the row with most columns of ours."""
    text = read_text(path)
    lines = text.split("\n", _MAX_TITLE_ROWS)[:_MAX_TITLE_ROWS]
    score, start, delimiter = max(
        (sum(_key(cell)[0] in _COLUMNS for cell in line.split(mark, _MAX_COLUMNS)), -index, mark)
        for index, line in enumerate(lines)
        for mark in ",;\t|"
    )
    if score < 3:
        raise ModelError(
            f"{path} has no heading that names its columns, such as: name,x,y,z,dx,dy,dz,max_thrust"
        )
    reader = csv.reader(
        io.StringIO(text.split("\n", -start)[-1]), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    try:
        rows = [
            (reader.line_num - start, [" ".join(cell.split()) for cell in row])
            for row in reader
            if "".join(row).strip()
        ]
    except csv.Error as error:
        raise ModelError(f"{path}, line {reader.line_num - start}: this is not valid CSV: {error}") from None
    if len(rows[0][1]) > _MAX_COLUMNS or len(rows) > 2 * MAX_THRUSTERS:
        raise ModelError(f"{path} is over the limit of {MAX_THRUSTERS} thrusters and {_MAX_COLUMNS} columns")
    return delimiter, rows[0], rows[1:]


def _key(heading: str) -> tuple[str, str]:
    """A column's name as we spell it, and its unit: "Max thrust (kN)" is max_thrust in kN."""
    name, unit, *_ = *re.split(r"[(\[\])]", heading[:200]), ""
    key = "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
    key = {"d_x": "dx", "d_y": "dy", "d_z": "dz"}.get(key, key)
    return _ALIASES.get(key, key), unit.strip()


def _columns(place: str, heading: list[str]) -> tuple[list[_Column], list[str]]:
    columns: dict[str, _Column] = {}
    others = []
    for index, text in enumerate(heading):
        key, unit = _key(text)
        if key in columns:
            raise ModelError(f"{place}: there is more than one column for {key}")
        if key in _COLUMNS:
            units = {"": 1.0, "-": 1.0} | _UNITS.get(key, {})
            alike = [name for name in units if name.lower() == unit.lower()]
            if key in _UNITS and unit not in units and len(alike) != 1:
                raise ModelError(f"{place}: {UnknownNameError(f'unit of {key}', unit, _UNITS[key])}")
            columns[key] = _Column(key, index, units.get(alike[0] if len(alike) == 1 else unit, 1.0))
        elif close := difflib.get_close_matches(key, [*_COLUMNS, *_ALIASES], n=1, cutoff=0.75):
            raise ModelError(f"{place}: unknown column {shown(text)}. Did you mean {_key(close[0])[0]!r}?")
        elif text:
            others.append(text)
    exhaust = not columns.keys().isdisjoint(_EXHAUST)
    if exhaust and not columns.keys().isdisjoint(_DIRECTION):
        raise ModelError(f"{place}: give the direction of the force or that of the exhaust, not both")
    for key in (*_POSITION, *(_EXHAUST if exhaust else _DIRECTION), "max_thrust"):
        if key not in columns:
            raise ModelError(f"{place}: there is no column {key} among {shown(heading)}")
    return list(columns.values()), [f"These columns of the table are not used: {', '.join(others)}."] * bool(
        others
    )


def _decimal_mark(numbers: list[str], delimiter: str) -> str | None:
    """The mark that the table's numbers show to be its decimal one, or None if they do not settle it."""
    seen = set()
    for text in numbers:
        marks = re.findall(r"[.,]", text)
        if marks and not re.fullmatch(_GROUPED.replace("MARK", re.escape(marks[-1])), _plain(text)):
            seen.add(marks[-1])
    return seen.pop() if len(seen) == 1 else "." if delimiter == "," and not seen else None


def _plain(text: str) -> str:
    """A number with an ordinary minus sign, where accountants' is a pair of brackets, and no spaces."""
    text = re.sub(r"^\((.*)\)$", r"-\1", unicodedata.normalize("NFKC", text).replace("\u2212", "-"))
    return re.sub(r"(?<=\d)[\s'\u2019](?=\d{3})", "", text)


def _number(place: str, text: str, mark: str | None) -> float:
    plain = _plain(text)
    if mark is None and re.fullmatch(_GROUPED.replace("MARK", "[.,]"), plain):
        raise ModelError(
            f"{place}: {shown(text)} may be in thousands or have decimals. Add a 0 or drop the mark"
        )
    mark = mark or ("," if plain.rfind(",") > plain.rfind(".") else ".")
    whole, point, rest = plain.partition(mark)
    if re.fullmatch(_GROUPED.replace("MARK", "[.,]"), whole):
        whole = re.sub("[.,]", "", whole)
    plain = whole + "." * len(point) + rest
    if not re.fullmatch(r"[+-]?(\d++\.?\d*+|\.\d++)([eE][+-]?\d++)?%?", plain):
        raise ModelError(f"{place}: {shown(text)} is not a number")
    return float(plain.rstrip("%"))


def _thruster(place: str, entry: dict[str, str], factors: dict[str, float], mark: str | None) -> ThrusterSpec:
    fields: dict[str, object] = {}
    for key, text in entry.items():
        if any(unicodedata.category(letter) == "Cc" for letter in text):
            raise ModelError(f"{place}, {key}: {shown(text)} holds a control character")
        if key in _WORDS:
            fields[key] = text.lower() if key in ("role", "fault") else text
        else:
            factor = 0.01 if text.endswith("%") else factors[key]
            fields[key] = _number(f"{place}, {key}", text, mark) * factor
    pointing, sign = (_EXHAUST, -1) if _EXHAUST[0] in factors else (_DIRECTION, 1)
    for name, keys, scale in (("position", _POSITION, 1), ("direction", pointing, sign)):
        if empty := [key for key in keys if key not in fields]:
            raise ModelError(f"{place}, {empty[0]}: the cell is empty")
        fields[name] = [scale * cast(float, fields.pop(key)) for key in keys]
    return validated(ThrusterSpec, fields, place, ModelError)
