"""A ship's control limits: what its thrusters can give, how often it decides, and which errors it ignores."""

import math

from sim3d.compiled import Floats3, Floats6, Record, inline_rule, rule
from sim3d.controllers.allocation.allocator import Thrusters
from sim3d.controllers.allocation.authority import authority
from sim3d.controllers.navigation.disturbance import Disturbance
from sim3d.spatial import ZERO, Vec, dot, put

FIRE, ARRIVED, LOST = 1, 2, 4
"""Flags in what a law's kernel returns."""

GENTLE = 0.5
"""The share of its thrust that a ship plans with when it must slide and turn at once."""
_ROUGHNESS, ROUNDING = 0.7, 1e-6
"""Deadbands by which pulses may miss a command: too few to call for another, and when none are allowed."""


class Channel(Record):
    """Either translation (N, m/s, m) or rotation (N m, rad/s, rad), in the body frame."""

    positive: Floats3  # authority: the most that the thrusters give along each axis with no other motion
    negative: Floats3  # the same against each axis, as a positive number
    deadband: float  # an error in speed that is left alone
    tolerance: float  # an error in position or attitude that is left alone
    box: float  # the same along each axis, while a pose is held
    step: float  # a change in speed that takes enough pulses to waste little on their minimum; 0 if any does
    hop: float  # the same as `step`, for holding


class ControlLimits(Record):
    """All that a guidance law knows of a ship's thrusters."""

    translation: Channel
    rotation: Channel
    period: float  # seconds from one decision to the next
    time_constant: float  # seconds, with which the last of an error is removed
    thrust_share: float  # of the authority, that braking is planned with
    two_bursts: bool  # whether each period's pulses come in two bursts, between which the ship is disturbed
    coarse: bool  # whether one shortest pulse is too much to dock with, so that any firing is costly
    burst: float  # seconds, within which a period's pulses must end so as not to shake the ship
    disturbance: Disturbance
    # Set by the law.
    command: Floats6  # the force and torque that it last asked for; once fired, what they came to
    roughness: float  # the error that may be left in giving those, in deadbands
    settling: bool  # whether a hold has just begun, and must bring every axis to rest


@rule
def measure_authority(limits: ControlLimits, thrusters: Thrusters, center: Vec, economical: bool) -> None:
    """Set both channels' `authority`, for a center of mass at `center` in the body frame."""
    for motion in range(12):
        k, turning, sign = motion // 2 % 3, motion >= 6, -1.0 if motion % 2 else 1.0
        way = (sign * (k == 0), sign * (k == 1), sign * (k == 2))
        force, torque = (ZERO, way) if turning else (way, ZERO)
        channel = limits.rotation if turning else limits.translation
        side = channel.positive if sign > 0.0 else channel.negative
        side[k] = authority(thrusters, center, force, torque, False, economical)


@inline_rule
def utilizations(channel: Channel, demand: Vec) -> Vec:
    """Each component of a force or torque as a share of the authority that way, or 0 where there is none."""
    x = channel.positive[0] if demand[0] > 0.0 else channel.negative[0]
    y = channel.positive[1] if demand[1] > 0.0 else channel.negative[1]
    z = channel.positive[2] if demand[2] > 0.0 else channel.negative[2]
    return (
        abs(demand[0]) / x if x > 0.0 else 0.0,
        abs(demand[1]) / y if y > 0.0 else 0.0,
        abs(demand[2]) / z if z > 0.0 else 0.0,
    )


@rule
def utilization(channel: Channel, demand: Vec) -> float:
    """The share of the thrusters that a demand takes at most. Demands whose shares sum to 1 can be met."""
    x, y, z = utilizations(channel, demand)
    return x + y + z


@rule
def possible(channel: Channel, demand: Vec) -> Vec:
    """A force or torque, without the components that there is no authority for."""
    x, y, z = utilizations(channel, demand)
    return demand[0] if x > 0.0 else 0.0, demand[1] if y > 0.0 else 0.0, demand[2] if z > 0.0 else 0.0


@rule
def store_command(limits: ControlLimits, force: Vec, torque: Vec, looseness: float) -> int:
    """Leave a body-frame force and torque for the `Actuator`. Returns FIRE unless both are zero.

    With a `looseness` of 0 they must be given exactly.
    """
    put(limits.command, force)
    put(limits.command[3:], torque)
    limits.roughness = max(_ROUGHNESS * math.sqrt(looseness), ROUNDING)
    return FIRE if dot(force, force) + dot(torque, torque) > 0.0 else 0
