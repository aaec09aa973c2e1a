"""Outside forces: every load on a body that is neither its own thrust nor contact.

A new force is a `ForceSource` that calls `add_outside_load`. Motion, contact, stacks, latch loads and the
bounds on gaps all read that one sum, so they need no change.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Protocol

from sim3d.compiled import Rows, inline_rule, kernel, rule
from sim3d.dynamics.body import Body
from sim3d.spatial import (
    AXES,
    ZERO,
    Quat,
    Vec,
    add,
    add_scaled,
    cross,
    norm,
    put,
    quat,
    rotate,
    scale,
    sub,
    times,
    vec,
)

_STEP_SLACK = 1e-6
"""A load that outlasts a step by less than this share of it ends with that step."""


@inline_rule
def add_steady_load(body: Body, force: Vec, torque: Vec) -> None:
    """Add a world-frame force (N) at the center of mass, and a world-frame torque (N m)."""
    total, body.has_outside_load = body.outside, True
    put(total.world_force, add(vec(total.world_force), force))
    put(total.world_torque, add(vec(total.world_torque), torque))


@rule
def add_outside_load(body: Body, force: Vec, torque: Vec, arm: Vec, in_world_frame: bool) -> None:
    """Add a force (N) and a torque (N m) that are steady, through the step, in the world or the body frame.

    The force acts at `arm`: meters from the center of mass, in the body frame.
    """
    total = body.outside
    body.has_outside_load = True
    if in_world_frame:
        add_steady_load(body, force, torque)
        total.turns |= arm != ZERO
        for k in range(3):
            put(total.world_moments[k], add_scaled(vec(total.world_moments[k]), force, arm[k]))
    else:
        total.turns = True
        put(total.body_force, add(vec(total.body_force), force))
        put(total.body_torque, add(vec(total.body_torque), add(torque, cross(arm, force))))


@rule
def pass_outside_load(member: Body, stack: Body, turn: Quat, arm: Vec) -> None:
    """Add a member's load to its stack's. `turn` and `arm` place its axes and center of mass in the stack."""
    own = member.outside
    add_outside_load(stack, rotate(turn, vec(own.body_force)), rotate(turn, vec(own.body_torque)), arm, False)
    add_outside_load(stack, vec(own.world_force), vec(own.world_torque), arm, True)
    for k in range(3):
        for j, share in enumerate(rotate(turn, AXES[k])):
            moment = stack.outside.world_moments[j]
            put(moment, add_scaled(vec(moment), vec(own.world_moments[k]), share))


@inline_rule
def outside_load(body: Body, orientation: Quat) -> tuple[Vec, Vec]:
    """The outside force, and its torque about the center of mass, in the world frame at this orientation."""
    if body.outside.turns:
        return _turned_load(body, orientation)
    return vec(body.outside.world_force), vec(body.outside.world_torque)


@rule
def _turned_load(body: Body, orientation: Quat) -> tuple[Vec, Vec]:
    total = body.outside
    torque = add(vec(total.world_torque), rotate(orientation, vec(total.body_torque)))
    for k in range(3):
        torque = add(torque, cross(rotate(orientation, AXES[k]), vec(total.world_moments[k])))
    return add(vec(total.world_force), rotate(orientation, vec(total.body_force))), torque


@inline_rule
def _greatest_response(body: Body) -> float:
    """At least the greatest angular acceleration for each newton meter, about any axis."""
    inverse = body.inverse_inertia
    trace: float = inverse[0, 0] + inverse[1, 1] + inverse[2, 2]
    return trace


@rule
def swing_rate(body: Body) -> float:
    """At least the frequency (rad/s) at which world-frame forces off its center swing a body, as ropes do."""
    if not body.outside.turns:
        return 0.0
    moments = body.outside.world_moments
    torque = norm(vec(moments[0])) + norm(vec(moments[1])) + norm(vec(moments[2]))
    return math.sqrt(torque * _greatest_response(body))


@inline_rule
def outside_bounds(body: Body) -> tuple[float, float]:
    """The most that the outside load accelerates a body at any attitude: m/s^2 and rad/s^2."""
    total = body.outside
    linear, angular = norm(vec(total.world_force)), norm(vec(total.world_torque)) * _greatest_response(body)
    if total.turns:
        linear += norm(vec(total.body_force))
        angular += norm(times(body.inverse_inertia, vec(total.body_torque))) + swing_rate(body) ** 2
    return linear / body.mass, angular


@inline_rule
def clear_outside_load(body: Body) -> None:
    total, body.has_outside_load = body.outside, False
    put(total.world_force, ZERO)
    put(total.world_torque, ZERO)
    if total.turns:
        total.turns = False
        put(total.body_force, ZERO)
        put(total.body_torque, ZERO)
        for k in range(3):
            put(total.world_moments[k], ZERO)


def total_load(body: Body) -> tuple[Vec, Vec]:
    """Thrust and outside load together: the world-frame force, and its torque about the center of mass."""
    q = quat(body.orientation)
    force, torque = outside_load(body, q)
    return add(force, rotate(q, vec(body.force))), add(torque, rotate(q, vec(body.torque)))


@kernel
def _add(bodies: Rows, force: Vec, torque: Vec, at: Vec, from_origin: bool, in_world_frame: bool) -> None:
    arm = sub(at, vec(bodies[0].center)) if from_origin else at
    add_outside_load(bodies[0], force, torque, arm, in_world_frame)


@kernel
def clear_load(bodies: Rows) -> None:
    """`clear_outside_load` for a one-row body."""
    clear_outside_load(bodies[0])


class ForceSource(Protocol):
    """Something that loads one body. It is saved and copied with its world, so it holds plain data."""

    body: Rows

    def act(self, dt: float) -> bool:
        """Add the load for the coming `dt` seconds to the body, and return whether there is more to come."""


@dataclass(eq=False)
class AppliedLoad:
    """The `ForceSource` behind `Ship.apply`, which says what the values mean."""

    body: Rows
    force: Vec
    torque: Vec
    at: Vec | None
    in_world_frame: bool
    seconds: float
    world_axes: Callable[[], Quat] | None = None
    """In orbit, gives the world frame's orientation in the middle of the step."""

    def act(self, dt: float) -> bool:
        share = min(1.0, self.seconds / dt)
        force, torque = scale(self.force, share), scale(self.torque, share)
        if self.in_world_frame and self.world_axes:
            axes = self.world_axes()
            force, torque = rotate(axes, force), rotate(axes, torque)
        _add(self.body, force, torque, self.at or ZERO, self.at is not None, self.in_world_frame)
        self.seconds -= dt
        return self.seconds > _STEP_SLACK * dt


