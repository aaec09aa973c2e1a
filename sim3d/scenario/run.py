"""One flight of a scenario, and its verdict."""

import math
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, Self

from sim3d.errors import InputError, Sim3dError
from sim3d.events import Event
from sim3d.scenario.building import build_world, rehearse
from sim3d.scenario.commands import Command, parse_command
from sim3d.scenario.loading import ScenarioLike, load_scenario
from sim3d.scenario.own_code import CodeError, Pilots, with_users_line
from sim3d.scenario.schedule import Job, Schedule
from sim3d.scenario.spec import Scenario
from sim3d.world import World

Cause = Literal[
    "done", "collision", "limits", "loads", "latch_broke", "planet", "violation", "pilot", "timeout", "error"
]


class Verdict(NamedTuple):
    """How a run went. `cause` is "done", what cut the flight short, or the first thing that went wrong."""

    cause: Cause
    reason: str

    @property
    def ok(self) -> bool:
        return self.cause == "done"


class Run:
    """A scenario's world, with its commands under way. Stepping `world` in any way moves the run on.

    `verdict` is None until the run has finished. The world can be stepped and commanded after that, too.
    `pilots` are the user's own, by the names that `do = "pilot"` gives: `factory(ship, **keys)` returns one.
    A run is saved, restored and copied with its world.
    """

    saved_with_world = True

    def __init__(
        self, scenario: ScenarioLike, seed: int | None = None, *, pilots: Pilots | None = None
    ) -> None:
        loaded = load_scenario(scenario)
        loaded = loaded.with_pilots(loaded.pilots if pilots is None else pilots)
        world = build_world(loaded, loaded.seed if seed is None else seed)
        try:
            rehearse(loaded, world)
            self._begin(loaded, world)
        except InputError:
            world.close()
            raise

    @classmethod
    def of(cls, world: World, *, pilots: Pilots | None = None) -> Self:
        """A run with no commands of its own and no end, through which to command a world that exists."""
        run = cls.__new__(cls)
        blank = Scenario(name="world", source="world", ships=(), commands=(), labels=(), dt=world.dt)
        run._begin(blank.with_pilots(pilots or {}), world)
        run._end_time, run._mishaps = math.inf, set()
        return run

    def _begin(self, scenario: Scenario, world: World) -> None:
        self.scenario, self.world = scenario, world
        self.verdict: Verdict | None = None
        self.code_failed = False
        """Whether an error in the user's own code ended the run."""
        self.schedule = Schedule(world)
        self.jobs = self.schedule.plan(scenario.commands)
        """The scenario's own commands, in its order."""
        self._open = set(self.jobs)
        self._fault: Verdict | None = None
        self._news = world.events.follow(since=math.inf)
        self._end_time = scenario.duration - 1e-6 * world.dt
        self._stops_when_done = _stops_when_done(scenario)
        self._mishaps = {"collision", "limits", "loads", "latch_broke", "planet", "violation"} - set(
            scenario.allow
        )
        self.schedule.listeners.append(self._note_job)
        self.schedule.advance(world.time)
        for job, label in zip(self.jobs, scenario.labels, strict=True):
            if job.failure:
                raise InputError(f"{scenario.source}, {label}: {job.failure}")
        world.observers.append(self._after_step)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def finished(self) -> bool:
        return self.verdict is not None

    def give(self, command: Command | Mapping[str, Any]) -> Job:
        """Carry out a command now. If it is refused, an `InputError` says why and nothing has changed."""
        command = parse_command(command)
        if command.at is not None:
            raise InputError(f"{command.do}: only a scenario file's commands take `at`")
        return self.schedule.give(command.knowing(self.scenario.pilots))

    def step(self) -> None:
        """Advance by one control step."""
        try:
            self.world.step()
        except (Exception, SystemExit) as error:
            explained = self._explained(error)
            if isinstance(explained, CodeError) and self.verdict is None:
                self.verdict, self.code_failed = Verdict("error", str(explained)), True
            raise explained  # noqa: B904

    def fly(self) -> Verdict:
        """Step until the run has finished."""
        try:
            while self.verdict is None:
                self.step()
        except Sim3dError as error:
            self.verdict = Verdict("error", str(error))
        return self.verdict

    def close(self) -> None:
        """Free the engine. The ships and the jobs can still be read."""
        self.world.close()

    def _explained(self, error: BaseException) -> BaseException:
        """`error`, or one that gives the user's line, if it came from a pilot of theirs."""
        if not self.scenario.pilots or isinstance(error, CodeError | MemoryError):
            return error
        if (told := with_users_line(error)) is None:
            return error
        explained = CodeError(f"your code failed at {self.world.time:g} s: {told}")
        explained.__cause__ = error
        return explained

    def _after_step(self) -> None:
        world = self.world
        while self._news:
            event = self._news.popleft()
            if self.verdict is None:
                self._judge(event)
        self.schedule.advance(now := world.time)
        if (now >= self._end_time or (self._stops_when_done and not self._open)) and self.verdict is None:
            self.verdict = self._fault or self._last_word()

    def _note_job(self, job: Job) -> None:
        if job.end is not None and job in self._open:
            self._open.remove(job)
            if job.failure:
                reason = f"the {job.command.do} of {job.command.ship} failed at {job.end:g} s: {job.failure}"
                self._blame("pilot" if job.pilot else "error", reason)

    def _judge(self, event: Event) -> None:
        mishap = event.mishap
        if mishap not in self._mishaps:
            return
        first, second, when = event.ships[0], event.ships[-1], f"at {event.time:.1f} s"
        if mishap == "collision":
            reason = (
                f"{first} hit {second} {when}, {' against '.join(event.parts)}, at {abs(event.speed):.3g} m/s"
            )
            earlier = f". Before that, {self._fault.reason}" if self._fault else ""
            self.verdict = self.verdict or Verdict("collision", reason + earlier)
        elif mishap == "planet":
            self.verdict = Verdict(
                "planet", f"{' with '.join(event.ships)} reached the surface of {event.body} {when}"
            )
        elif mishap == "violation":
            figures = f"{event.value:.3g} against {event.limit:.3g}, at a range of {event.range:.0f} m"
            self._blame("violation", f"{first} broke the rule {event.rule} {when}: {figures}")
        elif mishap == "latch_broke":
            self._blame("latch_broke", f"the latch between {first} and {second} broke {when}")
        elif mishap == "loads":
            self._blame(
                "loads", f"{first} and {second} exceeded the load limits {when}: {', '.join(event.exceeded)}"
            )
        elif not any(map(self._is_in_contact_test, event.ships)):
            beyond = ", ".join(f"{name} = {getattr(event, name):.3g}" for name in event.exceeded)
            self._blame("limits", f"{first} met {second} outside the contact limits {when}: {beyond}")

    def _is_in_contact_test(self, ship: str) -> bool:
        job = self.schedule.piloted.get(ship)
        return job is not None and job.command.do == "contact_test"

    def _blame(self, cause: Cause, reason: str) -> None:
        """Fail the run, but let it fly on: what follows a fault is often what the user wants to see."""
        self._fault = self._fault or Verdict(cause, reason)

    def _last_word(self) -> Verdict:
        time = self.world.time
        for job in self.jobs:
            if job.status == "running" and job.command.lasts is None:
                stage = getattr(job.pilot, "stage", "")
                what = f"{job.command.ship} had not finished its {job.command.do} (stage: {stage})"
                return Verdict("timeout", f"time ran out at {time:g} s, and {what}")
        for job in self.jobs:
            if job.status == "waiting":
                what = f"{job.command.ship} had not begun its {job.command.do}"
                return Verdict("timeout", f"time ran out at {time:g} s, and {what}")
        cut_short = [job for job in self.jobs if job.status in ("replaced", "canceled")]
        cut_short = [job for job in cut_short if job.command.lasts != math.inf]
        if cut_short:
            first = cut_short[0]
            what = f"the {first.command.do} of {first.command.ship} was {first.status} at {first.end:g} s"
            return Verdict("done", f"flew for {time:g} s; {what}")
        if self._stops_when_done and not self._open:
            return Verdict("done", f"every command was done by {time:g} s")
        return Verdict("done", f"flew for {time:g} s")


def _stops_when_done(scenario: Scenario) -> bool:
    """A duration is a time limit for pilots with goals. For anything else, it is how long to fly."""
    if scenario.stop_when_done is not None:
        return scenario.stop_when_done
    if "duration" not in scenario.model_fields_set:
        return bool(scenario.commands)
    return any(command.lasts is None for command in scenario.commands)
