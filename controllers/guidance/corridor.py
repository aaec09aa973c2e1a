"""The law of the final approach: along the target port's axis to first contact, and the push to capture."""

import math

from sim3d.compiled import Floats3, Floats4, Record, Rows, kernel, rule
from sim3d.controllers.guidance.limits import ARRIVED, ControlLimits, store_command, utilization
from sim3d.controllers.guidance.pose import ARRIVAL_DEADBANDS
from sim3d.controllers.guidance.steering import (
    apply_deadband,
    closing_rate,
    closing_speed,
    closing_velocity,
    coasting,
    saturate,
    stepped,
    stopping_speed,
    wrench_for,
)
from sim3d.controllers.navigation.disturbance import observe
from sim3d.controllers.navigation.model import BodyEstimate
from sim3d.controllers.navigation.relative import relative_motion, turn_between
from sim3d.docking.conditions import PortFrame, mated_pose
from sim3d.docking.coupling import Coupling
from sim3d.spatial import (
    IDENTITY,
    X_AXIS,
    ZERO,
    Vec,
    add,
    add_scaled,
    cross,
    dot,
    norm,
    put,
    quat,
    rotate,
    scale,
    sub,
    unrotate,
    vec,
)

TOP_RATE = math.radians(3.0)
"""Turning faster than this while docking saves little time."""
MAX_LOOSENESS = 16.0
"""Far from the port, tolerances are this many times wider: precision costs propellant."""
TIME_CONSTANT = 2.0
"""Seconds, for docking, where calm matters more than haste."""

WAITING, CLEARED, BACKING_OFF = range(3)
"""A ship outside the gate is WAITING until its errors are under `_CLEAR_BELOW`. It is then CLEARED until
they pass `_WAIT_ABOVE` or, inside the gate, `_ABORT_ABOVE`. There it is BACKING_OFF until outside again."""
_CLEAR_BELOW, _WAIT_ABOVE, _ABORT_ABOVE = 0.4, 0.6, 0.9
"""Shares of the contact limits."""
_AXIAL_PACE, _LATERAL_PACE = 15.0, 12.0
"""Seconds in which the speed over what remains would cover it."""
_LATERAL_SPEED = 0.25
"""The share of its limit at which the last of an offset is removed."""
_LEAST_GATE, _WAITING_PLACE = 1.0, 1.1
"""Meters, and the multiple of the gate's distance at which a ship waits."""
_TOO_FAST, _STALLED = 1.25, 0.5
"""Multiples of the contact speed and of the least allowed, between which a ship may coast in."""
_ARRIVAL_TOLERANCES = 3.0
"""For a stop on the axis, where the errors along and across it are corrected apart."""


class Corridor(Record):
    """One ship's way in to one port. Units are SI, and distances are along the axis from the mated
    position."""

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
    mated_position: Floats3  # where that point is once mated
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
    pace: float  # seconds in which the speed over what remains to the gate would cover it
    stop_at: float
    keep_back: float  # on sensors, it stops this far out while it is unsure where the port is
    touching: bool
    # Set by the law. All zero at the start of a flight.
    distance: float
    offset: float  # from the axis
    state: int
    retries: int
    reached: bool


def new_corridor(coupling: Coupling) -> Rows:
    """One corridor for two ports that match. It still needs `line_up`."""
    corridors = Corridor.rows(1)
    corridor: Corridor = corridors[0]
    allowed = coupling.limits
    corridor.contact_speed, corridor.mouth = coupling.closing_speed, coupling.mouth
    corridor.push, corridor.push_until = coupling.push, coupling.push_until
    corridor.least_speed, corridor.max_lateral_speed = allowed.min_closing_speed, allowed.lateral_speed
    corridor.max_offset = min(allowed.lateral_offset, coupling.lateral_tolerance)
    corridor.max_angle = math.radians(min(allowed.pitch_yaw_deg, allowed.roll_deg))
    corridor.max_rate = math.radians(min(allowed.pitch_yaw_rate_deg, allowed.roll_rate_deg))
    corridor.entry, corridor.taper, corridor.top_speed = math.inf, 2.0, 0.5
    corridor.pace = _AXIAL_PACE
    return corridors


@rule
def _gentle_acceleration(limits: ControlLimits, body: BodyEstimate, direction: Vec) -> float:
    """What can be planned with, either way along a body-frame direction."""
    worst = max(
        utilization(limits.translation, direction), utilization(limits.translation, scale(direction, -1.0))
    )
    return limits.thrust_share / (worst * body.mass)


