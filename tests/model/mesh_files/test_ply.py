import struct

import pytest
from hypothesis import given

from tests.model.mesh_files.channel import (
    BLUE,
    POINTS,
    RED,
    assert_channel,
    choosers,
    color_at,
    picture,
    read,
    refusal,
    some_faces,
)

CODES = {"uchar": "B", "uint8": "B", "short": "h", "int": "i", "uint32": "I", "float": "f", "float64": "d"}
ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}
TRIANGLE = """ply
format ascii 1.0
element vertex 3
property float x
property float y
property float z
element face 1
property list uchar int vertex_indices
end_header
0 0 0
1 0 0
0 1 0
3 0 1 2
"""


def write(choose):
    form, end = choose.choice(list(ORDERS)), choose.choice(["\n", "\r\n"])
    real, whole = choose.choice(["float", "float64"]), choose.choice(["uint8", "short", "int", "uint32"])
    length, axes, faces = choose.choice(["uchar", "int"]), choose.sample(range(3), 3), some_faces(choose)
    listed = f"list {length} {whole} {choose.choice(['vertex_indices', 'vertex_index'])}"
    # Each element has its properties, and rows of typed values. 10 is a line feed in binary.
    elements = {
        "vertex": (
            ["uchar flag", *(f"{real} {'xyz'[axis]}" for axis in axes)],
            [[("uchar", 10), *((real, point[axis]) for axis in axes)] for point in POINTS.tolist()],
        ),
        "face": (
            [listed, "float quality"],
            [[(length, len(face)), *((whole, corner) for corner in face), ("float", 0.5)] for face in faces],
        ),
        "note": (["list uchar short letters"], [[("uchar", 0)], [("uchar", 1), ("short", 7)]]),
    }
    header, body = ["ply", f"format {form} 1.0", "comment by Zoë", "obj_info element face 9"], b""
    for name in choose.sample(list(elements), 3):
        properties, rows = elements[name]
        header += [f"element {name} {len(rows)}", *(f"property\t{text}" for text in properties)]
        for row in rows:
            if ORDERS[form]:
                body += b"".join(struct.pack(ORDERS[form] + CODES[kind], value) for kind, value in row)
            else:
                body += (" ".join(str(value) for _, value in row) + end).encode()
    return end.join([*header, "end_header", ""]).encode() + body


@given(choosers)
def test_every_spelling_reads_alike(folder, choose):
    assert_channel(read(folder / "a.ply", write(choose)))


def test_a_normal_may_be_not_a_number_as_windows_prints_it(tmp_path):
    columns = "".join(f"property float {name}\n" for name in ("x", "y", "z", "nx"))
    header = f"ply\nformat ascii 1.0\nelement vertex 3\n{columns}element face 1\n"
    rows = "0 0 0 -1.#IND00\n1 0 0 1.#QNAN\n0 1 0 0\n3 0 1 2"
    (mesh,) = read(tmp_path / "a.ply", f"{header}property list uchar int vertex_indices\nend_header\n{rows}")
    assert mesh.area == 0.5


def test_a_face_has_a_color_or_a_texture(tmp_path):
    colors = "".join(f"property uchar {name}\n" for name in ("red", "green", "blue"))
    (mesh,) = read(tmp_path / "a.ply", TRIANGLE.replace("end_header", colors + "end_header") + "255 0 0")
    assert color_at(mesh, 0) == RED
    (tmp_path / "a.png").write_bytes(picture())
    texture = "property list uchar float texcoord\ncomment TextureFile a.png\nend_header"
    (mesh,) = read(tmp_path / "a.ply", TRIANGLE.replace("end_header", texture) + "6 .1 .9 .9 .9 .1 .1")
    assert (color_at(mesh, 0), color_at(mesh, (0, 1, 0))) == (RED, BLUE)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("3 0 1 2", "3 0 1", "holds less than its header lists"),
        ("3 0 1 2", "3 0 1 2\n3 0 1 2", "holds more than its header lists"),
        ("3 0 1 2", "3 0 1 3", "names vertices that the file does not have"),
        ("1 0 0", "1 x 0", "line 11: 'x' is not a number"),
        ("float z", "half z", "line 6: 'property half z' is not valid"),
        ("element face", "element tristrips", "triangle strips"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, old, new, message):
    assert message in refusal(tmp_path / "a.ply", TRIANGLE.replace(old, new))
