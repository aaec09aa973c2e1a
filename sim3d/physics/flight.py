"""Steps the bodies that cannot touch anything. Their twins have no shapes, which keeps the engine quick."""

from collections.abc import Collection

from sim3d.physics.engine import Engine, get_pose, set_velocity, step
from sim3d.physics.solid import Solid
from sim3d.physics.twin import FreeTwin, fits, twin_row
from sim3d.spatial import ZERO, Vec, vec


class Flight:
    """One engine client that holds a twin of every solid."""

    def __init__(self, dt: float) -> None:
        self._dt = dt
        self._twins: dict[Solid, FreeTwin] = {}
        self._start_engine()

    def add(self, solid: Solid) -> None:
        handle = self._engine.add_bare_body(vec(solid.body["position"][0]))
        twin = self._twins[solid] = FreeTwin(handle, solid.body, twin_row(solid.body))
        self._tell_mass(twin)

    def remove(self, solid: Solid) -> None:
        self._engine.remove(self._twins.pop(solid).handle)
        if self._engine.worn:
            self._engine.close()
            self._start_engine()

    def close(self) -> None:
        self._engine.close()

    def advance(self) -> None:
        """Move every solid by one control step."""
        if not (self._at_full_step and self._step(self._twins.values(), self._dt)):
            self.advance_all_but(())

    def advance_all_but(self, held: Collection[Solid]) -> None:
        """Move every solid by one control step, except those that something else moves."""
        steady: list[Solid] = []
        spinning: list[Solid] = []
        for solid in self._twins:
            if solid not in held:
                (spinning if solid.steps_needed(self._dt) > 1 else steady).append(solid)
        if steady:
            self._stop([*held, *spinning])
            self._engine.set_step_length(self._dt)
            if not self._step([self._twins[solid] for solid in steady], self._dt):
                steady, spinning = [], steady + spinning  # One is within rounding of the limit.
        self._at_full_step = bool(steady) and not spinning
        if spinning:
            self._stop([*held, *steady])
            self._spin(spinning)

    def _step(self, twins: Collection[FreeTwin], dt: float) -> bool:
        """Run the engine once, unless a body spins too fast for this step."""
        client = self._client
        for twin in twins:
            motion = twin.aim(dt) or self._catch_up(twin, dt)
            if motion is None:
                return False
            set_velocity(twin.handle, motion[0], motion[1], client)
        step(client)
        for twin in twins:
            twin.follow(get_pose(twin.handle, client))
        return True

    def _catch_up(self, twin: FreeTwin, dt: float) -> tuple[Vec, Vec] | None:
        """Aim a twin whose body was moved, or changed its mass, outside this engine."""
        if not fits(twin.body, twin.row):
            twin.row[:] = twin_row(twin.body)
            self._tell_mass(twin)
        self._engine.place(twin.handle, *twin.pose())
        return twin.aim(dt)

    def _spin(self, solids: list[Solid]) -> None:
        twins, left = [self._twins[solid] for solid in solids], self._dt
        while left > 0:
            length = left / max([solid.steps_needed(left) for solid in solids])
            self._engine.set_step_length(length)
            while not self._step(twins, length):
                length /= 2
                self._engine.set_step_length(length)
            left -= length

    def _stop(self, solids: list[Solid]) -> None:
        for solid in solids:
            set_velocity(self._twins[solid].handle, ZERO, ZERO, self._client)

    def _tell_mass(self, twin: FreeTwin) -> None:
        self._engine.set_mass(twin.handle, twin.row["mass"][0], twin.row["moments"][0])

    def _start_engine(self) -> None:
        self._engine = Engine()
        self._client = self._engine.client
        self._at_full_step = False
        for solid in list(self._twins):
            self.add(solid)
