"""The loads that closed hard latches carry, which follow from how their stack moves."""

import math
from collections.abc import Iterable, Mapping

import numpy as np

from sim3d.collision.collider import Collider
from sim3d.compiled import Array
from sim3d.contact.touch import Touch
from sim3d.docking.engagement import Engagement
from sim3d.docking.port import Port
from sim3d.dynamics.forces import total_load
from sim3d.spatial import quat, to_matrix

RESPONSE_TIME = 1 / 30
"""Seconds. Hulls are hard, so a blow has no length of its own. A latch feels it spread over this time, and so
peaks at impulse / time, as a spring of 30 rad/s between the two ships would."""


class Blows:
    """The contact loads on stacks' members, as their latches feel them. They do not depend on the step."""

    def __init__(self) -> None:
        self._loads: dict[Collider, tuple[float, Array]] = {}

    def add(self, member: Collider, touch: Touch, sign: float, time: float, dt: float) -> None:
        """Take in a touch that lasts for `dt` from `time`. `sign` is -1 for its second surface."""
        stack, place = touch.surfaces[0 if sign > 0 else 1][0].body, np.array(touch.point)
        moment = touch.moment + np.cross(place - stack["position"][0], touch.force)
        gain = -sign * math.expm1(-dt / RESPONSE_TIME)
        self._loads[member] = time + dt, self.on(member, time + dt) + gain * np.array([touch.force, moment])

    def on(self, member: Collider, time: float) -> Array:
        """The world-frame force, and its moment about the stack's center of mass."""
        then, load = self._loads.get(member, (time, np.zeros((2, 3))))
        return load * math.exp(min(0.0, then - time) / RESPONSE_TIME)

    def forget(self, members: Iterable[Collider]) -> None:
        for member in members:
            self._loads.pop(member, None)


def latches_of(port: Port) -> list[Engagement]:
    """Every closed latch in the stack of a port's ship."""
    ships = port.ship, *port.ship.docked_ships
    closed = (each.engagement for ship in ships for each in ship.ports.values() if each.stage == "latched")
    return list(dict.fromkeys(closed))


def latched_load(
    port: Port, blows: Blows, time: float, pulses: Mapping[Collider, Array] | None = None
) -> tuple[Array, Array]:
    """The force (N) and torque (N m, about the mating point) on a latched port, in its frame.

    `pulses` has each member's `PulsedThrust.over_mean`. Without it, thrust is its mean over the step.
    Where latches close a ring they share its load, as springs of equal stiffness do.
    """
    port.ship.member_of.carry()  # In mid-step the members are still where it began.
    ships, latches = [port.ship, *port.ship.docked_ships], latches_of(port)
    needed = _needed_loads([ship.collider for ship in ships], port.surface[0], blows, time, pulses)
    # Each latch has six unknowns: its force on the target, and its torque over its radius.
    effects = np.zeros((len(ships), 6, len(latches), 6))
    for column, latch in enumerate(latches):
        effect = np.diag(np.repeat([1.0, latch.target.mechanism.diameter / 2], 3))
        arm = latch.target.flown_pose[0] - port.surface[0].body["position"][0]
        effect[3:, :3] = np.cross(arm, np.eye(3)).T
        effects[ships.index(latch.target.ship), :, column] = effect
        effects[ships.index(latch.port.ship), :, column] = -effect
    loads = np.linalg.lstsq(effects[1:].reshape(-1, 6 * len(latches)), needed[1:].ravel(), rcond=None)[0]
    latch = next(latch for latch in latches if latch is port.engagement)
    force, torque = loads.reshape(-1, 2, 3)[latches.index(latch)] * (1 if port is latch.target else -1)
    axes = to_matrix(port.flown_pose[1])
    return force @ axes, torque * (latch.target.mechanism.diameter / 2) @ axes


def _needed_loads(
    members: list[Collider],
    whole: Collider,
    blows: Blows,
    time: float,
    pulses: Mapping[Collider, Array] | None,
) -> Array:
    """What each member needs of its latches to move with the stack, about the stack's center of mass."""
    stack = whole.body[0]
    spin, turn = stack.angular_velocity, to_matrix(quat(stack.orientation))
    bodies = [member.body[0] for member in members]
    arms = [body.position - stack.position for body in bodies]
    applied = np.array([total_load(body) for body in bodies])
    if pulses:
        applied += [pulses[member] @ to_matrix(quat(member.body["orientation"][0])).T for member in members]
    applied[:, 1] += np.cross(arms, applied[:, 0])
    applied += [blows.on(member, time) for member in members]
    force, torque = applied.sum(axis=0)
    spin_up = turn @ stack.inverse_inertia @ turn.T @ (torque - np.cross(spin, stack.angular_momentum))
    needed = -applied
    for row, body, arm in zip(needed, bodies, arms, strict=True):
        own = to_matrix(quat(body.orientation))
        push = body.mass * (force / stack.mass + np.cross(spin_up, arm) + np.cross(spin, np.cross(spin, arm)))
        twist = own @ body.inertia @ own.T @ spin_up + np.cross(spin, body.angular_momentum)
        row += push, twist + np.cross(arm, push)
    return needed
