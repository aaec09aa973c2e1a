"""The reference orbit, as a user describes it."""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from sim3d.compiled import Array
from sim3d.dynamics.gravity import air_density, new_field
from sim3d.dynamics.planets import PLANETS, Planet
from sim3d.errors import InputError, number, unit_vector, vector
from sim3d.spatial import X_AXIS, Vec

MAX_ECCENTRICITY = 0.95
MAX_ALTITUDE = 1e9
_LEAST_ALTITUDE = 5e3
"""Meters. An altitude below this was most likely meant in kilometers."""


class Orbit:
    """The path of a world's origin round `body`: "earth", "moon" or "mars".

    It starts at its lowest `altitude` (m), on the planet's inertial +x axis, heading north. The elements are
    those at the start, which J2 then swings by some kilometers. `sun` is the direction to the sun, in the
    inertial axes. `j2`, `gravity_gradient` (the torque) and `drag` switch those effects.
    """

    def __init__(
        self,
        altitude: float,
        inclination_deg: float = 0.0,
        eccentricity: float = 0.0,
        body: str = "earth",
        *,
        j2: bool = True,
        gravity_gradient: bool = True,
        drag: bool = True,
        sun: ArrayLike = X_AXIS,
    ) -> None:
        planet = _planet(body)
        if 0 < number("altitude", altitude, 0.0, MAX_ALTITUDE) < _LEAST_ALTITUDE:
            raise InputError(
                f"altitude is in meters, and {altitude:g} is too low. Did you mean {altitude:g}e3?"
            )
        tilt = math.radians(number("inclination_deg", inclination_deg, 0.0, 180.0))
        radius = planet.radius + number("altitude", altitude, _LEAST_ALTITUDE)
        speed = math.sqrt(
            planet.mu * (1.0 + number("eccentricity", eccentricity, 0.0, MAX_ECCENTRICITY)) / radius
        )
        state = np.array([(radius, 0.0, 0.0), (0.0, speed * math.cos(tilt), speed * math.sin(tilt))])
        self._describe(state, body, sun, j2=j2, gravity_gradient=gravity_gradient, drag=drag)
        vars(self).update(
            altitude=float(altitude), inclination_deg=float(inclination_deg), eccentricity=float(eccentricity)
        )

    body: str
    planet: Planet
    position: Vec
    """At the start, in the planet's inertial axes, as are `velocity` and `sun`."""
    velocity: Vec
    sun: Vec
    j2: bool
    gravity_gradient: bool
    drag: bool
    altitude: float
    inclination_deg: float
    eccentricity: float
    mean_motion: float
    """rad/s."""
    period: float

    @classmethod
    def from_state(
        cls,
        position: ArrayLike,
        velocity: ArrayLike,
        body: str = "earth",
        *,
        j2: bool = True,
        gravity_gradient: bool = True,
        drag: bool = True,
        sun: ArrayLike = X_AXIS,
    ) -> Self:
        """The orbit that starts with this position (m) and velocity (m/s), in the planet's inertial axes."""
        orbit = cls.__new__(cls)
        state = np.array([vector("position", position), vector("velocity", velocity)])
        if (height := math.hypot(*state[0]) - _planet(body).radius) < _LEAST_ALTITUDE:
            raise InputError(
                f"position is in meters from the center of {body}, and gives an altitude of {height:g} m"
            )
        orbit._describe(state, body, sun, j2=j2, gravity_gradient=gravity_gradient, drag=drag)
        return orbit

    def _describe(self, state: Array, body: str, sun: ArrayLike, **switches: bool) -> None:
        for name, value in switches.items():
            if not isinstance(value, bool | np.bool_):
                raise InputError(f"{name} must be True or False, not {value!r}")
        planet, (position, velocity) = _planet(body), state
        momentum = np.cross(position, velocity)
        eccentricity = math.hypot(
            *np.cross(velocity, momentum) / planet.mu - position / math.hypot(*position)
        )
        lowest = float(momentum @ momentum) / planet.mu / (1.0 + eccentricity)
        if lowest < planet.radius:
            raise InputError(f"That orbit passes {planet.radius - lowest:,.0f} m below the surface of {body}")
        if eccentricity > MAX_ECCENTRICITY + 1e-9:
            raise InputError(
                f"That orbit's eccentricity is {eccentricity:.3g}. The most is {MAX_ECCENTRICITY}"
            )
        mean_motion = math.sqrt(planet.mu * ((1.0 - eccentricity) / lowest) ** 3)
        vars(self).update(
            {name: bool(value) for name, value in switches.items()},
            body=body.lower(),
            planet=planet,
            position=tuple(position.tolist()),
            velocity=tuple(velocity.tolist()),
            sun=tuple(unit_vector("sun", sun).tolist()),
            altitude=lowest - planet.radius,
            inclination_deg=math.degrees(math.atan2(math.hypot(*momentum[:2]), momentum[2])),
            eccentricity=eccentricity,
            mean_motion=mean_motion,
            period=math.tau / mean_motion,
        )

    def __setattr__(self, name: str, value: Any) -> None:
        raise InputError(f"An Orbit cannot be changed. Make another, with the {name} that you want")

    def __repr__(self) -> str:
        shape = f"inclination {self.inclination_deg:g} deg, eccentricity {self.eccentricity:.3g}"
        return f"<Orbit of {self.body}: {self.altitude / 1e3:g} km, {shape}>"

    def density(self, altitude: float) -> float:
        """Of the air (kg/m^3), at an altitude in meters."""
        field = new_field(self.planet, False, False, True)[0]
        return float(air_density(field, number("altitude", altitude))) if field.layers else 0.0


def _planet(body: str) -> Planet:
    return PLANETS[body.lower() if isinstance(body, str) else repr(body)]
