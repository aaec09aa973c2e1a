"""What all commands share: where text goes, JSON output and exit statuses."""

import json
import os
import re
from collections.abc import Iterable
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.segment import Segment
from rich.text import Text

FAILED = 1
BAD_INPUT = 2
INTERRUPTED = 130

JsonOption = Annotated[bool, typer.Option("--json", help="Print only JSON on standard output.")]

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
"""What a terminal obeys, but for tabs and line ends, and what reorders the text around it."""


def as_visible(text: str) -> str:
    """`text`, with its control characters spelled out as Python would."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


class _Terminal(Console):
    """Users' text stays text: markup is off, and control characters are spelled out."""

    def __init__(self, **options: Any) -> None:
        super().__init__(markup=False, highlight=False, emoji=False, **options)

    def render_str(self, text: str, **options: Any) -> Text:
        # `render` would catch these too, but only after columns had been measured.
        return super().render_str(as_visible(text), **options)

    def render(self, *arguments: Any, **options: Any) -> Iterable[Segment]:
        for segment in super().render(*arguments, **options):
            yield segment if segment.control else Segment(as_visible(segment.text), segment.style)

    def on_broken_pipe(self) -> None:
        """Work goes on when nobody reads its progress."""
        if not self.stderr:
            super().on_broken_pipe()
        self.quiet = True
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


results = _Terminal()
messages = _Terminal(stderr=True, soft_wrap=True)


def print_json(value: Any) -> None:
    """Write one line of JSON, in which numpy values become plain ones."""
    print(json.dumps(value, default=lambda item: item.tolist(), allow_nan=False), flush=True)
