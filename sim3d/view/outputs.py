"""What `sim3d run` makes of a flight, beside its verdict."""

import contextlib
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from sim3d.recording import Recorder, Recording, layout
from sim3d.view.replay import write_replay
from sim3d.view.video import video_permission, write_video
from sim3d.view.viewer import Viewer
from sim3d.world import World
from sim3d.writing import whole_file

Say = Callable[[str], object]
_PROGRESS_SECONDS = 10.0


@contextlib.contextmanager
def outputs(
    world: World,
    *,
    title: str = "",
    out: Path | None = None,
    video: Path | None = None,
    view: bool = False,
    overwrite: bool = False,
    telemetry: Iterable[str] = (),
    say: Say = print,
    verdict: Callable[[], tuple[bool, str] | None] = lambda: None,
) -> Iterator[None]:
    """Record and show `world` while the block steps it, then write the replay page and the video.

    The paths are checked and locked first. After Ctrl-C the files cover the flight so far, but replace no
    earlier ones. After a flight that ran to its end, the view stays up until Ctrl-C. `verdict` is
    asked after such a flight whether it went well, and why.
    """
    with contextlib.ExitStack() as viewing, contextlib.ExitStack() as files:
        recorder = viewer = interruption = draft = None
        if video is not None:
            draft = files.enter_context(whole_file(video, video_permission(video, overwrite)))
        if out is not None or video is not None:
            folder = out or files.enter_context(tempfile.TemporaryDirectory(prefix="sim3d-"))
            recorder = files.enter_context(Recorder(world, folder, title, overwrite, telemetry=telemetry))
        if view:
            viewer = viewing.enter_context(Viewer(world, title=title, say=say))
        try:
            yield
        except KeyboardInterrupt as error:
            interruption = error
        outcome = None if interruption else verdict()
        if recorder:
            if outcome:
                recorder.note_verdict(*outcome)
            recording = Recording(recorder.stop(finished=not interruption))
            if out is not None:
                _write_page(recording, out, say)
            if video is not None and interruption and video.exists():
                say(f"The flight did not reach its end, so the earlier {video} stays")
            elif draft is not None:
                write_video(recording, draft, progress=progress_teller(say))
                files.close()
                say(f"Wrote {video}")
        files.close()
        if interruption:
            raise interruption
        if viewer:
            viewer.wait(outcome)


def _write_page(recording: Recording, out: Path, say: Say) -> None:
    if recording.folder != out:
        say(f"The flight did not reach its end, so the earlier recording in {out} stays")
    write_replay(recording, recording.folder / layout.REPLAY)
    say(f"Wrote {layout.TELEMETRY}, {layout.EVENTS} and {layout.REPLAY} in {recording.folder}")


def progress_teller(say: Say) -> Callable[[int, int], None]:
    """A `progress` for `write_video` that speaks now and then."""
    due = 0.0

    def tell(done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _PROGRESS_SECONDS
            say(f"Drawing frame {done} of {total}")

    return tell
