"""`sim3d serve`: the remote protocol."""

import contextlib
from typing import Annotated

import typer

from sim3d.cli.flight.options import CodeOption, ScenarioArgument, SeedOption
from sim3d.cli.output import JsonOption, messages, print_json


def _print_schema(wanted: bool) -> None:
    if wanted:
        import json

        from sim3d.remote.methods import METHODS
        from sim3d.remote.schema import protocol_schema

        print(json.dumps(protocol_schema(METHODS), indent=1))
        raise typer.Exit


def serve(
    scenario: ScenarioArgument,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")] = 8765,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any but a loopback address needs a token.")
    ] = "127.0.0.1",
    token: Annotated[str | None, typer.Option(envvar="SIM3D_TOKEN", help="What clients must show.")] = None,
    allow_origin: Annotated[
        list[str] | None, typer.Option(metavar="ORIGIN", help="Let pages from here connect. Can be repeated.")
    ] = None,
    lockstep: Annotated[bool, typer.Option("--lockstep", help="Step only when a client says so.")] = False,
    speed: Annotated[float, typer.Option(metavar="X", help="Simulated seconds for each real one.")] = 1.0,
    commands: Annotated[bool, typer.Option(help="Whether the scenario's own commands are given.")] = True,
    seed: SeedOption = None,
    code: CodeOption = None,
    json: JsonOption = False,
    schema: Annotated[
        bool, typer.Option("--schema", callback=_print_schema, is_eager=True, help="Print the JSON Schema.")
    ] = False,
) -> None:
    """Let other programs fly a scenario's ships, by JSON-RPC 2.0 over WebSocket, until Ctrl-C."""
    import asyncio

    from sim3d.cli.flight.flying import open_code, open_run
    from sim3d.errors import number
    from sim3d.remote.access import Access
    from sim3d.remote.server import serve_run, warm_up
    from sim3d.remote.session import MAX_SPEED, MIN_SPEED, Clock
    from sim3d.scenario.loading import load_scenario

    access = Access(host, token, allow_origin or ())
    clock = Clock("lockstep" if lockstep else "realtime", number("--speed", speed, MIN_SPEED, MAX_SPEED))
    loaded = load_scenario(scenario)

    def ready(url: str) -> None:
        if json:
            print_json({"url": url})
        else:
            print(url, flush=True)
            pace = "in lock step" if lockstep else f"at {speed:g} x real time"
            messages.print(f"Serving {loaded.name} {pace}. Ctrl-C stops it.")

    run = open_run(loaded if commands else loaded.without_commands(), seed, open_code(code))
    warm_up()
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(serve_run(run, access, port, clock, ready))
