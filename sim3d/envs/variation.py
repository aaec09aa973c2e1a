"""What is drawn anew for each episode: faults, mass properties, thrusters' errors and the surroundings."""

import math

from sim3d.compiled import Array, Rows, rule
from sim3d.controllers.allocation.allocator import ArrayState
from sim3d.dynamics.body import Body, invert_inertia
from sim3d.envs.rows import Episode, Setup
from sim3d.propulsion.building import STANDARD_GRAVITY, scatter
from sim3d.propulsion.faults import inject_faults
from sim3d.propulsion.rows import refresh
from sim3d.random_streams import Stream, direction, normal, random_bits, uniform, whole_within, within
from sim3d.spatial import X_AXIS, Y_AXIS, ZERO, Vec, add, add_scaled, cross, norm, put, scale, vec


@rule
def any_way(stream: Stream, span: Array, planar: bool) -> Vec:
    """A vector whose length is within `span`, in any direction that the ship can move in."""
    x, y, z = direction(stream, math.pi)
    way = scale((x, y, 0.0), 1.0 / math.sqrt(x * x + y * y)) if planar else (x, y, z)
    return scale(way, within(stream, span))


@rule
def any_turn(stream: Stream, span: Array, planar: bool) -> Vec:
    """The same, about any axis that the ship can turn about."""
    axis = direction(stream, math.pi)
    return scale((0.0, 0.0, math.copysign(1.0, axis[2])) if planar else axis, within(stream, span))


@rule
def draw_faults(setup: Setup, episode: Episode) -> None:
    """How many thrusters are to fail, and when."""
    stream, ranges, faults = episode.events, setup.ranges, episode.faults
    episode.fault_step = round(within(stream, ranges.fault_time) / setup.dt)
    faults.stuck_off = whole_within(stream, ranges.stuck_off)
    faults.stuck_on = whole_within(stream, ranges.stuck_on)
    faults.damaged = whole_within(stream, ranges.damaged)
    put(faults.damaged_health, (ranges.damaged_health[0], ranges.damaged_health[1]))


@rule
def _stretch(body: Body, stream: Stream, most: float) -> None:
    """Scale the spread of mass along each axis. Unlike scaling each moment, that leaves a possible body."""
    inertia = body.inertia
    half = 0.5 * (inertia[0, 0] + inertia[1, 1] + inertia[2, 2])
    factors = uniform(stream, 1 - most, 1 + most), uniform(stream, 1 - most, 1 + most)
    shares = (*factors, uniform(stream, 1 - most, 1 + most))
    spreads = (
        (half - inertia[0, 0]) * shares[0],
        (half - inertia[1, 1]) * shares[1],
        (half - inertia[2, 2]) * shares[2],
    )
    for i in range(3):
        for j in range(3):
            inertia[i, j] *= math.sqrt(shares[i] * shares[j])
        inertia[i, i] = spreads[(i + 1) % 3] + spreads[(i + 2) % 3]


@rule
def vary_mass(setup: Setup, episode: Episode, supply: ArrayState, body: Body) -> None:
    ranges = setup.ranges
    factor = 1.0 + uniform(episode.events, -1.0, 1.0) * ranges.mass_scatter
    body.mass *= factor
    for k in range(3):
        put(body.inertia[k], scale(vec(body.inertia[k]), factor))
    if ranges.inertia_scatter > 0.0:
        _stretch(body, episode.draws, ranges.inertia_scatter)
    invert_inertia(body)
    # What has burned away by the time that the tanks are dry must be in proportion too.
    for k in range(supply.tank_count):
        supply.propellant[k] *= factor
    shift = any_way(episode.draws, ranges.center_of_mass, False) if ranges.center_of_mass[1] > 0.0 else ZERO
    put(episode.drawn.center_shift, shift)
    put(body.center, add(vec(body.center), shift))


@rule
def _near(stream: Stream, axis: Vec, cone: float) -> Vec:
    """A unit vector, evenly spread over those within `cone` radians of `axis`."""
    along, first, second = direction(stream, cone)
    side = cross(axis, X_AXIS if abs(axis[0]) < 0.9 else Y_AXIS)
    side = scale(side, 1.0 / norm(side))
    return add_scaled(add_scaled(scale(axis, along), side, first), cross(axis, side), second)


@rule
def vary_surroundings(setup: Setup, episode: Episode) -> None:
    stream, ranges, drawn = episode.draws, setup.ranges, episode.drawn
    put(drawn.sun, _near(stream, vec(setup.sun), ranges.sun_cone))
    least, most = ranges.action_delay[0] / setup.dt, ranges.action_delay[1] / setup.dt
    episode.delay = int(uniform(stream, round(least), round(most) + 1.0))
    episode.is_loaded = setup.planar or ranges.force[1] > 0.0 or ranges.torque[1] > 0.0
    put(drawn.force, any_way(stream, ranges.force, setup.planar) if episode.is_loaded else ZERO)
    put(drawn.torque, any_turn(stream, ranges.torque, setup.planar) if episode.is_loaded else ZERO)
    if setup.planar:
        tilt = any_way(stream, ranges.table_tilt, True)
        put(drawn.slope, scale(tilt, STANDARD_GRAVITY * math.sin(norm(tilt)) / (norm(tilt) + 1e-300)))
        drawn.friction = within(stream, ranges.table_friction)


@rule
def vary_thrusters(
    setup: Setup, episode: Episode, units: Rows, supply: ArrayState, as_built: Rows, scatters: Array
) -> None:
    """`scatters` has each thruster's standard deviations: of its thrust (a share), and of its aim (rad)."""
    stream = episode.draws
    for i in range(len(units)):
        units[i] = as_built[i]
        units[i].wear_stream.state = random_bits(episode.events)
        if setup.scatters:
            errors = normal(stream), normal(stream), normal(stream), normal(stream)
            scatter(units[i], errors, scatters[i, 0], scatters[i, 1])
    if episode.fault_step == 0:
        inject_faults(episode.faults, episode.events, units, supply)
    elif setup.scatters:
        refresh(units, supply)
