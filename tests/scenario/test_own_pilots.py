"""A user's pilots in scenarios, and the telemetry that shows what they did."""

import copy
import json
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

import sim3d
from sim3d.cli import main
from sim3d.errors import InputError
from sim3d.remote.session import Clock, Session

DEMOS = Path(__file__).parents[2] / "demos"


class Burn:
    failure = None

    def __init__(self, ship, seconds, model=None):
        self.left, self.done, self.telemetry = seconds, False, {}

    def update(self, ship, dt):
        self.done = self.left < dt / 2
        if not self.done:
            ship.thrusters.command([dt / 2] + [0] * 23)
        self.left -= dt
        self.telemetry = {"left": self.left, "=share": 1 / round(1 + self.left, 6)}


def scenario(*commands):
    return {
        "ship": [{"model": "capsule"}],
        "command": [{"ship": "capsule", "do": "pilot"} | c for c in commands],
    }


def test_a_named_pilot_flies_with_its_keys_and_the_next_command_follows():
    with sim3d.Run(scenario(*[{"name": "burn", "seconds": s} for s in (1, 2)]), pilots={"burn": Burn}) as run:
        assert run.fly().ok and run.world.ships["capsule"].thrusters.impulse == pytest.approx(400 * 3 / 2)
        assert isinstance(
            run.give({"ship": "capsule", "do": "pilot", "name": "burn", "seconds": 1}).pilot, Burn
        )
        assert copy.deepcopy(run.scenario).commands[0].pilot(run.world.ships["capsule"]).left == 1


@pytest.mark.parametrize(
    ("keys", "pilots", "message"),
    [
        ({"name": "os.system"}, None, "command #1.*not part of sim3d.*--code"),
        ({"name": "brun"}, {"burn": Burn}, "Did you mean 'burn'"),
        ({"name": "burn", "second": 1, "at": 9}, {"burn": Burn}, "Did you mean 'seconds'"),
        ({"name": "burn", "at": 9}, {"burn": Burn}, "missing a required argument: 'seconds'"),
        ({"name": "burn"}, {"burn": lambda ship: None}, "returned None, which has no update"),
        ({"name": "burn"}, {"burn": lambda ship: ship.ports["nos"]}, r"'nose'.*test_own_pilots.py, line \d+"),
        ({"name": "burn"}, {"burn": Burn(None, 1)}, "functions or classes"),
    ],
)
def test_mistakes_are_named_before_the_flight(keys, pilots, message):
    with pytest.raises(InputError, match=message):
        sim3d.Run(scenario(keys), pilots=pilots)


def test_an_error_in_flight_gives_the_users_line_and_a_reset_keeps_the_pilots():
    tables = scenario({"name": "burn", "seconds": 0}) | {"duration": 5, "stop_when_done": False}
    with sim3d.Run(tables, pilots={"burn": Burn}) as run:
        cause, reason = run.fly()
        assert cause == "error" and "at 0.9 s: ZeroDivisionError" in reason and "self.telemetry = " in reason
        session = Session(run, Clock("lockstep"))
        session.restart(None)
        while not session.halted:
            session.advance(20, lambda: False)
        assert session.halted == reason and session.run.verdict == ("error", reason)


@pytest.mark.parametrize(
    ("update", "cause", "words"),
    [
        (lambda pilot: sys.exit(0), "error", "SystemExit: 0, at test_own_pilots.py"),
        (lambda pilot: setattr(pilot, "failure", "no fuel"), "pilot", "no fuel"),
    ],
)
def test_a_pilot_that_exits_or_only_says_why_fails_its_run(update, cause, words):
    pilot = Burn(None, 9)
    pilot.update = lambda ship, dt: update(pilot)
    with sim3d.Run(scenario({"name": "it"}), pilots={"it": lambda ship: pilot}) as run:
        assert run.fly().cause == cause and words in run.verdict.reason


