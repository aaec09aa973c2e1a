"""The laws that stop a spin, and that reach and hold a position and an attitude."""

import math

from sim3d.compiled import Floats3, Floats4, Record, Rows, kernel, rule
from sim3d.controllers.guidance.steering import (
    ARRIVED,
    Helm,
    closing_rate,
    closing_velocity,
    order,
    relative_motion,
    steer,
    worth_correcting,
)
from sim3d.dynamics.body import Body
from sim3d.spatial import (
    IDENTITY,
    ZERO,
    Vec,
    add,
    add_scaled,
    compose,
    conjugate,
    dot,
    norm,
    put,
    quat,
    rotate,
    rotation_vector,
    sub,
    unrotate,
    vec,
)

_STILL_RATE = math.radians(0.02)


class Goal(Record):
    """A pose to reach, in the body frame of a reference body, and how to get there."""

    position: Floats3
    orientation: Floats4
    center_offset: Floats3  # body frame, to the center of mass from the point that is to be at `position`
    standoff: float  # stop this far short
    overrun: float  # brake as if the goal were this much farther: a waypoint is passed at speed
    radius: float  # if above 0, the goal is reached on coming this near
    slides: bool  # if not, the velocity is left alone
    acceleration: float  # to brake with
    top_speed: float  # 0 only matches velocity
    top_rate: float  # 0 only matches rate
    spin_radius: float  # see `relative_motion`
    slack: float  # multiplies the helm's tolerances
    near_enough: float  # to count as reached, if more than the helm's precision
    slow_enough: float
    # Set by the law.
    reached: bool
    on_course: bool  # whether the velocity is as it should be
    place: Floats3  # of the center of mass


def new_goal() -> Rows:
    """One goal: at rest at the reference's origin, unrotated, with no limit on speed or rate."""
    goals = Goal.rows(1)
    goal: Goal = goals[0]
    goal.orientation[:] = IDENTITY
    goal.slides, goal.slack = True, 1.0
    goal.top_speed = goal.top_rate = goal.spin_radius = math.inf
    return goals


@rule
def stop_spin(helm: Helm, body: Body) -> tuple[Vec, Vec]:
    """The body-frame force (zero) and torque that stop the ship's rotation."""
    rate = unrotate(quat(body.orientation), vec(body.angular_velocity))
    return steer(helm, body, ZERO, worth_correcting(helm, helm.turn, ZERO, rate, 1.0))


@rule
def reach_pose(helm: Helm, goal: Goal, body: Body, reference: Body) -> tuple[Vec, Vec]:
    """The body-frame force and torque that take `body` to `goal` and keep it there."""
    position, velocity, orientation, rate = relative_motion(body, reference, goal.spin_radius)
    slack, attitude = goal.slack, quat(goal.orientation)
    turn = rotation_vector(compose(conjugate(orientation), attitude)) if goal.top_rate > 0.0 else ZERO
    wanted_rate = closing_rate(helm, body, turn, rate, goal.top_rate, slack)
    rate_change = worth_correcting(helm, helm.turn, wanted_rate, rate, slack)
    goal.reached = norm(turn) <= 2.0 * helm.turn.tolerance and norm(rate) <= max(
        2.5 * helm.turn.band, _STILL_RATE
    )
    if not goal.slides:
        return steer(helm, body, ZERO, rate_change)

    way = offset = sub(add(vec(goal.position), rotate(attitude, vec(goal.center_offset))), position)
    distance = norm(offset)
    error = abs(distance - goal.standoff) if goal.top_speed > 0.0 else 0.0
    if distance > 0.0:
        offset = add_scaled(offset, offset, (goal.overrun - goal.standoff) / distance)
    wanted = closing_velocity(helm, offset, velocity, goal.acceleration, goal.top_speed, slack)
    change = worth_correcting(helm, helm.slide, wanted, velocity, slack)
    goal.on_course = norm(change) <= 2.0 * goal.acceleration * helm.period
    put(goal.place, position)
    if goal.radius > 0.0:
        # A ship with a long period may pass right through between two looks.
        nearest = min(max(dot(way, velocity) / (dot(velocity, velocity) + 1e-30), 0.0), helm.period)
        goal.reached = norm(add_scaled(way, velocity, -nearest)) <= goal.radius
    else:
        goal.reached &= error <= max(goal.near_enough, 2.0 * helm.slide.tolerance)
        goal.reached &= norm(velocity) <= max(goal.slow_enough, 2.5 * helm.slide.band)
    return steer(helm, body, unrotate(orientation, change), rate_change)


@kernel
def fly_to_pose(helms: Rows, goals: Rows, bodies: Rows, references: Rows) -> int:
    """One period of `reach_pose` for one ship."""
    force, torque = reach_pose(helms[0], goals[0], bodies[0], references[0])
    return order(helms[0], force, torque) | (ARRIVED if goals[0].reached else 0)
