"""Builds a scenario's world, and tries its commands before the flight."""

import contextlib
import math
from collections.abc import Iterator

import numpy as np

from sim3d.errors import InputError
from sim3d.scenario.commands.base import Refit
from sim3d.scenario.spec import Scenario
from sim3d.world import World


@contextlib.contextmanager
def blamed_on(place: str) -> Iterator[None]:
    """Put `place` in front of any complaint about input."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def build_world(scenario: Scenario, seed: int) -> World:
    """A world with the scenario's ships at their starts, before any command."""
    world = World(
        scenario.dt,
        seed,
        scenario.wear,
        contact_step=scenario.contact_step,
        limits=scenario.limits,
        orbit=scenario.orbit.orbit() if scenario.orbit else None,
        load_limits=scenario.load_limits,
    )
    tested = {command.ship for command in scenario.commands if command.do == "contact_test"}
    with contextlib.ExitStack() as on_error:
        on_error.callback(world.close)
        for count, entry in enumerate(scenario.ships, 1):
            placement = entry.placement()
            if entry.name in tested:
                # Out of the way, until its contact test places it.
                placement.setdefault("position", np.array([-1e5 * count, 0.0, 0.0]))
            with blamed_on(f"{scenario.source}, ship #{count} ({entry.name})"):
                world.add(entry.varied_model(), entry.name, **placement, navigation=entry.navigation)
        on_error.pop_all()
    return world


def rehearse(scenario: Scenario, world: World) -> None:
    """Raise an error for any command that is bound to be refused. `world` is left as it is."""
    if not any(isinstance(command, Refit) for command in scenario.commands):
        _try_in_order(scenario, world, _order(scenario, 0.0))
        return
    # The order may hang on how long the pilots take, so a fault must show with quick pilots and slow ones.
    quick, slow = _order(scenario, 0.0), _order(scenario, math.inf)
    try:
        with build_world(scenario, 0) as spare:
            _try_in_order(scenario, spare, quick)
    except InputError:
        if slow == quick:
            raise
        with build_world(scenario, 0) as spare:
            _try_in_order(scenario, spare, slow)


def _order(scenario: Scenario, pilots_take: float) -> list[int]:
    free_at: dict[str, float] = {}
    starts = []
    for command in scenario.commands:
        starts.append(free_at.get(command.ship, 0.0) if command.at is None else command.at)
        free_at[command.ship] = starts[-1] + (pilots_take if command.lasts is None else command.lasts)
    return sorted(range(len(starts)), key=starts.__getitem__)


def _try_in_order(scenario: Scenario, world: World, order: list[int]) -> None:
    for place in order:
        command = scenario.commands[place]
        with blamed_on(f"{scenario.source}, {scenario.labels[place]}"):
            command.rehearse(world.ships[command.ship])
