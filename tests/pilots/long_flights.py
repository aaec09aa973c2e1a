"""Flights of 42 km, and the least time that they can take."""

import math

import numpy as np

import sim3d
from sim3d.controllers import Approach
from sim3d.controllers.capability import Capability
from sim3d.model.variation import vary
from tests.pilots.generated_ships import random_direction

FAR = np.array([42_000.0, 0.0, 0.0])
SIDEWAYS = (0.0, 0.0, math.sqrt(0.5), math.sqrt(0.5))
NIMBLE = vary("capsule", name="nimble", thrusters={"*": {"max_thrust": 15_000 * 100 / 4}})
"""100 m/s^2 along every axis."""
COARSE = vary(NIMBLE, thrusters={"*": {"min_on_time": 0.1}})


def fly(model, pilot, **motion):
    """The ship once its pilot is done, and the time that took."""
    with sim3d.World() as world:
        ship = world.add(model, **motion)
        ship.pilot = pilot
        world.run(600, until=lambda: pilot.done)
        return ship, world.time


def has_arrived(ship, point=FAR):
    return ship.pilot.done and math.dist(ship.position, point) < 1 and math.hypot(*ship.velocity) < 0.1


def best_aimed_time(ship):
    """From sideways to rest at `FAR`: a quarter turn, a burn, a half turn and a burn, all at full thrust."""
    capability = Capability(ship.thrusters)
    turning = max(capability.envelope()[name].acceleration for name in ("yaw_port", "pitch_up"))
    pushing = capability.envelope(main=True)["slide_forward"].acceleration
    quarter_turn, half_turn = (2 * math.sqrt(angle / turning) for angle in (math.pi / 2, math.pi))
    return quarter_turn + half_turn + 2 * np.roots([pushing, pushing * half_turn, -FAR[0]]).max()


def random_approach(model, seed):
    """An approach to `FAR` from any attitude, at up to 5 km/s and 30 deg/s."""
    rng = np.random.default_rng(seed)
    velocity, spin = (random_direction(rng) * rng.uniform(0, most) for most in (5000, math.radians(30)))
    orientation = random_direction(rng, 4)
    return fly(model, Approach(FAR), orientation=orientation, velocity=velocity, angular_velocity=spin)[0]
