"""Exact motion from pulses that are so coarse, and so long, that canceling them shakes the ship.

Pulses of unequal length that outlast a step displace the ship even though their impulses cancel. Centering
each pulse in its burst removes most of that. A period has two bursts, and the coast between takes back the
rest.
"""

import itertools
import math

import numpy as np
from numpy.typing import NDArray

from sim3d.binding import bound
from sim3d.compiled import Array, Rows, kernel
from sim3d.controllers.actuation.minimum_impulse import FULL_THRUST, REDUCTIONS, SOON_UNDONE, compensate
from sim3d.controllers.actuation.prediction import predict_miss
from sim3d.controllers.allocation.allocator import Thrusters, use_only
from sim3d.controllers.array.thruster_array import ThrusterArray
from sim3d.controllers.guidance.limits import utilization
from sim3d.spatial import vec

_ROUNDS = 24
"""Of predicting and correcting the bursts."""
_FREE_ROUNDS = 4
"""After these the pulses keep their starts, so that the last corrections are smooth."""
_SETTLED, _TOLERABLE, _LAST_RESORT = 0.2, 2.0, 100.0
"""Misses, as `predict_miss` measures them."""
_HURRIED = 1.0
"""A ship that asks for this many m/s in a period is not docking, and any fair plan will do."""
_LONG_SHARES = (0.0, 0.25, 0.6)
"""Of the longest pulse of a burn, what counts as long too. They are tried in turn."""
_ENOUGH = 0.5
"""The least share of a burn that its long pulses must give."""
_FORCE_ONLY = np.repeat([1.0, 0.0], 3)
_COPLANAR = 1e-6
"""Torque about an axis that is under this share of the greatest counts as none."""

Bursts = dict[int, Array]
"""The on-times to command in some steps of a period."""


