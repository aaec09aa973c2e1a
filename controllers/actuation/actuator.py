"""Between a guidance law and the thruster array: it measures the control limits, and fires the commands."""

import math
from typing import Any

import numpy as np

from sim3d.binding import bound
from sim3d.compiled import Array, Rows, kernel
from sim3d.controllers.actuation.calibration import Calibration, is_upset_by_scatter
from sim3d.controllers.actuation.canceling import Canceler
from sim3d.controllers.actuation.minimum_impulse import fire_burst
from sim3d.controllers.actuation.two_bursts import TwoBursts
from sim3d.controllers.allocation.allocator import Thrusters
from sim3d.controllers.array.thruster_array import ThrusterArray
from sim3d.controllers.capability import MOTIONS, Capability, why_lacking
from sim3d.controllers.guidance.limits import ControlLimits, measure_authority
from sim3d.controllers.navigation.model import wrenches
from sim3d.spatial import quat, unrotate, vec

# Errors finer than the first of each pair are left alone. Pulses coarser than the second are compensated.
_FINEST_SPEED, _COARSEST_SPEED = 3e-4, 3e-3
_FINEST_RATE, _COARSEST_RATE = math.radians(0.005), math.radians(0.04)
_POSITION_TOLERANCE, _ANGLE_TOLERANCE = 2e-3, math.radians(0.05)
_PULSES_IN_DEADBAND = 1.5
"""With fewer, one pulse could cross the deadband and call for another."""
_PULSES_IN_STEP = 12
"""A firing of this many loses little to one pulse that is too short."""
_BURST_SHARE = 0.4
"""Of what a burst can give, the most that a step takes, so that the cheapest thrusters can give it alone."""
_PULSES_IN_PERIOD, _PULSES_IF_TWO_BURSTS = 4, 32
"""The length of a period, in shortest pulses, that leaves room to compensate them."""
_TOLERANCES_IN_BOX = 2.25
"""A little more than a ship may be off when it arrives."""
_PULSED_BOX = 0.01, math.radians(0.1)
"""The least room (m and rad) that a hold gives pulsed thrusters by default."""
_MAX_DOUBLINGS, _LONG_PERIOD, _MAX_PERIOD = 10, 5.0, 60.0
"""A period too short to compensate in is doubled, to 4 times its length or `_LONG_PERIOD` seconds."""
_PERIODS_TO_SETTLE, _PERIODS_IF_PREDICTED = 1.5, 0.6
"""The least time constant. A period whose bursts were predicted does just what is asked, so it needs less."""
_THRUSTERS_IN_BURST = 7
"""The most that a correction fires at once."""
_LEAST_POWER = 0.5
"""Of what a shortest pulse draws."""
_NO_COMMAND = np.zeros(6)
TOO_COARSE = "the thrusters' shortest pulses are too coarse for the others to cancel"


