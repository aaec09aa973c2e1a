"""URDF files that other tools load have the same geometry here."""

import math
from pathlib import Path

import numpy as np
import pybullet_data
import pytest
import trimesh
import yourdfpy
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from sim3d.errors import ModelError
from sim3d.model.loading import load_model
from sim3d.model.urdf import Urdf
from sim3d.model.xml_file import XmlFile

MASS = '<inertial><mass value="90"/><inertia ixx="90" iyy="90" izz="90"/></inertial>'
BOX = '<box size="2 1 1"/>'
SHIP = f"""<?xml version="1.0"?>
<robot name="tug">
  <link name="bus">{MASS}
    <collision><origin xyz="1 0 0"/><geometry>{BOX}</geometry></collision>
  </link>
</robot>
"""


def parsed(text):
    return Urdf(XmlFile(Path("a.urdf"), text.encode("latin-1")))


def bounds(model):
    points = np.vstack([piece.vertices for part in model.parts for piece in part.pieces])
    return np.array([points.min(axis=0), points.max(axis=0)])


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode("latin-1"))
    return path


LOOSE = [
    ('"1.0"', '"0.0"'),
    ('"1.0"', '"1.0" encoding="utf-16"'),
    ("</link>", '</link><gazebo><sensor:camera a:b="1<2"/>R&D &nbsp;\x0c</gazebo>'),
    ("</link>", "</link><!-- a -- é --->"),
    ('name="tug"', 'name="R&D &amp; co" xmlns:a=""'),
    ('"90" iyy', '"90"iyy'),
    ("</robot>\n", "</robot>\n\0"),
    ("</robot>\n", "</robot>\n<note/></robot>"),
    ("2 1 1", "2.0f, 1, 1"),
    ("1 0 0", "1 0 0 7"),
    ("1 0 0", "$(optenv PATH 1 0 0)"),
]


@pytest.mark.parametrize(("old", "new"), LOOSE)
def test_loose_xml_and_numbers_load(tmp_path, old, new):
    model = load_model(write(tmp_path / "a.urdf", SHIP.replace(old, new)))
    assert bounds(model).tolist() == [[0, -0.5, -0.5], [2, 0.5, 0.5]]
    assert model.name == ("R&D & co" if "amp" in new else "tug")
    assert len(model.notes) == (old == "1 0 0")


def test_a_loose_file_that_is_cut_anywhere_is_refused():
    text = SHIP.replace(*LOOSE[0]).replace(*LOOSE[2]).replace(*LOOSE[3]).rstrip()
    assert list(parsed(text).links) == ["bus"]
    for end in range(len(text)):
        with pytest.raises(ModelError, match="not valid XML"):
            parsed(text[:end])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("</robot>", '</robot><link name="lost"/>', "line 6: this is not valid XML"),
        ("</geometry>", "", "line 4: this is not valid XML"),
        ("</link>", '</link><xacro:include filename="a"/>', "line 5: this is xacro"),
        ("2 1 1", "2,5 1 1", "line 4: size must be 3"),
        ('xyz="1 0 0"', 'rpy="0 0 0 1"', "line 4: rpy must be 3"),
        ('xyz="1 0 0"', 'rpy="0 0 0" quat_xyzw="0 0 0 1"', "line 4: .*not both"),
        ('xyz="1 0 0"', 'quat_xyzw="0 0 0 0"', "line 4: .*all zeros"),
    ],
)
def test_what_would_lose_or_guess_geometry_is_refused_at_its_line(tmp_path, old, new, message):
    with pytest.raises(ModelError, match=message):
        load_model(write(tmp_path / "a.urdf", SHIP.replace(*LOOSE[0]).replace(old, new)))


def test_no_urdf_that_comes_with_pybullet_is_refused_for_its_xml():
    files = list(Path(pybullet_data.getDataPath()).rglob("*.urdf"))
    assert {XmlFile(file, file.read_bytes()).root.tag for file in files} == {"robot"}


