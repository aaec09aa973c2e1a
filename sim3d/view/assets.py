"""Meshes and the sky, as JSON for the page. An array is the base64 of its little-endian bytes."""

import functools
import io
import weakref
from base64 import b64encode
from typing import Any

import msgspec
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from sim3d.render import sky
from sim3d.render.ground import HAZES, ground_of
from sim3d.render.look import Look
from sim3d.render.paint import Paint, paints_of

_MAX_TEXTURE_SIDE = 2048
_encoded: weakref.WeakKeyDictionary[Look, msgspec.Raw] = weakref.WeakKeyDictionary()


def look_data(look: Look) -> msgspec.Raw:
    """A look's outline, the length (m) of each nozzle's plume at its rated thrust, and its surfaces."""
    if look not in _encoded:
        plumes = look.plume_lengths(dict(enumerate(look.max_thrusts.tolist())))
        surfaces = [_surface_data(paint) for paint in paints_of(look)]
        data = msgspec.structs.asdict(look.outline) | {"plumes": plumes, "surfaces": surfaces}
        _encoded[look] = msgspec.Raw(msgspec.json.encode(data, enc_hook=lambda value: value.tolist()))
    return _encoded[look]


@functools.cache
def sky_data() -> dict[str, Any]:
    directions, colors = sky.stars()
    return {
        "backdrop": msgspec.structs.asdict(sky.BACKDROP),
        "tiles": {"backdrop": sky.BACKDROP_TILE, "orbit": sky.ORBIT_TILE},
        "stars": _bytes(directions, "<f4"),
        "starColors": _bytes(colors, "u1"),
        "hazes": HAZES,
        "grounds": {planet: _picture(Image.fromarray(ground_of(planet))) for planet in HAZES},
    }


def _surface_data(paint: Paint) -> dict[str, Any]:
    submesh = paint.submesh
    data = {
        "port": paint.port,
        "moving": None if paint.moving is None else _bytes(paint.moving, "u1"),
        "vertices": _bytes(submesh.vertices, "<f4"),
        "normals": _bytes(np.round(127 * np.nan_to_num(submesh.normals)), "i1"),
        "faces": _bytes(submesh.faces, "<u4"),
    }
    if not submesh.texture.size:
        return data | {"colors": _bytes(submesh.colors, "u1")}
    texture = Image.fromarray(submesh.texture)
    texture.thumbnail((_MAX_TEXTURE_SIDE,) * 2)
    return data | {"uvs": _bytes(submesh.uvs, "<f4"), "texture": _picture(texture)}


def _bytes(values: ArrayLike, kind: str) -> str:
    return b64encode(np.asarray(values).astype(kind).tobytes()).decode()


def _picture(image: Image.Image) -> str:
    file = io.BytesIO()
    image.save(file, "JPEG", quality=88)
    return f"data:image/jpeg;base64,{b64encode(file.getvalue()).decode()}"
