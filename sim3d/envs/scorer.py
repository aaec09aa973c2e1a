"""Works out a task's terms over a fleet, and says where each lies among the values and the observation."""

import copy
import itertools
import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces
from numba.core.errors import NumbaError

from sim3d.compiled import Array, Rows
from sim3d.envs.fusing import fused
from sim3d.envs.memory import MemoryRows
from sim3d.envs.rows import NAMED_COSTS, PENDING, REASONS, StateRow
from sim3d.envs.settling import COMMON_WEIGHTS, Layout, settle, show_health
from sim3d.envs.spaces import SINGLE, Singles
from sim3d.envs.state import State, Which
from sim3d.envs.task import Scene, Task
from sim3d.envs.terms import Kind, Term, terms_of
from sim3d.errors import InputError, Named
from sim3d.model.files import shown

if TYPE_CHECKING:
    from sim3d.envs.fleet import Fleet

_TAKEN = {*COMMON_WEIGHTS, *REASONS, "contact", "health"}
_WANTED = {Kind.COST: "a finite number, 0 or more", Kind.ENDING: "true or false"}
MAX_OBSERVATION = 100_000


class Scorer:
    """`task` is a copy of the settings' own, whose memory is that of this fleet."""

    def __init__(self, fleet: "Fleet", scene: Scene) -> None:
        self._fleet, settings = fleet, scene.settings
        self.task = copy.copy(settings.task)
        self._terms = terms = terms_of(self.task)
        for name in terms.keys() & _TAKEN:
            raise InputError(f"Every task has a term or an ending named {name!r}, so give yours another name")
        if settings.success:
            self._terms = terms = Named("term", {name: t for name, t in terms.items() if not t.success})
        self._in_numpy = {name: term for name, term in terms.items() if not term.compiled}
        self.has_start = type(self.task).start is not Task.start
        self.is_compiled = not self._in_numpy
        self._lay_out_values(scene)
        self.memory = MemoryRows(self.task, scene, fleet.count)
        fleet.memories = self.memory.rows

    def _lay_out_values(self, scene: Scene) -> None:
        def names(kind: Kind, success: bool = False) -> list[str]:
            return [name for name, t in self._terms.items() if (t.kind, t.success) == (kind, success)]

        fleet, rewards = self._fleet, [*COMMON_WEIGHTS, *names(Kind.REWARD)]
        potentials, failures = names(Kind.POTENTIAL), names(Kind.ENDING)
        self.cost_names, self.reasons = ["contact", *names(Kind.COST)], (*REASONS, *failures)
        self._reward_names = rewards + potentials
        groups = rewards, potentials, self.cost_names, failures, names(Kind.ENDING, True)
        self._columns = {name: column for column, name in enumerate(itertools.chain(*groups))}
        fleet.layouts = Layout.rows(1)
        full_impulse = scene.ship.thrusters.hardware["max_thrust"].sum()
        fleet.layouts[0] = (*itertools.accumulate(map(len, groups[:-1])), full_impulse)
        fleet.term_values = np.zeros((fleet.count, len(self._columns)))
        fleet.potentials = np.zeros((fleet.count, len(potentials)))
        fleet.weights = np.zeros(len(self._reward_names))
        self.result_rows = NAMED_COSTS + len(self.cost_names)

    def configure(self, scene: Scene) -> None:
        """Take up new settings."""
        self.memory.prepare(scene)
        weights = dict(scene.settings.weights)
        self._fleet.weights[:] = [weights[name] for name in self._reward_names]

    def lay_out_observations(self, thrusters: int) -> None:
        """Find each observation's size, by trying it on the first environment as it stands."""
        wanted = {name: term for name, term in self._terms.items() if term.kind is Kind.OBSERVATION}
        shapes = {name: self._shape_of(name, term) for name, term in wanted.items()}
        sizes = {name: math.prod(shapes[name]) for name in sorted(wanted, key=lambda n: wanted[n].critic)}
        health = {"health": thrusters}
        self.critic_names = _parts(sizes | health)
        own = {name: size for name, size in sizes.items() if not wanted[name].critic}
        self.observation_names = _parts(own | health if self._fleet.settings.observe_health else own)
        self.observation_size, self.critic_size = map(_size, (self.observation_names, self.critic_names))
        if not 0 < self.observation_size <= self.critic_size <= MAX_OBSERVATION:
            raise InputError(
                f"A task must observe 1 to {MAX_OBSERVATION:,} values, not {self.observation_size:,}"
            )
        self._scalars = {name for name, shape in shapes.items() if not shape}
        self._fuse()

    @property
    def _compiled(self) -> dict[str, Term]:
        return {name: term for name, term in self._terms.items() if term.compiled}

    def _fuse(self) -> None:
        self._kernel = fused(self._compiled, self._columns, self.critic_names, self._scalars)

    def __getstate__(self) -> dict[str, Any]:
        """Terms and their kernel are found again by the task's class."""
        terms = {key: list(getattr(self, key)) for key in ("_terms", "_in_numpy")}
        return {key: value for key, value in vars(self).items() if key != "_kernel"} | terms

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        terms = terms_of(self.task)
        self._terms = Named("term", {name: terms[name] for name in state["_terms"]})
        self._in_numpy = {name: terms[name] for name in state["_in_numpy"]}
        self._fuse()

    def _shape_of(self, name: str, term: Term) -> tuple[int, ...]:
        fleet = self._fleet
        with np.errstate(all="ignore"):
            if term.compiled:
                try:
                    shape = np.shape(term.method(self.memory.rows[:1].copy()[0], StateRow.rows(1)[0]))
                except (AttributeError, IndexError) as error:
                    raise InputError(self._why_not_compiled(error)) from None
                if len(shape) > 1:
                    raise InputError(f"The observation {name} must be a number or a vector, not {shape}")
                return shape
            with self.memory.working_on(np.zeros(2, int), keeps=False):
                answer = term.method(self.task, State(fleet, np.zeros(2, int), not term.critic))
        return self._numbers(name, answer, 2, None).shape[1:]

    def space(self, names: Mapping[str, slice]) -> spaces.Box:
        """That of an observation with these parts."""
        limits = np.ones(_size(names), SINGLE)
        for name in names.keys() & self._terms.keys():
            term = self._terms[name]
            limits[names[name]] = 1.0 if term.scale else term.limit or math.inf
        return spaces.Box(-limits, limits, dtype=np.float32)

    def work_out_compiled(
        self, outcomes: Rows, observations: Singles, judges: bool, true: bool, first: int, last: int
    ) -> None:
        """The compiled terms of each environment that is not PENDING. `true` observes for the critic."""
        fleet = self._fleet
        seen = fleet.states if true else fleet.seen
        try:
            bad = fleet.call(
                self._kernel, self.memory.for_numba, seen, outcomes, observations, judges, true, first, last
            )
        except (NumbaError, KeyError, IndexError) as error:
            raise InputError(self._why_not_compiled(error)) from None
        if bad:
            name = next(name for name, part in self.critic_names.items() if part.start == bad - 1)
            raise InputError(f"The observation {name} is not finite")
        if true or fleet.settings.observe_health:
            fleet.call(show_health, outcomes, observations, first, last)

    def work_out_in_numpy(self, outcomes: Rows, observations: Singles, judges: bool, true: bool) -> None:
        """The same for the other terms."""
        chosen = outcomes != PENDING
        which: Which = slice(None) if chosen.all() else chosen.nonzero()[0]
        fleet, task, terms = self._fleet, self.task, self._in_numpy
        state, seen = State(fleet, which, lasts=False), State(fleet, which, not true, lasts=False)
        count = len(state)
        with self.memory.working_on(which):
            for term in terms.values() if judges else ():
                if term.kind is Kind.EACH_STEP:
                    term.method(task, seen if term.measured else state)
            for name, term in terms.items():
                if judges and name in self._columns:
                    answer = self._numbers(name, term.method(task, state), count, 1)
                    fleet.term_values[which, self._columns[name]] = answer.ravel()
                elif term.kind is Kind.OBSERVATION and (true or not term.critic):
                    part = self.critic_names[name]
                    answer = self._numbers(name, term.method(task, seen), count, part.stop - part.start)
                    observations[which, part] = _shown(name, term, answer.reshape(count, -1))

    def settle(self, results: Array, outcomes: Rows, first: int, last: int) -> None:
        """From the terms' values, find each outcome, cost and reward."""
        if bad := self._fleet.call(settle, results, outcomes, first, last):
            name = list(self._columns)[bad]
            kind = self._terms[name].kind
            raise InputError(f"The {kind.value} {name} must be {_WANTED.get(kind, 'a finite number')}")

    def named_values(self, which: Which, kind: str) -> Named[Any]:
        """The last action's "cost"s or "reward term"s, before they were weighted."""
        names, values = self.cost_names if kind == "cost" else self._reward_names, self._fleet.term_values
        return Named(kind, {name: values[which, self._columns[name]].copy() for name in names})

    def _numbers(self, name: str, answer: Any, count: int, size: int | None) -> Array:
        """A term's answer, which must have `size` numbers for each of `count` environments."""
        kind = self._terms[name].kind.value
        try:
            numbers = np.asarray(answer if answer is not None else "", np.float64)
        except (TypeError, ValueError):
            raise InputError(f"The {kind} {name} must return numbers, not {shown(answer)}") from None
        if numbers.ndim == 0:
            raise InputError(
                f"The {kind} {name} gave one number, and needs one for each environment. Is an axis=1 "
                "missing? For a constant, return np.full(len(state), value)"
            )
        if len(numbers) != count or (size and numbers.size != count * size):
            wanted = (
                f"({count}, {size})" if size and size > 1 else f"({count},)" if size else f"({count}, ...)"
            )
            raise InputError(
                f"The {kind} {name} has shape {numbers.shape}, and needs {wanted}: the first axis is the "
                "environment"
            )
        return numbers

    def _why_not_compiled(self, error: Exception) -> str:
        if isinstance(error, IndexError):
            return f"A compiled term of {type(self.task).__name__} has an index past the end of an array"
        missing = getattr(error, "name", None) or next(iter(error.args), None)
        for name in (
            name for name, term in self._compiled.items() if missing in term.method.__code__.co_names
        ):
            return (
                f"The compiled term {name} cannot read {missing!r}. It has only the task's Memory, and these "
                f"of the state: {', '.join(StateRow.row_type().names or ())}"
            )
        return f"numba cannot compile a term of {type(self.task).__name__}: {error}"


def _shown(name: str, term: Term, values: Array) -> Array:
    if not np.isfinite(values).all():
        raise InputError(f"The observation {name} is not finite")
    if term.scale:
        return np.asarray(values / (np.abs(values) + term.scale))
    return values.clip(-term.limit, term.limit) if term.limit else values


def _parts(sizes: Mapping[str, int]) -> Named[slice]:
    ends = itertools.accumulate(sizes.values())
    return Named("observation", {n: slice(end - sizes[n], end) for n, end in zip(sizes, ends, strict=True)})


def _size(parts: Mapping[str, slice]) -> int:
    return max((int(part.stop) for part in parts.values()), default=0)
