"""When commands start and end, and what verdict a run gets."""

import copy
import json
import math
import pickle

import numpy as np
import pytest
from pytest import approx

from sim3d.errors import InputError
from sim3d.scenario.loading import load_scenario
from sim3d.scenario.report import report
from sim3d.scenario.run import Run
from sim3d.scenario.stock_files import stock_scenarios
from tests.scenario.tables import CAPSULE, PORTS, STATION, do, flown, scenario


def spans(run):
    return [(job.status, approx(job.start), approx(job.end)) for job in run.jobs]


@pytest.mark.parametrize("name", stock_scenarios())
def test_every_stock_scenario_succeeds(name):
    with Run(name) as run:
        assert run.fly().ok, run.verdict
    outcome = json.loads(json.dumps(report(run), allow_nan=False))
    assert {job["status"] for job in outcome["commands"]} == {"done"}
    if name == "abort":
        assert outcome["events"] == [] and outcome["ships"]["ferry"]["pilot"]["stage"] == "aborted"
    elif any(command.do in ("dock", "contact_test") for command in run.scenario.commands):
        kinds = ["fault_detected"] * (name == "sensors") + ["contact", "capture", "docked"]
        assert [event["kind"] for event in outcome["events"]] == kinds
        assert outcome["dockings"][0]["exceeded"] == [] and outcome["dockings"][0]["peak_force"] > 0


def test_the_stock_scenarios_show_what_they_say():
    with Run("maneuvers") as maneuvers, Run("damaged-roll") as roll, Run("planet") as planet:
        for run in (maneuvers, roll, planet):
            run.fly()
    assert len({command.name for command in maneuvers.scenario.commands}) == 12
    assert np.abs(maneuvers.world.ships["cruiser"].angular_velocity).max() < 1e-9
    balanced, unbalanced = roll.world.ships.values()
    assert math.hypot(*balanced.velocity) < 1e-6 and math.hypot(*unbalanced.velocity) > 0.1
    dreadnought, courier = planet.world.ships.values()
    assert courier.position == approx([42000, 0, 0], abs=1)
    assert math.dist(courier.position, dreadnought.position) < 600


def test_a_command_follows_its_own_ships_previous_one_unless_it_has_a_time():
    run = flown(
        do("maneuver", name="slide_up", seconds=1),
        do("wait", "station", seconds=0.25),
        do("power", limit=1e6),
        do("fire", thruster=0, seconds=0.5),
        do("power", "station"),
        do("wait", at=0.5, seconds=2),
        do("repair"),
    )
    starts_and_ends = [(0, 1), (0, 0.3), (1, 1), (1, 1.5), (0.3, 0.3), (0.5, 2.5), (2.5, 2.5)]
    assert spans(run) == [("done", *span) for span in starts_and_ends]
    assert run.verdict.ok and run.world.time == approx(2.5)


def test_a_replaced_pilot_cancels_what_was_to_follow_it_and_the_verdict_says_so():
    run = flown(do("move", offset=[-50, 0, 0]), do("turn", yaw_deg=90), do("coast", at=2))
    assert spans(run) == [("replaced", 0, 2), ("canceled", None, 2), ("done", 2, 2)]
    assert "the move of capsule was replaced at 2 s" in run.verdict.reason


@pytest.mark.parametrize(
    ("command", "settings", "end"),
    [
        (do("fire", thruster=0, seconds=1), {}, 1),
        (do("fire", thruster=0, seconds=1), {"duration": 3}, 3),
        (do("fire", thruster=0, seconds=1), {"duration": 3, "stop_when_done": True}, 1),
        (do("maneuver", name="roll_port"), {"duration": 3}, 3),
        (do("stop_spin"), {"duration": 3}, 0.1),
        (do("stop_spin"), {"duration": 3, "stop_when_done": False}, 3),
    ],
)
def test_a_duration_is_a_limit_for_a_goal_and_otherwise_the_length_of_the_flight(command, settings, end):
    run = flown(command, **settings)
    assert run.verdict.ok and run.world.time == approx(end)


RAMMING = {"ships": (STATION, {"model": "capsule", "position": [0, 0, 12], "velocity": [0, 0, -2]})}
HASTY = {"ships": (STATION, CAPSULE | {"velocity": [0.3, 0, 0]}), "duration": 45}
STRONG = dict.fromkeys(("tension", "compression", "shear", "bending", "torsion"), 1e6)
BRITTLE = STATION | {"ports": {"forward": {"break_force": 10}}}


