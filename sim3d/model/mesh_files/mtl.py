"""OBJ's material libraries. They change only how a ship looks, so what cannot be read in them is skipped."""

import contextlib
import re
from typing import NamedTuple

import numpy as np

from sim3d.compiled import Array
from sim3d.model.mesh_files.contents import Material, MeshError
from sim3d.model.mesh_files.side_files import SideFiles
from sim3d.model.mesh_files.text import numbers, plain_text

# An option of a texture map has up to three numbers or one word. The file's name follows the options.
_OPTION = re.compile(r"-(\w+)((?:\s+[-+.\d][-+.\de]*(?=\s)){1,3}|\s+\S+(?=\s))\s+")


class Entry(NamedTuple):
    """A material, and how its texture coordinates are scaled and then shifted."""

    material: Material
    scale: Array
    offset: Array


NO_ENTRY = Entry(Material(), np.ones(2), np.zeros(2))


def read_libraries(statements: list[str], side_files: SideFiles) -> dict[str, Entry]:
    """The materials by name. A statement may list several files, whose names may have spaces."""
    entries: dict[str, Entry] = {}
    for statement in dict.fromkeys(statements):
        for name in re.split(r'(?i)(?:(?<=\.mtl)|(?<=\.mtl"))\s+(?:#.*)?', statement):
            text = plain_text(side_files.read(name) or b"").decode()
            folder = name[: max(name.rfind("/"), name.rfind("\\")) + 1].lstrip('"')
            for block in re.split(r"(?im)^[ \t]*newmtl\b", text)[1:]:
                title, _, body = block.partition("\n")
                entries.setdefault(title.strip(), _entry(body, folder, side_files))
    return entries


def _entry(text: str, folder: str, side_files: SideFiles) -> Entry:
    values = {key.lower(): value.strip() for key, value in re.findall(r"(?m)^[ \t]*(\w+)[ \t]+(.*)", text)}
    diffuse, color = _numbers(values.get("kd", "")), None
    if len(diffuse):
        color = np.append(np.resize(diffuse, 3), [*_numbers(values.get("d", "")), 1.0][0])
    name, options = values.get("map_kd", ""), {}
    while option := _OPTION.match(name):
        name, options[option[1]] = name[option.end() :], _numbers(option[2])
    # Exporters start a texture's path at the library's folder or at the mesh's.
    picture = side_files.read(name, folder)
    scale, offset = [*options.get("s", []), 1.0, 1.0][:2], [*options.get("o", []), 0.0, 0.0][:2]
    return Entry(Material(color, side_files.image(picture)), np.array(scale), np.array(offset))


def _numbers(text: str) -> Array:
    with contextlib.suppress(MeshError):
        return numbers(text.partition("#")[0].encode())
    return np.empty(0)
