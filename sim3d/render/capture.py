"""Takes snapshots of a world."""

import math
import weakref
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from sim3d.compiled import Array
from sim3d.docking.load_limits import LOAD_UNITS
from sim3d.docking.port import Port
from sim3d.dynamics.local_frame import LocalFrame
from sim3d.model.spec import ShipModel
from sim3d.propulsion.rows import FAULTS
from sim3d.render.look import model_look, ship_look
from sim3d.render.snapshot import Docking, Equipment, Figure, Sky, Snapshot, Zones
from sim3d.spatial import X_AXIS, ZERO, rotate, vec

if TYPE_CHECKING:
    from sim3d.judge import Judge
    from sim3d.ship import Ship
    from sim3d.world import World

_MOTION = "position", "velocity", "orientation", "angular_velocity", "center"


def snapshot_of(world: "World") -> Snapshot:
    """The world as it is now."""
    figures = tuple([(_readers.get(ship) or _ShipReader(ship)).figure(ship) for ship in world.ships.values()])
    return Snapshot(figures, world.time, tuple(world.contacts), _sky_of(world.frame) if world.frame else None)


def _sky_of(frame: LocalFrame) -> Sky:
    return Sky(frame.orbit.body, frame.orbit.planet.radius, *frame.view(), frame.orbit.j2)


def figure_of(model: ShipModel, body: Any, thrusts: Array | None = None) -> Figure:
    """A ship that is in no world, from one `Body` record and its thrusters' thrusts (N)."""
    values: Any = [tuple(body[name].tolist()) for name in _MOTION]
    values += float(body["mass"]), {} if thrusts is None else _sparse(thrusts)
    return Figure(model.name, model_look(model), *values)


def docking_of(port: Port, target: Port) -> Docking:
    """The state of an approach between these two ports."""
    stage = port.stage if _partner(port) is target else "free"
    bounds = port.ship.world.limits.bounds
    loads = _loads_on(port) if _partner(port) in (target, None) else ()
    return Docking(port.name, target.ship.name, target.name, stage, port.conditions(target), bounds, *loads)


def _loads_on(port: Port) -> tuple[Any, ...]:
    """The loads of the last step and their limits, if the mechanism was at work in it."""
    loads = port.loads
    if loads is None or not (port.stage in ("contact", "captured") or any(loads.latest)):
        return ()
    return loads.latest, loads.limits and tuple(getattr(loads.limits, name) for name in LOAD_UNITS)


def aim(ship: "Ship", ports: tuple[Port, Port] | None) -> None:
    """Note the port that a person means to dock and its target, so that snapshots show that approach."""
    reader = _readers.get(ship) or _ShipReader(ship)
    reader.aim = ports and (ports[0].name, ports[1].ship.name, ports[1].name)


def aim_of(ship: "Ship") -> tuple[Port, Port] | None:
    """The ports that `aim` noted, while both exist."""
    reader = _readers.get(ship)
    if reader is None or reader.aim is None:
        return None
    port_name, other_name, target_name = reader.aim
    port, other = ship.ports.get(port_name), ship.world.ships.get(other_name)
    target = other and other.ports.get(target_name)
    return (port, target) if port and target else None


