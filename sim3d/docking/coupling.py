"""Whether two ports match, and the mechanism and speeds that suit the ships behind them."""

import functools
import math
from dataclasses import dataclass, field
from typing import NamedTuple

from sim3d.compiled import Array, Rows
from sim3d.docking.conditions import ContactLimits
from sim3d.docking.law import damper, spring
from sim3d.docking.load_limits import LoadLimits, standard_limits
from sim3d.docking.mechanism import CaptureTolerance, mechanism_for
from sim3d.docking.tuning import Tuning, tune
from sim3d.model.spec import PortSpec

_MATES = {"probe": "drogue", "drogue": "probe", "ring": "ring"}
_RING_MISMATCH = 0.02
_MAX_PUSH_ACCELERATION = 0.06
_PUSH_SHARE = 0.5
"""Of what the axial law resists with, at half its travel and half the usual speed."""


class Spring(NamedTuple):
    """The law of one axis, near rest: N/m, N s/m, m and N, or their like in radians."""

    stiffness: float
    damping: float
    travel: float
    force_limit: float
    stop_stiffness: float


@dataclass(frozen=True)
class Coupling:
    """How two matching ports work together. Values are SI."""

    springs: tuple[Spring, ...]
    """For x, y, z, roll, pitch and yaw."""
    lunge: float
    tolerance: CaptureTolerance
    limits: ContactLimits
    load_limits: LoadLimits | None
    closing_speed: float
    """The speed to arrive at."""
    push: float
    """The force to push with, from first contact until capture."""
    mouth: float
    """The distance between the mating points at which the mechanisms begin to overlap."""
    lateral_tolerance: float
    """The offset that the mechanisms surely guide in."""
    break_force: float
    break_torque: float
    tuning: Rows = field(repr=False, compare=False)

    @property
    def spring(self) -> Spring:
        """That of the axial direction."""
        return self.springs[0]

    @property
    def push_until(self) -> float:
        """The closing speed above which the push stops, so that the mechanism keeps off its stop."""
        return 1.6 * self.closing_speed

    @property
    def breakable(self) -> bool:
        return min(self.break_force, self.break_torque) < math.inf

    def breaks(self, force: Array, torque: Array) -> bool:
        """Whether a load in the target port's frame breaks the hard latches. A push bears on the hull."""
        pull = max(force[0], 0.0)
        return (
            math.hypot(pull, force[1], force[2]) > self.break_force or math.hypot(*torque) > self.break_torque
        )


@functools.lru_cache(maxsize=256)
def mismatch(port: PortSpec, target: PortSpec) -> str | None:
    """Why two ports cannot dock, or None if they can."""
    if _MATES[port.kind] != target.kind:
        return f"a {port.kind} docks with a {_MATES[port.kind]}, not with a {target.kind}"
    active, passive = map(mechanism_for, (target, port) if port.kind == "drogue" else (port, target))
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
    active: PortSpec,
    passive: PortSpec,
    mobility: Array,
    masses: tuple[float, float],
    limits: ContactLimits,
    load_limits: LoadLimits | None,
) -> Coupling:
    """The coupling of two matching ports, for the pilot of the first of two `masses` (kg). See `tune`."""
    standard = standard_limits(passive, min(masses))
    rows = tune(active, passive, mobility, standard)
    tuning: Tuning = rows[0]
    law = tuning.law
    settings = zip(law.travel.tolist(), law.force_limit.tolist(), law.stop_stiffness.tolist(), strict=True)
    springs = tuple(
        Spring(float(spring(law, axis, 0.0)[1]), float(damper(law, axis, 0.0)[1]), *rest)
        for axis, rest in enumerate(settings)
    )
    resistance = -spring(law, 0, -law.travel[0] / 2)[0] - damper(law, 0, -law.usual_rate[0] / 2)[0]
    bearable = _PUSH_SHARE * min(resistance, law.force_limit[0]) * tuning.mobility[0]
    return Coupling(
        springs=springs,
        lunge=float(tuning.lunge),
        tolerance=CaptureTolerance(*tuning.tolerance.tolist()),
        limits=limits,
        load_limits=load_limits or standard,
        closing_speed=(limits.min_closing_speed + limits.closing_speed) / 2,
        push=masses[0] * min(_MAX_PUSH_ACCELERATION, float(bearable)),
        mouth=float(tuning.mouth),
        lateral_tolerance=float(tuning.diameter) * (0.1 if active.kind == "ring" else 0.25),
        break_force=float(tuning.break_force),
        break_torque=float(tuning.break_torque),
        tuning=rows,
    )
