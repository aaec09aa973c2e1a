"""The part of an episode's start that takes Python: the task's own `start`, and the keyword `place`."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sim3d.collision.gap import gap_between
from sim3d.compiled import Array, Rows
from sim3d.dynamics.body import MOTION
from sim3d.envs.draws import Draws
from sim3d.envs.fleet import Fleet
from sim3d.envs.rows import PENDING
from sim3d.envs.spaces import Singles
from sim3d.envs.starts import begin
from sim3d.envs.state import State
from sim3d.errors import MAX_MAGNITUDE, InputError, UnknownNameError
from sim3d.model.files import shown

_OF_TARGET = tuple(f"target_{name}" for name in MOTION)


def restart(fleet: Fleet, observations: Singles) -> None:
    """Begin an episode wherever one is due, and write its first observation."""
    which = fleet.due.nonzero()[0]
    fleet.scorer.memory.forget(which)
    fleet.pool.run(lambda _, first, last: fleet.draw_starts(first, last))
    finish_starts(fleet, which)
    results = np.empty((fleet.scorer.result_rows, fleet.count))
    fleet.score(observations, results, np.where(fleet.due, 0, PENDING).astype(np.int8))
    fleet.due[:], fleet.started = False, True


def finish_starts(fleet: Fleet, which: Rows) -> None:
    """Let the task, and then the user, change the starts that have just been drawn."""
    if len(which) and (motion := ask_task(fleet, which)) is not None:
        _move(fleet, which, motion, f"{type(fleet.scorer.task).__name__}.start")
    if place := fleet.settings.place:
        for n in which.tolist():
            rng = np.random.default_rng(fleet.episodes["events"]["state"][n])
            _move(fleet, np.array([n]), place(rng), "place")


def ask_task(fleet: Fleet, which: Rows) -> object:
    """What the task's own `start` returns for these environments."""
    if not fleet.scorer.has_start:
        return None
    with fleet.scorer.memory.working_on(which):
        return fleet.scorer.task.start(State(fleet, which, lasts=False), Draws(fleet.episodes, which))


def motion_rows(what: str, given: Any, size: int, count: int) -> Array:
    """A vector or a unit quaternion for each of `count` environments, or one for all."""
    try:
        rows = np.array(given, np.float64, ndmin=2)
    except (TypeError, ValueError):
        rows = np.empty((0, 0))
    if rows.shape not in ((1, size), (count, size)) or not (np.abs(rows) <= MAX_MAGNITUDE).all():
        each = f", or {count} rows of them" * (count > 1)
        raise InputError(f"The {what} must be {size} finite numbers{each}, not {shown(given)}")
    if size == 4:
        lengths = np.linalg.norm(rows, axis=1, keepdims=True)
        if not lengths.all():
            raise InputError(f"The {what} must not be all zeros")
        rows /= lengths
    return rows


def _move(fleet: Fleet, which: Rows, motion: object, source: str) -> None:
    target = fleet.scene.target
    known = (*MOTION, *(_OF_TARGET if target else ()))
    if not isinstance(motion, Mapping):
        raise InputError(
            f"{source} must return a dictionary with any of {', '.join(known)}, not {shown(motion)}"
        )
    for name in motion.keys() - known:
        raise UnknownNameError(f"key from {source}", name, known)
    ships = [fleet.in_world(rows, which) for rows in (fleet.bodies, fleet.targets)]
    for name, value in motion.items():
        field = name.removeprefix("target_")
        size = 4 if field == "orientation" else 3
        ships[field != name][field] = motion_rows(f"{name} from {source}", value, size, len(which))
    if target and any(name.endswith(("position", "orientation")) for name in motion):
        for k in range(len(which)):
            if gap_between(ships[0][k : k + 1], fleet.ship.shape, ships[1][k : k + 1], target.shape) < 0:
                where = ships[0]["position"][k].tolist()
                raise InputError(f"{source} has put the ship inside its target, at {where}")
    fleet.bodies[which], fleet.targets[which] = ships
    fleet.call(begin, fleet.due, int(which[0]), int(which[-1]) + 1)
