"""The loads between two ports, from first contact until they latch or part."""

import math
import operator
from typing import Annotated, Any, TypeAlias

import numpy as np

from sim3d.compiled import Array, Floats3, Floats6, Record, Rows, rule
from sim3d.docking.conditions import Conditions
from sim3d.docking.load_limits import LOAD_UNITS, LoadLimits
from sim3d.model.port_settings import AXES
from sim3d.spatial import Vec, norm, put

MAX_SAMPLES = 131_072
"""A longer history, as of a jam, forgets its older half. Peaks, margins and impulse still cover it all."""
PHASES = ("contact", "closing", "damping", "drawing", "seated", "parting", "released")
CONTACT, CLOSING, DAMPING, DRAWING, SEATED, PARTING, RELEASED = range(len(PHASES))
_STEADY = operator.attrgetter(*LOAD_UNITS)

Floats5: TypeAlias = Annotated[Array, np.dtype((np.float64, 5))]


class Sample(Record):
    time: float
    duration: float
    phase: int
    force: Floats3
    torque: Floats3
    loads: Floats5  # in the order of `LOAD_UNITS`
    deflection: Floats6
    rate: Floats6
    lock: Floats6
    extension: float


class Totals(Record):
    """Over all samples, forgotten ones too."""

    count: int  # of the samples that are kept
    peaks: Floats5
    latest: Floats5  # the peaks of this control step
    force: float
    torque: float
    penetration: float
    impulse: Floats3
    hit_stop: bool


@rule
def five_loads(force: Vec, torque: Vec) -> tuple[float, float, float, float, float]:
    """Tension, compression, shear, bending and torsion, from a load on a port in its frame."""
    shear, bending = math.hypot(force[1], force[2]), math.hypot(torque[1], torque[2])
    return max(0.0, force[0]), max(0.0, -force[0]), shear, bending, abs(torque[0])


@rule
def add_sample(totals: Totals, sample: Sample, force: Vec, torque: Vec) -> None:
    """Complete and count a sample, given the load on the target port in its frame."""
    put(sample.force, force)
    put(sample.torque, torque)
    put(sample.loads, five_loads(force, torque))
    for i in range(5):
        totals.peaks[i] = max(totals.peaks[i], sample.loads[i])
        totals.latest[i] = max(totals.latest[i], sample.loads[i])
    totals.force, totals.torque = max(totals.force, norm(force)), max(totals.torque, norm(torque))
    totals.penetration = max(totals.penetration, -sample.deflection[0])
    totals.count += 1


