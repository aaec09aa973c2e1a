"""Tells the user of a ship whose thrusters are not up to its task."""

import logging
import math

import numpy as np

from sim3d.compiled import Array
from sim3d.controllers.actuation.actuator import Actuator
from sim3d.controllers.guidance.limits import GENTLE
from sim3d.envs.settings import Settings
from sim3d.envs.setups import OFF_THE_TABLE
from sim3d.envs.terms import terms_of
from sim3d.ship import Ship

_log = logging.getLogger("sim3d")


def warn_if_unable(settings: Settings, ship: Ship) -> None:
    """It is no error, since a policy may make up for a missing motion by combining the others."""
    if settings.success:
        return
    actuator = Actuator(ship.thrusters, GENTLE)
    actuator.measure()
    slides = "out_of_range" in terms_of(settings.task)
    needed = np.ones(6, bool)
    needed[:3] &= slides
    needed[OFF_THE_TABLE] &= not settings.planar
    cause = actuator.lack(needed)
    if not (cause or settings.place):
        cause = _too_slow(settings, ship, actuator.authority.max(axis=0) * needed, slides)
    if cause:
        _log.warning("%s is likely to fail the %s task: %s", ship.model.name, settings.task_name, cause)


def _too_slow(settings: Settings, ship: Ship, reach: Array, slides: bool) -> str | None:
    """Why even the greatest force and torque on all axes at once would not do, for the worst start."""
    start, tolerance = settings.start, settings.tolerance
    if slides:
        way = max(0.0, start.distance[1] - tolerance.position)
        seconds = 2.0 * math.sqrt(way * ship.mass / math.hypot(*reach[:3]))
        job = f"move {start.distance[1]:g} m and stop"
    else:
        change = math.radians(start.rate_deg[1] - tolerance.rate_deg)
        seconds = change / math.hypot(*reach[3:] / ship.inertia.diagonal())
        job = f"stop a spin of {start.rate_deg[1]:g} deg/s"
    if seconds <= settings.time_limit:
        return None
    return f"it needs at least {seconds:.1f} s to {job}, and time_limit is {settings.time_limit:g} s"
