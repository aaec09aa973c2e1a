"""How much a ship can still change its velocity."""

import math

from sim3d.controllers.navigation.estimate import Estimate

_STANDARD_GRAVITY = 9.80665


class DeltaV:
    """By the rocket equation, for the maneuvering thrusters. Infinite if any of those burns no propellant."""

    def __init__(self, own: Estimate) -> None:
        array, self._own = own.ship.thrusters, own
        specs = [thruster.spec for thruster in array if thruster.spec.role != "main"]
        self._tanks = [
            tank for tank in array.tanks.values() if any(spec.tank in (None, tank.name) for spec in specs)
        ]
        impulses = [spec.specific_impulse for spec in specs if spec.specific_impulse]
        self._exhaust_speed = (
            _STANDARD_GRAVITY * min(impulses) if self._tanks and 0 < len(impulses) == len(specs) else None
        )

    def left(self) -> float:
        """m/s."""
        if self._exhaust_speed is None:
            return math.inf
        share = sum(tank.propellant for tank in self._tanks) / self._own.stack["mass"].item()
        return -self._exhaust_speed * math.log1p(-share)

    def lack(self, needed: float) -> str | None:
        """Say so, if less than this many m/s are left."""
        left = self.left()
        return (
            f"it takes about {needed:.3g} m/s, and the propellant is good for {left:.3g}"
            if left < needed
            else None
        )
