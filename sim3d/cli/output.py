"""What all commands share: where text goes, JSON output and exit statuses."""

import json
from typing import Annotated, Any

import typer
from rich.console import Console

FAILED = 1
BAD_INPUT = 2
INTERRUPTED = 130

JsonOption = Annotated[bool, typer.Option("--json", help="Print only JSON on standard output.")]

# Markup is off, so that a user's names stay text.
results = Console(markup=False, highlight=False, emoji=False)
messages = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def print_json(value: Any) -> None:
    """Write one line of JSON, in which numpy values become plain ones."""
    print(json.dumps(value, default=lambda item: item.tolist(), allow_nan=False), flush=True)
