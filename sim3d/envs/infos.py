"""The `info` that the environments return, in types that Gymnasium's array conversions can pass on."""

import contextlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.error import DependencyNotInstalled

from sim3d.compiled import Array, Rows
from sim3d.envs.rows import COST, SUCCEEDED


class Text(str):
    """Text that stays as it is under `NumpyToTorch` and its kin, which garble a plain `str`."""

    __slots__ = ()


class Objects(np.ndarray[Any, Any]):
    """An array of objects, which those wrappers convert one by one. They refuse a plain one."""

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False, /) -> Any:
        """What is worked out from it, such as a comparison, is a plain array."""
        return array[()] if return_scalar else array


class Infos:
    """For a task with these `reasons` of failure and names of costs."""

    def __init__(self, reasons: Sequence[str], costs: Sequence[str]) -> None:
        self._texts, self._reasons = tuple(map(Text, reasons)), np.array(reasons, dtype=object)
        self._costs = tuple(f"cost_{name}" for name in costs)
        self.numbers = "cost", "impulse", *self._costs
        """The keys of the results that follow the reward."""
        self._masks = tuple(f"_{key}" for key in self.numbers)

    def one(self, results: Sequence[float], outcome: int) -> dict[str, Any]:
        """From one environment's results, without its reward."""
        info: dict[str, Any] = dict(zip(self.numbers, results, strict=True))
        info["is_success"], info["failure"] = outcome == SUCCEEDED, self._texts[outcome]
        return info

    def batch(self, results: Array, outcomes: Rows, ended: Rows, given: Rows | bool = True) -> dict[str, Any]:
        """A batch's, with Gymnasium's mask for each key. `given` marks those that have the numbers."""
        info: dict[str, Any] = dict(zip(self.numbers, results[COST:], strict=True))
        info |= zip(self._masks, np.full((len(self._masks), len(ended)), given), strict=True)
        info |= {"is_success": outcomes == SUCCEEDED, "_is_success": ended.copy()}
        info |= {"failure": self._reasons.take(outcomes).view(Objects), "_failure": ended.copy()}
        return info


def _convert_each(objects: Objects, xp: Any, device: Any = None) -> Objects:
    converted = objects.copy()
    for n, one in enumerate(objects.tolist()):
        if not isinstance(one, str | None):
            converted[n] = array_conversion(one, xp, device)
    return converted


# The wrappers need a package that Gymnasium leaves optional.
with contextlib.suppress(ImportError, DependencyNotInstalled):
    from gymnasium.wrappers.array_conversion import array_conversion

    array_conversion.register(Text, lambda text, xp, device=None: text)
    array_conversion.register(Objects, _convert_each)
