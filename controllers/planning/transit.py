"""The flight from anywhere to the entry of a docking corridor, and whether the ship fits down it."""

import math

import numpy as np

from sim3d.compiled import Array, Rows
from sim3d.controllers.guidance.corridor import MAX_LOOSENESS, TOP_RATE
from sim3d.controllers.guidance.limits import GENTLE
from sim3d.controllers.guidance.pose import Goal, new_goal
from sim3d.controllers.navigation.estimate import Estimate
from sim3d.controllers.navigation.relative import relative_motion, turn_between
from sim3d.controllers.planning.forecast import Pace, course_track
from sim3d.controllers.planning.hulls import members_of, radius_of, spin_of
from sim3d.controllers.planning.intercept import EntryPath, Meeting
from sim3d.controllers.planning.route import Route, margin_for
from sim3d.controllers.planning.routing import are_clear
from sim3d.controllers.planning.traffic import Traffic
from sim3d.controllers.protocol import Vessel
from sim3d.spatial import norm, quat

_TRIP_TIME = 280.0
"""Seconds. A trip that would take longer at docking speed is flown faster."""
_CORRIDOR_TIME, _CORRIDOR_PACE = 40.0, 6.0
"""Seconds. A ship gains only as much speed in the corridor as covers it in the first; see `Corridor.pace`."""
_FIRST_STAGE = 5.0
"""Meters. The corridor is at least this long, if the target's spin allows."""
_CONE_SLOPE, _CONE_TILT = 0.7, math.radians(20)
"""A ship this near the axis, and this near the right attitude, may go straight in."""
_SLOW_SPIN, _LIGHT_CIRCLING = 0.3, 0.2
"""The ship flies round a target in the target's own frame if that takes under these shares of its speed and
of its thrust."""
_EASY_LOAD, _MOST_LOAD = 0.55, 0.85
"""Shares of the thrust, for circling at the entry: below the first the corridor is not shortened."""
_SHORTENINGS = (1.0, 0.65, 0.4, 0.0)
_SHORTEST_CORRIDOR = 1.6
"""Times the gate's distance."""
_MEETINGS_TRIED = 40
_WAITING_DISTANCE = 1.3
"""From the entry, over the radius within which the target could hit the ship."""
_TURN_SHARE, _LEAST_RATE = 0.7, math.radians(0.3)


