import math
import time

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from sim3d.errors import InputError, ModelError
from sim3d.model.frames import Frame
from sim3d.model.hulls import Hull
from sim3d.model.loading import load_model

TUG = """<?xml version="1.0" encoding="UTF-8"?>
<robot name="tug">
  <link name="base"/>
  <link name="hull">
    <inertial><mass value="100"/><inertia ixx="10" iyy="20" izz="25" ixy="1" ixz="0" iyz="0"/></inertial>
    <collision><geometry><box size="2 1 1"/></geometry></collision>
  </link>
  <link name="düse 1"/>
  <link name="nose"/>
  <joint name="a" type="fixed"><parent link="base"/><child link="hull"/><origin xyz="1 0 0"/></joint>
  <joint name="b" type="fixed"><parent link="hull"/><child link="düse 1"/>
    <origin xyz="-1 0 0" rpy="0 1.5708 0"/></joint>
  <joint name="c" type="fixed"><parent link="hull"/><child link="nose"/><origin xyz="1 0 0"/></joint>
  <sim3d>
    <thruster link="düse 1" max_thrust="400" min_on_time="0.02"/>
    <port link="nose" kind="probe" diameter="0.8"/>
  </sim3d>
</robot>
"""
BOX = '<box size="2 1 1"/>'


@pytest.fixture
def load(tmp_path):
    def write_and_load(text, name="my ship é.urdf"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_model(path)

    return write_and_load


def points(model):
    return np.vstack([piece.vertices for part in model.parts for piece in part.pieces])


def test_links_are_placed_in_the_root_frame(load):
    model = load(TUG)
    assert model.mass_properties.mass == 100
    assert model.mass_properties.center.tolist() == [1, 0, 0]
    assert (model.thrusters[0].position, model.thrusters[0].direction) == ((0, 0, 0), (1, 0, 0))
    assert model.ports[0].position == (2, 0, 0)
    assert points(model).max(axis=0).tolist() == [2, 0.5, 0.5]


def test_a_deliberate_misalignment_is_kept(load):
    direction = load(TUG.replace("1.5708", "1.5718")).thrusters[0].direction
    assert direction[2] == pytest.approx(math.cos(1.5718))


@given(st.tuples(*[st.floats(-4, 4) | st.sampled_from([math.pi / 2, -math.pi / 2])] * 3))
def test_roll_pitch_and_yaw_agree_with_scipy_both_ways(rpy):
    frame = Frame.from_rpy(np.array(rpy), np.zeros(3))
    assert frame.rotation == pytest.approx(Rotation.from_euler("xyz", rpy).as_matrix(), abs=1e-12)
    assert Frame.from_rpy(frame.rpy, np.zeros(3)).rotation == pytest.approx(frame.rotation, abs=1e-8)


def test_masses_sum_as_point_masses_do(load):
    """Each link stands for a cloud of points, whose inertia is summed directly."""
    rng, links, clouds = np.random.default_rng(0), "", []
    for index in range(4):
        cloud, xyz, rpy = rng.normal(size=(20, 3)), rng.normal(size=3), rng.normal(size=3)
        cloud -= cloud.mean(axis=0)
        inertia = np.sum(cloud**2) * np.eye(3) - cloud.T @ cloud
        moments = " ".join(f'i{"xyz"[i]}{"xyz"[j]}="{inertia[i, j]}"' for i in range(3) for j in range(i, 3))
        origin = f'<origin xyz="{" ".join(map(str, xyz))}" rpy="{" ".join(map(str, rpy))}"/>'
        links += (
            f'<link name="{index}"><inertial>{origin}<mass value="20"/><inertia {moments}/></inertial></link>'
        )
        links += f'<joint type="fixed"><parent link="base"/><child link="{index}"/>{origin}</joint>'
        turn = Rotation.from_euler("xyz", rpy)
        clouds.append(turn.apply(turn.apply(cloud) + xyz) + xyz)
    whole = load(f'<robot><link name="base"/>{links}</robot>').mass_properties
    spread = np.vstack(clouds) - np.vstack(clouds).mean(axis=0)
    assert whole.center == pytest.approx(np.vstack(clouds).mean(axis=0))
    assert whole.inertia == pytest.approx(np.sum(spread**2) * np.eye(3) - spread.T @ spread)


@pytest.mark.parametrize(
    "data",
    [
        TUG.replace("\n", "\r\n").encode("utf-8-sig"),
        TUG.replace("UTF-8", "UTF-16").encode("utf-16"),
        TUG.encode("utf-16"),
        TUG.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
        ("\n\n" + TUG).encode(),
        ("\n" + TUG).encode("utf-8-sig"),
        TUG.replace('name="tug"', 'xmlns="http://www.ros.org"').encode(),
        TUG.replace("<sim3d>", "<gazebo><plugin/></gazebo><!-- note --><sim3d>").encode(),
    ],
    ids=range(8),
)
def test_it_reads_the_same_however_it_is_saved(load, data):
    assert load(data).thrusters == load(TUG, "plain.urdf").thrusters


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("max_thrust", "max_trust", "line 15: .*'max_trust'. Did you mean 'max_thrust'"),
        ("<thruster", "<thrustor", "line 15: .*Did you mean 'thruster'"),
        ("sim3d>", "Sim3D>", "line 14: .*Did you mean 'sim3d'"),
        ('<port link="nose"', '<port link="noze"', "line 16: .*Did you mean 'nose'"),
        ('<port link="nose"', '<port lnk="nose"', "line 16: .*Did you mean 'link'"),
        ('"probe"', '"prob"', "line 16, port 'nose', kind: .*Choices: probe, drogue, ring"),
        ('"400"', '"nan"', "line 15.*max_thrust: should be a finite number"),
        ('"400"', '"-1"', "line 15.*max_thrust: should be greater than 0"),
        (' max_thrust="400"', "", "line 15.*max_thrust: this value is required"),
        ('"400"', '"400" axis="0 0 0"', "line 15: axis must not be all zeros"),
        ('"400"', '"400" tank="main"', "line 15: Unknown tank 'main'"),
        ("<sim3d>", '<sim3d version="2">', "line 14: .*Upgrade sim3d"),
        ("</sim3d>", '<port link="nose" kind="ring"/></sim3d>', "line 17: there is already a <port>"),
        ('izz="25"', 'izz="45"', "line 5: in 'hull', the inertia is impossible"),
        ('ixx="10"', 'ixx="-10"', "line 5: .*none may be negative"),
        ('<inertia ixx="10" iyy="20" izz="25" ixy="1" ixz="0" iyz="0"/>', "", "no inertia about some axis"),
        ('value="100"', 'value="0"', "no mass.*sim3d import"),
        ('value="100"', 'value="${mass}"', "line 5: .*xacro"),
        ('"-1 0 0"', '"-1,0,0"', "line 12: xyz must be 3 finite numbers"),
        ('<parent link="base"/>', '<parent link="nose"/>', "line 4: .*form a loop"),
        ('<link name="base"/>', '<link name="base"/><link name="lost"/>', "line 3: no joint joins"),
        ('<link name="base"/>', '<link name="hull"/>', "line 4: there is already a link"),
        ('<link name="base"/>', '<xacro:include xmlns:xacro="x" filename="a"/>', "line 3: .*sim3d import"),
        (BOX, '<mesh filename="gone.stl"/>', "line 6: the mesh gone.stl is missing"),
        (BOX, '<mesh filename="https://example.invalid/a.stl"/>', "line 6: .*fetches nothing"),
        (BOX, '<box size="2 -1 1"/>', "line 6, size #2: should be greater than or equal to 0"),
        (BOX, "<cone/>", "line 6: Unknown shape 'cone'"),
        ("</robot>", "", "not valid XML"),
    ],
)
def test_a_fault_is_named_with_its_line(load, old, new, message):
    with pytest.raises(ModelError, match=f"my ship é.urdf.*{message}"):
        load(TUG.replace(old, new))


