"""Dockings from random starts, and how each is judged. The benchmarks fly them at full size."""

import functools
import math
from dataclasses import dataclass, field

import numpy as np

import sim3d
from sim3d.controllers import Dock, Navigation
from sim3d.controllers.planning.routing import NORMALS, obstacle_for
from tests.pilots.generated_ships import has_full_control, random_direction, random_ship, target_for

NOISY = Navigation(
    position_noise=0.03, velocity_noise=0.01, attitude_noise_deg=0.3, rate_noise_deg=0.05, delay=1
)
WATCH_AFTER_FAILURE = 900.0


@dataclass
class Trial:
    """One docking to try. `chaser` and `target` are arguments for `World.add`."""

    chaser: dict
    target: dict = field(default_factory=lambda: {"model": "station"})
    ports: tuple[str, str] = ("nose", "forward")
    dt: float = 0.1
    navigation: Navigation | None = None
    dead: tuple[int, ...] = ()
    dead_within: float = math.inf
    """The thrusters in `dead` fail once the ports are this near."""
    duration: float = 3000.0


@dataclass
class Outcome:
    docked: bool
    failure: str | None
    full_control: bool
    collided: bool
    contact: object
    """The event of first contact, or None."""
    retries: int
    time: float
    speed_spent: float
    """Impulse over mass (m/s)."""

    @property
    def clean(self):
        """Docked, inside every contact limit, with no touch outside the ports."""
        return self.docked and not self.collided and not self.contact.exceeded


def fly(trial, coast_once_damaged=False):
    with sim3d.World(dt=trial.dt) as world:
        target, ship = world.add(**trial.target), world.add(**trial.chaser)
        port = ship.ports[trial.ports[0]]
        pilot = ship.pilot = Dock(port, target.ports[trial.ports[1]], navigation=trial.navigation)
        while pilot.distance > trial.dead_within and not pilot.done and world.time < trial.duration:
            world.run(1.0)
        for index in trial.dead:
            ship.thrusters[index].health = 0.0
        full_control = has_full_control(ship.thrusters)
        if coast_once_damaged:
            ship.pilot = None
        else:
            world.run(max(0.0, trial.duration - world.time), until=lambda: pilot.done)
        time = world.time
        if pilot.failure or coast_once_damaged:
            world.run(WATCH_AFTER_FAILURE, until=lambda: bool(world.events))
        contact = next((event for event in world.events if event.kind == "contact"), None)
        collided = any(event.kind == "collision" for event in world.events)
        spent = ship.thrusters.impulse / ship.mass
        docked = port.docked_to is not None
        return Outcome(docked, pilot.failure, full_control, collided, contact, pilot.retries, time, spent)


@functools.cache
def _station_planes():
    with sim3d.World() as world:
        station = world.add("station")
        return (
            obstacle_for(station.shape, station.body, station.body).planes - NORMALS @ station.center_of_mass
        )


def random_start(rng):
    """The capsule 20 to 200 m from the station's hull, in any attitude, at up to 0.5 m/s and 2 deg/s."""
    direction, gap = random_direction(rng), rng.uniform(20.0, 200.0)
    # The farthest place along the direction that is within `gap` of some piece.
    slopes, planes = NORMALS @ direction, _station_planes() + gap
    leaves = (planes[:, slopes > 0] / slopes[slopes > 0]).min(axis=1)
    enters = (planes[:, slopes < 0] / slopes[slopes < 0]).max(axis=1)
    return {
        "model": "capsule",
        "position": direction * leaves[leaves > enters].max(),
        "orientation": random_direction(rng, 4),
        "velocity": random_direction(rng) * rng.uniform(0.0, 0.5),
        "angular_velocity": random_direction(rng) * math.radians(rng.uniform(0.0, 2.0)),
    }


def any_start(rng, seed):
    return Trial(random_start(rng))


def one_dead(rng, seed):
    return Trial(random_start(rng), dead=(seed % 24,))


def four_dead(rng, seed):
    return Trial(random_start(rng), dead=tuple(rng.choice(24, 4, replace=False)))


def twelve_die_on_the_way(rng, seed):
    dead = tuple(rng.choice(24, 12, replace=False))
    return Trial(random_start(rng), dead=dead, dead_within=rng.uniform(1.0, 30.0))


def tumbling(rng, seed):
    drift, tumble = random_direction(rng) * 0.2, random_direction(rng) * math.radians(0.5)
    return Trial(random_start(rng), {"model": "station", "velocity": drift, "angular_velocity": tumble})


def noisy(rng, seed):
    return Trial(random_start(rng), navigation=NOISY)


def around_a_box(model, rng, dt=0.1):
    """`model` starts two to four radii from a target that is made for it."""
    target = target_for(model, rng)
    radius = max(np.linalg.norm(piece.vertices, axis=1).max() for piece in target.parts[0].pieces)
    drift = random_direction(rng) * rng.uniform(0.0, 2.0)
    chaser = {
        "model": model,
        "position": random_direction(rng) * (radius * rng.uniform(2.0, 4.0) + 5.0),
        "orientation": random_direction(rng, 4),
        "velocity": drift + random_direction(rng) * 0.05,
        "angular_velocity": random_direction(rng) * math.radians(0.5),
    }
    return Trial(chaser, {"model": target, "velocity": drift}, ("port", "port"), dt, duration=10000.0)


def generated(rng, seed):
    model = random_ship(rng, mass={0: 4.0, 1: 1e9}.get(seed))
    return around_a_box(model, rng, dt=float(rng.choice([0.02, 0.05, 0.1, 0.1, 0.1, 0.25, 0.5])))


SWEEPS = {
    any_start: 1000,
    one_dead: 240,
    four_dead: 500,
    twelve_die_on_the_way: 200,
    tumbling: 200,
    noisy: 100,
    generated: 200,
}


def trial_of(sweep, seed):
    return sweep(np.random.default_rng([seed, *sweep.__name__.encode()]), seed)


def verdict(trial, outcome):
    """A few words on how a trial went. Those in capitals are faults."""
    if outcome.clean:
        return "docked" if outcome.full_control else "docked without full control"
    if outcome.full_control or outcome.failure is None:
        return "COLLIDED" if outcome.collided else "OUTSIDE THE LIMITS" if outcome.docked else "DID NOT DOCK"
    if not (outcome.collided or outcome.contact):
        return "lost full control, and stayed clear"
    coasted = fly(trial, coast_once_damaged=True)
    return (
        "lost full control, and hit as coasting did"
        if coasted.collided or coasted.contact
        else "HIT NEEDLESSLY"
    )
