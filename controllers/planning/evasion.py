"""Keeping a ship clear of others with whatever thrust it has left, when it cannot follow its course."""

import functools
import math

import numpy as np

from sim3d.binding import bound
from sim3d.compiled import Array, Rows
from sim3d.controllers.guidance.corridor import MAX_LOOSENESS
from sim3d.controllers.guidance.limits import FIRE
from sim3d.controllers.guidance.pose import fly_to_pose, new_goal
from sim3d.controllers.navigation.model import STUCK_ON, wrenches
from sim3d.controllers.planning.conflicts import Mover
from sim3d.controllers.planning.forecast import burn_track
from sim3d.controllers.planning.routing import DIRECTIONS
from sim3d.controllers.planning.traffic import LONGEST_HORIZON, Hazard, Traffic
from sim3d.controllers.protocol import Vessel
from sim3d.spatial import ZERO, Vec, quat, unrotate, vec

SECONDS_BETWEEN_LOOKS = 4.0
"""For a ship that only keeps clear."""
_BURN_SIZES = 2.0 ** np.arange(-2, 5)
"""Multiples of the least change in speed that could help."""
_ROOMS = (1.0, 0.3, 0.1, 0.0)
"""Of the ship's radius, beyond the margin: from room to tumble in, down to a near miss as the ship lies."""
_ENOUGH_THRUST = 0.7
"""If stopping a spin would leave less than this share of a burn, the spin waits."""
_STOPPED = 8.0
"""Deadbands."""
_MOST_THROTTLE = 0.95
"""Leaves a little to stop a spin with."""
_PURE = 1e-4
"""A force under this share of the strongest counts as none."""


