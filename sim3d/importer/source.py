"""Reads any file that can be imported into one form."""

import dataclasses
import functools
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
from sim3d.model.spec import MESH_SUFFIXES, Part, Visual
from sim3d.model.trimeshes import placed
from sim3d.model.urdf import Urdf
from sim3d.model.xml_file import XmlFile

_URDF_SUFFIXES = (".urdf", ".xacro", ".xml")
_XACRO = (
    "//*[starts-with(name(), 'xacro:')]"
    " | //@*[contains(., '${') or contains(., '$(')]"
    "[name() != 'filename' and name() != 'link' and name() != 'name']"
    "[../ancestor::*[self::link or self::joint][not(../parent::*)]]"
)
"""What shows that a file with another suffix is xacro: its tags, or expressions in the place of numbers."""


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
    shapes: dict[str, list[Trimesh]] = field(default_factory=dict)
    """What has mass, by link of a URDF file: what collides, or else what is drawn."""
    centered: frozenset[str] = frozenset()
    """The links whose center of mass the file states."""
    is_ship_file: bool = False
    """Whether it is a URDF file with a <sim3d> element, where a link may be massless on purpose."""
    has_collision: bool = False
    has_unit: bool = True
    unit_applied: float = 1.0
    """The meters to a unit that the file states, and that reading it has already allowed for."""
    up: str = "+z"
    forward: str = "+x"


def read_source(path: Path, xacro_arguments: Mapping[str, str], comment_units: bool) -> Source:
    """A mesh, URDF or xacro file. Parts have their collision pieces only if the file has them ready.

    `comment_units` is whether to follow a unit that a mesh file notes in its header.
    """
    kind = existing_file(path).suffix.lower()
    if kind not in MESH_SUFFIXES + _URDF_SUFFIXES:
        raise ModelError(f"{path}: {UnknownNameError('format', kind, MESH_SUFFIXES + _URDF_SUFFIXES[:2])}")
    file = XmlFile(path, read_bytes(path, MAX_XML_BYTES)) if kind in (".urdf", ".xml") else None
    if kind == ".xacro" or (file and file.root.xpath(_XACRO)):
        text, notes = expanded(path, xacro_arguments)
        file = XmlFile(path, text, expanded=True)
        file.notes += notes
    elif xacro_arguments:
        raise ModelError(f"{path} is not xacro, so it takes no --arg")
    return _urdf_source(Urdf(file)) if file else _mesh_source(path, comment_units)


def _mesh_source(path: Path, comment_units: bool) -> Source:
    meshes = read_meshes(path, np.eye(4), comment_units)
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


def _copies(meshes: list[Trimesh]) -> list[Trimesh]:
    return [placed(mesh, np.eye(4)) for mesh in meshes]


def _urdf_source(urdf: Urdf) -> Source:
    # What is drawn is read now, under the user's permissions, and not whenever it is first shown.
    parts, fittings = [], read_extension(urdf)
    count = 0
    for part in urdf.parts():
        drawn = [mesh for visual in part.visuals for mesh in visual.load()]
        count += sum(len(mesh.faces) for mesh in drawn)
        check_triangles(urdf.file.path, count)
        parts.append(
            dataclasses.replace(part, visuals=(Visual(functools.partial(_copies, drawn)),) if drawn else ())
        )
    shapes: dict[str, list[Trimesh]] = {part.name: [] for part in parts}
    surfaces: dict[str, list[Trimesh]] = {}
    count = 0
    for link, meshes in shapes.items():
        colliding = urdf.visuals(link, urdf.colliding_tag)
        for visual in colliding or urdf.visuals(link, "visual"):
            loaded = visual.load()
            meshes += loaded
            count += sum(len(mesh.faces) for mesh in loaded)
            check_triangles(urdf.file.path, count)
        surfaces[link] = meshes if colliding else []
    if not any(surfaces.values()):
        raise ModelError(f"{urdf.file.path} has no shapes, so there is no hull to put thrusters on")
    if urdf.pieces_are_ready():
        parts = urdf.with_pieces(parts)
    return Source(
        urdf.name,
        parts,
        surfaces,
        is_urdf=True,
        fittings=fittings,
        notes=urdf.notes,
        shapes=shapes,
        centered=frozenset(n for n, link in urdf.links.items() if link.find("inertial/origin") is not None),
        is_ship_file=urdf.file.root.find("sim3d") is not None,
        has_collision=urdf.colliding_tag == "collision",
    )
