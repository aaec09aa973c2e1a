"""The least-propellant way to a point at a set time, as a linear program that HiGHS solves.

Time is cut into spans, and each thruster's impulse in each span is an unknown, bounded by its thrust. Their
torques cancel. The rules are not convex, so wherever a solution breaks one it gains a linear bound there, and
the program is solved again.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from sim3d.compiled import Array
from sim3d.controllers.navigation.coasting import Coasting
from sim3d.controllers.rules import Zones

_SPANS, _MAX_ROUNDS = 60, 16
_MARGIN, _KEPT = 1.08, 1.02
"""Multiples of the sphere's radius: what a bound asks for, and what counts as enough."""
_SPEED_SHARE = 0.9
_SETTLED = 0.02
"""Meters, within which the linear model must agree with the true curve."""
_MISS_PRICES = np.repeat([0.3, 5.0], 3)
"""m/s for each meter and each m/s by which a correction ends off the goal."""
_DRIFT_SAMPLES = 1500


class Burns(NamedTuple):
    """Kicks (n x 3, world frame, m/s) with the middle and the length of each one's span (s from now)."""

    times: Array
    spans: Array
    kicks: Array


class Limits(NamedTuple):
    """What a transfer must keep to. `horizon` is that of passive safety (s), or 0."""

    zones: Zones
    keeps_out: bool
    horizon: float


