"""The forms in which a policy comes, each as a function from one observation to one action."""

import functools
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

import numpy as np

from sim3d.errors import InputError
from sim3d.model.files import PathLike, shown

MAX_ONNX_BYTES = 500_000_000
LIKE_KEY = "sim3d.like"
"""In an ONNX file's metadata: the environment that the policy was trained in, as JSON."""

Policy = Callable[[Any], Any]


class OnnxFile(str):
    """The path of an ONNX file, with its `content`, for a process that does not have the file."""

    content: bytes

    @classmethod
    def read(cls, path: PathLike) -> "OnnxFile":
        if isinstance(path, OnnxFile):
            return path
        file = Path(path)
        if file.suffix.lower() != ".onnx":
            raise InputError(
                f"A policy's file must end in .onnx, and {file} does not. Loading a Stable-Baselines3 file "
                "can run any code, so load that in your own code and pass the model, or export it to ONNX"
            )
        if not file.is_file():
            raise InputError(f"There is no file {file}")
        if file.stat().st_size > MAX_ONNX_BYTES:
            raise InputError(f"{file} is over the limit of {MAX_ONNX_BYTES // 10**6} MB")
        stored = cls(file)
        stored.content = file.read_bytes()
        return stored


class _Unchanging:
    def __deepcopy__(self, _: object) -> Self:
        """Flying does not change a network, so saved states share it."""
        return self


class OnnxPolicy(_Unchanging):
    """It takes the observation, or each of its parts by name. Its first output is the action."""

    def __init__(self, path: PathLike) -> None:
        self._file = OnnxFile.read(path)

    @property
    def like(self) -> Any:
        """What the file says of its environment, or None."""
        try:
            return json.loads(
                _session(self._file, self._file.content)
                .get_modelmeta()
                .custom_metadata_map.get(LIKE_KEY, "null")
            )
        except (json.JSONDecodeError, RecursionError):
            raise InputError(f"{self._file} is damaged: its {LIKE_KEY} is not JSON") from None

    def __call__(self, observation: Any) -> Any:
        session, feed = _session(self._file, self._file.content), {}
        inputs = session.get_inputs()
        parts = (
            observation
            if isinstance(observation, dict)
            else {given.name: observation for given in inputs[:1]}
        )
        if parts.keys() != {given.name for given in inputs}:
            wanted = ", ".join(given.name for given in inputs)
            have = ", ".join(observation) if isinstance(observation, dict) else "one array"
            raise InputError(f"{self._file} takes the inputs {wanted}, and the observation is {have}")
        for given in inputs:
            part = parts[given.name].astype(_TYPES.get(given.type, np.float32))
            feed[given.name] = part[None] if len(given.shape) > part.ndim else part
            if given.shape and isinstance(given.shape[-1], int) and given.shape[-1] != part.shape[-1]:
                raise InputError(
                    f"{self._file} takes {given.shape[-1]} values, and this environment observes "
                    f"{part.shape[-1]}. Give the environment that it was trained in as like"
                )
        try:
            return np.ravel(session.run(None, feed)[0])
        except Exception as error:  # onnxruntime's errors have no common base
            raise InputError(f"{self._file} cannot be run: {error}") from None


_TYPES: dict[str, Any] = {
    "tensor(double)": np.float64,
    "tensor(uint8)": np.uint8,
    "tensor(float16)": np.float16,
}


@functools.lru_cache(maxsize=16)
def _session(name: str, content: bytes) -> Any:
    try:
        import onnxruntime
    except ImportError:
        raise InputError(
            'An ONNX policy needs onnxruntime. In the sim3d folder: pip install ".[onnx]"'
        ) from None
    options = onnxruntime.SessionOptions()
    # One thread gives the same sums on every machine, and a campaign has a process on each core already.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    # A model may name files that hold its weights. Below the null device there are none to read.
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", os.devnull)
    try:
        return onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors have no common base
        raise InputError(f"{name} is not an ONNX model that holds its own weights: {error}") from None


class _SB3Policy(_Unchanging):
    """The model's most likely action. It keeps the network alone, and not what trained it."""

    def __init__(self, model: Any) -> None:
        self._network = getattr(model, "policy", model)
        if hasattr(self._network, "lstm_actor"):
            raise InputError("A recurrent policy needs its memory kept. Pass a function that does so")

    def __call__(self, observation: Any) -> Any:
        return self._network.predict(observation, deterministic=True)[0]


class _Normalized:
    """A policy behind the statistics of a `VecNormalize`, as they were when it was made."""

    def __init__(self, policy: Policy, normalizer: Any) -> None:
        self._policy, self._clip = policy, normalizer.clip_obs
        running = normalizer.obs_rms if isinstance(normalizer.obs_rms, dict) else {None: normalizer.obs_rms}
        self._scales = {
            key: (s.mean.copy(), np.sqrt(s.var + normalizer.epsilon)) for key, s in running.items()
        }

    def __call__(self, observation: Any) -> Any:
        parts = dict(observation) if isinstance(observation, dict) else {None: observation}
        for key, (mean, deviation) in self._scales.items():
            parts[key] = np.clip((parts[key] - mean) / deviation, -self._clip, self._clip).astype(np.float32)
        return self._policy(parts.get(None, parts))


def normalizer_of(model: Any, given: Any) -> Any:
    """The `VecNormalize` of a Stable-Baselines3 model: that of `like`, or else its own, if it had one."""
    normalizer = given or model.get_vec_normalize_env()
    # A model keeps an unnormalized observation only if it was trained behind one.
    if normalizer is None and getattr(model, "_last_original_obs", None) is not None:
        raise InputError(
            "This model was trained behind a VecNormalize, whose statistics are not in its .zip. "
            "Give like=VecNormalize.load(file, envs)"
        )
    return normalizer


def as_function(policy: Any, normalizer: Any = None) -> Policy:
    """`policy`, which was trained behind the `VecNormalize` `normalizer` if there is one."""
    function: Policy
    if isinstance(policy, str | os.PathLike):
        function = onnx = OnnxPolicy(policy)
        if onnx.like is not None:
            return onnx  # We exported it, with its normalization inside.
    elif hasattr(policy, "predict"):
        function = _SB3Policy(policy)
        if hasattr(policy, "get_vec_normalize_env"):
            normalizer = normalizer_of(policy, normalizer)
    elif callable(policy):
        function = policy
    else:
        raise InputError(
            f"A policy is a function, a Stable-Baselines3 model or an ONNX file's path, not {shown(policy)}"
        )
    return _Normalized(function, normalizer) if normalizer is not None and normalizer.norm_obs else function
