import numpy as np
import pytest
from hypothesis import given

from sim3d import import_ship
from tests.model.mesh_files.channel import (
    BLUE,
    END_TRIANGLES,
    FANS,
    POINTS,
    RED,
    TRIANGLES,
    WALL_STRIP,
    assert_channel,
    choosers,
    color_at,
    picture,
    read,
    refusal,
    some_faces,
    spelled,
)

NAMESPACES = ["http://www.collada.org/2005/11/COLLADASchema", "http://www.collada.org/2008/03/COLLADASchema"]
VERTEX = '<input semantic="VERTEX" source="#v" offset="0"/>'
INSTANCE = '<instance_geometry url="#g"/>'
# Each turns a quarter about z, and then moves by (1, 2, 3).
PLACEMENTS = [
    "<matrix>0 -1 0 1  1 0 0 2  0 0 1 3  0 0 0 1</matrix>",
    "<translate>1 2 3</translate><rotate>0 0 2 90</rotate><rotate>0 0 0 0</rotate>",
    "<rotate>0 0 1 -90</rotate><scale>-1 -1 1</scale><translate>2 -1 3</translate>",
    "<lookat>1 2 3  1 2 0  -1 0 0</lookat>",
]


def source(name, text, count, parameters="XYZ", layout=""):
    names = "".join('<param type="float"/>' if n == "_" else f'<param name="{n}"/>' for n in parameters)
    layout = layout or f'stride="{len(parameters)}"'
    return f"""<source id="{name}"><float_array id="{name}s">{text}</float_array><technique_common>
        <accessor source="#{name}s" count="{count}" {layout}>{names}</accessor>
        </technique_common></source>"""


def document(mesh, node=INSTANCE, asset="", libraries="", namespace=NAMESPACES[0]):
    return f"""<COLLADA xmlns="{namespace}"><asset>{asset}</asset>{libraries}
        <library_geometries><geometry id="g"><mesh>{mesh}
        <vertices id="v"><input semantic="POSITION" source="#p"/></vertices></mesh></geometry>
        </library_geometries><library_visual_scenes><visual_scene id="unused"/>
        <visual_scene id="s"><node id="n">{node}</node></visual_scene></library_visual_scenes>
        <scene><instance_visual_scene url="#s"/></scene></COLLADA>"""


TRIANGLE = source("p", "0 0 0 1 0 0 0 1 0", 3) + f'<triangles count="1">{VERTEX}<p>0 1 2</p></triangles>'


def primitives(choose):
    form, inputs = choose.choice(
        [
            ("{}", VERTEX),
            ("0 {}", VERTEX.replace('"0"', '"1"') + '<input semantic="NORMAL" source="#p" offset="0"/>'),
        ]
    )

    def primitive(tag, lists, count, before=""):
        parts = "".join("<p>" + "\n".join(map(form.format, corners)) + "</p>" for corners in lists)
        return f'<{tag} count="{count}">{inputs}{before}{parts}</{tag}>'

    faces = some_faces(choose)
    sizes = f"<vcount>{' '.join(str(len(face)) for face in faces)}</vcount>"
    return primitive("lines", [[0, 1]], 1) + choose.choice(
        [
            primitive("triangles", [TRIANGLES.ravel()], len(TRIANGLES)),
            primitive("polylist", [np.concatenate(faces)], len(faces), sizes),
            primitive("polygons", faces, len(faces)) + primitive("triangles", [], 0),
            primitive("trifans", FANS, len(FANS)),
            primitive("tristrips", [WALL_STRIP, *END_TRIANGLES], 13),
        ]
    )


def write(choose):
    meters, unit = choose.choice([(1, ""), (0.5, 'meter="0.5"'), (0.01, 'meter="0,01"'), (0.01, 'name="cm"')])
    points = (POINTS / meters - (1, 2, 3)) @ [[0, -1, 0], [1, 0, 0], [0, 0, 1]]
    if choose.random() < 0.5:
        positions = source("p", spelled(choose, points.ravel(), choose.choice(" \t\n")), 16)
    else:
        padded = np.insert(points, [1, 3], 99, axis=1)
        positions = source("p", "7 7 " + spelled(choose, padded.ravel()), 16, "X_YZ", 'offset="2" stride="5"')
    inner = choose.choice([INSTANCE, f"<node>{INSTANCE}</node>", '<instance_node url="#part"/>'])
    text = document(
        positions + primitives(choose),
        choose.choice(PLACEMENTS) + inner,
        f"<unit {unit}/><!-- Zoë --><up_axis>{choose.choice('XYZ')}_UP</up_axis>",
        f'<library_nodes><node id="part">{INSTANCE}</node></library_nodes>',
        choose.choice(NAMESPACES),
    )
    encoding = choose.choice(["utf-8", "utf-16", "iso-8859-1"])
    return f'<?xml version="1.0" encoding="{encoding}"?>{text}'.encode(encoding)


