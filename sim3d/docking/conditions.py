"""How one port lies and moves relative to another, and the limits on that at first contact."""

import math
from typing import NamedTuple, Self

from pydantic import model_validator

from sim3d.compiled import Floats3, Floats4, Record, Rows, inline_rule, kernel, rule
from sim3d.dynamics.body import Body, point_motion
from sim3d.model.spec import NonNegative, Spec
from sim3d.spatial import Quat, Vec, add, compose, conjugate, cross, quat, rotate, sub, vec

FACING: Quat = (0.0, 0.0, 1.0, 0.0)
"""The orientation of a port in the frame of the port that it is mated with."""
_ROUNDING = 1e-9
"""An arrival that was set just on a limit is within it."""


class PortFrame(Record):
    """A port's mating point and orientation, in its body's frame."""

    point: Floats3
    orientation: Floats4


class Conditions(NamedTuple):
    """A port relative to its target, in m, m/s, degrees and degrees a second. Only the first two and the
    two about roll have signs."""

    distance: float
    """Along the target's axis."""
    closing_speed: float
    lateral_speed: float
    lateral_offset: float
    pitch_yaw_deg: float
    roll_deg: float
    pitch_yaw_rate_deg: float
    roll_rate_deg: float


class ContactLimits(Spec):
    """What is allowed at first contact. The defaults are the International Docking System Standard's."""

    min_closing_speed: NonNegative = 0.05
    closing_speed: NonNegative = 0.10
    lateral_speed: NonNegative = 0.04
    lateral_offset: NonNegative = 0.10
    pitch_yaw_deg: NonNegative = 4.0
    roll_deg: NonNegative = 4.0
    pitch_yaw_rate_deg: NonNegative = 0.2
    roll_rate_deg: NonNegative = 0.2

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.min_closing_speed > self.closing_speed:
            raise ValueError("min_closing_speed must not be above closing_speed")
        return self

    @property
    def bounds(self) -> Conditions:
        """The limits in the form that `breaches` takes, with the least closing speed in the first place."""
        return Conditions(self.min_closing_speed, *(getattr(self, name) for name in Conditions._fields[1:]))

    def exceeded(self, conditions: Conditions) -> list[str]:
        """The names of the conditions that are outside these limits."""
        found = breaches(conditions, self.bounds)
        return [name for bit, name in enumerate(Conditions._fields) if found >> bit & 1]


@rule
def breaches(conditions: Conditions, bounds: Conditions) -> int:
    """One bit, by its place in `Conditions`, for each condition that is outside `ContactLimits.bounds`."""
    found = 2 if conditions.closing_speed < bounds[0] - _ROUNDING else 0
    for place in range(1, len(bounds)):
        if abs(conditions[place]) > bounds[place] + _ROUNDING:
            found |= 1 << place
    return found


@inline_rule
def port_axes(body: Body, frame: PortFrame) -> Quat:
    """A port's orientation in the world."""
    return compose(quat(body.orientation), quat(frame.orientation))


@rule
def mated_pose(frame: PortFrame, center: Vec, point: Vec, target_axes: Quat, turn: Quat) -> tuple[Vec, Quat]:
    """The position of its center of mass, and the orientation, that put a body's port at `point`, facing a
    port with `target_axes`. `turn` is from the mated attitude, in those axes, and `center` is body-frame."""
    orientation = compose(compose(target_axes, compose(turn, FACING)), conjugate(quat(frame.orientation)))
    return sub(point, rotate(orientation, sub(vec(frame.point), center))), orientation


@rule
def port_offset(
    body: Body, frame: PortFrame, target: Body, target_frame: PortFrame
) -> tuple[Vec, Quat, Vec, Vec]:
    """A port's position, its turn from the mated attitude, its velocity and its angular velocity, all as
    seen from the target port's moving frame."""
    position, velocity = point_motion(body, vec(frame.point))
    origin, origin_velocity = point_motion(target, vec(target_frame.point))
    back, spin = conjugate(port_axes(target, target_frame)), vec(target.angular_velocity)
    apart = sub(position, origin)
    return (
        rotate(back, apart),
        compose(compose(back, port_axes(body, frame)), conjugate(FACING)),
        rotate(back, sub(velocity, add(origin_velocity, cross(spin, apart)))),
        rotate(back, sub(vec(body.angular_velocity), spin)),
    )


@rule
def contact_conditions(body: Body, frame: PortFrame, target: Body, target_frame: PortFrame) -> Conditions:
    """The conditions of a port relative to its target."""
    position, turn, velocity, rate = port_offset(body, frame, target, target_frame)
    twist = math.copysign(1.0, turn[3]) * turn[0]
    return Conditions(
        position[0],
        -velocity[0],
        math.hypot(velocity[1], velocity[2]),
        math.hypot(position[1], position[2]),
        math.degrees(2.0 * math.atan2(math.hypot(turn[1], turn[2]), math.hypot(turn[0], turn[3]))),
        math.degrees(2.0 * math.atan2(twist, abs(turn[3]))),
        math.degrees(math.hypot(rate[1], rate[2])),
        math.degrees(rate[0]),
    )


@kernel
def measure(body: Rows, frame: Rows, target: Rows, target_frame: Rows) -> tuple[float, ...]:
    """The fields of `contact_conditions`, from one-row arrays."""
    return contact_conditions(body[0], frame[0], target[0], target_frame[0])[:]
