"""Motion as seen from another body, or from a ship's own axes."""

from typing import TypeAlias

from sim3d.compiled import inline_rule, rule
from sim3d.controllers.navigation.model import BodyEstimate
from sim3d.spatial import (
    Quat,
    Vec,
    add,
    add_scaled,
    compose,
    conjugate,
    cross,
    dot,
    quat,
    rotation_vector,
    sub,
    unrotate,
    vec,
)

Motion: TypeAlias = tuple[Vec, Vec, Quat, Vec]
"""A position, a velocity and an orientation in some frame, and a rate relative to it in the ship's axes."""


@rule
def relative_motion(body: BodyEstimate, reference: BodyEstimate, spin_radius: float) -> Motion:
    """The position, velocity and orientation of `body` in the body frame of `reference`, and its relative
    rate in its own frame.

    Circling with a turning reference is costly far from it, so beyond `spin_radius` the velocity is measured
    in a frame that turns less and less. With a radius of 0 the frame has the world's axes, about the
    reference's center of mass.
    """
    q, frame = quat(body.orientation), quat(reference.orientation)
    offset = sub(vec(body.position), vec(reference.position))
    if spin_radius == 0.0:
        return offset, sub(vec(body.velocity), vec(reference.velocity)), q, body_rate(body)
    spin, square = vec(reference.angular_velocity), dot(offset, offset)
    weight = spin_radius * spin_radius / square if square > spin_radius * spin_radius else 1.0
    velocity = add_scaled(sub(vec(body.velocity), vec(reference.velocity)), cross(spin, offset), -weight)
    return (
        add(unrotate(frame, offset), vec(reference.center)),
        unrotate(frame, velocity),
        compose(conjugate(frame), q),
        unrotate(q, sub(vec(body.angular_velocity), spin)),
    )


@inline_rule
def turn_between(orientation: Quat, goal: Quat) -> Vec:
    """The shortest turn from one attitude to another, as a rotation vector in the first one's axes (rad)."""
    return rotation_vector(compose(conjugate(orientation), goal))


@inline_rule
def body_rate(body: BodyEstimate) -> Vec:
    """The angular velocity in the body's own axes (rad/s)."""
    return unrotate(quat(body.orientation), vec(body.angular_velocity))
