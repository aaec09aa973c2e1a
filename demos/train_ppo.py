"""Train PPO from scratch on a stock task, and score it on fresh seeds beside the autopilot.

    python demos/train_ppo.py Detumble
    python demos/train_ppo.py Dock --action throttle --seed 1 --curve dock.csv --save dock.zip
    python demos/train_ppo.py Waypoint --no-guidance
    python demos/train_ppo.py Dock --dead 1 --normalize --onnx dock.onnx

Needs Stable-Baselines3: pip install -e ".[sb3,onnx]"
"""

import argparse
import csv
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize

from sim3d.compiled import on_first_compile
from sim3d.envs.exporting import export_onnx
from sim3d.envs.sb3 import SB3VecEnv
from sim3d.errors import Sim3dError

# Noise that is drawn anew every control step averages out, so PPO explores better if each action is held.
KEYWORDS = {"action": "wrench", "action_repeat": 5, "threads": 1}
ENVIRONMENTS, STEPS_PER_UPDATE = 128, 32
DEFAULT_STEPS = {"Detumble": 163_840, "Waypoint": 655_360}
USUAL_STEPS = 983_040
LEARNING_RATE = 1.5e-3
# The noise must end small. Contact limits are tight, and a policy learns to count on noise that is clipped.
FIRST_LOG_STD, LAST_LOG_STD = -1.8, -3.5
# A thruster whose mean action is far below 0 never fires, and so is never learned.
FIRST_THROTTLE = 0.2
CHECKS = 10
CHECK_SEED, FRESH_SEED = 1_000_000, 2_000_000


def score(task: str, policy: Callable | None, episodes: int, seed: int, **keywords: Any) -> dict[str, float]:
    """A policy's mean `success`, `return`, `impulse` (N s) and `cost` by episode. None is the autopilot."""
    envs = gymnasium.make_vec(f"sim3d/{task}-v0", episodes, **KEYWORDS | keywords)
    observations, _ = envs.reset(seed=seed)
    flying, totals = np.ones(episodes, bool), np.zeros(4)
    while flying.any():
        actions = policy(observations) if policy else envs.unwrapped.expert_action()
        observations, rewards, terminated, truncated, info = envs.step(actions)
        ended = terminated | truncated
        totals += np.array([info["is_success"], rewards, info["impulse"] * ended, info["cost"]]) @ flying
        flying &= ~ended
    envs.close()
    return dict(zip(("success", "return", "impulse", "cost"), (totals / episodes).tolist(), strict=True))


def success_rate(task: str, policy: Callable | None, episodes: int, seed: int, **keywords: Any) -> float:
    return score(task, policy, episodes, seed, **keywords)["success"]


def policy_of(model: PPO) -> Callable:
    seen = model.get_vec_normalize_env().normalize_obs
    return lambda observations: model.predict(seen(observations), deterministic=True)[0]


