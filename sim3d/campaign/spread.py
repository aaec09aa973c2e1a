"""How one value varies from run to run: over a grid, or by a distribution."""

import difflib
import functools
import math
import random
from statistics import NormalDist
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from sim3d.campaign.keys import Tables, flattened, steps_of
from sim3d.errors import MAX_MAGNITUDE, InputError
from sim3d.model.files import shown, validated
from sim3d.model.spec import Spec

MAX_RUNS = 1_000_000
MAX_VARIED = 200

Number = Annotated[float, Field(strict=True, ge=-MAX_MAGNITUDE, le=MAX_MAGNITUDE)]
Count = Annotated[int, Field(strict=True, ge=1, le=MAX_RUNS)]
Options = Annotated[list[Any], Field(min_length=1)]

_KINDS = ("grid", "range", "uniform", "log_uniform", "normal", "choice")
_COMPANIONS = {"steps": "range", "within": "normal", "count": "choice"}
_TINY = 1e-16


class Spread(Spec):
    """One of the kinds, with its companion key if it has one."""

    grid: Options | None = None
    range: tuple[Number, Number] | None = None
    steps: Annotated[Count, Field(ge=2)] | None = None
    uniform: tuple[Number, Number] | None = None
    log_uniform: tuple[Number, Number] | None = None
    normal: tuple[Number, Number] | None = None
    within: tuple[Number, Number] | None = None
    choice: Options | None = None
    count: Count | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        given = {name for name, value in self if value is not None}
        if len(given.intersection(_KINDS)) != 1:
            raise ValueError(f"give just one of {', '.join(_KINDS)}")
        for companion, kind in _COMPANIONS.items():
            if companion in given and kind not in given:
                raise ValueError(f"{companion} goes only with {kind}")
        if self.range and not self.steps:
            raise ValueError("range needs steps, the number of values")
        for ends in (self.uniform, self.log_uniform, self.within):
            if ends and ends[0] > ends[1]:
                raise ValueError(f"the lower end comes first, unlike in {list(ends)}")
        if self.log_uniform and self.log_uniform[0] <= 0:
            raise ValueError("log_uniform needs ends above 0")
        if self.normal and self.normal[1] <= 0:
            raise ValueError("normal is [mean, standard deviation], and the second must be above 0")
        if self.normal and self._kept_shares[1] - self._kept_shares[0] < 1e-9:
            raise ValueError("within leaves next to nothing of this normal distribution")
        if self.choice and (self.count or 1) > len(self.choice):
            raise ValueError(f"count is {self.count}, but there are only {len(self.choice)} to choose from")
        return self

    @property
    def size(self) -> int:
        """The number of grid values, or 0 for a distribution."""
        return len(self.grid) if self.grid else self.steps or 0

    def at(self, place: int) -> Any:
        """A grid value. Those of a range are tidy: 0.15 and 3, not 0.15000000000000002 and 3.0."""
        if self.grid:
            return self.grid[place]
        assert self.range
        share = place / (self.size - 1)
        digits = 14 - math.ceil(math.log10(max(*map(abs, self.range), _TINY)))
        value = round(self.range[0] * (1 - share) + self.range[1] * share, digits)
        return int(value) if value.is_integer() else value

    def draw(self, stream: random.Random) -> Any:
        """A random value. It uses only `random()`, whose sequence Python keeps the same in every release."""
        if self.choice:
            order = sorted(self.choice, key=lambda _: stream.random())
            return order[: self.count] if self.count else order[0]
        if self.uniform:
            return _between(*self.uniform, stream)
        if self.log_uniform:
            return math.exp(_between(math.log(self.log_uniform[0]), math.log(self.log_uniform[1]), stream))
        assert self.normal
        return NormalDist(*self.normal).inv_cdf(_between(*self._kept_shares, stream))

    @functools.cached_property
    def _kept_shares(self) -> tuple[float, float]:
        assert self.normal
        low, high = map(NormalDist(*self.normal).cdf, self.within or (-math.inf, math.inf))
        return max(low, _TINY), min(high, 1 - _TINY)


def read_spreads(tables: Tables) -> dict[str, Spread]:
    """The contents of `[vary]`, by dotted key."""
    spreads: dict[str, Spread] = {}
    for key, value in flattened(tables, lambda table: any(kind in table for kind in _KINDS)):
        last = steps_of(key)[-1]
        if not isinstance(value, dict):
            close = difflib.get_close_matches(last, _KINDS, n=1, cutoff=0.7)
            hint = f"Did you mean {close[0]!r}?" if close else f"The kinds are {', '.join(_KINDS)}"
            raise InputError(
                f"[vary] {key} = {shown(value)} does not say how to vary, as {{ grid = [1, 2, 3] }} "
                f"and {{ uniform = [1, 3] }} do. {hint}"
            )
        if key in spreads:
            raise InputError(f"[vary] has {key} twice")
        if len(spreads) == MAX_VARIED:
            raise InputError(f"[vary] has more than {MAX_VARIED} values, which is the limit")
        spreads[key] = validated(Spread, value, f"[vary] {key}")
    return spreads


def _between(low: float, high: float, stream: random.Random) -> float:
    return low + (high - low) * stream.random()