@rule
def line_up(
    corridor: Corridor, limits: ControlLimits, body: BodyEstimate, port: PortFrame, target_port: PortFrame
) -> None:
    """Work out where the ship must go, and how briskly it can. Call it again when mass or thrust changes."""
    own, target = quat(port.orientation), quat(target_port.orientation)
    position, orientation = mated_pose(port, vec(body.center), vec(target_port.point), target, IDENTITY)
    put(corridor.orientation, orientation)
    put(corridor.axis, rotate(target, X_AXIS))
    put(corridor.arm, sub(vec(target_port.point), position))
    put(corridor.center, vec(body.center))
    put(corridor.mated_position, position)
    corridor.axial_acceleration = _gentle_acceleration(limits, body, rotate(own, X_AXIS))
    corridor.lateral_acceleration = math.sqrt(0.5) * min(
        _gentle_acceleration(limits, body, rotate(own, (0.0, 1.0, 0.0))),
        _gentle_acceleration(limits, body, rotate(own, (0.0, 0.0, 1.0))),
    )
    speed = corridor.contact_speed
    # Inside the gate there is room to reach the contact speed, and three periods to settle on it.
    runway = speed * (0.5 * speed / corridor.axial_acceleration + 3.0 * limits.period)
    corridor.gate = max(_LEAST_GATE, 1.2 * corridor.mouth + runway)


@rule
def _stop(corridor: Corridor) -> float:
    return max(corridor.stop_at, corridor.keep_back)


@rule
def _across(corridor: Corridor, a: Vec) -> Vec:
    return add_scaled(a, vec(corridor.axis), -dot(a, vec(corridor.axis)))


@rule
def _update_state(corridor: Corridor, limit_share: float, closing: float) -> None:
    """Decide whether the ship may go on, given its largest share of any contact limit."""
    inside = corridor.distance < corridor.gate
    if corridor.state == BACKING_OFF:
        corridor.state = BACKING_OFF if inside else WAITING
    elif inside:
        # Too slow a ship could not reach the least closing speed, even on more thrust than it plans with.
        gain = 3.0 * corridor.axial_acceleration * corridor.distance
        slow = _stop(corridor) == 0.0 and max(closing, 0.0) ** 2 + gain < corridor.least_speed**2
        aborts = limit_share >= _ABORT_ABOVE or (slow and corridor.distance > 0.1 * corridor.mouth)
        corridor.state = BACKING_OFF if aborts else CLEARED
        corridor.retries += aborts
    else:
        allowed = _WAIT_ABOVE if corridor.state == CLEARED else _CLEAR_BELOW
        corridor.state = CLEARED if limit_share < allowed else WAITING


@rule
def _axial_speed(limits: ControlLimits, corridor: Corridor, closing: float, misfit: float) -> float:
    """The closing speed to have next, when some part of the ship is `misfit` meters out of line."""
    ahead = corridor.distance - 0.5 * limits.period * closing
    acceleration, arrival = corridor.axial_acceleration, corridor.contact_speed
    before_gate = max(0.0, ahead - corridor.gate)
    speed = min(
        max(corridor.top_speed, arrival),
        arrival + stepped(limits.translation, before_gate / corridor.pace),
        math.hypot(arrival, stopping_speed(limits, before_gate, acceleration)),
    )
    stop = _stop(corridor)
    if corridor.state != CLEARED:
        waiting = _WAITING_PLACE * corridor.gate
        stop = max(stop, waiting)
        wait_at = min(waiting + corridor.taper * misfit, corridor.entry)
        if wait_at > stop and ahead > stop:
            speed = min(
                speed, stepped(limits.translation, stopping_speed(limits, ahead - wait_at, acceleration))
            )
    if stop == 0.0:
        return speed
    sign = math.copysign(1.0, ahead - stop)
    return sign * min(
        speed, closing_speed(limits, limits.translation, abs(ahead - stop), sign * closing, acceleration, 1.0)
    )


@rule
def corridor_looseness(corridor: Corridor) -> float:
    return min(MAX_LOOSENESS, max(1.0, 2.0 * (corridor.distance - _stop(corridor)) / corridor.gate - 1.0))


@rule
def _centripetal(corridor: Corridor, body: BodyEstimate, target: BodyEstimate) -> float:
    """The acceleration, outward along the axis, that it takes to circle with the target."""
    spin, arm = vec(target.angular_velocity), sub(vec(body.position), vec(target.position))
    return dot(unrotate(quat(target.orientation), cross(spin, cross(spin, arm))), vec(corridor.axis))


