"""The linear program behind allocation, small enough to solve inside a compiled loop.

It finds the largest share s, up to 1, for which sum(column.entries * x) = base + s * request with each x from
0 to its `upper`, and then the cheapest such x. The method is the dual simplex with a long-step ratio test.
Every x is bounded on both sides, so any basis is a valid start and the last one is kept. It begins at s = 1.
A row that cannot be met gives an exact upper bound on s, and the search goes on from there.
"""

from typing import Annotated, TypeAlias

import numpy as np

from sim3d.compiled import Array, Record, Rows, inline_rule, rule

ROWS = 7
IMPOSSIBLE = -1.0
"""What `solve` returns when no share from 0 to 1 can be met."""

Seven: TypeAlias = tuple[float, float, float, float, float, float, float]
Floats7 = Annotated[Array, np.dtype((np.float64, ROWS))]

_TOLERANCE = 1e-10
"""How far a value may pass its bound, relative to the sizes that went into it."""
_LEAST_PIVOT = 1e-10
_MAX_STRAIN = 1e4
"""The inverse is rebuilt once its updates may have magnified rounding errors this much."""
_NO_ROW = -1


class Column(Record):
    """One variable. The caller sets `entries`, `cost` and `upper`, and `solve` sets `value`."""

    entries: Floats7
    cost: float
    upper: float
    value: float
    side: float  # the way it can move: 1 from zero, -1 from its upper bound, 0 if basic or fixed
    reduced_cost: float
    pivot: float  # its entry in the leaving row
    # The first rows also hold the ratio test's list of candidates.
    candidate: int
    ratio: float
    weight: float
    excluded: bool  # for the caller's use


class Basis(Record):
    """The variables between their bounds, kept from one solution to the next. All zeros is a valid start."""

    members: Annotated[Array, np.dtype((np.int64, ROWS))]  # 1 + a column's index, or 0 for an empty row
    inverse: Annotated[Array, np.dtype((np.float64, (ROWS, ROWS)))]
    row_sizes: Floats7
    strain: float  # 0 has the inverse rebuilt: set that when any column's entries change
    blocking_row: int  # the row that last limited the share, and is likely to again


@inline_rule
def _dot(a: Array, b: Seven) -> float:
    return float(
        (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3]) + (a[4] * b[4] + a[5] * b[5] + a[6] * b[6])
    )


@inline_rule
def _read(a: Array) -> Seven:
    return a[0], a[1], a[2], a[3], a[4], a[5], a[6]


@inline_rule
def plus(a: Seven, b: Seven, s: float) -> Seven:
    """a + b s."""
    return (
        a[0] + b[0] * s,
        a[1] + b[1] * s,
        a[2] + b[2] * s,
        a[3] + b[3] * s,
        a[4] + b[4] * s,
        a[5] + b[5] * s,
        a[6] + b[6] * s,
    )


@inline_rule
def _size(a: Seven) -> float:
    return abs(a[0]) + abs(a[1]) + abs(a[2]) + abs(a[3]) + abs(a[4]) + abs(a[5]) + abs(a[6])


