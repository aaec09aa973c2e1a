"""The cockpit of `sim3d fly`: one flight after another in the same page, with restart and rewind."""

import contextlib
import itertools
import math
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sim3d.errors import InputError, Sim3dError, UnknownNameError
from sim3d.render.capture import snapshot_of
from sim3d.scenario.loading import load_scenario
from sim3d.scenario.own_code import Pilots, seed_shared_streams
from sim3d.scenario.run import Run
from sim3d.scenario.spec import Scenario
from sim3d.scenario.stock_files import stock_scenarios
from sim3d.view import actions
from sim3d.view.cockpit import Cockpit, Entry
from sim3d.view.history import Mark
from sim3d.view.outputs import outputs
from sim3d.view.results import Result, Results
from sim3d.view.viewer import Viewer

PRACTICE = {
    "ship": [
        {"name": "station", "model": "station"},
        {"name": "capsule", "model": "capsule", "position": [-60, 4, 2], "attitude_deg": [12, -6, 8]},
        {"name": "corsair", "model": "corsair", "position": [-30, 90, -15], "attitude_deg": [0, 0, -40]},
        {"name": "cruiser", "model": "cruiser", "position": [1550, -900, 220], "attitude_deg": [0, 5, -20]},
        {"name": "dreadnought", "model": "dreadnought", "position": [2000, -1400, 100]},
    ]
}
_AUTOPILOT_SECONDS = 3600.0


