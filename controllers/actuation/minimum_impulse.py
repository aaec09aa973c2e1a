"""Exact impulses, however small, from thrusters whose shortest pulse is large.

A pulse that would be too short is fired for its minimum, and other thrusters cancel the excess. That spends
propellant, so pilots trim only where plain pulses would not do.
"""

import math

import numpy as np

from sim3d.compiled import Array, Rows
from sim3d.controllers.actuation.prediction import rehearse
from sim3d.controllers.array.thruster_array import ThrusterArray
from sim3d.controllers.guidance.steering import load
from sim3d.dynamics.body import Body
from sim3d.spatial import vec

_ROUNDS = 24
_SETTLED, _TOLERABLE, _LAST_RESORT = 0.2, 2.0, 100.0
"""Misses, as `rehearse` measures them."""
_FULL_THRUST, _SOON_UNDONE = 0.4, 0.15
"""Loads, as shares of the thrusters' reach."""
_HURRIED = 1.0
"""A ship that asks for this many m/s in a period is not docking, and any fair plan will do."""
_NEGLIGIBLE = 1e-9

Bursts = dict[int, Array]
"""The on-times to command in some steps of a period."""


class Trimmer:
    """Fires one impulse in each period of `steps` steps."""

    def __init__(
        self, array: ThrusterArray, helms: Rows, wrenches: Array, steps: int, may_jolt: bool
    ) -> None:
        """`wrenches` has each thruster's full force and torque about the center of mass.

        Pulses of unequal length that outlast a step jolt the ship out of place even though their impulses
        cancel. If the helm `jolts` they come in two bursts, and the coast between those takes the jolts back.
        With `may_jolt` the jolts are too small to matter.
        """
        self._array, self._helms, self._wrenches, self._steps = array, helms, wrenches, steps
        self._period, self._in_two = steps * array.dt, bool(helms[0].jolts)
        self._may_jolt = may_jolt and steps > 1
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
        insist, saturated = insist or hurried, self._load(wrench) > _FULL_THRUST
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
        if self._load((wanted - rounded) @ self._wrenches / self._period) >= _SOON_UNDONE:
            return {}, False
        halves, impulse = (rounded, rounded - 0.5 * self._period), share * wrench * self._period
        return {0: rounded}, not self._in_two or self._rehearse(halves, impulse)[0] < _TOLERABLE

    def _exact(self, impulse: Array) -> Bursts:
        """Bursts that give the impulse exactly, if there are any."""
        # Pulses that all end within one step give no jolt, so those are tried first.
        on_times = self._burst(impulse, self._array.dt)
        if on_times is None and self._in_two:
            return self._two_bursts(impulse)
        if on_times is None and self._may_jolt:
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

        A jolt turns the ship, and its thrust with it, so the bursts are rehearsed and mended until they do.
        """
        impulses, stretched = np.array([np.zeros(6), impulse]), np.zeros(len(self._shortest))
        last, gain = math.inf, 1.0
        for _ in range(_ROUNDS):
            first, second = (self._burst(part, 0.5 * self._period, stretched) for part in impulses)
            if first is None or second is None:
                break
            miss, mending = self._rehearse((first, second), impulse)
            if miss < self._least_miss:
                self._least_miss, self._nearest = miss, {0: first, self._steps // 2: second}
            if miss < _SETTLED:
                break
            # Where whole corrections overshoot, smaller ones settle.
            last, gain = miss, gain if miss < last else max(0.5 * gain, 0.25)
            impulses += gain * mending
        return self._nearest if self._least_miss < _TOLERABLE else {}

    def _rehearse(self, bursts: tuple[Array, Array], impulse: Array) -> tuple[float, Array]:
        rows, mending = (self._helms, self._array.stack, Body.rows(2)), np.empty((2, 6))
        return rehearse(*rows, self._wrenches, np.array(bursts), impulse, mending, self._steps // 2), mending

    def _load(self, wrench: Array) -> float:
        """The share of the thrusters that a force and torque take, at most."""
        helm = self._helms[0]
        return load(helm.slide, vec(wrench[:3])) + load(helm.turn, vec(wrench[3:]))
