"""The state of a mechanism's head, and where it lies between the two ships.

The head's `displacement` from rest is the law's deflection plus the travel of the drive that carries the
law's other end. Both are three lengths and a rotation vector, in the active port's frame at its mating point.
"""

import math
from typing import NamedTuple

from sim3d.compiled import Array, Floats4, Floats6, Record, Rows, inline_rule, kernel, rule
from sim3d.docking.conditions import FACING, PortFrame, port_axes
from sim3d.docking.law import quickness
from sim3d.docking.loads import CONTACT, DRAWING, PARTING, RELEASED, SEATED, Sample, Totals, add_sample
from sim3d.docking.tuning import Floats6x6, Tuning
from sim3d.dynamics.body import Body, apply_impulse, point_motion
from sim3d.spatial import (
    X_AXIS,
    Quat,
    Vec,
    add,
    add_scaled,
    compose,
    conjugate,
    cross,
    from_rotation_vector,
    norm,
    normalized,
    put,
    rotate,
    scale,
    sub,
    unrotate,
    vec,
)

NOTHING, CAUGHT, CAPTURED, BOUNCED, BROKE, JAMMED = range(6)
"""What a step has to report."""

_FREE_PACE = 120.0, 420.0, 0.1
_HELD_PACE = 12.0, 4.8, 0.02
"""The quickest spring (rad/s) and damper (1/s) that a whole contact step resolves: on the head alone, and on
the two ships once it is caught. Quicker ones get shorter steps in proportion, down to the third figure."""
_GAUGE_TIME = 0.01
"""Seconds. Surfaces are hard, so each knock on a free head jolts its law for a millisecond or two, which no
step resolves. Until the head is caught, loads are read as by a gauge with this time constant."""
_DRAWING_PACE = 4.0
_STILL = 1e-4
_SHORTEST_PACE = 1e-4
_STEPS_AHEAD = 2.0
_SLOP_SPEED = 0.45
"""Diameters a second, at which a head crosses pybullet's slop in one contact step."""


class Head(Record):
    phase: int
    displacement: Floats6
    velocity: Floats6
    deflection: Floats6
    rate: Floats6
    load: Floats6  # of the law, on the head
    gauge: Floats6  # the load on the target port, in its frame
    drive: Floats6  # once captured, counted from the path
    drive_rate: Floats6
    contact: Floats6  # the other port's load on the head, in the last step
    aimed: Floats6  # the velocity that pybullet was given
    index_turn: Floats4  # the roll by which a symmetric mechanism has mated
    start: Floats6  # of the path, counted from the mated displacement
    creep: Floats6  # the rate at which the drive makes up for a steady load
    brake: Floats6  # the damping that the drive adds to an axis that has too little
    lock: Floats6  # the load on the head that the drive's lock bears, beside the spring and the damper
    age: float  # of the phase
    draw_time: float
    stalled: float  # seconds for which the drive has pulled in vain
    parting_speed: float
    last_step: float
    recording: bool
    mobility: Floats6x6  # scratch


class Link(NamedTuple):
    """Where the active port is in the world, and how the target port lies and moves as seen from it."""

    origin: Vec
    axes: Quat
    position: Vec
    orientation: Quat
    velocity: Vec
    angular_velocity: Vec


@inline_rule
def turning(values: Array) -> Vec:
    """The last three of six."""
    return values[3], values[4], values[5]


@rule
def link_between(body: Body, frame: PortFrame, target: Body, target_frame: PortFrame) -> Link:
    origin, origin_velocity = point_motion(body, vec(frame.point))
    point, velocity = point_motion(target, vec(target_frame.point))
    axes, spin, apart = port_axes(body, frame), vec(body.angular_velocity), sub(point, origin)
    return Link(
        origin,
        axes,
        unrotate(axes, apart),
        compose(conjugate(axes), port_axes(target, target_frame)),
        unrotate(axes, sub(velocity, add(origin_velocity, cross(spin, apart)))),
        unrotate(axes, sub(vec(target.angular_velocity), spin)),
    )


@inline_rule
def target_velocity(link: Link, point: Vec) -> Vec:
    """Of a point that moves with the target."""
    return add(link.velocity, cross(link.angular_velocity, sub(point, link.position)))


@inline_rule
def seat(link: Link, stroke: float) -> tuple[Vec, Quat]:
    """The pose that the head has when it sits on the target port."""
    return add_scaled(link.position, rotate(link.orientation, X_AXIS), stroke), compose(
        link.orientation, FACING
    )


@rule
def head_orientation(displacement: Array, gimbal: float) -> Quat:
    """A probe points from its gimbal to its tip, however its ball has turned."""
    if gimbal == 0.0:
        return from_rotation_vector(turning(displacement))
    rod = add_scaled(vec(displacement), X_AXIS, gimbal)
    return normalized((0.0, -rod[2], rod[1], rod[0] + norm(rod) + 1e-12))


