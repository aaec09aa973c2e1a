"""The one rule that says where a body goes when nothing touches it, and bounds on how fast that changes."""

import math

from sim3d.compiled import fused_rule, inline_rule, rule
from sim3d.dynamics.body import Body, set_angular_momentum
from sim3d.dynamics.forces import outside_bounds, outside_load, swing_rate
from sim3d.spatial import (
    Quat,
    Vec,
    add,
    add_scaled,
    compose,
    cross,
    dot,
    from_rotation_vector,
    norm,
    normalized,
    put,
    quat,
    rotate,
    scale,
    times,
    unrotate,
    vec,
)

MAX_TURN_PER_STEP = 0.1
"""Radians. A faster spin is flown in shorter steps."""


@inline_rule
def acceleration_bounds(body: Body) -> tuple[float, float]:
    """The most that thrust and outside loads accelerate a body at any attitude: m/s^2 and rad/s^2."""
    linear, angular = outside_bounds(body) if body.has_outside_load else (0.0, 0.0)
    thrust_angular = norm(times(body.inverse_inertia, vec(body.torque)))
    return linear + norm(vec(body.force)) / body.mass, angular + thrust_angular


@rule
def _outside_torque(body: Body, lead: float) -> Vec:
    """The outside torque in the body frame, as it will be `lead` seconds from now."""
    q = compose(from_rotation_vector(scale(vec(body.angular_velocity), lead)), quat(body.orientation))
    return unrotate(q, outside_load(body, q)[1])


@inline_rule
def _torque_now(body: Body) -> Vec:
    return unrotate(quat(body.orientation), outside_load(body, quat(body.orientation))[1])


@fused_rule
def steps_for_spin(body: Body, dt: float) -> int:
    """Into how many steps `dt` must be cut so that the body turns little in each."""
    rate, torque, swing_square = vec(body.angular_velocity), vec(body.torque), 0.0
    if body.has_outside_load:
        torque, swing_square = add(torque, _torque_now(body)), swing_rate(body) ** 2
    gain = scale(times(body.inverse_inertia, torque), dt)
    square = 2.0 * (dot(rate, rate) + dot(gain, gain) + swing_square) * (dt / MAX_TURN_PER_STEP) ** 2
    return 1 if square <= 1.0 else math.ceil(min(math.sqrt(square), 1e9))


@inline_rule
def free_motion(body: Body, dt: float) -> tuple[Vec, Vec, Vec]:
    """How an untouched body moves in `dt`: its turn (a body-frame rotation vector), and the world-frame
    changes in its velocity and angular momentum. Thrust and outside loads act at the mid-step attitude.

    The turn is the fourth-order Magnus series of Euler's equations. A suffix counts derivatives in time.
    """
    q, torque = quat(body.orientation), vec(body.torque)
    if body.has_outside_load:
        torque = add(torque, _outside_torque(body, dt * 0.5))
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
    force, torque = rotate(middle, vec(body.force)), rotate(middle, vec(body.torque))
    if body.has_outside_load:
        outside = outside_load(body, middle)
        force, torque = add(force, outside[0]), add(torque, outside[1])
    return turn, scale(force, dt / body.mass), scale(torque, dt)


@inline_rule
def fly_free(body: Body, dt: float) -> None:
    """Move a body that cannot touch anything, without pybullet."""
    steps = steps_for_spin(body, dt)
    step = dt if steps == 1 else dt / steps
    for _ in range(steps):
        turn, velocity_gain, momentum_gain = free_motion(body, step)
        velocity = vec(body.velocity)
        put(body.position, add_scaled(vec(body.position), add_scaled(velocity, velocity_gain, 0.5), step))
        put(body.velocity, add(velocity, velocity_gain))
        put(body.orientation, normalized(compose(quat(body.orientation), from_rotation_vector(turn))))
        set_angular_momentum(body, add(vec(body.angular_momentum), momentum_gain))


@rule
def fly_free_out_of_line(body: Body, dt: float) -> None:
    """`fly_free` for callers that seldom need it: one compiled copy serves them all."""
    fly_free(body, dt)
