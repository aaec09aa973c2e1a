"""`sim3d run`: fly a scenario."""

from pathlib import Path
from typing import Annotated

import typer

from sim3d.cli.flight.options import CodeOption, ScenarioArgument, SeedOption, TelemetryOption
from sim3d.cli.output import JsonOption


def run(
    scenario: ScenarioArgument,
    seed: SeedOption = None,
    code: CodeOption = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write telemetry.csv, events.json and replay.html here."),
    ] = None,
    view: Annotated[bool, typer.Option("--view", help="Watch the flight in a browser.")] = False,
    video: Annotated[Path | None, typer.Option(metavar="FILE", help="Write an .mp4 or .gif video.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an earlier recording.")] = False,
    telemetry: TelemetryOption = None,
    json: JsonOption = False,
) -> None:
    """Fly a scenario. The status is 1 if a ship crashes, a pilot fails or time runs out."""
    from sim3d.cli.flight.flying import fly_and_report, measured_report, open_code, open_run

    own = open_code(code)
    with open_run(scenario, seed, own) as flight:
        status = fly_and_report(
            flight,
            out=out,
            video=video,
            view=view,
            overwrite=overwrite,
            telemetry=telemetry,
            json=json,
            describe=lambda ended: measured_report(ended, own),
        )
    raise typer.Exit(status)
