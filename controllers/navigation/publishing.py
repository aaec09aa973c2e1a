"""From the filters' states to the rows that pilots read, and to the covariance of those."""

import math

import numpy as np

from sim3d.compiled import Array, Rows, kernel, rule
from sim3d.controllers.navigation import inertial as own_states
from sim3d.controllers.navigation.inertial import Inertial
from sim3d.controllers.navigation.kalman import clear, put_three, variance_along
from sim3d.controllers.navigation.model import BodyEstimate, set_angular_velocity
from sim3d.controllers.navigation.track import (
    ATTITUDE,
    GPS_BIAS,
    POSITION,
    RATE,
    VELOCITY,
    Track,
    advance_fix,
    copy_inertia,
)
from sim3d.spatial import (
    AXES,
    ZERO,
    Quat,
    Vec,
    add,
    compose,
    cross,
    norm,
    put,
    quat,
    rotate,
    scale,
    sub,
    to_matrix,
    unrotate,
    vec,
)

FAR_AWAY = 1e12, 1e12, 1e12
"""Where the rows of a ship lie until it has been measured, so that no plan takes account of it."""

Pose = tuple[Vec, Vec, Vec, Quat, Vec]
"""A body-frame point, its position and velocity, and the body's orientation and angular velocity."""


@rule
def own_pose(inertial: Inertial, origin: Track) -> Pose:
    q = compose(quat(inertial.alignment), quat(inertial.orientation))
    position, velocity = scale(vec(origin.present.position), -1.0), scale(vec(origin.present.velocity), -1.0)
    return vec(inertial.mount), position, velocity, q, rotate(q, vec(inertial.rate))


@rule
def other_pose(track: Track, origin: Track) -> Pose:
    body = track.present
    if not track.started:
        return ZERO, FAR_AWAY, ZERO, quat(body.orientation), ZERO
    position = sub(vec(body.position), vec(origin.present.position))
    velocity = sub(vec(body.velocity), vec(origin.present.velocity))
    return vec(body.center), position, velocity, quat(body.orientation), vec(body.angular_velocity)


@rule
def publish(row: BodyEstimate, told: BodyEstimate, center_error: Vec, pose: Pose) -> None:
    """Give `row` this motion, and the mass properties that the ship is told."""
    point, position, velocity, q, spin = pose
    center = add(vec(told.center), center_error)
    arm = rotate(q, sub(center, point))
    copy_inertia(told, row)
    put(row.center, center)
    put(row.position, add(position, arm))
    put(row.velocity, add(velocity, cross(spin, arm)))
    put(row.orientation, q)
    set_angular_velocity(row, spin)


@kernel
def _bring_to_present(copies: Rows, inertials: Rows, history: Rows) -> None:
    advance_fix(copies[0], inertials[0], history, inertials[0].step)


def _cross_matrix(a: Array) -> Array:
    return np.cross(np.eye(3), a)


def relative_covariance(tracks: Rows, inertials: Rows, history: Rows, center: Array) -> Array:
    """12 x 12, in fixed axes: the position and velocity of the tracked ship's body-frame point `center` from
    the mount, and its attitude and angular velocity."""
    copies = tracks.copy()
    _bring_to_present(copies, inertials, history)
    track: Track = copies[0]
    axes, spin = to_matrix(quat(track.fix.orientation)), _cross_matrix(track.fix.angular_velocity)
    arm = axes @ (center - track.fix.center)
    outputs = np.zeros((4, 3, len(track.covariance)))
    position, velocity, attitude, rate = outputs
    attitude[:, ATTITUDE : ATTITUDE + 3] = position[:, POSITION : POSITION + 3] = np.eye(3)
    rate[:, RATE : RATE + 3], rate[:, ATTITUDE : ATTITUDE + 3] = axes, -spin
    position -= _cross_matrix(arm) @ attitude
    velocity[:, VELOCITY : VELOCITY + 3] = np.eye(3)
    velocity -= _cross_matrix(arm) @ rate + spin @ _cross_matrix(arm) @ attitude
    matrix = outputs.reshape(12, -1)[:, : track.states]
    return np.asarray(matrix @ track.covariance[: track.states, : track.states] @ matrix.T)


def attitude_covariance(inertial: Inertial) -> Array:
    """6 x 6, in fixed axes: the ship's own attitude and angular velocity."""
    axes = to_matrix(compose(quat(inertial.alignment), quat(inertial.orientation)))
    matrix, seconds = np.zeros((6, 6)), (inertial.step - inertial.covariance_step) * inertial.dt
    matrix[:3, own_states.ATTITUDE : own_states.GYRO_BIAS] = np.eye(3)
    matrix[:, own_states.GYRO_BIAS :] = np.vstack([-seconds * axes, -axes])
    noise = inertial.sensors.gyro_noise * np.repeat([inertial.dt * seconds, inertial.had_gyro], 3)
    return np.asarray(matrix @ inertial.covariance @ matrix.T + np.diag(noise))


@kernel
def measure_spread(
    copies: Rows, tracks: Rows, inertials: Rows, history: Rows, reach: float
) -> tuple[float, float, float, float, float]:
    """How well the ship knows where it is in the tracked ship's frame, as deviations along the worst axis:
    those of a `Spread`. That frame counts as turning out to `reach` meters."""
    copies[0] = tracks[0]
    track: Track = copies[0]
    advance_fix(track, inertials[0], history, inertials[0].step)
    arm = scale(vec(track.fix.position), -min(1.0, reach / (norm(vec(track.fix.position)) + 1e-9)))
    p, row, q, size = track.covariance[:], track.work[0], quat(track.fix.orientation), track.states
    position = velocity = attitude = rate = wander = 0.0
    for k in range(3):
        clear(row)
        put_three(row, POSITION, AXES[k])
        put_three(row, ATTITUDE, cross(arm, AXES[k]))
        variance, bias = variance_along(p, size, row), GPS_BIAS + k
        explained = p[POSITION + k, bias] ** 2 / p[bias, bias] if p[bias, bias] > 0.0 else 0.0
        position, wander = max(position, variance), max(wander, variance - explained)
        clear(row)
        put_three(row, VELOCITY, AXES[k])
        put_three(row, RATE, unrotate(q, cross(arm, AXES[k])))
        velocity = max(velocity, variance_along(p, size, row))
        if size > ATTITUDE:
            attitude, rate = max(attitude, p[ATTITUDE + k, ATTITUDE + k]), max(rate, p[RATE + k, RATE + k])
    return math.sqrt(position), math.sqrt(velocity), math.sqrt(attitude), math.sqrt(rate), math.sqrt(wander)
