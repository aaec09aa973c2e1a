import dataclasses
import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import sim3d
from sim3d.controllers import Approach, Hold, HoldAttitude, MatchSpeed, Move, StopSpin, Turn
from sim3d.controllers.capability import Capability
from sim3d.errors import InputError
from sim3d.model.loading import load_model
from sim3d.model.variation import vary
from tests.pilots.generated_ships import layout_ship
from tests.pilots.long_flights import (
    COARSE,
    FAR,
    NIMBLE,
    SIDEWAYS,
    best_aimed_time,
    has_arrived,
    random_approach,
)


def vectors(size):
    return st.tuples(*[st.floats(-size, size)] * 3)


def degrees_between(ship, orientation):
    return math.degrees((Rotation.from_quat(ship.orientation).inv() * orientation).magnitude())


@pytest.mark.parametrize("target", [FAR, 42_000 * np.array([2, -1, 2]) / 3])
def test_42_km_at_10_g_takes_little_more_than_the_least_time(world, finish, target):
    ship = world.add(NIMBLE)
    assert finish(ship, Approach(target)) <= 44
    assert has_arrived(ship, target)


@pytest.mark.parametrize("aside", [0, 1e-5, 1, 3000])
def test_42_km_with_pulses_of_a_whole_step_ends_promptly(world, finish, aside):
    ship, target = world.add(COARSE), FAR + aside * np.array([0, 1, 0.3])
    assert finish(ship, Approach(target)) <= 60
    assert has_arrived(ship, target) and np.linalg.norm(ship.angular_velocity) < 1e-3


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("model", [NIMBLE, "courier"], ids=["nimble", "courier"])
def test_an_approach_arrives_from_any_velocity(model, seed):
    assert has_arrived(random_approach(model, seed))


def test_the_courier_turns_round_to_brake_in_near_the_best_time(world, finish):
    ship = world.add("courier", orientation=SIDEWAYS)
    stages = []
    world.observers.append(lambda: stages.append(ship.pilot.stage))
    assert finish(ship, Approach(FAR)) < 1.1 * best_aimed_time(ship)
    assert has_arrived(ship)
    assert [stage for stage, _ in itertools.groupby(stages)][:3] == ["boosting", "turning round", "braking"]


def test_a_ship_that_cannot_brake_as_it_lies_turns_round(world, finish):
    ship = world.add("capsule")
    for thruster in ship.thrusters:
        if thruster.spec.direction[0] < -0.1:
            thruster.health = 0
    finish(ship, pilot := Approach((500, 40, 0)))
    assert pilot.failure is None
    assert has_arrived(ship, (500, 40, 0))


@pytest.mark.parametrize("model", ["capsule", "courier"])
def test_matching_speed_with_a_ship_and_then_closing_on_it(world, finish, model):
    station = world.add("station", velocity=(30, -5, 2), angular_velocity=(0, 0, 0.01))
    ship = world.add(model, position=(-3000, 0, 0), velocity=(22, 0, 0))
    finish(ship, MatchSpeed(station))
    assert ship.velocity == pytest.approx(station.velocity, abs=0.005)
    finish(ship, Approach(station, standoff=200))
    assert math.dist(ship.position, station.position) == pytest.approx(200, abs=0.5)
    finish(ship, Approach(station))
    world.run(200)
    assert math.dist(ship.position, station.position) < 100
    assert world.events == []


@pytest.mark.parametrize("model", ["capsule", "freeflyer", "cruiser"])
def test_100_m_forward_is_slow_exact_straight_and_frugal(world, finish, model):
    attitude = Rotation.from_euler("xyz", (20, -50, 100), degrees=True)
    ship = world.add(model, orientation=attitude.as_quat())
    speeds, turns = [], []
    world.observers.append(lambda: speeds.append(math.hypot(*ship.velocity)))
    world.observers.append(lambda: turns.append(math.hypot(*ship.angular_velocity)))
    finish(ship, Move((100, 0, 0)))
    assert math.dist(ship.position, attitude.apply((100, 0, 0))) < 0.01
    assert max(speeds) <= 0.502
    assert math.degrees(max(turns)) < 0.05
    assert ship.thrusters.impulse < 1.05 * ship.mass * 2 * max(speeds)


