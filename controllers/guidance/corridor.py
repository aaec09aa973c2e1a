"""The law of the final approach: along the target port's axis to first contact, and the push to capture."""

import math

from sim3d.compiled import Floats3, Floats4, Record, Rows, kernel, rule
from sim3d.controllers.guidance.steering import (
    ARRIVED,
    Helm,
    closing_rate,
    closing_speed,
    closing_velocity,
    load,
    order,
    relative_motion,
    steer,
    stopping_speed,
    within_reach,
    worth_correcting,
)
from sim3d.docking.conditions import FACING, PortFrame
from sim3d.docking.coupling import Coupling
from sim3d.dynamics.body import Body
from sim3d.spatial import (
    X_AXIS,
    ZERO,
    Vec,
    add,
    add_scaled,
    compose,
    conjugate,
    cross,
    dot,
    norm,
    put,
    quat,
    rotate,
    rotation_vector,
    scale,
    sub,
    unrotate,
    vec,
)

TOP_RATE = math.radians(3.0)
"""Turning faster than this while docking saves little time."""
MAX_SLACK = 16.0
LAG = 2.0
"""Seconds: the helm's lag for docking, where calm matters more than haste."""

_AXIAL_PACE, _LATERAL_PACE = 15.0, 12.0
"""Seconds in which the speed over what remains would cover it."""
_CLEAR_BELOW, _WAIT_ABOVE, _ABORT_ABOVE = 0.4, 0.6, 0.9
"""Shares of the contact limits."""
_TOO_FAST = 1.25


class Corridor(Record):
    """One ship's way in to one port. Distances are along the axis, from the mated position."""

    # From the two ports' coupling.
    contact_speed: float
    least_speed: float
    push: float
    push_until: float
    mouth: float
    max_offset: float
    max_lateral_speed: float
    max_angle: float
    max_rate: float
    # Set by `line_up`, in the target's body frame.
    center: Floats3  # of mass, in the ship's own frame, as it was then
    berth: Floats3  # where that point is once mated
    orientation: Floats4
    axis: Floats3  # outward
    arm: Floats3  # from the center of mass to the port
    axial_acceleration: float
    lateral_acceleration: float
    gate: float  # only a ship that is lined up may come nearer
    # Set by the pilot.
    entry: float  # from here out the ship can turn freely
    taper: float  # nearer in, it keeps this many meters from the gate for each that it is out of line
    radius: float  # of the ship
    top_speed: float
    stop_at: float
    touching: bool
    # Set by the law. All zero at the start of a flight.
    distance: float
    offset: float  # from the axis
    cleared: bool
    backing_off: bool
    retries: int
    reached: bool


def new_corridor(coupling: Coupling) -> Rows:
    """One corridor for two ports that match. It still needs `line_up`."""
    corridors = Corridor.rows(1)
    corridor: Corridor = corridors[0]
    limits = coupling.limits
    corridor.contact_speed, corridor.push, corridor.mouth = (
        coupling.closing_speed,
        coupling.push,
        coupling.mouth,
    )
    corridor.push_until = coupling.push_until
    corridor.least_speed, corridor.max_lateral_speed = limits.min_closing_speed, limits.lateral_speed
    corridor.max_offset = min(limits.lateral_offset, coupling.lateral_tolerance)
    corridor.max_angle = math.radians(min(limits.pitch_yaw_deg, limits.roll_deg))
    corridor.max_rate = math.radians(min(limits.pitch_yaw_rate_deg, limits.roll_rate_deg))
    corridor.entry, corridor.taper, corridor.top_speed = math.inf, 2.0, 0.5
    return corridors


@rule
def _gentle_acceleration(helm: Helm, body: Body, direction: Vec) -> float:
    """What can be planned with, either way along a body-frame direction."""
    worst = max(load(helm.slide, direction), load(helm.slide, scale(direction, -1.0)))
    return helm.share / (worst * body.mass)


@rule
def line_up(corridor: Corridor, helm: Helm, body: Body, port: PortFrame, target_port: PortFrame) -> None:
    """Work out where the ship must go, and how briskly it can. Call it again when mass or thrust changes."""
    own, target = quat(port.orientation), quat(target_port.orientation)
    orientation = compose(compose(target, FACING), conjugate(own))
    arm = rotate(orientation, sub(vec(port.point), vec(body.center)))
    put(corridor.orientation, orientation)
    put(corridor.axis, rotate(target, X_AXIS))
    put(corridor.arm, arm)
    put(corridor.center, vec(body.center))
    put(corridor.berth, sub(vec(target_port.point), arm))
    corridor.axial_acceleration = _gentle_acceleration(helm, body, rotate(own, X_AXIS))
    corridor.lateral_acceleration = math.sqrt(0.5) * min(
        _gentle_acceleration(helm, body, rotate(own, (0.0, 1.0, 0.0))),
        _gentle_acceleration(helm, body, rotate(own, (0.0, 0.0, 1.0))),
    )
    speed = corridor.contact_speed
    runway = speed * (0.5 * speed / corridor.axial_acceleration + 3.0 * helm.period)
    corridor.gate = max(1.0, 1.2 * corridor.mouth + runway)


@rule
def _across(corridor: Corridor, a: Vec) -> Vec:
    return add_scaled(a, vec(corridor.axis), -dot(a, vec(corridor.axis)))


