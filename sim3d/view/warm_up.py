"""Compiles what the cockpit's controls need, so that the first key press does not have to."""

import functools

from sim3d.scenario.run import Run
from sim3d.view.actions import Give, Nudge, Stick
from sim3d.view.cockpit import Cockpit

_SHIPS = [
    {"name": "station", "model": "station"},
    {"name": "capsule", "model": "capsule", "position": [-60, 4, 2]},
]
_PORTS = {"port": "nose", "target": "station.forward"}
_ACTIONS = (
    Stick((1, 0, 0, 0, 0, 0)),
    Stick((1, 0, 0, 0, 0, 1)),
    Give({"do": "stop_spin"}),
    Give({"do": "hold"}),
    Nudge(0, True),
    Give({"do": "fire", "thruster": 0, "seconds": 0.1}),
    Give({"do": "dock", **_PORTS}),
)


@functools.cache
def warm_up() -> None:
    """Use each control, and then dock, in a world of its own."""
    with Run({"ship": _SHIPS}) as run:
        cockpit = Cockpit(run, "capsule", lambda notice: None)
        for action in _ACTIONS:
            cockpit.act(action)
            run.world.run(3)
        run.give({"do": "contact_test", "ship": "capsule", **_PORTS})
        run.world.run(120, until=lambda: run.world.ships["capsule"].docked_ships)
        run.step()
