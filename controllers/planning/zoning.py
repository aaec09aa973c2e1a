"""Where a docking ship stands among the zones of its rules, and the way round the sphere."""

import itertools
import math

import numpy as np

from sim3d.compiled import Array, Rows
from sim3d.controllers.actuation.actuator import Actuator
from sim3d.controllers.guidance.pose import Goal
from sim3d.controllers.navigation.coasting import Coasting
from sim3d.controllers.navigation.estimate import DEVIATIONS, Estimate
from sim3d.controllers.navigation.relative import relative_motion
from sim3d.controllers.planning.bystanders import Bystanders
from sim3d.controllers.planning.hulls import radius_of
from sim3d.controllers.planning.itinerary import Planner
from sim3d.controllers.planning.propellant import DeltaV
from sim3d.controllers.protocol import DockingPort, Vessel
from sim3d.controllers.rules import SPEED_SHARE, TIP, Rules, zones_of
from sim3d.spatial import quat, rotate, vec

_BURN_SHARE = 0.9
"""Of the thrust that is sure in any direction. The rest holds the attitude."""
_DIAGONALS = np.array(list(itertools.product((-1.0, 1.0), repeat=3))) / math.sqrt(3.0)
_BRAKING_ROOM, _WIDEST_SLOPE = 0.3, 0.5
"""An arrival is stopped within this share of the cone's width at the entry, taken as no wider than this."""
_CLEAR = 1.35
"""Times the sphere's radius: as far as an abort retreats."""
_NEAR, _SLOW = 1.5, 2.0
"""Multiples of the entry's distance and of the arrival speed, within which a ship needs no plan."""
_LEAD, _ROUND_SECONDS = math.radians(15), 200.0
"""Flying round, the ship makes for a point this far ahead, and takes at least these seconds for a radian."""
_CIRCLING, _STEERING, _MOST_CIRCLING = 0.2, 0.3, 0.4
"""Shares of the thrust: for the ship's own circling, for steering, and at most for following a target's
spin."""
_PROPELLANT_MARGIN = 1.15
_WARNING_SECONDS = 30.0
_BELOW_OR_ASIDE = 1e-6 * np.array([0.1, 0.3, -1.0])
"""Chooses the way round for a ship that is just opposite the entry."""


