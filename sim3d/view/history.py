"""A flight as a page needs it: steps to show and plot, and events to mark, in bounded memory."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from sim3d.events import Event
from sim3d.render.drift import drift_path
from sim3d.render.look import Look
from sim3d.render.marks import hardest_contacts
from sim3d.render.snapshot import Snapshot
from sim3d.view.captions import Tone, caption_of, tone_of
from sim3d.view.changes import Changes
from sim3d.view.results import Result, Results

MAX_FIGURES = 20_000
"""Steps times ships. A longer flight keeps every second step, then every fourth, and so on."""
MAX_MARKS = 4_000
_LEAST_STEPS = 8
_STEPS_TO_A_DRIFT = 10
"""Of those that are kept. A drift path takes as much room as several steps."""


class Mark(msgspec.Struct):
    """An event on the timeline."""

    time: float
    kind: str
    ships: tuple[str, ...]
    text: str
    tone: Tone
    result: Result | None


class Drift(msgspec.Struct):
    """Where a ship would go with no thrust from `time` on, measured from its target (m)."""

    time: float
    ship: str
    points: list[list[float]]


class Step(NamedTuple):
    time: float
    data: msgspec.Raw
    """The snapshot as JSON, in which a look is its place in `History.looks`."""
    figures: int
    notable: bool
    """Whether it has an event or a touch. Such steps are the last to be thinned out."""


class History:
    """Each step that it keeps is one of the world's own: none is blended or summed."""

    def __init__(self, first: Snapshot) -> None:
        self.steps: list[Step] = []
        self.marks: list[Mark] = []
        self.drifts: list[Drift] = []
        self.looks: dict[Look, int] = {}
        self.edition = 0
        """Goes up when steps or marks are dropped. Otherwise the lists only grow."""
        self.thinned = False
        self._stride, self._count, self._figures = 1, 0, 0
        self._last = first
        self._changes, self._results = Changes(), Results(first)
        self._encode = msgspec.json.Encoder(enc_hook=self._plain).encode

    def add(self, snapshot: Snapshot, events: Iterable[Event] = (), last: bool = False) -> list[Mark]:
        """Take the next step and the world's events in it, or the same step again after a command.
        Return its new marks."""
        marks = [self._mark(event, snapshot) for event in (*events, *self._changes.events_in(snapshot))]
        marks.sort(key=lambda mark: mark.time)
        self.marks += marks
        self._last = snapshot
        if len(self.marks) > MAX_MARKS:
            self._drop_marks()
        if not self.steps or snapshot.time > self.steps[-1].time:
            notable = bool(last or marks or snapshot.contacts) or any(
                figure.docking and figure.docking.stage in ("contact", "captured")
                for figure in snapshot.figures
            )
            if notable or self._count % self._stride == 0:
                self._keep(Step(snapshot.time, self.encode(snapshot), len(snapshot.figures) or 1, notable))
            if self._count % (_STEPS_TO_A_DRIFT * self._stride) == 0:
                self._add_drifts(snapshot)
            self._count += 1
        return marks

    def encode(self, snapshot: Snapshot) -> msgspec.Raw:
        if snapshot.contacts:
            snapshot = replace(snapshot, contacts=hardest_contacts(snapshot))
        return msgspec.Raw(self._encode(snapshot))

    def _mark(self, event: Event, snapshot: Snapshot) -> Mark:
        result = self._results.of(event, self._last, snapshot)
        return Mark(
            float(event.time), event.kind, tuple(event.ships), caption_of(event), tone_of(event), result
        )

    def _add_drifts(self, snapshot: Snapshot) -> None:
        for figure in snapshot.figures:
            if (path := drift_path(snapshot, figure)) is not None:
                self.drifts.append(Drift(snapshot.time, figure.name, path.round(2).tolist()))

    def _keep(self, step: Step) -> None:
        self.steps.append(step)
        self._figures += step.figures
        if self._figures <= MAX_FIGURES or len(self.steps) <= _LEAST_STEPS:
            return
        first, *rest, last = self.steps
        plain, notable = ([step for step in rest if step.notable is kind] for kind in (False, True))
        if len(plain) >= len(notable):
            plain, self._stride = plain[1::2], 2 * self._stride
            times = set(sorted({drift.time for drift in self.drifts})[::2])
            self.drifts = [drift for drift in self.drifts if drift.time in times]
        else:
            notable = notable[1::2]
        self.steps = [first, *sorted(plain + notable, key=lambda step: step.time), last]
        self._figures = sum(step.figures for step in self.steps)
        self.edition += 1
        self.thinned = True

    def _drop_marks(self) -> None:
        """Keep half: first those with results, then the latest."""
        ranked = sorted(self.marks, key=lambda mark: (mark.result is not None, mark.time))
        self.marks = sorted(ranked[-MAX_MARKS // 2 :], key=lambda mark: mark.time)
        self.edition += 1

    def _plain(self, value: Any) -> Any:
        return self.looks.setdefault(value, len(self.looks)) if isinstance(value, Look) else value.tolist()
