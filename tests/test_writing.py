"""Nothing stored is lost: the shared writer, and each kind of result that goes through it."""

import os
import subprocess
from pathlib import Path

import imageio_ffmpeg
import pytest
from PIL import Image

import sim3d
from sim3d.errors import InputError
from sim3d.recording import Recorder, Recording
from sim3d.view import write_replay, write_video
from sim3d.view.outputs import outputs
from sim3d.writing import Permission, WriteError, bearing, whole_file, whole_files

OURS = Permission(True, bearing(rb"\Aours"))


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def save(folder, text, parts, permission=OURS):
    with whole_files(folder / "main", permission, lambda: folder.glob("parts/[0-9]")) as draft:
        (draft / "parts").mkdir()
        for name in ["main", *(f"parts/{part}" for part in parts)]:
            (draft / name).write_text(text)


def test_a_result_is_replaced_as_a_whole_and_leaves_no_litter(tmp_path):
    save(tmp_path, "ours 1", "12")
    (tmp_path / "parts/notes").write_text("mine")
    save(tmp_path, "ours 2", "23")
    new = dict.fromkeys(["main", "parts/2", "parts/3"], b"ours 2")
    assert contents(tmp_path) == new | {"parts/notes": b"mine"}
    assert sorted(path.name for path in tmp_path.iterdir()) == ["main", "parts"]


@pytest.mark.parametrize("failing", range(6))
@pytest.mark.parametrize("error", [KeyboardInterrupt(), PermissionError(13, "in use")])
def test_a_swap_that_fails_at_any_move_is_undone(tmp_path, monkeypatch, failing, error):
    save(tmp_path, "ours 1", "12")
    before, moves, replace = contents(tmp_path), iter(range(99)), Path.replace

    def flaky(source, destination):
        if next(moves) == failing:
            raise error
        return replace(source, destination)

    monkeypatch.setattr(Path, "replace", flaky)
    with pytest.raises((KeyboardInterrupt, WriteError)):
        save(tmp_path, "ours 2", "23")
    assert contents(tmp_path) == before


def test_an_input_and_a_strangers_file_stop_the_whole_swap(tmp_path):
    save(tmp_path, "ours 1", "1")
    (tmp_path / "parts/x").write_text("mine")
    os.link(tmp_path / "parts/1", tmp_path / "alias")
    before = contents(tmp_path)
    with pytest.raises(InputError, match="not an earlier result"):
        save(tmp_path, "ours 2", "1x")
    with pytest.raises(InputError, match="is an input"):
        save(tmp_path, "ours 2", "2", Permission(True, OURS.ours, [tmp_path / "alias"]))
    assert contents(tmp_path) == before


def test_a_file_that_appears_meanwhile_is_kept(tmp_path):
    with pytest.raises(InputError, match="already exists"), whole_file(tmp_path / "a", OURS) as draft:
        draft.write_text("ours")
        (tmp_path / "a").write_text("mine")
    assert contents(tmp_path) == {"a": b"mine"}


@pytest.fixture
def drifting(world):
    world.add("freeflyer", velocity=(1, 0, 0))
    return world


def test_the_second_of_two_writers_is_refused(drifting, tmp_path):
    with Recorder(drifting, tmp_path), whole_file(tmp_path / "a.gif", OURS):
        with pytest.raises(InputError, match="Another run is writing"):
            Recorder(drifting, tmp_path, overwrite=True)
        with (
            pytest.raises(InputError, match=r"writing .*a\.gif"),
            outputs(drifting, video=tmp_path / "a.gif"),
        ):
            pass
        drifting.run(1)
    assert len(Recording(tmp_path)) == 11


def test_an_interrupted_run_keeps_the_earlier_files_and_its_own_flight(drifting, tmp_path):
    places = {"out": tmp_path, "video": tmp_path / "a.gif", "overwrite": True}
    with outputs(drifting, **places):
        drifting.step()
    before = contents(tmp_path)
    with pytest.raises(KeyboardInterrupt), outputs(drifting, **places):
        drifting.run(0.3)
        raise KeyboardInterrupt
    with pytest.raises(ZeroDivisionError), outputs(drifting, **places):
        raise ZeroDivisionError
    assert contents(tmp_path).items() > before.items()
    assert len(Recording(tmp_path / "unfinished-1")) == 4 and (tmp_path / "unfinished-1/replay.html").exists()

    mine = dict.fromkeys(["recording/look_2_final.glb", "recording/look_7.glb"], b"mine")
    for name, content in mine.items():
        (tmp_path / name).write_bytes(content)
    with outputs(drifting, **places):
        drifting.run(0.2)
    after = contents(tmp_path)
    assert len(Recording(tmp_path)) == 3 and after.items() > mine.items()
    assert all(after[name] != before[name] for name in ("a.gif", "replay.html", "telemetry.csv"))


@pytest.mark.parametrize("name", ["telemetry.csv", "events.json", "replay.html", "recording/header.json"])
def test_a_recording_never_replaces_a_users_file_of_the_same_name(drifting, tmp_path, name):
    (tmp_path / "recording").mkdir()
    (tmp_path / name).write_text("[1]")
    with pytest.raises(InputError, match="never replaced"):
        Recorder(drifting, tmp_path, overwrite=True)
    assert contents(tmp_path) == {name: b"[1]"}


def test_a_page_or_video_replaces_only_one_of_ours(drifting, tmp_path):
    with Recorder(drifting, tmp_path):
        drifting.step()
    flight, frames = Recording(tmp_path), [Image.new("P", (16, 16), shade) for shade in (0, 9)]
    frames[0].save(tmp_path / "mine.gif", save_all=True, append_images=frames[1:], loop=0, duration=1000)
    encode = [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-i", "mine.gif", "mine.mp4"]
    subprocess.run(encode, cwd=tmp_path, check=True)
    before = contents(tmp_path)
    for write, name in (write_video, "mine.gif"), (write_video, "mine.mp4"), (write_replay, "telemetry.csv"):
        with pytest.raises(sim3d.Sim3dError, match="never replaced"):
            write(flight, tmp_path / name, overwrite=True)
    assert contents(tmp_path) == before
    for width in 64, 96:
        write_video(flight, tmp_path / "ours.mp4", width=width, overwrite=True)
    assert next(imageio_ffmpeg.read_frames(str(tmp_path / "ours.mp4")))["size"][0] == 96
