import json
import math
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from pytest import approx

from sim3d.cli.inspection.plot import draw
from sim3d.cli.inspection.printing import print_report
from sim3d.cli.inspection.report import report_on
from sim3d.controllers import Maneuver
from sim3d.model.loading import load_model
from sim3d.model.spec import TankSpec
from tests.thrusters.ships import G0, INERTIA, MASS, model, thruster

SLED = model(
    thruster("left", (0, 1, 0), pod="tail", specific_impulse=200),
    thruster("right", (0, -1, 0), pod="tail"),
    thruster("brake", direction=(-1, 0, 0)),
    thruster("engine [bold]$", max_thrust=1e4, role="main", specific_impulse=300),
    tanks=(TankSpec(name="fuel", position=(0, 0, 0), propellant=1000),),
)


def sim3d_inspect(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "sim3d", "inspect", *arguments], capture_output=True, text=True
    )


def test_the_command_prints_only_json_and_draws_the_ship(tmp_path):
    result = sim3d_inspect("capsule", "--json", "--plot", tmp_path / "new" / "ship.png")
    report = json.loads(result.stdout)
    assert report["mass"] == approx(15000) and len(report["thrusters"]) == 24
    assert (
        np.shape(report["inertia"]) == (3, 3) and len(report["extents"]) == len(report["center_of_mass"]) == 3
    )
    assert report["uncontrollable"] == [] and report["critical_thrusters"] == {}
    assert Image.open(tmp_path / "new" / "ship.png").convert("RGB").getcolors(1000) is None


def test_bad_input_exits_2_with_the_choices():
    result = sim3d_inspect("crusier")
    assert result.returncode == 2 and "cruiser" in result.stderr and "Traceback" not in result.stderr


def test_a_report_worked_out_by_hand(capsys):
    report = report_on(SLED)
    reach = {
        name: entry["acceleration"] for name, entry in report["envelope"].items() if entry["acceleration"]
    }
    turn = 100 / INERTIA[2]
    assert reach == approx(
        {"slide_forward": 0.1, "slide_backward": 0.05, "yaw_port": turn, "yaw_starboard": turn}
    )
    assert report["envelope"]["slide_forward"] == approx(
        {"acceleration": 0.1, "power": 400, "with_main_engines": 5.1}
    )
    assert len(report["uncontrollable"]) == 8
    assert report["critical_thrusters"] == {
        "left": ["slide_forward", "yaw_starboard"],
        "right": ["slide_forward", "yaw_port"],
        "brake": ["slide_backward", "yaw_port", "yaw_starboard"],
    }
    assert report["critical_pods"] == {"tail": ["slide_forward", "yaw_port", "yaw_starboard"]}
    assert report["delta_v"] == approx(300 * G0 * math.log((MASS + 1000) / MASS))
    assert report["extents"] == approx([2, 2, 2]) and report["power"]["all_thrusters"] == 20600
    print_report(report)
    text = capsys.readouterr().out
    assert "engine [bold]$" in text and "costs slide_forward, yaw_port" in text and "2,039.24 m/s" in text


@pytest.mark.parametrize("spec", [SLED, model()])
def test_odd_ships_can_be_printed_and_drawn(spec, tmp_path):
    report = report_on(spec)
    print_report(report)
    draw(spec, report, tmp_path / "ship.svg")
    assert "<svg" in (tmp_path / "ship.svg").read_text()


def test_the_envelope_is_what_the_ship_flies(world):
    ship = world.add("corsair")
    for name, entry in report_on(load_model("corsair"))["envelope"].items():
        ship.place(velocity=(0, 0, 0), angular_velocity=(0, 0, 0))
        ship.pilot = Maneuver(name, 0.1)
        world.step()
        assert np.linalg.norm([ship.velocity, ship.angular_velocity]) == approx(entry["acceleration"] * 0.1)


@pytest.mark.parametrize("stock", ["cruiser", "dreadnought"])
def test_the_starships_are_sized_for_the_reference_turn(stock):
    envelope = report_on(load_model(stock))["envelope"]
    assert min(entry["acceleration"] for name, entry in envelope.items() if "slide" not in name) >= 0.075
