"""Cuts a recording down to something that can be watched: quick through the quiet parts, slow at events."""

import bisect
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from sim3d.compiled import Array
from sim3d.errors import UnknownNameError
from sim3d.events import Event
from sim3d.recording.reading import Recording
from sim3d.render.cameras import lead_ship
from sim3d.render.snapshot import Snapshot
from sim3d.view.changes import Changes, end_event

_SLOW_SHARE = 0.35
"""Of the film's length, for the seconds round events."""
_SLOW_SECONDS = 4.0
_MOST_STEPS_READ = 16
"""Of those that a frame skips, for their pulses and touches."""


class Frame(NamedTuple):
    snapshot: Snapshot
    speed: float
    """Seconds of flight for each second of film; 0 in the last frame, which is a still."""
    events: list[Event]
    """Those so far, but for pilots' stages."""

    @property
    def pace(self) -> str:
        return f"{round(self.speed, 1 if self.speed < 5 else 0):g}x"


def frame_times(recording: Recording, rate: float, longest: float) -> Array:
    """The flight's time at each frame of a film of at most `longest` seconds, with no slow motion."""
    start, end = recording.start, recording.end
    if end - start <= longest:
        return np.linspace(start, end, round((end - start) * rate) + 1)
    # What leads up to an event is the thing to see, and nothing moves as the latches close.
    moments = np.array([e.time - _SLOW_SECONDS for e in recording.events[:50] if e.kind != "docked"])
    near = (moments[:, None] + np.linspace(-8, 8, 65) * _SLOW_SECONDS).ravel()
    times = np.unique(np.clip(np.concatenate([np.linspace(start, end, 1000), near]), start, end))
    interest = (1 / (1 + ((times - moments[:, None]) / _SLOW_SECONDS) ** 2)).max(axis=0, initial=1e-12)
    density = (1 - _SLOW_SHARE) / (end - start) + _SLOW_SHARE * interest / np.trapezoid(interest, times)
    density = np.minimum(longest * density, 1.0)
    film = np.concatenate([[0.0], np.cumsum(np.diff(times) * (density[1:] + density[:-1]) / 2)])
    return np.asarray(np.interp(np.linspace(0, film[-1], max(round(film[-1] * rate), 1) + 1), film, times))


def steps_and_events(recording: Recording) -> Iterator[tuple[Snapshot, list[Event]]]:
    """Every step, with the world's events in it. The run's verdict is an event of the last."""
    by_step = defaultdict(list)
    for event in recording.events:
        by_step[recording.step_at(event.time)].append(event)
    if recording.verdict:
        by_step[len(recording) - 1].append(end_event(recording.end, *recording.verdict))
    return ((snapshot, by_step.get(step, [])) for step, snapshot in enumerate(recording))


def frames(recording: Recording, times: Array, rate: float) -> Iterator[Frame]:
    """The flight at these times. Pulses and touches too brief for a frame of their own show in the next."""
    last, changes = 0, Changes()
    events = [
        event
        for snapshot, own in steps_and_events(recording)
        for event in (*own, *changes.events_in(snapshot))
        if event.kind not in ("stage", "end")
    ]
    events.sort(key=lambda event: event.time)
    speeds = np.diff(times, append=times[-1]) * rate
    for time, speed in zip(times.tolist(), speeds, strict=True):
        snapshot, step = recording.at(time), recording.step_at(time)
        for skipped in recording.steps(range(last + 1, step)[-_MOST_STEPS_READ:]):
            snapshot = _with_pulses_of(skipped, snapshot)
        last = step
        yield Frame(
            snapshot, float(speed), events[: bisect.bisect(events, time, key=lambda event: event.time)]
        )


def star_of(recording: Recording, ship: str | None) -> str | None:
    """The name of the ship to follow: the one given, or else the first that is seen to do something."""
    samples = list(recording.steps(range(0, len(recording), 1 + len(recording) // 50)))
    names = dict.fromkeys(figure.name for snapshot in samples for figure in snapshot.figures)
    if ship is not None and ship not in names:
        raise UnknownNameError("ship", ship, names)
    leads = [lead for snapshot in samples if (lead := lead_ship(snapshot))]
    return ship or next((lead.name for lead in sorted(leads, key=lambda f: not (f.stage or f.thrusts))), None)


def _with_pulses_of(earlier: Snapshot, snapshot: Snapshot) -> Snapshot:
    before, figures = {figure.name: figure for figure in earlier.figures}, []
    for figure in snapshot.figures:
        if (was := before.get(figure.name)) and was.thrusts and was.look is figure.look:
            peaks = {
                place: max(thrust, figure.thrusts.get(place, 0)) for place, thrust in was.thrusts.items()
            }
            figure = replace(figure, thrusts=figure.thrusts | peaks)
        figures.append(figure)
    return replace(snapshot, figures=tuple(figures), contacts=snapshot.contacts or earlier.contacts)