def test_an_unknown_model_lists_the_stock_ones_and_a_mesh_points_to_import():
    with pytest.raises(InputError, match=r"Did you mean 'capsule'.*station"):
        load_model("capsul")
    with pytest.raises(ModelError, match="sim3d import"):
        load_model("hull.stl")


def test_an_entity_is_never_read_from_another_file(load, tmp_path):
    (tmp_path / "other.xml").write_text('<link name="smuggled"/>')
    address = (tmp_path / "other.xml").as_uri()
    entity = f'<!DOCTYPE robot [<!ENTITY other SYSTEM "{address}">]><robot name="tug">&other;'
    assert len(load(TUG.replace('<robot name="tug">', entity)).parts) == 4


@pytest.mark.parametrize(
    "text",
    [
        "<robot>" + " " * 11_000_000 + "</robot>",
        "<robot>" + "<a>" * 5000 + "</a>" * 5000 + "</robot>",
        "<robot>" + "".join(f'<link name="{n}"/>' for n in range(10_001)) + "</robot>",
        TUG.replace(
            "<collision>",
            '<collision><geometry><sphere radius="1"/></geometry></collision>' * 2048 + "<collision>",
        ),
    ],
    ids=["bytes", "nesting", "links", "pieces"],
)
def test_a_file_past_a_limit_is_refused(load, text):
    with pytest.raises(ModelError, match=r"limit|depth"):
        load(text)