class Flights(Viewer):
    """Owns its worlds. With `out`, the first flight is recorded there, and later ones in subfolders."""

    def __init__(
        self,
        scenario: str | None,
        *,
        pilots: Pilots | None = None,
        seed: int | None = None,
        ship: str | None = None,
        port: int,
        out: Path | None = None,
        overwrite: bool = False,
        say: Callable[[str], object],
    ) -> None:
        self._scenarios: dict[str, Any] = {"practice": PRACTICE} | {name: name for name in stock_scenarios()}
        self._name = "practice" if scenario is None else Path(scenario).name
        self._scenarios[self._name] = load_scenario(PRACTICE if scenario is None else scenario).with_pilots(
            pilots or {}
        )
        self._seed, self._out = seed, out
        self._next: actions.Start | actions.Rewind | None = None
        self._catching_up = False
        with contextlib.ExitStack() as self._flight:
            self._run = self._flight.enter_context(self._new_run())
            title = Path(self._name).stem
            if ship is not None and ship not in self._run.world.ships:
                raise UnknownNameError("ship", ship, self._run.world.ships)
            self._flight.enter_context(
                outputs(
                    self._run.world,
                    title=title,
                    out=out,
                    overwrite=overwrite,
                    telemetry=self._run.scenario.telemetry,
                    say=say,
                )
            )
            super().__init__(
                self._run.world,
                camera="chase",
                ship=ship,
                controls=self._run,
                port=port,
                title=title,
                say=say,
            )
            self._flight = self._flight.pop_all()

    def step(self) -> None:
        """Advance the flight by one step, or go to the flight that the page has asked for."""
        request, self._next = self._next, None
        if request is None:
            self._step_world()
        else:
            self._change_flight(request)
            self._wait_for_clock()

    def __exit__(self, *error: Any) -> None:
        """Stop the server, and finish the recording. After an error it replaces no earlier one."""
        self.close()
        self._flight.__exit__(*error)

    @property
    def _scenario(self) -> Scenario:
        return load_scenario(self._scenarios[self._name])

    @property
    def _controls(self) -> Cockpit:
        assert self._cockpit is not None
        return self._cockpit

    def _new_run(self) -> Run:
        scenario = self._scenario
        if scenario.pilots:  # So that a rewind finds the same flight.
            seed_shared_streams(scenario.seed if self._seed is None else self._seed)
        return Run(scenario, self._seed)

    def _step_world(self) -> None:
        finished = self._run.finished
        self._run.step()
        verdict = self._run.verdict
        if verdict and not finished and self._run.jobs and self._controls.first_command_time == math.inf:
            self._note_verdict(verdict.ok, verdict.reason)

    def _change_flight(self, request: actions.Start | actions.Rewind) -> None:
        before, name = self._controls, self._name
        if isinstance(request, actions.Start):
            self._name = request.scenario
        run = self._new_run()
        self._detach()
        self._flight.close()
        self._run, self._title = self._flight.enter_context(run), Path(self._name).stem
        if self._out:
            folders = (self._out / f"flight-{number}" for number in itertools.count(2))
            folder = next(folder for folder in folders if not folder.exists())
            self._flight.enter_context(
                outputs(
                    run.world, title=self._title, out=folder, telemetry=run.scenario.telemetry, say=self._say
                )
            )
        self._attach(run.world, None, run)
        if isinstance(request, actions.Rewind):
            self._redo(before.log, request.time)
        elif self._name == name and before.name in run.world.ships:
            self._try(actions.Watch(str(before.name)))
        if before.rate_hold != self._controls.rate_hold:
            self._try(actions.Mode(before.rate_hold))
        self._try(actions.Speed(1.0))
        self._try(actions.Pause(False))
        if isinstance(request, actions.Rewind):
            self._pause("Paused at the moment that you chose. Press P or Play to fly on.")
        self._publish()

    def _redo(self, log: list[Entry], until: float) -> None:
        """Fly the same flight again as fast as can be, up to the time `until` (s)."""
        entries, self._catching_up = deque(log), True
        while self.world.time < until - self.world.dt / 2:
            while entries and entries[0].time <= self.world.time:
                self._try(entries.popleft().action)
            self._step_world()
        self._catching_up = False

    def _wait_for_clock(self) -> None:
        if not self._catching_up:
            super()._wait_for_clock()

    def _act(self, action: actions.Action) -> None:
        match action:
            case actions.Start(name) if name not in self._scenarios:
                raise UnknownNameError("scenario", name, self._scenarios)
            case actions.Rewind(time) if time > self.world.time + self.world.dt / 2:
                raise InputError(f"The flight has not yet reached {time:g} s")
            case actions.Start() | actions.Rewind():
                self._next = action
                self.clock.step()  # Ends the wait, so that `step` is called again.
            case _:
                super()._act(action)

    def _state(self) -> dict[str, Any]:
        return super()._state() | {"scenario": self._name, "scenarios": list(self._scenarios)}

    def _record(self) -> list[Mark]:
        with self._feed.lock:  # No page is told of a result until it is whole.
            marks = super()._record()
            for mark in marks:
                if mark.kind == "docked" and mark.result:
                    for name in self._controls.flown_by_hand.intersection(mark.ships):
                        self._compare(mark.result, name, mark.time)
        if not self._catching_up and any(self._ends_flight(mark) for mark in marks):
            self.clock.set_speed(1.0)
            self._pause("Paused at the result. Press P or Play to fly on.")
        return marks

    def _ends_flight(self, mark: Mark) -> bool:
        return bool(mark.result and mark.result.title) and self._controls.name in (
            mark.ships or [self._controls.name]
        )

    def _pause(self, notice: str) -> None:
        self.clock.pause()
        self._notify(notice)

    def _compare(self, result: Result, name: str, time: float) -> None:
        """Put the autopilot's figures, from the same start, beside those of a docking by hand."""
        figure = self._now.find(name)
        if not (figure and (docking := figure.docking)):
            return
        target = f"{docking.target}.{docking.target_port}"
        rival = autopilot_result(self._scenario, self._seed, name, docking.port, target)
        values = {row.label: row.value for row in rival.rows} if rival else {}
        for row in result.rows:
            row.autopilot = values.get(row.label, "")
            if row.label == "Time" and not self._run.jobs:
                row.label, row.value = "Time flown", f"{time - self._controls.first_command_time:.1f} s"
        if rival is None:
            result.text += ". The autopilot does not dock from this start"


def autopilot_result(
    scenario: Scenario, seed: int | None, ship: str, port: str, target: str
) -> Result | None:
    """How the autopilot docks these ports from the scenario's start, if it does."""
    with contextlib.suppress(Sim3dError), Run(scenario, seed) as run:
        results = Results(snapshot_of(run.world))
        job = run.give({"do": "dock", "ship": ship, "port": port, "target": target})
        run.world.run(_AUTOPILOT_SECONDS, until=lambda: job.end is not None)
        last = snapshot_of(run.world)
        for event in run.world.events:
            if ship in event.ships and (result := results.of(event, last, last)) and event.kind == "docked":
                return result
    return None
