"""One meeting of two ports: contact, capture, damping, drawing in, latching and parting."""

import math
from collections.abc import Callable
from typing import Any

from sim3d.binding import bound
from sim3d.bullet.head_scene import HeadScene, head_scene
from sim3d.collision.collider import SurfaceId
from sim3d.collision.gap import gap_between
from sim3d.compiled import Rows
from sim3d.contact.touch import Touch
from sim3d.docking.conditions import Conditions, measure
from sim3d.docking.free_head import aim_head, follow_head, try_catch
from sim3d.docking.head import BOUNCED, BROKE, CAPTURED, JAMMED, NOTHING, Head, head_load, next_step
from sim3d.docking.head_shapes import head_shape, target_shape
from sim3d.docking.held_head import hold_head
from sim3d.docking.hull_room import stroke_to_hulls
from sim3d.docking.law import follow_function
from sim3d.docking.loads import PARTING, PHASES, Loads
from sim3d.docking.port import Port
from sim3d.spatial import ZERO, add, norm, quat, rotate, scale, vec

_STAGES = dict.fromkeys(("contact", "closing"), "contact") | dict.fromkeys(
    ("damping", "drawing", "seated"), "captured"
)
_EVENTS = {CAPTURED: "capture", BOUNCED: "bounce", BROKE: "latch_broke", JAMMED: "latch_refused"}
_WITHDRAWN, _CLEARANCE = 0.05, 0.005
"""Diameters. A released head goes back to rest once that is this far from its seat, and this clear."""
_PLAY, _PLAY_DEG = 0.005, 0.5
"""Diameters and degrees: the misfit that the last latch in a closed ring of ships takes up."""

Announce = Callable[["Engagement", str, float], None]


