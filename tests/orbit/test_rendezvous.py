"""Transfers, the rules of an approach, their judge, and aborts."""

import copy
import math

import numpy as np
import pytest

import sim3d
from sim3d import Orbit
from sim3d.controllers import Dock, Hold, HoldAttitude, Navigation, Rules, Transfer
from sim3d.render.capture import snapshot_of
from sim3d.render.drift import drift_path
from sim3d.scenario.report import report

ORBIT, DAY = Orbit(400e3, 51.6), 86_400
RULES = Rules(200, 10, [(10, 0.12), (200, 0.5)], [(250, 60)], DAY)


def meeting(position, orbit=ORBIT, dt=1.0, **motion):
    world = sim3d.World(dt, orbit=orbit)
    station, ferry = world.add("station"), world.add("ferry", position=position, **motion)
    station.pilot = HoldAttitude() if orbit else None
    return world, ferry, station


def docking(ferry, station, rules, **more):
    ferry.pilot = Dock(ferry.ports["nose"], station.ports["forward"], rules=rules, **more)
    return ferry.pilot


def finish(world, pilot):
    assert world.run(30_000, until=lambda: pilot.done)


def broken(world):
    return [event.rule for event in world.events if event.kind == "violation"]


def least_distance_adrift(world, ferry, station, seconds):
    ferry.pilot, least = None, [math.inf]
    ferry.thrusters.stop()
    world.observers.append(
        lambda: least.append(min(least.pop(), math.dist(ferry.position, station.position)))
    )
    world.run(seconds)
    return least[0]


@pytest.mark.parametrize(("seconds", "least"), [(620, 1.462), (1800, 0.425), (2830, 0.170)])
def test_a_transfer_spends_little_more_than_the_published_least(seconds, least):
    with sim3d.World(orbit=Orbit(500e3)) as world:
        ship = world.add(sim3d.vary("capsule", thrusters={"*": {"max_thrust": 75}}), position=(-400, 0, 0))
        ship.pilot = Transfer((-100, 0, 0), seconds)
        world.run(seconds + 0.1)
    assert ship.pilot.done and ship.pilot.failure is None
    assert ship.position == pytest.approx((-100, 0, 0), abs=0.1)
    assert ship.thrusters.impulse / ship.mass == pytest.approx(least, rel=0.1)


@pytest.mark.parametrize("orbit", [None, Orbit(400e3, 30, 0.3)])
def test_a_transfer_goes_round_the_sphere_and_corrects_a_shove(orbit):
    world, ferry, station = meeting((600, 0, 0), orbit, dt=0.5)
    ferry.pilot = Transfer((-300, 0, 0), 1500, station, Rules(keep_out=200))
    ferry.apply((0, 300, 0), seconds=5)
    finish(world, ferry.pilot)
    assert (world.time, ferry.pilot.failure, broken(world)) == (pytest.approx(1500, abs=2), None, [])
    assert ferry.position - station.position == pytest.approx((-300, 0, 0), abs=0.25)
    assert 200 < ferry.judge.figures()["least_range"] < 300


def test_a_transfer_that_cannot_be_flown_fails_at_once():
    world, ferry, _ = meeting((-2000, 0, 0))
    ferry.pilot = Transfer((-300, 0, 0), 100)
    world.step()
    assert "too weak" in ferry.pilot.failure


def test_holding_above_the_origin_costs_3_n2_z():
    with sim3d.World(orbit=ORBIT) as world:
        ferry = world.add("ferry", position=(0, 0, 100))
        ferry.pilot = Hold()
        world.run(2000)
    assert ferry.position == pytest.approx((0, 0, 100), abs=0.05)
    assert ferry.thrusters.impulse / ferry.mass / 2000 == pytest.approx(
        3 * ORBIT.mean_motion**2 * 100, rel=0.2
    )


