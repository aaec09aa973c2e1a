"""A world's saved state: a deep copy, which is written back into the objects that the user holds."""

import copy
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from sim3d.errors import InputError
from sim3d.events import EventLog


class Callbacks(list[Callable[..., None]]):
    """Functions to call, which stay with their world: they are not copied, and restoring keeps them.

    The exception is a method of something that commands the world, and says so by `saved_with_world = True`.
    """

    def __reduce_ex__(self, _: object) -> tuple[Any, ...]:
        return Callbacks, (), None, filter(_is_saved, self)

    def restore(self, saved: "Callbacks") -> None:
        self[:] = saved + [callback for callback in self if not _is_saved(callback)]


class SavedState:
    """What `World.save_state` returns. It can be restored any number of times, and it pickles."""

    def __init__(self, world: Any) -> None:
        copies: dict[int, Any] = {}
        self.time: float = world.time
        try:
            self._world, self._saved = world, copy.deepcopy(world, copies)
        except TypeError as error:
            raise InputError(
                f"The state cannot be saved, as a pilot holds what cannot be copied: {error}"
            ) from error
        # `deepcopy` lists all that it copied under the id of its own dictionary.
        self._pairs = [(copies[id(live)], live) for live in copies[id(copies)] if _is_handle(live)]

    def __repr__(self) -> str:
        return f"<SavedState at {self.time:g} s>"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_world": None, "_pairs": []}

    def load_into(self, world: Any) -> None:
        """Make `world` as the saved one was. In another world, objects are matched by their names."""
        pairs = self._pairs
        if world is not self._world:
            named = dict(_handles_by_name(world))
            pairs = [(saved, named[key]) for key, saved in _handles_by_name(self._saved) if key in named]
        # With these in its dictionary, `deepcopy` puts the live object wherever it meets the saved one.
        contents = copy.deepcopy([_contents(saved) for saved, _ in pairs], {id(s): live for s, live in pairs})
        for (saved, live), content in zip(pairs, contents, strict=True):
            if isinstance(live, np.ndarray):
                live[...] = saved
            elif isinstance(live, Callbacks | EventLog):
                live.restore(content)
            else:
                _load(live, *content)


def _is_saved(callback: object) -> bool:
    return getattr(getattr(callback, "__self__", None), "saved_with_world", False)


def _is_handle(thing: object) -> bool:
    """Whether something outside the world may refer to it: our own objects and rows, and anyone's pilot."""
    if isinstance(thing, np.ndarray):
        return thing.dtype.names is not None
    kind = type(thing)
    if not (kind.__module__.startswith("sim3d.") or (hasattr(thing, "done") and hasattr(thing, "update"))):
        return False
    return not isinstance(thing, tuple) and kind.__reduce__ is object.__reduce__


def _handles_by_name(world: Any) -> Iterator[tuple[object, Any]]:
    """The objects that users hold, each with a key that is the same in a world that was built alike."""
    commanders = [observer.__self__ for observer in filter(_is_saved, world.observers)]
    for handle in (world, world.ships, world.events, world.observers, world.contact_manager, *commanders):
        yield type(handle), handle
    for name, ship in world.ships.items():
        for handle in filter(_is_handle, (ship, ship.thrusters, ship.ports, ship.pilot)):
            yield (name, type(handle)), handle
        for port in ship.ports.values():
            yield (name, port.name), port


def _contents(saved: Any) -> Any:
    """All that an object holds, without the object itself."""
    if isinstance(saved, np.ndarray):
        return None
    if isinstance(saved, Callbacks | EventLog):
        return copy.copy(saved)
    return dict(saved) if isinstance(saved, dict) else None, saved.__getstate__()


def _load(live: Any, items: dict[Any, Any] | None, state: Any) -> None:
    if items is not None:
        live.clear()
        live.update(items)
    getattr(live, "__dict__", {}).clear()
    if hasattr(live, "__setstate__"):
        live.__setstate__(state)
        return
    # A class with slots gives its dictionary and its slots as a pair.
    for values in state if isinstance(state, tuple) else [state]:
        for name, value in (values or {}).items():
            object.__setattr__(live, name, value)
