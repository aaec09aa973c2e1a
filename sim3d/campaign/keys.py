"""Dotted keys, such as `ship.capsule.mass`, that name a value in a scenario's tables."""

import copy
import csv
import re
from collections.abc import Callable, Iterator
from typing import Any

from sim3d.errors import InputError, UnknownNameError
from sim3d.model.files import shown

Tables = dict[str, Any]

AXES = ("x", "y", "z")
_MODEL_KEY = re.compile(r"(^|\.)ship\.(.*\.)?model$")
_POLICY_KEY = re.compile(r"(^|\.)command\.(\d+\.)?policy$")
_MAX_KEY_LENGTH = 500
_MAX_STEPS = 16


def steps_of(key: str) -> list[str]:
    """The parts of a key. As in TOML, a part that holds a dot is in double quotes."""
    steps = (
        next(csv.reader([key], delimiter=".")) if key.isprintable() and len(key) <= _MAX_KEY_LENGTH else []
    )
    if not 0 < len(steps) <= _MAX_STEPS or not all(steps):
        raise InputError(f"{shown(key)} is not a key such as ship.capsule.mass")
    return steps


def quoted(step: str) -> str:
    """One part of a key, as it is written."""
    return '"' + step.replace('"', '""') + '"' if "." in step or '"' in step else step


def flattened(
    tables: Tables, is_leaf: Callable[[Tables], bool] = lambda table: not table, prefix: str = ""
) -> Iterator[tuple[str, Any]]:
    """Each value in nested tables, with its dotted key."""
    for name, value in tables.items():
        key = prefix + (quoted(name) if prefix else name)
        if isinstance(value, dict) and not is_leaf(value):
            yield from flattened(value, is_leaf, key + ".")
        else:
            yield key, value


def put(scenario: Tables, key: str, value: Any) -> None:
    """Set one value. A table is merged with the one that is there."""
    for full_key, leaf in flattened({key: value}):
        holder: Any = scenario
        *way, last = steps_of(full_key)
        try:
            for step in way:
                place = _place_in(holder, step)
                holder = holder.setdefault(place, {}) if isinstance(holder, dict) else holder[place]
            # A port's tables go by axis too, but are no vectors.
            if holder == {} and last in AXES and not way[-1].endswith("_table"):
                raise InputError(f"give all of {'.'.join(way)} first, in the scenario or under [set]")
            holder[_place_in(holder, last)] = copy.deepcopy(leaf)
        except InputError as error:
            raise InputError(f"{full_key}: {error}") from None


def with_files(value: Any, change: Callable[[str], Any], key: str = "") -> Any:
    """A copy of `value`, whose own dotted key is `key`, with `change` applied to each model and policy."""
    if isinstance(value, dict):
        return {inner: with_files(item, change, f"{key}.{inner}") for inner, item in value.items()}
    if isinstance(value, list):
        return [with_files(item, change, key) for item in value]
    is_file = isinstance(value, str) and (
        _MODEL_KEY.search(key) or (_POLICY_KEY.search(key) and is_policy(value))
    )
    return change(value) if is_file else value


def is_policy(file: str) -> bool:
    return file.lower().endswith(".onnx")


def _place_in(holder: Any, step: str) -> Any:
    """A list's entries go by their names, by x, y and z, or by their numbers from 1."""
    if isinstance(holder, dict):
        return step
    if not isinstance(holder, list):
        raise InputError(f"{shown(holder)} has no part {step!r}")
    places: dict[str, int] = {}
    for place, item in enumerate(holder):
        # A command's `name` is that of a maneuver or a part, and not its own.
        if isinstance(item, dict) and {"model", "name"} <= item.keys():
            places[str(item["name"])] = place
        elif len(holder) == len(AXES) and not isinstance(item, dict):
            places[AXES[place]] = place
    for place in range(len(holder)):
        places.setdefault(str(place + 1), place)
    if step not in places:
        raise UnknownNameError("entry", step, places)
    return places[step]
