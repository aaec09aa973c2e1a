"""Each command has its effect on the ship."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

from sim3d import ShipBuilder, vary
from sim3d.errors import InputError
from sim3d.scenario.run import Run
from tests.scenario.tables import CAPSULE, PORTS, STATION, do, flown, scenario

QUARTER_TO_PORT = [0, 0, math.sqrt(0.5), math.sqrt(0.5)]


def alone(model, *commands, start=None, **settings):
    run = flown(*commands, ships=[{"name": "capsule", "model": model, **(start or {})}], **settings)
    assert run.verdict.ok, run.verdict
    return run.world.ships["capsule"]


@pytest.mark.parametrize(
    ("command", "attribute", "expected"),
    [
        (do("turn", yaw_deg=90), "orientation", QUARTER_TO_PORT),
        (do("turn", orientation=[0, 0, 1, 1]), "orientation", QUARTER_TO_PORT),
        (do("hold_attitude", orientation=[0, 0, 1, 1]), "orientation", QUARTER_TO_PORT),
        (do("place", attitude_deg=[0, 0, 90]), "orientation", QUARTER_TO_PORT),
        (do("move", offset=[0, 0, 3], speed=0.3), "position", [-60, 0, 3]),
        (do("approach", target=[-90, 0, 0], standoff=10), "position", [-80, 0, 0]),
        (do("hold", position=[-62, 1, 0]), "position", [-62, 1, 0]),
        (do("hold", position=[-58, 0, 0], relative_to="station"), "velocity", [0, 0.1, 0]),
        (do("match_speed", target="station"), "velocity", [0, 0.1, 0]),
        (do("thrust", force=[0, 0, 600], seconds=4.95), "velocity", [0, 0, 600 * 4.95 / 15000]),
    ],
)
def test_a_pilot_command_reaches_its_goal(command, attribute, expected):
    run = flown(command, ships=(STATION | {"velocity": [0, 0.1, 0]}, CAPSULE | {"position": [-60, 0, 0]}))
    assert run.verdict.ok
    assert getattr(run.world.ships["capsule"], attribute) == approx(expected, abs=0.011)


def test_a_ship_stops_its_spin_and_comes_to_rest():
    start = {"angular_velocity_deg": [3, 0, -2], "velocity": [1, 0, 0]}
    ship = alone("capsule", do("stop_spin"), do("match_speed"), start=start)
    assert [*ship.angular_velocity, *ship.velocity] == approx([0] * 6, abs=3e-3)


def test_docking_stops_at_a_stage_resumes_and_is_undone():
    stages = do("dock", **PORTS, stop_at=5), do("dock", **PORTS), do("undock", port="nose", distance=2)
    run = flown(*stages, do("dock", **PORTS), do("release", port="nose", speed=0.2), do("wait", seconds=20))
    station, capsule = run.world.ships.values()
    assert run.verdict.ok and run.world.events[0].time > run.jobs[0].end
    assert [event.kind for event in run.world.events] == ["contact", "capture", "docked", "undocked"] * 2
    assert math.dist(station.velocity, capsule.velocity) == approx(0.2, rel=0.2)


def test_a_pod_gives_its_thrust_by_its_health_its_auxiliaries_and_the_power():
    def impulse(*commands):
        return alone("cruiser", *commands, do("fire", pod="bow", exhaust="down", seconds=1)).thrusters.impulse

    full, dead = impulse(), do("damage", pod="bow", amount=0.5)
    backup = do("auxiliary", mode="backup")
    assert impulse(do("set_health", pod="bow", health=0.75)) == approx(full / 2)
    assert impulse(do("upgrade", resilience=2), dead) == approx(full / 2)
    assert impulse(dead) == 0 and impulse(dead, do("repair")) == approx(full)
    assert impulse(dead, backup) == approx(full / 20)
    assert impulse(dead, backup, do("damage", pod="bow", amount=0.25, auxiliary=True)) == approx(full / 40)
    assert impulse(do("power", limit=full)) == approx(full / 2)
    assert impulse(do("power", limit=full), do("upgrade", efficiency=1)) == approx(full)
    assert impulse(do("power", limit=0), do("power")) == approx(full)


def test_a_stuck_thruster_fires_until_it_is_cleared_and_coast_ends_a_request():
    stuck = do("fault", thruster=3, kind="stuck_on"), do("fault", at=1, thruster=3, kind="none")
    ship = alone("capsule", *stuck, do("fire", thruster=3, seconds=99), do("coast", at=1.5), duration=3)
    assert ship.thrusters.impulse == approx(1.5 * ship.thrusters[3].max_thrust)


def test_thrusters_are_chosen_by_name_pattern_or_index_and_each_only_once():
    chosen = ["front_port_top_?", "front_port_top_x", 23]
    ship = alone("capsule", do("damage", thruster=chosen, amount=0.1))
    assert [thruster.health for thruster in ship.thrusters] == approx([0.9] * 3 + [1] * 20 + [0.9])


def test_one_unknown_thruster_leaves_the_others_untouched():
    with Run(scenario()) as run, pytest.raises(InputError, match="no 24"):
        run.give(do("detach", thruster=[0, 24]))
    assert len(run.world.ships["capsule"].thrusters) == 24


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (do("fire", thruster="nothing", seconds=1), "Unknown thruster"),
        (do("fire", pod="nothing", exhaust="up", seconds=1), "Unknown pod"),
        (do("fault", thruster=24, kind="none"), "no 24"),
        (do("repair", auxiliary=True), "has an auxiliary"),
        (do("auxiliary", mode="on"), "has an auxiliary"),
        (do("on_times", on_times=[1]), "24"),
        (do("refuel", tank="nothing"), "Unknown tank"),
    ],
)
def test_a_late_command_is_refused_before_the_flight(command, message):
    with pytest.raises(InputError, match=message):
        Run(scenario(command | {"at": 5}))


def test_trying_late_commands_leaves_no_mark():
    late = do("fire", thruster="*", seconds=1), do("on_times", on_times=[1] * 24), do("power", limit=1)
    late += do("damage", thruster="*", amount=0.1), do("fault", thruster=0, kind="stuck_on")
    with Run(scenario(*(command | {"at": 5} for command in late))) as run:
        run.world.run(4)
    array = run.world.ships["capsule"].thrusters
    assert {(t.health, t.fault, t.fire_count) for t in array} == {(1, None, 0)}
    assert (array.impulse, array.power_limit) == (0, math.inf)


def test_on_times_go_through_the_arrays_checks():
    with Run(scenario()) as run:
        job = run.give(do("on_times", on_times=[0.5, 1e-4] + [0] * 22))
    assert job.result == {"accepted": [True] + [False] * 23}


def test_mass_comes_and_goes():
    booster = {
        "name": "booster",
        "position": [0, 0, 0],
        "direction": [0, 0, 2],
        "max_thrust": 800,
        "mass": 50,
    }
    loaded = do("add_cargo", name="water", mass=950), do("attach", **booster)
    ship = alone("capsule", *loaded, do("fire", thruster="booster", seconds=0.1))
    assert ship.mass == approx(16000) and ship.velocity == approx([0, 0, 80 / 16000], abs=1e-7)
    unloaded = do("drop_cargo", name="water"), do("detach", thruster="booster")
    ship = alone("capsule", *loaded, *unloaded, do("lose_part", name="port_wing"))
    wing = next(part for part in ship.model.parts if part.name == "port_wing")
    assert ship.mass == approx(15000 - wing.mass_properties.mass) and len(ship.thrusters) == 24


def test_a_tank_is_drained_and_refilled():
    tanker = ShipBuilder("tanker").box((1, 1, 1), mass=100).tank("fuel", (0, 0, 0), 50).build()
    drain = do("refuel", tank="fuel", propellant=10)
    assert alone(tanker, drain).mass == approx(110)
    assert alone(tanker, drain, do("refuel", tank="fuel")).mass == approx(150)


def test_a_ship_starts_as_its_entry_says():
    changes = {"mass": 9000, "center_of_mass": [0.1, 0, 0], "thrusters": {"*": {"max_thrust": 7}}}
    start = {"attitude_deg": [10, 20, 30], "angular_velocity_deg": [0, 0, 180], **changes}
    with Run(scenario(ships=[CAPSULE | start])) as run:
        ship = run.world.ships["capsule"]
    assert ship.orientation == approx(Rotation.from_euler("xyz", [10, 20, 30], degrees=True).as_quat())
    assert ship.angular_velocity == approx([0, 0, np.pi])
    assert ship.inertia == approx(vary("capsule", **changes).mass_properties.inertia)
    assert (ship.mass, ship.thrusters[5].max_thrust) == approx((9000, 7))
