"""Every timed job, as one table: python -m benchmarks [PART ...]

It needs the peers: pip install ".[peers]". Each part has its own process, to keep their memory apart.
The sweeps, which count successes and take options, run by themselves: python -m benchmarks.NAME
"""

import importlib
import subprocess
import sys

PARTS = (
    "core",
    "orbits",
    "environments",
    "pictures",
    "ways_in",
    "remote",
    "viewer",
    "importing",
    "endurance",
)

if __name__ == "__main__":
    names = sys.argv[1:] or PARTS
    if unknown := set(names) - set(PARTS):
        sys.exit(f"Unknown part {unknown.pop()!r}. Choices: {', '.join(PARTS)}")
    if len(names) == 1:
        for row in importlib.import_module(f"benchmarks.{names[0]}").rows():
            print(row, flush=True)
    else:
        print("| Job | Result | Target | |\n| --- | --- | --- | --- |", flush=True)
        sys.exit(max(subprocess.call([sys.executable, "-m", "benchmarks", name]) for name in names))
