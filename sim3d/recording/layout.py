"""The files of a recording's folder, and the errors in writing them."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from sim3d.errors import InputError, Sim3dError

FORMAT_VERSION = 1

TELEMETRY = "telemetry.csv"
EVENTS = "events.json"
REPLAY = "replay.html"
STORE = "recording"
"""A folder of all that is needed to show the flight again, with no model files."""
HEADER = f"{STORE}/header.json"
FRAMES = f"{STORE}/frames.jsonl"
"""One `Snapshot` on each line, in which a look is a number."""
OUTLINE = f"{STORE}/look_{{}}.json"
MESHES = f"{STORE}/look_{{}}.glb"


class Header(Struct):
    version: int
    title: str = ""


class WriteError(Sim3dError):
    """A file could not be written, as when the disk is full."""


@contextlib.contextmanager
def writing(path: Path, note: str = "") -> Iterator[None]:
    """Turn the system's errors into one that names `path`."""
    try:
        yield
    except OSError as error:
        raise WriteError(f"Cannot write {path}: {error.strerror or error}{note}") from error


def set_earlier_aside(folder: Path, overwrite: bool) -> Path | None:
    """Move any recording in `folder` to a new subfolder, which is returned. That needs `overwrite`."""
    patterns = TELEMETRY, EVENTS, REPLAY, HEADER, FRAMES, OUTLINE.format("[0-9]*"), MESHES.format("[0-9]*")
    _check_way_to(folder / HEADER)
    found = [path for pattern in patterns for path in folder.glob(pattern)]
    for path in found:
        check_free(path, overwrite)
    if not found:
        return None
    with writing(folder):
        aside = Path(tempfile.mkdtemp(prefix="earlier-", dir=folder))
        (aside / STORE).mkdir()
        for path in found:
            path.rename(aside / path.relative_to(folder))
    return aside


def check_free(path: Path, overwrite: bool) -> None:
    """Raise an error unless a file can be made at `path` with no loss that was not asked for."""
    _check_way_to(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder, so a file cannot be written there")
    if path.exists() and not overwrite:
        raise InputError(f"{path} already exists. Choose another place, or replace it with --overwrite")


@contextlib.contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A name to write to, which becomes `path` only if the block succeeds."""
    draft = path.with_name(f".{os.getpid()}.draft{path.suffix}")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def _check_way_to(path: Path) -> None:
    nearest = next(parent for parent in path.absolute().parents if parent.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, so nothing can be written inside it")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"Cannot write in {nearest}: permission denied")
