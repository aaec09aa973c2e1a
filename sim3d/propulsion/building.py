"""Rows made from a ship's description."""

import math
from collections.abc import Sequence

import numpy as np

from sim3d.compiled import Array, Rows
from sim3d.model.spec import ShipModel, TankSpec, ThrusterSpec
from sim3d.propulsion.rows import FAULTS, NO_TANK, Hardware

STANDARD_GRAVITY = 9.80665
SECONDS_PER_DAY = 86400.0
_ASSUMED_SPECIFIC_IMPULSE = 300.0
"""Seconds. It ranks a thruster that gives none of its own in allocation; no propellant is burned."""
_HULL_PROPELLANT = 0.5
"""Of the heaviest link."""
_LAGS_PER_RAMP = math.log(20.0)
"""A ramp's time is the time to 95% of the thrust."""
_SCATTER_LIMIT = 3.0
"""Standard deviations."""


def hardware_rows(specs: Sequence[ThrusterSpec], tanks: Sequence[str], rng: np.random.Generator) -> Rows:
    """Rows for these thrusters, with their scatter drawn from `rng`. They still need `refresh`."""
    rows = Hardware.rows(len(specs))
    if not specs:
        return rows
    rows["tank"] = [_tank_index(spec, tanks) for spec in specs]
    for name in ("position", "direction", "max_thrust", "min_on_time", "health"):
        rows[name] = [getattr(spec, name) for spec in specs]
    rows["main"] = [spec.role == "main" for spec in specs]
    rows["has_auxiliary"] = [spec.auxiliary for spec in specs]
    rows["auxiliary_health"] = 1.0
    rows["fault"] = [FAULTS.index(spec.fault) for spec in specs]
    rows["efficiency"] = [spec.efficiency or 0.0 for spec in specs]
    rows["exhaust_speed"] = [
        STANDARD_GRAVITY * (spec.specific_impulse or _ASSUMED_SPECIFIC_IMPULSE) for spec in specs
    ]
    rows["lag"] = [spec.ramp_time / _LAGS_PER_RAMP for spec in specs]
    rows["wear_stream"]["state"] = rng.integers(2**64, size=len(specs), dtype=np.uint64)

    errors = rng.standard_normal((len(specs), 4)).clip(-_SCATTER_LIMIT, _SCATTER_LIMIT)
    rows["gain"] = 1.0 + errors[:, 0] * [spec.thrust_scatter for spec in specs]
    angles = errors[:, 1:] * np.radians([[spec.alignment_scatter_deg] for spec in specs])
    rows["wrench"] = wrenches(rows["position"], _tilted(rows["direction"], angles))
    return rows


def wrenches(positions: Array, directions: Array) -> Array:
    """The force, and its moment about the origin, of one newton from each thruster (n x 6)."""
    return np.hstack([directions, np.cross(positions, directions)])


def fill_plant(plants: Rows, model: ShipModel) -> None:
    """Give a plant the model's power limit and neglect."""
    limit = model.settings.power_limit
    plants["power_limit"] = math.inf if limit is None else limit
    plants["health_loss_rate"] = model.settings.health_loss_per_day / SECONDS_PER_DAY


def hull_tank(model: ShipModel) -> TankSpec:
    """What thrusters with a specific impulse burn on a ship that has no tank: part of its own mass."""
    link = max((part.mass_properties for part in model.parts), key=lambda properties: properties.mass)
    return TankSpec(
        name="hull", position=tuple(link.center.tolist()), propellant=_HULL_PROPELLANT * link.mass
    )


def fill_tanks(plants: Rows, tanks: Sequence[TankSpec]) -> None:
    """Give a plant these tanks, full."""
    plants["tank_count"] = len(tanks)
    for i, tank in enumerate(tanks):
        plants["propellant"][:, i] = tank.propellant
        plants["tank_position"][:, i] = tank.position
        plants["tank_gyration"][:, i] = 0.4 * tank.radius**2


def _tilted(directions: Array, angles: Array) -> Array:
    """Each direction, turned by the part of its rotation vector that lies across it."""
    sideways = np.cross(angles, directions)
    tilt = np.linalg.norm(sideways, axis=1, keepdims=True)
    return np.asarray(directions * np.cos(tilt) + sideways * np.sinc(tilt / np.pi))


def _tank_index(spec: ThrusterSpec, tanks: Sequence[str]) -> int:
    if spec.specific_impulse is None:
        return NO_TANK
    return 0 if spec.tank is None else tanks.index(spec.tank)
