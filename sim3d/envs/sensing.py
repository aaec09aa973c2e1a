"""The state as a ship's sensors give it: each error's latest reading, with no filter.

The sensors are those of `sim3d.sensors`, and are read once for each action. Every error has the sensor's own
error in that quantity alone.
"""

from typing import Annotated

import numpy as np

from sim3d.compiled import Array, Floats3, Floats4, Record, Rows, inline_rule, prefetch, rule, threaded_kernel
from sim3d.controllers.navigation.relative import turn_between
from sim3d.docking.conditions import FACING, port_axes
from sim3d.dynamics.body import BODY_HEAD, Body, point_motion
from sim3d.envs.measuring import error_axes, set_errors
from sim3d.envs.rows import PENDING, Episode, Setup, StateRow
from sim3d.random_streams import random_bits
from sim3d.sensors.measuring import (
    drifted_bias,
    next_place,
    noise_of,
    range_and_bearing,
    range_in_view,
    receive,
    takes_sample,
)
from sim3d.sensors.rows import NO_READING, Channel, Errors, Noise, View
from sim3d.spatial import (
    ZERO,
    Quat,
    Vec,
    add,
    add_scaled,
    compose,
    conjugate,
    from_rotation_vector,
    put,
    quat,
    rotate,
    scale,
    sub,
    unrotate,
    vec,
)

_SMOOTHING = 10.0
"""Seconds. A speed or a spin that no sensor measures is the change in its readings, over about this long."""
_PATIENCE = 3.0
"""Of the docking sensor's periods. Once it has been silent for longer, the GPS takes over."""


class Sample(Record):
    """A reading of the errors, on its way to the policy."""

    step: int
    position: Floats3
    velocity: Floats3
    attitude: Floats3
    target_rate: Floats3
    target_axes: Floats4  # its orientation, in the world frame
    has_attitude: Annotated[bool, np.int64]  # this wide, so that the row is aligned


class Sensors(Record):
    """One environment's sensors, and the latest that they have read."""

    fitted: Annotated[bool, np.int64]
    step: int  # actions so far
    period: float  # seconds from one action to the next
    gyro: Errors
    accelerometer: Errors
    gyro_noise: float
    accelerometer_noise: float
    latest: Sample
    turn: Floats4  # the latest attitude
    ship_axes: Floats4  # by that, in the axes of the errors
    fine_step: int  # when the fine channel last gave a reading
    fine_attitude_step: int
    position_step: int  # when the latest position was taken
    attitude_step: int
    positions: int  # how many have been read
    attitudes: int
    center: Errors  # in where the ship takes its center of mass to be
    wide: Channel  # the GPS, or else the sighting
    fine: Channel  # the docking sensor or, with no target, the star tracker
    aim: View
    scratch: Noise
    bias_deviations: Annotated[Array, np.dtype((np.float64, 5))]  # in the order of `fit_sensors`


@rule
def _renew(errors: Errors, episode: Episode, deviation: float) -> None:
    errors.stream.state = random_bits(episode.draws)
    put(errors.bias, add(vec(errors.bias), noise_of(errors.stream, deviation)))


@threaded_kernel
def fit_sensors(episodes: Rows, sensors: Rows, fresh_sensors: Rows, due: Rows, first: int, last: int) -> None:
    """Give each episode that is `due` to begin new sensors, with biases of their own."""
    for n in range(first, last):
        if due[n]:
            sensors[n] = fresh_sensors[0]
            own, episode, deviations = sensors[n], episodes[n], sensors[n].bias_deviations
            _renew(own.gyro, episode, deviations[0])
            _renew(own.accelerometer, episode, deviations[1])
            _renew(own.wide.errors, episode, deviations[2])
            _renew(own.fine.errors, episode, deviations[3])
            _renew(own.center, episode, deviations[4])


@inline_rule
def _send(own: Sensors, channel: Channel, sample: Sample) -> None:
    """The first sample is not late, since the sensors were on before the episode began."""
    sample.step = own.step if own.step else -channel.delay
    channel.sent += 1


