"""Check allocation against scipy's HiGHS, over many layouts and requests.

Run `python -m benchmarks.allocation [--layouts N] [--files FOLDER]`. It exits 1 if a family is over 1e-6 out.
"""

import argparse
import sys
from pathlib import Path

import numpy as np

from tests.thrusters.oracle import FAMILIES, published, rounding_errors, worst_errors

LIMIT = 1e-6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--layouts", type=int, default=100, help="of each family; each takes 8 requests")
    parser.add_argument("--files", type=Path, help="a folder of published layouts, as JSON")
    options = parser.parse_args()
    families = {family.__name__: family for family in FAMILIES}
    if options.files:
        families |= {path.stem: published(path) for path in sorted(options.files.glob("*.json"))}
    print(f"{'Worst relative error':22}{'share':>10}{'cost':>10}{'wrench':>10}{'power':>10}{'by a hair':>12}")
    worst = 0.0
    for name, family in families.items():
        found, grazing = worst_errors(family, options.layouts)
        print(f"{name:22}" + "".join(f"{error:10.1e}" for error in found) + f"{grazing:12}", flush=True)
        worst = max(worst, *found)
    print(f"{'Off symmetry by':22}{'share':>10}{'as meant':>10}{'wrench':>10}")
    for noise in 10.0 ** np.arange(-9, -3):
        found = np.max([rounding_errors(noise, seed) for seed in range(options.layouts)], axis=0)
        print(f"{noise:<22.0e}" + "".join(f"{error:10.1e}" for error in found), flush=True)
    sys.exit(int(worst > LIMIT))


if __name__ == "__main__":
    main()
