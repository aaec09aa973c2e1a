"""Small ships whose answers can be worked out by hand."""

import numpy as np
from scipy.spatial.transform import Rotation

from sim3d.model.loading import load_model
from sim3d.model.mass import MassProperties
from sim3d.model.spec import ConvexPiece, Part, ShipModel, ShipSettings, Technology, ThrusterSpec
from sim3d.model.variation import vary

MASS = 1000.0
INERTIA = (400.0, 500.0, 600.0)
G0 = 9.80665


def thruster(name="main", position=(0, 0, 0), direction=(1, 0, 0), max_thrust=100.0, **options):
    return ThrusterSpec(name=name, position=position, direction=direction, max_thrust=max_thrust, **options)


def model(*thrusters, tanks=(), technology=None, **settings):
    mass = MassProperties(MASS, np.zeros(3), np.diag(INERTIA))
    hull = Part("hull", None, mass, (ConvexPiece(np.zeros((1, 3)), 1.0),))
    return ShipModel(
        "sample",
        (hull,),
        thrusters,
        tanks,
        technology=Technology(**technology or {}),
        settings=ShipSettings(**settings),
    )


def askew(name, noise):
    """A stock ship whose thrusters are out of place and out of square by about `noise`."""
    rng = np.random.default_rng(0)
    changes = {
        t.name: {key: tuple(rng.normal(getattr(t, key), noise)) for key in ("position", "direction")}
        for t in load_model(name).thrusters
    }
    return vary(name, thrusters=changes)


def firing(ship):
    """The names of the thrusters that gave thrust in the last step."""
    return {thruster.name for thruster in ship.thrusters if thruster.thrust > 0}


def wrench_of(ship, throttles):
    """The body-frame force, and torque about the center of mass, of these throttles."""
    layout = ship.thrusters.configuration
    forces = layout.directions * (throttles * layout.available_thrusts)[:, None]
    return np.r_[forces.sum(axis=0), np.cross(layout.positions - ship.center_of_mass, forces).sum(axis=0)]


def hull_motion(ship):
    """The root link's position, velocity, orientation and rate."""
    arm = Rotation.from_quat(ship.orientation).apply(-ship.center_of_mass)
    velocity = ship.velocity + np.cross(ship.angular_velocity, arm)
    return np.r_[ship.position + arm, velocity, ship.orientation, ship.angular_velocity]
