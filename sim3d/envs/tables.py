"""The keywords of an environment that are tables of their own."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field

from sim3d.model.spec import MAX_LENGTH, MAX_THRUSTERS, NonNegative, Positive, Share, Spec


def _ordered(span: tuple[float, float]) -> tuple[float, float]:
    if span[0] > span[1]:
        raise ValueError(f"a range is (least, most), not {span}")
    return span


def _from_zero(value: object) -> object:
    return value if hasattr(value, "__len__") else (0, value)


def _exactly(value: object) -> object:
    return value if hasattr(value, "__len__") else (value, value)


Size = Annotated[float, Field(ge=0, le=MAX_LENGTH)]
Degrees = Annotated[float, Field(ge=0, le=180)]
Rate = Annotated[float, Field(ge=0, le=3600)]
Load = Annotated[float, Field(ge=0, le=1e12)]
Tilt = Annotated[float, Field(ge=0, le=30)]
Count = Annotated[int, Field(ge=0, le=MAX_THRUSTERS)]
_IN_ORDER, _UP_TO, _JUST = AfterValidator(_ordered), BeforeValidator(_from_zero), BeforeValidator(_exactly)


class Start(Spec):
    """What an episode starts from. A pair is a range, drawn from evenly. One number means up to that much for
    the sizes of errors, loads and the table's flaws, and just that much for the rest."""

    distance: Annotated[tuple[Size, Size], _JUST, _IN_ORDER] = (0.0, 0.0)
    cone_deg: Degrees = 180.0
    angle_deg: Annotated[tuple[Degrees, Degrees], _UP_TO, _IN_ORDER] = (0.0, 0.0)
    speed: Annotated[tuple[Size, Size], _UP_TO, _IN_ORDER] = (0.0, 0.0)
    rate_deg: Annotated[tuple[Rate, Rate], _UP_TO, _IN_ORDER] = (0.0, 0.0)
    target_rate_deg: Annotated[tuple[Rate, Rate], _UP_TO, _IN_ORDER] = (0.0, 0.0)
    mass_scatter: Annotated[float, Field(ge=0, le=0.9)] = 0.0
    stuck_off: Annotated[tuple[Count, Count], _JUST, _IN_ORDER] = (0, 0)
    stuck_on: Annotated[tuple[Count, Count], _JUST, _IN_ORDER] = (0, 0)
    damaged: Annotated[tuple[Count, Count], _JUST, _IN_ORDER] = (0, 0)
    damaged_health: Annotated[tuple[Share, Share], _JUST, _IN_ORDER] = (0.5, 1.0)
    fault_time: Annotated[tuple[Size, Size], _JUST, _IN_ORDER] = (0.0, 0.0)
    at_rest: bool = False
    center_of_mass: Annotated[tuple[Size, Size], _UP_TO, _IN_ORDER] = (0.0, 0.0)
    inertia_scatter: Annotated[float, Field(ge=0, le=0.9)] = 0.0
    thrust_scatter: Annotated[float, Field(ge=0, le=0.3)] = 0.0
    alignment_scatter_deg: Annotated[float, Field(ge=0, le=30)] = 0.0
    action_delay: Annotated[tuple[Size, Size], _JUST, _IN_ORDER] = (0.0, 0.0)
    force: Annotated[tuple[Load, Load], _UP_TO, _IN_ORDER] = (0.0, 0.0)
    torque: Annotated[tuple[Load, Load], _UP_TO, _IN_ORDER] = (0.0, 0.0)
    table_tilt_deg: Annotated[tuple[Tilt, Tilt], _UP_TO, _IN_ORDER] = (0.0, 0.0)
    table_friction: Annotated[tuple[Share, Share], _UP_TO, _IN_ORDER] = (0.0, 0.0)
    sun_cone_deg: Degrees = 180.0

    @property
    def most_faults(self) -> int:
        return self.stuck_off[1] + self.stuck_on[1] + self.damaged[1]


class Noise(Spec):
    """Standard deviations of the error in each observed component."""

    position: NonNegative = 0.0
    velocity: NonNegative = 0.0
    attitude_deg: NonNegative = 0.0
    rate_deg: NonNegative = 0.0


class Tolerance(Spec):
    """How near a waypoint, or rest, is near enough, and for how many seconds."""

    position: Positive = 0.1
    velocity: Positive = 0.02
    attitude_deg: Positive = 2.0
    rate_deg: Positive = 0.5
    hold: NonNegative = 3.0


class Bounds(Spec):
    """An episode fails once an error is this much larger than at the worst start."""

    position: Positive = 15.0
    attitude_deg: Positive = 75.0
    rate_deg: Positive = 60.0


class Weights(Spec):
    """What each of the reward's terms is multiplied by. Their names are the task's."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, float] = Field(init=False)