@given(st.tuples(*[st.floats(-3, 3)] * 3), st.sampled_from([1, -1, 2.5]))
def test_a_quaternion_turns_as_its_angles_do(rpy, length):
    turn = Rotation.from_euler("xyz", rpy)
    origin = f'<origin quat_xyzw="{" ".join(map(str, length * turn.as_quat()))}"/>'
    joint = f'<link name="b"/><joint type="fixed"><parent link="bus"/><child link="b"/>{origin}</joint>'
    frame = parsed(SHIP.replace("</robot>", joint + "</robot>")).frames["b"]
    assert frame.rotation == pytest.approx(turn.as_matrix(), abs=1e-12)


def arm(*mimics):
    kinds, text = ("revolute", "prismatic", "revolute"), '<link name="0"/>'
    for index, (kind, mimic) in enumerate(zip(kinds, mimics, strict=True)):
        text += f"""<link name="{index + 1}"/><joint name="j{index}" type="{kind}">{mimic}
            <parent link="{index}"/><child link="{index + 1}"/><origin xyz="1 0 2" rpy="0.3 0 1"/>
            <axis xyz="0 0.6 0.8"/><limit lower="-9" upper="9" effort="1" velocity="1"/></joint>"""
    return f'<robot name="arm">{text}</robot>'


def test_mimic_joints_stand_where_another_reader_puts_them(tmp_path):
    text = arm("", '<mimic joint="j0" offset="2"/>', '<mimic joint="j0" multiplier="3" offset="-0.7"/>')
    other = yourdfpy.URDF.load(str(write(tmp_path / "a.urdf", text)))
    other.update_cfg([0.0])
    assert parsed(text).frames["3"].matrix == pytest.approx(other.get_transform("3"))
    chained = parsed(text.replace('"j0" multiplier="3" offset="-0.7"', '"j1" multiplier="-0.35"'))
    assert chained.frames["3"].matrix == pytest.approx(other.get_transform("3"))
    assert chained.notes[:2] == [
        "These movable joints are locked at zero: j0.",
        "These joints are locked where <mimic> puts them: j1 at 2 m, j2 at -0.7 rad.",
    ]
    with pytest.raises(ModelError, match="mimic each other in a loop"):
        parsed(arm("", '<mimic joint="j2"/>', '<mimic joint="j1"/>'))


def test_gltf_s_up_is_the_link_s_and_the_scale_is_along_the_link_s_axes(tmp_path):
    trimesh.creation.box((1, 4, 2)).apply_translation((0, 2, 1)).export(tmp_path / "mast.glb")
    text = SHIP.replace(BOX, '<mesh filename="mast.glb" scale="1 1 0.5"/>').replace("1 0 0", "0 0 0")
    model = load_model(write(tmp_path / "a.urdf", text))
    assert bounds(model) == pytest.approx(np.array([[-0.5, -2, 0], [0.5, 0, 2]]))
    assert model.parts[0].visuals[0].load()[0].bounds == pytest.approx(bounds(model))
    assert "+y of mast.glb is taken as the link's +z" in model.notes[0]
    stored = text.replace('xyz="0 0 0"', f'rpy="{-math.pi / 2} 0 0"').replace("1 1 0.5", "1")
    assert bounds(load_model(write(tmp_path / "b.urdf", stored)))[1] == pytest.approx([0.5, 4, 2])


def package(folder, name, size):
    """A package with a cube of `size` in meshes/base.stl, and a manifest unless `name` is None."""
    (folder / "meshes").mkdir(parents=True)
    trimesh.creation.box((size,) * 3).export(folder / "meshes/base.stl")
    if name:
        write(folder / "package.xml", f"<package><!-- <name>old</name> --><name> {name} </name></package>")


def size_of(folder, address, extra=""):
    text = SHIP.replace(BOX, f'<mesh filename="{address}"/>').replace("</robot>", extra + "</robot>")
    return np.ptp(bounds(load_model(write(folder / "urdf/a.urdf", text))), axis=0).max()


