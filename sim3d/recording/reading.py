"""Opens a recording again."""

import array
import functools
import io
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from sim3d.docking.conditions import Conditions
from sim3d.errors import InputError, Named, UnknownNameError, number
from sim3d.events import Event
from sim3d.model.files import PathLike
from sim3d.recording import details, layout
from sim3d.recording.telemetry import COLUMNS, TEXT_COLUMNS, row_of
from sim3d.render.look import Look, Outline
from sim3d.render.snapshot import Snapshot

if TYPE_CHECKING:
    from trimesh import Trimesh

T = TypeVar("T")

_NO_CONDITIONS = (math.nan,) * len(Conditions._fields)


class _EventHead(msgspec.Struct):
    kind: str
    time: float
    ships: tuple[str, ...]


class Recording:
    """A recorded flight: a sequence of snapshots, one for each step, which are read from disk on demand."""

    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder)
        if not (self.folder / layout.HEADER).is_file():
            raise InputError(f"{folder} is not a recording. Give a folder that `sim3d run --out` wrote")
        header = self._read(layout.HEADER, layout.Header)
        if header.version > layout.FORMAT_VERSION:
            raise InputError(
                f"{folder} is a recording of format {header.version}, and this sim3d reads up to "
                f"{layout.FORMAT_VERSION}. Upgrade sim3d"
            )
        self.title = header.title
        self._looks: dict[int, Look] = {}
        self._decoder = msgspec.json.Decoder(Snapshot, dec_hook=self._look)
        self._starts = array.array("q", [0])
        with self._open(layout.FRAMES) as file:
            # A run that was killed may have left half a line.
            self._starts.extend(file.tell() for line in file if line.endswith(b"\n"))
        if not len(self):
            raise InputError(f"The recording in {folder} is empty")
        self.start, self.end = self[0].time, self[-1].time
        """Seconds, by the world's clock."""
        self.dt = (self.end - self.start) / (len(self) - 1) if self.end > self.start else 1.0

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, step: int) -> Snapshot:
        return next(self.steps([range(len(self))[step]]))

    def __iter__(self) -> Iterator[Snapshot]:
        return self.steps(range(len(self)))

    def steps(self, numbers: Sequence[int]) -> Iterator[Snapshot]:
        """The snapshots with these numbers."""
        with self._open(layout.FRAMES) as file:
            for step in numbers:
                file.seek(self._starts[step])
                try:
                    yield _checked(self._decoder.decode(file.readline()))
                except (msgspec.DecodeError, UnicodeDecodeError) as error:
                    raise self._damaged(f"{layout.FRAMES}, line {step + 1}", error) from None

    def step_at(self, time: float) -> int:
        """The number of the first snapshot that is not before `time` (s), or of the last."""
        step = math.ceil((number("time", time) - self.start) / self.dt - 1e-9)
        return min(max(step, 0), len(self) - 1)

    def at(self, time: float) -> Snapshot:
        """The flight at `time` (s), with the ships' poses interpolated between steps."""
        step = self.step_at(time)
        before, after = self.steps([max(step - 1, 0), step])
        if not before.time < time < after.time:
            return after
        return before.toward(after, (time - before.time) / (after.time - before.time))

    @functools.cached_property
    def events(self) -> list[Event]:
        """As `world.events` had them, with lists in place of tuples except in `ships`."""
        heads, fields = (self._read(layout.EVENTS, list[kind]) for kind in (_EventHead, dict))  # type: ignore[valid-type]
        return [
            Event(**rest | msgspec.structs.asdict(head)) for head, rest in zip(heads, fields, strict=False)
        ]

    @functools.cached_property
    def verdict(self) -> tuple[bool, str] | None:
        """Whether the run went well, and why; None if that was not recorded."""
        return (
            self._read(layout.VERDICT, tuple[bool, str]) if (self.folder / layout.VERDICT).exists() else None
        )

    def telemetry(self, ship: str) -> Named[NDArray[Any]]:
        """One ship's columns of telemetry.csv and of any further tables, as arrays. Empty cells are NaN."""
        rows, names = [], dict[str, None]()
        for snapshot in self:
            names |= dict.fromkeys(figure.name for figure in snapshot.figures)
            if figure := snapshot.find(ship):
                rows.append(row_of(round(snapshot.time, 9), figure, str, _NO_CONDITIONS))
        if not rows:
            raise UnknownNameError("ship", ship, names)
        columns = zip(COLUMNS, zip(*rows, strict=True), strict=True)
        found = {n: np.array(c, str if n in TEXT_COLUMNS else float) for n, c in columns}
        return Named("column", found | details.columns_of(self.folder, ship, found["time"]))

    def _look(self, _: type, place: Any) -> Look:
        if type(place) is not int:
            raise TypeError("a look must be a number")
        if place not in self._looks:
            outline = self._read(layout.OUTLINE.format(place), Outline)
            self._looks[place] = Look(outline, functools.partial(self._meshes, layout.MESHES.format(place)))
        return self._looks[place]

    def _meshes(self, name: str) -> list["Trimesh"]:
        import trimesh

        with self._open(name) as file:
            content = io.BytesIO(file.read())
        try:
            return list(trimesh.load_scene(content, "glb", process=False).geometry.values())
        except Exception as error:  # the loader has no error type of its own
            raise self._damaged(name, error) from None

    def _read(self, name: str, kind: type[T]) -> T:
        with self._open(name) as file:
            try:
                return msgspec.json.decode(file.read(), type=kind)
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
                raise self._damaged(name, error) from None

    def _open(self, name: str) -> io.BufferedReader:
        try:
            return (self.folder / name).open("rb")
        except OSError as error:
            raise self._damaged(name, error.strerror) from None

    def _damaged(self, place: str, reason: object) -> InputError:
        return InputError(f"The recording in {self.folder} is damaged: {place}: {reason}")


def _checked(snapshot: Snapshot) -> Snapshot:
    for figure in snapshot.figures:
        count = len(figure.look.outline.nozzles)
        if not all(
            0 <= place < count and value > 0 for place, value in (figure.thrusts | figure.damage).items()
        ):
            raise msgspec.ValidationError(f"the thrusters of {figure.name!r} are not those of its look")
    return snapshot
