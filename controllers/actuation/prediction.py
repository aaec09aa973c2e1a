"""Flying a period's pulses in advance, to see how far they miss what the pilot asked for."""

from sim3d.compiled import Array, Rows, kernel, rule
from sim3d.controllers.guidance.limits import ControlLimits
from sim3d.controllers.navigation.model import BodyEstimate, fly_free_out_of_line
from sim3d.controllers.navigation.relative import turn_between
from sim3d.spatial import ZERO, Vec, add_scaled, norm, put, quat, scale, sub, times, unrotate, vec

_SHARE_FORGIVEN = 0.05
"""Of a large change, which the next period can make good."""
_MOST_TURN = 0.05
"""Radians in a period."""


@rule
def _halves(wrench: Array) -> tuple[Vec, Vec]:
    return vec(wrench), (wrench[3], wrench[4], wrench[5])


@rule
def _correct(correction: Array, momentum: Vec, displacement: Vec, period: float) -> None:
    """Find the impulses that add this momentum and mass times distance, in the middle of each half of a
    period."""
    for k in range(3):
        early = 2.0 * displacement[k] / period - 0.5 * momentum[k]
        correction[0, k], correction[1, k] = early, momentum[k] - early


@kernel
def predict_miss(
    limit_rows: Rows, copies: Rows, plan: tuple[Array, Array, Array, int], wanted: Array, correction: Array
) -> float:
    """Fly one of two `copies` of the ship by two bursts, and the other by the `wanted` impulse spread evenly.

    `plan` is each thruster's full wrench (n x 6), its on-times and the steps at which they start (each 2 x
    n), and the steps in one burst. Returns the miss, over what may be left. `correction` (2 x 6) becomes the
    impulse that each burst lacks.
    """
    limits: ControlLimits = limit_rows[0]
    wrenches, on_times, starts, steps = plan
    period, dt = limits.period, 0.5 * limits.period / steps
    real: BodyEstimate = copies[0]
    ideal: BodyEstimate = copies[1]
    real.has_outside_load = ideal.has_outside_load = False
    push, twist = _halves(wanted)
    put(ideal.force, scale(push, 1.0 / period))
    put(ideal.torque, scale(twist, 1.0 / period))
    for step in range(2 * steps):
        force, torque = ZERO, ZERO
        for i in range(len(wrenches)):
            duty = 0.0
            for burst in range(2):
                age = step - starts[burst, i]
                duty += min(max(on_times[burst, i] / dt - age, 0.0), 1.0) * (age >= 0.0)
            full = _halves(wrenches[i])
            force, torque = add_scaled(force, full[0], duty), add_scaled(torque, full[1], duty)
        put(real.force, force)
        put(real.torque, torque)
        fly_free_out_of_line(real, dt)
        fly_free_out_of_line(ideal, dt)

    q, mass = quat(ideal.orientation), ideal.mass
    speed = unrotate(q, sub(vec(ideal.velocity), vec(real.velocity)))
    place = unrotate(q, sub(vec(ideal.position), vec(real.position)))
    momentum = unrotate(q, sub(vec(ideal.angular_momentum), vec(real.angular_momentum)))
    turn = turn_between(quat(real.orientation), q)
    _correct(correction, scale(speed, mass), scale(place, mass), period)
    _correct(correction[:, 3:], momentum, times(ideal.inertia, turn), period)
    # A poor slide is soon made good, but a spin spoils the next period's thrust too.
    inverse, slide, spin = ideal.inverse_inertia, limits.translation.deadband, limits.rotation.deadband
    forgiven = 1.0 + _SHARE_FORGIVEN * max(norm(push) / (mass * slide), norm(times(inverse, twist)) / spin)
    most_spin = _MOST_TURN / period + _SHARE_FORGIVEN * norm(times(inverse, twist))
    return max(
        (norm(speed) + norm(place) / period) / (slide * forgiven),
        (norm(times(inverse, momentum)) + norm(turn) / period) / min(spin * forgiven, most_spin),
    )
