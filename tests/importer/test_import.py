import json
import resource
import subprocess
import sys

import numpy as np
import pytest
import trimesh
import yourdfpy
from scipy.optimize import linprog

from sim3d.controllers import Dock
from sim3d.errors import InputError
from sim3d.importer.importing import import_ship
from sim3d.importer.outfitting import add_port, add_thrusters
from sim3d.model.builder import ShipBuilder
from sim3d.model.hulls import Hull
from sim3d.model.loading import load_model

BARE = {"thrusters": False, "port": False}
XACRO = """<robot name="probe" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:arg name="mass" default="5"/>
  <xacro:include filename="$(find probe_description)/urdf/parts.xacro"/>
  <xacro:body name="nose" mass="$(arg mass)"/>
</robot>"""
MACROS = """<robot xmlns:xacro="http://www.ros.org/wiki/xacro"><xacro:macro name="body" params="name mass">
  <link name="${name}">
    <inertial><mass value="${2 * mass}"/><inertia ixx="1" iyy="2" izz="2" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><geometry>
      <mesh filename="package://probe_description/slab.stl" scale=".001 .001 .001"/>
    </geometry></visual>
  </link>
</xacro:macro></robot>"""


@pytest.fixture
def slab(tmp_path):
    """4 x 2 x 1 m in millimeters, far from the origin."""
    trimesh.creation.box((4000, 2000, 1000)).apply_translation((9000, 0, 0)).export(tmp_path / "slab.stl")
    return tmp_path / "slab.stl"


def test_the_command_writes_a_folder_that_can_be_moved_and_opened_elsewhere(slab, tmp_path):
    out = tmp_path / "new é/my ship.urdf"
    command = [sys.executable, "-m", "sim3d", "import", slab, "--out", out, "--length", "4", "--mass", "12"]
    report = json.loads(subprocess.run([*command, "--json"], capture_output=True, check=True).stdout)
    assert report["extents"] == pytest.approx([4, 2, 1])
    assert report["inertia"] == pytest.approx(np.diag([5, 17, 20]), abs=1e-9)
    assert (report["thrusters"], report["ports"], report["pieces"]) == (24, ["nose"], 1)
    assert report["max_error_mm"] < 0.01
    again = subprocess.run(command, capture_output=True, text=True)
    assert (again.returncode, "--force" in again.stderr, "Traceback" in again.stderr) == (2, True, False)
    moved = out.parent.rename(tmp_path / "moved") / out.name
    slab.unlink()
    assert load_model(moved).ports[0].position == pytest.approx((2, 0, 0))
    assert yourdfpy.URDF.load(str(moved)).scene.extents == pytest.approx([4, 2, 1], abs=0.3)


def test_it_says_what_it_assumed(slab):
    notes = " ".join(import_ship(slab, **BARE).notes)
    for words in ("assumed to be meters", "4000 m long, which may well be wrong", "+z is up", "200 kg/m^3"):
        assert words in notes


@pytest.mark.parametrize(
    ("axes", "extents"),
    [({"up": "y"}, [4, 1, 2]), ({"forward": "-z"}, [1, 4, 2]), ({"up": "-X", "forward": "y"}, [2, 1, 4])],
)
def test_axes_turn_the_hull_and_never_mirror_it(slab, axes, extents):
    imported = import_ship(slab, unit="mm", **axes, **BARE)
    (mesh,) = imported.model.parts[0].visuals[0].load()
    assert imported.extents == pytest.approx(extents)
    assert mesh.bounds[1] == pytest.approx(np.divide(extents, 2))
    assert (mesh.volume, imported.model.mass_properties.mass) == pytest.approx((8, 1600))


def test_gltf_and_collada_say_their_own_axes_and_unit(tmp_path):
    box = trimesh.creation.box((1, 2, 4))
    box.export(tmp_path / "a.glb")
    assert import_ship(tmp_path / "a.glb", **BARE).extents == pytest.approx([4, 1, 2])
    text = box.export(file_type="dae").decode().replace("<up_axis>Y_UP", '<unit meter="0.01"/><up_axis>Z_UP')
    (tmp_path / "a.dae").write_text(text)
    assert import_ship(tmp_path / "a.dae", **BARE).extents == pytest.approx([0.01, 0.02, 0.04])
    assert import_ship(tmp_path / "a.dae", unit="m", **BARE).extents == pytest.approx([1, 2, 4])