def _longest_period(pulse: float) -> float:
    return max(4.0 * _PULSES_IF_TWO_BURSTS * pulse, _LONG_PERIOD)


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
        self.boxes: tuple[float | None, float | None] = None, None
        """How far a hold may stray (m and rad), if the user has said."""
        self.flaw: str | None = None
        """Why the pulses cannot be precise enough to dock with, if that is plain from the start."""
        self.uses_main = False
        self.failures = 0
        """Periods in a row whose pulses could not be compensated."""
        self._doublings = 0
        self._is_noisy = False
        self.calibration: Calibration | None = None
        """Kept only if scatter in the thrusters would upset the ship."""

    @property
    def limits(self) -> ControlLimits:
        limits: ControlLimits = self.limit_rows[0]
        return limits

    @property
    def can_hold(self) -> bool:
        """Whether pulses can be exact, and the motion is known exactly, as the holding law needs."""
        return not (self._spreads or self._is_noisy)

    def measure(self, arm: float = 0.0) -> None:
        """Measure the array as it is now. `arm` (m) is how far out the point lies that must be placed."""
        self._capability = Capability(self.array)
        bound(_measure_authority, self.limit_rows, self._capability.thrusters, self.array.stack)()
        channels = self.limits.translation, self.limits.rotation
        self.authority = np.hstack([(channel.positive, channel.negative) for channel in channels])
        self.any_stuck_on = bool(self.array.estimate.states["any_stuck_on"].item())
        self._calibrate()
        rows = self.limit_rows, self._thrusters, self.array.stack, np.zeros((2, len(self.array)))
        self._fire_burst = bound(fire_burst, *rows, then=(False,))
        self._measure_pulses(1.0 / arm if arm > 0.0 else math.inf)
        self._quickest = float(self.limits.time_constant)
        self._finest, self._is_noisy = [(float(c.deadband), float(c.tolerance)) for c in channels], False

    def _calibrate(self) -> None:
        """Choose the thrusters to allocate with."""
        feels_thrust = self.array.belief is None or self.array.belief.hidden
        if not (feels_thrust and is_upset_by_scatter(self.array)):
            self.calibration = None
        elif not (self.calibration and self.calibration.fits()):
            self.calibration = Calibration(self.array)
        self._thrusters = self.calibration.thrusters() if self.calibration else self.array.estimate

    def _measure_pulses(self, per_arm: float) -> None:
        """Set the period and the precision that the shortest pulses allow."""
        array, limits, body, units = self.array, self.limits, self.array.stack[0], self._thrusters.units
        thrusts = units["available"] * ~units["main"]
        full = wrenches(units["position"] - body.center, units["direction"]) * thrusts[:, None]
        kicks = _PULSES_IN_DEADBAND * full * units["min_on_time"][:, None]
        speed = np.linalg.norm(kicks[:, :3], axis=1).max(initial=0.0) / body.mass
        rate = np.linalg.norm(kicks[:, 3:] @ body.inverse_inertia, axis=1).max(initial=0.0)
        angle = min(_ANGLE_TOLERANCE, 2.0 * _POSITION_TOLERANCE * per_arm)
        pulse, ramp = (units[field][thrusts > 0.0].max(initial=0.0) for field in ("min_on_time", "lag"))

        coarse = speed > _COARSEST_SPEED or rate > min(_COARSEST_RATE, 2.0 * _COARSEST_SPEED * per_arm)
        self._canceler = (
            Canceler(array, self._thrusters, self.authority, bool(coarse)) if self.any_stuck_on else None
        )
        is_exact = self._canceler.is_exact if self._canceler else coarse
        limits.coarse = self._coarse = coarse = bool(coarse and not self.any_stuck_on)
        shakes = coarse and pulse * max(speed / _POSITION_TOLERANCE, rate / angle) >= 0.5
        self._choose_period(pulse, ramp, shakes)
        self._two_bursts = (
            TwoBursts(array, self._thrusters, self.limit_rows, full, self.steps)
            if limits.two_bursts
            else None
        )
        # A burst that is over the power limit would be weakened, so its pulses are spread over the steps.
        draws, power = units["draw"][thrusts > 0.0], array.estimate.states["power_limit"].item()
        starved = pulse > 0.0 and not coarse and power < _THRUSTERS_IN_BURST * draws.max(initial=0.0)
        self._spreads = self.any_stuck_on or bool(starved)
        limits.disturbance.enabled, limits.disturbance.primed = not self._spreads, False
        self.flaw = None
        if pulse > 0.0 and power * max(array.dt, pulse) < _LEAST_POWER * pulse * draws.min():
            self.flaw = f"the power limit of {power:g} W is too low for the thrusters' shortest pulses"
        elif limits.two_bursts and self.authority.all():
            seconds = [self.load_of(-wrench) * pulse for wrench in full[thrusts > 0.0]]
            if np.median(seconds) > 0.5 * _longest_period(pulse):
                self.flaw = f"{TOO_COARSE}: undoing one takes up to {max(seconds):.2g} s"

        gains = self.authority.min(axis=0) / np.append([body.mass] * 3, body.inertia.diagonal())
        most = _BURST_SHARE * limits.burst * np.where(gains > 0.0, gains, math.inf).reshape(2, 3).min(axis=1)
        steps = np.minimum(_PULSES_IN_STEP / _PULSES_IN_DEADBAND * np.array([speed, rate]), most)
        limits.translation.hop, limits.rotation.hop = steps
        limits.translation.step, limits.rotation.step = steps * (not (self.any_stuck_on or limits.two_bursts))
        if is_exact:
            speed, rate = 2.0 * _FINEST_SPEED, min(2.0 * _FINEST_RATE, _FINEST_SPEED * per_arm)
        deadbands = max(speed, _FINEST_SPEED), max(rate, min(_FINEST_RATE, _FINEST_SPEED * per_arm))
        for k, channel in enumerate((limits.translation, limits.rotation)):
            if (box := self.boxes[k]) is None:
                self._set_precision(channel, deadbands[k], (_POSITION_TOLERANCE, angle)[k])
                channel.box = max(channel.box, _PULSED_BOX[k] * (pulse > 0.0))
            else:
                tolerance = box / _TOLERANCES_IN_BOX
                self._set_precision(channel, min(deadbands[k], tolerance / self._crossing_time()), tolerance)

    def _choose_period(self, pulse: float, ramp: float, shakes: bool) -> None:
        """A period must hold a shortest pulse, leave room to compensate it, and see the thrust build up."""
        limits, dt = self.limits, self.array.dt
        doublings = self._doublings + (shakes and pulse > 0.5 * dt)
        limits.two_bursts = two_bursts = self._coarse and doublings > 0
        seconds = pulse * (1 if self.any_stuck_on or shakes else _PULSES_IN_PERIOD)
        if two_bursts:
            seconds = min(_PULSES_IF_TWO_BURSTS * pulse * 2 ** (doublings - 1), _longest_period(pulse))
        self.steps = max(1, math.ceil(min(seconds + 3.0 * ramp, _MAX_PERIOD) / dt - 1e-9))
        self.steps += two_bursts and self.steps % 2
        limits.period = self.steps * dt
        limits.burst = 0.5 * limits.period if two_bursts else dt if shakes else limits.period
        periods = _PERIODS_IF_PREDICTED if two_bursts else _PERIODS_TO_SETTLE
        limits.time_constant = max(self._time_constant, periods * limits.period)

    def _crossing_time(self) -> float:
        """An error in speed that is left alone must take this long to cross the tolerance."""
        return max(2.0, 3.0 * float(self.limit_rows["period"][0]))

    def _set_precision(self, channel: Any, deadband: float, tolerance: float) -> None:
        """`channel` is a `Channel` or rows of one. By name its fields are set ten times as fast."""
        tolerance = max(tolerance, deadband * self._crossing_time())
        channel["deadband"], channel["tolerance"] = deadband, tolerance
        channel["box"] = _TOLERANCES_IN_BOX * tolerance

    def use_two_bursts(self) -> bool:
        """Have the next `measure` choose two bursts a period. Returns False if that would change nothing."""
        helps = self._coarse and not self.limits.two_bursts
        self._doublings += helps
        return bool(helps)

    def allow_for_noise(
        self, position: float, speed: float, angle: float, rate: float, seconds: float
    ) -> None:
        """Leave alone errors as small as these, which navigation cannot tell from none, and take at least
        `seconds` to remove the last of any."""
        limits, (slide, turn) = self.limit_rows, self._finest
        self._set_precision(limits["translation"], max(slide[0], speed), max(slide[1], position))
        self._set_precision(limits["rotation"], max(turn[0], rate), max(turn[1], angle))
        limits["disturbance"]["enabled"], self._is_noisy = False, True
        limits["time_constant"] = max(self._quickest, seconds)

    def overload(self) -> str | None:
        """Whether a steady push on the ship, in its law's frame, is more than the thrusters can cancel."""
        seen = self.limit_rows["disturbance"][0]
        if not seen["primed"]:
            return None
        body, orientation = self.array.stack[0], quat(seen["orientation"].tolist())
        force = np.multiply(unrotate(orientation, vec(seen["acceleration"].tolist())), body["mass"])
        loads = np.append(force, body["inertia"] @ seen["angular_acceleration"])
        most = np.where(loads < 0.0, self.authority[0], self.authority[1])
        over = (np.abs(loads) > most) & (most > 0.0)
        if not over.any():
            return None
        kind, load, unit = ("force", force, "N") if over[:3].any() else ("torque", loads[3:], "N m")
        return f"the thrusters cannot hold the ship against a steady {kind} of {math.hypot(*load):.4g} {unit}"

    def forget_disturbance(self) -> None:
        """Call it when the law's frame changes, or a period is cut short."""
        self.limit_rows["disturbance"]["primed"] = False

    def greatest_force(self, direction: Array, main: bool = False) -> float:
        """Newtons that the thrusters can give along a body-frame unit vector, with no other motion."""
        return self._capability.greatest(np.append(direction, np.zeros(3)), main, True).acceleration

    def load_of(self, wrench: Array) -> float:
        """The share of the thrust that a body-frame force and torque take."""
        return 1.0 / (self._capability.greatest(wrench).acceleration or 1e-300) if wrench.any() else 0.0

    def least_acceleration(self) -> float:
        """What the ship is sure of (m/s^2) in any direction that it can slide in."""
        weakest = np.where(self.authority > 0.0, self.authority, math.inf)[:, :3].min(axis=0)
        return float(1.0 / ((np.linalg.norm(1.0 / weakest) or math.inf) * self.array.stack[0].mass))

    def lack(self, needed: Array | None = None) -> str | None:
        """Why the thrusters cannot give the motions that `needed` marks (by default all), if they cannot."""
        missing = (self.authority == 0.0) & (True if needed is None else needed)
        missing |= missing.any() and not self.authority.any()
        return why_lacking(
            self.array, [name for name, lacks in zip(MOTIONS, missing.T.flat, strict=True) if lacks]
        )

    def fire(self) -> bool:
        """Give the law's command, in the first step of its period. Returns False, having fired nothing, if
        the period has proved too short to compensate in: the next `measure` lengthens it."""
        if self.calibration:
            self.calibration.take_step()
        insist = self.failures > _MAX_DOUBLINGS
        self._steers = self._spreads or (self.uses_main and self.limit_rows["command"][0, :3].any())
        if not self._steers:
            planner = self._two_bursts
            if not (
                planner.plan(self.limit_rows["command"][0], insist) if planner else self._fire_burst(insist)
            ):
                if self._coarse and self.authority.all():
                    self.failures += 1
                    self._doublings = min(self._doublings + 1, _MAX_DOUBLINGS)
                    return False
                self._steers = True
        self.failures = 0
        if self._steers or self._two_bursts:
            if self._steers or not (self._two_bursts and self._two_bursts.is_exact):
                self.forget_disturbance()
            self.continue_firing(0)
        return True

    def continue_firing(self, step: int) -> None:
        """Do what the command needs in this step of its period."""
        if step and self.calibration:
            self.calibration.take_step()
        if self._steers:
            self._steer(self.limit_rows["command"][0], self.uses_main)
        elif self._two_bursts:
            self._two_bursts.fire(step)

    def cancel_stuck(self) -> None:
        """Fire against the thrusters that are stuck on, in a step with no command."""
        self._steer(_NO_COMMAND, False)

    def _steer(self, command: Array, main: bool) -> None:
        if self._canceler:
            self._canceler.fire(command, main)
        else:
            self.array.steer(command[:3], command[3:], main)


@kernel
def _measure_authority(limit_rows: Rows, thrusters: Thrusters, stacks: Rows) -> None:
    measure_authority(limit_rows[0], thrusters, vec(stacks[0].center), True)
