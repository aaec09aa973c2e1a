"""Steps an island of colliders through pybullet, in steps short enough that none sinks into another."""

import math

from sim3d.collision.collider import SurfaceId
from sim3d.collision.island import Island, Pair
from sim3d.contact.scene import ContactScene
from sim3d.contact.touch import ActiveMechanism, ContactListener, Touch
from sim3d.errors import DivergenceError

_MAX_RETRIES = 3
_SPARE_STEPS, _MAX_REFINEMENT, _SHORTEST_SHARE = 200_000, 100, 1e-9
"""Bounds on the short steps within one control step, past which a run fails rather than hangs."""
_FIRST_TOUCH = 0.25
"""The step into a first contact is this much shorter, since how stiff it will be is not yet known."""
_UNYIELDING = 1e40, 0.0
"""The stiffness and damping of a surface that leaves all the giving to the one that it touches."""


class ContactSolver:
    """`contact_step` is the longest step (s) while surfaces touch."""

    def __init__(self, contact_step: float, listener: ContactListener) -> None:
        self._contact_step = contact_step
        self._listener = listener
        self.scene = ContactScene()

    def advance(self, island: Island, start: float, dt: float, until_touch: bool = False) -> None:
        """Move an island on from time `start` by `dt`, or only until the listener has heard of a touch."""
        client = self.scene.set(island.colliders)
        client.keep_only_close_points(True)
        try:
            self._take_steps(island, start, dt, until_touch)
        finally:
            client.keep_only_close_points(False)

    def _take_steps(self, island: Island, start: float, dt: float, until_touch: bool) -> None:
        scene, listener = self.scene, self._listener
        left, held = dt, None
        touches: list[Touch] = []
        budget = _SPARE_STEPS + _MAX_REFINEMENT * dt / self._contact_step
        while left > 0:
            mechanisms, holding = [], []
            for mechanism in listener.mechanisms:
                if mechanism.surfaces[0][0] in island.colliders:
                    mechanisms.append(mechanism)
                    if mechanism.holding:
                        holding.append(mechanism.surfaces)
            if holding != held:
                held = holding
                scene.mute(held)
                ties = [set(surfaces) for surfaces in held]
                pairs = [pair for pair in island.pairs if pair.surfaces not in ties]
            time, length = start + dt - left, self._step_length(island, pairs, mechanisms, touches, left)
            budget -= 1
            if budget < 0 or length < _SHORTEST_SHARE * left:
                names = " and ".join(collider.name for collider in island.colliders)
                raise DivergenceError(f"{names} meet too fast for their contact to be followed")
            for mechanism in mechanisms:
                mechanism.act(time, length)
            touches = scene.step(length)
            if (touches or scene.springs) and not until_touch:
                touches = self._with_true_springs(touches, length)
            for touch in touches:
                listener.touched(touch, time, length)
            if touches and until_touch:
                return
            scene.follow()
            left -= length

    def _step_length(
        self,
        island: Island,
        pairs: list[Pair],
        mechanisms: list[ActiveMechanism],
        touches: list[Touch],
        left: float,
    ) -> float:
        longest, touching = (
            left,
            self._contact_step if touches or mechanisms else _FIRST_TOUCH * self._contact_step,
        )
        for collider in island.colliders:
            if (steps := collider.steps_needed(left)) > 1:
                longest = min(longest, left / steps)
        for mechanism in mechanisms:
            longest = min(longest, self._contact_step * mechanism.pace)
            touching = min(touching, self._contact_step * mechanism.touching_pace)
        for pair in pairs:
            if touches and len(island.colliders) == 2 and pair.speed() * touching < pair.sink:
                longest = min(longest, touching)
            elif (clear := pair.time_clear(longest, 0.0)) < longest:
                longest = min(longest, max(clear, min(touching, pair.sink / max(pair.speed(), 1e-9))))
        # Even shares of what is left, so that no sliver of a step ends the control step.
        return left / math.ceil(left / longest - 1e-6)

    def _with_true_springs(self, touches: list[Touch], length: float) -> list[Touch]:
        """How hard each point must be depends on how many there are, which only the step itself shows."""
        scene, retries = self.scene, _MAX_RETRIES
        while retries and scene.set_springs(self._springs(touches)) and touches:
            scene.place()
            touches, retries = scene.step(length), retries - 1
        return touches

    def _springs(self, touches: list[Touch]) -> dict[SurfaceId, tuple[float, float]]:
        """Each point's stiffness and damping, such that together they act as one spring at the deepest."""
        soft = []
        hard: set[SurfaceId] = set()
        for touch in touches:
            spring = self._listener.spring(touch)
            if spring is None or touch.depth > spring.travel:
                hard.update(touch.surfaces)
            else:
                soft.append((touch, spring))
        springs = {}
        for touch, spring in soft:
            if not hard or hard.isdisjoint(touch.surfaces):
                first, second = touch.surfaces
                if self.scene.springs.get(first) is _UNYIELDING:  # pybullet may name either one first.
                    first, second = second, first
                springs[first] = spring.stiffness / touch.springs, spring.damping / touch.dampers
                springs[second] = _UNYIELDING
        return springs
