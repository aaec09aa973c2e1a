"""Writes a ShipModel as a URDF file with a folder of meshes."""

import dataclasses
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from lxml import etree

from sim3d.errors import InputError, ModelError, full_disk_explained
from sim3d.model.access import current
from sim3d.model.extension import FORMAT_VERSION, FROM_THE_LINK
from sim3d.model.files import PathLike
from sim3d.model.frames import Frame
from sim3d.model.loading import ModelLike, load_model, source_files
from sim3d.model.obj_files import pieces_obj, visual_files
from sim3d.model.port_settings import as_text
from sim3d.model.saved_files import DECLARATION, mesh_folder, saved_files, sharing_meshes
from sim3d.model.spec import ConvexPiece, Part, PortSpec, ShipModel, Spec, TankSpec, ThrusterSpec
from sim3d.model.xml_file import Element
from sim3d.spatial import to_matrix
from sim3d.writing import Permission, whole_files


def save_model(model: ModelLike, path: PathLike, overwrite: bool = False) -> Path:
    """Write `model` to `path`, and its meshes to a folder beside it. The two can be moved together.

    `overwrite` replaces a ship that sim3d saved there, unless `model` is made from one of its files.
    """
    path = Path(path)
    check_free(path, overwrite)
    with current().applied() as access:
        ship = load_model(model)
        files = urdf_files(ship, path.name, mesh_folder(path).name)
    permission = _permission(path, overwrite, {*access.read, *source_files(ship)})
    with (
        full_disk_explained(f"{path} was not written, and nothing was replaced"),
        whole_files(path, permission, lambda: saved_files(path)) as draft,
    ):
        for name, data in files.items():
            (draft / name).parent.mkdir(exist_ok=True)
            (draft / name).write_bytes(data)
    return path


def check_free(path: PathLike, overwrite: bool, inputs: Collection[Path] = ()) -> None:
    """Raise an error, before any long work, unless a ship that is made from `inputs` may go to `path`."""
    path = Path(path)
    if path.suffix.lower() != ".urdf" or path.is_dir():
        raise InputError(f"A ship is saved to a file whose name ends in .urdf, not to {path}")
    if re.search(r"^[.\s]|\\", path.name):
        # The meshes' folder is named after the file, and could not be loaded.
        raise InputError(
            f"A ship's file name may not start with a dot or a space, or hold a backslash: {path}"
        )
    permission, earlier = _permission(path, overwrite, inputs), saved_files(path)
    for file in (path, *earlier):
        permission.check(file)
    if earlier and (others := sharing_meshes(path)):
        raise InputError(
            f"{others[0]} also uses the meshes of {path}, and would change with them. Choose another name"
        )


def _permission(path: Path, overwrite: bool, inputs: Collection[Path]) -> Permission:
    ours = set(saved_files(path))
    return Permission(overwrite, ours.__contains__, inputs, "--force (overwrite=True in Python)")


def urdf_files(model: ShipModel, name: str, folder: str, prefix: str = "") -> dict[str, bytes]:
    """The meshes, in `folder` with names that start with `prefix`, and last the URDF file called `name`."""
    try:
        writer = _Writer(model, folder, prefix)
    except ValueError as error:
        raise ModelError(f"{model.name!r} cannot be saved: {error}") from None
    text = etree.tostring(writer.robot, pretty_print=True, encoding="utf-8")
    return writer.files | {name: DECLARATION + text}


