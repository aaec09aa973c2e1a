"""Fills in the masses and inertias that a file leaves out, or gives only token values for."""

import collections
import dataclasses
import functools
import math

import numpy as np

from sim3d.compiled import Array
from sim3d.importer.source import Source
from sim3d.model.files import listed
from sim3d.model.mass import TOKEN_DENSITY, TOKEN_INERTIA, TOKEN_MASS, MassProperties, combined
from sim3d.model.shapes import Box
from sim3d.model.solid import Solid, triangles_of

DENSITY = 200.0
"""kg/m^3, about that of a spacecraft, for a hull whose mass is not given."""
_TELLING_SHARE = 0.1
"""Links with masses that make up less of the volume than this say nothing about the rest of the ship."""
_HULL_DENSITY = 5.0
"""kg/m^3. A shapeless link that is heavy enough to give its parent this holds that parent's mass."""
_HOLLOW = 3.0
"""A hollow shape's moments are at most about this many times those of its bounding box, filled."""


class _Shapes:
    """One link's shapes. Most links pass on their bounding box alone, which saves filling them on a grid."""

    def __init__(self, triangles: Array) -> None:
        self.solid = Solid(triangles)

    @functools.cached_property
    def unit_mass(self) -> MassProperties:
        return self.solid.mass_properties(1.0)

    def is_lighter(self, mass: float, density: float) -> bool:
        return mass < density * self.solid.extents.prod() and mass < density * self.solid.volume

    def has_token_inertia(self, own: MassProperties) -> bool:
        moments = np.linalg.eigvalsh(own.inertia) / (own.mass * TOKEN_INERTIA)
        box = Box(size=tuple(self.solid.extents)).mass_properties(_HOLLOW)
        if (moments >= np.linalg.eigvalsh(box.inertia)).all():
            return False
        return bool((moments < np.linalg.eigvalsh(self.unit_mass.inertia)).any())


def weigh(source: Source, to_body: Array, hull: Solid, mass: float | None) -> list[str]:
    """Give each of the source's parts a plausible mass and inertia, and return notes on which were changed.

    The 3x3 `to_body` takes the source's shapes to meters in the body frame, where `hull` and the parts are.
    `mass` (kg) is what the whole ship will be scaled to, if anything.
    """
    masses = {part.name: part.mass_properties for part in source.parts}
    shapes = {
        link: _Shapes(triangles_of(meshes) @ to_body.T)
        for link, meshes in source.shapes.items()
        if any(mesh.area for mesh in meshes)
    }
    holders = _mass_holders(source, shapes, masses)
    missing = [link for link in shapes if link not in holders]
    notes = _fill_centers(shapes, holders, masses, hull)
    notes += _fill_inertias(source, shapes, holders, masses, hull.size)
    if source.is_ship_file and missing and _weighed_volume(missing, shapes, hull):
        # A ship file keeps its mass in a few links on purpose.
        notes += [f"These links have shapes, and no mass of their own: {listed(missing)}."]
        changed = len(notes) > 1
    elif missing or not shapes:
        notes = _fill_masses(source, shapes, missing, masses, hull, mass) + notes
        changed = True
    else:
        changed = bool(notes)
    scaled = mass is not None and not math.isclose(mass, combined(masses.values()).mass)
    if holders or any(own.mass for link, own in masses.items() if shapes and link not in shapes):
        start = "All other masses and inertias are" if changed else "Mass and inertia are"
        notes.append(f"{start} the file's own" + (f", scaled to {mass:g} kg in all." if scaled else "."))
    source.parts = [dataclasses.replace(part, mass_properties=masses[part.name]) for part in source.parts]
    return notes


def _mass_holders(
    source: Source, shapes: dict[str, _Shapes], masses: dict[str, MassProperties]
) -> dict[str, str]:
    """For each link with shapes and a real mass, the link that holds that mass.

    That can be a shapeless one beside it, since ROS allows the root link no inertia of its own.
    """
    hosts: dict[str | None, str | None] = {None: next(iter(shapes), None)}
    riders = collections.defaultdict(list)
    for part in source.parts:
        hosts[part.name] = part.name if part.name in shapes else hosts[part.parent]
        if part.name not in shapes and part.mass_properties.mass > TOKEN_MASS:
            riders[hosts[part.name]].append(part.name)
    holders = {}
    for link, own in shapes.items():
        if masses[link].mass > TOKEN_MASS and not own.is_lighter(masses[link].mass, TOKEN_DENSITY):
            holders[link] = link
        elif rider := max(riders[link], key=lambda name: masses[name].mass, default=None):
            least = _HULL_DENSITY if own.has_token_inertia(masses[rider]) else TOKEN_DENSITY
            if not own.is_lighter(masses[rider].mass, least):
                holders[link] = rider
    return holders


