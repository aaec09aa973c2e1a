"""The meshes that the browser draws, as GLB files."""

import functools
from typing import Any

import numpy as np
import trimesh

from sim3d.compiled import Array
from sim3d.render.look import Look, as_glb
from sim3d.render.marks import PLUME_WIDTH, Color
from sim3d.render.paint import joined, texture_of
from sim3d.render.raster import Pixels

_PAINT = {"metallicFactor": 0.0, "roughnessFactor": 0.55}
_UNLIT = "KHR_materials_unlit"


@functools.lru_cache(maxsize=16)
def hull(look: Look) -> bytes:
    """A ship."""
    meshes = joined(look.meshes)
    if not texture_of(plain := meshes[-1]):
        plain.visual.vertex_colors = linear(plain.visual.vertex_colors / 255)
    return _glb(meshes, {"pbrMetallicRoughness": _PAINT})


@functools.cache
def plume(color: Color) -> bytes:
    """A jet of length 1 along +z: shells of light, one inside another, that fade along their length."""
    shells: list[Any] = []
    along = np.linspace(0, 1, 7) ** 1.5
    for inward in np.linspace(0, 1, 6):
        radii = 1.25 * PLUME_WIDTH * (1 - 0.8 * inward) * (0.18 + 0.82 * along**0.8)
        length = 1 - 0.45 * inward
        shell = trimesh.creation.revolve(np.column_stack([radii, along * length]), sections=10)
        left = 1 - shell.vertices[:, 2:] / length
        hue = (np.array(color) / 255) ** 1.5  # the browser's tone mapping washes colors out
        tint = hue + (1 - hue) * (inward * left) ** 2
        opacity = (0.22 + 0.7 * inward) * np.clip(left, 0, 1) ** 1.4
        colors = linear(np.hstack([tint, opacity]))
        # Innermost first: what is drawn earlier would otherwise hide it.
        shells.insert(0, trimesh.Trimesh(shell.vertices, shell.faces, vertex_colors=colors, process=False))
    return _glb([trimesh.util.concatenate(shells)], {"alphaMode": "BLEND", "extensions": {_UNLIT: {}}})


def linear(colors: Array) -> Pixels:
    """Rows of RGB or RGBA, from 0 to 1 as the screen shows them, in the linear light of the browser."""
    return np.asarray(
        np.round(255 * np.clip(colors, 0, 1) ** (2.2, 2.2, 2.2, 1)[: colors.shape[1]]), np.uint8
    )


def _glb(meshes: list[Any], material: dict[str, Any]) -> bytes:
    def finish(tree: dict[str, Any]) -> None:
        materials = tree.setdefault("materials", [])
        materials.append(dict(material))
        for mesh in tree["meshes"]:
            for primitive in mesh["primitives"]:
                primitive.setdefault("material", len(materials) - 1)
        for each in materials:
            each["doubleSided"] = True
            # With no surroundings to mirror, metal would be black.
            each["pbrMetallicRoughness"] = each.get("pbrMetallicRoughness", {}) | _PAINT
        tree["extensionsUsed"] = [*tree.get("extensionsUsed", []), _UNLIT]

    return as_glb(meshes, tree_postprocessor=finish)
