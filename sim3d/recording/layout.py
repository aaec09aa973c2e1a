"""The files of a recording's folder, and how they are told from a user's own."""

import itertools
from pathlib import Path

import msgspec
from msgspec import Struct

from sim3d.recording import details
from sim3d.writing import Permission, bearing

FORMAT_VERSION = 1

TELEMETRY = "telemetry.csv"
EVENTS = "events.json"
REPLAY = "replay.html"
STORE = "recording"
"""A folder of all that is needed to show the flight again, with no model files."""
HEADER = f"{STORE}/header.json"
FRAMES = f"{STORE}/frames.jsonl"
"""One `Snapshot` on each line, in which a look is a number."""
VERDICT = f"{STORE}/verdict.json"
"""Whether a run went well, and why. A flight that is not a run's, or did not finish, has none."""
OUTLINE = f"{STORE}/look_{{}}.json"
MESHES = f"{STORE}/look_{{}}.glb"


class Header(Struct):
    version: int
    title: str = ""


is_replay_page = bearing(rb'<meta name="generator" content="sim3d replay">|window\.__VISER_EMBED_DATA__=')
"""The second mark is that of the pages in folders of sim3d 0.1."""
_is_telemetry = bearing(rb"\A(\xef\xbb\xbf)?time,ship,x,y,z,vx,vy,vz,qx,qy,qz,qw,")
_is_details = bearing(rb"\A(\xef\xbb\xbf)?time,ship,")
_MAX_HEADER_BYTES = 1_000_000


def files_in(folder: Path) -> list[Path]:
    """The places of a recording's files in `folder`, whether or not they are taken."""
    numbers = itertools.takewhile(lambda n: (folder / OUTLINE.format(n)).exists(), itertools.count())
    looks = [name.format(number) for number in numbers for name in (OUTLINE, MESHES)]
    names = TELEMETRY, EVENTS, REPLAY, HEADER, FRAMES, VERDICT, *details.FILES.values()
    return [folder / name for name in (*names, *looks)]


def permission(folder: Path, overwrite: bool) -> Permission:
    """Lets a recording replace an earlier one in `folder`, and no other file."""

    def ours(path: Path) -> bool:
        if path.name == REPLAY:
            return is_replay_page(path)
        if path.name == TELEMETRY:
            return _is_telemetry(path)
        if path.name in details.FILES.values():
            return _is_details(path)
        return _has_header(folder) and (not path.name.startswith("look_") or path in files_in(folder))

    return Permission(overwrite, ours)


def _has_header(folder: Path) -> bool:
    try:
        with (folder / HEADER).open("rb") as file:
            msgspec.json.decode(file.read(_MAX_HEADER_BYTES), type=Header)
    except (OSError, ValueError, RecursionError):
        return False
    return True
