"""Train PPO with RLlib, each worker stepping a native batch.

    python demos/train_rllib.py                     on a Ray of its own, on this machine
    python demos/train_rllib.py --address auto      on a cluster, with sim3d installed on every node

Needs RLlib: pip install -e ".[rllib]"
"""

import argparse
import os
import tempfile
from pathlib import Path

import gymnasium

from sim3d.envs.registration import register


def make_batch(config: dict) -> gymnasium.vector.VectorEnv:
    """Runs on each worker. Ray shares out the cores, so a batch keeps to one thread."""
    register()
    name = f"sim3d/{config['task']}-v0"
    return gymnasium.make_vec(name, config["num_envs"], action="wrench", action_repeat=5, threads=1)


def keep_ray_to_this_machine(folder: str) -> None:
    """Stop a local Ray from contacting any other address. Call it before Ray is imported."""
    # Unless it finds this file in its home, Ray asks cloud metadata services where it is.
    Path(folder, "ray_bootstrap_config.yaml").write_text("{}")
    os.environ.setdefault("XDG_CACHE_HOME", str(Path.home() / ".cache"))
    os.environ.update(
        HOME=folder,
        RAY_TMPDIR=folder,
        RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",  # Or it swaps 127.0.0.1 for the machine's own address.
        RAY_USAGE_STATS_ENABLED="0",
        RAY_USAGE_STATS_REPORT_URL="",
    )


def train(options: argparse.Namespace) -> None:
    import ray
    from ray.rllib.algorithms.ppo import PPOConfig
    from ray.tune import register_env

    if options.address:
        ray.init(options.address)
    else:
        ray.init("local", num_cpus=options.workers + 1, include_dashboard=False, _node_ip_address="127.0.0.1")
    register_env("sim3d", make_batch)
    config = (
        PPOConfig()
        .environment("sim3d", env_config={"task": options.task})
        .env_runners(
            num_env_runners=options.workers,
            num_envs_per_env_runner=32,
            gym_env_vectorize_mode="vector_entry_point",
            sample_timeout_s=600,  # A worker's first steps compile.
        )
        .training(
            train_batch_size_per_learner=4096,
            minibatch_size=512,
            num_epochs=6,
            lr=1e-3,
            gamma=0.97,
            lambda_=0.8,
        )
        .rl_module(model_config={"fcnet_hiddens": [64, 64], "vf_share_layers": False})
    )
    algorithm = config.build_algo()
    try:
        for _ in range(options.iterations):
            result = algorithm.train()["env_runners"]
            steps, score = result["num_env_steps_sampled_lifetime"], result.get("episode_return_mean")
            print(
                f"{steps:>9,.0f} actions, mean return {'not known yet' if score is None else round(score, 2)}"
            )
    finally:
        algorithm.stop()
        ray.shutdown()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--task", choices=["Detumble", "Waypoint", "Dock", "Capture"], default="Detumble")
    parser.add_argument("--address", help="of a running cluster")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--iterations", type=int, default=12)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        if not options.address:
            keep_ray_to_this_machine(folder)
        train(options)


if __name__ == "__main__":
    main()
