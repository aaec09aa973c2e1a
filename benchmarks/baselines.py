"""Trains the PPO baselines, and writes their curves, picture and table: python -m benchmarks.baselines.

It takes about half an hour. The runs in docs/curves are kept, so delete those files to train anew.
"""

import csv
import itertools
import time
from pathlib import Path

from matplotlib.figure import Figure

from demos import train_ppo as demo
from sim3d.envs.registration import TASK_NAMES

FOLDER = Path(__file__).parents[1] / "docs" / "curves"
EPISODES, CHECK_EPISODES = 300, 50
SETUPS = {
    "wrench": ({"action": "wrench"}, range(3)),
    "throttle": ({"action": "throttle"}, range(3)),
    "wrench, no guidance": ({"action": "wrench", "weights": {"guidance": 0}}, range(1)),
}
COLUMNS = "policy", "seed", "actions", "cpu_seconds", "episodes", "success", "return", "impulse", "cost"


def lines_of(task: str) -> list[dict[str, str]]:
    file = FOLDER / f"{task.lower()}.csv"
    return list(csv.DictReader(file.read_text(encoding="utf-8").splitlines())) if file.exists() else []


def line(policy: str, seed: int, actions: int, seconds: float, episodes: int, means: dict) -> dict:
    values = policy, seed, actions, round(seconds, 1), episodes, *(round(x, 3) for x in means.values())
    return dict(zip(COLUMNS, values, strict=True))


def trained(task: str, name: str, seed: int) -> list[dict]:
    """The checks along one run, and last its score on fresh seeds. Only the learning is timed."""
    keywords, lines, clock = SETUPS[name][0], [], {"since": time.process_time(), "spent": 0.0}

    def check(model: demo.PPO, episodes: int = CHECK_EPISODES, first: int = demo.CHECK_SEED) -> None:
        clock["spent"] += time.process_time() - clock["since"]
        means = demo.score(task, demo.policy_of(model), episodes, first, **keywords)
        lines.append(line(name, seed, model.num_timesteps, clock["spent"], episodes, means))
        clock["since"] = time.process_time()

    model = demo.train(task, demo.DEFAULT_STEPS.get(task, demo.USUAL_STEPS), seed, check, **keywords)
    check(model, EPISODES, demo.FRESH_SEED)
    return lines


def fly_missing(task: str) -> None:
    runs = [("expert", 0), *((name, seed) for name, (_, seeds) in SETUPS.items() for seed in seeds)]
    for name, seed in runs:
        lines = lines_of(task)
        if any((each["policy"], each["seed"]) == (name, str(seed)) for each in lines):
            continue
        if name == "expert":
            lines.append(line(name, 0, 0, 0, EPISODES, demo.score(task, None, EPISODES, demo.FRESH_SEED)))
        else:
            lines += trained(task, name, seed)
        with (FOLDER / f"{task.lower()}.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, COLUMNS, lineterminator="\n")
            writer.writeheader()
            writer.writerows(lines)


def print_table() -> None:
    print("| Task | Policy | Success by seed (%) | Return | Impulse (N s) | Cost | CPU s |")
    print("| --- " * 7 + "|")
    for task, policy in itertools.product(TASK_NAMES, ("expert", *SETUPS)):
        scores = [
            each for each in lines_of(task) if (each["policy"], each["episodes"]) == (policy, str(EPISODES))
        ]
        paid, impulse, cost, seconds = (
            sum(float(each[key]) for each in scores) / len(scores)
            for key in ("return", "impulse", "cost", "cpu_seconds")
        )
        rates = ", ".join(f"{100 * float(each['success']):.0f}" for each in scores)
        name, seconds = (task, "") if policy == "expert" else ("", f"{seconds:.0f}")
        print(f"| {name} | {policy} | {rates} | {paid:.1f} | {impulse:,.0f} | {cost:.2f} | {seconds} |")


def draw() -> None:
    figure = Figure(figsize=(12, 5.4), layout="constrained")
    *plots, spare = figure.subplots(2, 4, sharey=True).ravel()
    for axes, task in zip(plots, TASK_NAMES, strict=True):
        for (policy, seed), run in itertools.groupby(lines_of(task), lambda x: (x["policy"], x["seed"])):
            points = [(int(each["actions"]) / 1e6, 100 * float(each["success"])) for each in run]
            if policy == "expert":
                axes.axhline(points[0][1], color="gray", linestyle="--", label=policy)
            else:
                color, label = f"C{list(SETUPS).index(policy)}", policy if seed == "0" else None
                axes.plot(*zip(*points[:-1], strict=True), color=color, alpha=0.8, label=label)
        axes.set(title=f"{task}-v0", xlabel="Million actions", xlim=0, ylim=(-5, 105))
    for axes in plots[::4]:
        axes.set_ylabel("Success (%)")
    spare.axis("off")
    spare.legend(*plots[0].get_legend_handles_labels(), loc="center")
    figure.savefig(FOLDER / "ppo.png", dpi=90)


if __name__ == "__main__":
    for task in TASK_NAMES:
        fly_missing(task)
    print_table()
    draw()
