"""A named group of nozzles at one place on the hull."""

import statistics
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from sim3d.compiled import Array, Rows, kernel
from sim3d.controllers.allocation.authority import BEYOND_REACH
from sim3d.controllers.allocation.basis import NOTHING, Basis, fill, new_blocks
from sim3d.controllers.allocation.simplex import solve
from sim3d.controllers.array.thruster import Thruster
from sim3d.errors import InputError, Named, number, unit_vector
from sim3d.spatial import Vec, dot, scale, vec

EXHAUSTS: Named[Vec] = Named(
    "exhaust",
    {
        "forward": (1.0, 0.0, 0.0),
        "aft": (-1.0, 0.0, 0.0),
        "port": (0.0, 1.0, 0.0),
        "starboard": (0.0, -1.0, 0.0),
        "up": (0.0, 0.0, 1.0),
        "down": (0.0, 0.0, -1.0),
    },
)
_ALIGNED = 1.0 - 1e-6
"""The cosine within which a nozzle counts as pointing a given way: 0.08 degrees."""


class Pod:
    """Iterates over its thrusters. Damage and repair reach all of them, but not their auxiliaries."""

    def __init__(self, name: str, thrusters: Sequence[Thruster]) -> None:
        self.name, self.thrusters = name, tuple(thrusters)

    def __repr__(self) -> str:
        return f"Pod({self.name!r})"

    def __iter__(self) -> Iterator[Thruster]:
        return iter(self.thrusters)

    def __len__(self) -> int:
        return len(self.thrusters)

    @property
    def health(self) -> float:
        """The mean over its primaries. Setting it sets them all."""
        return statistics.mean(thruster.health for thruster in self)

    @health.setter
    def health(self, health: float) -> None:
        for thruster in self:
            thruster.health = health

    def damage(self, amount: float) -> None:
        """Take `amount` of health, divided by the ship's resilience, from each primary."""
        for thruster in self:
            thruster.damage(amount)

    def repair(self) -> None:
        """Restore each primary to full health, and clear its fault."""
        for thruster in self:
            thruster.repair()

    def nozzles(self, exhaust: str | ArrayLike) -> list[Thruster]:
        """Its thrusters that exhaust straight along this word or body-frame vector."""
        push = _push_for(exhaust)
        return [thruster for thruster in self._steering() if dot(push, thruster.spec.direction) > _ALIGNED]

    def fire(self, exhaust: str | ArrayLike, seconds: float, throttle: float = 1.0) -> None:
        """Exhaust along a word such as `"up"`, or along a body-frame vector by mixing nozzles.

        `throttle` is a share of the most that the pod can give that way.
        """
        seconds, throttle = number("seconds", seconds, 0), number("throttle", throttle, 0, 1)
        push, straight = _push_for(exhaust), self.nozzles(exhaust)
        nozzles = straight or self._steering()
        mix = (
            np.ones(len(nozzles)) if straight else _mix(nozzles, [n.available_thrust for n in nozzles], push)
        )
        # Damage leaves a pod silent, as it does a thruster; a way that it was never built for is a mistake.
        if not mix.any() and not _mix(nozzles, [n.max_thrust for n in nozzles], push).any():
            words = ", ".join(word for word in EXHAUSTS if self.nozzles(word)) or "none of the six words"
            raise InputError(f"Pod {self.name!r} cannot exhaust {exhaust!r}. Its nozzles exhaust: {words}")
        for nozzle, share in zip(nozzles, mix, strict=True):
            if share > 0:
                nozzle.fire(seconds, throttle * share)

    def _steering(self) -> list[Thruster]:
        """Main engines fire with a pod only if it has nothing else."""
        return [thruster for thruster in self if thruster.spec.role != "main"] or list(self)


def _push_for(exhaust: str | ArrayLike) -> Vec:
    way = EXHAUSTS[exhaust] if isinstance(exhaust, str) else vec(unit_vector("exhaust", exhaust).tolist())
    return scale(way, -1.0)


def _mix(nozzles: Sequence[Thruster], thrusts: Sequence[float], push: Vec) -> Array:
    """The throttles that give the greatest force along `push`."""
    columns = new_blocks(len(nozzles))
    for row, entries in enumerate(np.transpose([nozzle.spec.direction for nozzle in nozzles])):
        fill(columns["entries"][:, row], entries)
    columns["cost"] = 1.0
    fill(columns["upper"], np.array(thrusts))
    _push_hardest(columns, Basis.rows(1), np.array(push) * BEYOND_REACH)
    values = columns["value"].ravel()[: len(nozzles)]
    return np.asarray(values / np.where(values > 0, thrusts, 1.0))


@kernel
def _push_hardest(columns: Rows, bases: Rows, push: Array) -> None:
    solve(columns, bases[0], NOTHING, (push[0], push[1], push[2], 0.0, 0.0, 0.0, 0.0))
