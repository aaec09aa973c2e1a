"""The shape that each format spells in many ways: a U-shaped channel, whose ends are concave faces."""

import io

import numpy as np
import pytest
from hypothesis import strategies as st
from PIL import Image

from sim3d.errors import ModelError
from sim3d.model.mesh_files import read_meshes

OUTLINE = [(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)]
POINTS = np.array([(x - 1, y, z) for z in (0.5, 2.5) for x, y in OUTLINE])
WALLS = [[n, (n + 1) % 8, (n + 1) % 8 + 8, n + 8] for n in range(8)]
POLYGONS = [list(range(7, -1, -1)), list(range(8, 16)), *WALLS]
_END = np.array([(0, 1, 4), (0, 4, 5), (1, 2, 3), (1, 3, 4), (0, 5, 6), (0, 6, 7)])
END_TRIANGLES = np.vstack([_END[:, ::-1], _END + 8])
TRIANGLES = np.vstack([END_TRIANGLES, np.array(WALLS)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)])
WALL_STRIP = [corner for n in range(9) for corner in (n % 8 + 8, n % 8)]
FANS = [*END_TRIANGLES.tolist(), *WALLS]

choosers = st.randoms(use_true_random=True)


def read(file, data=None, **options):
    if data is not None:
        file.write_bytes(data.encode() if isinstance(data, str) else data)
    return read_meshes(file, np.eye(4), **options)


def refusal(file, data):
    with pytest.raises(ModelError, match=file.name) as caught:
        read(file, data)
    return str(caught.value)


def assert_channel(meshes, tolerance=1e-6):
    """Area catches faces that overlap, and signed volume those that are turned over."""
    triangles = np.concatenate([mesh.triangles for mesh in meshes])
    volumes = np.linalg.det(triangles) / 6
    bounds = [*triangles.min(axis=(0, 1)), *triangles.max(axis=(0, 1))]
    assert bounds == pytest.approx([-1, 0, 0.5, 2, 3, 2.5], abs=tolerance)
    assert sum(mesh.area for mesh in meshes) == pytest.approx(2 * 7 + 16 * 2, rel=tolerance)
    assert volumes.sum() == pytest.approx(14, rel=tolerance)
    assert volumes @ triangles.sum(axis=1) / (4 * 14) == pytest.approx([0.5, 9.5 / 7, 1.5], abs=tolerance)


def some_faces(choose):
    """Polygons or triangles, in any order, each starting at any corner."""
    faces = choose.choice([POLYGONS, FANS, TRIANGLES.tolist()])
    return [np.roll(face, choose.randrange(8)).tolist() for face in choose.sample(faces, len(faces))]


def spelled(choose, values, space=" "):
    return space.join(choose.choice(["%g", "%.6f", "%+.4e", "%.3E", "%#.3g"]) % value for value in values)


def picture():
    """A PNG file that is red at its upper left, and blue elsewhere."""
    image, file = Image.new("RGB", (4, 4), "blue"), io.BytesIO()
    image.paste("red", (0, 0, 2, 2))
    image.save(file, "PNG")
    return file.getvalue()


def color_at(mesh, point):
    """The color of the vertex nearest to `point`, from its texture if it has one."""
    visual = mesh.visual.to_color() if mesh.visual.kind == "texture" else mesh.visual
    return tuple(visual.vertex_colors[np.linalg.norm(mesh.vertices - point, axis=1).argmin()][:3].tolist())


RED, BLUE = (255, 0, 0), (0, 0, 255)
