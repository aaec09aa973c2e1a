"""Meeting the corridor of a target that spins too fast to fly round in its own frame.

The corridor's entry circles about the spin axis. The ship coasts straight, timed to be there as the entry
comes by, and circles with the target only from then on. Of the times that would do, it takes the cheapest.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from sim3d.compiled import Array, Rows
from sim3d.controllers.navigation.relative import turn_between
from sim3d.controllers.planning.forecast import ORIENTATION, POSITION, RATE, burn_track
from sim3d.controllers.planning.hulls import spin_of
from sim3d.controllers.planning.traffic import Traffic
from sim3d.spatial import Quat, norm, quat

_TURN_PER_ROW, _LEAST_ROWS, _MOST_ROWS = 0.08, 100, 1500
_LONGEST_WAIT = 900.0
"""Seconds, for the port to come round."""
_DESCENT = 60.0
"""Seconds after the meeting for which the thrusters must be able to circle at the entry."""
_LOAD_SAMPLES = 60
_BURN_SHARE = 0.4
"""Of the flight, at most, that speeding up may take."""
_TIME_PRICE = 0.5
"""Time is priced so that, with no spin, the best speed would be the root of this times the cruising speed."""


class Meeting(NamedTuple):
    """Values are in the world's axes, about the target's center of mass."""

    seconds: float
    """From now until the entry is at `place`."""
    place: Array
    velocity: Array
    """Of the entry."""
    lead: float
    """Seconds sooner that the ship must start to match that velocity."""
    orientation: Quat
    """For docking, at that start."""


class EntryPath:
    """Where the ship must be, `entry` meters out along a corridor, at each of the coming `times`."""

    def __init__(self, traffic: Traffic, target: Rows, corridors: Rows, entry: float, trip: float) -> None:
        """`trip` is the seconds that the flight would take with no spin."""
        corridor, spin = corridors[0], spin_of(target)
        horizon = 2.0 * trip + min(2.0 * math.tau / spin, _LONGEST_WAIT) + _DESCENT
        self.times = np.linspace(
            0.0, horizon, int(min(max(spin * horizon / _TURN_PER_ROW, _LEAST_ROWS), _MOST_ROWS))
        )
        track = burn_track(target, self.times)
        frames = Rotation.from_quat(track[:, ORIENTATION])
        self._began, self._turn_at = traffic.own.time, Slerp(self.times, frames)
        self.attitudes = frames * Rotation.from_quat(corridor.orientation)
        self.places = frames.apply(corridor.mated_position + entry * corridor.axis - target[0].center)
        self.axes = frames.apply(corridor.axis)
        self.velocities = np.cross(track[:, RATE], self.places)
        self._traffic, self._start = traffic, traffic.own.stack["position"][0] - track[0, POSITION]
        self._drift = traffic.own.stack["velocity"][0] - target["velocity"][0]
        self.loads = self._loads(track[:, RATE], frames, target)
        """The share of its thrust that the ship would need at most, circling there from each time on."""

    def _loads(self, rates: Array, frames: Rotation, target: Rows) -> Array:
        own, back = self._traffic.own.stack[0], self.attitudes.inv()
        # Euler's equations give the target's angular acceleration.
        body_rates, body = frames.inv().apply(rates), target[0]
        gains = frames.apply(np.cross(body_rates @ body.inertia, body_rates) @ body.inverse_inertia)
        forces = own.mass * back.apply(np.cross(gains, self.places) + np.cross(rates, self.velocities))
        own_rates = back.apply(rates)
        torques = back.apply(gains) @ own.inertia + np.cross(own_rates, own_rates @ own.inertia)
        rows = np.linspace(0, len(rates) - 1, _LOAD_SAMPLES).astype(int)
        loads = np.array([self._traffic.actuator.load_of(wrench) for wrench in np.c_[forces, torques][rows]])
        window = (self.times[rows] >= self.times[:, None] - self.times[rows[1]]) & (
            self.times[rows] <= self.times[:, None] + _DESCENT
        )
        return np.asarray(np.where(window, loads, 0.0).max(axis=1))

    def forecast_error(self, target: Rows) -> float:
        """Radians between the target's attitude now and the one that was forecast."""
        forecast = self._turn_at(min(self._traffic.own.time - self._began, self.times[-1]))
        return norm(turn_between(quat(forecast.as_quat()), quat(target["orientation"][0])))

    def meetings(self, cruise: float, most_load: float, room: float, turn_time: float) -> list[Meeting]:
        """The meetings that the thrusters allow, cheapest first, whatever is in the way.

        The ship may take `room` meters to match the entry's velocity, and takes `turn_time` to turn.
        """
        times, acceleration = self.times.clip(1e-9), self._traffic.acceleration
        coasts = (self.places - self._start) / times[:, None]
        first, last = (np.linalg.norm(coasts - v, axis=1) for v in (self._drift, self.velocities))
        leads = 0.5 * last / acceleration
        fastest = 2.0 * np.maximum(cruise, np.linalg.norm(self.velocities, axis=1))
        fits = (
            (self.loads <= most_load) & (last * leads <= room) & (np.linalg.norm(coasts, axis=1) <= fastest)
        )
        fits &= (times - leads >= np.maximum(first / (_BURN_SHARE * acceleration), turn_time)) & (
            times <= times[-1] - _DESCENT
        )
        distance = np.linalg.norm(self.places - self._start, axis=1).mean()
        costs = first + last + times * 2.0 * _TIME_PRICE * cruise**2 / distance
        rows = np.flatnonzero(fits)[np.argsort(costs[fits])]
        starts = self.attitudes.as_quat()[np.searchsorted(self.times, times[rows] - leads[rows])].tolist()
        return [
            Meeting(float(times[i]), self.places[i], self.velocities[i], float(leads[i]), tuple(start))
            for i, start in zip(rows.tolist(), starts, strict=True)
        ]

    def waiting_place(self, most_load: float, speed: float, distance: float) -> Array:
        """The nearest place from which a straight run of `distance` m would meet the entry on its own
        heading, while closing along the axis at `speed`."""
        backward = speed * self.axes - self.velocities
        places = self.places + distance * backward / np.linalg.norm(backward, axis=1, keepdims=True)
        detours = np.linalg.norm(places - self._start, axis=1)
        return np.array(places[np.where(self.loads <= most_load, detours, math.inf).argmin()])
