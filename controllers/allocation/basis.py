"""The variables of the allocator's linear program, and the inverse of its basis."""

from typing import Annotated, TypeAlias

import numpy as np

from sim3d.compiled import Array, F, Record, Rows, inline_rule, rule

ROWS = 7
"""Force, torque and power."""
NO_ROW = -1
_DEPENDENT = 1e-11
"""A column with no more than this outside the span of the others adds no new direction."""

Seven: TypeAlias = tuple[float, float, float, float, float, float, float]
Floats7 = Annotated[Array, np.dtype((np.float64, ROWS))]
NOTHING: Seven = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)


def large_rule(function: F) -> F:
    """A `rule` that holds the solver, and is never copied into its callers. A plain one would be, if an
    `inline_rule` were the first to call it."""
    return rule(function, forceinline=False)


class Column(Record):
    """One variable. The caller sets `entries`, `cost` and `upper`, and `solve` sets `value`."""

    entries: Floats7
    cost: float
    tie_break: float  # the allocator's factor on the cost, a hair above 1
    upper: float
    value: float
    side: float  # the way it can move: 1 from zero, -1 from its upper bound, 0 if basic or fixed
    reduced_cost: float
    pivot: float  # its entry in the leaving row
    # The first rows also hold the list of candidates to enter the basis.
    candidate: Annotated[int, np.uint32]
    excluded: bool  # set by a caller that wants an answer without this thruster
    ratio: float
    weight: float


class Basis(Record):
    """The variables between their bounds, kept from one solution to the next. All zeros is a valid start."""

    error_growth: float  # a bound on the growth of rounding errors; set it to 0 when any entries change
    blocking_row: int  # the row that last limited the share, and is likely to again
    members: Annotated[Array, np.dtype((np.int64, ROWS))]  # 1 + a column's index, or 0 for an empty row
    uppers: Floats7  # of the members
    row_sizes: Floats7  # of the inverse
    inverse: Annotated[Array, np.dtype((np.float64, (ROWS, ROWS)))]


@inline_rule
def seven(a: Array) -> Seven:
    return a[0], a[1], a[2], a[3], a[4], a[5], a[6]


@inline_rule
def inner(a: Seven, b: Seven) -> float:
    first = (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3])
    return first + (a[4] * b[4] + a[5] * b[5] + a[6] * b[6])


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
def size(a: Seven) -> float:
    return (abs(a[0]) + abs(a[1])) + (abs(a[2]) + abs(a[3])) + (abs(a[4]) + abs(a[5]) + abs(a[6]))


@rule
def enter(basis: Basis, row: int, index: int, column: Column) -> None:
    """Make the column at `index` the member for `row`."""
    inverse, entries = basis.inverse, seven(column.entries)
    pivot = inner(seven(inverse[row]), entries)
    basis.error_growth += basis.row_sizes[row] / min(abs(pivot), 1.0)
    basis.members[row], basis.uppers[row] = index + 1, column.upper
    scaled = plus(NOTHING, seven(inverse[row]), 1.0 / pivot)
    for i in range(ROWS):
        old = seven(inverse[i])
        _set_row(basis, i, plus(old, scaled, -inner(old, entries)))
    _set_row(basis, row, scaled)


@inline_rule
def _set_row(basis: Basis, row: int, values: Seven) -> None:
    for k in range(ROWS):
        basis.inverse[row, k] = values[k]
    basis.row_sizes[row] = size(values)


@inline_rule
def prices_of(columns: Rows, basis: Basis) -> Seven:
    """The dual variables: what one more unit of each row would cost."""
    prices = NOTHING
    for row in range(ROWS):
        if basis.members[row] > 0:
            prices = plus(prices, seven(basis.inverse[row]), columns[basis.members[row] - 1].cost)
    return prices


@inline_rule
def clear(basis: Basis) -> None:
    """Have the next solution start from nothing."""
    basis.error_growth = 0.0
    for row in range(ROWS):
        basis.members[row] = 0


@large_rule
def rebuild(columns: Rows, basis: Basis) -> None:
    """Invert the basis afresh, leaving out any member that is gone or adds no new direction."""
    former = seven(basis.members)
    for row in range(ROWS):
        basis.members[row], basis.row_sizes[row] = 0, 1.0
        for k in range(ROWS):
            basis.inverse[row, k] = k == row
    for member in former:
        index = int(member) - 1
        if not 0 <= index < len(columns):
            continue
        best_row, best = NO_ROW, _DEPENDENT
        for row in range(ROWS):
            pivot = (
                abs(inner(seven(basis.inverse[row]), seven(columns[index].entries))) / basis.row_sizes[row]
            )
            if basis.members[row] == 0 and pivot > best:
                best_row, best = row, pivot
        if best_row != NO_ROW:
            enter(basis, best_row, index, columns[index])
    basis.error_growth = 1.0
