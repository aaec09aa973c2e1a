"""Keeping a ship clear of others with whatever thrust it has left."""

import math

import numpy as np
from numpy.typing import NDArray

from sim3d.binding import bound
from sim3d.compiled import Array
from sim3d.controllers.actuation.actuator import Actuator
from sim3d.controllers.guidance.limits import FIRE
from sim3d.controllers.guidance.pose import fly_to_pose, new_goal
from sim3d.controllers.navigation.estimate import Estimate
from sim3d.controllers.navigation.relative import relative_motion
from sim3d.controllers.planning.routing import (
    DIRECTIONS,
    are_clear,
    bounding_planes,
    excluding,
    grown_by_hull,
    radius_of,
)
from sim3d.spatial import ZERO, quat, to_matrix

_HORIZON = 900.0
"""Seconds looked ahead, at most."""
_SAMPLES = np.linspace(0.0, 1.0, 41) ** 2
"""Shares of the time looked ahead, closer together at first."""
_BURN_SIZES = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
"""Multiples of the speed toward the danger."""
_URGENT_LOOK, _CALM_LOOK = 4.0, 20.0
"""Seconds between looks ahead."""
_ENOUGH_THRUST = 0.7
"""If stopping a spin would leave less than this share of a burn, the spin waits."""


class _Hazard:
    """Another ship, and the paths that miss it."""

    def __init__(self, ship: Estimate, other: Estimate, radius: float) -> None:
        own, self._body = ship.stack[0], other.stack[0]
        self._offset, self.velocity = own.position - self._body.position, own.velocity - self._body.velocity
        start = np.array(relative_motion(own, self._body, 0.0)[0])
        planes = bounding_planes(other, other.stack)
        hull = grown_by_hull(planes, ship, other.stack, start)
        envelopes = planes + 1.5 * radius, planes + 1.1 * radius, hull + 0.2 * radius, hull
        self.envelopes = [excluding(envelope, start) for envelope in envelopes]
        """From a wide one that lets the ship tumble, down to a near miss as it lies."""
        self._reach = float(np.linalg.norm(self._offset)) + radius_of(other) + 2.0 * radius

    def paths(self, accelerations: Array, burn_times: Array) -> Array:
        """Points along each path, in the other ship's turning frame, for world-frame burns from now."""
        body = self._body
        speeds = np.linalg.norm(self.velocity + accelerations * burn_times[:, None], axis=1)
        times = (burn_times + np.minimum(_HORIZON, self._reach / speeds.clip(1e-9)))[:, None] * _SAMPLES
        burning = np.minimum(times, burn_times[:, None])
        pushed = (burning * (times - 0.5 * burning))[..., None] * accelerations[:, None]
        points = self._offset + times[..., None] * self.velocity + pushed
        spin = float(np.linalg.norm(body.angular_velocity))
        if spin > 0.0:
            axis, angles = body.angular_velocity / spin, -spin * times[..., None]
            along = (points @ axis)[..., None] * axis
            points = along + (points - along) * np.cos(angles) + np.cross(axis, points) * np.sin(angles)
        return np.asarray(points @ to_matrix(quat(body.orientation)) + body.center)

    def misses(self, paths: Array, envelope: int) -> NDArray[np.bool_]:
        legs = are_clear(self.envelopes[envelope], paths[:, :-1].reshape(-1, 3), paths[:, 1:].reshape(-1, 3))
        return np.asarray(legs.reshape(len(paths), -1).all(axis=1))


class Evasion:
    """A law, run in Python: coast if that misses everything, or else make the least burn that does."""

    def __init__(self, ship: Estimate, actuator: Actuator) -> None:
        self._ship, self._actuator = ship, actuator
        self._radius, self._period = radius_of(ship), float(actuator.limits.period)
        self._until_look = self._burn_time = 0.0
        self._force = np.zeros(3)
        goals = new_goal()
        goals["slides"] = goals["top_rate"] = goals["spin_radius"] = 0
        self._stop_spin = bound(fly_to_pose, actuator.limit_rows, goals, ship.stack, ship.stack)

    def __call__(self) -> int:
        if self._until_look <= 0.0:
            self._look()
        self._until_look -= self._period
        status = self._stop_spin()
        if self._burn_time <= 0.0:
            return status & FIRE
        force, torque = np.split(self._actuator.limits.command, 2)
        force[:] = self._force * min(1.0, self._burn_time / self._period)
        self._burn_time -= self._period
        if self._actuator.array.allocate(force, torque).fraction < _ENOUGH_THRUST:
            torque[:] = 0.0
        return FIRE

    def _look(self) -> None:
        ship, body = self._ship, self._ship.stack[0]
        others = map(ship.of, ship.ship.neighbors)
        hazards = [_Hazard(ship, other, self._radius) for other in others if self._is_near(other)]
        self._burn_time, self._until_look = 0.0, _CALM_LOOK
        threats = [h for h in hazards if not h.misses(h.paths(np.zeros((1, 3)), np.zeros(1)), 1)[0]]
        if not threats:
            return
        self._until_look = _URGENT_LOOK

        # Thrust that would also turn the ship is left out: nothing might be able to stop the turn.
        reaches = np.array([self._actuator.greatest_force(direction) for direction in DIRECTIONS])
        pushes = (DIRECTIONS * reaches[:, None] / body.mass)[reaches > 1e-4 * reaches.max()]
        velocity = max(threats, key=lambda threat: math.hypot(*threat.velocity)).velocity
        speed = max(math.hypot(*velocity), 0.05)
        changes = np.repeat(_BURN_SIZES, len(pushes)) * speed
        pushes = np.tile(pushes, (len(_BURN_SIZES), 1))
        times = np.append(0.0, changes / np.linalg.norm(pushes, axis=1))
        pushes = np.vstack([ZERO, pushes])
        in_world = pushes @ to_matrix(quat(body.orientation)).T
        paths = [hazard.paths(in_world, times) for hazard in hazards]
        for envelope in range(len(hazards[0].envelopes)):
            safe = np.all([h.misses(p, envelope) for h, p in zip(hazards, paths, strict=True)], axis=0)
            if safe.any():
                choice = int(np.flatnonzero(safe)[np.argmin(times[safe])])
                break
        else:
            # Nothing misses, so the impact is made as soft as can be.
            choice = int(np.linalg.norm(velocity + in_world * times[:, None], axis=1).argmin())
        self._force, self._burn_time = pushes[choice] * body.mass, float(times[choice])

    def _is_near(self, other: Estimate) -> bool:
        """Whether the ship is within reach of `other`, or would coast to be."""
        offset, velocity = self._ship.position - other.position, self._ship.velocity - other.velocity
        when = np.clip(-(offset @ velocity) / (velocity @ velocity + 1e-30), 0.0, _HORIZON)
        reach = 2.0 * (other.ship.shape.radius + self._radius)
        is_near = math.hypot(*(offset + when * velocity)) < reach
        return is_near and other.ship not in self._ship.ship.docked_ships
