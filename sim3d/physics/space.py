"""All the solids of one world, and the step that moves them."""

from sim3d.errors import Sim3dError
from sim3d.physics.contact import ContactSolver
from sim3d.physics.flight import Flight
from sim3d.physics.island import Island
from sim3d.physics.proximity import Proximity
from sim3d.physics.solid import Solid
from sim3d.physics.stack import Stack
from sim3d.physics.touch import Referee


class Space:
    """Moves solids under their thrust: through contact where they might touch, and freely elsewhere."""

    def __init__(self, dt: float, contact_step: float, referee: Referee) -> None:
        self._dt, self._contact_step, self._referee = dt, contact_step, referee
        self._flight = Flight(dt)
        self._proximity = Proximity(dt)
        self._solver: ContactSolver | None = None
        self._stacks: list[Stack] = []
        self.overlapping = self._proximity.overlapping
        self.steps = 0
        self.closed = False

    @property
    def time(self) -> float:
        return self.steps * self._dt

    def add(self, solid: Solid) -> None:
        self._flight.add(solid)
        self._proximity.add(solid)

    def remove(self, solid: Solid) -> None:
        self._flight.remove(solid)
        self._proximity.remove(solid)

    def join(self, solids: list[Solid]) -> Stack:
        """Fly these solids as one from now on."""
        stack = Stack(solids)
        for solid in solids:
            self.remove(solid)
        self.add(stack.solid)
        self._stacks.append(stack)
        return stack

    def split(self, stack: Stack) -> None:
        """Let a stack's members fly on by themselves."""
        self._stacks.remove(stack)
        self.remove(stack.solid)
        for solid in stack.members:
            self.add(solid)

    def check_open(self) -> None:
        """The engine gives a closed client's number to the next, so a call would reach another world."""
        if self.closed:
            raise Sim3dError("This world is closed")

    def close(self) -> None:
        self.closed = True
        self._flight.close()
        if self._solver:
            self._solver.close()

    def advance(self) -> None:
        """Move everything on by one control step."""
        for stack in self._stacks:
            stack.gather_thrust()
        risky = self._proximity.at_risk()
        if risky or self._referee.joints:
            joined = [joint.places for joint in self._referee.joints]
            islands = self._proximity.islands(risky, joined)
            self._flight.advance_all_but({solid for island in islands for solid in island.solids})
            for island in islands:
                self._started_solver().advance(island, self.time, self._dt)
        else:
            self._flight.advance()
        self.steps += 1
        for stack in self._stacks:
            stack.carry()

    def finish_step(self, first: Solid, second: Solid, left: float, until_touch: bool) -> None:
        """Move two solids through the step's last `left` seconds, for one who has moved them so far.

        The clock stays. With `until_touch` they stop as they are when they first touch.
        """
        joined = [joint.places for joint in self._referee.joints]
        island = Island.of([first, second], [self._proximity.pair(first, second)], joined, left, 0.0)
        self._started_solver().advance(island, self.time + self._dt - left, left, until_touch)

    def _started_solver(self) -> ContactSolver:
        # A client costs 16 MB, and many worlds never touch.
        self._solver = self._solver or ContactSolver(self._contact_step, self._referee)
        return self._solver
