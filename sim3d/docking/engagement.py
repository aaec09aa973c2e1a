"""One meeting of two ports: contact, capture, damping, drawing in, latching and parting."""

import math
from collections.abc import Callable

from sim3d.binding import bound
from sim3d.collision.collider import SurfaceId
from sim3d.compiled import Rows, kernel
from sim3d.contact.touch import Touch
from sim3d.docking.conditions import Conditions, contact_conditions, measure
from sim3d.docking.latch import Latch, work_latch
from sim3d.docking.loads import Loads, add_touch
from sim3d.docking.port import Port
from sim3d.spatial import ZERO, from_rotation_vector, scale

_RESOLVED_FREQUENCY = 4.0
"""rad/s. A stiffer spring gets steps that are shorter than the contact step in proportion."""
_MIN_PACE = 0.02
_LATCH_PACE = 12.0
_LATCH_FREQUENCIES = 0.5, 3.0
_SEATED = 3e-4
"""The hard latches close once the ports are mated within this share of their diameter."""
_STOPPED = 0.02
"""m/s. The latches are pawls, which bear no load while the ports are still closing."""
_CLEARANCE = 0.004

Announce = Callable[["Engagement", str, float], None]


@kernel
def _fit(
    bodies: Rows, frames: Rows, targets: Rows, target_frames: Rows, tolerance: tuple[float, ...]
) -> tuple[bool, float, float, float]:
    """Whether the ports are within a `CaptureTolerance`, which is followed by the mechanism's symmetry; and
    their distance, lateral offset and closing speed."""
    now = contact_conditions(bodies[0], frames[0], targets[0], target_frames[0])
    distance, offset, pitch_yaw, roll, symmetry = tolerance
    within = (
        abs(now.distance) <= distance
        and now.lateral_offset <= offset
        and now.pitch_yaw_deg <= pitch_yaw
        and abs(now.roll_deg - symmetry * round(now.roll_deg / symmetry)) <= roll
    )
    return within, now.distance, now.lateral_offset, now.closing_speed


