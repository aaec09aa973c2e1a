"""The commands that give a ship a pilot that the user brings."""

import copy
import inspect
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import ConfigDict, PrivateAttr

from sim3d.errors import InputError, UnknownNameError
from sim3d.model.files import shown
from sim3d.scenario.commands.base import PilotCommand
from sim3d.scenario.own_code import CodeError, Pilots, running
from sim3d.scenario.values import Name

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
