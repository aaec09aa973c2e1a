"""One step of a ship's thrusters: from their pulses to one force and one torque."""

import math

from sim3d.compiled import Rows, inline_rule, rule
from sim3d.dynamics.body import Body, add_mass, set_thrust
from sim3d.propulsion.aging import WEAR_IS_DUE, neglect, wear
from sim3d.propulsion.rows import NO_TANK, STUCK_ON, Drive, Firing, Hardware, Supply, refresh
from sim3d.spatial import ZERO, add, put, scale, vec

_STEP_SLACK = 1.0 + 1e-6
"""A pulse that outlasts a step by only a rounding error ends with that step."""
_RAMP_TAIL = 1e-4
"""Below this throttle, a dying ramp gives the rest of its impulse at once."""


@inline_rule
def burn(hardware: Rows, firing: Rows, supply: Supply, body: Body, dt: float) -> None:
    """Advance the pulses by `dt`, give `body` the step's thrust, and take power, propellant and wear."""
    burn_by(hardware, hardware, firing, supply, body, dt)


@inline_rule
def burn_by(drives: Rows, hardware: Rows, firing: Rows, supply: Supply, body: Body, dt: float) -> None:
    """`burn`, given a copy of the `Drive` part of `hardware`. A large batch can keep that in the cache."""
    if supply.any_stuck_on:
        _hold_open(hardware, firing, dt)
    demand, longest_fired = _advance_pulses(drives, firing, dt, supply.wear_chance > 0.0)
    if supply.any_ramp:
        demand = _follow_ramps(hardware, firing, dt)
    power_share = 1.0 if demand <= supply.power_limit else supply.power_limit / demand
    supply.power_draw = min(demand, supply.power_limit)

    emptied = supply.tank_count > 0 and _ration_propellant(hardware, firing, supply, power_share, dt)
    # The torque is taken before the center of mass moves, as allocation took it, so a pure push stays pure.
    supply.impulse += _push(drives, firing, body, power_share) * dt
    if supply.tank_count > 0:
        _drain_tanks(supply, body)

    if emptied:
        refresh(hardware, supply)
    if longest_fired >= WEAR_IS_DUE:
        wear(hardware, firing, supply)
    if supply.health_loss_rate > 0.0:
        neglect(hardware, supply, dt)


@inline_rule
def _advance_pulses(drives: Rows, firing: Rows, dt: float, wears: bool) -> tuple[float, float]:
    """Set each duty. Returns the power that they ask for, and the longest time fired toward wear."""
    demand = longest_fired = 0.0
    per_step, step_end = 1.0 / dt, dt * _STEP_SLACK
    for i in range(len(drives)):
        pulse: Firing = firing[i]
        left = pulse.time_left
        on_time = left if left < step_end else dt
        duty = on_time * per_step * pulse.throttle
        draw = duty * drives[i].draw
        pulse.time_left, pulse.duty = left - on_time, duty
        demand += draw
        if wears:
            pulse.fired = fired = pulse.fired + (on_time if draw > 0.0 else 0.0)
            longest_fired = fired if fired > longest_fired else longest_fired
    return demand, longest_fired


@inline_rule
def _push(drives: Rows, firing: Rows, body: Body, power_share: float) -> float:
    """Sum the thrusts onto the body. Returns their total."""
    force, moment, total = ZERO, ZERO, 0.0
    for i in range(len(drives)):
        unit: Drive = drives[i]
        thrust = firing[i].duty * (unit.primary * power_share + unit.auxiliary)
        wrench = unit.wrench
        # Not `add_scaled`, whose single rounding would keep opposed thrusters from canceling exactly.
        force = add(force, (wrench[0] * thrust, wrench[1] * thrust, wrench[2] * thrust))
        moment = add(moment, (wrench[3] * thrust, wrench[4] * thrust, wrench[5] * thrust))
        total += thrust
        firing[i].thrust = thrust
    set_thrust(body, force, moment)
    return total


@rule
def _hold_open(hardware: Rows, firing: Rows, dt: float) -> None:
    for i in range(len(hardware)):
        if hardware[i].fault == STUCK_ON:
            firing[i].time_left, firing[i].throttle = max(firing[i].time_left, dt), 1.0


@rule
def _follow_ramps(hardware: Rows, firing: Rows, dt: float) -> float:
    """Put each duty through its first-order lag, which keeps its impulse. Returns the power asked for."""
    demand = 0.0
    for i in range(len(hardware)):
        pulse: Firing = firing[i]
        lag = hardware[i].lag
        if lag > 0.0 and pulse.ramp != pulse.duty:
            reached = pulse.ramp - (pulse.duty - pulse.ramp) * math.expm1(-dt / lag)
            if pulse.duty == 0.0 and reached < _RAMP_TAIL:
                reached = 0.0
            pulse.duty = max(0.0, pulse.duty - (reached - pulse.ramp) * lag / dt)
            pulse.ramp = reached
        demand += pulse.duty * hardware[i].draw
    return demand


@rule
def _ration_propellant(hardware: Rows, firing: Rows, supply: Supply, power_share: float, dt: float) -> bool:
    """Find what each tank gives, and cut short the thrusters whose tank runs dry. Returns whether one did."""
    burned = supply.propellant_burned
    for tank in range(supply.tank_count):
        burned[tank] = 0.0
    for i in range(len(hardware)):
        unit: Hardware = hardware[i]
        if unit.tank != NO_TANK:
            burned[unit.tank] += firing[i].duty * (unit.primary_flow * power_share + unit.auxiliary_flow) * dt

    emptied = False
    for tank in range(supply.tank_count):
        if 0.0 < supply.propellant[tank] <= burned[tank]:
            shortfall = 1.0 - supply.propellant[tank] / burned[tank]
            emptied, burned[tank] = True, supply.propellant[tank]
            for i in range(len(hardware)):
                if hardware[i].tank == tank:
                    cut = firing[i].duty * shortfall
                    firing[i].duty -= cut
                    supply.power_draw -= cut * hardware[i].draw * power_share
    return emptied


@rule
def _drain_tanks(supply: Supply, body: Body) -> None:
    total = 0.0
    for tank in range(supply.tank_count):
        if supply.propellant_burned[tank] > 0.0:
            total += supply.propellant_burned[tank]
            add_propellant(supply, body, tank, -supply.propellant_burned[tank])
    if total > 0.0:
        # Motion divides by the mass at the step's end; this gives the rocket equation's gain in speed.
        put(body.force, scale(vec(body.force), math.log1p(total / body.mass) * body.mass / total))


@inline_rule
def add_propellant(supply: Supply, body: Body, tank: int, mass: float) -> None:
    """Change what a tank holds, and the body's mass properties with it."""
    supply.propellant[tank] += mass
    add_mass(body, mass, vec(supply.tank_position[tank]), mass * supply.tank_gyration[tank])
