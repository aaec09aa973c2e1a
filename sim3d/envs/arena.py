"""The `World` in which an environment's ships fly or, in a batch, in which they touch."""

import math

import numpy as np

from sim3d.collision.shape import Shape
from sim3d.compiled import Rows
from sim3d.docking.conditions import Conditions
from sim3d.docking.coupling import mismatch
from sim3d.docking.mechanism import mechanism_for
from sim3d.docking.port import Port
from sim3d.dynamics.body import new_body
from sim3d.envs.episode_world import EpisodeWorld
from sim3d.envs.rows import BOUNCE, COLLISION, FLYING, REASONS, SUCCEEDED
from sim3d.envs.settings import Settings
from sim3d.envs.task import Scene
from sim3d.errors import InputError, Named
from sim3d.events import Event
from sim3d.hull import model_shape
from sim3d.model.loading import load_model
from sim3d.model.spec import PortSpec, ShipModel
from sim3d.ship import Ship

_USUAL_TARGETS = ("station", "dreadnought")
NEARBY = 5.0, 15.0
"""Meters from the port, at which a docking starts by default."""
_LONGEST_MOUTH = 2.0
_CLEAR_OF_TARGET = 2.0, 3.5
"""Times the two ships' radii, at which any other task with a target does."""


def nearby_scale(mouth: float) -> float:
    """Mechanisms that overlap from far out have their default starts that much farther."""
    return max(1.0, mouth / _LONGEST_MOUTH)


class Arena:
    """A ship and any target. With none, `target_body` is an empty point at the origin.

    A batch works out the orbit's loads itself, so its arena is not `in_orbit`.
    """

    def __init__(self, settings: Settings, in_orbit: bool = True) -> None:
        model = load_model(settings.model)
        if not model.thrusters:
            raise InputError(f"{model.name} has no thrusters, so there is nothing to learn to fly")
        docking = _docking(model, settings) if settings.docks else None
        orbit = settings.orbit if in_orbit else None
        self.world = EpisodeWorld(settings.dt, wear=settings.wear, limits=settings.limits, orbit=orbit)
        self.ship = self.world.add(model, name="ship")
        self.target: Ship | None = None
        self.port: Port | None = None
        self.target_port: Port | None = None
        self.target_body, self.target_shape = new_body(1.0, np.zeros(3), np.eye(3)), Shape(())
        self._to_capture = settings.task.until_capture
        if settings.task.goal != "origin":
            target = docking[1] if docking else load_model(settings.target or _USUAL_TARGETS[0])
            apart = 4.0 * (self.ship.shape.radius + model_shape(target).radius)
            self.target = self.world.add(target, name="target", position=(apart, 0.0, 0.0))
            self.target_body, self.target_shape = self.target.body, self.target.shape
        if docking and self.target:
            self.port, self.target_port = self.ship.ports[docking[0].name], self.target.ports[docking[2].name]
            # Every episode meets the same mechanism, whatever its ship has burned.
            self.port.keep_coupling(self.target_port)
            scale = nearby_scale(self.port.coupling(self.target_port).mouth)
            settings = settings.suited_to([distance * scale for distance in NEARBY])
        elif self.target:
            radii = self.ship.shape.radius + self.target.shape.radius
            settings = settings.suited_to([share * radii for share in _CLEAR_OF_TARGET])
        self.scene = Scene(settings, self.ship, self.target, self.port, self.target_port)
        self.contact_manager = self.world.contact_manager

    def take_up(self, episode: Rows, head: Rows, steps: int) -> None:
        """Forget what went on here before, and set the clock and the ports as in one episode's rows.

        `head` is empty unless the task goes on to capture.
        """
        self.contact_manager.rewind(steps)
        if self.port and self.target_port and len(head) and episode["engaged"][0]:
            self.contact_manager.resume(self.port, self.target_port, head)

    def finish_step(self, left: float) -> None:
        """Have pybullet fly the last `left` seconds of a control step, under the bodies' present thrust.

        Unless the task goes on to capture, it stops as soon as anything touches.
        """
        assert self.target is not None
        self.contact_manager.finish_step(self.ship, self.target, left, not self._to_capture)

    def judge(self, episode: Rows, head: Rows) -> bool:
        """Note in one episode's rows what touched in the last step. Returns whether that has ended it."""
        manager, outcome = self.contact_manager, FLYING
        if not (manager.touches or manager.mechanisms or manager.events):
            return False
        for event in manager.events:
            outcome = outcome or self._outcome_of(event, episode)
        manager.events.clear()
        # A touch that follows a collision closely has no event of its own.
        if outcome == FLYING and any(set(pair) != {self.port, self.target_port} for pair in manager.touches):
            outcome = COLLISION
        if self.port and self.port.engagement:
            head[:] = self.port.engagement.head
        episode["outcome"], episode["target_moves"] = outcome, True
        return outcome != FLYING

    def _outcome_of(self, event: Event, episode: Rows) -> int:
        if event.kind == "contact":
            met = set(zip(event.ships, event.ports, strict=True))
            if met != {(port.ship.name, port.name) for port in (self.port, self.target_port) if port}:
                return COLLISION
            episode["engaged"], episode["breached"] = True, event.mishap == "limits"
            episode["first_contact"] = [getattr(event, name) for name in Conditions._fields]
            if self._to_capture:
                return FLYING
            return REASONS.index(event.exceeded[0]) if event.mishap else SUCCEEDED
        if event.mishap not in (None, "loads"):
            return BOUNCE if event.mishap == "bounce" else COLLISION
        return SUCCEEDED if event.kind == "capture" else FLYING


def _docking(model: ShipModel, settings: Settings) -> tuple[PortSpec, ShipModel, PortSpec]:
    """The port, the target and its port, as named or, for any left open, the first that suit."""
    ports, reason = _ports(model, settings.port), f"{model.name} has no docking port"
    for target in map(load_model, _USUAL_TARGETS if settings.target is None else [settings.target]):
        pairs = [(port, other) for port in ports for other in _ports(target, settings.target_port)]
        if matching := [pair for pair in pairs if not mismatch(*pair)]:
            port, other = min(matching, key=lambda pair: (ports.index(pair[0]), _size_ratio(*pair)))
            return port, target, other
        if pairs:
            port, other = pairs[0]
            reason = f"Of {model.name}.{port.name} and {target.name}.{other.name}, {mismatch(port, other)}"
        elif ports:
            reason = f"{target.name} has no docking port"
        if settings.target_port:
            break
    raise InputError(f"The {settings.task_name} task needs two ports that match. {reason}")


def _ports(model: ShipModel, name: str | None) -> list[PortSpec]:
    ports = Named(f"port of {model.name}", {port.name: port for port in model.ports})
    return list(ports.values()) if name is None else [ports[name]]


def _size_ratio(port: PortSpec, other: PortSpec) -> float:
    return abs(math.log(mechanism_for(port).diameter / mechanism_for(other).diameter))
