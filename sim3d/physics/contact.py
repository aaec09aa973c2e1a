"""Steps an island of solids through the engine, in steps short enough that none sinks into another."""

import math

from sim3d.errors import DivergenceError
from sim3d.physics.engine import get_pose, get_velocity, set_velocity, step
from sim3d.physics.flight import steps_needed
from sim3d.physics.island import Island
from sim3d.physics.stage import Stage
from sim3d.physics.touch import Joint, Place, Referee, Touch

_MAX_RETRIES = 3
_SPARE_STEPS, _MAX_REFINEMENT, _SHORTEST_SHARE = 200_000, 100, 1e-9
"""Bounds on the short steps within one control step, past which a run fails rather than hangs."""
_FIRST_TOUCH = 0.25
"""The step into a first contact is this much shorter, since how stiff it will be is not yet known."""
_MIN_SINK = 0.001
_SINK_PER_SIZE = 1e-4
"""Hulls may overlap by 1 mm, or by this share of the smaller one's radius, before the engine parts them."""


class ContactSolver:
    """`contact_step` is the longest step (s) while surfaces touch."""

    def __init__(self, contact_step: float, referee: Referee) -> None:
        self._contact_step = contact_step
        self._referee = referee
        self._stage = Stage()

    def close(self) -> None:
        self._stage.engine.close()

    def advance(self, island: Island, start: float, dt: float, until_touch: bool = False) -> None:
        """Move an island on from time `start` by `dt`, or only through the first short step with a touch."""
        stage, referee = self._stage, self._referee
        for solid in island.solids:
            steps_needed(solid, dt)
        stage.set(island.solids)
        client = stage.engine.client
        left = dt
        touches: list[Touch] = []
        budget = _SPARE_STEPS + _MAX_REFINEMENT * dt / self._contact_step
        while left > 0 and not (until_touch and touches):
            joints: list[Joint] = [joint for joint in referee.joints if joint.places[0][0] in island.solids]
            stage.mute([joint.places for joint in joints if joint.holding])
            time, length = start + dt - left, self._step_length(island, joints, touches, left)
            budget -= 1
            if budget < 0 or length < _SHORTEST_SHARE * left:
                names = " and ".join(solid.name for solid in island.solids)
                raise DivergenceError(f"{names} meet too fast for their contact to be followed")
            for joint in joints:
                joint.act(time, length)
            while (tried := self._try_step(length)) is None:
                length /= max(2, *(steps_needed(solid, length) for solid in island.solids))
            touches = tried
            # How hard each point must be depends on how many there are, which only the step itself shows.
            for _ in range(_MAX_RETRIES if touches or stage.springs else 0):
                if not (stage.set_springs(self._springs(touches)) and touches):
                    break
                stage.place()
                touches = self._try_step(length) or []
            for touch in touches:
                referee.touched(touch, time, length)
            for twin in stage.twins:
                twin.follow(get_pose(twin.handle, client), get_velocity(twin.handle, client))
            left -= length

    def _step_length(self, island: Island, joints: list[Joint], touches: list[Touch], left: float) -> float:
        longest, touching, held = left, self._contact_step, []
        if not (touches or joints):
            touching *= _FIRST_TOUCH
        for joint in joints:
            longest = min(longest, self._contact_step * joint.pace)
            touching = min(touching, self._contact_step * joint.touching_pace)
            if joint.holding:
                held.append(set(joint.places))
        for pair in island.pairs:
            if pair.places in held:
                continue
            sink = max(_MIN_SINK, _SINK_PER_SIZE * pair.size)
            if touches and len(island.solids) == 2 and pair.speed() * touching < sink:
                longest = min(longest, touching)
            elif (clear := pair.time_clear(longest, 0.0)) < longest:
                longest = min(longest, max(clear, min(touching, sink / max(pair.speed(), 1e-9))))
        # Even shares of what is left, so that no sliver of a step ends the control step.
        return left / math.ceil(left / longest - 1e-6)

    def _try_step(self, length: float) -> list[Touch] | None:
        """Run the engine once, unless a body spins too fast for this step."""
        stage = self._stage
        client = stage.engine.client
        for twin in stage.twins:
            motion = twin.aim(length)
            if motion is None:
                return None
            set_velocity(twin.handle, motion[0], motion[1], client)
        stage.engine.set_step_length(length)
        step(client)
        return stage.touches()

    def _springs(self, touches: list[Touch]) -> dict[Place, tuple[float, float]]:
        """Each point's stiffness and damping, such that together they act as one spring at the deepest."""
        springs, hard = {}, []
        for touch in touches:
            spring = self._referee.spring(touch)
            if spring is None or touch.depth > spring.travel:
                hard += [touch.first, touch.second]
            else:
                each = spring.stiffness / touch.springs, spring.damping / touch.dampers
                springs[touch.first] = springs[touch.second] = each
        return {place: spring for place, spring in springs.items() if place not in hard} if hard else springs
