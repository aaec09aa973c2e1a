"""The shapes of actions and observations, and the check that every action goes through."""

import itertools
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from sim3d.envs.settings import Settings
from sim3d.errors import InputError, Named
from sim3d.model.files import shown

SINGLE = np.dtype(np.float32)
Singles = NDArray[np.float32]


def observation_names(settings: Settings, thruster_count: int) -> Named[slice]:
    """Where each named part lies in an observation."""
    sizes = {"rate": 3, "fine_rate": 3}
    if settings.task != "detumble":
        sizes |= {"position": 3, "fine_position": 3, "velocity": 3, "attitude": 3}
    if settings.docks:
        sizes |= {"target_rate": 3, "touching": 1}
    if settings.observe_health:
        sizes["health"] = thruster_count
    ends = itertools.accumulate(sizes.values())
    return Named("observation", {n: slice(end - sizes[n], end) for n, end in zip(sizes, ends, strict=True)})


def observation_space(size: int, pixels: int | None) -> spaces.Space[Any]:
    state = spaces.Box(-1.0, 1.0, (size,), np.float32)
    if pixels is None:
        return state
    return spaces.Dict({"state": state, "pixels": spaces.Box(0, 255, (pixels, pixels, 3), np.uint8)})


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