def test_every_setting_can_come_from_the_file(load):
    settings = """<tank link="hull" propellant="30" radius="0.5"/>
        <technology efficiency="0.8" thruster_mass="0.5"/><settings power_limit="1e6" docking_speed="0.2"/>
        <port link="nose" kind="drogue" stiffness="2e5" break_force="1e4">
          <collision><origin xyz="0.5 0 0"/><geometry><sphere radius="0.1"/></geometry></collision></port>"""
    text = TUG.replace('<port link="nose" kind="probe" diameter="0.8"/>', settings)
    model = load(text.replace('"400"', '"400" mass="4" role="main" auxiliary="true" specific_impulse="300"'))
    assert model.mass_properties.mass == 100 + 30 + 2
    assert (model.thrusters[0].role, model.thrusters[0].auxiliary) == ("main", True)
    assert (model.technology.efficiency, model.settings.power_limit) == (0.8, 1e6)
    (piece,) = model.ports[0].pieces
    assert (model.ports[0].stiffness, piece.vertices.tolist(), piece.radius) == (2e5, [[0.5, 0, 0]], 0.1)


def test_a_file_is_read_again_only_when_it_or_its_mesh_changes(load, tmp_path):
    trimesh.creation.box((2, 1, 1)).export(tmp_path / "hull.stl")
    first = load(TUG.replace(BOX, '<mesh filename="hull.stl"/>'))
    assert load_model(first.source) is first
    time.sleep(0.02)  # File times tick every few milliseconds.
    trimesh.creation.box((4, 1, 1)).export(tmp_path / "hull.stl")
    assert np.ptp(points(load_model(first.source))[:, 0]) == 4
    assert load(TUG.replace('"400"', '"500"')).thrusters[0].max_thrust == 500


@pytest.mark.parametrize(
    "address",
    [
        "../meshes/coque é.stl",
        "..\\meshes\\coque é.stl",
        "package://tug_description/meshes/coque é.stl",
        "package://tug_description/meshes/coque%20%C3%A9.stl",
        "../meshes/Coque e\u0301.STL",
        "model://tug-main/meshes/coque é.stl",
        "file://FOLDER/meshes/coque é.stl",
        "file:///home/someone/ws/tug_description/meshes/coque é.stl",
        "C:\\work\\tug\\meshes\\coque é.stl",
    ],
)
def test_meshes_are_found_and_scaled(load, tmp_path, address):
    (tmp_path / "tug-main/meshes").mkdir(parents=True)
    trimesh.creation.box((2000, 1000, 1000)).export(tmp_path / "tug-main/meshes/coque é.stl")
    address = address.replace("FOLDER", str(tmp_path / "tug-main"))
    mesh = f'<mesh filename="{address}" scale="0.001 -0.002 0.001"/>'
    model = load(TUG.replace(BOX, mesh), "tug-main/urdf/tug.urdf")
    assert np.ptp(points(model), axis=0) == pytest.approx([2, 2, 1])
    assert model.parts[1].visuals[0].load()[0].volume == pytest.approx(4)


def test_a_cad_exporter_s_placeholders_are_nothing(load, tmp_path):
    (tmp_path / "empty.STL").write_bytes(bytes(84))
    shapes = ("", '<mesh filename=""/>', '<mesh filename="empty.STL"/>')
    inside = "<inertial/>" + "".join(
        f"<collision><geometry>{shape}</geometry></collision>" for shape in shapes
    )
    assert len(points(load(TUG.replace('<link name="base"/>', f'<link name="base">{inside}</link>')))) == 8


def test_a_visible_ring_with_no_collision_shape_collides_as_a_ring(load, tmp_path):
    trimesh.creation.annulus(1, 1.5, 0.4, sections=8).export(tmp_path / "ring.obj")
    text = TUG.replace(BOX, '<mesh filename="ring.obj"/>').replace("collision>", "visual>")
    model = load(text.replace('"a" type="fixed"', '"hinge" type="revolute"'))
    hulls = [Hull(piece.vertices) for piece in model.parts[1].pieces]
    hole, rim = np.min([hull.heights(np.array([[1, 0, 0], [2.2, 0.1, 0]])) for hull in hulls], axis=0)
    assert hole > 0.5
    assert rim < 0
    assert "locked at zero: hinge" in " ".join(model.notes)
    assert "no collision shapes" in " ".join(model.notes)


@pytest.mark.parametrize(
    ("file", "mass"),
    [
        ("intball2/ib2/ib2.urdf", 3.324),
        ("astrobee_pybullet/urdf/astrobee/astrobee_collision.urdf", 9.775),
        ("astrobee_dock/urdf/model.urdf", 20),
    ],
)
def test_public_urdfs_load_as_they_are(public_files, file, mass):
    model = load_model(public_files / "samples" / file)
    assert model.mass_properties.mass == pytest.approx(mass, abs=1e-3)
    assert 0.15 < np.ptp(points(model), axis=0).max() < 1


def test_a_public_urdf_without_its_meshes_names_one(public_files):
    with pytest.raises(ModelError, match=r"line \d+: the mesh .*ee.dae is missing"):
        load_model(public_files / "samples/canadarm2_spaceros/urdf/SSRMS_Canadarm2.urdf")
