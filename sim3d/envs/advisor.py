"""The expert's action in each environment. Until a ship is on its final approach, the `Dock` pilot flies."""

import pickle
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from sim3d.compiled import Array, Rows
from sim3d.dynamics.body import Body
from sim3d.envs.arena import Arena
from sim3d.envs.beginning import motion_rows
from sim3d.envs.expert import advise, foresee_one
from sim3d.envs.fleet import Fleet
from sim3d.envs.settings import settings_for
from sim3d.envs.spaces import SINGLE
from sim3d.envs.state import State
from sim3d.errors import InputError, UnknownNameError
from sim3d.model.files import shown
from sim3d.spatial import IDENTITY, ZERO

if TYPE_CHECKING:
    from sim3d.controllers import Dock

_NOT_GIVEN = np.empty((0, 6))
_AIM = {"position": ZERO, "orientation": IDENTITY}


class Advisor:
    """Its pilots share one spare world, which is set to each one's environment in turn and never stepped."""

    def __init__(self, fleet: Fleet) -> None:
        self._fleet, self._ships = fleet, [Body.rows(2) for _ in range(fleet.pool.size)]
        self._arena: Arena | None = None
        self._flights: dict[int, tuple[Dock, int, Array]] = {}
        """By environment: its pilot, the step at which that was last asked, and its answer."""

    def actions(self) -> Rows:
        fleet = self._fleet
        if not fleet.started:
            raise InputError("Call reset() before expert_action()")
        if self._flights:
            briefed = fleet.episodes["briefed"]
            self._flights = {n: flight for n, flight in self._flights.items() if briefed[n]}
        actions = np.empty((fleet.count, fleet.action_size), SINGLE)
        given = _NOT_GIVEN if fleet.settings.docks else self._aims()

        def ask(thread: int, first: int, last: int, given: Array = given) -> Any:
            return fleet.call(advise, fleet.columns[thread], self._ships[thread], given, actions, first, last)

        if any(fleet.pool.run(ask)):
            for n in fleet.experts["needs_pilot"].nonzero()[0].tolist():
                ask(0, n, n + 1, self._pilot_command(n)[None])
        return actions.astype(fleet.action_space.dtype, copy=False)

    def _aims(self) -> Array:
        """Each environment's position and orientation to fly to, or one for all. NaN leaves one alone."""
        fleet = self._fleet
        aim = fleet.scorer.task.expert_goal(State(fleet, slice(None)))
        if not isinstance(aim, Mapping):
            raise InputError(f"expert_goal must return a dictionary, not {shown(aim)}")
        for name in aim.keys() - _AIM.keys():
            raise UnknownNameError("key from expert_goal", name, _AIM)
        parts = [
            np.full((1, len(usual)), np.nan)
            if aim.get(name, usual) is None
            else motion_rows(f"{name} from expert_goal", aim.get(name, usual), len(usual), fleet.count)
            for name, usual in _AIM.items()
        ]
        count = max(map(len, parts))
        return np.hstack([np.broadcast_to(part, (count, part.shape[1])) for part in parts])

    def _pilot_command(self, n: int) -> Array:
        from sim3d.controllers import Dock

        fleet = self._fleet
        steps = int(fleet.episodes["steps"][n])
        pilot, asked, command = self._flights.get(n, (None, None, _NOT_GIVEN))
        if asked == steps:
            return command
        arena = self._set_scene(n, steps)
        if pilot is None or asked != steps - fleet.settings.action_repeat:
            assert arena.port and arena.target_port
            pilot = Dock(arena.port, arena.target_port, rules=fleet.settings.rules)
        command = pilot.advise(arena.ship, arena.world.dt)
        self._flights[n] = pilot, steps, command
        return command

    def _set_scene(self, n: int, steps: int) -> Arena:
        fleet, settings = self._fleet, self._fleet.settings
        if self._arena is None:
            # With nothing of the user's own code, it can be saved.
            models = {"model": fleet.ship.model, "target": fleet.scene.target and fleet.scene.target.model}
            kept = {name: getattr(settings, name) for name in ("port", "target_port", "limits", "orbit")}
            period = {"dt": settings.dt * settings.action_repeat}
            self._arena = Arena(settings_for("dock", models | kept).model_copy(update=period))
        arena, ships = self._arena, self._ships[0]
        array = arena.ship.thrusters
        fleet.call(foresee_one, n, ships)
        pairs = [
            (arena.ship.body, ships[:1]),
            (arena.target_body, ships[1:]),
            (array.hardware, fleet.hardware[min(n, len(fleet.hardware) - 1)]),
            (array.states, fleet.supplies[n : n + 1]),
        ]
        if arena.world.frame and fleet.references is not None:
            pairs.append((arena.world.frame.rows, fleet.references[n : n + 1]))
        for own, theirs in pairs:
            own.view(np.uint8)[:] = theirs.view(np.uint8)
        array.firing.view(np.uint8)[:] = 0
        # What is cached by the thrusters' version must not be taken for another environment's.
        array.states["version"] = array.version * fleet.count + n
        arena.contact_manager.space.steps = steps // settings.action_repeat
        for ship in arena.world.ships.values():
            ship.refresh()
        return arena

    def save(self) -> bytes | None:
        """The pilots that are in flight, with their world."""
        return pickle.dumps((self._arena, self._flights)) if self._flights else None

    def restore(self, saved: bytes | None) -> None:
        self._flights = {}
        if saved:
            self.close()
            self._arena, self._flights = pickle.loads(saved)

    def close(self) -> None:
        if self._arena:
            self._arena.world.close()
