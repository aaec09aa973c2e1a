"""Writes a Stable-Baselines3 policy as an ONNX file, which flies with no torch and holds no code."""

import functools
import io
import json
import warnings
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import torch

from sim3d.envs.like import as_table, read_like
from sim3d.envs.policies import LIKE_KEY, normalizer_of
from sim3d.errors import InputError
from sim3d.model.files import PathLike
from sim3d.writing import Permission, bearing, whole_file


class _Whole(torch.nn.Module):  # type: ignore[misc]
    """From the environment's own observation to the action that it takes, as `model.predict` would go."""

    def __init__(self, policy: Any, normalizer: Any) -> None:
        super().__init__()
        self.policy = policy
        self._normalizer = normalizer if normalizer is not None and normalizer.norm_obs else None

    def forward(self, observation: Any) -> Any:
        tensor = functools.partial(torch.tensor, device=observation.device)
        if normalizer := self._normalizer:
            mean, deviation = normalizer.obs_rms.mean, np.sqrt(normalizer.obs_rms.var + normalizer.epsilon)
            scaled = (observation.double() - tensor(mean)) / tensor(deviation)
            observation = scaled.clamp(-normalizer.clip_obs, normalizer.clip_obs).float()
        action, space = self.policy._predict(observation, deterministic=True), self.policy.action_space
        if not isinstance(space, gymnasium.spaces.Box):
            return action
        low, high = tensor(space.low), tensor(space.high)
        return (
            low + (action + 1) / 2 * (high - low) if self.policy.squash_output else action.max(low).min(high)
        )


def export_onnx(model: Any, path: PathLike, like: Any = None, overwrite: bool = False) -> Path:
    """Write the model's most likely action, with any `VecNormalize` and a note of its environment inside.

    `like` is that environment, by default the model's own.
    """
    try:
        import onnx
    except ImportError:
        raise InputError('Exporting needs onnx. In the sim3d folder: pip install ".[onnx]"') from None
    path = Path(path)
    if path.suffix.lower() != ".onnx":
        raise InputError(f"The file's name must end in .onnx, and {path} does not")
    if like is None and model.get_env() is None:
        raise InputError("This model has no environment. Give the one that it was trained in as like")
    settings, normalizer = read_like(model.get_env() if like is None else like)
    if settings.camera or settings.critic:
        raise InputError(
            "A policy with a camera or a critic's observation cannot be exported. Give the model itself to "
            "PolicyPilot"
        )
    whole = _Whole(model.policy, normalizer_of(model, normalizer)).eval()
    names = {"input_names": ["observation"], "output_names": ["action"]}
    batches = {"observation": {0: "batch"}, "action": {0: "batch"}}
    with io.BytesIO() as traced, warnings.catch_warnings(action="ignore"):
        example = torch.zeros(1, *model.observation_space.shape, device=model.device)
        torch.onnx.export(whole, (example,), traced, dynamo=False, dynamic_axes=batches, **names)
        exported = onnx.load_from_string(traced.getvalue())
    onnx.helper.set_model_props(exported, {LIKE_KEY: json.dumps(as_table(settings))})
    with whole_file(
        path, Permission(overwrite, bearing(LIKE_KEY.encode()), option="overwrite=True")
    ) as draft:
        draft.write_bytes(exported.SerializeToString())
    return path
