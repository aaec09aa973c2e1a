"""pybullet's software renderer, which needs no display. It has a client of its own."""

import math
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sim3d.compiled import Array
from sim3d.physics.engine import Engine, pybullet
from sim3d.spatial import IDENTITY, Quat, Vec

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_TRIANGLES = 2500
"""In one prop. On macOS pybullet takes at most 8,192 vertices in a call."""
_DEPTH_RANGE = 1e5
_OUT_OF_SIGHT: Vec = (0.0, 0.0, 1e12)


class Studio:
    """Props, placed in the frame of a camera at the origin: x to the right, y up, looking along -z."""

    def __init__(self) -> None:
        self._engine = Engine()
        self.close = self._engine.close
        self._client = self._engine.client

    def add_texture(self, image: "Image") -> int:
        with tempfile.TemporaryDirectory(prefix="sim3d-") as folder:
            image.convert("RGB").save(path := Path(folder) / "texture.png", compress_level=0)
            return int(pybullet.loadTexture(str(path), physicsClientId=self._client))

    def add_prop(self, corners: Array, normals: Array, uvs: Array, texture: int) -> int:
        """Triangles, as three rows each of corners, normals and texture coordinates. It starts hidden."""
        shape = pybullet.createVisualShape(
            pybullet.GEOM_MESH,
            vertices=corners.tolist(),
            indices=list(range(len(corners))),
            normals=normals.tolist(),
            uvs=uvs.tolist(),
            rgbaColor=(1, 1, 1, 1),
            physicsClientId=self._client,
        )
        prop: int = pybullet.createMultiBody(0, -1, shape, _OUT_OF_SIGHT, physicsClientId=self._client)
        pybullet.changeVisualShape(prop, -1, textureUniqueId=texture, physicsClientId=self._client)
        return prop

    def place(self, prop: int, position: Vec = _OUT_OF_SIGHT, orientation: Quat = IDENTITY) -> None:
        """Move a prop. With no position, hide it."""
        self._engine.place(prop, position, orientation)

    def shoot(
        self, width: int, height: int, fov: float, near: float, sun: Vec
    ) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
        """RGB pixels, and their depths (m) along the line of sight: infinite where nothing is."""
        far = near * _DEPTH_RANGE
        _, _, colors, depths, props = pybullet.getCameraImage(
            width,
            height,
            np.eye(4).ravel().tolist(),
            pybullet.computeProjectionMatrixFOV(math.degrees(fov), width / height, near, far),
            lightDirection=sun,
            lightColor=(1.0, 0.97, 0.92),
            lightAmbientCoeff=0.34,
            lightDiffuseCoeff=0.72,
            lightSpecularCoeff=0.03,
            renderer=pybullet.ER_TINY_RENDERER,
            physicsClientId=self._client,
        )
        shape = height, width
        meters: Any = near / (1 - np.reshape(np.float32(depths), shape) * (1 - near / far))
        meters[np.reshape(props, shape) < 0] = np.inf
        return np.reshape(np.uint8(colors), (*shape, 4))[..., :3], meters
