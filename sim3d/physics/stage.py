"""The engine client in which solids touch. It holds one island at a time.

Loading a shape is slow, so loaded bodies are kept, parked far away, and shared by ships that are alike.
"""

from dataclasses import dataclass

import numpy as np

from sim3d.compiled import Rows
from sim3d.physics.engine import Engine, Link, get_pose, get_velocity, set_velocity, step
from sim3d.physics.shape import Shape
from sim3d.physics.solid import Solid
from sim3d.physics.tally import Tally
from sim3d.physics.touch import Place, Touch
from sim3d.physics.twin import TouchableTwin, fits, twin_row
from sim3d.spatial import IDENTITY, quat

_MAX_PARKED = 8
_PARKING_PITCH = 1e13
_LEAST_ROUNDS, _ROUNDS_PER_RATIO, _MOST_ROUNDS = 50, 20, 100_000
_SMALL_CHANGE = 0.005
"""The engine is not told of a smaller change in stiffness or damping."""
_TOO_SOFT, _TOO_HARD = 0.95, 1.015
"""A step whose springs were farther off is done again. Too hard is the worse, since it makes a false peak."""


@dataclass(eq=False)
class _Loaded:
    shape: Shape
    handle: int
    row: Rows


class Stage:
    """Stands the solids of an island in the engine, and translates between the two."""

    def __init__(self) -> None:
        self.engine = Engine()
        self.twins: list[TouchableTwin] = []
        self.springs: dict[Place, tuple[float, float]] = {}
        self._parked: list[_Loaded] = []
        self._cast: dict[Solid, _Loaded] = {}
        self._surfaces: dict[Solid, tuple[int, ...]] = {}
        self._links: dict[Place, Link] = {}
        self._places: dict[Link, Place] = {}
        self._tallies: dict[tuple[int, ...], Tally] = {}
        self._muted: list[tuple[Place, Place]] = []
        # The engine caps impulses at 1e10, so it is given masses in units of the lightest body's.
        self._mass_unit = 1.0

    def set(self, solids: dict[Solid, tuple[int, ...]]) -> None:
        """Make these surfaces of these solids all that is on the stage."""
        if solids != self._surfaces or not all(fits(twin.body, twin.row) for twin in self.twins):
            self.clear()
            self._cast = {
                solid: self._take(solid, solid.shape.subset(some)) for solid, some in solids.items()
            }
            self._surfaces = solids
            self._links = {
                (solid, surface): (self._cast[solid].handle, link)
                for solid, some in solids.items()
                for link, surface in enumerate(some, -1)
            }
            self._places = {link: place for place, link in self._links.items()}
            self.twins = [TouchableTwin(at.handle, solid.body, at.row) for solid, at in self._cast.items()]
            masses = sorted(float(twin.row["mass"][0]) for twin in self.twins)
            self._mass_unit = masses[0]
            # Each round passes a blow through a light body between two heavy ones only by their mass ratio.
            rounds = _ROUNDS_PER_RATIO * masses[-2] / masses[0]
            self.engine.set_solver_rounds(int(min(max(rounds, _LEAST_ROUNDS), _MOST_ROUNDS)))
            for twin in self.twins:
                mass, moments = twin.row["mass"][0], twin.row["moments"][0]
                self.engine.set_mass(twin.handle, mass / self._mass_unit, moments / self._mass_unit)
        self.place()

    def clear(self) -> None:
        self.mute([])
        self.set_springs({})
        for loaded in self._cast.values():
            self.engine.place(loaded.handle, (_PARKING_PITCH * (1 + loaded.handle), 0.0, 0.0), IDENTITY)
            self._parked.append(loaded)
        self._cast, self._surfaces, self._tallies = {}, {}, {}
        while len(self._parked) > _MAX_PARKED:
            self.engine.remove(self._parked.pop(0).handle)
        if self.engine.worn:
            self.engine.close()
            self.engine, self._parked = Engine(), []

    def place(self) -> None:
        """Put each twin where its solid is."""
        for twin in self.twins:
            self.engine.place(twin.handle, *twin.pose())

    def mute(self, pairs: list[tuple[Place, Place]]) -> None:
        """Let just these pairs of surfaces pass through each other."""
        if pairs != self._muted:
            for on, changed in ((True, self._muted), (False, pairs)):
                for first, second in changed:
                    self.engine.set_collisions(self._links[first], self._links[second], on)
            self._muted = pairs

    def set_springs(self, springs: dict[Place, tuple[float, float]]) -> bool:
        """Give just these surfaces a stiffness and damping a point. Return whether that is a big change."""
        present, changed, unit = self.springs, [], self._mass_unit
        if present.keys() != springs.keys():
            changed = [place for place in present if place not in springs]
            for solid, surface in changed:
                self.engine.make_rigid(self._links[solid, surface], solid.shape.surfaces[surface].restitution)
                del present[solid, surface]
        for place, spring in springs.items():
            if (old := present.get(place, (0.0, 0.0))) is spring:
                continue
            stiffness, damping = spring
            low, high = sorted((old[0] / stiffness, old[1] / damping if damping else 1.0))
            if low < 1 - _SMALL_CHANGE or high > 1 + _SMALL_CHANGE:
                self.engine.make_springy(self._links[place], stiffness / unit, damping / unit)
                present[place] = spring
                if low < _TOO_SOFT or high > _TOO_HARD:
                    changed.append(place)
        for place in changed:
            self.engine.forget_contacts(self._links[place])
        return bool(changed)

    def step(self, length: float) -> list[Touch]:
        """Run the engine once. The solids stay as they were until `follow`, and so are their touches."""
        engine, client = self.engine, self.engine.client
        for twin in self.twins:
            velocity, rate = twin.aim(length)
            set_velocity(twin.handle, velocity, rate, client)
        engine.set_step_length(length)
        step(client)
        touching = []
        for point in engine.contact_points():
            if point[8] <= 0:
                tally = self._tallies.get(point[1:5]) or self._new_tally(*point[1:5])
                if tally.add(point):
                    touching.append(tally)
        return list(map(Tally.touch, touching))

    def follow(self) -> None:
        """Bring the solids to where the engine's last step took their twins."""
        client = self.engine.client
        for twin in self.twins:
            twin.follow(get_pose(twin.handle, client), get_velocity(twin.handle, client))

    def _new_tally(self, body: int, other: int, link: int, other_link: int) -> Tally:
        tally = Tally(self._places[body, link], self._places[other, other_link], self._mass_unit)
        self._tallies[body, other, link, other_link] = tally
        return tally

    def _take(self, solid: Solid, shape: Shape) -> _Loaded:
        row = twin_row(solid.body)
        for loaded in self._parked:
            if loaded.shape is shape and all(
                np.abs(loaded.row[name] - row[name]).max() < 1e-12 for name in ("center", "axes")
            ):
                self._parked.remove(loaded)
                return _Loaded(shape, loaded.handle, row)
        handle = self.engine.add_shaped_body(shape, row["center"][0], quat(row["axes"][0]))
        return _Loaded(shape, handle, row)
