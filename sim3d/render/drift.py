"""The path on which a ship would drift, for pictures."""

import functools

import numpy as np

from sim3d.compiled import Array, Rows
from sim3d.dynamics.coast import coast
from sim3d.dynamics.gravity import new_field
from sim3d.dynamics.local_frame import Reference, advance_rows
from sim3d.dynamics.planets import PLANETS
from sim3d.render.snapshot import Figure, Snapshot
from sim3d.spatial import conjugate, unrotate

POINTS = 48
_SECONDS_ADRIFT = 1800.0
"""How far the path is drawn in zero gravity."""


def drift_path(snapshot: Snapshot, figure: Figure) -> Array | None:
    """Where a ship that flies by rules would be, from its target's center and in the world's axes, over the
    next orbit with no thrust (n x 3). None if it has no rules, or is docked."""
    target = snapshot.find(figure.zones.target) if figure.zones else None
    if figure.zones is None or target is None or (figure.docking and figure.docking.stage != "free"):
        return None
    references, seconds, sky = None, _SECONDS_ADRIFT, snapshot.sky
    if sky is not None and sky.planet in PLANETS:
        references = _blank(sky.planet, sky.j2).copy()
        position, velocity = (
            -np.array(unrotate(sky.stars, sky.center)),
            np.array(unrotate(sky.stars, sky.origin_velocity)),
        )
        references["position"], references["velocity"], references["orientation"] = (
            position,
            velocity,
            conjugate(sky.stars),
        )
        advance_rows(references, 0.0)
        mu = PLANETS[sky.planet].mu
        inverse_axis = 2.0 / np.linalg.norm(position) - velocity @ velocity / mu
        if not 1e-11 < inverse_axis < 1.0 / sky.radius:
            return None
        seconds = 2.0 * np.pi / np.sqrt(mu * inverse_axis**3)
    times = np.linspace(0.0, seconds, POINTS)
    own, other = (
        coast(references, np.array(each.position + each.velocity), area, times)[:, :3]
        for each, area in zip((figure, target), figure.zones.areas_per_mass, strict=True)
    )
    return np.array(own - other)


@functools.cache
def _blank(planet: str, j2: bool) -> Rows:
    references = Reference.rows(1)
    references["field"] = new_field(PLANETS[planet], j2, False, True)
    return references
