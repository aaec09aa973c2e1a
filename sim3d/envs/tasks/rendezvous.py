"""The task that flies from afar, in orbit, by the rules of an approach."""

import math
from typing import Any

import numpy as np

from sim3d.controllers.planning.kick_search import speed_allowed
from sim3d.controllers.rules import TIP, Rules, is_in_corridor, zones_of
from sim3d.envs import Memory, Scene, cost, each_step, observation, potential
from sim3d.envs.tasks.docking import DockTask
from sim3d.errors import InputError
from sim3d.spatial import add, dot, norm, quat, sub, unrotate, vec

_FAR = 100.0
"""Meters that count as much in `progress` as one radian."""


class RendezvousTask(DockTask):
    """Dock from 500 m. Each second that breaks one of the keyword `rules` is a cost with that rule's name."""

    defaults = {
        "dt": 0.5,
        "time_limit": 6000.0,
        "orbit": {"altitude": 400e3, "inclination_deg": 51.6},
        "rules": {"keep_out": 200, "corridor_deg": 10, "speed_limit": ((10, 0.15), (200, 0.6))},
        "bounds": {"position": 500},
        "start": {"distance": 500},
    }
    radius, slope, length, mouth = Memory(), Memory(), Memory(), Memory()
    speeds, goal_offset = Memory(np.zeros((2, 1))), Memory(np.zeros(3))
    has_entered, trespasses = Memory(False), Memory(False)

    def prepare(self, scene: Scene) -> None:
        super().prepare(scene)
        rules, ship, target = scene.settings.rules or Rules(), scene.ship, scene.target
        assert target and scene.port and scene.target_port
        if rules.holds or rules.passive_safety:
            raise InputError("The rendezvous task has no cost for holds or passive_safety. Leave them out")
        zones = zones_of(rules, ship, target)
        self.radius = zones.radius if rules.keep_out or rules.corridor_deg else 0.0
        self.slope, self.length = math.tan(zones.half_angle), zones.length
        self.mouth, self.speeds = scene.settings.limits.lateral_offset, (zones.ranges, zones.speeds)
        # From the target's center of mass to the ship's, once docked, in the axes of the target's port.
        own, other = (
            unrotate(quat(port.frame[0].orientation), sub(vec(port.frame[0].point), vec(center)))
            for port, center in (
                (scene.port, ship.model.mass_properties.center),
                (scene.target_port, target.model.mass_properties.center),
            )
        )
        self.goal_offset = add(other, (own[0], own[1], -own[2]))

    @observation(scale=200.0, compiled=True)
    def far_position(self: Any, state: Any) -> Any:
        return state.position

    @observation(scale=1.0, compiled=True)
    def far_velocity(self: Any, state: Any) -> Any:
        return state.velocity

    @potential(compiled=True)
    def progress(self: Any, state: Any) -> Any:
        return state.distance / _FAR + state.angle

    @each_step(compiled=True)
    def note_zone(self: Any, state: Any) -> None:
        inside = norm(add(vec(state.position), vec(self.goal_offset))) < self.radius
        allowed = is_in_corridor(vec(state.port_position), self.slope, self.mouth, self.length)
        self.has_entered = inside and (self.has_entered or allowed)
        self.trespasses = inside and not (allowed or state.touching)

    @cost(compiled=True)
    def keep_out(self: Any, state: Any) -> Any:
        return state.seconds * (self.trespasses and not self.has_entered)

    @cost(compiled=True)
    def corridor(self: Any, state: Any) -> Any:
        return state.seconds * (self.trespasses and self.has_entered)

    @cost(compiled=True)
    def speed_limit(self: Any, state: Any) -> Any:
        distance = norm(vec(state.port_position))
        closing = -dot(vec(state.port_position), vec(state.port_velocity)) / (distance + 1e-300)
        return state.seconds * (distance > TIP and closing > speed_allowed(self.speeds, distance))