class Program:
    """One transfer to rest at `goal` in `seconds`. `thrusters` (n x 6) holds each one's full acceleration in
    the world frame, and its torque. Spans are whole `period`s. Places are those of `coasting`."""

    def __init__(
        self, coasting: Coasting, goal: Array, seconds: float, thrusters: Array, period: float
    ) -> None:
        self._coasting, self._goal = coasting, np.append(goal, np.zeros(3))
        # Most burns come at the two ends, so the spans are shortest there.
        orbits = seconds / coasting.frame.orbit.period if coasting.frame else 0.0
        shares = 0.5 - 0.5 * np.cos(np.linspace(0.0, math.pi, _SPANS + min(int(20 * orbits), 200) + 1))
        edges = np.unique(np.round(shares * max(1, math.floor(seconds / period + 1e-6)))) * period
        self._spans, self._times = (
            np.diff(edges),
            np.append(0.5 * (edges[1:] + edges[:-1]), max(seconds, edges[-1])),
        )
        self._transitions = coasting.transitions(self._times)
        self._backward = np.linalg.inv(self._transitions[:-1])[:, :, 3:]
        self._strengths = np.linalg.norm(thrusters[:, :3], axis=1)
        self._columns = (thrusters / self._strengths[:, None]).T
        self._columns[3:] /= np.abs(self._columns[3:]).max() or 1.0
        self.broken: str | None = None
        """The rule that could not be kept, if that is why there is no solution."""

    def solve(self, share: float, limits: Limits | None, must_arrive: bool) -> Burns | None:
        """With up to `share` of each thruster. Unless it `must_arrive`, it comes as near as is worth
        while."""
        kicks = np.zeros((len(self._spans), 3))
        states = self._coasting.path(self._times)
        arrival = self._effect(self._transitions[-1], len(kicks))
        bounds: dict[tuple[str, int, int], tuple[Array, float]] = {}
        for _ in range(_MAX_ROUNDS):
            coasted = states[-1] - arrival @ kicks.ravel()
            solved = self._solved(share, arrival, self._goal - coasted, list(bounds.values()), must_arrive)
            if solved is None:
                return None
            kicks, states = solved, self._coasting.path(self._times, np.vstack([solved, np.zeros(3)]))
            self.broken = self._add_bounds(limits, kicks, states, bounds) if limits else None
            if (
                self.broken is None
                and math.dist(states[-1, :3], (coasted + arrival @ kicks.ravel())[:3]) < _SETTLED
            ):
                break
        return None if self.broken else Burns(self._times[:-1], self._spans, kicks)

    def _effect(self, transition: Array, count: int) -> Array:
        """Of all the kicks on a later state (6 x 3n), when only the first `count` are given."""
        effect = (transition @ self._backward).transpose(1, 0, 2)
        effect[:, count:] = 0.0
        return np.array(effect.reshape(6, -1))

    def _solved(
        self,
        share: float,
        arrival: Array,
        wanted: Array,
        bounds: list[tuple[Array, float]],
        must_arrive: bool,
    ) -> Array | None:
        """The unknowns are the kicks, the thrusters' parts in them, and the misses either way."""
        count, thrusters = len(self._spans), len(self._strengths)
        each = sparse.identity(count)
        equations = sparse.bmat(
            [
                [sparse.kron(each, -np.eye(6, 3)), sparse.kron(each, self._columns), None],
                [sparse.csr_matrix(arrival), None, sparse.csr_matrix(np.hstack([np.eye(6), -np.eye(6)]))],
            ]
        )
        most = np.concatenate(
            [
                np.full(3 * count, math.inf),
                share * np.outer(self._spans, self._strengths).ravel(),
                np.full(12, 0.0 if must_arrive else math.inf),
            ]
        )
        least = np.where(np.arange(len(most)) < 3 * count, -math.inf, 0.0)
        prices = np.concatenate([np.zeros(3 * count), np.ones(count * thrusters), _MISS_PRICES, _MISS_PRICES])
        rows = floors = None
        if bounds:
            rows = sparse.hstack(
                [
                    -np.array([row for row, _ in bounds]),
                    sparse.csr_matrix((len(bounds), len(most) - 3 * count)),
                ]
            )
            floors = -np.array([floor for _, floor in bounds])
        result = linprog(
            prices, rows, floors, equations, np.append(np.zeros(6 * count), wanted), np.c_[least, most]
        )
        return np.array(result.x[: 3 * count].reshape(-1, 3)) if result.success else None

    def _add_bounds(
        self,
        limits: Limits,
        kicks: Array,
        states: Array,
        bounds: dict[tuple[str, int, int], tuple[Array, float]],
    ) -> str | None:
        """Bound the solution wherever it is near to breaking a rule. Returns one that it does break."""
        zones, broken = limits.zones, None
        distances = np.linalg.norm(states[:, :3], axis=1)
        radius = min(
            _MARGIN * zones.clear_radius, math.hypot(*self._goal), math.hypot(*self._coasting.state[:3])
        )

        def bound(
            key: tuple[str, int, int], way: Array, transition: Array, value: Array, floor: float
        ) -> None:
            """Keep `way` times a state, which is now `value`, above `floor`."""
            row = way @ self._effect(transition, key[1] + 1)
            bounds[key] = row, float(floor - way @ value + row @ kicks.ravel())

        if limits.keeps_out:
            steps = np.linalg.norm(np.diff(states[:, :3], axis=0), axis=1)
            # The path between two times is a chord, which dips nearer than its ends.
            needed = np.hypot(radius, 0.5 * np.minimum(np.maximum(steps, np.roll(steps, 1)), radius))
            needed = np.minimum(
                needed,
                np.maximum(
                    radius,
                    np.minimum(
                        *(
                            distances[k] + np.linalg.norm(states[:-1, :3] - states[k, :3], axis=1)
                            for k in (0, -1)
                        )
                    ),
                ),
            )
            if (distances[:-1] < needed * _KEPT / _MARGIN).any():
                broken = "keep_out"
            aside = _way_round(states[distances.argmin()])
            for k in np.flatnonzero(distances[:-1] < 2.0 * radius).tolist():
                way = states[k, :3] + aside * math.sqrt(max(0.0, (0.9 * radius) ** 2 - distances[k] ** 2))
                bound(
                    ("keep_out", k, 0),
                    np.append(way / math.hypot(*way), np.zeros(3)),
                    self._transitions[k],
                    states[k],
                    0.999 * needed[k],
                )
        for k in range(len(kicks)):
            allowed, way = zones.speed_at(distances[k : k + 2].min()), states[k, :3] / distances[k]
            if -way @ states[k, 3:] > 0.5 * allowed:
                broken = "speed_limit" if -way @ states[k, 3:] > 0.97 * allowed else broken
                bound(
                    ("speed_limit", k, 0),
                    np.append(np.zeros(3), way),
                    self._transitions[k],
                    states[k],
                    -_SPEED_SHARE * allowed,
                )
        if limits.horizon:
            times = self._times[-1] + np.linspace(0.0, limits.horizon, _DRIFT_SAMPLES)[1:]
            times = np.append(self._times, times)
            transitions = None
            for k in np.flatnonzero(kicks.any(axis=1)).tolist():
                if self._coasting.later(times[k], states[k]).miss(limits.horizon) >= radius * _KEPT / _MARGIN:
                    continue
                broken, given = "passive_safety", np.zeros((len(times), 3))
                given[: k + 1] = kicks[: k + 1]
                drift = self._coasting.path(times, given)
                transitions = self._coasting.transitions(times) if transitions is None else transitions
                j = k + int(np.linalg.norm(drift[k:, :3], axis=1).argmin())
                way = np.append(_way_round(drift[j]), np.zeros(3))
                for near in range(max(k - 2, 0), min(k + 3, len(kicks), j)):
                    given = np.zeros((len(times), 3))
                    given[: near + 1] = kicks[: near + 1]
                    bound(
                        ("passive_safety", near, j),
                        way,
                        transitions[j],
                        self._coasting.path(times[: j + 1], given[: j + 1])[j],
                        radius,
                    )
        return broken


def _way_round(state: Array) -> Array:
    """The side on which a ship in this state passes the origin, as a unit vector."""
    heading = state[3:] / (math.hypot(*state[3:]) + 1e-30)
    place = state[:3] + 1e-3 * np.array([0.1, 0.3, -1.0])
    aside = place - heading * (place @ heading)
    return np.array(aside / math.hypot(*aside))
