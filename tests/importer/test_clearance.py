"""What the importer places docks without touching the station."""

import numpy as np
import pytest

from sim3d import ShipBuilder, import_ship, load_model, save_model
from sim3d.controllers import Dock
from sim3d.importer.outfitting import add_thrusters

HULLS = {
    "port on a wing's tip": [
        ((30, 0.06, 2), (0, 0, 0)),
        ((0.2, 8, 0.2), (0, 5, 0.5)),
        ((0.2, 0.2, 7), (0, -1, 0)),
    ],
    "mast ahead and to one side": [((14, 0.1, 0.1), (7, 0.8, -0.9)), ((1.5, 12, 0.05), (-0.5, -6, 0))],
    "wings level with the port": [((0.05, 40, 3), (0.98, 12, 0)), ((0.1, 0.1, 9), (-1, 0, 4))],
}


def hull(name):
    ship = ShipBuilder().box((2, 2, 2), mass=2000, position=(0, 0.3, 0))
    for size, position in HULLS[name]:
        ship.box(size, position=position, mass=50)
    return ship


def events_of_docking(world, model, port):
    target = world.add("station").ports[port]
    ship = world.add(model, position=target.position + 100 * target.axis + (3, 12, 5))
    ship.pilot = Dock(ship.ports["nose"], target)
    world.run(2000, until=lambda: ship.pilot.done)
    return [event.kind for event in world.events]


@pytest.mark.parametrize("name", HULLS)
def test_a_lopsided_hull_docks_untouched(world, tmp_path, name):
    imported = import_ship(save_model(hull(name).build(), tmp_path / "a.urdf"))
    assert "docks at station.forward" in imported.notes[-1]
    assert load_model(save_model(imported.model, tmp_path / "b.urdf")).notes == ()
    assert events_of_docking(world, imported.model, "forward") == ["contact", "capture", "docked"]


def test_a_port_stands_out_where_the_hull_would_touch_the_station(world, tmp_path):
    plate = save_model(ShipBuilder().box((0.5, 36, 36), mass=3000).build(), tmp_path / "a.urdf")
    imported = import_ship(plate, port_diameter=0.16)
    assert "ahead of the hull, which would touch the station" in " ".join(imported.notes)
    assert events_of_docking(world, imported.model, "small") == ["contact", "capture", "docked"]


def test_a_file_s_own_port_is_not_said_to_dock_if_the_hull_is_in_the_way(tmp_path):
    ship = hull("mast ahead and to one side").port("nose", (1, 0, 0)).build()
    notes = " ".join(import_ship(save_model(ship, tmp_path / "a.urdf")).notes)
    assert "may touch the station" in notes
    assert "docks at" not in notes


@pytest.mark.parametrize("axis", [(1, 0, 0), (0, 0, -1), (0.6, 0, 0.8), (-0.6, 0.64, 0.48)])
def test_booms_stay_behind_a_port_that_faces_any_way(axis):
    builder = hull("port on a wing's tip")
    points = np.vstack([piece.vertices for piece in builder.build().parts[0].pieces])
    foremost = points[np.argmax(points @ axis)]
    model = add_thrusters(builder.port("nose", foremost, axis).build())
    booms = next(part for part in model.parts if part.name == "nozzles").pieces
    assert max(((piece.vertices - foremost) @ axis).max() for piece in booms) < 0