def test_a_table_s_thrusters_stand_where_it_says(slab, tmp_path):
    (tmp_path / "t.csv").write_text("name;x;y;z;dx;dy;dz;thrust\nhull;7;0,5;0;1;0;0;20\n")
    model = import_ship(slab, tmp_path / "a.urdf", unit="mm", thrusters=tmp_path / "t.csv").model
    assert [(t.name, t.position) for t in model.thrusters] == [("hull", (7, 0.5, 0))]
    assert model.mass_properties.center == pytest.approx([9, 0, 0])
    (tmp_path / "t.csv").write_text("x,y,z,dx,dy,dz,thrust\n7000,500,0,1,0,0,20\n")
    with pytest.raises(InputError, match=r"7009 m from a hull 4 m long.*x \(mm\)"):
        import_ship(slab, unit="mm", thrusters=tmp_path / "t.csv")
    for own in ("a.urdf", "a_meshes/hull_link.obj"):
        with pytest.raises(InputError, match="is an input, so it is never replaced"):
            import_ship(tmp_path / own, tmp_path / "a.urdf", overwrite=True)


def test_xacro_is_expanded_with_its_package_and_arguments(slab, tmp_path):
    (tmp_path / "package.xml").write_text("<package><name>probe_description</name></package>")
    (tmp_path / "urdf").mkdir()
    (tmp_path / "urdf/parts.xacro").write_text(MACROS)
    (tmp_path / "urdf/probe.urdf.xacro").write_text(XACRO.replace("\n", "<!-- é -->\r\n"), "utf-8-sig")
    imported = import_ship(
        tmp_path / "urdf/probe.urdf.xacro", tmp_path / "a.urdf", xacro_arguments={"mass": "7"}
    )
    assert imported.model.mass_properties.mass == 14
    assert imported.model.ports[0].position == pytest.approx((11, 0, 0))
    (tmp_path / "package.xml").unlink()
    with pytest.raises(InputError, match="'probe_description' is missing"):
        import_ship(tmp_path / "urdf/probe.urdf.xacro")


