"""The rows that hold a task's `Memory`, for each environment of a fleet."""

import contextlib
import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from sim3d.compiled import Rows
from sim3d.envs.state import Which
from sim3d.envs.task import Memory, Scene, Task, prepare
from sim3d.errors import InputError
from sim3d.model.files import shown


class _Taken(dict[str, Rows]):
    """Some environments' memory. Assigning gives a name a new array, and leaves the one read before alone."""

    def __init__(self, memories: Rows, which: Which) -> None:
        self._memories, self._which = memories, which

    def __missing__(self, name: str) -> Rows:
        values: Rows = self._memories[name][self._which].copy()
        return self.setdefault(name, values)

    def __setitem__(self, name: str, value: Any) -> None:
        values = np.empty_like(self[name])
        try:
            values[...] = value
        except (TypeError, ValueError):
            raise InputError(
                f"The memory {name} has shape {values.shape}, and cannot take {shown(value)}"
            ) from None
        super().__setitem__(name, values)


class MemoryRows:
    """From now on, `task` reads and writes its memory in `rows`."""

    def __init__(self, task: Task, scene: Scene, count: int) -> None:
        self._task = task
        task._memory = None
        self.prepare(scene)
        self.rows = task._memory = self._fresh.repeat(count)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "for_numba"}

    def prepare(self, scene: Scene) -> None:
        """Have the task say what the coming episodes' memory begins with."""
        task, live = self._task, self._task._memory
        task._memory = None
        try:
            prepare(task, scene)
            names = [name for name in dir(type(task)) if isinstance(getattr(type(task), name), Memory)]
            values = {name: np.array(getattr(task, name), getattr(type(task), name).dtype) for name in names}
        finally:
            task._memory = live
        fields = np.dtype([(name, value.dtype, value.shape) for name, value in values.items()], align=True)
        if live is not None and fields.descr != live.dtype.descr:
            raise InputError(f"{type(task).__name__}.prepare has changed the shape of its memory")
        self._fresh: Rows = np.zeros(1, (np.record, fields))
        self._fresh[0] = tuple(values.values())

    @functools.cached_property
    def for_numba(self) -> Rows:
        """numba's rows cannot hold an array of booleans, so it is given those as bytes."""
        fields = [
            (name, kind.replace("b1", "u1") if shape else kind, *shape)
            for name, kind, *shape in self.rows.dtype.descr
            if name
        ]
        return self.rows.view((np.record, np.dtype(fields, align=True)))

    def forget(self, which: Which) -> None:
        """Give these environments the memory that an episode begins with."""
        self.rows[which] = self._fresh

    @contextlib.contextmanager
    def working_on(self, which: Which, keeps: bool = True) -> Iterator[None]:
        """Meanwhile, the task's memory is that of these environments."""
        self._task._memory = taken = _Taken(self.rows, which)
        try:
            yield
            for name, values in taken.items() if keeps else ():
                self.rows[name][which] = values
        finally:
            self._task._memory = self.rows
