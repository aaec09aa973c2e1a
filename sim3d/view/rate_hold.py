"""Flying by rates: a person sets six of them in steps, and this pilot holds them."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from sim3d.compiled import Array
from sim3d.docking.port import Port
from sim3d.spatial import quat, to_matrix
from sim3d.view.actions import Nudge

if TYPE_CHECKING:
    from sim3d.ship import Ship

FINE_STEPS: Array = np.repeat([0.01, math.radians(0.1)], 3)
"""m/s along the body's axes, and rad/s about them."""
_FINE_STEPS_IN_A_STEP = 5
_LEAST_DEADBANDS = FINE_STEPS / 50
_RESPONSE_SECONDS = 0.3


class RateHold:
    """Holds the ship's rates in its own axes, as seen from `reference` or else from the world.

    The velocity is that of `port`, if one is given, so that turning does not carry the port sideways.
    It starts with the present rates, and lets go when that port is captured.
    """

    failure = None

    def __init__(self, ship: "Ship", reference: "Ship | None", port: Port | None) -> None:
        self.reference, self._port = reference, port
        self.done, self.stage = False, "rate hold"
        self._deadbands = np.maximum(_LEAST_DEADBANDS, _smallest_changes(ship))
        self._counts = np.round(self._measure(ship) / FINE_STEPS)

    @property
    def rates(self) -> Array:
        """Those that are set: m/s along the body's x, y and z, and rad/s about them."""
        return np.asarray(self._counts * FINE_STEPS)

    def nudge(self, nudge: Nudge) -> None:
        size = 1 if nudge.fine else _FINE_STEPS_IN_A_STEP
        self._counts[nudge.axis] += size if nudge.positive else -size

    def stop_turning(self) -> None:
        self._counts[3:] = 0

    def update(self, ship: Any, dt: float) -> None:
        if self._port and self._port.stage in ("captured", "latched"):
            self.done, self.stage = True, "coasting"
        if self.done:
            return
        errors = self.rates - self._measure(ship)
        # The center of mass has its own error: that of the port, less the part that turning will take out.
        arm = (self._point(ship) - ship.position) @ to_matrix(quat(ship.orientation))
        errors[:3] -= np.cross(errors[3:], arm)
        errors[np.abs(errors) < self._deadbands] = 0.0
        linear, angular = (errors / max(_RESPONSE_SECONDS, 2 * dt)).reshape(2, 3)
        ship.thrusters.steer(ship.mass * linear, ship.inertia @ angular)

    def _point(self, ship: "Ship") -> Array:
        return self._port.position if self._port else ship.position

    def _measure(self, ship: "Ship") -> Array:
        point = self._point(ship)
        motion = _motion_at(ship, point) - (_motion_at(self.reference, point) if self.reference else 0.0)
        return np.asarray((motion @ to_matrix(quat(ship.orientation))).ravel())


def _smallest_changes(ship: "Ship") -> Array:
    """The most that one shortest pulse changes each rate. To chase a smaller error only burns propellant."""
    layout = ship.thrusters.configuration
    pulses = layout.directions * (layout.available_thrusts * layout.min_on_times * ~layout.main)[:, None]
    turns = np.cross(layout.positions - ship.center_of_mass, pulses) @ np.linalg.inv(ship.inertia)
    return np.asarray(np.abs(np.hstack([pulses / ship.mass, turns])).max(axis=0, initial=0.0))


def _motion_at(ship: "Ship", point: Array) -> Array:
    """The velocity of a point that moves with the ship, and the angular velocity, in the world frame."""
    spin = ship.angular_velocity
    return np.array([ship.velocity + np.cross(spin, point - ship.position), spin])