@pytest.mark.parametrize(
    ("orbit", "start"), [(ORBIT, (-2000, 0, -100)), (ORBIT, (5000, -3500, 6000)), (None, (2000, 0, 0))]
)
def test_dock_keeps_the_rules_from_far_out(orbit, start):
    world, ferry, station = meeting(start, orbit)
    pilot, nose, forward = docking(ferry, station, RULES), ferry.ports["nose"], station.ports["forward"]
    waited = 0
    while not pilot.done:
        world.step()
        if math.dist(ferry.position, station.position) < 200 and nose.stage == "free":
            now = nose.conditions(forward)
            assert now.lateral_offset < max(0.1, now.distance * math.tan(math.radians(10)))
            assert now.closing_speed < np.interp(now.distance, (10, 200), (0.12, 0.5))
        waited += pilot.stage == "holding"
    assert [event.kind for event in world.events] == ["contact", "capture", "docked"]
    assert 60 <= waited <= 70
    figures = ferry.judge.figures()
    assert figures["least_miss"] > 200
    assert figures["delta_v"] == pytest.approx(290 * 9.80665 * math.log(15_000 / ferry.mass), rel=1e-3)


def test_a_ship_on_the_far_side_stays_outside_the_sphere_on_its_way_to_a_hold():
    world, ferry, station = meeting((400, 0, -20), None)
    finish(world, pilot := docking(ferry, station, Rules(keep_out=200), stop_at=200))
    assert (pilot.stage, pilot.distance) == ("holding", pytest.approx(200, abs=0.1))
    assert ferry.judge.figures()["least_range"] > 200


def test_a_hold_waits_for_resume_and_a_copy_flies_on_alike():
    world, ferry, station = meeting((-150, 0, 0))
    finish(world, pilot := docking(ferry, station, Rules(keep_out=100, holds=[40])))
    world.run(300)
    assert (pilot.stage, pilot.distance) == ("holding", pytest.approx(40, abs=0.5))
    pilot.resume()
    twin = copy.deepcopy(world)
    finish(world, pilot), finish(twin, twin.ships["ferry"].pilot)
    assert (pilot.stage, broken(world)) == ("docked", [])
    assert twin.ships["ferry"].position.tolist() == ferry.position.tolist()
    with pytest.raises(sim3d.Sim3dError, match="too late"):
        pilot.abort()


@pytest.mark.parametrize(("orbit", "rules"), [(ORBIT, RULES), (ORBIT, None), (None, None)])
def test_after_an_abort_in_the_last_meters_the_ship_drifts_clear(orbit, rules):
    world, ferry, station = meeting((-60, 0, 0), orbit, dt=2.0)
    pilot = docking(ferry, station, rules)
    assert world.run(3000, until=lambda: pilot.distance < 2)
    pilot.abort()
    finish(world, pilot)
    assert (pilot.stage, pilot.failure) == ("aborted", None)
    assert least_distance_adrift(world, ferry, station, 12_000) > (200 if rules else 55)
    assert not world.events


def test_a_pilot_that_cannot_keep_a_rule_aborts_by_itself():
    world, ferry, station = meeting((-150, 0, 0))
    pilot = docking(ferry, station, Rules(keep_out=200))
    ferry.apply((0, 5000, 0), seconds=20)
    finish(world, pilot)
    assert (pilot.stage, broken(world)[0]) == ("aborted", "corridor")
    assert "could not be kept in the corridor" in pilot.failure


@pytest.mark.parametrize(
    ("rules", "start", "velocity", "rule", "time"),
    [
        (Rules(keep_out=200), (0, 300, 0), (0, -2, 0), "keep_out", 50),
        (Rules(keep_out=200), (-124, 0, 0), (0, 0.5, 0), "corridor", 200 * math.tan(math.radians(10))),
        (Rules(speed_limit=[(10, 0.1), (110, 1.1)]), (-124, 0, 0), (0.5, 0, 0), "speed_limit", 100),
        (Rules(keep_out=200, holds=[80]), (-124, 0, 0), (0.2, 0, 0), "holds", 120),
        (Rules(keep_out=200, passive_safety=1000), (0, 1300, 0), (0, -1, 0), "passive_safety", 120),
    ],
)
def test_any_flight_is_judged_on_its_true_motion(rules, start, velocity, rule, time):
    world, ferry, station = meeting(start, None, velocity=velocity)
    ferry.judge_by(rules, station.ports["forward"], ferry.ports["nose"])
    world.run(130)
    (event,) = world.events
    assert (event.kind, event.rule, event.time) == ("violation", rule, pytest.approx(time, abs=2))


