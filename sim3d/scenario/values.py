"""The kinds of value that scenarios and commands hold. A number is never taken from text or from `true`."""

import re
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Strict, Tag

from sim3d.errors import MAX_MAGNITUDE, unit_vector
from sim3d.model.files import shown
from sim3d.sensors.settings import Navigation, as_navigation

MAX_SECONDS = 1e9
MAX_NAME = 200
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def _sized(size: int) -> BeforeValidator:
    def check(value: Any) -> Any:
        value = value.tolist() if isinstance(value, np.ndarray) else value
        if not isinstance(value, list | tuple) or len(value) != size:
            raise ValueError(f"should be a list of {size} numbers, not {shown(value)}")
        return value

    return BeforeValidator(check)


def _printable(name: str) -> str:
    if _CONTROL.search(name):
        raise ValueError(f"a name cannot hold control characters, as {shown(name)} does")
    return name


Sensors = Annotated[Navigation | Literal["typical"] | None, BeforeValidator(as_navigation)]
Flag = Annotated[bool, Strict()]
Name = Annotated[str, Strict(), Field(min_length=1, max_length=MAX_NAME), AfterValidator(_printable)]
Number = Annotated[float, Strict(), Field(ge=-MAX_MAGNITUDE, le=MAX_MAGNITUDE)]
Amount = Annotated[float, Strict(), Field(ge=0, le=MAX_MAGNITUDE)]
Size = Annotated[float, Strict(), Field(gt=0, le=MAX_MAGNITUDE)]
Fraction = Annotated[float, Strict(), Field(ge=0, le=1)]
Seconds = Annotated[float, Strict(), Field(ge=0, le=MAX_SECONDS)]
Vector = Annotated[tuple[Number, Number, Number], _sized(3)]
Quaternion = Annotated[
    tuple[Number, Number, Number, Number],
    _sized(4),
    AfterValidator(lambda value: tuple(unit_vector("a quaternion", value, 4).tolist())),
]
NameOrVector = Annotated[
    Annotated[Name, Tag("as a name")] | Annotated[Vector, Tag("as a vector")],
    Discriminator(lambda value: "as a name" if isinstance(value, str) else "as a vector"),
]
