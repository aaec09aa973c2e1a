"""Linear bounds on a transfer's kicks that keep it to the rules, and clear of other ships.

The rules are not convex. So wherever a solution comes near to breaking one, it gains a plane that touches the
rule's boundary there, and the program is solved again.
"""

import math
from typing import NamedTuple

import numpy as np

from sim3d.compiled import Array
from sim3d.controllers.navigation.coasting import Coasting
from sim3d.controllers.planning.bystanders import PLANNED_ROOM, Bystanders
from sim3d.controllers.planning.sides import Side
from sim3d.controllers.rules import Zones

_MARGIN, _DRIFT_MARGIN, _KEPT = 1.08, 1.25, 1.02
"""Multiples of the sphere's radius: what a bound asks of the path and of a drift, and what is enough."""
_SPEED_SHARE, _SPEED_KEPT = 0.9, 0.97
_DRIFT_ERROR, _ERROR_ROOM = 2e-3, 0.9
"""The margin of a drift grows at this speed (m/s), for errors in the burns, up to this share of the room."""
_DRIFT_SAMPLES = 1500
_CUTS = 0.0, 0.25, 0.5, 0.75
"""Shares of a burn that are left out, to try it cut short."""
_DEEP, _AT_ENDS = 0.9, 0.999
"""Shares of a radius: within which a path is pushed aside and not outward; and slack for rounding."""
_STILL = np.zeros(3)


class Limits(NamedTuple):
    """What a transfer must keep to. `horizon` is that of passive safety (s), or 0."""

    zones: Zones
    keeps_out: bool
    horizon: float


def effect_of_kicks(transition: Array, backward: Array, count: int) -> Array:
    """On a later state (6 x 3n), when only the first `count` are given. `backward` (n x 6 x 3) takes each
    kick to the change in the present state that would do the same."""
    effect = (transition @ backward).transpose(1, 0, 2)
    effect[:, count:] = 0.0
    return np.array(effect.reshape(6, -1))


