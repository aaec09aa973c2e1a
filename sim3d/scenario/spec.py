"""What a scenario holds, once it has been read and checked."""

from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, SkipValidation, Strict

from sim3d.docking.conditions import ContactLimits
from sim3d.docking.load_limits import LoadLimits
from sim3d.errors import InputError
from sim3d.model.loading import load_model
from sim3d.model.spec import ShipModel, Spec
from sim3d.model.variation import vary
from sim3d.scenario.commands import Command
from sim3d.scenario.motion import Motion
from sim3d.scenario.orbit import OrbitEntry
from sim3d.scenario.own_code import OwnCode, Pilots
from sim3d.scenario.values import Flag, Name, Seconds, Sensors, Size, Vector
from sim3d.world import CONTACT_STEP

FORMAT = 1
DEFAULT_DURATION = 3600.0

Mishap = Literal["collision", "limits", "loads", "latch_broke", "planet", "violation"]
Changes = dict[str, Any]


class _Variation(Spec):
    mass: Size | None = None
    center_of_mass: Vector | None = None
    inertia: list[Any] | tuple[Any, ...] | None = None
    thrusters: dict[str, Changes] | None = None
    ports: dict[str, Changes] | None = None
    tanks: dict[str, Changes] | None = None
    technology: Changes | None = None
    settings: Changes | None = None


class ShipEntry(_Variation, Motion):
    """One `[[ship]]`. `model` is a stock name, an absolute path or a `ShipModel`."""

    model_config = ConfigDict(arbitrary_types_allowed=True)

    name: Name
    model: Any
    navigation: Sensors = None

    def varied_model(self) -> ShipModel:
        """The model, with this entry's changes."""
        changes = {key: value for key, value in self if key in _Variation.model_fields and value is not None}
        return vary(self.model, **changes) if changes else load_model(self.model)


class Settings(Spec):
    """The keys at the top of a scenario file."""

    format: Annotated[int, Strict(), Field(ge=1)] = FORMAT
    description: Annotated[str, Strict()] = ""
    duration: Annotated[Seconds, Field(gt=0)] = DEFAULT_DURATION
    dt: Annotated[float, Strict(), Field(ge=1e-6, le=3600)] = 0.1
    seed: Annotated[int, Strict(), Field(ge=0)] = 0
    wear: Flag = True
    contact_step: Annotated[float, Strict(), Field(ge=1e-6, le=0.05)] = CONTACT_STEP
    limits: ContactLimits = Field(default_factory=ContactLimits)
    orbit: OrbitEntry | None = None
    load_limits: LoadLimits | None = None
    allow: list[Mishap] = Field(default_factory=list)
    stop_when_done: Flag | None = None
    telemetry: list[Literal["thrusters", "tanks", "loads", "pilot", "estimate"]] = Field(default_factory=list)


class Scenario(Settings):
    """Ships, and the commands that they are given. `source` and `labels` name places in messages."""

    name: str
    source: str
    ships: SkipValidation[tuple[ShipEntry, ...]]
    commands: SkipValidation[tuple[Command, ...]]
    labels: tuple[str, ...]
    pilots: SkipValidation[Pilots] = Field(default_factory=dict)
    """The user's own, which no file can give."""

    def __deepcopy__(self, _: object = None) -> Self:
        """It never changes, so saved states share it."""
        return self

    def with_pilots(self, pilots: Pilots) -> Self:
        """The same scenario, in which `do = "pilot"` can name these."""
        commands, pilots = [], dict(OwnCode(pilots).pilots)
        for command, label in zip(self.commands, self.labels, strict=True):
            try:
                commands.append(command.knowing(pilots))
            except InputError as error:
                raise InputError(f"{self.source}, {label}: {error}") from None
        return self.model_copy(update={"commands": tuple(commands), "pilots": pilots})

    def without_commands(self) -> Self:
        """The same ships at the same starts, for someone else to fly. A contact test stays: it is a start."""
        kept = [place for place, command in enumerate(self.commands) if command.do == "contact_test"]
        commands, labels = (tuple(items[place] for place in kept) for items in (self.commands, self.labels))
        return self.model_copy(update={"commands": commands, "labels": labels, "stop_when_done": False})
