"""What the stock pilots share: a compiled law in every period, and a review from Python now and then."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable

from sim3d.binding import bound
from sim3d.compiled import Rows
from sim3d.controllers.actuation.actuator import Actuator
from sim3d.controllers.capability import MASS_CHANGE
from sim3d.controllers.guidance.limits import ARRIVED, FIRE, GENTLE
from sim3d.controllers.protocol import Vessel
from sim3d.errors import InputError
from sim3d.spatial import ZERO

_MAX_FAILED_PERIODS = 30
"""In a row, before the pilot gives up on compensating its pulses."""
_STALE = -1
"""As the thrusters' version, has the pilot measure them again at the next step."""


def idle() -> int:
    """The law that does nothing."""
    return 0


class Autopilot(ABC):
    """A pilot that flies one ship, with all that is docked to it, on the ship's estimate.

    A subclass fixes its goal in `_start`, chooses a law in `_adapt`, and changes state in `_review` (every
    few seconds) and `_arrive` (when the law reports its goal reached).
    """

    done = False
    failure: str | None = None
    _stage, _done_stage = "waiting", "holding"
    _thrust_share = GENTLE
    _time_constant = 0.0
    _review_seconds = 2.0

    _ship: Vessel
    _law: Callable[[], int] = staticmethod(idle)
    _stack: Rows | None = None
    _version = _steps_to_review = _steps_in_period = _status = 0

    @property
    def stage(self) -> str:
        """A few words on what the pilot is doing."""
        return self._stage

    def update(self, ship: Vessel, dt: float) -> None:
        """Command the thrusters for the coming step."""
        self._steps_to_review -= 1
        if ship.estimate.stack is not self._stack or ship.thrusters.version != self._version:
            self._reconfigure(ship)
        elif self._steps_in_period:
            self._steps_in_period -= 1
            if self._status & FIRE:
                self._actuator.fire(self._actuator.steps - 1 - self._steps_in_period)
            elif self._actuator.any_stuck_on:
                ship.thrusters.steer(ZERO, ZERO)
            return
        elif self._steps_to_review <= 0:
            self._begin_review()
        actuator = self._actuator
        self._status = self._law()
        self._steps_in_period = actuator.steps - 1
        if self._status & ARRIVED:
            self._arrive()
        if self._status & FIRE:
            if not actuator.fire(0):
                self._compensation_failed()
        elif actuator.any_stuck_on:
            ship.thrusters.steer(ZERO, ZERO)

    def _reconfigure(self, ship: Vessel) -> None:
        """Start, or adapt to a change in the ship's thrust or mass."""
        if self._stack is None:
            self._ship, self._estimate = ship, ship.estimate
            self._actuator = Actuator(ship.thrusters, self._thrust_share, self._time_constant)
            self._start()
        elif ship is not self._ship:
            raise InputError(f"This pilot flies {self._ship.name!r}. Make another for {ship.name!r}")
        self._stack, self._version = ship.estimate.stack, ship.thrusters.version
        self._mass: float = self._stack["mass"].item()
        self._adapt()
        self._begin_review()

    def _reconfigure_soon(self) -> None:
        self._version = _STALE

    def _begin_review(self) -> None:
        if abs(self._estimate.stack["mass"].item() - self._mass) > MASS_CHANGE * self._mass:
            self._reconfigure(self._ship)
        else:
            self._steps_to_review = math.ceil(self._review_seconds / self._actuator.array.dt)
            self._review()
            self._actuator.at_rest = self.done and self._is_steady()

    def _bind(self, law: Callable[..., int], plan: Rows, reference: Rows, *more: Rows) -> Callable[[], int]:
        """A law's kernel, ready to fly this ship by `plan` in the frame of the body `reference`."""
        return bound(law, self._actuator.limit_rows, plan, self._estimate.stack, reference, *more)

    def _compensation_failed(self) -> None:
        if self._actuator.failures <= _MAX_FAILED_PERIODS:
            self._reconfigure_soon()
        elif self.failure is None:
            self._fail("the thrusters' shortest pulses are too coarse for the others to cancel")

    def _fail(self, reason: str) -> None:
        self.done, self.failure, self._stage = True, reason, "failed"

    def _arrive(self) -> None:
        """The law has reached its goal."""
        if not self.done:
            self.done, self._stage = True, self._done_stage
            # A correction now would shake the ship just as it is said to be still.
            if self._actuator.limits.two_bursts:
                self._status = ARRIVED

    @abstractmethod
    def _is_steady(self) -> bool:
        """Whether the goal can be held with no thrust."""

    @abstractmethod
    def _start(self) -> None:
        """Fix the goal, from the ship as it is at the first step."""

    @abstractmethod
    def _adapt(self) -> None:
        """Measure the control limits, and set the law."""

    @abstractmethod
    def _review(self) -> None:
        """Check on the flight."""
