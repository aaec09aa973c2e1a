"""Minimum-impulse compensation: exact impulses, however small, from thrusters with a long shortest pulse.

A pulse that would be too short is fired for its minimum, and other thrusters cancel the excess. That spends
propellant, so pilots do it only where plain pulses would not do.
"""

import math

import numpy as np

from sim3d.compiled import Array, Rows
from sim3d.controllers.actuation.prediction import predict_miss
from sim3d.controllers.array.thruster_array import ThrusterArray
from sim3d.controllers.guidance.limits import utilization
from sim3d.spatial import vec

_ROUNDS = 24
"""Of predicting and correcting two bursts."""
_SETTLED, _TOLERABLE, _LAST_RESORT = 0.2, 2.0, 100.0
"""Misses, as `predict_miss` measures them."""
_FULL_THRUST, _SOON_UNDONE = 0.4, 0.15
"""Shares of the thrusters' authority."""
_HURRIED = 1.0
"""A ship that asks for this many m/s in a period is not docking, and any fair plan will do."""
_NEGLIGIBLE = 1e-9

Bursts = dict[int, Array]
"""The on-times to command in some steps of a period."""


class Compensator:
    """Fires one impulse in each period of `steps` steps."""

    def __init__(
        self, array: ThrusterArray, limit_rows: Rows, wrenches: Array, steps: int, may_overlap: bool
    ) -> None:
        """`wrenches` has each thruster's full force and torque about the center of mass.

        Pulses of unequal length that outlast a step displace the ship even though their impulses cancel.
        With the limits' `two_bursts`, the coast between the bursts takes that back. With `may_overlap` it is
        too small to matter, and one burst may span several steps.
        """
        self._array, self._limit_rows, self._wrenches, self._steps = array, limit_rows, wrenches, steps
        self._period, self._in_two = steps * array.dt, bool(limit_rows[0].two_bursts)
        self._may_overlap = may_overlap and steps > 1
        self._shortest = array.configuration.min_on_times
        self._longest_minimum = self._shortest[wrenches.any(axis=1)].max(initial=0.0)
        self._bursts: Bursts = {}

    def plan(self, wrench: Array, insist: bool = False) -> bool:
        """Work out pulses whose mean over the period is this force and torque, or a share of it.
        Returns False, and plans nothing, if even a small share needs a longer period. With `insist`
        there is no longer one to be had, and any fair plan will do."""
        self._least_miss, self._nearest = _LAST_RESORT, Bursts()
        impulse = wrench * self._period
        self._bursts = self._exact(impulse)
        if self._bursts:
            return True
        hurried = self._in_two and math.hypot(*impulse[:3]) > _HURRIED * self._array.stack[0].mass
        insist, saturated = insist or hurried, self._utilization(wrench) > _FULL_THRUST
        if not (insist or saturated):
            return False
        rounded, is_calm = self._rounded(wrench)
        bursts = rounded if is_calm else self._exact(0.5 * impulse)
        # Braking is planned with half the thrust, so a shaky plan is safer than one with less.
        bursts = bursts or (rounded if saturated and not hurried else {})
        bursts = bursts or self._exact(0.2 * impulse) or self._exact(0.05 * impulse)
        self._bursts = bursts or (self._nearest if insist else {})
        return bool(self._bursts)

    def fire(self, step: int) -> None:
        """Command what is planned for this step of the period."""
        if (on_times := self._bursts.get(step)) is not None:
            throttled = (self._shortest == 0.0) & (on_times > 0.0)
            lengths = np.where(throttled, np.maximum(on_times, self._array.dt), on_times)
            self._array.command(
                lengths, np.divide(on_times, lengths, out=np.ones_like(lengths), where=throttled)
            )

    def _rounded(self, wrench: Array) -> tuple[Bursts, bool]:
        """The nearest whole pulses, if their error is soon undone, and whether they leave the ship calm."""
        throttles, share = self._array.allocate(wrench[:3], wrench[3:])
        wanted = throttles * self._period
        rounded = np.maximum(wanted, self._shortest) * (wanted > 0.5 * self._shortest)
        if self._utilization((wanted - rounded) @ self._wrenches / self._period) >= _SOON_UNDONE:
            return {}, False
        halves, impulse = (rounded, rounded - 0.5 * self._period), share * wrench * self._period
        return {0: rounded}, not self._in_two or self._predict(halves, impulse)[0] < _TOLERABLE

    def _exact(self, impulse: Array) -> Bursts:
        """Bursts that give the impulse exactly, if there are any."""
        # Pulses that all end within one step displace nothing, so those are tried first.
        on_times = self._burst(impulse, self._array.dt)
        if on_times is None and self._in_two:
            return self._two_bursts(impulse)
        if on_times is None and self._may_overlap:
            on_times = self._burst(impulse, self._period)
        return {} if on_times is None else {0: on_times}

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

    def _two_bursts(self, impulse: Array) -> Bursts:
        """Two bursts that move the ship just as `impulse` would, spread over the period.

        A burst turns the ship, and its thrust with it, so they are predicted and corrected until they do.
        """
        impulses, stretched = np.array([np.zeros(6), impulse]), np.zeros(len(self._shortest))
        last, gain = math.inf, 1.0
        for _ in range(_ROUNDS):
            first, second = (self._burst(part, 0.5 * self._period, stretched) for part in impulses)
            if first is None or second is None:
                break
            miss, correction = self._predict((first, second), impulse)
            if miss < self._least_miss:
                self._least_miss, self._nearest = miss, {0: first, self._steps // 2: second}
            if miss < _SETTLED:
                break
            # Where whole corrections overshoot, smaller ones settle.
            last, gain = miss, gain if miss < last else max(0.5 * gain, 0.25)
            impulses += gain * correction
        return self._nearest if self._least_miss < _TOLERABLE else {}

    def _predict(self, bursts: tuple[Array, Array], impulse: Array) -> tuple[float, Array]:
        copies, correction = self._array.stack.repeat(2), np.empty((2, 6))
        plan = self._wrenches, np.array(bursts), self._steps // 2
        return predict_miss(self._limit_rows, copies, plan, impulse, correction), correction

    def _utilization(self, wrench: Array) -> float:
        """The share of the thrusters that a force and torque take, at most."""
        limits = self._limit_rows[0]
        return utilization(limits.translation, vec(wrench[:3])) + utilization(
            limits.rotation, vec(wrench[3:])
        )
