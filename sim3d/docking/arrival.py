"""Contact tests: putting a ship just short of first contact, with chosen port-to-port conditions."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field

from sim3d.collision.collider import Collider
from sim3d.collision.gap import gap_between
from sim3d.compiled import Array, Rows
from sim3d.docking.conditions import mated_pose, port_axes
from sim3d.dynamics.body import point_motion
from sim3d.model.spec import Spec
from sim3d.spatial import ZERO, compose, from_rotation_vector, to_matrix, vec

_TOUCHING = 1e-5
_MAX_ADVANCES = 10_000

Signed = Annotated[float, Field(ge=-1e4, le=1e4)]


class Arrival(Spec):
    """A port's motion relative to its target at first contact: m, m/s, degrees and degrees a second.

    A direction is an angle about the target port's axis, from its +y toward its +z. That of pitch and yaw,
    or of their rate, is the way that the arriving port's axis leans or swings.
    """

    closing_speed: Annotated[float, Field(gt=0, le=1e4)] = 0.075
    lateral_offset: Signed = 0.0
    lateral_offset_direction_deg: Signed = 0.0
    lateral_speed: Signed = 0.0
    lateral_speed_direction_deg: Signed = 0.0
    pitch_yaw_deg: Annotated[float, Field(gt=-90, lt=90)] = 0.0
    pitch_yaw_direction_deg: Signed = 0.0
    pitch_yaw_rate_deg: Signed = 0.0
    pitch_yaw_rate_direction_deg: Signed = 0.0
    roll_deg: Signed = 0.0
    roll_rate_deg: Signed = 0.0


def _across(size: float, direction_deg: float) -> Array:
    angle = math.radians(direction_deg)
    return np.array([0.0, size * math.cos(angle), size * math.sin(angle)])


def _lean(degrees: float, direction_deg: float) -> Array:
    """The rotation vector that swings an axis which points along -x toward a direction."""
    return _across(math.radians(degrees), direction_deg - 90)


def arrival_state(
    collider: Collider, frame: Rows, target: Collider, target_frame: Rows, arrival: Arrival
) -> tuple[Array, Array, Array, Array]:
    """The position, orientation, velocity and angular velocity with which `collider` is about to touch.

    One that would miss altogether is put level with the target's mating point.
    """
    other, axes = target.body[0], port_axes(target.body[0], target_frame[0])
    to_world = to_matrix(axes)
    lean = from_rotation_vector(vec(_lean(arrival.pitch_yaw_deg, arrival.pitch_yaw_direction_deg)))
    turn = compose(lean, from_rotation_vector((math.radians(arrival.roll_deg), 0.0, 0.0)))
    position, orientation = mated_pose(frame[0], vec(collider.body["center"][0]), ZERO, axes, turn)
    arm = -np.array(position)
    offset = _across(arrival.lateral_offset, arrival.lateral_offset_direction_deg)
    level = point_motion(other, vec(target_frame["point"][0]))[0] + to_world @ offset

    trial = collider.body.copy()
    trial["orientation"] = orientation
    distance = 2 * (collider.shape.radius + target.shape.radius)
    for _ in range(_MAX_ADVANCES):
        point = level + to_world[:, 0] * distance
        trial["position"] = point - arm
        gap = gap_between(trial, collider.shape, target.body, target.shape)
        if gap < 2 * _TOUCHING or distance == 0:
            break
        distance = max(0.0, distance - gap + _TOUCHING)

    swing = _lean(arrival.pitch_yaw_rate_deg, arrival.pitch_yaw_rate_direction_deg)
    swing[0] = math.radians(arrival.roll_rate_deg)
    rate = other.angular_velocity + to_world @ swing
    closing = _across(arrival.lateral_speed, arrival.lateral_speed_direction_deg)
    closing[0] = -arrival.closing_speed
    carried = other.velocity + np.cross(other.angular_velocity, point - other.position)
    return point - arm, np.array(orientation), carried + to_world @ closing - np.cross(rate, arm), rate
