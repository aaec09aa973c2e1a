"""Latched colliders, flown as one rigid body."""

from dataclasses import dataclass

import numpy as np

from sim3d.collision.collider import Collider
from sim3d.collision.gap import relative_pose
from sim3d.collision.shape import Shape
from sim3d.compiled import Floats3, Floats4, Record, Rows, kernel
from sim3d.dynamics.body import (
    Body,
    mass_properties,
    point_motion,
    set_angular_momentum,
    set_angular_velocity,
    set_mass_properties,
)
from sim3d.dynamics.forces import clear_outside_load, pass_outside_load
from sim3d.model.mass import combined
from sim3d.spatial import ZERO, Quat, Vec, add, compose, cross, put, quat, rotate, sub, to_matrix, vec


class Mount(Record):
    """A member's frame in the stack's frame, and its mass when the stack's was last summed."""

    offset: Floats3
    turn: Floats4
    mass: float


@kernel
def _add_loads(stacks: Rows, members: Rows, mounts: Rows, first: bool) -> bool:
    stack: Body = stacks[0]
    member: Body = members[0]
    mount: Mount = mounts[0]
    if first:
        put(stack.force, ZERO)
        put(stack.torque, ZERO)
        clear_outside_load(stack)
    turn = quat(mount.turn)
    force = rotate(turn, vec(member.force))
    arm = sub(add(vec(mount.offset), rotate(turn, vec(member.center))), vec(stack.center))
    put(stack.force, add(vec(stack.force), force))
    put(stack.torque, add(vec(stack.torque), add(rotate(turn, vec(member.torque)), cross(arm, force))))
    if member.has_outside_load:
        pass_outside_load(member, stack, turn, arm)
    return member.mass == mount.mass


@kernel
def _carry(stacks: Rows, riders: Rows, mounts: Rows) -> None:
    stack: Body = stacks[0]
    rider: Body = riders[0]
    mount: Mount = mounts[0]
    position, velocity = point_motion(
        stack, add(vec(mount.offset), rotate(quat(mount.turn), vec(rider.center)))
    )
    put(rider.position, position)
    put(rider.velocity, velocity)
    put(rider.orientation, compose(quat(stack.orientation), quat(mount.turn)))
    set_angular_velocity(rider, vec(stack.angular_velocity))


@dataclass(eq=False)
class Member:
    """A collider in a stack. `view` is the whole stack as a one-row body in this member's own body frame."""

    collider: Collider
    mount: Rows
    view: Rows

    @property
    def pose(self) -> tuple[Vec, Quat]:
        return vec(self.mount["offset"][0]), quat(self.mount["turn"][0])


class Stack:
    """Joins colliders as they stand, keeping both momenta. Its frame is the first one's."""

    def __init__(self, colliders: list[Collider]) -> None:
        self.members: dict[Collider, Member] = {}
        surfaces = []
        for collider in colliders:
            offset, turn = relative_pose(collider.body[0], colliders[0].body[0])
            mount = Mount.rows(1)
            mount[0] = offset, turn, 0.0
            self.members[collider] = Member(collider, mount, collider.body.copy())
            surfaces += [
                surface.moved(to_matrix(turn), np.array(offset)) for surface in collider.shape.surfaces
            ]
        name = " with ".join(collider.name for collider in colliders)
        owners = tuple(owner for collider in colliders for owner in collider.owners)
        self.collider = Collider(name, colliders[0].body.copy(), Shape(tuple(surfaces)), owners)
        self.sum_mass()

        parts, body = np.concatenate([collider.body for collider in colliders]), self.collider.body
        masses = parts["mass"][:, None]
        body["velocity"] = (masses * parts["velocity"]).sum(axis=0) / masses.sum()
        orbits = np.cross(
            parts["position"] - body["position"], masses * (parts["velocity"] - body["velocity"])
        )
        set_angular_momentum(body[0], vec((parts["angular_momentum"] + orbits).sum(axis=0)))
        self.carry()

    def sum_mass(self) -> None:
        """Take up changes in the members' masses."""
        placed = [
            (member, to_matrix(member.pose[1]), np.array(member.pose[0])) for member in self.members.values()
        ]
        whole = combined(mass_properties(member.collider.body).moved(*pose) for member, *pose in placed)
        set_mass_properties(self.collider.body, whole)
        for member, rotation, offset in placed:
            member.mount["mass"] = member.collider.body["mass"]
            set_mass_properties(member.view, whole.moved(rotation.T, -rotation.T @ offset))

    def gather_loads(self) -> None:
        """Sum the members' thrust and outside loads for the coming step."""
        same_masses = [
            _add_loads(self.collider.body, member.collider.body, member.mount, index == 0)
            for index, member in enumerate(self.members.values())
        ]
        if not all(same_masses):
            self.sum_mass()
            self.gather_loads()

    def carry(self) -> None:
        """Bring the members along with the stack."""
        for collider, member in self.members.items():
            _carry(self.collider.body, collider.body, member.mount)
            _carry(self.collider.body, member.view, member.mount)