class Transit:
    """The goal that leads a ship to the corridor's entry. Its frame turns with the target unless that
    `spins`."""

    def __init__(self, traffic: Traffic, target: Estimate, corridors: Rows) -> None:
        self._traffic, self._own, self._target, self._corridors = traffic, traffic.own, target, corridors
        target_radius = radius_of(target)
        self._doubt = traffic.doubt(traffic.others())
        self.margin = margin_for(traffic.radius, target_radius) + self._doubt
        self._reach = target_radius + traffic.radius + self.margin
        self.goals: Rows = new_goal()
        goal = self.goal
        goal.orientation[:], goal.top_rate = corridors[0].orientation, TOP_RATE
        goal.looseness, goal.spin_radius = MAX_LOOSENESS, self._reach + traffic.radius + self.margin
        self.route = Route(traffic, self.goals, target.stack, self.margin)
        self._start = self.route.place
        self._place_entry()
        self.cruise = self.speed_for(self._own.ship, math.dist(self._start, self._axis_points[0]))
        spin, reach = (
            spin_of(target.stack),
            max(self._reach, math.dist(self._axis_points[0], target.stack[0].center)),
        )
        circling = spin * spin * reach
        self.spins = spin * self._reach > _SLOW_SPIN * self.speed_for(self._own.ship, 2.0 * self._reach)
        self.spins |= circling > _LIGHT_CIRCLING * traffic.acceleration
        goal.acceleration = GENTLE * (traffic.acceleration - circling * (not self.spins))
        self.meeting: Meeting | None = None

    @property
    def goal(self) -> Goal:
        goal: Goal = self.goals[0]
        return goal

    @staticmethod
    def speed_for(ship: Vessel, length: float) -> float:
        """The cruising speed for a trip of this length."""
        return max(ship.model.settings.docking_speed, length / _TRIP_TIME)

    def _place_entry(self) -> None:
        """The corridor begins at the first place on its axis where the ship could turn freely."""
        corridor = self._corridors[0]
        nearest = max(2.0 * corridor.gate, _FIRST_STAGE, corridor.stop_at) + self.margin
        distances = nearest + self.goal.spin_radius * np.linspace(0.0, 2.0, 200)
        points = corridor.mated_position + distances[:, None] * corridor.axis
        self.route.survey(points[0], self._traffic.others())
        first = int(are_clear(self.route.planes + self.route.clearance, points, points).argmax())
        self._axis_points = points[first::10].copy()
        corridor.radius = self._traffic.radius
        self._set_entry(distances[first])

    def _set_entry(self, entry: float) -> None:
        corridor = self._corridors[0]
        corridor.entry, corridor.taper = entry, max(2.0, 2.0 * entry / self.margin)

    def enter_corridor(self) -> None:
        """Set the corridor's speeds. Any that the ship brings along the axis is kept, since it is paid
        for."""
        corridor = self._corridors[0]
        place, velocity, _, _ = relative_motion(self._own.stack[0], self._target.stack[0], math.inf)
        way = corridor.mated_position + corridor.stop_at * corridor.axis - place
        length = math.hypot(*way)
        wanted = max(
            float(way @ velocity) / (length + 1e-9), length / _CORRIDOR_TIME, 2.0 * corridor.contact_speed
        )
        most = self.speed_for(self._own.ship, 2.0 * corridor.entry)
        corridor.top_speed, corridor.pace = most if self.spins else min(wanted, most), _CORRIDOR_PACE

    def corridor_distance(self) -> float | None:
        """How far out the ship is, if it is in front of the port, roughly facing it, and can slide onto its
        axis."""
        corridor, start = self._corridors[0], self._start
        orientation = relative_motion(self._own.stack[0], self._target.stack[0], math.inf)[2]
        tilt = norm(turn_between(orientation, quat(corridor.orientation)))
        distance = float((start - corridor.mated_position) @ corridor.axis)
        on_axis = corridor.mated_position + distance * corridor.axis
        offset = math.dist(on_axis, start)
        if not -corridor.max_offset < distance < corridor.entry + self.margin or tilt > _CONE_TILT:
            return None
        if offset < corridor.max_offset + 0.5 * min(distance, corridor.mouth):
            return distance
        in_cone = offset < _CONE_SLOPE * distance and not self.spins
        return distance if in_cone and are_clear(self.route.hull_planes(), start, on_axis[None])[0] else None

    def can_circle(self) -> bool:
        """For a target that `spins`: shorten the corridor if need be, and return whether the thrusters can
        follow its entry."""
        corridor, target = self._corridors[0], self._target.stack
        longest, shortest = corridor.entry, max(_SHORTEST_CORRIDOR * corridor.gate, corridor.stop_at)
        trip = math.dist(self._start, self._axis_points[0]) / self.cruise + self._turn_time()
        for share in _SHORTENINGS:
            entry = shortest + share * (longest - shortest)
            self._path = EntryPath(self._traffic, target, self._corridors, entry, trip)
            if (least := self._path.loads.min()) <= _EASY_LOAD:
                break
        self._most_load = min(max(_EASY_LOAD, 1.1 * least), _MOST_LOAD)
        self._set_entry(entry)
        return bool(least <= _MOST_LOAD)

    def _turn_time(self) -> float:
        """For half a turn, at most."""
        inertia, torques = self._own.stack["inertia"][0].diagonal(), self._traffic.actuator.authority[:, 3:]
        return math.pi / TOP_RATE + 2.0 * math.sqrt(math.pi * float((inertia / torques).max()) / GENTLE)

    def plan(self) -> bool:
        """Start on a way to the entry, or to where the ship can wait for it. Returns False if there is none.

        If parked ships leave none, it takes the way that the target alone leaves, and will have to wait.
        """
        end, nodes = self._axis_points[0], [self._axis_points]
        if self.spins:
            speed = self._corridors[0].contact_speed
            end, nodes = self._path.waiting_place(self._most_load, speed, _WAITING_DISTANCE * self._reach), []
            self.goal.spin_radius, self.goal.orientation[:] = 0.0, self._own.orientation
            self.route = Route(self._traffic, self.goals, self._target.stack, self.margin)
        for ships in (self._traffic.others(), members_of(self._target.ship)):
            self.route.survey(end, ships)
            if self.route.plan(end, nodes):
                self.goal.top_speed = speed = max(
                    self.cruise, self.speed_for(self._own.ship, self.route.length)
                )
                self.route.turn_at(self._rate_for(self.route.length / speed))
                return True
        return False

    def _rate_for(self, seconds: float) -> float:
        """A rate that brings the ship to its attitude well within a trip of this long. Faster only costs
        more."""
        orientation = relative_motion(self._own.stack[0], self._target.stack[0], self.goal.spin_radius)[2]
        angle = norm(turn_between(orientation, quat(self.goal.orientation)))
        return min(max(angle / (_TURN_SHARE * seconds + 1e-9), _LEAST_RATE), TOP_RATE)

    def plan_meeting(self, pace: Pace) -> bool:
        """Start on a straight run to meet the entry, at a `pace` like this, if one clears all parked
        ships."""
        traffic, target, corridor = self._traffic, self._target.stack, self._corridors[0]
        ships = [ship for ship in traffic.others() if traffic.is_parked(ship, target, 0.0)]
        ships += [ship for ship in members_of(self._target.ship) if ship not in ships]
        start, room = (
            self._own.stack["position"][0] - target["position"][0],
            max(self.margin, 0.5 * corridor.entry),
        )
        meetings = self._path.meetings(self.cruise, self._most_load, room, 0.0)
        # The cheapest are much alike, so the tries are spread ever wider.
        for index in np.unique(np.geomspace(1, len(meetings) or 1, _MEETINGS_TRIED).astype(int))[
            : len(meetings)
        ]:
            meeting = meetings[index - 1]
            angle = norm(turn_between(quat(self._own.orientation), meeting.orientation))
            if meeting.seconds - meeting.lead < self._turn_time() * angle / math.pi:
                continue
            times = traffic.times(meeting.seconds - meeting.lead, ships)
            speed = math.dist(meeting.place, start) / meeting.seconds
            run = pace._replace(
                spin_radius=0.0, top_speed=speed, top_rate=TOP_RATE, orientation=meeting.orientation
            )
            track = course_track(
                self._own.stack, target, np.array([[*meeting.place, self._reach]]), run, times
            )
            if not traffic.first_conflict(times, traffic.mover(track), traffic.hazards(ships, times, target)):
                self._start_run(meeting)
                return True
        return False

    def _start_run(self, meeting: Meeting) -> None:
        self.meeting, self._meeting_time, goal = meeting, self._own.time + meeting.seconds, self.goal
        goal.position[:], goal.orientation[:] = meeting.place, meeting.orientation
        goal.spin_radius, goal.top_rate, goal.overrun, goal.radius = 0.0, TOP_RATE, self._reach, 1e-9
        self.keep_time()

    def keep_time(self) -> float:
        """Set the speed that makes the meeting. Returns the seconds until the corridor's law must take
        over."""
        assert self.meeting is not None
        left = self._meeting_time - self._own.time
        place = self._own.stack["position"][0] - self._target.stack["position"][0]
        self.goal.top_speed = math.dist(self.meeting.place, place) / max(left, self._traffic.period)
        return left - self.meeting.lead

    def is_off_forecast(self) -> bool:
        """Whether the target has turned so far from its forecast that the run may no longer clear it."""
        shift = self._path.forecast_error(self._target.stack) * radius_of(self._target)
        return shift > self._traffic.still_margin(self._target.ship)

    def corridor_waypoints(self) -> Array:
        """The way that the corridor's law goes: in as far as its offset allows, onto the axis, and along
        it."""
        row = self._corridors[0]
        place = relative_motion(self._own.stack[0], self._target.stack[0], math.inf)[0]
        mated, axis, stop = row["mated_position"], row["axis"], max(row["stop_at"], row["keep_back"])
        distance = (place - mated) @ axis
        offset = place - mated - distance * axis
        waiting = min(row["gate"] + row["taper"] * math.hypot(*offset), row["entry"])
        on_axis = mated + min(distance, max(waiting, stop)) * axis
        places = on_axis + offset, on_axis, mated + stop * axis
        return np.column_stack([places, (row["entry"], row["entry"], 0.0)])

    def waypoints(self) -> Array:
        """See `course_track`."""
        goal = self.goal
        direct = self.meeting or len(self.route.waypoints) == 0
        return np.array([[*goal.position, goal.overrun]]) if direct else self.route.waypoints

    def match_speed(self) -> None:
        """Only come to rest beside the target."""
        goal = self.goal
        goal.top_speed, goal.top_rate, goal.looseness = 0.0, 0.0, 1.0
        goal.spin_radius *= not self.spins

    def next_leg(self) -> bool:
        """Go on from a waypoint. Returns False at the corridor's entry. At a waiting place, the ship
        stops."""
        if self.route.next_leg():
            return True
        if self.spins:
            self.goal.overrun, self.goal.radius = 0.0, 1e-9
        return self.spins

    def is_stale(self, is_old: bool) -> bool:
        """Whether a new plan is due: the ship has strayed or, if the plan `is_old`, it has yet to find a
        way to meet a spinning port, or is less sure where the target is."""
        is_vaguer = is_old and self._traffic.doubt([self._target.ship]) > 0.5 * (self._doubt + self.margin)
        return (is_old and self.spins) or is_vaguer or self.route.has_strayed()

    def can_stop_at_once(self) -> bool:
        """Whether the ship is so slow that it keeps to any route within the margin."""
        velocity = relative_motion(
            self._own.stack[0], self._target.stack[0], self.goals["spin_radius"].item()
        )[1]
        return norm(velocity) ** 2 < self.margin * self._traffic.acceleration
