"""Train PPO from scratch on a default task, and score it on fresh seeds beside the autopilot.

    python demos/train_ppo.py Detumble
    python demos/train_ppo.py Dock --curve dock.csv --save dock.zip
    python demos/train_ppo.py Detumble --dead 1
    python demos/train_ppo.py Dock --normalize --onnx dock.onnx

Needs Stable-Baselines3: pip install -e ".[sb3,onnx]"
"""

import argparse
import csv
import time
from collections.abc import Callable
from pathlib import Path

import gymnasium
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize

from sim3d.compiled import on_first_compile
from sim3d.envs.exporting import export_onnx
from sim3d.envs.sb3 import SB3VecEnv

KEYWORDS = {"action": "wrench", "action_repeat": 5, "threads": 1}
ENVIRONMENTS, STEPS_PER_UPDATE = 256, 32
DEFAULT_STEPS = {"Detumble": 81_920, "Dock": 655_360, "Waypoint": 655_360}
CHECKS = 10
CHECK_SEED, FRESH_SEED = 1_000_000, 2_000_000


def success_rate(task: str, policy: Callable | None, episodes: int, seed: int, dead: int = 0) -> float:
    """How often a policy succeeds, with `dead` random thrusters. None is the autopilot."""
    envs = gymnasium.make_vec(f"sim3d/{task}-v0", episodes, start={"stuck_off": dead}, **KEYWORDS)
    observations, _ = envs.reset(seed=seed)
    flying, successes = np.ones(episodes, bool), 0
    while flying.any():
        actions = policy(observations) if policy else envs.unwrapped.expert_action()
        observations, _, terminated, truncated, info = envs.step(actions)
        successes += (info["is_success"] & flying).sum()
        flying &= ~(terminated | truncated)
    envs.close()
    return successes / episodes


def policy_of(model: PPO) -> Callable:
    normalizer = model.get_vec_normalize_env()
    seen = normalizer.normalize_obs if normalizer else np.asarray
    return lambda observations: model.predict(seen(observations), deterministic=True)[0]


def train(
    task: str, steps: int, seed: int, report: Callable[[PPO], None], dead: int = 0, normalize: bool = False
) -> PPO:
    """Learn for `steps` actions, and call `report` now and then."""
    torch.set_num_threads(1)  # A network this small gains nothing from more.
    envs = SB3VecEnv(f"sim3d/{task}-v0", ENVIRONMENTS, start={"stuck_off": dead}, **KEYWORDS)
    model = PPO(
        "MlpPolicy",
        VecNormalize(envs, norm_reward=False) if normalize else envs,
        n_steps=STEPS_PER_UPDATE,
        batch_size=1024,
        n_epochs=4,
        gamma=0.97,
        gae_lambda=0.8,
        policy_kwargs={"log_std_init": -1.5},
        seed=seed,
        device="cpu",
    )
    for check in range(CHECKS):
        model.lr_schedule = lambda _, left=1 - check / CHECKS: 2e-3 * left
        model.learn(steps * (check + 1) // CHECKS - model.num_timesteps, reset_num_timesteps=False)
        report(model)
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("task", choices=DEFAULT_STEPS)
    parser.add_argument("--steps", type=int, help="actions to learn from")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--dead", type=int, default=0, help="thrusters stuck off in each episode")
    parser.add_argument("--episodes", type=int, default=1000, help="in the final score")
    parser.add_argument("--curve", type=Path, help="write the learning curve to this CSV file")
    parser.add_argument("--save", type=Path, help="write the trained model to this file")
    parser.add_argument("--normalize", action="store_true", help="scale observations by their statistics")
    parser.add_argument("--onnx", type=Path, help="write the policy, with its normalization, to this file")
    options = parser.parse_args()
    task = options.task
    on_first_compile(lambda: print("Compiling, on the first run only...", flush=True))

    curve = []

    def report(model: PPO) -> None:
        rate = success_rate(task, policy_of(model), min(100, options.episodes), CHECK_SEED, options.dead)
        curve.append((model.num_timesteps, round(time.process_time(), 1), rate))
        print("{:>9,} actions {:>6} CPU seconds {:>5.0%}".format(*curve[-1]), flush=True)

    model = train(
        task, options.steps or DEFAULT_STEPS[task], options.seed, report, options.dead, options.normalize
    )
    if options.save:
        model.save(options.save)
        if options.normalize:
            model.get_vec_normalize_env().save(options.save.with_suffix(".normalize.pkl"))
    if options.onnx:
        export_onnx(model, options.onnx, overwrite=True)
    if options.curve:
        with options.curve.open("w", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows([("actions", "cpu_seconds", "success"), *curve])
    for name, policy in (("PPO", policy_of(model)), ("Autopilot", None)):
        rate = success_rate(task, policy, options.episodes, FRESH_SEED, options.dead)
        print(f"{name}: {rate:.1%} of {options.episodes} fresh episodes")


if __name__ == "__main__":
    main()
