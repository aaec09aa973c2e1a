"""The shapes of actions, and the check that every action goes through."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from sim3d.errors import InputError
from sim3d.model.files import shown

SINGLE = np.dtype(np.float32)
Singles = NDArray[np.float32]


def action_space(kind: str, thruster_count: int, longest_pulse: float) -> spaces.Space[Any]:
    if kind == "binary":
        return spaces.MultiBinary(thruster_count)
    if kind == "wrench":
        return spaces.Box(-1.0, 1.0, (6,), np.float32)
    return spaces.Box(0.0, longest_pulse if kind == "on_time" else 1.0, (thruster_count,), np.float32)


def checked_actions(actions: Any, shape: tuple[int, ...], all_finite: Any) -> Singles:
    """`actions` as a contiguous array in single precision, or an error that says what is wrong with them."""
    try:
        result: Singles = np.ascontiguousarray(actions, SINGLE)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"An action must be numbers of shape {shape}, not {shown(actions)}") from None
    if result.shape != shape:
        raise InputError(f"An action must have shape {shape}, not {np.shape(actions)}")
    if not all_finite(result.ravel()):
        place = np.argwhere(~np.isfinite(result))[0].tolist()
        raise InputError(f"An action must be finite, but entry {place} is {result[tuple(place)]}")
    return result
