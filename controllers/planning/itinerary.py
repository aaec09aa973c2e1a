"""Plans the far part of an approach, and the burn that leaves one, and checks them on the true curve."""

import functools
import itertools
import math
from typing import NamedTuple

import numpy as np

from sim3d.compiled import Array, Rows
from sim3d.controllers.navigation.coasting import Coasting
from sim3d.controllers.planning.bystanders import PLANNED_ROOM, Bystanders
from sim3d.controllers.planning.kick_search import (
    NODES_PER_ORBIT,
    Model,
    Problem,
    evolve,
    faults_of,
    read_plan,
    safety_after,
)
from sim3d.controllers.protocol import Vessel
from sim3d.controllers.rules import Zones

_MARGIN, _FAR_MARGIN = 1.2, 0.02
"""Plans stay outside this many times the sphere's radius, plus this share of the ship's distance."""
_DRIFT_ERROR = 1.5e-3
"""m/s along the orbit: what half a millimeter a second of error in a burn leads to."""
_TIME_COST, _TIME_COST_ADRIFT = 1 / 3000, 1 / 500
"""m/s that a second is worth, in orbit and in zero gravity, where slower would always be cheaper."""
_LONGEST_LEG = 1.25
"""Orbits."""
_SEARCHES = (
    *((1, 24, 25, 1), (2, 40, 90, 1), (3, 60, 160, 1)),
    *((3, 80, 200, 1), (4, 100, 250, 1), (3, 80, 200, 2), (3, 80, 200, 4), (4, 100, 250, 8)),
)
"""Legs, plans, generations and `Problem.exact_orbits`."""
_USUAL_SEARCHES = 3
"""So many are always made, and the others until a plan keeps the rules."""
_PLANS_CHECKED, _FAULTS_ALLOWED = 6, 0.08
"""The best few of a search are judged again in finer pieces, and may eat so far into the margins."""
_TRUE_MARGIN = 1.08
"""Times the sphere's radius, on the true curve."""
_OVER_ARRIVAL_SPEED = 1.3
_CHECKS_IN_BURN, _MOST_CUTS = 60, 4000
"""A burn is tried cut short at so many places, and then between those, down to one of so many pieces."""
_DEPARTURE_SECONDS = 6000.0
"""For which a departure must miss other ships too."""


class Leg(NamedTuple):
    """A burn at `start` that brings the ship to `point` at `arrival`. Times are the world's."""

    start: float
    arrival: float
    point: Array


