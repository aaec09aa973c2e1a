"""Between a guidance law and the thruster array: it measures the control limits, and fires the commands."""

import math

import numpy as np

from sim3d.binding import bound
from sim3d.compiled import Array, Rows, kernel
from sim3d.controllers.actuation.minimum_impulse import Compensator
from sim3d.controllers.allocation.allocator import Thrusters
from sim3d.controllers.array.thruster_array import ThrusterArray
from sim3d.controllers.capability import MOTIONS, Capability
from sim3d.controllers.guidance.limits import Channel, ControlLimits, measure_authority
from sim3d.controllers.navigation.model import wrenches
from sim3d.spatial import vec

_WAYS = [
    f"{kind} {sign}{axis}" for kind in ("force along", "torque about") for axis in "xyz" for sign in "+-"
]
_NAMES = [f"{motion} ({way})" for motion, way in zip(MOTIONS, _WAYS, strict=True)]
# Errors finer than the first of each pair are left alone. Pulses coarser than the second are compensated.
_FINEST_SPEED, _COARSEST_SPEED = 3e-4, 3e-3
_FINEST_RATE, _COARSEST_RATE = math.radians(0.005), math.radians(0.04)
_POSITION_TOLERANCE, _ANGLE_TOLERANCE = 2e-3, math.radians(0.05)
_PULSES_IN_DEADBAND = 1.5
"""With fewer, one pulse could cross the deadband and call for another."""
_PULSES_IF_COMPENSATED, _PULSES_IF_TWO_BURSTS = 3, 32
"""The length of a period, in shortest pulses."""
_MAX_DOUBLINGS, _LONG_PERIOD, _MAX_PERIOD = 10, 5.0, 60.0
"""A period too short to compensate in is doubled, to 4 times its length or `_LONG_PERIOD` seconds."""
_PERIODS_TO_SETTLE, _PERIODS_IF_PREDICTED = 1.5, 0.6
"""The least time constant. A period whose bursts were predicted does just what is asked, so it needs less."""


