"""Latched solids, flown as one rigid body."""

from dataclasses import dataclass

import numpy as np

from sim3d.compiled import Floats3, Floats4, Record, Rows, kernel
from sim3d.model.mass import combined
from sim3d.physics.body import (
    Body,
    mass_properties,
    point_motion,
    set_angular_momentum,
    set_angular_velocity,
    set_mass_properties,
)
from sim3d.physics.gap import relative_pose
from sim3d.physics.shape import Shape
from sim3d.physics.solid import Solid
from sim3d.spatial import Quat, Vec, add, compose, cross, put, quat, rotate, sub, to_matrix, vec


class Mount(Record):
    """A member's frame in the stack's frame, and its mass when the stack's was last summed."""

    offset: Floats3
    turn: Floats4
    mass: float


@kernel
def _add_thrust(stacks: Rows, members: Rows, mounts: Rows) -> bool:
    stack: Body = stacks[0]
    member: Body = members[0]
    mount: Mount = mounts[0]
    turn = quat(mount.turn)
    force = rotate(turn, vec(member.force))
    arm = sub(add(vec(mount.offset), rotate(turn, vec(member.center))), vec(stack.center))
    put(stack.force, add(vec(stack.force), force))
    put(stack.torque, add(vec(stack.torque), add(rotate(turn, vec(member.torque)), cross(arm, force))))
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
    """A solid in a stack. `view` is the whole stack as a one-row body in this member's own body frame."""

    solid: Solid
    mount: Rows
    view: Rows

    @property
    def pose(self) -> tuple[Vec, Quat]:
        return vec(self.mount["offset"][0]), quat(self.mount["turn"][0])


class Stack:
    """Joins solids as they stand, keeping their linear and angular momentum. Its frame is the first one's."""

    def __init__(self, solids: list[Solid]) -> None:
        self.members: dict[Solid, Member] = {}
        surfaces = []
        for solid in solids:
            offset, turn = relative_pose(solid.body[0], solids[0].body[0])
            mount = Mount.rows(1)
            mount[0] = offset, turn, 0.0
            self.members[solid] = Member(solid, mount, solid.body.copy())
            surfaces += [surface.moved(to_matrix(turn), np.array(offset)) for surface in solid.shape.surfaces]
        name = " with ".join(solid.name for solid in solids)
        owners = tuple(owner for solid in solids for owner in solid.owners)
        self.solid = Solid(name, solids[0].body.copy(), Shape(tuple(surfaces)), owners)
        self.sum_mass()

        parts, body = np.concatenate([solid.body for solid in solids]), self.solid.body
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
        whole = combined(mass_properties(member.solid.body).moved(*pose) for member, *pose in placed)
        set_mass_properties(self.solid.body, whole)
        for member, rotation, offset in placed:
            member.mount["mass"] = member.solid.body["mass"]
            set_mass_properties(member.view, whole.moved(rotation.T, -rotation.T @ offset))

    def gather_thrust(self) -> None:
        """Sum the members' thrust for the coming step."""
        body = self.solid.body
        body["force"] = body["torque"] = 0.0
        if not all([_add_thrust(body, solid.body, member.mount) for solid, member in self.members.items()]):  # noqa: C419
            self.sum_mass()
            self.gather_thrust()

    def carry(self) -> None:
        """Bring the members along with the stack."""
        for solid, member in self.members.items():
            _carry(self.solid.body, solid.body, member.mount)
            _carry(self.solid.body, member.view, member.mount)
