"""Where bodies will coast to. The model is the world's own, in longer steps."""

import math

import numpy as np

from sim3d.compiled import Array, Rows, kernel, rule
from sim3d.dynamics.gravity import Field, drag, gravity
from sim3d.dynamics.local_frame import Reference, advance, ahead, mean_of, to_falling, to_world
from sim3d.spatial import Vec, add, add_scaled, dot, norm, put, scale, sub, vec

_TURN_PER_STEP = 0.07
"""Radians round the planet, which is a minute in a low orbit."""


@rule
def _longest_step(field: Field, position: Vec) -> float:
    return _TURN_PER_STEP * math.sqrt(max(norm(position), field.radius) ** 3 / field.mu)


@rule
def _step(field: Field, position: Vec, velocity: Vec, area_per_mass: float, dt: float) -> tuple[Vec, Vec]:
    """The reference's own step, with drag, about the planet's center. A body that has landed stays."""
    if norm(position) < field.radius:
        return position, velocity
    start = gravity(field, position)
    halfway = ahead(position, velocity, start, 0.5 * dt)
    middle = gravity(field, halfway)
    slowing = drag(field, halfway, add_scaled(velocity, add(start, middle), 0.25 * dt), area_per_mass, dt)
    end = gravity(field, ahead(position, velocity, middle, dt))
    early = add_scaled(slowing, add_scaled(start, middle, 2.0), 1 / 3)
    return ahead(position, velocity, early, dt), add_scaled(
        velocity, add(mean_of(start, middle, end), slowing), dt
    )


@rule
def _about_center(reference: Reference, position: Vec, velocity: Vec) -> tuple[Vec, Vec]:
    place, speed = to_falling(reference, position, velocity)
    return add(vec(reference.position), place), add(vec(reference.velocity), speed)


@rule
def nearest_on_segment(start: Vec, end: Vec) -> Vec:
    """The point between two others that is nearest the origin."""
    way = sub(end, start)
    return add_scaled(start, way, min(max(-dot(start, way) / (dot(way, way) + 1e-300), 0.0), 1.0))


@kernel
def _coast(references: Rows, area_per_mass: float, times: Array, kicks: Array, states: Array) -> None:
    reference: Reference = references[0]
    position, velocity = _about_center(reference, vec(states[0]), vec(states[0, 3:]))
    for k in range(len(times)):
        span = times[k] - (times[k - 1] if k else 0.0)
        steps = math.ceil(span / _longest_step(reference.field, vec(reference.position)))
        for _ in range(steps):
            advance(reference, span / steps)
            position, velocity = _step(reference.field, position, velocity, area_per_mass, span / steps)
        velocity = add(velocity, to_falling(reference, vec(kicks[k]), vec(kicks[k]))[0])
        place, speed = to_world(
            reference, sub(position, vec(reference.position)), sub(velocity, vec(reference.velocity))
        )
        put(states[k], place)
        put(states[k, 3:], speed)


def coast(
    references: Rows | None, state: Array, area_per_mass: float, times: Array, kicks: Array | None = None
) -> Array:
    """A body's world-frame position and velocity (n x 6) at rising `times` from now, when they are `state`.

    `references` is the world frame now, or None in zero gravity. `kicks` (n x 3, world frame, m/s) change the
    velocity at those times. `area_per_mass` is as for `drag`.
    """
    kicks = np.zeros((len(times), 3)) if kicks is None else np.ascontiguousarray(kicks)
    if references is None:
        velocities = state[3:] + kicks.cumsum(axis=0)
        positions = state[:3] + times[:, None] * velocities - (times[:, None] * kicks).cumsum(axis=0)
        return np.hstack([positions, velocities])
    states = np.empty((len(times), 6))
    states[0] = state
    _coast(references.copy(), float(area_per_mass), np.ascontiguousarray(times, dtype=float), kicks, states)
    return states


def references_after(references: Rows, seconds: float) -> Rows:
    """The world frame as it will be."""
    later = references.copy()
    _coast(later, 0.0, np.array([float(seconds)]), np.zeros((1, 3)), np.zeros((1, 6)))
    return later


@kernel
def _least_distance(references: Rows, states: Array, areas: tuple[float, float], seconds: float) -> float:
    reference: Reference = references[0]
    field = reference.field
    first, first_velocity = _about_center(reference, vec(states[0]), vec(states[0, 3:]))
    second, second_velocity = _about_center(reference, vec(states[1]), vec(states[1, 3:]))
    apart = least = sub(first, second)
    while seconds > 0.0:
        dt = min(seconds, _longest_step(field, second))
        closing = sub(first_velocity, second_velocity)
        first, first_velocity = _step(field, first, first_velocity, areas[0], dt)
        second, second_velocity = _step(field, second, second_velocity, areas[1], dt)
        # The middle of the cubic through both ends, since one chord would cut the curve by a meter or so.
        end, bend = sub(first, second), sub(closing, sub(first_velocity, second_velocity))
        middle = add_scaled(scale(add(apart, end), 0.5), bend, dt / 8)
        for nearest in (nearest_on_segment(apart, middle), nearest_on_segment(middle, end)):
            least = nearest if dot(nearest, nearest) < dot(least, least) else least
        apart, seconds = end, seconds - dt
    return norm(least)


def least_distance(
    references: Rows | None, states: Array, areas: tuple[float, float], seconds: float
) -> float:
    """The least distance (m) between two bodies that coast for `seconds` from `states` (2 x 6)."""
    if references is None:
        apart = (states[0] - states[1]).tolist()
        return norm(nearest_on_segment(vec(apart), add(vec(apart), scale(vec(apart[3:]), seconds))))
    return _least_distance(references, states, areas, float(seconds))