class TwoBursts:
    """Fires one impulse in each period of `steps` steps."""

    def __init__(
        self, array: ThrusterArray, believed: Thrusters, limit_rows: Rows, wrenches: Array, steps: int
    ) -> None:
        """`wrenches` has each thruster's full force and torque about the center of mass."""
        self._array, self._limit_rows, self._wrenches, self._steps = array, limit_rows, wrenches, steps
        self._period, self._shortest = steps * array.dt, array.configuration.min_on_times
        self._times = np.zeros((2, len(array)))
        self._solver = believed.scratch()
        self._compensate = bound(_compensate, self._solver, array.stack, self._times, then=(np.zeros(6), 0.0))
        self._bursts: Bursts = {}
        self.is_exact = False
        """Whether the last plan gives all that was asked, and next to nothing else."""

    def plan(self, wrench: Array, insist: bool = False) -> bool:
        """Work out pulses whose mean over the period is this force and torque, or a share of it.
        Returns False, and plans nothing, if even a small share needs a longer period. With `insist`
        there is no longer one to be had, and any fair plan will do."""
        self._least_miss, self._nearest = _LAST_RESORT, Bursts()
        impulse = wrench * self._period
        self._bursts = self._exact(impulse)
        self.is_exact = self._is_settled(self._bursts)
        hurried = math.hypot(*impulse[:3]) > _HURRIED * self._array.stack[0].mass
        if hurried and not self.is_exact:
            self._bursts = self._split(wrench) or self._bursts
        if self._bursts:
            return True
        insist, saturated = insist or hurried, self._utilization(wrench) > FULL_THRUST
        if not (insist or saturated):
            return False
        rounded, is_calm = self._rounded(wrench)
        bursts = rounded if is_calm else self._exact(REDUCTIONS[0] * impulse)
        # Braking is planned with half the thrust, so a shaky plan is safer than one with less.
        bursts = bursts or (rounded if saturated and not hurried else {})
        for reduction in REDUCTIONS[1:]:
            bursts = bursts or self._exact(reduction * impulse)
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
        if self._utilization((wanted - rounded) @ self._wrenches / self._period) >= SOON_UNDONE:
            return {}, False
        single, impulse = (rounded, np.zeros_like(rounded)), share * wrench * self._period
        return {0: rounded}, self._predict(single, impulse, np.zeros_like(self._times))[0] < _TOLERABLE

    def _split(self, wrench: Array) -> Bursts:
        """A hard burn in two parts: its long pulses, and the rest by the other thrusters if they can.

        In one plan, a short pulse's torque is canceled by the end of a long one, and the ship turns between
        the two. Where the rest cannot be given it waits, since braking cannot.
        """
        force, allocate = wrench[:3], self._array.allocate
        together, share = allocate(force, np.zeros(3))
        # The cheapest mix leans one axis's thrusters on another's. Each axis by itself is better balanced.
        apart = sum(
            (allocate(part, np.zeros(3))[0] for part in np.diag(share * force)), np.zeros_like(together)
        )
        impulse = share * self._period * wrench
        for throttles, long_share in itertools.product((apart, together), _LONG_SHARES):
            on_times = self._evened(throttles * self._period, long_share)
            single, given = (on_times, np.zeros_like(on_times)), on_times @ self._wrenches
            starts = np.floor(0.5 * (self._period - np.array(single)) / self._array.dt)
            is_enough = given[:3] @ impulse[:3] > _ENOUGH * (impulse[:3] @ impulse[:3])
            if is_enough and self._predict(single, given * _FORCE_ONLY, starts)[0] < _TOLERABLE:
                bursts = self._exact_without(on_times > 0.0, impulse - given)
                for step, pulses in _schedule(single, starts).items():
                    bursts[step] = pulses + bursts.get(step, 0.0)
                return bursts
        return {}

    def _exact_without(self, is_busy: NDArray[np.bool_], impulse: Array) -> Bursts:
        """Settled bursts that leave some thrusters alone, if there are any."""
        self._least_miss, self._nearest = _LAST_RESORT, Bursts()
        use_only(self._solver, ~is_busy)
        bursts = self._exact(impulse)
        use_only(self._solver, np.ones_like(is_busy))
        return bursts if self._is_settled(bursts) else {}

    def _is_settled(self, bursts: Bursts) -> bool:
        return bool(bursts) and (bursts is not self._nearest or self._least_miss < _SETTLED)

    def _evened(self, on_times: Array, share: float) -> Array:
        """The pulses that last this share of the longest, changed as little as leaves no torque."""
        is_long = on_times >= np.maximum(self._shortest, share * on_times.max())
        on_times, torques = on_times * is_long, self._wrenches[is_long, 3:]
        on_times[is_long] -= np.linalg.lstsq(torques.T, on_times[is_long] @ torques, rcond=_COPLANAR)[0]
        on_times = np.minimum(on_times / max(1.0, on_times.max() / self._period), self._period)
        return np.where(on_times >= self._shortest, on_times, 0.0)

    def _burst(self, impulse: Array, limit: float) -> Array | None:
        """On-times of at most `limit` that give the impulse exactly. Thrusters that earlier bursts of the
        same plan had to stretch are fired again, so that corrections change the plan smoothly."""
        return np.minimum(self._times[0], limit) if self._compensate(impulse, limit) else None

    def _exact(self, impulse: Array) -> Bursts:
        """Bursts that move the ship just as `impulse` would, spread over the period, if there are any.

        A burst turns the ship, and its thrust with it, so they are predicted and corrected until they do.
        """
        # Pulses that all end within one step displace nothing, so those are tried first. Next is one burst
        # in the middle of the period.
        self._times[1] = 0.0
        if (on_times := self._burst(impulse, self._array.dt)) is not None:
            return {0: on_times}
        self._times[1] = 0.0
        if (on_times := self._burst(impulse, 0.5 * self._period)) is not None:
            single = on_times, np.zeros_like(on_times)
            starts = np.floor(0.5 * (self._period - np.array(single)) / self._array.dt)
            if self._predict(single, impulse, starts)[0] < _SETTLED:
                return _schedule(single, starts)
        self._times[1], halves = 0.0, np.array([[0.0], [self._steps // 2]])
        impulses, last, gain, delays = (
            np.outer((0.5, 0.5), impulse),
            math.inf,
            1.0,
            np.zeros_like(self._times),
        )
        for round_ in range(_ROUNDS):
            first, second = (self._burst(part, 0.5 * self._period) for part in impulses)
            if first is None or second is None:
                break
            spare = (0.5 * self._period - np.array([first, second])) / self._array.dt
            delays = np.floor(np.minimum(delays, spare) if round_ >= _FREE_ROUNDS else 0.5 * spare)
            miss, correction = self._predict((first, second), impulse, delays + halves)
            if miss < self._least_miss:
                self._least_miss, self._nearest = miss, _schedule((first, second), delays + halves)
            if miss < _SETTLED:
                break
            # Where whole corrections overshoot, smaller ones settle.
            last, gain = miss, gain if miss < last else max(0.5 * gain, 0.25)
            impulses += gain * correction
        return self._nearest if self._least_miss < _TOLERABLE else {}

    def _predict(self, bursts: tuple[Array, Array], impulse: Array, starts: Array) -> tuple[float, Array]:
        copies, correction = self._array.stack.repeat(2), np.empty((2, 6))
        plan = self._wrenches, np.array(bursts), starts, self._steps // 2
        return predict_miss(self._limit_rows, copies, plan, impulse, correction), correction

    def _utilization(self, wrench: Array) -> float:
        """The share of the thrusters that a force and torque take, at most."""
        slide, turn = self._limit_rows[0].translation, self._limit_rows[0].rotation
        return utilization(slide, vec(wrench[:3])) + utilization(turn, vec(wrench[3:]))


def _schedule(bursts: tuple[Array, Array], starts: Array) -> Bursts:
    on_times = np.array(bursts)
    return {
        int(step): (on_times * (starts == step)).sum(axis=0) for step in np.unique(starts[on_times > 0.0])
    }


@kernel
def _compensate(thrusters: Thrusters, stacks: Rows, times: Array, impulse: Array, limit: float) -> bool:
    return compensate(thrusters, vec(stacks[0].center), (vec(impulse), vec(impulse[3:])), limit, times)
