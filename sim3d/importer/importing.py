"""From a user's file to a ship that flies and docks."""

import dataclasses
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from sim3d.compiled import Array
from sim3d.errors import InputError, ModelError, Named, number, positive
from sim3d.importer.clearance import STATION_PORTS, standoff_needed
from sim3d.importer.outfitting import ACCELERATION, add_port, add_thrusters, with_thrusters
from sim3d.importer.source import Source, read_source
from sim3d.importer.thruster_table import read_thruster_table
from sim3d.importer.transforming import transformed
from sim3d.importer.unit_table import LENGTHS, factor
from sim3d.importer.weighing import weigh
from sim3d.meshes.sketch import Sketch
from sim3d.model.access import Access, real
from sim3d.model.convex import decompose
from sim3d.model.files import PathLike, listed
from sim3d.model.frames import Frame
from sim3d.model.loading import load_model
from sim3d.model.saving import check_free, save_model
from sim3d.model.solid import Solid, shared_out, spread_over, triangles_of
from sim3d.model.spec import MAX_LENGTH, ShipModel, ThrusterSpec
from sim3d.model.variation import vary

PIECES = 32
MAX_IMPORTED_PIECES = 128
_MIN_LENGTH = 1e-3
_MAX_REACH = 5
_USUAL_LENGTHS = (0.05, 200.0)
_AXES = Named("axis", {f"{s}{a}": np.eye(3)[i] * int(f"{s}1") for s in "+-" for i, a in enumerate("xyz")})


@dataclass(frozen=True)
class Imported:
    """A ship, its hull's size along the body axes (m), and what was assumed and done, in words.

    The errors are the distances (m) between the hull's surface and the outside of its collision pieces.
    `outside_files` are the files that the model took from outside its own folder.
    """

    model: ShipModel
    extents: Array
    mean_error: float
    max_error: float
    notes: tuple[str, ...]
    outside_files: tuple[Path, ...]