@rule
def _read_attitude(sample: Sample, channel: Channel, state: StateRow, shown: Quat, bias: Vec) -> None:
    tilt = add(bias, noise_of(channel.errors.stream, channel.noise.attitude))
    put(sample.attitude, add(vec(state.attitude), tilt))
    put(sample.target_axes, compose(shown, from_rotation_vector(scale(tilt, -1.0))))


@rule
def _sample_wide(own: Sensors, sample: Sample, state: StateRow, axes: Quat, shown: Quat) -> None:
    channel: Channel = own.wide
    stream, noise = channel.errors.stream, channel.noise
    error = add(unrotate(axes, drifted_bias(channel.errors)), noise_of(stream, noise.along))
    put(sample.position, add(vec(state.position), error))
    put(sample.velocity, add(vec(state.velocity), noise_of(stream, noise.velocity)))
    put(sample.target_rate, add(vec(state.target_rate), noise_of(stream, noise.rate)))
    sample.has_attitude = noise.attitude >= 0.0
    _read_attitude(sample, channel, state, shown, ZERO)
    _send(own, channel, sample)


@rule
def _sample_port(
    own: Sensors, sample: Sample, state: StateRow, axes: Quat, ships: tuple[Body, Body], shown: Quat
) -> None:
    channel, view, (body, target) = own.fine, own.aim, ships
    distance = range_in_view(channel, view, body, target)
    if distance < np.inf:
        looking = port_axes(body, view.sensor)
        ends = point_motion(target, vec(view.port.point))[0], point_motion(body, vec(view.sensor.point))[0]
        true = unrotate(looking, sub(ends[0], ends[1]))
        read = range_and_bearing(own.scratch, channel, add(true, drifted_bias(channel.errors)))
        put(sample.position, add(vec(state.position), unrotate(axes, rotate(looking, sub(true, read)))))
        sample.has_attitude = distance <= channel.attitude_range
        _read_attitude(sample, channel, state, shown, ZERO)
        _send(own, channel, sample)


@rule
def _smoothed(estimate: Array, change: Vec, seconds: float, count: int) -> None:
    gain = min(1.0, max(1.0 / count, seconds / _SMOOTHING))
    put(estimate, add_scaled(vec(estimate), sub(scale(change, 1.0 / seconds), vec(estimate)), gain))


@rule
def _take_position(own: Sensors, sample: Sample) -> None:
    latest, seconds = own.latest, (sample.step - own.position_step) * own.period
    if own.positions and seconds > 0.0 and not own.wide.fitted:
        _smoothed(latest.velocity, sub(vec(sample.position), vec(latest.position)), seconds, own.positions)
    put(latest.position, vec(sample.position))
    own.position_step, own.positions = max(sample.step, 0), own.positions + 1


@rule
def _take_attitude(setup: Setup, own: Sensors, sample: Sample) -> None:
    latest, seconds = own.latest, (sample.step - own.attitude_step) * own.period
    if own.attitudes and seconds > 0.0 and setup.has_target and own.wide.noise.rate < 0.0:
        turn = turn_between(quat(latest.target_axes), quat(sample.target_axes))
        axes = quat(setup.goal.orientation) if setup.docks else from_rotation_vector(vec(sample.attitude))
        _smoothed(latest.target_rate, unrotate(axes, turn), seconds, own.attitudes)
    put(latest.attitude, vec(sample.attitude))
    put(own.turn, from_rotation_vector(vec(sample.attitude)))
    if setup.docks:
        put(
            own.ship_axes, compose(quat(own.turn), compose(FACING, conjugate(quat(setup.center.orientation))))
        )
    put(latest.target_axes, quat(sample.target_axes))
    own.attitude_step, own.attitudes = max(sample.step, 0), own.attitudes + 1


@inline_rule
def _is_fresh(own: Sensors, since: int) -> bool:
    return own.step - since <= _PATIENCE * own.fine.period


