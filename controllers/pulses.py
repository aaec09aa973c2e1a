"""The array's checks on each on-time, and the timing that turns a wanted force and torque into pulses."""

from sim3d.compiled import Rows, inline_rule, rule
from sim3d.controllers.allocation import ArrayState, allocate, throttle_of
from sim3d.propulsion.rows import Firing, Hardware
from sim3d.spatial import Vec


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
def time_pulse(unit: Hardware, pulse: Firing, throttle: float, dt: float) -> None:
    """Give a mean `throttle` over the step: by throttling if there is no minimum on-time, else by a pulse.

    On-time that is too short to fire is carried over until it is long enough.
    """
    if unit.min_on_time > 0.0:
        longest = max(dt, unit.min_on_time)
        owed = min(pulse.carry + throttle * dt, 2.0 * longest)
        pulse.carry = owed - start_pulse(unit, pulse, min(owed, longest), 1.0)
    else:
        start_pulse(unit, pulse, dt if throttle > 0.0 else 0.0, throttle)


@rule
def steer(
    hardware: Rows,
    firing: Rows,
    state: ArrayState,
    columns: Rows,
    center: Vec,
    force: Vec,
    torque: Vec,
    main: bool,
    dt: float,
) -> float:
    """Start the pulses for a body-frame force, and torque about `center`. Returns the share that is met."""
    share = allocate(hardware, firing, state, columns, center, force, torque, main, dt)
    for i in range(len(hardware)):
        time_pulse(hardware[i], firing[i], throttle_of(hardware[i], columns[i]), dt)
    return share
