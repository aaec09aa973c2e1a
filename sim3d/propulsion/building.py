"""Rows made from a ship's description."""

import math
from collections.abc import Sequence

import numpy as np

from sim3d.compiled import Array, Rows, rule
from sim3d.model.spec import ShipModel, TankSpec, ThrusterSpec
from sim3d.propulsion.rows import FAULTS, NO_TANK, Hardware
from sim3d.spatial import add_scaled, cross, dot, from_rotation_vector, put, quat, rotate, scale, vec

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

    rows["gain"], rows["wrench"] = 1.0, wrenches(rows["position"], rows["direction"])
    errors, deviations = rng.standard_normal((len(specs), 4)), scatters_of(specs)
    for i in np.flatnonzero(deviations.any(axis=1)):
        scatter(rows[i], quat(errors[i]), *deviations[i])
    return rows


def scatters_of(specs: Sequence[ThrusterSpec]) -> Array:
    """Each thruster's standard deviations (n x 2): of its thrust, as a share, and of its aim (rad)."""
    return np.array([(spec.thrust_scatter, math.radians(spec.alignment_scatter_deg)) for spec in specs])


@rule
def _limited(error: float) -> float:
    return min(max(error, -_SCATTER_LIMIT), _SCATTER_LIMIT)


@rule
def scatter(unit: Hardware, errors: tuple[float, float, float, float], thrust: float, aim: float) -> None:
    """Give a thruster its true thrust and direction, from four standard normal `errors` and `scatters_of`."""
    unit.gain = 1.0 + _limited(errors[0]) * thrust
    angles = scale((_limited(errors[1]), _limited(errors[2]), _limited(errors[3])), aim)
    nominal = vec(unit.direction)
    direction = rotate(from_rotation_vector(add_scaled(angles, nominal, -dot(angles, nominal))), nominal)
    put(unit.wrench, direction)
    put(unit.wrench[3:], cross(vec(unit.position), direction))


def wrenches(positions: Array, directions: Array) -> Array:
    """The force, and its moment about the origin, of one newton from each thruster (n x 6)."""
    return np.hstack([directions, np.cross(positions, directions)])


def fill_supply(supplies: Rows, model: ShipModel) -> None:
    """Give a supply the model's power limit and neglect."""
    limit = model.settings.power_limit
    supplies["power_limit"] = math.inf if limit is None else limit
    supplies["health_loss_rate"] = model.settings.health_loss_per_day / SECONDS_PER_DAY


def hull_tank(model: ShipModel) -> TankSpec:
    """What thrusters with a specific impulse burn on a ship that has no tank: part of its own mass."""
    link = max((part.mass_properties for part in model.parts), key=lambda properties: properties.mass)
    return TankSpec(
        name="hull", position=tuple(link.center.tolist()), propellant=_HULL_PROPELLANT * link.mass
    )


def fill_tanks(supplies: Rows, tanks: Sequence[TankSpec]) -> None:
    """Give a supply these tanks, full."""
    supplies["tank_count"] = len(tanks)
    for i, tank in enumerate(tanks):
        supplies["propellant"][:, i] = tank.propellant
        supplies["tank_position"][:, i] = tank.position
        supplies["tank_gyration"][:, i] = 0.4 * tank.radius**2


def _tank_index(spec: ThrusterSpec, tanks: Sequence[str]) -> int:
    if spec.specific_impulse is None:
        return NO_TANK
    return 0 if spec.tank is None else tanks.index(spec.tank)
