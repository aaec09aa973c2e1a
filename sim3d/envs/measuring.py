"""From the ships' true motion to the state that a task is given."""

from sim3d.compiled import Rows, fused_rule, inline_rule, kernel, rule
from sim3d.docking.conditions import port_axes, port_offset
from sim3d.dynamics.body import Body
from sim3d.dynamics.local_frame import Reference
from sim3d.envs.rows import Episode, Setup, StateRow
from sim3d.propulsion.rows import Supply
from sim3d.spatial import (
    ZERO,
    Quat,
    Vec,
    add,
    cross,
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


@fused_rule
def set_errors(setup: Setup, state: StateRow, errors: tuple[Vec, Vec, Vec, Vec], turn: Quat) -> None:
    """Set the position, velocity, attitude and rate, and all that follows. `turn` is that attitude."""
    position, velocity, attitude, rate = errors
    put(state.position, position)
    put(state.velocity, velocity)
    put(state.attitude, attitude)
    put(state.rate, rate)
    state.distance, state.speed = norm(position), norm(velocity)
    state.angle, state.spin = norm(attitude), norm(rate)
    if setup.docks:
        arm = rotate(turn, vec(setup.arm))
        position, velocity = add(position, sub(arm, vec(setup.arm))), add(velocity, cross(rate, arm))
    put(state.port_position, position)
    put(state.port_velocity, velocity)


@inline_rule
def error_axes(setup: Setup, body: Body, target: Body) -> Quat:
    """The axes that errors are in. A ship that does not dock may face any way, and has them in its own."""
    return port_axes(target, setup.goal) if setup.docks else quat(body.orientation)


@rule
def _follow_frame(reference: Reference, point: Body) -> None:
    """In orbit, the origin of the world turns with its frame."""
    put(point.orientation, quat(reference.orientation))
    put(point.angular_velocity, vec(reference.rate))


@fused_rule
def measure(
    setup: Setup,
    episode: Episode,
    ship: tuple[Supply, Body],
    target: Body,
    references: Rows | None,
    n: int,
    state: StateRow,
) -> None:
    """Fill in the state of environment `n`, at its start or at the end of an action."""
    supply, body = ship
    spin, force = vec(target.angular_velocity), vec(body.force)
    pushed = vec(episode.drawn.force) if episode.is_loaded else ZERO
    if references is not None:
        reference: Reference = references[n]
        if not setup.has_target:
            _follow_frame(reference, target)
        spin = sub(vec(target.angular_velocity), vec(reference.rate))
        pushed = rotate(quat(reference.orientation), pushed)
    position, turn, velocity, rate = port_offset(body, setup.center, target, setup.goal)
    if not setup.docks:
        position, velocity, rate = unrotate(turn, position), unrotate(turn, velocity), unrotate(turn, rate)
    set_errors(setup, state, (position, velocity, rotation_vector(turn), rate), turn)
    put(state.target_rate, ZERO if spin == ZERO else unrotate(error_axes(setup, body, target), spin))
    if episode.is_loaded:
        force = add(force, unrotate(quat(body.orientation), pushed))
    put(state.acceleration, scale(force, 1.0 / body.mass))
    state.time, state.seconds = episode.steps * setup.dt, episode.repeats * setup.dt
    state.impulse, state.mass, state.touching = supply.impulse, body.mass, episode.engaged


@rule
def measure_out_of_line(
    setup: Setup,
    episode: Episode,
    ship: tuple[Supply, Body],
    target: Body,
    references: Rows | None,
    n: int,
    state: StateRow,
) -> None:
    """`measure` for callers that seldom need it."""
    measure(setup, episode, ship, target, references, n, state)


@kernel
def measure_one(
    setups: Rows,
    supplies: Rows,
    bodies: Rows,
    targets: Rows,
    episodes: Rows,
    references: Rows | None,
    states: Rows,
) -> None:
    """Fill in the state of the first environment, which a `World` has flown."""
    measure_out_of_line(
        setups[0], episodes[0], (supplies[0], bodies[0]), targets[0], references, 0, states[0]
    )
