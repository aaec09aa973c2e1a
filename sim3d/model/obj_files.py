"""Writes meshes as OBJ, which every URDF tool reads."""

import io
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from trimesh import Trimesh

from sim3d.model.hulls import Hull
from sim3d.model.piece_files import MARK
from sim3d.model.spec import ConvexPiece


def pieces_obj(pieces: Iterable[ConvexPiece]) -> bytes:
    """One group for each piece, which is how physics engines expect a convex decomposition."""
    text, first = [MARK + "\n"], 1
    for index, piece in enumerate(pieces):
        vertices = piece.vertices
        text += [f"o piece_{index}\n", _lines("v %.9g %.9g %.9g\n", vertices.round(9) + 0.0)]
        if len(vertices) > 3:
            text.append(_lines("f %d %d %d\n", Hull(vertices).faces + first))
        first += len(vertices)
    return "".join(text).encode()


def visual_files(stem: str, meshes: list[Trimesh]) -> dict[str, bytes]:
    """`stem`.obj, its materials and its textures, by file name."""
    files: dict[str, bytes] = {}
    by_material: dict[str, list[Trimesh]] = {}
    for mesh in meshes:
        by_material.setdefault(_material(stem, mesh, files), []).append(mesh)
    # At most a ten-thousandth of the size, which is finer than a screen shows.
    size = np.ptp(np.vstack([mesh.bounds for mesh in meshes]), axis=0).max()
    decimals = 4 - math.floor(math.log10(max(size, 1e-9)))
    text, first, first_uv = [f"mtllib {stem}.mtl\n"], 1, 1
    for index, group in enumerate(by_material.values()):
        text.append(f"o material_{index}\nusemtl material_{index}\n")
        for mesh in group:
            look: Any = mesh.visual
            rows = mesh.vertices.round(decimals) + 0.0
            if look.kind != "texture" and np.ptp(look.vertex_colors, axis=0).any():
                rows = np.hstack([rows, (look.vertex_colors[:, :3] / 255).round(3)])
            text.append(_lines("v" + " %.10g" * rows.shape[1] + "\n", rows))
            if look.kind == "texture":
                corners = np.stack([mesh.faces + first, mesh.faces + first_uv], axis=2)
                text += [_lines("vt %.5g %.5g\n", look.uv), _lines("f %d/%d %d/%d %d/%d\n", corners)]
                first_uv += len(rows)
            else:
                text.append(_lines("f %d %d %d\n", mesh.faces + first))
            first += len(rows)
    materials = "".join(f"newmtl material_{index}\n{entry}" for index, entry in enumerate(by_material))
    return files | {f"{stem}.obj": "".join(text).encode(), f"{stem}.mtl": materials.encode()}


def _material(stem: str, mesh: Trimesh, images: dict[str, bytes]) -> str:
    """The mesh's entry for the MTL file. A texture is added to `images`."""
    look: Any = mesh.visual
    if look.kind != "texture":
        red, green, blue, opacity = look.vertex_colors.mean(axis=0) / 255
        return f"Kd {red:.3f} {green:.3f} {blue:.3f}\nd {opacity:.3g}\n"
    picture = io.BytesIO()
    look.material.image.convert("RGBA").save(picture, "PNG", compress_level=1)
    known = [name for name, data in images.items() if data == picture.getvalue()]
    name = known[0] if known else f"{stem}_{len(images)}.png"
    images[name] = picture.getvalue()
    return f"Kd 1 1 1\nmap_Kd {name}\n"


def _lines(pattern: str, rows: NDArray[Any]) -> str:
    return (pattern * len(rows)) % tuple(rows.ravel().tolist())
