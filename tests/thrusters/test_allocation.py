import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import sim3d
from sim3d.model.spec import MAX_THRUSTERS
from tests.thrusters import oracle
from tests.thrusters.ships import askew, model, thruster, wrench_of

NONE = (0, 0, 0)


@pytest.mark.parametrize("family", oracle.FAMILIES)
def test_share_and_cost_match_highs(family):
    errors, grazing = oracle.worst_errors(family, 3 if family is oracle.crowded else 12)
    assert errors.max() < 1e-6 and grazing == 0


def test_published_layouts_match_highs(public_files):
    paths = sorted((public_files / "layouts").glob("*.json"))
    for errors, grazing in [oracle.worst_errors(oracle.published(path), 8) for path in paths]:
        assert errors.max() < 1e-6 and grazing == 0


@settings(max_examples=40)
@given(st.floats(-10, -4), st.integers(0, 2**32))
def test_a_layout_that_just_misses_symmetry_loses_no_share(exponent, seed):
    noise = 10**exponent
    beside_best, beside_symmetric, miss = oracle.rounding_errors(noise, seed, requests=4)
    assert beside_best < 1.01e-6 + 10 * noise and miss < 1e-3
    assert beside_symmetric < 1e-2 or noise > 1e-5


@pytest.mark.parametrize("noise", [1e-9, 1e-8, 1e-7, 1e-6, 1e-5, 1e-4])
def test_a_capsule_with_rounded_numbers_is_allocated_exactly(world, noise):
    ship = world.add(askew("capsule", noise))
    array, rng = ship.thrusters, np.random.default_rng(0)
    for request in np.vstack([1e4 * np.eye(6), rng.normal(0, 1e3, (10, 6))]):
        throttles, share = array.allocate(request[:3], request[3:])
        best = -oracle.highs(array, 1.0, request, [0] * 24 + [-1])
        best = oracle.share_due(array, 1.0, request, throttles, share, best) * oracle.unit_of(array, request)
        assert share == approx(best / np.linalg.norm(request), rel=1.01e-6)
        assert wrench_of(ship, throttles) == approx(share * request, abs=1e-6 * best)


@pytest.mark.parametrize("noise", [1e-9, 1e-7, 1e-6, 1e-5])
def test_the_last_hair_of_a_share_is_not_bought_at_a_large_price(world, noise):
    array = world.add(askew("capsule", noise)).thrusters
    array[0].health = 0
    for request in np.vstack([1e5 * np.eye(6), -1e5 * np.eye(6)]):
        throttles, _ = array.allocate(request[:3], request[3:])
        best = -oracle.highs(array, 1.0, request, [0] * 24 + [-1])
        least = oracle.highs(array, 1.0, request, [*oracle.rates(array)[0], 0], 0.998 * best)
        assert throttles @ array.configuration.available_thrusts < 1.035 * least * oracle.unit_of(
            array, request
        )


def test_the_last_of_the_most_thrusters_and_the_power_limit_take_part(world):
    weak = [thruster(f"t{i}", NONE, (1, 0, 0), 1, specific_impulse=100) for i in range(MAX_THRUSTERS - 1)]
    array = world.add(model(*weak, thruster("best", NONE, (1, 0, 0), 50, specific_impulse=400))).thrusters
    array.power_limit = 200
    assert array.allocate((40, 0, 0), NONE).throttles == approx([0] * len(weak) + [0.8])
    assert array.allocate((400, 0, 0), NONE).fraction == approx(0.25)


def test_a_push_that_only_rounding_spoils_is_given(world):
    ship = world.add(
        model(
            thruster("a", (0, 1, 0), (1, 4e-6, 0)),
            thruster("b", (0, -1, 0), (1, 4e-6, 0)),
            thruster("c", (0, 0, 0), (0, 1, 0)),
        )
    )
    assert ship.thrusters.allocate((100, 0, 0), NONE).throttles == approx([0.5, 0.5, 0])
    assert ship.thrusters.allocate((100, -1, 0), NONE).fraction == 0


@given(st.integers(0, 2**32))
def test_an_answer_does_not_depend_on_earlier_requests(seed):
    used, length = oracle.random_array(oracle.symmetric, np.random.default_rng(seed))
    fresh, _ = oracle.random_array(oracle.symmetric, np.random.default_rng(seed))
    rng = np.random.default_rng(seed)
    for _ in range(30):
        request = oracle.random_request(used, length, rng)
        answer = used.allocate(request[:3], request[3:] * length)
    assert fresh.allocate(request[:3], request[3:] * length).throttles == approx(answer.throttles, abs=1e-7)