def test_a_slide_with_damage_and_cargo_does_not_turn_the_ship(world, finish):
    ship = world.add("capsule", velocity=(100, 0, 0))
    ship.add_cargo("crate", 3000, (1.5, 0.8, 0))
    ship.thrusters["front_port_top_y"].health = 0
    start, turns = ship.position, []
    world.observers.append(lambda: turns.append(degrees_between(ship, Rotation.identity())))
    seconds = finish(ship, Move((0, -4, 3), speed=0.2))
    assert ship.position - start == pytest.approx((100 * seconds, -4, 3), abs=0.01)
    assert max(turns) < 0.2


@pytest.mark.parametrize("model", ["cruiser", "dreadnought"])
def test_starships_turn_90_degrees_to_starboard_in_10_s(world, finish, model):
    ship = world.add(model)
    assert finish(ship, Turn.by(yaw_deg=-90)) <= 10
    assert degrees_between(ship, Rotation.from_euler("z", -90, degrees=True)) < 0.5
    assert math.degrees(math.hypot(*ship.angular_velocity)) < 0.05
    assert math.hypot(*ship.velocity) < 1e-6


@settings(max_examples=12)
@given(
    vectors(3),
    vectors(0.3),
    st.sampled_from(["capsule", "corsair", "freeflyer"]),
    st.sampled_from([0.02, 0.1, 1]),
)
def test_a_turn_ends_at_rest_at_any_attitude(turn, spin, model, dt):
    goal = Rotation.from_rotvec(turn)
    with sim3d.World(dt=dt) as world:
        ship = world.add(model, angular_velocity=spin)
        pilot = ship.pilot = Turn(goal.as_quat())
        assert world.run(120, until=lambda: pilot.done)
        assert degrees_between(ship, goal) < 0.2
        assert math.hypot(*ship.velocity) < 0.005


def test_a_spin_is_stopped_about_as_fast_as_the_torque_allows(world, finish):
    ship = world.add("capsule", angular_velocity=(0, 0, 1.5))
    least = 1.5 / Capability(ship.thrusters).envelope()["yaw_starboard"].acceleration
    assert finish(ship, StopSpin()) < least + 0.5
    assert math.degrees(math.hypot(*ship.angular_velocity)) < 0.06


def test_holding_rides_out_a_shove_and_then_costs_little(world, finish):
    ship = world.add("capsule", position=(1, 2, 3), velocity=(0.2, 0, 0.1), angular_velocity=(0.02, 0, 0.03))
    finish(ship, Hold())
    ship.thrusters["front_port_top_y"].fire(2)
    world.run(60)
    spent = ship.thrusters.impulse
    world.run(600)
    assert ship.position == pytest.approx((1, 2, 3), abs=0.01)
    assert degrees_between(ship, Rotation.identity()) < 0.2
    assert (ship.thrusters.impulse - spent) / ship.mass < 0.3


def test_holding_a_place_in_a_turning_ships_frame(world, finish):
    station = world.add("station", velocity=(1, 0, 0), angular_velocity=(0, 0, 0.008))
    ship = world.add("capsule", position=(-60, 0, 0), velocity=(1, 0, 0))
    finish(ship, Hold((-50, 0, 10), (0, 0, 0, 1), relative_to=station))
    world.run(100)
    frame = Rotation.from_quat(station.orientation)
    place = frame.inv().apply(ship.position - station.position) + station.center_of_mass
    assert place == pytest.approx((-50, 0, 10), abs=0.02)
    assert degrees_between(ship, frame) < 0.2


def test_holding_attitude_leaves_the_velocity_alone(world, finish):
    ship = world.add("capsule", velocity=(3, 0, 0), angular_velocity=(0.05, 0.05, 0))
    finish(ship, HoldAttitude())
    assert degrees_between(ship, Rotation.identity()) < 0.2
    assert ship.velocity == pytest.approx((3, 0, 0), abs=0.003)


