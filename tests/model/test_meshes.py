import struct

import numpy as np
import pytest
import trimesh
from PIL import Image

from sim3d.errors import ModelError
from sim3d.model.builder import ShipBuilder
from sim3d.model.convex import convex_bodies, decompose
from sim3d.model.hulls import Hull
from sim3d.model.loading import load_model
from sim3d.model.mesh_files import read_meshes
from sim3d.model.saving import save_model
from sim3d.model.solid import Solid


def box(size, at=(0, 0, 0)):
    return trimesh.creation.box(size).apply_translation(at)


def joined(*triangles):
    return np.concatenate(triangles)


def heights(pieces, points):
    return np.min([Hull(piece.vertices).heights(np.array(points, dtype=float)) for piece in pieces], axis=0)


SLAB = box((4, 2, 1), (7, -3, 5))
FRONT, BACK = (box((2, 2, 1), (x, -3, 5)).triangles for x in (8, 6))


@pytest.mark.parametrize(
    ("triangles", "exact"),
    [
        (SLAB.triangles, True),
        (SLAB.triangles[:, ::-1], True),
        (joined(FRONT, BACK), True),
        (joined(FRONT, BACK[:, ::-1]), False),
        (joined(SLAB.triangles, FRONT), False),
        (SLAB.triangles[SLAB.face_normals[:, 2] < 0.5], False),
        (np.delete(SLAB.subdivide().subdivide().triangles, [3, 50, 120], axis=0), False),
        (joined(SLAB.triangles[:5], SLAB.triangles[5:, ::-1]), False),
    ],
    ids=["closed", "inside out", "touching", "one inside out", "overlapping", "lidless", "holed", "mixed"],
)
def test_a_faulty_slab_weighs_as_a_sound_one(triangles, exact):
    solid, tolerance = Solid(triangles), 1e-9 if exact else 0.03
    whole = solid.mass_properties(12)
    assert solid.is_exact == exact
    assert solid.volume == pytest.approx(8, rel=2 * tolerance)
    assert whole.center == pytest.approx([7, -3, 5], abs=tolerance)
    assert whole.inertia == pytest.approx(np.diag([5, 17, 20]), rel=tolerance, abs=tolerance)


def test_a_sealed_cavity_is_empty():
    solid = Solid(joined(box((2, 2, 2)).triangles, box((1, 1, 1)).triangles[:, ::-1]))
    assert solid.mass_properties(7).inertia == pytest.approx(np.eye(3) * (8 * 4 - 1) / 6)


def test_a_sheet_has_mass_and_body():
    solid = Solid(SLAB.triangles[SLAB.face_normals[:, 2] > 0.5])
    assert np.diag(solid.mass_properties(12).inertia) == pytest.approx([4, 16, 20], rel=0.03)
    (piece,) = decompose(solid, 8).pieces
    assert 0 < np.ptp(piece.vertices[:, 2]) < 0.01


def test_a_cup_is_decomposed_exactly_and_only_once(monkeypatch, tmp_path):
    monkeypatch.setenv("SIM3D_CACHE_DIR", str(tmp_path))
    walls = [box((0.2, 2, 2), (x, 0, 0)) for x in (-0.9, 0.9)] + [
        box((2, 0.2, 2), (0, y, 0)) for y in (-0.9, 0.9)
    ]
    solid = Solid(joined(box((2, 2, 0.2), (0, 0, -0.9)).triangles, *(wall.triangles for wall in walls)))
    shares = []
    result = decompose(solid, 16, shares.append)
    assert result.max_error < 1e-3
    assert heights(result.pieces, [(0, 0, 0)]) == pytest.approx(0.8, abs=1e-3)
    assert shares == sorted(shares) != []
    again = decompose(solid, 16)
    assert (result.cached, again.cached) == (False, True)
    assert np.array_equal(again.pieces[0].vertices, result.pieces[0].vertices)


def test_a_torus_is_covered_and_the_reported_error_is_true():
    torus = trimesh.creation.torus(2, 0.5, 48, 16)
    result = decompose(Solid(torus.triangles), 6)
    assert heights(result.pieces, torus.vertices).max() < 0.005 * 5
    surface = np.vstack(
        [
            trimesh.convex.convex_hull(piece.vertices).subdivide().subdivide().subdivide().vertices
            for piece in result.pieces
        ]
    )
    proud = np.hypot(np.hypot(surface[:, 0], surface[:, 1]) - 2, surface[:, 2]) - 0.5
    assert len(result.pieces) == 6
    assert result.max_error == pytest.approx(proud.max(), rel=0.15)


def test_bodies_that_are_convex_already_are_kept():
    bodies = trimesh.util.concatenate([box((1, 1, 1), (x, x, 0)) for x in range(3)])
    assert [len(piece.vertices) for piece in convex_bodies([bodies], 10)] == [8, 8, 8]
    assert convex_bodies([trimesh.creation.annulus(1, 2, 1, sections=6)], 10) is None


@pytest.mark.parametrize("kind", ["stl", "obj", "glb", "ply", "dae"])
def test_every_format_gives_the_same_solid(tmp_path, kind):
    (tmp_path / f"A.{kind.upper()}").write_bytes(
        data if isinstance(data := SLAB.export(file_type=kind), bytes) else data.encode()
    )
    (mesh,) = read_meshes(tmp_path / f"A.{kind.upper()}", np.eye(4))
    assert (mesh.volume, *mesh.center_mass) == pytest.approx((8, 7, -3, 5))


def test_a_texture_survives_saving_and_a_missing_one_does_no_harm(tmp_path):
    mesh = box((1, 1, 1))
    mesh.visual = trimesh.visual.TextureVisuals(
        mesh.vertices[:, :2] + 0.5, image=Image.new("RGB", (4, 4), "red")
    )
    model = load_model(save_model(ShipBuilder().mesh(mesh, mass=1).build(), tmp_path / "a.urdf"))
    assert model.parts[0].visuals[0].load()[0].visual.material.image.getpixel((0, 0))[:3] == (255, 0, 0)
    next(tmp_path.rglob("*.png")).unlink()
    assert model.parts[0].visuals[0].load()[0].visual.kind == "vertex"


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.stl", b"", "no surface"),
        ("a.obj", b"v 0 0 0\nv 1 0 0\nv nan 1 0\nf 1 2 3\n", "not finite"),
        ("a.obj", b"v 0 0 0\nf 1 2 3\n", "damaged"),
        ("a.obj", b"version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "git lfs pull"),
        ("a.glb", b"glTF" + struct.pack("<3I", 2, 100, 50), "damaged"),
        ("a.ply", b"ply\nformat ascii 1.0\nelement face 4000000\n", "over the limit"),
        ("a.obj", b"\nf 1 2 3" * 3_000_001, "over the limit"),
        ("a.fbx", b"Kaydara FBX Binary", "Choices: .stl"),
    ],
    ids=range(8),
)
def test_a_bad_mesh_is_refused_with_the_cause(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(ModelError, match=message):
        read_meshes(tmp_path / name, np.eye(4))
