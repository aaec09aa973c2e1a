"""Writes the expert's flights as a Minari data set, for imitation and offline learning."""

import contextlib
import dataclasses
import logging
import shutil
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import VectorEnv
from pydantic import Field

from sim3d.errors import InputError
from sim3d.model.files import shown, validated
from sim3d.model.spec import Spec

try:
    import h5py  # noqa: F401  Minari leaves it optional, and would miss it only after the flights.
    import minari
    from minari.data_collector import EpisodeBuffer
    from minari.dataset.minari_dataset import parse_dataset_id
    from minari.storage import get_dataset_path
except ImportError:
    raise InputError('Data sets need Minari. In the sim3d folder: pip install ".[minari]"') from None

_log = logging.getLogger("sim3d")
_BATCH, _BATCH_WITH_PICTURES = 64, 4
"""How many episodes are flown, and so held in memory, at once."""
_LARGE_OBSERVATION = 1000


class _Request(Spec):
    dataset_id: str
    episodes: Annotated[int, Field(ge=1)]
    seed: Annotated[int, Field(ge=0, lt=2**62)]


def write_expert_dataset(dataset_id: str, env_id: str, episodes: int, seed: int = 0, **keywords: Any) -> Any:
    """Fly the expert, and return its episodes as a new `minari.MinariDataset` in Minari's local folder.

    `keywords` are those of `gymnasium.make(env_id)`. Episode i is the one that `reset(seed=seed + i)` begins,
    and is kept whether or not it succeeds. A `dataset_id` that is in use is an error.
    """
    asked = validated(_Request, {"dataset_id": dataset_id, "episodes": episodes, "seed": seed}, "data set")
    _check_id(dataset_id)
    seeds = range(asked.seed, asked.seed + asked.episodes)
    with contextlib.ExitStack() as stack:
        env = stack.enter_context(gymnasium.make(env_id, **keywords))
        large = gymnasium.spaces.flatdim(env.observation_space) > _LARGE_OBSERVATION
        size = min(len(seeds), _BATCH_WITH_PICTURES if large else _BATCH)
        envs = gymnasium.make_vec(env_id, size, **keywords)
        stack.callback(envs.close)
        dataset = stack.enter_context(_new_dataset(dataset_id, env))
        for first in range(0, len(seeds), size):
            dataset.update_dataset_from_buffer(_flown(envs, seeds[first : first + size]))
    return minari.load_dataset(dataset_id)


def _check_id(dataset_id: str) -> None:
    try:
        parse_dataset_id(dataset_id)
    except (TypeError, ValueError):
        raise InputError(
            f'A data set\'s id is like "sim3d/dock/expert-v0", with a version, not {shown(dataset_id)}'
        ) from None
    if (folder := get_dataset_path(dataset_id)).exists():
        raise InputError(f"The data set {dataset_id} is already in {folder}. Give another name or version")


@contextlib.contextmanager
def _new_dataset(dataset_id: str, env: gymnasium.Env[Any, Any]) -> Iterator[Any]:
    """An empty data set, which is removed unless it is filled to the end."""
    assert env.spec is not None
    with warnings.catch_warnings():
        # Minari asks for an author, an address and a link, which only a published data set needs.
        warnings.filterwarnings("ignore", "`.*` is set to None|env_spec is None", UserWarning)
        dataset = minari.create_dataset_from_buffers(
            dataset_id,
            [],
            env=_storable(env.spec),
            algorithm_name="sim3d expert",
            description=f"Flights of the expert in {env.spec.id}",
            jpeg_encoding=False,
            observation_space=env.observation_space,
            action_space=env.action_space,
        )
    try:
        yield dataset
    except BaseException:
        shutil.rmtree(get_dataset_path(dataset_id))
        raise


def _storable(spec: EnvSpec) -> EnvSpec | None:
    """What `recover_environment` builds from, or None if JSON cannot hold the keywords."""
    try:
        spec = dataclasses.replace(spec, kwargs=_plain(spec.kwargs))
        spec.to_json()
    except (TypeError, ValueError) as error:
        _log.warning("recover_environment() will not work, since the keywords cannot be stored: %s", error)
        return None
    return spec


def _plain(value: Any) -> Any:
    """`value` with its paths and numpy values as JSON holds them."""
    if isinstance(value, Mapping):
        return {key: _plain(part) for key, part in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return str(value.absolute()) if isinstance(value, Path) else value


def _flown(envs: VectorEnv[Any, Any, Any], seeds: range) -> list[Any]:
    """One whole episode for each seed, from the batch's first environments."""
    observation, info = envs.reset(seed=seeds[0])
    states, steps = [{"observations": observation, "infos": info}], []
    lengths = np.zeros(envs.num_envs, int)
    flying = np.arange(envs.num_envs) < len(seeds)
    while flying.any():
        action = envs.unwrapped.expert_action()  # type: ignore[attr-defined]
        observation, reward, terminated, truncated, info = envs.step(action)
        states.append({"observations": observation, "infos": info})
        steps.append(
            {"actions": action, "rewards": reward, "terminations": terminated, "truncations": truncated}
        )
        lengths += flying
        flying &= ~(terminated | truncated)
    all_states, all_steps = _stacked(states), _stacked(steps)
    return [
        EpisodeBuffer(seed=seed, **_cut(all_states, n, lengths[n] + 1), **_cut(all_steps, n, lengths[n]))
        for n, seed in enumerate(seeds)
    ]


def _stacked(values: list[Any]) -> Any:
    """Each step's arrays as one, with time first, and without the masks that a batch's `info` has."""
    if isinstance(values[0], Mapping):
        return {key: _stacked([value[key] for value in values]) for key in values[0] if key[0] != "_"}
    return np.stack(values)


def _cut(stacked: Any, n: int, length: int) -> Any:
    """The first `length` values of environment `n`."""
    if isinstance(stacked, Mapping):
        return {key: _cut(part, n, length) for key, part in stacked.items()}
    return stacked[:length, n]
