import dataclasses
import itertools
import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import sim3d
from sim3d.controllers import Dock, Move, Navigation, Turn, Undock
from sim3d.errors import InputError
from sim3d.model.loading import load_model
from sim3d.model.variation import vary
from tests.pilots.docking_trials import NOISY


@pytest.fixture
def station(world):
    return world.add("station")


def start(world, station, position=(-80, 12, 5), model="capsule", stop_at=0, navigation=None, **motion):
    ship = world.add(model, position=position, **motion)
    ship.pilot = Dock(ship.ports["nose"], station.ports["forward"], stop_at, navigation)
    return ship, ship.pilot


def kinds(world):
    return [event.kind for event in world.events]


def assert_docked_cleanly(world, pilot):
    assert pilot.failure is None
    assert pilot.port.docked_to is pilot.target_port
    assert kinds(world)[-3:] == ["contact", "capture", "docked"]
    assert "collision" not in kinds(world)
    assert world.events[-3].exceeded == []


def fly_to(world, pilot, distance):
    assert world.run(1000, until=lambda: pilot.distance < distance)


def kill(ship, direction):
    for thruster, pushes in zip(ship.thrusters, ship.thrusters.configuration.directions, strict=True):
        if pushes @ direction > 0.1:
            thruster.health = 0


def test_capsule_goes_through_the_stages_briskly_and_frugally(world, station, finish):
    ship, pilot = start(world, station, velocity=(0.1, 0.1, -0.1))
    stages = []
    world.observers.append(lambda: stages.append(pilot.stage))
    assert finish(ship, pilot) < 250
    assert_docked_cleanly(world, pilot)
    order = ["match speed", "close to 5 m", "close to 1 m", "close to 0 m", "capture", "docked"]
    assert [stage for stage, _ in itertools.groupby(stages)] == order
    # Reaching 0.5 m/s and shedding it again takes 0.9 m/s.
    assert ship.thrusters.impulse / ship.mass < 1.7
    spent = ship.thrusters.impulse
    world.run(30)
    assert ship.thrusters.impulse == spent


def test_it_stops_at_each_stage_holds_there_and_resumes(world, station, finish):
    station.velocity = (0.3, -0.2, 0.1)
    ship, pilot = start(world, station, stop_at="match_speed")
    finish(ship, pilot)
    assert ship.velocity == pytest.approx(station.velocity, abs=0.003)
    for distance in (30, 5, 1, 5, 0.3):
        pilot.resume(distance)
        finish(ship, pilot)
        for _ in range(2):
            now = pilot.port.conditions(pilot.target_port)
            assert now.distance == pytest.approx(distance, abs=0.02)
            assert now.lateral_offset < 0.02
            world.run(60)
        assert (pilot.stage, pilot.failure, world.events) == ("holding", None, [])
    pilot.resume()
    finish(ship, pilot)
    assert_docked_cleanly(world, pilot)


@pytest.mark.parametrize("position", [(70, 0, 0), (35, 25, 3), (0, 0, -18), (-26, 7, 0)])
def test_it_goes_round_the_station_and_enters_along_the_axis(world, station, finish, position):
    ship, pilot = start(world, station, position, orientation=(0, 0, 1, 0))
    fly_to(world, pilot, 3)
    assert pilot.port.conditions(pilot.target_port).lateral_offset < 0.5
    finish(ship, pilot)
    assert_docked_cleanly(world, pilot)


def test_a_ship_too_near_to_turn_slides_clear_first(world, station, finish):
    sideways = Rotation.from_euler("y", 90, degrees=True).as_quat()
    ship, pilot = start(world, station, station.ports["forward"].position - (3.6, 0, 0), orientation=sideways)
    finish(ship, pilot)
    assert_docked_cleanly(world, pilot)


def test_a_ship_with_the_stations_panel_between_its_own_gets_out(world, station, finish):
    ship, pilot = start(world, station, (9.159, 29.295, -2.919), orientation=(0.6858, 0.1977, -0.1871, 0.675))
    finish(ship, pilot)
    assert_docked_cleanly(world, pilot)


