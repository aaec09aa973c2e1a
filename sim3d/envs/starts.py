"""How an episode begins: the ship as built, at a random start, with its share of faults."""

import math

from sim3d.compiled import Array, Rows, rule
from sim3d.controllers.allocation.allocator import ArrayState
from sim3d.docking.conditions import mated_pose, port_axes
from sim3d.dynamics.body import Body, invert_inertia, point_motion, set_angular_velocity
from sim3d.envs.rows import FLYING, Episode, Setup
from sim3d.propulsion.rows import Firing
from sim3d.random_streams import Stream, direction, random_bits, uniform, whole_within, within
from sim3d.spatial import (
    IDENTITY,
    ZERO,
    Vec,
    add,
    add_scaled,
    cross,
    from_rotation_vector,
    put,
    rotate,
    scale,
    vec,
)


@rule
def renew(setup: Setup, episode: Episode, firing: Rows, plant: ArrayState, body: Body) -> None:
    """Start the count of a new episode, for a ship that has just been copied from the one as built."""
    episode.outcome = FLYING
    episode.steps = episode.repeats = episode.held = 0
    episode.engaged = episode.breached = episode.briefed = False
    episode.impulse = episode.separation.gap = episode.separation.slack = 0.0
    stream, ranges = episode.events, setup.ranges
    stream.state, episode.sensors.state = random_bits(episode.starts), random_bits(episode.starts)
    episode.fault_step = round(within(stream, ranges.fault_time) / setup.dt)
    episode.faults.stuck_off = whole_within(stream, ranges.stuck_off)
    episode.faults.stuck_on = whole_within(stream, ranges.stuck_on)
    episode.faults.damaged = whole_within(stream, ranges.damaged)
    put(episode.faults.damaged_health, (ranges.damaged_health[0], ranges.damaged_health[1]))
    episode.bounds.position, episode.bounds.attitude = setup.bounds.position, setup.bounds.attitude
    episode.bounds.rate = setup.bounds.rate
    for k in range(len(episode.first_contact)):
        episode.first_contact[k] = math.nan
    for k in range(len(episode.terms)):
        episode.terms[k] = 0.0
    for i in range(len(firing)):
        pulse: Firing = firing[i]
        pulse.time_left = pulse.throttle = pulse.duty = pulse.thrust = 0.0
        pulse.fired = pulse.carry = pulse.ramp = 0.0
        pulse.fire_count = 0

    factor = 1.0 + uniform(stream, -1.0, 1.0) * ranges.mass_scatter
    body.mass *= factor
    for k in range(3):
        put(body.inertia[k], scale(vec(body.inertia[k]), factor))
    invert_inertia(body)
    # What has burned away by the time that the tanks are dry must be in proportion too.
    for k in range(plant.tank_count):
        plant.propellant[k] *= factor


@rule
def _any_way(stream: Stream, span: Array) -> Vec:
    return scale(direction(stream, math.pi), within(stream, span))


@rule
def place(setup: Setup, episode: Episode, body: Body, target: Body) -> None:
    """Put the target at the origin, and the ship at a random start relative to its port."""
    stream, ranges = episode.starts, setup.ranges
    put(target.position, ZERO)
    put(target.velocity, ZERO)
    put(target.orientation, IDENTITY)
    spin = _any_way(stream, ranges.target_rate)
    set_angular_velocity(target, spin)
    episode.target_moves = spin != ZERO

    axes = port_axes(target, setup.target_port)
    turn = from_rotation_vector(_any_way(stream, ranges.angle))
    origin = point_motion(target, vec(setup.target_port.point))[0]
    port = add_scaled(origin, rotate(axes, direction(stream, ranges.cone)), within(stream, ranges.distance))
    position, orientation = mated_pose(setup.port, vec(body.center), port, axes, turn)
    put(body.position, position)
    put(body.orientation, orientation)
    put(body.velocity, add(cross(spin, position), _any_way(stream, ranges.speed)))
    set_angular_velocity(body, add(spin, _any_way(stream, ranges.rate)))
