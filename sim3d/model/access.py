"""What a model may read, and what it has read. Whatever it reads can end up in a ship that is passed on."""

import contextlib
import os
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Access:
    """The files, folders and environment variables that the user allows, and a record of the reading."""

    paths: tuple[Path, ...] = ()
    variables: tuple[str, ...] = ()
    read: set[Path] = field(default_factory=set)
    withheld: set[Path] = field(default_factory=set)
    """Materials, textures and buffers that exist, and were treated as missing."""
    missing: set[str] = field(default_factory=set)
    """Those that do not exist, as their meshes name them."""
    variables_asked: set[str] = field(default_factory=set)
    """The environment variables that are set and that the model asked for, allowed or not."""

    def refusals(self) -> list[str]:
        """A sentence on each thing that the model asked for and went without."""
        files = [
            f"{file} was left out, since a mesh may read only its own side files. {how_to_allow(file)}."
            for file in sorted(self.withheld)
        ]
        return files + [
            f"The environment variable {name} is set, but was not read. --allow-env {name} allows it."
            for name in sorted(self.variables_asked.difference(self.variables))
        ]

    def allows(self, file: Path) -> bool:
        """Whether the user has allowed the file, or a folder that holds it."""
        return any(real(file).is_relative_to(real(path)) for path in self.paths)

    @contextlib.contextmanager
    def applied(self) -> Iterator["Access"]:
        """Within the block, this is what `current` gives."""
        token = _current.set(self)
        try:
            yield self
        finally:
            _current.reset(token)


_current: ContextVar[Access | None] = ContextVar("access", default=None)


def current() -> Access:
    """The access in force. Where none has been applied, nothing extra is allowed."""
    return _current.get() or Access()


def real(path: Path) -> Path:
    """The path without symbolic links. Unlike Path.resolve, this takes a loop of them calmly."""
    return Path(os.path.realpath(path))


def is_hidden(file: Path, folder: Path) -> bool:
    """Whether the real way from `folder` to `file` has a name that starts with a dot."""
    start, end = real(folder), real(file)
    return any(step.name.startswith(".") for step in (end, *end.parents) if not start.is_relative_to(step))


def how_to_allow(file: Path) -> str:
    """Advice for the end of a message."""
    return f'If you trust the model, give sim3d import --allow "{real(file)}"'
