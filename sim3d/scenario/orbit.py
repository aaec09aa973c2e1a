"""A scenario's `[orbit]` table."""

from typing import Any, Self

from pydantic import model_validator

from sim3d.dynamics.orbit import Orbit
from sim3d.model.spec import Spec
from sim3d.scenario.values import Flag, Name, Number, Vector

_ELEMENTS, _STATE = {"altitude", "inclination_deg", "eccentricity"}, {"position", "velocity"}


class OrbitEntry(Spec):
    """The keywords of `Orbit`, or those of `Orbit.from_state`."""

    altitude: Number | None = None
    inclination_deg: Number | None = None
    eccentricity: Number | None = None
    position: Vector | None = None
    velocity: Vector | None = None
    body: Name = "earth"
    j2: Flag = True
    gravity_gradient: Flag = True
    drag: Flag = True
    sun: Vector | None = None

    @model_validator(mode="after")
    def _possible(self) -> Self:
        self.orbit()
        return self

    def orbit(self) -> Orbit:
        given: dict[str, Any] = {key: value for key, value in self if value is not None}
        if "altitude" in given and _STATE.isdisjoint(given):
            return Orbit(**given)
        if given.keys() >= _STATE and _ELEMENTS.isdisjoint(given):
            return Orbit.from_state(**given)
        raise ValueError(
            "give altitude, with any of inclination_deg and eccentricity, or else position and velocity"
        )


def described(orbit: Orbit | None) -> dict[str, Any] | None:
    """An orbit as plain values, for reports."""
    return {key: value for key, value in vars(orbit).items() if key != "planet"} if orbit else None
