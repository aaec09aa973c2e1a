"""The arguments of every command that takes a scenario."""

from pathlib import Path
from typing import Annotated

import typer

ScenarioArgument = Annotated[
    str, typer.Argument(help="A stock scenario's name (see `sim3d list`), or a TOML file.")
]
SeedOption = Annotated[int | None, typer.Option(min=0, metavar="N", help="In place of the scenario's seed.")]
CodeOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE.py", help="Run this file of yours, and use its PILOTS and measure."),
]
TelemetryOption = Annotated[
    str | None,
    typer.Option(metavar="KINDS", help="More tables to record: thrusters,tanks,loads,pilot,estimate."),
]
