"""The linear program behind allocation, small enough to solve inside a compiled loop.

It finds the largest share s, up to 1, for which sum(column.entries * x) = base + s * request with each x from
0 to its `upper`, and then the cheapest such x. The method is the dual simplex with a long-step ratio test.
Every x is bounded on both sides, so any basis is a valid start and the last one is kept. It begins at s = 1.
A row that cannot be met gives an exact upper bound on s, and the search goes on from there.
Each answer is checked against the columns themselves, since tiny pivots can spoil the inverse.

The inner loops take eight variables at once, and choose by masks, since a processor cannot predict them.
"""

import math

from sim3d.compiled import Rows, inline_rule, rule
from sim3d.controllers.allocation.basis import (
    NO_ROW,
    ROWS,
    Basis,
    Block,
    Seven,
    across,
    clear,
    combined,
    enter,
    given_by,
    place,
    plus,
    prices_of,
    read_members,
    rebuild,
    size,
)
from sim3d.lanes import (
    LANES,
    Lanes,
    filled,
    lane,
    least,
    lowest,
    most,
    multiply_add,
    only,
    read,
    tag_of,
    tagged,
    total,
    where,
    write,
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
_ALIKE = 0.5
"""A request that differs from the last by less than this share is likely to be limited by the same row."""
_LEAST_RATIO, _NONE_LEFT = 1e-200, 1e300
"""Ratios lie between these. A tag on zero would make a subnormal number, which some processors find slow."""


@inline_rule
def solve(blocks: Rows, basis: Basis, base: Seven, request: Seven) -> float:
    """Set each column's `value`, and return the share of `request` that they give on top of `base`."""
    share, marginal = _solve_within(blocks, basis, base, request, _FINE)
    if not marginal:
        return share
    clear(basis)
    rough, _ = _solve_within(blocks, basis, base, request, _ROUGH)
    if rough > _ROUGH_GAIN * share:
        return rough
    return _solve_within(blocks, basis, base, request, _FINE)[0]


@rule
def _solve_within(
    blocks: Rows, basis: Basis, base: Seven, request: Seven, precision: float
) -> tuple[float, bool]:
    """Returns the share, and whether a slightly different layout might give far more."""
    for least_pivot in _LEAST_PIVOTS:
        share, marginal = _search(blocks, basis, base, request, precision, max(least_pivot, precision))
        if share != _UNSTABLE:
            return share, marginal
        clear(basis)
    return IMPOSSIBLE, True


@inline_rule
def _search(
    blocks: Rows, basis: Basis, base: Seven, request: Seven, precision: float, least_pivot: float
) -> tuple[float, bool]:
    share, marginal, base_size, request_size = 1.0, False, size(base), size(request)
    change = size(plus(request, _swap_request(basis, request), -1.0))
    preferred, basis.blocking_row = basis.blocking_row if change < _ALIKE * request_size else NO_ROW, NO_ROW
    checks, must_start = 0, True
    for _ in range(200 + LANES * len(blocks)):
        if must_start:
            _start(blocks, basis)
        # Only the variables at their upper bounds have a value now, and `rest` is what they leave of `base`.
        given, spent = given_by(blocks)
        rest, magnitude = plus(base, given, -1.0), base_size + spent
        values, scale = combined(basis.inverse, plus(rest, request, share)), magnitude + share * request_size
        tolerance = precision * scale
        row, preferred = _worst_row(basis, values, tolerance, _ROUNDING * scale, preferred), NO_ROW
        if row == NO_ROW:
            _set_members(blocks, basis, values, tolerance)
            given, spent = given_by(blocks)
            miss = size(plus(plus(base, request, share), given, -1.0))
            if miss <= max(_MAX_MISS, 10.0 * precision) * (spent + share * request_size):
                return share, marginal
            if checks == _MAX_CHECKS:
                break
            checks, must_start, basis.error_growth = checks + 1, True, 0.0
            continue

        row_size, value = basis.row_sizes[row], lane(values, row)
        sign = math.copysign(1.0, value)
        bound = basis.uppers[row] * (value > 0.0)
        reach, first = _find_ratios(blocks, across(basis.inverse, row), sign, least_pivot * row_size)
        needed = abs(value - bound) - tolerance
        if reach < needed:
            room = reach + bound - sign * lane(combined(basis.inverse, rest), row)
            rate = sign * lane(combined(basis.inverse, request), row)
            noise = precision * magnitude + _ROUNDING * (magnitude * row_size + reach)
            if room < -noise or rate <= 0.0:
                return IMPOSSIBLE, True
            share = min(share, room / rate) if room > noise else 0.0
            marginal = rate < _ROUGH * row_size * request_size
            basis.blocking_row, needed = row, reach * (1.0 - _FINE)
        if first < _NONE_LEFT:
            _exchange(blocks, basis, row, sign, _long_step(blocks, first, needed, reach))
        must_start = basis.error_growth > _MAX_ERROR_GROWTH
    return _UNSTABLE, True


@inline_rule
def _swap_request(basis: Basis, request: Seven) -> Seven:
    """Keep this request, and return the one before."""
    kept = basis.request
    last = kept[0], kept[1], kept[2], kept[3], kept[4], kept[5], kept[6]
    for k in range(ROWS):
        kept[k] = request[k]
    return last


@inline_rule
def _start(blocks: Rows, basis: Basis) -> None:
    """Put each variable outside the basis at its cheaper bound."""
    if not 0.0 < basis.error_growth < _MAX_ERROR_GROWTH:
        rebuild(blocks, basis)
    costs, uppers = read_members(blocks, basis)
    prices = prices_of(basis, costs)
    write(basis.uppers, uppers)
    for j in range(len(blocks)):
        block: Block = blocks[j]
        reduced_cost = read(block.cost) - combined(block.entries, prices)
        side = where(reduced_cost < 0.0, -1.0, 1.0)
        for row in range(ROWS):
            side = where(only(basis.members[row] - 1 - LANES * j), 0.0, side)
        write(block.reduced_cost, reduced_cost)
        _set_sides(block, side)


@inline_rule
def _set_sides(block: Block, side: Lanes) -> None:
    upper = read(block.upper)
    write(block.side, where(upper > 0.0, side, 0.0))
    write(block.value, where(side < 0.0, upper, 0.0))


@inline_rule
def _worst_row(basis: Basis, values: Lanes, tolerance: float, rounding: float, preferred: int) -> int:
    """The row whose variable is farthest out of bounds, or `preferred` if that is out at all."""
    margins = least(values, read(basis.uppers) - values) + tolerance
    margins = where(margins < read(basis.row_sizes) * -rounding, tagged(margins, 0), 0.0)
    if preferred != NO_ROW and lane(margins, preferred) < 0.0:
        return preferred
    worst = lowest(margins)
    return tag_of(worst) if worst < 0.0 else NO_ROW


@inline_rule
def _find_ratios(blocks: Rows, leaving: Seven, sign: float, least_pivot: float) -> tuple[float, float]:
    """Price the variables that can bring a row back. Returns how far they can in all, and the least ratio."""
    reach, first = filled(0.0), filled(_NONE_LEFT)
    for j in range(len(blocks)):
        block: Block = blocks[j]
        pivot = combined(block.entries, leaving) * sign
        helps = pivot * read(block.side) > least_pivot
        ratio = tagged(most(_LEAST_RATIO, read(block.reduced_cost) / pivot), LANES * j)
        ratio = where(helps, ratio, math.nan)
        write(block.pivot, pivot)
        write(block.ratio, ratio)
        reach = reach + where(helps, abs(pivot) * read(block.upper), 0.0)
        first = least(first, ratio)
    return total(reach), lowest(first)


@inline_rule
def _long_step(blocks: Rows, first: float, needed: float, reach: float) -> float:
    """Take variables from the least ratio up until they give what is `needed`, counting from the nearer end.

    Returns the ratio of the last one taken.
    """
    way, last = 1.0, first
    if needed > 0.5 * reach:
        way, needed, last = -1.0, reach - needed, _next_after(blocks, -1.0, -_NONE_LEFT)
    while True:
        j, i = place(tag_of(last))
        needed -= abs(blocks[j].pivot[i]) * blocks[j].upper[i]
        following = _NONE_LEFT if needed < 0.0 else _next_after(blocks, way, last)
        if following == _NONE_LEFT:
            return abs(last)
        last = following


@inline_rule
def _next_after(blocks: Rows, way: float, last: float) -> float:
    """The least of the ratios, times `way`, that is above `last`."""
    found = filled(_NONE_LEFT)
    for j in range(len(blocks)):
        ratio = read(blocks[j].ratio) * way
        found = least(found, where(ratio > last, ratio, _NONE_LEFT))
    return float(lowest(found))


@inline_rule
def _exchange(blocks: Rows, basis: Basis, row: int, sign: float, taken: float) -> None:
    """The variable whose ratio is `taken` enters the basis, and those below go to their other bounds."""
    new, old = tag_of(taken), basis.members[row] - 1
    j, i = place(new)
    step = max(blocks[j].reduced_cost[i] / blocks[j].pivot[i], 0.0)
    enter(blocks, basis, row, new, sign * blocks[j].pivot[i])
    for k in range(len(blocks)):
        block: Block = blocks[k]
        ratio, side, leaves = read(block.ratio), read(block.side), only(old - LANES * k)
        reduced_cost = multiply_add(read(block.pivot), -step, read(block.reduced_cost))
        write(block.reduced_cost, where(leaves, -sign * step, reduced_cost))
        side = where(ratio < taken, 0.0 - side, where(ratio == taken, 0.0, side))
        _set_sides(block, where(leaves, -sign, side))


@inline_rule
def _set_members(blocks: Rows, basis: Basis, values: Lanes, tolerance: float) -> None:
    # Rounding must not light a thruster that has no part in the answer.
    values = where(values > tolerance, least(read(basis.uppers), values), 0.0)
    for row in range(ROWS):
        if basis.members[row] > 0:
            j, i = place(basis.members[row] - 1)
            write(blocks[j].value, where(only(i), lane(values, row), read(blocks[j].value)))
