"""The `sim3d` command. Its modules import heavy things inside their functions, so that it starts quickly."""

import _thread
import importlib
import io
import logging
import os
import pkgutil
import sys
import threading
from pathlib import Path

import typer

from sim3d.cli import commands
from sim3d.cli.output import BAD_INPUT, FAILED, messages
from sim3d.errors import InputError, Sim3dError


def _app() -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback(help="A 3D spaceship simulator: thrusters, autopilots and docking.")(lambda: None)
    for found in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{found.name}")
        app.command(found.name.rstrip("_"))(getattr(module, found.name))
    return app


def _repeat_lost_interrupt(lost: "sys.UnraisableHookArgs") -> None:
    """Python drops a Ctrl-C that falls in one of the compiler's callbacks from C."""
    if lost.exc_type is KeyboardInterrupt:
        threading.Timer(0.01, _thread.interrupt_main).start()
    else:
        sys.__unraisablehook__(lost)


class _Notes(logging.Handler):
    """Notes name a user's parts, so they must stay text too."""

    def emit(self, record: logging.LogRecord) -> None:
        messages.print(self.format(record))


def main() -> None:
    """Run the command line. The status is 0 for success, 1 for a failed flight or test, 2 for bad input."""
    sys.unraisablehook = _repeat_lost_interrupt
    logging.lastResort = _Notes(logging.WARNING)
    for name in "stdout", "stderr":
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("w"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _app()(prog_name="sim3d")
    except (Sim3dError, OSError) as error:
        messages.print(f"Error: {error}", style="red")
        sys.exit(BAD_INPUT if isinstance(error, InputError | OSError) else FAILED)
    except Exception as error:
        if os.environ.get("SIM3D_TRACEBACK"):
            raise
        messages.print(f"Error within sim3d: {error!r}. Set SIM3D_TRACEBACK=1 to see where.", style="red")
        sys.exit(FAILED)
