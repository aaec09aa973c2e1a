"""Random numbers for a task's starts, from each environment's own stream."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sim3d.compiled import Array, Rows, kernel
from sim3d.errors import InputError
from sim3d.random_streams import normal, uniform

Size = int | tuple[int, ...] | None


@kernel
def _fill(episodes: Rows, which: Rows, is_normal: bool, out: Array) -> None:
    for row in range(len(which)):
        stream = episodes[which[row]].draws
        for k in range(out.shape[1]):
            out[row, k] = normal(stream) if is_normal else uniform(stream, 0.0, 1.0)


class Draws:
    """Like numpy's generator, but a seed gives an environment the same numbers in a batch of any size.

    Each result's first axis is the environment, so a `size` begins with `len(state)`. By default it is that.
    """

    def __init__(self, episodes: Rows, which: Rows) -> None:
        self._episodes, self._which = episodes, which

    def uniform(self, low: ArrayLike = 0.0, high: ArrayLike = 1.0, size: Size = None) -> Any:
        return np.add(low, np.subtract(high, low) * self._draw(False, size))

    def normal(self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Size = None) -> Any:
        return np.add(loc, np.multiply(scale, self._draw(True, size)))

    def integers(self, low: int, high: int | None = None, size: Size = None) -> Any:
        """From `low` up to but not including `high`, or from 0 up to `low`."""
        span = (0, low) if high is None else (low, high)
        return np.floor(self.uniform(*span, size)).astype(np.int64)

    def direction(self, axes: int = 3) -> Any:
        """One unit vector for each environment. With 4 `axes` it is any orientation, as likely as another."""
        vectors = self.normal(size=(len(self._which), axes))
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def _draw(self, is_normal: bool, size: Size) -> Array:
        count = len(self._which)
        shape = (count,) if size is None else tuple(np.ravel(size).tolist())
        if shape[:1] != (count,):
            raise InputError(
                f"A size must begin with len(state), as (len(state), 3) does. This one is {size}"
            )
        out = np.empty(shape)
        _fill(self._episodes, self._which, is_normal, out.reshape(count, -1))
        return out
