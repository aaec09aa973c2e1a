"""Import generated hulls with wings, masts and booms, and dock each at the stock station under the autopilot.

Run `python -m benchmarks.lopsided_hulls [--count 200] [--first 0]`. It exits 1 if any fails to dock, or
touches the station anywhere but at its port.
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

import sim3d
from sim3d.controllers import Dock
from sim3d.importer.clearance import STATION_PORTS
from tests.pilots.generated_ships import log_uniform, random_direction


def random_boxes(rng):
    """A bus 0.1 to 6 m across, and one to five appendages up to 15 times as long: (size, center, rpy)."""
    bus = log_uniform(rng, 0.1, 6.0)
    sides = bus * np.exp(rng.uniform(-0.5, 0.5, 3))
    boxes = [(sides, np.zeros(3), np.zeros(3))]
    for _ in range(rng.integers(1, 6)):
        length = bus * log_uniform(rng, 1.5, 15.0)
        is_wing = rng.random() < 0.5
        section = (0.03, rng.uniform(0.5, 1.5)) if is_wing else (rng.uniform(0.03, 0.15),) * 2
        # Most lie along an axis, as built ones do. Some run through the bus, and the rest start at it.
        square = Rotation.from_euler("xyz", 90 * rng.integers(0, 4, 3), degrees=True)
        turn = square if rng.random() < 0.7 else Rotation.from_quat(random_direction(rng, 4))
        center = sides * rng.uniform(-0.5, 0.5, 3) + turn.apply([rng.choice([0, 0.5, 0.5]) * length, 0, 0])
        rpy = turn.as_euler("xyz", suppress_warnings=True)
        boxes.append((np.array([length, *np.multiply(section, bus)]), center, rpy))
    return boxes


def write_hull(seed, folder):
    """Every fourth is an STL file. The others are URDF, where each box is a link with no mass."""
    boxes = random_boxes(np.random.default_rng(seed))
    if seed % 4 == 3:
        place = trimesh.transformations.compose_matrix
        meshes = [trimesh.creation.box(size, place(angles=rpy, translate=xyz)) for size, xyz, rpy in boxes]
        trimesh.util.concatenate(meshes).export(folder / "hull.stl")
        return folder / "hull.stl"
    text = ""
    for index, box in enumerate(boxes):
        size, xyz, rpy = (" ".join(map(str, values)) for values in box)
        text += (
            f'<link name="{index}"><collision><geometry><box size="{size}"/></geometry></collision></link>'
        )
        if index:
            ends = f'<parent link="0"/><child link="{index}"/><origin xyz="{xyz}" rpy="{rpy}"/>'
            text += f'<joint name="{index}" type="fixed">{ends}</joint>'
    (folder / "hull.urdf").write_text(f'<robot name="hull">{text}</robot>')
    return folder / "hull.urdf"


def dock(imported):
    """What went wrong, or None, and the seconds flown."""
    model = imported.model
    with sim3d.World(wear=False) as world:
        target = world.add("station").ports[STATION_PORTS[model.ports[0].diameter]]
        start = target.position + (60 + np.linalg.norm(imported.extents)) * target.axis + (3, 12, 5)
        ship = world.add(model, position=start)
        ship.pilot = Dock(ship.ports["nose"], target)
        world.run(6000, until=lambda: ship.pilot.done)
        kinds = [event.kind for event in world.events]
        exceeded = [event.exceeded for event in world.events if getattr(event, "exceeded", None)]
        untouched = "docked" in kinds and "collision" not in kinds
        return ship.pilot.failure or exceeded or (None if untouched else kinds or "out of time"), world.time


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    arguments = parser.parse_args()
    failures, lengths, start = 0, [], time.process_time()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SIM3D_CACHE_DIR"] = scratch
        for seed in range(arguments.first, arguments.first + arguments.count):
            file = write_hull(seed, Path(scratch))
            imported = sim3d.import_ship(file, Path(scratch, "ship.urdf"), overwrite=True)
            failure, seconds = dock(imported)
            lengths.append(imported.extents.max())
            failures += bool(failure)
            print(f"{seed}: {lengths[-1]:.3g} m, {failure or 'docked'} at {seconds:.0f} s", flush=True)
    print(
        f"{arguments.count - failures} of {arguments.count} hulls docked untouched. They were "
        f"{min(lengths):.2g} to {max(lengths):.3g} m long. CPU: {time.process_time() - start:.0f} s"
    )
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