@rule
def solve(columns: Rows, basis: Basis, base: Seven, request: Seven) -> float:
    """Set each column's `value`, and return the share of `request` that they give on top of `base`."""
    share, request_size = 1.0, _size(request)
    if not 0.0 < basis.strain < _MAX_STRAIN:
        _rebuild(columns, basis)
    _price(columns, basis)
    rest, rest_size = _remainder(columns, base)
    first_row, checked = basis.blocking_row, False
    basis.blocking_row = _NO_ROW

    for _ in range(200 + 4 * len(columns)):
        target = plus(rest, request, share)
        tolerance = _TOLERANCE * (rest_size + share * request_size)
        row, bound, excess = _worst_row(columns, basis, target, tolerance, first_row)
        first_row = _NO_ROW
        if row == _NO_ROW:
            if basis.strain > 10.0 * _MAX_STRAIN and not checked:
                checked = True
                _rebuild(columns, basis)
                _price(columns, basis)
                rest, rest_size = _remainder(columns, base)
                continue
            _set_basic_values(columns, basis, target, tolerance)
            return share

        sign, row_size = (1.0 if excess > 0.0 else -1.0), basis.row_sizes[row]
        count, reach = _list_candidates(columns, basis, row, sign)
        needed = abs(excess) - tolerance * row_size
        if reach < needed:
            room = reach + sign * (bound - _dot(basis.inverse[row], rest))
            rate = sign * _dot(basis.inverse[row], request)
            noise = _TOLERANCE * (rest_size * row_size + reach)
            if room < -noise or rate <= 0.0:
                return IMPOSSIBLE
            share = min(share, room / rate) if room > noise else 0.0
            basis.blocking_row, needed = row, reach * (1.0 - _TOLERANCE)
            if count == 0:
                continue
        entering = _long_step(columns, count, needed)
        if _exchange(columns, basis, row, entering, sign):
            rest, rest_size = _remainder(columns, base)
    basis.strain = 0.0
    return IMPOSSIBLE


@inline_rule
def _price(columns: Rows, basis: Basis) -> None:
    """Find the reduced costs, and put each variable outside the basis at its cheaper bound."""
    prices = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
    for row in range(ROWS):
        if basis.members[row] > 0:
            prices = plus(prices, _read(basis.inverse[row]), columns[basis.members[row] - 1].cost)
    for j in range(len(columns)):
        column: Column = columns[j]
        reduced = column.cost - _dot(column.entries, prices)
        column.reduced_cost = reduced
        column.side = (-1.0 if reduced < 0.0 else 1.0) if column.upper > 0.0 else 0.0
    for row in range(ROWS):
        if basis.members[row] > 0:
            columns[basis.members[row] - 1].side = 0.0


@inline_rule
def _remainder(columns: Rows, base: Seven) -> tuple[Seven, float]:
    """What the variables at their upper bounds leave of `base`, and the size of the terms in it.

    It is summed afresh: adding and taking away a giant thruster would swamp a small request.
    """
    size = _size(base)
    for j in range(len(columns)):
        column: Column = columns[j]
        column.value = 0.0
        if column.side < 0.0:
            column.value = column.upper
            base = plus(base, _read(column.entries), -column.upper)
            size += column.upper
    return base, size


@inline_rule
def _worst_row(
    columns: Rows, basis: Basis, target: Seven, tolerance: float, preferred: int
) -> tuple[int, float, float]:
    """The row whose variable is farthest out of bounds, the bound that it passes, and by how much."""
    worst, worst_score = (_NO_ROW, 0.0, 0.0), tolerance
    for row in range(ROWS):
        value, member = _dot(basis.inverse[row], target), basis.members[row]
        bound = min(max(value, 0.0), columns[member - 1].upper if member > 0 else 0.0)
        score = abs(value - bound) / basis.row_sizes[row]
        if row == preferred and score > tolerance:
            return row, bound, value - bound
        if score > worst_score:
            worst, worst_score = (row, bound, value - bound), score
    return worst


@inline_rule
def _list_candidates(columns: Rows, basis: Basis, row: int, sign: float) -> tuple[int, float]:
    """List the variables that can bring this row back. Returns their number, and how far they can in all."""
    leaving, least = _read(basis.inverse[row]), _LEAST_PIVOT * basis.row_sizes[row]
    count, reach = 0, 0.0
    for j in range(len(columns)):
        column: Column = columns[j]
        column.pivot = _dot(column.entries, leaving)
        columns[count].candidate = j
        count += column.pivot * sign * column.side > least
    for k in range(count):
        column = columns[columns[k].candidate]
        columns[k].ratio = max(column.reduced_cost * column.side, 0.0) / abs(column.pivot)
        columns[k].weight = abs(column.pivot) * column.upper
        reach += columns[k].weight
    return count, reach


