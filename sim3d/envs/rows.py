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

ACTIONS = ("throttle", "binary", "on_time", "wrench")
THROTTLE, BINARY, ON_TIME, WRENCH = range(4)

REASONS = ("", "", "time_limit", "collision", "bounce", "failure", *Conditions._fields[1:])
"""Why an episode failed, for each outcome. The last seven are the contact limits. A task's own follow."""
FLYING, SUCCEEDED, TIME_LIMIT, COLLISION, BOUNCE, OWN_FAILURE = range(6)
PENDING = -1
"""In place of an outcome: the environment is not to be scored now, as when its ships might touch."""

REWARD, COST, IMPULSE, NAMED_COSTS = range(4)
"""The rows of a step's results. The last is the first of several."""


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
    center_of_mass: Span
    inertia_scatter: float
    action_delay: Span
    force: Span
    torque: Span
    table_tilt: Span
    table_friction: Span
    sun_cone: float
    at_rest: Annotated[bool, np.int64]  # this wide, so that the record after it is aligned


class Setup(Record):
    """What all the environments of a batch have in common."""

    action: int
    dt: float
    action_repeat: int
    step_limit: int
    longest_pulse: float
    center: PortFrame  # the ship's center of mass as built, with its port's axes
    goal: PortFrame  # where that must go, on the target
    arm: Floats3  # from there to the port once docked, in the goal's axes
    port: PortFrame
    target_port: PortFrame
    reach: Floats6  # the force and torque that a wrench of 1 stands for
    drag_areas: Span  # of the ship and the target, with their coefficients
    sun: Floats3  # the middle of the cone that it is drawn in
    ranges: Ranges
    body: Body  # as built
    supply: ArrayState
    docks: bool
    has_target: bool
    planar: bool
    hides_faults: bool  # in the next episodes
    scatters: bool  # whether thrusters differ from their rating
    own_hardware: bool  # whether each environment has its own rows of it


class Drawn(Record):
    """How one episode's ship and surroundings differ from the usual."""

    force: Floats3  # world frame, as is the torque
    torque: Floats3
    slope: Floats3  # the acceleration down the table
    friction: float
    height: float  # of the center of mass, on the table
    center_shift: Floats3
    sun: Floats3  # in the axes that bodies are flown in


class Episode(Record):
    """One environment's progress."""

    outcome: int
    steps: int
    repeats: int  # control steps taken of the present action
    fault_step: int
    delay: int  # control steps before an action takes effect
    left: float  # seconds of the control step that are for the engine to fly
    engaged: bool  # whether the ports have touched
    breached: bool  # whether they did so outside the limits, in the present action
    target_moves: bool
    is_loaded: bool  # by a drawn force or torque, or by the table
    hides_faults: bool
    briefed: bool  # whether the expert has seen this episode
    impulse: float  # at the end of the last action
    earned: float  # from potentials so far, with their weights
    separation: Separation
    drawn: Drawn
    faults: FaultCounts
    first_contact: Annotated[Array, np.dtype((np.float64, len(Conditions._fields)))]
    starts: Stream
    events: Stream  # for what happens within the episode, so that it cannot change the next start
    draws: Stream  # for `drawn`, the sensors' seeds and the task's own start


_FIELDS = dict(Episode.row_type().fields or ())
EPISODE_COUNTS, EPISODE_HEAD = _FIELDS["separation"][1], _FIELDS["drawn"][1]
"""Bytes, which hold all that scoring reads of an episode, and all that a plain step does."""


class StateRow(Record):
    """What compiled terms are given as `state`. `State` says what each field means."""

    position: Floats3
    velocity: Floats3
    attitude: Floats3
    rate: Floats3
    target_rate: Floats3
    port_position: Floats3
    port_velocity: Floats3
    acceleration: Floats3
    distance: float
    speed: float
    angle: float
    spin: float
    time: float
    seconds: float
    impulse: float
    mass: float
    last_seen: float
    touching: bool
