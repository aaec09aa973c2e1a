"""The motion that a ship commanded against the motion that it measured, and what it learns from the two.

The comparison is made once a frame: a step, or as many short ones as fill about 0.1 s. Its six numbers are
the mount's acceleration and the angular acceleration, in the body frame.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np

from sim3d.compiled import Array, Floats3, Floats6, Record, Rows, inline_rule, rule
from sim3d.controllers.navigation.inertial import Inertial, angular_acceleration
from sim3d.controllers.navigation.kalman import add_variance, clear, fuse, put_three, three
from sim3d.controllers.navigation.model import BodyEstimate, ThrusterEstimate, burn
from sim3d.sensors.rows import ImuReading
from sim3d.spatial import AXES, ZERO, Vec, add, add_scaled, cross, norm, put, rotate, scale, sub, times, vec

CENTER, GAINS = 0, 3
"""Where the center of mass and the thrusters' gains start, among the states that are learned."""
NO_TEST = -1.0
_GAIN_WANDER, _CENTER_WANDER = 2e-3, 1e-4
"""In each frame of firing, the second as a share of the longest arm. Misaligned thrust is taken for noise,
though it is steady, and these keep the filter from trusting that too far."""
_LEAST_GAIN_ERROR = 0.02
_FRAMES_TO_SETTLE = 200
_UNMEASURED = 1e12
"""The variance of what a failed sensor would have given."""
_SAFETY = 2.0
"""Deviations of steady errors are multiplied by this where faults are judged."""
_LEAST_THRUST_ERROR = 0.05
"""The share of the weakest thruster that is always taken to be firing, for sensors that have no noise."""
_LOAD_CELL_ERROR = 0.02
"""The share of a docking mechanism's load by which its reading may be out."""
_SPIN_ERROR = 0.2
"""The share of an acceleration that is misjudged for each radian turned in a frame."""


class Watched(Record):
    """What is believed of one thruster, and the evidence on it."""

    gain: float  # its thrust over the nominal
    stuck: bool  # on
    reported: float  # the gain that it was last said to have
    settled: float  # a slow mean of `gain`, from before any recent fault
    published: float  # the gain that the allocator has
    least_loss: float  # of gain, that counts as a fault and not as scatter
    duty: float  # as commanded, over the frame
    response: Floats6  # to its nominal thrust
    # An investigation's.
    suspect: int
    test: float  # the throttle that replaces its commands, or NO_TEST
    held_time: float  # the pulse that a test has put off
    held_throttle: float
    strength: float  # the squared deviations of its full thrust, in the last frame
    evidence: Annotated[Array, np.dtype((np.float64, 5))]


class Monitor(Record):
    """The comparison for one ship."""

    enabled: bool
    steps_in_frame: int
    misalignment: float  # rad
    longest_arm: float
    weakest: float  # N
    center_error: Floats3  # of the believed center of mass, from the one that the ship is told
    port_load: Floats6  # of the last step: force, and moment about the body frame's origin
    # The frame so far.
    steps: int
    spoiled: bool
    has_accelerometer: bool
    last_rate: Floats3
    unexplained: Floats6  # the sum of what was measured, less the ship's own spin
    port_push: float  # the mean size of what the ports' loads explain, m/s^2
    port_twist: float  # rad/s^2
    # The last whole frame.
    residual: Floats6
    noise: Floats6  # variances of the residual: what differs from frame to frame,
    bias: Floats6  # and what does not
    leverage: Floats3  # the most angular acceleration for each m/s^2 from a thruster
    fired: bool
    # Outside loads, with the accelerometer's bias.
    load: Floats6
    load_variance: Floats6
    unrest: Floats6  # the variance of one that is seen to be unsteady


class Watch(NamedTuple):
    """One ship's n thrusters, as the monitor knows them."""

    monitors: Rows
    thrusters: Rows
    """n `Watched` rows."""
    nominal: Rows
    """n `ThrusterEstimate` rows, with no scatter and only the faults that the ship is told of."""
    firing: Rows
    """With `supplies` and `bodies`, a copy of the ship that burns as it is commanded to."""
    supplies: Rows
    bodies: Rows
    covariance: Array
    """Of the learned states, 3 + n square."""
    work: Array


