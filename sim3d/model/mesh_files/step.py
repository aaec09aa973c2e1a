"""STEP, which Open CASCADE turns into triangles."""

import functools
import importlib.util
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from sim3d.model.mesh_files import gltf
from sim3d.model.mesh_files.contents import Contents, MeshError, missing_extra
from sim3d.model.mesh_files.side_files import SideFiles
from sim3d.model.mesh_files.text import numbers, plain_text
from sim3d.model.solid import area_vectors

MAX_SECONDS = 600
# A facet strays by at most this share of its edge's length, and turns by at most this angle (rad).
_DEFLECTION, _ANGLE = 0.01, 0.2
_PROGRAM = f"""
import pathlib, sys, cascadio
glb = cascadio.load(sys.stdin.buffer.read(), "step", {_DEFLECTION}, {_ANGLE}, tol_relative=True)
pathlib.Path("result.glb").write_bytes(glb)
"""
_PREFIXES = {b"$": 1.0, b".KILO.": 1e3, b".DECI.": 0.1, b".CENTI.": 0.01, b".MILLI.": 1e-3, b".MICRO.": 1e-6}
_OPEN_SURFACE = re.compile(rb"OPEN_SHELL|BOUNDED_SURFACE_SHAPE|TESSELLATED")
_MAX_GAP = 1e-3
_STRINGS_AND_COMMENTS = re.compile(rb"'[^']*'|/\*.*?(?:\*/|\Z)", re.DOTALL)


def read(data: bytes, side_files: SideFiles) -> Contents:
    if importlib.util.find_spec("cascadio") is None:
        raise missing_extra("STEP", "step")
    text = plain_text(data).lstrip()
    entities = _entities(text)
    unit = _unit(entities)
    # Open CASCADE gives meters, and keeps the axes.
    contents = Contents(unit=unit, up="z")
    for body, matrix in gltf.read(_tessellated(text), side_files).instances:
        contents.add(body, np.diag([1 / unit] * 3 + [1]) @ matrix)
    if not any(map(_OPEN_SURFACE.search, entities.values())):
        _check_closed(contents)
    return contents


def _check_closed(contents: Contents) -> None:
    """Open CASCADE leaves out a face that it cannot read, and says nothing.

    A closed surface's area vectors sum to zero, and give the same volume along every direction.
    """
    gaps = area = 0.0
    for body, matrix in (instance for instance in contents.instances if len(instance[0].faces)):
        points = (body.vertices - body.vertices.mean(axis=0)) @ matrix[:3, :3].T
        areas = area_vectors(points[body.faces])
        volumes = points[body.faces].mean(axis=1).T @ areas
        uneven = np.linalg.norm(volumes - np.trace(volumes) / 3 * np.eye(3)) / np.ptp(points)
        gaps += float(np.linalg.norm(areas.sum(axis=0)) + uneven)
        area += float(np.linalg.norm(areas, axis=1).sum())
    if gaps > _MAX_GAP * area:
        raise MeshError("Open CASCADE cannot read some faces of its solids. Export it again, or as a mesh")


def _entities(text: bytes) -> dict[bytes, bytes]:
    """Each entity by its name, such as #12. This refuses what Open CASCADE would read only in part."""
    code = _STRINGS_AND_COMMENTS.sub(b"", text).translate(None, b" \t\n").upper()
    if not code.startswith(b"ISO-10303-21;"):
        raise MeshError("it is damaged, or is not STEP")
    if b"END-ISO-10303-21" not in code:
        raise MeshError("it is cut short: it has no END-ISO-10303-21")
    if b"DOCUMENT_FILE(" in code:
        raise MeshError("references to other files (DOCUMENT_FILE) are not read. Export the assembly as one")
    entities = dict(re.findall(rb"(#\d+)=([^;]*)", code))
    if missing := set(re.findall(rb"#0*[1-9]\d*", code)) - entities.keys():
        raise MeshError(f"it is damaged: it names {min(missing).decode()[:20]}, and does not have it")
    return entities


def _unit(entities: dict[bytes, bytes]) -> float:
    """Meters to the first part's unit. Open CASCADE would take one that is missing for millimeters."""
    units = []
    for context in (
        entity for entity in entities.values() if b"GEOMETRIC_REPRESENTATION_CONTEXT(3)" in entity
    ):
        assigned = re.search(rb"GLOBAL_UNIT_ASSIGNED_CONTEXT\(\(([^)]*)", context)
        named = [entities.get(name, b"") for name in assigned[1].split(b",")] if assigned else []
        units.append(next((_meters(unit, entities) for unit in named if b"LENGTH_UNIT(" in unit), 0.0))
    if not units or not all(0 < unit < np.inf for unit in units):
        raise MeshError("its unit of length is missing or unknown. Export it in millimeters or inches")
    return units[0]


def _meters(unit: bytes, entities: dict[bytes, bytes]) -> float:
    """An SI unit, or a multiple of one such as the inch, or a multiple of that. 0 if it is none of those."""
    factor = 1.0
    for _ in range(3):
        if si := re.search(rb"SI_UNIT\(([^,]*),\.METRE\.\)", unit):
            return factor * _PREFIXES.get(si[1], 0.0)
        based = re.search(rb"CONVERSION_BASED_UNIT\(,(#\d+)", unit)
        measure = based and re.search(
            rb"WITH_UNIT\((?:\w+\()?([-+.\dE]+)\)?,(#\d+)", entities.get(based[1], b"")
        )
        if not measure:
            break
        factor, unit = factor * numbers(measure[1])[0], entities.get(measure[2], b"")
    return 0.0


@functools.lru_cache(maxsize=2)
def _tessellated(text: bytes) -> bytes:
    """A GLB file. It is made in a process of its own, as Open CASCADE prints, and can crash or hang."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            command = [sys.executable, "-P", "-c", _PROGRAM]
            done = subprocess.run(command, input=text, cwd=folder, capture_output=True, timeout=MAX_SECONDS)
        except subprocess.TimeoutExpired:
            raise MeshError(f"making its triangles took over {MAX_SECONDS} s, which is the limit") from None
        result = Path(folder, "result.glb")
        glb = result.read_bytes() if done.returncode == 0 else b""
    if b"Incorrect Syntax" in done.stdout:
        raise MeshError("it is damaged: Open CASCADE finds a syntax error in it")
    if not glb:
        last = (done.stderr or done.stdout).decode(errors="replace").strip().rpartition("\n")[2]
        raise MeshError(f"it is damaged, or has no surface that Open CASCADE can read. {last:.200}".strip())
    return glb
