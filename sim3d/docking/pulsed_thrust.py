"""A ship's thrust from moment to moment within one step, of which motion needs only the mean."""

from typing import Any

import numpy as np

from sim3d.compiled import Array

_ROUNDING = 1e-6


class PulsedThrust:
    """Of the step that the ship's thrusters have just been advanced through. Pulses begin with the step.

    A ramped pulse counts as a steady one of the same impulse, at the thrust that its ramp reaches.
    """

    def __init__(self, ship: Any, dt: float) -> None:
        firing, units = ship.thrusters.firing, ship.thrusters.hardware
        brief = (firing["thrust"] > 0.0) & (firing["duty"] < (1 - _ROUNDING) * firing["throttle"])
        firing, units = firing[brief], units[brief]
        on_times = dt * firing["duty"] / firing["throttle"]
        with np.errstate(divide="ignore"):
            reached = -firing["throttle"] * np.expm1(-on_times / units["lag"])
        self._gains = np.maximum(reached / firing["duty"], 1.0)
        self._means = units["wrench"] * firing["thrust"][:, None]
        self._means[:, 3:] -= np.cross(ship.body["center"][0], self._means[:, :3])
        self.ends: Array = dt / self._gains
        """Seconds into the step at which each pulse that is shorter than it stops."""

    def over_mean(self, time: float) -> Array:
        """The body-frame force, and its torque about the center of mass (2 x 3), less their means over the
        step. It is for just after `time` seconds into the step."""
        return np.array((self._gains * (self.ends > time) - 1.0) @ self._means).reshape(2, 3)
