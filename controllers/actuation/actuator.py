"""A pilot's hold on the thruster array: measuring what it can do, and passing requests on to it."""

import math
from collections.abc import Callable

import numpy as np

from sim3d.binding import bound
from sim3d.compiled import Array, Rows
from sim3d.controllers.actuation.minimum_impulse import Trimmer
from sim3d.controllers.array.thruster_array import ThrusterArray
from sim3d.controllers.capability import MOTIONS, Capability
from sim3d.controllers.guidance.steering import Channel, Helm
from sim3d.propulsion.building import wrenches

_WAYS = [
    f"{kind} {sign}{axis}" for kind in ("force along", "torque about") for axis in "xyz" for sign in "+-"
]
_NAMES = [f"{motion} ({way})" for motion, way in zip(MOTIONS, _WAYS, strict=True)]
# Errors finer than the first of each pair are left alone. Pulses coarser than the second are trimmed.
_FINEST_SPEED, _COARSEST_SPEED = 3e-4, 3e-3
_FINEST_RATE, _COARSEST_RATE = math.radians(0.005), math.radians(0.04)
_POSITION_TOLERANCE, _ANGLE_TOLERANCE = 2e-3, math.radians(0.05)
_PULSES_IN_BAND = 1.5
_MAX_STRETCH, _LONG_PERIOD, _MAX_PERIOD = 10, 5.0, 60.0
_PULSES_IF_TRIMMED, _PULSES_IF_JOLTED = 3, 32
"""The length of a period, in shortest pulses. One that is too short to trim in is doubled a few times."""


