"""The lines that show a ship's approach rules: the keep-out sphere, the corridor and its hold points."""

import math

import numpy as np

from sim3d.compiled import Array
from sim3d.render.cameras import level_axes
from sim3d.render.snapshot import Figure, Zones

_ANGLES = np.linspace(0, math.tau, 49)
_CIRCLE = np.column_stack([np.zeros_like(_ANGLES), np.cos(_ANGLES), np.sin(_ANGLES)])


def sphere_lines(zones: Zones, target: Figure) -> list[Array]:
    """Three great circles, in the world frame."""
    circles = [zones.keep_out * np.roll(_CIRCLE, axis, axis=1) + target.position for axis in range(3)]
    return circles if zones.keep_out else []


def corridor_lines(zones: Zones, target: Figure) -> list[Array]:
    """Four edges of the cone, and a ring at its end and at each hold, in the world frame."""
    if not zones.corridor_length:
        return []
    angle = math.radians(zones.corridor_deg)
    rim = (math.sin(angle) * _CIRCLE + (math.cos(angle), 0, 0)) @ level_axes(np.array(zones.axis)).T
    rings = [reach * rim for reach in (zones.corridor_length, *zones.holds)]
    edges = [np.array([np.zeros(3), end]) for end in rings[0][6::12]]
    return [target.to_world(line + zones.apex) for line in rings + edges]
