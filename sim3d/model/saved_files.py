"""Tells the files of a ship that sim3d saved from a user's own, which are never replaced."""

import contextlib
import re
from html import escape
from pathlib import Path

from sim3d.errors import InputError
from sim3d.model.access import Access, real
from sim3d.model.files import MAX_XML_BYTES, is_file, read_bytes, read_text
from sim3d.model.piece_files import MARK
from sim3d.model.xml_file import XmlFile

DECLARATION = b'<?xml version="1.0"?>\n'
_NEVER_WRITTEN = (
    "*[not(self::link or self::joint or self::sim3d)] | //material"
    " | joint[@type != 'fixed' or @name != concat(child/@link, '_joint')]"
    " | //geometry/*[not(self::mesh or self::sphere)] | //mesh[@scale]"
)


def mesh_folder(urdf: Path) -> Path:
    """Where `save_model` puts the meshes of this URDF file."""
    return urdf.with_name(f"{urdf.stem}_meshes")


def saved_files(urdf: Path) -> list[Path]:
    """The URDF file with its meshes, materials and textures, or nothing if it is not as sim3d writes one."""
    with Access().applied():  # These are not inputs.
        try:
            return _files_of(urdf)
        except InputError:
            return []


def sharing_meshes(urdf: Path) -> list[Path]:
    """The other URDF files beside this one that use its mesh folder, as a copy of it does."""
    mark = f"{escape(mesh_folder(urdf).name, quote=False)}/".encode()
    uses = re.compile(rb"""filename\s*=\s*["'](?:\./)?""" + re.escape(mark))
    found = []
    with Access().applied():
        for other in sorted(urdf.parent.glob("*.urdf")):
            with contextlib.suppress(InputError):
                if real(other) != real(urdf) and uses.search(read_bytes(other, MAX_XML_BYTES)):
                    found.append(other)
    return found


def _files_of(urdf: Path) -> list[Path]:
    data, folder = read_bytes(urdf, MAX_XML_BYTES), mesh_folder(urdf)
    robot = XmlFile(urdf, data).root
    has_our_start = data.replace(b"\r", b"").startswith(DECLARATION + b"<robot name=")
    if (
        not has_our_start
        or b"<!--" in data
        or robot.xpath(_NEVER_WRITTEN)
        or not robot.xpath("sim3d/@version")
    ):
        return []
    meshes = [urdf.parent / name for name in robot.xpath("//mesh/@filename")]
    if any(mesh.parent != folder or mesh.suffix != ".obj" for mesh in meshes):
        return []
    if not all(_has_our_start(mesh) for mesh in meshes if is_file(mesh)):
        return []
    materials = [file for mesh in meshes if is_file(file := mesh.with_suffix(".mtl"))]
    textures = [
        folder / name
        for file in materials
        for name in re.findall(rf"^map_Kd ({re.escape(file.stem)}_\d+\.\w+)$", read_text(file), re.MULTILINE)
    ]
    return [urdf, *filter(is_file, meshes + materials + textures)]


def _has_our_start(mesh: Path) -> bool:
    with mesh.open("rb") as file:
        return file.readline(200).rstrip() in (MARK.encode(), f"mtllib {mesh.stem}.mtl".encode())
