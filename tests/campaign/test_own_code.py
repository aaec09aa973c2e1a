"""A user's pilots and measure, in campaigns."""

import contextlib
import csv
import functools
import json
import os
import shlex
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import sim3d
from sim3d.campaign.batch import Batch
from sim3d.campaign.own_digest import own_digest
from sim3d.campaign.pairing import pair
from sim3d.campaign.statistics import paired_rate_interval
from sim3d.campaign.workers import Worker, fly_here
from sim3d.controllers import Move
from sim3d.errors import InputError
from sim3d.scenario.own_code import OwnCode, load_code

HERE = Path(__file__).parent


def command(*words, cwd=None):
    words = [sys.executable, "-m", "sim3d", "campaign", *map(str, words)]
    variables = os.environ | {"PYTHONPATH": str(HERE.parents[1])}
    return subprocess.run(words, capture_output=True, text=True, cwd=cwd, env=variables)


def test_a_measure_adds_columns_and_an_error_fails_only_its_run(own_reference):
    table, flown = own_reference.table, own_reference.table["command.1.gain"] != 0
    assert own_reference.own == ["speed", "made", "fast"] and not own_reference.ok
    assert table["speed"][flown] == pytest.approx(table["command.1.speed"][flown], abs=0.006)
    assert table["passed"].tolist() == (table["speed"] <= 0.25).tolist() and 0 < own_reference.passed < 9
    assert set(table["made"][flown]) == {2}
    assert own_reference.failures["crashed"] == [3, 7, 11]
    assert "own_code.py, line 23: ship.thrusters.steer(" in own_reference.row(3)["detail"]
    page = (own_reference.folder / "report.html").read_text()
    assert "speed against command 1 speed" in page and "<td>speed</td>" in page and "speed too high" in page


def test_two_workers_and_a_resume_give_the_same_and_changed_code_is_refused(own_reference, tmp_path):
    for name in "own.toml", "own_code.py", "own_gains.py":
        shutil.copy(HERE / name, tmp_path)
    out = shutil.copytree(own_reference.folder, tmp_path / "out")
    journal = out / "runs.jsonl"
    journal.write_bytes(journal.read_bytes()[:1500])  # As a kill leaves it.
    with (tmp_path / "own_code.py").open("a") as file:
        file.write("# A comment is no change.\n")
    words = "own.toml", "--out", "out", "--runs", 12, "--code", "own_code.py", "--workers", 2
    done = command(*words, cwd=tmp_path)
    assert done.returncode == 1 and "Run 3 crashed" in done.stdout, done.stderr
    assert (out / "runs.csv").read_text() == (own_reference.folder / "runs.csv").read_text()

    (tmp_path / "own_gains.py").write_text("SCALE = 2.125\n")
    done = command(*words, cwd=tmp_path)
    assert done.returncode == 2 and "the code of your pilots" in done.stderr


def test_one_run_repeats_bit_for_bit_and_a_folder_alone_runs_no_code(own_reference):
    words = shlex.split(own_reference.command(6))[2:]
    assert words[-2:] == ["--code", str(HERE / "own_code.py")]
    told = json.loads(command(*words, "--json").stdout)
    assert told["measured"] == {name: own_reference.row(6)[name] for name in told["measured"]}
    assert "speed" in told["measured"]
    with pytest.raises(InputError, match="--code"):
        Batch(sim3d.load_campaign(own_reference.folder)).check()


class Counting:
    done, failure, calls = True, None, 0

    def update(self, ship, dt):
        Counting.calls += 1


def tiny(**tables):
    scenario = {"duration": 1, "ship": [{"model": "capsule"}]}
    scenario["command"] = [{"ship": "capsule", "do": "pilot", "name": "it"}]
    return sim3d.load_campaign({"scenario": scenario} | tables, own_measurements=True)


def test_copies_leave_the_users_own_classes_alone():
    before = Counting.update
    assert Batch(tiny(), OwnCode({"it": lambda ship: Counting()})).fly(1)["passed"]
    assert Counting.update is before and Counting.calls == 0


@pytest.mark.parametrize(
    ("measure", "reason", "detail"),
    [
        (lambda run: {"x": np.float32(2), "y": None}, "x too high", "x is 2"),
        (lambda run: {"xx": 0, "x": np.nan}, "no x", "measure gave: xx"),
        (lambda run: {"x": "1"}, "crashed", "not a number"),
        (lambda run: [1], "crashed", "must return a dictionary"),
        (lambda run: {"time": 1}, "crashed", "already a column"),
        (lambda run: Path("absent").read_text(), "crashed", "test_own_code.py, line"),
    ],
)
def test_what_a_measure_gives_is_checked(measure, reason, detail):
    code = OwnCode({"it": lambda ship: Counting()}, measure)
    row = Batch(tiny(**{"pass": {"x": {"max": 1}}}), code).fly(1)
    assert row["reason"] == reason and detail in row["detail"]


def test_what_cannot_be_copied_is_read_from_its_file_or_refused(tmp_path):
    (tmp_path / "locked.py").write_text(
        "import threading\nfrom sim3d.controllers import StopSpin\nLOCK = threading.Lock()\n"
        "PILOTS = {'it': lambda ship: LOCK and StopSpin()}"
    )
    assert Batch(tiny(), load_code(tmp_path / "locked.py")).fly(1)["passed"]
    lock = threading.Lock()
    with pytest.raises(InputError, match="cannot be sent"):
        Batch(tiny(), OwnCode({"it": lambda ship: lock}))