@given(choosers)
def test_every_spelling_reads_alike(folder, choose):
    assert_channel(read(folder / "a.dae", write(choose)))


def test_a_polygon_keeps_its_hole_and_the_file_its_up_axis(tmp_path):
    points = source("p", "0 0 0 3 0 0 3 3 0 0 3 0 1 1 0 1 2 0 2 2 0 2 1 0", 8)
    holed = f"<polygons>{VERTEX}<ph><p>0 1 2 3</p><h>4 5 6 7</h></ph></polygons>"
    (mesh,) = read(tmp_path / "a.dae", document(points + holed, asset="<up_axis> X_UP </up_axis>"))
    assert (mesh.area, mesh.metadata["up"]) == (8, "x")


@pytest.mark.parametrize("url", ["#my part", "#my%20part"])
def test_a_reference_may_be_percent_encoded(tmp_path, url):
    text = document(TRIANGLE, f'<instance_geometry url="{url}"/>').replace('id="g"', 'id="my part"')
    assert read(tmp_path / "a.dae", text)[0].area == 0.5


def test_the_note_on_a_given_length_tells_the_size_of_the_file_s_unit(tmp_path):
    (tmp_path / "a.dae").write_text(document(TRIANGLE, asset='<unit meter="0.01"/>'))
    notes = import_ship(tmp_path / "a.dae", length=3, thrusters=False, port=False, pieces=1).notes
    assert "One unit of the file is 3 m, to make the longest side 3 m." in notes


@pytest.mark.parametrize("rows", [2, 9])
def test_counts_that_are_wrong_yield_to_what_the_file_holds(tmp_path, rows):
    miscounted = TRIANGLE.replace('count="1"', 'count="3"').replace(
        '"#ps" count="3"', f'"#ps" count="{rows}"'
    )
    (mesh,) = read(tmp_path / "a.dae", document(miscounted))
    assert mesh.triangles.tolist() == [[[0, 0, 0], [1, 0, 0], [0, 1, 0]]]


def names(name, text):
    return f'<source id="{name}"><Name_array>{text}</Name_array></source>'


def shift(x, y, z):
    return f"1 0 0 {x} 0 1 0 {y} 0 0 1 {z} 0 0 0 1 "


# The mesh is bound at twice its size. Its corners follow nothing, the hand, and the arm and hand alike.
SKIN = f"""<controller id="skin"><skin source="#g">
    <bind_shape_matrix>2 0 0 0 0 2 0 0 0 0 2 0 0 0 0 1</bind_shape_matrix>{names("j", "arm hand")}
    {source("b", shift(0, 0, 0) + shift(-1, 0, 0), 2)}{source("w", "1 0.25", 2)}
    <joints><input semantic="JOINT" source="#j"/><input semantic="INV_BIND_MATRIX" source="#b"/></joints>
    <vertex_weights><input semantic="WEIGHT" source="#w" offset="0"/>
    <input semantic="JOINT" source="#j" offset="1"/><vcount>1 1 2</vcount><v>0 -1  0 1  1 0 1 1</v>
    </vertex_weights></skin></controller>"""
SKELETON = """<node id="root" sid="arm"><translate>0 0 4</translate>
    <node sid="hand"><translate>1 0 0</translate><rotate>0 0 1 90</rotate></node></node>"""
SKINNED = """<node><translate>50 0 0</translate>
    <instance_controller url="#skin"><skeleton>#root</skeleton></instance_controller></node>"""
POSED = np.array([[0, 0, 0], [1, 1, 4], [-0.5, 0.5, 4]])


def test_a_skin_is_placed_by_its_own_skeleton_alone(tmp_path):
    other = SKELETON.replace("root", "other").replace("0 0 4", "7 7 7")
    (mesh,) = read(tmp_path / "a.dae", document(TRIANGLE, SKINNED + other + SKELETON, libraries=SKIN))
    assert mesh.triangles[0] == pytest.approx(POSED)
    (mesh,) = read(tmp_path / "a.dae", document(TRIANGLE, SKINNED, libraries=SKIN))
    assert mesh.triangles[0].tolist() == [[0, 0, 0], [2, 0, 0], [0, 2, 0]]


def test_each_instance_of_a_skinned_part_has_its_own_joints(tmp_path):
    libraries = f'{SKIN}<library_nodes><node id="part">{SKINNED}{SKELETON}</node></library_nodes>'
    twice = (
        '<instance_node url="#part"/><node><translate>0 9 0</translate><instance_node url="#part"/></node>'
    )
    first, second = read(tmp_path / "a.dae", document(TRIANGLE, twice, libraries=libraries))
    assert first.triangles[0] == pytest.approx(POSED)
    assert second.triangles[0, 1:] == pytest.approx(np.add(POSED[1:], (0, 9, 0)))