@rule
def exchange(link: Link, body: Body, target: Body, point: Vec, impulse: Vec, angular_impulse: Vec) -> None:
    """Strike the target at a point, and the active ship back, which keeps both momenta."""
    at = add(link.origin, rotate(link.axes, point))
    impulse, angular_impulse = rotate(link.axes, impulse), rotate(link.axes, angular_impulse)
    apply_impulse(target, impulse, angular_impulse, at)
    apply_impulse(body, scale(impulse, -1.0), scale(angular_impulse, -1.0), at)


@rule
def record(
    head: Head, tuning: Tuning, link: Link, totals: Totals, samples: Rows, time: float, dt: float
) -> bool:
    """Add the law's load to the history. Return whether it is past a break load."""
    force = vec(head.load)
    torque = add(turning(head.load), cross(sub(vec(head.displacement), link.position), force))
    force, torque = unrotate(link.orientation, force), unrotate(link.orientation, torque)
    free = head.phase in (CONTACT, RELEASED)
    share = -math.expm1(-dt / (_GAUGE_TIME * tuning.time_scale)) if free else 1.0
    for axis in range(6):
        head.gauge[axis] += share * ((force + torque)[axis] - head.gauge[axis])
    excess = max(norm(vec(head.gauge)) / tuning.break_force, norm(turning(head.gauge)) / tuning.break_torque)
    if head.recording:
        given = scale(vec(head.contact), -1.0) if free else vec(head.load)
        put(totals.impulse, add_scaled(vec(totals.impulse), unrotate(link.orientation, given), dt))
        sample: Sample = samples[totals.count]
        sample.time, sample.duration, sample.phase = time, dt, head.phase
        sample.extension = head.displacement[0] - head.deflection[0]
        for axis in range(6):
            sample.deflection[axis], sample.rate[axis] = head.deflection[axis], head.rate[axis]
            sample.lock[axis] = head.lock[axis]
            totals.hit_stop |= abs(head.deflection[axis]) > tuning.law.travel[axis]
        # It breaks on the way up, within the step, and the history ends there.
        borne = 1.0 / max(1.0, excess)
        add_sample(totals, sample, scale(vec(head.gauge), borne), scale(turning(head.gauge), borne))
        head.recording = excess <= 1.0
    return excess > 1.0


@rule
def step_length(head: Head, tuning: Tuning, contact_step: float, left: float) -> float:
    """The next short step (s), which is an even share of the time that is `left`."""
    free = head.phase in (CONTACT, RELEASED)
    springs, dampers, least = _FREE_PACE if free else _HELD_PACE
    pace, least = tuning.time_scale * (tuning.free_pace if free else 1.0), least * tuning.time_scale
    if head.phase != PARTING:
        for axis in range(6):
            mobility = 1.0 / tuning.head_mass[axis] if free else tuning.mobility[axis]
            at = head.deflection[axis]
            ahead = at + _STEPS_AHEAD * contact_step * head.rate[axis]
            # A head that only leans on its stop needs no short steps.
            stop = min(1.0, abs(head.rate[axis]) / tuning.law.usual_rate[axis]) if free else 1.0
            frequency, damping = quickness(tuning.law, axis, at, ahead, mobility, stop)
            # What is too quick even for the shortest usual step is followed for as long as it moves.
            moving = not free and (head.last_step == 0.0 or abs(head.rate[axis]) * tuning.arm[axis] > _STILL)
            pace = min(pace, max(0.0 if moving else least, min(springs / frequency, dampers / damping)))
            if free:
                # pybullet finds a touch only once it has happened, so the head must not go far in a step.
                speed = abs(head.aimed[axis]) * tuning.arm[axis]
                pace = min(pace, _SLOP_SPEED * tuning.diameter / speed)
    longest = contact_step * max(pace, _SHORTEST_PACE * tuning.time_scale)
    if head.phase in (DRAWING, SEATED):
        longest *= _DRAWING_PACE
    return left / max(1, math.ceil(left / longest - 1e-6))


@kernel
def next_step(heads: Rows, tunings: Rows, contact_step: float, left: float) -> float:
    """`step_length`, on one-row arrays."""
    return step_length(heads[0], tunings[0], contact_step, left)


@kernel
def head_load(heads: Rows, bodies: Rows, frames: Rows) -> tuple[Vec, Vec, Vec, Vec, float]:
    """In the world frame: where the head is, the port's inward axis, and the law's force and moment on the
    active ship. Then the stroke."""
    head: Head = heads[0]
    axes, origin = port_axes(bodies[0], frames[0]), point_motion(bodies[0], vec(frames[0].point))[0]
    force, moment = scale(vec(head.load), -1.0), scale(turning(head.load), -1.0)
    point, inward = add(origin, rotate(axes, vec(head.displacement))), rotate(axes, (-1.0, 0.0, 0.0))
    return point, inward, rotate(axes, force), rotate(axes, moment), max(0.0, -head.deflection[0])
