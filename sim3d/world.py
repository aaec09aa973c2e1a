"""The world: ships in empty space, stepped together."""

import copy
import logging
import math
from collections.abc import Callable
from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from sim3d.compiled import Array
from sim3d.contact.space import Space
from sim3d.contact_manager import ContactManager
from sim3d.docking.conditions import ContactLimits
from sim3d.docking.load_limits import LoadLimits
from sim3d.dynamics.local_frame import LocalFrame
from sim3d.dynamics.orbit import Orbit
from sim3d.errors import InputError, number, positive
from sim3d.events import Contact, Event, EventLog
from sim3d.model.files import shown
from sim3d.model.loading import ModelLike, load_model
from sim3d.model.spec import ShipModel
from sim3d.roster import Roster
from sim3d.saved_state import Callbacks, SavedState
from sim3d.sensors.settings import NavigationLike
from sim3d.ship import Ship
from sim3d.spatial import IDENTITY, ZERO

MAX_SHIPS = 10_000
CONTACT_STEP = 1 / 240

_log = logging.getLogger("sim3d")


class World:
    """Ships in zero gravity, or in an `orbit`. The same seed and calls give the same run, bit for bit.

    `dt` is the control step (s). The world takes shorter steps by itself where contact or fast spin needs
    them; `contact_step` is the longest of those while surfaces touch. First contacts are judged by `limits`,
    and loads by `load_limits`: by default the docking standard's, for the ports and ships that it covers.
    In orbit the world frame is the turning local one, which `frame` carries along.
    Each function in `observers` is called after every step.
    """

    def __init__(
        self,
        dt: float = 0.1,
        seed: int = 0,
        wear: bool = True,
        *,
        contact_step: float = CONTACT_STEP,
        limits: ContactLimits | None = None,
        orbit: Orbit | None = None,
        load_limits: LoadLimits | None = None,
    ) -> None:
        if isinstance(seed, bool) or not isinstance(seed, Integral) or seed < 0:
            raise InputError(f"seed must be a whole number, 0 or more, not {seed!r}")
        if not isinstance(limits, ContactLimits | None):
            raise InputError(f"limits must be a ContactLimits, not {limits!r}")
        if not isinstance(orbit, Orbit | None):
            raise InputError(f"orbit must be an Orbit, such as Orbit(altitude=400e3), not {orbit!r}")
        if not isinstance(load_limits, LoadLimits | None):
            raise InputError(f"load_limits must be a LoadLimits, not {load_limits!r}")
        self._dt: float = number("dt", positive("dt", dt), 1e-6, 3600)
        self.seed: int = int(seed)
        self.wear: bool = bool(wear)
        self.contact_manager: ContactManager = ContactManager(
            self._dt,
            number("contact_step", contact_step, 1e-6, 0.05),
            limits or ContactLimits(),
            load_limits,
            orbit,
        )
        self._space: Space = self.contact_manager.space
        self.frame: LocalFrame | None = self._space.frame
        self.events: EventLog = self.contact_manager.events
        self.ships: Roster = Roster()
        self.observers: list[Callable[[], None]] = Callbacks()
        self._told: set[tuple[str, str]] = set()
        self._ships_added: int = 0

    def __copy__(self) -> Self:
        """Two worlds cannot share their ships, so every copy is deep."""
        return copy.deepcopy(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def dt(self) -> float:
        return self._dt

    @property
    def time(self) -> float:
        """Seconds since the start."""
        return self._space.time

    @property
    def orbit(self) -> Orbit | None:
        return self.frame.orbit if self.frame else None

    @property
    def sun(self) -> Array | None:
        """In orbit, the direction to the sun, in the world frame."""
        return np.array(self.frame.view().sun) if self.frame else None

    @property
    def limits(self) -> ContactLimits:
        return self.contact_manager.limits

    @property
    def load_limits(self) -> LoadLimits | None:
        """Those that were given. See `port.loads.limits` for those that a docking was held to."""
        return self.contact_manager.load_limits

    @property
    def contacts(self) -> list[Contact]:
        """Where ships touched during the last step."""
        return self.contact_manager.contacts

    def add(
        self,
        model: ModelLike,
        name: str | None = None,
        position: ArrayLike = ZERO,
        orientation: ArrayLike = IDENTITY,
        velocity: ArrayLike = ZERO,
        angular_velocity: ArrayLike = ZERO,
        *,
        navigation: NavigationLike | None = None,
    ) -> Ship:
        """Add a ship from a stock name, a URDF file or a model. The values mean what `Ship`'s do."""
        self._space.check_open()
        loaded = load_model(model)
        if len(self.ships) >= MAX_SHIPS:
            raise InputError(f"A world holds at most {MAX_SHIPS} ships")
        name = self._unused_name(loaded.name) if name is None else name
        if not isinstance(name, str) or not name:
            raise InputError(f"A ship's name must be some text, not {name!r}")
        if name in self.ships:
            raise InputError(f"There is already a ship named {name!r}")
        ship = Ship(self, loaded, name, np.random.SeedSequence(self.seed, spawn_key=(self._ships_added,)))
        ship.place(ZERO if position is None else position, orientation, velocity, angular_velocity)
        ship.navigation = navigation
        self.contact_manager.add(ship)
        self.ships[name] = ship
        self.ships.note_change(ship)
        self._ships_added += 1
        self._tell_notes(loaded)
        return ship

    def remove(self, ship: Ship) -> None:
        """Take a ship out. Any ship that was docked to it flies on."""
        self._space.check_open()
        self.ships.check_has(ship)
        self.contact_manager.remove(ship)
        del self.ships[ship.name]
        self.ships.note_pilot(ship)
        if self.ships.judges:
            self.ships.note_judges()
        self.ships.note_change(ship)

    def step(self) -> None:
        """Advance by one control step: pilots, then thrusters, then motion and contact, then sensors."""
        if self._space.closed:
            self._space.check_open()
        ships = self.ships
        if ships.piloted:  # An empty loop costs three times what this test does.
            for ship in ships.piloted:
                if (pilot := ship.pilot) is not None:
                    pilot.update(ship, self._dt)
        for ship in ships.values():
            burn = ship.thrusters.burn  # Python is slow to find that it is no method.
            burn()
        self.contact_manager.advance()
        if self.frame:
            for ship in ships.values():
                for show in ship.refreshers:
                    show()
            if self._space.impacts:
                self._report_impacts()
        if ships.navigators or ships.judges or self.observers:
            for navigator in ships.navigators:
                navigator.step()
            for judge in ships.judges:
                judge.after_step()
            for observer in self.observers:
                observer()

    def run(self, seconds: float, until: Callable[[], object] | None = None) -> bool:
        """Step for `seconds`, rounded up to whole steps, or until `until()` holds. Return whether it did."""
        steps = math.ceil(number("seconds", seconds, 0) / self._dt - 1e-6)
        if until is not None and not callable(until):
            raise InputError(f"until must be a function, such as lambda: ship.pilot.done, not {until!r}")
        for _ in range(steps):
            self.step()
            if until is not None and until():
                return True
        return False

    def save_state(self) -> SavedState:
        """A copy of the whole world, with its pilots and random streams. Saving changes nothing."""
        self._space.check_open()
        return SavedState(self)

    def restore_state(self, state: SavedState) -> None:
        """Go back to a saved state. The ships, ports and pilots that you hold go back with it."""
        self._space.check_open()
        if not isinstance(state, SavedState):
            raise InputError(f"A saved state is what save_state() returns, not {shown(state)}")
        scene = self._space.solver.scene
        scene.unload()
        loaded_shapes = scene.cache
        state.load_into(self)
        self._space.solver.scene.cache = loaded_shapes

    def close(self) -> None:
        """Free pybullet's clients. Ships can still be read."""
        self._space.close()

    def _report_impacts(self) -> None:
        impacts = self._space.impacts
        while impacts:
            collider, time = impacts.pop(0)
            names = tuple(owner.name for owner in collider.owners if isinstance(owner, Ship))
            self.events.append(
                Event(kind="planet", time=time, ships=names, body=self.orbit and self.orbit.body)
            )

    def _unused_name(self, stem: str) -> str:
        name, count = stem, len(self.ships)
        while name in self.ships:
            count += 1
            name = f"{stem}_{count}"
        return name

    def _tell_notes(self, model: ShipModel) -> None:
        for note in model.notes:
            if (model.name, note) not in self._told:
                self._told.add((model.name, note))
                _log.warning("%s: %s", model.name, note)