def import_ship(
    file: PathLike,
    out: PathLike | None = None,
    *,
    mass: float | None = None,
    length: float | None = None,
    unit: str | None = None,
    up: str | None = None,
    forward: str | None = None,
    thrusters: PathLike | bool = True,
    acceleration: float = ACCELERATION,
    port: bool = True,
    port_diameter: float | None = None,
    pieces: int = PIECES,
    xacro_arguments: Mapping[str, str] | None = None,
    keep_masses: bool = False,
    allow: PathLike | Sequence[PathLike] = (),
    allow_env: str | Sequence[str] = (),
    overwrite: bool = False,
    progress: Callable[[float], None] = lambda share: None,
) -> Imported:
    """Make a ship of a mesh, URDF or xacro file, and save it to `out` if that is given.

    `length` (m) is that of the longest side, and `unit` the file's unit: give at most one. `up` and `forward`
    are axes of the file, such as "+y". `thrusters` is a CSV table, True to place them for `acceleration`
    (m/s^2), or False for none. A file's own thrusters and ports are kept, and then none are placed.
    `port_diameter` (m) is by default one that suits the hull and the stock station.
    `keep_masses` takes a URDF's masses and inertias as they are, however unlikely. `allow` names files and
    folders, and `allow_env` environment variables, that the model may read though it otherwise could not.
    `progress` hears the share of the work that is done.
    """
    inputs = [Path(file), *([] if isinstance(thrusters, bool) else [Path(thrusters)])]
    if out is not None:
        check_free(out, overwrite, inputs)
    if port_diameter is not None and not port:
        raise InputError("Give --port-diameter or --no-port, not both")
    if length is not None and unit is not None:
        raise InputError("Give the length or the unit, not both")
    for name, value in (("mass", mass), ("acceleration", acceleration), ("port diameter", port_diameter)):
        positive(name, 1 if value is None else value)
    pieces = int(number("pieces", pieces, 1, MAX_IMPORTED_PIECES))
    table, table_notes = ((), []) if isinstance(thrusters, bool) else read_thruster_table(thrusters)

    paths = [allow] if isinstance(allow, str | os.PathLike) else allow
    variables = [allow_env] if isinstance(allow_env, str) else allow_env
    access = Access(tuple(map(Path, paths)), tuple(variables))
    source = _read(Path(file), xacro_arguments or {}, access, comment_units=unit is None and length is None)
    outside = _outside(Path(file), access)
    notes = [*source.notes, *_reading_notes(outside, access), *table_notes]
    progress(0.1)
    triangles = triangles_of(mesh for meshes in source.surfaces.values() for mesh in meshes)
    rotation = _rotation(source, up, forward, notes)
    scale = _scale(source, float(np.ptp(triangles, axis=(0, 1)).max()), length, unit, notes)
    solid = Solid(triangles @ (scale * rotation.T))
    _check_near(table, solid)
    source = transformed(source, scale, Frame(rotation))
    if keep_masses and source.is_urdf:
        notes.append(
            "Mass and inertia are the file's own, unchecked" + ", scaled to --mass" * bool(mass) + "."
        )
    else:
        notes += weigh(source, scale * rotation, solid, mass)
    mean_error = max_error = 0.0
    if any(part.pieces for part in source.parts):
        notes += ["The file's own collision shapes are kept."] * source.has_collision
    else:
        mean_error, max_error = _decompose(source, solid, pieces, lambda s: progress(0.2 + 0.7 * s), notes)
    if not source.is_urdf and not table:
        center = source.parts[0].mass_properties.center
        source = transformed(source, 1.0, Frame(origin=-center))
        notes.append(f"The origin is now the center of mass. The file's origin is at {_listed(-center)} m.")

    ship = vary(ShipModel(source.name, tuple(source.parts), **source.fittings), mass=mass)
    if port_diameter is not None and ship.ports:
        raise InputError(f"{file} has its own ports, which are kept, so --port-diameter does not apply")
    if port and not ship.ports:
        ship = add_port(ship, port_diameter)
        nose = ship.ports[0]
        notes.append(f"The port nose is a {nose.diameter:g} m probe at {_listed(nose.position)} m.")
        if (standoff := nose.position[0] - _front(source)) > 1e-6 * solid.size:
            notes[-1] += f" It stands {standoff:.3g} m ahead of the hull, which would touch the station."
        notes[-1] += " --port-diameter changes its size."
    places_thrusters = thrusters is True and not ship.thrusters
    if acceleration != ACCELERATION and not places_thrusters:
        notes.append("--acceleration has no effect, since no thrusters are placed.")
    if table:
        ship = with_thrusters(ship, table, Sketch())
        notes.append(
            f"The table gives {len(table)} thrusters, placed from the file's origin along the ship's axes."
        )
    elif places_thrusters:
        ship = add_thrusters(ship, acceleration)
        each = ship.thrusters[0].max_thrust
        notes.append(f"24 thrusters of {each:g} N give {acceleration:g} m/s^2 or more along each axis.")
    notes += _docking_notes(ship, places_thrusters)
    if out is not None:
        with Access(read={*access.read, *inputs}).applied():
            save_model(ship, out, overwrite)
        ship = load_model(out)
    progress(1.0)
    return Imported(ship, solid.extents, mean_error, max_error, tuple(notes), tuple(outside))


def _read(file: Path, xacro_arguments: Mapping[str, str], access: Access, comment_units: bool) -> Source:
    try:
        with access.applied():
            return read_source(file, xacro_arguments, comment_units)
    except ModelError as error:
        # What the model was refused is the likely cause.
        raise ModelError("\n".join([str(error), *access.refusals()])) from None


def _outside(file: Path, access: Access) -> list[Path]:
    folder, others = real(file.absolute().parent), set(map(real, access.read)) - {real(file)}
    return sorted(other for other in others if not other.is_relative_to(folder))


def _reading_notes(outside: list[Path], access: Access) -> list[str]:
    variables = sorted(access.variables_asked.intersection(access.variables))
    taken = [*map(str, outside), *(f"the environment variable {name}" for name in variables)]
    notes = [f"Read from outside the model's folder: {', '.join(taken)}."] if taken else []
    if access.missing:
        notes.append(f"These materials or textures were not found: {listed(sorted(access.missing))}.")
    return notes + access.refusals()


def _front(source: Source) -> float:
    return float(max(p.vertices[:, 0].max() + p.radius for part in source.parts for p in part.pieces))


def _docking_notes(ship: ShipModel, has_full_control: bool) -> list[str]:
    """For each probe, whether the finished ship, booms and all, clears the stock station."""
    notes = []
    for port in (port for port in ship.ports if port.kind == "probe"):
        target = STATION_PORTS.get(port.diameter or 0.8)
        if target is None:
            notes.append(f"The stock station has no drogue of {port.diameter:g} m for the port {port.name}.")
        elif standoff := standoff_needed(ship, port):
            notes.append(
                f"With its port {port.name} at station.{target}, the hull may touch the station. "
                f"The port would be clear if it stood {standoff:.3g} m farther out."
            )
        else:
            verb = "docks" if has_full_control else "fits"
            notes.append(f"The port {port.name} has a clear approach, and {verb} at station.{target}.")
    return notes


