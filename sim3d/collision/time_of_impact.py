"""A lower bound on the time of impact: for how long two bodies surely cannot touch."""

import math

from sim3d.collision.gap import SKIN, relative_pose, shape_clearance
from sim3d.collision.shape import PieceRow
from sim3d.compiled import Array, Floats3, Floats4, Record, Rows, inline_rule, kernel, rule
from sim3d.dynamics.body import Body
from sim3d.dynamics.free_motion import acceleration_bounds
from sim3d.spatial import (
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
    scale,
    sub,
    unrotate,
    vec,
)

_STEPS_AHEAD, _RADII_AHEAD, _RUNS_AHEAD = 8.0, 0.5, 4.0
"""A gap is measured to so many steps' travel or, if more, to the lesser of so many radii and so many times
the last run. A longer look must try more pieces."""


class Separation(Record):
    """The last measured gap between two bodies, with the first's pose in the second's frame at that time.

    All zeros is a valid start. It stays valid however the bodies move, but not if a shape changes.
    """

    gap: float
    run: float  # see `Clearance`
    heading: Floats3
    center: Floats3
    turn: Floats4
    speed: float  # the most at which the gap could close, when last asked
    slack: float  # what is surely left of the gap at the end of the time last asked about
    reach: float  # of the first body, from its center of mass


@inline_rule
def _surface_acceleration(body: Body, reach: float) -> float:
    """The most (m/s^2) that loads and spin accelerate a point within `reach` of the center of mass."""
    linear, angular = acceleration_bounds(body)
    rate = vec(body.angular_velocity)
    return linear + (angular + 2.0 * dot(rate, rate)) * reach


@inline_rule
def _motion(body: Body, reach: float, other: Body, horizon: float) -> tuple[Vec, float]:
    """A body's velocity in the frame of `other`, and the most by which that of any of its points differs
    from it within `horizon` seconds."""
    apart, spin = sub(vec(body.position), vec(other.position)), vec(other.angular_velocity)
    velocity = sub(sub(vec(body.velocity), vec(other.velocity)), cross(spin, apart))
    swing = norm(sub(vec(body.angular_velocity), spin)) * reach
    growth = _surface_acceleration(body, reach) + _surface_acceleration(other, norm(apart) + reach)
    stray = swing + (growth + 2.0 * norm(spin) * (norm(velocity) + swing)) * horizon
    return unrotate(quat(other.orientation), velocity), stray


@inline_rule
def reach_of(body: Body, whole: PieceRow) -> float:
    """The radius of a ball about the center of mass that holds a shape, given its table's first row."""
    return whole.bound + norm(sub(vec(whole.center), vec(body.center)))


@rule
def _balls_stay_apart(
    body: Body, whole: PieceRow, other: Body, other_whole: PieceRow, horizon: float, extra_speed: float
) -> bool:
    """Spin has no part in this. In the frame of a body that spins fast, even a distant one races by."""
    acceleration = acceleration_bounds(body)[0] + acceleration_bounds(other)[0]
    speed = norm(sub(vec(body.velocity), vec(other.velocity))) + acceleration * horizon + extra_speed
    apart = norm(sub(vec(body.position), vec(other.position)))
    return apart - speed * horizon > reach_of(body, whole) + reach_of(other, other_whole) + SKIN


@inline_rule
def _room(separation: Separation, shift: Vec) -> float:
    """What is surely left of the gap after a shift. Along a straight path it is least at one end."""
    ahead = max(0.0, dot(shift, vec(separation.heading)))
    return separation.gap * (1.0 - ahead / separation.run) - norm(
        add_scaled(shift, vec(separation.heading), -ahead)
    )


@inline_rule
def time_clear(
    separation: Separation,
    body: Body,
    table: Rows,
    vertices: Array,
    other: Body,
    other_table: Rows,
    other_vertices: Array,
    horizon: float,
    extra_speed: float,
) -> float:
    """For how many seconds, up to `horizon`, two bodies surely cannot touch under their present loads.

    `extra_speed` allows for a kick from a third body. It is quickest with the smaller body first.
    """
    whole: PieceRow = table[0]
    separation.reach = reach_of(body, whole)
    velocity, stray = _motion(body, separation.reach, other, horizon)
    speed = norm(velocity)
    separation.speed = speed + stray
    travel, strayed = (separation.speed + extra_speed) * horizon, (stray + extra_speed) * horizon
    offset, turn = relative_pose(body, other)
    center = add(offset, rotate(turn, vec(whole.center)))
    since = compose(conjugate(quat(separation.turn)), turn)
    shift, swung = (
        sub(center, vec(separation.center)),
        2.0 * norm((since[0], since[1], since[2])) * whole.bound,
    )
    separation.slack = separation.gap - norm(shift) - swung - travel
    if separation.slack > 0.0 or (
        separation.gap > 0.0
        and min(_room(separation, shift), _room(separation, add_scaled(shift, velocity, horizon)) - strayed)
        > swung
    ):
        return horizon

    heading = scale(velocity, 1.0 / speed) if speed > 0.0 else ZERO
    widest = math.inf if separation.gap == 0.0 else _RUNS_AHEAD * separation.run
    enough = 2.0 * SKIN + max(_STEPS_AHEAD * travel, min(_RADII_AHEAD * whole.bound, widest))
    gap, run = shape_clearance(table, vertices, offset, turn, other_table, other_vertices, heading, enough)
    separation.gap, separation.slack = gap - SKIN, gap - SKIN - travel
    put(separation.center, center)
    put(separation.turn, turn)
    put(separation.heading, heading)
    if separation.gap <= 0.0:
        separation.run = 0.0
        return 0.0
    separation.run = run * separation.gap / gap
    lost = separation.gap * speed * horizon / separation.run + strayed
    if separation.gap > lost or _balls_stay_apart(
        body, table[0], other, other_table[0], horizon, extra_speed
    ):
        return horizon
    return horizon * separation.gap / lost


@inline_rule
def spend_slack(separation: Separation, body: Body, horizon: float) -> bool:
    """Take the next `horizon` seconds' travel off the slack, and return whether any is left.

    This is quicker than `time_clear`, but holds only if the other body is at rest, and nothing but its own
    loads has moved this one.
    """
    separation.speed += _surface_acceleration(body, separation.reach) * horizon
    separation.slack -= separation.speed * horizon
    return separation.slack > 0.0


@kernel
def pair_time_clear(
    separation: Rows,
    body: Rows,
    table: Rows,
    vertices: Array,
    other: Rows,
    other_table: Rows,
    other_vertices: Array,
    horizon: float,
    extra_speed: float,
) -> float:
    """`time_clear` on one-row arrays."""
    return time_clear(
        separation[0], body[0], table, vertices, other[0], other_table, other_vertices, horizon, extra_speed
    )
