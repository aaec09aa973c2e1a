"""Writes a world's flight to a folder, step by step."""

import contextlib
import itertools
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import msgspec

from sim3d.errors import InputError
from sim3d.model.files import PathLike
from sim3d.recording import details, layout
from sim3d.recording.telemetry import HEADING, csv_lines
from sim3d.render.capture import snapshot_of
from sim3d.render.look import Look, as_glb
from sim3d.writing import locked, swap, writing

if TYPE_CHECKING:
    from sim3d.world import World


class Recorder:
    """Records `world` as it is now, and after every step until `close`.

    Each step goes straight to the files, so memory stays flat and a killed run keeps what it had.
    A folder that holds an earlier recording is refused, unless `overwrite` is set. The new one then grows in
    a subfolder, `unfinished-1`, and takes the earlier one's place only if it is closed with no error.
    `telemetry` asks for more tables: any of "thrusters", "tanks", "loads" and "pilot".
    """

    def __init__(
        self,
        world: "World",
        folder: PathLike,
        title: str = "",
        overwrite: bool = False,
        *,
        telemetry: Iterable[str] = (),
    ) -> None:
        kinds, self._details = details.checked_kinds(telemetry), details.Details(world)
        self.folder, self._world = Path(folder), world
        self._looks: dict[Look, int] = {}
        self._encode = msgspec.json.Encoder(enc_hook=self._plain).encode
        self._news = world.events.follow(since=world.time)
        self._separator, self._time = b"\n", world.time
        self._permission = layout.permission(self.folder, overwrite)
        with contextlib.ExitStack() as lock, contextlib.ExitStack() as files, writing(self.folder):
            lock.enter_context(locked(self.folder))
            self._place = self._free_place()
            (self._place / layout.STORE).mkdir(parents=True, exist_ok=True)
            header = layout.Header(layout.FORMAT_VERSION, str(title))
            (self._place / layout.HEADER).write_bytes(self._encode(header))
            self._frames, self._table, self._events = (
                files.enter_context(contextlib.closing(_Log(self._place / name, ending)))
                for name, ending in ((layout.FRAMES, b""), (layout.TELEMETRY, b""), (layout.EVENTS, b"\n]\n"))
            )
            self._table.add(HEADING)
            self._more_tables: dict[str, _Log] = {}
            for kind in kinds:
                log = _Log(self._place / details.FILES[kind], b"")
                self._more_tables[kind] = files.enter_context(contextlib.closing(log))
                log.add(details.heading(kind))
            self._events.add(b"[")
            self._write_step()
            self._lock, self._files = lock.pop_all(), files.pop_all()
        world.observers.append(self._after_step)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        with self._lock:
            self.stop(finished=error is None)

    def close(self) -> None:
        """Stop recording, and leave the folder to other writers."""
        with self._lock:
            self.stop()

    def note_verdict(self, ok: bool, reason: str) -> None:
        """Record how the run went, for its replay."""
        with writing(self.folder):
            (self._place / layout.VERDICT).write_bytes(self._encode((ok, reason)))

    def stop(self, finished: bool = True) -> Path:
        """Stop recording, but keep other writers out. Returns the folder that holds this flight.

        Only a `finished` flight replaces an earlier one.
        """
        if self._after_step in self._world.observers:
            self._world.observers.remove(self._after_step)
            with writing(self.folder, f". The flight is kept in {self._place}"):
                with self._files:
                    self._write_events()
                if finished and self._place != self.folder:
                    swap(self._place, self.folder, self._permission, layout.files_in(self.folder))
                    shutil.rmtree(self._place)
                    self._place = self.folder
        return self._place

    def _free_place(self) -> Path:
        """Where this flight can be written with no loss."""
        files = layout.files_in(self.folder)
        for path in files:
            self._permission.check(path)
        if not any(path.exists() for path in files):
            return self.folder
        subfolders = (self.folder / f"unfinished-{number}" for number in itertools.count(1))
        return next(subfolder for subfolder in subfolders if not subfolder.exists())

    def _after_step(self) -> None:
        if self._world.time <= self._time:
            with self._lock:
                place = self.stop(finished=False)
            raise InputError(
                f"The world's clock went back from {self._time:g} s, and a recording only runs forward. "
                f"The flight until then is in {place}. Use one Recorder for each episode or restored state"
            )
        try:
            self._write_step()
        except OSError:
            self._world.observers.remove(self._after_step)
            kept = f". The flight is kept up to {self._world.time - self._world.dt:g} s, in {self._place}"
            with writing(self.folder, kept), self._lock, self._files:
                raise

    def _write_step(self) -> None:
        snapshot = snapshot_of(self._world)
        self._time = snapshot.time
        self._frames.add(self._encode(snapshot) + b"\n")
        self._table.add(csv_lines(snapshot))
        for kind, table in self._more_tables.items():
            table.add(self._details.lines(kind))
        self._write_events()

    def _write_events(self) -> None:
        if news := self._news:
            self._events.add(self._separator + b",\n".join(self._encode(event.as_dict()) for event in news))
            self._separator = b",\n"
            news.clear()

    def _plain(self, value: Any) -> Any:
        """A look is saved when it is first seen, and is a number from then on."""
        if not isinstance(value, Look):
            return value.tolist()
        if value not in self._looks:
            number = len(self._looks)
            outline = msgspec.json.encode(value.outline, enc_hook=self._plain)
            for name, content in (layout.OUTLINE, outline), (layout.MESHES, as_glb(value.meshes)):
                with (self._place / name.format(number)).open("xb") as file:  # Never over a user's file.
                    file.write(content)
            self._looks[value] = number
        return self._looks[value]


class _Log:
    """A new file that grows by whole entries, and always closes with `ending`, even on a full disk."""

    def __init__(self, path: Path, ending: bytes) -> None:
        self._file = path.open("xb", buffering=0)
        self._ending, self._size, self.close = ending, 0, self._file.close

    def add(self, entry: bytes) -> None:
        file, rest = self._file, entry + self._ending
        try:
            if self._ending:
                file.seek(self._size)
            while rest:
                rest = rest[file.write(rest) :]
        except BaseException:
            file.seek(self._size)
            file.write(self._ending)
            file.truncate()
            raise
        self._size += len(entry)
