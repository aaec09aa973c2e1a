"""The loads between two ports, from first contact until they latch or part."""

from typing import Any

import numpy as np

from sim3d.compiled import Array, Floats3, Record, Rows, kernel, rule
from sim3d.docking.conditions import Conditions, PortFrame, port_axes
from sim3d.dynamics.body import Body, point_motion
from sim3d.spatial import Vec, add, cross, put, sub, unrotate, vec

MAX_SAMPLES = 131_072
"""A longer history, as of a jam, forgets its older half. The peaks and the impulse still cover all of it."""


class LoadRow(Record):
    time: float
    duration: float
    force: Floats3
    torque: Floats3
    penetration: float


@rule
def add_load(row: LoadRow, target: Body, frame: PortFrame, force: Vec, moment: Vec, point: Vec) -> None:
    """Add a world-frame force on the target at `point`, and a moment about that point."""
    axes, origin = port_axes(target, frame), point_motion(target, vec(frame.point))[0]
    put(row.force, add(vec(row.force), unrotate(axes, force)))
    put(row.torque, add(vec(row.torque), unrotate(axes, add(moment, cross(sub(point, origin), force)))))


@kernel
def add_touch(
    rows: Rows, row: int, targets: Rows, frames: Rows, force: Vec, moment: Vec, point: Vec, depth: float
) -> None:
    """`add_load`, for a contact of this depth."""
    add_load(rows[row], targets[0], frames[0], force, moment, point)
    rows[row].penetration = depth


def _doubled(samples: Rows) -> Rows:
    rows = LoadRow.rows(2 * len(samples))
    rows[: len(samples)] = samples
    return rows


class Loads:
    """What one docking did to the target port: the drogue, or the heavier ship's ring.

    Forces (N) and torques (N m, about the mating point) are in that port's frame, so a push is along -x.
    Each sample is the mean over the `duration` that starts at its `time`.
    """

    def __init__(self, conditions: Conditions, contact_time: float) -> None:
        self.conditions = conditions
        """At first contact."""
        self.contact_time = contact_time
        self.hit_stop = False
        """Whether it ran out of travel or struck a hull. Peaks are then impulses over a step, not true."""
        self.time_to_capture: float | None = None
        self.time_to_latch: float | None = None
        self._hold(LoadRow.rows(64))
        self._count = 0
        self._forgotten_peaks = np.zeros(3)
        self._forgotten_impulse: Array = np.zeros(3)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._hold(self.rows)

    def begin_sample(self, time: float, duration: float) -> int:
        """Start a sample with no load, and return its place in `rows`."""
        if self._count == MAX_SAMPLES:
            self._forget_half()
        elif self._count == len(self.rows):
            self._hold(_doubled(self.rows))
        self._times[self._count], self._durations[self._count] = time, duration
        self._count += 1
        return self._count - 1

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
        """How far (m) the mechanisms had given."""
        return self._column("penetration")

    @property
    def peak_force(self) -> float:
        return float(self._peaks()[0])

    @property
    def peak_torque(self) -> float:
        return float(self._peaks()[1])

    @property
    def peak_penetration(self) -> float:
        return float(self._peaks()[2])

    @property
    def impulse(self) -> Array:
        """The force summed over time (N s)."""
        impulse: Array = self._forgotten_impulse + self.duration @ self.force
        return impulse

    def _column(self, name: str) -> Array:
        return np.array(self.rows[name][: self._count])

    def _peaks(self) -> Array:
        sizes = np.linalg.norm(self.force, axis=1), np.linalg.norm(self.torque, axis=1), self.penetration
        peaks: Array = np.maximum(self._forgotten_peaks, np.max(sizes, axis=1, initial=0.0))
        return peaks

    def _forget_half(self) -> None:
        half = self._count = self._count // 2
        self._forgotten_peaks, self._forgotten_impulse = self._peaks(), self.impulse
        self._hold(_doubled(self.rows[half:]))

    def _hold(self, rows: Rows) -> None:
        self.rows = rows
        self._times, self._durations = self.rows["time"], self.rows["duration"]
