"""What a ship on sensors believes of its thrusters, kept apart from their true state."""

import math
from typing import TYPE_CHECKING

import numpy as np

from sim3d.binding import bound
from sim3d.compiled import Array, Rows, kernel
from sim3d.controllers.navigation.evidence import NOBODY
from sim3d.controllers.navigation.investigation import DEAD_BELOW, Detector, abandon, set_state
from sim3d.controllers.navigation.model import STUCK_ON, BodyEstimate, refresh, wrenches
from sim3d.controllers.navigation.monitor import (
    CENTER,
    GAINS,
    NO_TEST,
    Monitor,
    Watch,
    Watched,
    note_commands,
)
from sim3d.errors import InputError
from sim3d.sensors.building import NOMINAL_STEP, deviation_of
from sim3d.sensors.settings import Navigation

if TYPE_CHECKING:
    from sim3d.controllers.array.thruster_array import ThrusterArray

MAX_WATCHED = 512
"""Thrusters. Learning their gains takes time in proportion to the square of their number."""
_LEAST_SCATTER, _LEAST_MISALIGNMENT, _LEAST_CENTER_ERROR = 0.02, math.radians(0.3), 2e-3
"""What is assumed of a model that states less; the last is a share of the longest arm."""
_LEAST_LOSS, _SCATTERS_IN_LOSS = 0.2, 5.0
"""A fault is a loss of at least this share of the thrust, and of this many deviations of its scatter."""


@kernel
def _before_burn(watch: Watch, firing: Rows, states: Rows, dt: float) -> None:
    for tank in range(states[0].tank_count):
        watch.supplies[0].propellant[tank] = states[0].propellant[tank]
    note_commands(watch, firing, dt)


@kernel
def _refresh(units: Rows, states: Rows) -> None:
    refresh(units, states[0])


