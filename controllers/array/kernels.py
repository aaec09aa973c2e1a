"""The entry points from `ThrusterArray` into the compiled rules."""

from sim3d.compiled import Array, Rows, kernel
from sim3d.controllers.allocation.allocator import NO_STEP, Thrusters, allocate, throttle_of
from sim3d.controllers.array.pulses import start_pulse, time_pulse
from sim3d.dynamics.body import add_mass
from sim3d.errors import MAX_MAGNITUDE
from sim3d.propulsion.burn import add_propellant, burn
from sim3d.propulsion.rows import STUCK_ON, refresh
from sim3d.spatial import vec

REFUSED = -1.0


@kernel
def take_message(hardware: Rows, firing: Rows, on_times: Array, throttles: Array, accepted: Rows) -> bool:
    """Apply a whole message, or return False and apply none of it."""
    valid = True
    for i in range(len(hardware)):
        valid &= (on_times[i] >= 0.0) & (on_times[i] <= MAX_MAGNITUDE)
        valid &= (throttles[i] >= 0.0) & (throttles[i] <= 1.0)
    if valid:
        for i in range(len(hardware)):
            accepted[i] = start_pulse(hardware[i], firing[i], on_times[i], throttles[i]) > 0.0
    return valid


@kernel
def request_fire(firing: Rows, index: int, seconds: float, throttle: float) -> None:
    """Fire past the array's checks, in place of any pulse in progress. Zero seconds stops the thruster."""
    firing[index].time_left, firing[index].throttle = seconds, throttle
    firing[index].fire_count += seconds > 0.0


@kernel
def time_pulses(hardware: Rows, firing: Rows, throttles: Array, dt: float) -> bool:
    """Start the pulses for these mean throttles, or return False and start none."""
    for i in range(len(hardware)):
        if not 0.0 <= throttles[i] <= 1.0:
            return False
    for i in range(len(hardware)):
        time_pulse(hardware[i], firing[i], throttles[i], dt)
    return True


@kernel
def burn_step(hardware: Rows, firing: Rows, states: Rows, bodies: Rows, dt: float) -> None:
    burn(hardware, firing, states[0], bodies[0], dt)


@kernel
def find_throttles(
    thrusters: Thrusters, stacks: Rows, force: Array, torque: Array, main: bool, dt: float, throttles: Array
) -> float:
    """Allocate and, unless `dt` is `NO_STEP`, start the pulses. Returns the share met, or `REFUSED`."""
    for k in range(3):
        if not (abs(force[k]) <= MAX_MAGNITUDE and abs(torque[k]) <= MAX_MAGNITUDE):
            return REFUSED
    share = allocate(thrusters, vec(stacks[0].center), vec(force), vec(torque), main, dt)
    for i in range(len(throttles)):
        unit, throttle = thrusters.units[i], throttle_of(thrusters, i)
        if dt > NO_STEP:
            time_pulse(unit, thrusters.firing[i], throttle, dt)
        throttles[i] = 1.0 if unit.fault == STUCK_ON else throttle
    return share


@kernel
def refresh_all(hardware: Rows, states: Rows) -> None:
    refresh(hardware, states[0])


@kernel
def add_point_mass(bodies: Rows, mass: float, point: Array) -> None:
    add_mass(bodies[0], mass, vec(point), 0.0)


@kernel
def fill_tank(states: Rows, bodies: Rows, tank: int, mass: float) -> None:
    add_propellant(states[0], bodies[0], tank, mass)