@rule
def _judge(corridor: Corridor, strain: float, closing: float) -> None:
    """Decide whether the ship may go on, given its largest share of any contact limit."""
    inside = corridor.distance < corridor.gate
    if corridor.backing_off:
        corridor.backing_off = inside
    elif inside:
        gain = 3.0 * corridor.axial_acceleration * corridor.distance
        slow = corridor.stop_at == 0.0 and max(closing, 0.0) ** 2 + gain < corridor.least_speed**2
        corridor.cleared = strain < _ABORT_ABOVE and not (slow and corridor.distance > 0.1 * corridor.mouth)
        if not corridor.cleared:
            corridor.backing_off = True
            corridor.retries += 1
    else:
        corridor.cleared = strain < (_WAIT_ABOVE if corridor.cleared else _CLEAR_BELOW)


@rule
def _axial_speed(helm: Helm, corridor: Corridor, closing: float, misfit: float) -> float:
    """The closing speed to have next, when some part of the ship is `misfit` meters out of line."""
    ahead = corridor.distance - 0.5 * helm.period * closing
    acceleration, arrival = corridor.axial_acceleration, corridor.contact_speed
    before_gate = max(0.0, ahead - corridor.gate)
    speed = min(
        max(corridor.top_speed, arrival),
        arrival + before_gate / _AXIAL_PACE,
        math.hypot(arrival, stopping_speed(helm, before_gate, acceleration)),
    )
    stop = corridor.stop_at
    if not corridor.cleared:
        waiting = 1.1 * corridor.gate
        stop = max(stop, waiting)
        wait_at = min(waiting + corridor.taper * misfit, corridor.entry)
        if wait_at > stop and ahead > stop:
            speed = min(speed, stopping_speed(helm, ahead - wait_at, acceleration))
    if stop == 0.0:
        return speed
    sign = math.copysign(1.0, ahead - stop)
    return sign * min(
        speed, closing_speed(helm, helm.slide, abs(ahead - stop), sign * closing, acceleration, 1.0)
    )


@rule
def final_approach(helm: Helm, corridor: Corridor, body: Body, target: Body) -> tuple[Vec, Vec]:
    """The body-frame force and torque that take the ship down the corridor."""
    position, velocity, orientation, rate = relative_motion(body, target, math.inf)
    axis, arm = vec(corridor.axis), vec(corridor.arm)
    shift = rotate(quat(corridor.orientation), sub(vec(body.center), vec(corridor.center)))
    offset = sub(add(vec(corridor.berth), shift), position)
    corridor.distance, closing = -dot(offset, axis), -dot(velocity, axis)
    offset, drift = _across(corridor, offset), _across(corridor, velocity)
    turn = rotation_vector(compose(conjugate(orientation), quat(corridor.orientation)))
    corridor.offset, angle = norm(offset), norm(turn)

    miss = norm(_across(corridor, add(offset, cross(rotate(orientation, turn), arm))))
    if not corridor.touching:
        port_drift = norm(_across(corridor, add(drift, cross(rotate(orientation, rate), arm))))
        strain = max(
            miss / corridor.max_offset,
            port_drift / corridor.max_lateral_speed,
            angle / corridor.max_angle,
            norm(rate) / corridor.max_rate,
        )
        _judge(corridor, strain, closing)

    # A ship that shakes when it fires coasts in at the right speed, and pushes only if it is all but stopped.
    last_moments = corridor.distance < 0.25 * corridor.mouth + 2.0 * helm.period * closing
    stalled = corridor.touching and closing < 0.5 * corridor.least_speed
    coasts = helm.jolts and last_moments and closing < _TOO_FAST * corridor.contact_speed and not stalled
    if coasts and corridor.cleared and corridor.stop_at == 0.0:
        return ZERO, ZERO

    # Precision costs propellant, and matters only at the end.
    slack = min(MAX_SLACK, max(1.0, 2.0 * (corridor.distance - corridor.stop_at) / corridor.gate - 1.0))
    sideways = min(corridor.top_speed, 0.25 * corridor.max_lateral_speed + corridor.offset / _LATERAL_PACE)
    wanted = closing_velocity(helm, offset, drift, corridor.lateral_acceleration, sideways, slack)
    across = worth_correcting(helm, helm.slide, wanted, drift, slack)
    if corridor.touching and not corridor.backing_off:
        push = corridor.push if closing < corridor.push_until else 0.0
        along = scale(axis, -push * helm.period / body.mass)
    else:
        speed = _axial_speed(helm, corridor, closing, corridor.offset + angle * corridor.radius)
        along = worth_correcting(helm, helm.slide, scale(axis, -speed), scale(axis, -closing), slack)
    # Each is held to the thrusters' reach, or the larger would starve the other.
    change = add(
        within_reach(helm, body, unrotate(orientation, across)),
        within_reach(helm, body, unrotate(orientation, along)),
    )
    wanted_rate = closing_rate(helm, body, turn, rate, TOP_RATE, slack)

    error = math.hypot(corridor.distance - corridor.stop_at, corridor.offset)
    corridor.reached = (
        corridor.stop_at > 0.0
        and error < 3.0 * helm.slide.tolerance
        and angle < 3.0 * helm.turn.tolerance
        and norm(velocity) < 2.5 * helm.slide.band
    )
    rate_change = worth_correcting(helm, helm.turn, wanted_rate, rate, slack)
    return steer(helm, body, change, rate_change)


@kernel
def fly_corridor(helms: Rows, corridors: Rows, bodies: Rows, targets: Rows) -> int:
    """One period of `final_approach` for one ship."""
    force, torque = final_approach(helms[0], corridors[0], bodies[0], targets[0])
    return order(helms[0], force, torque) | (ARRIVED if corridors[0].reached else 0)
