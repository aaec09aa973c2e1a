"""Reads a table of thrusters from CSV, as spreadsheets save it."""

import csv
import io
import re
import unicodedata
from pathlib import Path
from typing import cast

from sim3d.errors import ModelError
from sim3d.importer.table_columns import (
    COLUMNS,
    DIRECTION,
    EXHAUST,
    POSITION,
    UNITS,
    WORDS,
    check_for_units,
    name_and_units,
    read_columns,
)
from sim3d.importer.unit_table import symbol
from sim3d.model.files import PathLike, read_text, shown, validated
from sim3d.model.spec import MAX_THRUSTERS, ThrusterSpec

_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum(me)?:?|gesamt:?", re.IGNORECASE)
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
_MAX_TITLE_ROWS = 50
_MAX_COLUMNS = 256
_GROUPED = r"[+-]?[1-9]\d{0,2}(?:MARK\d{3})+"

Row = tuple[int, list[str]]
"""A line number and its cells."""


def read_thruster_table(path: PathLike) -> tuple[tuple[ThrusterSpec, ...], list[str]]:
    """The table's thrusters, and notes on whatever else it holds that was left out."""
    if Path(path).suffix.lower() in _WORKBOOKS:
        raise ModelError(f"{path} is a workbook. Save its sheet of thrusters as CSV in UTF-8")
    delimiter, titles, (line, heading), rows = _split(path)
    unit_row = rows.pop(0)[1] if rows and _is_unit_row(heading, rows[0][1]) else []
    columns, others = read_columns(f"{path}, line {line}", heading, unit_row)
    notes = [f"These columns of the table are not used: {', '.join(others)}."] if others else []
    for line, title in enumerate(titles, 1):
        check_for_units(f"{path}, line {line}", title, columns)
    entries = []
    for line, cells in rows:
        if any(cells[len(heading) :]):
            hint = " A number with a decimal comma must be in quotes." * (delimiter == ",")
            raise ModelError(f"{path}, line {line}: the row has more cells than the heading has.{hint}")
        entry = {column.key: cells[column.index] for column in columns if column.index < len(cells)}
        if cells in (heading, unit_row):
            continue
        placed = sum(bool(entry.get(key)) for key in POSITION + DIRECTION + EXHAUST) > 1
        if placed and not _TOTAL.fullmatch(next(filter(None, cells))):
            entries.append((f"{path}, line {line}", {key: text for key, text in entry.items() if text}))
        elif any(symbol(text.strip("([])"), UNITS[key]) for key, text in entry.items() if key in UNITS):
            raise ModelError(f"{path}, line {line}: a row of units must stand right below the heading")
        else:
            check_for_units(f"{path}, line {line}", " ; ".join(cells), columns)
            notes.append(
                f"Line {line} of the table holds no thruster: {shown(' '.join(filter(None, cells)))}."
            )
    if not 0 < len(entries) <= MAX_THRUSTERS:
        raise ModelError(f"{path} has {len(entries)} thrusters, and a table must have 1 to {MAX_THRUSTERS}")
    numbers = [text for _, entry in entries for key, text in entry.items() if key not in WORDS]
    mark, factors = (
        _decimal_mark(numbers, delimiter),
        {column.key: column.factor or 1.0 for column in columns},
    )
    thrusters: dict[str, ThrusterSpec] = {}
    for index, (place, entry) in enumerate(entries):
        thruster = _thruster(place, {"name": f"thruster_{index + 1}"} | entry, factors, mark)
        if thrusters.setdefault(thruster.name, thruster) is not thruster:
            raise ModelError(f"{place}: there is already a thruster named {thruster.name!r}")
    return tuple(thrusters.values()), notes


def _is_unit_row(heading: list[str], cells: list[str]) -> bool:
    """Whether the row has text where numbers belong, and no position.

    Text in the first cell alone is a caption, such as "Aft pod", unless it is a unit.
    """
    keys = [name_and_units(text)[0] for text in heading]
    filled = {key: text for key, text in zip(keys, cells, strict=False) if key in UNITS and text}
    if not filled or any(re.fullmatch(r"[^a-df-z]*\d[^a-df-z]*", filled.get(k, ""), re.I) for k in POSITION):
        return False
    return any(cells[1:]) or symbol(cells[0].strip("([])"), UNITS[keys[0]]) is not None


def _split(path: PathLike) -> tuple[str, list[str], Row, list[Row]]:
    """The delimiter, the title lines, the heading and the rows. The heading has the most columns of ours."""
    text = unicodedata.normalize("NFC", read_text(path))
    lines = text.split("\n", _MAX_TITLE_ROWS)[:_MAX_TITLE_ROWS]
    score, start, delimiter = max(
        (sum(name_and_units(cell)[0] in COLUMNS for cell in line.split(mark, _MAX_COLUMNS)), -index, mark)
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
    return delimiter, lines[:-start], rows[0], rows[1:]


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
        has_unit = re.fullmatch(r"[+-]?[\d.]+ ?[^\W\d]+", plain)
        hint = ". A unit goes in the heading, or in a row right below it" if has_unit else ""
        raise ModelError(f"{place}: {shown(text)} is not a number{hint}")
    return float(plain.rstrip("%"))


def _thruster(place: str, entry: dict[str, str], factors: dict[str, float], mark: str | None) -> ThrusterSpec:
    fields: dict[str, object] = {}
    for key, text in entry.items():
        if any(unicodedata.category(letter) == "Cc" for letter in text):
            raise ModelError(f"{place}, {key}: {shown(text)} holds a control character")
        if key in WORDS:
            fields[key] = text.lower() if key in ("role", "fault") else text
        else:
            if text.endswith("%") and "%" not in UNITS[key]:
                raise ModelError(
                    f"{place}, {key}: {shown(text)} is a percentage, which this column cannot be"
                )
            factor = 0.01 if text.endswith("%") else factors[key]
            fields[key] = _number(f"{place}, {key}", text, mark) * factor
    pointing, sign = (EXHAUST, -1) if EXHAUST[0] in factors else (DIRECTION, 1)
    for name, keys, scale in (("position", POSITION, 1), ("direction", pointing, sign)):
        if empty := [key for key in keys if key not in fields]:
            raise ModelError(f"{place}, {empty[0]}: the cell is empty")
        fields[name] = [scale * cast(float, fields.pop(key)) for key in keys]
    return validated(ThrusterSpec, fields, place, ModelError)
