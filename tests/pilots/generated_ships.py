"""Ships that nobody tuned a pilot for: made at random, or round a published thruster layout."""

import itertools
import json
from pathlib import Path

import numpy as np

from sim3d.controllers.actuation.actuator import Actuator
from sim3d.controllers.array.thruster_array import ThrusterArray
from sim3d.dynamics.body import new_body
from sim3d.model.mass import MassProperties
from sim3d.model.spec import ConvexPiece, Part, PortSpec, ShipModel, ThrusterSpec
from sim3d.spatial import from_matrix, to_matrix

CORNERS = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))
DENSITY = 200.0


def random_direction(rng, size=3):
    """A unit vector or, with `size` 4, an orientation, all equally likely."""
    direction = rng.normal(size=size)
    return direction / np.linalg.norm(direction)


def log_uniform(rng, low, high):
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def box_mass(mass, half, center=(0.0, 0.0, 0.0)):
    return MassProperties(mass, np.array(center), np.diag(mass / 3 * (half @ half - half**2)))


def port_on(half, axes, kind, diameter, boom=0.0):
    """A port that faces along the first column of `axes`, from a box's outermost corner that way."""
    outward = axes[:, 0]
    position = half * np.sign(outward.round(9)) + boom * outward
    return PortSpec(
        name="port", position=tuple(position), orientation=from_matrix(axes), kind=kind, diameter=diameter
    )


def corner_thrusters(half, thrusts, min_on_time=0.0):
    """Three at each corner of a box, pushing inward along the axes."""
    places = [(corner * half, -corner[k] * np.eye(3)[k]) for corner in CORNERS for k in range(3)]
    return thrusters_at(places, np.broadcast_to(thrusts, 24), min_on_time)


def thrusters_at(places, thrusts, min_on_time):
    return tuple(
        ThrusterSpec(
            name=f"t{i}", position=tuple(p), direction=tuple(d), max_thrust=thrust, min_on_time=min_on_time
        )
        for i, ((p, d), thrust) in enumerate(zip(places, thrusts, strict=True))
    )


def box_ship(mass_properties, half, thrusters, port):
    hull = Part("hull", mass_properties=mass_properties, pieces=(ConvexPiece(CORNERS * half),))
    return ShipModel("chaser", (hull,), thrusters, ports=(port,))


def has_full_control(array):
    actuator = Actuator(array, thrust_share=1.0)
    actuator.measure()
    return actuator.lack() is None


def model_has_full_control(model):
    mass = model.mass_properties
    body = new_body(mass.mass, mass.center, mass.inertia)
    return has_full_control(ThrusterArray(model, body, 0.1, np.random.default_rng(0), wear=False))


def random_ship(rng, mass=None):
    """A lopsided box of 4 kg to 1e9 kg with full control, and a probe that faces any way, often on a boom."""
    mass = mass or log_uniform(rng, 4.0, 1e9)
    shape = np.exp(rng.uniform(-0.7, 0.7, 3))
    half = 0.5 * shape * (mass / DENSITY / shape.prod()) ** (1 / 3)
    size = float(np.linalg.norm(half))
    tilt = to_matrix(tuple(random_direction(rng, 4) * 0.1 + (0, 0, 0, 1)))
    properties = box_mass(mass, half).moved(np.linalg.qr(tilt)[0], half * rng.uniform(-0.25, 0.25, 3))
    thrust = 0.25 * mass * log_uniform(rng, 0.01, 10.0)
    min_on_time = float(rng.choice([0.0, 0.005, 0.02, 0.05]))
    axes = to_matrix(tuple(random_direction(rng, 4)))
    port = port_on(half, axes, "probe", min(12.0, max(0.1, 0.25 * size)), size * rng.choice([0.0, 0.3, 1.0]))
    while True:
        count = 24 if rng.random() < 0.5 else int(rng.integers(14, 40))
        thrusts = thrust * np.exp(rng.uniform(-0.8, 0.8, count))
        if count == 24:
            thrusters = corner_thrusters(half, thrusts, min_on_time)
        else:
            places = [(half * random_direction(rng), random_direction(rng)) for _ in range(count)]
            thrusters = thrusters_at(places, thrusts, min_on_time)
        model = box_ship(properties, half, thrusters, port)
        if model_has_full_control(model):
            return model


def layout_ship(path: Path):
    """A box round the thrusters of a layout file. A mass that it leaves out gives 2 cm/s^2 from each."""
    layout = json.loads(path.read_text())
    places = [(t["position"], t["force_direction"]) for t in layout["thrusters"]]
    thrusts = [t["max_thrust_n"] for t in layout["thrusters"]]
    half = np.abs([position for position, _ in places]).max(axis=0).clip(0.05)
    properties = box_mass(layout["mass_kg"] or 50.0 * max(thrusts), half, layout["com"] or (0.0, 0.0, 0.0))
    if layout["inertia"]:
        properties = MassProperties(properties.mass, properties.center, np.array(layout["inertia"], float))
    return box_ship(
        properties, half, thrusters_at(places, thrusts, 0.02), port_on(half, np.eye(3), "probe", 0.4)
    )


def target_for(model, rng):
    """A box of 20 times the mass, with two wide panels and a matching drogue on one face or another."""
    mass = 20.0 * model.mass_properties.mass
    half = 2.0 * np.linalg.norm(model.parts[0].pieces[0].vertices, axis=1).max() * np.array([1.5, 1.0, 1.0])
    panels = [
        ConvexPiece(CORNERS * half * (0.5, 1.5, 0.02) + (0, side * 2.5 * half[1], 0)) for side in (-1, 1)
    ]
    hull = Part("hull", mass_properties=box_mass(mass, half), pieces=(ConvexPiece(CORNERS * half), *panels))
    axes = np.eye(3) if rng.random() < 0.5 else np.roll(np.eye(3), -1, axis=0)
    diameter = model.ports[0].diameter
    return ShipModel("target", (hull,), ports=(port_on(half, axes, "drogue", diameter, 0.1 * diameter),))
