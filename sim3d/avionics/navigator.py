"""One ship's sensors, filters and fault detector, stepped together."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

import numpy as np

from sim3d.avionics.filtered import FilteredEstimate
from sim3d.avionics.kernels import feel_gravity, find_faults, follow, sense_self, stand_in_for_imu
from sim3d.avionics.load_cells import LoadCells
from sim3d.binding import bound
from sim3d.controllers.navigation.evidence import NOBODY
from sim3d.controllers.navigation.fusion import SLACK_STEPS
from sim3d.controllers.navigation.inertial import Inertial, Step
from sim3d.controllers.navigation.investigation import abandon
from sim3d.controllers.navigation.thruster_belief import ThrusterBelief
from sim3d.dynamics.body import new_body
from sim3d.errors import InputError, UnknownNameError, number
from sim3d.events import Event
from sim3d.sensors.building import DEGREE, deviation_of, drawn, longest_lag
from sim3d.sensors.readings import Readings, read
from sim3d.sensors.rows import EXACT
from sim3d.sensors.settings import Navigation
from sim3d.sensors.suite import Sensors, drop_readings
from sim3d.spatial import IDENTITY

if TYPE_CHECKING:
    from sim3d.ship import Ship

_FAULTS = ("stuck_on", "stuck_off", "weak")
_TRUSTED_AGE = 10.0
"""Seconds. Plain sightings are carried forward as if the other ship coasts, however old they are."""


class Estimator(Protocol):
    """A user's own filter or fault detector."""

    def update(self, ship: "Ship", dt: float) -> None:
        """Called after each step, once `ship.readings` holds what arrived in it."""