@pytest.fixture
def command_line(monkeypatch, tmp_path, capsys):
    def call(*words):
        monkeypatch.setattr(sys, "argv", ["sim3d", *map(str, words)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "unraisablehook", sys.unraisablehook)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("s.toml").write_text(
        'ship = [{model = "capsule"}]\ncommand = [{ship = "capsule", do = "pilot", name = "a"}]'
    )
    return call


def test_the_command_line_takes_a_file_of_code(command_line):
    Path("my code.py").write_text(
        "from sim3d.controllers import Move\nprint('hello')\nPILOTS = {'a': lambda ship: Move((1, 0, 0))}\n"
        "def measure(run):\n    print('x')\n    return {'x': run.world.ships['capsule'].position[0]}\n"
        "if __name__ == '__main__':\n    raise SystemExit"
    )
    status, out, _ = command_line("run", "s.toml", "--code", "my code.py", "--json")
    assert status == 0 and json.loads(out)["measured"]["x"] == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1\ndef f(:", "bad.py, line 2"),
        ("\n\nimport absent", "ModuleNotFoundError: No module named 'absent', at bad.py, line 3"),
        ("pilots = {}", "neither PILOTS"),
        ("raise SystemExit(0)", "SystemExit: 0, at bad.py, line 1"),
    ],
)
def test_a_bad_file_of_code_is_explained(command_line, source, message):
    Path("bad.py").write_text(source)
    status, _, errors = command_line("run", "s.toml", "--code", "bad.py")
    assert status == 2 and message in errors


def test_telemetry_holds_commands_thrusts_and_a_pilots_values(tmp_path):
    tables = scenario({"name": "burn", "seconds": 0.5})
    tables["ship"][0]["thrusters"] = {"front_port_top_x": {"ramp_time": 0.3}}
    with sim3d.Run(tables, pilots={"burn": Burn}) as run:
        array = run.world.ships["capsule"].thrusters
        array[0].health, array[1].fault = 0.75, "stuck_on"
        with sim3d.Recorder(run.world, tmp_path, telemetry=["thrusters", "pilot"]):
            run.fly()
            array.attach("late", position=(0, 0, 0), direction=(1, 0, 0), max_thrust=10).fire(1, 0.25)
            run.step()
    found = sim3d.Recording(tmp_path).telemetry("capsule")
    assert found["thrusters.front_port_top_x.command"] == pytest.approx([0, *[0.5] * 5, 0, 0])
    assert found["thrusters.front_port_top_x.thrust"][5] == pytest.approx(100, rel=0.02)
    assert np.isnan(found["thrusters.front_port_top_y.command"]).all()
    thrusts = [column for name, column in found.items() if name.endswith(".thrust")]
    assert np.nansum(thrusts, axis=0) == pytest.approx(found["thrust"])
    np.testing.assert_equal(found["thrusters.late.thrust"][-2:], [np.nan, 2.5])
    assert found["pilot.left"][1:3] == pytest.approx([0.4, 0.3]) and "pilot.'=share" in found


def test_telemetry_holds_tanks_and_port_loads_and_goes_with_its_recording(tmp_path, world):
    with sim3d.Run("contact") as run, sim3d.Recorder(run.world, tmp_path, telemetry="loads"):
        run.fly()
    loads = run.world.ships["capsule"].ports["nose"].loads
    found = sim3d.Recording(tmp_path).telemetry("capsule")
    assert np.nanmax(found["loads.nose.compression"]) == pytest.approx(-loads.force[:, 0].min())

    pod = sim3d.ShipBuilder("pod").box((1, 1, 1), mass=100).tank("fuel", (0, 0, 0), 5)
    pod = world.add(pod.thruster("jet", (0, 0, 0), (1, 0, 0), 98.0665, specific_impulse=100).build())
    with sim3d.Recorder(world, tmp_path, overwrite=True, telemetry=["tanks"]):
        pod.thrusters[0].fire(1)
        world.run(1)
    found = sim3d.Recording(tmp_path).telemetry("pod")
    assert found["tanks.fuel.propellant"] == pytest.approx(np.linspace(5, 4.9, 11))
    assert not (tmp_path / "telemetry-loads.csv").exists()


def test_the_phase_plane_demo_docks():
    code = runpy.run_path(str(DEMOS / "phase_plane.py"))
    campaign = sim3d.load_campaign(DEMOS / "phase_plane.toml", own_measurements=True)
    with sim3d.Run(campaign.scenario_of(2), pilots=code["PILOTS"]) as run:
        assert run.fly().ok and run.world.ships["capsule"].ports["nose"].docked_to
        assert code["measure"](run)["pulses"] > 20
