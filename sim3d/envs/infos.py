"""The `info` that the environments return, in types that Gymnasium's array conversions can pass on."""

import contextlib
from typing import Any

import numpy as np
from gymnasium.error import DependencyNotInstalled

from sim3d.compiled import Array, Rows
from sim3d.envs.rows import COST, IMPULSE, REASONS, SUCCEEDED


class Text(str):
    """Text that stays as it is under `NumpyToTorch` and its kin, which garble a plain `str`."""

    __slots__ = ()


class Objects(np.ndarray[Any, Any]):
    """An array of objects, which those wrappers convert one by one. They refuse a plain one."""

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False, /) -> Any:
        """What is worked out from it, such as a comparison, is a plain array."""
        return array[()] if return_scalar else array


REASON_TEXTS = tuple(map(Text, REASONS))
_REASONS = np.array(REASONS, dtype=object)


def batch_info(results: Array, outcomes: Rows, ended: Rows) -> dict[str, Any]:
    """A batch's `info`, with Gymnasium's mask for each key."""
    info: dict[str, Any] = {"impulse": results[IMPULSE], "cost": results[COST]}
    info["_impulse"], info["_cost"] = np.ones((2, len(ended)), bool)
    info |= {"is_success": outcomes == SUCCEEDED, "_is_success": ended.copy()}
    info |= {"failure": _REASONS.take(outcomes).view(Objects), "_failure": ended.copy()}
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
