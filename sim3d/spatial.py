"""Vectors and (x, y, z, w) quaternions as tuples, which compiled code keeps in registers."""

import math
from typing import TypeAlias

import numpy as np
from numpy.polynomial import chebyshev

from sim3d.compiled import Array, fused_rule

Vec: TypeAlias = tuple[float, float, float]
Quat: TypeAlias = tuple[float, float, float, float]

ZERO: Vec = (0.0, 0.0, 0.0)
X_AXIS: Vec = (1.0, 0.0, 0.0)
Y_AXIS: Vec = (0.0, 1.0, 0.0)
Z_AXIS: Vec = (0.0, 0.0, 1.0)
AXES = X_AXIS, Y_AXIS, Z_AXIS
IDENTITY: Quat = (0.0, 0.0, 0.0, 1.0)

_NODES = chebyshev.chebpts1(20)
_ANGLE_FIT = chebyshev.chebfit(_NODES, 2 / np.sinc(np.arccos((1 + _NODES) / 2) / np.pi), 19)
_ANGLE_SERIES = np.flip(chebyshev.cheb2poly(_ANGLE_FIT)).copy().reshape(-1, 4)
"""angle / sin(angle / 2), in falling powers of 2 cos(angle / 2) - 1. It is within 1e-14 up to a half turn,
and the arcsine that it replaces would take a tenth of a batched environment's step."""


@fused_rule
def vec(a: Array) -> Vec:
    """Read three numbers from an array."""
    return a[0], a[1], a[2]


@fused_rule
def quat(a: Array) -> Quat:
    """Read a quaternion from an array."""
    return a[0], a[1], a[2], a[3]


@fused_rule
def put(target: Array, values: tuple[float, ...]) -> None:
    """Write a vector or quaternion into an array."""
    for i in range(len(values)):
        target[i] = values[i]


@fused_rule
def add(a: Vec, b: Vec) -> Vec:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@fused_rule
def sub(a: Vec, b: Vec) -> Vec:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@fused_rule
def scale(a: Vec, s: float) -> Vec:
    return a[0] * s, a[1] * s, a[2] * s


@fused_rule
def add_scaled(a: Vec, b: Vec, s: float) -> Vec:
    """a + b s."""
    return a[0] + b[0] * s, a[1] + b[1] * s, a[2] + b[2] * s


@fused_rule
def dot(a: Vec, b: Vec) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@fused_rule
def cross(a: Vec, b: Vec) -> Vec:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@fused_rule
def norm(a: Vec) -> float:
    return math.sqrt(a[0] * a[0] + a[1] * a[1] + a[2] * a[2])


@fused_rule
def times(m: Array, a: Vec) -> Vec:
    """The product of a 3x3 matrix and a vector."""
    return (
        m[0, 0] * a[0] + m[0, 1] * a[1] + m[0, 2] * a[2],
        m[1, 0] * a[0] + m[1, 1] * a[1] + m[1, 2] * a[2],
        m[2, 0] * a[0] + m[2, 1] * a[1] + m[2, 2] * a[2],
    )


@fused_rule
def conjugate(q: Quat) -> Quat:
    """The opposite rotation."""
    return -q[0], -q[1], -q[2], q[3]


@fused_rule
def compose(p: Quat, q: Quat) -> Quat:
    """The orientation of a frame that is turned by `q` within a frame of orientation `p`."""
    return (
        p[3] * q[0] + p[0] * q[3] + p[1] * q[2] - p[2] * q[1],
        p[3] * q[1] + p[1] * q[3] + p[2] * q[0] - p[0] * q[2],
        p[3] * q[2] + p[2] * q[3] + p[0] * q[1] - p[1] * q[0],
        p[3] * q[3] - p[0] * q[0] - p[1] * q[1] - p[2] * q[2],
    )


@fused_rule
def normalized(q: Quat) -> Quat:
    square = (q[0] * q[0] + q[1] * q[1]) + (q[2] * q[2] + q[3] * q[3])
    # The first form is exact to rounding for one that has only drifted, and saves a root and a division.
    s = 1.5 - 0.5 * square if abs(square - 1.0) < 1e-8 else 1.0 / math.sqrt(square)
    return q[0] * s, q[1] * s, q[2] * s, q[3] * s


@fused_rule
def rotate(q: Quat, a: Vec) -> Vec:
    """Express in the outer frame a vector given in the frame of orientation `q`."""
    axis = (q[0], q[1], q[2])
    twice = scale(cross(axis, a), 2.0)
    return add(add_scaled(a, twice, q[3]), cross(axis, twice))


@fused_rule
def unrotate(q: Quat, a: Vec) -> Vec:
    """Express in the frame of orientation `q` a vector given in the outer frame."""
    return rotate(conjugate(q), a)


@fused_rule
def from_rotation_vector(a: Vec) -> Quat:
    """The rotation about `a` by its length in radians."""
    square = 0.25 * dot(a, a)
    if square < 0.004:
        # Exact to rounding for the angles of one step, and far quicker than sin and cos.
        s = 0.5 - square * (1 / 12 - square * (1 / 240 - square * (1 / 10080 - square * (1 / 725760))))
        c = 1.0 - square * (1 / 2 - square * (1 / 24 - square * (1 / 720 - square * (1 / 40320))))
    else:
        half = math.sqrt(square)
        s, c = 0.5 * math.sin(half) / half, math.cos(half)
    return a[0] * s, a[1] * s, a[2] * s, c


@fused_rule
def rotation_vector(q: Quat) -> Vec:
    """The axis of the shortest form of a unit `q`, scaled by its angle in radians."""
    x, factor = 2.0 * abs(q[3]) - 1.0, 0.0
    square = x * x
    # Four terms at a time, which a processor works on side by side.
    for k in range(len(_ANGLE_SERIES)):
        a, b, c, d = quat(_ANGLE_SERIES[k])
        factor = factor * (square * square) + ((a * x + b) * square + (c * x + d))
    return scale((q[0], q[1], q[2]), math.copysign(factor, q[3]))


def to_matrix(q: Quat) -> Array:
    """The 3x3 matrix that rotates as `q` does."""
    return np.array([rotate(q, X_AXIS), rotate(q, Y_AXIS), rotate(q, Z_AXIS)]).T


def from_matrix(m: Array) -> Quat:
    """The quaternion of a 3x3 rotation matrix."""
    # Every row of this table is a multiple of the quaternion; the longest is the best conditioned.
    table = np.empty((4, 4))
    table[:3, :3] = m + m.T + (1 - np.trace(m)) * np.eye(3)
    table[3] = table[:, 3] = m[2, 1] - m[1, 2], m[0, 2] - m[2, 0], m[1, 0] - m[0, 1], 1 + np.trace(m)
    row = table[np.argmax(table.diagonal())]
    x, y, z, w = (row / math.copysign(math.hypot(*row), row[3])).tolist()
    return x, y, z, w


def from_rpy(roll: float, pitch: float, yaw: float) -> Quat:
    """The rotation by these angles (rad) about the fixed x, y and z axes in turn, as URDF gives it."""
    about_z, about_y = from_rotation_vector((0.0, 0.0, yaw)), from_rotation_vector((0.0, pitch, 0.0))
    return compose(compose(about_z, about_y), from_rotation_vector((roll, 0.0, 0.0)))
