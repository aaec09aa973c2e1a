"""A docking port on a ship."""

from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from sim3d.collision.collider import SurfaceId
from sim3d.collision.shape import Surface
from sim3d.compiled import Array, Rows
from sim3d.docking.arrival import Arrival, arrival_state
from sim3d.docking.conditions import FACING, Conditions, ContactLimits, PortFrame, measure, port_axes
from sim3d.docking.coupling import Coupling, couple, mismatch
from sim3d.docking.head import head_orientation
from sim3d.docking.law import LawFunction
from sim3d.docking.load_limits import LoadLimits
from sim3d.docking.loads import Loads
from sim3d.docking.mechanism import mechanism_for
from sim3d.docking.mobility import add_port_mobility
from sim3d.dynamics.body import point_motion
from sim3d.errors import InputError, positive
from sim3d.model.files import validated
from sim3d.model.spec import PortSpec
from sim3d.spatial import (
    IDENTITY,
    X_AXIS,
    Quat,
    Vec,
    add,
    add_scaled,
    compose,
    conjugate,
    quat,
    rotate,
    sub,
    to_matrix,
    vec,
)

if TYPE_CHECKING:
    from sim3d.docking.engagement import Engagement

PARTING_SPEED = 0.05
_RESTITUTION = 0.6
"""Of a mechanism that meets anything but a port that it fits."""


class PortManager(Protocol):
    """Whatever looks after the ports of one world."""

    limits: ContactLimits
    load_limits: LoadLimits | None

    def undock(self, engagement: "Engagement", speed: float) -> None: ...

    def load_on(self, port: "Port") -> tuple[Array, Array]: ...


def mechanism_surface(spec: PortSpec, housing: bool = False) -> Surface:
    """A port's mechanism, or its housing, in its ship's body frame."""
    mechanism = mechanism_for(spec)
    surface = Surface(mechanism.housing if housing else mechanism.pieces, spec.friction, _RESTITUTION)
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
        self._law: LawFunction | None = None
        self._kept_coupling: tuple[Port, Coupling] | None = None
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

    @property
    def law(self) -> LawFunction | None:
        """`f(deflection, rate)` returns the six loads on the head, in place of the port's settings.

        Each is for x, y, z (m, N), roll, pitch and yaw (rad, N m) in the active port's frame, so a spring
        returns `-k * deflection`. A docking keeps the law that it began with.
        """
        return self._law

    @law.setter
    def law(self, function: LawFunction | None) -> None:
        if function is not None and not callable(function):
            raise InputError(
                f"A law is a function f(deflection, rate) that returns six loads, not {function!r}"
            )
        self._law = function

    @property
    def mechanism_pose(self) -> tuple[Vec, Quat] | None:
        """The move, in the ship's body frame, that takes the head from rest to where it is. None at rest."""
        if self.engagement is None or self.engagement.port is not self:
            return None
        displacement, axes = self.engagement.head["displacement"][0], self.spec.orientation
        turn = compose(compose(axes, head_orientation(displacement, self.mechanism.gimbal)), conjugate(axes))
        point = vec(self.frame["point"][0])
        offset = sub(add(point, rotate(axes, vec(displacement))), rotate(turn, point))
        return vec(np.array(offset).tolist()), quat(np.array(turn).tolist())

    def conditions(self, target: "Port") -> Conditions:
        """How this port now lies and moves, relative to `target`."""
        return Conditions(*measure(self.ship.body, self.frame, target.ship.body, target.frame))

    def coupling(self, target: "Port") -> Coupling:
        """How this port would work with `target`. It is an error, with the reason, if they cannot dock."""
        if not isinstance(target, Port):
            raise InputError(f"The target must be a port, such as ship.ports['forward'], not {target!r}")
        if self._kept_coupling and self._kept_coupling[0] is target:
            return self._kept_coupling[1]
        if (meeting := self.engagement) and meeting.other(self) is target:
            # The ships may be one stack by now, but the mechanism is still the one that met.
            return meeting.coupling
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
            self._coupling = key, self._couple(target)
        return self._coupling[1]

    def keep_coupling(self, target: "Port") -> None:
        """Keep the mechanism that suits these two ports now, however their ships' masses change."""
        self._kept_coupling, target._kept_coupling = (
            (target, self.coupling(target)),
            (self, target.coupling(self)),
        )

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

    def _couple(self, target: "Port") -> Coupling:
        active, passive = active_first(self, target)
        mobility = np.zeros((6, 6))
        add_port_mobility(mobility, active.ship.stack, active.frame, IDENTITY)
        add_port_mobility(mobility, passive.ship.stack, passive.frame, FACING)
        masses = self.ship.stack["mass"].item(), target.ship.stack["mass"].item()
        manager = self._manager
        return couple(active.spec, passive.spec, mobility, masses, manager.limits, manager.load_limits)


def active_first(first: Port, second: Port) -> tuple[Port, Port]:
    """The port that has the head, which is the probe or the lighter ship's ring; and then its target."""
    if first.spec.kind == "ring":
        in_order = first.ship.stack["mass"].item() <= second.ship.stack["mass"].item()
    else:
        in_order = first.spec.kind == "probe"
    return (first, second) if in_order else (second, first)
