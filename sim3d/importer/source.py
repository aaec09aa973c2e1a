"""Reads any file that can be imported into one form."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from trimesh import Trimesh

from sim3d.errors import ModelError, UnknownNameError
from sim3d.importer.expanding import expanded
from sim3d.model.builder import ROOT
from sim3d.model.extension import read_extension
from sim3d.model.files import MAX_XML_BYTES, existing_file, read_bytes
from sim3d.model.frames import Frame
from sim3d.model.mesh_files import check_triangles, read_meshes
from sim3d.model.shapes import InMemoryMesh
from sim3d.model.spec import MESH_SUFFIXES, Part
from sim3d.model.urdf import Urdf

_URDF_SUFFIXES = (".urdf", ".xacro", ".xml")


@dataclass
class Source:
    """What a file holds, in its own units and axes."""

    name: str
    parts: list[Part]
    surfaces: dict[str, list[Trimesh]]
    """What should collide, by link."""
    is_urdf: bool = False
    fittings: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    has_unit: bool = True
    unit_applied: float = 1.0
    """The meters to a unit that the file states, and that reading it has already allowed for."""
    up: str = "+z"
    forward: str = "+x"


def read_source(path: Path, xacro_arguments: Mapping[str, str]) -> Source:
    """A mesh, URDF or xacro file. Parts have their collision pieces only if the file has them ready."""
    kind = existing_file(path).suffix.lower()
    if kind in MESH_SUFFIXES:
        return _mesh_source(path)
    if kind not in _URDF_SUFFIXES:
        raise ModelError(f"{path}: {UnknownNameError('format', kind, MESH_SUFFIXES + _URDF_SUFFIXES[:2])}")
    data = read_bytes(path, MAX_XML_BYTES)
    if kind != ".xacro" and b"<xacro:" not in data:
        return _urdf_source(Urdf(path, data))
    return _urdf_source(Urdf(path.with_name(f"{path.name} (as expanded)"), expanded(path, xacro_arguments)))


def _mesh_source(path: Path) -> Source:
    meshes = read_meshes(path, np.eye(4), comment_units=True)
    hull = Part(ROOT, visuals=(InMemoryMesh(bodies=tuple(meshes)).visual(Frame(), None),))
    unit, up = meshes[0].metadata["unit"], meshes[0].metadata["up"] or "z"
    return Source(
        path.stem,
        [hull],
        {ROOT: meshes},
        has_unit=unit is not None,
        unit_applied=unit or 1.0,
        up="+" + up,
        forward="+x" if up == "z" else "+z",
    )


def _urdf_source(urdf: Urdf) -> Source:
    parts, fittings = urdf.parts(), read_extension(urdf)
    surfaces: dict[str, list[Trimesh]] = {part.name: [] for part in parts}
    count = 0
    for link, meshes in surfaces.items():
        for visual in urdf.visuals(link, urdf.colliding_tag):
            loaded = visual.load()
            meshes += loaded
            count += sum(len(mesh.faces) for mesh in loaded)
            check_triangles(urdf.file.path, count)
    if not any(surfaces.values()):
        raise ModelError(f"{urdf.file.path} has no shapes, so there is no hull to put thrusters on")
    if urdf.pieces_are_ready():
        parts = urdf.with_pieces(parts)
    return Source(urdf.name, parts, surfaces, True, fittings, urdf.notes)
