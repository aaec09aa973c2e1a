"""The one way in which results reach the disk: lock the place, write a draft, and swap the draft in.

So a place has one writer at a time, and an earlier result goes only when its replacement is whole.
"""

import contextlib
import mmap
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from sim3d.errors import InputError, Sim3dError


class WriteError(Sim3dError):
    """A file could not be written, as when the disk is full."""


@contextlib.contextmanager
def writing(path: Path, note: str = "") -> Iterator[None]:
    """Turn the system's errors into one that names `path`, and ends with `note`."""
    try:
        yield
    except OSError as error:
        raise WriteError(f"Cannot write {path}: {error.strerror or error}{note}") from error


@dataclass(frozen=True)
class Permission:
    """Which files a writer may replace: with `overwrite`, those that `ours` knows for its own earlier work.

    `inputs` are the files that the result is made from. `option` is how the user asks to overwrite.
    """

    overwrite: bool
    ours: Callable[[Path], bool]
    inputs: Collection[Path] = ()
    option: str = "--overwrite"

    def check(self, path: Path) -> None:
        """Raise an error unless a file may be put at `path`."""
        check_way_to(path)
        if path.is_dir():
            raise InputError(f"{path} is a folder, so a file cannot be written there")
        if not os.path.lexists(path):
            return
        if path.exists() and any(given.exists() and path.samefile(given) for given in self.inputs):
            raise InputError(f"{path} is an input, so it is never replaced. Choose another place")
        # An empty file, such as `tempfile` makes, holds nothing to lose.
        if not path.is_file() or (path.stat().st_size and not self.ours(path)):
            raise InputError(
                f"{path} already exists and is not an earlier result of this kind, so it is never replaced. "
                "Move it, or choose another place"
            )
        if not self.overwrite:
            raise InputError(f"{path} already exists. Choose another place, or replace it with {self.option}")


def bearing(signature: bytes) -> Callable[[Path], bool]:
    """An `ours` that knows a file by a regular expression, which matches somewhere in its bytes."""

    def found(path: Path) -> bool:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            return re.search(signature, content, re.DOTALL) is not None

    return found


def check_way_to(path: Path) -> None:
    """Raise an error unless the folders that lead to `path` exist or can be made."""
    nearest = next(parent for parent in path.absolute().parents if parent.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, so nothing can be written inside it")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"Cannot write in {nearest}: permission denied")


@contextlib.contextmanager
def locked(folder: Path, name: str = "") -> Iterator[None]:
    """Be the only writer of `folder`, or of just the result `name` in it. The folder is made if need be.

    The system holds the lock, so it ends with the process, even one that is killed.
    """
    import filelock

    file = folder / _hidden(name, "lock")
    check_way_to(file)
    with writing(folder / name):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = filelock.FileLock(file).acquire(blocking=False)
        except filelock.Timeout:
            raise InputError(
                f"Another run is writing {folder / name}. Wait for it to end, or choose another place"
            ) from None
    with lock:
        try:
            yield
        finally:
            # filelock lets nobody hold a file that has been removed. On Windows it removes the file itself.
            with contextlib.suppress(OSError):
                file.unlink()


@contextlib.contextmanager
def whole_files(
    path: Path, permission: Permission, earlier: Callable[[], Iterable[Path]] = tuple
) -> Iterator[Path]:
    """An empty folder that stands for the one that holds `path`. If the block succeeds, its files move there.

    `path` is the result's main file. `earlier` lists an earlier result's other files, which all go.
    """
    folder, draft = path.parent, path.parent / _hidden(path.name, "draft")
    permission.check(path)
    with locked(folder, path.name):
        try:
            with writing(path):
                shutil.rmtree(draft, ignore_errors=True)  # A killed writer leaves one.
                draft.mkdir()
                yield draft
                swap(draft, folder, permission, earlier())
        finally:
            shutil.rmtree(draft, ignore_errors=True)


@contextlib.contextmanager
def whole_file(path: Path, permission: Permission) -> Iterator[Path]:
    """A name to write to, which becomes `path` only if the block succeeds."""
    with whole_files(path, permission) as draft:
        yield draft / path.name


def swap(draft: Path, folder: Path, permission: Permission, earlier: Iterable[Path] = ()) -> None:
    """Move the files in `draft` to the same places in `folder`, and remove `earlier`: all of it, or none."""
    arrivals = {file: folder / file.relative_to(draft) for file in sorted(draft.rglob("*")) if file.is_file()}
    places = list(dict.fromkeys([*arrivals.values(), *earlier]))
    for place in places:
        permission.check(place)
    for file in arrivals:
        with file.open("rb+") as written:
            os.fsync(written.fileno())
    if len(places) == len(arrivals) == 1:
        _move(*arrivals.popitem())
        return
    # Several moves are not one act, so a kill among them must find the earlier files still on the disk.
    aside = Path(tempfile.mkdtemp(prefix="earlier-", dir=folder))
    departures = {place: aside / place.relative_to(folder) for place in places if place.exists()}
    begun = []
    try:
        for move in [*departures.items(), *arrivals.items()]:
            begun.append(move)
            _move(*move)
    except BaseException:
        for source, destination in reversed(begun):
            if not source.exists():
                _move(destination, source)
        shutil.rmtree(aside)
        raise
    shutil.rmtree(aside)


def _move(source: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    try:
        source.replace(destination)
    except PermissionError as error:
        raise PermissionError(
            error.errno, f"{source.name} is read-only, or open in another program"
        ) from None


def _hidden(name: str, purpose: str) -> str:
    return f".{name}.sim3d-{purpose}" if name else f".sim3d-{purpose}"