class Actuator:
    """Keeps one `ControlLimits` row true to an array. Nothing in it is tuned to a ship."""

    def __init__(self, array: ThrusterArray, thrust_share: float, time_constant: float = 0.0) -> None:
        """Braking is planned with `thrust_share`, and errors die away no faster than `time_constant` (s)."""
        self.array, self._time_constant = array, time_constant
        self.limit_rows = ControlLimits.rows(1)
        self.limits.thrust_share = thrust_share
        self.steps = 1
        """In one period."""
        self.authority = np.zeros((2, 6))
        """The greatest force and torque along +x, +y and +z, and in the second row along their opposites."""
        self.any_stuck_on = False
        """If so, the other thrusters must fire in every step to cancel it."""
        self.at_rest = False
        """Whether the ship only has to stay as it is: one exact correction then outlasts many rough ones."""
        self.uses_main = False
        self.failures = 0
        """Periods in a row whose pulses could not be compensated."""
        self._doublings = 0

    @property
    def limits(self) -> ControlLimits:
        limits: ControlLimits = self.limit_rows[0]
        return limits

    def measure(self, arm: float = 0.0) -> None:
        """Measure the array as it is now. `arm` (m) is how far out the point lies that must be placed."""
        self._capability = Capability(self.array)
        bound(_measure_authority, self.limit_rows, self._capability.thrusters, self.array.stack)()
        channels = self.limits.translation, self.limits.rotation
        self.authority = np.hstack([(channel.positive, channel.negative) for channel in channels])
        self.any_stuck_on = bool(self.array.estimate.states["any_stuck_on"].item())
        self._measure_pulses(1.0 / arm if arm > 0.0 else math.inf)

    def _measure_pulses(self, per_arm: float) -> None:
        """Set the period and the precision that the shortest pulses allow."""
        array, limits, body, units = self.array, self.limits, self.array.stack[0], self.array.estimate.units
        thrusts = units["available"] * ~units["main"]
        full = wrenches(units["position"] - body.center, units["direction"]) * thrusts[:, None]
        kicks = _PULSES_IN_DEADBAND * full * units["min_on_time"][:, None]
        speed = np.linalg.norm(kicks[:, :3], axis=1).max(initial=0.0) / body.mass
        rate = np.linalg.norm(kicks[:, 3:] @ body.inverse_inertia, axis=1).max(initial=0.0)
        angle = min(_ANGLE_TOLERANCE, 2.0 * _POSITION_TOLERANCE * per_arm)
        pulse, ramp = (units[field][thrusts > 0.0].max(initial=0.0) for field in ("min_on_time", "lag"))

        coarse = speed > _COARSEST_SPEED or rate > min(_COARSEST_RATE, 2.0 * _COARSEST_SPEED * per_arm)
        self._can_compensate = pulse > 0.0 and not self.any_stuck_on
        self._must_compensate = coarse and self._can_compensate
        harmless = pulse * max(speed / _POSITION_TOLERANCE, rate / angle) < 0.5
        doublings = self._doublings + (pulse > 0.5 * array.dt and not harmless)
        limits.two_bursts = two_bursts = self._must_compensate and doublings > 0
        # A period must hold a shortest pulse, leave room to compensate it, and see the thrust build up.
        seconds = pulse * (_PULSES_IF_COMPENSATED if self._must_compensate else 1)
        if two_bursts:
            first = _PULSES_IF_TWO_BURSTS * pulse
            seconds = min(first * 2 ** (doublings - 1), max(4.0 * first, _LONG_PERIOD))
        self.steps = max(1, math.ceil(min(seconds + 3.0 * ramp, _MAX_PERIOD) / array.dt - 1e-9))
        self.steps += two_bursts and self.steps % 2
        self._compensator = Compensator(array, self.limit_rows, full, self.steps, harmless)
        limits.period = self.steps * array.dt
        periods = _PERIODS_IF_PREDICTED if two_bursts else _PERIODS_TO_SETTLE
        limits.time_constant = max(self._time_constant, periods * limits.period)

        if self._must_compensate:
            speed, rate = 2.0 * _FINEST_SPEED, min(2.0 * _FINEST_RATE, _FINEST_SPEED * per_arm)
        self._set_precision(limits.translation, max(speed, _FINEST_SPEED), _POSITION_TOLERANCE)
        self._set_precision(limits.rotation, max(rate, min(_FINEST_RATE, _FINEST_SPEED * per_arm)), angle)

    def _set_precision(self, channel: Channel, deadband: float, tolerance: float) -> None:
        # An error in speed that is left alone must take several periods to cross the tolerance.
        crossing = deadband * max(2.0, 3.0 * self.limits.period)
        channel.deadband, channel.tolerance = deadband, max(tolerance, crossing)

    def use_two_bursts(self) -> bool:
        """Have the next `measure` choose two bursts a period. Returns False if that would change nothing."""
        helps = self._must_compensate and not self.limits.two_bursts
        self._doublings += helps
        return bool(helps)

    def allow_for_noise(self, position: float, speed: float, angle: float, rate: float) -> None:
        """Leave alone errors as small as these, which navigation cannot tell from none."""
        slide, turn = self.limits.translation, self.limits.rotation
        self._set_precision(slide, max(slide.deadband, speed), max(slide.tolerance, position))
        self._set_precision(turn, max(turn.deadband, rate), max(turn.tolerance, angle))

    def greatest_force(self, direction: Array, main: bool = False) -> float:
        """Newtons that the thrusters can give along a body-frame unit vector, with no other motion."""
        return self._capability.greatest(np.append(direction, np.zeros(3)), main, True).acceleration

    def least_acceleration(self) -> float:
        """What the ship is sure of (m/s^2) in any direction that it can slide in."""
        weakest = np.where(self.authority > 0.0, self.authority, math.inf)[:, :3].min(axis=0)
        return float(1.0 / ((np.linalg.norm(1.0 / weakest) or math.inf) * self.array.stack[0].mass))

    def lack(self, needed: Array | None = None) -> str | None:
        """Name the motions that the thrusters cannot give, of those that `needed` marks (by default all)."""
        missing = (self.authority == 0.0) & (True if needed is None else needed)
        names = [name for name, lacks in zip(_NAMES, missing.T.flat, strict=True) if lacks]
        return f"the thrusters cannot give {' or '.join(names)}" if names else None

    def fire(self, step: int) -> bool:
        """Give the law's command for this step of the period. Returns False, having fired nothing, if the
        period has proved too short to compensate in: the next `measure` lengthens it."""
        command = self.limit_rows["command"][0]
        if step == 0:
            exact = self._must_compensate or (self.at_rest and self._can_compensate)
            self._compensates = exact and not (self.uses_main and command[:3].any())
            insist = self.failures > _MAX_DOUBLINGS
            if self._compensates and not self._compensator.plan(command, insist):
                if self._must_compensate and self.authority.all():
                    self.failures += 1
                    self._doublings = min(self._doublings + 1, _MAX_DOUBLINGS)
                    return False
                self._compensates = False
            self.failures = 0
        if self._compensates:
            self._compensator.fire(step)
        else:
            self.array.steer(command[:3], command[3:], self.uses_main)
        return True


@kernel
def _measure_authority(limit_rows: Rows, thrusters: Thrusters, stacks: Rows) -> None:
    measure_authority(limit_rows[0], thrusters, vec(stacks[0].center), True)