class _ShipReader:
    """Keeps views of a ship's rows, and what seldom changes, since a recorder reads them at every step."""

    def __init__(self, ship: "Ship") -> None:
        _readers[ship] = self
        self.aim: tuple[str, str, str] | None = None
        self._motion = [ship.world_body[name][0].tolist for name in _MOTION]
        self._mass = ship.body["mass"].item
        self._shape = self._hardware = self._version = self._laid_out = cast(Any, None)

    def figure(self, ship: "Ship") -> Figure:
        array, pilot = ship.thrusters, ship.pilot
        if ship.shape is not self._shape or array.hardware is not self._hardware:
            self._shape, self._hardware = ship.shape, array.hardware
            self._look, self._thrusts = ship_look(ship), array.firing["thrust"]
        # After a restored state, one version can stand for other rows than before.
        if (version := (array.version, array.power_limit, array.hardware.tobytes())) != self._version:
            self._version, hardware = version, array.hardware
            self._damage = _sparse(np.minimum(2.0 - 2.0 * hardware["health"] + hardware["fault"], 1.0))
            self._equipment = _equipment_of(ship)
        ports = ports_at_work(ship)
        position, velocity, orientation, angular_velocity, center = self._motion
        return Figure(
            ship.name,
            self._look,
            tuple(position()),
            tuple(velocity()),
            tuple(orientation()),
            tuple(angular_velocity()),
            tuple(center()),
            self._mass(),
            _sparse(self._thrusts),
            self._damage,
            array.power_draw,
            "" if pilot is None else str(getattr(pilot, "stage", type(pilot).__name__)),
            docking_of(*ports) if ports else None,
            str(getattr(pilot, "failure", None) or ""),
            array.impulse,
            sum(tank.propellant for tank in ship.tanks.values()) if ship.tanks else None,
            self._equipment,
            {
                name: pose
                for name, port in ship.ports.items()
                if port.engagement and (pose := port.mechanism_pose)
            },
            self._zones_of(ship.judge) if ship.judge else None,
        )

    def _zones_of(self, judge: "Judge") -> Zones | None:
        if not judge.is_at_work:
            return None
        if judge.zones is not self._laid_out:
            zones, port = judge.zones, judge.target_port
            axis = rotate(port.spec.orientation, X_AXIS) if port else X_AXIS
            apex = vec(port.frame["point"][0].tolist()) if port else ZERO
            areas = judge.coasting().areas
            cone = math.degrees(zones.half_angle), zones.length if port else 0.0, apex, axis
            holds = tuple(hold[0] for hold in zones.holds)
            self._laid_out, self._zones = (
                zones,
                Zones(
                    judge.target.name, port.name if port else None, judge.rules.keep_out, *cone, holds, areas
                ),
            )
        return self._zones


_readers: weakref.WeakKeyDictionary["Ship", _ShipReader] = weakref.WeakKeyDictionary()


def ports_at_work(ship: "Ship") -> tuple[Port, Port] | None:
    """The ship's port and its target: those that its pilot is flying together, or else a pair that touch,
    or else those that a person aims at. Of two ships that touch, the lighter is the one that docks."""
    port, target = getattr(ship.pilot, "port", None), getattr(ship.pilot, "target_port", None)
    if isinstance(port, Port) and isinstance(target, Port):
        return port, target
    aimed = aim_of(ship)
    for port in ship.ports.values():
        if (other := _partner(port)) and (ship.mass <= other.ship.mass or (aimed and aimed[0] is port)):
            return port, other
    return aimed


def _partner(port: Port) -> Port | None:
    return port.engagement.other(port) if port.engagement else None


def _equipment_of(ship: "Ship") -> Equipment:
    hardware, limit = ship.thrusters.hardware, ship.power_limit
    health, auxiliary_health = (
        {place: level for place, level in enumerate(hardware[name].tolist()) if level < 1.0}
        for name in ("health", "auxiliary_health")
    )
    faults = {place: str(FAULTS[int(fault)]) for place, fault in _sparse(hardware["fault"]).items()}
    modes = hardware["auxiliary_mode"]
    efficiencies = np.where(hardware["efficiency"] > 0, hardware["efficiency"], ship.technology.efficiency)
    return Equipment(
        health,
        faults,
        auxiliary_health,
        "".join(map(str, modes.tolist())) if modes.any() else "",
        limit if limit < math.inf else None,
        float((hardware["max_thrust"] / efficiencies).sum()),
    )


def _sparse(values: Array) -> dict[int, float]:
    return {place: values.item(place) for place in values.nonzero()[0].tolist()}
