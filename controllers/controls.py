"""A pilot's hold on the thruster array: measuring what it can do, and passing requests on to it."""

import math

import numpy as np

from sim3d.compiled import Array, Rows
from sim3d.controllers.array import ThrusterArray
from sim3d.controllers.capability import MOTIONS, Capability
from sim3d.controllers.helm import Channel, Helm

_WAYS = [
    f"{kind} {sign}{axis}" for kind in ("force along", "torque about") for axis in "xyz" for sign in "+-"
]
_NAMES = [f"{motion} ({way})" for motion, way in zip(MOTIONS, _WAYS, strict=True)]
_NEGLIGIBLE = 1e-6
_FINEST_SPEED, _COARSEST_SPEED = 3e-4, 3e-3
_FINEST_RATE, _COARSEST_RATE = math.radians(0.005), math.radians(0.04)
_POSITION_TOLERANCE, _ANGLE_TOLERANCE = 2e-3, math.radians(0.05)
_PULSES_IN_BAND = 1.5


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
        self.trims = False
        """Whether the shortest pulses are too coarse, so that they are fired against each other."""
        self.fights_a_thruster = False
        """Whether one is stuck on, so that the rest must fire in every step to cancel it."""
        self.uses_main = False

    def survey(self, arm: float = 0.0) -> None:
        """Measure the array as it is now. `arm` is how far out the point lies that must be placed exactly."""
        array, helm = self.array, self.helm
        configuration, hardware, body = array.configuration, array.hardware, array.stack[0]
        thrusts = configuration.available_thrusts * ~configuration.main
        levers = np.cross(configuration.positions - body.center, configuration.directions)
        self._capability = Capability(array)
        reach = [self._capability.greatest(wrench).acceleration for wrench in MOTIONS.values()]
        self.reach = np.reshape(reach, (6, 2)).T
        helm.slide.positive[:], helm.slide.negative[:] = self.reach[:, :3]
        helm.turn.positive[:], helm.turn.negative[:] = self.reach[:, 3:]

        impulses = thrusts * configuration.min_on_times
        kicks = np.linalg.norm(levers @ body.inverse_inertia, axis=1) * impulses
        speed = _PULSES_IN_BAND * impulses.max(initial=0.0) / body.mass
        rate = _PULSES_IN_BAND * kicks.max(initial=0.0)
        per_arm = 1.0 / arm if arm > 0.0 else math.inf
        self.fights_a_thruster = bool(array.states["any_stuck_on"].item())
        coarse = speed > _COARSEST_SPEED or rate > min(_COARSEST_RATE, 2.0 * _COARSEST_SPEED * per_arm)
        self.trims = coarse and not self.fights_a_thruster
        if self.trims:
            speed, rate = 2.0 * _FINEST_SPEED, min(2.0 * _FINEST_RATE, _FINEST_SPEED * per_arm)

        # A period must hold a shortest pulse, with as much again to trim it, and see the thrust build up.
        used = thrusts > 0.0
        self._longest_minimum = configuration.min_on_times[used].max(initial=0.0)
        self._wrenches = np.hstack([configuration.directions, levers]) * thrusts[:, None]
        pulse = self._longest_minimum * (3.0 if self.trims else 1.0)
        self.steps = max(
            1, math.ceil((pulse + 3.0 * hardware["lag"][used].max(initial=0.0)) / array.dt - 1e-9)
        )
        helm.period = self.steps * array.dt
        helm.lag = max(self._lag, 1.5 * helm.period)
        _set_precision(helm, helm.slide, max(speed, _FINEST_SPEED), _POSITION_TOLERANCE)
        finest_rate = min(_FINEST_RATE, _FINEST_SPEED * per_arm)
        angle = min(_ANGLE_TOLERANCE, 2.0 * _POSITION_TOLERANCE * per_arm)
        _set_precision(helm, helm.turn, max(rate, finest_rate), angle)

    def allow_for_noise(self, speed: float, position: float, rate: float, angle: float) -> None:
        """Leave alone errors as small as these, which navigation cannot tell from none."""
        for channel, band, tolerance in ((self.helm.slide, speed, position), (self.helm.turn, rate, angle)):
            _set_precision(self.helm, channel, max(channel.band, band), max(channel.tolerance, tolerance))

    def greatest_force(self, direction: Array, main: bool = False) -> float:
        """Newtons that the thrusters can give along a body-frame unit vector, with no other motion."""
        return self._capability.greatest(np.append(direction, np.zeros(3)), main=main).acceleration

    def least_acceleration(self) -> float:
        """What the ship is sure of (m/s^2) in any direction that it can slide in."""
        weakest = np.where(self.reach > 0.0, self.reach, math.inf)[:, :3].min(axis=0)
        return float(1.0 / ((np.linalg.norm(1.0 / weakest) or math.inf) * self.array.stack[0].mass))

    def lack(self, needed: Array | None = None) -> str | None:
        """Name the motions that the thrusters cannot give, of those that `needed` marks (by default all)."""
        missing = (self.reach == 0.0) & (True if needed is None else needed)
        names = [name for name, lacks in zip(_NAMES, missing.T.flat, strict=True) if lacks]
        return f"the thrusters cannot give {' or '.join(names)}" if names else None

    def fire(self, first_step: bool = True) -> None:
        """Give the helm's request for one step of the period."""
        if not self.trims or (self.uses_main and self._force.any()):
            self.array.steer(self._force, self._torque, self.uses_main)
        elif first_step:
            self._fire_trimmed()

    def _fire_trimmed(self) -> None:
        """Give the whole period's impulse at once, exactly if that can be done."""
        array, period = self.array, self.helm.period
        shortest = array.configuration.min_on_times
        impulse = np.append(self._force, self._torque) * period
        # Pulses that cancel each other within one step do not shake the ship, so those are tried first.
        for span in (array.dt, array.dt - self._longest_minimum, period, period - self._longest_minimum):
            on_times = self._exact_on_times(impulse, span) if span > 0.0 else None
            if on_times is not None and on_times.max() <= (array.dt if span <= array.dt else period):
                break
        else:
            on_times = array.allocate(self._force, self._torque).throttles * period
            on_times = np.where(on_times > 0.5 * shortest, np.maximum(on_times, shortest), 0.0)
        throttled = (shortest == 0.0) & (on_times > 0.0)
        lengths = np.where(throttled, np.maximum(on_times, array.dt), on_times)
        array.command(lengths, np.divide(on_times, lengths, out=np.ones(len(array)), where=throttled))

    def _exact_on_times(self, impulse: Array, span: float) -> Array | None:
        """On-times that give a linear and angular impulse, however small. Each pulse that would be too short
        is fired for its minimum, and thrusters that fire for up to `span` more cancel the excess."""
        shortest = self.array.configuration.min_on_times
        stretched = np.zeros(len(shortest))
        while True:
            rest = (impulse - stretched @ self._wrenches) / span
            throttles, fraction = self.array.allocate(rest[:3], rest[3:])
            if fraction < 1.0 - _NEGLIGIBLE:
                return None
            on_times = stretched + throttles * (throttles > _NEGLIGIBLE**2) * span
            short = (on_times > 0.0) & (on_times < shortest)
            if not short.any():
                return on_times
            stretched[short] = shortest[short]


def _set_precision(helm: Helm, channel: Channel, band: float, tolerance: float) -> None:
    # An error in speed that is left alone must take several periods to cross the tolerance.
    channel.band, channel.tolerance = band, max(tolerance, band * max(2.0, 3.0 * helm.period))
