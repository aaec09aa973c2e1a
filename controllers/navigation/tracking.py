"""Noisy, late sightings of a target, and the estimate that a pilot makes of them."""

import math
from collections import deque
from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
from pydantic import Field, ValidationError

from sim3d.compiled import Array, Rows, kernel
from sim3d.dynamics.body import Body, point_motion, set_angular_velocity
from sim3d.dynamics.free_motion import fly_free
from sim3d.errors import InputError
from sim3d.model.files import describe
from sim3d.model.spec import Spec
from sim3d.spatial import (
    Vec,
    add,
    add_scaled,
    compose,
    conjugate,
    from_rotation_vector,
    normalized,
    put,
    quat,
    rotation_vector,
    scale,
    sub,
    vec,
)

MEMORY = 10.0
"""Seconds over which sightings are averaged."""

_Deviation = Annotated[float, Field(ge=0, le=100)]


class Navigation(Spec):
    """Errors in each sighting of the target's port, as standard deviations on each axis (m, m/s, deg, deg/s),
    and the sighting's age in seconds. The ship knows its own motion exactly."""

    position_noise: _Deviation = 0.0
    velocity_noise: _Deviation = 0.0
    attitude_noise_deg: _Deviation = 0.0
    rate_noise_deg: _Deviation = 0.0
    delay: Annotated[float, Field(ge=0, le=600)] = 0.0

    def __init__(self, **settings: Any) -> None:
        try:
            super().__init__(**settings)
        except ValidationError as error:
            raise InputError(describe(error, Navigation, "navigation")) from None


class Tracker:
    """Keeps `estimates`, one Body row, up to date with what the sightings say of a target."""

    def __init__(self, navigation: Navigation, rng: np.random.Generator, point: Array) -> None:
        """`point` is what is sighted, in the target's body frame."""
        self.estimates = Body.rows(1)
        self._rng, self._point, self._delay = rng, np.array(point), navigation.delay
        angles = math.radians(navigation.attitude_noise_deg), math.radians(navigation.rate_noise_deg)
        self._noise = np.array([navigation.position_noise, navigation.velocity_noise, *angles])
        self._sightings: deque[tuple[float, Rows]] = deque()
        self._time, self._count = 0.0, 0

    def uncertainty(self, period: float) -> Array:
        """How far the estimate wanders in position, velocity, attitude and rate."""
        position, velocity, attitude, rate = self._noise * math.sqrt(min(1.0, 0.5 * period / MEMORY))
        drifts = 0.5 * MEMORY * velocity, 0.5 * MEMORY * rate
        return np.array([math.hypot(position, drifts[0]), velocity, math.hypot(attitude, drifts[1]), rate])

    def sight_and_fly(self, target: Rows, elapsed: float, law: Callable[[], int]) -> int:
        """Take a sighting, `elapsed` seconds after the last, and run a law that reads `estimates`."""
        self._time += elapsed
        sightings = self._sightings
        sightings.append((self._time, target.copy()))
        while len(sightings) > 1 and sightings[1][0] <= self._time - self._delay + 1e-9:
            sightings.popleft()
        taken, seen = sightings[0]
        self._count += 1
        gain = min(1.0, max(1.0 / self._count, elapsed / MEMORY)) if self._noise.any() else 1.0
        errors = self._rng.standard_normal((4, 3)) * self._noise[:, None]
        if self._count == 1:
            self.estimates[:] = seen
        _blend(self.estimates, seen.copy(), self._point, errors, self._time - taken, elapsed, gain)
        return law()


@kernel
def _blend(
    estimates: Rows, sightings: Rows, point: Array, errors: Array, age: float, elapsed: float, gain: float
) -> None:
    """Carry the estimate and the sighting on to the present, and move the first toward the second."""
    estimate: Body = estimates[0]
    seen: Body = sightings[0]
    for body, seconds in ((estimate, elapsed), (seen, age)):
        put(body.force, (0.0, 0.0, 0.0))
        put(body.torque, (0.0, 0.0, 0.0))
        body.has_outside_load = False
        fly_free(body, seconds)
    position, velocity = point_motion(estimate, vec(point))
    seen_position, seen_velocity = point_motion(seen, vec(point))
    # An error in a speed grows into one of place while the sighting ages.
    position_error: Vec = add_scaled(vec(errors[0]), vec(errors[1]), age)
    attitude_error: Vec = add_scaled(vec(errors[2]), vec(errors[3]), age)
    position = add_scaled(position, sub(add(seen_position, position_error), position), gain)
    velocity = add_scaled(velocity, sub(add(seen_velocity, vec(errors[1])), velocity), gain)
    orientation, rate = quat(estimate.orientation), vec(estimate.angular_velocity)
    turn = add(rotation_vector(compose(quat(seen.orientation), conjugate(orientation))), attitude_error)
    rate = add_scaled(rate, sub(add(vec(seen.angular_velocity), vec(errors[3])), rate), gain)

    estimates[0] = seen
    put(estimate.orientation, normalized(compose(from_rotation_vector(scale(turn, gain)), orientation)))
    set_angular_velocity(estimate, rate)
    moved_position, moved_velocity = point_motion(estimate, vec(point))
    put(estimate.position, add(vec(estimate.position), sub(position, moved_position)))
    put(estimate.velocity, add(vec(estimate.velocity), sub(velocity, moved_velocity)))