@pytest.mark.parametrize(
    ("position", "velocity"),
    [((-150, 3, 2), (6, 0, 0)), ((5, 0, 200), (0, 0, -7)), ((132, 20, -114), (-4.8, -2.4, 5.1))],
)
def test_a_ship_that_comes_in_very_fast_misses_the_station_and_returns(
    world, station, finish, position, velocity
):
    ship, pilot = start(world, station, position, velocity=velocity)
    finish(ship, pilot)
    assert_docked_cleanly(world, pilot)


def test_it_goes_round_a_third_ship(world, station, finish):
    world.add("corsair", position=(-70, 0, 0))
    ship, pilot = start(world, station, (-130, 0, 0))
    finish(ship, pilot)
    assert_docked_cleanly(world, pilot)


@pytest.mark.parametrize(("thrust", "min_on_time"), [(400, 0.02), (4000, 0.02), (400, 0.05), (4000, 0)])
def test_a_light_ship_with_strong_thrusters_never_slows_to_a_halt(
    world, station, finish, thrust, min_on_time
):
    light = vary("capsule", mass=300, thrusters={"*": {"max_thrust": thrust, "min_on_time": min_on_time}})
    ship, pilot = start(world, station, (-40, 3, 1), light)
    fly_to(world, pilot, 3)
    speeds = []
    assert world.run(60, until=lambda: speeds.append(ship.velocity[0]) or world.events)
    assert min(speeds[:-1]) > 0.05
    finish(ship, pilot)
    assert_docked_cleanly(world, pilot)


def test_coarse_pulses_that_outlast_a_step(world, station, finish):
    light = vary("capsule", mass=300, thrusters={"*": {"min_on_time": 0.15}})
    ship, pilot = start(world, station, (-40, 3, 1), light)
    finish(ship, pilot)
    assert_docked_cleanly(world, pilot)


def test_a_weak_ship_takes_a_long_enough_run(world, station, finish):
    ship, pilot = start(world, station, (-30, 0, 0), vary("capsule", thrusters={"*": {"max_thrust": 3}}), 1)
    finish(ship, pilot)
    pilot.resume()
    finish(ship, pilot)
    assert pilot.retries == 1
    assert_docked_cleanly(world, pilot)


def test_a_port_on_the_side_and_far_from_the_center_of_mass(world, station, finish):
    facing = Rotation.from_euler("xyz", (35, -20, 90), degrees=True).as_quat()
    model = vary("capsule", ports={"nose": {"position": (6, 9, 3), "orientation": tuple(facing)}})
    ship, pilot = start(world, station, model=model)
    finish(ship, pilot)
    assert_docked_cleanly(world, pilot)
    assert world.events[0].lateral_offset < 0.01


@pytest.mark.parametrize("shove", [{"velocity": (0.07, 0.08, 0)}, {"angular_velocity": (0, 0.03, 0)}])
def test_it_backs_off_and_retries_after_a_shove(world, station, finish, shove):
    ship, pilot = start(world, station, (-35, 0, 0))
    fly_to(world, pilot, 0.8)
    ship.place(**shove)
    world.run(0.5)
    assert pilot.stage == "back off"
    finish(ship, pilot)
    assert pilot.retries == 1
    assert_docked_cleanly(world, pilot)


def test_it_gives_up_if_every_try_is_spoiled(world, station, finish):
    ship, pilot = start(world, station, (-35, 0, 0))
    world.observers.append(lambda: pilot.stage == "close to 0 m" and ship.place(velocity=(0.07, 0.06, 0)))
    finish(ship, pilot)
    world.run(200)
    assert "backed off" in pilot.failure
    assert pilot.distance > 5
    assert world.events == []


