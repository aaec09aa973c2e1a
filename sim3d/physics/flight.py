"""Steps the bodies that cannot touch anything. Their twins have no shapes, which keeps the engine quick."""

from collections.abc import Collection

from sim3d.physics.engine import Engine, get_pose, set_velocity, step
from sim3d.physics.solid import Solid
from sim3d.physics.twin import FreeTwin, Twin, fits, twin_row
from sim3d.spatial import IDENTITY, ZERO, Vec


class Flight:
    """One engine client that holds a twin of every solid."""

    def __init__(self, dt: float) -> None:
        self._dt = dt
        self._twins: dict[Solid, Twin] = {}
        self._start_engine()

    def add(self, solid: Solid) -> None:
        twin = self._twins[solid] = FreeTwin(self._engine.add_bare_body(), solid.body, twin_row(solid.body))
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
        if not self._step(self._twins.values(), self._dt):
            self._spin(self._twins)

    def advance_all_but(self, held: Collection[Solid]) -> None:
        """Move every solid by one control step, except those that something else moves."""
        if len(held) == len(self._twins):
            return
        for solid in held:
            self._engine.place(self._twins[solid].handle, ZERO, IDENTITY)
            self._twins[solid].row["orientation"] = 0.0  # Marks it as out of place.
        moving = {solid: twin for solid, twin in self._twins.items() if solid not in held}
        if not self._step(moving.values(), self._dt):
            self._spin(moving)

    def _step(self, twins: Collection[Twin], dt: float) -> bool:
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

    def _catch_up(self, twin: Twin, dt: float) -> tuple[Vec, Vec] | None:
        """Aim a twin whose body was moved, or changed its mass, outside this engine."""
        if not fits(twin.body, twin.row):
            twin.row[:] = twin_row(twin.body)
            self._tell_mass(twin)
        self._engine.place(twin.handle, *twin.pose())
        return twin.aim(dt)

    def _spin(self, moving: dict[Solid, Twin]) -> None:
        left = self._dt
        while left > 0:
            length = left / max(solid.steps_needed(left) for solid in moving)
            self._engine.set_step_length(length)
            while not self._step(moving.values(), length):
                length /= 2
                self._engine.set_step_length(length)
            left -= length
        self._engine.set_step_length(self._dt)

    def _tell_mass(self, twin: Twin) -> None:
        self._engine.set_mass(twin.handle, twin.row["mass"][0], twin.row["moments"][0])

    def _start_engine(self) -> None:
        self._engine = Engine()
        self._client = self._engine.client
        self._engine.set_step_length(self._dt)
        for solid in list(self._twins):
            self.add(solid)
