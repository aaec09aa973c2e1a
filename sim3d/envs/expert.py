"""The pilots' own guidance laws, run for each environment and put in the form of its actions."""

import math

from sim3d.compiled import Array, Record, Rows, kernel, prefetch, rule, threaded_kernel
from sim3d.controllers.allocation.allocator import Thrusters
from sim3d.controllers.guidance.corridor import Corridor, final_approach, line_up
from sim3d.controllers.guidance.limits import ControlLimits, measure_authority, utilization
from sim3d.controllers.guidance.pose import Goal, reach_pose
from sim3d.dynamics.body import Body, set_thrust
from sim3d.dynamics.free_motion import fly_free_out_of_line
from sim3d.envs.rows import BINARY, ON_TIME, WRENCH, Episode, Setup, StateRow
from sim3d.envs.tasks.gentle import SAFE_BRAKING
from sim3d.envs.wrench import fill_throttles
from sim3d.spatial import ZERO, Vec, add, add_scaled, cross, dot, put, quat, scale, sub, times, unrotate, vec

SAFE_SHARE = 0.7
"""How much it uses of what the safety cost allows. The rest is for its own errors."""
_NEGLIGIBLE = 1e-6
_MOST_ROUNDED = 7
"""Allocation leaves at most this many thrusters neither off nor full."""
_CONE_SLOPE, _CONE_TILT, _SLOW_SPIN = 0.7, math.radians(20), math.radians(1)
"""Near the port, a ship this near its axis, its attitude and its spin is on its final approach."""
_THROWN_SLOPE = 3.0


class ExpertState(Record):
    """What the expert keeps for one environment."""

    version: int  # of the thrusters, when it last measured them
    nearby: float  # meters from the port, within which a final approach may begin
    top_rate: float
    limits: ControlLimits
    corridor: Corridor
    goal: Goal
    on_final: bool
    needs_pilot: bool  # whether it has asked the `Dock` pilot for its next command


@rule
def _adapt(setup: Setup, expert: ExpertState, thrusters: Thrusters, body: Body) -> None:
    """Measure what the thrusters can give now, and plan with that."""
    limits, slide = expert.limits, expert.limits.translation
    measure_authority(limits, thrusters, vec(body.center), False)
    if setup.planar:
        turn = limits.rotation
        slide.positive[2] = slide.negative[2] = 0.0
        turn.positive[0] = turn.negative[0] = turn.positive[1] = turn.negative[1] = 0.0
    line_up(expert.corridor, limits, body, setup.port, setup.target_port)
    worst = max(utilization(slide, (1.0, 1.0, 1.0)), utilization(slide, (-1.0, -1.0, -1.0)))
    braking = limits.thrust_share * math.sqrt(3.0) / (worst * body.mass)
    expert.goal.acceleration = min(braking, SAFE_SHARE * SAFE_BRAKING)
    expert.version = thrusters.states[0].version


@rule
def _round_to_binary(
    limits: ControlLimits, hardware: Rows, columns: Rows, body: Body, throttles: Array
) -> None:
    """Turn each part-open thruster fully on or off, in the way that changes the ship's motion least."""
    count = 0
    for i in range(len(throttles)):
        if _NEGLIGIBLE < throttles[i] < 1.0 - _NEGLIGIBLE and count < _MOST_ROUNDED:
            columns[0].spare[count] = i
            count += 1
    best, least = 0, math.inf
    for choice in range(1 << count):
        force, torque = ZERO, ZERO
        for k in range(count):
            i = columns[0].spare[k]
            unit = hardware[i]
            push = scale(vec(unit.direction), ((choice >> k & 1) - throttles[i]) * unit.available)
            force = add(force, push)
            torque = add(torque, cross(sub(vec(unit.position), vec(body.center)), push))
        slide = scale(force, 1.0 / (body.mass * limits.translation.deadband))
        turn = scale(times(body.inverse_inertia, torque), 1.0 / limits.rotation.deadband)
        error = dot(slide, slide) + dot(turn, turn)
        if error < least:
            best, least = choice, error
    for k in range(count):
        throttles[columns[0].spare[k]] = best >> k & 1
    for i in range(len(throttles)):
        throttles[i] = throttles[i] > 0.5


