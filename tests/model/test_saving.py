"""Saved ships stay readable, and saving replaces nothing but an earlier saved ship."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import trimesh

from sim3d import ShipBuilder, import_ship, load_model, save_model, vary
from sim3d.cli.commands.inspect import inspect
from sim3d.errors import InputError

STORED = Path(__file__).parents[1] / "format_1"
"""What release 0.1.0 saved. These files never change."""
BOX = ShipBuilder("box").box((1, 1, 1), mass=100).build()


def copy_stored(folder):
    shutil.copy(STORED / "tug.urdf", folder)
    shutil.copytree(STORED / "tug_meshes", folder / "tug_meshes")


def contents(folder):
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*.*")}


def test_a_ship_of_the_first_release_loads_and_imports_as_it_was_built():
    for model in (load_model(STORED / "tug.urdf"), import_ship(STORED / "tug.urdf").model):
        whole, (thruster,), (port,) = model.mass_properties, model.thrusters, model.ports
        assert (whole.mass, *whole.center) == pytest.approx((150, -0.1, 0, 0))
        assert whole.inertia == pytest.approx(np.diag([20.75, 56.75, 56.75]))
        assert (thruster.position, thruster.direction) == ((-1, 0.25, 0), (1, 0, 0))
        assert (thruster.max_thrust, thruster.specific_impulse, thruster.min_on_time) == (40, 220, 0.02)
        assert (port.position, port.diameter, port.stiffness) == ((0, -0.5, 0), 0.5, 1e4)
        assert np.abs(port.orientation) == pytest.approx([0, 0, 0.5**0.5, 0.5**0.5])
        wing = next(part for part in model.parts if part.name == "wing")
        assert wing.pieces[0].vertices.max(axis=0) == pytest.approx([0.25, 3.5, 0.01])
        assert wing.visuals[0].load()[0].extents == pytest.approx([0.5, 3, 0.02])
        assert (model.settings.power_limit, model.notes) == (5e4, ())


def test_an_earlier_ship_goes_whole_and_a_user_s_files_beside_it_stay(tmp_path):
    copy_stored(tmp_path)
    (tmp_path / "tug_meshes/sketch.obj").write_text("mine")
    save_model(BOX, tmp_path / "tug.urdf", overwrite=True)
    meshes = ("hull.mtl", "hull.obj", "hull_collision.obj", "sketch.obj")
    assert sorted(contents(tmp_path)) == ["tug.urdf", *(f"tug_meshes/{name}" for name in meshes)]
    assert load_model(tmp_path / "tug.urdf").name == "box"


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("tug.urdf", "<link", "<!-- measured --><link"),
        ("tug.urdf", 'type="fixed"', 'type="revolute"'),
        ("tug.urdf", "</robot>", ""),
        ("tug_meshes/hull.obj", "mtllib", "# Blender\nmtllib"),
    ],
)
def test_a_ship_that_the_user_has_made_their_own_is_not_replaced(tmp_path, name, old, new):
    copy_stored(tmp_path)
    (tmp_path / name).write_text((tmp_path / name).read_text().replace(old, new))
    before = contents(tmp_path)
    with pytest.raises(InputError, match="never replaced"):
        save_model(BOX, tmp_path / "tug.urdf", overwrite=True)
    assert contents(tmp_path) == before


def test_meshes_that_a_copy_of_the_ship_uses_are_not_replaced(tmp_path):
    copy_stored(tmp_path)
    shutil.copy(tmp_path / "tug.urdf", tmp_path / "heavy.urdf")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=r"heavy\.urdf also uses the meshes"):
        save_model(BOX, tmp_path / "tug.urdf", overwrite=True)
    assert contents(tmp_path) == before
    (tmp_path / "heavy.urdf").unlink()
    save_model(BOX, tmp_path / "big_tug.urdf")
    assert load_model(save_model(BOX, tmp_path / "tug.urdf", overwrite=True)).name == "box"


@pytest.mark.parametrize("name", [".tug.urdf", " tug.urdf", r"ships\tug.urdf"])
def test_no_ship_is_saved_under_a_name_that_would_not_load(tmp_path, name):
    with pytest.raises(InputError, match="file name may not"):
        save_model(BOX, tmp_path / name)
    assert not contents(tmp_path)


def test_no_input_is_replaced(tmp_path):
    copy_stored(tmp_path)
    out, mesh = tmp_path / "tug.urdf", tmp_path / "tug_meshes/hull.obj"
    shape = '<visual><geometry><mesh filename="tug_meshes/hull.obj"/></geometry></visual>'
    (tmp_path / "a.xacro").write_text(f'<robot name="a"><link name="hull">{shape}</link></robot>')
    before = contents(tmp_path)
    for attempt in (
        lambda: import_ship(tmp_path / "a.xacro", out, overwrite=True),
        lambda: save_model(vary(out, mass=200), out, overwrite=True),
        lambda: save_model(ShipBuilder().mesh(mesh, mass=9).build(), out, overwrite=True),
    ):
        with pytest.raises(InputError, match="is an input"):
            attempt()
    assert contents(tmp_path) == before


def test_a_user_s_mesh_where_ours_would_go_is_not_replaced(tmp_path):
    (tmp_path / "tug_meshes").mkdir()
    trimesh.creation.box().export(tmp_path / "tug_meshes/hull.obj")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=r"hull\.obj already exists and is not an earlier result"):
        save_model(BOX, tmp_path / "tug.urdf", overwrite=True)
    assert contents(tmp_path) == before


def test_a_plot_replaces_only_an_earlier_plot(tmp_path):
    picture, ship = tmp_path / "a.jpg", str(STORED / "tug.urdf")
    picture.write_text("a photo")
    with pytest.raises(InputError, match="never replaced"):
        inspect(ship, picture)
    assert picture.read_text() == "a photo"
    picture.unlink()
    inspect(ship, picture)
    first = picture.read_bytes()
    inspect(str(save_model(BOX, tmp_path / "box.urdf")), picture)
    assert picture.read_bytes() != first


def test_control_characters_in_names_stay_text_in_the_terminal(tmp_path, capsys):
    ship = ShipBuilder("a\x9b2J").box((1, 1, 1), mass=9).thruster("b\x9b2J", (1, 0, 0), (1, 0, 0), 1)
    inspect(str(save_model(ship.build(), tmp_path / "a.urdf")))
    printed = capsys.readouterr().out
    assert ("\x9b" in printed, "a\\x9b2J" in printed, "b\\x9b2J" in printed) == (False, True, True)