def test_a_ship_of_ours_is_scaled_and_turned_with_its_fittings():
    capsule = load_model("capsule")
    model = import_ship(capsule.source, forward="-x", unit="cm", mass=15).model
    assert np.diag(model.mass_properties.inertia) == pytest.approx([0.0041, 0.0071, 0.0071])
    assert model.ports[0].position == pytest.approx((-0.0342, 0, 0))
    assert np.abs(model.ports[0].orientation) == pytest.approx([0, 0, 1, 0])
    assert (len(model.thrusters), model.thrusters[0].direction) == (24, (1, 0, 0))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"unit": "furlong"}, "Choices: m, cm"),
        ({"unit": "m", "length": 2}, "not both"),
        ({"up": "x", "forward": "-x"}, "different axes"),
        ({"mass": -1}, "mass must be above 0"),
        ({"length": 1e9}, "outside"),
    ],
)
def test_a_bad_option_writes_nothing(slab, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        import_ship(slab, tmp_path / "out/a.urdf", **options)
    assert not (tmp_path / "out").exists()


def test_a_full_disk_leaves_the_earlier_ship_as_it_was(slab, tmp_path, no_bytecode):
    def contents():
        return {file: file.is_file() and file.read_bytes() for file in tmp_path.rglob("*")}

    import_ship(slab, tmp_path / "a.urdf", length=4)
    before, limits = contents(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
    try:
        with pytest.raises(InputError, match=r"disk is full.*a\.urdf was not written"):
            import_ship(slab, tmp_path / "a.urdf", length=5, overwrite=True)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents() == before


HULLS = {
    "ball": lambda ship: ship.sphere(1, mass=50),
    "plate": lambda ship: ship.box((2, 3, 0), mass=50),
    "slanted rod": lambda ship: ship.cylinder(0.02, 5, axis=(1, 1, 1), mass=50),
    "lopsided": lambda ship: ship.sphere(0.3, mass=50).box((6, 0.2, 0.2), position=(3, 1, 0)),
    "two apart": lambda ship: ship.sphere(1, mass=25, position=(0, 3, 0)).sphere(
        1, mass=25, position=(0, -3, 0)
    ),
}


@pytest.mark.parametrize("hull", HULLS)
def test_any_hull_gets_lasting_control_and_a_clear_port(hull):
    bare = HULLS[hull](ShipBuilder()).build()
    model = add_thrusters(add_port(bare), acceleration=0.5)
    forces = np.array([np.multiply(t.direction, t.max_thrust) for t in model.thrusters])
    arms = [t.position for t in model.thrusters] - model.mass_properties.center
    columns = np.hstack([forces, np.cross(arms, forces)]).T
    for dead in range(24):
        rest = np.delete(columns, dead, axis=1)
        assert np.linalg.matrix_rank(rest) == 6
        assert linprog(np.ones(23), A_eq=rest, b_eq=np.zeros(6), bounds=(1, 100)).success
    slides = np.vstack([np.eye(6)[:3], -np.eye(6)[:3]]) * 50 * 0.5
    reach = [
        [linprog(np.ones(24), A_eq=columns, b_eq=k * s, bounds=(0, 1)).success for s in slides]
        for k in (0.9999, 1.02)
    ]
    assert (all(reach[0]), all(reach[1])) == (True, False)
    pieces = [piece for part in bare.parts for piece in part.pieces]
    assert model.ports[0].position[0] == pytest.approx(max(p.vertices[:, 0].max() + p.radius for p in pieces))
    plumes = np.vstack([t.position - np.outer(np.linspace(0, 5, 50), t.direction) for t in model.thrusters])
    assert all(Hull(p.vertices).heights(plumes).min() > 0 for p in pieces if not p.radius)


@pytest.mark.parametrize(
    ("length", "mass", "diameter", "port"),
    [
        (0.02, 0.002, 0.16, "small"),
        (0.3, 4, 0.16, "small"),
        (1, 30, 0.8, "forward"),
        (200, 2e6, 0.8, "forward"),
    ],
)
def test_an_imported_ship_docks_where_it_is_told_with_a_dead_thruster(
    world, slab, length, mass, diameter, port
):
    imported, target = import_ship(slab, length=length, mass=mass), world.add("station").ports[port]
    assert imported.model.ports[0].diameter == diameter
    assert f"docks at station.{port}." in " ".join(imported.notes)
    ship = world.add(imported.model, position=target.position + target.axis * (60 + length) + (3, 12, 5))
    ship.thrusters["rear_port_top_x"].health = 0
    ship.pilot = Dock(ship.ports["nose"], target)
    world.run(1200, until=lambda: ship.pilot.done)
    assert [event.kind for event in world.events] == ["contact", "capture", "docked"]


@pytest.mark.parametrize(
    ("file", "unit", "extents"),
    [
        ("cloudsat_obj/CloudSat.obj", None, [2.21, 2.95, 5.08]),
        ("iss_zvezda_obj/sm_ext_sm_000.obj", "cm", [4.91, 7.45, 14.67]),
        ("trimesh_samples/20mm-xyz-cube.stl", "mm", [0.02, 0.02, 0.02]),
        ("trimesh_samples/CesiumMilkTruck.glb", None, [2.79, 4.87, 2.58]),
        ("trimesh_samples/featuretype.ply", None, [5, 2.5, 1.375]),
        ("trimesh_samples/multibody.stl", None, [0.636, 1.088, 0.34]),
    ],
)
def test_public_meshes_come_out_at_their_size(public_files, file, unit, extents):
    imported = import_ship(public_files / "samples" / file, unit=unit, pieces=2, **BARE)
    assert imported.extents == pytest.approx(extents, rel=0.003)
    assert imported.mean_error < 0.05 * max(extents)
