"""How an episode begins: the ship as built, varied at random, at a random start."""

import math

import numpy as np

from sim3d.collision.gap import SKIN, relative_pose, shape_clearance
from sim3d.compiled import Array, Rows, kernel, rule, threaded_kernel
from sim3d.docking.conditions import mated_pose, port_axes
from sim3d.dynamics.body import Body, point_motion, set_angular_velocity
from sim3d.dynamics.forces import clear_outside_load
from sim3d.dynamics.local_frame import move_to_falling, move_to_world
from sim3d.envs.loads import keep_on_table
from sim3d.envs.measuring import measure_out_of_line
from sim3d.envs.rows import FLYING, Episode, Setup
from sim3d.envs.variation import any_turn, any_way, draw_faults, vary_mass, vary_surroundings, vary_thrusters
from sim3d.propulsion.rows import Firing
from sim3d.random_streams import direction, random_bits, uniform, within
from sim3d.spatial import (
    IDENTITY,
    X_AXIS,
    ZERO,
    add,
    add_scaled,
    cross,
    from_rotation_vector,
    put,
    rotate,
    unrotate,
    vec,
)

_PLACING_TRIES = 100


@rule
def renew(setup: Setup, episode: Episode) -> None:
    """Start the count of a new episode, and its random streams."""
    episode.outcome = FLYING
    episode.steps = episode.repeats = 0
    episode.engaged = episode.breached = episode.briefed = False
    episode.hides_faults = setup.hides_faults
    episode.impulse = episode.earned = episode.separation.gap = episode.separation.slack = 0.0
    episode.events.state, episode.draws.state = random_bits(episode.starts), random_bits(episode.starts)
    for k in range(len(episode.first_contact)):
        episode.first_contact[k] = math.nan


@rule
def _stop_firing(firing: Rows, waiting: Array) -> None:
    for i in range(len(firing)):
        pulse: Firing = firing[i]
        pulse.time_left = pulse.throttle = pulse.duty = pulse.thrust = 0.0
        pulse.fired = pulse.carry = pulse.ramp = 0.0
        pulse.fire_count = 0
        for slot in range(len(waiting)):
            waiting[slot, i] = np.float32(0.0)


@rule
def _place(setup: Setup, episode: Episode, body: Body, target: Body) -> None:
    """Put the target at the world's origin, and the ship at a random start relative to its port."""
    stream, ranges, planar = episode.starts, setup.ranges, setup.planar
    put(target.position, ZERO)
    put(target.velocity, ZERO)
    put(target.orientation, IDENTITY)
    spin = any_turn(stream, ranges.target_rate, planar)
    put(target.angular_velocity, spin)

    axes = port_axes(target, setup.target_port)
    angles = any_turn(stream, ranges.angle, planar)
    if planar:
        swing = from_rotation_vector((0.0, 0.0, uniform(stream, -ranges.cone, ranges.cone)))
        angles, outward = unrotate(axes, angles), rotate(swing, rotate(axes, X_AXIS))
    else:
        outward = rotate(axes, direction(stream, ranges.cone))
    origin = point_motion(target, vec(setup.target_port.point))[0]
    port = add_scaled(origin, outward, within(stream, ranges.distance))
    position, orientation = mated_pose(setup.port, vec(body.center), port, axes, from_rotation_vector(angles))
    put(body.position, position)
    put(body.orientation, orientation)
    carried = ZERO if ranges.at_rest else spin
    put(body.velocity, add(cross(carried, position), any_way(stream, ranges.speed, planar)))
    put(body.angular_velocity, add(carried, any_turn(stream, ranges.rate, planar)))


@threaded_kernel
def restart(
    setups: Rows,
    hardware: Rows,
    firing: Rows,
    waiting: Array,
    supplies: Rows,
    bodies: Rows,
    targets: Rows,
    episodes: Rows,
    shapes: tuple[Rows, Array, Rows, Array],
    as_built: Rows,
    scatters: Array,
    due: Rows,
    first: int,
    last: int,
) -> bool:
    """Draw a world-frame start wherever one is `due`. Returns whether all are clear of the target."""
    setup: Setup = setups[0]
    table, vertices, target_table, target_vertices = shapes
    all_clear = True
    for n in range(first, last):
        if not due[n]:
            continue
        episode: Episode = episodes[n]
        version = supplies[n].version
        bodies[n], supplies[n] = setup.body, setup.supply
        body, supply, target = bodies[n], supplies[n], targets[n]
        supply.version = version + 1
        renew(setup, episode)
        _stop_firing(firing[n], waiting[n])
        draw_faults(setup, episode)
        vary_mass(setup, episode, supply, body)
        vary_surroundings(setup, episode)
        if setup.own_hardware:
            vary_thrusters(setup, episode, hardware[n], supply, as_built, scatters)
        for _ in range(_PLACING_TRIES):
            _place(setup, episode, body, target)
            offset, turn = relative_pose(body, target)
            gap, _ = shape_clearance(
                table, vertices, offset, turn, target_table, target_vertices, ZERO, 2 * SKIN
            )
            if gap > SKIN:
                break
        else:
            all_clear = False
    return all_clear


@threaded_kernel
def begin(
    setups: Rows,
    supplies: Rows,
    bodies: Rows,
    targets: Rows,
    episodes: Rows,
    references: Rows | None,
    first_references: Rows | None,
    states: Rows,
    due: Rows,
    first: int,
    last: int,
) -> None:
    """Make ready to fly each start that is `due`, whose motion is in the world frame, and measure it."""
    setup: Setup = setups[0]
    for n in range(first, last):
        if not due[n]:
            continue
        episode, body, target = episodes[n], bodies[n], targets[n]
        if setup.planar:
            episode.drawn.height = body.position[2]
            keep_on_table(body, body.position[2])
        set_angular_velocity(body, vec(body.angular_velocity))
        set_angular_velocity(target, vec(target.angular_velocity))
        clear_outside_load(target)
        if references is not None and first_references is not None:
            references[n] = first_references[0]
            move_to_falling(references[n], body)
            move_to_falling(references[n], target)
        moves = vec(target.angular_velocity) != ZERO or vec(target.velocity) != ZERO
        episode.target_moves = moves and setup.has_target
        measure_out_of_line(setup, episode, (supplies[n], body), target, references, n, states[n])


@kernel
def renew_one(setups: Rows, episodes: Rows) -> None:
    """Begin the first episode for a ship that is already in flight."""
    renew(setups[0], episodes[0])
    vary_surroundings(setups[0], episodes[0])


@kernel
def show_all_in_world(references: Rows, bodies: Rows) -> None:
    """Turn each body's motion from the falling frame into the world's."""
    for n in range(len(bodies)):
        move_to_world(references[n], bodies[n])
