"""Turns a stock name or a URDF file into a ShipModel."""

import dataclasses
import os
from pathlib import Path

import numpy as np

import sim3d.models
from sim3d.errors import InputError, ModelError, UnknownNameError
from sim3d.model.extension import read_extension
from sim3d.model.files import MAX_XML_BYTES, PathLike, is_file, listed, read_bytes, shown
from sim3d.model.mass import TOKEN_DENSITY, TOKEN_INERTIA, combined
from sim3d.model.packages import SEARCH_PATHS
from sim3d.model.spec import MESH_SUFFIXES, Part, ShipModel
from sim3d.model.urdf import Urdf
from sim3d.model.xml_file import XmlFile

ModelLike = PathLike | ShipModel
"""A stock name, the path of a URDF file, or a model."""

_STOCK_FOLDER = Path(sim3d.models.__file__).parent.resolve()
_MAX_REMEMBERED = 64
_IMPORT_HINT = "`sim3d import` fills in masses and inertias from the shapes"


@dataclasses.dataclass(frozen=True)
class _Loaded:
    model: ShipModel
    inputs: object
    """The file's bytes and the search paths."""
    mesh_stamps: dict[Path, object]


_remembered: dict[Path, _Loaded] = {}


def stock_models() -> list[str]:
    """The names of the ships that come with sim3d."""
    return sorted(file.stem for file in _STOCK_FOLDER.glob("*.urdf"))


def load_model(model: ModelLike) -> ShipModel:
    """The checked description of a ship. A file is read again only if it or its meshes have changed."""
    if isinstance(model, ShipModel):
        return model
    path = model_path(model)
    try:
        data = read_bytes(path, MAX_XML_BYTES)
    except InputError as error:
        raise ModelError(str(error)) from None
    known = _remembered.pop(path.absolute(), None)
    inputs = (data, [os.environ.get(variable) for variable in SEARCH_PATHS])
    if not known or known.inputs != inputs or any(_stamp(f) != was for f, was in known.mesh_stamps.items()):
        urdf = Urdf(XmlFile(path, data))
        known = _Loaded(_assemble(urdf), inputs, {file: _stamp(file) for file in urdf.mesh_files.values()})
    _remembered[path.absolute()] = known
    if len(_remembered) > _MAX_REMEMBERED:
        del _remembered[next(iter(_remembered))]
    return known.model


def source_files(model: ShipModel) -> list[Path]:
    """The URDF file that a model was loaded from, if any, and its meshes."""
    if model.source is None:
        return []
    known = _remembered.get(model.source)
    return [model.source, *(known.mesh_stamps if known else ())]


def model_path(model: PathLike) -> Path:
    """The URDF file that a stock name or a path stands for."""
    if not isinstance(model, str | os.PathLike):
        raise ModelError(f"A model is a stock name, a path or a ShipModel, not {shown(model)}")
    path = Path(model)
    if not path.suffix and str(model) == path.name:
        stock = _STOCK_FOLDER / f"{model}.urdf"
        if is_file(stock):
            return stock
        if not is_file(path):
            raise UnknownNameError("model", str(model), stock_models())
    if path.suffix.lower() in (*MESH_SUFFIXES, ".xacro"):
        raise ModelError(f'{path} is not a URDF file. Make one with: sim3d import "{path}" --out ship.urdf')
    return path


def _stamp(file: Path) -> object:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size


def _assemble(urdf: Urdf) -> ShipModel:
    parts, fittings = urdf.parts(), read_extension(urdf)
    _check_inertias(urdf, parts)
    parts = urdf.with_pieces(parts)
    if doubt := _doubt_about_masses(parts):
        urdf.notes.append(f"{doubt}. {_IMPORT_HINT}.")
    path = urdf.file.path
    try:
        return ShipModel(urdf.name, tuple(parts), source=path.absolute(), notes=tuple(urdf.notes), **fittings)
    except InputError as error:
        raise ModelError(f"{path}: {error}") from None


def _check_inertias(urdf: Urdf, parts: list[Part]) -> None:
    """Small links often have careless inertias, which do harm only if they show in the whole ship's."""
    least = np.linalg.eigvalsh(combined(part.mass_properties for part in parts).inertia)[0]
    for part in parts:
        if part.mass_properties.mass and (fault := part.mass_properties.inertia_fault()):
            if part.mass_properties.inertia_excess() > 0.01 * least:
                inertial = urdf.links[part.name].find("inertial")
                raise urdf.file.error(inertial, f"in {part.name!r}, {fault}. {_IMPORT_HINT}")
            urdf.notes.append(f"In {part.name!r}, {fault}. The error is too small to affect the ship.")


def _doubt_about_masses(parts: list[Part]) -> str | None:
    """Why the masses cannot be the whole ship's, if they are a token even for its bulkiest piece alone."""
    pieces = [piece for part in parts for piece in part.pieces]
    whole = combined(part.mass_properties for part in parts)
    if not whole.mass or not pieces:
        return None
    points, starts = (
        np.vstack([p.vertices for p in pieces]),
        np.cumsum([0, *(len(p.vertices) for p in pieces)]),
    )
    sides = np.maximum.reduceat(points, starts[:-1]) - np.minimum.reduceat(points, starts[:-1])
    sides += [[2 * piece.radius] for piece in pieces]
    volumes = sides.prod(axis=1)
    too_compact = np.trace(whole.inertia) < TOKEN_INERTIA * whole.mass * (sides**2).sum(axis=1) / 6
    # Bounding boxes clear most ships, without the time that true volumes take.
    if whole.mass >= TOKEN_DENSITY * volumes.max() and not too_compact.any():
        return None
    from sim3d.model.hulls import Hull

    volumes = np.array([4 / 3 * np.pi * p.radius**3 or Hull(p.vertices).volume for p in pieces])
    if whole.mass < TOKEN_DENSITY * volumes.max():
        doubt = f"{whole.mass:g} kg is too little for a ship of this size"
    elif too_compact[volumes.argmax()]:
        doubt = "The inertia is too small for a ship of this mass and size"
    else:
        return None
    massless = [part.name for part in parts if part.pieces and not part.mass_properties.mass]
    return doubt + (f", and these links have shapes but no mass: {listed(massless)}" if massless else "")