@pytest.mark.parametrize("fault", ["stuck_on", "stuck_off"])
def test_a_thruster_sticks_during_the_approach(world, station, finish, fault):
    ship, pilot = start(world, station)
    fly_to(world, pilot, 4)
    ship.thrusters["front_port_top_y"].fault = fault
    finish(ship, pilot)
    assert_docked_cleanly(world, pilot)


@pytest.mark.parametrize(
    "changes",
    [{"ramp_time": 0.3}, {"thrust_scatter": 0.1, "alignment_scatter_deg": 2}, {"min_on_time": 0.25}],
)
def test_imperfect_thrusters(world, station, finish, changes):
    ship, pilot = start(world, station, model=vary("capsule", thrusters={"*": changes}))
    finish(ship, pilot)
    assert_docked_cleanly(world, pilot)


@pytest.mark.parametrize("distance", [50, 12, 3])
def test_without_brakes_it_says_so_and_steps_aside(world, station, distance):
    ship, pilot = start(world, station, (-90, 0, 0))
    fly_to(world, pilot, distance)
    kill(ship, (-1, 0, 0))
    world.run(900)
    assert pilot.done
    assert "slide_backward (force along -x)" in pilot.failure
    assert world.events == []


def test_a_failed_ship_that_is_in_no_danger_coasts_and_can_try_again(world, station, finish):
    ship, pilot = start(world, station)
    kill(ship, (0, 1, 0))
    world.run(100)
    assert "slide_port" in pilot.failure
    assert ship.thrusters.impulse == 0
    for thruster in ship.thrusters:
        thruster.repair()
    pilot.resume()
    finish(ship, pilot)
    assert_docked_cleanly(world, pilot)


def test_a_ship_with_no_thrust_at_all_fails(world, station, finish):
    ship, pilot = start(world, station, velocity=(0.3, -0.05, 0))
    ship.power_limit = 0
    finish(ship, pilot)
    assert "slide_forward" in pilot.failure


def test_ships_with_no_shape_or_no_thrusters(world, station, finish):
    capsule = load_model("capsule")
    bare = tuple(dataclasses.replace(part, pieces=()) for part in capsule.parts)
    world.add(dataclasses.replace(capsule, parts=bare, ports=()), position=(-50, 5, 0))
    hulk, failing = start(world, station, (-70, -30, 0), dataclasses.replace(capsule, thrusters=()))
    finish(hulk, failing)
    assert "slide_forward" in failing.failure
    ship, pilot = start(world, station)
    finish(ship, pilot)
    assert_docked_cleanly(world, pilot)


def test_a_target_that_spins_too_fast_is_left_alone(world, station):
    station.angular_velocity = (0, 0, 0.1)
    _, pilot = start(world, station, velocity=(0.3, 0, 0))
    world.run(600)
    assert "turns too fast" in pilot.failure
    assert world.events == []


def test_a_port_in_use_and_a_target_that_leaves(world, station, finish):
    first, winner = start(world, station, (-30, 0, 0))
    _, loser = start(world, station, (-120, 0, 0))
    finish(first, winner)
    world.run(400)
    assert "in use" in loser.failure
    assert_docked_cleanly(world, winner)
    loser.resume()
    world.remove(station)
    world.step()
    assert "not in this world" in loser.failure


def test_a_lost_port_ends_the_flight(world, station, finish):
    _, pilot = start(world, station)
    world.run(30)
    station.lose_part("forward")
    world.run(400)
    assert "lost its port 'forward'" in pilot.failure
    assert world.events == []


def test_noisy_navigation_is_seeded():
    def offset(seed):
        with sim3d.World(seed=seed) as world:
            _, pilot = start(world, world.add("station"), (-35, 1, 0), navigation=NOISY)
            world.run(300, until=lambda: world.events)
            assert pilot.failure is None
            return world.events[0].lateral_offset

    assert offset(1) == offset(1) != offset(2)


