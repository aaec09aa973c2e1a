"""Live plots of one ship's motion, and of its approach to a port."""

import math

import numpy as np
import viser
from viser import uplot

from sim3d.render.snapshot import Figure

_SAMPLES = 400
_COLORS = ("#7cc7ff", "#ffb347")
_DOCKING_PLOTS = (
    ("Range (m)", "Offset (m)"),
    ("Closing (m/s)", "Side (m/s)"),
    ("Pitch, yaw (°)", "Roll (°)"),
)
_MOTION_PLOTS = (("Speed (m/s)",), ("Spin (°/s)",))


class Plots:
    """They hold the whole time since the ship or its target was chosen, more thinly as that grows."""

    def __init__(self, gui: viser.GuiApi) -> None:
        self._plots = [(names, _add_plot(gui, names)) for names in _DOCKING_PLOTS + _MOTION_PLOTS]
        self._samples: list[tuple[float, ...]] = []
        self._subject: object = None
        self._sent: object = None

    def add(self, time: float, ship: Figure) -> None:
        """Take a sample. An earlier time than the last forgets what came after it."""
        docking, samples = ship.docking, self._samples
        subject = ship.name, docking and (docking.port, docking.target, docking.target_port)
        if subject != self._subject:
            self._subject = subject
            samples.clear()
        while samples and samples[-1][0] >= time:
            samples.pop()
        if len(samples) >= _SAMPLES:
            del samples[1::2]
        if len(samples) > 1 and time - samples[-1][0] < (time - samples[0][0]) / _SAMPLES:
            return
        approach = (0.0,) * 6
        if docking:
            now = docking.conditions
            speeds, angles = (now.closing_speed, now.lateral_speed), (now.pitch_yaw_deg, now.roll_deg)
            approach = docking.range, now.lateral_offset, *speeds, *angles
        motion = math.hypot(*ship.velocity), math.degrees(math.hypot(*ship.angular_velocity))
        samples.append((time, *approach, *motion))

    def refresh(self, docking: bool) -> None:
        """Send the samples to the page."""
        if (state := (self._subject, self._samples[-1])) == self._sent:
            return
        self._sent = state
        times, *columns = np.reshape(self._samples, (-1, 9)).T.copy()
        for names, plot in self._plots:
            values, columns = columns[: len(names)], columns[len(names) :]
            plot.visible = docking == (names in _DOCKING_PLOTS)
            if plot.visible:
                plot.data = (times, *values)


def _add_plot(gui: viser.GuiApi, names: tuple[str, ...]) -> viser.GuiUplotHandle:
    lines = [
        uplot.Series(label=name, stroke=color, width=1.5, points={"show": False})
        for name, color in zip(names, _COLORS, strict=False)
    ]
    return gui.add_uplot(
        (np.zeros(1),) * (1 + len(names)),
        (uplot.Series(label="Time (s)"), *lines),
        scales={"x": uplot.Scale(time=False)},
        axes=(uplot.Axis(size=32), uplot.Axis(size=44)),
        legend=uplot.Legend(live=False),
        height=120,
        visible=False,
    )
