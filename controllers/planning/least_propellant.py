"""The least-propellant way to a point at a set time, as a linear program that HiGHS solves.

Time is cut into spans, and each thruster's impulse in each span is an unknown, bounded by its thrust. Their
torques cancel. The dynamics are linear about the target's path, and are corrected by flying each solution.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from sim3d.compiled import Array
from sim3d.controllers.navigation.coasting import Coasting
from sim3d.controllers.planning.bystanders import Bystanders
from sim3d.controllers.planning.sides import Side, passing, staying
from sim3d.controllers.planning.transfer_bounds import Bounds, Limits, effect_of_kicks

_SPANS, _MAX_ROUNDS = 60, 24
_SETTLED = 0.02
"""Meters, within which the linear model must agree with the true curve."""
_UNCHANGED = 1e-7
"""m/s. Bounds that move no kick by more than this will never mend the solution."""
_MISS_PRICES = np.repeat([0.3, 5.0], 3)
"""m/s for each meter and each m/s by which a correction ends off the goal."""


class Burns(NamedTuple):
    """Kicks (n x 3, world frame, m/s) with the middle and the length of each one's span (s from now)."""

    times: Array
    spans: Array
    kicks: Array
    sides: list[Side]
    """Of the sphere, that its drifts keep to."""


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
        self._backward: Array = np.linalg.inv(self._transitions[:-1])[:, :, 3:].astype(float)
        self._strengths = np.linalg.norm(thrusters[:, :3], axis=1)
        self._columns = (thrusters / self._strengths[:, None]).T
        self._columns[3:] /= np.abs(self._columns[3:]).max() or 1.0
        self.broken: str | None = None
        """Why there is no solution, unless it is that the thrusters are too weak."""

    def solve(
        self, share: float, limits: Limits | None, others: Bystanders, earlier: list[Side] | None
    ) -> Burns | None:
        """With up to `share` of each thruster. A correction has the sides of the `earlier` plan, and comes
        only as near as is worth while."""
        must_arrive, goal, frame = earlier is None, self._goal[:3], self._coasting.frame
        if not (limits or others):
            return self._iterate(share, None, must_arrive)

        def on(sides: list[Side]) -> Burns | None:
            bounds = Bounds(self._coasting, limits, others, goal, self._times, self._backward, sides)
            burns = self._iterate(share, bounds, must_arrive)
            return burns and burns._replace(sides=sides)

        if not (limits and limits.horizon and frame):
            return on([])
        if earlier and len(earlier) > 1:
            return on(earlier)
        if burns := next(filter(None, map(on, staying(goal))), None):
            return burns
        helixes = passing(self._coasting.state, goal, self._times[-1], frame.orbit.mean_motion)
        return min(filter(None, map(on, helixes)), key=lambda each: np.abs(each.kicks).sum(), default=None)

    def _iterate(self, share: float, bounds: Bounds | None, must_arrive: bool) -> Burns | None:
        kicks, end = np.zeros((len(self._spans), 3)), self._coasting.path(self._times)[-1]
        arrival = effect_of_kicks(self._transitions[-1], self._backward, len(kicks))
        for _ in range(_MAX_ROUNDS):
            coasted, rows = end - arrival @ kicks.ravel(), list(bounds.rows.values()) if bounds else []
            solved = self._solved(share, arrival, self._goal - coasted, rows, must_arrive)
            if solved is None or (self.broken and rows and np.allclose(solved, kicks, atol=_UNCHANGED)):
                return None
            kicks, end = solved, self._coasting.path(self._times, np.vstack([solved, np.zeros(3)]))[-1]
            self.broken = bounds.tighten(kicks) if bounds else None
            if self.broken is None and math.dist(end[:3], (coasted + arrival @ kicks.ravel())[:3]) < _SETTLED:
                break
        return None if self.broken else Burns(self._times[:-1], self._spans, kicks, [])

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
