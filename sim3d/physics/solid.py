"""The things that physics moves: single ships, and latched ones as one."""

from dataclasses import dataclass
from typing import Any

from sim3d.compiled import Rows
from sim3d.physics.shape import Shape


@dataclass(eq=False)
class Solid:
    """A one-row body and its shape. `owners` says whose each surface is, and physics only passes it on."""

    name: str
    body: Rows
    shape: Shape
    owners: tuple[Any, ...]