@pytest.mark.parametrize(
    "address",
    ["package://parts/meshes/base.stl", "$(find parts)/meshes/base.stl", "/home/a/ws/parts/meshes/base.stl"],
)
def test_packages_are_found_as_ros_finds_them_and_never_by_a_file_s_name(tmp_path, monkeypatch, address):
    ship = tmp_path / "src/ship"
    package(ship, "ship", 9)
    package(tmp_path / "src/repo/deep/renamed", "parts", 2)
    for unseen in ("src/.git/parts", "src/a_ignored/parts", "src/a_package/inner/parts"):
        package(tmp_path / unseen, "parts", 7)
    write(tmp_path / "src/a_ignored/CATKIN_IGNORE", "")
    package(tmp_path / "src/a_package", "other", 7)
    (tmp_path / "src/a_loop").symlink_to(tmp_path / "src")
    if address.startswith("/"):
        with pytest.raises(ModelError, match="is missing"):
            size_of(ship, address)
    else:
        assert size_of(ship, address) == 2
    monkeypatch.setenv("ROS_PACKAGE_PATH", str(tmp_path / "src"))
    assert size_of(ship, address) == 2
    package(tmp_path / ".pixi/install/share/parts", None, 3)
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path / ".pixi/install"))
    assert size_of(ship, address) == 3


def test_a_package_that_its_manifest_has_renamed_is_still_found(tmp_path):
    ship = tmp_path / "src/falcon"
    package(ship, "falcon", 9)
    package(tmp_path / "src/parts", "parts_v2", 2)
    assert size_of(ship, "package://parts/meshes/base.stl") == 2
    assert size_of(ship, "package://tug/meshes/base.stl") == 9
    assert "is taken for it" in load_model(ship / "urdf/a.urdf").notes[0]
    write(ship / "package.xml", "<package><name>falcon</name><exec_depend> arm </exec_depend></package>")
    with pytest.raises(ModelError, match="is missing"):
        size_of(ship, "package://arm/meshes/base.stl")


def test_a_folder_with_no_manifest_stands_only_for_a_package_of_a_like_name(tmp_path):
    package(tmp_path / "ship-main", None, 9)
    assert size_of(tmp_path / "ship-main", "package://ship_description/meshes/base.stl") == 9
    assert "is taken for it" in load_model(tmp_path / "ship-main/urdf/a.urdf").notes[0]
    with pytest.raises(ModelError, match="is missing"):
        size_of(tmp_path / "ship-main", "package://parts_description/meshes/base.stl")


@pytest.mark.parametrize(
    "address", ["package:///base.stl", "package://base.stl", "package:///meshes/base.stl", r"Meshes\BASE.STL"]
)
def test_a_mesh_by_the_model_may_name_no_package_and_be_in_any_case(tmp_path, address):
    package(tmp_path / "urdf", None, 2)
    trimesh.creation.box((3, 3, 3)).export(tmp_path / "urdf/base.stl")
    assert size_of(tmp_path, address) == (2 if "meshes" in address.lower() else 3)


def test_angles_said_to_be_degrees_get_a_note(tmp_path):
    text = SHIP.replace("<geometry>", '<origin rpy="0 0 90" degrees="true"/><geometry>')
    assert "read as radians" in " ".join(load_model(write(tmp_path / "a.urdf", text)).notes)


def test_mujoco_s_mesh_folder_is_searched(tmp_path):
    package(tmp_path / "assets", None, 2)
    assert size_of(tmp_path, "base.stl", '<mujoco><compiler meshdir="../assets/meshes"/></mujoco>') == 2


def test_a_hidden_mesh_is_not_loaded_but_a_model_may_itself_be_in_a_hidden_folder(tmp_path):
    package(tmp_path / ".private", None, 2)
    (tmp_path / "link.stl").symlink_to(tmp_path / ".private/meshes/base.stl")
    for address in (tmp_path / ".private/meshes/base.stl", "../link.stl"):
        with pytest.raises(ModelError, match=r"is hidden.*--allow"):
            size_of(tmp_path, address)
    assert size_of(tmp_path / ".private", "../meshes/base.stl") == 2
