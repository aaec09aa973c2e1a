"""The pilot that leaves a port."""

from sim3d.controllers.pilots.dock import Dock
from sim3d.controllers.protocol import DockingPort, Vessel, check_owner, checked_port
from sim3d.errors import positive


class Undock:
    """Release `port`, back away along its axis to `distance` meters from the other, and hold station."""

    def __init__(self, port: DockingPort, distance: float = 5.0) -> None:
        self.port, self._distance = checked_port("port", port), positive("distance", distance, 1e9)
        self.target_port = self.port.docked_to
        self._dock: Dock | None = None
        self.done = False
        self.failure: str | None = None
        self.stage = "waiting"

    def update(self, ship: Vessel, dt: float) -> None:
        """Command the thrusters for the coming step."""
        if self._dock is None and not self.done:
            check_owner(self.port, ship)
            other = self.target_port = self.port.docked_to
            if other is None:
                self.done, self.failure, self.stage = True, f"port {self.port.name!r} is not docked", "failed"
                return
            self.port.undock()
            self._dock = Dock(self.port, other, stop_at=self._distance)
        if self._dock is not None:
            self._dock.update(ship, dt)
            self.done, self.failure = self._dock.done, self._dock.failure
            self.stage = self._dock.stage if self.done else "back away"