@pytest.mark.parametrize(("method", "length"), [("NORMALIZED", 2), ("RELATIVE", 2.25)])
def test_a_morph_has_its_stored_weights(tmp_path, method, length):
    libraries = f"""<geometry id="long"><mesh>{source("q", "0 0 0 5 0 0 0 1 0", 3)}
        <vertices><input semantic="POSITION" source="#q"/></vertices></mesh></geometry>
        <controller id="morph"><morph source="#g" method="{method}">
        {names("t", "long")}{source("m", ".25", 1)}
        <targets><input semantic="MORPH_TARGET" source="#t"/><input semantic="MORPH_WEIGHT" source="#m"/>
        </targets></morph></controller>{SKIN.replace('"#g"', '"#morph"')}"""
    node = '<translate>1 0 0</translate><instance_controller url="#morph"/>' + SKINNED
    morphed, also_skinned = read(tmp_path / "a.dae", document(TRIANGLE, node, libraries=libraries))
    assert morphed.bounds[:, 0] == pytest.approx([1, 1 + length])
    assert also_skinned.extents[0] == pytest.approx(2 * length)


@pytest.mark.parametrize(
    ("right", "wrong"), [("1 1 2<", "1 1 3<"), ("0 -1 ", "0 2 "), ("0 -1 ", "2 0 "), (">arm hand", ">arm")]
)
def test_a_damaged_skin_is_refused(tmp_path, right, wrong):
    text = document(TRIANGLE, SKINNED + SKELETON, libraries=SKIN.replace(right, wrong))
    assert "it is damaged" in refusal(tmp_path / "a.dae", text)


def test_each_instance_has_its_own_material(tmp_path):
    (tmp_path / "my skin.png").write_bytes(picture())
    shader = "<technique><phong><diffuse>{}</diffuse></phong></technique></profile_COMMON></effect>"
    libraries = f"""<library_images>
        <image id="i"><init_from>my%20skin.png</init_from></image></library_images>
        <library_effects><effect id="e1"><profile_COMMON>{shader.format("<color>0 0 1 1</color>")}
        <effect id="e2"><profile_COMMON>
        <newparam sid="a"><surface><init_from>i</init_from></surface></newparam>
        <newparam sid="b"><sampler2D><source>a</source></sampler2D></newparam>
        {shader.format('<texture texture="b"/>')}</library_effects><library_materials>
        <material id="m1"><instance_effect url="#e1"/></material>
        <material id="m2"><instance_effect url="#e2"/></material></library_materials>"""
    mesh = source("t", ".1 .9 .9 .9 .1 .1", 3, "ST") + TRIANGLE.replace(
        'count="1">', 'count="1" material="paint"><input semantic="TEXCOORD" source="#t" offset="0"/>'
    )
    bound = """<instance_geometry url="#g"><bind_material><technique_common>
        <instance_material symbol="paint" target="#{}"/>
        </technique_common></bind_material></instance_geometry>"""
    plain, textured = read(
        tmp_path / "a.dae", document(mesh, bound.format("m1") + bound.format("m2"), "", libraries)
    )
    assert (color_at(plain, 0), color_at(textured, 0), color_at(textured, (0, 1, 0))) == (BLUE, RED, BLUE)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (document(TRIANGLE, asset='<unit meter="0"/>'), "needs a length above 0"),
        (document(TRIANGLE, asset='<unit name="cubit"/>'), "the unit 'cubit'"),
        (document(TRIANGLE, asset='<unit meter="1 cm"/>'), "line 1: 'cm' is not a number"),
        (document(TRIANGLE, '<asset><unit meter="2"/></asset>' + INSTANCE), "its own unit"),
        (document(TRIANGLE, INSTANCE + '<instance_geometry url="#lost"/>'), "no <geometry> called '#lost'"),
        (document(TRIANGLE, '<instance_geometry url="b.dae#g"/>'), "references to other files"),
        (document(TRIANGLE, INSTANCE + '<instance_controller url="#c"/>'), "no <controller> called '#c'"),
        (document(TRIANGLE, "<skew>45 0 1 0 1 0 0</skew>" + INSTANCE), "<skew>"),
        (document(TRIANGLE, '<instance_node url="#n"/>'), "contain themselves"),
        (document(TRIANGLE.replace("0 1 2", "0 1 3")), "line 4: it is damaged: a face names vertices"),
        (document(TRIANGLE.replace("0 1 2", "0 1")), "in the middle of a face"),
        (document(TRIANGLE.replace("0 1 0<", "0 1<")), "a face names vertices"),
        (
            '<!DOCTYPE a [<!ENTITY b SYSTEM "b.txt">]>' + document(TRIANGLE.replace("1 2<", "&b;<")),
            "entities",
        ),
        (document(TRIANGLE)[:-30], "is not XML"),
    ],
    ids=range(14),
)
def test_what_cannot_be_read_is_named(tmp_path, text, message):
    assert message in refusal(tmp_path / "a.dae", text)
