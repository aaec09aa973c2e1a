import dataclasses

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from sim3d.errors import InputError
from sim3d.model.builder import ShipBuilder
from sim3d.model.loading import load_model
from sim3d.model.saving import save_model
from sim3d.model.variation import vary

TILT = Rotation.from_rotvec([0.3, -0.5, 0.2])


@pytest.fixture(scope="module")
def tug():
    return (
        ShipBuilder("tug <&> é")
        .box((2, 1, 0.5), mass=800, position=(1, 0, 0), orientation=TILT.as_quat(), color=(1, 0, 0))
        .cylinder(0.2, 3, axis=(0, 1, 0), mass=50, position=(0, 2, 0), part="boom")
        .sphere(0.4, mass=20, position=(0, 4, 0), part="boom")
        .tank("fuel", (0, 0, 1), 100, radius=0.3)
        .thruster(
            "tip", (0, 4.4, 0), (0, -2, 1), 50, part="boom", specific_impulse=220, mass=2, auxiliary=True
        )
        .port("top", (1, 0, 1), (0, 0, 1), "ring", stiffness=1e5)
        .build(technology={"resilience": 2}, settings={"power_limit": 500})
    )


def test_solids_weigh_what_their_meshes_do():
    for add in (
        lambda ship, **at: ship.box((2, 1, 0.5), **at),
        lambda ship, **at: ship.cylinder(0.5, 3, axis=(1, 2, 0), **at),
        lambda ship, **at: ship.sphere(0.7, **at),
        lambda ship, **at: ship.mesh(trimesh.creation.cone(1, 2), scale=2, **at),
    ):
        model = add(ShipBuilder(), mass=10, position=(1, 2, 3), orientation=TILT.as_quat()).build()
        (mesh,) = model.parts[0].visuals[0].load()
        assert model.mass_properties.center == pytest.approx(mesh.center_mass)
        assert model.mass_properties.inertia == pytest.approx(
            mesh.moment_inertia * 10 / mesh.mass, 0.01, 0.01
        )


def test_a_saved_ship_can_be_moved_and_loads_the_same(tug, tmp_path):
    save_model(tug, tmp_path / "a/my tug.urdf")
    loaded = load_model((tmp_path / "a").rename(tmp_path / "b") / "my tug.urdf")
    assert (loaded.name, loaded.tanks, loaded.settings) == (tug.name, tug.tanks, tug.settings)
    assert {p.name: p.parent for p in loaded.parts} == {p.name: p.parent for p in tug.parts}
    assert loaded.mass_properties.inertia == pytest.approx(tug.mass_properties.inertia, rel=1e-12)
    for before, after in zip(tug.thrusters + tug.ports, loaded.thrusters + loaded.ports, strict=True):
        for name, value in before:
            assert getattr(after, name) == pytest.approx(value, abs=1e-12)
    assert loaded.parts[0].visuals[0].load()[0].visual.vertex_colors[0].tolist() == [255, 0, 0, 255]
    assert sorted(piece.radius for piece in loaded.parts[1].pieces) == [0, 0.4]


def test_saving_replaces_nothing_unless_told_to(tug, tmp_path):
    earlier = save_model(dataclasses.replace(tug, name="earlier"), tmp_path / "tug.urdf").read_text()
    with pytest.raises(InputError, match="exists"):
        save_model(tug, tmp_path / "tug.urdf")
    with pytest.raises(InputError, match="cannot be saved"):
        save_model(dataclasses.replace(tug, name="\0"), tmp_path / "tug.urdf", overwrite=True)
    assert (tmp_path / "tug.urdf").read_text() == earlier
    assert load_model(save_model(tug, tmp_path / "tug.urdf", overwrite=True)).name == tug.name


@given(st.floats(200, 1e6), st.tuples(*[st.floats(-0.2, 0.2)] * 3), st.tuples(*[st.floats(2, 50)] * 3))
def test_a_varied_ship_has_just_the_mass_properties_asked_for(tug, mass, center, spreads):
    inertia = TILT.as_matrix() @ np.diag(sum(spreads) - np.array(spreads)) @ TILT.as_matrix().T * mass
    varied = vary(tug, mass=mass, center_of_mass=center, inertia=inertia)
    assert varied.mass_properties.mass == pytest.approx(mass)
    assert varied.mass_properties.center == pytest.approx(center, abs=1e-9)
    assert varied.mass_properties.inertia == pytest.approx(inertia, abs=1e-9 * inertia.max())
    assert not any(part.mass_properties.inertia_fault() for part in varied.parts)


def test_a_heavier_capsule_has_more_inertia_and_the_stock_one_is_unchanged():
    varied = vary(
        "capsule", mass=30_000, thrusters={"rear_*": {"max_thrust": 800}}, ports={"nose": {"friction": 0}}
    )
    assert np.diag(varied.mass_properties.inertia) == pytest.approx([82_000, 142_000, 142_000])
    assert [t.max_thrust for t in varied.thrusters] == [400] * 12 + [800] * 12
    assert (varied.ports[0].friction, load_model("capsule").ports[0].friction) == (0, 0.1)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: vary("capsule", inertia=(1, 1, 5)), "impossible"),
        (lambda: vary("capsule", mass=float("nan")), "mass must be a number"),
        (lambda: vary("capsule", ports={"noze": {}}), "Did you mean 'nose'"),
        (lambda: vary("capsule", settings={"power": 1}), "Did you mean 'power_limit'"),
        (lambda: ShipBuilder().box((1, 1, 1)).build(), "no mass"),
        (lambda: ShipBuilder().box((1, 1, 1), colour=(1, 0, 0)), "Did you mean 'color'"),
        (
            lambda: ShipBuilder().sphere(1, mass=1).port("a", (1, 0, 0)).port("a", (2, 0, 0)).build(),
            "named 'a'",
        ),
        (lambda: ShipBuilder().thruster("a", (0, 0, 0), (0, 0, 0), 1), "must not be all zeros"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()
