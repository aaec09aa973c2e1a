"""Whole campaigns in real processes, with all that can happen to them."""

import contextlib
import errno
import json
import os
import resource
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from sim3d.campaign import batch
from sim3d.campaign.definition import load_campaign
from sim3d.campaign.results import Results, load_results
from sim3d.campaign.running import run_campaign
from sim3d.campaign.workers import Worker, fly_here
from sim3d.errors import InputError, Sim3dError
from sim3d.scenario.run import Run

ROOT = Path(__file__).parents[2]


def start(*words, **options):
    command = [sys.executable, "-m", "sim3d", "campaign", *map(str, words)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    return subprocess.Popen(command, env=os.environ | {"PYTHONPATH": str(ROOT)}, **pipes, **options)


def finish(process):
    out, errors = process.communicate(timeout=300)
    assert "Traceback" not in errors
    return process.returncode, out, errors


def recorded(folder):
    journal = folder / "runs.jsonl"
    return journal.read_bytes().count(b"\n") if journal.exists() else 0


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_the_table_holds_what_each_run_did(reference):
    table = reference.table
    assert table["run"].tolist() == list(range(1, 13))
    assert table["passed"].tolist() == table["docked"].tolist() == [True, True, False] * 4
    assert (reference.passed, reference.ok) == (8, False)
    passed = table["passed"]
    assert table["closing_speed"][passed] == pytest.approx(
        table["contact_test.closing_speed"][passed], rel=1e-3
    )

    with Run(reference.campaign.scenario_of(5)) as run:
        run.fly()
        loads, row = run.world.ships["pod"].ports["nose"].loads, reference.row(5)
        assert run.world.ships["pod"].mass == pytest.approx(row["ship.pod.mass"])
    assert (row["peak_force"], row["time_to_latch"]) == (loads.peak_force, loads.time_to_latch)
    assert row["peak_axial_force"] == np.abs(loads.force[:, 0]).max()
    assert max(reference.histories[5]["force"]) == pytest.approx(loads.peak_force, rel=0.01)


def test_two_processes_give_the_same_even_if_one_is_killed(lab, tmp_path, same_as_reference, monkeypatch):
    started, popen = [], subprocess.Popen

    def noted(*arguments, **options):
        started.append(popen(*arguments, **options))
        return started[-1]

    def kill_one(progress):
        if progress.done == 2:
            for process in started[:2]:
                process.kill()

    monkeypatch.setattr(subprocess, "Popen", noted)
    run_campaign(lab / "pod.toml", tmp_path, workers=2, progress=kill_one)
    assert len(started) >= 4
    assert all(process.poll() is not None for process in started)
    same_as_reference(tmp_path)


def test_it_goes_on_after_ctrl_c_and_after_a_kill(lab, tmp_path, same_as_reference):
    # More runs than it can finish before it is stopped.
    words = lab / "pod.toml", "--out", tmp_path, "--workers", 1, "--json"
    process = start(*words, "--runs", 10_000, start_new_session=True)
    wait_for(lambda: recorded(tmp_path) >= 2)
    os.killpg(process.pid, signal.SIGINT)
    status, out, _ = finish(process)
    partial = json.loads(out)
    assert (status, partial["complete"]) == (130, False)
    assert len((tmp_path / "runs.csv").read_text().splitlines()) == 1 + partial["runs"] >= 3
    assert "Unfinished" in (tmp_path / "report.html").read_text()

    process = start(*words, "--runs", 10_000)
    wait_for(lambda: recorded(tmp_path) >= partial["runs"] + 2)
    with pytest.raises(InputError, match="Another run is writing"):
        process.send_signal(signal.SIGSTOP)
        run_campaign(lab / "pod.toml", tmp_path)
    process.kill()
    finish(process)
    journal = tmp_path / "runs.jsonl"
    kept = b"\n".join(journal.read_bytes().split(b"\n")[:5])[:-40]
    journal.write_bytes(kept)

    status, out, _ = finish(start(*words))
    assert (status, json.loads(out)["runs"], json.loads(out)["passed"]) == (1, 12, 8)
    assert journal.read_bytes().startswith(kept)
    assert recorded(tmp_path) == 13
    same_as_reference(tmp_path)


def test_a_full_disk_is_explained_and_harms_nothing(lab, tmp_path, same_as_reference, no_bytecode):
    run_campaign(lab / "pod.toml", tmp_path, runs=3, workers=1)
    earlier = {name: (tmp_path / name).read_bytes() for name in ("runs.csv", "report.html")}
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)

    def fill_disk(progress):
        if progress.done == 4:
            resource.setrlimit(
                resource.RLIMIT_FSIZE, ((tmp_path / "runs.jsonl").stat().st_size + 99, limits[1])
            )

    try:
        with pytest.raises(Sim3dError, match="disk is full"):
            run_campaign(lab / "pod.toml", tmp_path, workers=1, progress=fill_disk)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(Sim3dError, match="disk is full"):
        patch.setattr(Results, "write_table", lambda _: os.write(os.open("/dev/full", os.O_WRONLY), b"x"))
        run_campaign(lab / "pod.toml", tmp_path, runs=4)
    assert earlier == {name: (tmp_path / name).read_bytes() for name in earlier}
    assert load_results(tmp_path).runs == 4

    run_campaign(lab / "pod.toml", tmp_path, workers=2)
    same_as_reference(tmp_path)