class Zoning:
    """For the ships as they are. Make another when the mass, the thrust or a stack changes."""

    def __init__(
        self,
        own: Estimate,
        ports: tuple[DockingPort, DockingPort],
        rules: Rules,
        corridors: Rows,
        actuator: Actuator,
    ) -> None:
        self._own, self._ports, self._corridors, self.rules = own, ports, corridors, rules
        zones = zones_of(rules, own.ship, ports[1].ship)
        growth = max(1.0, corridors["stop_at"].item() / zones.entry)
        self.zones = zones._replace(entry=growth * zones.entry, length=growth * zones.length)
        force = min(float(actuator.authority[:, :3].min()), *map(actuator.greatest_force, _DIAGONALS))
        self.acceleration: float = _BURN_SHARE * force / own.stack["mass"].item()
        """At which planned burns are flown (m/s^2), so that their length does not depend on the attitude."""
        self._delta_v = DeltaV(own)
        width = self.zones.entry * min(math.tan(zones.half_angle), _WIDEST_SLOPE)
        self.arrival_speed = math.sqrt(2.0 * self.acceleration * _BRAKING_ROOM * width)

    @property
    def _target(self) -> Estimate:
        return self._own.of(self._ports[1].ship)

    @property
    def distance(self) -> float:
        """From center to center (m)."""
        return math.dist(self._own.stack["position"][0], self._target.stack["position"][0])

    @property
    def speed(self) -> float:
        return math.dist(self._own.velocity, self._target.velocity)

    @property
    def is_clear(self) -> bool:
        """Whether the ship is well outside the sphere."""
        return self.distance > _CLEAR * self.zones.clear_radius

    @property
    def is_near(self) -> bool:
        return self.distance < _NEAR * math.hypot(*self._entry()) and self.speed < _SLOW * self.arrival_speed

    @property
    def entry(self) -> Array:
        """Where the ship's center joins the corridor: from the target's, in the world frame's axes."""
        return np.array(rotate(quat(self._target.orientation), vec(self._entry())))

    def braking_lead(self) -> float:
        """How long (s) before its arrival the ship begins to brake."""
        return 0.5 * min(self.speed, _SLOW * self.arrival_speed) / self.acceleration

    def is_in_cone(self, share: float = 1.0) -> bool:
        """Whether the ship's port is in the corridor, within this share of its width."""
        now, zones = self._own.conditions(*self._ports), self.zones
        width = max(share * math.tan(zones.half_angle) * now.distance, self._corridors["max_offset"].item())
        return bool(now.lateral_offset <= width and -TIP < now.distance < zones.length)

    def planner(self) -> Planner:
        """One for this moment."""
        own, target = self._own, self._target
        coasting = Coasting(own.frame, (own.ship, own.stack), (target.ship, target.stack))
        horizon, others = self.rules.passive_safety or 0.0, Bystanders(own, target.ship)
        planner = Planner(coasting, own.time, self.zones, horizon, self.acceleration, others)
        planner.speed_doubt = DEVIATIONS * target.spread().velocity
        return planner

    def can_circle(self) -> bool:
        """Whether the thrusters can follow the corridor's entry as the target turns."""
        spin = math.hypot(*self._target.angular_velocity)
        return spin * spin * math.hypot(*self._entry()) < _MOST_CIRCLING * self.acceleration

    def ship_ahead(self) -> Vessel | None:
        """Another ship that this one would reach before it could stop, with some seconds to spare."""
        planner = self.planner()
        planner.is_blocked(self._own.time + _WARNING_SECONDS + self.speed / self.acceleration)
        return planner.blocker

    def lack_of_propellant(self, planned: float, corridor_length: float) -> str | None:
        """Why the ship cannot spend `planned` m/s, fly so far down the corridor, and still abort, if so."""
        frame, zones = self._own.frame, self.zones
        speed = self._own.ship.model.settings.docking_speed
        # Coriolis takes 2 n of delta-v for each meter along the corridor.
        per_meter = 2.0 * frame.orbit.mean_motion if frame else 0.0
        stops = sum(hold[0] < corridor_length for hold in zones.holds) + (corridor_length > 0.0)
        inward, outward = stops * speed + per_meter * corridor_length, 3.0 * speed + per_meter * zones.entry
        lack = self._delta_v.lack(_PROPELLANT_MARGIN * (planned + inward + outward))
        return lack and f"there is too little propellant to go on and still abort: {lack}"

    def can_leave(self) -> bool:
        """Whether the ship is outside the corridor, and so far from the target's hull that it can fly
        outward."""
        return self.distance > radius_of(self._own) + radius_of(self._target) and not self.is_in_cone()

    def steer_out(self, goal: Goal) -> None:
        """Lead the ship straight away from the target."""
        target = self._target.stack[0]
        place = relative_motion(self._own.stack[0], target, math.inf)[0] - target.center
        goal.position = target.center + place * (2.0 * self.zones.entry / math.hypot(*place))
        goal.spin_radius = goal.top_rate = 0.0
        goal.acceleration, goal.top_speed = self.acceleration, self._own.ship.model.settings.docking_speed

    def steer_round(self, goal: Goal) -> None:
        """Lead the ship along the great circle to the entry, in the target's frame."""
        target, entry = self._target.stack[0], self._entry()
        place = relative_motion(self._own.stack[0], target, math.inf)[0] - target.center
        radius, up = math.hypot(*entry), place / math.hypot(*place)
        ahead = entry + radius * _BELOW_OR_ASIDE
        ahead -= up * (up @ ahead)
        point = radius * (up * math.cos(_LEAD) + ahead / math.hypot(*ahead) * math.sin(_LEAD))
        goal.position = target.center + (entry if up @ entry > radius * math.cos(_LEAD) else point)
        goal.acceleration = _STEERING * self.acceleration
        limit = SPEED_SHARE * self.zones.speed_at(self.zones.clear_radius)
        goal.top_speed = min(
            radius / _ROUND_SECONDS, limit, math.sqrt(_CIRCLING * self.acceleration * radius)
        )

    def _entry(self) -> Array:
        """In the target's axes."""
        corridor = self._corridors[0]
        return np.array(
            corridor.mated_position + self.zones.entry * corridor.axis - self._target.stack["center"][0]
        )
