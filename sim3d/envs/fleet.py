"""The rows of one environment or of many, and all that is done to them in the same way for both."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from sim3d.binding import bound
from sim3d.collision.shape import Shape
from sim3d.compiled import Array, Rows
from sim3d.controllers.allocation.allocator import ArrayState
from sim3d.docking.head import Head
from sim3d.dynamics.local_frame import LocalFrame
from sim3d.envs.arena import Arena
from sim3d.envs.expert import ExpertState
from sim3d.envs.rows import PENDING, Episode, StateRow
from sim3d.envs.scorer import Scorer
from sim3d.envs.sensing import Sample, Sensors, fit_sensors, sense
from sim3d.envs.sensor_setup import new_sensors, samples_needed
from sim3d.envs.settings import Settings
from sim3d.envs.setups import new_setup, set_start
from sim3d.envs.spaces import SINGLE, Singles, action_space, checked_actions
from sim3d.envs.starts import begin, restart, show_all_in_world
from sim3d.envs.state import Which
from sim3d.envs.stepping import all_finite
from sim3d.envs.task import Scene
from sim3d.envs.threads import ThreadPool
from sim3d.envs.wrench import allocate_all
from sim3d.errors import InputError
from sim3d.propulsion.rows import Drive, Firing

MAX_THRUSTERS_IN_ALL = 2**25


class Fleet:
    """With `count=None` the rows are the scene's own, so that the arena's world flies them.

    Kernels find its rows by their names: see `call`.
    """

    settings: Settings
    episodes: Rows
    scorer: Scorer
    # The scorer makes these.
    memories: Rows
    layouts: Rows
    weights: Array
    term_values: Array
    potentials: Array

    def __init__(
        self, scene: Scene, arena: Arena, count: int | None = None, threads: int | None = None
    ) -> None:
        self.settings = settings = scene.settings
        self.scene, self.ship, self.count = scene, scene.ship, count or 1
        array, target_shape = self.ship.thrusters, scene.target.shape if scene.target else Shape(())
        self._check_size(settings)
        self.setups, self.fresh_experts = new_setup(scene)
        self.as_built = array.hardware.copy()
        self.references = self.first_references = None
        if settings.orbit:
            self.first_references = LocalFrame(settings.orbit, settings.dt).rows
            self.references = self.first_references.repeat(self.count)
        if count is None:
            self.hardware, self.firing, self.supplies = array.hardware[None], array.firing[None], array.states
            self.bodies = self.ship.body
            self.targets = arena.target_body if self.ship is arena.ship else arena.target_body.copy()
            if settings.orbit and arena.world.frame:
                self.references = arena.world.frame.rows
        else:
            self.hardware, self.firing = self.as_built[None].copy(), Firing.rows((count, len(array)))
            self.supplies, self.bodies = ArrayState.rows(count), self.ship.body.repeat(count)
            self.targets = arena.target_body.repeat(count)
        self.drives, self.drive_versions = Drive.rows((1, len(array))), np.full(self.count, -1)
        for name in self.drives.dtype.names or ():
            self.drives[name] = self.as_built[name]
        self.episodes, self.experts = Episode.rows(self.count), ExpertState.rows(self.count)
        self.states = self.seen = StateRow.rows(self.count)
        self.heads = Head.rows(self.count if settings.task.until_capture else 0)
        self.waiting: Rows = np.zeros((self.count, 0, len(array)), SINGLE)
        """A ring of the commands that are on their way to the thrusters."""
        self.sensors: Rows | None = None
        self.samples = Sample.rows((self.count, 0))
        self.due = np.ones(self.count, bool)
        """Which environments are waiting for a new episode."""
        self.started = self.seeded = False
        self.scorings = 0
        """Goes up whenever the state may have changed."""
        self.shapes = (
            self.ship.shape.table,
            self.ship.shape.vertices,
            target_shape.table,
            target_shape.vertices,
        )

        self.action_space = action_space(settings.action, len(array), self.setups["longest_pulse"].item())
        self.action_size = 6 if settings.action == "wrench" else len(array)
        self.pool = ThreadPool(self.count, threads)
        self.columns = [array.estimate.columns.copy() for _ in range(self.pool.size)]
        self._throttles = np.zeros((self.count, len(array)), SINGLE)
        self._all_finite = bound(all_finite, then=(self._throttles[0],))
        self._entry_points: dict[object, Callable[..., Any]] = {}
        self.scorer = Scorer(self, scene)
        self.take_settings(settings)
        if (
            self.count == 1
            or settings.wear
            or self.ship.tanks
            or self.ship.model.settings.health_loss_per_day
        ):
            self.stop_sharing_hardware()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_entry_points": {}}

    def entry_point(self, kernel: Callable[..., Any], *rest: object) -> Callable[..., Any]:
        """`kernel`, waiting only for arguments like `rest`. Those before are the rows of the same names."""
        names = list(inspect.signature(kernel).parameters)
        return bound(kernel, *(getattr(self, name) for name in names[: len(names) - len(rest)]), then=rest)

    def call(self, kernel: Callable[..., Any], *rest: object) -> Any:
        """Call a kernel's `entry_point`."""
        entry_point = self._entry_points.get(kernel)
        if entry_point is None:
            entry_point = self._entry_points[kernel] = self.entry_point(kernel, *rest)
        return entry_point(*rest)

    def replace_rows(self, **rows: Rows | None) -> None:
        """Use these arrays from now on, in place of the rows of the same names."""
        vars(self).update(rows)
        self._entry_points.clear()

    def stop_sharing_hardware(self) -> None:
        """Give each environment thrusters of its own, as it needs once their condition can differ."""
        if len(self.hardware) < self.count:
            self.replace_rows(
                **{name: getattr(self, name).repeat(self.count, axis=0) for name in ("hardware", "drives")}
            )
        self.setups["own_hardware"] = True

    def configure(self, changes: Mapping[str, object]) -> None:
        """Change the weights, or some of what the coming episodes start from."""
        self.take_settings(self.settings.changed(changes))

    def take_settings(self, settings: Settings) -> None:
        """Episodes that are under way keep what was drawn for them. An error changes nothing."""
        self._check_size(settings)
        scene = self.scene._replace(settings=settings)
        fresh_sensors = new_sensors(settings.sensors, scene)
        samples = samples_needed(fresh_sensors, self.count)
        self.scorer.configure(scene)
        self.settings, self.scene = settings, scene
        self.replace_rows(scatters=set_start(scene, self.setups), fresh_sensors=fresh_sensors)
        if settings.start.most_faults or self.setups["scatters"].item():
            self.stop_sharing_hardware()
        if settings.longest_delay:
            self.replace_rows(waiting=_lengthened(self.waiting, settings.longest_delay + 1))
        if samples:
            self.replace_rows(samples=_lengthened(self.samples, samples))
            if self.sensors is None:
                self.replace_rows(sensors=Sensors.rows(self.count), seen=self.states.copy())

    def seed(self, seeds: Sequence[int | None], rng: np.random.Generator) -> None:
        """Restart the random streams that have a seed. At first, the others are seeded from `rng`."""
        streams = self.episodes["starts"]["state"]
        if not self.seeded:
            streams[:], self.seeded = rng.integers(2**64, size=self.count, dtype=np.uint64), True
        given = [n for n, seed in enumerate(seeds) if seed is not None]
        streams[given] = np.array([seed % 2**64 for seed in seeds if seed is not None], np.uint64)

    def draw_starts(self, first: int, last: int) -> None:
        """Begin an episode wherever one is due, as the keyword `start` says."""
        if not self.call(restart, first, last):
            raise InputError(
                "The ship overlaps its target at nearly every start. Raise the start's distance, "
                "or narrow its cone_deg or angle_deg"
            )
        self.call(begin, self.due, first, last)
        if self.sensors is not None:
            self.call(fit_sensors, first, last)

    def score_share(
        self, observations: Singles, results: Array, outcomes: Rows, first: int, last: int
    ) -> None:
        """The compiled part of `score`, for one thread. For a compiled task, that is all of it."""
        self.scorings += 1
        if self.sensors is not None:
            self.call(sense, outcomes, first, last)
        self.scorer.work_out_compiled(outcomes, observations, True, False, first, last)
        if self.scorer.is_compiled:
            self.scorer.settle(results, outcomes, first, last)

    def score(self, observations: Singles, results: Array, outcomes: Rows) -> None:
        """Judge and observe each environment that is not PENDING, at its start or after an action."""
        if self.pool.size == 1:
            self.score_share(observations, results, outcomes, 0, self.count)
        else:
            self.pool.run(
                lambda _, first, last: self.score_share(observations, results, outcomes, first, last)
            )
        if not self.scorer.is_compiled:
            self.scorer.work_out_in_numpy(outcomes, observations, True, False)
            self.scorer.settle(results, outcomes, 0, self.count)

    def new_outputs(self) -> tuple[Singles, Array, Rows]:
        """Room for each environment's observation, results and outcome."""
        observations = np.empty((self.count, self.scorer.observation_size), SINGLE)
        return observations, np.zeros((self.scorer.result_rows, self.count)), np.zeros(self.count, np.int8)

    def last_observations(self, true: bool = False, chosen: Rows | None = None) -> Singles:
        """The latest observations again, of all or of those `chosen`. The `true` ones are the critic's."""
        scorer = self.scorer
        observations = np.empty((self.count, scorer.critic_size if true else scorer.observation_size), SINGLE)
        outcomes = np.zeros(self.count, np.int8)
        if chosen is not None:
            outcomes[~chosen] = PENDING
        scorer.work_out_compiled(outcomes, observations, False, true, 0, self.count)
        if not scorer.is_compiled:
            scorer.work_out_in_numpy(outcomes, observations, False, true)
        return observations

    def in_world(self, bodies: Rows, which: Which) -> Any:
        """Some of the ships' or the targets' rows, with their motion in the world frame."""
        if self.references is None:
            return bodies[which]
        chosen = np.atleast_1d(np.arange(self.count)[which])
        shown = bodies[chosen]
        show_all_in_world(self.references[chosen], shown)
        return shown[0] if isinstance(which, int) else shown

    def checked(self, actions: Any, shape: tuple[int, ...]) -> Singles:
        if not self.started:
            raise InputError("Call reset() before step()")
        return checked_actions(actions, shape, self._all_finite)

    def throttles_for(self, wrenches: Singles, thread: int, first: int, last: int) -> Singles:
        """Allocate these environments' wrench actions, into an array that holds the throttles of all."""
        self.call(allocate_all, self.columns[thread], wrenches, self._throttles, first, last)
        return self._throttles

    def _check_size(self, settings: Settings) -> None:
        faults, thrusters = settings.start.most_faults, len(self.ship.thrusters)
        if faults > thrusters:
            raise InputError(
                f"The start asks for up to {faults} faulty thrusters, and the ship has {thrusters}"
            )
        # A command that waits takes about a fiftieth of the room that its thruster does.
        if self.count > (most := MAX_THRUSTERS_IN_ALL // (thrusters * (1 + settings.longest_delay // 50))):
            delay = " and so long an action_delay" * (settings.longest_delay >= 50)
            raise InputError(f"With {thrusters} thrusters each{delay}, num_envs can be at most {most}")


def _lengthened(rows: Rows, length: int) -> Rows:
    """`rows`, with a second axis of at least this length."""
    if rows.shape[1] >= length:
        return rows
    longer = np.zeros((len(rows), length, *rows.shape[2:]), rows.dtype)
    longer[:, : rows.shape[1]] = rows
    return longer