def test_a_planar_ship_flies_in_its_plane_and_names_what_it_lacks(world, finish, public_files):
    ship = world.add(layout_ship(public_files / "layouts" / "atmos_planar_8.json"))
    for pilot in (Move((2, 1, 0)), Turn.by(yaw_deg=120), Hold((0, 0, 0), (0, 0, 0, 1))):
        finish(ship, pilot)
        assert pilot.failure is None
    assert math.hypot(*ship.position) < 0.01
    for pilot, lack in ((Move((0, 0, 1)), "slide_up"), (Turn.by(roll_deg=30), "roll_starboard")):
        finish(ship, pilot)
        assert lack in pilot.failure


def test_a_move_that_could_not_be_stopped_is_not_begun(world, finish):
    model = load_model("capsule")
    ship = world.add(
        dataclasses.replace(model, thrusters=tuple(t for t in model.thrusters if t.direction[0] > -0.1))
    )
    finish(ship, pilot := Move((10, 0, 0)))
    assert "slide_backward" in pilot.failure
    assert ship.thrusters.impulse == 0


@pytest.mark.parametrize("model", ["capsule", "courier"])
def test_a_target_that_is_removed_ends_the_flight(world, model):
    station, ship = world.add("station"), world.add(model, position=(-9000, 0, 0))
    pilot = ship.pilot = Approach(station)
    world.run(5)
    world.remove(station)
    world.run(5)
    velocity = ship.velocity
    world.run(5)
    assert "'station' is no longer" in pilot.failure
    assert ship.velocity == pytest.approx(velocity, abs=0.01)


def test_thrusters_can_be_detached_between_two_bursts(world, finish):
    ship = world.add(vary("capsule", mass=300, thrusters={"*": {"min_on_time": 0.15}}))
    pilot = ship.pilot = Move((3, 0, 0))
    world.step()
    ship.thrusters.detach("front_port_top_y")
    finish(ship, pilot)
    assert ship.position == pytest.approx((3, 0, 0), abs=0.05)


def test_a_ship_with_no_thrusters_says_what_it_lacks(world, finish):
    ship = world.add(dataclasses.replace(load_model("capsule"), thrusters=()), angular_velocity=(0.1, 0, 0))
    for pilot in (StopSpin(), Turn.by(yaw_deg=10), Move((1, 0, 0)), Approach(FAR)):
        finish(ship, pilot)
        assert "the thrusters cannot give" in pilot.failure


@pytest.mark.parametrize("setting", ["ramp_time", "min_on_time"])
def test_an_endlessly_slow_thruster_does_not_break_the_pilot(world, setting):
    ship = world.add("capsule")
    ship.thrusters.attach("slow", (0, 0, 0), (1, 0, 0), 1e-9, **{setting: 1e30})
    ship.pilot = Hold()
    world.run(130)
    assert (ship.pilot.done, ship.pilot.failure) == (True, None)


def test_a_pilot_of_ones_own(world, finish):
    class Brake:
        done, failure, stage = False, None, "braking"

        def update(self, ship, dt):
            self.done = ship.velocity[0] < 1e-3
            ship.thrusters.steer((-ship.mass * ship.velocity[0] / dt, 0, 0), (0, 0, 0))

    assert finish(world.add("capsule", velocity=(1, 0, 0)), Brake()) < 15


def test_bad_arguments_are_named(world):
    ship, other = world.add("capsule"), world.add("capsule", position=(50, 0, 0))
    used = StopSpin()
    used.update(ship, 0.1)
    for make, words in [
        (lambda: Turn((0, 0, 0, 0)), "orientation must not be all zeros"),
        (lambda: Turn.by(yaw_deg="left"), "yaw_deg must be a number"),
        (lambda: Move((1, 2)), "offset must be 3 finite numbers"),
        (lambda: Move((1, 0, 0), speed=0), "speed must be above 0"),
        (lambda: Approach("station"), "if not a ship"),
        (lambda: Approach(FAR, thrust_fraction=1.5), "thrust_fraction must be at most 1"),
        (lambda: MatchSpeed("station"), "must be a ship"),
        (lambda: Hold(relative_to=3), "relative_to must be a ship"),
        (lambda: MatchSpeed(ship).update(ship, 0.1), "relative to itself"),
        (lambda: used.update(other, 0.1), "This pilot flies 'capsule'"),
    ]:
        with pytest.raises(InputError, match=words):
            make()
