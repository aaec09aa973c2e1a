"""Where ships will be: coasting, after a burn, or following a course.

A track has one row for each of a list of times. A row holds the world position of the center of mass, the
orientation, the velocity and the angular velocity.
"""

import math
from typing import NamedTuple

import numpy as np

from sim3d.binding import bound
from sim3d.compiled import Array, Rows, kernel, rule
from sim3d.controllers.navigation.model import BodyEstimate, fly_free_out_of_line, set_angular_velocity
from sim3d.controllers.navigation.relative import relative_motion, turn_between
from sim3d.spatial import IDENTITY, ZERO, Quat, Vec, add, add_scaled, norm, put, quat, rotate, scale, sub, vec

POSITION, ORIENTATION, VELOCITY, RATE = slice(0, 3), slice(3, 7), slice(7, 10), slice(10, 13)
_SUBSTEPS = 3
"""In which a course is followed from one row of a track to the next."""


class Pace(NamedTuple):
    """How a law flies a course, in SI units. It is a rough copy of the law, to forecast with."""

    spin_radius: float
    """See `relative_motion`."""
    top_speed: float
    braking: float
    """The acceleration that stops are planned with."""
    acceleration: float
    """The most that the ship is sure of."""
    top_rate: float
    angular_acceleration: float
    orientation: Quat
    radius: float = 0.0
    """Within which a waypoint is passed."""
    final_speed: float = math.inf
    """With `seconds`: the speed is at most this, plus what would cover the rest of the way in that time."""
    seconds: float = 1.0


def burn_track(
    stack: Rows, times: Array, force: Vec = ZERO, seconds: float = 0.0, turns: bool = True
) -> Array:
    """The track of a body under a body-frame `force` for `seconds`. Unless it `turns`, it keeps its
    attitude."""
    track = np.empty((len(times), 13))
    bound(_burn, stack, BodyEstimate.rows(1), times, force, seconds, turns, track)()
    return track


def course_track(stack: Rows, reference: Rows, waypoints: Array, pace: Pace, times: Array) -> Array:
    """The track of a ship that flies by `waypoints` (n x 4), in the frame of a `reference` that coasts.

    Each has a position, and how much farther the ship brakes as if it lay.
    """
    track = np.empty((len(times), 13))
    bound(_follow, (stack, reference), BodyEstimate.rows(2), waypoints, pace, times, track)()
    return track


@rule
def _let_coast(body: BodyEstimate) -> None:
    put(body.force, ZERO)
    put(body.torque, ZERO)
    body.has_outside_load = False


@rule
def _note(row: Array, body: BodyEstimate) -> None:
    put(row, vec(body.position))
    put(row[3:], quat(body.orientation))
    put(row[7:], vec(body.velocity))
    put(row[10:], vec(body.angular_velocity))


@kernel
def _burn(
    stacks: Rows, bodies: Rows, times: Array, force: Vec, seconds: float, turns: bool, track: Array
) -> None:
    bodies[0] = stacks[0]
    body: BodyEstimate = bodies[0]
    _let_coast(body)
    if not turns:
        set_angular_velocity(body, ZERO)
    _note(track[0], body)
    for i in range(1, len(times)):
        step = times[i] - times[i - 1]
        burning = min(max(seconds - times[i - 1], 0.0), step)
        for span, push in ((burning, force), (step - burning, ZERO)):
            if span > 0.0:
                put(body.force, push)
                fly_free_out_of_line(body, span)
        _note(track[i], body)


@rule
def _change(way: Vec, overrun: float, present: Vec, limits: tuple[float, float, float], dt: float) -> Vec:
    """One step's change in a velocity or rate, given the top speed, the braking and the most acceleration."""
    top, braking, most = limits
    distance = norm(way)
    ahead, half = max(distance + overrun - 0.5 * dt * norm(present), 0.0), 0.5 * dt * braking
    speed = min(top, math.sqrt(2.0 * braking * ahead + half * half) - half, ahead / (1.5 * dt))
    change = sub(scale(way, speed / distance) if distance > 0.0 else ZERO, present)
    return scale(change, min(1.0, most * dt / (norm(change) + 1e-300)))


@kernel
def _follow(
    starts: tuple[Rows, Rows], bodies: Rows, waypoints: Array, pace: Pace, times: Array, track: Array
) -> None:
    bodies[0] = starts[0][0]
    bodies[1] = starts[1][0]
    body, reference = bodies[0], bodies[1]
    _let_coast(body)
    _let_coast(reference)
    _note(track[0], body)
    leg, turning = 0, (pace.top_rate, 0.5 * pace.angular_acceleration, pace.angular_acceleration)
    for i in range(1, len(times)):
        dt = (times[i] - times[i - 1]) / _SUBSTEPS
        for _ in range(_SUBSTEPS):
            position, velocity, orientation, rate = relative_motion(body, reference, pace.spin_radius)
            way = sub(vec(waypoints[leg]), position)
            if leg < len(waypoints) - 1 and norm(way) <= max(pace.radius, norm(velocity) * dt):
                leg += 1
                way = sub(vec(waypoints[leg]), position)
            top = min(pace.top_speed, pace.final_speed + norm(way) / pace.seconds)
            change = _change(way, waypoints[leg, 3], velocity, (top, pace.braking, pace.acceleration), dt)
            change = rotate(quat(reference.orientation) if pace.spin_radius > 0.0 else IDENTITY, change)
            turn = _change(turn_between(orientation, pace.orientation), 0.0, rate, turning, dt)
            set_angular_velocity(body, add(vec(body.angular_velocity), rotate(quat(body.orientation), turn)))
            put(body.velocity, add(vec(body.velocity), change))
            put(body.position, add_scaled(vec(body.position), change, -0.5 * dt))
            fly_free_out_of_line(body, dt)
            fly_free_out_of_line(reference, dt)
        _note(track[i], body)
