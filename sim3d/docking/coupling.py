"""Whether two ports match, and the springs and speeds that suit the ships behind them."""

import functools
import math
from dataclasses import dataclass

from sim3d.compiled import Array
from sim3d.contact.touch import Spring
from sim3d.docking.conditions import ContactLimits
from sim3d.docking.mechanism import CaptureTolerance, Mechanism, mechanism_for
from sim3d.model.spec import PortSpec

_MATES = {"probe": "drogue", "drogue": "probe", "ring": "ring"}
_RING_MISMATCH = 0.02
_STOPPING_SPEED = 0.16
"""m/s. The default spring, were it undamped, would stop this speed in just its travel."""
_MIN_FREQUENCY = 1.0
_DAMPING_RATIO = 0.4
_PUSH_PER_TRAVEL = 0.1
_MAX_PUSH_ACCELERATION = 0.06
_LATCH_PHASE = 1.7
"""The latches close in this many radians of the spring's swing, a little after its deepest point."""


@dataclass(frozen=True)
class Coupling:
    """How two matching ports work together. Values are SI."""

    spring: Spring
    frequency: float
    """rad/s, of the spring between the two masses."""
    latch_time: float
    """How long the ports must stay within `tolerance` to be captured."""
    tolerance: CaptureTolerance
    limits: ContactLimits
    closing_speed: float
    """The speed to arrive at."""
    push: float
    """The force to push with, from first contact until capture."""
    mouth: float
    """The distance between the mating points at which the mechanisms begin to overlap."""
    stroke: float
    lateral_tolerance: float
    """The offset that the mechanisms surely guide in."""
    symmetry_deg: float
    break_force: float
    break_torque: float

    @property
    def push_until(self) -> float:
        """The closing speed above which the push stops, so that the spring keeps off its stop."""
        return 1.6 * self.closing_speed

    @property
    def breakable(self) -> bool:
        return min(self.break_force, self.break_torque) < math.inf

    def breaks(self, force: Array, torque: Array) -> bool:
        """Whether this load, in the target port's frame, breaks the latches. A push bears on the hull."""
        pull = max(force[0], 0.0)
        return (
            math.hypot(pull, force[1], force[2]) > self.break_force or math.hypot(*torque) > self.break_torque
        )


@functools.lru_cache(maxsize=256)
def mismatch(port: PortSpec, target: PortSpec) -> str | None:
    """Why two ports cannot dock, or None if they can."""
    if _MATES[port.kind] != target.kind:
        return f"a {port.kind} docks with a {_MATES[port.kind]}, not with a {target.kind}"
    active, passive = _probe_first(port, target)
    sizes = f"{active.diameter:g} m and {passive.diameter:g} m across"
    if port.kind == "ring":
        return f"the rings are {sizes}" if abs(active.fit / passive.fit - 1) > _RING_MISMATCH else None
    if active.fit >= passive.fit:
        return f"the probe is too big for the drogue's socket (they are {sizes})"
    if active.mating < passive.lead:
        return (
            f"the probe is {active.mating:.3g} m long and the drogue is {passive.lead:.3g} m deep "
            f"(they are {sizes}; give both the same diameter and cone_angle_deg)"
        )
    return None


def couple(
    port: PortSpec, mass: float, target: PortSpec, target_mass: float, limits: ContactLimits
) -> Coupling:
    """The coupling of two matching ports on bodies of these masses (kg).

    A stiffness or damping is that of the pair: where both ports give one, the lesser holds.
    """
    active, passive = _probe_first(port, target)
    reduced = mass * target_mass / (mass + target_mass)
    usual = reduced * max(_MIN_FREQUENCY, _STOPPING_SPEED / active.travel) ** 2
    stiffness = _least(port.stiffness, target.stiffness, usual)
    damping = _least(port.damping, target.damping, 2 * _DAMPING_RATIO * math.sqrt(stiffness * reduced))
    frequency = math.sqrt(stiffness / reduced)
    squeeze = _PUSH_PER_TRAVEL * active.travel * frequency**2
    return Coupling(
        spring=Spring(stiffness, damping, active.travel),
        frequency=frequency,
        latch_time=_LATCH_PHASE / frequency,
        tolerance=passive.tolerance,
        limits=limits,
        closing_speed=(limits.min_closing_speed + limits.closing_speed) / 2,
        push=mass * min(_MAX_PUSH_ACCELERATION, squeeze),
        mouth=active.lead + passive.lead,
        stroke=passive.stroke,
        lateral_tolerance=passive.diameter * (0.1 if port.kind == "ring" else 0.25),
        symmetry_deg=passive.symmetry_deg,
        break_force=_least(port.break_force, target.break_force, math.inf),
        break_torque=_least(port.break_torque, target.break_torque, math.inf),
    )


def _probe_first(port: PortSpec, target: PortSpec) -> tuple[Mechanism, Mechanism]:
    active, passive = (target, port) if port.kind == "drogue" else (port, target)
    return mechanism_for(active), mechanism_for(passive)


def _least(first: float | None, second: float | None, default: float) -> float:
    return min((value for value in (first, second) if value is not None), default=default)
