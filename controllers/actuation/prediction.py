"""Flying a period's pulses in advance, to see how far they miss what the pilot asked for."""

from sim3d.compiled import Array, Rows, kernel, rule
from sim3d.controllers.guidance.steering import Helm
from sim3d.dynamics.body import Body, fly_free
from sim3d.spatial import (
    ZERO,
    Vec,
    add_scaled,
    compose,
    conjugate,
    norm,
    put,
    quat,
    rotation_vector,
    scale,
    sub,
    times,
    unrotate,
    vec,
)

_SHARE_FORGIVEN = 0.05
"""Of a large change, which the next period can make good."""
_MOST_TURN = 0.05
"""Radians in a period."""


@rule
def _halves(wrench: Array) -> tuple[Vec, Vec]:
    return vec(wrench), (wrench[3], wrench[4], wrench[5])


@rule
def _mend(mending: Array, first: int, momentum: Vec, displacement: Vec, period: float) -> None:
    """Find the impulses, at the period's start and middle, that add this momentum and mass times distance."""
    for k in range(3):
        early = 2.0 * displacement[k] / period - momentum[k]
        mending[0, first + k], mending[1, first + k] = early, momentum[k] - early


@kernel
def rehearse(
    helms: Rows,
    stacks: Rows,
    copies: Rows,
    wrenches: Array,
    on_times: Array,
    wanted: Array,
    mending: Array,
    steps: int,
) -> float:
    """Fly one of two `copies` by two bursts of `on_times`, each `steps` long, and the other by the `wanted`
    impulse, spread evenly. Returns the miss, over what may be left. `mending` is what each burst lacks."""
    helm: Helm = helms[0]
    period, dt = helm.period, 0.5 * helm.period / steps
    copies[0] = copies[1] = stacks[0]
    real: Body = copies[0]
    ideal: Body = copies[1]
    push, twist = _halves(wanted)
    put(ideal.force, scale(push, 1.0 / period))
    put(ideal.torque, scale(twist, 1.0 / period))
    for step in range(2 * steps):
        force, torque = ZERO, ZERO
        for i in range(len(wrenches)):
            duty = min(max(on_times[step // steps, i] / dt - step % steps, 0.0), 1.0)
            full = _halves(wrenches[i])
            force, torque = add_scaled(force, full[0], duty), add_scaled(torque, full[1], duty)
        put(real.force, force)
        put(real.torque, torque)
        fly_free(real, dt)
        fly_free(ideal, dt)

    q, mass = quat(ideal.orientation), ideal.mass
    speed = unrotate(q, sub(vec(ideal.velocity), vec(real.velocity)))
    place = unrotate(q, sub(vec(ideal.position), vec(real.position)))
    momentum = unrotate(q, sub(vec(ideal.angular_momentum), vec(real.angular_momentum)))
    turn = rotation_vector(compose(conjugate(quat(real.orientation)), q))
    _mend(mending, 0, scale(speed, mass), scale(place, mass), period)
    _mend(mending, 3, momentum, times(ideal.inertia, turn), period)
    # A poor slide is soon made good, but a spin spoils the next period's thrust too.
    inverse, slide, spin = ideal.inverse_inertia, helm.slide.band, helm.turn.band
    forgiven = 1.0 + _SHARE_FORGIVEN * max(norm(push) / (mass * slide), norm(times(inverse, twist)) / spin)
    most_spin = _MOST_TURN / period + _SHARE_FORGIVEN * norm(times(inverse, twist))
    return max(
        (norm(speed) + norm(place) / period) / (slide * forgiven),
        (norm(times(inverse, momentum)) + norm(turn) / period) / min(spin * forgiven, most_spin),
    )
