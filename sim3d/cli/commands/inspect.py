"""`sim3d inspect`: what a ship is and can do."""

from pathlib import Path
from typing import Annotated

import typer

from sim3d.cli.output import JsonOption, messages, print_json


def inspect(
    model: Annotated[str, typer.Argument(help="A stock model's name, or a URDF file.")],
    plot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Draw the hull, thrusters and envelope (.png, .svg, .pdf)."),
    ] = None,
    json: JsonOption = False,
) -> None:
    """Show a ship's mass, thrusters, greatest accelerations, weak points, power and delta-v."""
    from sim3d.cli.inspection.printing import print_report
    from sim3d.cli.inspection.report import report_on
    from sim3d.model.loading import load_model

    ship = load_model(model)
    for note in ship.notes:
        messages.print(f"Note: {note}")
    report = report_on(ship)
    if plot is not None:
        from sim3d.cli.inspection.plot import draw

        draw(ship, report, plot)
        messages.print(f"Wrote {plot}")
    if json:
        print_json(report)
    else:
        print_report(report)