def test_delay_alone_costs_nothing_on_a_coasting_target(world, station, finish):
    station.place(velocity=(0.2, 0.1, 0), angular_velocity=(0, 0.004, 0.006))
    ship, pilot = start(world, station, navigation=Navigation(delay=3))
    finish(ship, pilot)
    assert_docked_cleanly(world, pilot)
    assert world.events[0].lateral_offset < 0.01


def test_a_stack_flies_as_one_docks_again_and_comes_apart(world, station, finish):
    tug = world.add("capsule", name="tug", position=(-100, 0, 0))
    cargo = world.add("capsule", name="cargo", position=(-85, 2, 0), orientation=(0, 0, 0, 1))
    finish(tug, Dock(tug.ports["aft"], cargo.ports["aft"]))
    before = cargo.position
    heading = Rotation.from_quat(tug.orientation)
    finish(tug, Move((0, 5, 0)))
    assert cargo.position - before == pytest.approx(heading.apply((0, 5, 0)), abs=0.02)
    finish(tug, Turn((0, 0, 0, 1)))
    finish(tug, pilot := Dock(tug.ports["nose"], station.ports["forward"]))
    assert_docked_cleanly(world, pilot)

    finish(cargo, leaving := Undock(cargo.ports["aft"], distance=8))
    world.run(100)
    assert (leaving.failure, cargo.docked_ships, tug.docked_ships) == (None, [], [station])
    assert math.dist(cargo.ports["aft"].position, tug.ports["aft"].position) == pytest.approx(8, abs=0.02)
    assert kinds(world)[-2:] == ["docked", "undocked"]


def test_docking_again_straight_after_release(world, station, finish):
    ship, pilot = start(world, station, (-28, 0, 0))
    finish(ship, pilot)
    pilot.port.undock()
    pilot.resume()
    finish(ship, pilot)
    assert_docked_cleanly(world, pilot)
    assert kinds(world).count("docked") == 2


def test_undocking_a_free_port_fails(world, finish):
    ship = world.add("capsule")
    finish(ship, pilot := Undock(ship.ports["nose"]))
    assert "not docked" in pilot.failure


def test_bad_arguments_are_named(world, station):
    ship = world.add("capsule", position=(-80, 0, 0))
    nose, forward = ship.ports["nose"], station.ports["forward"]
    for make, words in [
        (lambda: Dock("nose", forward), "port must be a port"),
        (lambda: Dock(nose, station), "target_port must be a port"),
        (lambda: Dock(nose, ship.ports["aft"]), "same ship"),
        (lambda: Dock(nose, station.ports["ring"]), "docks with a drogue"),
        (lambda: Dock(nose, forward, stop_at=-1), "stop_at must be at least 0"),
        (lambda: Dock(nose, forward, stop_at=np.nan), "stop_at must be a number"),
        (lambda: Dock(nose, forward, stop_at="match"), "match_speed"),
        (lambda: Dock(nose, forward, navigation=1), "must be a Navigation"),
        (lambda: Navigation(delay=-1), "delay"),
        (lambda: Navigation(noise=1), "position_noise"),
        (lambda: Dock(nose, forward).update(station, 0.1), "is on 'capsule'"),
        (lambda: Undock(nose, distance=0), "distance must be above 0"),
    ]:
        with pytest.raises(InputError, match=words):
            make()


@pytest.mark.parametrize(
    ("position", "spin_deg", "new_spin_deg"),
    [((-71, 66, 22), (0.3, -0.1, -0.4), (0, 0, 0)), ((47, 5, 88), (-0.4, -0.1, -0.3), (0.4, 0, -0.2))],
)
def test_it_plans_again_if_the_target_turns_otherwise_than_forecast(
    world, station, position, spin_deg, new_spin_deg
):
    """The run that was planned for the first spin would hit the station."""
    station.angular_velocity = np.radians(spin_deg)
    _, pilot = start(world, station, position)
    world.run(30)
    assert pilot.stage == "meet the port"
    station.angular_velocity = np.radians(new_spin_deg)
    world.run(3000, until=lambda: pilot.done)
    assert kinds(world) == ["contact", "capture", "docked"]
