"""The only module that talks to pybullet: private clients, set up for space."""

import contextlib
import importlib
import math
import os
import tempfile
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from sim3d.bullet.shape_files import write_body
from sim3d.collision.shape import Shape
from sim3d.compiled import Array
from sim3d.spatial import Quat, Vec


def _import_quietly() -> Any:
    """pybullet's C code prints a banner on import."""
    kept = os.dup(2)
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 2)
        try:
            return importlib.import_module("pybullet")
        finally:
            os.dup2(kept, 2)
            os.close(kept)


pybullet = _import_quietly()

# Calls made every step are handed out bare, with `BulletClient.id` as their last argument.
step: Callable[[int], None] = pybullet.stepSimulation
set_pose: Callable[[int, Vec, Quat, int], None] = pybullet.resetBasePositionAndOrientation
set_velocity: Callable[[int, Vec, Vec, int], None] = pybullet.resetBaseVelocity
get_pose: Callable[[int, int], tuple[Vec, Quat]] = pybullet.getBasePositionAndOrientation
get_velocity: Callable[[int, int], tuple[Vec, Vec]] = pybullet.getBaseVelocity

Link: TypeAlias = tuple[int, int]
"""A body and one of its links."""
Point: TypeAlias = tuple[int, int, int, int, int, Vec, Vec, Vec, float, float, float, Vec, float, Vec]
"""Flags, two bodies, their links, a point on each, normal, distance, normal force, two frictions and axes."""

_REMOVALS_BEFORE_RENEWAL = 200
_OUR_THRESHOLD, _USUAL_THRESHOLD = 1e-5, 0.02
"""Contact points are kept while they are within this share of a piece's size."""
_MAX_SPARE_CLIENTS = 2

_spare_clients: list[int] = []


def _connect() -> int:
    """A client other than 0, which is the one that a user's own calls reach when they name none."""
    with contextlib.suppress(IndexError):
        return _spare_clients.pop()
    client: int = pybullet.connect(pybullet.DIRECT)
    if client != 0:
        return client
    # While 0 is taken, start the next one too.
    _spare_clients.extend(pybullet.connect(pybullet.DIRECT) for _ in range(_MAX_SPARE_CLIENTS))
    pybullet.disconnect(0)
    return _spare_clients.pop()


def _release(client: int) -> None:
    """Emptying a client is thirty times quicker than starting one."""
    if len(_spare_clients) < _MAX_SPARE_CLIENTS:
        pybullet.resetSimulation(physicsClientId=client)
        _spare_clients.append(client)
    else:
        pybullet.disconnect(client)


class BulletClient:
    """A pybullet client with no gravity, damping or speed clamp. Poses are those of principal frames."""

    def __init__(self) -> None:
        self.id = _connect()
        self.close = weakref.finalize(self, _release, self.id)
        self._step_length = math.nan
        self._removals = 0
        pybullet.setPhysicsEngineParameter(
            enableFileCaching=0,
            restitutionVelocityThreshold=0,
            contactERP=0,
            solverResidualThreshold=1e-22,
            contactSlop=0,
            deterministicOverlappingPairs=1,
            physicsClientId=self.id,
        )

    @property
    def worn(self) -> bool:
        """Whether it is time for a new client: pybullet keeps some memory of each body that it ever held."""
        return self._removals >= _REMOVALS_BEFORE_RENEWAL

    def set_step_length(self, seconds: float) -> None:
        if seconds != self._step_length:
            self._step_length = seconds
            pybullet.setTimeStep(seconds, self.id)

    def keep_only_close_points(self, on: bool) -> None:
        """This one setting is the whole process's, so it is on only while our bodies may touch."""
        threshold = _OUR_THRESHOLD if on else _USUAL_THRESHOLD
        pybullet.setPhysicsEngineParameter(contactBreakingThreshold=threshold, physicsClientId=self.id)

    def set_solver_rounds(self, most: int) -> None:
        """The contact solver stops sooner once it has converged."""
        pybullet.setPhysicsEngineParameter(numSolverIterations=most, physicsClientId=self.id)

    def set_slop(self, depth: float) -> None:
        """Let surfaces overlap by `depth` (m) before they bear."""
        pybullet.setPhysicsEngineParameter(contactSlop=depth, physicsClientId=self.id)

    def add_bare_body(self, position: Vec) -> int:
        """A body of unit mass and inertia that cannot be touched. Many in one place are slow all the same."""
        body: int = pybullet.createMultiBody(
            1.0, basePosition=position, useMaximalCoordinates=True, physicsClientId=self.id
        )
        self.set_mass(body, 1.0, np.ones(3))
        self._free(body)
        return body

    def add_shaped_body(self, shape: Shape, center: Array, axes: Quat, fixed: bool = False) -> int:
        """A body with this center of mass and these principal axes. Surface n is link n - 1."""
        flags = pybullet.URDF_INITIALIZE_SAT_FEATURES | pybullet.URDF_IGNORE_VISUAL_SHAPES
        flags |= pybullet.URDF_MAINTAIN_LINK_ORDER | pybullet.URDF_USE_INERTIA_FROM_FILE
        with tempfile.TemporaryDirectory(prefix="sim3d-") as folder:
            path = write_body(Path(folder), shape, center, axes)
            body: int = pybullet.loadURDF(str(path), flags=flags, useFixedBase=fixed, physicsClientId=self.id)
        self._free(body)
        for link, surface in enumerate(shape.surfaces, -1):
            # pybullet multiplies the coefficients of the two bodies that touch.
            self._change(
                body,
                link,
                lateralFriction=math.sqrt(surface.friction),
                restitution=math.sqrt(surface.restitution),
                contactProcessingThreshold=0,
            )
        return body

    def remove(self, body: int) -> None:
        self._removals += 1
        pybullet.removeBody(body, self.id)

    def set_mass(self, body: int, mass: float, moments: Array) -> None:
        self._change(body, -1, mass=mass, localInertiaDiagonal=moments.tolist())

    def set_collisions(self, first: Link, second: Link, on: bool) -> None:
        pybullet.setCollisionFilterPair(first[0], second[0], first[1], second[1], int(on), self.id)

    def forget_contacts(self, link: Link) -> None:
        """Drop the points that pybullet remembers from earlier steps."""
        pybullet.setCollisionFilterGroupMask(*link, 1, -1, self.id)

    def contact_points(self) -> tuple[Point, ...]:
        """The points of the last step, as they were at its start. Some are near misses."""
        points: tuple[Point, ...] = pybullet.getContactPoints(-1, -1, -2, -2, self.id)
        return points

    def points_between(self, first: Link, second: Link) -> tuple[Point, ...]:
        """The same, for two links."""
        points: tuple[Point, ...] = pybullet.getContactPoints(
            first[0], second[0], first[1], second[1], self.id
        )
        return points

    def _free(self, body: int) -> None:
        self._change(body, -1, linearDamping=0, angularDamping=0, maxJointVelocity=1e30)

    def _change(self, body: int, link: int, **settings: object) -> None:
        pybullet.changeDynamics(body, link, physicsClientId=self.id, **settings)