def train(
    task: str, steps: int, seed: int, report: Callable[[PPO], None], normalize: bool = False, **keywords: Any
) -> PPO:
    """Learn for `steps` actions, and call `report` now and then. `keywords` go to the environment."""
    torch.set_num_threads(1)  # A network this small gains nothing from more.
    envs = SB3VecEnv(f"sim3d/{task}-v0", ENVIRONMENTS, **KEYWORDS | keywords)
    gamma = 0.97
    model = PPO(
        "MlpPolicy",
        # Rewards are scaled, and the limit is raised so that a rare success is not clipped.
        VecNormalize(envs, norm_obs=normalize, gamma=gamma, clip_reward=100),
        n_steps=STEPS_PER_UPDATE,
        batch_size=512,
        n_epochs=4,
        gamma=gamma,
        gae_lambda=0.8,
        seed=seed,
        device="cpu",
    )
    space, policy = envs.action_space, model.policy
    continuous = isinstance(space, gymnasium.spaces.Box)
    if continuous and space.low.min() == 0:
        policy.action_net.bias.data += FIRST_THROTTLE * space.high.max()
    for check, log_std in enumerate(np.linspace(FIRST_LOG_STD, LAST_LOG_STD, CHECKS)):
        if continuous:
            policy.log_std.data.clamp_(max=log_std + np.log(space.high.max()))
        model.lr_schedule = lambda _, left=1 - check / CHECKS: LEARNING_RATE * left
        model.learn(steps * (check + 1) // CHECKS - model.num_timesteps, reset_num_timesteps=False)
        # Statistics that went on changing would keep moving the point that the policy aims at.
        model.get_env().training = not normalize
        report(model)
    return model


def read_options() -> argparse.Namespace:
    tasks = [spec.name for spec in gymnasium.registry.values() if spec.namespace == "sim3d"]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("task", choices=tasks)
    parser.add_argument(
        "--action",
        choices=("wrench", "throttle", "on_time", "binary"),
        help="wrench by default, but throttle in DockHard",
    )
    parser.add_argument("--steps", type=int, help="actions to learn from")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--no-guidance", action="store_true", help="leave the guidance term out of the reward"
    )
    parser.add_argument("--dead", type=int, default=0, help="thrusters stuck off in each episode")
    parser.add_argument("--episodes", type=int, default=1000, help="in the final score")
    parser.add_argument("--curve", type=Path, help="write the learning curve to this CSV file")
    parser.add_argument("--save", type=Path, help="write the trained model to this file")
    parser.add_argument("--normalize", action="store_true", help="scale observations by their statistics")
    parser.add_argument("--onnx", type=Path, help="write the policy, with its normalization, to this file")
    return parser.parse_args()


def keywords_for(options: argparse.Namespace) -> dict[str, Any]:
    """The environment's keywords that the options ask for."""
    keywords = {"action": options.action or ("throttle" if options.task == "DockHard" else "wrench")}
    if options.dead:
        keywords["start"] = {"stuck_off": options.dead}
    if options.no_guidance:
        keywords["weights"] = {"guidance": 0}
    return keywords


def write_files(options: argparse.Namespace, model: PPO, curve: list[tuple]) -> None:
    if options.save:
        model.save(options.save)
        if options.normalize:
            model.get_vec_normalize_env().save(options.save.with_suffix(".normalize.pkl"))
    if options.onnx:
        export_onnx(model, options.onnx, overwrite=True)
    if options.curve:
        with options.curve.open("w", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows([("actions", "cpu_seconds", "success"), *curve])


def main() -> None:
    options = read_options()
    task, keywords, curve = options.task, keywords_for(options), []
    on_first_compile(lambda: print("Compiling, on the first run only...", flush=True))

    def report(model: PPO) -> None:
        rate = success_rate(task, policy_of(model), min(100, options.episodes), CHECK_SEED, **keywords)
        curve.append((model.num_timesteps, round(time.process_time(), 1), rate))
        print("{:>9,} actions {:>6} CPU seconds {:>5.0%}".format(*curve[-1]), flush=True)

    steps = options.steps or DEFAULT_STEPS.get(task, USUAL_STEPS)
    model = train(task, steps, options.seed, report, options.normalize, **keywords)
    write_files(options, model, curve)

    flights = [("PPO", policy_of(model), {}), ("Autopilot", None, {})]
    if keywords["action"] == "throttle":
        flights.insert(1, ("PPO at action_repeat=1", policy_of(model), {"action_repeat": 1}))
    for name, policy, changes in flights:
        means = score(task, policy, options.episodes, FRESH_SEED, **keywords | changes)
        print(
            f"{name}: {means['success']:.1%} of {options.episodes} fresh episodes, with a mean return of "
            f"{means['return']:.1f}, {means['impulse']:,.0f} N s and a safety cost of {means['cost']:.2f}"
        )


if __name__ == "__main__":
    try:
        main()
    except Sim3dError as error:
        raise SystemExit(error) from None