@rule
def note_commands(watch: Watch, firing: Rows, dt: float) -> None:
    """Before a step's burn: put any test in place of the commands, and work out what they should give."""
    for i in range(len(firing)):
        unit: Watched = watch.thrusters[i]
        pulse = firing[i]
        if unit.test != NO_TEST:
            unit.held_time, unit.held_throttle = pulse.time_left, pulse.throttle
            shortest = watch.nominal[i].min_on_time
            on_time = min(dt, max(unit.test * dt, shortest)) if shortest > 0.0 else dt
            pulse.time_left, pulse.throttle = (
                on_time * (unit.test > 0.0),
                1.0 if shortest > 0.0 else unit.test,
            )
            pulse.fire_count += unit.test > 0.0
        watch.firing[i].time_left, watch.firing[i].throttle = pulse.time_left, pulse.throttle
    burn(watch.nominal, watch.firing, watch.supplies[0], watch.bodies[0], dt)


@rule
def resume_commands(watch: Watch, firing: Rows, dt: float) -> None:
    """After the burn: a long pulse that a test put off goes on, and a pilot's short one is dropped."""
    for i in range(len(firing)):
        unit: Watched = watch.thrusters[i]
        if unit.held_time > 0.0:
            if unit.held_time > max(1.5 * dt, watch.nominal[i].min_on_time):
                firing[i].time_left, firing[i].throttle = unit.held_time, unit.held_throttle
            unit.held_time = 0.0


@rule
def believed_thrust(watch: Watch, stack: BodyEstimate) -> tuple[Vec, Vec]:
    """The last step's force, and torque about the stack's center of mass, in the body frame."""
    force, torque = ZERO, ZERO
    for i in range(len(watch.thrusters)):
        unit, nominal = watch.thrusters[i], watch.nominal[i]
        push = scale(
            vec(nominal.direction), unit.gain * (nominal.available if unit.stuck else watch.firing[i].thrust)
        )
        force, torque = (
            add(force, push),
            add(torque, cross(sub(vec(nominal.position), vec(stack.center)), push)),
        )
    return force, torque


@inline_rule
def expected_share(unit: Watched) -> float:
    """Of its nominal thrust, over the frame."""
    return unit.gain * (1.0 if unit.stuck else unit.duty)


@rule
def find_response(unit: Watched, nominal: ThrusterEstimate, stack: BodyEstimate, mount: Vec) -> None:
    force, center = scale(vec(nominal.direction), nominal.available), vec(stack.center)
    angular = times(stack.inverse_inertia, cross(sub(vec(nominal.position), center), force))
    put_three(unit.response, 0, add_scaled(cross(angular, sub(mount, center)), force, 1.0 / stack.mass))
    put_three(unit.response, 3, angular)


