"""The state of a ship's sensors, and their readings. Units are SI, with angles in radians.

Fixed axes are those that bodies are flown in: the world's, or in orbit the planet's inertial ones.
"""

from typing import Annotated, NamedTuple

import numpy as np

from sim3d.compiled import Floats3, Floats4, Record, Rows
from sim3d.docking.conditions import PortFrame
from sim3d.random_streams import Stream

STAR_TRACKER, GPS, DOCKING_SENSOR, SIGHTING, EXACT = range(5)
"""The kinds of channel. EXACT is what a latch tells of a docked ship, and the start of dead reckoning."""
KINDS = 5
NO_READING = -1


class Errors(Record):
    """One sensor's own errors."""

    stream: Stream
    bias: Floats3
    drift: float  # the deviation that the bias gains from one sample to the next
    working: bool


class ImuReading(Record):
    """What the gyro and the accelerometer say of the last step, in the body axes at its end."""

    has_gyro: bool
    has_accelerometer: bool
    rate: Floats3  # at the step's end
    turn: Floats4  # through the step
    velocity_change: Floats3  # of the mount, less what gravity gave


class Imu(Record):
    """The gyro and the accelerometer."""

    gyro: Errors
    accelerometer: Errors
    gyro_noise: float  # in one step's sample
    accelerometer_noise: float
    mount: Floats3  # the body-frame point where the accelerometer and the GPS antenna are
    gravity: Floats3  # at the mount, as the mean over the step, in fixed axes
    orientation: Floats4  # these two are the truth at the last sample
    velocity: Floats3
    step: int
    dt: float
    reading: ImuReading


class Noise(Record):
    """Standard deviations. One that is negative marks a quantity that is not measured."""

    along: float  # in position, along the line of sight
    across: float
    velocity: float
    attitude: float
    rate: float


class Reading(Record):
    """The motion of the frame `seen`, on another ship, from the frame `sensor` on this one.

    Vectors and the orientation are in the sensor's axes, or else in fixed ones. The velocity is the
    difference of the two points' own, and the rate is the other ship's own. A star tracker's reading has
    only the orientation, which is this ship's.
    """

    step: int  # at whose end it was taken
    sensor: PortFrame
    seen: PortFrame
    position: Floats3
    velocity: Floats3
    orientation: Floats4
    rate: Floats3
    noise: Noise
    in_sensor_axes: bool
    view_index: int  # which `View` a docking sensor had


class Channel(Record):
    """One sensor's samples of one thing, and those of them that are still on their way."""

    errors: Errors
    noise: Noise  # for a docking sensor, the least
    fitted: bool
    range_noise: float  # a share of the range
    bearing_noise: float
    max_range: float
    attitude_range: float
    least_cosine: float  # of the angle from the sensor's axis
    dropout: float
    period: float  # steps
    delay: int
    due: float  # the step of the next sample
    # A ring in the link's `queue`.
    first: int
    capacity: int
    sent: int
    received: int
    arrived: int  # the place in the queue of this step's reading, or NO_READING


class View(Record):
    """A docking sensor on this ship, and a port of the other that it may see."""

    sensor: PortFrame
    port: PortFrame
    enabled: Annotated[bool, np.int64]  # this wide, so that the row is aligned
    aimed: Annotated[bool, np.int64]


class Link(NamedTuple):
    """All that a ship measures of one other ship, or of the world's origin and the stars."""

    channels: Rows
    """One `Channel` of each kind."""
    queue: Rows
    views: Rows