class Navigator:
    """`ship.navigator`, for a ship on sensors. `estimate` and `sensors` are the ship's own of those names."""

    def __init__(self, ship: "Ship", navigation: Navigation) -> None:
        """Raises any error before the ship is changed. `connect` then puts it to work."""
        self.ship, self.navigation = ship, navigation
        self.longest_lag = longest_lag(navigation, ship.world.dt)
        rng = np.random.default_rng(ship.rng.integers(2**63))
        self.belief = ThrusterBelief(ship.thrusters, navigation, drawn(navigation.center_of_mass_error, rng))
        self.sensors = Sensors(ship, navigation, rng)
        self.inertials, self.history = Inertial.rows(1), Step.rows(self.longest_lag + SLACK_STEPS + 2)
        self.estimate = FilteredEstimate(self, ship, self.sensors.own_link)
        self._others: dict[Ship, FilteredEstimate] = {}
        self._origin = new_body(1.0, np.zeros(3), np.eye(3))
        self._steps: list[Callable[[], None]] = []
        self._filter: Estimator | None = None
        self._detector: Estimator | None = None
        self._load_cells: LoadCells | None = None
        """While a mechanism is at work."""

    def connect(self, previous: "Navigator | None") -> None:
        """What the `previous` one had is kept: failed sensors, faults found, and a user's own code."""
        self.ship.thrusters.believe(self.belief)
        for other in (self.ship, *self.ship.neighbors):
            self.note_ship(other)
        self.restart(self.ship)
        if previous is None:
            return
        for name in set(previous.sensors.failed) & set(self.sensors.names):
            self.sensors.fail(name)
        self.filter, self.detector = previous.filter, previous.detector if self.belief.hidden else None
        for index, unit in enumerate(previous.belief.watch.thrusters):
            if previous.belief.fault_of(index):
                self.belief.declare(index, bool(unit.stuck), float(unit.published))

    @property
    def filter(self) -> Estimator | None:
        """Your own. It runs after ours, and what it gives to `estimate.set` replaces what ours found."""
        return self._filter

    @filter.setter
    def filter(self, own: Estimator | None) -> None:
        self._filter = _checked("filter", own)
        for estimate in (self.estimate, *self._others.values()):
            estimate.forget_given()

    @property
    def detector(self) -> Estimator | None:
        """Your own, in place of ours. It names faults by `declare_fault`."""
        return self._detector

    @detector.setter
    def detector(self, own: Estimator | None) -> None:
        if _checked("detector", own) is not None:
            self._check_hidden()
        self._detector, monitors = own, self.belief.watch.monitors
        monitors["enabled"], monitors["spoiled"], monitors["steps"] = (
            own is None and self.belief.hidden,
            True,
            0,
        )
        abandon(self.belief.detectors[0], self.belief.watch)

    @property
    def faults(self) -> dict[str, str]:
        """The thrusters that the ship has found at fault, each with "stuck_on", "stuck_off" or "weak"."""
        found = {thruster.name: self.belief.fault_of(i) for i, thruster in enumerate(self.ship.thrusters)}
        return {name: fault for name, fault in found.items() if fault}

    @property
    def age(self) -> float:
        """Seconds since the sensors were switched on."""
        return float(self.inertials["step"].item() * self.ship.world.dt)

    @property
    def readings(self) -> Readings:
        return read(self.ship, self.sensors, self.belief.watch.firing["thrust"].copy())

    def declare_fault(self, thruster: str, fault: str | None, output: float | None = None) -> None:
        """Have the ship believe that a thruster is "stuck_on", "stuck_off", "weak" or, with None, sound.

        `output` is the share of its rated thrust that it gives, which "weak" needs.
        """
        self._check_hidden()
        index = self.ship.thrusters.index(thruster)
        if fault is not None and fault not in _FAULTS:
            raise UnknownNameError("fault", fault, _FAULTS)
        if output is None and fault == "weak":
            raise InputError("A weak thruster needs its output, as a share of its rated thrust")
        gain = 0.0 if fault == "stuck_off" else 1.0 if output is None else number("output", output, 0, 1.5)
        self.belief.declare(index, fault == "stuck_on", gain)
        self._announce(index, fault)

    def estimate_of(self, other: "Ship") -> FilteredEstimate:
        """One that has left the world, or was never in it, is not known."""
        if other is self.ship:
            return self.estimate
        if (estimate := self._others.get(other)) is None:
            estimate = FilteredEstimate(self, other, None)
            estimate.note_stack()
        return estimate

    def note_ship(self, other: "Ship") -> None:
        """Take up a ship's arrival in the world, its removal, or a change in what it is docked to."""
        if self.ship.world.ships.get(other.name) is not other and other is not self.ship:
            if self._others.pop(other, None):
                self.sensors.disconnect(other)
        else:
            if other is not self.ship and other not in self._others:
                self._others[other] = FilteredEstimate(self, other, self.sensors.connect(other))
            self.estimate_of(other).note_stack()
            self.ship.thrusters.stack = self.estimate.stack
        self._steps = []

    def restart(self, moved: "Ship") -> None:
        """A ship has been placed by hand, so that what was measured of it no longer holds."""
        if moved in self._others:
            self._others[moved].restart()
            drop_readings(self.sensors.links[moved].channels)
        elif moved is self.ship:
            self.sensors.restart()
            self.sensors.own_link.channels[EXACT].fitted = self.navigation.gps is None
            self._start_inertial()
            for estimate in (self.estimate, *self._others.values()):
                estimate.restart()
            self.belief.watch.monitors["spoiled"], self.belief.watch.monitors["steps"] = True, 0
        # Its pilot then plans afresh, once it knows enough.
        self.belief.states["version"] += 1

    def _start_inertial(self) -> None:
        step, navigation, imu = self.inertials["step"].item(), self.navigation, self.sensors.imus[0]
        self.inertials[:] = Inertial.rows(1)
        inertial: Inertial = self.inertials[0]
        inertial.step = inertial.covariance_step = step
        inertial.dt, inertial.in_orbit = imu.dt, self.ship.world.frame is not None
        inertial.mount[:], inertial.alignment[:], inertial.orientation[:] = imu.mount, IDENTITY, IDENTITY
        gyro, accelerometer, gps, known = (
            navigation.gyro,
            navigation.accelerometer,
            navigation.gps,
            inertial.sensors,
        )
        known.gyro_noise, known.accelerometer_noise = imu.gyro_noise**2, imu.accelerometer_noise**2
        known.gyro_bias, known.gyro_drift = (
            (DEGREE * deviation_of(gyro.bias_deg)) ** 2,
            (DEGREE * gyro.drift_deg) ** 2,
        )
        known.accelerometer_bias, known.accelerometer_drift = (
            deviation_of(accelerometer.bias) ** 2,
            accelerometer.drift**2,
        )
        is_old = navigation.sights_directly and navigation.delay > _TRUSTED_AGE
        known.straying = (_TRUSTED_AGE / navigation.delay) ** 3 if is_old else 1.0
        if gps is not None:
            known.gps_bias, known.gps_drift = deviation_of(gps.bias) ** 2, gps.drift**2

    def step(self) -> None:
        """After the world has moved: take the readings, and bring the estimate up to date."""
        ship, belief = self.ship, self.belief
        if not self._steps or self._watch is not belief.watch:
            self._bind()
        if self.sensors.failed:
            bound(stand_in_for_imu, belief.watch, self.inertials, self.estimate.believed_stack)()
        for step in self._steps:
            step()
        if belief.hidden:
            touching = bool(ship.world.contact_manager.mechanisms or self._load_cells) and self._feel_ports()
            if self._find_faults(touching):
                self._take_news()
        if ship.thrusters.states["version"].item() != belief.true_version:
            belief.update()
        if self._filter is not None:
            for estimate in (self.estimate, *self._others.values()):
                estimate.forget_given()
            self._filter.update(ship, ship.world.dt)
        if self._detector is not None:
            self._detector.update(ship, ship.world.dt)

    def _bind(self) -> None:
        ship, own, imus, belief = self.ship, self.estimate, self.sensors.imus, self.belief
        self._watch, rows = belief.watch, (self.inertials, self.history)
        steps: list[Callable[[], None]] = []
        if frame := ship.world.frame:
            steps.append(bound(feel_gravity, frame.rows, imus, ship.body, *rows, own.tracks))
        steps.append(bound(sense_self, imus, own.link, ship.body, self._origin, *rows, own.believed_stack))
        for other, each in {ship: own, **self._others}.items():
            assert each.link is not None
            if other is not ship:
                each.link.channels[EXACT].fitted = other in ship.docked_ships
            bodies, believed = (ship.body, other.body, other.stack), (each.believed_body, each.believed_stack)
            filters = *rows, own.tracks, each.tracks, belief.watch.monitors
            steps += [
                bound(follow, imus, each.link, bodies, filters, believed, other is not ship),
                *each.refreshers,
            ]
        self._steps = steps
        if belief.hidden:
            shared = belief.detectors, belief.watch, self.inertials, imus, ship.thrusters.firing
            beliefs = own.believed_stack, own.stack, belief.states
            self._find_faults = bound(find_faults, *shared, beliefs, not ship.docked_ships, then=(False,))

    def _feel_ports(self) -> bool:
        """Tell the monitor of the mechanisms' loads. Returns whether there are any that cannot be told."""
        cells = self._load_cells or LoadCells()
        load = cells.read(self.ship)
        self.belief.watch.monitors["port_load"] = 0.0 if load is None else load.ravel()
        self._load_cells = cells if self.ship.world.contact_manager.mechanisms else None
        return load is None

    def _take_news(self) -> None:
        index, thrusters = int(self.belief.detectors["named"].item()), self.belief.watch.thrusters
        if index != NOBODY:
            thrusters["reported"][index] = min(thrusters["gain"][index], 1.0)
        self.belief.publish()
        if index != NOBODY:
            self._announce(index, self.belief.fault_of(index))

    def _announce(self, index: int, fault: str | None) -> None:
        """Report a finding, and close the valve of a thruster that is stuck on if it has one."""
        ship, world, thruster = self.ship, self.ship.world, self.ship.thrusters[index]
        details: dict[str, object] = {"thruster": thruster.name}
        if fault is not None:
            details |= {"fault": fault, "output": float(self.belief.watch.thrusters["published"][index])}
        if fault == "stuck_on" and thruster.spec.isolation_valve:
            thruster.fault, details["isolated"] = "stuck_off", True
            self.belief.declare(index, stuck=False, gain=0.0)
        kind = "fault_detected" if fault else "fault_cleared"
        world.contact_manager.events.append(Event(kind=kind, time=world.time, ships=(ship.name,), **details))

    def _check_hidden(self) -> None:
        if not self.belief.hidden:
            raise InputError(
                f"{self.ship.name} is told of its faults. Give its navigation knows_faults=False"
            )


def _checked(what: str, own: Estimator | None) -> Estimator | None:
    if own is not None and (isinstance(own, type) or not callable(getattr(own, "update", None))):
        raise InputError(f"A {what} is an object with update(ship, dt), not {own!r}")
    return own
