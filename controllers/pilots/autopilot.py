"""What the stock pilots share: a compiled law in every period, and a review from Python now and then."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from sim3d.binding import bound
from sim3d.compiled import Array, Rows
from sim3d.controllers.actuation.actuator import TOO_COARSE, Actuator
from sim3d.controllers.capability import MASS_CHANGE
from sim3d.controllers.guidance.holding import hold_pose
from sim3d.controllers.guidance.limits import ARRIVED, FIRE, GENTLE, LOST
from sim3d.controllers.guidance.pose import fly_to_pose
from sim3d.controllers.pilots.mishaps import MishapWatch
from sim3d.controllers.pilots.sight import Acquisition, Blackout, is_lost, noise_allowance
from sim3d.controllers.planning.hulls import spin_of
from sim3d.controllers.protocol import Vessel
from sim3d.errors import InputError
from sim3d.spatial import ZERO

Law = Callable[[], int]

_MAX_FAILED_PERIODS = 30
"""In a row, before the pilot gives up on compensating its pulses."""
_STALE = -1
"""As the thrusters' version, has the pilot measure them again at the next step."""
_SPARE_SECONDS, _OVERRUN = 900.0, 6.0
"""A job may take these seconds, and this many times what it should."""
_PERIODS_TO_SETTLE = 50
WAITING = "wait for sensors"
_OVERLOAD_SECONDS = 30.0
"""For which a push may be too much for the thrusters."""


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
    deadline = math.inf
    """The world's time by which the pilot will be done. It is set at the first step, and is put back only if
    the ship loses thrust, gains mass, or waits its turn behind another pilot."""
    _stage, _done_stage = "waiting", "holding"
    _thrust_share = GENTLE
    _time_constant = 0.0
    _review_seconds = 2.0
    _boxes: tuple[float | None, float | None] = None, None

    _ship: Vessel
    _law: Law = staticmethod(idle)
    _flight_law: Law = staticmethod(idle)
    _stack: Rows | None = None
    _lost_at = _overloaded_at = math.inf
    _began: float | None = None
    _acquisition: Acquisition | None = None
    """While the pilot waits for its ship's sensors."""
    _blackout: Blackout | None = None
    _other: Vessel | None = None
    """The ship that it flies relative to."""
    _version = _steps_to_review = _steps_in_period = _status = 0

    @property
    def stage(self) -> str:
        """A few words on what the pilot is doing."""
        return self._stage

    def update(self, ship: Vessel, dt: float) -> None:
        """Command the thrusters for the coming step."""
        self._steps_to_review -= 1
        if ship.estimate.stack is not self._stack or ship.thrusters.version != self._version:
            if self._waits_for_sensors(ship):
                return
            self._reconfigure(ship)
        elif self._steps_in_period:
            self._steps_in_period -= 1
            if self._status & FIRE:
                self._actuator.continue_firing(self._actuator.steps - 1 - self._steps_in_period)
            elif self._actuator.any_stuck_on:
                self._actuator.cancel_stuck()
            return
        elif self._steps_to_review <= 0:
            self._begin_review()
        actuator = self._actuator
        self._status = self._law()
        self._steps_in_period = actuator.steps - 1
        if self._status > FIRE:
            self._take_report()
        if self._status & FIRE:
            if not actuator.fire():
                self._compensation_failed()
        elif actuator.any_stuck_on:
            actuator.cancel_stuck()

    def advise(self, ship: Vessel, dt: float) -> Array:
        """`update`, for a flight in which the advice may not be followed. Returns the body-frame force (N)
        and torque (N m) that the pilot asks for."""
        if self._stack is not None:
            self._actuator.forget_disturbance()
        self.update(ship, dt)
        return self._actuator.limit_rows["command"][0].copy() if self._status & FIRE else np.zeros(6)

    def _waits_for_sensors(self, ship: Vessel) -> bool:
        """Coast until what the pilot steers by has been measured. If it never is, fail and go on coasting."""
        if ship.navigation is None and self._acquisition is None:
            return False
        waiting = self._acquisition = self._acquisition or Acquisition(ship.estimate.time)
        missing = waiting.missing(ship, self._other, self._slides())
        if missing is None and not (self.failure and self._began is None):
            self._acquisition = None
            return False
        if missing and waiting.is_overdue(ship):
            Autopilot._fail(self, f"no sensor has measured {missing}")
        if ship.thrusters.estimate.states["any_stuck_on"].item():
            ship.thrusters.steer(ZERO, ZERO)
        return True

    def _slides(self) -> bool:
        return True

    def _allow_for_noise(self) -> None:
        frame = self._estimate.of(self._other or self._ship)
        spread, looseness = frame.spread(self._turning_reach()), 1.0 if self._blackout else self._looseness()
        if self._blackout:
            # With no readings the estimate does not jitter, and the best guess at rest is the one to stop at.
            spread = spread._replace(velocity=0.0, wander=0.0)
        self._actuator.allow_for_noise(*noise_allowance(spread, looseness, self.done))

    def _waits_while_lost(self) -> bool:
        """While it has no readings and too rough an estimate, the ship stops and coasts. In time it fails."""
        frame = self._estimate.of(self._other or self._ship)
        if not (self._slides() and is_lost(self._estimate, frame)):
            if self._blackout:
                self._blackout = None
                self._reconfigure_soon()
            return False
        blackout = self._blackout = self._blackout or Blackout(self._estimate, frame)
        if self.failure is None and (reason := blackout.why_given_up(frame)):
            self._fail(reason)
        self._law = self._bind(fly_to_pose, blackout.goals, blackout.reference)
        return True

    def _turning_reach(self) -> float:
        """Meters out to which the law flies in the other ship's turning frame."""
        return 0.0

    def _looseness(self) -> float:
        return 1.0

    def _take_report(self) -> None:
        if self._blackout:
            self._blackout.goals["slides"] = False
        elif self._status & LOST:
            self._law, self._lost_at = self._flight_law, self._estimate.time
        elif self.done or not self._notice_mishap():
            self._arrive()

    def _reconfigure(self, ship: Vessel) -> None:
        """Start, or adapt to a change in the ship's thrust or mass."""
        if self._stack is None:
            self._ship, self._estimate = ship, ship.estimate
            self._actuator = Actuator(ship.thrusters, self._thrust_share, self._time_constant)
            self._actuator.boxes = self._boxes
            self._start()
        elif ship is not self._ship:
            raise InputError(f"This pilot flies {self._ship.name!r}. Make another for {ship.name!r}")
        self._estimate = ship.estimate
        self._stack, self._version = ship.estimate.stack, ship.thrusters.version
        self._mass: float = self._stack["mass"].item()
        if self._began is None:
            self._began, self._mishaps, self.deadline = self._estimate.time, MishapWatch(self._estimate), 0.0
            self._lost_at, self._job_size = math.inf, (*self._trip(), spin_of(self._stack))
        self._adapt()
        if not self.done:
            self.deadline = max(self.deadline, self._began + _SPARE_SECONDS + _OVERRUN * self._time_needed())
        self._begin_review()

    def _reconfigure_soon(self) -> None:
        self._version = _STALE

    def _time_needed(self) -> float:
        """Roughly, for the job as it was at the start, with the thrusters as they are now (s)."""
        distance, speed, top_speed, spin = self._job_size
        actuator, inertia = self._actuator, self._estimate.stack["inertia"][0]
        torques = np.where(actuator.authority[:, 3:] > 0.0, actuator.authority[:, 3:], math.inf)
        per_turning = float((inertia.diagonal() / torques).max()) / self._thrust_share
        per_sliding = 1.0 / (self._thrust_share * self._acceleration_to_plan_on() or math.inf)
        distance += 0.5 * speed * speed * per_sliding
        sliding = (
            speed * per_sliding + 2.0 * math.sqrt(distance * per_sliding) + distance / (top_speed or math.inf)
        )
        turning = spin * per_turning + 2.0 * math.sqrt(math.pi * per_turning)
        return sliding + turning + _PERIODS_TO_SETTLE * actuator.steps * actuator.array.dt

    def _acceleration_to_plan_on(self) -> float:
        return self._actuator.least_acceleration()

    def _begin_review(self) -> None:
        has_learned = self._actuator.calibration and self._actuator.calibration.update()
        if has_learned or abs(self._estimate.stack["mass"].item() - self._mass) > MASS_CHANGE * self._mass:
            self._reconfigure(self._ship)
            return
        self._steps_to_review = math.ceil(self._review_seconds / self._actuator.array.dt)
        self._notice_mishap()
        ahead = self._review_seconds + self._actuator.steps * self._actuator.array.dt
        now = self._estimate.time
        if not self.done and now + 2.0 * ahead > self.deadline:
            self._fail(self._why_late())
        if self.failure is None:
            self._watch_control(now)
        is_on_sensors = self._ship.navigation is not None
        if not ((is_on_sensors or self._blackout) and self._waits_while_lost()):
            self._review()
        if is_on_sensors:
            self._allow_for_noise()

    def _watch_control(self, now: float) -> None:
        """Fail, even once done, if the ship is overpowered or cannot get back to its goal."""
        reason = self._actuator.overload() if self._status & FIRE else None
        self._overloaded_at = min(self._overloaded_at, now) if reason else math.inf
        if reason and now > self._overloaded_at + _OVERLOAD_SECONDS:
            self._fail(reason)
        elif (
            now > self._lost_at + _SPARE_SECONDS
            and now > self._lost_at + _SPARE_SECONDS + _OVERRUN * self._time_needed()
        ):
            self._fail("the ship was knocked off its goal, and could not get back")

    def _notice_mishap(self) -> bool:
        """Fail if the ship has collided, or a latch has broken, and return whether so."""
        reason = self._mishaps.news()
        if reason and self.failure is None:
            self._after_mishap(reason)
        return reason is not None

    def _after_mishap(self, reason: str) -> None:
        self._fail(reason)

    def _why_late(self) -> str:
        assert self._began is not None
        return f"the ship could not settle on its goal within {self.deadline - self._began:.0f} s"

    def _bind(self, law: Callable[..., int], plan: Rows, reference: Rows, *more: Rows) -> Law:
        """A law's kernel, ready to fly this ship by `plan` in the frame of the body `reference`."""
        return bound(law, self._actuator.limit_rows, plan, self._estimate.stack, reference, *more)

    def _fly_by(self, law: Law) -> None:
        self._law = self._flight_law = law
        self._actuator.forget_disturbance()

    def _hold(self, goals: Rows, reference: Rows) -> None:
        """Keep the pose that has been reached. If the ship is knocked off it, the last law flies it back."""
        if self._actuator.can_hold:
            self._actuator.limit_rows["settling"] = True
            self._law = self._bind(hold_pose, goals, reference)

    def _compensation_failed(self) -> None:
        if self._actuator.failures <= _MAX_FAILED_PERIODS:
            self._reconfigure_soon()
        elif self.failure is None:
            self._fail(TOO_COARSE)

    def _fail(self, reason: str) -> None:
        """The first cause stands."""
        self.done, self.failure, self._stage = True, self.failure or reason, "failed"

    def _arrive(self) -> None:
        """The law has reached its goal."""
        self._lost_at = math.inf
        if not self.done:
            self.done, self._stage = True, self._done_stage
            # A correction now would shake the ship just as it is said to be still.
            if self._actuator.limits.two_bursts:
                self._status = ARRIVED

    @abstractmethod
    def _start(self) -> None:
        """Fix the goal, from the ship as it is at the first step."""

    @abstractmethod
    def _trip(self) -> tuple[float, float, float]:
        """The distance to go (m), the speed to shed and the top speed (m/s)."""

    @abstractmethod
    def _adapt(self) -> None:
        """Measure the control limits, and set the law."""

    @abstractmethod
    def _review(self) -> None:
        """Check on the flight."""
