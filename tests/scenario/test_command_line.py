import json
import signal
import subprocess
import sys
import tomllib

SIM3D = [sys.executable, "-m", "sim3d"]


def sim3d(*arguments):
    return subprocess.run([*SIM3D, *arguments], capture_output=True, text=True)


def test_run_dock_shows_the_stages_and_the_conditions_beside_their_limits():
    result = sim3d("run", "dock")
    assert result.returncode == 0 and "pybullet" not in result.stderr + result.stdout
    assert all(word in result.stderr for word in ("match speed", "close to 5 m", "close to 1 m", "docked"))
    assert result.stdout.count("inside") == 7 + 6
    assert all(word in result.stdout for word in ("0.05 to 0.1", "Peak load", "Impulse used", "OK"))


def test_a_crash_exits_1_and_json_is_all_that_is_printed(tmp_path):
    file = tmp_path / "crash.toml"
    file.write_text(
        '[[ship]]\nmodel = "station"\n'
        '[[ship]]\nmodel = "capsule"\nposition = [0, 0, 12]\nvelocity = [0, 0, -2]'
    )
    result = sim3d("run", file, "--json", "--seed", "7")
    outcome = json.loads(result.stdout)
    assert result.returncode == 1 and not outcome["ok"] and outcome["seed"] == 7
    assert " hit " in outcome["reason"] and outcome["events"][0]["kind"] == "collision"


def test_bad_input_exits_2_with_no_traceback():
    result = sim3d("run", "dok", "--json")
    assert (result.returncode, result.stdout) == (2, "")
    assert "Did you mean 'dock'" in result.stderr and "Traceback" not in result.stderr


def test_ctrl_c_ends_a_run_with_what_it_had(tmp_path):
    file = tmp_path / "long.toml"
    file.write_text(
        'duration = 1e7\n[[ship]]\nname = "[red]x"\nmodel = "capsule"\n'
        '[[command]]\nat = 5\nship = "[red]x"\ndo = "coast"'
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*SIM3D, "run", file, "--out", tmp_path / "out"], **pipes) as process:
        try:
            assert any("coast" in line for line in process.stderr)
            process.send_signal(signal.SIGINT)
            out, errors = process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode == 130 and "Stopped" in out and "[red]x" in out and "Traceback" not in errors
    assert len((tmp_path / "out/telemetry.csv").read_text().splitlines()) > 40
    assert (tmp_path / "out/replay.html").exists()


def test_a_ctrl_c_that_falls_in_a_callback_from_c_is_not_lost():
    program = """
import ctypes, signal, time, sim3d.cli, sim3d.cli.flight.flying as flying
def compile_slowly(*_):
    ctypes.CFUNCTYPE(None)(lambda: signal.raise_signal(signal.SIGINT))()
    for _ in range(3000):
        time.sleep(0.01)
flying.announce_compiling = compile_slowly
sim3d.cli.main()
"""
    result = subprocess.run([sys.executable, "-c", program, "run", "dock"], capture_output=True, text=True)
    assert result.returncode == 130 and "Traceback" not in result.stderr


def test_list_names_the_stock():
    stock = json.loads(sim3d("list", "--json").stdout)
    assert "15 t" in stock["models"]["capsule"] and "capture-envelope" in stock["campaigns"]
    assert {"dock", "maneuvers", "damaged-roll", "planet", "damaged-dock", "starbase"} <= stock[
        "scenarios"
    ].keys()


def test_list_prints_a_stock_campaign_to_copy():
    assert tomllib.loads(sim3d("list", "--source", "capture-envelope").stdout)["runs"] == 1000