def test_the_predicted_drift_is_the_true_one():
    world, ferry, station = meeting((-3000, 200, -150), dt=10.0)
    ferry.judge_by(Rules(keep_out=200), station)
    snapshot, miss = snapshot_of(world), ferry.judge.coasting().miss(ORBIT.period)
    path = drift_path(snapshot, snapshot.find("ferry"))
    assert least_distance_adrift(world, ferry, station, ORBIT.period) == pytest.approx(miss, abs=1)
    assert ferry.position - station.position == pytest.approx(path[-1], abs=2)


def test_a_scenario_reports_a_violation_and_the_figures():
    ships = [{"model": "station"}, {"model": "ferry", "position": [0, 300, 0], "velocity": [0, -2, 0]}]
    command = {"ship": "ferry", "do": "judge_by", "target": "station", "rules": {"keep_out": 200}}
    with sim3d.Run({"duration": 60, "ship": ships, "command": [command]}) as run:
        assert run.fly().cause == "violation"
        with pytest.raises(sim3d.Sim3dError, match="no dock to abort"):
            run.give({"ship": "ferry", "do": "abort"})
    assert report(run)["ships"]["ferry"]["approach"]["least_range"] == pytest.approx(180)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Rules(keep_out=-1), "keep_out"),
        (lambda: Rules(keepout=200), "keep_out"),
        (lambda: Rules(speed_limit=[0.1, 0.2]), "pairs of range and speed"),
        (lambda: Rules(holds=250), "list of"),
        (lambda: Rules(holds=[0.5]), "at least 2 m"),
        (lambda: Rules(passive_safety=True), "passive_safety"),
        (lambda: Transfer((0, 0, 0), 0), "seconds"),
        (lambda: Transfer((0, 0, 0), 10, rules={"keep_out": 1}), "must be a Rules"),
        (lambda: Transfer((0, 0, 0), 10, rules=Rules(holds=[10])), "no corridor"),
    ],
)
def test_bad_input_is_named(make, words):
    with pytest.raises(sim3d.Sim3dError, match=words):
        make()


def flown_by(kind, ferry, station):
    if kind == "dock":
        return docking(ferry, station, Rules(keep_out=200))
    ferry.pilot = Transfer((-400, 0, 0), 2000, station)
    return ferry.pilot


@pytest.mark.parametrize("kind", ["dock", "transfer"])
@pytest.mark.parametrize(("orbit", "arrives"), [(None, 0), (ORBIT, 0), (ORBIT, 300)])
def test_a_ship_that_is_parked_on_the_path_is_flown_round(kind, orbit, arrives):
    world, ferry, station = meeting((-2000, 0, 0), orbit)
    pilot, start = flown_by(kind, ferry, station), world.save_state()
    world.run(700)
    on_path = ferry.position
    world.restore_state(start)
    world.run(arrives)
    world.add("capsule", position=on_path).pilot = Hold()
    finish(world, pilot)
    assert pilot.failure is None
    assert not [event for event in world.events if event.mishap]


@pytest.mark.parametrize("kind", ["dock", "transfer"])
def test_a_ship_at_the_goal_is_named_and_not_touched(kind):
    world, ferry, station = meeting((-2000, 0, 0), None)
    world.add("capsule", position=(-324 if kind == "dock" else -400, 0, 0))
    finish(world, pilot := flown_by(kind, ferry, station))
    world.run(600)
    assert "'capsule' is in the way" in pilot.failure
    assert not world.events


@pytest.mark.parametrize("orbit", [None, ORBIT])
def test_a_transfer_that_has_arrived_steps_aside_and_returns(orbit):
    world, ferry, station = meeting((-420, 0, 0), orbit, dt=0.5)
    ferry.pilot = Transfer((-400, 0, 0), 200, station)
    finish(world, ferry.pilot)
    world.add("capsule", position=np.add(ferry.position, (0, 60, 0)), velocity=(0, -1, 0))
    assert world.run(60, until=lambda: ferry.pilot.stage == "giving way")
    world.run(300)
    assert (ferry.pilot.stage, ferry.pilot.failure, list(world.events)) == ("holding", None, [])
    assert ferry.position - station.position == pytest.approx((-400, 0, 0), abs=0.1)