def _fill_centers(
    shapes: dict[str, _Shapes], holders: dict[str, str], masses: dict[str, MassProperties], hull: Solid
) -> list[str]:
    """Replace each center of mass that is over a ship's length from the ship, as one in millimeters is."""
    moved = []
    for link, holder in holders.items():
        own, solids = masses[holder], (hull, shapes[link].solid)
        gaps = [np.abs(own.center - s.low - s.extents / 2) - s.extents / 2 for s in solids]
        if min(gap.max() for gap in gaps) > max(solid.size for solid in solids):
            masses[holder] = dataclasses.replace(own, center=shapes[link].unit_mass.center)
            moved.append(holder)
    what = "have a center of mass far outside the ship, so it is taken from their shapes"
    return [f"These links {what}: {listed(moved)}."] if moved else []


def _fill_inertias(
    source: Source,
    shapes: dict[str, _Shapes],
    holders: dict[str, str],
    masses: dict[str, MassProperties],
    size: float,
) -> list[str]:
    # No mass within the ship's length has a larger moment, with room to spare for parts that are not drawn.
    most = combined(masses.values()).mass * (2 * size) ** 2
    filled, points = [], []
    for link, holder in holders.items():
        own = masses[holder]
        if own.inertia_fault() or own.inertia.max() > most or shapes[link].has_token_inertia(own):
            even = shapes[link].unit_mass
            center = own.center if holder in source.centered else even.center
            masses[holder] = MassProperties(own.mass, center, own.mass * even.inertia)
            filled.append(holder)
    for link, own in masses.items():
        if link not in shapes and own.mass > TOKEN_MASS and (own.inertia_fault() or own.inertia.max() > most):
            masses[link] = MassProperties(own.mass, own.center)
            points.append(link)
    notes = (
        ("have a missing, token or impossible inertia, so it is taken from their shapes", filled),
        ("have an impossible inertia and no shapes, so they count as point masses", points),
    )
    return [f"These links {what}: {listed(links)}." for what, links in notes if links]


def _weighed_volume(missing: list[str], shapes: dict[str, _Shapes], hull: Solid) -> float:
    """The volume (m^3) of the links that have masses, or 0 if it is too small a part of the ship to go by."""
    if len(missing) == len(shapes):
        return 0.0
    weighed = sum(own.solid.volume for link, own in shapes.items() if link not in missing)
    return weighed if weighed >= _TELLING_SHARE * hull.volume else 0.0


def _fill_masses(
    source: Source,
    shapes: dict[str, _Shapes],
    missing: list[str],
    masses: dict[str, MassProperties],
    hull: Solid,
    mass: float | None,
) -> list[str]:
    for link, own in masses.items():
        if link in missing or own.mass <= TOKEN_MASS:
            masses[link] = MassProperties()
    stated, weighed = combined(masses.values()).mass, _weighed_volume(missing, shapes, hull)
    # Where no link has a mass, the hull is one solid, so that overlaps count once.
    solids = {link: shapes[link].solid for link in missing} if len(missing) < len(shapes) else {}
    solids = solids or {missing[0] if missing else source.parts[0].name: hull}
    volume = sum(solid.volume for solid in solids.values())
    if mass is not None and mass > stated and not weighed:
        added = mass - stated
        how = f"the {added:g} kg that --mass leaves" if stated else f"the {added:g} kg of --mass"
    else:
        density = stated / weighed if weighed else DENSITY
        added = max(float(f"{density * volume:.4g}"), 1e-3)
        like = ", as in the other links," if weighed else ""
        how = f"an assumed {density:.4g} kg/m^3{like} in {volume:.4g} m^3"
        how += ". --mass changes this" if mass is None else ", before all is scaled to --mass"
    for link, solid in solids.items():
        masses[link] = solid.mass_properties(added * solid.volume / volume)
    who = f"These links have no mass or a token one: {listed(missing)}. They get" if missing else "It gets"
    is_exact = all(solid.is_exact for solid in solids.values())
    fill = "which are closed" if is_exact else "estimated on a grid since they are open or overlap"
    start = "" if missing else "The file gives no mass. "
    return [f"{start}{who} {how}.", f"That mass is spread evenly inside the shapes, {fill}."]
