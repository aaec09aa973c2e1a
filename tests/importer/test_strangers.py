"""A stranger's model cannot run code, read private files into the result, or keep us busy without end."""

import json
import os

import pytest
import trimesh
from PIL import Image

from sim3d.errors import InputError
from sim3d.importer import expanding
from sim3d.importer.expanding import expanded
from sim3d.importer.importing import import_ship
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
        return expanded(file, arguments)[0].decode()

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
        ("$(eval open)", "argument 'open' has no default"),
        ("${xacro.load_yaml('.private/token.yaml')}", "hidden"),
        ("${xacro.load_yaml('link.yaml')}", "hidden"),
        ("$(find .private)", "is missing"),
        ('<xacro:macro name="m"><xacro:m/></xacro:macro><xacro:m/>', "without end"),
        ("${'a' * 20_000_000}", "over 10 MB"),
        ("${'a' * 2_000_000_000}", "over 1 GB"),
    ],
)
def test_xacro_that_reaches_out_or_grows_too_large_is_refused(expand, tmp_path, body, message):
    (tmp_path / ".private").mkdir()
    (tmp_path / ".private/token.yaml").write_text("token: mine")
    (tmp_path / "link.yaml").symlink_to(tmp_path / ".private/token.yaml")
    with pytest.raises(InputError, match=f"ship.xacro: xacro failed: .*{message}"):
        expand(body)


def test_xacro_that_never_ends_is_stopped_at_the_limit(expand, monkeypatch):
    assert expanding.MAX_SECONDS == 5
    monkeypatch.setattr(expanding, "MAX_SECONDS", 0.5)
    with pytest.raises(InputError, match=r"ship.xacro: xacro failed: .*after 0.5 s, which is the limit"):
        expand("${9 ** 9 ** 9}")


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


@pytest.fixture
def import_named(tmp_path):
    """Imports a xacro file whose link has the name that an expression gives."""

    def write_and_import(expression, **options):
        (tmp_path / "model").mkdir(exist_ok=True)
        link = f'<link name="a{expression}"><visual><geometry><box size="1 1 1"/></geometry></visual></link>'
        (tmp_path / "model/a.xacro").write_text(f'<robot xmlns:xacro="x">{link}</robot>')
        return import_ship(tmp_path / "model/a.xacro", thrusters=False, port=False, **options)

    return write_and_import


def test_a_model_takes_an_environment_variable_only_if_allowed(import_named, monkeypatch):
    monkeypatch.setenv("MINE", "secret")
    imported = import_named("$(optenv MINE _none)")
    assert imported.model.parts[0].name == "a_none"
    assert "MINE is set, but was not read" in " ".join(imported.notes)
    with pytest.raises(InputError, match="--allow-env MINE"):
        import_named("$(env MINE)")
    imported = import_named("$(env MINE)", allow_env=["MINE"])
    assert imported.model.parts[0].name == "asecret"
    assert "outside the model's folder: the environment variable MINE" in " ".join(imported.notes)


def test_a_model_takes_text_only_from_its_folder_and_packages_unless_allowed(import_named, tmp_path):
    for name in ("model/notes.txt", "documents/keys.yaml"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text("secret")
    with pytest.raises(InputError, match="is not XML, YAML or JSON"):
        import_named("${xacro.load_yaml('notes.txt')}")
    beside, file = "${xacro.load_yaml('$(find documents)/keys.yaml')}", tmp_path / "documents/keys.yaml"
    with pytest.raises(InputError, match=r"neither in the model's folder nor in a package.*--allow"):
        import_named(beside)
    assert import_named(beside, allow=file.parent).outside_files == (file,)
    (tmp_path / "documents/package.xml").write_text("<package><name>documents</name></package>")
    imported = import_named(beside)
    assert imported.model.parts[0].name == "asecret"
    assert f"Read from outside the model's folder: {file}." in imported.notes


def test_xacro_s_errors_name_the_argument_and_the_link(import_named, tmp_path):
    with pytest.raises(InputError, match="--arg callsign=VALUE"):
        import_named("$(arg callsign)")
    for shape, cause in (('<mesh filename="gone.stl"/>', "gone.stl"), ('<sphere radius="${r}"/>', "'r'")):
        (tmp_path / "a.xacro").write_text(
            f'<robot><link name="bus"><visual><geometry>{shape}</geometry></visual></link></robot>'
        )
        with pytest.raises(InputError, match="link 'bus'") as caught:
            import_ship(tmp_path / "a.xacro")
        assert cause in str(caught.value)


def test_a_far_texture_is_left_out_with_a_note_or_allowed_and_listed(tmp_path):
    folder, picture = tmp_path / "a/b/c/model", tmp_path / "textures/me.png"
    for place in (folder, picture.parent):
        place.mkdir(parents=True)
    Image.new("RGB", (4, 4), "red").save(picture)
    (folder / "a.mtl").write_text(f"newmtl skin\nmap_Kd {picture}\n")
    (folder / "a.obj").write_text("mtllib a.mtl\nusemtl skin\n" + TRIANGLES)
    shape = '<visual><geometry><mesh filename="a.obj"/></geometry></visual>'
    (folder / "a.urdf").write_text(f'<robot><link name="a">{shape}</link></robot>')
    out = tmp_path / "out/a.urdf"
    for allow in ((picture,), ()):
        imported = import_ship(folder / "a.urdf", out, allow=allow, thrusters=False, pieces=1, overwrite=True)
        assert (len(list(out.parent.rglob("*.png"))), imported.outside_files) == (len(allow), allow)
        assert (f"{picture} was left out" in " ".join(imported.notes)) == (not allow)