class Engagement:
    """`phase` is one of:

    - "contact": the surfaces collide, and the latches close if the ports stay within tolerance
    - "captured": the latch damps and draws in; "seated" once that is done; then "latched"
    - "parting": the latch pushes the ports apart; "broken": it has failed, and does nothing
    - "parted": the surfaces collide again, but cannot be captured until they have left the tolerance
    - "over"

    `within_since` is the time from which the ports have been within tolerance, or infinity.
    """

    def __init__(
        self, port: Port, target: Port, time: float, announce: Announce, within_since: float | None = None
    ) -> None:
        self.port, self.target, self._announce = port, target, announce
        self.coupling = port.coupling(target)
        self.touching_pace = max(_MIN_PACE, min(1.0, _RESOLVED_FREQUENCY / self.coupling.frequency))
        self.pace = math.inf if within_since == math.inf else self.touching_pace
        rows = *port.on_collider, *target.on_collider
        self._tolerance = *self.coupling.tolerance, self.coupling.symmetry_deg
        self._fit = bound(_fit, then=(*rows, self._tolerance))
        self.loads = Loads(Conditions(*measure(*rows)), time)
        self._add_touch = bound(
            add_touch, then=(self.loads.rows, 0, *target.on_collider, ZERO, ZERO, ZERO, 0.0)
        )
        self._sample = -1
        self.within_since = math.inf if within_since is None else within_since
        self._latch = Latch.rows(1)
        port.engagement = target.engagement = self
        port.loads = target.loads = self.loads
        self.enter("contact")

    @property
    def surfaces(self) -> tuple[SurfaceId, SurfaceId]:
        return self.port.surface, self.target.surface

    def other(self, port: Port) -> Port:
        return self.target if port is self.port else self.port

    def enter(self, phase: str) -> None:
        """Move on to `phase`, and show it on both ports."""
        self.phase = phase
        self.holding = phase in ("captured", "seated", "parting", "broken")
        stage = {"contact": "contact", "captured": "captured", "seated": "captured", "latched": "latched"}
        self.port.stage = self.target.stage = stage.get(phase, "free")
        if phase == "over":
            self.port.engagement = self.target.engagement = None

    def part(self, speed: float) -> None:
        """Start to push the ports apart, so that they reach `speed` as they clear each other."""
        self._grip(parting_speed=speed)
        self._latch["draw_time"] = 2 * (self.coupling.stroke + _CLEARANCE) / speed
        self.enter("parting")

    def touched(self, touch: Touch, time: float, dt: float) -> None:
        """Record the load of a contact between the two mechanisms."""
        if self.phase != "contact":
            return
        if self._sample < 0:
            self._sample = self.loads.begin_sample(time, dt)
        self.loads.hit_stop |= touch.depth > self.coupling.spring.travel
        force, moment = touch.force, touch.moment
        if touch.owners[0] is not self.target:
            force, moment = scale(force, -1.0), scale(moment, -1.0)
        self._add_touch(
            self.loads.rows, self._sample, *self.target.on_collider, force, moment, touch.point, touch.depth
        )

    def act(self, time: float, dt: float) -> None:
        """Work the latches for the short step that starts at `time`."""
        if self.phase in ("captured", "seated", "parting"):
            self._hold(time, dt)
            return
        within, distance, offset, speed = self._fit(
            *self.port.on_collider, *self.target.on_collider, self._tolerance
        )
        astray = offset > self.target.mechanism.diameter
        if self.phase == "contact":
            self._sample = self.loads.begin_sample(time, dt)
            self.within_since = min(self.within_since, time) if within else math.inf
            self.pace = self.touching_pace if within else math.inf
            if time - self.within_since >= self.coupling.latch_time and speed < _STOPPED:
                self._capture(time)
            elif astray or abs(distance) > self.coupling.mouth + self.coupling.tolerance.distance:
                self.enter("over")
                self._announce(self, "bounce", time)
        elif self.phase == "broken":
            if astray or distance > self.coupling.stroke + _CLEARANCE:
                self.enter("parted")
        elif self.phase == "parted" and not within:
            self.enter("over")

    def _capture(self, time: float) -> None:
        now = Conditions(*measure(*self.port.on_collider, *self.target.on_collider))
        indexed = now.roll_deg - math.remainder(now.roll_deg, self.coupling.symmetry_deg)
        self._latch["index_turn"] = from_rotation_vector((-math.radians(indexed), 0.0, 0.0))
        self._grip(parting_speed=0.0)
        self.loads.time_to_capture = time - self.loads.contact_time
        self.enter("captured")
        self._announce(self, "capture", time)

    def _grip(self, parting_speed: float) -> None:
        latch, (lowest, highest) = self._latch, _LATCH_FREQUENCIES
        latch["age"] = latch["summed"] = latch["summed_turn"] = 0.0
        latch["frequency"] = frequency = min(highest, max(lowest, self.coupling.frequency / 3))
        latch["parting_speed"], latch["arm"] = parting_speed, self.target.mechanism.diameter / 2
        self.pace = _LATCH_PACE / max(1.0, frequency)
        rows = *self.port.on_collider, *self.target.on_collider
        self._work = bound(work_latch, then=(latch, *rows, self.loads.rows, 0, 0.1))

    def _hold(self, time: float, dt: float) -> None:
        rows = *self.port.on_collider, *self.target.on_collider
        sample = self.loads.begin_sample(time, dt)
        distance, error = self._work(self._latch, *rows, self.loads.rows, sample, dt)
        if self.phase == "parting":
            if distance > self.coupling.stroke + _CLEARANCE:
                self.enter("parted")
        elif self.coupling.breakable and self.coupling.breaks(*self.loads.rows[["force", "torque"]][sample]):
            self.enter("broken")
            self._announce(self, "latch_broke", time)
        elif error < _SEATED * self.target.mechanism.diameter:
            self.enter("seated")
