"""A few seeds of each sweep in docking_trials.py, and the ships that every release must dock."""

import math

import numpy as np
import pytest

from tests.pilots import docking_trials as sweeps
from tests.pilots.generated_ships import layout_ship


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("sweep", sweeps.SWEEPS, ids=lambda sweep: sweep.__name__)
def test_sample(sweep, seed):
    trial = sweeps.trial_of(sweep, seed)
    outcome = sweeps.fly(trial)
    assert not sweeps.verdict(trial, outcome).isupper()
    if sweep is sweeps.any_start:
        assert outcome.contact.lateral_offset < 0.01
        assert math.hypot(outcome.contact.pitch_yaw_deg, outcome.contact.roll_deg) < 0.4


@pytest.mark.parametrize(
    ("model", "port", "target", "target_port", "position"),
    [
        ("capsule", "aft", "station", "ring", (60, 40, -50)),
        ("capsule", "nose", "station", "side", (60, -70, -20)),
        ("freeflyer", "nose", "station", "small", (40, 30, -30)),
        ("corsair", "nose", "station", "aft", (-120, 30, 0)),
        ("courier", "nose", "station", "forward", (120, 30, 0)),
        ("station", "forward", "capsule", "nose", (90, 30, 0)),
        ("cruiser", "nose", "dreadnought", "side", (-700, -300, 100)),
        ("dreadnought", "nose", "dreadnought", "keel", (-1200, 300, 400)),
    ],
)
def test_stock_ships(model, port, target, target_port, position):
    trial = sweeps.Trial({"model": model, "position": position}, {"model": target}, (port, target_port))
    outcome = sweeps.fly(trial)
    assert outcome.clean, outcome
    assert outcome.time < 700


def test_published_layouts_dock_or_name_what_they_lack(public_files):
    docked = []
    for path in sorted((public_files / "layouts").glob("*.json")):
        model = layout_ship(path)
        outcome = sweeps.fly(sweeps.around_a_box(model, np.random.default_rng(1)))
        wrenches = [[*t.direction, *np.cross(t.position, t.direction)] for t in model.thrusters]
        if np.linalg.matrix_rank(wrenches, tol=1e-6) == 6:
            assert outcome.clean, (path.name, outcome)
            docked.append(path.name)
        else:
            assert "the thrusters cannot give" in outcome.failure
            assert not outcome.collided
    assert len(docked) >= 2


@pytest.mark.parametrize("seed", [47, 134, 153, 159])
def test_generated_ships_with_very_uneven_thrust(seed):
    assert sweeps.fly(sweeps.trial_of(sweeps.generated, seed)).clean


@pytest.mark.parametrize("seed", [9, 147, 460, 604, 627, 681, 730, 847, 2096, 2168])
def test_generated_ships_that_their_own_pulses_shake(seed):
    assert sweeps.fly(sweeps.trial_of(sweeps.generated, seed)).clean


def test_pulses_that_cannot_be_canceled_are_a_failure():
    outcome = sweeps.fly(sweeps.trial_of(sweeps.generated, 196))
    assert "too coarse" in outcome.failure
    assert (outcome.collided, outcome.speed_spent) == (False, 0)


def test_a_ship_that_rocks_at_the_gate_takes_more_care():
    assert sweeps.fly(sweeps.trial_of(sweeps.generated, 5033)).clean