@rule
def _as_shares(setup: Setup, place: int, request: Vec, action: Array) -> None:
    for k in range(3):
        reach = setup.reach[place + k]
        action[place + k] = min(max(request[k] / reach, -1.0), 1.0) if reach > 0.0 else 0.0


@rule
def _foresee(setup: Setup, episode: Episode, units: Rows, waiting: Array, ships: Rows) -> None:
    """Fly a copy of the ship and its target on, through the commands that are still waiting."""
    body: Body = ships[0]
    for ahead in range(1, episode.delay + 1):
        command, force, moment = waiting[(episode.steps + ahead) % (episode.delay + 1)], ZERO, ZERO
        for i in range(len(units)):
            level = max(float(command[i]), 0.0)
            level = min(level, setup.longest_pulse) / setup.dt if setup.action == ON_TIME else min(level, 1.0)
            force = add_scaled(force, vec(units[i].wrench), level * units[i].primary)
            moment = add_scaled(moment, vec(units[i].wrench[3:]), level * units[i].primary)
        set_thrust(body, force, moment)
        if setup.planar:
            body.force[2] = body.torque[0] = body.torque[1] = 0.0
        fly_free_out_of_line(body, setup.dt)
        fly_free_out_of_line(ships[1], setup.dt)


@kernel
def foresee_one(
    setups: Rows,
    hardware: Rows,
    waiting: Array,
    bodies: Rows,
    targets: Rows,
    episodes: Rows,
    n: int,
    ships: Rows,
) -> None:
    """Write the ship of environment `n` and its target, as they will be when the next action takes effect."""
    ships[0], ships[1] = bodies[n], targets[n]
    _foresee(setups[0], episodes[n], hardware[n * setups[0].own_hardware], waiting[n], ships)


@rule
def _allow_for_loads(limits: ControlLimits, body: Body, target: Body) -> None:
    """Tell the laws how the ship would drift in its target's turning frame, which a pilot has to observe."""
    spin, apart = vec(target.angular_velocity), sub(vec(body.position), vec(target.position))
    drift = add_scaled(sub(vec(body.velocity), vec(target.velocity)), cross(spin, apart), -0.5)
    pushed = scale(vec(body.outside.world_force), 1.0 / body.mass)
    pushed = add_scaled(pushed, vec(target.outside.world_force), -1.0 / target.mass)
    seen, torque = limits.disturbance, unrotate(quat(body.orientation), vec(body.outside.world_torque))
    put(seen.acceleration, unrotate(quat(target.orientation), add_scaled(pushed, cross(spin, drift), -2.0)))
    put(seen.angular_acceleration, times(body.inverse_inertia, torque))


@rule
def _is_on_final(setup: Setup, expert: ExpertState, state: StateRow) -> bool:
    """Whether the law of the corridor is enough. If not, the ship needs the whole pilot."""
    along, corridor = state.port_position[0], expert.corridor
    aside = math.hypot(state.port_position[1], state.port_position[2])
    if setup.planar or state.touching:
        return True
    if expert.on_final:
        return bool(along > -corridor.radius and aside < _THROWN_SLOPE * max(along, corridor.radius))
    in_cone = 0.0 < along <= expert.nearby and aside < max(_CONE_SLOPE * along, corridor.max_offset)
    keeps_up = state.speed < corridor.top_speed and state.spin < _SLOW_SPIN
    turns_with_target = state.speed < 2.0 * corridor.contact_speed or vec(state.target_rate) == ZERO
    return bool(in_cone and state.angle < _CONE_TILT and keeps_up and turns_with_target)


