"""Flies a run for someone at a terminal."""

import contextlib
from pathlib import Path

from sim3d.cli.flight.progress import show_progress
from sim3d.cli.flight.summary import print_summary
from sim3d.cli.output import FAILED, INTERRUPTED, messages, print_json
from sim3d.compiled import on_first_compile
from sim3d.scenario.loading import ScenarioLike
from sim3d.scenario.report import report
from sim3d.scenario.run import Run


def open_run(scenario: ScenarioLike, seed: int | None = None) -> Run:
    """`Run(scenario, seed)`, with a word to the user if anything has to be compiled."""
    on_first_compile(
        lambda: messages.print(
            "Compiling for this machine, which can take a minute. Later runs start at once."
        )
    )
    return Run(scenario, seed)


def fly_and_report(
    run: Run,
    *,
    out: Path | None = None,
    video: Path | None = None,
    view: bool = False,
    overwrite: bool = False,
    json: bool = False,
) -> int:
    """Fly to the verdict or to Ctrl-C, print how it went, and return the exit status."""
    with contextlib.suppress(KeyboardInterrupt):
        try:
            with contextlib.nullcontext() if json else show_progress(run):
                run.fly()
        except KeyboardInterrupt:
            (print_json if json else print_summary)(report(run))
            raise
        (print_json if json else print_summary)(report(run))
    if run.verdict is None:
        return INTERRUPTED
    return 0 if run.verdict.ok else FAILED
