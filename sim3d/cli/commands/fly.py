"""`sim3d fly`: the cockpit, in a browser."""

import contextlib
from pathlib import Path
from typing import Annotated

import typer

from sim3d.cli.flight.options import CodeOption, SeedOption
from sim3d.cli.output import messages


def fly(
    scenario: Annotated[
        str | None,
        typer.Argument(help="A stock scenario or a TOML file. With none, ships wait near a station."),
    ] = None,
    ship: Annotated[str | None, typer.Option(metavar="NAME", help="The ship to fly first.")] = None,
    seed: SeedOption = None,
    code: CodeOption = None,
    port: Annotated[int, typer.Option(metavar="N", help="The page's port, or the next that is free.")] = 8080,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Record the flight here.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an earlier recording.")] = False,
) -> None:
    """Fly by hand in a browser, until Ctrl-C. A scenario's commands run until you take over."""
    from sim3d.cli.flight.flying import announce_compiling, open_code
    from sim3d.view.flights import Flights

    announce_compiling()
    first, say = "capsule" if scenario is None and ship is None else ship, messages.print
    with (
        contextlib.suppress(KeyboardInterrupt),
        Flights(
            scenario,
            pilots=open_code(code).pilots,
            seed=seed,
            ship=first,
            port=port,
            out=out,
            overwrite=overwrite,
            say=say,
        ) as flights,
        contextlib.suppress(KeyboardInterrupt),  # This flight's own end, so its recording is whole.
    ):
        say("Press Ctrl-C to stop.")
        while True:
            flights.step()