def test_a_run_that_always_kills_its_worker_is_recorded(lab, tmp_path, monkeypatch, reference):
    (tmp_path / "fatal.py").write_text(
        "import os\nfrom sim3d.campaign.batch import Batch\n"
        "class Fatal(Batch):\n    def fly(self, run):\n"
        "        return os.kill(os.getpid(), 9) if run == 1 else super().fly(run)"
    )
    monkeypatch.syspath_prepend(tmp_path)
    from fatal import Fatal

    fatal = Fatal(load_campaign(lab / "pod.toml"))
    with contextlib.closing(Worker(fatal)) as worker:
        lost, after = fly_here([worker], [1, 2])
    assert (lost["run"], lost["passed"], lost["reason"]) == (1, False, "the worker died")
    assert after["peak_force"] == reference.row(2)["peak_force"]

    shutil.rmtree(tmp_path)
    with (
        contextlib.closing(Worker(fatal)) as worker,
        pytest.raises(Sim3dError, match=r"start.*named 'fatal'"),
    ):
        worker.fly(2)


def test_runs_that_crashed_are_flown_again(lab, reference, tmp_path, same_as_reference):
    shutil.copytree(reference.folder, tmp_path, dirs_exist_ok=True)
    rows = [json.loads(line) for line in (tmp_path / "runs.jsonl").read_text().split("\n")[1:]]
    rows[0] = {key: rows[0][key] for key in ("run", "seed", "varied")}
    rows[0] |= {"passed": False, "reason": "crashed", "detail": "EOFError()"}
    (tmp_path / "runs.jsonl").write_text("".join(f"\n{json.dumps(row)}" for row in rows))
    assert load_results(tmp_path).failures["crashed"] == [1]
    run_campaign(lab / "pod.toml", tmp_path, workers=1)
    assert recorded(tmp_path) == 13
    same_as_reference(tmp_path)


def test_a_crash_is_a_result_and_a_fault_of_the_machine_is_not(monkeypatch):
    vary = {"ship.capsule.mass": {"grid": [-1, 15000]}}
    flights = batch.Batch(load_campaign({"scenario": "contact", "vary": vary}))
    flights.check()
    assert flights.fly(1)["reason"] == "invalid values"
    monkeypatch.setattr(Run, "fly", lambda _: 1 / 0)
    assert flights.fly(2)["reason"] == "crashed"
    assert "ZeroDivisionError" in flights.fly(2)["detail"]
    monkeypatch.setattr(Run, "fly", lambda _: os.write(os.open("/dev/full", os.O_WRONLY), b"x"))
    with pytest.raises(OSError, match=os.strerror(errno.ENOSPC)):
        flights.fly(2)


