"""Flies a run for someone at a terminal."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sim3d.cli.flight.progress import show_progress
from sim3d.cli.flight.summary import print_summary
from sim3d.cli.output import FAILED, INTERRUPTED, messages, print_json
from sim3d.compiled import on_first_compile
from sim3d.scenario.loading import ScenarioLike
from sim3d.scenario.report import report
from sim3d.scenario.run import Run


def announce_compiling() -> None:
    """From now on, tell the user if anything has to be compiled."""
    notice = "Compiling for this machine, which can take a minute. Each part is compiled only once."
    on_first_compile(lambda: messages.print(notice))


def open_run(scenario: ScenarioLike, seed: int | None = None) -> Run:
    """`Run(scenario, seed)`, for someone at a terminal."""
    announce_compiling()
    return Run(scenario, seed)


def fly_and_report(
    run: Run,
    *,
    out: Path | None = None,
    video: Path | None = None,
    view: bool = False,
    overwrite: bool = False,
    json: bool = False,
    describe: Callable[[Run], dict[str, Any]] = report,
) -> int:
    """Fly to the verdict or to Ctrl-C, print what `describe` says of it, and return the exit status."""
    outcome: dict[str, Any]
    try:
        with contextlib.ExitStack() as stack:
            if out or video or view:
                from sim3d.view.outputs import outputs

                title, say = run.scenario.name, messages.print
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
                    )
                )
            try:
                with contextlib.nullcontext() if json else show_progress(run):
                    run.fly()
            finally:
                outcome = describe(run)
                (print_json if json else print_summary)(outcome)
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0 if outcome["ok"] else FAILED
