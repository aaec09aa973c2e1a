"""A real cluster. It is started apart from the tests' process, and kept on loopback."""

import importlib.util
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from sim3d.campaign.cluster import fly_on_ray
from sim3d.campaign.results import load_results
from sim3d.errors import InputError

needs_ray = pytest.mark.skipif(importlib.util.find_spec("ray") is None, reason="Ray is not installed")


@pytest.fixture
def loopback_only():
    # Not tmp_path, which is too long for the names of Ray's sockets.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        # Without this file, Ray asks cloud metadata services where it is, even with its statistics off.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        yield os.environ | {
            "HOME": home,
            "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache")),
            "PYTHONPATH": os.pathsep.join([str(Path(__file__).parents[2]), *sys.path]),
            "RAY_TMPDIR": home,
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Or it swaps 127.0.0.1 for the machine's own address.
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "",  # Or it reports that its statistics are off.
            "RAY_raylet_start_wait_time_s": "300",
        }


@needs_ray
def test_two_nodes_give_the_same_even_if_a_worker_is_killed(lab, tmp_path, same_as_reference, loopback_only):
    copy, out = shutil.copytree(lab, tmp_path / "lab"), tmp_path / "out"
    command = [
        sys.executable,
        Path(__file__).with_name("ray_cluster.py"),
        copy / "pod.toml",
        out,
        copy / "pod",
    ]
    done = subprocess.run(command, env=loopback_only, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout.splitlines()[-1]) == {"nodes": 2, "killed": True, "runs": 12}
    report = out / "report.html"
    report.write_text(report.read_text().replace(str(copy), str(lab)))
    same_as_reference(out)


@needs_ray
def test_nodes_without_the_users_files_fly_their_code_alike(own_reference, tmp_path, loopback_only):
    here, code, out = Path(__file__).parent, tmp_path / "code", tmp_path / "out"
    code.mkdir()
    for name in "own_code.py", "own_gains.py":
        shutil.copy(here / name, code)
    command = [sys.executable, "-P", here / "ray_cluster.py", here / "own.toml", out, code]
    command += ["--runs", "12", "--code", code / "own_code.py"]
    elsewhere = [path for path in loopback_only["PYTHONPATH"].split(os.pathsep) if path != str(here)]
    variables = loopback_only | {"PYTHONPATH": os.pathsep.join(elsewhere)}
    done = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0 and not code.exists(), done.stderr
    assert (out / "runs.csv").read_text() == (own_reference.folder / "runs.csv").read_text()


@needs_ray
def test_a_run_that_is_killed_for_memory_is_given_up(lab, tmp_path, loopback_only):
    # Ray's notice of a kill cuts command lines at 100 bytes, and its node aborts if that splits a letter.
    plain, out = shutil.copytree(lab, tmp_path / "lab"), tmp_path / "out"
    command = [sys.executable, Path(__file__).with_name("ray_cluster.py"), plain / "pod.toml", out]
    command += [tmp_path / "no models", "--runs", "1"]
    no_room = loopback_only | {"MEMORY_THRESHOLD": "0.0001"}
    done = subprocess.run(command, env=no_room, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    assert load_results(out).failures == {"the worker died": [1]}


@needs_ray
def test_a_wrong_address_is_refused_at_once():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for address in ("no-port", f"127.0.0.1:{closed.getsockname()[1]}"):
            with pytest.raises(InputError, match="Cannot join"):
                next(fly_on_ray(None, [1], address))


def test_without_ray_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(InputError, match=r"\[ray\]"):
        next(fly_on_ray(None, [1], "auto"))
