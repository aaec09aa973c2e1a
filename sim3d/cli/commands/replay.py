"""`sim3d replay`: open a recording."""

import contextlib
import time
from pathlib import Path
from typing import Annotated

import typer

from sim3d.cli.output import messages


def replay(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder that `sim3d run --out` wrote.")],
    video: Annotated[Path | None, typer.Option(metavar="FILE", help="Write an .mp4 or .gif video.")] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a page that plays from disk.")
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw a ship's estimate beside the truth.")
    ] = None,
    camera: Annotated[str, typer.Option(metavar="NAME", help="tracking, chase, free or port.")] = "tracking",
    ship: Annotated[str | None, typer.Option(metavar="NAME", help="The ship to follow.")] = None,
    seconds: Annotated[
        float, typer.Option(metavar="S", help="The most that the flight may last in it, before a 1 s still.")
    ] = 15.0,
    width: Annotated[int | None, typer.Option(metavar="PIXELS", help="The video's width.")] = None,
    port: Annotated[int, typer.Option(metavar="N", help="The page's port, or the next that is free.")] = 8080,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an earlier file.")] = False,
) -> None:
    """Watch a recording in a browser, or make a video or a web page of it."""
    from sim3d.recording import Recording
    from sim3d.recording.layout import is_replay_page
    from sim3d.view.outputs import progress_teller
    from sim3d.view.player import serve_recording
    from sim3d.view.replay import write_replay
    from sim3d.view.video import write_video
    from sim3d.writing import Permission

    recording = Recording(folder)
    if html is not None:
        Permission(overwrite, is_replay_page).check(html)
    if plot is not None:
        from sim3d.recording.estimate_plot import plot_estimate

        plot_estimate(recording, plot, ship)
        messages.print(f"Wrote {plot}")
    if video is not None:
        progress = progress_teller(messages.print)
        write_video(
            recording,
            video,
            camera=camera,
            ship=ship,
            seconds=seconds,
            width=width,
            overwrite=overwrite,
            progress=progress,
        )
        messages.print(f"Wrote {video}")
    if html is not None:
        write_replay(recording, html, camera=camera, ship=ship, overwrite=overwrite)
        messages.print(f"Wrote {html}")
    if video is None and html is None and plot is None:
        server = serve_recording(recording, camera=camera, ship=ship, port=port)
        with contextlib.closing(server), contextlib.suppress(KeyboardInterrupt):
            server.announce(messages.print)
            while True:
                time.sleep(60)