class Controls:
    """Keeps one `Helm` row true to an array. Nothing in it is tuned to a ship."""

    def __init__(self, array: ThrusterArray, share: float, lag: float = 0.0) -> None:
        """Braking is planned with `share` of the thrust, and errors die away no faster than in `lag` s."""
        self.array = array
        self.helms: Rows = Helm.rows(1)
        self.helm: Helm = self.helms[0]
        self.helm.share = share
        self._lag = lag
        self._force, self._torque = self.helm.slide.request, self.helm.turn.request
        self.steps = 1
        """In one period."""
        self.reach = np.zeros((2, 6))
        """The greatest force and torque along +x, +y and +z, and in the second row along their opposites."""
        self.fights_a_thruster = False
        """Whether one is stuck on, so that the rest must fire in every step to cancel it."""
        self.at_rest = False
        """Whether the ship only has to stay as it is: one exact correction then outlasts many rough ones."""
        self.uses_main = False
        self.failed_trims = 0
        """In a row."""
        self._stretch = 0

    def survey(self, arm: float = 0.0) -> None:
        """Measure the array as it is now. `arm` is how far out the point lies that must be placed exactly."""
        array, helm = self.array, self.helm
        self._capability = Capability(array)
        reach = [self._capability.worthwhile(wrench) for wrench in MOTIONS.values()]
        self.reach = np.reshape(reach, (6, 2)).T
        helm.slide.positive[:], helm.slide.negative[:] = self.reach[:, :3]
        helm.turn.positive[:], helm.turn.negative[:] = self.reach[:, 3:]
        self.fights_a_thruster = bool(array.states["any_stuck_on"].item())
        self._survey_pulses(1.0 / arm if arm > 0.0 else math.inf)

    def _survey_pulses(self, per_arm: float) -> None:
        """Set the period and the precision that the shortest pulses allow."""
        array, helm, body = self.array, self.helm, self.array.stack[0]
        layout = array.configuration
        thrusts = layout.available_thrusts * ~layout.main
        full = wrenches(layout.positions - body.center, layout.directions) * thrusts[:, None]
        kicks = _PULSES_IN_BAND * full * layout.min_on_times[:, None]
        speed = np.linalg.norm(kicks[:, :3], axis=1).max(initial=0.0) / body.mass
        rate = np.linalg.norm(kicks[:, 3:] @ body.inverse_inertia, axis=1).max(initial=0.0)
        angle = min(_ANGLE_TOLERANCE, 2.0 * _POSITION_TOLERANCE * per_arm)
        pulse, ramp = (
            x[thrusts > 0.0].max(initial=0.0) for x in (layout.min_on_times, array.hardware["lag"])
        )

        coarse = speed > _COARSEST_SPEED or rate > min(_COARSEST_RATE, 2.0 * _COARSEST_SPEED * per_arm)
        self._can_trim = pulse > 0.0 and not self.fights_a_thruster
        self._must_trim = coarse and self._can_trim
        harmless = pulse * max(speed / _POSITION_TOLERANCE, rate / angle) < 0.5
        stretch = self._stretch + (pulse > 0.5 * array.dt and not harmless)
        helm.jolts = jolts = self._must_trim and stretch > 0
        # A period must hold a shortest pulse, leave room to trim it, and see the thrust build up.
        seconds = pulse * (_PULSES_IF_TRIMMED if self._must_trim else 1)
        if jolts:
            first = _PULSES_IF_JOLTED * pulse
            seconds = min(first * 2 ** (stretch - 1), max(4.0 * first, _LONG_PERIOD))
        self.steps = max(1, math.ceil(min(seconds + 3.0 * ramp, _MAX_PERIOD) / array.dt - 1e-9))
        self.steps += jolts and self.steps % 2
        self._trimmer = Trimmer(array, self.helms, full, self.steps, harmless)
        helm.period = self.steps * array.dt
        # A rehearsed period does just what is asked, so most of an error can be removed in each.
        helm.lag = max(self._lag, (0.6 if jolts else 1.5) * helm.period)

        if self._must_trim:
            speed, rate = 2.0 * _FINEST_SPEED, min(2.0 * _FINEST_RATE, _FINEST_SPEED * per_arm)
        _set_precision(helm, helm.slide, max(speed, _FINEST_SPEED), _POSITION_TOLERANCE)
        _set_precision(helm, helm.turn, max(rate, min(_FINEST_RATE, _FINEST_SPEED * per_arm)), angle)

    def take_more_care(self) -> bool:
        """Have the next `survey` choose rehearsed periods. Returns False if that would change nothing."""
        helps = self._must_trim and not self.helm.jolts
        self._stretch += helps
        return bool(helps)

    def allow_for_noise(self, speed: float, position: float, rate: float, angle: float) -> None:
        """Leave alone errors as small as these, which navigation cannot tell from none."""
        for channel, band, tolerance in ((self.helm.slide, speed, position), (self.helm.turn, rate, angle)):
            _set_precision(self.helm, channel, max(channel.band, band), max(channel.tolerance, tolerance))

    def greatest_force(self, direction: Array, main: bool = False) -> float:
        """Newtons that the thrusters can give along a body-frame unit vector, with no other motion."""
        return self._capability.worthwhile(np.append(direction, np.zeros(3)), main)

    def least_acceleration(self) -> float:
        """What the ship is sure of (m/s^2) in any direction that it can slide in."""
        weakest = np.where(self.reach > 0.0, self.reach, math.inf)[:, :3].min(axis=0)
        return float(1.0 / ((np.linalg.norm(1.0 / weakest) or math.inf) * self.array.stack[0].mass))

    def lack(self, needed: Array | None = None) -> str | None:
        """Name the motions that the thrusters cannot give, of those that `needed` marks (by default all)."""
        missing = (self.reach == 0.0) & (True if needed is None else needed)
        names = [name for name, lacks in zip(_NAMES, missing.T.flat, strict=True) if lacks]
        return f"the thrusters cannot give {' or '.join(names)}" if names else None

    def bind(self, law: Callable[..., int], *rows: Rows) -> Callable[[], int]:
        """A law's kernel, ready to be called on the helm and these rows."""
        return bound(law, self.helms, *rows)

    def fire(self, step: int) -> bool:
        """Give the helm's request for this step of the period. Returns False, having fired nothing, if the
        period has proved too short to trim in: the next `survey` lengthens it."""
        if step == 0:
            exact = self._must_trim or (self.at_rest and self._can_trim)
            self._trimming = exact and not (self.uses_main and self._force.any())
            insist = self.failed_trims > _MAX_STRETCH
            if self._trimming and not self._trimmer.plan(np.append(self._force, self._torque), insist):
                if self._must_trim and self.reach.all():
                    self.failed_trims += 1
                    self._stretch = min(self._stretch + 1, _MAX_STRETCH)
                    return False
                self._trimming = False
            self.failed_trims = 0
        if self._trimming:
            self._trimmer.fire(step)
        else:
            self.array.steer(self._force, self._torque, self.uses_main)
        return True


def _set_precision(helm: Helm, channel: Channel, band: float, tolerance: float) -> None:
    # An error in speed that is left alone must take several periods to cross the tolerance.
    channel.band, channel.tolerance = band, max(tolerance, band * max(2.0, 3.0 * helm.period))
