"""A stranger's model cannot run code, read private files into the result, or keep us busy without end."""

import json
import os

import pytest
import trimesh
from PIL import Image

from sim3d.errors import InputError
from sim3d.importer.expanding import expanded
from sim3d.model.builder import ShipBuilder
from sim3d.model.saving import save_model

TRIANGLES = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nvt 0 0\nvt 1 1\n" + "".join(
    "f {}/1 {}/2 {}/1\n".format(*face) for face in ("132", "124", "143", "234")
)


@pytest.fixture
def expand(tmp_path):
    def write_and_expand(body, **arguments):
        file = tmp_path / "ship.xacro"
        file.write_text(f'<robot xmlns:xacro="http://www.ros.org/wiki/xacro">{body}</robot>', "utf-8")
        return expanded(file, arguments).decode()

    return write_and_expand


def test_the_expressions_that_people_write_work(expand, tmp_path):
    (tmp_path / "sizes.yaml").write_text("hull: {f_max: 3, turn: !degrees 180, name: Zoë}", "utf-8")
    expressions = {
        "${c.hull.f_max * len(c['hull'].keys())}": "9",
        "${c.hull.name.upper()}": "ZOË",
        "${math.cos(c.hull.turn) if n > 1 else missing}": "-1.0",
        "${[n * i for i in python.range(3)]}": "[0, 2, 4]",
        "${'%.1f' % sqrt(n)}": "1.4",
        "${list(map(str.strip, [' a']))}": "['a']",
        "$(eval k + 1)": "8",
        "${xacro.message('not in the result')}": "",
    }
    text = expand(
        """<xacro:property name="c" value="${xacro.load_yaml('sizes.yaml')}"/>"""
        """<xacro:property name="n" value="${1 + 1}"/>""" + "".join(f"<a>{e}</a>" for e in expressions),
        k="7",
    )
    assert text.endswith("".join(f"<a>{value}</a>" for value in expressions.values()) + "</robot>")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("${(lambda: ''.__class__)()}", "__class__ is not allowed"),
        ("${(i for i in []).gi_frame}", "attributes of a generator"),
        ("${python.vars(xacro.load_yaml)}", "vars"),
        ("$(eval open)", "'open' is not defined"),
        ("${xacro.load_yaml('.private/token.yaml')}", "hidden"),
        ("${xacro.load_yaml('link.yaml')}", "hidden"),
        ("$(find .private)", "is missing"),
        ('<xacro:macro name="m"><xacro:m/></xacro:macro><xacro:m/>', "without end"),
        ("${'a' * 20_000_000}", "over 10 MB"),
        ("${'a' * 2_000_000_000}", "over 1 GB"),
        ("${9 ** 9 ** 9}", "after 5 s, which is the limit"),
    ],
)
def test_xacro_that_reaches_out_or_never_ends_is_refused(expand, tmp_path, body, message):
    (tmp_path / ".private").mkdir()
    (tmp_path / ".private/token.yaml").write_text("token: mine")
    (tmp_path / "link.yaml").symlink_to(tmp_path / ".private/token.yaml")
    with pytest.raises(InputError, match=f"ship.xacro: xacro failed: .*{message}"):
        expand(body)


@pytest.mark.parametrize(
    ("picture", "kind", "used"),
    [
        ("skin.png", "PNG", True),
        ("maps/skin.tga", "TGA", True),
        ("../materials/textures/skin.jpg", "JPEG", True),
        ("../photos/me.png", "PNG", False),
        (".private/me.png", "PNG", False),
        ("program.png", "EPS", False),
    ],
)
def test_only_a_model_s_own_pictures_are_saved_with_it(tmp_path, picture, kind, used):
    folder = tmp_path / ".downloads/meshes"
    folder.mkdir(parents=True)
    (folder / picture).parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (4, 4), "red").save(folder / picture, kind)
    (folder / "a.mtl").write_text(f"newmtl skin\nmap_Kd {picture}\n")
    (folder / "a.obj").write_text("mtllib a.mtl\nusemtl skin\n" + TRIANGLES)
    save_model(ShipBuilder().mesh(folder / "a.obj", mass=1).build(), tmp_path / "out/a.urdf")
    assert len(list((tmp_path / "out").rglob("*.png"))) == used


def test_a_gltf_buffer_is_read_only_from_the_model_s_folder(tmp_path):
    files = trimesh.exchange.gltf.export_gltf(trimesh.creation.box().scene(), merge_buffers=True)
    header = json.loads(files.pop("model.gltf"))
    (tmp_path / "model").mkdir()
    for place in (tmp_path / "model/own.bin", tmp_path / "other.bin"):
        place.write_bytes(*files.values())

    def build(buffer):
        header["buffers"][0]["uri"] = os.fspath(buffer)
        (tmp_path / "model/a.gltf").write_text(json.dumps(header))
        return ShipBuilder().mesh(tmp_path / "model/a.gltf", mass=6).build()

    assert build("own.bin").mass_properties.inertia[0, 0] == pytest.approx(1)
    for outside in ("../other.bin", tmp_path / "other.bin"):
        with pytest.raises(InputError, match=r"other\.bin, which is missing from its folder"):
            build(outside)
