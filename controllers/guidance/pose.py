"""The laws that stop a spin, and that reach and hold a position and an attitude."""

import math

from sim3d.compiled import Floats3, Floats4, Record, Rows, kernel, rule
from sim3d.controllers.guidance.limits import ARRIVED, ControlLimits, possible, store_command
from sim3d.controllers.guidance.steering import (
    apply_deadband,
    closing_rate,
    closing_velocity,
    coasting,
    wrench_for,
)
from sim3d.controllers.navigation.disturbance import observe
from sim3d.controllers.navigation.model import BodyEstimate
from sim3d.controllers.navigation.relative import body_rate, relative_motion, turn_between
from sim3d.spatial import (
    IDENTITY,
    ZERO,
    Vec,
    add,
    add_scaled,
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

ARRIVAL_TOLERANCES, ARRIVAL_DEADBANDS = 2.0, 2.5
"""A goal is reached within these multiples, since a ship that holds it wanders a little past 1 of each."""
_STILL_RATE = math.radians(0.02)
"""A turn this slow counts as none, however fine the thrusters are."""


class Goal(Record):
    """A pose to reach, in the body frame of a reference body, and how to get there. Units are SI."""

    position: Floats3
    orientation: Floats4
    center_offset: Floats3  # body frame, to the center of mass from the point that is to be at `position`
    standoff: float  # stop this far short
    overrun: float  # brake as if the goal were this much farther: a waypoint is passed at speed
    radius: float  # if above 0, the goal is reached on coming this near
    slides: bool  # if not, the velocity is left alone
    keeps_velocity: bool  # if it does not slide, whether to take back what rounded pulses do to that
    acceleration: float  # to brake with
    top_speed: float  # 0 only matches velocity
    top_rate: float  # 0 only matches rate
    spin_radius: float  # see `relative_motion`
    looseness: float  # multiplies the tolerances
    near_enough: float  # to count as reached, if more than the ship's own precision (m)
    slow_enough: float  # m/s
    # Set by the law.
    reached: bool
    on_course: bool  # whether the velocity is as it should be
    stray: Floats3  # the impulse that is still to be taken back
    place: Floats3  # of the center of mass


def new_goal() -> Rows:
    """One goal: at rest at the reference's origin, unrotated, with no limit on speed or rate."""
    goals = Goal.rows(1)
    goal: Goal = goals[0]
    goal.orientation[:] = IDENTITY
    goal.slides, goal.looseness = True, 1.0
    goal.top_speed = goal.top_rate = goal.spin_radius = math.inf
    return goals


@rule
def stop_spin(limits: ControlLimits, body: BodyEstimate) -> tuple[Vec, Vec]:
    """The body-frame force (zero) and torque that stop the ship's rotation."""
    rate = body_rate(body)
    return wrench_for(limits, body, ZERO, apply_deadband(limits, limits.rotation, ZERO, rate, 1.0))


@rule
def way_to(goal: Goal, position: Vec) -> Vec:
    """From a center of mass at `position` to where it is to stop. Zero for a goal that only matches speed."""
    way = sub(add(vec(goal.position), rotate(quat(goal.orientation), vec(goal.center_offset))), position)
    distance = norm(way)
    return scale(way, 1.0 - goal.standoff / distance) if goal.top_speed > 0.0 and distance > 0.0 else ZERO


@rule
def reach_pose(
    limits: ControlLimits, goal: Goal, body: BodyEstimate, reference: BodyEstimate
) -> tuple[Vec, Vec]:
    """The body-frame force and torque that take `body` to `goal` and keep it there.

    It flies straight, in the frame of `reference`, and turns about one axis, each on a `stopping_speed`.
    """
    position, velocity, orientation, rate = relative_motion(body, reference, goal.spin_radius)
    slide, spin, looseness = limits.translation, limits.rotation, goal.looseness
    next_velocity, next_rate = coasting(limits, velocity, rate)
    turn = turn_between(orientation, quat(goal.orientation)) if goal.top_rate > 0.0 else ZERO
    wanted_rate = closing_rate(limits, body, turn, rate, goal.top_rate, looseness)
    rate_change = apply_deadband(limits, spin, wanted_rate, next_rate, looseness)
    still = norm(rate) <= max(ARRIVAL_DEADBANDS * spin.deadband, _STILL_RATE)
    goal.reached = still and norm(turn) <= ARRIVAL_TOLERANCES * spin.tolerance
    if not goal.slides:
        return wrench_for(limits, body, ZERO, rate_change)

    way = way_to(goal, position)
    distance = norm(way)
    aim = scale(way, 1.0 + goal.overrun / distance) if distance > 0.0 else ZERO
    wanted = closing_velocity(limits, aim, velocity, goal.acceleration, goal.top_speed, looseness)
    change = apply_deadband(limits, slide, wanted, next_velocity, looseness)
    goal.on_course = norm(change) <= 2.0 * goal.acceleration * limits.period
    put(goal.place, position)
    if goal.radius > 0.0:
        # A ship with a long period may pass right through between two looks.
        nearest = min(max(dot(way, velocity) / (dot(velocity, velocity) + 1e-30), 0.0), limits.period)
        goal.reached = goal.top_speed > 0.0 and norm(add_scaled(way, velocity, -nearest)) <= goal.radius
    else:
        goal.reached &= distance <= max(goal.near_enough, ARRIVAL_TOLERANCES * slide.tolerance)
        goal.reached &= norm(velocity) <= max(goal.slow_enough, ARRIVAL_DEADBANDS * slide.deadband)
    return wrench_for(limits, body, unrotate(orientation, change), rate_change)


@kernel
def fly_to_pose(limit_rows: Rows, goals: Rows, bodies: Rows, references: Rows) -> int:
    """One period of `reach_pose` for one ship."""
    limits, goal, body = limit_rows[0], goals[0], bodies[0]
    motion = relative_motion(body, references[0], goal.spin_radius)
    if goal.keeps_velocity and limits.disturbance.primed:
        put(goal.stray, add_scaled(vec(goal.stray), rotate(motion[2], vec(limits.command)), limits.period))
    observe(limits.disturbance, body, motion, limits.command, limits.period)
    force, torque = reach_pose(limits, goal, body, references[0])
    if goal.keeps_velocity and torque != ZERO:
        force = possible(
            limits.translation, unrotate(motion[2], scale(vec(goal.stray), -1.0 / limits.period))
        )
    return store_command(limits, force, torque, goal.looseness) | (ARRIVED if goal.reached else 0)
