"""Where a ship is and how it moves, as users write it."""

import math
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from sim3d.model.spec import Spec
from sim3d.scenario.values import Quaternion, Vector
from sim3d.spatial import from_rpy

MAX_SPEED = 1e9
MAX_SPIN = 1000.0


class Motion(Spec):
    """World frame. `attitude_deg` is roll, pitch and yaw about the world's x, y and z axes, in that order."""

    position: Vector | None = None
    orientation: Quaternion | None = None
    attitude_deg: Vector | None = None
    velocity: Vector | None = None
    angular_velocity: Vector | None = None
    angular_velocity_deg: Vector | None = None

    @model_validator(mode="after")
    def _each_said_once(self) -> Self:
        if self.orientation and self.attitude_deg:
            raise ValueError("give orientation or attitude_deg, not both")
        if self.angular_velocity and self.angular_velocity_deg:
            raise ValueError("give angular_velocity or angular_velocity_deg, not both")
        spin = math.hypot(*self.placement().get("angular_velocity", ()))
        if math.hypot(*self.velocity or ()) > MAX_SPEED or spin > MAX_SPIN:
            raise ValueError(f"the motion is over the limit of {MAX_SPEED:g} m/s or {MAX_SPIN:g} rad/s")
        return self

    def placement(self) -> dict[str, Any]:
        """What was given, as keywords for `World.add` and `Ship.place`."""
        given: dict[str, Any] = {
            key: getattr(self, key) for key in ("position", "orientation", "velocity", "angular_velocity")
        }
        if self.attitude_deg:
            given["orientation"] = from_rpy(*map(math.radians, self.attitude_deg))
        if self.angular_velocity_deg:
            given["angular_velocity"] = np.radians(self.angular_velocity_deg)
        return {key: value for key, value in given.items() if value is not None}
