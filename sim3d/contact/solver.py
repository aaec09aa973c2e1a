"""Steps an island of colliders through pybullet, in steps short enough that none sinks into another."""

import math

from sim3d.collision.collider import Collider
from sim3d.collision.island import MECHANISM_SPEED, Island, Pair
from sim3d.contact.scene import ContactScene
from sim3d.contact.touch import ActiveMechanism, ContactListener, Touch
from sim3d.errors import DivergenceError

_SPARE_STEPS, _MAX_REFINEMENT, _SHORTEST_SHARE = 200_000, 100, 1e-9
"""Bounds on the short steps within one control step, past which a run fails rather than hangs."""
_FIRST_TOUCH = 0.25
"""The step into a first contact is this much shorter, so that its moment is found closely."""
_LONGEST_RUN = 0.1
"""Seconds for which a mechanism moves its two colliders before their gaps are measured again."""
_KICK = 3.0
"""A mechanism changes the speed of no point by more than this many times the closing speed."""


class ContactSolver:
    """`contact_step` is the longest step (s) while surfaces touch."""

    def __init__(self, contact_step: float, listener: ContactListener) -> None:
        self._contact_step = contact_step
        self._listener = listener
        self.scene = ContactScene()

    def advance(self, island: Island, start: float, dt: float, until_touch: bool = False) -> None:
        """Move an island on from time `start` by `dt`, or only until the listener has heard of a touch."""
        listener, left = self._listener, dt
        touches: list[Touch] = []
        budget = _SPARE_STEPS + _MAX_REFINEMENT * dt / self._contact_step
        # Of a crowd, pybullet gets only those that have come near another, since loading is slow.
        in_scene: dict[Collider, tuple[int, ...]] = {}
        in_place = False
        while left > 0:
            time, budget = start + dt - left, budget - 1
            mechanisms = [each for each in listener.mechanisms if each.surfaces[0][0] in island.colliders]
            joined = [mechanism.surfaces for mechanism in mechanisms]
            pairs = [pair for pair in island.pairs if not pair.is_left_to(joined)] if joined else island.pairs
            if span := self._clear_span(island, pairs, mechanisms, left):
                mechanisms[0].run(time, span, self._contact_step)
                self._report(mechanisms[0].touches(), time, span)
                self.scene.note_clear(island.colliders)
                left, touches, in_place = left - span, [], False
                continue
            length, near = self._step_length(island, pairs, mechanisms, touches, left)
            if budget < 0 or length < _SHORTEST_SHARE * left:
                names = " and ".join(collider.name for collider in island.colliders)
                raise DivergenceError(f"{names} meet too fast for their contact to be followed")
            if any(pair.surfaces and not touches and listener.engage(*pair.surfaces, time) for pair in near):
                if until_touch:
                    return
                continue
            for mechanism in mechanisms:
                mechanism.act(time, length)
                self._report(mechanism.touches(), time, length)
            if near:
                wanted = {collider for pair in near for collider in pair.colliders}
                wanted.update(collider for surfaces in joined for collider, _ in surfaces)
                if not wanted <= in_scene.keys():
                    in_scene = {
                        c: each for c, each in island.colliders.items() if c in wanted or c in in_scene
                    }
                    in_place = False
                if not in_place:
                    self.scene.set(in_scene)
                self.scene.mute(joined)
                touches = self.scene.step(length)
                # Among more than two colliders, it is pybullet that finds which surfaces meet.
                if engaged := [touch for touch in touches if listener.engage(*touch.surfaces, time)]:
                    self.scene.place()
                    self.scene.mute(
                        [*joined, *(each.surfaces for each in listener.mechanisms[-len(engaged) :])]
                    )
                    touches = self.scene.step(length)
                self._report(touches, time, length)
                if touches and until_touch:
                    return
                self.scene.follow()
            else:
                touches = []
                self.scene.note_clear(island.colliders)
            for collider in island.colliders:
                if not (near and collider in in_scene):
                    collider.fly(length)
            left, in_place = left - length, bool(near)

    def _report(self, touches: list[Touch], time: float, length: float) -> None:
        for touch in touches:
            self._listener.touched(touch, time, length)

    def _clear_span(
        self, island: Island, pairs: list[Pair], mechanisms: list[ActiveMechanism], left: float
    ) -> float:
        """For how many seconds, if any, two colliders can be left to the one mechanism between them."""
        if len(mechanisms) != 1 or len(island.colliders) != 2 or self._listener.needs_every_load:
            return 0.0
        span = longest = left / math.ceil(left / _LONGEST_RUN - 1e-6)
        for pair in pairs:
            span = min(span, pair.time_clear(span, MECHANISM_SPEED + _KICK * pair.speed()))
        if span == longest:
            return span
        return left / math.ceil(left / span) if span > 2 * self._contact_step else 0.0

    def _step_length(
        self,
        island: Island,
        pairs: list[Pair],
        mechanisms: list[ActiveMechanism],
        touches: list[Touch],
        left: float,
    ) -> tuple[float, list[Pair]]:
        """The next short step, and the pairs that might touch within it."""
        longest, near = left, []
        touching = self._contact_step if touches or mechanisms else _FIRST_TOUCH * self._contact_step
        for collider in island.colliders:
            if (steps := collider.steps_needed(left)) > 1:
                longest = min(longest, left / steps)
        for mechanism in mechanisms:
            longest = min(longest, mechanism.step_length(self._contact_step, left))
        for pair in pairs:
            if touches and len(island.colliders) == 2 and pair.speed() * touching < pair.sink:
                longest = min(longest, touching)
                near.append((0.0, pair))
            elif (clear := pair.time_clear(longest, 0.0)) < longest:
                longest = min(longest, max(clear, min(touching, pair.sink / max(pair.speed(), 1e-9))))
                near.append((clear, pair))
        # Even shares of what is left, so that no sliver of a step ends the control step.
        length = left / math.ceil(left / longest - 1e-6)
        return length, [pair for clear, pair in near if clear < length * (1 - 1e-5)]
