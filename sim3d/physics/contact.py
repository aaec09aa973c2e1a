"""Steps an island of solids through the engine, in steps short enough that none sinks into another."""

import math

from sim3d.errors import DivergenceError
from sim3d.physics.island import Island, Pair
from sim3d.physics.stage import Stage
from sim3d.physics.touch import Joint, Place, Referee, Touch

_MAX_RETRIES = 3
_SPARE_STEPS, _MAX_REFINEMENT, _SHORTEST_SHARE = 200_000, 100, 1e-9
"""Bounds on the short steps within one control step, past which a run fails rather than hangs."""
_FIRST_TOUCH = 0.25
"""The step into a first contact is this much shorter, since how stiff it will be is not yet known."""
_UNYIELDING = 1e40, 0.0
"""The stiffness and damping of a surface that leaves all the giving to the one that it touches."""


class ContactSolver:
    """`contact_step` is the longest step (s) while surfaces touch."""

    def __init__(self, contact_step: float, referee: Referee) -> None:
        self._contact_step = contact_step
        self._referee = referee
        self._stage = Stage()

    def close(self) -> None:
        self._stage.engine.close()

    def advance(self, island: Island, start: float, dt: float, until_touch: bool = False) -> None:
        """Move an island on from time `start` by `dt`, or only until the referee has heard of a touch."""
        stage, referee = self._stage, self._referee
        stage.set(island.solids)
        left, held = dt, None
        touches: list[Touch] = []
        budget = _SPARE_STEPS + _MAX_REFINEMENT * dt / self._contact_step
        while left > 0:
            joints, holding = [], []
            for joint in referee.joints:
                if joint.places[0][0] in island.solids:
                    joints.append(joint)
                    if joint.holding:
                        holding.append(joint.places)
            if holding != held:
                held = holding
                stage.mute(held)
                ties = [set(places) for places in held]
                pairs = [pair for pair in island.pairs if pair.places not in ties]
            time, length = start + dt - left, self._step_length(island, pairs, joints, touches, left)
            budget -= 1
            if budget < 0 or length < _SHORTEST_SHARE * left:
                names = " and ".join(solid.name for solid in island.solids)
                raise DivergenceError(f"{names} meet too fast for their contact to be followed")
            for joint in joints:
                joint.act(time, length)
            touches = stage.step(length)
            if (touches or stage.springs) and not until_touch:
                touches = self._with_true_springs(touches, length)
            for touch in touches:
                referee.touched(touch, time, length)
            if touches and until_touch:
                return
            stage.follow()
            left -= length

    def _step_length(
        self, island: Island, pairs: list[Pair], joints: list[Joint], touches: list[Touch], left: float
    ) -> float:
        longest, touching = (
            left,
            self._contact_step if touches or joints else _FIRST_TOUCH * self._contact_step,
        )
        for solid in island.solids:
            if (steps := solid.steps_needed(left)) > 1:
                longest = min(longest, left / steps)
        for joint in joints:
            longest = min(longest, self._contact_step * joint.pace)
            touching = min(touching, self._contact_step * joint.touching_pace)
        for pair in pairs:
            if touches and len(island.solids) == 2 and pair.speed() * touching < pair.sink:
                longest = min(longest, touching)
            elif (clear := pair.time_clear(longest, 0.0)) < longest:
                longest = min(longest, max(clear, min(touching, pair.sink / max(pair.speed(), 1e-9))))
        # Even shares of what is left, so that no sliver of a step ends the control step.
        return left / math.ceil(left / longest - 1e-6)

    def _with_true_springs(self, touches: list[Touch], length: float) -> list[Touch]:
        """How hard each point must be depends on how many there are, which only the step itself shows."""
        stage, retries = self._stage, _MAX_RETRIES
        while retries and stage.set_springs(self._springs(touches)) and touches:
            stage.place()
            touches, retries = stage.step(length), retries - 1
        return touches

    def _springs(self, touches: list[Touch]) -> dict[Place, tuple[float, float]]:
        """Each point's stiffness and damping, such that together they act as one spring at the deepest."""
        soft = []
        hard: set[Place] = set()
        for touch in touches:
            spring = self._referee.spring(touch)
            if spring is None or touch.depth > spring.travel:
                hard.update(touch.places)
            else:
                soft.append((touch, spring))
        springs = {}
        for touch, spring in soft:
            if not hard or hard.isdisjoint(touch.places):
                first, second = touch.places
                if self._stage.springs.get(first) is _UNYIELDING:  # The engine may name either one first.
                    first, second = second, first
                springs[first] = spring.stiffness / touch.springs, spring.damping / touch.dampers
                springs[second] = _UNYIELDING
        return springs
