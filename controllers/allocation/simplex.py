"""The linear program behind allocation, small enough to solve inside a compiled loop.

It finds the largest share s, up to 1, for which sum(column.entries * x) = base + s * request with each x from
0 to its `upper`, and then the cheapest such x. The method is the dual simplex with a long-step ratio test.
Every x is bounded on both sides, so any basis is a valid start and the last one is kept. It begins at s = 1.
A row that cannot be met gives an exact upper bound on s, and the search goes on from there.
Each answer is checked against the columns themselves, since tiny pivots can spoil the inverse.

Choices in the inner loops are written as arithmetic, since a processor cannot predict them.
"""

import math

import numpy as np

from sim3d.compiled import Rows, inline_rule
from sim3d.controllers.allocation.basis import (
    NO_ROW,
    NOTHING,
    ROWS,
    Basis,
    Column,
    Seven,
    clear,
    enter,
    inner,
    large_rule,
    plus,
    prices_of,
    rebuild,
    seven,
    size,
)

IMPOSSIBLE = -1.0
"""What `solve` returns when no share from 0 to 1 can be met."""

_UNSTABLE = -2.0
"""What `_search` returns when rounding errors have spoiled it."""

_FINE, _ROUGH = 1e-9, 1e-4
"""Tolerances: how far a value may pass its bound, relative to the sizes that went into it. The rough one
covers the rounding of a model file, which can leave a request just outside what the layout can give."""
_ROUGH_GAIN = 1.001
"""The rough tolerance is used only where it gives this many times the share."""
_ROUNDING = 1e-14
_LEAST_PIVOTS = (1e-9, 1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-2)
"""A nearly symmetric layout offers tiny pivots. If they spoil the answer, more are passed over."""
_MAX_ERROR_GROWTH = 1e4
"""Past this, the basis is inverted afresh."""
_MAX_MISS = 5e-7
"""How far the columns may miss their target, relative to the thrust spent."""
_MAX_CHECKS = 3


@inline_rule
def solve(columns: Rows, basis: Basis, base: Seven, request: Seven) -> float:
    """Set each column's `value`, and return the share of `request` that they give on top of `base`."""
    share, marginal = _solve_within(columns, basis, base, request, _FINE)
    if not marginal:
        return share
    clear(basis)
    rough, _ = _solve_within(columns, basis, base, request, _ROUGH)
    if rough > _ROUGH_GAIN * share:
        return rough
    return _solve_within(columns, basis, base, request, _FINE)[0]


@large_rule
def _solve_within(
    columns: Rows, basis: Basis, base: Seven, request: Seven, precision: float
) -> tuple[float, bool]:
    """Returns the share, and whether a slightly different layout might give far more."""
    for least_pivot in _LEAST_PIVOTS:
        share, marginal = _search(columns, basis, base, request, precision, max(least_pivot, precision))
        if share != _UNSTABLE:
            return share, marginal
        clear(basis)
    return IMPOSSIBLE, True


@inline_rule
def _search(
    columns: Rows, basis: Basis, base: Seven, request: Seven, precision: float, least_pivot: float
) -> tuple[float, bool]:
    share, marginal, request_size = 1.0, False, size(request)
    preferred, basis.blocking_row = basis.blocking_row, NO_ROW
    # `rest` is what the variables at their upper bounds leave of `base`, and `magnitude` sums its terms.
    rest, magnitude, checks, must_start = base, 0.0, 0, True
    for _ in range(200 + len(columns)):
        if must_start:
            rest, magnitude = _start(columns, basis, base)
        target, scale = plus(rest, request, share), magnitude + share * request_size
        tolerance = precision * scale
        row, preferred = _worst_row(basis, target, tolerance, _ROUNDING * scale, preferred), NO_ROW
        if row == NO_ROW:
            given, spent = _set_values(columns, basis, target, tolerance)
            miss = size(plus(plus(base, request, share), given, -1.0))
            if miss <= max(_MAX_MISS, 10.0 * precision) * (spent + share * request_size):
                return share, marginal
            if checks == _MAX_CHECKS:
                break
            checks, must_start, basis.error_growth = checks + 1, True, 0.0
            continue

        row_size, value = basis.row_sizes[row], inner(seven(basis.inverse[row]), target)
        sign = math.copysign(1.0, value)
        bound = basis.uppers[row] * max(sign, 0.0)
        leaving = plus(NOTHING, seven(basis.inverse[row]), sign)
        count, reach = _list_candidates(columns, leaving, least_pivot * row_size)
        needed = abs(value - bound) - tolerance
        if reach < needed:
            room, rate = reach + bound - inner(leaving, rest), inner(leaving, request)
            noise = precision * magnitude + _ROUNDING * (magnitude * row_size + reach)
            if room < -noise or rate <= 0.0:
                return IMPOSSIBLE, True
            share = min(share, room / rate) if room > noise else 0.0
            marginal = rate < _ROUGH * row_size * request_size
            basis.blocking_row, needed = row, reach * (1.0 - _FINE)
        if count > 0:
            taken = _long_step(columns, count, needed, reach)
            rest, added = _exchange(columns, basis, row, sign, taken, rest)
            magnitude += added
        must_start = basis.error_growth > _MAX_ERROR_GROWTH
    return _UNSTABLE, True