class Planner:
    """For one moment, `now`. Places are from the target's center, in the world frame's axes."""

    def __init__(
        self,
        coasting: Coasting,
        now: float,
        zones: Zones,
        horizon: float,
        acceleration: float,
        bystanders: Bystanders,
    ) -> None:
        """`horizon` is that of passive safety (s), or 0. `acceleration` is that of its burns."""
        self.coasting, self.now, self._zones = coasting, now, zones
        self._bystanders = bystanders
        self.delta_v = 0.0
        """Of the plan that was made, if any: summed over the axes (m/s)."""
        self.speed_doubt = 0.0
        """How far the ship's velocity may be from what it believes (m/s)."""
        self.blocker: Vessel | None = None
        """The last ship that was found to be in the way."""
        self._horizon, self._acceleration = horizon, acceleration

    def plan(self, goal: Array, arrival_speed: float, seed: int) -> list[Leg] | None:
        """The cheapest legs to `goal` that were found to keep the rules."""
        problems, model = self._problem(self._horizon)
        problems["goal"], problems["arrival_speed"] = goal, arrival_speed
        rng, found, doubtful = np.random.default_rng(seed), [], []
        for search, (count, size, generations, exact_orbits) in enumerate(_SEARCHES):
            self._set_exact_orbits(problems, model, exact_orbits)
            plans, prices = rng.random((size, 4 * count - 2)), np.full(size, math.inf)
            chances = rng.random((size * generations, 5 + plans.shape[1]))
            problems["searches"] = True
            evolve(problems, model, plans, prices, chances, np.empty(plans.shape[1]))
            problems["searches"] = False
            faults, best = min(
                ((faults_of(problems, model, plans[k]), k) for k in prices.argsort()[:_PLANS_CHECKED]),
                key=lambda each: max(each[0], _FAULTS_ALLOWED),
            )
            legs = self._legs_of(problems, plans[best], goal)
            if faults <= _FAULTS_ALLOWED:
                found.append((float(prices[best]), legs))
            else:
                doubtful.append((faults, legs))
            if search >= _USUAL_SEARCHES - 1 and (legs := self._first_sound(found, arrival_speed)):
                return legs
        return self._first_sound(doubtful, arrival_speed) or None

    def _first_sound(self, plans: list[tuple[float, list[Leg]]], arrival_speed: float) -> list[Leg]:
        """Take plans off the list, best first, until one keeps the rules."""
        plans.sort(key=lambda each: -each[0])
        while plans:
            if self._keeps_the_rules(legs := plans.pop()[1], arrival_speed):
                return legs
        return []

    def _legs_of(self, problems: Rows, genes: Array, goal: Array) -> list[Leg]:
        rows = np.empty(((len(genes) + 2) // 4, 4))
        wait = read_plan(problems, genes, rows)
        times = (self.now + np.append(wait, rows[:, 0])).tolist()
        points = [*(self._straightened(row[1:]) for row in rows[:-1]), goal]
        return [Leg(times[k], times[k + 1], point) for k, point in enumerate(points)]

    def is_blocked(self, until: float) -> bool:
        """Whether the coast from now to that time passes too near another ship, which is then the
        `blocker`."""
        times = np.linspace(0.0, max(until - self.now, 1.0), 100)
        blocker = self._bystanders.in_the_way(times, self.coasting.path(times)[:, :3])
        self.blocker = blocker or self.blocker
        return blocker is not None

    def kick_for(self, leg: Leg, coasting: Coasting | None = None, now: float | None = None) -> Array:
        """The change in velocity (world frame) of a burn that begins now and meets the leg's waypoint."""
        coasting, seconds = coasting or self.coasting, leg.arrival - (self.now if now is None else now)
        kicks = np.zeros((2, 3))
        for _ in range(4):
            times = np.array([min(0.5 * self._duration(kicks[0]), 0.5 * seconds), seconds])
            first, last = coasting.transitions(times)
            effect = (last @ np.linalg.inv(first))[:3, 3:]
            kicks[0] += np.linalg.lstsq(effect, leg.point - coasting.path(times, kicks)[1, :3], rcond=1e-3)[0]
        kick: Array = kicks[0]
        return kick

    def miss_of(self, leg: Leg) -> float:
        """By how far (m) the ship will miss a leg's waypoint with no more thrust."""
        return math.dist(self.coasting.path(np.array([leg.arrival - self.now]))[0, :3], leg.point)

    def is_safe(self, kick: Array, coasting: Coasting | None = None) -> bool:
        """Whether the drift stays out of the sphere wherever this burn, begun now, is cut. If it is not safe
        now, the burn must only end so."""
        coasting, radius = coasting or self.coasting, _TRUE_MARGIN * self._zones.clear_radius
        if not self._horizon:
            return True
        # A change in speed moves the end of the drift up to three times as far as in zero gravity.
        count = min(2 + int(6.0 * math.hypot(*kick) * self._horizon / radius), _MOST_CUTS)
        times = self._duration(kick) * (np.arange(count) + 0.5) / count
        states = coasting.path(times, np.tile(kick / count, (count, 1)))

        @functools.cache
        def miss(cut: int) -> float:
            return coasting.later(times[cut], states[cut]).miss(self._horizon)

        before = coasting.miss(self._horizon)
        if miss(count - 1) < radius or before < self._zones.clear_radius:
            return miss(count - 1) >= radius
        cuts = np.unique(np.linspace(0, count - 1, _CHECKS_IN_BURN).astype(int)).tolist()
        spans = [(first, last, 0.0) for first, last in itertools.pairwise(cuts)]
        while spans:
            first, last, slope = spans.pop()
            nearer, farther = sorted((miss(first), miss(last)))
            if nearer < min(radius, before):
                return False
            # The miss may dip between two cuts, as steeply as it changes anywhere near them.
            slope, middle = max(slope, (farther - nearer) / (last - first)), (first + last) // 2
            if last > first + 1 and slope * (last - first) > 0.5 * (nearer - radius):
                spans += (first, middle, slope), (middle, last, slope)
        return True

    def stays_clear(self, horizon: float) -> bool:
        """Whether the ship, as it now drifts, stays out of the sphere for `horizon` seconds."""
        return self.coasting.miss(horizon) > _TRUE_MARGIN * self._zones.clear_radius

    def departure(self, horizon: float, in_corridor: bool) -> Array | None:
        """The least kick after which the ship stays well clear for `horizon` seconds."""
        problems, model = self._problem(horizon)
        distance = math.hypot(*self.coasting.state[:3])
        pace = float(problems["mean_motion"][0]) or 1e-3
        wanted = min(_MARGIN * self._zones.clear_radius, 0.9 * distance)
        problems["drift_error"] *= 10.0
        problems["exact_orbits"] = 1
        ways = np.random.default_rng(0).normal(size=(200, 3))
        ways = np.vstack([np.eye(3), -np.eye(3), ways / np.linalg.norm(ways, axis=1)[:, None]])
        sizes = pace * self._zones.clear_radius * np.geomspace(0.1, 100.0, 25)
        kicks = np.vstack([np.zeros(3), *(size * ways for size in sizes)])
        kicks, safeties = kicks[np.abs(kicks).sum(axis=1).argsort(kind="stable")], np.empty(len(kicks))
        safety_after(problems, model, kicks, safeties)
        fallback, times = None, np.linspace(0.0, _DEPARTURE_SECONDS, 200)
        for kick in kicks[safeties >= wanted][:60]:
            state = self.coasting.state + np.append(np.zeros(3), kick)
            if self.coasting.miss(horizon, state) >= 0.97 * wanted:
                passes = self.coasting.path(times, state=state)[:, :3]
                if self._bystanders.in_the_way(times, passes) is None and (in_corridor or self.is_safe(kick)):
                    return np.array(kick)
                fallback = kick if fallback is None else fallback
        return fallback

    def _duration(self, kick: Array) -> float:
        return math.hypot(*kick) / self._acceleration

    def _keeps_the_rules(self, legs: list[Leg], arrival_speed: float) -> bool:
        """Fly the legs on the true curve."""
        coasting, now, zones = self.coasting, self.now, self._zones
        radius = min(_TRUE_MARGIN * zones.clear_radius, 0.98 * math.hypot(*coasting.state[:3]))
        if legs[0].start > now:
            legs = [Leg(now, legs[0].start, np.empty(0)), *legs]
        spent = 0.0
        for leg in legs:
            kick = self.kick_for(leg, coasting, now) if leg.point.size else np.zeros(3)
            seconds, duration = leg.arrival - now, self._duration(kick)
            if duration > 0.7 * seconds or (leg.point.size and not self.is_safe(kick, coasting)):
                return False
            spent += float(np.abs(kick).sum())
            times = np.append(np.linspace(0.0, duration, 9)[1::2], np.linspace(duration, seconds, 400))
            kicks = np.zeros((len(times), 3))
            kicks[:4] = kick / 4
            states = coasting.path(times, kicks)
            distances = np.linalg.norm(states[:, :3], axis=1)
            closing = -(states[:, :3] * states[:, 3:]).sum(axis=1) / distances
            allowed = np.interp(
                distances - 0.25 * zones.clear_radius, zones.ranges, zones.speeds, right=math.inf
            )
            if distances.min() < radius or (closing > 0.95 * allowed)[4:].any():
                return False
            if blocker := self._bystanders.in_the_way(times + (now - self.now), states[:, :3]):
                self.blocker = blocker
                return False
            coasting, now = coasting.later(seconds, states[-1]), leg.arrival
        if math.hypot(*coasting.state[3:]) > _OVER_ARRIVAL_SPEED * arrival_speed:
            return False
        self.delta_v = spent + float(np.abs(coasting.state[3:]).sum())
        return True

    def _problem(self, horizon: float) -> tuple[Rows, Model]:
        coasting, zones = self.coasting, self._zones
        problems = Problem.rows(1)
        problem: Problem = problems[0]
        state = self._curved(coasting.state)
        distance, speed = math.hypot(*state[:3]), math.hypot(*state[3:])
        if coasting.frame:
            problem.mean_motion, problem.time_cost = coasting.frame.orbit.mean_motion, _TIME_COST
            problem.step = coasting.frame.orbit.period / NODES_PER_ORBIT
        else:
            problem.time_cost = _TIME_COST_ADRIFT
            cruise = min(
                math.sqrt(0.5 * _TIME_COST_ADRIFT * distance),
                zones.speeds[-1] * distance / (zones.ranges[-1] + 1.0),
            )
            seconds = distance / cruise + 4.0 * (speed + cruise) / self._acceleration
            problem.step = 2.0 * seconds / NODES_PER_ORBIT
        problem.position, problem.velocity = state[:3], state[3:]
        problem.horizon, problem.acceleration = horizon, self._acceleration
        problem.radius = _MARGIN * zones.clear_radius
        problem.margin, problem.drift_error = _FAR_MARGIN, _DRIFT_ERROR + 3.0 * self.speed_doubt
        problem.longest_leg = round(_LONGEST_LEG * NODES_PER_ORBIT)
        problem.reach = 4.0 * max(distance, zones.entry) + 0.5 * speed * problem.step * NODES_PER_ORBIT
        burns = (1 + _SEARCHES[-1][0]) * problem.longest_leg + 1
        drifts = math.ceil(horizon / problem.step) + 2 * NODES_PER_ORBIT if coasting.frame else 0
        times = problem.step * np.arange(burns + drifts, dtype=float)
        transitions = coasting.transitions(times)
        drift = coasting.path(times, state=np.zeros(6))
        model = Model(
            transitions,
            np.linalg.inv(transitions[:burns]).astype(float),
            drift,
            np.array([zones.ranges, zones.speeds]),
            self._bystanders.paths(times[:burns]),
            PLANNED_ROOM * self._bystanders.radii,
        )
        return problems, model

    @staticmethod
    def _set_exact_orbits(problems: Rows, model: Model, orbits: int) -> None:
        problems["exact_orbits"], now = orbits, np.full(1, math.inf)
        if problems["horizon"].item():
            safety_after(problems, model, np.zeros((1, 3)), now)
        problems["least_safety"] = np.minimum(now, problems["radius"])

    def _curved(self, state: Array) -> Array:
        """A state with x measured along the orbit and z above it. The linear model holds much farther so."""
        if self.coasting.frame is None:
            return state
        radius, (x, y, z, vx, vy, vz) = -self.coasting.frame.view().planet_center[2], state
        angle = math.atan2(x, radius + z)
        cos, sin, height = math.cos(angle), math.sin(angle), math.hypot(x, radius + z)
        return np.array(
            [
                radius * angle,
                y,
                height - radius,
                (vx * cos - vz * sin) * radius / height,
                vy,
                vx * sin + vz * cos,
            ]
        )

    def _straightened(self, point: Array) -> Array:
        """The opposite, for a place."""
        if self.coasting.frame is None:
            return point.copy()
        radius = -self.coasting.frame.view().planet_center[2]
        angle, height = point[0] / radius, radius + point[2]
        return np.array([height * math.sin(angle), point[1], height * math.cos(angle) - radius])
