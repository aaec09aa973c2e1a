"""The messages that a page sends. Each is a JSON object whose `action` is its class's name."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta

Level = Annotated[float, Meta(ge=-1, le=1)]


class Action(msgspec.Struct, frozen=True, tag_field="action", tag=True):
    pass


class Ready(Action, frozen=True):
    """The page has taken in the last update. Waiting for this keeps a slow page from falling behind."""


class Read(Action, frozen=True):
    """Send every step around this time (s)."""

    time: Annotated[float, Meta(ge=-1e15, le=1e15)]


class Pause(Action, frozen=True):
    paused: bool


class Step(Action, frozen=True):
    pass


class Speed(Action, frozen=True):
    """The time warp. None never waits."""

    speed: Annotated[float, Meta(ge=1e-6)] | None


class Watch(Action, frozen=True):
    ship: str


class Stick(Action, frozen=True):
    """What is held down: thrust along the body's x, y and z and about them, and the main engine."""

    axes: tuple[Level, Level, Level, Level, Level, Level] = (0, 0, 0, 0, 0, 0)
    main: bool = False
    fine: bool = False

    @property
    def idle(self) -> bool:
        return not (any(self.axes) or self.main)


class Nudge(Action, frozen=True):
    """Change one of the six held rates by a step."""

    axis: Annotated[int, Meta(ge=0, le=5)]
    positive: bool
    fine: bool = False


class Mode(Action, frozen=True):
    rate_hold: bool


class Aim(Action, frozen=True):
    """Choose a port and its target, written `ship.port`. With no target, the nearest that fits."""

    port: str
    target: str | None = None


class Give(Action, frozen=True):
    """One of the commands of scenario files, for the watched ship."""

    command: dict[str, Any]


class Start(Action, frozen=True):
    """Begin a new flight."""

    scenario: str


class Rewind(Action, frozen=True):
    """Go back to this time (s), and fly on from there."""

    time: Annotated[float, Meta(ge=0, le=1e15)]


decode = msgspec.json.Decoder(
    Ready | Read | Pause | Step | Speed | Watch | Stick | Nudge | Mode | Aim | Give | Start | Rewind
).decode
