"""Dock from many random starts, and count what happens.

python -m benchmarks.docking_sweeps [SWEEP ...] [--runs N] [--first SEED]
"""

import argparse
import math
from collections import Counter

import numpy as np

from tests.pilots.docking_trials import SWEEPS, fly, trial_of, verdict


def report(sweep, seeds):
    verdicts, docked = Counter(), []
    for seed in seeds:
        trial = trial_of(sweep, seed)
        outcome = fly(trial)
        words = verdict(trial, outcome)
        verdicts[words] += 1
        if words.isupper():
            print(f"  seed {seed}: {words}: {outcome}", flush=True)
        if outcome.clean:
            docked.append(outcome)
    print(
        f"{sweep.__name__}: {len(seeds)} runs: " + "; ".join(f"{n} {words}" for words, n in verdicts.items())
    )
    figures = {
        "offset (mm)": [1e3 * o.contact.lateral_offset for o in docked],
        "angle (deg)": [math.hypot(o.contact.pitch_yaw_deg, o.contact.roll_deg) for o in docked],
        "time to contact (s)": [o.contact.time for o in docked],
        "time (s)": [o.time for o in docked],
        "impulse over mass (m/s)": [o.speed_spent for o in docked],
        "retries": [o.retries for o in docked],
    }
    for name, values in figures.items():
        print_spread(name, values)


def print_spread(name, values):
    if len(values):
        median, high, worst = np.percentile(values, [50, 99, 100])
        spread = f"median {median:<8.3g} 99% {high:<8.3g} worst {worst:<8.3g}"
        print(f"  {name:34} {spread} of {len(values)}", flush=True)


def run_sweeps(sweeps, report, doc):
    """The command line. `sweeps` gives each sweep's full size, and `report` flies one over some seeds."""
    by_name = {sweep.__name__: sweep for sweep in sweeps}
    parser = argparse.ArgumentParser(description=doc.splitlines()[0])
    parser.add_argument(
        "sweeps", nargs="*", metavar="SWEEP", help=f"any of {', '.join(by_name)}; default all"
    )
    parser.add_argument("--runs", type=int, help="in each sweep, in place of its full size")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    options = parser.parse_args()
    if unknown := set(options.sweeps) - set(by_name):
        parser.error(f"no sweep named {unknown.pop()!r}; choose from {', '.join(by_name)}")
    for name in options.sweeps or by_name:
        sweep = by_name[name]
        report(sweep, range(options.first, options.first + (options.runs or sweeps[sweep])))


if __name__ == "__main__":
    run_sweeps(SWEEPS, report, __doc__)
