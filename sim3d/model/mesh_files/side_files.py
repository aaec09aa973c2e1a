"""The materials, textures and buffers that a mesh file names. No reader opens a file by another way."""

import io
import warnings
from pathlib import Path

from PIL import Image

from sim3d.model.files import read_bytes
from sim3d.model.mesh_files.contents import MAX_BYTES, limit
from sim3d.model.mesh_paths import named_by_mesh

# Left to choose, Pillow would hand PostScript to Ghostscript to run.
_TEXTURE_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "DDS", "PPM", "TGA")
_MAX_BYTES_IN_ALL = 4 * MAX_BYTES


class SideFiles:
    """Those of one mesh. Each is read once."""

    def __init__(self, mesh: Path) -> None:
        self._mesh = mesh
        self._files: dict[Path, bytes] = {}
        self._images: dict[bytes, Image.Image | None] = {}

    def read(self, name: str, folder: str = "") -> bytes | None:
        """The file's contents, or None if it is missing or is not one that a model may take.

        `folder` is a place to look in before the mesh's own.
        """
        file = named_by_mesh(name, self._mesh, folder) if name and "\0" not in name else None
        if file is None:
            return None
        if file not in self._files:
            self._files[file] = read_bytes(file, MAX_BYTES)
            limit(sum(map(len, self._files.values())), _MAX_BYTES_IN_ALL, "bytes of side files")
        return self._files[file]

    def image(self, data: bytes | None) -> Image.Image | None:
        """The picture in `data`, not yet decoded, or None if there is none that can be used."""
        if data and data not in self._images:
            try:
                with warnings.catch_warnings(action="ignore"):
                    self._images[data] = Image.open(io.BytesIO(data), formats=_TEXTURE_FORMATS)
            except (OSError, ValueError, NotImplementedError, Image.DecompressionBombError):
                self._images[data] = None
        return self._images[data] if data else None
