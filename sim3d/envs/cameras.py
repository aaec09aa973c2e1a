"""Pictures of environments, drawn with no display."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sim3d.envs.fleet import Fleet
from sim3d.errors import InputError

if TYPE_CHECKING:
    from sim3d.render import Snapshot

Picture = NDArray[np.uint8]

_FRAME = 640, 480


def port_view(snapshot: "Snapshot", port: str, size: int) -> Picture:
    """What the snapshot's first ship sees along its `port`, in a square of `size` pixels."""
    from sim3d.render import Renderer, port_camera

    return Renderer(size, size).draw(snapshot, port_camera(snapshot.figures[0], port))


class Cameras:
    """The view from outside, and the port camera."""

    def __init__(self, fleet: Fleet) -> None:
        self._fleet, settings = fleet, fleet.settings
        if settings.pixels:
            if not fleet.ship.ports:
                raise InputError(f"pixels come from a port's camera, and {fleet.ship.model.name} has no port")
            named = fleet.arena.port.name if settings.docks else settings.port
            self._port = fleet.ship.ports[named or next(iter(fleet.ship.ports))].name

    def frame(self, n: int) -> Picture:
        """Environment `n`, seen from behind its ship."""
        from sim3d.render import Renderer, tracking_camera

        snapshot = self._snapshot(n)
        ship, *others = snapshot.figures
        return Renderer(*_FRAME).draw(snapshot, tracking_camera(ship, others[0] if others else None))

    def pixels(self, n: int) -> Picture:
        """What the ship of environment `n` sees along its port."""
        return port_view(self._snapshot(n), self._port, self._fleet.settings.pixels or 0)

    def _snapshot(self, n: int) -> "Snapshot":
        from sim3d.render import Snapshot, figure_of

        fleet, target = self._fleet, self._fleet.arena.target
        ship = figure_of(fleet.ship.model, fleet.bodies[n], fleet.firing["thrust"][n])
        return Snapshot((ship, figure_of(target.model, fleet.targets[n])) if target else (ship,))
