"""Ships whose thrusters' scatter would upset them, unless they learn it."""

import numpy as np
import pytest

import sim3d
from sim3d.controllers import Dock
from tests.pilots.docking_trials import generated

SCATTER = {"*": {"thrust_scatter": 0.03, "alignment_scatter_deg": 0.5}}


def start(world, trial, navigation=None):
    target = world.add(**trial.target)
    chaser = trial.chaser | {"model": sim3d.vary(trial.chaser["model"], thrusters=SCATTER)}
    ship = world.add(**chaser, navigation=navigation)
    ship.pilot = Dock(ship.ports["port"], target.ports["port"])
    return ship


def trial_of(seed):
    return generated(np.random.default_rng([seed, *b"generated_ships"]), seed)


@pytest.mark.parametrize(
    ("seed", "navigation"), [(12, None), (41, None), (44, None), (35, "typical"), (54, "typical")]
)
def test_strong_light_ships_dock(seed, navigation):
    trial = trial_of(seed)
    with sim3d.World(trial.dt, seed) as world:
        pilot = start(world, trial, navigation).pilot
        assert world.run(900, until=lambda: pilot.done) and pilot.stage == "docked", pilot.failure
        assert not any(e.kind == "collision" or (e.kind == "contact" and e.exceeded) for e in world.events)


def test_what_is_learned_predicts_later_firings():
    trial = trial_of(35)
    with sim3d.World(trial.dt, 35) as world:
        ship = start(world, trial)
        world.run(40)
        beliefs = ship.pilot._actuator.calibration.thrusters().units, ship.thrusters.hardware
        misses = np.zeros(2)
        for _ in range(400):
            world.step()
            shares = ship.thrusters.firing["duty"]
            forces = [(shares * units["available"]) @ units["direction"] for units in beliefs]
            misses += np.linalg.norm(forces - ship.body["force"], axis=1)
        assert 0 < misses[0] < 0.2 * misses[1]


def test_a_gentle_ship_spends_no_time_on_it(world):
    station = world.add("station")
    ship = world.add(sim3d.vary("capsule", thrusters=SCATTER), position=(-30, 0, 0))
    ship.pilot = Dock(ship.ports["nose"], station.ports["forward"])
    world.step()
    assert ship.pilot._actuator.calibration is None
