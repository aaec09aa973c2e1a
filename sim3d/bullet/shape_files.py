"""The clean files from which the engine loads a shape. It never sees a user's own."""

import math
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from sim3d.collision.shape import Shape
from sim3d.compiled import Array
from sim3d.model.spec import ConvexPiece
from sim3d.spatial import Quat, to_matrix


def write_body(folder: Path, shape: Shape, center: Array, axes: Quat) -> Path:
    """Write a URDF in the principal frame, with one link for each surface, and return its path."""
    rotation = to_matrix(axes).T
    elements = []
    for index, surface in enumerate(shape.surfaces):
        pieces = surface.moved(rotation, -rotation @ center).pieces
        collisions = [_rounded(piece) for piece in pieces if piece.radius]
        if hulls := [piece.vertices for piece in pieces if not piece.radius]:
            (folder / f"{index}.obj").write_text(_groups(hulls))
            collisions.append(f'<geometry><mesh filename="{index}.obj"/></geometry>')
        unit = 0 if index else 1
        elements.append(
            f'<link name="{index}"><inertial><mass value="{unit}"/>'
            f'<inertia ixx="{unit}" iyy="{unit}" izz="{unit}" ixy="0" ixz="0" iyz="0"/></inertial>'
            + "".join(f"<collision>{collision}</collision>" for collision in collisions)
            + "</link>"
        )
        if index:
            elements.append(
                f'<joint name="{index}" type="fixed"><parent link="0"/><child link="{index}"/></joint>'
            )
    path = folder / "body.urdf"
    # pybullet cuts lines that are longer than 8 kB, even in the middle of a number.
    path.write_text(f'<robot name="body">{"".join(elements)}</robot>'.replace("><", ">\n<"))
    return path


def _numbers(values: Iterable[float]) -> str:
    return " ".join(f"{value:.9f}" for value in values)


def _rounded(piece: ConvexPiece) -> str:
    x, y, z = piece.vertices[-1] - piece.vertices[0]
    angles = 0.0, math.atan2(math.hypot(x, y), z), math.atan2(y, x)
    length = math.hypot(x, y, z)
    collider = f'capsule length="{length:.9f}"' if length else "sphere"
    return (
        f'<origin xyz="{_numbers(piece.vertices.mean(axis=0))}" rpy="{_numbers(angles)}"/>'
        f'<geometry><{collider} radius="{piece.radius:.9f}"/></geometry>'
    )


def _groups(hulls: list[Array]) -> str:
    """OBJ text. The engine wraps a hull round each object's faces, so any faces that use every vertex do."""
    lines, first = [], 1
    for index, vertices in enumerate(hulls):
        lines.append(f"o piece{index}")
        lines += [f"v {x:.9f} {y:.9f} {z:.9f}" for x, y, z in vertices.tolist()]
        corners = first + np.arange(3 * math.ceil(len(vertices) / 3)) % len(vertices)
        lines += [f"f {a} {b} {c}" for a, b, c in corners.reshape(-1, 3).tolist()]
        first += len(vertices)
    return "\n".join(lines) + "\n"
