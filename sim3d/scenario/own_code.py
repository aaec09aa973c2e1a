"""The user's own code: where it comes from, and how its errors are told.

It is only ever what the user passes in Python or names with `--code`. Nothing that is read can ask for any.
"""

import contextlib
import functools
import hashlib
import os
import random
import site
import sys
import sysconfig
import traceback
import types
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from sim3d import controllers
from sim3d.errors import InputError, Sim3dError
from sim3d.model.files import PathLike, shown

Pilots = Mapping[str, Callable[..., Any]]
"""By name, functions or classes: `factory(ship, **keys)` returns a pilot."""
Measure = Callable[[Any], Mapping[str, Any]]
"""Takes a `Run` that has finished, and returns numbers by name."""

SOURCE_FOLDERS = Path(__file__).parents[1], Path(controllers.__file__).parent
"""Where sim3d's own code is. In a checkout without symbolic links, the second is not inside the first."""
MAX_MEASUREMENTS = 200
_MAX_NAME = 200
_MAX_MESSAGE = 500


class CodeError(InputError):
    """The user's own code failed. The message gives their line."""


@dataclass(frozen=True)
class OwnCode:
    """A user's pilots and their `measure`. `file` is where they came from, if they came by `--code`."""

    pilots: Pilots = field(default_factory=dict)
    measure: Measure | None = None
    file: Path | None = None

    def __post_init__(self) -> None:
        named = isinstance(self.pilots, Mapping) and all(isinstance(name, str) for name in self.pilots)
        if not named or not all(map(callable, self.pilots.values())):
            raise InputError(
                "The pilots are a dictionary from names to functions or classes that make a pilot, "
                f'such as {{"mine": MyPilot}}, not {shown(self.pilots)}'
            )
        if not (self.measure is None or callable(self.measure)):
            raise InputError(f"measure must be a function of the run, not {shown(self.measure)}")

    def __bool__(self) -> bool:
        return bool(self.pilots or self.measure)

    def measured(self, run: Any) -> dict[str, float]:
        """What `measure` says of a finished run. None and NaN mean "not measured", and are left out."""
        if self.measure is None:
            return {}
        with running("measure"):
            found = self.measure(run)
        if not isinstance(found, Mapping) or len(found) > MAX_MEASUREMENTS:
            raise CodeError(
                f"measure must return a dictionary of up to {MAX_MEASUREMENTS} numbers, not {shown(found)}"
            )
        return {name: value for name, value in numbers_of(found, "measure").items() if value == value}


def numbers_of(values: Mapping[Any, Any], giver: str) -> dict[str, float]:
    """Values that the user's code gave, as floats. True is 1, and None is NaN."""
    numbers = {}
    for name, given in values.items():
        if not (isinstance(name, str) and name.isprintable() and 0 < len(name) <= _MAX_NAME):
            raise CodeError(f"{giver} gave the name {shown(name)}, and a name must be a short line of text")
        value = given.item() if isinstance(given, np.generic | np.ndarray) and given.size == 1 else given
        if not isinstance(value, Real | None):
            raise CodeError(f"{giver} gave {name} = {shown(value)}, which is not a number")
        numbers[name] = np.nan if value is None else float(value)
    return numbers


def load_code(file: PathLike) -> OwnCode:
    """Run a Python file, and take its `PILOTS` and `measure`. It can import the files beside it."""
    path = Path(file).absolute()
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}") from None
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # Last, so that a `random.py` there shadows nothing.
    module = types.ModuleType(f"sim3d_code_{hashlib.sha256(path.name.encode()).hexdigest()[:8]}")
    module.__file__, sys.modules[module.__name__] = str(path), module
    with running(str(file)):
        exec(compile(source, path, "exec"), vars(module))
    code = OwnCode(getattr(module, "PILOTS", {}), getattr(module, "measure", None), path)
    if not code:
        raise InputError(f'{file} has neither PILOTS, such as PILOTS = {{"mine": MyPilot}}, nor measure(run)')
    return code


def seed_shared_streams(seed: int) -> None:
    """Make a run repeat even if its pilot draws from the process's shared random streams."""
    random.seed(seed)
    np.random.seed(seed % 2**32)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed % 2**64)


@contextlib.contextmanager
def running(what: str) -> Iterator[None]:
    """While the block runs the user's code, which is called `what`, any error becomes a `CodeError`."""
    try:
        yield
    except MemoryError:
        raise
    except (Exception, SystemExit) as error:
        raise CodeError(f"{what}: {with_users_line(error) or _told(error)}") from error


def with_users_line(error: BaseException) -> str | None:
    """The error, and the last line of the user's that led to it. None if they have no part in it."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if not is_installed(frame.filename)]
    # A pilot may come from a package that the user has installed.
    own = own or [frame for frame in frames if frame.name == "update" and not _is_ours(frame.filename)]
    if isinstance(error, SyntaxError) and error.filename:
        return f"{error.msg}, at {_place(error.filename, error.lineno, error.text)}"
    return f"{_told(error)}, at {_place(own[-1].filename, own[-1].lineno, own[-1].line)}" if own else None


@functools.cache
def is_installed(file: str) -> bool:
    """Whether a file is part of sim3d, of Python or of an installed package, and so not the user's work."""
    inside = os.path.normcase(os.path.realpath(file)).startswith(_library_folders())
    return inside or file.startswith("<frozen") or _is_ours(file)


@functools.cache
def _library_folders() -> tuple[str, ...]:
    """As text, since every loaded module is held against them when a campaign starts."""
    folders = sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()
    return tuple(os.path.normcase(os.path.realpath(folder)) + os.sep for folder in folders)


def _is_ours(file: str) -> bool:
    return any(Path(file).is_relative_to(folder) for folder in SOURCE_FOLDERS)


def _told(error: BaseException) -> str:
    words = str(error) if isinstance(error, Sim3dError) else f"{type(error).__name__}: {error}"
    return words[:_MAX_MESSAGE].removesuffix(": ")


def _place(file: str, number: int | None, line: str | None) -> str:
    return f"{Path(file).name}, line {number}" + (f": {line.strip()[:_MAX_MESSAGE]}" if line else "")
