"""A ship in a world: its body, thrusters and ports, as users see them."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from sim3d.binding import bound
from sim3d.collision.collider import Collider
from sim3d.collision.shape import Shape
from sim3d.contact.stack import Stack
from sim3d.controllers.array.thruster_array import ThrusterArray
from sim3d.controllers.navigation.estimate import Estimate
from sim3d.docking.port import Port
from sim3d.dynamics.body import MOTION, set_motion
from sim3d.dynamics.forces import AppliedLoad
from sim3d.dynamics.local_frame import show_in_world
from sim3d.errors import InputError, Named, UnknownNameError, positive, vector
from sim3d.hull import build_meshes, model_shape
from sim3d.model.mass import MassProperties
from sim3d.model.spec import ShipModel, Technology
from sim3d.roster import Surroundings
from sim3d.sensors.settings import Navigation, NavigationLike, as_navigation
from sim3d.ship import masses
from sim3d.ship.motion import ShipMotion
from sim3d.ship.navigation import fit_navigation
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


class Ship(ShipMotion):
    """Made by `World.add`. Values are SI, and arrays that it hands out never change later.

    `estimate` is what the ship believes of its own motion and that of others, and what stock pilots fly on.
    """

    def __init__(
        self, world: Surroundings, model: ShipModel, name: str, seed: np.random.SeedSequence
    ) -> None:
        super().__init__(world, name, model.mass_properties)
        self.model = model
        thruster_rng, self.rng = map(np.random.default_rng, seed.spawn(2))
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

    def __repr__(self) -> str:
        return f"<Ship {self.name}>"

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
        if navigation != self.navigation:
            fit_navigation(self, navigation)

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
        self.world.ships.placements += 1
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
        masses.add_cargo(self, name, mass, position, radius)

    def drop_cargo(self, name: str) -> None:
        """Let go of cargo, with no push."""
        masses.drop_cargo(self, name)

    def lose_part(self, name: str) -> None:
        """Lose a link, and the links, thrusters, tanks' propellant and ports on it. They leave the world."""
        self._check_flies()
        masses.lose_part(self, name)

    def join(self, stack: Stack | None, others: list["Ship"]) -> None:
        """For the contact manager's use: note the stack that the ship now flies in, if any."""
        self.member_of, self.docked_ships = stack, others
        member = stack.members[self.collider] if stack else None
        self.stack = member.view if member else self.body
        self.world_stack = self.stack
        self.thrusters.stack = self.stack
        self.refreshers = ()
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

    def _check_flies(self) -> None:
        self.world.contact_manager.space.check_open()
        self.world.ships.check_has(self)
