"""Import every mesh and URDF file under a folder, and dock each ship at the station under the autopilot.

Run `python -m benchmarks.import_samples FOLDER [--unit FILE=UNIT ...]`. It exits 1 if any fails to dock.
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

import sim3d
from sim3d.controllers import Dock
from sim3d.importer.clearance import STATION_PORTS
from sim3d.model.spec import MESH_SUFFIXES


def dock(model):
    """Why the ship did not dock, or None, and the time taken."""
    with sim3d.World() as world:
        target = world.add("station").ports[STATION_PORTS[model.ports[0].diameter]]
        ship = world.add(model, name="import", position=target.position + 60 * target.axis + (3, 12, 5))
        ship.pilot = Dock(ship.ports["nose"], target)
        world.run(3000, until=lambda: ship.pilot.done)
        faults = [e.as_dict() for e in world.events if e.kind == "collision" or getattr(e, "exceeded", None)]
        late = None if ship.ports["nose"].docked_to else "out of time"
        return ship.pilot.failure or faults or late, world.time


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--unit", action="append", default=[])
    arguments = parser.parse_args()
    units, failed = dict(text.split("=") for text in arguments.unit), False
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SIM3D_CACHE_DIR"] = scratch
        for file in sorted(f for f in arguments.folder.rglob("*") if f.suffix in (".urdf", *MESH_SUFFIXES)):
            start = time.process_time()
            try:
                imported = sim3d.import_ship(
                    file, Path(scratch, "a.urdf"), unit=units.get(file.name), overwrite=True
                )
            except sim3d.Sim3dError as error:
                print(f"{file.name}: refused: {error}")
                continue
            seconds, size = time.process_time() - start, imported.extents.max()
            mass = imported.model.mass_properties.mass
            failure, flight = dock(imported.model)
            failed |= bool(failure)
            print(
                f"{file.name}: {size:.3g} m, {mass:.4g} kg, in {seconds:.1f} s, "
                f"error {imported.mean_error / size:.2%} mean and {imported.max_error / size:.1%} worst; "
                f"{failure or 'docked'} at {flight:.0f} s",
                flush=True,
            )
    return failed


if __name__ == "__main__":
    sys.exit(main())
