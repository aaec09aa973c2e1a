"""Makes a ship that differs from another in a few values."""

import dataclasses
import fnmatch
import glob
from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from sim3d.compiled import Array
from sim3d.errors import ModelError, UnknownNameError, positive, vector
from sim3d.model.files import shown, validated
from sim3d.model.loading import ModelLike, load_model
from sim3d.model.mass import MassProperties, combined, inertia_matrix
from sim3d.model.spec import Part, PortSpec, ShipModel, Spec, TankSpec, ThrusterSpec

S = TypeVar("S", bound=Spec)
Fitting = TypeVar("Fitting", ThrusterSpec, PortSpec, TankSpec)
Changes = Mapping[str, Any]


def vary(
    model: ModelLike,
    *,
    name: str | None = None,
    mass: float | None = None,
    center_of_mass: ArrayLike | None = None,
    inertia: ArrayLike | None = None,
    thrusters: Mapping[str, Changes] | None = None,
    ports: Mapping[str, Changes] | None = None,
    tanks: Mapping[str, Changes] | None = None,
    technology: Changes | None = None,
    settings: Changes | None = None,
) -> ShipModel:
    """A copy of `model` with some values changed.

    `mass` (kg), `center_of_mass` (m) and `inertia` (kg m^2 about that center: three moments or a 3x3 matrix)
    are those of the whole ship with full tanks, in the body frame. Unless it is given, the inertia of the
    hull grows with its mass. `thrusters`, `ports` and `tanks` map a name, or a pattern such as `"*"`, to
    the fields to change: `ports={"nose": {"stiffness": 2e5}}`. A new name in `tanks` adds one, with its
    `propellant`. Only a ship's first tank may leave out its `position`, and is then at the center of mass.
    """
    base = load_model(model)
    varied = dataclasses.replace(
        base,
        name=name or base.name,
        thrusters=_each_changed("thruster", base.thrusters, thrusters or {}),
        ports=_each_changed("port", base.ports, ports or {}),
        tanks=_each_changed("tank", _with_new_tanks(base, tanks or {}), tanks or {}),
        technology=_changed("technology", base.technology, technology or {}),
        settings=_changed("settings", base.settings, settings or {}),
    )
    if mass is None and center_of_mass is None and inertia is None:
        return varied
    return dataclasses.replace(varied, parts=_reweighed(varied, mass, center_of_mass, inertia))


def _changed(place: str, spec: S, changes: Changes) -> S:
    if not isinstance(changes, Mapping):
        raise ModelError(f"The changes to {place} must map fields to values, not {shown(changes)}")
    return validated(type(spec), {**dict(spec), **changes}, place, ModelError) if changes else spec


def _with_new_tanks(model: ShipModel, changes: Mapping[str, Changes]) -> tuple[TankSpec, ...]:
    tanks, names = list(model.tanks), [tank.name for tank in model.tanks]
    for name, fields in changes.items():
        is_new = name not in names and not glob.has_magic(str(name)) and isinstance(fields, Mapping)
        # Beside other tanks, a name with no position is more likely misspelled than new.
        if is_new and (not names or "position" in fields):
            given = {"name": name, "position": tuple(model.mass_properties.center.tolist()), **fields}
            tanks.append(validated(TankSpec, given, f"tank {name!r}", ModelError))
    return tuple(tanks)


def _each_changed(
    kind: str, specs: tuple[Fitting, ...], changes: Mapping[str, Changes]
) -> tuple[Fitting, ...]:
    by_name = {spec.name: spec for spec in specs}
    for pattern, fields in changes.items():
        names = [pattern] if pattern in by_name else fnmatch.filter(by_name, str(pattern))
        if not names:
            raise UnknownNameError(kind, pattern, by_name)
        by_name |= {name: _changed(f"{kind} {name!r}", by_name[name], fields) for name in names}
    return tuple(by_name.values())


def _reweighed(
    model: ShipModel, mass: float | None, center: ArrayLike | None, inertia: ArrayLike | None
) -> tuple[Part, ...]:
    """The links, made heavier, moved and stretched so that the whole ship has these properties."""
    hull = combined(part.mass_properties for part in model.parts)
    carried = combined(model.carried_masses)
    hull_mass = hull.mass if mass is None else positive("mass", mass) - carried.mass
    if hull_mass <= 0:
        raise ModelError(
            f"mass must be above the {carried.mass:g} kg of propellant and thrusters, not {mass}"
        )
    total, factor = hull_mass + carried.mass, hull_mass / hull.mass
    hull_center = hull.center
    if center is not None:
        hull_center = (vector("center_of_mass", center) * total - carried.center * carried.mass) / hull_mass
    wanted = MassProperties(hull_mass, hull_center, hull.inertia * factor)
    if inertia is not None:
        fixed = combined([MassProperties(hull_mass, hull_center), carried]).inertia
        wanted = MassProperties(hull_mass, hull_center, inertia_matrix(inertia) - fixed)
        if fault := wanted.inertia_fault():
            raise ModelError("without propellant and thrusters, " * bool(carried.mass) + fault)

    # Stretching where the mass lies keeps each link's own inertia possible, should the ship lose the link.
    stretch = _root(_spread(wanted.inertia)) @ np.linalg.pinv(_root(_spread(hull.inertia * factor)), 1e-6)
    masses = []
    for own in (part.mass_properties for part in model.parts):
        spread = stretch @ _spread(own.inertia * factor) @ stretch.T
        place = hull_center + stretch @ (own.center - hull.center)
        masses.append(MassProperties(own.mass * factor, place, np.trace(spread) * np.eye(3) - spread))
    # No stretch thickens a flat ship, so the heaviest link makes up any difference.
    heaviest = int(np.argmax([own.mass for own in masses]))
    rest = wanted.inertia - combined(masses).inertia
    masses[heaviest] = dataclasses.replace(masses[heaviest], inertia=masses[heaviest].inertia + rest)
    return tuple(dataclasses.replace(p, mass_properties=m) for p, m in zip(model.parts, masses, strict=True))


def _spread(inertia: Array) -> Array:
    """The second moments of a mass that has this inertia."""
    return np.asarray(np.trace(inertia) / 2 * np.eye(3) - inertia)


def _root(matrix: Array) -> Array:
    values, axes = np.linalg.eigh(matrix)
    return np.asarray(axes * np.sqrt(values.clip(0)) @ axes.T)
