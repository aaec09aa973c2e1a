import json

import numpy as np
import pytest

import sim3d
from sim3d.errors import InputError
from sim3d.recording.estimate_plot import plot_estimate
from sim3d.scenario.loading import load_scenario
from sim3d.scenario.report import report


def scenario(*commands, navigation="typical"):
    ships = [{"model": "station"}, {"model": "capsule", "position": [-40, 1, 0], "navigation": navigation}]
    timed = [{"ship": "capsule", "at": 3 * count} | command for count, command in enumerate(commands)]
    return {"ship": ships, "command": timed, "duration": 20, "stop_when_done": False}


def test_commands_do_what_python_does_and_the_report_is_json():
    commands = (
        {"do": "navigation", "navigation": {"preset": "typical", "gps": {"delay": 2}}},
        {"do": "aim_sensor", "port": "nose", "target": "station.forward"},
        {"do": "fail_sensor", "sensor": "gps"},
        {"do": "declare_fault", "thruster": "rear_port_top_x", "fault": "weak", "output": 0.6},
    )
    with sim3d.Run(load_scenario(scenario(*commands, navigation=None))) as run:
        run.world.run(0.5)
        assert (
            json.loads(json.dumps(report(run), allow_nan=False))["ships"]["capsule"]["estimate"]["position"]
            is None
        )
        run.world.run(12)
        state = report(run)["ships"]["capsule"]
        assert run.world.ships["capsule"].navigation.gps.delay == 2
    assert (state["failed_sensors"], state["faults_found"]) == (["gps"], {"rear_port_top_x": "weak"})


def test_a_sensor_that_the_ship_lacks_is_refused_before_the_flight():
    with pytest.raises(InputError, match="Unknown sensor 'gps'"):
        sim3d.Run(load_scenario(scenario({"do": "fail_sensor", "sensor": "gps"}, navigation={"delay": 1})))


def test_a_recording_has_the_estimate_beside_the_truth(world, station, capsule, tmp_path):
    with sim3d.Recorder(world, tmp_path / "flight", telemetry=["estimate"]):
        world.run(20)
    recording = sim3d.Recording(tmp_path / "flight")
    columns = {key.removeprefix("estimate.station."): v for key, v in recording.telemetry("capsule").items()}
    assert np.isnan(columns["x_sigma"][1]) and columns["x_true"][-1] == pytest.approx(36)
    assert columns["y_error"][-1] == pytest.approx(
        0.5 + (capsule.estimate.of(station).position - capsule.estimate.position)[1]
    )
    assert np.mean(np.abs(columns["x_error"][20:]) < 3 * columns["x_sigma"][20:]) > 0.95
    plot_estimate(recording, tmp_path / "estimate.svg")
    assert "station, from capsule" in (tmp_path / "estimate.svg").read_text()
    with pytest.raises(InputError, match="no estimate of station"):
        plot_estimate(recording, tmp_path / "estimate.svg", "station")
