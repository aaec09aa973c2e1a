"""The rows of one environment or of many, and all that is done to them in the same way for both."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from sim3d.binding import bound
from sim3d.collision.gap import gap_between
from sim3d.collision.shape import Shape
from sim3d.compiled import Rows
from sim3d.controllers.allocation.allocator import ArrayState
from sim3d.controllers.array.kernels import refresh_all
from sim3d.docking.head import Head
from sim3d.dynamics.body import MOTION, set_motion
from sim3d.envs.arena import Arena
from sim3d.envs.expert import ExpertState, advise
from sim3d.envs.rows import Episode
from sim3d.envs.settings import Settings
from sim3d.envs.setups import new_setup, set_start
from sim3d.envs.spaces import SINGLE, Singles, action_space, checked_actions, observation_names
from sim3d.envs.stepping import (
    all_finite,
    command_one,
    conclude_one,
    look_again,
    repeat_observations,
    restart,
)
from sim3d.envs.threads import ThreadPool
from sim3d.envs.wrench import allocate_all
from sim3d.errors import InputError, UnknownNameError
from sim3d.model.files import shown
from sim3d.propulsion.building import hardware_rows
from sim3d.propulsion.rows import Firing
from sim3d.ship import Ship

MAX_THRUSTERS_IN_ALL = 2**25


class Fleet:
    """With `count=None` the rows are the arena's own, so that its world flies them."""

    def __init__(
        self,
        settings: Settings,
        arena: Arena,
        count: int | None = None,
        threads: int | None = None,
        ship: Ship | None = None,
    ) -> None:
        self.settings, self.arena = settings, arena
        self.ship = ship = ship or arena.ship
        array, self.count = ship.thrusters, count or 1
        if self.count * len(array) > MAX_THRUSTERS_IN_ALL:
            most = MAX_THRUSTERS_IN_ALL // len(array)
            raise InputError(f"With {len(array)} thrusters each, num_envs can be at most {most}")
        self._check_faults(settings)
        self.setups, self._fresh_experts = new_setup(settings, arena, ship)
        self._as_built = array.hardware.copy()
        self._scatters = any(t.thrust_scatter or t.alignment_scatter_deg for t in ship.model.thrusters)
        if count is None:
            self.hardware, self.firing, self.plants = array.hardware[None], array.firing[None], array.states
            self.bodies = ship.body
            self.targets = arena.target_body if ship is arena.ship else arena.target_body.copy()
        else:
            self.hardware, self.firing = self._as_built[None].copy(), Firing.rows((count, len(array)))
            self.plants, self.bodies = ArrayState.rows(count), ship.body.repeat(count)
            self.targets = arena.target_body.repeat(count)
        self.episodes, self.experts = Episode.rows(self.count), ExpertState.rows(self.count)
        self.heads = Head.rows(self.count if settings.task == "capture" else 0)
        self.due = np.ones(self.count, bool)
        """Which environments are waiting for a new episode."""
        self.started = self.seeded = False
        shape = arena.target_shape
        if ship is not arena.ship:
            shape = Shape(())
        self.shapes = ship.shape.table, ship.shape.vertices, shape.table, shape.vertices

        self.observation_names = observation_names(settings, len(array))
        self.observation_size = max(part.stop for part in self.observation_names.values())
        self.action_space = action_space(settings.action, len(array), self.setups["longest_pulse"].item())
        self.action_size = 6 if settings.action == "wrench" else len(array)
        self.pool = ThreadPool(self.count, threads)
        self._columns = [array.estimate.columns.copy() for _ in range(self.pool.size)]
        self._throttles = np.zeros((self.count, len(array)), SINGLE)
        self._all_finite = bound(all_finite, then=(self._throttles[0],))
        self._entry_points: dict[object, Callable[..., Any]] = {}
        ages = settings.wear or ship.tanks or ship.model.settings.health_loss_per_day
        if self.count == 1 or ages or self._scatters or settings.start.most_faults:
            self.stop_sharing_hardware()

    def stop_sharing_hardware(self) -> None:
        """Give each environment thrusters of its own, as it needs once their condition can differ."""
        if len(self.hardware) < self.count:
            self.hardware = self.hardware.repeat(self.count, axis=0)
            self._entry_points.clear()
        self.setups["own_hardware"] = True

    def call(self, kernel: Callable[..., Any], *rest: object) -> Any:
        """Call a kernel whose first arguments are the fleet's rows."""
        entry_point = self._entry_points.get(kernel)
        if entry_point is None:
            rows = (
                self.setups,
                self.hardware,
                self.firing,
                self.plants,
                self.bodies,
                self.targets,
                self.episodes,
            )
            entry_point = self._entry_points[kernel] = bound(kernel, *rows, then=rest)
        return entry_point(*rest)

    def single_entry_points(
        self,
    ) -> tuple[Callable[..., None], Callable[..., tuple[float, float, float, int]]]:
        """`command_one` and `conclude_one`, each waiting only for its last argument."""
        last, shared = (self._throttles[0],), (self.setups, self.hardware)
        return (
            bound(command_one, *shared, self.firing, self.plants, self.episodes, then=last),
            bound(conclude_one, *shared, self.plants, self.bodies, self.targets, self.episodes, then=last),
        )

    def configure(self, changes: Mapping[str, object]) -> None:
        """Change some of what the coming episodes start from."""
        settings = self.settings.starting(changes)
        self._check_faults(settings)
        self.settings = settings
        set_start(settings, self.setups)
        if settings.start.most_faults:
            self.stop_sharing_hardware()

    def seed(self, seeds: Sequence[int | None], rng: np.random.Generator) -> None:
        """Restart the random streams that have a seed. At first, the others are seeded from `rng`."""
        streams = self.episodes["starts"]["state"]
        if not self.seeded:
            streams[:], self.seeded = rng.integers(2**64, size=self.count, dtype=np.uint64), True
        given = [n for n, seed in enumerate(seeds) if seed is not None]
        streams[given] = np.array([seed % 2**64 for seed in seeds if seed is not None], np.uint64)

    def restart_share(self, observations: Singles, first: int, last: int) -> None:
        """The compiled part of `restart`, for one thread."""
        if not self.call(restart, *self.shapes, self._as_built, observations, self.due, first, last):
            raise InputError(
                "The ship overlaps its target at nearly every start. Raise the start's distance, "
                "or narrow its cone_deg or angle_deg"
            )

    def finish_restart(self, observations: Singles) -> None:
        """The part of `restart` that takes Python: the model's scatter, and the user's own start."""
        if self._scatters or self.settings.place:
            for n in np.flatnonzero(self.due).tolist():
                rng = np.random.default_rng(self.episodes["events"]["state"][n])
                if self._scatters:
                    self._scatter(n, rng)
                if self.settings.place:
                    self._place(n, self.settings.place(rng))
                self.call(look_again, n, observations[n])

    def restart(self, observations: Singles) -> None:
        """Begin an episode wherever one is due, and write its first observation."""
        self.pool.run(lambda _, first, last: self.restart_share(observations, first, last))
        self.finish_restart(observations)
        self.due[:], self.started = False, True

    def last_observations(self, true: bool = False) -> Singles:
        """The latest observations again. The `true` ones have no noise, and end in the thrusters' health."""
        setups, size = self.setups, self.observation_size
        if true:
            setups = setups.copy()
            setups["noisy"], setups["observes_health"] = False, True
            size += 0 if self.settings.observe_health else self.firing.shape[1]
        observations = np.empty((self.count, size), SINGLE)
        repeat_observations(setups, self.hardware, self.targets, self.episodes, observations)
        return observations

    def take_up_move(self, n: int) -> None:
        """Note that Python has moved a ship. That earns nothing, and before any action it is the start."""
        episodes, unused = self.episodes[n : n + 1], np.empty(self.observation_size, SINGLE)
        before = episodes.copy()
        episodes["steps"] = 0
        self.call(look_again, n, unused)
        if before["steps"].item():
            for name in ("remoteness", "mismatch", "position", "velocity", "attitude", "rate"):
                before[name] = episodes[name]
            episodes[:] = before
            return
        self._widen_bounds(n)
        self.call(look_again, n, unused)
        episodes["sensors"] = before["sensors"]

    def checked(self, actions: Any, shape: tuple[int, ...]) -> Singles:
        if not self.started:
            raise InputError("Call reset() before step()")
        return checked_actions(actions, shape, self._all_finite)

    def throttles_for(self, wrenches: Singles, thread: int, first: int, last: int) -> Singles:
        """Allocate these environments' wrench actions, into an array that holds the throttles of all."""
        self.call(allocate_all, self._columns[thread], wrenches, self._throttles, first, last)
        return self._throttles

    def expert_actions(self) -> Rows:
        """The autopilot's action in each environment."""
        if not self.started:
            raise InputError("Call reset() before expert_action()")
        actions = np.empty((self.count, self.action_size), SINGLE)
        rows = self.experts, self._fresh_experts
        self.pool.run(lambda k, first, last: self.call(advise, *rows, self._columns[k], actions, first, last))
        return actions.astype(self.action_space.dtype, copy=False)

    def _check_faults(self, settings: Settings) -> None:
        faults, thrusters = settings.start.most_faults, len(self.ship.thrusters)
        if faults > thrusters:
            raise InputError(
                f"The start asks for up to {faults} faulty thrusters, and the ship has {thrusters}"
            )

    def _scatter(self, n: int, rng: np.random.Generator) -> None:
        drawn = hardware_rows(self.ship.model.thrusters, list(self.ship.tanks), rng)
        for field in ("wrench", "gain"):
            self.hardware[field][n] = drawn[field]
        refresh_all(self.hardware[n], self.plants[n : n + 1])

    def _place(self, n: int, motion: object) -> None:
        if not isinstance(motion, Mapping):
            raise InputError(
                f"place must return a dictionary with any of {', '.join(MOTION)}, not {shown(motion)}"
            )
        body = self.bodies[n : n + 1]
        for name in motion.keys() - MOTION:
            raise UnknownNameError("key from place", name, MOTION)
        set_motion(body, motion, "from place")
        if gap_between(body, self.ship.shape, self.targets[n : n + 1], self.arena.target_shape) < 0:
            raise InputError(f"place has put the ship inside its target, at {body['position'][0].tolist()}")
        self.call(look_again, n, np.empty(self.observation_size, SINGLE))
        self._widen_bounds(n)

    def _widen_bounds(self, n: int) -> None:
        """Leave a start that is worse than any of `settings.start` as much room as the worst of those."""
        margins, bounds = self.settings.bounds, self.episodes["bounds"]
        angles = {"attitude": math.radians(margins.attitude_deg), "rate": math.radians(margins.rate_deg)}
        for name, margin in {"position": margins.position, **angles}.items():
            bounds[name][n] = max(bounds[name][n], math.hypot(*self.episodes[name][n]) + margin)
