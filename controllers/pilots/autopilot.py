"""What the pilots share: a compiled law in every period, and a look round from Python now and then."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable

from sim3d.compiled import Rows
from sim3d.controllers.actuation.actuator import Controls
from sim3d.controllers.capability import MASS_CHANGE
from sim3d.controllers.guidance.steering import ARRIVED, FIRE, GENTLE
from sim3d.controllers.protocol import Vessel
from sim3d.errors import InputError
from sim3d.spatial import ZERO

_STEADY_RATE = math.radians(0.05)
_MAX_FAILED_TRIMS = 30


def is_turning(ship: Vessel) -> bool:
    """Whether keeping station on a ship takes thrust."""
    return math.hypot(*ship.angular_velocity.tolist()) > _STEADY_RATE


def idle() -> int:
    """The law that does nothing."""
    return 0


class Autopilot(ABC):
    """A pilot that flies one ship, with all that is docked to it, by a compiled law."""

    done = False
    failure: str | None = None
    _stage = "waiting"
    _share = GENTLE
    _lag = 0.0
    _review_seconds = 2.0

    _ship: Vessel
    _controls: Controls
    _law: Callable[[], int] = staticmethod(idle)
    _stack: Rows | None = None
    _version = _steps_to_review = _steps_in_period = _status = 0
    _mass = 0.0

    @property
    def stage(self) -> str:
        """A few words on what the pilot is doing."""
        return self._stage

    def update(self, ship: Vessel, dt: float) -> None:
        """Command the thrusters for the coming step."""
        self._steps_to_review -= 1
        if ship.stack is not self._stack or ship.thrusters.version != self._version:
            self._take_stock(ship)
        elif self._steps_in_period:
            self._steps_in_period -= 1
            if self._status & FIRE:
                self._controls.fire(self._controls.steps - 1 - self._steps_in_period)
            elif self._controls.fights_a_thruster:
                self._controls.array.steer(ZERO, ZERO)
            return
        elif self._steps_to_review <= 0:
            self._look_round()
        controls = self._controls
        self._status = self._law()
        self._steps_in_period = controls.steps - 1
        if self._status & ARRIVED:
            self._arrive()
        if self._status & FIRE:
            if not controls.fire(0):
                self._trim_failed()
        elif controls.fights_a_thruster:
            controls.array.steer(ZERO, ZERO)

    def _take_stock(self, ship: Vessel) -> None:
        """Start, or adapt to a change in the ship's thrust or mass."""
        first = self._stack is None
        if first:
            self._ship = ship
            self._controls = Controls(ship.thrusters, self._share, self._lag)
            self._start()
        elif ship is not self._ship:
            raise InputError(f"This pilot flies {self._ship.name!r}. Make another for {ship.name!r}")
        self._stack, self._version = ship.stack, ship.thrusters.version
        self._masses = ship.stack["mass"]
        self._mass = self._masses.item()
        self._adapt()
        self._look_round()

    def _look_round(self) -> None:
        if abs(self._masses.item() - self._mass) > MASS_CHANGE * self._mass:
            self._take_stock(self._ship)
        else:
            self._steps_to_review = math.ceil(self._review_seconds / self._controls.array.dt)
            self._review()
            self._controls.at_rest = self.done and self._is_steady()

    def _trim_failed(self) -> None:
        if self._controls.failed_trims <= _MAX_FAILED_TRIMS:
            self._version = -1
        elif self.failure is None:
            self._fail("the thrusters' shortest pulses are too coarse for the others to cancel")

    def _fail(self, reason: str) -> None:
        self.done, self.failure, self._stage = True, reason, "failed"

    def _arrive(self) -> None:
        """The law has reached its goal."""
        if not self.done:
            self.done, self._stage = True, "holding"
            if self._controls.helm.jolts:
                self._status = (
                    ARRIVED  # A correction now would shake the ship just as it is said to be still.
                )

    @abstractmethod
    def _is_steady(self) -> bool:
        """Whether the goal can be held with no thrust."""

    @abstractmethod
    def _start(self) -> None:
        """Fix the goal, from the ship as it is at the first step."""

    @abstractmethod
    def _adapt(self) -> None:
        """Survey the controls, and set the law."""

    @abstractmethod
    def _review(self) -> None:
        """Check on the flight."""
