"""Friendly views of one thruster, its auxiliary and a tank."""

from typing import TYPE_CHECKING, Any

import numpy as np

from sim3d.compiled import Array
from sim3d.controllers.array.kernels import fill_tank, request_fire
from sim3d.errors import UnknownNameError, number
from sim3d.model.spec import TankSpec, ThrusterSpec
from sim3d.propulsion.rows import AUXILIARY_MODES, FAULTS

if TYPE_CHECKING:
    from sim3d.controllers.array.thruster_array import ThrusterArray


class _Damageable:
    """Something with a health, kept in one field of a thruster's row."""

    _health_field: str

    def __init__(self, array: "ThrusterArray", spec: ThrusterSpec) -> None:
        self._array, self.spec = array, spec

    def _get(self, field: str) -> Any:
        return self._array.hardware[field][self._array.index(self.spec.name)]

    def _set(self, field: str, value: float) -> None:
        self._array.hardware[field][self._array.index(self.spec.name)] = value
        self._array.refresh()

    @property
    def health(self) -> float:
        """From 0 to 1. Thrust falls twice as fast, and is gone at 0.5."""
        return float(self._get(self._health_field))

    @health.setter
    def health(self, health: float) -> None:
        self._set(self._health_field, number("health", health, 0, 1))

    def damage(self, amount: float) -> None:
        """Lose `amount` of health, divided by the ship's resilience."""
        self.health = max(0.0, self.health - number("damage", amount, 0) / self._array.technology.resilience)

    def repair(self) -> None:
        """Restore full health."""
        self.health = 1.0


class Auxiliary(_Damageable):
    """A small thruster beside a primary. It fires on the primary's commands and needs no grid power."""

    _health_field = "auxiliary_health"

    @property
    def mode(self) -> str:
        """`off`, `backup` (works while the primary is inoperable or unpowered) or `on` (adds to it)."""
        return str(AUXILIARY_MODES[self._get("auxiliary_mode")])

    @mode.setter
    def mode(self, mode: str) -> None:
        if mode not in AUXILIARY_MODES:
            raise UnknownNameError("auxiliary mode", mode, AUXILIARY_MODES)
        self._set("auxiliary_mode", AUXILIARY_MODES.index(mode))


class Thruster(_Damageable):
    """One thruster of an array. `spec` is what it was built as, and `auxiliary` is None if it has none."""

    _health_field = "health"

    def __init__(self, array: "ThrusterArray", spec: ThrusterSpec) -> None:
        super().__init__(array, spec)
        self.auxiliary = Auxiliary(array, spec) if spec.auxiliary else None

    def __repr__(self) -> str:
        return f"Thruster({self.name!r})"

    def _get_firing(self, field: str) -> Any:
        return self._array.firing[field][self._array.index(self.spec.name)]

    @property
    def name(self) -> str:
        return self.spec.name

    @property
    def position(self) -> Array:
        """Meters from the root link's origin, in the body frame."""
        return np.array(self.spec.position)

    @property
    def direction(self) -> Array:
        """Of the force on the ship, in the body frame."""
        return np.array(self.spec.direction)

    @property
    def max_thrust(self) -> float:
        """Newtons, as rated."""
        return self.spec.max_thrust

    @property
    def min_on_time(self) -> float:
        """The shortest pulse that the array accepts, in seconds."""
        return self.spec.min_on_time

    @property
    def available_thrust(self) -> float:
        """Newtons at full throttle now, with its auxiliary."""
        return float(self._get("available"))

    @property
    def thrust(self) -> float:
        """Newtons, as the mean over the last step."""
        return float(self._get_firing("thrust"))

    @property
    def time_left(self) -> float:
        """Seconds until its pulse ends; 0 if it is free."""
        return float(self._get_firing("time_left"))

    @property
    def fire_count(self) -> int:
        """How many pulses it has started."""
        return int(self._get_firing("fire_count"))

    @property
    def fault(self) -> str | None:
        """None, `stuck_off` or `stuck_on`."""
        return FAULTS[int(self._get("fault"))]

    @fault.setter
    def fault(self, fault: str | None) -> None:
        if fault not in FAULTS:
            raise UnknownNameError("fault", fault, map(str, FAULTS))
        self._set("fault", FAULTS.index(fault))

    def fire(self, seconds: float, throttle: float = 1.0) -> None:
        """Fire now, past the array's checks and in place of any pulse. Zero seconds stops it."""
        seconds, throttle = number("seconds", seconds, 0), number("throttle", throttle, 0, 1)
        request_fire(self._array.firing, self._array.index(self.spec.name), seconds, throttle)

    def repair(self) -> None:
        """Restore full health, and clear any fault. Even a ship whose faults are hidden is told of this."""
        super().repair()
        self.fault = None
        if self._array.belief:
            self._array.belief.declare(self._array.index(self.name), stuck=False, gain=1.0)


class Tank:
    """A store of propellant. `spec.propellant` is what it holds when full."""

    def __init__(self, array: "ThrusterArray", spec: TankSpec, index: int) -> None:
        self._array, self._index = array, index
        self.spec, self.name = spec, spec.name

    def __repr__(self) -> str:
        return f"Tank({self.name!r})"

    @property
    def propellant(self) -> float:
        """Kilograms left. Setting it drains or refills the tank, and the ship's mass follows."""
        return float(self._array.states["propellant"][0, self._index])

    @propellant.setter
    def propellant(self, mass: float) -> None:
        change = number("propellant", mass, 0, self.spec.propellant) - self.propellant
        fill_tank(self._array.states, self._array.body, self._index, change)
        self._array.propellant_loaded += change
        if self._array.after_mass_change:
            self._array.after_mass_change()
        self._array.refresh()