class Evasion:
    """A law, run in Python. It stops any spin, and makes the burn that `look` last chose."""

    def __init__(self, traffic: Traffic) -> None:
        self._traffic, self._own, self._actuator = traffic, traffic.own, traffic.actuator
        self._force, self._seconds = ZERO, 0.0
        self._is_sidestep = False
        goals = new_goal()
        goals["slides"] = goals["top_rate"] = goals["spin_radius"] = 0
        goals["looseness"] = MAX_LOOSENESS
        self._stop_spin = bound(
            fly_to_pose, self._actuator.limit_rows, goals, self._own.stack, self._own.stack
        )
        self._actuator.uses_main = False
        self._actuator.forget_disturbance()

    def __call__(self) -> int:
        status = self._stop_spin()
        if self._seconds <= 0.0:
            # With pulses that it cannot cancel, the ship would only make its spin worse.
            return 0 if self._actuator.flaw else status & FIRE
        force, torque = np.split(self._actuator.limit_rows["command"][0], 2)
        force[:] = np.multiply(self._force, min(1.0, self._seconds / self._traffic.period))
        self._seconds -= self._traffic.period
        if self._actuator.array.allocate(force, torque).fraction < _ENOUGH_THRUST:
            torque[:] = 0.0
        return FIRE

    def look(self, ships: list[Vessel], horizon: float, wait_by: Rows | None = None) -> None:
        """Choose what keeps clear of `ships` for `horizon` s. In this order: coming to rest beside the body
        `wait_by`, if given; going on as before; the shortest burn; or else the softest impact."""
        traffic, own = self._traffic, self._own
        stray = 0.0 if wait_by is None else math.dist(own.velocity, wait_by["velocity"][0]) * horizon
        stop = None if wait_by is None else self._burn_for(wait_by["velocity"][0] - own.velocity)
        going_on = (self._force, self._seconds) if self._is_sidestep else (ZERO, 0.0)
        self._is_sidestep = False
        ships = [ship for ship in ships if not traffic.is_docking_here(ship)]
        if not traffic.within_reach(ships, horizon, stray):
            self._force, self._seconds = stop or (ZERO, 0.0)
            return
        times = traffic.times(horizon, ships, crowded_early=True)
        hazards = traffic.hazards(ships, times, own.stack if wait_by is None else wait_by)
        for burn in (stop, (ZERO, 0.0), going_on):
            if burn and not (conflict := traffic.first_conflict(times, self._mover(burn, times), hazards)):
                self._force, self._seconds = burn
                self._is_sidestep = burn is going_on
                return
        assert conflict is not None
        self._force, self._seconds = self._sidestep(conflict.ship, conflict.seconds, times, hazards)
        self._is_sidestep = True

    def _burn_for(self, change: Array) -> tuple[Vec, float] | None:
        """The force and time that make a world-frame change in velocity, if the thrusters can."""
        speed = math.hypot(*change)
        if speed < _STOPPED * self._actuator.limits.translation.deadband:
            return ZERO, 0.0
        direction = np.array(unrotate(quat(self._own.orientation), vec(change / speed)))
        most = self._actuator.greatest_force(direction)
        return (
            (tuple((most * direction).tolist()), speed * self._own.stack["mass"].item() / most)
            if most
            else None
        )

    def _mover(self, burn: tuple[Vec, float], times: Array) -> Mover:
        tumbles = not self._actuator.authority[:, 3:].all()
        return self._traffic.mover(burn_track(self._own.stack, times, burn[0], float(burn[1]), tumbles))

    @functools.cached_property
    def _slanted_forces(self) -> list[Array]:
        """The forces with no torque that reach farthest toward each of `DIRECTIONS`, however they point.
        A thruster that cannot be canceled may leave so narrow a fan that none of those lies in it."""
        from scipy.optimize import linprog

        units = self._actuator.array.estimate.units
        is_stuck = units["fault"] == STUCK_ON
        full = wrenches(units["position"] - self._own.stack["center"], units["direction"])
        full *= (units["available"] * (is_stuck | ~units["main"]))[:, None]
        forces, torques = (part.T / (np.abs(part).max() or 1.0) for part in np.split(full, 2, axis=1))
        bounds = np.column_stack([is_stuck, np.where(is_stuck, 1.0, _MOST_THROTTLE)])
        answers = [
            linprog(-way @ forces, A_eq=torques, b_eq=np.zeros(3), bounds=bounds) for way in DIRECTIONS
        ]
        return [answer.x @ full[:, :3] for answer in answers if answer.success]

    def _sidestep(
        self, threat: Vessel, seconds: float, times: Array, hazards: list[Hazard]
    ) -> tuple[Vec, float]:
        traffic, own = self._traffic, self._own
        closing = own.velocity - own.of(threat).velocity
        room = traffic.radius + min(threat.shape.radius, 2.0 * traffic.radius)
        least = max(min(room / max(seconds, 1e-9), max(math.hypot(*closing), room / times[-1])), 1e-9)
        # A smaller burn would be lost among the pulses.
        least = max(least, _STOPPED * self._actuator.limits.translation.deadband)
        # Thrust that would also turn the ship is left out: nothing might be able to stop the turn.
        forces = [self._actuator.greatest_force(direction) * direction for direction in DIRECTIONS]
        if self._actuator.any_stuck_on and not self._actuator.authority.all():
            forces += self._slanted_forces
        reaches = [math.hypot(*force) for force in forces]
        impulse = least * own.stack["mass"].item()
        burns: list[tuple[Vec, float]] = [
            (tuple(force.tolist()), size * impulse / reach)
            for size in _BURN_SIZES.tolist()
            for reach, force in zip(reaches, forces, strict=True)
            if reach > _PURE * max(reaches)
        ]
        burns = [(ZERO, 0.0), *sorted(burns, key=lambda burn: math.hypot(*burn[0]) * burn[1])]
        movers = [self._mover(burn, times) for burn in burns]
        # The threat comes first, since it rules out the most.
        hazards = sorted(hazards, key=lambda hazard: hazard.ship is not threat)
        steady = self._actuator.authority[:, 3:].all()
        for room, caution in [(share * traffic.radius, 1.0) for share in _ROOMS[int(steady) :]] + [
            (0.0, 0.1)
        ]:
            widened = [hazard._replace(margin=caution * hazard.margin + room) for hazard in hazards]
            for burn, mover in zip(burns, movers, strict=True):
                if not any(traffic.first_conflict(times, mover, [hazard]) for hazard in widened):
                    return burn
        changes = np.array([mover.track[-1, 7:10] for mover in movers]) - own.velocity
        return burns[int(np.linalg.norm(closing + changes, axis=1).argmin())]


class Drift(Evasion):
    """The law of a ship with no course to fly: it coasts, and burns only to miss another."""

    _next_look = -math.inf

    def review(self, wait_by: Rows | None = None) -> None:
        """`look` at all other ships, if it is time to."""
        if self._own.time >= self._next_look:
            self._next_look, self._traffic.is_holding = self._own.time + SECONDS_BETWEEN_LOOKS, False
            self.look(self._traffic.others(), LONGEST_HORIZON, wait_by)