def test_a_request_beyond_reach_is_scaled_down_as_a_whole(world):
    ship = world.add("capsule")
    ship.add_cargo("crate", 3000, (1, 0.5, -0.3))
    request = np.array([9e3, -2e3, 1e3, 4e3, 0, -7e3])
    throttles, fraction = ship.thrusters.allocate(request[:3], request[3:])
    assert 0 < fraction < 1 and throttles.max() == approx(1)
    assert wrench_of(ship, throttles) == approx(fraction * request, abs=1e-8)


def test_nothing_asked_fires_nothing(world):
    array = world.add("capsule").thrusters
    array.allocate((1e9, 2e9, 0), NONE)
    throttles, fraction = array.allocate(NONE, NONE)
    assert fraction == 1 and not throttles.any()


def test_rounding_in_a_flat_layout_does_not_cost_it_control(world):
    ship = world.add(model(thruster("a", (0, 1, 0), (1, 0, 1e-7)), thruster("b", (0, -1, 0), (1, 0, 3e-7))))
    assert ship.thrusters.allocate((100, 0, 0), NONE).throttles == approx([0.5, 0.5])
    assert ship.thrusters.allocate((100, 0, 1), NONE).fraction == 0


def test_allocation_stays_within_the_power_limit(world):
    ship = world.add("cruiser")
    ship.power_limit = 1e5
    assert ship.thrusters.steer((0, 1e5, 0), NONE).fraction == approx(0.5)
    world.step()
    assert ship.power_draw == approx(1e5)
    assert ship.velocity * ship.mass == approx([0, 5e3, 0], abs=1e-6)


@pytest.mark.parametrize("bad", [(1, 2), (1, np.nan, 0), (np.inf, 0, 0), "up", None, 3.0, np.eye(3)])
def test_a_bad_request_is_named(world, bad):
    array = world.add("capsule").thrusters
    with pytest.raises(sim3d.Sim3dError, match="force must be 3 finite numbers"):
        array.allocate(bad, NONE)
    with pytest.raises(sim3d.Sim3dError, match="torque must be 3 finite numbers"):
        array.steer(NONE, bad)


def test_a_thruster_that_is_stuck_on_is_canceled(world):
    ship = world.add("capsule")
    for index, stuck in enumerate(ship.thrusters):
        stuck.fault = "stuck_on"
        for request in np.array([[0, 0, 0, 0, 0, 0], [50, -80, 20, 100, 30, -60]]):
            throttles, fraction = ship.thrusters.allocate(request[:3], request[3:])
            assert fraction == throttles[index] == 1
            assert wrench_of(ship, throttles) == approx(request, abs=1e-8)
        stuck.repair()


def test_a_stuck_thruster_too_strong_to_cancel_leaves_the_ship_able_to_turn(world):
    ship = world.add("capsule")
    ship.thrusters.attach("rogue", (0, 1, 0), (1, 0, 0), 2000, fault="stuck_on")
    for torque in (NONE, (100, 200, -300)):
        wrench = wrench_of(ship, ship.thrusters.allocate(NONE, torque).throttles)
        assert wrench[1:] == approx([0, 0, *torque], abs=1e-3)
        assert 400 - 1e-3 < wrench[0] < 600


@given(st.integers(0, 2**32))
def test_canceling_a_stuck_thruster_never_makes_things_worse(seed):
    rng = np.random.default_rng(seed)
    array, length = oracle.random_array(oracle.FAMILIES[seed % 3], rng)
    array[0].health, array[0].fault = 1, "stuck_on"
    effects = oracle.effects(array, length) * array.configuration.available_thrusts
    left, alone = (effects @ array.allocate(NONE, NONE).throttles).reshape(2, 3), effects[:, 0].reshape(2, 3)
    slack = 1e-6 * array[0].max_thrust
    assert (np.linalg.norm(left, axis=1) <= np.linalg.norm(alone, axis=1) + slack).all()


def test_steering_cancels_the_torque_of_a_thruster_fired_by_hand_and_leaves_its_force(world):
    ship = world.add("cruiser")
    ship.pods["bow"].fire("port", 0.55)
    for _ in range(8):
        ship.thrusters.steer(NONE, NONE)
        world.step()
    expected = [0, -163.5e3 * 0.55 / ship.mass, 0, 0, 0, 0]
    assert np.r_[ship.velocity, ship.angular_velocity] == approx(expected, abs=1e-12)
