"""Pass rates, their confidence, and how they hang on each varied value."""

import math
from collections.abc import Iterable, Mapping
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Column = NDArray[Any]

MAX_BANDS = 12
MAX_DECIDING = 3
_Z = NormalDist().inv_cdf(0.975)
_CLEAR_INFLUENCE = 3.0
"""Standard deviations above what chance would give."""


class Band(NamedTuple):
    """The runs in which a value lay from `low` to `high`. For text, the two are the same."""

    low: Any
    high: Any
    runs: int
    passed: int

    @property
    def rate(self) -> float:
        return self.passed / self.runs

    @property
    def label(self) -> str:
        return as_text(self.low) + ("" if self.low == self.high else f" to {as_text(self.high)}")


def as_text(value: object) -> str:
    """A value from the table, for people to read."""
    if isinstance(value, float):
        return f"{value:,.0f}" if 1e3 <= abs(value) < 1e9 else f"{value:z.4g}"
    return "" if value is None else str(value)


def signed(change: float) -> str:
    """A difference, for people to read."""
    return "+" * (change > 0) + as_text(change)


def percent(share: float) -> str:
    """Never 0% or 100%, unless it is exactly that."""
    margin = min(share, 1 - share)
    decimals = max(1, math.ceil(-math.log10(margin)) - 1) if margin > 0 else 0
    return f"{share:.{decimals}%}"


def wilson_interval(passed: int, runs: int) -> tuple[float, float]:
    """The 95% score interval of a share. Unlike the usual formula, it holds near 0 and 1."""
    if not runs:
        return 0.0, 1.0
    center, half = passed + _Z**2 / 2, _Z * math.sqrt(passed * (runs - passed) / runs + _Z**2 / 4)
    low, high = (center - half) / (runs + _Z**2), (center + half) / (runs + _Z**2)
    return low if passed else 0.0, high if passed < runs else 1.0


def paired_rate_interval(lost: int, won: int, cases: int) -> tuple[float, float]:
    """The 95% interval of a change in pass rate, where `lost` of the same cases now fail and `won` now pass.

    It is Agresti and Min's: the usual formula, with half a case added to each of the four outcomes.
    """
    total = cases + 2
    change = (won - lost) / total
    half = _Z * math.sqrt(lost + won + 1 - total * change**2) / total
    return max(change - half, -1.0), min(change + half, 1.0)


def bands(column: Column, passed: Column, most: int) -> list[Band]:
    """A band for each value, or for numbers with more than `most` values, that many with even shares."""
    values = _by_value(column, passed)
    if column.dtype == object or len(values[0]) <= most:
        return _joined(*values, np.arange(len(values[0])))
    return _joined(*values, np.arange(most) * len(values[0]) // most)


def boundaries(column: Column, passed: Column) -> list[Band]:
    """A few bands that tell where runs fail: the exact stretches of passes and failures, if those are few."""
    if column.dtype == object:
        return sorted(bands(column, passed, MAX_BANDS), key=lambda band: band.rate)[:MAX_BANDS]
    values, runs, passes = _by_value(column, passed)
    rates = passes / runs
    starts = np.flatnonzero(np.r_[True, (rates[1:] != rates[:-1]) | (rates[1:] % 1 > 0)])
    return _joined(values, runs, passes, starts) if len(starts) <= MAX_BANDS else bands(column, passed, 6)


def influences(table: Mapping[str, Column], keys: Iterable[str]) -> dict[str, float]:
    """How far each key's effect on passing stands out from chance (by chi-squared), the greatest first."""
    passed, scores = table["passed"], dict.fromkeys(keys, 0.0)
    if passed.any() and not passed.all():
        rate = passed.mean()
        for key in scores:
            found = bands(table[key], passed, 6)
            spread = sum(band.runs * (band.rate - rate) ** 2 for band in found) / (rate * (1 - rate))
            freedom = len(found) - 1
            scores[key] = float(spread - freedom) / math.sqrt(2 * freedom) if freedom else -math.inf
    return dict(sorted(scores.items(), key=lambda item: -item[1]))


def deciding_keys(table: Mapping[str, Column], keys: Iterable[str]) -> list[str]:
    """The first few keys that clearly decide which runs pass. If only one was varied, it is that one."""
    scores, passed = influences(table, keys), table["passed"]
    mixed = passed.any() and not passed.all()
    clear = [key for key, score in scores.items() if score > _CLEAR_INFLUENCE or len(scores) == 1]
    return clear[:MAX_DECIDING] if mixed else []


def _by_value(column: Column, passed: Column) -> tuple[Column, Column, Column]:
    if column.dtype == object:
        column = np.array([as_text(value) for value in column], object)
    values, places = np.unique(column, return_inverse=True)
    return values, np.bincount(places), np.bincount(places, passed).astype(int)


def _joined(values: Column, runs: Column, passes: Column, starts: Column) -> list[Band]:
    lasts = np.r_[starts[1:], len(values)] - 1
    columns = values[starts], values[lasts], np.add.reduceat(runs, starts), np.add.reduceat(passes, starts)
    return [Band(*fields) for fields in zip(*(column.tolist() for column in columns), strict=True)]
