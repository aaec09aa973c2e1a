import struct

import pytest
from hypothesis import given

import sim3d
from tests.model.mesh_files.channel import (
    POINTS,
    TRIANGLES,
    assert_channel,
    choosers,
    read,
    refusal,
    some_faces,
    spelled,
)

FACET = "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\n"


def binary(header=b"", count=None):
    facets = b"".join(struct.pack("<12fH", 0, 0, 0, *POINTS[face].ravel(), 31) for face in TRIANGLES)
    return header.ljust(80) + struct.pack("<I", len(TRIANGLES) if count is None else count) + facets


def write(choose):
    if choose.random() < 0.3:
        header = choose.choice([b"", b"solid hull", b"solid a\nfacet normal", bytes(80), b"\xef\xbb\xbf"])
        return binary(header) + choose.choice([b"", b"\n", bytes(100), b"made by a tool\0", b"x" * 50])
    faces, cut, lines = some_faces(choose), choose.randrange(10), []
    for group in (faces[:cut], faces[cut:]):
        name = choose.choice(["", " hull", " my vertex facet 3", " Zoë"])
        lines.append("solid" + name)
        for face in group:
            normal = choose.choice(["0 0 0", "1.0e0 0 0", "nan nan nan", "-1.#IND00 -1.#IND00 -1.#IND00"])
            corners = [f"  vertex {spelled(choose, POINTS[corner])}" for corner in face]
            lines += [f"facet normal {normal}", "outer loop", *corners, "endloop", "endfacet"]
        lines.append("endsolid" + choose.choice(["", name]))
    text = (
        choose.choice(["\n", "\r\n", "\r", "\n\n"]).join(lines).replace(" ", choose.choice([" ", "\t", "  "]))
    )
    return choose.choice([text, text.upper()]).encode(
        choose.choice(["utf-8", "utf-8-sig", "cp1252", "utf-16"])
    )


@given(choosers)
def test_every_spelling_reads_alike(folder, choose):
    assert_channel(read(folder / "a.stl", write(choose)))


def test_corners_are_joined_and_a_unit_in_the_header_is_the_import_s_default(tmp_path):
    (mesh,) = read(tmp_path / "a.stl", binary(b"STL file, UNITS=ft"))
    assert (len(mesh.vertices), mesh.is_watertight) == (16, True)
    for unit, meters in ((None, 0.3048), ("m", 1)):
        imported = sim3d.import_ship(tmp_path / "a.stl", unit=unit, thrusters=False, port=False, pieces=1)
        assert imported.extents == pytest.approx([3 * meters, 3 * meters, 2 * meters])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (binary()[:-60], "it counts 28 triangles, and holds 26"),
        (binary(count=20), "it counts 20 triangles, and holds 28"),
        (binary(count=0), "it counts 0 triangles, and holds 28"),
        (f"solid a\n{FACET}endsolid\nsolid b\n{FACET}", "cut short"),
        (f"solid\n{FACET}{FACET.replace('1 0 0', '1 O 0')}endsolid", "line 12: 'o' is not a number"),
        (f"solid\n{FACET.replace('1 0 0', '1 0')}endsolid", "not three finite numbers"),
        (f"solid\n{FACET.replace('vertex 1 0 0', '')}endsolid", "fewer than three vertices"),
        ("<html>Not found</html>", "is not STL"),
    ],
    ids=range(8),
)
def test_what_cannot_be_read_is_named(tmp_path, data, message):
    assert message in refusal(tmp_path / "a.stl", data)
