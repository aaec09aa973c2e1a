import base64
import json
import struct
import sys

import DracoPy
import meshopt
import numpy as np
import pytest
from hypothesis import given, settings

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
)

COMPONENTS = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
DRACO, MESHOPT = "KHR_draco_mesh_compression", "EXT_meshopt_compression"


class Gltf:
    """A file being written."""

    def __init__(self):
        self.buffer, self.json = b"", {"asset": {"version": "2.0"}}

    def add(self, key, entry):
        self.json.setdefault(key, []).append(entry)
        return len(self.json[key]) - 1

    def store(self, data):
        self.buffer += data + bytes(-len(data) % 4)
        return {
            "buffer": 0,
            "byteOffset": len(self.buffer) - len(data) - -len(data) % 4,
            "byteLength": len(data),
        }

    def view(self, data, **more):
        return self.add("bufferViews", self.store(data) | more)

    def declare(self, rows, kind, **more):
        shape = {"count": len(rows), "type": TYPES[np.size(rows[0])], "componentType": COMPONENTS[kind]}
        return self.add("accessors", shape | more)

    def accessor(self, rows, kind="f4", **more):
        return self.declare(rows, kind, bufferView=self.view(np.array(rows, kind).tobytes()), **more)

    def spaced(self, rows, kind, **more):
        """With a value before each row, as when it is interleaved with others."""
        padded = np.insert(np.array(rows, kind), 0, 99, axis=1)
        view = self.view(padded.tobytes(), byteStride=padded[0].nbytes)
        return self.declare(rows, kind, bufferView=view, byteOffset=padded.itemsize, **more)

    def meshopt(self, rows):
        self.add("extensionsRequired", MESHOPT)
        packed = self.store(meshopt.encode_gltf_buffer(np.array(rows, "f4"), "ATTRIBUTES"))
        packed |= {"byteStride": 12, "count": len(rows), "mode": "ATTRIBUTES"}
        view = {"buffer": 1, "byteLength": 12 * len(rows), "extensions": {MESHOPT: packed}}
        return self.declare(rows, "f4", bufferView=self.add("bufferViews", view))

    def draco(self, points, faces):
        self.add("extensionsRequired", DRACO)
        view = self.view(DracoPy.encode(points, faces, quantization_bits=24))
        return {
            "attributes": {"POSITION": self.declare(points, "f4")},
            "indices": self.declare(faces.ravel(), "u2"),
            "extensions": {DRACO: {"bufferView": view, "attributes": {"POSITION": 0}}},
        }

    def show(self, primitive=None, **node):
        primitive = {"attributes": {"POSITION": self.accessor(np.eye(3))}} | (primitive or {})
        self.add("nodes", {"mesh": self.add("meshes", {"primitives": [primitive]})} | node)
        return self

    def text(self, uri=None):
        uri = uri or "data:application/octet-stream;base64," + base64.b64encode(self.buffer).decode()
        return json.dumps({"buffers": [{"uri": uri, "byteLength": len(self.buffer)}]} | self.json).encode()

    def glb(self):
        text = json.dumps(self.json | {"buffers": [{"byteLength": len(self.buffer)}]}).encode()
        chunks = [(b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", self.buffer), (b"MORE", b"1234")]
        body = b"".join(struct.pack("<I", len(data)) + kind + data for kind, data in chunks)
        return b"glTF" + struct.pack("<2I", 2, 12 + len(body)) + body


def positions(choose, gltf, points):
    """An accessor, and the scale that a node must give it."""
    match choose.choice(["plain", "spaced", "whole", "normalized", "sparse", "only sparse", "meshopt"]):
        case "plain":
            return gltf.accessor(points), 1
        case "spaced":
            return gltf.spaced(points, "f4"), 1
        case "whole":
            return gltf.spaced(points * 2, "i1"), 0.5
        case "normalized":
            gltf.add("extensionsRequired", "KHR_mesh_quantization")
            kind = choose.choice(["i1", "i2"])
            return gltf.spaced(points * 10, kind, normalized=True), np.iinfo(kind).max / 10
        case "meshopt":
            return gltf.meshopt(points), 1
        case how:
            rows = np.arange(16) if how == "only sparse" else np.array([2, 11])
            indices = {"bufferView": gltf.view(rows.astype("u1").tobytes()), "componentType": 5121}
            values = {"bufferView": gltf.view(points[rows].astype("f4").tobytes())}
            sparse, rest = {"count": len(rows), "indices": indices, "values": values}, points.copy()
            rest[rows] = 0
            return (gltf.accessor if how == "sparse" else gltf.declare)(rest, "f4", sparse=sparse), 1


def primitives(choose, gltf, points):
    if (how := choose.randrange(7)) == 0:
        return [gltf.draco(points, TRIANGLES)], 1
    if how == 1:
        return [{"attributes": {"POSITION": gltf.accessor(points[TRIANGLES.ravel()])}}], 1
    if how == 2:
        attributes, shift = ({"POSITION": gltf.accessor(points * share)} for share in (0.5, 2))
        indices = gltf.accessor(TRIANGLES.ravel(), "u1")
        return [{"attributes": attributes, "indices": indices, "targets": [shift]}], 1
    accessor, scale = positions(choose, gltf, points)
    lists = choose.choice(
        [[(4, TRIANGLES.ravel())], [(4, END_TRIANGLES.ravel()), (5, WALL_STRIP)], [(6, fan) for fan in FANS]]
    )
    kind = choose.choice(["u1", "u2", "u4"])
    return [
        {"attributes": {"POSITION": accessor}, "indices": gltf.accessor(corners, kind), "mode": mode}
        for mode, corners in [*lists, (1, [0, 1])]
    ], scale


def write(choose):
    gltf = Gltf()
    found, scale = primitives(choose, gltf, (POINTS - (1, 2, 3)) @ [[0, -1, 0], [1, 0, 0], [0, 0, 1]])
    mesh = gltf.add("meshes", {"primitives": found, "weights": [0.25]})
    node = gltf.add("nodes", {"mesh": choose.choice([mesh, float(mesh)]), "scale": [scale] * 3})
    turn = {"translation": [1, 2, 3], "rotation": [0, 0, 0.5**0.5, 0.5**0.5]}
    root = gltf.add("nodes", {"children": [node]})
    if (how := choose.randrange(3)) == 0:
        gltf.json["nodes"][root] |= turn
    elif how == 1:
        gltf.json["nodes"][root]["matrix"] = [0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 1, 2, 3, 1]
    else:
        each = {"TRANSLATION": np.divide(turn["translation"], scale), "ROTATION": turn["rotation"]}
        attributes = {name: gltf.accessor([row]) for name, row in each.items()}
        gltf.json["nodes"][node]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
    if choose.random() < 0.7:
        gltf.add("scenes", {"nodes": [gltf.add("nodes", {"mesh": mesh})]})
        gltf.json["scene"] = gltf.add("scenes", {"nodes": [root]})
    return gltf


@settings(max_examples=120)
@given(choosers)
def test_every_spelling_reads_alike(folder, choose):
    gltf = write(choose)
    (folder / "my data.bin").write_bytes(gltf.buffer)
    spellings = [("a.glb", gltf.glb()), ("a.gltf", gltf.text()), ("a.gltf", gltf.text("my%20data.bin"))]
    name, data = choose.choice(spellings)
    assert_channel(read(folder / name, data), 1e-5)


def test_a_mirrored_node_keeps_its_outside_out(tmp_path):
    gltf = Gltf()
    mirrored = gltf.accessor(POINTS[TRIANGLES[:, ::-1].ravel()] * (-1, 1, 1))
    assert_channel(
        read(tmp_path / "a.glb", gltf.show({"attributes": {"POSITION": mirrored}}, scale=[-1, 1, 1]).glb())
    )


@pytest.mark.parametrize("roots", [[1], [0, 1], [1, 0], [1, 1]])
def test_a_node_that_the_scene_lists_again_is_one_part(tmp_path, roots):
    gltf = Gltf().show()
    gltf.add("nodes", {"children": [0], "translation": [6, 0, 0]})
    gltf.add("scenes", {"nodes": roots})
    (mesh,) = read(tmp_path / "a.glb", gltf.glb())
    assert mesh.bounds[:, 0].tolist() == [6, 7]


@pytest.mark.parametrize(
    "hiding", [{"scale": [0, 0, 0]}, {"extensions": {"KHR_node_visibility": {"visible": False}}}]
)
def test_a_hidden_part_is_left_out(tmp_path, hiding):
    gltf = Gltf().show().show()
    gltf.add("nodes", {"children": [1], "translation": [30, 0, 0]} | hiding)
    (mesh,) = read(tmp_path / "a.glb", gltf.glb())
    assert mesh.vertices.max() == 1


def test_a_skinned_mesh_follows_its_joints_and_not_its_node(tmp_path):
    gltf = Gltf()
    joints = [gltf.add("nodes", {"translation": [0, 0, z]}) for z in (1, 5)]
    bind = np.eye(4) - np.eye(4, k=-1) * [0, 0, 1, 0]
    skin = gltf.add("skins", {"joints": joints, "inverseBindMatrices": gltf.accessor([bind.ravel()] * 2)})
    attributes = {
        "POSITION": gltf.accessor(np.eye(3)),
        "JOINTS_0": gltf.accessor([[0, 1, 0, 0]] * 3, "u1"),
        "WEIGHTS_0": gltf.accessor([[1, 0, 0, 0], [0, 1, 0, 0], [0.5, 0.5, 0, 0]]),
    }
    (mesh,) = read(
        tmp_path / "a.glb", gltf.show({"attributes": attributes}, skin=skin, scale=[9, 9, 9]).glb()
    )
    assert mesh.vertices.tolist() == [[1, 0, 0], [0, 1, 4], [0, 0, 3]]


def test_colors_are_linear_and_textures_start_at_the_upper_left(tmp_path):
    gltf = Gltf()
    gltf.add("extensionsRequired", "KHR_texture_transform")
    gltf.add("textures", {"source": gltf.add("images", {"bufferView": gltf.view(picture())})})
    texture = {"index": 0, "texCoord": 1, "extensions": {"KHR_texture_transform": {"scale": [0.1, 0.1]}}}
    attributes = {"POSITION": gltf.accessor(np.eye(3)), "TEXCOORD_1": gltf.accessor([(1, 1), (1, 9), (9, 1)])}
    for shading in ({"baseColorFactor": [0.216, 0, 1, 1]}, {"baseColorTexture": texture}):
        material = gltf.add("materials", {"pbrMetallicRoughness": shading})
        gltf.show({"attributes": attributes, "material": material})
    plain, textured = read(tmp_path / "a.glb", gltf.glb())
    assert color_at(plain, 0) == (128, 0, 255)
    assert [color_at(textured, corner) for corner in np.eye(3)] == [RED, BLUE, BLUE]


def test_a_quaternion_of_zeros_is_no_rotation(tmp_path):
    gltf = Gltf().show()
    (plain,) = read(tmp_path / "a.gltf", gltf.text())
    gltf.json["nodes"] = [{"mesh": 0, "rotation": [0, 0, 0, 0], "translation": [0, 0, 3]}]
    assert read(tmp_path / "a.gltf", gltf.text())[0].vertices == pytest.approx(
        np.add(plain.vertices, (0, 0, 3))
    )


def test_a_text_file_is_no_buffer(tmp_path):
    (tmp_path / "notes.txt").write_text("1111" * 9 + " Zoë\n", "utf-8")
    assert "needs notes.txt" in refusal(tmp_path / "a.gltf", Gltf().show().text("notes.txt"))


@pytest.mark.parametrize("library", ["DracoPy", "meshopt"])
def test_a_missing_decoder_is_named_by_its_extra(tmp_path, monkeypatch, library):
    gltf = Gltf()
    gltf.show(gltf.draco(POINTS, TRIANGLES)).show({"attributes": {"POSITION": gltf.meshopt(np.eye(3))}})
    monkeypatch.setitem(sys.modules, library, None)
    assert 'pip install "sim3d[gltf]"' in refusal(tmp_path / "a.glb", gltf.glb())


def test_the_public_shuttle_has_the_shuttle_s_proportions(public_files):
    meshes = read(public_files / "samples/shuttle_glb/space-shuttle.glb")
    length, span, _ = np.ptp(np.vstack([mesh.bounds for mesh in meshes]), axis=0)
    assert span / length == pytest.approx(23.8 / 37.2, rel=0.01)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"extensionsRequired": ["ACME_shapes"], "nodes": 3}, "requires the extension 'ACME_shapes'"),
        ({"asset": {"version": "1.0"}, "nodes": {}}, "glTF '1.0' is not read"),
        ({"nodes": [{"mesh": -1}]}, "$.nodes[0].mesh"),
        ({"nodes": [{"mesh": 1}]}, "names mesh 1, and has only 1"),
        ({"nodes": [{"children": [0]}], "scenes": [{"nodes": [0]}]}, "contain themselves"),
        ({"nodes": [{"children": [n + 1] * 2} for n in range(40)] + [{}]}, "20,000 nodes"),
        ({"bufferViews": [{"buffer": 0, "byteLength": 32}]}, "does not fit in buffer view 0"),
        ({"bufferViews": [{"buffer": 0, "byteLength": 40}]}, "cut short"),
        ({"accessors": [{"count": 10**10, "type": "VEC3", "componentType": 5126}]}, "over the limit"),
        ({"buffers": [{"uri": "lost.bin"}]}, "lost.bin, which is missing"),
    ],
    ids=range(10),
)
def test_what_cannot_be_read_is_named(tmp_path, change, message):
    gltf = Gltf().show()
    gltf.json |= change
    assert message in refusal(tmp_path / "a.gltf", gltf.text())
