"""`sim3d campaign`: fly a scenario many times with varied values."""

import tomllib
from pathlib import Path
from typing import Annotated, Any

import typer

from sim3d.cli.flight.options import CodeOption, TelemetryOption
from sim3d.cli.output import JsonOption
from sim3d.errors import InputError

_ONE_RUN = "Repeating one run"


def campaign(
    campaign: Annotated[
        str,
        typer.Argument(
            help="A stock campaign's name (see `sim3d list`), a TOML file, or a folder of results."
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where the table and report go. A stopped campaign there goes on."),
    ] = None,
    runs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="In place of the campaign's runs.")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="In place of the campaign's seed.")
    ] = None,
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Fix a scenario value: ship.capsule.mass=25000."),
    ] = None,
    code: CodeOption = None,
    compare: Annotated[
        str | None, typer.Option(metavar="NAMES", help="Pilots that each fly every case: autopilot,mine.")
    ] = None,
    workers: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Processes to use. The default is one for each core."),
    ] = None,
    ray: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Ray cluster.")] = None,
    run: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="N", help="Fly just this run, and tell how it went.", rich_help_panel=_ONE_RUN
        ),
    ] = None,
    view: Annotated[
        bool, typer.Option("--view", help="Watch it in a browser.", rich_help_panel=_ONE_RUN)
    ] = False,
    video: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write an .mp4 or .gif video.", rich_help_panel=_ONE_RUN),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace its earlier recording.", rich_help_panel=_ONE_RUN)
    ] = False,
    telemetry: TelemetryOption = None,
    json: JsonOption = False,
) -> None:
    """Fly many dispersed runs, and write a table and a report. The status is 1 if too few pass."""
    from sim3d.campaign.definition import load_campaign
    from sim3d.campaign.folder import results_folder
    from sim3d.cli.campaigning import repeat_and_report, run_and_report
    from sim3d.cli.flight.flying import open_code

    own = open_code(code)
    loaded = load_campaign(
        campaign,
        runs=runs,
        seed=seed,
        changes=dict(map(_change, changes or ())),
        compare=None if compare is None else [name.strip() for name in compare.split(",")],
        own_measurements=own.measure is not None,
    )
    folder = results_folder(campaign)
    if run is not None:
        folder = folder or (results_folder(str(out)) if out else None)
        recording = out and out / f"run-{run}"
        outputs = {
            "out": recording,
            "video": video,
            "view": view,
            "overwrite": overwrite,
            "telemetry": telemetry,
        }
        raise typer.Exit(repeat_and_report(loaded, own, run, folder, json=json, **outputs))
    if view or video or overwrite or telemetry:
        raise InputError(
            "--view, --video, --telemetry and --overwrite are for one run. Choose it with --run N"
        )
    if (out := out or folder) is None:
        raise InputError("Say where the results go, with --out DIR")
    raise typer.Exit(run_and_report(loaded, own, out, workers=workers, ray=ray, json=json))


def _change(text: str) -> tuple[str, Any]:
    """A value is written as in TOML, but text needs no quotes."""
    key, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise InputError(f"--set takes KEY=VALUE, such as ship.capsule.mass=25000, not {text!r}")
    try:
        return key, tomllib.loads(f"value = {value}")["value"]
    except (ValueError, RecursionError):
        return key, value
