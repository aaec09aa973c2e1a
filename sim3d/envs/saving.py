"""Saved states: plain dictionaries of arrays, which pickle."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sim3d.compiled import Rows
from sim3d.envs.fleet import Fleet
from sim3d.errors import InputError
from sim3d.model.files import shown

FORMAT = 3
_ROWS = (
    *("firing", "supplies", "bodies", "targets", "episodes", "experts", "heads", "due", "states"),
    *("references", "memories", "term_values", "potentials"),
)
_GROWING = "waiting", "samples", "sensors", "seen"
"""Rows that `configure` may add or lengthen."""


def save_state(fleet: Fleet) -> dict[str, Any]:
    """All that the future of these environments depends on, with random streams and what was configured."""
    rows = {name: _copied(getattr(fleet, name)) for name in (*_ROWS, *_GROWING, "hardware")}
    settings, flags = fleet.settings, {"started": fleet.started, "seeded": fleet.seeded}
    configured = dict(settings.start) | {"weights": dict(settings.weights), "navigation": settings.navigation}
    return {"format": FORMAT, "of": _describe(fleet), "configured": configured, **flags, **rows}


def restore_state(fleet: Fleet, saved: Mapping[str, Any]) -> None:
    """Go back to a saved state. One of another kind of environment is an error that changes nothing."""
    check_state(fleet, saved)
    settings = fleet.settings.changed(saved["configured"])
    grown = {name: _copied(saved[name]) for name in _GROWING}
    fleet.replace_rows(**grown | {"seen": fleet.states if grown["sensors"] is None else grown["seen"]})
    fleet.take_settings(settings)
    if len(saved["hardware"]) > 1:
        fleet.stop_sharing_hardware()
    # Whoever has cached something by the thrusters' version must not meet the same number again.
    ahead = fleet.supplies["version"].max() + 1
    for name in (*_ROWS, "hardware"):
        if saved[name] is not None:
            getattr(fleet, name)[:] = saved[name]
    for versions in (fleet.supplies["version"], fleet.supplies["basis_version"], fleet.experts["version"]):
        versions += ahead - saved["supplies"]["version"].min()
    fleet.drive_versions[:] = -1
    fleet.started, fleet.seeded = saved["started"], saved["seeded"]


def check_state(fleet: Fleet, saved: Mapping[str, Any]) -> None:
    if not isinstance(saved, Mapping) or not isinstance(saved.get("format"), int):
        raise InputError(f"A saved state is what save_state() returns, not {shown(saved)}")
    if saved["format"] != FORMAT:
        age = "a newer" if saved["format"] > FORMAT else "an older"
        raise InputError(
            f"This state has format {saved['format']}, from {age} sim3d. This one reads {FORMAT}"
        )
    if saved.get("of") != _describe(fleet):
        raise InputError(f"This state is of {saved.get('of')}, not of {_describe(fleet)}")
    for name in (*_ROWS, "hardware"):
        if _form(saved.get(name)) != _form(getattr(fleet, name)):
            raise InputError(f"This state's {name!r} is missing, or is not as this environment has it")


def _form(rows: object) -> object:
    return (rows.dtype, rows.shape[1:]) if isinstance(rows, np.ndarray) else rows


def _copied(rows: Rows | None) -> Rows | None:
    if rows is None or rows.size == 0:
        return None if rows is None else rows.copy()
    # `copy` would leave stray memory in the padding between fields.
    return rows.view(np.uint8).copy().view(rows.dtype)


def _describe(fleet: Fleet) -> str:
    (settings, ship, target, _, port), count = fleet.scene, fleet.count
    goal = f" to {target.model.name}{f'.{port.name}' if port else ''}" if target else ""
    where = " in orbit" * bool(settings.orbit) + " on a table" * settings.planar
    return (
        f"{count} x {settings.task_name} by {ship.model.name} ({len(ship.thrusters)} thrusters)"
        f"{goal}{where}, at dt={settings.dt:g}"
    )
