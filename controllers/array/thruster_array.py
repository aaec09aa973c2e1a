"""The thruster array: one configuration out, one message of on-times in."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy import ascontiguousarray, empty  # `np.` would cost 45 ns at each use, in calls made every step
from numpy.typing import ArrayLike, NDArray

from sim3d.binding import bound
from sim3d.compiled import Array, Rows
from sim3d.controllers.allocation.allocator import NO_STEP, ArrayState, Thrusters, new_columns
from sim3d.controllers.array.kernels import (
    REFUSED,
    add_point_mass,
    burn_step,
    find_throttles,
    refresh_all,
    take_message,
    time_pulses,
)
from sim3d.controllers.array.messages import Allocation, Configuration, checked_entries
from sim3d.controllers.array.pod import Pod
from sim3d.controllers.array.thruster import Tank, Thruster
from sim3d.errors import MAX_MAGNITUDE, InputError, Named, number, positive, vector
from sim3d.model.files import validated
from sim3d.model.spec import MAX_THRUSTERS, ShipModel, Technology, ThrusterSpec
from sim3d.propulsion.aging import WEAR_CHANCE
from sim3d.propulsion.building import fill_supply, fill_tanks, hardware_rows, hull_tank
from sim3d.propulsion.rows import Firing
from sim3d.spatial import vec

if TYPE_CHECKING:
    from sim3d.controllers.navigation.thruster_belief import ThrusterBelief

_FLOAT, _BOOL = np.dtype(np.float64), np.dtype(np.bool_)
_NOT_NUMBERS = (TypeError, ValueError, OverflowError)


class ThrusterArray:
    """A ship's thrusters. It has a length, iterates in the model file's order, and indexes by name."""

    estimate: Thrusters
    """What the allocator and the pilots believe of the thrusters: the true rows, unless faults are hidden."""
    belief: "ThrusterBelief | None" = None
    """That of a ship on sensors."""
    burn: Callable[[], None]
    """Advance the thrusters by one step, and give the body their force and torque."""
    _versions: NDArray[np.int64] | None

    def __init__(self, model: ShipModel, body: Rows, dt: float, rng: np.random.Generator, wear: bool) -> None:
        self.body, self.dt = body, float(dt)
        self.stack = body
        self.propellant_loaded = 0.0
        """Kilograms that have been put into the tanks by hand, less those drained."""
        self.after_mass_change: Callable[[], None] | None = None
        """The body about whose center of mass torques are taken."""
        self._rng, self._wear = rng, wear
        self.states = ArrayState.rows(1)
        fill_supply(self.states, model)
        self._set_technology(model.technology)
        self.tanks: Named[Tank] = Named("tank")
        self._model = model
        self._fit_tanks(model.thrusters)
        self.pods: Named[Pod] = Named("pod")
        self._configuration: tuple[int, Configuration] | None = None
        self._install(
            [Thruster(self, spec) for spec in model.thrusters],
            hardware_rows(model.thrusters, list(self.tanks), rng),
            Firing.rows(len(model.thrusters)),
        )

    def __len__(self) -> int:
        return len(self._thrusters)

    def __iter__(self) -> Iterator[Thruster]:
        return iter(self._thrusters)

    def __contains__(self, name: object) -> bool:
        return name in self._indexes or name in self._thrusters

    def __getitem__(self, name: str | int) -> Thruster:
        by_place = isinstance(name, int | np.integer) and -len(self) <= name < len(self)
        return self._thrusters[int(name) if by_place else self.index(str(name))]

    def index(self, name: str) -> int:
        """The place of a thruster in messages and in the configuration."""
        return self._indexes[name]

    @property
    def version(self) -> int:
        """Goes up whenever the layout, or what the ship believes its thrusters can give, may have changed."""
        if self._versions is None:
            self._versions = self.estimate.states["version"]
        return self._versions.item()

    @property
    def configuration(self) -> Configuration:
        """Every thruster's place and thrust, as the ship now believes them to be."""
        if self._configuration is None or self._configuration[0] != self.version:
            self._configuration = self.version, Configuration.of(list(self._indexes), self.estimate.units)
        return self._configuration[1]

    @property
    def thrusts(self) -> Array:
        """Each thruster's mean thrust over the last step, in newtons."""
        return self.firing["thrust"].copy()

    @property
    def impulse(self) -> float:
        """Newton seconds given by all thrusters so far."""
        return float(self.states["impulse"].item())

    @property
    def power_draw(self) -> float:
        """Watts, as the mean over the last step."""
        return max(0.0, float(self.states["power_draw"].item()))

    @property
    def power_limit(self) -> float:
        """Watts for all primaries together. Infinity, or None when setting it, is no limit."""
        return float(self.states["power_limit"].item())

    @power_limit.setter
    def power_limit(self, watts: float | None) -> None:
        self.states["power_limit"] = math.inf if watts is None else number("power_limit", watts, 0, math.inf)
        self.refresh()

    @property
    def technology(self) -> Technology:
        """The ship's technology. Setting it takes effect at once, the thrusters' mass included."""
        return self._technology

    @technology.setter
    def technology(self, technology: Technology) -> None:
        if not isinstance(technology, Technology):
            raise InputError(f"technology must be a Technology, not {technology!r}")
        for thruster in self:
            self._add_mass(thruster.spec, technology.thruster_mass - self._technology.thruster_mass)
        self._set_technology(technology)
        self.refresh()

    def upgrade(self, **settings: float) -> None:
        """Change some of `efficiency`, `thruster_mass`, `resilience` and `auxiliary_share`."""
        self.technology = validated(Technology, dict(self._technology) | settings, "technology")

    def command(self, on_times: ArrayLike, throttles: ArrayLike | None = None) -> NDArray[np.bool_]:
        """Take one on-time (s), and optionally a throttle, for each thruster. Returns which were accepted."""
        try:
            times = ascontiguousarray(on_times, _FLOAT)
            levels = self._full if throttles is None else ascontiguousarray(throttles, _FLOAT)
            fits = times.shape == self._shape and (throttles is None or levels.shape == self._shape)
            take, accepted = self._take_message or self._bind_message(), empty(self._count, _BOOL)
            if fits and take(times, levels, accepted):
                return accepted
        except _NOT_NUMBERS:
            pass
        names = self.configuration.names
        return self.command(
            checked_entries("on-time", on_times, names, MAX_MAGNITUDE),
            None if throttles is None else checked_entries("throttle", throttles, names, 1.0),
        )

    def allocate(self, force: ArrayLike, torque: ArrayLike, main: bool = False) -> Allocation:
        """Find throttles for a body-frame force (N) and torque about the center of mass (N m).

        A request beyond reach is scaled down as a whole. Main engines take part only if `main` is set.
        """
        return self._allocate(force, torque, main, NO_STEP)

    def steer(
        self, force: ArrayLike, torque: ArrayLike, main: bool = False, seconds: float | None = None
    ) -> Allocation:
        """`allocate`, and fire the result as a mean over the coming step, or over `seconds`."""
        return self._allocate(
            force, torque, main, self.dt if seconds is None else positive("seconds", seconds)
        )

    def hold(self, throttles: ArrayLike, seconds: float) -> None:
        """Give these mean throttles for `seconds`, pulsing the thrusters that have a minimum on-time."""
        seconds = positive("seconds", seconds)
        try:
            levels = ascontiguousarray(throttles, _FLOAT)
            if levels.shape == self._shape and time_pulses(self.hardware, self.firing, levels, seconds):
                return
        except _NOT_NUMBERS:
            pass
        self.hold(checked_entries("throttle", throttles, self.configuration.names, 1.0), seconds)

    def stop(self) -> None:
        """End every pulse and fire request."""
        self.firing["time_left"] = self.firing["carry"] = 0.0

    def attach(
        self, name: str, position: ArrayLike, direction: ArrayLike, max_thrust: float, **options: Any
    ) -> Thruster:
        """Add a thruster at the end of the array. `options` are those of a thruster in a model file."""
        place = {
            "position": vec(vector("position", position)),
            "direction": vec(vector("direction", direction)),
        }
        spec = validated(
            ThrusterSpec, {"name": name, "max_thrust": max_thrust} | place | options, f"thruster {name!r}"
        )
        spec.check_tank([tank.spec for tank in self.tanks.values()])
        if name in self._indexes:
            raise InputError(f"There is already a thruster named {name!r}")
        if len(self) >= MAX_THRUSTERS:
            raise InputError(f"A ship can have at most {MAX_THRUSTERS} thrusters")
        if self.belief:
            self.belief.check_count(len(self) + 1)
        self._fit_tanks([spec])
        hardware = _with_row(self.hardware, hardware_rows([spec], list(self.tanks), self._rng))
        self._install([*self, Thruster(self, spec)], hardware, _with_row(self.firing, Firing.rows(1)))
        self._add_mass(spec, self._technology.thruster_mass)
        return self[name]

    def detach(self, name: str) -> None:
        """Remove a thruster, and its mass. The others keep their pulses and counters."""
        gone = self[name]
        kept = np.array([thruster is not gone for thruster in self])
        self._install([t for t in self if t is not gone], self.hardware[kept], self.firing[kept])
        self._add_mass(gone.spec, -self._technology.thruster_mass)

    def as_built(self) -> Thrusters:
        """A copy of `estimate` with every primary whole, fed and powered, and every auxiliary off."""
        copy = self.estimate.scratch()._replace(units=self.estimate.units.copy())
        copy.units["health"], copy.units["fault"], copy.units["auxiliary_mode"] = 1.0, 0, 0
        copy.states["power_limit"] = copy.states["propellant"] = np.inf
        refresh_all(copy.units, copy.states)
        return copy

    def refresh(self) -> None:
        """Bring thrust, power and flow up to date after writing to `hardware` or `states`."""
        refresh_all(self.hardware, self.states)
        if self.belief:
            self.belief.update()

    def believe(self, belief: "ThrusterBelief | None") -> None:
        """For a navigator's use: have allocation go by `belief`, or with None by the truth."""
        self.belief, self._configuration = belief, None
        self._install(self._thrusters, self.hardware, self.firing)

    def _fit_tanks(self, specs: Sequence[ThrusterSpec]) -> None:
        """Fit the model's tanks or, once some thruster burns propellant and there is none, the hull's."""
        burns = any(spec.specific_impulse for spec in specs)
        if not self.tanks and (tanks := self._model.tanks or ((hull_tank(self._model),) if burns else ())):
            fill_tanks(self.states, tanks)
            self.tanks.update({tank.name: Tank(self, tank, i) for i, tank in enumerate(tanks)})

    def _install(self, thrusters: list[Thruster], hardware: Rows, firing: Rows) -> None:
        self._thrusters, self.hardware, self.firing = thrusters, hardware, firing
        self._indexes = Named("thruster", {thruster.name: i for i, thruster in enumerate(thrusters)})
        refresh_all(hardware, self.states)
        units, states = self.belief.install() if self.belief else (hardware, self.states)
        self.estimate = Thrusters(units, firing, states, new_columns(units, states))

        members: dict[str, list[Thruster]] = {}
        for thruster in thrusters:
            if thruster.spec.pod is not None:
                members.setdefault(thruster.spec.pod, []).append(thruster)
        former = dict(self.pods)
        self.pods.clear()
        for name, group in members.items():
            self.pods[name] = former.get(name) or Pod(name, group)
            self.pods[name].thrusters = tuple(group)

        self._count, self._shape, self._full = len(thrusters), (len(thrusters),), np.ones(len(thrusters))
        self.burn_hardware = bound(burn_step, hardware, firing, self.states, self.body, self.dt)
        self.burn = self.belief.burn if self.belief else self.burn_hardware
        self._versions = None
        # These are bound on first use, since many flights need neither. With `cached_property`, Python would
        # keep all attributes in a dictionary, which slows every call here.
        self._take_message: Callable[[Array, Array, NDArray[np.bool_]], bool] | None = None
        self._find_throttles: Callable[..., float] | None = None

    def __getstate__(self) -> dict[str, Any]:
        # The copy of a view is a view no more.
        return vars(self) | {"_versions": None}

    def _bind_message(self) -> Callable[[Array, Array, NDArray[np.bool_]], bool]:
        example = self._full, self._full, self._full > 0
        self._take_message = bound(take_message, self.hardware, self.firing, then=example)
        return self._take_message

    def _bind_allocation(self) -> Callable[..., float]:
        example = self.body, self._full, self._full, False, self.dt, self._full
        self._find_throttles = bound(find_throttles, self.estimate, then=example)
        return self._find_throttles

    def _allocate(self, force: ArrayLike, torque: ArrayLike, main: bool, dt: float) -> Allocation:
        try:
            push, turn = ascontiguousarray(force, _FLOAT), ascontiguousarray(torque, _FLOAT)
            if push.shape == (3,) == turn.shape:
                find, throttles = self._find_throttles or self._bind_allocation(), empty(self._count)
                fraction = find(self.stack, push, turn, main, dt, throttles)
                if fraction != REFUSED:
                    return tuple.__new__(Allocation, (throttles, fraction))
        except _NOT_NUMBERS:
            pass
        return self._allocate(vector("force", force), vector("torque", torque), bool(main), dt)

    def _set_technology(self, technology: Technology) -> None:
        self._technology = technology
        self.states["efficiency"] = technology.efficiency
        self.states["auxiliary_share"] = technology.auxiliary_share
        self.states["wear_chance"] = WEAR_CHANCE / technology.resilience if self._wear else 0.0

    def _add_mass(self, spec: ThrusterSpec, factor: float) -> None:
        if spec.mass * factor != 0.0:
            add_point_mass(self.body, spec.mass * factor, np.array(spec.position))
            if self.after_mass_change:
                self.after_mass_change()


def _with_row(rows: Rows, row: Rows) -> Rows:
    # np.concatenate would repack the fields, and compiled code relies on their places.
    joined = np.zeros(len(rows) + 1, rows.dtype)
    joined[:-1], joined[-1:] = rows, row
    return joined
