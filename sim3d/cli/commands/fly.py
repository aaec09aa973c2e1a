"""`sim3d fly`: the cockpit, in a browser."""

import contextlib
from pathlib import Path
from typing import Annotated

import typer

from sim3d.cli.flight.options import SeedOption
from sim3d.cli.output import messages

_PRACTICE = {
    "ship": [
        {"name": "station", "model": "station"},
        {"name": "capsule", "model": "capsule", "position": [-60, 4, 2]},
        {"name": "corsair", "model": "corsair", "position": [-30, 90, -15], "attitude_deg": [0, 0, -40]},
    ]
}


def fly(
    scenario: Annotated[
        str | None,
        typer.Argument(help="A stock scenario or a TOML file. With none, a capsule waits near the station."),
    ] = None,
    ship: Annotated[str | None, typer.Option(metavar="NAME", help="The ship to fly first.")] = None,
    seed: SeedOption = None,
    port: Annotated[int, typer.Option(metavar="N", help="The page's port, or the next that is free.")] = 8080,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Record the flight here.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an earlier recording.")] = False,
) -> None:
    """Fly by hand in a browser, until Ctrl-C. A scenario's commands run until you take over."""
    from sim3d.cli.flight.flying import open_run
    from sim3d.view.outputs import outputs
    from sim3d.view.viewer import Viewer

    title, say = Path(scenario or "practice").stem, messages.print
    first = "capsule" if scenario is None and ship is None else ship
    with (
        contextlib.suppress(KeyboardInterrupt),
        open_run(_PRACTICE if scenario is None else scenario, seed) as run,
        outputs(run.world, title=title, out=out, overwrite=overwrite, say=say),
        Viewer(run.world, camera="chase", ship=first, controls=run, port=port, title=title, say=say),
        contextlib.suppress(KeyboardInterrupt),  # This flight's own end, so its recording is whole.
    ):
        say("Press Ctrl-C to stop.")
        while True:
            run.step()
