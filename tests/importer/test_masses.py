"""Missing and token masses and inertias are filled from the shapes, and the notes say where."""

import numpy as np
import pytest

from sim3d import ShipBuilder, import_ship, load_model, save_model

BUS = np.array([3.25, 5, 6.25]) / 12
"""The moments of a kilogram in the bus's 2 x 1.5 x 1 m."""


def inertial(mass, moments=0):
    xx, yy, zz = np.broadcast_to(moments, 3)
    return f'<inertial><mass value="{mass}"/><inertia ixx="{xx}" iyy="{yy}" izz="{zz}"/></inertial>'


def box(size):
    return f'<collision><geometry><box size="{size}"/></geometry></collision>'


@pytest.fixture
def ship(tmp_path):
    def write_and_import(bus, other="", at="0 0 0", **options):
        joint = f'<joint type="fixed"><parent link="bus"/><child link="other"/><origin xyz="{at}"/></joint>'
        links = f'<link name="bus">{bus}{box("2 1.5 1")}</link><link name="other">{other}</link>'
        (tmp_path / "a.urdf").write_text(f"<robot>{links}{joint}</robot>")
        imported = import_ship(tmp_path / "a.urdf", thrusters=False, port=False, **options)
        return imported.model.mass_properties, " ".join(imported.notes)

    return write_and_import


@pytest.mark.parametrize("bus", ["", inertial(0), inertial(1e-5, 1e-5), inertial(0.1, 0.1)])
@pytest.mark.parametrize("other", ["", inertial(1e-9), inertial(1e-5, 1e-5)])
@pytest.mark.parametrize(("given", "mass"), [(None, 600), (300, 300)])
def test_a_missing_or_token_mass_is_filled(ship, bus, other, given, mass):
    whole, notes = ship(bus, other, mass=given)
    assert (whole.mass, *np.diag(whole.inertia)) == pytest.approx((mass, *mass * BUS))
    assert "no mass or a token one: bus." in notes
    assert "inertia are the file's own" not in notes


@pytest.mark.parametrize("shape", ["", box("0.2 0.2 0.2")])
def test_a_camera_keeps_its_mass_and_the_bus_takes_the_rest(ship, tmp_path, shape):
    whole, notes = ship(inertial(0), inertial(1.5, 0.01) + shape, "0 0.85 0", mass=300)
    assert whole.center == pytest.approx([0, 0.85 * 1.5 / 300, 0])
    assert np.diag(whole.inertia) == pytest.approx([81, 125, 156], rel=0.012)
    assert "bus. They get the 298.5 kg" in notes
    assert "shapes but no mass: bus" in load_model(tmp_path / "a.urdf").notes[0]


def test_a_massless_wing_is_as_dense_as_the_rest_and_does_not_take_all_of_a_greater_mass(ship):
    wing = (inertial(300, 300 * BUS), box("1 3 0.1"), "0 2.2 0")
    whole, notes = ship(*wing)
    assert (whole.mass, whole.center[1]) == pytest.approx((330, 0.2))
    assert "token one: other. They get an assumed 100 kg/m^3" in notes
    assert ship(*wing, mass=1000)[0].center[1] == pytest.approx(0.2)
    assert ship(*wing, keep_masses=True)[0].mass == 300


@pytest.mark.parametrize("moments", [0, 1e-3, 1, (0, 90, 90), (10, 10, 200), (-90, 90, 90), 1e9])
@pytest.mark.parametrize("link", ["bus", "other"])
def test_a_token_or_impossible_inertia_is_filled(ship, moments, link):
    whole, notes = ship(**{"bus": "", link: inertial(300, moments)})
    assert (whole.mass, *np.diag(whole.inertia)) == pytest.approx((300, *300 * BUS))
    assert f"taken from their shapes: {link}." in notes


@pytest.mark.parametrize("link", ["bus", "other"])
def test_a_real_mass_is_kept_even_in_a_link_of_its_own(ship, link):
    whole, notes = ship(**{"bus": "", link: inertial(10, (1, 2, 2.5))})
    assert (whole.mass, *np.diag(whole.inertia)) == (10, 1, 2, 2.5)
    assert "Mass and inertia are the file's own." in notes
    assert "These links" not in notes


@pytest.mark.parametrize(("stated", "center"), [(0.5, 0.5), (2.5, 2.5), (500, 0)])
def test_a_center_of_mass_far_outside_the_ship_is_taken_from_the_shapes(ship, stated, center):
    whole, notes = ship(inertial(300, 90).replace("<mass", f'<origin xyz="{stated} 0 0"/><mass'))
    assert (*whole.center, *np.diag(whole.inertia)) == pytest.approx([center, 0, 0, 90, 90, 90])
    assert ("far outside the ship" in notes) == (stated != center)


def test_a_long_slanted_boom_casts_no_doubt_on_a_real_mass(tmp_path):
    ship = ShipBuilder().box((1, 1, 1), mass=100).cylinder(0.02, 60, axis=(1, 1, 1))
    assert load_model(save_model(ship.build(), tmp_path / "a.urdf")).notes == ()


def test_one_note_says_what_collides(tmp_path):
    (tmp_path / "a.urdf").write_text(
        f'<robot><link name="a">{box("1 1 1")}</link></robot>'.replace("collision", "visual")
    )
    notes = import_ship(tmp_path / "a.urdf", thrusters=False).notes
    assert [note for note in notes if "collision" in note] == [
        "The file has no collision shapes, so its visible shapes collide."
    ]