class Loads:
    """What one docking did to the target port: the drogue, or the heavier ship's ring.

    Forces (N) and torques (N m, about the mating point) are in that port's frame, so a push is along -x. They
    are what the mechanism's law carries. Each sample acts for the `duration` that starts at its `time`.
    """

    def __init__(self, conditions: Conditions, contact_time: float, limits: LoadLimits | None = None) -> None:
        self.conditions = conditions
        """At first contact."""
        self.contact_time = contact_time
        self.limits = limits
        self.time_to_capture: float | None = None
        self.time_to_latch: float | None = None
        self.stroke_to_hulls: float | None = None
        """The stroke (m) at which the ships would collide head on, or None if all the travel can be used."""
        self.samples, self.totals = Sample.rows(256), Totals.rows(1)
        self._forgotten_durations = dict.fromkeys(LOAD_UNITS, 0.0)
        self._forgotten_compression = 0.0

    def make_room(self) -> None:
        """For the mechanism's use, when `samples` is full."""
        kept = self.samples
        if len(kept) == MAX_SAMPLES:
            self._forgotten_durations, self._forgotten_compression = self.durations, self.held_compression
            kept = kept[MAX_SAMPLES // 2 :]
        self.samples = Sample.rows(min(4 * len(kept), MAX_SAMPLES))
        self.samples[: len(kept)], self.totals["count"] = kept, len(kept)

    @property
    def peaks(self) -> dict[str, float]:
        """The greatest tension, compression, shear (N), bending and torsion (N m). None is negative."""
        return dict(zip(LOAD_UNITS, self.totals["peaks"][0].tolist(), strict=True))

    @property
    def latest(self) -> tuple[float, ...]:
        """The same five peaks, within the last control step."""
        return tuple(self.totals["latest"][0].tolist())

    @property
    def durations(self) -> dict[str, float]:
        """For how long (s) each load stayed above half of its peak, at the longest."""
        loads, edges = self._column("loads"), self._edges()
        durations = {}
        for (name, peak), values in zip(self.peaks.items(), loads.T, strict=True):
            changes = edges[np.flatnonzero(np.diff(values > peak / 2, prepend=False, append=False))]
            durations[name] = float(
                (changes[1::2] - changes[::2]).max(initial=self._forgotten_durations[name])
            )
        return durations

    @property
    def held_compression(self) -> float:
        """The greatest compression (N) that lasted for longer than the limits call brief."""
        compression, edges = self._column("loads")[:, 1], self._edges()
        ends = np.searchsorted(edges, edges[:-1] + (self.limits.brief_time if self.limits else 0.0), "right")
        windows = np.column_stack([np.arange(len(ends)), ends])[ends < len(edges)]
        least = np.minimum.reduceat(np.append(compression, 0.0), windows.ravel())[::2]
        return float(least.max(initial=self._forgotten_compression))

    @property
    def margins(self) -> dict[str, float]:
        """The share of each limit, if there are any, that was left: 1 with no load, and negative past it."""
        if (limits := self.limits) is None:
            return {}
        peaks = self.peaks
        margins: dict[str, float] = {name: 1 - peak / getattr(limits, name) for name, peak in peaks.items()}
        brief = 1 - peaks["compression"] / limits.peak_compression
        return margins | {"compression": min(brief, 1 - self.held_compression / limits.compression)}

    @property
    def exceeded(self) -> list[str]:
        """The names of the limits that were exceeded."""
        if (limits := self.limits) is None:
            return []
        peaks = self.peaks
        names = [name for name, peak in peaks.items() if peak > getattr(limits, name)]
        if limits.compression < peaks["compression"] <= limits.peak_compression:
            return [name for name in names if self.margins[name] < 0]
        return names

    @property
    def is_over_a_limit(self) -> bool:
        """Whether the last control step went above a steady limit, so that `exceeded` may have changed."""
        limits = self.limits
        return limits is not None and any(map(operator.gt, self.latest, _STEADY(limits)))

    @property
    def table(self) -> dict[str, Any]:
        """Columns, as `pandas.DataFrame` takes them, with one row a sample."""
        columns: dict[str, Any] = {"time": self.time, "duration": self.duration}
        columns["phase"] = np.array(PHASES)[self._column("phase")]
        columns |= zip(LOAD_UNITS, self._column("loads").T, strict=True)
        columns |= {"stroke": self.penetration, "extension": self._column("extension")}
        for name in ("deflection", "rate", "lock"):
            columns |= zip((f"{name}_{axis}" for axis in AXES), self._column(name).T, strict=True)
        return columns

    @property
    def end_time(self) -> float:
        """When the latest sample began."""
        count = self.totals["count"].item()
        return float(self.samples["time"][count - 1]) if count else self.contact_time

    @property
    def hit_stop(self) -> bool:
        """Whether any axis ran out of travel and met its stop."""
        return bool(self.totals["hit_stop"][0])

    @property
    def time(self) -> Array:
        return self._column("time")

    @property
    def duration(self) -> Array:
        return self._column("duration")

    @property
    def force(self) -> Array:
        return self._column("force")

    @property
    def torque(self) -> Array:
        return self._column("torque")

    @property
    def penetration(self) -> Array:
        """The stroke: how far (m) the mechanism was pressed in."""
        return np.maximum(-self._column("deflection")[:, 0], 0.0)

    @property
    def peak_force(self) -> float:
        return float(self.totals["force"][0])

    @property
    def peak_torque(self) -> float:
        return float(self.totals["torque"][0])

    @property
    def peak_penetration(self) -> float:
        return float(self.totals["penetration"][0])

    @property
    def impulse(self) -> Array:
        """The force summed over time (N s)."""
        return np.array(self.totals["impulse"][0])

    def _column(self, name: str) -> Rows:
        return np.array(self.samples[name][: self.totals["count"][0]])

    def _edges(self) -> Array:
        """When each sample starts, counted from the first, and when the last ends."""
        return np.append(0.0, np.cumsum(self.duration))
