"""Turns a stock name or a URDF file into a ShipModel."""

import dataclasses
import os
from pathlib import Path

from sim3d.errors import InputError, ModelError, UnknownNameError
from sim3d.model.extension import read_extension
from sim3d.model.files import MAX_XML_BYTES, PathLike, is_file, read_bytes, shown
from sim3d.model.spec import MESH_SUFFIXES, ShipModel
from sim3d.model.urdf import Urdf

ModelLike = PathLike | ShipModel
"""A stock name, the path of a URDF file, or a model."""

_STOCK_FOLDER = (Path(__file__).parents[1] / "models").resolve()
_MAX_REMEMBERED = 64


@dataclasses.dataclass(frozen=True)
class _Loaded:
    model: ShipModel
    data: bytes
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
    if not known or known.data != data or any(_stamp(f) != was for f, was in known.mesh_stamps.items()):
        urdf = Urdf(path, data)
        known = _Loaded(_assemble(urdf), data, {file: _stamp(file) for file in urdf.mesh_files.values()})
    _remembered[path.absolute()] = known
    if len(_remembered) > _MAX_REMEMBERED:
        del _remembered[next(iter(_remembered))]
    return known.model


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
    parts = urdf.with_pieces(parts)
    path = urdf.file.path
    try:
        return ShipModel(urdf.name, tuple(parts), source=path.absolute(), notes=tuple(urdf.notes), **fittings)
    except InputError as error:
        raise ModelError(f"{path}: {error}") from None
