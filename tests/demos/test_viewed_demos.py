"""Each demo that shows itself in the viewer runs as it stands, with only the wait for the clock taken out."""

import math
import runpy
from pathlib import Path

import pytest

import sim3d.view

DEMOS = Path(__file__).parents[2] / "demos"
EXPECTED = {
    "custom_pilot.py": "ended 10.0",
    "damaged_flight.py": "Docked to station.forward",
    "docking.py": "Docked to station.forward",
    "maneuvers.py": "yaw_starboard",
    "planet_run.py": "Stopped 600 m away",
}


def test_none_is_left_out():
    assert {path.name for path in DEMOS.glob("*.py") if "Viewer(" in path.read_text()} == EXPECTED.keys()


@pytest.mark.parametrize("name", EXPECTED)
def test_demo(name, monkeypatch, capsys):
    real = sim3d.view.Viewer

    def hurried(world, **options):
        return real(world, **options | {"speed": math.inf, "port": 0})

    monkeypatch.setattr(sim3d.view, "Viewer", hurried)
    world = runpy.run_path(str(DEMOS / name), run_name="__main__")["world"]
    assert EXPECTED[name] in capsys.readouterr().out
    assert not [event for event in world.events if event.kind == "collision"]
