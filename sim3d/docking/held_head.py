"""A step of a head that the latches hold on the target, so that its law acts between the two ships.

The law first damps their motion, and then the drive draws them together through it.
"""

import math

from sim3d.compiled import Rows, kernel, rule
from sim3d.docking.conditions import PortFrame
from sim3d.docking.drive import drive_rate, is_calm, path_share, start_path
from sim3d.docking.head import (
    BROKE,
    CAPTURED,
    JAMMED,
    NOTHING,
    Head,
    exchange,
    link_between,
    record,
    seat,
    step_length,
    target_velocity,
    turning,
)
from sim3d.docking.law import solve_axis
from sim3d.docking.loads import CLOSING, DAMPING, DRAWING, PARTING, RELEASED, SEATED, Totals
from sim3d.docking.mobility import add_mobility
from sim3d.docking.tuning import Tuning
from sim3d.dynamics.body import Body
from sim3d.dynamics.free_motion import fly_free_out_of_line
from sim3d.spatial import (
    X_AXIS,
    add,
    add_scaled,
    compose,
    from_rotation_vector,
    put,
    quat,
    rotate,
    rotation_vector,
    scale,
    sub,
    vec,
)

_CLOSING_TIME = 0.15
"""Seconds from when the latches catch the head until they have locked, which is capture."""
_LONGEST_DAMPING = 20.0
_SEATED, _SEATED_SPEED = 3e-4, 0.001
"""The hard latches close within this share of the diameter, and below this speed (m/s)."""
_LONGEST_STALL, _LONGEST_DRAW = 30.0, 900.0
_MAX_SWEEPS = 200


@rule
def _solve(head: Head, tuning: Tuning, path_rate: float, dt: float) -> None:
    """Backward Euler for all six axes, which the ships' inertia couples, by sweeps from the last load."""
    for _ in range(_MAX_SWEEPS):
        change = size = 0.0
        for axis in range(6):
            give, rate = dt * head.mobility[axis, axis], head.velocity[axis]
            for other in range(6):
                rate += dt * head.mobility[axis, other] * head.load[other] if other != axis else 0.0
            rate -= head.drive_rate[axis] + path_rate * head.start[axis]
            brake, lock = head.brake[axis], head.lock[axis]
            load = solve_axis(tuning.law, axis, head.deflection[axis], rate, give, dt, brake, lock)
            change, size = change + give * (load - head.load[axis]) ** 2, size + give * load**2
            head.load[axis], head.rate[axis] = load, rate + give * load
        if change <= 1e-10 * size:
            break


@rule
def _release(head: Head, tuning: Tuning) -> None:
    """Open the latches. The head stays where it is on its ship."""
    parted, head.phase = head.phase == PARTING, RELEASED
    for axis in range(6):
        if parted:
            head.deflection[axis] = 0.0
        if axis >= 3 and tuning.gimbal > 0.0:
            head.displacement[axis] = head.deflection[axis] = 0.0
        head.drive[axis] = head.displacement[axis] - head.deflection[axis]
        head.velocity[axis] = head.rate[axis] = head.drive_rate[axis] = 0.0
        head.load[axis] = head.contact[axis] = head.lock[axis] = 0.0


@rule
def _hold(
    head: Head,
    tuning: Tuning,
    ships: tuple[Body, PortFrame, Body, PortFrame],
    totals: Totals,
    samples: Rows,
    time: float,
    dt: float,
) -> int:
    body, frame, target, target_frame = ships
    link = link_between(body, frame, target, target_frame)
    point, orientation = seat(link, tuning.stroke)
    orientation = compose(orientation, quat(head.index_turn))
    put(head.displacement, point + rotation_vector(orientation))
    put(head.velocity, target_velocity(link, point) + link.angular_velocity)
    if head.phase == PARTING:
        # Guided plungers push the ships straight apart, over the stroke that drew them together.
        head.age += dt
        speed = min(head.parting_speed, head.parting_speed**2 / (2.0 * tuning.stroke) * head.age)
        gain, push = max(0.0, speed - head.velocity[0]) if speed else 0.0, tuning.mass[0]
        exchange(link, body, target, point, scale(vec(push), gain), scale(turning(push), gain))
        if speed == head.parting_speed:
            _release(head, tuning)
        return NOTHING

    if head.last_step == 0.0:
        start_path(head, tuning)
    left, path_rate, curvature = path_share(head)
    error = sub(add_scaled(point, X_AXIS, tuning.stroke), scale(vec(head.start), left)) + rotation_vector(
        compose(orientation, from_rotation_vector(scale(turning(head.start), -left)))
    )
    distance = speed = 0.0
    for axis in range(6):
        head.deflection[axis] = error[axis] - head.drive[axis]
        head.drive_rate[axis] = (
            drive_rate(head, tuning, axis, error[axis], curvature, totals.penetration, dt)
            if head.phase >= DRAWING
            else 0.0
        )
        head.drive[axis] += head.drive_rate[axis] * dt
        distance += (error[axis] * tuning.arm[axis]) ** 2
        speed += (head.velocity[axis] * tuning.arm[axis]) ** 2
        for other in range(6):
            head.mobility[axis, other] = 0.0
    at = add(link.origin, rotate(link.axes, point))
    add_mobility(head.mobility, body, link.axes, at)
    add_mobility(head.mobility, target, link.axes, at)

    # The load acts from the middle of the last step to the middle of this one, for second-order accuracy.
    lasting = 0.5 * (head.last_step + dt)
    _solve(head, tuning, path_rate, lasting)
    exchange(link, body, target, point, scale(vec(head.load), lasting), scale(turning(head.load), lasting))
    if record(head, tuning, link, totals, samples, time - 0.5 * head.last_step, lasting):
        _release(head, tuning)
        return BROKE
    head.last_step, head.age = dt, head.age + dt
    if head.stalled > _LONGEST_STALL or head.age > _LONGEST_DRAW:
        _release(head, tuning)
        return JAMMED
    if head.phase == CLOSING:
        if head.age < _CLOSING_TIME:
            return NOTHING
        head.phase = DAMPING
        return CAPTURED
    if head.phase != DAMPING:
        mated = (
            left <= 0.0
            and math.sqrt(distance) < _SEATED * tuning.diameter
            and math.sqrt(speed) < _SEATED_SPEED
        )
        head.phase = SEATED if mated else DRAWING
    elif head.age > _LONGEST_DAMPING or is_calm(head, tuning):
        start_path(head, tuning)
        head.phase, head.age = DRAWING, dt
    return NOTHING


@kernel
def hold_head(
    heads: Rows,
    tunings: Rows,
    bodies: Rows,
    frames: Rows,
    targets: Rows,
    target_frames: Rows,
    totals: Rows,
    samples: Rows,
    time: float,
    span: float,
    contact_step: float,
) -> tuple[float, int]:
    """Move the two ships on for `span` seconds, or until there is news or `samples` is full.

    With a `contact_step` of 0 it acts for one step of `span`, and the caller moves the ships. It returns the
    time that is left, and what came of it.
    """
    head: Head = heads[0]
    left, outcome = span, NOTHING
    while left > 0.0 and outcome == NOTHING and head.phase != RELEASED and totals[0].count < len(samples):
        dt = step_length(head, tunings[0], contact_step, left) if contact_step else left
        ships = bodies[0], frames[0], targets[0], target_frames[0]
        outcome = _hold(head, tunings[0], ships, totals[0], samples, time + span - left, dt)
        if contact_step:
            fly_free_out_of_line(bodies[0], dt)
            fly_free_out_of_line(targets[0], dt)
        left -= dt
    return left, outcome
