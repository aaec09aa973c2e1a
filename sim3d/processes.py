"""Starts one of our modules in a process of its own, and readies this one."""

import os
import subprocess
import sys
from typing import IO

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def start_module(module: str, errors: IO[bytes] | int) -> "subprocess.Popen[bytes]":
    """Run `module` with this process's import path, pipes for its input and output, and stderr to `errors`.

    It is in a session of its own, so Ctrl-C reaches only the caller, who must end it.
    """
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=errors,
        env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        start_new_session=True,
    )


def fill_closed_streams() -> None:
    """Point any closed standard stream at nothing.

    Otherwise the next file to be opened would take its number, and with it all that C libraries print.
    """
    while (number := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(number, True)
    os.close(number)
