"""What `sim3d run` makes of a flight, beside its verdict."""

import contextlib
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from sim3d.recording import Recorder, Recording, layout
from sim3d.view.replay import write_replay
from sim3d.view.video import check_video, write_video
from sim3d.view.viewer import Viewer
from sim3d.world import World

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
    say: Say = print,
) -> Iterator[None]:
    """Record and show `world` while the block steps it, then write the replay page and the video.

    The paths are checked first. After Ctrl-C the files cover the flight so far. After a flight that
    ran to its end, the view stays up until Ctrl-C.
    """
    if video is not None:
        check_video(video, overwrite)
    with contextlib.ExitStack() as stack:
        recorder = viewer = interruption = None
        if out is not None or video is not None:
            folder = out or stack.enter_context(tempfile.TemporaryDirectory(prefix="sim3d-"))
            recorder = stack.enter_context(Recorder(world, folder, title, overwrite))
        if view:
            viewer = stack.enter_context(Viewer(world, title=title, say=say))
        try:
            yield
        except KeyboardInterrupt as error:
            interruption = error
        if recorder:
            recorder.close()
            _finish(Recording(recorder.folder), out, video, say)
        if interruption:
            raise interruption
        if viewer:
            viewer.wait()


def _finish(recording: Recording, out: Path | None, video: Path | None, say: Say) -> None:
    """Write the files that need the whole flight, to places that were checked before it."""
    if out is not None:
        write_replay(recording, out / layout.REPLAY)
        say(f"Wrote {layout.TELEMETRY}, {layout.EVENTS} and {layout.REPLAY} in {out}")
    if video is not None:
        write_video(recording, video, overwrite=True, progress=progress_teller(say))
        say(f"Wrote {video}")


def progress_teller(say: Say) -> Callable[[int, int], None]:
    """A `progress` for `write_video` that speaks now and then."""
    due = 0.0

    def tell(done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _PROGRESS_SECONDS
            say(f"Drawing frame {done} of {total}")

    return tell
