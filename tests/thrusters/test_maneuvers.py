import numpy as np
import pytest
from pytest import approx

import sim3d
from sim3d.controllers import Maneuver
from sim3d.model.variation import vary
from tests.thrusters.ships import askew, firing, model, thruster

PODS = ("bow", "port_front", "starboard_front", "port_rear", "starboard_rear", "stern")
X, Y, Z = np.eye(3)
O = np.zeros(3)  # noqa: E741
WORDS = {"forward": X, "aft": -X, "port": Y, "starboard": -Y, "up": Z, "down": -Z}
# Each pod's exhaust, then the slide and the turn.
ROWS = {
    ("roll_port", "roll_starboard"): ([O, Z, -Z, Z, -Z, O], O, -X),
    ("pitch_up", "pitch_down"): ([-Z, -Z, -Z, Z, Z, Z], O, -Y),
    ("yaw_port", "yaw_starboard"): ([-Y, -Y, -Y, Y, Y, Y], O, Z),
    ("slide_forward", "slide_backward"): ([-X] * 6, X, O),
    ("slide_port", "slide_starboard"): ([-Y] * 6, Y, O),
    ("slide_up", "slide_down"): ([-Z] * 6, Z, O),
}
TABLE = {
    name: (sign * np.array(exhausts), sign * np.r_[slide, turn])
    for pair, (exhausts, slide, turn) in ROWS.items()
    for name, sign in zip(pair, (1, -1), strict=True)
}


def row_of(ship, name):
    return {
        nozzle.name
        for pod, exhaust in zip(PODS, TABLE[name][0], strict=True)
        for nozzle in ship.pods[pod]
        if nozzle.direction @ exhaust < -0.99
    }


def fly(world, ship, pilot, length=50):
    """The velocity, and that of a point `length` out, which the pilot gives the ship from rest."""
    ship.place((0, 0, 0), (0, 0, 0, 1), (0, 0, 0), (0, 0, 0))
    ship.pilot = pilot
    assert world.run(10, until=lambda: pilot.done) and pilot.failure is None
    return np.r_[ship.velocity, ship.angular_velocity * length]


def stray(motion, name):
    way = TABLE[name][1]
    assert motion @ way > 0
    return np.linalg.norm(motion - way * (motion @ way)) / (motion @ way)


@pytest.mark.parametrize("name", TABLE)
@pytest.mark.parametrize("stock", ["cruiser", "dreadnought"])
def test_a_standard_ship_fires_its_row_and_makes_that_motion(world, stock, name):
    ship = world.add(stock)
    full = fly(world, ship, Maneuver(name, 1))
    assert firing(ship) == row_of(ship, name) and stray(full, name) < 1e-9
    assert fly(world, ship, Maneuver(name, 1, level=0.25)) == approx(full / 4, abs=1e-9)
    assert firing(ship) == row_of(ship, name)


@pytest.mark.parametrize("health", [0.75, 0])
@pytest.mark.parametrize("pod", PODS)
def test_balanced_maneuvers_stay_pure_with_a_damaged_pod(world, pod, health):
    ship = world.add("cruiser")
    ship.pods[pod].health = health
    for name in TABLE:
        assert stray(fly(world, ship, Maneuver(name, 3)), name) < 1e-9
        assert firing(ship) <= row_of(ship, name)


def test_the_partner_of_a_weak_pod_holds_back(world):
    ship = world.add("cruiser")
    whole = fly(world, ship, Maneuver("roll_port", 1))
    ship.pods["port_rear"].health = 0.75
    assert fly(world, ship, Maneuver("roll_port", 1)) == approx(0.75 * whole, abs=1e-9)
    thrusts = [sum(nozzle.thrust for nozzle in ship.pods[pod]) for pod in PODS]
    assert thrusts == approx(163.5e3 * np.array([0, 1, 1, 0.5, 0.5, 0]))


@pytest.mark.parametrize("stock", ["cruiser", "corsair"])
def test_an_unbalanced_maneuver_fires_as_if_undamaged_and_drifts(world, stock):
    ship = world.add(stock)
    assert stray(fly(world, ship, Maneuver("roll_port", 1, balanced=False)), "roll_port") < 1e-9
    before = ship.thrusters.thrusts
    ship.thrusters[int(before.argmax())].health = 0.75
    assert stray(fly(world, ship, Maneuver("roll_port", 1, balanced=False)), "roll_port") > 1e-3
    before[before.argmax()] /= 2
    assert ship.thrusters.thrusts == approx(before)


def test_other_thrusters_step_in_when_the_row_cannot_do_it(world):
    ship = world.add("cruiser")
    for pod in PODS[:3]:
        for nozzle in ship.pods[pod].nozzles("starboard"):
            nozzle.health = 0
    assert stray(fly(world, ship, Maneuver("yaw_port", 1)), "yaw_port") < 1e-9
    assert firing(ship) - row_of(ship, "yaw_port")


@pytest.mark.parametrize("stock", ["capsule", "corsair", "courier", "freeflyer"])
def test_other_ships_use_whichever_thrusters_can(world, stock):
    ship = world.add(stock)
    for name in TABLE:
        assert stray(fly(world, ship, Maneuver(name, 0.5), length=1), name) < 1e-9


