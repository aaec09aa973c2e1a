"""What a planet does to a body: gravity, its gradient and drag. Vectors are in the planet's inertial axes."""

import math
from typing import Annotated

import numpy as np

from sim3d.compiled import Array, Record, Rows, fused_rule, rule
from sim3d.dynamics.planets import Planet
from sim3d.spatial import ZERO, Quat, Vec, cross, dot, norm, rotate, scale, sub, times, unrotate

_MAX_LAYERS = 24
_Layers = Annotated[Array, np.dtype((np.float64, _MAX_LAYERS))]


class Field(Record):
    """A planet, with only the effects that are switched on."""

    mu: float
    radius: float
    oblateness: float  # 1.5 J2 radius^2
    spin: float
    gravity_gradient: bool
    layers: int  # of air; 0 for no drag
    floors: _Layers  # the altitude at which each layer begins
    densities: _Layers  # there
    falls: _Layers  # one over each layer's scale height


def new_field(planet: Planet, j2: bool, gravity_gradient: bool, drag: bool) -> Rows:
    """One `Field` row."""
    fields = Field.rows(1)
    field: Field = fields[0]
    field.mu, field.radius, field.spin = planet.mu, planet.radius, planet.spin
    field.oblateness, field.gravity_gradient = 1.5 * planet.j2 * planet.radius**2 * j2, gravity_gradient
    if drag and planet.air:
        floors, densities = (np.array(planet.air) * (1e3, 1.0)).T
        field.layers = layers = len(floors) - 1
        field.floors[:layers], field.densities[:layers] = floors[:-1], densities[:-1]
        field.falls[:layers] = -np.diff(np.log(densities)) / np.diff(floors)
    return fields


@fused_rule
def gravity(field: Field, position: Vec) -> Vec:
    """The acceleration (m/s^2) at a position about the planet's center, with J2."""
    inverse_square = 1.0 / dot(position, position)
    central = -field.mu * inverse_square * math.sqrt(inverse_square)
    bulge = field.oblateness * inverse_square
    across = central * (1.0 + bulge * (1.0 - 5.0 * position[2] * position[2] * inverse_square))
    return across * position[0], across * position[1], (across + 2.0 * central * bulge) * position[2]


@rule
def air_density(field: Field, altitude: float) -> float:
    """kg/m^3."""
    layer = field.layers - 1
    while layer > 0 and altitude < field.floors[layer]:
        layer -= 1
    density: float = field.densities[layer]
    return density * math.exp(min(field.floors[layer] - altitude, 0.0) * field.falls[layer])


@fused_rule
def ground_velocity(field: Field, position: Vec) -> Vec:
    """That of a point which turns with the planet."""
    return -field.spin * position[1], field.spin * position[0], 0.0


@rule
def drag(field: Field, position: Vec, velocity: Vec, area_per_mass: float, dt: float) -> Vec:
    """The mean acceleration over `dt`, for this drag coefficient times area over mass (m^2/kg).

    It allows for the slowing within `dt`, so that thick air never turns a body round.
    """
    if field.layers == 0:
        return ZERO
    wind = sub(ground_velocity(field, position), velocity)
    rate = 0.5 * air_density(field, norm(position) - field.radius) * area_per_mass * norm(wind)
    return scale(wind, rate / (1.0 + rate * dt))


@fused_rule
def gradient_torque(field: Field, position: Vec, orientation: Quat, inertia: Array) -> Vec:
    """3 mu / r^5 (r x I r), in N m, for a body-frame `inertia`."""
    up, inverse_square = unrotate(orientation, position), 1.0 / dot(position, position)
    strength = 3.0 * field.mu * inverse_square * inverse_square * math.sqrt(inverse_square)
    return rotate(orientation, scale(cross(up, times(inertia, up)), strength))
