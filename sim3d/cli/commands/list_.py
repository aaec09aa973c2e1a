"""`sim3d list`: what comes with sim3d."""

import sys
from typing import Annotated

import typer

from sim3d.cli.output import JsonOption, print_json, results
from sim3d.errors import UnknownNameError


def list_(
    source: Annotated[
        str | None, typer.Option(metavar="NAME", help="Print a stock scenario or campaign, to copy and edit.")
    ] = None,
    json: JsonOption = False,
) -> None:
    """List the stock models, scenarios and campaigns."""
    from rich.table import Table

    from sim3d.campaign.stock import stock_campaigns, stock_files
    from sim3d.model.loading import load_model, stock_models
    from sim3d.scenario.stock_files import stock_scenarios, stock_source

    if source is not None:
        campaigns = stock_files()
        if source not in (names := [*stock_scenarios(), *campaigns]):
            raise UnknownNameError("scenario or campaign", source, names)
        text = campaigns[source].read_text("utf-8") if source in campaigns else stock_source(source)
        (print_json if json else sys.stdout.write)(text)
        return

    models = {}
    for name in stock_models():
        model = load_model(name)
        mass = model.mass_properties.mass
        weight = f"{mass / 1000:,.0f} t" if mass >= 1000 else f"{mass:.3g} kg"
        ports = ", ".join(port.name for port in model.ports)
        models[name] = f"{weight}, {len(model.thrusters)} thrusters; ports: {ports}"
    stock = {"models": models, "scenarios": stock_scenarios(), "campaigns": stock_campaigns()}
    if json:
        print_json(stock)
        return
    uses = {"models": "inspect", "scenarios": "run", "campaigns": "campaign"}
    for kind, descriptions in stock.items():
        results.print(f"{kind.capitalize()} (sim3d {uses[kind]} NAME)", style="bold")
        table = Table(box=None, show_header=False, padding=(0, 0, 0, 2))
        table.add_column(style="cyan", min_width=18, no_wrap=True)
        for row in descriptions.items():
            table.add_row(*row)
        results.print(table, "")
