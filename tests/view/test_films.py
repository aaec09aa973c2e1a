"""Videos, and the commands that make them."""

import json
import os
import signal
import subprocess
import sys

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image

import sim3d
from sim3d.recording import Recording
from sim3d.view import film, write_video


def command(*arguments, **options):
    return subprocess.run(
        [sys.executable, "-m", "sim3d", *arguments], capture_output=True, text=True, **options
    )


def test_a_long_flight_is_sped_up_least_at_its_events(docked):
    recording, _ = docked
    times = film.frame_times(recording, 20, 10)
    assert (times[0], times[-1]) == (recording.start, recording.end) and len(times) <= 201
    gaps = np.diff(times)
    assert 0.049 < gaps[np.searchsorted(times, recording.events[0].time)] < gaps[0] / 2
    assert np.diff(film.frame_times(recording, 20, 1e4)) == pytest.approx(0.05, rel=1e-2)
    assert any(frame.snapshot.contacts for frame in film.frames(recording, times, 20))


def test_an_mp4_shows_the_flight(docked, tmp_path):
    write_video(docked[0], tmp_path / "a.mp4", seconds=0.25, width=161)
    about, *frames = imageio_ffmpeg.read_frames(str(tmp_path / "a.mp4"))
    assert about["size"] == (160, 90) and len(frames) == 6 + 20
    first, last = (np.frombuffer(frame, np.uint8).astype(int) for frame in (frames[0], frames[-1]))
    assert first.mean() > 10 and np.abs(last - first).mean() > 5
    assert [path.name for path in tmp_path.iterdir()] == ["a.mp4"]


def test_a_failed_video_leaves_the_earlier_one(docked, tmp_path):
    def interrupt(done, total):
        raise KeyboardInterrupt

    write_video(docked[0], path := tmp_path / "a.gif", seconds=0.1, width=64)
    earlier = path.read_bytes()
    with pytest.raises(sim3d.Sim3dError, match="already exists"):
        write_video(docked[0], path)
    with pytest.raises(KeyboardInterrupt):
        write_video(docked[0], path, width=64, overwrite=True, progress=interrupt)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [earlier]


def test_an_encoder_that_runs_out_of_room_is_an_error(docked, tmp_path):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)

    def shrink():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))

    arguments = (
        "replay",
        docked[0].folder,
        "--video",
        tmp_path / "a.mp4",
        "--seconds",
        "0.2",
        "--width",
        "160",
    )
    # Python would cut its own bytecode files short at the limit, and fail on them ever after.
    result = command(*arguments, preexec_fn=shrink, env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"})
    assert result.returncode == 1 and "disk full?" in result.stderr and not list(tmp_path.iterdir())


def test_run_writes_every_output_and_replay_opens_them(tmp_path):
    (scenario := tmp_path / "drift.toml").write_text(
        'duration = 0.2\n[[ship]]\nname = "a"\nmodel = "freeflyer"\nangular_velocity = [0, 0, 1]\n'
    )
    out = tmp_path / "new" / "out"
    result = command("run", scenario, "--out", out, "--video", tmp_path / "a.gif", "--json")
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout)["time"] == Recording(out).end
    assert {"telemetry.csv", "events.json", "replay.html"} < {path.name for path in out.iterdir()}
    assert Image.open(tmp_path / "a.gif").n_frames >= 3

    result = command("replay", out, "--html", tmp_path / "chase.html", "--camera", "chase")
    assert result.returncode == 0 and (tmp_path / "chase.html").stat().st_size > 1e5
    result = command("run", scenario, "--out", tmp_path / "other", "--video", tmp_path / "a.avi")
    assert result.returncode == 2 and ".mp4 or .gif" in result.stderr and not (tmp_path / "other").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(
    ("words", "cue"), [("fly --port 0", "http://127.0.0.1:"), ("run short.toml --view", "The flight is over")]
)
def test_the_page_is_served_until_ctrl_c_and_the_recording_is_kept(words, cue, tmp_path, wait_for):
    (scenario := tmp_path / "short.toml").write_text('duration = 1\n[[ship]]\nname = "a"\nmodel = "corsair"')
    given = [scenario if word == scenario.name else word for word in words.split()]
    arguments = [sys.executable, "-m", "sim3d", *given, "--out", tmp_path]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any(cue in line for line in process.stderr)
            table = tmp_path / "telemetry.csv"
            wait_for(lambda: table.exists() and table.read_text().count("\n") > 10)
            process.send_signal(signal.SIGINT)
            assert process.wait(240) == 0
        finally:
            process.kill()
    assert Recording(tmp_path).end > 0 and (tmp_path / "replay.html").exists()
