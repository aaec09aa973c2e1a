"""The facts about a ship as built, as plain data in SI units and the body frame."""

import math
from typing import Any

import numpy as np

from sim3d.compiled import Array
from sim3d.controllers.array.thruster_array import ThrusterArray
from sim3d.controllers.capability import Capability
from sim3d.dynamics.body import new_body
from sim3d.model.spec import ShipModel

Report = dict[str, Any]


def report_on(model: ShipModel) -> Report:
    """Everything that `sim3d inspect` tells."""
    mass = model.mass_properties
    body = new_body(mass.mass, mass.center, mass.inertia)
    array = ThrusterArray(model, body, 0.1, np.random.default_rng(0), wear=False)
    capability = Capability(array)
    draws = array.hardware["draw"]
    envelope, with_main = capability.envelope(), capability.envelope(main=True)
    pods = {name: [array.index(thruster.name) for thruster in pod] for name, pod in array.pods.items()}
    tanks = _tanks(array)
    return {
        "name": model.name,
        "mass": mass.mass,
        "center_of_mass": mass.center,
        "inertia": mass.inertia,
        "extents": _extents(model),
        "thrusters": [
            dict(thruster.spec) | {"available_thrust": thruster.available_thrust, "power": float(draw)}
            for thruster, draw in zip(array, draws, strict=True)
        ],
        "ports": [{"name": port.name, "kind": port.kind, "position": port.position} for port in model.ports],
        "envelope": {
            motion: {
                "acceleration": effort.acceleration,
                "power": float(effort.throttles @ draws),
                "with_main_engines": with_main[motion].acceleration,
            }
            for motion, effort in envelope.items()
        },
        "uncontrollable": [motion for motion, effort in envelope.items() if effort.acceleration == 0.0],
        "critical_thrusters": capability.critical({t.name: [i] for i, t in enumerate(model.thrusters)}),
        "critical_pods": capability.critical(pods),
        "power": {"limit": model.settings.power_limit, "all_thrusters": float(draws.sum())},
        "tanks": tanks,
        "delta_v": _delta_v(mass.mass, tanks),
    }


def _extents(model: ShipModel) -> Array:
    """The hull's size along x, y and z: that of its collision shape or, if it has none, of what is drawn."""
    pieces = [piece for part in model.parts for piece in part.pieces]
    points = [piece.vertices + side * piece.radius for piece in pieces for side in (-1, 1)] or [
        mesh.bounds for part in model.parts for visual in part.visuals for mesh in visual.load()
    ]
    return np.asarray(np.ptp(np.vstack(points), axis=0)) if points else np.zeros(3)


def _tanks(array: ThrusterArray) -> list[Report]:
    """Each tank, with the best exhaust speed among the thrusters that it feeds."""
    speeds, feeds = array.hardware["exhaust_speed"], array.hardware["tank"]
    return [
        {
            "name": tank.name,
            "propellant": tank.propellant,
            "exhaust_speed": speeds[feeds == i].max(initial=0.0),
        }
        for i, tank in enumerate(array.tanks.values())
    ]


def _delta_v(mass: float, tanks: list[Report]) -> float | None:
    """By the rocket equation, burning the poorest propellant first. None if no thruster burns any."""
    burned = sorted((tank["exhaust_speed"], tank["propellant"]) for tank in tanks if tank["exhaust_speed"])
    total = 0.0
    for speed, propellant in burned:
        total += speed * math.log(mass / (mass - propellant))
        mass -= propellant
    return total if burned else None