@pytest.mark.parametrize(
    ("commands", "settings", "cause", "words"),
    [
        ([], RAMMING, "collision", "hull against hull"),
        ([], RAMMING | {"allow": ["collision"], "duration": 9}, "done", "flew for 9 s"),
        ([], HASTY, "limits", "closing_speed = 0.3"),
        ([], HASTY | {"limits": {"closing_speed": 0.4}}, "loads", "compression"),
        ([], HASTY | {"limits": {"closing_speed": 0.4}, "load_limits": STRONG}, "done", "flew"),
        ([], HASTY | {"allow": ["limits", "loads"]}, "done", "flew"),
        ([do("dock", **PORTS)], {"duration": 5}, "timeout", "had not finished its dock"),
        ([do("wait", seconds=9), do("coast")], {"duration": 5}, "timeout", "had not begun its coast"),
        ([do("fault", thruster="*_x", kind="stuck_off"), do("dock", **PORTS)], {}, "pilot", "slide_"),
        ([do("release", port="nose", at=1)], {}, "error", "capsule.nose is not docked"),
        ([do("contact_test", **PORTS, lateral_offset=50)], {}, "pilot", "missed"),
        ([do("contact_test", **PORTS, closing_speed=0.12)], {}, "done", "every command was done"),
        ([do("contact_test", **PORTS)], {"ships": (BRITTLE, CAPSULE)}, "latch_broke", "broke"),
    ],
)
def test_the_verdict_gives_the_cause_and_the_reason(commands, settings, cause, words):
    verdict = flown(*commands, **settings).verdict
    assert verdict.cause == cause and verdict.ok == (cause == "done") and words in verdict.reason


def test_a_contact_test_meets_at_the_conditions_asked_for_and_feels_the_overrides():
    asked = {"closing_speed": 0.09, "lateral_offset": 0.07, "roll_deg": -3}

    def docking(drogue, **settings):
        ships = STATION | {"ports": {"forward": drogue}}, {"model": "capsule", "ports": {"nose": drogue}}
        test = {"ship": "capsule", **PORTS, **asked}
        return report(flown(ships=ships, contact_test=test, **settings))["dockings"][0]

    soft, stiff = docking({"stiffness": 1e5}), docking({"stiffness": 1e6}, limits={"roll_deg": 2})
    assert {key: soft["conditions"][key] for key in asked} == approx(asked, abs=1e-3)
    assert stiff["peak_penetration"] < 0.7 * soft["peak_penetration"]
    assert (soft["exceeded"], stiff["exceeded"]) == ([], ["roll_deg"])
    assert docking({"stiffness": 1e5}, contact_step=0.001)["peak_force"] != soft["peak_force"]


def test_the_same_seed_gives_the_same_run_however_it_is_stepped():
    noisy = load_scenario(scenario(do("dock", **PORTS, navigation={"position_noise": 0.02}), duration=40))
    with Run(noisy, 1) as first, Run(pickle.loads(pickle.dumps(noisy)), 1) as again, Run(noisy, 2) as other:
        first.fly(), other.fly()
        again.world.run(100, until=lambda: again.finished)
    assert report(first) == report(again) and report(first)["ships"] != report(other)["ships"]


def test_a_command_given_in_flight_takes_over_and_a_refused_one_changes_nothing():
    with Run(scenario(do("dock", **PORTS), do("undock", port="nose"))) as run:
        run.world.run(1)
        pilot = run.world.ships["capsule"].pilot
        for refused in (do("dock", port="aft", target="station.forward"), do("coast", at=5), [], {"do": []}):
            with pytest.raises(InputError):
                run.give(refused)
        assert run.world.ships["capsule"].pilot is pilot
        job = run.give(do("maneuver", name="yaw_port", seconds=1))
        assert [job.status for job in (*run.jobs, job)] == ["replaced", "canceled", "running"]
        run.world.run(2)
        assert (job.status, job.end) == ("done", approx(2))


def test_a_world_of_ones_own_takes_commands(world):
    ship, run = world.add("capsule"), Run.of(world)
    job = run.give(do("move", offset=[1, 0, 0]))
    assert world.run(200, until=lambda: job.status == "done") and not run.finished
    assert ship.position == approx([1, 0, 0], abs=0.01)


def test_a_restored_copied_or_pickled_run_ends_the_same():
    commands = [
        do("move", offset=[1, 0, 0]),
        do("turn", yaw_deg=10),
        do("damage", at=4, thruster=0, amount=0.2),
    ]
    with Run(scenario(*commands, *[do("wait", seconds=0)] * 2000)) as run:
        heard, job = [], run.jobs[0]
        run.schedule.listeners.append(heard.append)
        run.world.run(2)
        saved, copies = run.world.save_state(), [copy.deepcopy(run), pickle.loads(pickle.dumps(run))]
        assert run.fly().ok
        first, count = report(run), len(heard)
        run.world.restore_state(saved)
        assert (run.verdict, job.status) == (None, "running")
        for again in run, *copies:
            again.fly()
            assert report(again) == first
            again.close()
        assert len(heard) == 2 * count


@pytest.mark.parametrize(("keys", "seconds"), [({}, 0.1), ({"seconds": 2.05}, 2.05)])
def test_an_applied_load_gives_its_impulse_before_the_run_ends(keys, seconds):
    with Run(scenario(do("apply", force=[0, 30, 0], point=[2, 0, 0], frame="world", **keys))) as run:
        ship = run.world.ships["capsule"]
        assert run.fly().ok and ship.mass * ship.velocity == pytest.approx([0, 30 * seconds, 0])
        assert (ship.inertia @ ship.angular_velocity)[2] == pytest.approx(60 * seconds, rel=1e-4)
        with pytest.raises(InputError, match="as point"):
            run.give(do("apply", at=[1, 0, 0]))
