"""A recording as an MP4 or GIF file, drawn with no display."""

import math
import subprocess
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from PIL import Image

from sim3d.errors import InputError, number
from sim3d.model.files import PathLike
from sim3d.processes import reader_may_have_ended
from sim3d.recording.reading import Recording
from sim3d.render import Renderer
from sim3d.render.cameras import camera_for, check_view
from sim3d.render.marks import Trails
from sim3d.render.pen import write
from sim3d.render.snapshot import Figure
from sim3d.units import quantity
from sim3d.view import film
from sim3d.view.captions import caption_of
from sim3d.writing import Permission, bearing, whole_file

_MP4 = "-vf tpad=stop_mode=clone:stop_duration=1 -c:v libx264 -preset veryfast -crf 19 -pix_fmt yuv420p"
_GIF = "-vf split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1:dither=none"
_FORMATS = {
    ".mp4": (800, 20.0, f"{_MP4} -movflags +faststart"),
    ".gif": (560, 12.5, f"{_GIF} -final_delay 100"),
}
"""The width in pixels, the frames in a second, and ffmpeg's options. Both end on a still of one second."""
_SIGNATURES = {
    ".mp4": rb"x264 - core[ -~]* subme=2 [ -~]* crf=19\.0 ",
    ".gif": rb"\AGIF89a.{775}!\xff\x0bNETSCAPE.*!\xf9\x04\x05\x64\x00.\x00,",
}
"""The traces of those options, which tell our videos from others: the encoder's settings, or the still."""


def video_permission(path: Path, overwrite: bool) -> Permission:
    """Lets a video replace an earlier one of ours at `path`, and no other file."""
    if path.suffix.lower() not in _FORMATS:
        raise InputError(f"A video's name must end in .mp4 or .gif, and {path} does not")
    return Permission(overwrite, bearing(_SIGNATURES[path.suffix.lower()]))


def write_video(
    recording: Recording,
    path: PathLike,
    *,
    camera: str = "tracking",
    ship: str | None = None,
    seconds: float = 15.0,
    width: int | None = None,
    overwrite: bool = False,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> None:
    """Write a 16:9 video. A flight that is longer than `seconds` is sped up, least of all near its events."""
    path = Path(path)
    permission = video_permission(path, overwrite)
    check_view(camera)
    usual_width, rate, options = _FORMATS[path.suffix.lower()]
    half = number("width", usual_width if width is None else width, 64, 3840) / 2
    size = 2 * round(half), 2 * round(half * 9 / 16)
    times = film.frame_times(recording, rate, number("seconds", seconds, 0.1, 3600))
    name = film.star_of(recording, ship)

    def pictures() -> Iterator[Image.Image]:
        trails, renderer = Trails(), Renderer(*size, smooth=True, shadows=True)
        for done, frame in enumerate(film.frames(recording, times, rate), 1):
            trails.extend(frame.snapshot)
            figure = frame.snapshot.find(name)
            pixels = renderer.draw(frame.snapshot, camera_for(camera, figure, frame.snapshot), trails)
            progress(done, len(times))
            yield _captioned(Image.fromarray(pixels), frame, figure)

    with whole_file(path, permission) as draft:
        _encode(pictures(), draft, f"-s {size[0]}x{size[1]} -r {rate} -i - {options}")


def _encode(pictures: Iterable[Image.Image], path: Path, options: str) -> None:
    from imageio_ffmpeg import get_ffmpeg_exe

    # The library's own writer does not look at the encoder's status, so it would miss a full disk.
    words = f"-v error -y -f rawvideo -pix_fmt rgb24 {options}".split()
    command = [get_ffmpeg_exe(), *words, str(path.absolute())]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as encoder:
        assert encoder.stdin is not None
        with reader_may_have_ended():
            for picture in pictures:
                encoder.stdin.write(picture.tobytes())
        complaint = encoder.communicate()[1].decode(errors="replace").strip()
    if encoder.returncode or complaint:
        reason = complaint.partition("\n")[0].rpartition("] ")[2] or f"status {encoder.returncode}"
        raise OSError(f"the encoder failed. Is the disk full? ({reason})")


def _captioned(picture: Image.Image, frame: film.Frame, ship: Figure | None) -> Image.Image:
    size = max(8, round(picture.height / 27))
    lines = [f"{frame.snapshot.time:.1f} s" + (f", at {frame.pace}" if frame.speed else "")]
    if ship:
        lines.insert(0, f"{ship.name}: {ship.stage.replace('_', ' ') or 'coasting'}")
        if docking := ship.docking:
            # Not the closing speed, which is along the target's axis and misleads on the way round to it.
            speed = math.hypot(docking.conditions.closing_speed, docking.conditions.lateral_speed)
            lines += [f"range {quantity(docking.range, 'm')}", f"relative speed {quantity(speed, 'm/s')}"]
        else:
            spin = math.degrees(math.hypot(*ship.angular_velocity))
            lines += [f"speed {quantity(math.hypot(*ship.velocity), 'm/s')}", f"spin {spin:.1f} deg/s"]
    if loads := ship and ship.docking and ship.docking.loads:
        lines.append(f"load {quantity(max(loads[:3]), 'N')}, {quantity(max(loads[3:]), 'N m')}")
    events = [event for event in frame.events if ship is None or ship.name in event.ships]
    lines += [f"{event.time:.1f} s: {caption_of(event)}" for event in events[-1:]]
    for row, line in enumerate(lines):
        color = (255, 255, 255) if row == 0 else (150, 200, 240)
        write(picture, size, size * (1.8 + 1.3 * row), line, size, color)
    return picture