@inline_rule
def _start(columns: Rows, basis: Basis, base: Seven) -> tuple[Seven, float]:
    """Put each variable outside the basis at its cheaper bound. Returns `rest` and `magnitude`."""
    if not 0.0 < basis.error_growth < _MAX_ERROR_GROWTH:
        rebuild(columns, basis)
    prices = prices_of(columns, basis)
    for row in range(ROWS):
        basis.uppers[row] = 0.0
        if basis.members[row] > 0:
            member: Column = columns[basis.members[row] - 1]
            basis.uppers[row], member.upper = member.upper, 0.0  # so that the next loop passes it by
    magnitude = size(base)
    for j in range(len(columns)):
        column: Column = columns[j]
        column.reduced_cost = column.cost - inner(seven(column.entries), prices)
        column.side = math.copysign(column.upper > 0.0, column.reduced_cost)
        if column.side < 0.0:
            base = plus(base, seven(column.entries), -column.upper)
            magnitude += column.upper
    for row in range(ROWS):
        if basis.members[row] > 0:
            columns[basis.members[row] - 1].upper = basis.uppers[row]
    return base, magnitude


@inline_rule
def _worst_row(basis: Basis, target: Seven, tolerance: float, least: float, preferred: int) -> int:
    """The row whose variable is farthest out of bounds, or `preferred` if that is out at all."""
    worst, worst_score = NO_ROW, least
    for row in range(ROWS):
        value = inner(seven(basis.inverse[row]), target)
        score = (max(value - basis.uppers[row], -value) - tolerance) / basis.row_sizes[row]
        if row == preferred and score > least:
            return row
        worst += (row - worst) * (score > worst_score)
        worst_score = max(score, worst_score)
    return worst


@inline_rule
def _list_candidates(columns: Rows, leaving: Seven, least: float) -> tuple[int, float]:
    """List the variables that can bring a row back. Returns their number, and how far they can in all."""
    count, reach = np.uint64(0), 0.0
    for j in range(len(columns)):
        column: Column = columns[j]
        pivot = inner(seven(column.entries), leaving)
        helps = pivot * column.side > least
        column.pivot, columns[count].candidate = pivot, j
        count += np.uint64(helps)
    for k in range(count):
        column = columns[columns[k].candidate]
        columns[k].ratio = max(column.reduced_cost / column.pivot, 0.0)
        columns[k].weight = abs(column.pivot) * column.upper
        reach += columns[k].weight
    return np.int64(count), reach  # type: ignore[return-value]


@inline_rule
def _long_step(columns: Rows, count: int, needed: float, reach: float) -> tuple[int, int, int]:
    """Take candidates from the cheapest up until their weights reach `needed`, sorting from the nearer end.

    Returns the place in the list of the last one taken, and the range of those before it.
    """
    way = math.copysign(1.0, 0.5 * reach - needed)
    needed, place = min(needed, reach - needed), 0
    while True:
        best, least = place, columns[place].ratio * way
        for k in range(place + 1, count):
            ratio = columns[k].ratio * way
            best += (k - best) * (ratio < least)
            least = min(ratio, least)
        _swap(columns[place], columns[best])
        needed -= columns[place].weight
        if needed < 0.0 or place == count - 1:
            return (place, 0, place) if way > 0.0 else (place, place + 1, count)
        place += 1


@inline_rule
def _swap(a: Column, b: Column) -> None:
    a.candidate, b.candidate = b.candidate, a.candidate
    a.ratio, b.ratio = b.ratio, a.ratio
    a.weight, b.weight = b.weight, a.weight


@inline_rule
def _exchange(
    columns: Rows, basis: Basis, row: int, sign: float, taken: tuple[int, int, int], rest: Seven
) -> tuple[Seven, float]:
    """Send the candidates taken to their other bounds, and the last into the basis.

    Returns the new `rest`, and the size of the terms added to it.
    """
    place, first, end = taken
    step, magnitude = columns[place].ratio, 0.0
    for j in range(len(columns)):
        columns[j].reduced_cost -= step * columns[j].pivot
    for k in range(first, end):
        passed: Column = columns[columns[k].candidate]
        rest = plus(rest, seven(passed.entries), -passed.side * passed.upper)
        passed.side, magnitude = -passed.side, magnitude + passed.upper
    if basis.members[row] > 0:
        old: Column = columns[basis.members[row] - 1]
        bound = old.upper * max(sign, 0.0)
        rest, magnitude = plus(rest, seven(old.entries), -bound), magnitude + bound
        old.reduced_cost, old.side = -sign * step, math.copysign(old.upper > 0.0, -sign)
    index = int(np.int64(columns[place].candidate))
    new: Column = columns[index]
    rest = plus(rest, seven(new.entries), new.upper * max(-new.side, 0.0))
    new.side = 0.0
    enter(basis, row, index, new)
    return rest, magnitude


@inline_rule
def _set_values(columns: Rows, basis: Basis, target: Seven, tolerance: float) -> tuple[Seven, float]:
    """Returns what the values give, and their sum."""
    given, spent = NOTHING, 0.0
    for j in range(len(columns)):
        columns[j].value = columns[j].upper * (columns[j].side < 0.0)
        spent += columns[j].value
    if spent > 0.0:
        for j in range(len(columns)):
            given = plus(given, seven(columns[j].entries), columns[j].value)
    for row in range(ROWS):
        if basis.members[row] > 0:
            member: Column = columns[basis.members[row] - 1]
            value = inner(seven(basis.inverse[row]), target)
            # Rounding must not light a thruster that has no part in the answer.
            member.value = min(value, basis.uppers[row]) if value > tolerance else 0.0
            given, spent = plus(given, seven(member.entries), member.value), spent + member.value
    return given, spent