class Engagement:
    """The `ActiveMechanism` of two ports, of which `port` has the head. `phase` is one of:

    - "contact": the head lunges and touches the target, and is caught if it reaches its seat
    - "closing", "damping", "drawing" and "seated": the latches hold it
    - "latched": the two ships are one body
    - "parting": springs push the ports apart
    - "released": after parting, a bounce or a break, the head touches again but cannot be caught
    - "over"
    """

    def __init__(self, port: Port, target: Port, time: float, announce: Announce) -> None:
        self.port, self.target, self._announce = port, target, announce
        self.coupling = port.coupling(target)
        self.head, self._tuning = Head.rows(1), self.coupling.tuning
        self._function = port.law or target.law
        if self._function is not None:
            self._tuning = self._tuning.copy()
            self._tuning["law"]["force_limit"] = self._tuning["law"]["travel"] = math.inf
        conditions = Conditions(*measure(*port.on_collider, *target.on_collider))
        self.loads = Loads(conditions, time, self.coupling.load_limits)
        if self._function is None:
            self.loads.stroke_to_hulls = stroke_to_hulls(port, target, self.coupling.spring.travel)
        self.head["recording"], self.head["aimed"][0, 0] = True, conditions.closing_speed
        self.overloads: list[str] = []
        """The load limits that have been reported as exceeded."""
        self.strays: list[tuple[Touch, float, float]] = []
        """A touch of the head on the target's hull, with its time and length, until the manager takes it."""
        self._bound_to: tuple[Rows, ...] = ()
        port.engagement = target.engagement = self
        port.loads = target.loads = self.loads
        self.enter("contact")

    @property
    def surfaces(self) -> tuple[SurfaceId, SurfaceId]:
        return self.port.surface, self.target.surface

    @property
    def holding(self) -> bool:
        """Whether it holds the two ships, so that neither can be moved by hand."""
        return self.phase not in ("contact", "released", "over")

    @property
    def is_touching(self) -> bool:
        """Whether the head bears on the target, and is not yet captured."""
        return self.phase == "closing" or (not self.holding and bool(self.head["contact"].any()))

    def other(self, port: Port) -> Port:
        return self.target if port is self.port else self.port

    def enter(self, phase: str) -> None:
        """Move on to `phase`, and show it on both ports."""
        self.phase = phase
        self.port.stage = self.target.stage = "latched" if phase == "latched" else _STAGES.get(phase, "free")
        if phase == "over":
            self.port.engagement = self.target.engagement = None

    def part(self, speed: float) -> None:
        """Open the latches, and push the ports apart until they reach `speed` (m/s), which may be 0."""
        self.head["phase"], self.head["parting_speed"], self.head["recording"] = PARTING, speed, False
        self.head["age"] = 0.0
        self.enter("parting")

    def is_mated(self) -> bool:
        """Whether two ports that can no longer move are near enough to mated for the hard latches."""
        now, mechanism = self.port.conditions(self.target), self.target.mechanism
        roll = math.remainder(now.roll_deg, mechanism.symmetry_deg)
        apart = math.hypot(now.distance, now.lateral_offset)
        return apart <= _PLAY * mechanism.diameter and max(now.pitch_yaw_deg, abs(roll)) <= _PLAY_DEG

    def is_clear(self) -> bool:
        """Whether the head has been let go and drawn back, and would touch nothing if it were at rest."""
        if self.phase != "released" or self.head["drive"][0, 0] > 1e-9:
            return False
        mechanism = self.target.mechanism
        if (
            math.dist(self.port.flown_pose[0], self.target.flown_pose[0])
            < mechanism.stroke + _WITHDRAWN * mechanism.diameter
        ):
            return False
        (own, index), (other, _) = self.surfaces
        gap = gap_between(own.body, own.shape.subset((index,)), other.body, other.shape)
        return gap > _CLEARANCE * mechanism.diameter

    def step_length(self, contact_step: float, left: float) -> float:
        self._bind()
        if self._function is not None:
            self._follow_function(contact_step)
        length: float = self._next_step(contact_step, left)
        return length

    def act(self, time: float, dt: float) -> None:
        self._bind()
        self._settle(time)
        if self.phase in ("contact", "released"):
            self._touch(time, dt, 0.0)
        else:
            self._note(self._hold(time, dt, 0.0)[1], time)

    def run(self, time: float, span: float, contact_step: float) -> None:
        left = span
        while left > 0:
            self._bind()
            self._settle(now := time + span - left)
            piece = left if self._function is None else self.step_length(contact_step, left)
            if self.phase in ("contact", "released"):
                rest = self._touch(now, piece, contact_step)
            else:
                rest, outcome = self._hold(now, piece, contact_step)
                self._note(outcome, now + piece - rest)
            left -= piece - rest

    def touches(self) -> list[Touch]:
        """The load that the mechanism now puts on the active ship, if it has any."""
        point, normal, force, moment, depth = head_load(self.head, *self.port.on_collider)
        if force == ZERO or self.phase == "parting":
            return []
        return [
            Touch(self.surfaces, (self.port, self.target), point, normal, force, moment, norm(force), depth)
        ]

    def _bind(self) -> None:
        """Make room for a sample, and bind the kernels again if a ship has joined or left a stack."""
        loads = self.loads
        if loads.totals["count"].item() == len(loads.samples):
            loads.make_room()
        rows = *self.port.on_collider, *self.target.on_collider, loads.totals, loads.samples
        if self._bound_to and all(old is new for old, new in zip(self._bound_to, rows, strict=True)):
            return
        self._bound_to, own = rows, (self.head, self._tuning)
        self._next_step = bound(next_step, *own, then=(0.1, 0.1))
        self._try_catch = bound(try_catch, *own, *rows[:5])
        self._aim = bound(aim_head, *own, *rows[:4], then=(0.1,))
        self._follow = bound(follow_head, *own, *rows, then=((ZERO, ZERO), 0.1, 0.1, True))
        self._hold = bound(hold_head, *own, *rows, then=(0.1, 0.1, 0.1))

    def _follow_function(self, dt: float) -> None:
        assert self._function is not None
        head: Any = self.head[0]
        at = head.deflection + head.rate * head.last_step
        name = str(self.port if self.port.law else self.target)
        follow_function(self._tuning[0].law, self._function, name, at, head.rate.copy(), dt)

    def _settle(self, time: float) -> None:
        if self.phase == "contact":
            self._note(self._try_catch(), time)

    def _note(self, outcome: int, time: float) -> None:
        """Take up the phase that a kernel has left the head in, and report what happened."""
        if (phase := PHASES[self.head["phase"].item()]) != self.phase:
            self.enter(phase)
        if outcome == CAPTURED:
            self.loads.time_to_capture = time - self.loads.contact_time
        if outcome in _EVENTS:
            self._announce(self, _EVENTS[outcome], time)

    def _touch(self, time: float, span: float, contact_step: float) -> float:
        """Step a free head through pybullet, as `hold_head` does a held one. Return the time that is left."""
        port, target, frame = self.port, self.target, self.target.collider_frame[0]
        (collider, index), diameter = target.surface, target.mechanism.diameter
        shape, numbers = target_shape(
            collider.shape, index, vec(frame.point), quat(frame.orientation), diameter
        )
        scene = head_scene(head_shape(port.mechanism, port.spec.friction), shape, diameter)
        masses = self._tuning["head_mass"][0]
        scene.begin(float(masses[3] / masses[0]))
        left, room = span, len(self.loads.samples) - self.loads.totals["count"].item()
        try:
            for _ in range(room):
                dt = self._next_step(contact_step, left) if contact_step else left
                start, left = time + span - left, left - dt
                position, orientation, velocity, spin = self._aim(dt)
                motion = scene.step(position, orientation, velocity, spin, dt)
                if motion[0] != velocity:
                    self._note_stray(scene, numbers, start, dt)
                outcome = self._follow(motion, start, dt, contact_step > 0)
                if outcome == NOTHING and left > 0 and self.phase == "contact":
                    outcome = self._try_catch()
                if outcome != NOTHING or left <= 0:
                    self._note(outcome, start + dt)
                    break
        finally:
            scene.end()
        return left

    def _note_stray(self, scene: HeadScene, numbers: tuple[int, ...], time: float, dt: float) -> None:
        """Keep a touch between the head and the target's hull, which is a collision."""
        if not self.strays and (stray := scene.stray_point()):
            (collider, _), index, (origin, axes) = (
                self.target.surface,
                numbers[stray[0]],
                self.target.flown_pose,
            )
            _, _, _, _, _, at, _, normal, distance, push, *_ = stray[1]
            point, normal = add(origin, rotate(axes, at)), rotate(axes, normal)
            strength = push * float(self._tuning["head_mass"][0, 0])
            surfaces, owners = (self.port.surface, (collider, index)), (self.port, collider.owners[index])
            touch = Touch(surfaces, owners, point, normal, scale(normal, strength), ZERO, strength, -distance)
            self.strays.append((touch, time, dt))
