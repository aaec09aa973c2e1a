"""Ships' hulls, drawn by the engine's software renderer."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from sim3d.compiled import Array
from sim3d.physics.camera import MAX_TRIANGLES, Studio
from sim3d.render.cameras import Camera
from sim3d.render.look import Look
from sim3d.render.sky import SUN, Pixels
from sim3d.render.snapshot import Figure
from sim3d.spatial import from_matrix, vec

_SPARE_HULLS = 32


class Hulls:
    """Keeps props for the ships that it has drawn, and reuses them for any ship of the same look."""

    def __init__(self) -> None:
        self._studio = Studio()
        self._props: dict[tuple[Look, int], list[int]] = {}

    def close(self) -> None:
        self._studio.close()

    def draw(
        self, figures: Sequence[Figure], camera: Camera, width: int, height: int
    ) -> tuple[Pixels, NDArray[np.float32]]:
        """Colors, and depths (m) that are infinite where there is no hull."""
        if len(self._props) > len(figures) + _SPARE_HULLS:
            self._studio.close()
            self._studio, self._props = Studio(), {}
        # The engine is single precision, so everything is handed to it relative to the camera.
        view, eye = camera.view * [[1], [-1], [-1]], camera.position
        used, unused = Counter[Look](), set(self._props)
        for figure in figures:
            key = figure.look, used[figure.look]
            used[figure.look] += 1
            unused.discard(key)
            if key not in self._props:
                self._props[key] = list(self._build(figure.look))
            position = vec(view @ (figure.to_world((0.0, 0.0, 0.0)) - eye))
            orientation = from_matrix(view @ figure.rotation)
            for prop in self._props[key]:
                self._studio.place(prop, position, orientation)
        for key in unused:
            for prop in self._props[key]:
                self._studio.place(prop)
        # There is only one light. Drawn part of the way to the camera, it never leaves a ship all in shade.
        light = view @ SUN + (0.0, 0.0, 1.1)
        return self._studio.shoot(width, height, camera.fov, camera.near, vec(light))

    def _build(self, look: Look) -> Iterator[int]:
        for meshes, uvs, image in _textured(look):
            corners = np.concatenate([mesh.vertices[mesh.faces.ravel()] for mesh in meshes])
            normals = np.concatenate([mesh.vertex_normals[mesh.faces.ravel()] for mesh in meshes])
            # The renderer draws only fronts, and users' meshes are often open or inside out.
            corners, normals = np.vstack([corners, corners[::-1]]), np.vstack([normals, -normals[::-1]])
            uvs = np.vstack([uvs, uvs[::-1]])
            texture = self._studio.add_texture(image)
            for start in range(0, len(corners), 3 * MAX_TRIANGLES):
                rows = slice(start, start + 3 * MAX_TRIANGLES)
                yield self._studio.add_prop(corners[rows], normals[rows], uvs[rows], texture)


def texture_of(mesh: Any) -> Image.Image | None:
    """The picture on a mesh, if it has one."""
    material = getattr(mesh.visual, "material", None)
    image = getattr(material, "image", None) or getattr(material, "baseColorTexture", None)
    return image if image is not None and mesh.visual.uv is not None else None


def vertex_colors(mesh: Any) -> Pixels:
    """RGBA for each vertex of a mesh that has no picture."""
    visual = mesh.visual
    colors = visual.material.main_color if visual.kind == "texture" else visual.vertex_colors
    return np.broadcast_to(colors, (len(mesh.vertices), 4))


def _textured(look: Look) -> Iterator[tuple[list[Any], Array, Image.Image]]:
    """Meshes that share a picture, with coordinates for each corner. The renderer knows no vertex colors."""
    plain = []
    for mesh in look.meshes:
        if image := texture_of(mesh):
            yield [mesh], mesh.visual.uv[mesh.faces.ravel()], image  # type: ignore[union-attr]
        else:
            plain.append(mesh)
    if plain:
        colors = np.concatenate([vertex_colors(mesh)[mesh.faces[:, 0]] for mesh in plain])
        palette, entries = np.unique(colors, axis=0, return_inverse=True)
        side = int(np.ceil(np.sqrt(len(palette))))
        row, column = np.divmod(entries.ravel().repeat(3), side)
        uvs = np.column_stack([column + 0.5, side - row - 0.5]) / side
        yield plain, uvs, Image.fromarray(np.resize(palette, (side, side, 4)))
