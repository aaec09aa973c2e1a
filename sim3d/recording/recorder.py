"""Writes a world's flight to a folder, step by step."""

import contextlib
import csv
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import msgspec

from sim3d.recording import layout
from sim3d.recording.layout import PathLike, writing
from sim3d.recording.telemetry import COLUMNS, spreadsheet_row
from sim3d.render.look import Look, as_glb
from sim3d.render.snapshot import snapshot_of

if TYPE_CHECKING:
    from sim3d.world import World

_END_OF_EVENTS = b"\n]\n"


class Recorder:
    """Records `world` as it is now, and after every step until `close`.

    Each step goes straight to the files, so memory stays flat and a killed run keeps what it had.
    A folder that holds an earlier recording is refused, unless `overwrite` is set.
    """

    def __init__(self, world: "World", folder: PathLike, title: str = "", overwrite: bool = False) -> None:
        self.folder, self._world = Path(folder), world
        self._looks: dict[Look, int] = {}
        self._encoder = msgspec.json.Encoder(enc_hook=self._encode)
        self._events_seen = sum(event.time < world.time for event in world.events)
        self._separator = b"\n"
        earlier = layout.earlier_files(self.folder, overwrite)
        with writing(self.folder), contextlib.ExitStack() as files:
            for path in earlier:
                path.unlink()
            (self.folder / layout.STORE).mkdir(parents=True, exist_ok=True)
            # Mode x, so that two runs that start together cannot both have the folder.
            self._frames = files.enter_context((self.folder / layout.FRAMES).open("xb"))
            self._events = files.enter_context((self.folder / layout.EVENTS).open("xb"))
            self._table = files.enter_context(
                (self.folder / layout.TELEMETRY).open("x", encoding="utf-8", newline="")
            )
            header = layout.Header(layout.FORMAT_VERSION, str(title))
            (self.folder / layout.HEADER).write_bytes(self._encoder.encode(header))
            self._rows = csv.writer(self._table)
            self._rows.writerow(COLUMNS)
            self._events.write(b"[" + _END_OF_EVENTS)
            self._events.flush()
            self._write_step()
            self._files = files.pop_all()
        world.observers.append(self._after_step)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop recording."""
        if self._after_step in self._world.observers:
            self._world.observers.remove(self._after_step)
            with writing(self.folder), self._files:
                self._write_events()

    def _after_step(self) -> None:
        try:
            self._write_step()
        except OSError as error:
            self._world.observers.remove(self._after_step)
            with contextlib.suppress(OSError):
                self._files.close()
            raise layout.WriteError(
                f"Cannot write to {self.folder}: {error.strerror}. "
                f"The flight is kept up to {self._world.time - self._world.dt:g} s"
            ) from error

    def _write_step(self) -> None:
        snapshot = snapshot_of(self._world)
        self._frames.write(self._encoder.encode(snapshot) + b"\n")
        self._frames.flush()
        self._rows.writerows([spreadsheet_row(snapshot.time, figure) for figure in snapshot.figures])
        self._table.flush()
        self._write_events()

    def _write_events(self) -> None:
        """Write over the list's end and close it again, so that the file is whole after every step."""
        if news := self._world.events[self._events_seen :]:
            lines = b",\n".join(self._encoder.encode(event.as_dict()) for event in news)
            self._events.seek(-len(_END_OF_EVENTS), os.SEEK_END)
            self._events.write(self._separator + lines + _END_OF_EVENTS)
            self._events.flush()
            self._events_seen, self._separator = self._events_seen + len(news), b",\n"

    def _encode(self, value: Any) -> Any:
        """A look is saved when it is first seen, and is a number from then on."""
        if not isinstance(value, Look):
            return value.tolist()
        if value not in self._looks:
            number = self._looks[value] = len(self._looks)
            outline = msgspec.json.encode(value.outline, enc_hook=self._encode)
            meshes = as_glb(value.meshes)
            (self.folder / layout.OUTLINE.format(number)).write_bytes(outline)
            (self.folder / layout.MESHES.format(number)).write_bytes(meshes)
        return self._looks[value]
