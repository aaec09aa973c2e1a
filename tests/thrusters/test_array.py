import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from pytest import approx

import sim3d
from tests.thrusters.ships import MASS, model, thruster

TRIO = model(
    thruster("a", min_on_time=0.02),
    thruster("b", (0, 1, 0), (0, 2, 0), 50, min_on_time=0.02),
    thruster("c", (0, 0, 1), (0, 0, 1), 25),
)


@pytest.fixture
def array(world):
    return world.add(TRIO).thrusters


def counts(array):
    return [each.fire_count for each in array]


def test_the_configuration_is_in_the_models_order(array):
    layout = array.configuration
    assert len(array) == 3 and [each.name for each in array] == list(layout.names) == ["a", "b", "c"]
    assert layout.positions.tolist() == [[0, 0, 0], [0, 1, 0], [0, 0, 1]]
    assert layout.directions.tolist() == np.eye(3).tolist()
    array["a"].health = 0.75
    assert layout.available_thrusts.tolist() == layout.max_thrusts.tolist() == [100, 50, 25]
    assert array.configuration.available_thrusts.tolist() == [50, 50, 25]
    with pytest.raises(sim3d.Sim3dError, match="Choices: a, b, c"):
        array["d"]


def test_the_minimum_on_time_is_accepted_and_less_or_zero_is_not(array):
    assert array.command([0.02, 0.0199, 0]).tolist() == [True, False, False]
    assert counts(array) == [1, 0, 0]


def test_a_fire_request_stands_against_a_message(world, array):
    array["a"].fire(0.25, throttle=0.5)
    assert array.command([1, 0, 0]).tolist() == [False, False, False]
    world.run(2)
    assert array.impulse == approx(12.5)


def test_a_fire_request_bypasses_the_checks(world, array):
    array.command([5, 0, 0])
    array["a"].fire(0.003)
    world.run(1)
    assert array.impulse == approx(0.3) and counts(array) == [2, 0, 0]


@pytest.mark.parametrize("steps", [1, 3, 7, 1000])
def test_a_thruster_is_busy_until_the_step_that_ends_its_pulse(world, array, steps):
    assert array.command([steps / 10, 0, 0])[0]
    for _ in range(steps):
        assert not array.command([1, 0, 0])[0]
        world.step()
    assert array.command([1, 0, 0])[0] and counts(array) == [2, 0, 0]


@pytest.mark.parametrize(
    ("on_times", "throttles", "cause"),
    [
        ([1, 1], None, "each of 3 thrusters, not 2"),
        ([1, 1, 1, 1], None, "not 4"),
        (1.0, None, "each of 3 thrusters"),
        (None, None, "each of 3 thrusters"),
        ([[1, 1, 1]], None, "each of 3 thrusters"),
        ([1, 1, -0.1], None, "on-time of 'c' must be at least 0"),
        ([1, np.nan, 1], None, "on-time of 'b'"),
        ([1, np.inf, 1], None, "on-time of 'b'"),
        ([1, "soon", 1], None, "on-time of 'b'"),
        ([1, [1, 2], 1], None, "on-time of 'b'"),
        ([1, 1, 1], [1, 1], "one throttle for each"),
        ([1, 1, 1], [1, 1, 1.5], "throttle of 'c' must be at most 1"),
        ([1, 1, 1], [1, 1, np.nan], "throttle of 'c'"),
    ],
)
def test_a_bad_message_is_an_error_and_none_of_it_is_applied(world, array, on_times, throttles, cause):
    with pytest.raises(sim3d.Sim3dError, match=cause):
        array.command(on_times, throttles)
    world.step()
    assert array.impulse == 0 and counts(array) == [0, 0, 0]


@pytest.mark.parametrize(
    "message",
    [(1, 0, 2), np.float32([1, 0, 2]), np.array([1, 9, 0, 9, 2.0])[::2], np.array([1, 0, 2], ">f8")],
)
def test_a_message_may_be_any_kind_of_sequence(array, message):
    array.command(message)
    assert [each.time_left for each in array] == [1, 0, 2]


def test_attach_and_detach_leave_the_others_pulses_and_counters(world, array):
    array.command([0.5, 0.5, 0.5])
    world.step()
    kept, gone = array["c"], array["a"]
    array.detach("a")
    array.attach("d", (1, 0, 0), (-3, 0, 0), 10, min_on_time=0.05, pod="extra")
    assert array.configuration.names == ("b", "c", "d") and list(array.pods) == ["extra"]
    assert array.configuration.directions[2].tolist() == [-1, 0, 0]
    assert kept.time_left == approx(0.4) and counts(array) == [1, 1, 0]
    assert array.command([1, 1, 0.05]).tolist() == [False, False, True]
    assert array.allocate((-5, 0, 0), (0, 0, 0)).throttles == approx([0, 0, 0.5])
    world.run(1)
    assert array.impulse == approx(10 + 25 + 12.5 + 0.5)
    with pytest.raises(sim3d.Sim3dError, match="Unknown thruster 'a'"):
        gone.fire(1)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"name": "a"}, "already a thruster"),
        ({"direction": (0, 0, 0)}, "direction"),
        ({"position": (0, np.nan, 0)}, "position"),
        ({"max_thrust": -1}, "max_thrust"),
        ({"min_ontime": 1}, "Did you mean 'min_on_time'"),
        ({"tank": "fuel", "specific_impulse": 200}, "Unknown tank"),
    ],
)
def test_a_bad_attachment_changes_nothing(array, change, cause):
    with pytest.raises(sim3d.Sim3dError, match=cause):
        array.attach(**{"name": "d", "position": (0, 0, 0), "direction": (1, 0, 0), "max_thrust": 1} | change)
    assert len(array) == 3


def test_an_array_may_be_empty(world, array):
    for name in "abc":
        array.detach(name)
    world.step()
    assert array.command([]).shape == (0,)
    assert array.allocate((1, 0, 0), (0, 0, 0)).fraction == 0


def test_pilots_throttle_what_has_no_minimum_and_pulse_the_rest(array):
    array.steer((40, 0, 10), (0, 0, 0))
    assert [each.time_left for each in array] == approx([0.04, 0, 0.1])


@example(share=1.0, dt=1 / 60, minimum=0.02)
@given(st.floats(0.001, 1), st.sampled_from([0.005, 1 / 60, 0.02, 0.1]), st.sampled_from([0.02, 0.25]))
def test_what_the_minimum_on_time_cuts_off_is_carried_over(share, dt, minimum):
    with sim3d.World(dt=dt) as world:
        ship = world.add(model(thruster(min_on_time=minimum)))
        for _ in range(400):
            ship.thrusters.steer((100 * share, 0, 0), (0, 0, 0))
            world.step()
        assert ship.velocity[0] * MASS / 100 == approx(share * 400 * dt, abs=2 * max(minimum, dt))