class _Writer:
    def __init__(self, model: ShipModel, folder: str, prefix: str) -> None:
        self.folder, self.prefix = folder, prefix
        self.files: dict[str, bytes] = {}
        self.robot = etree.Element("robot", name=model.name)
        root = model.parts[0].name
        parts = {part.name: part for part in model.parts}
        frames = {root: Frame()}
        fittings: list[PortSpec | TankSpec | ThrusterSpec] = [*model.ports, *model.tanks, *model.thrusters]
        for fitting in fittings:
            rotation = to_matrix(fitting.orientation) if isinstance(fitting, PortSpec) else np.eye(3)
            frame = frames.setdefault(fitting.name, Frame(rotation, np.array(fitting.position)))
            turned = isinstance(fitting, PortSpec) and not np.allclose(frame.rotation, rotation)
            if turned or not np.array_equal(frame.origin, fitting.position):
                raise ValueError(f"{fitting.name!r} names two things in different places, and so two links")
            parts.setdefault(fitting.name, Part(fitting.name, root))
        frames = dict.fromkeys(parts, Frame()) | frames
        for part in parts.values():
            self._link(part, frames[part.name].inverse())
            if part.parent is not None:
                joint = etree.SubElement(self.robot, "joint", name=f"{part.name}_joint", type="fixed")
                etree.SubElement(joint, "parent", link=part.parent)
                etree.SubElement(joint, "child", link=part.name)
                _origin(joint, frames[part.parent].inverse() @ frames[part.name])
        extension = etree.SubElement(self.robot, "sim3d", version=str(FORMAT_VERSION))
        for tag, spec in (("settings", model.settings), ("technology", model.technology)):
            if values := _attributes(spec):
                etree.SubElement(extension, tag, values)
        for port in model.ports:
            element = etree.SubElement(extension, "port", {"link": port.name} | _attributes(port))
            self._collisions(element, port.name, port.pieces)
        for tank in model.tanks:
            etree.SubElement(extension, "tank", {"link": tank.name} | _attributes(tank))
        for thruster in model.thrusters:
            axis = _numbers(np.array(thruster.direction) @ frames[thruster.name].rotation)
            etree.SubElement(
                extension, "thruster", {"link": thruster.name, "axis": axis} | _attributes(thruster)
            )

    def _link(self, part: Part, from_body: Frame) -> None:
        link = etree.SubElement(self.robot, "link", name=part.name)
        weight = part.mass_properties.moved(from_body.rotation, from_body.origin)
        if weight.mass:
            inertial = etree.SubElement(link, "inertial")
            _origin(inertial, Frame(origin=weight.center))
            etree.SubElement(inertial, "mass", value=_numbers([weight.mass]))
            moments = _numbers(weight.inertia[np.triu_indices(3)]).split()
            names = ("ixx", "ixy", "ixz", "iyy", "iyz", "izz")
            etree.SubElement(inertial, "inertia", dict(zip(names, moments, strict=True)))
        meshes = [mesh.apply_transform(from_body.matrix) for visual in part.visuals for mesh in visual.load()]
        if meshes:
            stem = self._free_stem(part.name)
            self.files |= {f"{self.folder}/{name}": data for name, data in visual_files(stem, meshes).items()}
            _shape(link, "visual", Frame(), "mesh", filename=f"{self.folder}/{stem}.obj")
        pieces = [
            dataclasses.replace(piece, vertices=from_body.place(piece.vertices)) for piece in part.pieces
        ]
        self._collisions(link, part.name, pieces)

    def _collisions(self, holder: Element, name: str, pieces: Iterable[ConvexPiece]) -> None:
        hulls = []
        for piece in pieces:
            if piece.radius:
                _shape(
                    holder, "collision", Frame(origin=piece.vertices[0]), "sphere", radius=repr(piece.radius)
                )
            else:
                hulls.append(piece)
        if hulls:
            file = f"{self.folder}/{self._free_stem(name + '_collision')}.obj"
            self.files[file] = pieces_obj(hulls)
            _shape(holder, "collision", Frame(), "mesh", filename=file)

    def _free_stem(self, name: str) -> str:
        """A file name that is safe on every system, whatever the link is called."""
        stem = re.sub(r"[^a-z0-9_]+", "_", (self.prefix + name).lower())[:60]
        return f"{stem}-{len(self.files)}" if f"{self.folder}/{stem}.obj" in self.files else stem


def _numbers(values: Iterable[float]) -> str:
    """Short enough to read: rounding noise is dropped, and nothing else."""
    array = np.array(list(values))
    array[np.abs(array) <= 1e-14 * np.abs(array).max()] = 0.0
    return " ".join(f"{value:.14g}" for value in array)


def _origin(holder: Element, frame: Frame) -> None:
    # Angles keep every digit, so that quarter turns stay exact.
    rpy = " ".join(repr(angle) if abs(angle) > 1e-15 else "0" for angle in frame.rpy.tolist())
    values = {"xyz": _numbers(frame.origin.round(15)), "rpy": rpy}
    if values := {name: text for name, text in values.items() if text != "0 0 0"}:
        etree.SubElement(holder, "origin", values)


def _shape(link: Element, tag: str, frame: Frame, kind: str, **values: str) -> None:
    holder = etree.SubElement(link, tag)
    _origin(holder, frame)
    etree.SubElement(etree.SubElement(holder, "geometry"), kind, values)


def _attributes(spec: Spec) -> dict[str, str]:
    values = spec.model_dump(exclude=set(FROM_THE_LINK), exclude_defaults=True)
    return {name: value if isinstance(value, str) else _text(value) for name, value in values.items()}


def _text(value: Any) -> str:
    if isinstance(value, tuple | dict):
        return as_text(value)
    return "true" if value is True else _numbers([value])
