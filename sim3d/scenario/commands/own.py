"""The commands that give a ship a pilot that the user brings."""

import copy
import inspect
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import ConfigDict, PrivateAttr, WrapValidator

from sim3d.errors import InputError, UnknownNameError
from sim3d.model.files import shown
from sim3d.scenario.commands.base import PilotCommand, other_port, other_ship
from sim3d.scenario.own_code import CodeError, Pilots, running
from sim3d.scenario.values import Name, NameOrVector

if TYPE_CHECKING:
    from sim3d.controllers.protocol import Pilot
    from sim3d.ship import Ship


class OwnPilot(PilotCommand):
    """Fly by the pilot called `name` in the code that the user has given. Other keys go to its factory."""

    model_config = ConfigDict(extra="allow")

    do: Literal["pilot"] = "pilot"
    name: Name
    _factory: Any = PrivateAttr(None)

    def knowing(self, pilots: Pilots) -> Self:
        command = self.model_copy()
        command._factory = pilots.get(self.name)
        if command._factory is not None:
            return command
        if pilots:
            raise UnknownNameError("pilot", self.name, pilots)
        raise InputError(
            f"the pilot {self.name!r} is not part of sim3d. Give the file that has it in its PILOTS with "
            "--code FILE.py, or pass pilots= in Python"
        )

    def pilot(self, ship: "Ship") -> "Pilot":
        self.rehearse(ship)
        with running(f"the pilot {self.name!r}"):
            pilot: Pilot = self._factory(ship, **copy.deepcopy(self.model_extra or {}))
            missing = [name for name in ("update", "done", "failure") if not hasattr(pilot, name)]
        if missing:
            raise CodeError(
                f"The factory of the pilot {self.name!r} returned {shown(pilot)}, which has no {missing[0]}. "
                "A pilot has done, failure and update(ship, dt)"
            )
        return pilot

    def rehearse(self, ship: "Ship") -> None:
        """Only the keys are checked: the factory is the user's, and a call may change anything."""
        try:
            signature, keys = inspect.signature(self._factory), self.model_extra or {}
        except ValueError:  # Functions written in C may not tell.
            return
        parameters = list(signature.parameters.values())
        if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
            known = [parameter.name for parameter in parameters[1:]]
            if unknown := [key for key in keys if key not in known]:
                raise InputError(f"the pilot {self.name!r}: {UnknownNameError('key', unknown[0], known)}")
        try:
            signature.bind(ship, **keys)
        except TypeError as error:
            raise InputError(f"the pilot {self.name!r} is made by factory(ship, **keys): {error}") from None


def _path(value: object) -> str:
    """A campaign passes a path that carries its file, so it must stay as it is."""
    if not isinstance(value, str | os.PathLike):
        raise ValueError(f"should be the path of an ONNX file, not {shown(value)}")
    return os.fspath(value)


class Policy(PilotCommand):
    """Fly by the ONNX file `policy`, which observes and acts as the environment `like` does: an id, or a
    table of `id` and keywords. `target` is `ship.port` or a ship to dock `port` with, or a waypoint."""

    do: Literal["policy"] = "policy"
    policy: Annotated[str, WrapValidator(lambda value, _: _path(value))]
    like: Name | dict[str, Any] | None = None
    target: NameOrVector | None = None
    port: Name | None = None

    def starting_from(self, folder: Path) -> Self:
        if type(self.policy) is not str:
            return self
        return self.model_copy(update={"policy": str((folder / self.policy.replace("\\", "/")).absolute())})

    def pilot(self, ship: "Ship") -> "Pilot":
        from sim3d.envs.policy_pilot import PolicyPilot

        target: Any = self.target
        if isinstance(target, str):
            target = other_ship(ship, target) if target in ship.world.ships else other_port(ship, target)
        pilot = PolicyPilot(self.policy, self.like, target, self.port)
        pilot.board(ship)
        return pilot
