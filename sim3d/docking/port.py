"""A docking port on a ship."""

from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from sim3d.collision.collider import SurfaceId
from sim3d.collision.shape import Surface
from sim3d.compiled import Array, Rows
from sim3d.docking.arrival import Arrival, arrival_state
from sim3d.docking.conditions import Conditions, ContactLimits, PortFrame, measure, port_axes
from sim3d.docking.coupling import Coupling, couple, mismatch
from sim3d.docking.loads import Loads
from sim3d.docking.mechanism import mechanism_for
from sim3d.dynamics.body import point_motion
from sim3d.errors import InputError, positive
from sim3d.model.files import validated
from sim3d.model.spec import PortSpec
from sim3d.spatial import X_AXIS, Quat, Vec, add, add_scaled, compose, quat, rotate, to_matrix, vec

if TYPE_CHECKING:
    from sim3d.docking.engagement import Engagement

PARTING_SPEED = 0.05
_STOP_RESTITUTION = 0.6


class PortManager(Protocol):
    """Whatever looks after the ports of one world."""

    limits: ContactLimits

    def undock(self, engagement: "Engagement", speed: float) -> None: ...

    def load_on(self, port: "Port") -> tuple[Array, Array]: ...


def mechanism_surface(spec: PortSpec, housing: bool = False) -> Surface:
    """A port's mechanism, or its housing, in its ship's body frame."""
    mechanism = mechanism_for(spec)
    surface = Surface(mechanism.housing if housing else mechanism.pieces, spec.friction, _STOP_RESTITUTION)
    return surface.moved(to_matrix(spec.orientation), np.array(spec.position))


class Port:
    """Two ports are mated when their mating points meet, their +x axes are opposed and their +z axes agree.

    `stage` is "free", "contact" (from first contact until capture), "captured" or "latched".
    `loads` holds the port's latest docking, or is None.
    """

    surface: SurfaceId
    """The collider that carries the port, which is the whole stack once latched, and its surface there."""
    on_collider: tuple[Rows, Rows]
    """That collider's body, and the port's frame in it."""

    def __init__(self, ship: Any, spec: PortSpec, manager: PortManager) -> None:
        self.ship, self.spec, self.name = ship, spec, spec.name
        self.mechanism = mechanism_for(spec)
        self.stage = "free"
        self.engagement: Engagement | None = None
        self.loads: Loads | None = None
        self._manager = manager
        self._coupling: tuple[tuple[Port, float, float], Coupling] | None = None
        self.frame = PortFrame.rows(1)
        point = add_scaled(spec.position, rotate(spec.orientation, X_AXIS), self.mechanism.mating)
        self.frame[0] = point, spec.orientation
        self.collider_frame = self.frame.copy()

    def __str__(self) -> str:
        return f"{self.ship.name}.{self.name}"

    def __repr__(self) -> str:
        return f"<Port {self}>"

    @property
    def position(self) -> Array:
        """Of the mating point, in the world frame (m)."""
        return np.array(point_motion(self.ship.world_body[0], vec(self.frame["point"][0]))[0])

    @property
    def orientation(self) -> Array:
        """The port's axes in the world frame, as a quaternion."""
        return np.array(port_axes(self.ship.world_body[0], self.frame[0]))

    @property
    def flown_pose(self) -> tuple[Vec, Quat]:
        """`position` and `orientation` in the frame that bodies fly in, which in orbit does not turn."""
        body = self.ship.body[0]
        return point_motion(body, vec(self.frame["point"][0]))[0], port_axes(body, self.frame[0])

    @property
    def axis(self) -> Array:
        """The outward direction, in the world frame."""
        return np.array(rotate(quat(self.orientation), X_AXIS))

    @property
    def docked_to(self) -> "Port | None":
        """The port that this one is latched to."""
        return self.engagement.other(self) if self.engagement and self.stage == "latched" else None

    @property
    def latch_load(self) -> tuple[Array, Array]:
        """The force (N) and torque (N m) that the closed latch puts on this port, in the port's frame."""
        if self.stage != "latched":
            raise InputError(f"{self} is not docked")
        return self._manager.load_on(self)

    def conditions(self, target: "Port") -> Conditions:
        """How this port now lies and moves, relative to `target`."""
        return Conditions(*measure(self.ship.body, self.frame, target.ship.body, target.frame))

    def coupling(self, target: "Port") -> Coupling:
        """How this port would work with `target`. It is an error, with the reason, if they cannot dock."""
        if not isinstance(target, Port):
            raise InputError(f"The target must be a port, such as ship.ports['forward'], not {target!r}")
        key = target, self.ship.stack["mass"].item(), target.ship.stack["mass"].item()
        if self._coupling is None or self._coupling[0] != key:
            reason = mismatch(self.spec, target.spec)
            fitting = [str(port) for port in target.ship.ports.values() if not mismatch(self.spec, port.spec)]
            if reason and fitting:
                reason += f". It fits {', '.join(fitting)}"
            if target.ship is self.ship:
                reason = "they are on the same ship"
            elif target._manager is not self._manager:
                reason = "they are in different worlds"
            if reason:
                raise InputError(f"{self} cannot dock with {target}: {reason}")
            self._coupling = key, couple(self.spec, key[1], target.spec, key[2], self._manager.limits)
        return self._coupling[1]

    def arrive(self, target: "Port", arrival: Arrival | None = None, **conditions: float) -> None:
        """Put this port's ship just short of touching `target`, as an `Arrival` or its fields describe."""
        self.coupling(target)
        arrival = validated(Arrival, (dict(arrival) if arrival else {}) | conditions, "The arrival")
        state = arrival_state(
            self.ship.collider, self.frame, target.surface[0], target.collider_frame, arrival
        )
        frame = self.ship.world.frame
        self.ship.place(*(frame.shown(*state) if frame else state))

    def undock(self, speed: float = PARTING_SPEED) -> None:
        """Open the latches. Springs then push the ships apart, to `speed` (m/s)."""
        speed = positive("The parting speed", speed, high=1.0)
        if self.engagement is None or self.stage not in ("captured", "latched"):
            raise InputError(f"{self} is not docked")
        self._manager.undock(self.engagement, speed)

    def mount(self, surface: SurfaceId, offset: Vec, turn: Quat) -> None:
        """Note which collider carries the port, and where the ship's body frame lies in that collider's."""
        self.surface = surface
        point, orientation = vec(self.frame["point"][0]), quat(self.frame["orientation"][0])
        self.collider_frame[0] = add(offset, rotate(turn, point)), compose(turn, orientation)
        self.on_collider = surface[0].body, self.collider_frame
