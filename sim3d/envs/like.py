"""Reads `like`: which environment a policy observes and acts as."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import gymnasium

from sim3d.envs.common import Common
from sim3d.envs.registration import OWN_TASK_ID, TASK_NAMES
from sim3d.envs.settings import Settings, settings_for
from sim3d.errors import InputError, Named
from sim3d.model.files import shown

_TASKS = Named("environment", {f"sim3d/{name}-v0": name.lower() for name in TASK_NAMES})
_TOLD = {"action", "action_repeat", "dt", "observe_health", "pixels", "tolerance", "planar"}
"""The keywords that a policy cannot fly without."""
_TRANSFORMS = "observation", "observations", "action", "actions"
"""The methods by which Gymnasium's wrappers change what passes through them."""


class Like(NamedTuple):
    settings: Settings
    normalizer: Any = None
    """A `VecNormalize` that was round the environment."""


def read_like(like: Any) -> Like:
    """From an environment, its id, or a table of its `id` and keywords. An id never imports anything."""
    if isinstance(like, str | Mapping):
        keywords = {"id": like} if isinstance(like, str) else dict(like)
        if not isinstance(name := keywords.pop("id", None), str):
            raise InputError('like needs an id, as in { id = "sim3d/Dock-v0", action = "wrench" }')
        if name == OWN_TASK_ID and "task" not in keywords:
            raise InputError(
                "This policy was trained in a task of your own, which a file cannot hold. Give its "
                "environment as like, in Python or in your --code file"
            )
        return Like(settings_for(keywords.pop("task") if name == OWN_TASK_ID else _TASKS[name], keywords))
    layers = [like]
    while not isinstance(layers[-1], Common):
        held = getattr(layers[-1], "__dict__", {})
        inner = held.get("venv") or held.get("env") or next(iter(held.get("envs", ())), None)
        if inner is None:
            raise InputError(f"like must be one of sim3d's environments, or its id, not {shown(like)}")
        layers.append(inner)
    _check_wrappers(layers)
    return Like(layers[-1].settings, next((layer for layer in layers if "obs_rms" in vars(layer)), None))


def as_table(settings: Settings) -> dict[str, Any]:
    """A `like` that JSON can hold. Of a user's own task it says only that it is one."""
    ids = {task: name for name, task in _TASKS.items() if settings.is_stock}
    return {"id": ids.get(settings.task_name, OWN_TASK_ID)} | settings.model_dump(include=_TOLD)


def check_alike(told: Any, given: Settings) -> None:
    """Raise an error if a policy would see or act otherwise than its file says that it did in training."""
    if not (isinstance(told, Mapping) and told.get("id") == OWN_TASK_ID):
        told = as_table(read_like(told).settings)
    ours, theirs = (
        {
            "task": str(table["id"]).replace("Capture", "Dock"),
            "action": table.get("action"),
            "dt x action_repeat": round(table.get("dt", 0) * table.get("action_repeat", 1), 9),
            "observe_health": table.get("observe_health"),
        }
        for table in (told, as_table(given))
    )
    for name, value in ours.items():
        if theirs[name] != value:
            raise InputError(
                f"The policy's file says that it was trained with {name} = {value}, and like has "
                f"{theirs[name]}. Leave out like, to use the file's own"
            )


def _check_wrappers(layers: list[Any]) -> None:
    """A policy that was trained behind a wrapper would fly wrongly without it, and say nothing."""
    *wrappers, core = layers
    for wrapper in reversed(wrappers):
        transforms = any(hasattr(type(wrapper), name) for name in _TRANSFORMS)
        reshapes = _observed(wrapper).shape != _observed(core).shape
        if (transforms or reshapes) and not isinstance(wrapper, _CLIPPING):
            raise InputError(
                f"{type(wrapper).__name__} changes the environment's observations or actions, and a "
                "PolicyPilot cannot apply it. Do that in the policy's function, and give like=env.unwrapped"
            )


_CLIPPING = gymnasium.wrappers.ClipAction, gymnasium.wrappers.vector.ClipAction


def _observed(env: Any) -> Any:
    return (
        env.single_observation_space if isinstance(env, gymnasium.vector.VectorEnv) else env.observation_space
    )
