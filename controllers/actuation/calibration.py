"""Learning the force and torque that each thruster really gives, where its scatter would upset the ship.

What the ship feels in a step is linear in those. Least squares over the steps so far finds them, and leaves
at their nominal values the mixes of thrusters that have not yet been seen.
"""

import math

import numpy as np

from sim3d.binding import bound
from sim3d.compiled import Array, Rows, kernel
from sim3d.controllers.allocation.allocator import Thrusters, new_columns
from sim3d.controllers.array.thruster_array import ThrusterArray
from sim3d.controllers.navigation.model import wrenches
from sim3d.spatial import ZERO, vec

_UPSETTING_SPEED, _UPSETTING_RATE = 3e-4, math.radians(0.01)
"""m/s and rad/s, from the scatter in one firing. Less is left for the next firing to put right."""
_WORTH_USING = 5e-4
"""A change in what is learned, as a share of the thrust, that is worth the pilot's planning again."""
_LEAST_DOUBT = 1e-7
"""Of the evidence on all thrusters, how little on a mix of them counts as none."""
_SCATTER = 0.02
"""What is expected of a thruster, to weigh against the sensors' noise."""
_SURPRISE = 0.25
"""A step that misses by this share of its thrust had a fault or a bump in it, and is left out."""
_MOST_LOSS, _MOST_SHIFT = 0.15, 0.01
"""The evidence is dropped if a thrust changes by the first share, or the center by the second of an arm."""


def is_upset_by_scatter(array: ThrusterArray) -> bool:
    """Whether the scatter that the model states, in one firing of one thruster, is too much to dock with."""
    specs = (thruster.spec for thruster in array)
    scatter = max((max(s.thrust_scatter, math.radians(s.alignment_scatter_deg)) for s in specs), default=0.0)
    if scatter == 0.0:
        return False
    units, body = array.estimate.units, array.stack[0]
    impulses = scatter * units["available"] * np.maximum(units["min_on_time"], array.dt) * ~units["main"]
    kicks = wrenches(units["position"] - body.center, units["direction"]) * impulses[:, None]
    rates = np.linalg.norm(kicks[:, 3:] @ body.inverse_inertia, axis=1)
    return bool(impulses.max() / body.mass > _UPSETTING_SPEED or rates.max() > _UPSETTING_RATE)


class Calibration:
    """Holds for as long as `fits`."""

    def __init__(self, array: ThrusterArray) -> None:
        self._array, self._units, self._stack = array, array.estimate.units, array.stack
        self._thrusts, self._center = self._units["available"].copy(), array.stack["center"][0].copy()
        arms = self._units["position"] - self._center
        self._arm = float(np.linalg.norm(arms, axis=1).max()) or 1.0
        self._nominal = wrenches(arms, self._units["direction"]) * self._thrusts[:, None]
        self._squares, self._products = np.zeros((len(array), len(array))), np.zeros((len(array), 6))
        self._errors = np.zeros_like(self._nominal)
        rows = self._nominal, self._thrusts, self._squares, self._products, np.zeros(6)
        self.take_step = bound(_add, array.estimate, array.stack, *rows)
        """Add the last step to the evidence."""

    def fits(self) -> bool:
        """Whether the ship is still as it was when the evidence began."""
        array = self._array
        return bool(
            array.estimate.units is self._units
            and array.stack is self._stack
            and (np.abs(self._units["available"] - self._thrusts) <= _MOST_LOSS * self._thrusts).all()
            and math.dist(array.stack["center"][0], self._center) < _MOST_SHIFT * self._arm
        )

    def update(self) -> bool:
        """Work out the errors anew. Returns whether they have changed enough to matter."""
        if (evidence := self._squares.trace()) == 0.0:
            return False
        errors, typical = np.empty_like(self._errors), _SCATTER * self._thrusts.max()
        for part, noise in zip((slice(0, 3), slice(3, 6)), self._noise(), strict=True):
            doubt = _LEAST_DOUBT * evidence + (noise / typical) ** 2
            errors[:, part] = np.linalg.solve(
                self._squares + doubt * np.eye(len(errors)), self._products[:, part]
            )
        change = np.abs(errors - self._errors) / np.repeat([1.0, self._arm], 3)
        if changed := bool(change.max() > _WORTH_USING * self._thrusts.max()):
            self._errors = errors
        return changed

    def _noise(self) -> tuple[float, float]:
        """The deviations (N) of one step's felt force, and of its torque over the arm."""
        belief, body = self._array.belief, self._stack[0]
        if belief is None:
            return 0.0, 0.0
        monitor = belief.watch.monitors[0]
        linear, angular = np.sqrt(monitor.noise[[0, 3]] * [monitor.steps_in_frame, monitor.steps_in_frame**2])
        return linear * body.mass, angular * body.inertia.diagonal().max() / self._arm

    def thrusters(self) -> Thrusters:
        """The array's thrusters, as they have been found to be."""
        believed = self._array.estimate
        units, states = believed.units.copy(), believed.states.copy()
        works = self._thrusts > 0.0
        force, torque = np.split((self._nominal + self._errors)[works], 2, axis=1)
        # A push has no torque about its own line. The torque is the better measured, unless it is small.
        squares = (torque**2).sum(axis=1) + (0.1 * self._arm * self._thrusts[works]) ** 2
        force = force - torque * ((force * torque).sum(axis=1) / squares)[:, None]
        thrusts = np.linalg.norm(force, axis=1)
        units["direction"][works] = force / thrusts[:, None]
        units["position"][works] = self._stack["center"] + np.cross(force, torque) / thrusts[:, None] ** 2
        units["available"][works] = thrusts
        units["draw_per_newton"][works] = units["draw"][works] / thrusts
        return Thrusters(units, believed.firing, states, new_columns(units, states))


@kernel
def _add(
    ship: Thrusters,
    stacks: Rows,
    nominal: Array,
    thrusts: Array,
    squares: Array,
    products: Array,
    misses: Array,
) -> None:
    firing, state, body = ship.firing, ship.states[0], stacks[0]
    total = power = square = 0.0
    for i in range(len(firing)):
        total, power = total + firing[i].duty * thrusts[i], power + firing[i].duty * ship.units[i].draw
    # Over the power limit, the thrusters were all weakened.
    if vec(body.force) == ZERO or power > state.power_limit:
        return
    for k in range(6):
        miss = body.force[k] if k < 3 else body.torque[k - 3]
        for i in range(len(firing)):
            miss -= firing[i].duty * nominal[i, k]
        misses[k] = miss
        square += miss * miss * (k < 3)
    if square > (_SURPRISE * total) ** 2:
        return
    for i in range(len(firing)):
        if firing[i].duty > 0.0:
            for k in range(6):
                products[i, k] += firing[i].duty * misses[k]
            for j in range(len(firing)):
                squares[i, j] += firing[i].duty * firing[j].duty
