"""What release 0.1.0 stored opens whole. The files in format_1/ were written by it, and are never changed."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import sim3d
from sim3d.campaign.report import publish
from sim3d.errors import InputError

STORED = Path(__file__).with_name("format_1")


def rows(file):
    with file.open(encoding="utf-8", newline="") as text:
        return list(csv.DictReader(text))


def test_a_recording_gives_back_every_value_event_and_mesh():
    recording, table = sim3d.Recording(STORED / "flight"), rows(STORED / "flight/telemetry.csv")
    assert len(recording) == 11 and len(table) == 22
    for ship in "berth", "pod":
        columns, own = recording.telemetry(ship), [row for row in table if row["ship"] == ship]
        for name in own[0]:
            cells = [row[name] for row in own]
            stored = cells if name in ("ship", "stage") else [float(cell or "nan") for cell in cells]
            np.testing.assert_array_equal(columns[name], stored, name)
    events = json.loads((STORED / "flight/events.json").read_text())
    assert [event["kind"] for event in events] == ["contact", "capture", "docked"]
    for stored, event in zip(events, recording.events, strict=True):
        assert stored.items() <= json.loads(json.dumps(event.as_dict())).items()
    pod = recording[-1].find("pod")
    assert pod.damage == {0: 0.5} and pod.look.meshes[0].extents == pytest.approx((2, 1, 1))


def test_a_recording_can_be_replaced_when_asked(tmp_path, world):
    shutil.copytree(STORED / "flight", tmp_path, dirs_exist_ok=True)
    world.add("freeflyer")
    sim3d.Recorder(world, tmp_path, overwrite=True).close()
    assert len(sim3d.Recording(tmp_path)) == 1 and not list(tmp_path.rglob("look_1.*"))


def test_a_campaign_gives_back_its_table_and_its_runs_values(tmp_path):
    shutil.copytree(STORED / "campaign", tmp_path, dirs_exist_ok=True)
    results, stored = publish(tmp_path), rows(STORED / "campaign/runs.csv")
    assert (results.runs, results.passed, results.complete) == (4, 2, True)
    assert list(results.histories) == [1, 3]
    for before, after in zip(stored, rows(tmp_path / "runs.csv"), strict=True):
        assert before.items() <= after.items()
        scenario = results.campaign.scenario_of(int(before["run"]))
        assert scenario["ship"][1]["mass"] == float(before["ship.capsule.mass"])
        assert scenario["seed"] == int(before["seed"])
    with pytest.raises(InputError, match="another campaign"):
        sim3d.run_campaign(tmp_path, tmp_path, runs=6, workers=1)
    assert (tmp_path / "runs.jsonl").read_bytes() == (STORED / "campaign/runs.jsonl").read_bytes()


def test_a_scenario_and_its_models_fly_as_they_did():
    told = json.loads((STORED / "report.json").read_text())
    with sim3d.Run(STORED / "scenario.toml") as run:
        world, pod = run.world, run.world.ships["pod"]
        assert (world.dt, world.seed, world.limits.lateral_offset) == (1, 3, 0.09)
        assert [ship.mass for ship in world.ships.values()] == [5000, 800]
        assert run.fly().ok and [job.status for job in run.jobs] == ["done", "done"]
        assert (pod.thrusters[0].health, pod.thrusters[1].max_thrust) == (0.75, 60)
    assert [event.kind for event in world.events] == [event["kind"] for event in told["events"]]
    for name in "closing_speed", "lateral_offset":
        assert getattr(world.events[0], name) == pytest.approx(told["events"][0][name], rel=1e-2)


def test_a_copy_of_a_stock_scenario_still_docks():
    with sim3d.Run(STORED / "damaged-dock.toml") as run:
        assert run.fly().ok and run.world.ships["capsule"].ports["nose"].docked_to
