"""Flies a run for someone at a terminal."""

import contextlib
import math
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from sim3d.cli.flight.progress import show_progress
from sim3d.cli.flight.summary import print_summary
from sim3d.cli.output import FAILED, INTERRUPTED, messages, print_json
from sim3d.compiled import on_first_compile
from sim3d.errors import InputError
from sim3d.scenario.loading import ScenarioLike, load_scenario
from sim3d.scenario.own_code import CodeError, OwnCode, load_code, seed_shared_streams
from sim3d.scenario.report import report
from sim3d.scenario.run import Run


def announce_compiling() -> None:
    """From now on, tell the user if anything has to be compiled."""
    notice = "Compiling for this machine, which can take a minute. Each part is compiled only once."
    on_first_compile(lambda: messages.print(notice))


def open_code(file: Path | None) -> OwnCode:
    """What `--code` gave. Standard output is for results, so what the file prints goes to standard error."""
    if file is None:
        return OwnCode()
    with contextlib.redirect_stdout(sys.stderr):
        return load_code(file)


def open_run(scenario: ScenarioLike, seed: int | None = None, code: OwnCode | None = None) -> Run:
    """`Run(scenario, seed)` with the user's pilots, for someone at a terminal."""
    announce_compiling()
    loaded = load_scenario(scenario)
    if code:
        seed_shared_streams(loaded.seed if seed is None else seed)
    with contextlib.redirect_stdout(sys.stderr):
        return Run(loaded, seed, pilots=code.pilots if code else None)


def measured_report(run: Run, code: OwnCode) -> dict[str, Any]:
    """The report, with what the user's `measure` says of a run that was flown to its end."""
    told = report(run)
    if code.measure is None or not run.finished or run.code_failed:
        return told
    try:
        return told | {"measured": finite(code.measured(run))}
    except CodeError as error:
        return told | {"ok": False, "cause": "error", "reason": str(error)}


def finite(values: Mapping[str, float | None]) -> dict[str, float | None]:
    """JSON has no infinity."""
    return {name: value if value is None or math.isfinite(value) else None for name, value in values.items()}


def fly_and_report(
    run: Run,
    *,
    out: Path | None = None,
    video: Path | None = None,
    view: bool = False,
    overwrite: bool = False,
    telemetry: str | None = None,
    json: bool = False,
    title: str = "",
    describe: Callable[[Run], dict[str, Any]] = report,
) -> int:
    """Fly to the verdict or to Ctrl-C, print what `describe` says of it, and return the exit status."""
    outcome: dict[str, Any]
    if telemetry and not out:
        raise InputError("--telemetry adds tables to a recording. Say where that goes, with --out DIR")
    try:
        with contextlib.ExitStack() as stack:
            if out or video or view:
                from sim3d.view.outputs import outputs

                asked = (telemetry or "").replace(",", " ").split()
                title, say = title or run.scenario.name, messages.print
                stack.enter_context(
                    outputs(
                        run.world,
                        title=title,
                        out=out,
                        video=video,
                        view=view,
                        overwrite=overwrite,
                        say=say,
                        verdict=lambda: (outcome["ok"], outcome["reason"]),
                        telemetry=[*run.scenario.telemetry, *asked],
                    )
                )
            try:
                with contextlib.redirect_stdout(sys.stderr) if json else show_progress(run):
                    run.fly()
            finally:
                with contextlib.redirect_stdout(sys.stderr):
                    outcome = describe(run)
                (print_json if json else print_summary)(outcome)
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0 if outcome["ok"] else FAILED
