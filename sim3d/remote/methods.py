"""What a client can call: every command, and the methods that read and pace the world."""

import asyncio
import math
import os
from abc import abstractmethod
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, Strict, model_validator
from websockets.protocol import State as ConnectionState

from sim3d.errors import InputError, UnknownNameError
from sim3d.model.files import validated
from sim3d.model.spec import Spec
from sim3d.remote.client import STATE_BACKLOG, Client, StateFeed
from sim3d.remote.rpc import METHOD_NOT_FOUND, Call, RpcError
from sim3d.remote.schema import protocol_schema
from sim3d.remote.session import MAX_SPEED, MIN_SPEED, Clock, Mode, Session
from sim3d.scenario.commands import COMMANDS
from sim3d.scenario.commands.base import other_port
from sim3d.scenario.orbit import described
from sim3d.scenario.report import believed_motion, plain, report
from sim3d.scenario.run import Run
from sim3d.scenario.values import MAX_NAME, Name, Seconds
from sim3d.ship import Ship

PROTOCOL = 1
MAX_STEPS = 1_000_000
CALLS_PER_STEP = 64
"""Each `step` earns this many calls, so that the rate limit does not slow a lock-step loop."""


class Method(Spec):
    """A method's parameters. A subclass's docstring is what users read in the JSON Schema."""

    @abstractmethod
    async def answer(self, session: Session, client: Client) -> Any: ...


class _OnShips(Method):
    ships: tuple[Name, ...] | None = None

    def _checked_ships(self, run: Run) -> tuple[str, ...] | None:
        return self.ships and tuple(run.world.ships[name].name for name in dict.fromkeys(self.ships))


class Describe(Method):
    """The scenario, the step, the clock, the contact limits, and the names of what each ship has."""

    async def answer(self, session: Session, client: Client) -> Any:
        world = session.run.world
        return {
            "protocol": PROTOCOL,
            "scenario": session.run.scenario.name,
            "seed": world.seed,
            "dt": world.dt,
            "time": world.time,
            "clock": session.clock._asdict(),
            "limits": dict(world.limits),
            "orbit": described(world.orbit),
            "load_limits": world.load_limits and dict(world.load_limits),
            "ships": {name: _outline(ship) for name, ship in world.ships.items()},
        }


def _outline(ship: Ship) -> dict[str, Any]:
    return {
        "model": ship.model.name,
        "mass": ship.mass,
        "center_of_mass": ship.center_of_mass.tolist(),
        "inertia": ship.inertia.tolist(),
        "thrusters": ship.thrusters.configuration.names,
        "ports": {
            name: {"kind": p.spec.kind, "diameter": p.mechanism.diameter} for name, p in ship.ports.items()
        },
    } | {kind: list(getattr(ship, kind)) for kind in ("pods", "tanks", "cargo", "parts")}


class State(_OnShips):
    """The time, and the motion, thrust, pilot and ports of `ships`, by default all."""

    async def answer(self, session: Session, client: Client) -> Any:
        return session.state(self._checked_ships(session.run))


class Configuration(Method):
    """A ship's thruster array, in the order that `on_times` takes and in the body frame."""

    ship: Name

    async def answer(self, session: Session, client: Client) -> Any:
        array = session.run.world.ships[self.ship].thrusters
        names, *columns = array.configuration
        return dict(
            zip(array.configuration._fields, [names, *(c.tolist() for c in columns)], strict=True)
        ) | {
            "health": array.hardware["health"].tolist(),
            "faults": [thruster.fault for thruster in array],
            "fire_counts": array.firing["fire_count"].tolist(),
        }


class Conditions(Method):
    """How a ship's `port` lies and moves relative to `target` (`ship.port`), and the limits it exceeds."""

    ship: Name
    port: Name
    target: Name

    async def answer(self, session: Session, client: Client) -> Any:
        ship = session.run.world.ships[self.ship]
        now = ship.ports[self.port].conditions(other_port(ship, self.target))
        return now._asdict() | {"exceeded": ship.world.limits.exceeded(now)}


class Readings(Method):
    """The raw measurements that a ship on sensors got in the last step."""

    ship: Name

    async def answer(self, session: Session, client: Client) -> Any:
        return plain(session.run.world.ships[self.ship].readings)


class Estimate(Method):
    """What a ship believes of its own motion or that `of` another, with the covariances."""

    ship: Name
    of: Name | None = None

    async def answer(self, session: Session, client: Client) -> Any:
        ships = session.run.world.ships
        estimate = ships[self.ship].estimate.of(ships[self.of or self.ship])
        covariances = {name: plain(getattr(estimate, name)) for name in ("covariance", "relative_covariance")}
        return {"known": estimate.known} | believed_motion(estimate) | covariances


class Report(Method):
    """The run so far, as `sim3d run --json` gives it: every event, each docking's loads, and the verdict."""

    async def answer(self, session: Session, client: Client) -> Any:
        return report(session.run)


class Subscribe(_OnShips):
    """Be sent the "state" of `ships` every so many simulated seconds (by default each step), or "events"."""

    topic: Literal["state", "events"]
    every: Seconds = 0.0

    @model_validator(mode="after")
    def _plain_for_events(self) -> Self:
        if self.topic == "events" and (self.every or self.ships is not None):
            raise ValueError('every and ships go with the topic "state"')
        return self

    async def answer(self, session: Session, client: Client) -> Any:
        if self.topic == "state":
            steps = max(1, round(self.every / session.run.world.dt))
            client.feed = StateFeed(steps, self._checked_ships(session.run), steps)
        else:
            client.hears_events = True
        return True


