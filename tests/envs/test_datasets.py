"""The expert's flights as a Minari data set."""

import numpy as np
import pytest

from sim3d.errors import InputError

minari = pytest.importorskip("minari")

from sim3d.envs import datasets  # noqa: E402
from sim3d.envs.datasets import write_expert_dataset  # noqa: E402

ID, DETUMBLE = "sim3d/test/expert-v0", "sim3d/Detumble-v0"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    return tmp_path


def test_each_episode_replays_in_the_recovered_environment(monkeypatch):
    monkeypatch.setattr(datasets, "_BATCH", 2)
    start = {"distance": np.array([2.0, 3.0]), "stuck_off": 1}
    write_expert_dataset(ID, "sim3d/Waypoint-v0", 3, seed=7, action_repeat=5, start=start)
    dataset = minari.load_dataset(ID)
    seeds = [row["seed"] for row in dataset.storage.get_episode_metadata(range(len(dataset)))]
    assert seeds == [7, 8, 9]
    with dataset.recover_environment() as env:
        for seed, episode in zip(seeds, dataset, strict=True):
            first, first_info = env.reset(seed=seed)
            seen, rewards, terminated, truncated, infos = zip(*map(env.step, episode.actions), strict=True)
            np.testing.assert_allclose(episode.observations, [first, *seen], atol=1e-5)
            np.testing.assert_allclose(episode.rewards, rewards, atol=1e-4)
            np.testing.assert_array_equal(
                [episode.terminations, episode.truncations], [terminated, truncated]
            )
            assert episode.infos.keys() == first_info.keys()
            np.testing.assert_allclose(episode.infos["impulse"][1:], [info["impulse"] for info in infos])
            assert episode.infos["is_success"].nonzero()[0].tolist() == [len(episode)]


def test_pictures_are_stored_exactly_and_a_failure_is_kept():
    dataset = write_expert_dataset(ID, "sim3d/Dock-v0", 1, pixels=32, time_limit=0.2, action="binary")
    episode = dataset[0]
    with dataset.recover_environment() as env:
        np.testing.assert_array_equal(episode.observations["pixels"][0], env.reset(seed=0)[0]["pixels"])
        assert episode.actions[0] in env.action_space
    assert episode.truncations.tolist() == [False, True]
    assert episode.infos["failure"].tolist() == [b"", b"", b"time_limit"]


def test_a_data_set_is_never_replaced():
    write_expert_dataset(ID, DETUMBLE, 2)
    with pytest.raises(InputError, match="already"):
        write_expert_dataset(ID, DETUMBLE, 1)
    assert len(minari.load_dataset(ID)) == 2


def test_a_function_is_flown_but_not_stored(caplog):
    dataset = write_expert_dataset(ID, DETUMBLE, 1, reward=lambda state: 3.0)
    assert set(dataset[0].rewards) == {3.0}
    assert dataset.env_spec is None
    assert "recover_environment" in caplog.text


def test_an_interrupted_run_leaves_no_data_set(folder):
    def interrupt(state):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_expert_dataset(ID, DETUMBLE, 1, failure=interrupt)
    assert not (folder / ID).exists()


@pytest.mark.parametrize(
    ("name", "episodes", "cause"), [("expert", 1, "version"), ("../up-v0", 1, "id"), (ID, 0, "episodes")]
)
def test_a_bad_request_writes_nothing(folder, name, episodes, cause):
    with pytest.raises(InputError, match=cause):
        write_expert_dataset(name, DETUMBLE, episodes)
    assert not list(folder.iterdir())
