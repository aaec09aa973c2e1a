"""The estimate of a ship on sensors."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, cast

import numpy as np
from numpy.typing import ArrayLike

from sim3d.binding import bound
from sim3d.compiled import Array, Rows
from sim3d.controllers.navigation.estimate import Estimate, Spread
from sim3d.controllers.navigation.monitor import CENTER, GAINS
from sim3d.controllers.navigation.publishing import (
    FAR_AWAY,
    Pose,
    attitude_covariance,
    measure_spread,
    publish,
    relative_covariance,
)
from sim3d.controllers.navigation.track import ORIGIN_STATES, SHIP_STATES, Track
from sim3d.dynamics.body import MOTION, new_body, set_motion
from sim3d.dynamics.local_frame import show_in_world
from sim3d.errors import InputError
from sim3d.sensors.building import DEGREE, deviation_of
from sim3d.sensors.rows import DOCKING_SENSOR, EXACT, Link
from sim3d.spatial import IDENTITY, ZERO, quat, to_matrix, unrotate, vec

if TYPE_CHECKING:
    from sim3d.avionics.navigator import Navigator
    from sim3d.controllers.protocol import DockingPort, Vessel
    from sim3d.docking.port import Port
    from sim3d.ship import Ship

_NEVER = -(2**40)


class FilteredEstimate(Estimate):
    """What `navigator`'s ship believes of `ship`, which may be itself. Values are NaN until `known`."""

    def __init__(self, navigator: "Navigator", ship: "Ship", link: Link | None) -> None:
        super().__init__(ship)
        self.navigator, self.link = navigator, link
        self._is_own = ship is navigator.ship
        self.tracks = Track.rows(1)
        rows = Track.rows(1), self.tracks, navigator.inertials, navigator.history
        self._measure_spread = bound(measure_spread, *rows, then=(0.0,))
        self.believed_body = _blank(ship.body, ZERO if self._is_own else FAR_AWAY)
        self._body = self.believed_body.copy() if ship.world.frame else self.believed_body
        self._given_covariance: Array | None = None
        self._is_given = False
        self.restart()

    def restart(self) -> None:
        """Forget all that has been measured."""
        self.tracks[:] = Track.rows(1)
        self.tracks["states"] = ORIGIN_STATES if self._is_own else SHIP_STATES
        self.tracks["longest_lag"], self.tracks["last_seen"] = self.navigator.longest_lag, _NEVER
        self.tracks["fix"] = self.tracks["present"] = new_body(1.0, np.zeros(3), np.eye(3))

    def note_stack(self) -> None:
        """Make the rows for the stack that the ship now flies in."""
        ship, frame = self._truth, self._truth.world.frame
        self.believed_stack, self._stack = self.believed_body, self._body
        if ship.docked_ships:
            self.believed_stack = self.believed_body.copy()
            publish(self.believed_stack[0], ship.stack[0], ZERO, _pose_of(self.believed_body))
            self._stack = self.believed_stack.copy() if frame else self.believed_stack
        pairs = [(self.believed_body, self._body), (self.believed_stack, self._stack)][
            : 1 + bool(ship.docked_ships)
        ]
        self.refreshers: list[Callable[[], None]] = (
            [bound(show_in_world, frame.rows, *pair) for pair in pairs] if frame else []
        )
        for show in self.refreshers:
            show()

    def of(self, other: "Vessel") -> Estimate:
        return self.navigator.estimate_of(cast("Ship", other))

    @property
    def body(self) -> Rows:
        return self._body

    @property
    def stack(self) -> Rows:
        return self._stack

    @property
    def known(self) -> bool:
        is_tracked = bool(self.tracks["started"].item()) and (self._is_own or self.navigator.estimate.known)
        return is_tracked or self._is_given

    @property
    def knows_attitude(self) -> bool:
        return self.known or (self._is_own and bool(self.navigator.inertials["aligned"].item()))

    @property
    def position(self) -> Array:
        return self._value("position", self.known)

    @property
    def velocity(self) -> Array:
        return self._value("velocity", self.known)

    @property
    def orientation(self) -> Array:
        return self._value("orientation", self.knows_attitude)

    @property
    def angular_velocity(self) -> Array:
        return self._value("angular_velocity", self.knows_attitude)

    def _value(self, name: str, known: bool) -> Array:
        value: Array = self._body[name][0]
        return value.copy() if known else np.full_like(value, math.nan)

    @property
    def covariance(self) -> Array:
        if self._given_covariance is not None:
            return self._given_covariance.copy()
        own = self.navigator.estimate
        covariance = np.zeros((12, 12)) if self._is_own else self._from_observer()
        covariance[:6, :6] += own._tracked(np.zeros(3))[:6, :6]
        if self._is_own:
            covariance[6:, 6:] = self._attitude_covariance()
            covariance[:3, :3] += self._center_covariance()
        return self._in_world(covariance)

    @property
    def relative_covariance(self) -> Array:
        if self._is_own:
            return np.zeros((12, 12))
        covariance = self._from_observer()
        covariance[:3, :3] += self._center_covariance()
        return self._in_world(covariance)

    def _center_covariance(self) -> Array:
        """Of where the observer takes its own center of mass to be."""
        navigator = self.navigator
        if not navigator.belief.hidden:
            return np.eye(3) * deviation_of(navigator.navigation.center_of_mass_error) ** 2
        axes = to_matrix(quat(navigator.estimate.believed_body["orientation"][0]))
        return np.asarray(axes @ navigator.belief.watch.covariance[CENTER:GAINS, CENTER:GAINS] @ axes.T)

    def _from_observer(self) -> Array:
        covariance = self._tracked(self.believed_body["center"][0])
        if (sensor := self.navigator.navigation.docking_sensor) and self.last_seen < math.inf:
            # No flight can tell this bias from the position itself, so the filter only allows for it.
            variance = deviation_of(sensor.bias) ** 2 + sensor.drift**2 * self.navigator.age
            covariance[:3, :3] += np.eye(3) * variance
        if self.last_seen < math.inf or self.navigator.navigation.sights_directly:
            # What is measured in the ship's own axes shares the error in those.
            swing = np.vstack(
                [np.cross(self.tracks["present"]["position"][0], np.eye(3)), np.zeros((3, 3)), np.eye(3)]
            )
            covariance[:9, :9] += swing @ self.navigator.estimate._attitude_covariance()[:3, :3] @ swing.T
        return covariance

    def _attitude_covariance(self) -> Array:
        """6 x 6, of the observer's own attitude and rate."""
        navigator = self.navigator
        inertial, stars = navigator.inertials[0], navigator.navigation.star_tracker
        bias = DEGREE**2 * (deviation_of(stars.bias_deg) ** 2 + stars.drift_deg**2 * navigator.age)
        covariance = attitude_covariance(inertial) + np.diag(np.repeat([bias, 0.0], 3))
        return covariance if inertial.aligned else np.full((6, 6), math.nan)

    def _tracked(self, center: Array) -> Array:
        if not self.tracks["started"].item():
            return np.full((12, 12), math.nan)
        return relative_covariance(self.tracks, self.navigator.inertials, self.navigator.history, center)

    def _in_world(self, covariance: Array) -> Array:
        if (frame := self._truth.world.frame) is None:
            return covariance
        axes = to_matrix(quat(frame.reference.orientation)).T
        matrix = np.kron(np.eye(4), axes)
        matrix[3:6, :3] = -axes @ np.cross(np.eye(3), frame.reference.rate)
        unknown = np.isnan(covariance)
        return np.where(unknown, math.nan, matrix @ np.where(unknown, 0.0, covariance) @ matrix.T)

    @property
    def biases(self) -> dict[str, Array]:
        track, frame = self.tracks[0], self._truth.world.frame
        axes = quat(frame.reference.orientation) if frame else IDENTITY
        return {
            "gyro": self.navigator.inertials["gyro_bias"][0].copy(),
            "accelerometer": track.accelerometer_bias.copy(),
            "gps": np.array(unrotate(axes, vec(track.gps_bias))),
        }

    @property
    def last_seen(self) -> float:
        steps = self.tracks["last_seen"][0]
        return self._seconds_since(max(steps[DOCKING_SENSOR], steps[EXACT]))

    @property
    def last_measured(self) -> float:
        return self._seconds_since(max(self.tracks["last_seen"][0].tolist()))

    def _seconds_since(self, step: int) -> float:
        steps = self.navigator.inertials["step"].item() - step
        return math.inf if step == _NEVER else float(steps * self._truth.world.dt)

    def spread(self, reach: float = 0.0) -> Spread:
        navigator = self.navigator
        gyro = math.sqrt(navigator.inertials["sensors"]["gyro_noise"].item())
        if not self.tracks["started"].item():
            return Spread(0.0, 0.0, 0.0, gyro, 0.0) if self._is_own or self.known else Spread(*[math.inf] * 5)
        position, velocity, attitude, rate, wander = self._measure_spread(float(reach))
        own = navigator.inertials["covariance"][0].diagonal().tolist()
        own_attitude, own_rate = math.sqrt(max(own[:3])), math.hypot(gyro, math.sqrt(max(own[3:])))
        return Spread(
            position, velocity, math.hypot(attitude, own_attitude), math.hypot(rate, own_rate), wander
        )

    def aim(self, port: "DockingPort", target: "DockingPort") -> None:
        if self.knows(target.ship):
            self.navigator.sensors.aim(cast("Port", port), cast("Port", target))

    def set(
        self,
        position: ArrayLike | None = None,
        orientation: ArrayLike | None = None,
        velocity: ArrayLike | None = None,
        angular_velocity: ArrayLike | None = None,
        covariance: ArrayLike | None = None,
    ) -> None:
        given = {
            name: value
            for name, value in zip(MOTION, (position, orientation, velocity, angular_velocity), strict=True)
            if value is not None
        }
        matrix = None if covariance is None else _checked_covariance(covariance)
        set_motion(self._body, given, f"believed of {self.ship.name}")
        if self._stack is not self._body:
            publish(self._stack[0], self._stack[0].copy(), ZERO, _pose_of(self._body))
        if position is not None:
            self._is_given = True
        if matrix is not None:
            self._given_covariance = matrix

    def forget_given(self) -> None:
        """What `set` gave holds for one step."""
        self._is_given, self._given_covariance = False, None


def _blank(told: Rows, position: tuple[float, float, float]) -> Rows:
    """A body with these mass properties, and nothing of their motion."""
    rows = new_body(told["mass"].item(), told["center"][0], told["inertia"][0])
    rows["position"] = position
    return rows


def _pose_of(rows: Rows) -> Pose:
    body = rows[0]
    return (
        vec(body.center),
        vec(body.position),
        vec(body.velocity),
        quat(body.orientation),
        vec(body.angular_velocity),
    )


def _checked_covariance(given: ArrayLike) -> Array:
    try:
        matrix = np.array(given, dtype=float)
    except (TypeError, ValueError):
        matrix = np.empty(0)
    if matrix.shape != (12, 12) or not np.isfinite(matrix).all():
        raise InputError("covariance must be 12 x 12 finite numbers")
    return matrix