@pytest.mark.parametrize("held", ["1", "threading.Lock()"])
def test_no_global_leaks_from_run_to_run(tmp_path, held):
    (tmp_path / "late_counter.py").write_text("CALLS = []")
    (tmp_path / "leaky.py").write_text(
        f"import functools, threading\nfrom sim3d.controllers import StopSpin\nHELD, CALLS = {held}, []\n"
        "PILOTS = {'it': lambda ship: StopSpin()}\n"
        "@functools.cache\ndef cached(n):\n    CALLS.append(HELD)\n    return n and cached(n - 1)\n"
        "def measure(run):\n    import late_counter\n    late_counter.CALLS.append(cached(2))\n"
        "    CALLS.append(0)\n    return {'here': len(CALLS), 'late': len(late_counter.CALLS)}"
    )
    batch = Batch(tiny(), load_code(tmp_path / "leaky.py"))
    with contextlib.closing(Worker(batch)) as worker:
        assert [row["own"] for row in fly_here([worker], [1, 2])] == [{"here": 4, "late": 1}] * 2
    assert batch.fly(2)["own"] == {"here": 4, "late": 1}


def test_the_digest_follows_values_as_well_as_code():
    def closing_over(gain):
        return lambda ship: gain

    def variants():
        held = [1.0, 2.0, np.zeros(2), np.ones(2), {"a": {1, 2}}, {"a": {1, 3}}, Counting(), Counting]
        partials = [functools.partial(Move, speed=speed) for speed in (1, 2)]
        return [*map(closing_over, held), *partials, lambda ship, gain=1: 0, lambda ship, gain=2: 0]

    first, again = ([own_digest(OwnCode({"it": made})) for made in variants()] for _ in range(2))
    assert first == again and len(set(first)) == len(first)


def test_compared_pilots_fly_the_same_cases(tmp_path):
    move = {"ship": "capsule", "do": "move", "offset": [0.2, 0, 0]}
    alone = {
        "scenario": {"duration": 12, "ship": [{"model": "capsule"}], "command": [move]},
        "vary": {"command.1.offset.x": {"uniform": [0.1, 1]}},
    }
    both = alone | {"vary": alone["vary"] | {"compare.<slow>.command.1.speed": {"grid": [0.05]}}}
    pilots = {"<slow>": lambda ship, offset, speed: Move(offset, speed)}
    results = sim3d.run_campaign(
        both, tmp_path, runs=8, pilots=pilots, compare=["autopilot", "<slow>"], workers=1
    )
    ours, theirs = (results.of(name).table for name in ("autopilot", "<slow>"))
    offsets = [sim3d.load_campaign(alone).values(run)["command.1.offset.x"] for run in range(1, 9)]
    assert ours["command.1.offset.x"].tolist() == theirs["command.1.offset.x"].tolist() == offsets
    assert ours["seed"].tolist() == theirs["seed"].tolist() and results.runs == 16 and results.complete

    (pairing,) = results.pairings()
    assert pairing.only_first == ours["case"][ours["passed"] & ~theirs["passed"]].tolist() != []
    assert pairing.means["time"].change > 0 and not results.ok
    assert json.loads(json.dumps(results.summary()))["pilots"]["<slow>"]["passed"] == theirs["passed"].sum()
    page = (tmp_path / "report.html").read_text()
    assert "autopilot passed and &lt;slow&gt; failed" in page and "<slow>" not in page
    with (tmp_path / "runs.csv").open() as file:
        assert [(row["case"], row["pilot"]) for row in csv.DictReader(file)][1:3] == [
            ("1", "<slow>"),
            ("2", "autopilot"),
        ]
    assert sim3d.load_campaign(tmp_path).as_tables() == results.campaign.as_tables()


def test_a_pilot_in_place_of_dock_must_dock():
    campaign = sim3d.load_campaign({"scenario": "dock"}, compare=["autopilot", "idle"])
    row = Batch(campaign, OwnCode({"idle": lambda ship, port, target: Counting()})).fly(2)
    assert (row["ok"], row["reason"]) == (True, "not docked")


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"compare": ["mine"]}, "2 to 12"),
        ({"compare": ["a", "a"]}, "twice"),
        ({"compare": {"a": {}, "b": {"dt": 0.2}}, "vary": {"dt": {"grid": [0.1]}}}, "also set for b"),
        ({"compare": "mine"}, "list of pilots"),
        (
            {"compare": ["autopilot", "mine"], "vary": {"compare.min.dt": {"grid": [1]}}},
            "Did you mean 'mine'",
        ),
        ({"compare": ["autopilot", "mine"]}, "with mine.*--code"),
        ({"compare": ["autopilot", "mine"], "scenario": "maneuvers"}, "say which"),
    ],
)
def test_a_wrong_comparison_is_refused(tables, message):
    with pytest.raises(InputError, match=message):
        Batch(sim3d.load_campaign({"scenario": "dock"} | tables)).check()


def test_the_paired_intervals():
    rng = np.random.default_rng(0)
    times = rng.normal(100, 20, (30, 1)) + rng.normal((0, 1), 1, (30, 2))
    table = {"pilot": np.tile(["a", "b"], 30), "case": np.arange(60) // 2, "time": times.ravel()}
    found = pair(table | {"passed": np.ones(60, bool)}, "a", "b", ["time"]).means["time"]
    assert (found.low, found.high) == pytest.approx(
        stats.ttest_rel(times[:, 1], times[:, 0]).confidence_interval()
    )

    rolls = table | {"passed": np.ones(60, bool), "roll_deg": np.tile([0.1, 3, 0.1, -3], 15)}
    assert pair(rolls, "a", "b", ["roll_deg"]).means["roll_deg"].change == pytest.approx(2.9)

    draws = rng.multinomial(50, (0.05, 0.15, 0.8), 2000)
    intervals = np.array([paired_rate_interval(lost, won, 50) for lost, won, _ in draws])
    assert 0.94 < np.mean((intervals[:, 0] < 0.1) & (intervals[:, 1] > 0.1)) < 0.975
