"""A recording as one web page, which plays from disk."""

import contextlib
from pathlib import Path

from sim3d.model.files import PathLike
from sim3d.recording.layout import is_replay_page
from sim3d.recording.reading import Recording
from sim3d.render.cameras import camera_for, check_view
from sim3d.view import film, overlay
from sim3d.view.scene import Scene
from sim3d.view.server import Server
from sim3d.writing import Permission, whole_file

_RATE = 30
_LONGEST = 45.0
_FINAL_PAUSE = 3.0


def write_replay(
    recording: Recording,
    path: PathLike,
    *,
    camera: str = "tracking",
    ship: str | None = None,
    overwrite: bool = False,
) -> None:
    """Write a page that needs no server and no network. A flight of over 45 s is played faster."""
    check_view(camera)
    with whole_file(Path(path), Permission(overwrite, is_replay_page)) as draft:
        draft.write_text(_page(recording, camera, ship), encoding="utf-8")


def _page(recording: Recording, camera: str, ship: str | None) -> str:
    name, times = film.star_of(recording, ship), film.frame_times(recording, _RATE, _LONGEST)
    with contextlib.closing(Server(port=0)) as server, server.viser.atomic():
        server.call("title", f"{recording.title or 'Replay'} · sim3d")
        scene, tape = Scene(server.viser), None
        for frame in film.frames(recording, times, _RATE):
            figure = frame.snapshot.find(name)
            view = camera_for(camera, figure, frame.snapshot)
            if tape is None:
                scene.cut(view)
            scene.show(frame.snapshot, view)
            html = overlay.instruments(figure, frame.snapshot.time, frame.pace, frame.events)
            server.call("show", html + (overlay.RETICLE if view.inside else ""))
            tape = tape or server.viser.get_scene_serializer()
            tape.insert_sleep(1 / _RATE)
        assert tape is not None
        tape.insert_sleep(_FINAL_PAUSE)
        return tape.as_html(dark_mode=True)
