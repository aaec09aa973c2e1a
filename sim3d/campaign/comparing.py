"""Reads `compare`: the pilots that each fly every case of a campaign."""

from pathlib import Path
from typing import Any

from sim3d.campaign.keys import Tables, flattened, is_policy, steps_of
from sim3d.errors import InputError
from sim3d.model.files import shown
from sim3d.scenario.commands import COMMANDS
from sim3d.scenario.commands.base import PilotCommand

AUTOPILOT = "autopilot"
MAX_COMPARED = 12


def read_compared(given: Any, scenario: Tables) -> dict[str, Tables]:
    """By each pilot's name, its changes to the scenario, by dotted key.

    A list names the user's pilots or ONNX files, each to replace the scenario's one piloting command.
    """
    if isinstance(given, list) and all(isinstance(name, str) for name in given):
        names = {Path(name).stem if is_policy(name) else name: name for name in given}
        if len(names) < len(given):
            raise InputError("compare names a pilot twice")
        given = {
            short: {} if name == AUTOPILOT else _taking_over(name, scenario) for short, name in names.items()
        }
    if not isinstance(given, dict) or not all(isinstance(changes, dict) for changes in given.values()):
        raise InputError(
            f'compare is a list of pilots, such as ["{AUTOPILOT}", "mine"], or has a table of changes '
            f"for each, not {shown(given)}"
        )
    if given and not 2 <= len(given) <= MAX_COMPARED:
        raise InputError(f'compare takes 2 to {MAX_COMPARED} pilots. "{AUTOPILOT}" is the scenario as it is')
    if odd := [name for name in given if not name.isprintable() or not name]:
        raise InputError(f"compare: {shown(odd[0])} cannot be a pilot's name")
    return {name: dict(flattened(changes)) for name, changes in given.items()}


def check_not_compared(varied: str, compared: dict[str, Tables]) -> None:
    """Raise an error if a pilot's changes would take the place of a value that the table shows as varied."""
    for pilot, changes in compared.items():
        for key in changes:
            if all(one == other for one, other in zip(steps_of(key), steps_of(varied), strict=False)):
                raise InputError(
                    f"{varied} is varied for every pilot, and also set for {pilot}. "
                    f"To vary it for one alone, write compare.NAME.{varied}"
                )


def must_dock(scenario: Tables) -> bool:
    """Whether the scenario's one piloting command docks, so that a pilot that takes its place must too."""
    commands = list(_piloting(scenario).values())
    return len(commands) == 1 and commands[0]["do"] == "dock" and not commands[0].get("stop_at")


def _taking_over(name: str, scenario: Tables) -> Tables:
    places = list(_piloting(scenario))
    if len(places) != 1:
        raise InputError(
            f"the scenario has {len(places)} commands that set a pilot, so say which one to compare: "
            f'under [compare.{name}], write command.1.do = "pilot" and command.1.name = "{name}"'
        )
    keys = {"do": "policy", "policy": name} if is_policy(name) else {"do": "pilot", "name": name}
    return {f"command.{places[0]}.{key}": value for key, value in keys.items()}


def _piloting(scenario: Tables) -> dict[int, Tables]:
    commands = scenario.get("command")
    return {
        place: command
        for place, command in enumerate(commands if isinstance(commands, list) else (), 1)
        if isinstance(command, dict)
        and issubclass(COMMANDS.get(str(command.get("do")), object), PilotCommand)
    }
