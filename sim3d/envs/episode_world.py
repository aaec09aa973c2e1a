"""What a user may do to a single environment's world. Each change is taken up, or refused."""

from typing import Any

import numpy as np

from sim3d.errors import InputError
from sim3d.saved_state import SavedState
from sim3d.ship import Ship
from sim3d.world import World

_OWN_SHIPS = "Its task knows only its own ships. To fly a policy among others, use a PolicyPilot in a World"


class EpisodeWorld(World):
    """Once `sealed`, it refuses what its environment could not follow. A copy of it is free again."""

    sealed = False

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"sealed": False}

    def add(self, *args: Any, **keywords: Any) -> Ship:
        self._refuse("take another ship", _OWN_SHIPS)
        return super().add(*args, **keywords)

    def remove(self, ship: Ship) -> None:
        self._refuse("lose a ship", _OWN_SHIPS)
        super().remove(ship)

    def restore_state(self, state: SavedState) -> None:
        self._refuse("be restored without its episode", "Use env.unwrapped.save_state() and restore_state()")
        super().restore_state(state)

    def _refuse(self, change: str, advice: str) -> None:
        if self.sealed:
            raise InputError(f"An environment's world cannot {change}. {advice}")


class ChangeWatch:
    """Seals a world whose ships are still as built, and finds what is done to them between actions."""

    def __init__(self, world: EpisodeWorld, ship: Ship, target: Ship | None) -> None:
        world.sealed = True
        self._world, self._space, self._ship, self._target = world, world.contact_manager.space, ship, target
        self._layouts = [(one, one.thrusters.hardware, one.collider) for one in world.ships.values()]
        # As plain bytes, which numpy copies many times faster than it does records.
        self._own, self._other = (one.body.view(np.uint8).data for one in (ship, target or ship))
        self._target_rows = []
        if target:
            array = target.thrusters
            views = (
                rows.view(np.uint8) for rows in (target.body, array.hardware, array.firing, array.states)
            )
            self._target_rows = [(view, view.copy()) for view in views]
        self.note()

    def note(self) -> None:
        """Remember the world as the environment leaves it."""
        self._steps, self._bodies = self._space.steps, (self._own.tobytes(), self._other.tobytes())

    def has_moved(self) -> bool:
        """Whether a ship's motion or mass has been set since `note`. Raises if the episode cannot go on."""
        self.check_layout()
        if self._space.steps != self._steps:
            raise InputError("The world has taken a step outside its environment's step(). Call reset()")
        if self._ship.pilot is not None:
            raise InputError(
                "An environment's ship cannot have a pilot, which would overrule the actions. "
                "Set ship.pilot = None. expert_action() gives the autopilot's action"
            )
        if self._ship.navigator is not None:
            raise InputError(
                "An environment's observations do not come from its ship's navigation. "
                "Set ship.navigation = None, and use the keyword navigation"
            )
        if self._ship.judges or (self._target and self._target.judges):
            raise InputError(
                "An environment's ships cannot be judged by rules. Call ship.judge_by(None), and use "
                "Rendezvous-v0, which has the rules as costs"
            )
        return self._bodies != (self._own.tobytes(), self._other.tobytes())

    def check_layout(self) -> None:
        """Raise an error if a ship no longer has the thrusters and parts that the spaces were made for."""
        for ship, hardware, collider in self._layouts:
            if ship.thrusters.hardware is not hardware or ship.collider is not collider:
                raise InputError(
                    f"The environment's {ship.name} has gained or lost a thruster or a part, so it cannot go "
                    "on. Make a new one. Give it a changed model, or fail thrusters with start's stuck_off"
                )

    def unlatch(self) -> None:
        """Part ships that were flown on to a docking after their episode."""
        if self._ship.member_of:
            self._world.contact_manager.disengage(list(self._ship.ports.values()))

    def undo(self) -> None:
        """Put back as built all that a restart of the ship's own rows does not."""
        self.unlatch()
        for ship, *_ in self._layouts:
            ship.cargo.clear()
            if ship.technology is not ship.model.technology:
                ship.technology = ship.model.technology
        if self._target:
            version = self._target.thrusters.version
            for rows, as_built in self._target_rows:
                rows[:] = as_built
            # Whoever has cached something by the thrusters' version must not meet the same number again.
            self._target.thrusters.states["version"] = version + 1
