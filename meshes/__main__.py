"""Writes the stock ships' URDF files and meshes again: `python -m sim3d.meshes`."""

from pathlib import Path

from sim3d.meshes.near_future import capsule, ferry, freeflyer, station
from sim3d.meshes.starships import corsair, courier, cruiser, dreadnought
from sim3d.model.saving import urdf_files

SHIPS = (capsule, ferry, station, freeflyer, cruiser, dreadnought, corsair, courier)

if __name__ == "__main__":
    models = (Path(__file__).parents[1] / "models").resolve()
    for make in SHIPS:
        ship = make()
        for name, data in urdf_files(ship, f"{ship.name}.urdf", "../meshes", f"{ship.name}_").items():
            (models / name).write_bytes(data)
