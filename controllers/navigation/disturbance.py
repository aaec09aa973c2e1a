"""An observer of the steady accelerations that a ship's own thrust does not explain.

They come from an outside force, from the turning of the frame that the ship flies in, or from the thrust of
the ship that carries that frame. Laws feed them forward.
"""

from sim3d.compiled import Array, Floats3, Floats4, Record, inline_rule, rule
from sim3d.controllers.navigation.model import BodyEstimate
from sim3d.controllers.navigation.relative import Motion, body_rate
from sim3d.spatial import ZERO, Vec, add, add_scaled, cross, put, quat, rotate, scale, sub, times, vec


class Disturbance(Record):
    """Linear values are in the axes of the law's frame, and angular ones in the ship's. All zeros is none."""

    acceleration: Floats3  # m/s^2
    angular_acceleration: Floats3  # rad/s^2, beyond the ship's own gyroscopic one
    enabled: bool
    primed: bool  # whether what follows is from just one period ago
    velocity: Floats3
    orientation: Floats4
    rate: Floats3
    gyroscopic: Floats3
    linear_sample: Floats3
    angular_sample: Floats3


@inline_rule
def gyroscopic_acceleration(body: BodyEstimate) -> Vec:
    """How the body rate changes with no torque: -I^-1 (w x I w), in rad/s^2."""
    rate = body_rate(body)
    return times(body.inverse_inertia, cross(times(body.inertia, rate), rate))


@rule
def _accept(estimate: Array, last: Array, sample: Vec) -> None:
    """Believe only what two periods in a row agree on, so that one shove is not taken for a force."""
    for k in range(3):
        estimate[k] = max(min(sample[k], last[k]), min(max(sample[k], last[k]), 0.0))
        last[k] = sample[k]


@rule
def observe(seen: Disturbance, body: BodyEstimate, motion: Motion, given: Array, period: float) -> None:
    """Take in one period, in which the thrusters have `given` this mean force and torque (body frame)."""
    _, velocity, orientation, rate = motion
    gyroscopic, linear, angular = gyroscopic_acceleration(body), ZERO, ZERO
    if seen.primed:
        thrust = add(rotate(quat(seen.orientation), vec(given)), rotate(orientation, vec(given)))
        linear = add_scaled(scale(sub(velocity, vec(seen.velocity)), 1.0 / period), thrust, -0.5 / body.mass)
        angular = sub(
            scale(sub(rate, vec(seen.rate)), 1.0 / period), times(body.inverse_inertia, vec(given[3:]))
        )
        angular = add_scaled(angular, add(gyroscopic, vec(seen.gyroscopic)), -0.5)
    _accept(seen.acceleration, seen.linear_sample, linear)
    _accept(seen.angular_acceleration, seen.angular_sample, angular)
    put(seen.velocity, velocity)
    put(seen.orientation, orientation)
    put(seen.rate, rate)
    put(seen.gyroscopic, gyroscopic)
    seen.primed = seen.enabled
