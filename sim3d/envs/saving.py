"""Saved states: plain dictionaries of arrays, which pickle."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sim3d.compiled import Rows
from sim3d.envs.fleet import Fleet
from sim3d.errors import InputError
from sim3d.model.files import shown

FORMAT = 2
_FAULT_KINDS = "stuck_off", "stuck_on", "damaged"
_ROWS = ("firing", "plants", "bodies", "targets", "episodes", "experts", "heads", "due")


def save_state(fleet: Fleet) -> dict[str, Any]:
    """All that the future of these environments depends on, random streams and start ranges included."""
    rows = {name: _copied(getattr(fleet, name)) for name in (*_ROWS, "hardware")}
    flags = {"started": fleet.started, "seeded": fleet.seeded}
    return {"format": FORMAT, "of": _describe(fleet), "start": dict(fleet.settings.start), **flags, **rows}


def restore_state(fleet: Fleet, saved: Mapping[str, Any]) -> None:
    """Go back to a saved state. One of another kind of environment is an error that changes nothing."""
    check_state(fleet, saved)
    fleet.configure(saved["start"])
    if len(saved["hardware"]) > 1 or any(saved["episodes"]["faults"][kind].any() for kind in _FAULT_KINDS):
        fleet.stop_sharing_hardware()
    # Whoever has cached something by the thrusters' version must not meet the same number again.
    ahead = fleet.plants["version"].max() + 1
    for name in (*_ROWS, "hardware"):
        getattr(fleet, name)[:] = saved[name]
    for versions in (fleet.plants["version"], fleet.plants["basis_version"], fleet.experts["version"]):
        versions += ahead - saved["plants"]["version"].min()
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
        if getattr(saved.get(name), "dtype", None) != getattr(fleet, name).dtype:
            raise InputError(f"This state's {name!r} is missing, or is not as save_state() left it")


def _copied(rows: Rows) -> Rows:
    # `copy` would leave stray memory in the padding between fields.
    return rows.view(np.uint8).copy().view(rows.dtype)


def _describe(fleet: Fleet) -> str:
    ship, target, settings = fleet.ship, fleet.arena.target, fleet.settings
    goal = f" to {target.model.name}.{fleet.arena.target_port.name}" if target else ""
    return (
        f"{fleet.count} x {settings.task} by {ship.model.name} ({len(ship.thrusters)} thrusters){goal}, "
        f"at dt={settings.dt:g}"
    )
