"""All the colliders of one world, and the step that moves them."""

from sim3d.bullet.free_flight import FreeFlight
from sim3d.collision.broad_phase import BroadPhase
from sim3d.collision.collider import Collider
from sim3d.collision.island import MECHANISM_SPEED, Island
from sim3d.contact.solver import ContactSolver
from sim3d.contact.stack import Stack
from sim3d.contact.touch import ContactListener, Touch
from sim3d.dynamics.forces import OutsideForces
from sim3d.dynamics.local_frame import LocalFrame
from sim3d.errors import Sim3dError

_LARGE_ISLAND, _PARTS = 16, 4


class Space:
    """Moves colliders under their loads: through contact where they might touch, and freely elsewhere."""

    def __init__(
        self, dt: float, contact_step: float, listener: ContactListener, frame: LocalFrame | None = None
    ) -> None:
        self.frame = frame
        self.impacts: list[tuple[Collider, float]] = []
        """In orbit, each collider that has reached the ground and when, until the world has reported it."""
        self._dt, self._contact_step, self._listener = dt, contact_step, listener
        self._flight = FreeFlight(dt)
        self._broad_phase = BroadPhase(dt)
        self.solver = ContactSolver(contact_step, listener)
        self.forces = OutsideForces()
        self._stacks: list[Stack] = []
        self.overlapping = self._broad_phase.overlapping
        self.steps = 0
        self.closed = False

    @property
    def time(self) -> float:
        return self.steps * self._dt

    def add(self, collider: Collider) -> None:
        self._flight.add(collider)
        self._broad_phase.add(collider)

    def remove(self, collider: Collider) -> None:
        self._flight.remove(collider)
        self._broad_phase.remove(collider)

    def join(self, colliders: list[Collider]) -> Stack:
        """Fly these colliders as one from now on."""
        stack = Stack(colliders)
        for collider in colliders:
            self.remove(collider)
        self.add(stack.collider)
        self._stacks.append(stack)
        return stack

    def split(self, stack: Stack) -> None:
        """Let a stack's members fly on by themselves."""
        self._stacks.remove(stack)
        self.remove(stack.collider)
        for collider in stack.members:
            self.add(collider)

    def check_open(self) -> None:
        """A closed client's number goes to the next, so a call would reach another world."""
        if self.closed:
            raise Sim3dError("This world is closed")

    def close(self) -> None:
        self.closed = True
        self._flight.close()
        self.solver.scene.cache.close()

    def shown(self, touch: Touch, time: float) -> Touch:
        """A touch at this time, in the world frame. In orbit, bodies fly in another frame."""
        return touch

    def _add_orbit_loads(self) -> None:
        """An `OrbitalSpace` has some."""

    def advance(self) -> None:
        """Move everything on by one control step."""
        if self.forces.busy:
            self.forces.act(self._dt)
        if self._stacks:
            for stack in self._stacks:
                stack.gather_loads()
        if self.frame:
            self._add_orbit_loads()
        risky = self._broad_phase.at_risk() if len(self._broad_phase.colliders) > 1 else []
        if risky or self._listener.mechanisms:
            joined = [mechanism.surfaces for mechanism in self._listener.mechanisms]
            islands = self._broad_phase.islands(risky, joined, self._dt, None)
            self._flight.advance({collider for island in islands for collider in island.colliders})
            for island in islands:
                self._advance_island(island, self.time, self._dt)
        else:
            self._flight.advance()
        self.steps += 1
        if self._stacks:
            for stack in self._stacks:
                stack.carry()

    def _advance_island(self, island: Island, start: float, dt: float) -> None:
        """All of an island takes the short steps of each contact in it. So a large one goes in parts of `dt`,
        in which a knock reaches less far and the island falls into small ones."""
        part = dt / _PARTS
        if len(island.colliders) <= _LARGE_ISLAND or part < self._contact_step:
            self.solver.advance(island, start, dt)
            return
        for number in range(_PARTS):
            risky = [pair for pair in island.pairs if pair.time_clear(part, 0.0) < part]
            joined = [m.surfaces for m in self._listener.mechanisms if m.surfaces[0][0] in island.colliders]
            islands = self._broad_phase.islands(risky, joined, part, island.pairs) if risky or joined else []
            held = {collider for each in islands for collider in each.colliders}
            for collider in island.colliders:
                if collider not in held:
                    collider.fly(part)
            for each in islands:
                self._advance_island(each, start + number * part, part)

    def finish_step(self, first: Collider, second: Collider, left: float, until_touch: bool) -> None:
        """Move two colliders through the step's last `left` seconds, when a batch has flown the rest.

        The clock stays. With `until_touch` they stop as they are when they first touch.
        """
        joined = [mechanism.surfaces for mechanism in self._listener.mechanisms]
        kick = MECHANISM_SPEED if joined else 0.0
        island = Island.of([first, second], [self._broad_phase.pair(first, second)], joined, left, kick)
        self.solver.advance(island, self.time + self._dt - left, left, until_touch)
