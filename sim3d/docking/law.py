"""The law that ties a mechanism's head to its ship, in each of six axes:

    load = -clamp(spring(deflection) + damper(rate), force_limit) - stop(deflection, rate)

Springs and dampers are curves through points, whether they come from a number, a table or a user's function.
"""

import math
from collections.abc import Callable, Iterable
from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from sim3d.compiled import Array, Floats6, Record, Rows, inline_rule, rule
from sim3d.errors import vector
from sim3d.model.port_settings import MAX_TABLE_ROWS, Table

LawFunction: TypeAlias = Callable[[Array, Array], ArrayLike]
Curves: TypeAlias = Annotated[Array, np.dtype((np.float64, (6, 2 * MAX_TABLE_ROWS + 1, 2)))]
Counts: TypeAlias = Annotated[Rows, np.dtype((np.int64, 6))]

_RESOLVED = 0.25
"""(frequency x step)^2. Of a spring that is stiffer than this, the excess is taken at the step's end."""
_MAX_ROUNDS = 60


class Law(Record):
    """Axes are x, y, z, roll, pitch and yaw in the port's frame: m, rad, N and N m."""

    spring_points: Counts
    damper_points: Counts
    force_limit: Floats6
    travel: Floats6
    stop_stiffness: Floats6
    stop_damping: Floats6
    usual_rate: Floats6  # that of a firm arrival
    springs: Curves
    dampers: Curves


def set_curve(curves: Array, counts: Rows, axis: int, table: Iterable[tuple[float, float]]) -> None:
    """Write a curve that passes through these points, in rising order."""
    points = list(table)
    curves[axis, : len(points)], counts[axis] = points, len(points)


def both_ways(table: Table) -> list[tuple[float, float]]:
    """A table's points, with zero. One that lies all on one side of zero is mirrored to the other."""
    points = {0.0: 0.0, **dict(table)}
    if table[0][0] >= 0 or table[-1][0] <= 0:
        points |= {-at: -force for at, force in table if at}
    return sorted(points.items())


def follow_function(
    law: Law, function: LawFunction, name: str, deflection: Array, rate: Array, dt: float
) -> None:
    """Make the curves those of a user's function, around the present deflection and rate."""

    def resistance(at: Array, moving: Array) -> Array:
        return -vector(f"The loads that the law of {name} returns", function(at.copy(), moving.copy()), 6)

    def changed(values: Array, axis: int, value: float) -> Array:
        values = values.copy()
        values[axis] = value
        return values

    now = resistance(deflection, rate)
    for axis, (at, moving, usual) in enumerate(zip(deflection, rate, law.usual_rate, strict=True)):
        fast = max(usual, 2 * abs(moving))
        rates = sorted({-fast, 0.0, fast, moving})
        forces = [resistance(deflection, changed(rate, axis, one))[axis] for one in rates]
        still = forces[rates.index(0.0)]
        # The solver needs a damper whose force never falls as its rate rises.
        rising = np.maximum.accumulate(forces) - still
        set_curve(law.dampers, law.damper_points, axis, zip(rates, rising, strict=True))
        ahead = at + math.copysign(fast * dt, moving)
        gain = resistance(changed(deflection, axis, ahead), rate)[axis] - now[axis]
        set_curve(law.springs, law.spring_points, axis, sorted([(at, still), (ahead, still + gain)]))


@inline_rule
def _on_curve(curves: Array, axis: int, count: int, at: float) -> tuple[float, float]:
    """A curve's value and slope. It goes straight on beyond its ends."""
    i = 1
    while i < count - 1 and at > curves[axis, i, 0]:
        i += 1
    slope = (curves[axis, i, 1] - curves[axis, i - 1, 1]) / (curves[axis, i, 0] - curves[axis, i - 1, 0])
    nearer = i if at > 0.5 * (curves[axis, i, 0] + curves[axis, i - 1, 0]) else i - 1
    return curves[axis, nearer, 1] + slope * (at - curves[axis, nearer, 0]), slope


@rule
def spring(law: Law, axis: int, deflection: float) -> tuple[float, float]:
    """The spring's resistance and stiffness."""
    return _on_curve(law.springs, axis, law.spring_points[axis], deflection)


@rule
def damper(law: Law, axis: int, rate: float) -> tuple[float, float]:
    """The damper's resistance and damping."""
    return _on_curve(law.dampers, axis, law.damper_points[axis], rate)


@rule
def solve_axis(
    law: Law,
    axis: int,
    deflection: float,
    free_rate: float,
    give: float,
    dt: float,
    brake: float,
    lock: float,
) -> float:
    """The load of one axis, by backward Euler: it is the law's at the rate `free_rate + give * load`.

    Springs act at the present deflection, which unlike backward Euler takes no energy from them. `brake` is
    damping on top of the law's own, and `lock` a load on top of it.
    """
    held, stiffness = spring(law, axis, deflection)
    limit, resolved = law.force_limit[axis], _RESOLVED / give
    excess = brake + max(0.0, stiffness * dt - resolved)
    depth, side = abs(deflection) - law.travel[axis], math.copysign(1.0, deflection)
    stop_damping = law.stop_damping[axis] + max(0.0, law.stop_stiffness[axis] * dt - resolved)
    rate, low, high, load = free_rate, -math.inf, math.inf, 0.0
    for round_ in range(_MAX_ROUNDS):
        resistance, slope = damper(law, axis, rate)
        resistance, slope = held - lock + resistance + excess * rate, slope + excess
        if abs(resistance) > limit:
            resistance, slope = math.copysign(limit, resistance), 0.0
        push = law.stop_stiffness[axis] * depth + stop_damping * side * rate
        if depth > 0.0 and push > 0.0:
            resistance, slope = resistance + side * push, slope + stop_damping
        miss = rate - free_rate + give * resistance
        change = -miss / (1.0 + give * slope)
        load = -(resistance + slope * change)
        if abs(miss) <= 1e-10 * (abs(free_rate) + abs(give * resistance)):
            break
        # Newton's method, kept within a bracket since the curves have corners.
        low, high = (max(low, rate - miss), rate) if miss > 0.0 else (rate, min(high, rate - miss))
        rate = rate + change if low <= rate + change <= high and round_ % 3 != 2 else 0.5 * (low + high)
    return load


@rule
def quickness(
    law: Law, axis: int, deflection: float, ahead: float, mobility: float, stop: float
) -> tuple[float, float]:
    """How quickly (1/s) the spring and the damper act on an inverse mass, between two deflections.

    `stop` is the share of the stop's own quickness that counts.
    """
    stiffness = max(abs(spring(law, axis, deflection)[1]), abs(spring(law, axis, ahead)[1]))
    usual = law.usual_rate[axis]
    resistance = max(damper(law, axis, usual)[0], -damper(law, axis, -usual)[0])
    damping = min(law.force_limit[axis], resistance) / usual
    if max(abs(deflection), abs(ahead)) > law.travel[axis]:
        stiffness += law.stop_stiffness[axis] * stop**2
        damping += law.stop_damping[axis] * stop
    return math.sqrt(stiffness * mobility), damping * mobility
