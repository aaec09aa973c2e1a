"""The orbit's outside load on a body in the falling frame: the tide, drag and the gravity-gradient torque."""

import math

from sim3d.compiled import Rows, fused_rule, inline_rule, kernel, rule
from sim3d.dynamics.body import Body, set_angular_velocity
from sim3d.dynamics.forces import add_steady_load, outside_load
from sim3d.dynamics.gravity import drag, gradient_torque, gravity, ground_velocity
from sim3d.dynamics.local_frame import Reference, ahead, mean_of
from sim3d.spatial import (
    ZERO,
    Vec,
    add,
    add_scaled,
    compose,
    dot,
    from_rotation_vector,
    norm,
    put,
    quat,
    rotate,
    scale,
    sub,
    vec,
)

LONGEST_STEP = 2.5
"""Seconds. A longer step is flown in parts, which keeps a libration within 0.001 degrees for hours."""
_ON_THE_GROUND = 1.0
"""Meters. The ground curves away from a straight path by less than this in a step."""


@fused_rule
def _tide(reference: Reference, sample: int, position: Vec) -> Vec:
    there = add(vec(reference.sample_positions[sample]), position)
    return sub(gravity(reference.field, there), vec(reference.sample_gravities[sample]))


@rule
def _rest_on_ground(reference: Reference, body: Body, dt: float) -> None:
    """Have the coming step end with the body on the ground below it, and moving with that."""
    field, center = reference.field, vec(reference.position)
    place = add(vec(reference.sample_positions[0]), vec(body.position))
    place = rotate(
        from_rotation_vector((0.0, 0.0, field.spin * dt)), scale(place, field.radius / norm(place))
    )
    velocity = sub(ground_velocity(field, place), vec(reference.velocity))
    put(body.velocity, velocity)
    put(body.position, add_scaled(sub(place, center), velocity, -dt))
    set_angular_velocity(body, (0.0, 0.0, field.spin))


@inline_rule
def add_orbit_load(reference: Reference, body: Body, drag_area: float, dt: float) -> bool:
    """Add the mean load over the step that the reference has just taken. `drag_area` (m^2) includes the drag
    coefficient. Returns whether the body is on the ground instead.

    A steady force ends the step at the right velocity, but dt^2 (a0 - a1) / 12 from the right place. The body
    is moved by those micrometers, which makes this the same step as the reference's.
    """
    field, position, velocity = reference.field, vec(body.position), vec(body.velocity)
    about_center = add(vec(reference.sample_positions[0]), position)
    if dot(about_center, about_center) < math.pow(field.radius + _ON_THE_GROUND, 2):
        _rest_on_ground(reference, body, dt)
        return True
    q = compose(from_rotation_vector(scale(vec(body.angular_velocity), 0.5 * dt)), quat(body.orientation))
    applied = outside_load(body, q)[0] if body.has_outside_load else ZERO
    pushed = scale(add(applied, rotate(q, vec(body.force))), 1.0 / body.mass)

    start = _tide(reference, 0, position)
    halfway = ahead(position, velocity, add(start, pushed), 0.5 * dt)
    middle = _tide(reference, 1, halfway)
    about_center = add(vec(reference.sample_positions[1]), halfway)
    speed = add(vec(reference.middle_velocity), add_scaled(velocity, add(middle, pushed), 0.5 * dt))
    slowing = drag(field, about_center, speed, drag_area / body.mass, dt)
    end = _tide(reference, 2, ahead(position, velocity, add(middle, add(pushed, slowing)), dt))

    torque = gradient_torque(field, about_center, q, body.inertia) if field.gravity_gradient else ZERO
    add_steady_load(body, scale(add(mean_of(start, middle, end), slowing), body.mass), torque)
    put(body.position, add_scaled(position, sub(start, end), dt * dt * (1 / 12)))
    return False


@kernel
def pull(references: Rows, bodies: Rows, drag_area: float, dt: float) -> bool:
    """`add_orbit_load` for a one-row body."""
    return add_orbit_load(references[0], bodies[0], drag_area, dt)
