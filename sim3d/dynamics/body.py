"""A rigid body's state and mass properties."""

import math
from collections.abc import Mapping
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike

from sim3d.compiled import (
    Array,
    Floats3,
    Floats3x3,
    Floats4,
    Record,
    Rows,
    inline_rule,
    kernel,
    rule,
)
from sim3d.errors import unit_vector, vector
from sim3d.model.mass import MassProperties
from sim3d.spatial import (
    Quat,
    Vec,
    add,
    add_scaled,
    cross,
    dot,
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

MOTION = ("position", "orientation", "velocity", "angular_velocity")


class OutsideLoad(Record):
    """The sum of a step's outside forces (N), and of their torques about the center of mass (N m)."""

    world_force: Floats3  # these two do not turn with the body
    world_torque: Floats3
    turns: Annotated[bool, np.int64]  # whether any of the rest is set, which do
    body_force: Floats3
    body_torque: Floats3
    world_moments: Floats3x3  # row k: each world-frame force, times the body-frame coordinate k of its arm


class Body(Record):
    """A rigid body. The body frame has the root link's axes and origin."""

    position: Floats3  # of the center of mass, world frame
    velocity: Floats3
    orientation: Floats4
    angular_velocity: Floats3  # world frame; follows from the momentum
    angular_momentum: Floats3  # world frame, about the center of mass
    force: Floats3  # of the thrusters: body frame, mean over the step
    torque: Floats3  # of the thrusters: body frame, about the center of mass
    mass: float
    center: Floats3  # of mass, body frame
    inertia: Floats3x3  # body frame, about the center of mass
    inverse_inertia: Floats3x3
    has_outside_load: Annotated[bool, np.int64]  # this wide, so that the record after it is aligned
    outside: OutsideLoad


BODY_HEAD = Body.row_type().itemsize - OutsideLoad.row_type().itemsize
"""Bytes, which hold all that a step reads of a body with no outside load."""


@inline_rule
def set_orientation(body: Body, orientation: Quat) -> None:
    """Turn a body by a little. Of the two quaternions for the new attitude, it gets the one near its old."""
    q, old = normalized(orientation), quat(body.orientation)
    sign = math.copysign(1.0, q[0] * old[0] + q[1] * old[1] + q[2] * old[2] + q[3] * old[3])
    put(body.orientation, (q[0] * sign, q[1] * sign, q[2] * sign, q[3] * sign))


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


def set_motion(bodies: Rows, motion: Mapping[str, ArrayLike], whose: str) -> None:
    """Give a one-row body any of `MOTION`, or raise an error with `whose` in it and change nothing."""
    checked = {}
    for name, value in motion.items():
        what = f"The {name} {whose}"
        checked[name] = unit_vector(what, value, 4) if name == "orientation" else vector(what, value)
    for name, value in checked.items():
        bodies[name] = value
    set_angular_velocity(bodies[0], vec(bodies["angular_velocity"][0]))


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
