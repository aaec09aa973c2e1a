"""A trained policy as a pilot."""

from typing import Any

import numpy as np

from sim3d.controllers.pilots.push import Push
from sim3d.docking.coupling import mismatch
from sim3d.docking.port import Port
from sim3d.envs.harness import Harness
from sim3d.envs.like import check_alike, read_like
from sim3d.envs.policies import OnnxPolicy, as_function
from sim3d.envs.rows import FLYING, SUCCEEDED
from sim3d.envs.settings import Settings
from sim3d.envs.terms import terms_of
from sim3d.errors import InputError, vector
from sim3d.model.files import shown
from sim3d.ship import Ship
from sim3d.spatial import ZERO


class PolicyPilot:
    """Flies a ship in any `World`, with the observations, actions and timing of the environment `like`.

    `policy` is a function from one observation to one action, a Stable-Baselines3 model or an ONNX file.
    `like` is an environment, its id, or a dictionary of its `id` and keywords; a file from `export_onnx`
    needs none. In the docking tasks `target` is a port or a ship, by default the only ship that fits, and
    `port` names the ship's own. For a task that flies round a target it is a ship, by default the only other.
    For the rest it is a world point (m), by default the origin.

    It is done once the ports latch or, in the other tasks, once the task succeeds. `observation` and
    `action` are the latest. Another pilot hands over by calling `update`, and takes back by ceasing to.
    """

    def __init__(self, policy: Any, like: Any = None, target: Any = None, port: str | None = None) -> None:
        settings, normalizer = (None, None) if like is None else read_like(like)
        self._policy = as_function(policy, normalizer)
        if isinstance(self._policy, OnnxPolicy) and (told := self._policy.like) is not None:
            settings = settings or read_like(told).settings
            check_alike(told, settings)
        if settings is None:
            raise InputError(
                "This policy does not say which environment it was trained in. Give that as like"
            )
        self._settings = settings.model_copy(update={"port": port} if port else {})
        self._target = _checked_target(settings, target)
        self.done, self.stage = False, "policy"
        self.failure: str | None = None
        self.observation: Any = None
        self.action: Any = None
        self._harness: Harness | None = None
        self._push: Push | None = None
        self._next_time = 0.0

    @property
    def port(self) -> Port | None:
        """The ship's own port in a docking task, once the pilot has its ship."""
        return self._harness.port if self._harness else None

    @property
    def target_port(self) -> Port | None:
        return self._harness.target_port if self._harness else None

    @property
    def telemetry(self) -> dict[str, float]:
        """The latest action."""
        return {} if self.action is None else {f"action_{k}": a for k, a in enumerate(np.ravel(self.action))}

    def board(self, ship: Ship) -> Harness:
        """Get ready to fly `ship`, or raise an error that says why not. `update` does this by itself."""
        if self._harness is None or self._harness.ship is not ship:
            harness = Harness(self._settings, ship, _goal(self._settings, ship, self._target))
            if isinstance(self._policy, OnnxPolicy):  # Calling a function might change it.
                harness.check_fits(self._policy)
            self._harness, self._push = harness, None
            self.done, self.failure = False, None
        return self._harness

    def update(self, ship: Any, dt: float) -> None:
        """Command the thrusters for the coming step."""
        harness, now = self.board(ship), ship.world.time
        if abs(now - self._next_time) > dt / 2:
            harness.interrupt()
        self._next_time = now + dt
        if (
            harness.port
            and harness.target_port
            and not self._still_docking(harness.port, harness.target_port, dt)
        ):
            return
        if harness.is_due:
            self.observation, outcome = harness.observe()
            if outcome != FLYING and not self.done and not self._settings.docks:
                self.done = True
                self.failure = None if outcome == SUCCEEDED else f"its task failed: {harness.reason(outcome)}"
            self.action = self._policy(self.observation)
            harness.take(self.action)
        harness.command()

    def _still_docking(self, port: Port, target: Port, dt: float) -> bool:
        """Whether the policy is to fly this step. It was trained no further than its episodes went."""
        flown = ("free", "contact") if self._settings.task.until_capture else ("free",)
        if self._push is None:
            if port.stage == "free":
                return True
            if port.engagement is None or port.engagement.other(port) is not target:
                self.done, self.failure = True, self.failure or f"{port} met another port than {target}"
                return False
            # With no force, it only watches how the docking ends.
            self._push = Push(port, target, 0.0 if "contact" in flown else None)
        self._push.update(port.ship, dt)
        self.done, self.failure = self._push.done, self._push.failure
        flying = port.stage in flown and not self.done
        array = port.ship.thrusters
        if not flying and not array.firing["time_left"].any():
            array.steer(ZERO, ZERO)  # A thruster that is stuck on must still be canceled.
        self.stage = (
            "policy" if flying else "stopped" if self.failure else "docked" if self.done else "capture"
        )
        return flying


def _checked_target(settings: Settings, target: Any) -> Any:
    if settings.planar:
        raise InputError(
            "A World has no table, so a policy that was trained with planar=True cannot fly in one"
        )
    if settings.task.goal == "origin":
        if target is not None and "position" not in terms_of(settings.task):
            raise InputError(f"The {settings.task_name} task has no target")
        return np.zeros(3) if target is None else vector("The waypoint's target", target)
    if not isinstance(target, Ship | None) and not (settings.docks and isinstance(target, Port)):
        wanted = "a port or a ship" if settings.docks else "a ship"
        raise InputError(f"The target of the {settings.task_name} task is {wanted}, not {shown(target)}")
    return target


def _goal(settings: Settings, ship: Ship, target: Any) -> Any:
    if settings.docks:
        return _target_port(settings, ship, target)
    if target is None and len(ship.neighbors) != 1:
        raise InputError(f"Give the policy of {ship.name} a target ship")
    return ship.neighbors[0] if target is None else target


def _target_port(settings: Settings, ship: Ship, target: Any) -> Port:
    """`target` itself, or the first port that fits on that ship or on the only ship that has one."""
    own = [ship.ports[settings.port]] if settings.port else list(ship.ports.values())
    if isinstance(target, Port):
        if own:
            min(own, key=lambda port: bool(mismatch(port.spec, target.spec))).coupling(target)
        return target
    others = ship.neighbors if target is None else [target]
    ports = [port for other in others for port in other.ports.values() if port.stage == "free"]
    fitting = [port for port in ports if any(not mismatch(mine.spec, port.spec) for mine in own[:1])]
    fitting = fitting or [port for port in ports if any(not mismatch(mine.spec, port.spec) for mine in own)]
    if len({port.ship for port in fitting}) != 1:
        choices = ", ".join(map(str, fitting[:10])) or "none"
        raise InputError(f"Give the policy of {ship.name} a target port. Those that fit: {choices}")
    return _target_port(
        settings, ship, next((p for p in fitting if p.name == settings.target_port), fitting[0])
    )
