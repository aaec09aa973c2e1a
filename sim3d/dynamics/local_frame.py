"""The world frame in orbit: its origin rides the reference orbit, +z is up, +y the normal and +x forward.

Bodies are flown in the falling frame, which has that origin and the planet's inertial axes. There only the
tide acts, and momentum and contact are as in zero gravity. Users and pilots see the turning world frame.
"""

from typing import NamedTuple

import numpy as np

from sim3d.binding import bound
from sim3d.compiled import (
    Array,
    Floats3,
    Floats3x3,
    Floats4,
    Record,
    Rows,
    fused_rule,
    inline_rule,
    kernel,
    rule,
)
from sim3d.dynamics.body import MOTION, Body, set_angular_velocity
from sim3d.dynamics.forces import clear_outside_load
from sim3d.dynamics.gravity import Field, gravity, new_field
from sim3d.dynamics.orbit import Orbit
from sim3d.spatial import (
    ZERO,
    Quat,
    Vec,
    add,
    add_scaled,
    compose,
    conjugate,
    cross,
    dot,
    from_matrix,
    from_rotation_vector,
    norm,
    normalized,
    put,
    quat,
    rotate,
    scale,
    sub,
    unrotate,
    vec,
)


class Reference(Record):
    """The world frame, in the planet's inertial axes and about its center."""

    position: Floats3
    velocity: Floats3
    gravity: Floats3
    orientation: Floats4
    rate: Floats3
    spin_up: Floats3  # the rate's derivative, as far as the orbit's eccentricity causes it
    time: float
    # The last step's samples, at its start, middle and end. Bodies take theirs beside these.
    sample_positions: Floats3x3
    sample_gravities: Floats3x3
    middle_velocity: Floats3
    field: Field


class Inertial(NamedTuple):
    """A ship's motion in the planet's inertial axes, about its center."""

    position: Array
    velocity: Array
    orientation: Array
    angular_velocity: Array


class View(NamedTuple):
    """What lies beyond the ships, in the world frame."""

    planet_center: Vec
    planet_orientation: Quat
    """Of the axes that turn with it. At the start they are the inertial ones."""
    sun: Vec
    eclipse: bool
    """Whether the planet hides the sun's center."""
    origin_velocity: Vec
    """Against the inertial axes, as is the frame's `rate`."""
    rate: Vec
    stars: Quat
    """The inertial axes."""


@fused_rule
def ahead(position: Vec, velocity: Vec, acceleration: Vec, seconds: float) -> Vec:
    """Where a steady acceleration leads."""
    return add_scaled(position, add_scaled(velocity, acceleration, 0.5 * seconds), seconds)


@fused_rule
def mean_of(start: Vec, middle: Vec, end: Vec) -> Vec:
    """Simpson's rule."""
    return scale(add_scaled(add(start, end), middle, 4.0), 1 / 6)


@rule
def _align(reference: Reference) -> None:
    """Bring the axes and their rate up to date with the position and velocity."""
    position, velocity = vec(reference.position), vec(reference.velocity)
    momentum, radius = cross(position, velocity), norm(position)
    size = norm(momentum)
    up, normal = scale(position, 1.0 / radius), scale(momentum, 1.0 / size)
    pull = gravity(reference.field, position)
    put(reference.gravity, pull)
    turning = scale(normal, size / (radius * radius))
    put(reference.rate, add_scaled(turning, up, radius * dot(pull, normal) / size))
    put(reference.spin_up, scale(turning, -2.0 * dot(velocity, up) / radius))
    # The shortest turn that puts +z up, then one about +z. Small turns keep the quaternion's sign.
    q = quat(reference.orientation)
    x, y, z = unrotate(q, up)
    q = compose(q, normalized((-y, x, 0.0, 1.0 + z)))
    x, y, _ = unrotate(q, normal)
    put(reference.orientation, normalized(compose(q, (0.0, 0.0, -x / (1.0 + y), 1.0))))


@rule
def advance(reference: Reference, dt: float) -> None:
    """One Runge-Kutta-Nystrom step, of fourth order."""
    position, velocity, start = vec(reference.position), vec(reference.velocity), vec(reference.gravity)
    halfway = ahead(position, velocity, start, 0.5 * dt)
    middle = gravity(reference.field, halfway)
    there = ahead(position, velocity, middle, dt)
    end = gravity(reference.field, there)
    for k, (place, pull) in enumerate(((position, start), (halfway, middle), (there, end))):
        put(reference.sample_positions[k], place)
        put(reference.sample_gravities[k], pull)
    put(reference.middle_velocity, add_scaled(velocity, add(start, middle), 0.25 * dt))
    put(reference.position, ahead(position, velocity, scale(add_scaled(start, middle, 2.0), 1 / 3), dt))
    put(reference.velocity, add_scaled(velocity, mean_of(start, middle, end), dt))
    reference.time += dt
    _align(reference)


@kernel
def advance_rows(references: Rows, dt: float) -> None:
    advance(references[0], dt)


@fused_rule
def to_falling(reference: Reference, position: Vec, velocity: Vec) -> tuple[Vec, Vec]:
    """A world-frame position and velocity, in the falling frame."""
    q = quat(reference.orientation)
    place = rotate(q, position)
    return place, add(rotate(q, velocity), cross(vec(reference.rate), place))


