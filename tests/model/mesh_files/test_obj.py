import numpy as np
import pytest
from hypothesis import given

import sim3d
from sim3d.model.shapes import Mesh
from tests.model.mesh_files.channel import (
    BLUE,
    POINTS,
    POLYGONS,
    RED,
    TRIANGLES,
    assert_channel,
    choosers,
    color_at,
    picture,
    read,
    refusal,
    some_faces,
    spelled,
)

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
ASIDES = [
    "",
    "# v 9 9 9 \\",
    "o hull",
    "g a b",
    "s off",
    "usemtl Paint #2",
    "l 1 2",
    "p 1",
    "vp 0.5",
    "vn 0 0 1",
]


def write(choose):
    space, lines, count = choose.choice([" ", "\t", "  ", " \\\n "]), ["# Zoë's", "vt 0 0", "vn 0 0 1"], 0
    faces, cut = some_faces(choose), choose.randrange(10)
    for group in (faces[:cut], faces[cut:]):
        tail = choose.choice(["", " 1.0", " 0.5 0.5 0.5", " # a corner"])
        vertices = [f"v{space}{spelled(choose, point, space)}{tail}" for point in POINTS]
        relative, face_lines = choose.random() < 0.5, []
        for face in group:
            form = choose.choice(["{}", "{}/1", "{}//1", "{}/-1/1", "{}//"])
            corners = [form.format(corner - 16 if relative else count + corner + 1) for corner in face]
            face_lines += [space.join([choose.choice(["f", "  f", "fo"]), *corners]), choose.choice(ASIDES)]
        lines += vertices + face_lines if relative or choose.random() < 0.7 else face_lines + vertices
        count += 16
    text = "\n".join(lines).replace("\n", choose.choice(["\n", "\r\n", "\r", " \n"]))
    return text.encode(choose.choice(["utf-8", "utf-8-sig", "cp1252", "utf-16"]))


@given(choosers)
def test_every_spelling_reads_alike(folder, choose):
    assert_channel(read(folder / "a.obj", write(choose)))


@given(choosers)
def test_any_simple_polygon_in_any_plane_keeps_its_area_and_side(folder, choose):
    count = choose.randrange(4, 30)
    angles = (np.arange(count) + choose.random()) * 2 * np.pi / count
    radii = np.array([choose.uniform(0.1, 2) for _ in angles])
    axes = np.linalg.qr([[choose.gauss() for _ in range(3)] for _ in range(3)])[0]
    points = np.outer(radii * np.cos(angles), axes[0]) + np.outer(radii * np.sin(angles), axes[1])
    text = "".join(f"v {x} {y} {z}\n" for x, y, z in points) + "f " + " ".join(map(str, range(1, count + 1)))
    (mesh,) = read(folder / "a.obj", text)
    assert mesh.area == pytest.approx(radii @ np.roll(radii, 1) * np.sin(2 * np.pi / count) / 2)
    assert mesh.face_normals @ np.cross(axes[0], axes[1]) == pytest.approx(1)


@pytest.mark.parametrize("form", ["{}", "{}/1", "{}//1"])
@pytest.mark.parametrize("first", [1, -16])
@pytest.mark.parametrize("faces", [POLYGONS, TRIANGLES], ids=["polygons", "triangles"])
def test_a_file_that_is_cut_anywhere_in_its_last_face_is_refused(tmp_path, faces, form, first):
    lines = [f"v {x} {y} {z}" for x, y, z in POINTS]
    lines += ["f " + " ".join(form.format(corner + first) for corner in face) for face in faces]
    text = "\n".join(lines)
    assert_channel(read(tmp_path / "a.obj", text))
    for lost in range(1, len(lines[-1])):
        assert f"line {len(lines)}: " in refusal(tmp_path / "a.obj", text[:-lost])


def test_materials_come_from_each_library_with_their_options(tmp_path):
    (tmp_path / "my skin.png").write_bytes(picture())
    (tmp_path / "a.mtl").write_text("newmtl Paint #2\n\tKd 0.2\n")
    (tmp_path / "b.mtl").write_text("newmtl skin\r\nmap_Kd -blendu on -s 0.5 0.5 -o 0 0.5 0 my skin.png\r\n")
    faces = (
        "vt 0.2 0.2\nvt 1.8 0.2\nusemtl Paint #2\nf 1 2 3\nusemtl skin\nf 1/1 2/2 3/1\nusemtl none\nf 1 2 3"
    )
    paint, skin, bare = read(tmp_path / "a.obj", "mtllib a.mtl b.mtl\n" + TRIANGLE + faces)
    assert color_at(paint, 0) == (51, 51, 51)
    assert (color_at(skin, (0, 0, 0)), color_at(skin, (1, 0, 0))) == (RED, BLUE)
    assert bare.visual.kind is None


def test_a_damaged_texture_counts_as_missing(tmp_path):
    (tmp_path / "a.png").write_bytes(picture()[:50])
    (tmp_path / "a.mtl").write_text("newmtl skin\nmap_Kd a.png\n")
    (tmp_path / "a.obj").write_text(f"mtllib a.mtl\n{TRIANGLE}vt 0 0\nusemtl skin\nf 1/1 2/1 3/1")
    model = sim3d.ShipBuilder().mesh(tmp_path / "a.obj", mass=1).build()
    assert model.parts[0].visuals[0].load()[0].visual.kind == "vertex"