@rule
def add_step(
    watch: Watch, inertial: Inertial, reading: ImuReading, stack: BodyEstimate, touching: bool
) -> bool:
    """Add a step to the frame, and give `stack` the force and torque that were felt in it, or zeros if they
    cannot be told. Returns whether the frame is now whole."""
    monitor: Monitor = watch.monitors[0]
    if monitor.steps == monitor.steps_in_frame:
        monitor.steps, monitor.spoiled = 0, False
        monitor.port_push = monitor.port_twist = 0.0
        clear(monitor.unexplained[:])
    share = 1.0 / monitor.steps_in_frame
    for i in range(len(watch.thrusters)):
        thrust, unit = watch.firing[i].thrust, watch.thrusters[i]
        unit.duty = unit.duty if monitor.steps else 0.0
        if thrust > 0.0:
            unit.duty += share * thrust / max(watch.nominal[i].available, thrust)
    monitor.steps += 1
    monitor.spoiled |= touching or not (reading.has_gyro or reading.has_accelerometer)
    monitor.has_accelerometer = reading.has_accelerometer

    rate, before, per_step = vec(inertial.rate), vec(monitor.last_rate), 1.0 / inertial.dt
    middle, arm = scale(add(rate, before), 0.5), sub(vec(inertial.mount), vec(stack.center))
    gyroscopic = angular_acceleration(stack, middle, ZERO)
    x, y, z, w = reading.turn
    size = 1.0 / math.sqrt(2.0 * (1.0 + abs(w)))
    sign = math.copysign(size, w)
    felt = rotate((x * sign, y * sign, z * sign, (1.0 + abs(w)) * size), vec(reading.velocity_change))
    linear = sub(scale(felt, per_step), add(cross(gyroscopic, arm), cross(middle, cross(middle, arm))))
    angular = sub(scale(sub(rate, before), per_step), gyroscopic)
    force = three(monitor.port_load, 0)
    twist = times(stack.inverse_inertia, sub(three(monitor.port_load, 3), cross(vec(stack.center), force)))
    linear, angular = sub(linear, add_scaled(cross(twist, arm), force, 1.0 / stack.mass)), sub(angular, twist)
    monitor.port_push += share * norm(force) / stack.mass
    monitor.port_twist += share * norm(twist)
    put_three(monitor.unexplained, 0, add_scaled(three(monitor.unexplained, 0), linear, share))
    put_three(monitor.unexplained, 3, add_scaled(three(monitor.unexplained, 3), angular, share))
    put(monitor.last_rate, rate)
    is_felt = reading.has_gyro and reading.has_accelerometer and not touching
    put(stack.force, scale(sub(linear, cross(angular, arm)), stack.mass * is_felt))
    put(stack.torque, scale(times(stack.inertia, angular), 1.0 * is_felt))
    return monitor.steps == monitor.steps_in_frame


@rule
def misdirection(monitor: Monitor, k: int, acceleration: float, arm: float) -> float:
    """The variance, in one of the six numbers, from not knowing just which way thrust points."""
    error = monitor.misalignment * acceleration
    if k >= 3:
        return float((error * monitor.leverage[k - 3]) ** 2)
    return (error * (1.0 + arm * norm(vec(monitor.leverage)))) ** 2


@rule
def compare(watch: Watch, inertial: Inertial, stack: BodyEstimate) -> float:
    """Find a frame's residual and its variances. Returns the thrusters' accelerations, added in squares."""
    monitor: Monitor = watch.monitors[0]
    mount, seconds = vec(inertial.mount), monitor.steps_in_frame * inertial.dt
    arm, spin = norm(sub(mount, vec(stack.center))), norm(vec(inertial.rate))
    squares, monitor.fired = (_LEAST_THRUST_ERROR * monitor.weakest) ** 2, False
    for k in range(6):
        monitor.residual[k], monitor.bias[k] = monitor.unexplained[k] - monitor.load[k], 0.0
    for i in range(len(watch.thrusters)):
        unit: Watched = watch.thrusters[i]
        if unit.duty > 0.0 or unit.stuck:
            find_response(unit, watch.nominal[i], stack, mount)
            share, opening = expected_share(unit), 1.0 if unit.stuck else unit.duty
            doubt = watch.covariance[GAINS + i, GAINS + i] + _LEAST_GAIN_ERROR**2
            squares, monitor.fired = squares + (share * watch.nominal[i].available) ** 2, True
            for k in range(6):
                monitor.residual[k] -= share * unit.response[k]
                monitor.bias[k] += doubt * (opening * unit.response[k]) ** 2
    thrust = math.sqrt(squares) / stack.mass
    p = watch.covariance
    center_variance = max(p[CENTER, CENTER], p[CENTER + 1, CENTER + 1], p[CENTER + 2, CENTER + 2])
    for k in range(3):
        per_meter = stack.mass * stack.inverse_inertia[k, k]
        monitor.leverage[k] = per_meter * (monitor.longest_arm + arm)
        monitor.noise[k] = inertial.sensors.accelerometer_noise / monitor.steps_in_frame
        # Two samples make each difference, and neighboring frames share one of them.
        monitor.noise[3 + k] = 3.0 * inertial.sensors.gyro_noise / (seconds * seconds)
        monitor.bias[3 + k] += _SAFETY**2 * center_variance * (thrust * per_meter) ** 2
    turning = _SPIN_ERROR * spin * seconds
    linear = norm(three(monitor.unexplained, 0)) + spin * spin * arm
    angular = norm(three(monitor.unexplained, 3)) + spin * spin
    twist = monitor.port_twist + monitor.port_push * norm(vec(monitor.leverage))
    for k in range(6):
        monitor.bias[k] += (_LOAD_CELL_ERROR * (monitor.port_push + twist * arm if k < 3 else twist)) ** 2
        monitor.noise[k] += monitor.unrest[k]
        if not (monitor.has_accelerometer if k < 3 else inertial.had_gyro):
            monitor.residual[k], monitor.noise[k] = 0.0, _UNMEASURED
        monitor.bias[k] += _SAFETY**2 * misdirection(monitor, k, thrust, arm) + monitor.load_variance[k]
        monitor.bias[k] += (turning * (linear if k < 3 else angular)) ** 2
    return thrust


