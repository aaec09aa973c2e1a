"""Exact impulses, however small, from thrusters whose shortest pulse is large.

A pulse that would be too short is fired for its minimum, and other thrusters cancel the excess. That spends
propellant, so pilots trim only where plain pulses would not do.
"""

import numpy as np

from sim3d.compiled import Array
from sim3d.controllers.array import ThrusterArray

_ROUNDS = 8
_NEGLIGIBLE = 1e-9


class Trimmer:
    """Fires one impulse in each period of `steps` steps."""

    def __init__(self, array: ThrusterArray, wrenches: Array, steps: int, in_two: bool) -> None:
        """`wrenches` has each thruster's full force and torque about the center of mass.

        Pulses of unequal length that outlast a step jolt the ship out of place even though their impulses
        cancel. With `in_two` they come in two bursts, and the coast between those takes the jolts back.
        """
        self._array, self._wrenches, self._steps, self._in_two = array, wrenches, steps, in_two
        self._shortest = array.configuration.min_on_times
        self._longest_minimum = self._shortest[wrenches.any(axis=1)].max(initial=0.0)
        self._bursts: dict[int, Array] = {}

    def plan(self, wrench: Array) -> None:
        """Work out the pulses whose mean over the period is this force and torque."""
        dt, period = self._array.dt, self._steps * self._array.dt
        impulse = wrench * period
        # Pulses that all end within one step give no jolt, so those are tried first.
        if (on_times := self._burst(impulse, dt)) is not None:
            self._bursts = {0: on_times}
        elif self._in_two and (bursts := self._two_bursts(impulse)):
            self._bursts = bursts
        elif self._steps > 1 and (on_times := self._burst(impulse, period)) is not None:
            self._bursts = {0: on_times}
        else:
            on_times = self._array.allocate(wrench[:3], wrench[3:]).throttles * period
            self._bursts = {0: np.maximum(on_times, self._shortest) * (on_times > 0.5 * self._shortest)}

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

    def _two_bursts(self, impulse: Array) -> dict[int, Array] | None:
        """Two bursts that move the ship just as `impulse` would, given in the middle of the period."""
        middle, dt = self._steps // 2, self._array.dt
        early, stretched = np.zeros(6), np.zeros_like(self._shortest)
        bursts = None
        for _ in range(_ROUNDS):
            first = self._burst(early, middle * dt, stretched)
            second = self._burst(impulse - early, middle * dt, stretched)
            if first is None or second is None:
                return None
            bursts = {0: first, middle: second}
            # Each pulse's length times its mean time, as thrust is spread evenly over each step.
            whole, part = np.divmod([first, second], dt)
            lateness = (dt * (0.5 * dt * whole**2 + part * (whole + 0.5))).sum(axis=0)
            early = lateness @ self._wrenches / (middle * dt)
        return bursts