def test_vertex_colors_and_decimal_commas_are_read(tmp_path):
    (mesh,) = read(tmp_path / "a.obj", "v 0 0 0 1 0 0\nv 1,5 0 0 0 0 1\nv 0 2 0 0 0 1\nf 1 2 3")
    assert (mesh.area, color_at(mesh, 0), color_at(mesh, (1, 0, 0))) == (1.5, RED, BLUE)


@pytest.mark.parametrize(
    ("comment", "meters"),
    [
        ("This file uses centimeters as units for non-parametric coordinates.", 0.01),
        ("File units = inches", 0.0254),
        ("Units in mm", 0.001),
        ("Units: in", 0.0254),
        ("Power units made in Metz", None),
        ("Control Unit MM", None),
        ("Unit: mm", 0.001),
        ("units=yards", 0.9144),
        ("Units: none", None),
    ],
)
def test_a_unit_in_a_comment_counts_only_when_asked_for(tmp_path, comment, meters):
    (mesh,) = read(tmp_path / "a.obj", f"# {comment}\n{TRIANGLE}f 1 2 3", comment_units=True)
    assert (mesh.metadata["unit"], mesh.extents[0]) == (meters, meters or 1)
    assert Mesh(path=tmp_path / "a.obj").meshes()[0].extents[0] == 1


def test_an_unknown_unit_in_a_comment_is_refused_unless_one_is_given(tmp_path):
    (tmp_path / "a.obj").write_text(f"# Units = cubits\n{TRIANGLE}f 1 2 3")
    options = {"thrusters": False, "port": False, "pieces": 1}
    with pytest.raises(sim3d.Sim3dError, match=r"a\.obj.*'cubits'.*--unit"):
        sim3d.import_ship(tmp_path / "a.obj", **options)
    assert sim3d.import_ship(tmp_path / "a.obj", unit="ft", **options).extents[0] == pytest.approx(0.3048)


@pytest.mark.parametrize(
    "name",
    [r"maps\my skin.png", r"C:\\Users\\a\\Maps\\My Skin.PNG", "//Maps/My Skin.PNG", '"Maps/My Skin.PNG"'],
)
def test_a_texture_is_found_as_windows_and_exporters_spell_it(tmp_path, name):
    (tmp_path / "Maps").mkdir()
    (tmp_path / "Maps/My Skin.PNG").write_bytes(picture())
    (tmp_path / "my lib.mtl").write_text(f"newmtl skin\nmap_Kd {name}\n")
    text = f'mtllib "My Lib.mtl" other lib.mtl # two\n{TRIANGLE}vt 0.1 0.9\nusemtl skin\nf 1/1 2/1 3/1'
    assert color_at(read(tmp_path / "a.obj", text)[0], 0) == RED


def test_the_import_names_the_materials_and_textures_that_it_did_not_find(tmp_path):
    (tmp_path / "a.mtl").write_text("newmtl skin\nmap_Kd lost.png\n")
    (tmp_path / "a.obj").write_text(f"mtllib a.mtl my lib.mtl\n{TRIANGLE}f 1 2 3")
    notes = sim3d.import_ship(tmp_path / "a.obj", thrusters=False, port=False, pieces=1).notes
    assert "These materials or textures were not found: lost.png, my lib.mtl." in notes


def test_vertices_of_no_surface_add_nothing(tmp_path):
    (mesh,) = read(tmp_path / "a.obj", f"{TRIANGLE}v nan nan nan\nv 50 0 0\nf 5 5 5\nf 1 2 3")
    assert (len(mesh.faces), mesh.vertices.max()) == (1, 1)


def test_convex_pieces_may_be_spaced_in_any_way(tmp_path):
    (tmp_path / "a.obj").write_text(
        f"# convex pieces\no a\n{TRIANGLE}v\t0\t0\t1\n  g b\n{TRIANGLE}  v 0 0 2\n"
    )
    assert [piece.vertices.max() for piece in Mesh(path=tmp_path / "a.obj").pieces()] == [1, 2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("f 1 2 3\ncstype bspline\nsurf 0 1 0 1 1 2 3", "line 6: free-form surfaces"),
        ("call wing.obj", "line 4: statements that take in another file"),
        ("f 1 2 3\nf 0 1 2", "line 5: it is damaged: this face names a vertex"),
        ("f -1 -2 -4\nv 1 1 1", "line 4: it is damaged: this face names a vertex"),
        ("f 1 2 3.5", "line 4: '3.5' is not a whole number"),
        ("f 1 2 - 1", "line 4: '-' is not a whole number"),
        ("f 1 2 /3", "no vertex number"),
        ("v 1 2\nf 1 2 3", "line 4: a vertex needs three numbers"),
        ("\nv 1 2 3mm\nf 1 2 3", "line 5: '3mm' is not a number"),
        ("v 1,200 0.5 0\nf 1 2 3", "line 4: '1,200' is not a number"),
        ("v1 2 3\nf 1 2 3", "line 4: 'v1' is no OBJ statement"),
        ("v nan 0 0\nf 1 2 4", "line 4: this vertex is not finite"),
        ("l 1 2 3", "only points and lines"),
        ("f" + " 1 2 3" * 7000, "20,000 corners"),
    ],
    ids=range(14),
)
def test_what_cannot_be_read_is_named(tmp_path, text, message):
    assert message in refusal(tmp_path / "a.obj", TRIANGLE + text)
