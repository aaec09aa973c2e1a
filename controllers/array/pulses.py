"""The array's checks on each on-time, and the timing that turns a throttle into pulses."""

import math

from sim3d.compiled import inline_rule
from sim3d.propulsion.rows import Firing, Hardware

_ROUNDING = 1e-9


@inline_rule
def start_pulse(unit: Hardware, pulse: Firing, on_time: float, throttle: float) -> float:
    """Take one entry of a message. Returns its on-time, or 0 if the thruster is busy or that is too short."""
    if pulse.time_left > 0.0:
        return 0.0
    # In this form the choice compiles to a mask. As a branch it is mispredicted at every few thrusters.
    taken = on_time if on_time >= unit.min_on_time else 0.0
    pulse.time_left, pulse.throttle = taken, throttle
    pulse.fire_count += taken > 0.0
    return taken


@inline_rule
def _whole_steps(seconds: float, dt: float) -> float:
    return max(seconds, dt * math.ceil(seconds / dt - _ROUNDING))


@inline_rule
def time_pulse(unit: Hardware, pulse: Firing, throttle: float, dt: float) -> None:
    """Give a mean `throttle` over the step: by throttling if there is no minimum on-time, else by a pulse.

    On-time that is too short to fire is carried over until it is long enough.
    """
    if unit.min_on_time > 0.0:
        # A pulse starts only with a step, so one that ended within a step would leave a gap at full throttle.
        longest = dt if unit.min_on_time <= dt else _whole_steps(unit.min_on_time, dt)
        owed = min(pulse.carry + throttle * dt, 2.0 * longest)
        pulse.carry = owed - start_pulse(unit, pulse, min(owed, longest), 1.0)
    else:
        start_pulse(unit, pulse, dt if throttle > 0.0 else 0.0, throttle)
