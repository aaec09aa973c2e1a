"""The state of one ship's thrusters, and what follows from their health, faults and supplies."""

from typing import Annotated

import numpy as np

from sim3d.compiled import Array, Floats3, Floats6, Record, Rows, inline_rule, rule
from sim3d.model.spec import MAX_TANKS
from sim3d.random_streams import Stream

AUXILIARY_MODES = ("off", "backup", "on")
BACKUP, ON = 1, 2
FAULTS = (None, "stuck_off", "stuck_on")
STUCK_OFF, STUCK_ON = 1, 2
NO_TANK = -1


class Firing(Record):
    """What one thruster is doing. All zeros is a thruster at rest."""

    time_left: float  # of its pulse
    throttle: float
    duty: float  # mean throttle over the last step
    thrust: float  # mean over the last step
    fired: float  # seconds toward the next chance of wear
    carry: float  # on-time that a pilot has asked for and not yet had
    ramp: float  # the throttle that the thrust has reached
    fire_count: int


class Drive(Record):
    """What every step reads of a `Hardware` row. In that row's order, numba would take one for the other."""

    min_on_time: float
    primary: float
    auxiliary: float
    draw: float
    wrench: Floats6


class Hardware(Record):
    """One thruster's layout and condition. Call `refresh` after changing it."""

    wrench: Floats6  # true force, and moment about the body origin, for each newton
    min_on_time: float
    # `refresh` derives these, all at full throttle.
    primary: float  # true thrust
    auxiliary: float
    draw: float  # W
    available: float  # thrust as allocation knows it: without scatter
    cost: float  # propellant for each newton of `available`
    draw_per_newton: float
    primary_flow: float  # kg/s
    auxiliary_flow: float

    main: bool
    has_auxiliary: bool
    auxiliary_mode: int
    fault: int
    tank: int
    position: Floats3
    direction: Floats3
    max_thrust: float
    gain: float  # true thrust over nominal
    efficiency: float  # 0 takes the ship's
    exhaust_speed: float
    lag: float  # time constant of the thrust ramp
    health: float
    auxiliary_health: float
    wear_stream: Stream  # its own, so that the order of the thrusters' minutes does not matter


class Supply(Record):
    """What all of a ship's thrusters share."""

    power_limit: float
    power_draw: float  # mean over the last step
    impulse: float  # N s so far
    version: int  # goes up whenever what the thrusters can give may have changed
    any_stuck_on: bool
    any_ramp: bool
    power_is_short: bool  # whether the thrusters together could draw more than the limit
    tank_count: int
    health_loss_rate: float  # per second
    neglected: float  # seconds of that loss not yet applied
    wear_chance: float
    efficiency: float
    auxiliary_share: float
    propellant: Annotated[Array, np.dtype((np.float64, MAX_TANKS))]
    propellant_burned: Annotated[Array, np.dtype((np.float64, MAX_TANKS))]  # in the last step
    tank_position: Annotated[Array, np.dtype((np.float64, (MAX_TANKS, 3)))]
    tank_gyration: Annotated[Array, np.dtype((np.float64, MAX_TANKS))]  # own inertia for each kilogram


@inline_rule
def output(health: float) -> float:
    """The share of its rated thrust that a thruster gives at this health."""
    return max(0.0, 2.0 * health - 1.0)


@rule
def refresh(hardware: Rows, supply: Supply) -> None:
    """Derive each thruster's thrust, power and propellant flow from its condition and the ship's."""
    supply.version += 1
    supply.any_stuck_on = supply.any_ramp = False
    total_draw = 0.0
    for i in range(len(hardware)):
        unit: Hardware = hardware[i]
        fed = unit.tank == NO_TANK or supply.propellant[unit.tank] > 0.0
        works = fed and supply.power_limit > 0.0 and unit.fault != STUCK_OFF and output(unit.health) > 0.0
        called = unit.auxiliary_mode == ON or (unit.auxiliary_mode == BACKUP and not works)
        helps = fed and called and unit.has_auxiliary and output(unit.auxiliary_health) > 0.0
        # Power and propellant follow the rated thrust, however little of it a damaged thruster gives.
        rated = unit.max_thrust if works else 0.0
        auxiliary_rated = unit.max_thrust * supply.auxiliary_share if helps else 0.0
        primary, auxiliary = rated * output(unit.health), auxiliary_rated * output(unit.auxiliary_health)

        unit.primary, unit.auxiliary = primary * unit.gain, auxiliary * unit.gain
        unit.available = primary + auxiliary
        unit.draw = rated / (unit.efficiency if unit.efficiency > 0.0 else supply.efficiency)
        unit.primary_flow = rated * unit.gain / unit.exhaust_speed
        unit.auxiliary_flow = auxiliary_rated * unit.gain / unit.exhaust_speed
        per_newton = 1.0 / unit.available if unit.available > 0.0 else 0.0
        unit.cost = (rated + auxiliary_rated) / unit.exhaust_speed * per_newton
        unit.draw_per_newton = unit.draw * per_newton

        total_draw += unit.draw
        supply.any_stuck_on |= unit.fault == STUCK_ON
        supply.any_ramp |= unit.lag > 0.0
    supply.power_is_short = total_draw > supply.power_limit
