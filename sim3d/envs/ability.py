"""Tells the user of a ship whose thrusters are not up to its task."""

import logging
import math

import numpy as np

from sim3d.compiled import Array, Rows
from sim3d.controllers.actuation.actuator import Actuator
from sim3d.controllers.guidance.limits import GENTLE
from sim3d.envs.settings import Settings
from sim3d.ship import Ship

_TURNS: Rows = np.arange(6) >= 3

_log = logging.getLogger("sim3d")


def warn_if_unable(settings: Settings, ship: Ship) -> None:
    """It is no error, since a policy may make up for a missing motion by combining the others."""
    if settings.success:
        return
    actuator = Actuator(ship.thrusters, GENTLE)
    actuator.measure()
    cause = actuator.lack(_TURNS if settings.task == "detumble" else None)
    if not (cause or settings.place):
        cause = _too_slow(settings, ship, actuator.authority.max(axis=0))
    if cause:
        _log.warning("%s is likely to fail the %s task: %s", ship.model.name, settings.task, cause)


def _too_slow(settings: Settings, ship: Ship, reach: Array) -> str | None:
    """Why even the greatest force and torque on all axes at once would not do, for the worst start."""
    start, tolerance = settings.start, settings.tolerance
    if settings.task == "detumble":
        change = math.radians(start.rate_deg[1] - tolerance.rate_deg)
        seconds = change / math.hypot(*reach[3:] / ship.inertia.diagonal())
        job = f"stop a spin of {start.rate_deg[1]:g} deg/s"
    else:
        way = max(0.0, start.distance[1] - tolerance.position)
        seconds = 2.0 * math.sqrt(way * ship.mass / math.hypot(*reach[:3]))
        job = f"move {start.distance[1]:g} m and stop"
    if seconds <= settings.time_limit:
        return None
    return f"it needs at least {seconds:.1f} s to {job}, and time_limit is {settings.time_limit:g} s"