@rule
def final_approach(
    limits: ControlLimits, corridor: Corridor, body: BodyEstimate, target: BodyEstimate
) -> tuple[Vec, Vec]:
    """The body-frame force and torque that take the ship down the corridor.

    Speed along the axis, speed across it and attitude are steered apart, in the target's turning frame.
    """
    position, velocity, orientation, rate = relative_motion(body, target, math.inf)
    axis, arm = vec(corridor.axis), vec(corridor.arm)
    shift = rotate(quat(corridor.orientation), sub(vec(body.center), vec(corridor.center)))
    offset = sub(add(vec(corridor.mated_position), shift), position)
    corridor.distance, closing = -dot(offset, axis), -dot(velocity, axis)
    offset, drift = _across(corridor, offset), _across(corridor, velocity)
    turn = turn_between(orientation, quat(corridor.orientation))
    corridor.offset, angle = norm(offset), norm(turn)

    miss = norm(_across(corridor, add(offset, cross(rotate(orientation, turn), arm))))
    if not corridor.touching:
        port_drift = norm(_across(corridor, add(drift, cross(rotate(orientation, rate), arm))))
        limit_share = max(
            miss / corridor.max_offset,
            port_drift / corridor.max_lateral_speed,
            angle / corridor.max_angle,
            norm(rate) / corridor.max_rate,
        )
        _update_state(corridor, limit_share, closing)

    # A ship whose firings are costly coasts in at the right speed, and pushes only if it is all but stopped.
    last_moments = corridor.distance < 0.25 * corridor.mouth + 2.0 * limits.period * closing
    stalled = corridor.touching and closing < _STALLED * corridor.least_speed
    coasts = limits.coarse and last_moments and closing < _TOO_FAST * corridor.contact_speed and not stalled
    if coasts and corridor.state == CLEARED and _stop(corridor) == 0.0:
        return ZERO, ZERO

    slide, looseness = limits.translation, corridor_looseness(corridor)
    next_velocity, next_rate = coasting(limits, velocity, rate)
    slowest = _LATERAL_SPEED * corridor.max_lateral_speed
    sideways = min(corridor.top_speed, slowest + stepped(slide, corridor.offset / _LATERAL_PACE))
    wanted = closing_velocity(limits, offset, drift, corridor.lateral_acceleration, sideways, looseness)
    across = apply_deadband(limits, slide, wanted, _across(corridor, next_velocity), looseness)
    if corridor.touching and corridor.state != BACKING_OFF:
        push = corridor.push if closing < corridor.push_until else 0.0
        along = scale(
            axis, -push * limits.period / body.mass + _centripetal(corridor, body, target) * limits.period
        )
    else:
        speed = _axial_speed(limits, corridor, closing, corridor.offset + angle * corridor.radius)
        along = apply_deadband(
            limits, slide, scale(axis, -speed), scale(axis, dot(next_velocity, axis)), looseness
        )
    # Each is held to the thrusters' authority, or the larger would starve the other.
    change = add(
        saturate(limits, body, unrotate(orientation, across)),
        saturate(limits, body, unrotate(orientation, along)),
    )
    wanted_rate = closing_rate(limits, body, turn, rate, TOP_RATE, looseness)

    error = math.hypot(corridor.distance - corridor.stop_at, corridor.offset)
    corridor.reached = (
        corridor.stop_at > 0.0
        and error < _ARRIVAL_TOLERANCES * limits.translation.tolerance
        and angle < _ARRIVAL_TOLERANCES * limits.rotation.tolerance
        and norm(velocity) < ARRIVAL_DEADBANDS * limits.translation.deadband
    )
    rate_change = apply_deadband(limits, limits.rotation, wanted_rate, next_rate, looseness)
    return wrench_for(limits, body, change, rate_change)


@kernel
def fly_corridor(limit_rows: Rows, corridors: Rows, bodies: Rows, targets: Rows) -> int:
    """One period of `final_approach` for one ship."""
    limits, corridor, body = limit_rows[0], corridors[0], bodies[0]
    # What the mechanisms do to the ship is theirs to do.
    limits.disturbance.primed &= not corridor.touching
    motion = relative_motion(body, targets[0], math.inf)
    observe(limits.disturbance, body, motion, limits.command, limits.period)
    force, torque = final_approach(limits, corridor, body, targets[0])
    return store_command(limits, force, torque, corridor_looseness(corridor)) | (
        ARRIVED if corridor.reached else 0
    )