class Unsubscribe(Method):
    """Be sent no more of a topic."""

    topic: Literal["state", "events"]

    async def answer(self, session: Session, client: Client) -> Any:
        if self.topic == "state":
            client.feed = None
        else:
            client.hears_events = False
        return True


class SetClock(Method):
    """Choose real time, at `speed` times the wall clock, or lock step, until the caller disconnects."""

    mode: Mode | None = None
    speed: Annotated[float, Strict(), Field(ge=MIN_SPEED, le=MAX_SPEED)] | None = None

    async def answer(self, session: Session, client: Client) -> Any:
        if self.mode or self.speed:
            session.set_clock(
                Clock(self.mode or session.clock.mode, self.speed or session.clock.speed), client
            )
        return session.clock._asdict()


class Step(_OnShips):
    """In lock step, advance by one step, by `steps` or by `seconds`, and return the state of `ships`. It ends
    early once the ship named in `until_done` has no pilot at work."""

    steps: Annotated[int, Strict(), Field(ge=0, le=MAX_STEPS)] | None = None
    seconds: Seconds | None = None
    until_done: Name | None = None

    async def answer(self, session: Session, client: Client) -> Any:
        run = session.run
        left, ships = self._count(run.world.dt), self._checked_ships(run)
        awaited = self.until_done and run.world.ships[self.until_done].name
        if session.clock.mode != "lockstep":
            raise InputError(
                'step needs lock step. Call clock with mode "lockstep", or serve with --lockstep'
            )

        def is_over() -> bool:
            taken_over = session.run is not run or session.clock.mode != "lockstep"
            return taken_over or (awaited is not None and awaited not in run.schedule.piloted)

        while left := left - session.advance(left, lambda: is_over() or client.backlog > STATE_BACKLOG):
            await client.flush()
            await asyncio.sleep(0)
            if is_over() or client.connection.state is not ConnectionState.OPEN:
                break
        client.earn(CALLS_PER_STEP + len(run.world.ships))
        return session.state(ships)

    def _count(self, dt: float) -> int:
        if self.seconds is None:
            if self.steps is None and self.until_done:
                raise InputError("until_done needs seconds or steps, as the most to wait")
            return 1 if self.steps is None else self.steps
        if self.steps is not None:
            raise InputError("Give steps or seconds, not both")
        if self.seconds > MAX_STEPS * dt:
            raise InputError(f"One call takes at most {MAX_STEPS} steps, which is {MAX_STEPS * dt:g} s")
        return math.ceil(self.seconds / dt - 1e-6)


class Reset(Method):
    """Begin the scenario again, with the same seed or another, and return the state."""

    seed: Annotated[int, Strict(), Field(ge=0)] | None = None

    async def answer(self, session: Session, client: Client) -> Any:
        session.restart(self.seed)
        return session.state()


class SaveState(Method):
    """Keep the whole run as it is now, and return the number of that state. The latest 16 are kept."""

    async def answer(self, session: Session, client: Client) -> Any:
        return session.save_state()


class RestoreState(Method):
    """Go back to the saved `state` of this number, and return the state of the ships."""

    state: Annotated[int, Strict(), Field(ge=1)]

    async def answer(self, session: Session, client: Client) -> Any:
        session.restore_state(self.state)
        return session.state()


class Schema(Method):
    """This JSON Schema."""

    async def answer(self, session: Session, client: Client) -> Any:
        return protocol_schema(METHODS)


METHODS: dict[str, type[Method]] = {
    "describe": Describe,
    "state": State,
    "configuration": Configuration,
    "conditions": Conditions,
    "readings": Readings,
    "estimate": Estimate,
    "report": Report,
    "subscribe": Subscribe,
    "unsubscribe": Unsubscribe,
    "clock": SetClock,
    "step": Step,
    "reset": Reset,
    "save_state": SaveState,
    "restore_state": RestoreState,
    "schema": Schema,
}


def _check_inside_folder(path: object) -> None:
    """A client may fly the ships, and not look round the server's disk."""
    if isinstance(path, str) and ("\0" in path or not Path(os.path.abspath(path)).is_relative_to(Path.cwd())):  # noqa: PTH100
        raise InputError("policy must be a file inside the folder in which the server was started")


async def carry_out(call: Call, session: Session, client: Client) -> Any:
    """The result of a call."""
    name, params = call
    if name not in METHODS and name not in COMMANDS:
        raise RpcError(
            METHOD_NOT_FOUND, str(UnknownNameError("method", name[:MAX_NAME], [*METHODS, *COMMANDS]))
        )
    if isinstance(params, list):
        raise InputError("Parameters go by name, in an object")
    if name in METHODS:
        return await validated(METHODS[name], params, name).answer(session, client)
    if params.get("do", name) != name:
        raise InputError("The method names the command, so leave out do")
    if name == "policy":
        _check_inside_folder(params.get("policy"))
    job = session.run.give(params | {"do": name})
    if job.command.lasts == math.inf:
        client.held[job.command.ship] = job
    return job.as_dict() | (job.result or {})
