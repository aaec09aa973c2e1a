"""The decorators that make a task's methods its named terms.

A term is a method of `self` and `state`. It is given many environments at once, in numpy arrays whose first
axis is the environment. With `compiled=True` numba compiles it instead, and it is given one at a time.
"""

import enum
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

from sim3d.errors import InputError, Named, number, positive

Method = Callable[[Any, Any], Any]
Marked = Callable[..., Any]
"""A term or, if the decorator was given only its options, the decorator that makes one."""
MAX_TERMS = 100


class Kind(enum.Enum):
    EACH_STEP = "each_step"
    OBSERVATION = "observation"
    REWARD = "reward"
    POTENTIAL = "potential"
    COST = "cost"
    ENDING = "ending"


@dataclass(frozen=True)
class Term:
    """A method, and what its decorator said of it."""

    kind: Kind
    method: Method
    compiled: bool
    weight: float = 1.0
    scale: float | None = None
    limit: float | None = None
    critic: bool = False
    success: bool = False
    measured: bool = False

    def __get__(self, task: object, _: object = None) -> Any:
        """A term in numpy can still be called as a method."""
        return self if task is None or self.compiled else self.method.__get__(task)


def _declared(kind: Kind, method: Method | None, compiled: bool, **options: Any) -> Marked:
    if method is None:
        return lambda method: _declared(kind, method, compiled, **options)
    if not callable(method):
        raise InputError(f"@{kind.value} takes its options by name, and {method!r} has none")
    return cast(Marked, Term(kind, method, compiled, **options))


def observation(
    method: Method | None = None,
    *,
    scale: float | None = None,
    limit: float | None = None,
    critic: bool = False,
    compiled: bool = False,
) -> Marked:
    """A number or a vector for the policy, which is worked out from the state as the sensors give it.

    With `scale`, each x is observed as x / (|x| + scale). With `limit`, it is clipped to plus or minus that.
    With `critic`, only the critic has it, and it is worked out from the true state.
    """
    if scale is not None and limit is not None:
        raise InputError("Give an observation a scale or a limit, not both")
    scale = None if scale is None else positive("An observation's scale", scale)
    limit = None if limit is None else positive("An observation's limit", limit)
    return _declared(Kind.OBSERVATION, method, compiled, scale=scale, limit=limit, critic=critic)


def reward(method: Method | None = None, *, weight: float = 1.0, compiled: bool = False) -> Marked:
    """A number that is added to each action's reward, times its weight."""
    return _declared(Kind.REWARD, method, compiled, weight=number("A reward's weight", weight))


def potential(method: Method | None = None, *, weight: float = 1.0, compiled: bool = False) -> Marked:
    """A number that should fall. Each action earns its fall, times the weight, until first contact."""
    return _declared(Kind.POTENTIAL, method, compiled, weight=number("A potential's weight", weight))


def cost(method: Method | None = None, *, compiled: bool = False) -> Marked:
    """A number, 0 or more, that is added to each action's safety cost."""
    return _declared(Kind.COST, method, compiled)


def ending(method: Method | None = None, *, success: bool = False, compiled: bool = False) -> Marked:
    """Whether the episode is over: in `success`, or else in a failure that has the method's name."""
    return _declared(Kind.ENDING, method, compiled, success=success)


def each_step(method: Method | None = None, *, measured: bool = False, compiled: bool = False) -> Marked:
    """Updates the task's memory, at the start and after each action, before any other term is worked out.

    It is given the true state or, if `measured`, the state as the sensors give it.
    """
    return _declared(Kind.EACH_STEP, method, compiled, measured=measured)


def terms_of(task: object) -> Named[Term]:
    """A task's terms, with those of its base classes first. One that is set to None is left out."""
    found: Named[Term] = Named("term")
    for owner in reversed(type(task).__mro__):
        for name, value in vars(owner).items():
            if isinstance(value, Term):
                found[name] = value
            elif name in found and value is None:
                del found[name]
            elif name in found:
                raise InputError(
                    f"{owner.__name__}.{name} hides a term of that name. To replace the term, mark it "
                    f"@{found[name].kind.value}. To drop it, write {name} = None. Otherwise, rename it"
                )
    if len(found) > MAX_TERMS:
        raise InputError(f"A task has at most {MAX_TERMS} terms, and {type(task).__name__} has {len(found)}")
    return found
