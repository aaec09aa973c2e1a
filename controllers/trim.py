"""Exact impulses, however small, from thrusters whose shortest pulse is large.

A pulse that would be too short is fired for its minimum, and other thrusters cancel the excess. That spends
propellant, so pilots trim only where plain pulses would not do.
"""

import numpy as np

from sim3d.compiled import Array
from sim3d.controllers.array import ThrusterArray

_ROUNDS, _SETTLED = 16, 1e-3
_FULL_THRUST, _SOON_UNDONE = 0.4, 0.15
"""Loads, as shares of the thrusters' reach."""
_NEGLIGIBLE = 1e-9


class Trimmer:
    """Fires one impulse in each period of `steps` steps."""

    def __init__(
        self, array: ThrusterArray, wrenches: Array, steps: int, in_two: bool, may_jolt: bool
    ) -> None:
        """`wrenches` has each thruster's full force and torque about the center of mass.

        Pulses of unequal length that outlast a step jolt the ship out of place even though their impulses
        cancel. With `in_two` they come in two bursts, and the coast between those takes the jolts back.
        With `may_jolt` the jolts are too small to matter.
        """
        self._array, self._wrenches, self._steps, self._in_two = array, wrenches, steps, in_two
        self._may_jolt = may_jolt and steps > 1
        self._shortest = array.configuration.min_on_times
        self._longest_minimum = self._shortest[wrenches.any(axis=1)].max(initial=0.0)
        self._bursts: dict[int, Array] = {}

    def plan(self, wrench: Array, reach: Array) -> bool:
        """Work out pulses whose mean over the period is this force and torque, or a share of it. `reach` is
        as in `Controls`. Returns False, and plans nothing, if even a small share needs a longer period."""
        period = self._steps * self._array.dt
        self._bursts = self._exact(wrench * period)
        if not self._bursts and _load(wrench, reach) > _FULL_THRUST:
            self._bursts = (
                self._rounded(wrench, reach)
                or self._exact(0.5 * wrench * period)
                or self._exact(0.2 * wrench * period)
            )
        return bool(self._bursts)

    def _rounded(self, wrench: Array, reach: Array) -> dict[int, Array]:
        """The nearest whole pulses, if their error is soon undone."""
        period = self._steps * self._array.dt
        wanted = self._array.allocate(wrench[:3], wrench[3:]).throttles * period
        rounded = np.maximum(wanted, self._shortest) * (wanted > 0.5 * self._shortest)
        return (
            {0: rounded} if _load((wanted - rounded) @ self._wrenches / period, reach) < _SOON_UNDONE else {}
        )

    def _exact(self, impulse: Array) -> dict[int, Array]:
        """The on-times to command in each step, or none if the impulse cannot be given exactly."""
        dt = self._array.dt
        # Pulses that all end within one step give no jolt, so those are tried first.
        on_times = self._burst(impulse, dt)
        if on_times is None and self._in_two and (bursts := self._two_bursts(impulse)):
            return bursts
        if on_times is None and self._may_jolt:
            on_times = self._burst(impulse, self._steps * dt)
        return {} if on_times is None else {0: on_times}

    def fire(self, step: int) -> None:
        """Command what is planned for this step of the period."""
        if (on_times := self._bursts.get(step)) is not None:
            throttled = (self._shortest == 0.0) & (on_times > 0.0)
            lengths = np.where(throttled, np.maximum(on_times, self._array.dt), on_times)
            self._array.command(
                lengths, np.divide(on_times, lengths, out=np.ones_like(lengths), where=throttled)
            )

    def _burst(self, impulse: Array, limit: float, stretched: Array | None = None) -> Array | None:
        """On-times of at most `limit` that give a linear and angular impulse exactly, if there are any.

        `stretched` holds the minimum of each thruster that is fired whatever happens, and is added to.
        """
        shortest = self._shortest
        if limit <= self._longest_minimum:
            return None
        stretched = np.zeros_like(shortest) if stretched is None else stretched
        span = limit
        while True:
            rest = (impulse - stretched @ self._wrenches) / span
            throttles, fraction = self._array.allocate(rest[:3], rest[3:])
            if fraction < 1.0 - _NEGLIGIBLE:
                return None
            on_times = stretched + throttles * (throttles > _NEGLIGIBLE**1.5) * span
            short = (on_times > 0.0) & (on_times < shortest)
            if short.any():
                stretched[short] = shortest[short]
            elif on_times.max() > limit and span == limit:
                span = limit - self._longest_minimum
            else:
                return np.asarray(np.minimum(on_times, limit))

    def _two_bursts(self, impulse: Array) -> dict[int, Array]:
        """Two bursts that move the ship just as `impulse` would, given in the middle of the period."""
        middle, dt = self._steps // 2, self._array.dt
        lateness, stretched = np.zeros((2, len(self._shortest)))
        for _ in range(_ROUNDS):
            early = lateness @ self._wrenches / (middle * dt)
            first = self._burst(early, middle * dt, stretched)
            second = self._burst(impulse - early, middle * dt, stretched)
            if first is None or second is None:
                break
            # Each pulse's length times its mean time, as thrust is spread evenly over each step.
            whole, part = np.divmod([first, second], dt)
            assumed, lateness = lateness, (dt * (0.5 * dt * whole**2 + part * (whole + 0.5))).sum(axis=0)
            if np.abs(lateness - assumed).max() < _SETTLED * lateness.max():
                return {0: first, middle: second}
        return {}


def _load(wrench: Array, reach: Array) -> float:
    """The share of the thrusters that a force and torque take, at most."""
    limits = np.where(wrench > 0.0, reach[0], reach[1])
    return float((np.abs(wrench[limits > 0.0]) / limits[limits > 0.0]).sum())
