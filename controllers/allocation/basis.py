"""The variables of the allocator's linear program, and the inverse of its basis."""

from typing import Annotated, TypeAlias

import numpy as np

from sim3d.compiled import Array, Record, Rows, inline_rule, rule
from sim3d.lanes import (
    LANES,
    Floats8,
    Lanes,
    filled,
    lane,
    multiply_add,
    only,
    read,
    total,
    where,
    write,
)

ROWS = 7
"""Force, torque and power."""
NO_ROW = -1
_DEPENDENT = 1e-11
"""A column with no more than this outside the span of the others adds no new direction."""

Seven: TypeAlias = tuple[float, float, float, float, float, float, float]
Floats7x8 = Annotated[Array, np.dtype((np.float64, (ROWS, LANES)))]
Integers8 = Annotated[Rows, np.dtype((np.int64, LANES))]
NOTHING: Seven = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)


class Block(Record):
    """Eight variables, one in each lane. The caller sets `entries`, `cost` and `upper`, and `solve` sets
    `value`. A lane of zeros takes no part."""

    entries: Floats7x8
    cost: Floats8
    upper: Floats8
    value: Floats8
    side: Floats8  # the way it can move: 1 from zero, -1 from its upper bound, 0 if basic or fixed
    reduced_cost: Floats8
    pivot: Floats8  # its entry in the leaving row
    ratio: Floats8  # tagged with its index, or NaN if it cannot enter the basis
    tie_break: Floats8  # the allocator's factor on the cost, a hair above 1
    allowed: Floats8  # 1, or 0 from a caller that wants an answer without this thruster
    spare: Integers8  # for callers, between solutions


class Basis(Record):
    """The variables between their bounds, kept from one solution to the next. All zeros is a valid start.

    Each row of the program has a lane.
    """

    error_growth: float  # a bound on the growth of rounding errors; set it to 0 when any entries change
    blocking_row: int  # the row that last limited the share
    request: Annotated[Array, np.dtype((np.float64, ROWS))]  # the last one
    members: Annotated[Rows, np.dtype((np.int32, LANES))]  # 1 + a column's index, or 0 for an empty row
    uppers: Floats8  # of the members
    row_sizes: Floats8  # of the inverse
    inverse: Floats7x8  # by columns


def new_blocks(count: int) -> Rows:
    """Room for `count` variables."""
    return Block.rows(-(-count // LANES))


def fill(field: Array, values: Rows) -> None:
    """Write a value for each of the first variables into a field of the blocks, like `blocks["cost"]`."""
    field[np.divmod(np.arange(len(values)), LANES)] = values


@inline_rule
def place(index: int) -> tuple[int, int]:
    """A variable's block and lane."""
    return np.uint64(index >> 3), np.uint64(index & 7)  # type: ignore[return-value]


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


@inline_rule
def across(matrix: Array, i: int) -> Seven:
    """One lane of each of seven rows."""
    return matrix[0, i], matrix[1, i], matrix[2, i], matrix[3, i], matrix[4, i], matrix[5, i], matrix[6, i]


@inline_rule
def combined(matrix: Array, weights: Seven) -> Lanes:
    """The sum of seven rows, each times its weight."""
    first = multiply_add(read(matrix[0]), weights[0], read(matrix[1]) * weights[1])
    second = multiply_add(read(matrix[2]), weights[2], read(matrix[3]) * weights[3])
    third = multiply_add(read(matrix[4]), weights[4], read(matrix[5]) * weights[5])
    return (first + second) + multiply_add(read(matrix[6]), weights[6], third)


@inline_rule
def given_by(blocks: Rows) -> tuple[Seven, float]:
    """What the variables give at their values, and the sum of those."""
    a = b = c = d = e = f = g = spent = filled(0.0)
    for j in range(len(blocks)):
        entries, value = blocks[j].entries, read(blocks[j].value)
        a, b = multiply_add(read(entries[0]), value, a), multiply_add(read(entries[1]), value, b)
        c, d = multiply_add(read(entries[2]), value, c), multiply_add(read(entries[3]), value, d)
        e, f = multiply_add(read(entries[4]), value, e), multiply_add(read(entries[5]), value, f)
        g, spent = multiply_add(read(entries[6]), value, g), spent + value
    return (total(a), total(b), total(c), total(d), total(e), total(f), total(g)), total(spent)


@inline_rule
def enter(blocks: Rows, basis: Basis, row: int, index: int, pivot: float) -> None:
    """Make the column at `index` the member for `row`, in which the inverse takes it to `pivot`."""
    j, i = place(index)
    inverse, leaving = basis.inverse, across(basis.inverse, row)
    column = combined(inverse, across(blocks[j].entries, i))
    here, sizes = only(row), filled(0.0)
    basis.error_growth += basis.row_sizes[row] / min(abs(pivot), 1.0)
    change = where(here, 1.0, 0.0 - column) * (1.0 / pivot)
    for k in range(ROWS):
        new = multiply_add(change, leaving[k], where(here, 0.0, read(inverse[k])))
        write(inverse[k], new)
        sizes = sizes + abs(new)
    write(basis.row_sizes, sizes)
    write(basis.uppers, where(here, blocks[j].upper[i], read(basis.uppers)))
    basis.members[row] = index + 1


@inline_rule
def read_members(blocks: Rows, basis: Basis) -> tuple[Lanes, Lanes]:
    """The cost and the upper bound of each row's member."""
    costs = uppers = filled(0.0)
    for row in range(ROWS):
        if basis.members[row] > 0:
            j, i = place(basis.members[row] - 1)
            costs = where(only(row), blocks[j].cost[i], costs)
            uppers = where(only(row), blocks[j].upper[i], uppers)
    return costs, uppers


@inline_rule
def prices_of(basis: Basis, costs: Lanes) -> Seven:
    """The dual variables: what one more unit of each row would cost."""
    inverse = basis.inverse
    return (
        total(read(inverse[0]) * costs),
        total(read(inverse[1]) * costs),
        total(read(inverse[2]) * costs),
        total(read(inverse[3]) * costs),
        total(read(inverse[4]) * costs),
        total(read(inverse[5]) * costs),
        total(read(inverse[6]) * costs),
    )


@inline_rule
def marginal_cost(blocks: Rows, basis: Basis, request: Seven) -> float:
    """How fast the cost rises as more of `request` is given."""
    return float(total(read_members(blocks, basis)[0] * combined(basis.inverse, request)))


@inline_rule
def clear(basis: Basis) -> None:
    """Have the next solution start from nothing."""
    basis.error_growth = 0.0
    for row in range(ROWS):
        basis.members[row] = 0


@rule
def rebuild(blocks: Rows, basis: Basis) -> None:
    """Invert the basis afresh, leaving out any member that is gone or adds no new direction."""
    m = basis.members
    former = m[0], m[1], m[2], m[3], m[4], m[5], m[6]
    clear(basis)
    write(basis.row_sizes, 1.0)
    for k in range(ROWS):
        write(basis.inverse[k], where(only(k), 1.0, 0.0))
    for member in former:
        if not 0 < member <= LANES * len(blocks):
            continue
        j, i = place(member - 1)
        column = combined(basis.inverse, across(blocks[j].entries, i))
        pivots = abs(column) / read(basis.row_sizes)
        best_row, best = NO_ROW, _DEPENDENT
        for row in range(ROWS):
            if basis.members[row] == 0 and lane(pivots, row) > best:
                best_row, best = row, lane(pivots, row)
        if best_row != NO_ROW:
            enter(blocks, basis, best_row, member - 1, lane(column, best_row))
    basis.error_growth = 1.0
