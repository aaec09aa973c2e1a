"""The forms that a port's settings take: a value for each axis, and tables of force. Each can be text too."""

import itertools
import math
from collections.abc import Mapping
from typing import Annotated, Any, TypeAlias

import numpy as np
from pydantic import PlainSerializer, PlainValidator

from sim3d.errors import InputError, UnknownNameError, number, positive

AXES = ("x", "y", "z", "roll", "pitch", "yaw")
MAX_TABLE_ROWS = 64

Table: TypeAlias = tuple[tuple[float, float], ...]
Tables: TypeAlias = tuple[tuple[str, Table], ...]
"""Pairs of an axis's name and its table, which unlike a dictionary can be hashed."""


def by_axis(setting: float | tuple[float, ...] | None) -> tuple[float | None, ...]:
    """Six values, with None for each axis that the setting leaves open."""
    return setting if isinstance(setting, tuple) else (setting, *[None] * 5)


def as_text(setting: tuple[float, ...] | Mapping[str, Table]) -> str:
    """Six numbers, or a port's dumped tables, as a model file holds them."""
    if isinstance(setting, Mapping):
        return "; ".join(f"{axis}: " + ", ".join(map(as_text, table)) for axis, table in setting.items())
    return " ".join(map(repr, setting))


def _listed(value: object) -> list[Any]:
    if isinstance(value, str):
        return [_parsed(word) for word in value.split()]
    if isinstance(value, np.ndarray):
        value = value.tolist()
    return list(value) if isinstance(value, list | tuple) else [value]


def _parsed(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        raise InputError(f"{word!r} is not a number. Put spaces between numbers") from None


def _one_or_six(values: list[float]) -> float | tuple[float, ...]:
    if len(values) not in (1, 6):
        raise InputError(f"give one number, for x, or six, for {', '.join(AXES)}; not {len(values)}")
    return values[0] if len(values) == 1 else tuple(values)


def _non_negative(value: object) -> float | tuple[float, ...]:
    return _one_or_six([number("a value", item, 0) for item in _listed(value)])


def _positive(value: object) -> float | tuple[float, ...]:
    return _one_or_six([positive("a value", item) for item in _listed(value)])


def _travels(value: object) -> float | tuple[float, ...]:
    travels = _positive(value)
    if isinstance(travels, tuple) and max(travels[3:]) > math.pi:
        raise InputError(f"angles are in radians, and at most pi, not {max(travels[3:]):g}")
    return travels


def _table(value: object) -> Table:
    rows = [_listed(row) for row in (value.split(",") if isinstance(value, str) else _listed(value))]
    if not 0 < len(rows) <= MAX_TABLE_ROWS or any(len(row) != 2 for row in rows):
        raise InputError(f"a table has 1 to {MAX_TABLE_ROWS} rows of two numbers: stroke or rate, then force")
    table = tuple((number("a table's entry", at), number("a table's force", force)) for at, force in rows)
    if any(later[0] <= earlier[0] for earlier, later in itertools.pairwise(table)):
        raise InputError("a table's first column must rise from row to row")
    if any(at * force < 0 or (at == 0 and force != 0) for at, force in table):
        raise InputError(
            "a table gives the force that resists, so it has the first column's sign, and is 0 at 0. "
            "For a preload, start with a row such as (1e-5, 500)"
        )
    if not any(at for at, _ in table):
        raise InputError("a table needs a row that is not at 0")
    return table


def _tables(value: object) -> Tables:
    if isinstance(value, str) and ":" in value:
        parts = [part.partition(":") for part in value.split(";") if part.strip()]
        value = tuple((axis.strip(), rows) for axis, _, rows in parts)
    if isinstance(value, Mapping):
        value = tuple(value.items())
    named = isinstance(value, tuple) and all(
        isinstance(p, tuple) and p and isinstance(p[0], str) for p in value
    )
    pairs: Any = value if named else (("x", value),)
    tables: dict[str, Table] = {}
    for axis, rows in pairs:
        if axis not in AXES:
            raise UnknownNameError("axis", axis, AXES)
        if axis in tables:
            raise InputError(f"there are two tables for {axis}")
        tables[axis] = _table(rows)
    return tuple(tables.items())


def _rate_tables(value: object) -> Tables:
    tables = _tables(value)
    for axis, table in tables:
        if any(later[1] < earlier[1] for earlier, later in itertools.pairwise(table)):
            raise InputError(f"a damper's force must not fall as its rate rises, as it does for {axis}")
    return tables


_OneOrSix: TypeAlias = float | tuple[float, ...]
_TablesInput: TypeAlias = list[tuple[float, float]] | dict[str, list[tuple[float, float]]]

NonNegativeByAxis = Annotated[_OneOrSix, PlainValidator(_non_negative, json_schema_input_type=_OneOrSix)]
PositiveByAxis = Annotated[_OneOrSix, PlainValidator(_positive, json_schema_input_type=_OneOrSix)]
TravelByAxis = Annotated[_OneOrSix, PlainValidator(_travels, json_schema_input_type=_OneOrSix)]
StrokeTables = Annotated[
    Tables, PlainValidator(_tables, json_schema_input_type=_TablesInput), PlainSerializer(lambda v: dict(v))
]
RateTables = Annotated[
    Tables,
    PlainValidator(_rate_tables, json_schema_input_type=_TablesInput),
    PlainSerializer(lambda v: dict(v)),
]
