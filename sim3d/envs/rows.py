"""The rows that the environments' compiled rules work on."""

from typing import Annotated

import numpy as np

from sim3d.collision.time_of_impact import Separation
from sim3d.compiled import Array, Floats3, Floats6, Record
from sim3d.controllers.allocation.allocator import ArrayState
from sim3d.docking.conditions import Conditions, PortFrame
from sim3d.dynamics.body import Body
from sim3d.propulsion.faults import FaultCounts
from sim3d.random_streams import Stream

Span = Annotated[Array, np.dtype((np.float64, 2))]

TASKS = ("dock", "capture", "detumble", "waypoint")
DOCK, CAPTURE, DETUMBLE, WAYPOINT = range(4)
ACTIONS = ("throttle", "binary", "on_time", "wrench")
THROTTLE, BINARY, ON_TIME, WRENCH = range(4)
TERMS = ("success", "failure", "progress", "guidance", "impulse", "safety", "time")
Terms = Annotated[Array, np.dtype((np.float64, len(TERMS)))]

REASONS = (
    *("", "", "time_limit", "collision", "bounce", "out_of_range", "turned_away", "spinning", "failure"),
    *Conditions._fields[1:],
)
"""Why an episode failed, for each outcome. The last seven are the contact limits."""
FLYING, SUCCEEDED, TIME_LIMIT, COLLISION, BOUNCE, OUT_OF_RANGE, TURNED_AWAY, SPINNING, OWN_FAILURE = range(9)
NEAR = -1
"""In place of an outcome: the step is not finished, since the ships might touch."""

REWARD, COST, IMPULSE = range(3)
"""The rows of a step's results."""


class Ranges(Record):
    """What an episode starts from: `settings.Start`, with angles in radians."""

    distance: Span
    cone: float
    angle: Span
    speed: Span
    rate: Span
    target_rate: Span
    mass_scatter: float
    stuck_off: Span
    stuck_on: Span
    damaged: Span
    damaged_health: Span
    fault_time: Span


class Sizes(Record):
    """One size for each kind of error, in m, m/s, rad and rad/s."""

    position: float
    velocity: float
    attitude: float
    rate: float


class Setup(Record):
    """What all the environments of a batch have in common."""

    task: int
    action: int
    dt: float
    action_repeat: int
    step_limit: int
    longest_pulse: float
    full_impulse: float  # of all thrusters in one second
    contact_speed: float
    hold_steps: float
    noise: Sizes
    tolerance: Sizes
    weights: Terms
    center: PortFrame  # the ship's center of mass, with its port's axes
    goal: PortFrame  # where that must go, on the target
    port: PortFrame
    target_port: PortFrame
    reach: Floats6  # the force and torque that a wrench of 1 stands for
    ranges: Ranges
    bounds: Sizes  # for the next episodes
    body: Body  # as built
    plant: ArrayState
    observes_health: bool
    noisy: bool
    own_hardware: bool  # whether each environment has its own rows of it


class Episode(Record):
    """One environment's progress. Its errors are those of the ship's center from its goal, in that frame."""

    outcome: int
    steps: int
    repeats: int  # control steps taken of the present action
    fault_step: int
    faults: FaultCounts
    held: int  # control steps for which the goal has been met
    left: float  # seconds of the control step that are for the engine to fly
    impulse: float
    remoteness: float
    mismatch: float
    position: Floats3
    velocity: Floats3
    attitude: Floats3
    rate: Floats3
    terms: Terms
    bounds: Sizes
    safe_rate: float
    separation: Separation
    first_contact: Annotated[Array, np.dtype((np.float64, len(Conditions._fields)))]
    starts: Stream
    events: Stream  # for what happens within the episode, so that it cannot change the next start
    sensors: Stream
    engaged: bool  # whether the ports have touched
    breached: bool  # whether they did so outside the limits, in the present action
    target_moves: bool
    briefed: bool  # whether the expert has seen this episode