@inline_rule
def _long_step(columns: Rows, count: int, needed: float) -> int:
    """Taking candidates from the cheapest up, the one at which their weights reach `needed` (quickselect)."""
    while True:
        chosen, ratio = columns[count // 2].candidate, columns[count // 2].ratio
        below = level = 0.0
        for k in range(count):
            below += columns[k].weight * (columns[k].ratio < ratio)
            level += columns[k].weight * (columns[k].ratio == ratio)
        if below < needed <= below + level:
            return int(chosen)
        way = -1.0 if below >= needed else 1.0
        needed -= 0.0 if below >= needed else below + level
        kept = 0
        for k in range(count):
            slot, other = columns[kept], columns[k]
            slot.candidate, slot.ratio, slot.weight = other.candidate, other.ratio, other.weight
            kept += (slot.ratio - ratio) * way > 0.0
        if kept == 0:
            return int(chosen)
        count = kept


@inline_rule
def _exchange(columns: Rows, basis: Basis, row: int, entering: int, sign: float) -> bool:
    """Swap `entering` into the basis. Returns whether the set of variables at upper bounds changed."""
    new: Column = columns[entering]
    step = sign * max(new.reduced_cost * new.side, 0.0) / abs(new.pivot)
    changed, new.side = new.side < 0.0, 0.0
    least = _LEAST_PIVOT * basis.row_sizes[row]
    for j in range(len(columns)):
        column: Column = columns[j]
        column.reduced_cost -= step * column.pivot
        passed = (column.reduced_cost * column.side < 0.0) & (column.pivot * sign * column.side > least)
        column.side = -column.side if passed else column.side
        changed |= passed
    if basis.members[row] > 0:
        old: Column = columns[basis.members[row] - 1]
        old.reduced_cost, old.side = -step, (-sign if old.upper > 0.0 else 0.0)
        changed |= sign > 0.0
    _pivot(basis, row, entering, _read(new.entries))
    return changed


@rule
def _pivot(basis: Basis, row: int, entering: int, entries: Seven) -> None:
    inverse = basis.inverse
    pivot = _dot(inverse[row], entries)
    basis.strain += basis.row_sizes[row] / abs(pivot)
    basis.members[row] = entering + 1
    nothing = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
    scaled = plus(nothing, _read(inverse[row]), 1.0 / pivot)
    for i in range(ROWS):
        updated = scaled if i == row else plus(_read(inverse[i]), scaled, -_dot(inverse[i], entries))
        for k in range(ROWS):
            inverse[i, k] = updated[k]
        basis.row_sizes[i] = _size(updated)


@rule
def _rebuild(columns: Rows, basis: Basis) -> None:
    """Invert the basis afresh, leaving out any member that is gone or adds no new direction."""
    members = basis.members
    former = members[0], members[1], members[2], members[3], members[4], members[5], members[6]
    for row in range(ROWS):
        members[row], basis.row_sizes[row] = 0, 1.0
        for k in range(ROWS):
            basis.inverse[row, k] = 1.0 if k == row else 0.0
    for member in former:
        if not 0 < member <= len(columns):
            continue
        entries, best_row, best = _read(columns[member - 1].entries), _NO_ROW, _LEAST_PIVOT
        for row in range(ROWS):
            size = abs(_dot(basis.inverse[row], entries)) / basis.row_sizes[row]
            if members[row] == 0 and size > best:
                best_row, best = row, size
        if best_row != _NO_ROW:
            _pivot(basis, best_row, member - 1, entries)
    basis.strain = 1.0


@inline_rule
def _set_basic_values(columns: Rows, basis: Basis, target: Seven, tolerance: float) -> None:
    for row in range(ROWS):
        if basis.members[row] > 0:
            column: Column = columns[basis.members[row] - 1]
            value = _dot(basis.inverse[row], target)
            # Rounding must not light a thruster that has no part in the answer.
            column.value = min(value, column.upper) if value > tolerance else 0.0
