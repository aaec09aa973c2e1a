import csv
import json
import shutil
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sim3d
from sim3d.controllers import Maneuver
from sim3d.recording import Recorder, Recording
from sim3d.render import Renderer, free_camera

ENDLESS = """
import sys, sim3d
from sim3d.recording import Recorder
world = sim3d.World()
world.add("freeflyer", velocity=(1, 0, 0))
world.step()
Recorder(world, sys.argv[1], overwrite=True)
"""


def record(folder, seconds=1.0, **options):
    with sim3d.World() as world:
        world.add("freeflyer").pilot = Maneuver("slide_forward")
        with Recorder(world, folder, **options):
            world.run(seconds)
    return world


def test_the_files_agree_with_the_world(docked):
    recording, world = docked
    name, capsule = list(world.ships.items())[1]
    columns = recording.telemetry(name)
    assert [columns[axis][-1] for axis in "xyz"] == capsule.position.tolist()
    assert len(recording) == round(world.time / world.dt) + 1 == len(columns["time"])
    assert columns["thrust"].sum() * world.dt == pytest.approx(capsule.thrusters.impulse)
    assert np.isnan(recording.telemetry("station")["distance"]).all()

    events = json.loads((recording.folder / "events.json").read_text("utf-8"))
    assert events == json.loads(json.dumps([event.as_dict() for event in world.events]))
    assert [event.kind for event in recording.events] == ["contact", "capture", "docked"]
    assert any(snapshot.contacts for snapshot in recording)

    with (recording.folder / "telemetry.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))[1::2]
    assert {row["ship"] for row in rows} == {"'" + name}
    assert [float(row["closing_speed"]) for row in rows] == columns["closing_speed"].tolist()
    with pytest.raises(sim3d.Sim3dError, match="Choices: station"):
        recording.telemetry("nobody")


@pytest.fixture(scope="module")
def steady(tmp_path_factory):
    folder = tmp_path_factory.mktemp("steady")
    with sim3d.World() as world:
        world.add("freeflyer", velocity=(2, 0, 0))
        with Recorder(world, folder):
            world.run(3)
    return Recording(folder)


@given(time=st.floats(-5, 10))
def test_any_moment_can_be_read(steady, time):
    assert steady.at(time).figures[0].position[0] == pytest.approx(2 * np.clip(time, 0, 3), abs=1e-8)


def test_a_changed_ship_is_recorded_with_its_new_look(tmp_path):
    with sim3d.World() as world:
        capsule = world.add("capsule")
        with Recorder(world, tmp_path):
            capsule.lose_part("port_wing")
            capsule.thrusters[2].health, capsule.thrusters[4].fault = 0.75, "stuck_off"
            world.step()
    before, after = (snapshot.figures[0] for snapshot in Recording(tmp_path))
    assert len(after.look.meshes) == len(capsule.meshes()) < len(before.look.meshes)
    assert (before.damage, after.damage) == ({}, {2: 0.5, 4: 1.0})


def test_an_earlier_recording_is_replaced_only_when_asked_and_nothing_else_is(tmp_path):
    record(tmp_path, 2.0)
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / "replay.html").write_text("window.__VISER_EMBED_DATA__=stale")
    with pytest.raises(sim3d.Sim3dError, match=r"already exists.*--overwrite"):
        record(tmp_path)
    assert len(Recording(tmp_path)) == 21
    record(tmp_path, overwrite=True)
    assert len(Recording(tmp_path)) == 11
    assert (tmp_path / "notes.txt").read_text() == "mine" and not (tmp_path / "replay.html").exists()
    assert {path.name for path in tmp_path.iterdir()} == {
        "notes.txt",
        "recording",
        "events.json",
        "telemetry.csv",
    }
    with pytest.raises(sim3d.Sim3dError, match=r"notes\.txt is a file"):
        record(tmp_path / "notes.txt")


