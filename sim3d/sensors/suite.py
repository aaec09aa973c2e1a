"""A ship's sensors, as a user commands them."""

from typing import TYPE_CHECKING

import numpy as np

from sim3d.collision.gap import relative_pose
from sim3d.compiled import Rows
from sim3d.docking.coupling import mismatch
from sim3d.docking.port import Port
from sim3d.dynamics.body import point_motion
from sim3d.errors import InputError, UnknownNameError
from sim3d.sensors.building import imu_rows, new_link
from sim3d.sensors.rows import DOCKING_SENSOR, GPS, SIGHTING, STAR_TRACKER, Imu, Link, View
from sim3d.sensors.settings import Navigation
from sim3d.spatial import X_AXIS, add, add_scaled, compose, quat, rotate, vec

if TYPE_CHECKING:
    from sim3d.ship import Ship

_CHANNELS = {"star_tracker": STAR_TRACKER, "gps": GPS, "docking_sensor": DOCKING_SENSOR, "sighting": SIGHTING}
SENSOR_NAMES = ("gyro", "accelerometer", *_CHANNELS)


def fill_view(view: View, port: Port, target_port: Port) -> None:
    """The sensor is a diameter behind the mating point, so that the other port stays in view."""
    frame, seen = port.frame[0], target_port.frame[0]
    axes = quat(frame.orientation)
    view.sensor.point[:] = add_scaled(vec(frame.point), rotate(axes, X_AXIS), -port.mechanism.diameter)
    view.port.point[:], view.port.orientation[:] = seen.point, seen.orientation
    view.sensor.orientation[:], view.enabled = axes, True


def fitted_sensors(navigation: Navigation) -> list[str]:
    """The names of the sensors that a ship with this navigation has."""
    has = {
        "gps": navigation.gps,
        "docking_sensor": navigation.docking_sensor,
        "sighting": navigation.sights_directly,
    }
    return [name for name in SENSOR_NAMES if has.get(name, True)]


class Sensors:
    """`ship.sensors`. `names` lists those that it has, and `failed` those that give no readings."""

    def __init__(self, ship: "Ship", navigation: Navigation, rng: np.random.Generator) -> None:
        self._ship, self._navigation, self._rng = ship, navigation, rng
        self.names = tuple(fitted_sensors(navigation))
        self.failed: tuple[str, ...] = ()
        self.imus = imu_rows(navigation, ship.world.dt, rng)
        self.imus["mount"] = ship.body["center"]
        self.own_link = new_link(navigation, ship.world.dt, rng, View.rows(0), False)
        self.links: dict[Ship, Link] = {}
        self.port_pairs: dict[Ship, dict[int, tuple[Port, Port]]] = {}
        """For each of a link's views, the port that the sensor is at and the one that it may see."""

    def fail(self, name: str) -> None:
        """Have a sensor give no more readings. Those already on their way still arrive."""
        self._set_working(name, False)

    def repair(self, name: str) -> None:
        self._set_working(name, True)

    def aim(self, port: Port, target_port: Port) -> None:
        """Have the docking sensor at `port` look for `target_port`, and for no other port of that ship.

        Until then each port's sensor sees any port that it could dock with. `Dock` aims it.
        """
        if not isinstance(port, Port) or not isinstance(target_port, Port):
            raise InputError(f"A sensor is aimed from one port at another, not {port!r} at {target_port!r}")
        other = target_port.ship
        if other not in self.links or (
            port.ship is not self._ship and port.ship not in self._ship.docked_ships
        ):
            raise InputError(f"{self._ship.name} cannot aim from {port} at {target_port}")
        pairs, views = self.port_pairs[other], self.links[other].views
        if pairs.get(len(views) - 1) == (port, target_port) and port.ship is self._ship:
            return
        pairs[len(views) - 1] = port, target_port
        self._fill_view(views[-1], port, target_port)
        views["enabled"] = views["aimed"] = np.arange(len(views)) == len(views) - 1

    def connect(self, other: "Ship") -> Link:
        """Start to measure another ship. The last of its views is kept for `aim`."""
        own_ports = self._ship.ports.values() if self._navigation.docking_sensor else ()
        pairs = [(a, b) for a in own_ports for b in other.ports.values() if not mismatch(a.spec, b.spec)]
        views = View.rows(len(pairs) + 1)
        for view, pair in zip(views, pairs, strict=False):
            self._fill_view(view, *pair)
        link = self.links[other] = new_link(self._navigation, self._ship.world.dt, self._rng, views, True)
        self.port_pairs[other] = dict(enumerate(pairs))
        for name in self.failed:
            self._set_working(name, False)
        return link

    def disconnect(self, other: "Ship") -> None:
        del self.links[other], self.port_pairs[other]

    def restart(self) -> None:
        """Drop the readings that are on their way, and take the ship's present motion as the last sampled."""
        imu: Imu = self.imus[0]
        body = self._ship.body[0]
        imu.orientation[:], imu.velocity[:] = body.orientation, point_motion(body, vec(imu.mount))[1]
        for link in (self.own_link, *self.links.values()):
            drop_readings(link.channels)

    def _fill_view(self, view: View, port: Port, target_port: Port) -> None:
        fill_view(view, port, target_port)
        if port.ship is not self._ship:
            offset, turn = relative_pose(port.ship.body[0], self._ship.body[0])
            view.sensor.point[:] = add(offset, rotate(turn, vec(view.sensor.point)))
            view.sensor.orientation[:] = compose(turn, quat(view.sensor.orientation))

    def check_has(self, name: str) -> None:
        if name not in self.names:
            raise UnknownNameError("sensor", name, self.names)

    def _set_working(self, name: str, working: bool) -> None:
        self.check_has(name)
        self.failed = tuple(
            each for each in self.names if (not working if each == name else each in self.failed)
        )
        if name in _CHANNELS:
            for link in (self.own_link, *self.links.values()):
                link.channels["errors"]["working"][_CHANNELS[name]] = working
        else:
            self.imus[name]["working"] = working


def drop_readings(channels: Rows) -> None:
    """Forget those that are on their way, and sample again at the next step."""
    channels["received"], channels["due"] = channels["sent"], 0.0