@pytest.mark.parametrize(
    ("criteria", "offset", "reason"),
    [
        ({"peak_force": {"max": 1e9}, "time_to_capture": {"min": 0}}, 0, ""),
        ({"peak_force": {"max": 1}}, 0, "peak_force too high"),
        ({"within_limits": True}, 0.15, "not within_limits"),
        ({"ok": "any", "captured": False}, 0.6, ""),
        ({"ok": "any", "time_to_capture": {"max": 5}}, 0.6, "no time_to_capture"),
    ],
)
def test_criteria_decide_the_pass(criteria, offset, reason):
    tables = {"scenario": "contact", "pass": criteria, "set": {"contact_test.lateral_offset": offset}}
    row = batch.Batch(load_campaign(load_campaign(tables))).fly(1)
    assert (row["passed"], row["reason"]) == (not reason, reason)


def test_other_results_are_never_overwritten(lab, reference, tmp_path):
    def contents():
        return {file: file.read_bytes() for file in reference.folder.iterdir()}

    before = contents()
    with pytest.raises(InputError, match="differs in the seed"):
        run_campaign(lab / "pod.toml", reference.folder, seed=6)
    with pytest.raises(InputError, match="differs in the scenario"):
        run_campaign(lab / "pod.toml", reference.folder, changes={"dt": 0.05})
    assert run_campaign(lab / "pod.toml", reference.folder, runs=2).runs == 12
    assert contents() == before

    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match="would be lost"):
        run_campaign(lab / "pod.toml", tmp_path)
    assert (tmp_path / "report.html").read_text() == "mine"
    shutil.copy(reference.folder / "campaign.json", tmp_path)
    with pytest.raises(InputError, match=r"report\.html.*never replaced"):
        run_campaign(lab / "pod.toml", tmp_path)
    assert (tmp_path / "report.html").read_text() == "mine"


def test_an_edited_model_makes_another_campaign(lab, tmp_path):
    shutil.copytree(lab, tmp_path, dirs_exist_ok=True)
    before, urdf = batch.Batch(load_campaign(tmp_path / "pod.toml")).definition, tmp_path / "pod/pod.urdf"
    urdf.write_text(urdf.read_text().replace('max_thrust="50', 'max_thrust="51'))
    assert (
        before.difference(batch.Batch(load_campaign(tmp_path / "pod.toml")).definition) == f"the model {urdf}"
    )


def test_the_command_for_a_failure_repeats_it(reference, tmp_path):
    words, row = shlex.split(reference.command(6))[2:], reference.row(6)
    status, out, _ = finish(start(*words, "--json", cwd=tmp_path))
    told = json.loads(out)
    assert (status, told["ok"], told["reason"]) == (1, False, row["detail"])
    assert told["measured"] == {name: row[name] for name in told["measured"]}
    assert told["varied"]["ship.pod.mass"] == row["ship.pod.mass"]


def test_a_sweep_prints_where_capture_fails(tmp_path):
    (tmp_path / "sweep.toml").write_text(
        "scenario = 'contact'\nrequired_pass_rate = 0.5\n"
        "vary.contact_test.lateral_offset.grid = [0, 0.1, 0.6, 0.7]"
    )
    status, out, _ = finish(
        start("sweep.toml", "--out", "o", "--set", "ship.capsule.mass=25e3", cwd=tmp_path)
    )
    lines = [" ".join(line.split()) for line in out.splitlines()]
    assert status == 0
    assert {"0 to 0.1 2 of 2 100%", "0.6 to 0.7 0 of 2 0%"} <= set(lines)
    assert load_results(tmp_path / "o").campaign.scenario["ship"][1]["mass"] == 25e3

    status, out, errors = finish(
        start("sweep.toml", "--out", "p", "--set", "ship.capsule.mas=1", cwd=tmp_path)
    )
    assert (status, out) == (2, "")
    assert "Did you mean 'mass'" in errors
    assert not (tmp_path / "p").exists()