def test_memory_stays_flat(tmp_path):
    with sim3d.World() as world:
        world.add("freeflyer").pilot = Maneuver("roll_port", level=1e-3)
        with Recorder(world, tmp_path):
            world.run(5)
            tracemalloc.start()
            world.run(200)
            grown = tracemalloc.get_traced_memory()[0]
            tracemalloc.stop()
    assert grown < 50_000


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")
@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("import os; world.run(50); os.kill(os.getpid(), 9)", ""),
        ("import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (99_999,) * 2); world.run(1e4)", "is kept up to"),
    ],
    ids=["killed", "no room"],
)
def test_a_run_that_dies_keeps_what_it_had(tmp_path, ending, message):
    record(tmp_path)
    result = subprocess.run(
        [sys.executable, "-B", "-c", ENDLESS + ending, tmp_path], capture_output=True, text=True
    )
    assert result.returncode != 0 and message in result.stderr
    recording = Recording(tmp_path / "unfinished-1")
    assert len(recording) > 500 and recording.events == []
    assert recording[-1].figures[0].position[0] == pytest.approx(recording.end)
    assert (recording.folder / "telemetry.csv").read_text().endswith(",,\n")
    assert len(Recording(tmp_path)) == 11
    record(tmp_path, 2.0, overwrite=True)
    assert len(Recording(tmp_path)) == 21 and len(Recording(recording.folder)) > 500


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits")
def test_an_event_that_does_not_fit_leaves_the_earlier_ones(tmp_path):
    ending = """
import resource
resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))
for size in 10, 10_000:
    world.events.append(sim3d.events.Event(kind="x" * size, time=world.time, ships=()))
    world.step()
"""
    result = subprocess.run([sys.executable, "-B", "-c", ENDLESS + ending, tmp_path], capture_output=True)
    assert b"is kept up to" in result.stderr
    assert [event.kind for event in Recording(tmp_path).events] == ["x" * 10]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("recording/header.json", '{"version": 2}', "Upgrade sim3d"),
        ("recording/header.json", None, "is not a recording"),
        ("recording/frames.jsonl", "", "is empty"),
        ("recording/frames.jsonl", "[1]\n", "frames.jsonl, line 1"),
        (
            "recording/frames.jsonl",
            '[[["a",0,[0,0,0],[0,0,0],[0,0,0,1],[0,0,0],[0,0,0],1,{"99":1}]]]\n',
            "thrusters",
        ),
        ("recording/look_0.json", None, "look_0.json"),
        ("recording/look_0.glb", "nonsense", "look_0.glb"),
        ("events.json", "[{}]", "events.json"),
    ],
)
def test_a_damaged_or_newer_recording_is_refused_clearly(steady, tmp_path, name, content, message):
    folder = shutil.copytree(steady.folder, tmp_path / "copy")
    (folder / name).unlink()
    if content is not None:
        (folder / name).write_text(content)
    with pytest.raises(sim3d.Sim3dError, match=message):
        recording = Recording(folder)
        _ = recording.events, recording[0].figures[0].look.meshes


def test_a_recording_of_format_1_still_opens():
    recording = Recording(Path(__file__).parent / "format_1")
    last = recording[-1].figures[0]
    assert (last.name, last.mass, last.thrusts, last.damage) == ("box", 100, {0: 25}, {0: 0.5})
    assert last.position == pytest.approx((0.5 * 0.25 * 0.2**2, 0, 0))
    with Renderer(32, 32) as renderer:
        assert renderer.draw(recording[-1], free_camera(last))[16, 16].min() > 30


def test_a_recording_refuses_to_run_backward(tmp_path):
    with sim3d.World() as world:
        world.add("freeflyer")
        start = world.save_state()
        with Recorder(world, tmp_path), pytest.raises(sim3d.Sim3dError, match=r"went back from 0\.5 s"):
            world.run(0.5)
            world.restore_state(start)
            world.step()
    assert Recording(tmp_path).end == pytest.approx(0.5)


def test_clearing_the_worlds_events_loses_none_from_the_recording(tmp_path):
    with sim3d.World() as world:
        for y, start in ((0, 2), (50, 4), (100, 6)):
            world.add("freeflyer", position=(0, y, 0))
            world.add("freeflyer", position=(start, y, 0), velocity=(-1, 0, 0))
        with Recorder(world, tmp_path):
            for _ in range(70):
                world.step()
                world.events.clear()
    assert [event.kind for event in Recording(tmp_path).events] == ["collision"] * 3