class OutsideForces:
    """A world's force sources. While `busy` is false, a step need not call `act`."""

    def __init__(self) -> None:
        self.busy = False
        self._sources: list[ForceSource] = []
        self._loaded: list[Rows] = []

    def add(self, source: ForceSource) -> None:
        """Have `source` act from the coming step on."""
        self._sources.append(source)
        self.busy = True

    def act(self, dt: float) -> None:
        """Replace the last step's loads, which stay readable until now, with those of the coming one."""
        for body in self._loaded:
            clear_load(body)
        self._loaded = [source.body for source in self._sources]
        self._sources = [source for source in self._sources if source.act(dt)]
        self.busy = bool(self._loaded)

    def each_part(self, dt: float, cuts: Iterable[float]) -> Iterator[float]:
        """If the coming step is cut, at these times (s) or by the end of an applied load, put the true loads
        of each part on the bodies in turn, and yield its start. `act` then replaces them with the mean."""
        applied = [source for source in self._sources if isinstance(source, AppliedLoad)]
        ends = sorted(
            end for end in {*cuts, *(load.seconds for load in applied)} if end < (1 - _STEP_SLACK) * dt
        )
        for start in (0.0, *ends) if ends else ():
            for body in self._loaded:
                clear_load(body)
            self._loaded = [load.body for load in applied]
            for load in applied:
                if load.seconds > start:
                    replace(load).act(load.seconds)
            yield start

    def clear(self) -> None:
        """End every source now."""
        self._sources = []
        self.act(0.0)
