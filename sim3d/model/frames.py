"""Where one frame stands in another."""

import math
from dataclasses import dataclass, field

import numpy as np

from sim3d.compiled import Array
from sim3d.spatial import quat, to_matrix


@dataclass(frozen=True, eq=False)
class Frame:
    """A frame's axes (the columns of `rotation`) and origin (m), in an outer frame."""

    rotation: Array = field(default_factory=lambda: np.eye(3))
    origin: Array = field(default_factory=lambda: np.zeros(3))

    @staticmethod
    def from_rpy(rpy: Array, origin: Array) -> "Frame":
        """From URDF's roll, pitch and yaw (rad) about the fixed axes."""
        (cr, cp, cy), (sr, sp, sy) = np.cos(rpy), np.sin(rpy)
        rotation = np.array(
            [
                [cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr],
                [sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr],
                [-sp, cp * sr, cp * cr],
            ]
        )
        # Quarter turns come out exact, so that opposed thrusters cancel exactly.
        rotation[np.abs(rotation) < 1e-15] = 0.0
        return Frame(rotation, origin)

    @staticmethod
    def from_quaternion(xyzw: Array, origin: Array) -> "Frame":
        """From a unit quaternion (x, y, z, w)."""
        rotation = to_matrix(quat(xyzw))
        rotation[np.abs(rotation) < 1e-15] = 0.0
        return Frame(rotation, origin)

    @staticmethod
    def facing(axis: Array, origin: Array) -> "Frame":
        """The frame whose +x is the unit vector `axis` and whose +z is as near to up as can be."""
        yaw, pitch = math.atan2(axis[1], axis[0]), -math.atan2(axis[2], math.hypot(axis[0], axis[1]))
        return Frame.from_rpy(np.array([0.0, pitch, yaw]), origin)

    @property
    def rpy(self) -> Array:
        """URDF's roll, pitch and yaw (rad)."""
        r = self.rotation
        level = math.hypot(r[0, 0], r[1, 0])
        yaw = math.atan2(r[1, 0], r[0, 0]) if level > 1e-9 else 0.0
        c, s = math.cos(yaw), math.sin(yaw)
        roll = math.atan2(s * r[0, 2] - c * r[1, 2], c * r[1, 1] - s * r[0, 1])
        return np.array([roll, math.atan2(-r[2, 0], level), yaw])

    @property
    def matrix(self) -> Array:
        """The 4x4 homogeneous transform."""
        return np.block([[self.rotation, self.origin[:, None]], [np.zeros(3), 1.0]])

    def __matmul__(self, inner: "Frame") -> "Frame":
        return Frame(self.rotation @ inner.rotation, self.place(inner.origin))

    def inverse(self) -> "Frame":
        return Frame(self.rotation.T, -self.origin @ self.rotation)

    def place(self, points: Array) -> Array:
        """Points of this frame, in the outer one."""
        return points @ self.rotation.T + self.origin