@inline_rule
def _take_samples(
    setup: Setup, own: Sensors, samples: Rows, state: StateRow, ships: tuple[Body, Body], shown: Quat
) -> None:
    """`shown` is the target's orientation in the world frame."""
    body, target = ships
    if takes_sample(own.wide, own.step) and state.distance <= own.wide.max_range:
        _sample_wide(own, samples[next_place(own.wide)], state, error_axes(setup, body, target), shown)
    if takes_sample(own.fine, own.step):
        sample: Sample = samples[next_place(own.fine)]
        if setup.docks:
            _sample_port(own, sample, state, error_axes(setup, body, target), ships, shown)
        else:
            sample.has_attitude = True
            _read_attitude(sample, own.fine, state, shown, drifted_bias(own.fine.errors))
            _send(own, own.fine, sample)


@inline_rule
def _keep_best(setup: Setup, own: Sensors, samples: Rows) -> None:
    """Of the samples that have arrived, the docking sensor's come before those of the GPS."""
    wide, fine = own.wide, own.fine
    receive(wide, samples, own.step)
    receive(fine, samples, own.step)
    if fine.arrived != NO_READING:
        sample: Sample = samples[fine.arrived]
        if setup.docks:
            _take_position(own, sample)
            own.fine_step = own.step
        if sample.has_attitude:
            _take_attitude(setup, own, sample)
            own.fine_attitude_step = own.step
    if wide.arrived != NO_READING:
        sample = samples[wide.arrived]
        if not _is_fresh(own, own.fine_step):
            _take_position(own, sample)
        if sample.has_attitude and not _is_fresh(own, own.fine_attitude_step):
            _take_attitude(setup, own, sample)
        put(own.latest.velocity, vec(sample.velocity))
        if wide.noise.rate >= 0.0:
            put(own.latest.target_rate, vec(sample.target_rate))


@inline_rule
def _show(setup: Setup, own: Sensors, state: StateRow, seen: StateRow) -> None:
    """Fill in `seen`. The rate is the gyro's, less what is known of the target's."""
    latest, gyro, accelerometer = own.latest, own.gyro, own.accelerometer
    error = rotate(quat(own.ship_axes), add(drifted_bias(gyro), noise_of(gyro.stream, own.gyro_noise)))
    rate = add(add(vec(state.rate), error), sub(vec(state.target_rate), vec(latest.target_rate)))
    position = add(vec(latest.position), rotate(quat(own.ship_axes), vec(own.center.bias)))
    set_errors(setup, seen, (position, vec(latest.velocity), vec(latest.attitude), rate), quat(own.turn))
    put(seen.target_rate, vec(latest.target_rate))
    error = add(drifted_bias(accelerometer), noise_of(accelerometer.stream, own.accelerometer_noise))
    put(seen.acceleration, add(vec(state.acceleration), error))
    seen.time, seen.seconds, seen.impulse = state.time, state.seconds, state.impulse
    seen.mass, seen.touching = state.mass, state.touching
    best = own.fine_step if setup.docks and own.fine.fitted else own.position_step
    seen.last_seen = (own.step - best) * own.period


@threaded_kernel
def sense(
    setups: Rows,
    bodies: Rows,
    targets: Rows,
    references: Rows | None,
    states: Rows,
    seen: Rows,
    sensors: Rows,
    samples: Rows,
    outcomes: Rows,
    first: int,
    last: int,
) -> None:
    """Read the sensors of each environment that is not PENDING, at its start or at the end of an action."""
    setup: Setup = setups[0]
    for n in range(first, last):
        if outcomes[n] == PENDING:
            continue
        prefetch(sensors, n + 2)
        prefetch(bodies, n + 2, BODY_HEAD)
        prefetch(targets, n + 2, BODY_HEAD)
        own: Sensors = sensors[n]
        if not own.fitted:
            seen[n] = states[n]
            continue
        shown = quat(targets[n].orientation)
        if references is not None:
            shown = compose(conjugate(quat(references[n].orientation)), shown)
        _take_samples(setup, own, samples[n], states[n], (bodies[n], targets[n]), shown)
        _keep_best(setup, own, samples[n])
        _show(setup, own, states[n], seen[n])
        own.step += 1
