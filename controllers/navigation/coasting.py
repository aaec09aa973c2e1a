"""How one ship will move about another, or about the world's origin, with no thrust but planned kicks."""

import copy
from typing import TYPE_CHECKING

import numpy as np

from sim3d.compiled import Array, Rows
from sim3d.dynamics.coast import coast, least_distance, references_after
from sim3d.dynamics.coast import nearest_on_segment as nearest_on_segment

if TYPE_CHECKING:
    from sim3d.controllers.protocol import Vessel
    from sim3d.dynamics.local_frame import LocalFrame

_NUDGES = np.repeat([1.0, 1e-3], 3)
"""m and m/s, by which a state is changed to find its effect."""


class Coasting:
    """Made for one moment, from which all times count. A state is the ship's position and velocity less the
    target's, as six numbers in the world frame."""

    def __init__(
        self, frame: "LocalFrame | None", own: tuple["Vessel", Rows], target: tuple["Vessel", Rows] | None
    ) -> None:
        """`own` and `target` are each a ship and the world-frame row of its stack."""
        self.frame = frame
        self._references = None if frame is None else frame.rows.copy()
        self._states, areas = np.zeros((2, 6)), [0.0, 0.0]
        for k, (ship, stack) in enumerate((own, target) if target else (own,)):
            self._states[k, :3], self._states[k, 3:] = stack["position"][0], stack["velocity"][0]
            if frame and frame.orbit.drag:
                areas[k] = (
                    sum(each.effective_drag_area for each in (ship, *ship.docked_ships))
                    / stack["mass"].item()
                )
        self.areas = areas[0], areas[1]
        self.state: Array = self._states[0] - self._states[1]

    def path(self, times: Array, kicks: Array | None = None, state: Array | None = None) -> Array:
        """The states (n x 6) just after each of `kicks` (n x 3, m/s), from the present state or another."""
        start = self._states[0] if state is None else self._states[1] + state
        target = coast(self._references, self._states[1], self.areas[1], times)
        return coast(self._references, start, self.areas[0], times, kicks) - target

    def transitions(self, times: Array) -> Array:
        """The matrices (n x 6 x 6) that carry a small state from now to each time, along the target's
        path."""
        start, area = self._states[1], self.areas[1]
        paths = np.array([coast(self._references, start + nudge, area, times) for nudge in np.diag(_NUDGES)])
        paths -= coast(self._references, start, area, times)
        return np.ascontiguousarray(paths.transpose(1, 2, 0) / _NUDGES)

    def miss(self, seconds: float, state: Array | None = None) -> float:
        """The least distance between the two centers (m) in `seconds` of drift."""
        states = self._states if state is None else np.array([self._states[1] + state, self._states[1]])
        return least_distance(self._references, states, self.areas, seconds)

    def later(self, seconds: float, state: Array) -> "Coasting":
        """The same two ships at a later time, when the state is this."""
        later = copy.copy(self)
        target = coast(self._references, self._states[1], self.areas[1], np.array([seconds]))[0]
        later._states, later.state = np.array([target + state, target]), state
        if self._references is not None:
            later._references = references_after(self._references, seconds)
        return later