@rule
def _aim(setup: Setup, expert: ExpertState, body: Body, aim: Array) -> None:
    """Fly to `aim`: a position and an orientation in the goal's frame, either of which may be NaN."""
    goal = expert.goal
    goal.slides, goal.top_rate = aim[0] == aim[0], expert.top_rate if aim[3] == aim[3] else 0.0
    if goal.slides:
        put(goal.position, add(vec(setup.goal.point), vec(aim)))
        put(goal.center_offset, sub(vec(body.center), vec(setup.center.point)))
    if goal.top_rate > 0.0:
        put(goal.orientation, quat(aim[3:]))


@rule
def _as_action(
    setup: Setup,
    limits: ControlLimits,
    thrusters: Thrusters,
    body: Body,
    wrench: tuple[Vec, Vec],
    action: Array,
) -> None:
    fill_throttles(thrusters, vec(body.center), wrench[0], wrench[1], action)
    if setup.action == BINARY:
        _round_to_binary(limits, thrusters.units, thrusters.columns, body, action)
    elif setup.action == ON_TIME:
        for i in range(len(action)):
            on_time, least = action[i] * setup.dt * setup.action_repeat, thrusters.units[i].min_on_time
            action[i] = max(on_time, least) if on_time > 0.5 * least else 0.0


@threaded_kernel
def advise(
    setups: Rows,
    hardware: Rows,
    firing: Rows,
    waiting: Array,
    supplies: Rows,
    bodies: Rows,
    targets: Rows,
    episodes: Rows,
    states: Rows,
    experts: Rows,
    fresh_experts: Rows,
    columns: Rows,
    ships: Rows,
    given: Array,
    actions: Array,
    first: int,
    last: int,
) -> bool:
    """Write the expert's action for each environment from `first` up to `last`. `ships` is scratch.

    If the task does not dock, `given` has each environment's aim, or one for all. If it does, this returns
    whether any `needs_pilot`: call again for that one, and give the pilot's force and torque.
    """
    setup, any_needs_pilot = setups[0], False
    for n in range(first, last):
        prefetch(supplies, n + 1)
        prefetch(experts, n + 1)
        prefetch(episodes, n + 1)
        prefetch(bodies, n + 1)
        prefetch(targets, n + 1)
        episode: Episode = episodes[n]
        units, body, target, action = hardware[n * setup.own_hardware], bodies[n], targets[n], actions[n]
        thrusters = Thrusters(units, firing[n], supplies[n : n + 1], columns)
        if not episode.briefed:
            experts[n], episode.briefed = fresh_experts[0], True
        expert: ExpertState = experts[n]
        if expert.version != supplies[n].version:
            _adapt(setup, expert, thrusters, body)
        if episode.delay > 0:
            ships[0], ships[1] = body, target
            _foresee(setup, episode, units, waiting[n], ships)
            body, target = ships[0], ships[1]
        if body.has_outside_load or episode.target_moves:
            _allow_for_loads(expert.limits, body, target)

        if not setup.docks:
            _aim(setup, expert, body, given[n if len(given) > 1 else 0])
            force, torque = reach_pose(expert.limits, expert.goal, body, target)
        elif len(given):
            force, torque = vec(given[0]), vec(given[0, 3:])
        else:
            expert.on_final = _is_on_final(setup, expert, states[n])
            expert.needs_pilot, expert.corridor.touching = not expert.on_final, episode.engaged
            if expert.needs_pilot:
                any_needs_pilot = True
                continue
            force, torque = final_approach(expert.limits, expert.corridor, body, target)

        if setup.action == WRENCH:
            _as_shares(setup, 0, force, action)
            _as_shares(setup, 3, add(torque, cross(vec(episode.drawn.center_shift), force)), action)
        else:
            _as_action(setup, expert.limits, thrusters, body, (force, torque), action)
    return any_needs_pilot
