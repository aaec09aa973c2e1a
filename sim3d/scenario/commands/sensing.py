"""The commands for a ship's sensors."""

from typing import TYPE_CHECKING, Literal

from sim3d.errors import InputError
from sim3d.scenario.commands.base import Command, Refit, other_port
from sim3d.scenario.values import Amount, Name, Sensors

if TYPE_CHECKING:
    from sim3d.ship import Ship


class SetNavigation(Refit):
    """Give the ship the sensors of `navigation` or, with none, perfect knowledge."""

    do: Literal["navigation"] = "navigation"
    navigation: Sensors = None

    def apply(self, ship: "Ship") -> None:
        ship.navigation = self.navigation


class _OnSensors(Command):
    sensor: Literal["gyro", "accelerometer", "star_tracker", "gps", "docking_sensor", "sighting"]

    def rehearse(self, ship: "Ship") -> None:
        # A ship with none may yet get them from a `dock` command.
        if ship.navigation is not None:
            ship.sensors.check_has(self.sensor)


class FailSensor(_OnSensors):
    """Have a sensor give no more readings."""

    do: Literal["fail_sensor"] = "fail_sensor"

    def apply(self, ship: "Ship") -> None:
        ship.sensors.fail(self.sensor)


class RepairSensor(_OnSensors):
    """Have a failed sensor give readings again."""

    do: Literal["repair_sensor"] = "repair_sensor"

    def apply(self, ship: "Ship") -> None:
        ship.sensors.repair(self.sensor)


class AimSensor(Command):
    """Have the docking sensor at `port` look for `target`, written `ship.port`. `dock` does so by itself."""

    do: Literal["aim_sensor"] = "aim_sensor"
    port: Name
    target: Name

    def apply(self, ship: "Ship") -> None:
        ship.sensors.aim(ship.ports[self.port], other_port(ship, self.target))

    def rehearse(self, ship: "Ship") -> None:
        ship.ports[self.port].coupling(other_port(ship, self.target))


class DeclareFault(Command):
    """Have a ship whose faults are hidden believe this of a thruster. "weak" needs `output`, as a share."""

    do: Literal["declare_fault"] = "declare_fault"
    thruster: Name
    fault: Literal["stuck_off", "stuck_on", "weak", "none"]
    output: Amount | None = None

    def apply(self, ship: "Ship") -> None:
        if ship.navigator is None:
            raise InputError(f"{ship.name} has no navigation, so it is told of its faults")
        ship.navigator.declare_fault(self.thruster, None if self.fault == "none" else self.fault, self.output)

    def rehearse(self, ship: "Ship") -> None:
        ship.thrusters.index(self.thruster)
