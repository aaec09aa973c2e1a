"""A ship in a world: its body, thrusters and ports, as users see them."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from sim3d.binding import bound
from sim3d.collision.collider import Collider
from sim3d.collision.shape import Shape
from sim3d.compiled import Array, Rows
from sim3d.contact.stack import Stack
from sim3d.controllers.array.thruster_array import ThrusterArray
from sim3d.controllers.navigation.estimate import Estimate
from sim3d.docking.port import Port
from sim3d.dynamics.body import (
    MOTION,
    mass_properties,
    new_body,
    set_mass_properties,
    set_motion,
)
from sim3d.dynamics.forces import AppliedLoad
from sim3d.dynamics.local_frame import Inertial, LocalFrame, show_in_world
from sim3d.errors import InputError, Named, UnknownNameError, number, positive, vector
from sim3d.hull import build_meshes, build_shape, model_shape
from sim3d.model.mass import MassProperties, combined
from sim3d.model.spec import ShipModel, Technology
from sim3d.roster import Surroundings
from sim3d.sensors.settings import Navigation, NavigationLike, as_navigation
from sim3d.spatial import IDENTITY, ZERO, vec

if TYPE_CHECKING:
    import trimesh

    from sim3d.avionics.navigator import Navigator
    from sim3d.controllers.protocol import Pilot
    from sim3d.controllers.rules import Rules
    from sim3d.judge import Judge
    from sim3d.sensors.readings import Readings
    from sim3d.sensors.suite import Sensors

_FRAMES = "body", "world"


class Ship:
    """Made by `World.add`. Values are SI, and arrays that it hands out never change later.

    `body` is the ship's own row of state, and `stack` that of all the ships latched to it, in its own axes.
    `world_body` and `world_stack` hold them in the world frame: in zero gravity they are the same rows.
    `estimate` is what the ship believes of its own motion and that of others, and what stock pilots fly on.
    """

    def __init__(
        self, world: Surroundings, model: ShipModel, name: str, seed: np.random.SeedSequence
    ) -> None:
        self.world, self.model, self.name = world, model, name
        thruster_rng, self.rng = map(np.random.default_rng, seed.spawn(2))
        built = model.mass_properties
        self.body = new_body(built.mass, built.center, built.inertia)
        self.world_body = self.body
        if world.frame:
            self.world_body = self.body.copy()
            world.frame.take_from_world(self.world_body, self.body)
        self.thrusters = ThrusterArray(model, self.body, world.dt, thruster_rng, world.wear)
        self.estimate = Estimate(self)
        self.navigator: Navigator | None = None
        self._own_navigation: Navigation | None = None
        self.pods, self.tanks = self.thrusters.pods, self.thrusters.tanks
        self.ports = Named(
            "port", {spec.name: Port(self, spec, world.contact_manager) for spec in model.ports}
        )
        self.parts = Named("part", {part.name: part for part in model.parts})
        self.cargo: Named[MassProperties] = Named("cargo")
        self.collider = Collider(name, self.body, model_shape(model), (self, *self.ports.values()))
        self.join(None, [])
        self._pilot: Pilot | None = None
        self.judges: dict[str, Judge] = {}
        """The one of the "user", and that of the "pilot"."""
        self.thrusters.after_mass_change = self.refresh if world.frame else None
        self._view_motion()

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._view_motion()

    def _view_motion(self) -> None:
        self._position: Array = self.world_body["position"][0]
        self._velocity: Array = self.world_body["velocity"][0]
        self._orientation: Array = self.world_body["orientation"][0]
        self._angular_velocity: Array = self.world_body["angular_velocity"][0]

    def refresh(self) -> None:
        """Bring `world_body` and `world_stack` up to date, after a change to the body."""
        for show in self.refreshers:
            show()

    def __repr__(self) -> str:
        return f"<Ship {self.name}>"

    @property
    def position(self) -> Array:
        """Of the center of mass, in the world frame."""
        return self._position.copy()

    @position.setter
    def position(self, value: ArrayLike) -> None:
        self.place(position=value)

    @property
    def velocity(self) -> Array:
        """Of the center of mass, in the world frame."""
        return self._velocity.copy()

    @velocity.setter
    def velocity(self, value: ArrayLike) -> None:
        self.place(velocity=value)

    @property
    def orientation(self) -> Array:
        """The root link's axes in the world frame, as (x, y, z, w)."""
        return self._orientation.copy()

    @orientation.setter
    def orientation(self, value: ArrayLike) -> None:
        self.place(orientation=value)

    @property
    def angular_velocity(self) -> Array:
        """In the world frame (rad/s)."""
        return self._angular_velocity.copy()

    @angular_velocity.setter
    def angular_velocity(self, value: ArrayLike) -> None:
        self.place(angular_velocity=value)

    @property
    def inertial(self) -> Inertial:
        """In orbit: the motion in the planet's inertial axes, about its center."""
        return self._frame("inertial motion").inertial(self.body)

    @property
    def altitude(self) -> float:
        """In orbit: meters above the planet's equatorial radius."""
        frame = self._frame("altitude")
        return math.dist(self._position, frame.view().planet_center) - frame.orbit.planet.radius

    @property
    def in_eclipse(self) -> bool:
        """Whether the planet hides the sun. In zero gravity it never does."""
        return self.world.frame is not None and self.world.frame.view(vec(self._position)).eclipse

    @property
    def drag_area(self) -> float:
        """Square meters: the model's, or else the hull's mean cross-section."""
        given = self.model.settings.drag_area
        return self.shape.mean_cross_section if given is None else given

    @property
    def effective_drag_area(self) -> float:
        """`drag_area` times the model's drag coefficient."""
        return self.drag_area * self.model.settings.drag_coefficient

    @property
    def mass(self) -> float:
        return float(self.body["mass"][0])

    @property
    def center_of_mass(self) -> Array:
        """In the body frame, from the root link's origin."""
        return mass_properties(self.body).center

    @property
    def inertia(self) -> Array:
        """3x3, about the center of mass, in the body frame."""
        return mass_properties(self.body).inertia

    @property
    def stack_mass_properties(self) -> MassProperties:
        """The `mass`, `center` and `inertia` of the ship with all that is docked to it, in its body frame."""
        return mass_properties(self.stack)

    @property
    def shape(self) -> Shape:
        """The convex pieces of the hull and the mechanisms, in the body frame."""
        return self.collider.shape

    @property
    def power_limit(self) -> float:
        """Watts for the thrusters. Infinity, or None when setting it, is no limit."""
        return self.thrusters.power_limit

    @power_limit.setter
    def power_limit(self, watts: float | None) -> None:
        self.thrusters.power_limit = watts

    @property
    def power_draw(self) -> float:
        """Watts, as the mean over the last step."""
        return self.thrusters.power_draw

    @property
    def technology(self) -> Technology:
        return self.thrusters.technology

    @technology.setter
    def technology(self, technology: Technology) -> None:
        self.thrusters.technology = technology

    @property
    def pilot(self) -> "Pilot | None":
        """Its `update(ship, dt)` is called before each step, even once it is done."""
        return self._pilot

    @pilot.setter
    def pilot(self, pilot: "Pilot | None") -> None:
        if pilot is not None and (isinstance(pilot, type) or not callable(getattr(pilot, "update", None))):
            raise InputError(f"A pilot is an object with done, failure and update(ship, dt), not {pilot!r}")
        if pilot is not self._pilot:
            self.use_navigation(self._own_navigation)
        self._pilot = pilot
        self.world.ships.note_pilot(self)

    @property
    def navigation(self) -> Navigation | None:
        """Its sensors, or None for perfect knowledge. Setting new ones starts its estimate afresh."""
        return self.navigator.navigation if self.navigator else None

    @navigation.setter
    def navigation(self, given: NavigationLike | None) -> None:
        self.use_navigation(as_navigation(given))
        self._own_navigation = self.navigation

    def use_navigation(self, navigation: Navigation | None) -> None:
        """For a pilot's use: fly on these sensors, until the ship is given another pilot."""
        if navigation == self.navigation:
            return
        if navigation is None:
            self.navigator, self.estimate, self.thrusters.stack = None, Estimate(self), self.world_stack
            self.thrusters.believe(None)
        else:
            from sim3d.avionics.navigator import Navigator

            previous, self.navigator = self.navigator, Navigator(self, navigation)
            self.estimate = self.navigator.estimate
            self.navigator.connect(previous)
        self.world.ships.note_change(self)

    @property
    def sensors(self) -> "Sensors":
        """They can be failed, repaired and aimed."""
        return self._navigator("sensors").sensors

    @property
    def readings(self) -> "Readings":
        """The raw measurements that arrived in the last step."""
        return self._navigator("readings").readings

    @property
    def neighbors(self) -> list["Ship"]:
        """The other ships of its world."""
        return [ship for ship in self.world.ships.values() if ship is not self]

    def meshes(self) -> list["trimesh.Trimesh"]:
        """Colored meshes of the ship as it is now, in the body frame."""
        return build_meshes(self.parts.values(), [port.spec for port in self.ports.values()])

    def place(
        self,
        position: ArrayLike | None = None,
        orientation: ArrayLike | None = None,
        velocity: ArrayLike | None = None,
        angular_velocity: ArrayLike | None = None,
    ) -> None:
        """Set any of these at once. It is an error to place a docked ship, or to place one inside another."""
        if any(
            port.engagement and (port.engagement.holding or port.docked_to) for port in self.ports.values()
        ):
            raise InputError(f"{self.name} is held by a docking port, so its motion cannot be set")
        given = zip(MOTION, (position, orientation, velocity, angular_velocity), strict=True)
        before = self.body.copy()
        self.refresh()
        set_motion(
            self.world_body, {name: value for name, value in given if value is not None}, f"of {self.name}"
        )
        if self.world.frame:
            self.world.frame.take_from_world(self.world_body, self.body)
        if position is not None or orientation is not None:
            if other := self.world.contact_manager.space.overlapping(self.collider):
                where = tuple(self._position.tolist())
                self.body[:] = before
                self.refresh()
                raise InputError(f"{self.name} at {where} would overlap {other.name}")
            self.world.contact_manager.disengage(list(self.ports.values()))
        self.refresh()
        for navigator in self.world.ships.navigators:
            navigator.restart(self)

    def apply(
        self,
        force: ArrayLike = ZERO,
        torque: ArrayLike = ZERO,
        at: ArrayLike | None = None,
        frame: str = "body",
        seconds: float | None = None,
    ) -> None:
        """Load the ship from outside, through the coming step or for `seconds`. Calls add up.

        `force` (N) and `torque` (N m) are steady in `frame`, which is "body" or "world". The force acts at
        the body-frame point `at` (m), by default the center of mass.
        """
        self._check_flies()
        if frame not in _FRAMES:
            raise UnknownNameError("frame", frame, _FRAMES)
        load = AppliedLoad(
            self.body,
            force=vec(vector("force", force)),
            torque=vec(vector("torque", torque)),
            at=None if at is None else vec(vector("at", at)),
            in_world_frame=frame == "world",
            seconds=self.world.dt if seconds is None else positive("seconds", seconds),
            world_axes=self.world.frame.middle_orientation if self.world.frame else None,
        )
        self.world.contact_manager.space.forces.add(load)

    @property
    def judge(self) -> "Judge | None":
        """That of the rules given to `judge_by` or, with none, of the last pilot's."""
        return self.judges.get("user") or self.judges.get("pilot")

    def judge_by(
        self, rules: "Rules | None", target: Any = None, port: Any = None, *, pilot: object = None
    ) -> None:
        """From now on, report each breach of `rules` as a `violation` event, whoever flies. None ends that.

        `target` is a port, or a ship if there is no corridor. `port` is ours, by default the center of mass.
        A `pilot`'s own rules are judged besides, and lapse when another pilot takes over.
        """
        from sim3d.judge import judges_with

        self._check_flies()
        self.judges = {} if rules is None else judges_with(self, rules, target, port, pilot)
        self.world.ships.note_judges()

    def end_hold(self) -> None:
        """Let the ship leave the hold that it is at before its time, with no violation."""
        for judge in self.judges.values():
            judge.end_hold()

    def add_cargo(self, name: str, mass: float, position: ArrayLike = ZERO, radius: float = 0.0) -> None:
        """Take on a ball of `mass` at a body-frame `position`. It moves with the hull, and has no shape."""
        if name in self.cargo:
            raise InputError(f"{self.name} already carries cargo named {name!r}")
        mass, radius = positive("The cargo's mass", mass), number("The cargo's radius", radius, 0)
        load = MassProperties(
            mass, vector("The cargo's position", position), 0.4 * mass * radius**2 * np.eye(3)
        )
        self._set_mass(self._mass_with([load], 1, f"cargo {name!r}"))
        self.cargo[name] = load

    def drop_cargo(self, name: str) -> None:
        """Let go of cargo, with no push."""
        self._set_mass(self._mass_with([self.cargo[name]], -1, f"cargo {name!r}"))
        del self.cargo[name]

    def lose_part(self, name: str) -> None:
        """Lose a link, and the links, thrusters, tanks' propellant and ports on it. They leave the world."""
        self._check_flies()
        lost = [self.parts[name]]
        if lost[0].parent is None:
            raise InputError(f"{name!r} is the root link of {self.name}, which cannot be lost")
        for part in lost:
            lost += [child for child in self.parts.values() if child.parent == part.name]
        masses = [part.mass_properties for part in lost]
        self._mass_with(masses, -1, f"part {name!r}")
        self.world.contact_manager.disengage(
            [self.ports[part.name] for part in lost if part.name in self.ports]
        )
        for part in lost:
            del self.parts[part.name]
            self.ports.pop(part.name, None)
            if part.name in self.thrusters:
                self.thrusters.detach(part.name)
            if part.name in self.tanks:
                self.tanks[part.name].propellant = 0.0
        self._set_mass(self._mass_with(masses, -1, f"part {name!r}"))
        shape = build_shape(
            self.parts.values(), [port.spec for port in self.ports.values()], self.model.settings
        )
        self.world.contact_manager.replace_collider(
            self, Collider(self.name, self.body, shape, (self, *self.ports.values()))
        )

    def join(self, stack: Stack | None, others: list["Ship"]) -> None:
        """For the contact manager's use: note the stack that the ship now flies in, if any."""
        self.member_of, self.docked_ships = stack, others
        member = stack.members[self.collider] if stack else None
        self.stack: Rows = member.view if member else self.body
        self.world_stack: Rows = self.stack
        self.thrusters.stack = self.stack
        self.refreshers: tuple[Callable[[], None], ...] = ()
        if frame := self.world.frame:
            self.world_stack = self.stack.copy() if member else self.world_body
            self.refreshers = (bound(show_in_world, frame.rows, self.body, self.world_body),)
            if member:
                self.refreshers += (bound(show_in_world, frame.rows, self.stack, self.world_stack),)
            self.refresh()
        self.world.ships.note_change(self)
        collider = stack.collider if stack else self.collider
        for port in self.ports.values():
            port.mount(
                (collider, collider.owners.index(port)), *(member.pose if member else (ZERO, IDENTITY))
            )

    def _navigator(self, what: str) -> "Navigator":
        if self.navigator is None:
            raise InputError(f"{self.name} has no {what}: give it a navigation, such as Navigation.typical()")
        return self.navigator

    def _frame(self, what: str) -> LocalFrame:
        if self.world.frame is None:
            raise InputError(f"{self.name} has no {what}: its world has no orbit")
        return self.world.frame

    def _check_flies(self) -> None:
        self.world.contact_manager.space.check_open()
        self.world.ships.check_has(self)

    def _mass_with(self, changes: list[MassProperties], sign: int, what: str) -> MassProperties:
        signed = [MassProperties(sign * c.mass, c.center, sign * c.inertia) for c in changes]
        before = mass_properties(self.body)
        result = combined([before, *signed])
        moments = np.linalg.eigvalsh(result.inertia)
        if result.mass < 1e-9 * before.mass or moments[0] < 1e-12 * max(moments[2], np.trace(before.inertia)):
            raise InputError(f"{self.name} would be left with no mass or no inertia to speak of, by {what}")
        return result

    def _set_mass(self, properties: MassProperties) -> None:
        set_mass_properties(self.body, properties)
        if self.member_of:
            self.member_of.sum_mass()
        for ship in (self, *self.docked_ships):
            ship.refresh()
