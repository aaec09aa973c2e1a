"""Sets two pilots side by side on the cases that both flew. That takes out what the cases vary."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from sim3d.campaign.statistics import Column, paired_rate_interval

_SIGNED_ERRORS = "roll_deg", "roll_rate_deg"
"""Their sizes are compared, since errors to either side would cancel."""


class Difference(NamedTuple):
    """Two pilots' means over `cases` cases, and the 95% interval of the second less the first."""

    first: float
    second: float
    low: float
    high: float
    cases: int

    @property
    def change(self) -> float:
        return self.second - self.first

    @property
    def is_clear(self) -> bool:
        """Whether the interval leaves out zero."""
        return self.low > 0 or self.high < 0


class Pairing(NamedTuple):
    """`only_first` and `only_second` are the cases that one pilot passed and the other failed.

    `means` covers the cases that both passed, since a failed run's time or impulse says little.
    """

    first: str
    second: str
    pass_rate: Difference
    only_first: list[int]
    only_second: list[int]
    means: dict[str, Difference]


def pair(table: Mapping[str, Column], first: str, second: str, quantities: Iterable[str]) -> Pairing:
    """How the pilot `second` differs from `first`, in the table of a campaign that compares them."""
    rows = [np.flatnonzero(table["pilot"] == name) for name in (first, second)]
    cases, ones, others = np.intersect1d(table["case"][rows[0]], table["case"][rows[1]], return_indices=True)
    ones, others = rows[0][ones], rows[1][others]
    one_passed, other_passed = table["passed"][ones], table["passed"][others]
    lost, won = cases[one_passed & ~other_passed].tolist(), cases[other_passed & ~one_passed].tolist()
    rates = (int(passed.sum()) / max(len(cases), 1) for passed in (one_passed, other_passed))
    pass_rate = Difference._make([*rates, *paired_rate_interval(len(lost), len(won), len(cases)), len(cases)])
    both = one_passed & other_passed
    columns = {name: abs(table[name]) if name in _SIGNED_ERRORS else table[name] for name in quantities}
    means = {name: _means(column[ones][both], column[others][both]) for name, column in columns.items()}
    return Pairing(first, second, pass_rate, lost, won, {name: mean for name, mean in means.items() if mean})


def _means(ones: Column, others: Column) -> Difference | None:
    """With Student's interval for the mean of the paired differences."""
    from scipy.special import stdtrit

    known = np.isfinite(ones) & np.isfinite(others)
    ones, others, count = ones[known], others[known], int(known.sum())
    if count < 2 or not (ones.any() or others.any()):
        return None
    changes = others - ones
    mean, half = (
        float(changes.mean()),
        float(stdtrit(count - 1, 0.975) * changes.std(ddof=1)) / math.sqrt(count),
    )
    return Difference(float(ones.mean()), float(others.mean()), mean - half, mean + half, count)