@fused_rule
def to_world(reference: Reference, position: Vec, velocity: Vec) -> tuple[Vec, Vec]:
    """A falling-frame position and velocity, in the world frame."""
    q = quat(reference.orientation)
    return unrotate(q, position), unrotate(q, sub(velocity, cross(vec(reference.rate), position)))


@rule
def move_to_falling(reference: Reference, body: Body) -> None:
    """Restate a body's world-frame motion in the falling frame."""
    q = quat(reference.orientation)
    position, velocity = to_falling(reference, vec(body.position), vec(body.velocity))
    put(body.position, position)
    put(body.velocity, velocity)
    put(body.orientation, compose(q, quat(body.orientation)))
    set_angular_velocity(body, add(rotate(q, vec(body.angular_velocity)), vec(reference.rate)))


@inline_rule
def move_to_world(reference: Reference, body: Body) -> None:
    """Restate a body's falling-frame motion in the world frame."""
    q = quat(reference.orientation)
    position, velocity = to_world(reference, vec(body.position), vec(body.velocity))
    put(body.position, position)
    put(body.velocity, velocity)
    put(body.orientation, compose(conjugate(q), quat(body.orientation)))
    set_angular_velocity(body, unrotate(q, sub(vec(body.angular_velocity), vec(reference.rate))))


@kernel
def show_in_world(references: Rows, bodies: Rows, views: Rows) -> None:
    """Make `views` the same body in the world frame. Its outside load is what the tide and the frame's
    turning do to it there."""
    reference: Reference = references[0]
    body: Body = bodies[0]
    views[0] = body
    view: Body = views[0]
    q, rate, place = quat(reference.orientation), vec(reference.rate), vec(body.position)
    move_to_world(reference, view)

    tide = sub(gravity(reference.field, add(vec(reference.position), place)), vec(reference.gravity))
    swept = add_scaled(cross(rate, place), rotate(q, vec(view.velocity)), 2.0)
    apparent = sub(tide, add(cross(rate, swept), cross(vec(reference.spin_up), place)))
    clear_outside_load(view)
    view.has_outside_load = True
    put(view.outside.world_force, scale(unrotate(q, apparent), body.mass))


@kernel
def _view(references: Rows, sun: Vec, position: Vec) -> tuple[Vec, Quat, Vec, bool, Vec, Vec, Quat]:
    reference: Reference = references[0]
    q, center = quat(reference.orientation), (0.0, 0.0, -norm(vec(reference.position)))
    turned = from_rotation_vector((0.0, 0.0, reference.field.spin * reference.time))
    place, sunward = sub(position, center), unrotate(q, sun)
    eclipse = dot(place, sunward) < 0.0 and norm(cross(place, sunward)) < reference.field.radius
    velocity, rate = unrotate(q, vec(reference.velocity)), unrotate(q, vec(reference.rate))
    return center, compose(conjugate(q), turned), sunward, eclipse, velocity, rate, conjugate(q)


class LocalFrame:
    """Carries the reference orbit along. `rows` is one `Reference`."""

    def __init__(self, orbit: Orbit, dt: float) -> None:
        self.orbit, self.rows, self._dt = orbit, Reference.rows(1), dt
        self.rows["field"] = new_field(orbit.planet, orbit.j2, orbit.gravity_gradient, orbit.drag)
        self.rows["position"], self.rows["velocity"] = orbit.position, orbit.velocity
        normal = np.cross(orbit.position, orbit.velocity)
        axes = np.array([np.cross(normal, orbit.position), normal, orbit.position]).T
        self.rows["orientation"] = from_matrix(axes / np.linalg.norm(axes, axis=0))
        bound(advance_rows, self.rows, 0.0)()
        self.advance = bound(advance_rows, self.rows, dt)

    @property
    def reference(self) -> Reference:
        reference: Reference = self.rows[0]
        return reference

    def orientation_at(self, time: float) -> Quat:
        """The world's axes in the inertial ones, at a time within the last step."""
        reference = self.reference
        turn = from_rotation_vector(scale(vec(reference.rate), time - reference.time))
        x, y, z, w = map(float, compose(turn, quat(reference.orientation)))
        return x, y, z, w

    def middle_orientation(self) -> Quat:
        """The same in the middle of the last step."""
        return self.orientation_at(self.reference.time - 0.5 * self._dt)

    def take_from_world(self, views: Rows, bodies: Rows) -> None:
        """Give a one-row body the motion that `views` has in the world frame."""
        for name in MOTION:
            bodies[name] = views[name]
        move_to_falling(self.reference, bodies[0])

    def shown(self, position: Array, orientation: Array, velocity: Array, rate: Array) -> tuple[Array, ...]:
        """A motion in the falling frame, as it is in the world frame."""
        reference, q = self.reference, quat(self.reference.orientation)
        place, speed = to_world(reference, vec(position), vec(velocity))
        turned = compose(conjugate(q), quat(orientation))
        return tuple(map(np.array, (place, turned, speed, unrotate(q, vec(rate - reference.rate)))))

    def inertial(self, bodies: Rows) -> Inertial:
        """The motion of a one-row body that is in the falling frame."""
        reference, body = self.reference, bodies[0]
        position, velocity = reference.position + body.position, reference.velocity + body.velocity
        return Inertial(position, velocity, body.orientation.copy(), body.angular_velocity.copy())

    def view(self, position: Vec = ZERO) -> View:
        """The planet and the sun, as seen from a world-frame position."""
        return View(*_view(self.rows, self.orbit.sun, position))