class Bounds:
    """Each of `rows` is a row and a floor: row . kicks >= floor. `times` are the kicks' and then the
    arrival's.

    With `sides`, drifts are kept to those, which is a convex demand that covers the path too.
    Without, each is bent round the sphere where it comes nearest, which is sound only for straight lines.
    """

    def __init__(
        self,
        coasting: Coasting,
        limits: Limits | None,
        others: Bystanders,
        goal: Array,
        times: Array,
        backward: Array,
        sides: list[Side],
    ) -> None:
        self._coasting, self._limits, self._backward, self._sides = coasting, limits, backward, sides
        self._ends = np.array([coasting.state[:3], goal])
        self._room = float(np.linalg.norm(self._ends, axis=1).min())
        horizon = limits.horizon if limits else 0.0
        later = np.linspace(0.0, horizon, _DRIFT_SAMPLES if horizon else 1)[1:]
        self._times = np.append(times, times[-1] + later)
        self._transitions = coasting.transitions(self._times)
        self._others = list(
            zip(others.ships, others.paths(times), (PLANNED_ROOM * others.radii).tolist(), strict=True)
        )
        self.rows: dict[tuple[str, int, int], tuple[Array, float]] = {}

    def tighten(self, kicks: Array) -> str | None:
        """Add the bounds that this solution calls for. Returns what is wrong with it, if anything."""
        self._kicks, limits = kicks, self._limits
        given = np.zeros((len(self._times), 3))
        given[: len(kicks)] = kicks
        states = self._coasting.path(self._times, given)
        path, broken = states[: len(kicks) + 1], []
        for ship, centers, room in self._others:
            if self._bound_path(ship.name, path, centers, room):
                broken.append(f"{ship.name!r} is in the way")
        if limits:
            origin = np.zeros((len(path), 3))
            rules = {
                "keep_out": limits.keeps_out
                and len(self._sides) < 2
                and self._bound_path("keep_out", path, origin, limits.zones.clear_radius),
                "speed_limit": self._bound_speed(path, limits.zones),
                "passive_safety": limits.horizon and self._bound_drifts(states, limits),
            }
            broken += [f"no way was found that keeps the rule {rule}" for rule in rules if rules[rule]]
        return broken[0] if broken else None

    def _bound(self, rule: str, kick: int, time: int, way: Array, value: float, floor: float) -> None:
        """Keep `way` times the state at a time above `floor`, were `kick` the last. It is now `value`."""
        row = way @ effect_of_kicks(self._transitions[time], self._backward, kick + 1)
        self.rows[rule, kick, time] = row, float(floor - value + row @ self._kicks.ravel())

    def _bound_path(self, name: str, states: Array, centers: Array, least: float) -> bool:
        """Keep the path `least` meters from a center that moves along `centers` (n x 3), or as far as its
        ends."""
        apart = states[:, :3] - centers
        ends = self._ends - centers[[0, -1]]
        room = float(np.linalg.norm(ends, axis=1).min())
        radius, moves = min(_MARGIN * least, room), np.diff(apart, axis=0)
        shares = (-(apart[:-1] * moves).sum(axis=1) / ((moves * moves).sum(axis=1) + 1e-300)).clip(0.0, 1.0)
        nearest = apart[:-1] + shares[:, None] * moves
        distances = np.linalg.norm(nearest, axis=1)
        aside = _way_round(np.append(nearest[distances.argmin()], moves[distances.argmin()]))
        for k in np.flatnonzero(distances < 2.0 * radius).tolist():
            way = nearest[k] + aside * math.sqrt(max(0.0, (_DEEP * radius) ** 2 - distances[k] ** 2))
            way /= math.hypot(*way)
            # The point is on the straight line that follows this kick.
            both = np.append(way, way * shares[k] * (self._times[k + 1] - self._times[k]))
            self._bound(name, k, k, both, way @ nearest[k], _AT_ENDS * radius)
        return bool(distances.min() < min(_KEPT * least, _AT_ENDS**2 * room))

    def _bound_speed(self, states: Array, zones: Zones) -> bool:
        is_broken = False
        distances = np.linalg.norm(states[:, :3], axis=1)
        for k in range(len(states) - 1):
            # The speed after a kick lasts until the next, and the limit falls as the ship nears.
            nearest, way = distances[k : k + 2].min(), states[k, :3] / distances[k]
            allowed, closing = zones.speed_at(nearest), -way @ states[k, 3:]
            if allowed < math.inf:
                is_broken |= closing > _SPEED_KEPT * allowed
                slope = _SPEED_SHARE * (allowed - zones.speed_at(nearest - 1.0))
                both = np.append(slope * way, way)
                self._bound(
                    "speed_limit", k, k, both, both @ states[k], slope * distances[k] - _SPEED_SHARE * allowed
                )
        return is_broken

    def _bound_drifts(self, states: Array, limits: Limits) -> bool:
        zones, horizon, kicks = limits.zones, limits.horizon, self._kicks
        kept = min(_KEPT * zones.clear_radius, _AT_ENDS * self._room)
        radius, least = min(_DRIFT_MARGIN * zones.clear_radius, _AT_ENDS * self._room), math.inf
        changes = np.einsum("kij,kj->ki", self._backward, kicks).cumsum(axis=0)
        given = changes[np.minimum(np.arange(len(states)), len(kicks) - 1)]
        steered = self._times[: len(kicks) - 1]  # The drift after the last kick is that of the goal.
        for number, side in enumerate(self._sides or [None]):
            normals = side and side.normals(self._times)
            # Errors in the burns grow along the orbit, where a helix keeps no distance.
            error_rate = 0.0 if side and side.rate else _DRIFT_ERROR
            for k in side.kicks(steered) if side else range(len(steered)):
                drift = states[k:] + np.einsum("tij,tj->ti", self._transitions[k:], changes[k] - given[k:])
                places, ages = drift[:, :3], self._times[k:] - self._times[k]
                errors = np.minimum(error_rate * ages, _ERROR_ROOM * (self._room - radius))
                clear = (
                    np.linalg.norm(places, axis=1) if normals is None else (places * normals[k:]).sum(axis=1)
                )
                j = int((clear - errors).argmin())
                least = min(least, clear[j] - errors[j])
                if clear[j] - errors[j] < radius and (j or k):
                    way = _way_round(drift[j]) if normals is None else normals[k + j]
                    floor = radius + errors[j]
                    self._bound(f"side {number}", k, k + j, np.append(way, _STILL), way @ places[j], floor)
        burns = np.flatnonzero(kicks.any(axis=1)).tolist()
        cuts = ((k, states[k] - share * np.append(_STILL, kicks[k])) for k in burns for share in _CUTS)
        misses = (self._coasting.later(self._times[k], state).miss(horizon) for k, state in cuts)
        return least < max(kept, _ERROR_ROOM * radius) or any(miss < kept for miss in misses)


def _way_round(state: Array) -> Array:
    """The side on which a ship in this state passes the origin, as a unit vector."""
    heading = state[3:] / (math.hypot(*state[3:]) + 1e-30)
    # One that heads straight for it goes below, or aside.
    place = state[:3] + 1e-3 * np.array([0.1, 0.3, -1.0])
    aside = place - heading * (place @ heading)
    return np.array(aside / math.hypot(*aside))
