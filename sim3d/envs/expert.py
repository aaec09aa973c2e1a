"""The pilots' own guidance laws, run for each environment and put in the form of its actions."""

import math

from sim3d.compiled import Array, Record, Rows, prefetch, rule, threaded_kernel
from sim3d.controllers.allocation.allocator import Thrusters
from sim3d.controllers.guidance.corridor import Corridor, final_approach, line_up
from sim3d.controllers.guidance.limits import ControlLimits, measure_authority, utilization
from sim3d.controllers.guidance.pose import Goal, reach_pose, stop_spin
from sim3d.dynamics.body import Body
from sim3d.envs.rows import BINARY, CAPTURE, DETUMBLE, ON_TIME, WRENCH, Episode, Setup
from sim3d.envs.scoring import SAFE_BRAKING
from sim3d.envs.wrench import fill_throttles
from sim3d.spatial import ZERO, Vec, add, cross, dot, scale, sub, times, vec

SAFE_SHARE = 0.7
"""How much it uses of what the safety cost allows. The rest is for its own errors."""
_NEGLIGIBLE = 1e-6
_MOST_ROUNDED = 7
"""Allocation leaves at most this many thrusters neither off nor full."""


class ExpertState(Record):
    """What the expert keeps for one environment."""

    version: int  # of the thrusters, when it last measured them
    limits: ControlLimits
    corridor: Corridor
    goal: Goal


@rule
def _adapt(setup: Setup, expert: ExpertState, thrusters: Thrusters, body: Body) -> None:
    """Measure what the thrusters can give now, and plan with that."""
    limits, slide = expert.limits, expert.limits.translation
    measure_authority(limits, thrusters, vec(body.center), False)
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
            columns[count].candidate = i
            count += 1
    best, least = 0, math.inf
    for choice in range(1 << count):
        force, torque = ZERO, ZERO
        for k in range(count):
            i = columns[k].candidate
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
        throttles[columns[k].candidate] = best >> k & 1
    for i in range(len(throttles)):
        throttles[i] = throttles[i] > 0.5


@rule
def _as_shares(setup: Setup, place: int, request: Vec, action: Array) -> None:
    for k in range(3):
        reach = setup.reach[place + k]
        action[place + k] = min(max(request[k] / reach, -1.0), 1.0) if reach > 0.0 else 0.0


@threaded_kernel
def advise(
    setups: Rows,
    hardware: Rows,
    firing: Rows,
    plants: Rows,
    bodies: Rows,
    targets: Rows,
    episodes: Rows,
    experts: Rows,
    fresh_experts: Rows,
    columns: Rows,
    actions: Array,
    first: int,
    last: int,
) -> None:
    """Write the expert's action for each environment from `first` up to `last`."""
    setup: Setup = setups[0]
    for n in range(first, last):
        prefetch(plants, n + 1)
        prefetch(experts, n + 1)
        prefetch(episodes, n + 1)
        prefetch(bodies, n + 1)
        prefetch(targets, n + 1)
        episode: Episode = episodes[n]
        units, body, action = hardware[n * setup.own_hardware], bodies[n], actions[n]
        thrusters = Thrusters(units, firing[n], plants[n : n + 1], columns)
        if not episode.briefed:
            experts[n], episode.briefed = fresh_experts[0], True
        expert: ExpertState = experts[n]
        if expert.version != plants[n].version:
            _adapt(setup, expert, thrusters, body)

        if setup.task <= CAPTURE:
            expert.corridor.touching = episode.engaged
            force, torque = final_approach(expert.limits, expert.corridor, body, targets[n])
        elif setup.task == DETUMBLE:
            force, torque = stop_spin(expert.limits, body)
        else:
            force, torque = reach_pose(expert.limits, expert.goal, body, targets[n])

        if setup.action == WRENCH:
            _as_shares(setup, 0, force, action)
            _as_shares(setup, 3, torque, action)
            continue
        fill_throttles(thrusters, body, force, torque, action)
        if setup.action == BINARY:
            _round_to_binary(expert.limits, units, columns, body, action)
        elif setup.action == ON_TIME:
            for i in range(len(action)):
                on_time, least = action[i] * setup.dt * setup.action_repeat, units[i].min_on_time
                action[i] = max(on_time, least) if on_time > 0.5 * least else 0.0
