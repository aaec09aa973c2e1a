"""What follows each action: the errors, whether the episode is over, the reward and the observation."""

import math

import numpy as np

from sim3d.compiled import Array, Rows, fused_rule, rule
from sim3d.docking.conditions import port_axes, port_offset
from sim3d.dynamics.body import Body
from sim3d.envs.rows import (
    CAPTURE,
    COLLISION,
    DETUMBLE,
    FLYING,
    OUT_OF_RANGE,
    SPINNING,
    SUCCEEDED,
    TIME_LIMIT,
    TURNED_AWAY,
    WAYPOINT,
    Episode,
    Setup,
)
from sim3d.propulsion.rows import STUCK_OFF, STUCK_ON, Plant, output
from sim3d.random_streams import Stream, normal, random_bits
from sim3d.spatial import ZERO, Vec, add_scaled, norm, put, rotation_vector, sub, unrotate, vec

RATE, FINE_RATE = math.radians(5.0), math.radians(0.5)
POSITION, FINE_POSITION, VELOCITY, ATTITUDE = 5.0, 0.3, 0.1, math.radians(8.0)
"""An error of this size is observed as 0.5."""

# The gentle approach that the `guidance` term rewards: seconds to close the last of an error, and top speeds.
_SLIDE_TIME, _TOP_SPEED = 6.0, 0.4
_TURN_TIME, _TOP_RATE = 5.0, math.radians(4.0)
_GATE, _TAPER = 1.0, 2.0
"""It is down to contact speed this many meters out, and this many more for each meter off the axis."""
_SMALL_SPEED, _SMALL_RATE = 0.02, math.radians(0.1)
_FAR = 10.0
"""Meters that count as much in `progress` as one radian."""
_SAFE_SPEED, _SAFE_SECONDS, SAFE_RATE = 0.2, 10.0, math.radians(5.0)
SAFE_BRAKING = 2.0 * _SAFE_SPEED / _SAFE_SECONDS
"""m/s^2. A ship that brakes no harder than this, to rest at its goal, is never too fast."""


@fused_rule
def _measure(setup: Setup, episode: Episode, body: Body, target: Body) -> None:
    """Note in `episode` how far the ship is from its goal."""
    position, turn, velocity, rate = port_offset(body, setup.center, target, setup.goal)
    if setup.task > CAPTURE:
        # The ship may face any way here, and its thrusters turn with it.
        position, velocity, rate = unrotate(turn, position), unrotate(turn, velocity), unrotate(turn, rate)
    put(episode.position, position)
    put(episode.velocity, velocity)
    put(episode.attitude, rotation_vector(turn))
    put(episode.rate, rate)


@fused_rule
def _gentle_velocity(setup: Setup, position: Vec, distance: float) -> Vec:
    if setup.task == WAYPOINT:
        pace = -1.0 / (_SLIDE_TIME + distance / _TOP_SPEED)
        return position[0] * pace, position[1] * pace, position[2] * pace
    offset = math.sqrt(position[1] * position[1] + position[2] * position[2])
    pace = -1.0 / (_SLIDE_TIME + offset / _TOP_SPEED)
    room = max(0.0, position[0] - _GATE - _TAPER * offset)
    closing = setup.contact_speed + room / (3.0 * _SLIDE_TIME + room / _TOP_SPEED)
    return -closing, position[1] * pace, position[2] * pace


@fused_rule
def _unless_bounded(episode: Episode, distance: float, angle: float, spin: float) -> int:
    if distance > episode.bounds.position:
        return OUT_OF_RANGE
    if angle > episode.bounds.attitude:
        return TURNED_AWAY
    return SPINNING if spin > episode.bounds.rate else FLYING


