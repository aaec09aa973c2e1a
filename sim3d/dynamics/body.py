"""A rigid body's state, and the one rule that says where it goes when nothing touches it."""

import math

import numpy as np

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
from sim3d.model.mass import MassProperties
from sim3d.spatial import (
    Quat,
    Vec,
    add,
    add_scaled,
    compose,
    cross,
    dot,
    from_rotation_vector,
    normalized,
    put,
    quat,
    rotate,
    scale,
    sub,
    times,
    unrotate,
    vec,
)

MAX_TURN_PER_STEP = 0.1
"""Radians. A faster spin is flown in shorter steps."""


class Body(Record):
    """A rigid body. The body frame has the root link's axes and origin."""

    position: Floats3  # of the center of mass, world frame
    velocity: Floats3
    orientation: Floats4
    angular_velocity: Floats3  # world frame; follows from the momentum
    angular_momentum: Floats3  # world frame, about the center of mass
    force: Floats3  # body frame, mean over the step
    torque: Floats3  # body frame, about the center of mass
    mass: float
    center: Floats3  # of mass, body frame
    inertia: Floats3x3  # body frame, about the center of mass
    inverse_inertia: Floats3x3


@inline_rule
def set_angular_momentum(body: Body, momentum: Vec) -> None:
    """Set the world-frame angular momentum, and the rate that it implies."""
    q = quat(body.orientation)
    put(body.angular_momentum, momentum)
    put(body.angular_velocity, rotate(q, times(body.inverse_inertia, unrotate(q, momentum))))


@rule
def set_angular_velocity(body: Body, rate: Vec) -> None:
    """Set the world-frame rate, and the momentum that it implies. Call it after changing the orientation."""
    q = quat(body.orientation)
    put(body.angular_velocity, rate)
    put(body.angular_momentum, rotate(q, times(body.inertia, unrotate(q, rate))))


@inline_rule
def set_thrust(body: Body, force: Vec, moment: Vec) -> None:
    """Set the step's force, and its moment about the body frame's origin."""
    put(body.force, force)
    put(body.torque, sub(moment, cross(vec(body.center), force)))


@inline_rule
def point_motion(body: Body, point: Vec) -> tuple[Vec, Vec]:
    """The world position and velocity of a point given in the body frame."""
    arm = rotate(quat(body.orientation), sub(point, vec(body.center)))
    return add(vec(body.position), arm), add(vec(body.velocity), cross(vec(body.angular_velocity), arm))


@rule
def invert_inertia(body: Body) -> None:
    """Bring `inverse_inertia` up to date."""
    rows = vec(body.inertia[0]), vec(body.inertia[1]), vec(body.inertia[2])
    factor = 1.0 / dot(rows[0], cross(rows[1], rows[2]))
    for i in range(3):
        put(body.inverse_inertia[i], scale(cross(rows[(i + 1) % 3], rows[(i + 2) % 3]), factor))


@rule
def move_center(body: Body, center: Vec) -> None:
    """Move the center of mass within a hull that goes on as it was, once `inertia` holds its new value."""
    position, velocity = point_motion(body, center)
    put(body.position, position)
    put(body.velocity, velocity)
    put(body.center, center)
    invert_inertia(body)
    set_angular_velocity(body, vec(body.angular_velocity))


@rule
def add_mass(body: Body, mass: float, point: Vec, own_inertia: float) -> None:
    """Add (or, if negative, remove) a ball of mass that moves with the hull, at a body-frame point."""
    total = body.mass + mass
    arm = sub(point, vec(body.center))
    reduced = body.mass * mass / total
    for i in range(3):
        for j in range(3):
            body.inertia[i, j] -= reduced * arm[i] * arm[j]
        body.inertia[i, i] += reduced * dot(arm, arm) + own_inertia
    body.mass = total
    move_center(body, add_scaled(vec(body.center), arm, mass / total))


@kernel
def _move_center(bodies: Rows, center: Array) -> None:
    move_center(bodies[0], vec(center))


