"""Starts one of our modules in a process of its own, and readies this one, on any system."""

import contextlib
import errno
import os
import shlex
import subprocess
import sys
from collections.abc import Iterator
from typing import IO

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def start_module(module: str, errors: IO[bytes] | int) -> "subprocess.Popen[bytes]":
    """Run `module` with this process's import path, pipes for its input and output, and stderr to `errors`.

    It is in a process group of its own, so Ctrl-C reaches only the caller, who must end it.
    """
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=errors,
        env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        start_new_session=True,  # Windows ignores this, and has the flag instead.
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


@contextlib.contextmanager
def reader_may_have_ended() -> Iterator[None]:
    """Leave the block quietly if it writes to the pipe of a process that has ended."""
    try:
        yield
    except OSError as error:
        # Windows calls such a pipe an invalid argument.
        if not isinstance(error, BrokenPipeError) and error.errno != errno.EINVAL:
            raise


def shell_command(words: list[str]) -> str:
    """The words as one line, quoted for this system's shell."""
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def fill_closed_streams() -> None:
    """Point any closed standard stream at nothing.

    Otherwise the next file to be opened would take its number, and with it all that C libraries print.
    """
    while (number := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(number, True)
    os.close(number)