def test_a_transfer_can_be_passively_safe():
    world, ferry, station = meeting((-2000, 0, 0))
    ferry.pilot = Transfer((-400, 0, 0), 3500, station, Rules(keep_out=200, passive_safety=DAY))
    finish(world, ferry.pilot)
    assert (ferry.pilot.failure, broken(world)) == (None, [])


def test_a_passively_safe_transfer_passes_the_target_on_a_helix():
    world, ferry, station = meeting((3000, 0, 0))
    ferry.pilot = Transfer((-500, 0, 0), 6000, station, Rules(keep_out=200, passive_safety=DAY))
    finish(world, ferry.pilot)
    assert (world.time, ferry.pilot.failure, broken(world)) == (pytest.approx(6000, abs=2), None, [])
    assert ferry.position - station.position == pytest.approx((-500, 0, 0), abs=0.25)


def test_a_point_from_which_drag_would_carry_the_ship_to_the_target_is_refused():
    world, ferry, station = meeting((-2000, 0, 0))
    ferry.pilot = Transfer((500, 0, 0), 7000, station, Rules(keep_out=200, passive_safety=DAY))
    world.step()
    assert "the point breaks passive_safety" in ferry.pilot.failure


def test_a_users_judge_stays_beside_the_pilots_own():
    world, ferry, station = meeting((-300, 0, 0))
    ferry.judge_by(Rules(speed_limit=[(300, 0.05)]), station.ports["forward"], ferry.ports["nose"])
    docking(ferry, station, Rules(keep_out=200))
    world.run(60)
    assert (broken(world), ferry.judge.figures()["violations"]) == (["speed_limit"], 1)


@pytest.mark.parametrize("start", [(150, 0, 0), (0, 0, 60)])
def test_an_abort_from_inside_the_sphere_goes_straight_out(start):
    world, ferry, station = meeting(start)
    finish(world, pilot := docking(ferry, station, RULES))
    assert (pilot.stage, set(broken(world))) == ("aborted", {"keep_out", "passive_safety"})
    assert ferry.judge.figures()["least_range"] == pytest.approx(math.hypot(*start), abs=0.5)


@pytest.mark.parametrize(("kind", "propellant"), [("dock", 17), ("transfer", 2)])
def test_too_little_propellant_is_refused_at_the_start(kind, propellant):
    world, ferry, station = meeting((-2000, 0, 0))
    ferry.tanks["tank"].propellant = propellant
    finish(world, pilot := flown_by(kind, ferry, station))
    assert "too little propellant" in pilot.failure
    assert world.time < 60


def test_a_leak_in_the_corridor_aborts_and_is_not_counted_as_used():
    world, ferry, station = meeting((-150, 0, 0))
    pilot = docking(ferry, station, Rules(keep_out=200))
    world.run(100)
    used, ferry.tanks["tank"].propellant = 1500 - ferry.tanks["tank"].propellant, 9
    finish(world, pilot)
    assert (pilot.stage, list(world.events)) == ("aborted", [])
    assert ferry.judge.figures()["propellant_used"] == pytest.approx(
        used + 9 - ferry.tanks["tank"].propellant
    )


def test_resume_may_cut_a_timed_hold_short():
    world, ferry, station = meeting((-80, 0, 0))
    pilot = docking(ferry, station, Rules(keep_out=200, holds=[(40, 600)]))
    assert world.run(1000, until=lambda: pilot.stage == "holding")
    world.run(5)
    pilot.resume()
    finish(world, pilot)
    assert (pilot.stage, broken(world)) == ("docked", [])


def test_dock_keeps_the_rules_on_sensors():
    world, ferry, station = meeting((-2000, 0, 0), dt=0.5, navigation=Navigation.typical())
    finish(world, docking(ferry, station, RULES))
    assert [event.kind for event in world.events] == ["contact", "capture", "docked"]