def _listed(values: Array | tuple[float, ...]) -> str:
    return "(" + ", ".join(f"{round(value, 6) + 0.0:.4g}" for value in values) + ")"


def _rotation(source: Source, up: str | None, forward: str | None, notes: list[str]) -> Array:
    """From the file's axes to the body's."""
    up, forward = (
        None if name is None else re.sub(r"^(?=\w)", "+", str(name).lower()) for name in (up, forward)
    )
    assumed = " (assumed: --up and --forward change this)" * (up is None or forward is None)
    # An axis that is left out takes the format's usual one, unless the other has taken that.
    up = up or next(name for name in (source.up, "+y", "+z") if name[1:] != (forward or "")[1:])
    forward = forward or next(name for name in (source.forward, "+x", "+z") if name[1:] != up[1:])
    if _AXES[up] @ _AXES[forward]:
        raise InputError(f"Up ({up}) and forward ({forward}) must be different axes")
    notes.append(f"The file's {up} is up and its {forward} is forward{assumed}.")
    return np.array([_AXES[forward], np.cross(_AXES[up], _AXES[forward]), _AXES[up]])


def _scale(source: Source, size: float, length: float | None, unit: str | None, notes: list[str]) -> float:
    """Meters for each unit of the file."""
    if not size:
        raise ModelError(f"{source.name} has no size")
    if length is not None:
        scale = positive("length", length) / size
        meters = scale * source.unit_applied
        notes.append(f"One unit of the file is {meters:.6g} m, to make the longest side {length:g} m.")
    elif unit is not None:
        scale = factor("unit", str(unit), LENGTHS) / source.unit_applied
        notes.append(f"The file's unit is taken as {unit}.")
    else:
        scale = 1.0
        notes.append("The unit is " + ("the file's own." if source.has_unit else "assumed to be meters."))
        if not _USUAL_LENGTHS[0] <= size <= _USUAL_LENGTHS[1]:
            notes[-1] += f" That makes it {size:.4g} m long, which may well be wrong."
        notes[-1] += " --unit or --length changes this."
    if not _MIN_LENGTH <= size * scale <= MAX_LENGTH / 10:
        limits = f"{_MIN_LENGTH:g} to {MAX_LENGTH / 10:g} m"
        raise ModelError(f"The ship would be {size * scale:.4g} m long, outside {limits}. Give --length")
    return scale


def _check_near(thrusters: tuple[ThrusterSpec, ...], solid: Solid) -> None:
    """A table in the wrong unit would otherwise give a ship that flies, wrongly."""
    for thruster in thrusters:
        distance = np.linalg.norm(solid.low + solid.extents / 2 - thruster.position)
        if distance > _MAX_REACH * solid.size:
            raise ModelError(
                f"The thruster {thruster.name!r} is {distance:.4g} m from a hull {solid.size:.4g} m long. "
                'Positions are meters from the file\'s origin, unless a heading gives a unit: "x (mm)"'
            )


def _decompose(
    source: Source, solid: Solid, most: int, progress: Callable[[float], None], notes: list[str]
) -> tuple[float, float]:
    """Give the links collision pieces, and return the mean and the greatest error."""
    result = decompose(solid, most, progress)
    counts = [sum(len(mesh.faces) for mesh in source.surfaces[part.name]) for part in source.parts]
    # Each piece goes to the link that most of its corners are nearest to.
    owners = np.repeat(np.arange(len(counts)), counts)[shared_out(solid.weights, 20_000)]
    nearest = KDTree(spread_over(solid.triangles, 20_000, solid.weights))
    for piece in result.pieces:
        index = int(np.bincount(owners[nearest.query(piece.vertices)[1]]).argmax())
        part = source.parts[index]
        source.parts[index] = dataclasses.replace(part, pieces=(*part.pieces, piece))
    notes.append(
        f"Convex pieces{' (from the cache)' * result.cached}: {len(result.pieces)}, off the hull by "
        f"{1e3 * result.mean_error:.1f} mm on average and {1e3 * result.max_error:.1f} mm at worst."
    )
    return result.mean_error, result.max_error