class ThrusterBelief:
    """Gives an array its `estimate`. The ship is told of its layout, power, tanks and auxiliaries' modes."""

    watch: Watch

    def __init__(self, array: "ThrusterArray", navigation: Navigation, center_error: Array) -> None:
        self._array, self._navigation = array, navigation
        self.hidden = not navigation.knows_faults
        self.detectors, self._monitors = Detector.rows(1), Monitor.rows(1)
        self.detectors["named"] = self.detectors["subject"] = self.detectors["suspect"] = NOBODY
        monitor: Monitor = self._monitors[0]
        monitor.enabled, monitor.steps_in_frame = self.hidden, max(1, round(NOMINAL_STEP / array.dt))
        monitor.center_error[:] = center_error
        monitor.load_variance[:3] = deviation_of(navigation.accelerometer.bias) ** 2
        self._names: list[str] = []
        self.states = array.states.copy() if self.hidden else array.states
        self.check_count(len(array))

    def check_count(self, count: int) -> None:
        if self.hidden and count > MAX_WATCHED:
            raise InputError(f"With knows_faults=False a ship can have {MAX_WATCHED} thrusters, not {count}")

    def install(self) -> tuple[Rows, Rows]:
        """Take up the array's present layout, keeping what is known of each thruster. Returns the believed
        rows of the thrusters and of their supplies."""
        array = self._array
        names = [thruster.name for thruster in array]
        thrusters, covariance = self._fresh_rows()
        if self._names:
            old = {name: i for i, name in enumerate(self._names)}
            new = [i for i, name in enumerate(names) if name in old]
            kept = [old[names[i]] for i in new]
            thrusters[new] = self.watch.thrusters[kept]
            new_states, kept_states = ([*range(GAINS), *(GAINS + i for i in each)] for each in (new, kept))
            if self.hidden:
                covariance[np.ix_(new_states, new_states)] = self.watch.covariance[
                    np.ix_(kept_states, kept_states)
                ]
        self._names, body = names, BodyEstimate.rows(1)
        body[:] = array.body
        work = np.zeros((3, len(covariance)))
        rows = array.hardware.copy(), array.firing.copy(), array.states.copy(), body
        self.watch = Watch(self._monitors, thrusters, *rows, covariance, work)
        abandon(self.detectors[0], self.watch)
        self.units = array.hardware.copy() if self.hidden else array.hardware
        self._note_commands = bound(_before_burn, self.watch, array.firing, array.states, array.dt)
        self.update(always=True)
        return self.units, self.states

    def _fresh_rows(self) -> tuple[Rows, Array]:
        array, monitor = self._array, self._monitors[0]
        specs = [thruster.spec for thruster in array]
        scatters = np.array([max(spec.thrust_scatter, _LEAST_SCATTER) for spec in specs])
        thrusters = Watched.rows(len(specs))
        thrusters["gain"] = thrusters["settled"] = thrusters["reported"] = thrusters["published"] = 1.0
        thrusters["test"] = NO_TEST
        thrusters["least_loss"] = np.clip(_SCATTERS_IN_LOSS * scatters, _LEAST_LOSS, 1.0 - DEAD_BELOW)
        arms = np.linalg.norm(array.hardware["position"] - array.body["center"], axis=1)
        monitor.longest_arm, monitor.weakest = (
            arms.max(initial=1e-3),
            min((s.max_thrust for s in specs), default=1.0),
        )
        monitor.misalignment = max(
            _LEAST_MISALIGNMENT, *(math.radians(s.alignment_scatter_deg) for s in specs), 0.0
        )
        center = max(
            deviation_of(self._navigation.center_of_mass_error), _LEAST_CENTER_ERROR * monitor.longest_arm
        )
        deviations = np.concatenate([np.full(GAINS - CENTER, center), scatters if self.hidden else []])
        return thrusters, np.diag(deviations**2)

    def burn(self) -> None:
        """The array's step."""
        self._note_commands()
        self._array.burn_hardware()

    def update(self, always: bool = False) -> None:
        """Take up a change in what the ship is told or has learned. A hidden one leaves no trace."""
        array, nominal, supplies = self._array, self.watch.nominal, self.watch.supplies
        self.true_version: int = array.states["version"].item()
        nominal[:], supplies[:] = array.hardware, array.states
        supplies["wear_chance"] = supplies["health_loss_rate"] = 0.0
        nominal["gain"], nominal["wrench"] = 1.0, wrenches(nominal["position"], nominal["direction"])
        if self.hidden:
            nominal["health"], nominal["auxiliary_health"], nominal["fault"] = 1.0, 1.0, 0
        _refresh(nominal, supplies)
        if not self.hidden:
            return
        units, states, thrusters = nominal.copy(), supplies.copy(), self.watch.thrusters
        units["health"], units["fault"] = 0.5 + 0.5 * thrusters["published"], STUCK_ON * thrusters["stuck"]
        _refresh(units, states)
        same = all(np.array_equal(units[name], self.units[name]) for name in ("available", "fault", "draw"))
        if always or not same or states["power_limit"] != self.states["power_limit"]:
            self.units[:] = units
            for name in ("power_limit", "efficiency", "auxiliary_share", "propellant"):
                self.states[name] = states[name]
            _refresh(self.units, self.states)

    def publish(self) -> None:
        """Give the allocator the gains as they are now believed to be."""
        thrusters = self.watch.thrusters
        self.detectors["has_news"] = False
        thrusters["published"] = np.where(thrusters["reported"] < DEAD_BELOW, 0.0, thrusters["gain"])
        self.update()

    def declare(self, index: int, stuck: bool, gain: float) -> None:
        """Believe this of a thruster from now on."""
        if self.hidden:
            set_state(self.watch, index, stuck, gain)
            self.watch.thrusters["reported"][index] = gain
            self.publish()

    def fault_of(self, index: int) -> str | None:
        """What a thruster was last said to be: "stuck_on", "stuck_off", "weak" or None."""
        unit: Watched = self.watch.thrusters[index]
        if unit.stuck:
            return "stuck_on"
        return (
            "stuck_off"
            if unit.reported < DEAD_BELOW
            else "weak"
            if unit.reported < 1.0 - unit.least_loss
            else None
        )