def mass_properties(bodies: Rows) -> MassProperties:
    """A copy of those of a one-row body."""
    return MassProperties(float(bodies["mass"][0]), bodies["center"][0].copy(), bodies["inertia"][0].copy())


def set_mass_properties(bodies: Rows, properties: MassProperties) -> None:
    """Give a one-row body new mass properties, leaving its hull's pose and motion as they were."""
    bodies["mass"], bodies["inertia"] = properties.mass, properties.inertia
    _move_center(bodies, np.array(properties.center, dtype=float))


def new_body(mass: float, center: Array, inertia: Array) -> Rows:
    """One body at rest, unrotated, with its center of mass at the world's origin."""
    bodies = Body.rows(1)
    bodies["orientation"][0, 3] = 1.0
    bodies["center"] = center
    set_mass_properties(bodies, MassProperties(mass, center, inertia))
    return bodies


@rule
def apply_impulse(body: Body, impulse: Vec, angular_impulse: Vec, point: Vec) -> None:
    """Strike a body at a world point, with an impulse (N s) and an angular impulse about that point."""
    put(body.velocity, add_scaled(vec(body.velocity), impulse, 1.0 / body.mass))
    about_center = add(angular_impulse, cross(sub(point, vec(body.position)), impulse))
    set_angular_momentum(body, add(vec(body.angular_momentum), about_center))


@fused_rule
def steps_for_spin(body: Body, dt: float) -> int:
    """Into how many steps `dt` must be cut so that the body turns little in each."""
    rate, gain = vec(body.angular_velocity), scale(times(body.inverse_inertia, vec(body.torque)), dt)
    square = 2.0 * (dot(rate, rate) + dot(gain, gain)) * (dt / MAX_TURN_PER_STEP) ** 2
    return 1 if square <= 1.0 else math.ceil(min(math.sqrt(square), 1e9))


@inline_rule
def free_motion(body: Body, dt: float) -> tuple[Vec, Vec, Vec]:
    """How an untouched body moves in `dt`: its turn (a body-frame rotation vector), and the world-frame
    changes in its velocity and angular momentum. Thrust acts at the mid-step attitude.

    The turn is the fourth-order Magnus series of Euler's equations.
    """
    q, torque = quat(body.orientation), vec(body.torque)
    momentum = unrotate(q, vec(body.angular_momentum))
    rate = times(body.inverse_inertia, momentum)
    momentum_1 = add(torque, cross(momentum, rate))
    rate_1 = times(body.inverse_inertia, momentum_1)
    momentum_2 = add(cross(momentum_1, rate), cross(momentum, rate_1))
    rate_2 = times(body.inverse_inertia, momentum_2)
    momentum_3 = add_scaled(
        add(cross(momentum_2, rate), cross(momentum, rate_2)), cross(momentum_1, rate_1), 2.0
    )
    rate_3 = times(body.inverse_inertia, momentum_3)

    third = add_scaled(rate_2, cross(rate, rate_1), 0.5)
    series = add_scaled(third, add(rate_3, cross(rate, rate_2)), dt * 0.25)
    turn = scale(add_scaled(rate, add_scaled(rate_1, series, dt * (1 / 3)), dt * 0.5), dt)
    middle: Quat = compose(q, from_rotation_vector(scale(add_scaled(rate, rate_1, dt * (1 / 3)), dt * 0.5)))
    return turn, scale(rotate(middle, vec(body.force)), dt / body.mass), scale(rotate(middle, torque), dt)


@inline_rule
def fly_free(body: Body, dt: float) -> None:
    """Move a body that cannot touch anything, without the engine."""
    steps = steps_for_spin(body, dt)
    step = dt if steps == 1 else dt / steps
    for _ in range(steps):
        turn, velocity_gain, momentum_gain = free_motion(body, step)
        velocity = vec(body.velocity)
        put(body.position, add_scaled(vec(body.position), add_scaled(velocity, velocity_gain, 0.5), step))
        put(body.velocity, add(velocity, velocity_gain))
        put(body.orientation, normalized(compose(quat(body.orientation), from_rotation_vector(turn))))
        set_angular_momentum(body, add(vec(body.angular_momentum), momentum_gain))