@fused_rule
def _score(setup: Setup, episode: Episode, plant: Plant) -> tuple[float, float]:
    """Judge the action just flown, and return its reward and safety cost. At a start, only measure."""
    position, velocity = vec(episode.position), vec(episode.velocity)
    attitude, rate = vec(episode.attitude), vec(episode.rate)
    distance, speed, angle, spin = norm(position), norm(velocity), norm(attitude), norm(rate)
    if setup.task == DETUMBLE:
        distance = speed = angle = 0.0
        remoteness, mismatch = spin / RATE, math.log(1.0 + spin / _SMALL_RATE)
    else:
        slip = norm(sub(velocity, _gentle_velocity(setup, position, distance)))
        swing = norm(add_scaled(rate, attitude, 1.0 / (_TURN_TIME + angle / _TOP_RATE)))
        remoteness = distance / _FAR + angle
        mismatch = math.log((1.0 + slip / _SMALL_SPEED) * (1.0 + swing / _SMALL_RATE))
    progress, guidance = episode.remoteness - remoteness, episode.mismatch - mismatch
    episode.remoteness, episode.mismatch = remoteness, mismatch
    if episode.steps == 0:
        episode.safe_rate = max(SAFE_RATE, 1.5 * spin)
        return 0.0, 0.0
    if episode.engaged or episode.outcome == COLLISION:
        progress = guidance = 0.0  # What a contact does to the ship is not the policy's doing.

    if episode.outcome == FLYING and setup.task > CAPTURE:
        near = setup.tolerance
        met = (
            distance < near.position and speed < near.velocity and angle < near.attitude and spin < near.rate
        )
        episode.held = episode.held + episode.repeats if met else 0
        if met and episode.held >= setup.hold_steps:
            episode.outcome = SUCCEEDED
    if episode.outcome == FLYING:
        episode.outcome = _unless_bounded(episode, distance, angle, spin)
    if episode.outcome == FLYING and episode.steps >= setup.step_limit:
        episode.outcome = TIME_LIMIT

    seconds = episode.repeats * setup.dt
    reckless = speed > _SAFE_SPEED + distance / _SAFE_SECONDS or spin > episode.safe_rate
    cost = seconds * reckless + 1.0 * (episode.breached or episode.outcome == COLLISION)
    terms = (
        1.0 * (episode.outcome == SUCCEEDED),
        -1.0 * (episode.outcome > TIME_LIMIT),
        progress,
        guidance,
        (episode.impulse - plant.impulse) / setup.full_impulse,
        -cost,
        -seconds,
    )
    episode.impulse, episode.breached, episode.repeats = plant.impulse, False, 0
    reward = 0.0
    for k in range(len(terms)):
        episode.terms[k] = terms[k]
        reward += terms[k] * setup.weights[k]
    # Single precision, like the observations, hides the rounding by which the engine differs from the batch.
    return float(np.float32(reward)), cost


@fused_rule
def _show(observation: Array, place: int, error: Vec, size: float) -> None:
    for k in range(3):
        observation[place + k] = error[k] / (abs(error[k]) + size)


@rule
def _blurred(stream: Stream, error: Vec, deviation: float) -> Vec:
    return add_scaled(error, (normal(stream), normal(stream), normal(stream)), deviation)


@fused_rule
def observe(setup: Setup, episode: Episode, hardware: Rows, target: Body, observation: Array) -> None:
    """Fill in an observation, in the order of `observation_names`. A second call gives the same noise."""
    position, velocity = vec(episode.position), vec(episode.velocity)
    attitude, rate = vec(episode.attitude), vec(episode.rate)
    spin = ZERO
    if setup.task <= CAPTURE and vec(target.angular_velocity) != ZERO:
        spin = unrotate(port_axes(target, setup.goal), vec(target.angular_velocity))
    if setup.noisy:
        stream, noise = episode.sensors, setup.noise
        before = stream.state
        position = _blurred(stream, position, noise.position)
        velocity = _blurred(stream, velocity, noise.velocity)
        attitude, rate = _blurred(stream, attitude, noise.attitude), _blurred(stream, rate, noise.rate)
        if setup.task <= CAPTURE:
            spin = _blurred(stream, spin, noise.rate)
        stream.state = before
    _show(observation, 0, rate, RATE)
    _show(observation, 3, rate, FINE_RATE)
    if setup.task != DETUMBLE:
        _show(observation, 6, position, POSITION)
        _show(observation, 9, position, FINE_POSITION)
        _show(observation, 12, velocity, VELOCITY)
        _show(observation, 15, attitude, ATTITUDE)
    if setup.task <= CAPTURE:
        observation[18] = observation[19] = observation[20] = 0.0
        if spin != ZERO:
            _show(observation, 18, spin, FINE_RATE)
        observation[21] = episode.engaged
    if setup.observes_health:
        first = len(observation) - len(hardware)
        for i in range(len(hardware)):
            fault = hardware[i].fault
            share = 0.0 if fault == STUCK_OFF else output(hardware[i].health)
            observation[first + i] = -share if fault == STUCK_ON else share


@fused_rule
def assess(
    setup: Setup, episode: Episode, hardware: Rows, plant: Plant, body: Body, target: Body, observation: Array
) -> tuple[float, float]:
    """Measure, score and observe one environment. Returns the reward and the safety cost."""
    _measure(setup, episode, body, target)
    reward_and_cost = _score(setup, episode, plant)
    if setup.noisy:
        episode.sensors.state = random_bits(episode.sensors)
    observe(setup, episode, hardware, target, observation)
    return reward_and_cost