def test_a_turn_about_an_axis_that_is_not_principal_does_not_wander(world):
    inertia = [[4.5e7, 1e7, -2e7], [1e7, 3e8, 0], [-2e7, 0, 3.2e8]]
    ship = world.add(vary("cruiser", inertia=inertia, center_of_mass=(2, 0.5, 0.3)))
    assert stray(fly(world, ship, Maneuver("roll_port", 8, level=0.5)), "roll_port") < 1e-4


@pytest.mark.parametrize("mishap", ["damage", "power", "auxiliaries", "stuck_on", "cargo", "detach"])
def test_a_maneuver_stays_pure_through_a_mishap(world, mishap):
    ship = world.add("cruiser")
    ship.pilot = Maneuver("slide_up", level=0.8)
    world.run(1)
    nozzle = ship.pods["port_front"].nozzles("down")[0]
    if mishap == "damage":
        ship.pods["bow"].damage(0.4)
    elif mishap == "power":
        ship.power_limit = 4e5
    elif mishap == "auxiliaries":
        ship.power_limit = 0
        for pod in ship.pods.values():
            for each in pod:
                each.auxiliary.mode = "backup"
    elif mishap == "stuck_on":
        ship.pods["stern"].nozzles("port")[0].fault = "stuck_on"
    elif mishap == "cargo":
        ship.add_cargo("crate", 1e5, (20, 5, 1))
    else:
        ship.thrusters.detach(nozzle.name)
    before = ship.velocity
    world.run(2)
    assert stray(np.r_[ship.velocity - before, ship.angular_velocity * 50], "slide_up") < 1e-9


def test_a_maneuver_lasts_exactly_its_seconds_or_until_replaced(world):
    ship = world.add("cruiser")
    acceleration = 6 * 163.5e3 / ship.mass
    fly(world, ship, Maneuver("slide_up", 0.37))
    world.run(1)
    assert ship.velocity[2] == approx(0.37 * acceleration)
    ship.pilot = Maneuver("slide_up")
    assert not world.run(5, until=lambda: ship.pilot.done)
    ship.pilot = None
    world.run(1)
    assert ship.velocity[2] == approx(5.37 * acceleration)


def test_a_motion_out_of_reach_fails_with_the_reason(world):
    ship = world.add(model(thruster(position=(0, 1, 0))))
    ship.pilot = Maneuver("slide_forward", 1)
    world.step()
    assert ship.pilot.done and "cannot give slide_forward" in ship.pilot.failure and not firing(ship)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("roll_left",), "Choices: .*roll_port"),
        (("yaw_port", -1), "seconds"),
        (("yaw_port", 1, 1.5), "level"),
        (("yaw_port", 1, 1, "no"), "balanced"),
    ],
)
def test_a_bad_maneuver_is_refused(arguments, cause):
    with pytest.raises(sim3d.Sim3dError, match=cause):
        Maneuver(*arguments)


@pytest.mark.parametrize("exhaust", [*WORDS, (1, 2, -0.5), (0, -1, 1)])
@pytest.mark.parametrize("health", [1, 0.8])
def test_a_pod_exhausts_along_a_word_or_any_vector(world, exhaust, health):
    ship = world.add("cruiser")
    pod = ship.pods["port_front"]
    pod.nozzles("port")[0].health = health
    pod.fire(exhaust, 0.1)
    world.step()
    force = ship.thrusters.thrusts @ ship.thrusters.configuration.directions
    way = np.array(WORDS.get(exhaust, exhaust))
    assert force / np.linalg.norm(force) == approx(-way / np.linalg.norm(way))
    assert max(nozzle.thrust / nozzle.available_thrust for nozzle in pod) == approx(1)
    assert firing(ship) <= {nozzle.name for nozzle in pod}


def test_a_pod_refuses_a_way_that_it_was_not_built_for(world):
    pod = world.add(model(thruster(pod="tail"))).pods["tail"]
    with pytest.raises(sim3d.Sim3dError, match=r"cannot exhaust 'up'. Its nozzles exhaust: aft"):
        pod.fire("up", 1)
    with pytest.raises(sim3d.Sim3dError, match="Unknown exhaust 'left'"):
        pod.fire("left", 1)


@pytest.mark.parametrize("noise", [4e-6, 1e-4, 1e-3])
@pytest.mark.parametrize("name", ["slide_forward", "yaw_port"])
def test_nozzles_a_hair_out_of_square_are_not_fired_for_that_hair(world, name, noise):
    true, rounded = world.add("capsule"), world.add(askew("capsule", noise), position=(0, 100, 0))
    true.pilot, rounded.pilot = Maneuver(name), Maneuver(name)
    world.run(5)
    assert rounded.thrusters.impulse == approx(true.thrusters.impulse, rel=0.02)
    motions = [np.r_[ship.velocity, ship.angular_velocity] for ship in (true, rounded)]
    assert motions[1] == approx(motions[0], abs=0.01 * motions[0].max())
