"""The pilots that need only one pose: turning, moving, holding and stopping a spin."""

import math
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from sim3d.compiled import Array
from sim3d.controllers.navigation.estimate import DEVIATIONS
from sim3d.controllers.navigation.relative import relative_motion
from sim3d.controllers.pilots.pose_pilot import PosePilot
from sim3d.controllers.protocol import Vessel, checked_ship
from sim3d.errors import number, positive, unit_vector, vector
from sim3d.spatial import IDENTITY, compose, from_rpy, quat, rotate, vec

BRISK = 0.9
"""The share of its thrust that a ship plans with when it has only one thing to do."""
_LEAST_DEADBAND = 1e-4
_AT_REST = 0.01
"""m/s. A ship this slow moves relative to the world, whatever other ships do."""


class Turn(PosePilot):
    """Turn to `orientation` (x, y, z, w) as quickly as the ship can, and hold it. Velocity is left alone."""

    _thrust_share = BRISK

    def __init__(self, orientation: ArrayLike) -> None:
        super().__init__("turning")
        self._goal.slides, self._goal.keeps_velocity = False, True
        self._goal.orientation[:] = unit_vector("orientation", orientation, 4)
        self._from_start = False

    @classmethod
    def by(cls, roll_deg: float = 0.0, pitch_deg: float = 0.0, yaw_deg: float = 0.0) -> Self:
        """Turn from the attitude at the first step, by the shortest way: yaw about +z (to port), then pitch
        about +y (nose down), then roll about +x."""
        angles = {"roll_deg": roll_deg, "pitch_deg": pitch_deg, "yaw_deg": yaw_deg}
        pilot = cls(from_rpy(*(math.radians(number(name, value)) for name, value in angles.items())))
        pilot._from_start = True
        return pilot

    def _start(self) -> None:
        if self._from_start:
            self._goal.orientation[:] = compose(
                quat(self._estimate.orientation), quat(self._goal.orientation)
            )


class HoldAttitude(Turn):
    """Hold `orientation`, by default that at the first step. Velocity is left alone.

    The ship may stray by `deadband_deg` about each axis.
    """

    def __init__(self, orientation: ArrayLike | None = None, deadband_deg: float | None = None) -> None:
        super().__init__(IDENTITY if orientation is None else orientation)
        self._from_start, self._boxes = orientation is None, _boxes(None, deadband_deg)


class StopSpin(PosePilot):
    """Stop the ship's rotation, at whatever attitude that leaves, and keep it stopped."""

    _done_stage = "spin stopped"

    def __init__(self) -> None:
        super().__init__("stopping spin")
        self._goal.slides, self._goal.keeps_velocity, self._goal.top_rate = False, True, 0.0

    def _start(self) -> None:
        """The goal is the same wherever the ship is."""


class Move(PosePilot):
    """Slide by `offset` (m, body axes) at up to `speed` (m/s; by default the model's docking speed).

    Both are measured against whatever the ship is most nearly at rest with: the world or another ship. If it
    is passing all of those at more than `speed`, they are measured from where it would have coasted to.
    """

    _time_constant = 0.5
    _drifts = False

    def __init__(self, offset: ArrayLike, speed: float | None = None) -> None:
        super().__init__("moving")
        self._travel = vector("offset", offset)
        self._speed = None if speed is None else positive("speed", speed)

    def update(self, ship: Vessel, dt: float) -> None:
        super().update(ship, dt)
        if self._drifts:
            self._world["position"] += self._world["velocity"] * dt

    def _start(self) -> None:
        own, goal = self._estimate, self._goal
        goal.top_speed = self._speed or self._ship.model.settings.docking_speed
        self._world["velocity"] = self._frame_velocity()
        self._drifts = bool(self._world["velocity"].any())
        goal.position[:] = own.position + rotate(quat(own.orientation), vec(self._travel))
        goal.orientation[:] = own.orientation

    def _frame_velocity(self) -> Array:
        ship, velocity = self._ship, np.array(self._estimate.stack[0].velocity)
        if math.hypot(*velocity) < _AT_REST + DEVIATIONS * self._estimate.spread().velocity:
            return np.zeros(3)
        others = [
            ship.estimate.of(other).velocity
            for other in ship.neighbors
            if other not in ship.docked_ships and ship.estimate.of(other).known
        ]
        nearest = min([np.zeros(3), *others], key=lambda other: math.dist(other, velocity))
        return nearest if math.dist(nearest, velocity) <= self._goal.top_speed else velocity


class Hold(PosePilot):
    """Go to a position (of the center of mass) and an orientation, and stay there, at docking speed.

    Either one left out is as at the first step. Both are in the world frame, or else in the body frame of
    the ship `relative_to`. Once there, the ship may stray by `deadband` meters along each of its axes, and by
    `deadband_deg` about each.
    """

    _time_constant = 0.5

    def __init__(
        self,
        position: ArrayLike | None = None,
        orientation: ArrayLike | None = None,
        relative_to: Vessel | None = None,
        deadband: float | None = None,
        deadband_deg: float | None = None,
    ) -> None:
        super().__init__("settling")
        self._position = None if position is None else vector("position", position)
        self._orientation = None if orientation is None else unit_vector("orientation", orientation, 4)
        self._other = None if relative_to is None else checked_ship("relative_to", relative_to)
        self._boxes = _boxes(deadband, deadband_deg)

    def _start(self) -> None:
        self._refuse_own_stack()
        position, _, orientation, _ = relative_motion(self._estimate.body[0], self._references[0], math.inf)
        self._goal.position[:] = position if self._position is None else self._position
        self._goal.orientation[:] = orientation if self._orientation is None else self._orientation
        self._goal.top_speed = self._ship.model.settings.docking_speed


def _boxes(deadband: float | None, deadband_deg: float | None) -> tuple[float | None, float | None]:
    return (
        None if deadband is None else number("deadband", deadband, _LEAST_DEADBAND, 1e9),
        None
        if deadband_deg is None
        else math.radians(number("deadband_deg", deadband_deg, _LEAST_DEADBAND, 90)),
    )