@rule
def learn_load(monitor: Monitor, inertial: Inertial) -> None:
    """Follow an outside load that changes slowly, as one that is fixed in space does while the ship turns."""
    seconds = monitor.steps_in_frame * inertial.dt
    turn = norm(vec(inertial.rate)) * seconds
    for k in range(6):
        if monitor.noise[k] == _UNMEASURED:
            continue
        wander = (turn * norm(three(monitor.load, 0 if k < 3 else 3))) ** 2 + 1e-6 * monitor.noise[k]
        monitor.load_variance[k] += wander + inertial.sensors.accelerometer_drift * seconds * (k < 3)
        weight = monitor.load_variance[k] / (monitor.noise[k] + monitor.bias[k] + wander)
        weight = min(weight, 1.0)
        monitor.load[k] += weight * monitor.residual[k]
        monitor.load_variance[k] *= 1.0 - weight


@rule
def learn_thrust(watch: Watch, stack: BodyEstimate, thrust: float, arm: float) -> None:
    """Refine the gains and the center of mass, from a frame of firing that showed no fault."""
    monitor: Monitor = watch.monitors[0]
    covariance, work, size = watch.covariance, watch.work, len(watch.covariance)
    force, angular = ZERO, ZERO
    for i in range(len(watch.thrusters)):
        unit: Watched = watch.thrusters[i]
        if unit.duty > 0.0 or unit.stuck:
            share, nominal = expected_share(unit), watch.nominal[i]
            force = add_scaled(force, vec(nominal.direction), share * nominal.available)
            angular = add_scaled(angular, three(unit.response, 3), share)
            covariance[GAINS + i, GAINS + i] += _GAIN_WANDER**2 * (1.0 if unit.stuck else unit.duty)
    add_variance(covariance, CENTER, (_CENTER_WANDER * monitor.longest_arm) ** 2)
    clear(work[1])
    for k in range(6):
        put_three(
            work[0],
            CENTER,
            cross(angular, AXES[k]) if k < 3 else cross(vec(stack.inverse_inertia[k - 3]), force),
        )
        for i in range(len(watch.thrusters)):
            unit = watch.thrusters[i]
            work[0, GAINS + i] = (1.0 if unit.stuck else unit.duty) * unit.response[k]
        variance = (
            monitor.noise[k] + monitor.load_variance[k] + _SAFETY**2 * misdirection(monitor, k, thrust, arm)
        )
        fuse(covariance, size, work, monitor.residual[k], variance)
    put(monitor.center_error, add(vec(monitor.center_error), three(work[1], CENTER)))
    for i in range(len(watch.thrusters)):
        unit = watch.thrusters[i]
        unit.gain = max(0.0, unit.gain + work[1, GAINS + i])
        unit.settled += unit.duty * (unit.gain - unit.settled) / _FRAMES_TO_SETTLE
