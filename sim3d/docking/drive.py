"""The drive that draws two captured ports together, by moving the ship's end of the law along a smooth path.

It loads the ships through the law, or through a lock across it, and a force limit holds for both together.
"""

import math

from sim3d.compiled import inline_rule, rule
from sim3d.docking.head import (
    Head,
)
from sim3d.docking.law import damper, spring
from sim3d.docking.loads import DRAWING
from sim3d.docking.tuning import Tuning
from sim3d.spatial import (
    X_AXIS,
    Vec,
)

_CALM = 0.002
"""m/s. Drawing in starts once no axis moves faster, apart from creeping back under its spring."""
_STROKED = 1e-4
"""m/s. Nor does it start while the stroke grows faster, so that the greatest stroke is the law's own."""
_DRAW_TIMES = 3.0, 150.0
_PEAK_CURVATURE = 10 / math.sqrt(3)
"""Of the quintic that the draw follows."""
_CORRECTION_TIME = 1.0
"""Seconds in which the drive would make up an error from its path, if the law is firm enough."""
_SLACK, _BRAKE = 0.1, 0.5
"""1/s: damping over mass. Through an axis with less than the first, nothing could be drawn in, so the drive
puts a brake on it. So it does on a soft one that rattles against its stops. It makes a soft x, which would
take minutes to settle, up to the second."""
_CORRECTION_SPEED = 0.03
_STALL_DEPTH = 0.05
"""The drive presses no deeper into a stop than this share of the travel."""
_DRIVEN_TRAVEL = 0.5
"""The share of an axis's travel past which the drive locks it, rather than press it deeper."""
_LOCK_STRENGTH = 1.5
"""Of the load that drawing in plans for. The lock slips at that, so an outside load still strokes the law."""


@inline_rule
def path_share(head: Head) -> Vec:
    """The share of the starting offset that is left, with its rate and acceleration."""
    if head.phase < DRAWING:
        return X_AXIS
    pace = 1.0 / head.draw_time
    s = min(1.0, head.age * pace)
    left = 1.0 - s**3 * (10.0 - 15.0 * s + 6.0 * s * s)
    return left, -30.0 * (s * (1.0 - s)) ** 2 * pace, -60.0 * s * (1.0 - s) * (1.0 - 2.0 * s) * pace**2


@rule
def _yielding(head: Head, tuning: Tuning, axis: int) -> tuple[float, float]:
    """The damping that the law and the drive have together, and the rate at which the spring then relaxes."""
    held, stiffness = spring(tuning.law, axis, head.deflection[axis])
    mass = tuning.mass[axis, axis]
    damping = max(damper(tuning.law, axis, 0.0)[1], math.sqrt(abs(stiffness) * mass))
    stopped = abs(head.deflection[axis]) > tuning.law.travel[axis]
    if head.phase >= DRAWING and damping < _BRAKE * mass:
        if stopped or damping < _SLACK * mass:
            head.brake[axis] = _BRAKE * mass
        elif axis == 0:
            head.brake[axis] = max(head.brake[axis], _BRAKE * mass - damping)
    damping = max(damping + head.brake[axis], _SLACK * mass)
    return damping, held / damping


@inline_rule
def _inertia_load(head: Head, tuning: Tuning, axis: int) -> float:
    """The load in one axis that gives the ships an acceleration of `start`."""
    load = 0.0
    for other in range(6):
        load += tuning.mass[axis, other] * head.start[other]
    return load


@rule
def is_calm(head: Head, tuning: Tuning) -> bool:
    for axis in range(6):
        rate, creep = head.velocity[axis], _yielding(head, tuning, axis)[1]
        returning = 1.5 * abs(creep) if rate * creep < 0.0 else 0.0
        stopped = abs(head.deflection[axis]) > tuning.law.travel[axis]
        if stopped or abs(rate) > _CALM / tuning.arm[axis] + returning:
            return False
    return bool(head.velocity[0] > -_STROKED)


@rule
def start_path(head: Head, tuning: Tuning) -> None:
    """Plan from where the head is, with no jump in the law's deflection."""
    for axis in range(6):
        head.start[axis], head.drive[axis] = head.displacement[axis], -head.deflection[axis]
    head.start[0] += tuning.stroke
    needed = 0.0
    for axis in range(6):
        needed = max(needed, abs(_inertia_load(head, tuning, axis)) / tuning.draw_load[axis])
    shortest, longest = _DRAW_TIMES
    head.draw_time = min(longest, max(shortest * tuning.time_scale, math.sqrt(_PEAK_CURVATURE * needed)))


@rule
def drive_rate(
    head: Head, tuning: Tuning, axis: int, error: float, curvature: float, peak_stroke: float, dt: float
) -> float:
    """How fast the drive must leave its path for the head to keep to it. Also sets the lock's load.

    A damper passes a load on only by stroking, and the arrival may have left it no travel for that. So the
    lock bears what would take an axis near its stop, or add to the arrival's `peak_stroke` (m).
    """
    damping, relaxing = _yielding(head, tuning, axis)
    mass = tuning.mass[axis, axis]
    settling = max(_CORRECTION_TIME * tuning.time_scale, 3.0 * mass / damping)
    # No faster than the force limit can stop again.
    fastest = math.sqrt(0.5 * tuning.law.force_limit[axis] / mass * abs(error) + 1e-300)
    fastest = min(fastest, _CORRECTION_SPEED / tuning.arm[axis]) if error else 0.0
    if abs(error) / settling < fastest:
        head.creep[axis] += error / (4.0 * settling**2) * dt
    correction = min(fastest, max(-fastest, error / settling)) + head.creep[axis]
    rate: float = relaxing + curvature * _inertia_load(head, tuning, axis) / damping - correction
    deflection, travel = head.deflection[axis], tuning.law.travel[axis]
    head.lock[axis] = 0.0
    if rate * deflection >= 0.0:
        return rate
    if abs(deflection) > (1.0 + _STALL_DEPTH) * travel:
        head.stalled += dt
        return 0.0
    ahead = deflection - rate * dt
    if abs(ahead) > _DRIVEN_TRAVEL * travel or (axis == 0 and -ahead > peak_stroke):
        strength = _LOCK_STRENGTH * tuning.draw_load[axis]
        head.lock[axis] = min(strength, max(-strength, rate * damping))
    return rate - float(head.lock[axis]) / damping
