"""The load that a closed latch carries, which follows from how the stack on either side of it moves."""

from collections.abc import Mapping

import numpy as np

from sim3d.collision.collider import Collider
from sim3d.compiled import Array
from sim3d.docking.port import Port
from sim3d.dynamics.forces import total_load
from sim3d.spatial import quat, to_matrix


def latched_load(
    port: Port, side: list[Collider], contact_loads: Mapping[Collider, Array]
) -> tuple[Array, Array]:
    """The force (N) and torque (N m, about the mating point) on a latched port, in its frame.

    `side` holds the stack's members on the port's side of the latch. `contact_loads` has a row for every
    member: the mean contact force on it, and that force's moment about the world's origin.
    """
    stack, point = port.surface[0].body[0], np.array(port.flown_pose[0])
    spin, turn = stack.angular_velocity, to_matrix(quat(stack.orientation))

    def applied(collider: Collider, about: Array) -> Array:
        body, (force, moment) = collider.body[0], contact_loads[collider]
        own_force, own_torque = np.array(total_load(body))
        torque = own_torque + np.cross(body.position - about, own_force) + moment - np.cross(about, force)
        return np.array([own_force + force, torque])

    force, torque = sum(applied(collider, stack.position) for collider in contact_loads) + np.zeros((2, 3))
    spin_up = turn @ stack.inverse_inertia @ turn.T @ (torque - np.cross(spin, stack.angular_momentum))
    load = np.zeros((2, 3))
    for collider in side:
        body = collider.body[0]
        arm, own = body.position - stack.position, to_matrix(quat(body.orientation))
        push = body.mass * (force / stack.mass + np.cross(spin_up, arm) + np.cross(spin, np.cross(spin, arm)))
        twist = own @ body.inertia @ own.T @ spin_up + np.cross(spin, body.angular_momentum)
        load += np.array([push, twist + np.cross(body.position - point, push)]) - applied(collider, point)
    force, torque = load @ to_matrix(port.flown_pose[1])
    return force, torque
