"""The one set of commands, shared by scenario files, the remote protocol and the cockpit."""

import inspect
from collections.abc import Mapping

from sim3d.errors import InputError, Named, UnknownNameError
from sim3d.model.files import shown, validated
from sim3d.scenario.commands import flying, handling, own, rendezvous, sensing, thrusters
from sim3d.scenario.commands.base import Command

__all__ = ["COMMANDS", "Command", "parse_command"]

COMMANDS: Named[type[Command]] = Named(
    "command",
    {
        kind.model_fields["do"].default: kind
        for module in (flying, rendezvous, own, thrusters, sensing, handling)
        for kind in vars(module).values()
        if inspect.isclass(kind) and issubclass(kind, Command) and not kind.model_fields["do"].is_required()
    },
)


def parse_command(data: object, place: str = "") -> Command:
    """The command that a table stands for. Its `do` says which, and an error names `place`."""
    if isinstance(data, Command):
        return data
    prefix = f"{place}: " if place else ""
    if not isinstance(data, Mapping):
        raise InputError(f"{prefix}A command is a table of keys and values, not {shown(data)}")
    if "do" not in data:
        raise InputError(f"{prefix}The key do is required. Choices: {', '.join(COMMANDS)}")
    do = data["do"]
    if not isinstance(do, str) or do not in COMMANDS:
        raise InputError(f"{prefix}{UnknownNameError('command', do, COMMANDS)}")
    return validated(COMMANDS[do], dict(data), f"{place} ({do})" if place else do)
