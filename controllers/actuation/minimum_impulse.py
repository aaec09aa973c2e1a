"""From a force and torque to pulses, when thrusters cannot fire for less than a minimum time.

Rounding each pulse is cheap and leaves an error. Compensation is exact: a pulse that would be too short is
fired for its minimum, and other thrusters cancel the excess. That spends propellant, so it is done only where
the law needs the precision.
"""

from sim3d.compiled import Array, Rows, kernel, rule
from sim3d.controllers.allocation.allocator import Thrusters, allocate, throttle_of
from sim3d.controllers.array.pulses import start_pulse
from sim3d.controllers.guidance.limits import ROUNDING, ControlLimits, utilization
from sim3d.controllers.navigation.model import BodyEstimate
from sim3d.spatial import ZERO, Vec, add, cross, norm, put, scale, sub, times, vec

FULL_THRUST, SOON_UNDONE = 0.4, 0.15
"""Shares of the authority: a command that counts as a long burn, and an error that the next period undoes."""
REDUCTIONS = (0.5, 0.2, 0.05)
"""Shares of a command that are tried when the whole leaves no thrust to compensate with."""
_NEGLIGIBLE = 1e-9


@rule
def impulse_of(thrusters: Thrusters, center: Vec, on_times: Array) -> tuple[Vec, Vec]:
    """The linear impulse (N s), and the angular one about `center`, of these times at full thrust."""
    linear, angular = ZERO, ZERO
    for i in range(len(on_times)):
        unit = thrusters.units[i]
        push = scale(vec(unit.direction), unit.available * on_times[i])
        linear, angular = add(linear, push), add(angular, cross(sub(vec(unit.position), center), push))
    return linear, angular


@rule
def _round_pulses(thrusters: Thrusters, center: Vec, command: Array, period: float, plan: Array) -> float:
    """Set `plan[0]` to the nearest whole pulses to `command`, and `plan[1]` to what each lacks. Returns the
    share of the command that is within reach."""
    share = allocate(thrusters, center, vec(command), vec(command[3:]), False, period)
    for i in range(len(thrusters.units)):
        wanted, shortest = throttle_of(thrusters, i) * period, thrusters.units[i].min_on_time
        plan[0, i] = max(wanted, shortest) if wanted > 0.5 * shortest else 0.0
        plan[1, i] = wanted - plan[0, i]
    return share


@rule
def compensate(
    thrusters: Thrusters, center: Vec, impulse: tuple[Vec, Vec], limit: float, plan: Array
) -> bool:
    """Set `plan[0]` to pulses of at most `limit` s that give a linear and angular impulse exactly, if any do.

    `plan[1]` holds the minimum of each thruster that is fired whatever happens, and is added to.
    """
    on_times, stretched, span = plan[0], plan[1], limit
    while True:
        given = impulse_of(thrusters, center, stretched)
        force, torque = (
            scale(sub(impulse[0], given[0]), 1.0 / span),
            scale(sub(impulse[1], given[1]), 1.0 / span),
        )
        if allocate(thrusters, center, force, torque, False, span) < 1.0 - _NEGLIGIBLE:
            return False
        worst, worst_share, longest, longest_minimum = -1, 0.0, 0.0, 0.0
        for i in range(len(on_times)):
            throttle, shortest = throttle_of(thrusters, i), thrusters.units[i].min_on_time
            on_times[i] = stretched[i] + (throttle * span if throttle > _NEGLIGIBLE**1.5 else 0.0)
            longest, longest_minimum = max(longest, on_times[i]), max(longest_minimum, stretched[i])
            if worst_share * shortest < on_times[i] < shortest:
                worst, worst_share = i, on_times[i] / shortest
        # One at a time, since the thrusters that cancel it may leave the other short ones with nothing to do.
        if worst >= 0:
            stretched[worst] = thrusters.units[worst].min_on_time
        elif longest <= limit * (1.0 + _NEGLIGIBLE):
            return True
        elif 0.0 < limit - longest_minimum < span:
            span = limit - longest_minimum
        else:
            return False


@rule
def start_burst(thrusters: Thrusters, on_times: Array, seconds: float) -> None:
    """Start these pulses. A thruster that can be throttled spreads its impulse over at least `seconds`."""
    for i in range(len(on_times)):
        if on_times[i] > 0.0:
            unit = thrusters.units[i]
            length = on_times[i] if unit.min_on_time > 0.0 else max(on_times[i], seconds)
            start_pulse(unit, thrusters.firing[i], length, on_times[i] / length)


@rule
def _choose_burst(
    limits: ControlLimits, thrusters: Thrusters, body: BodyEstimate, insist: bool, plan: Array
) -> bool:
    slide, turn, period, center = limits.translation, limits.rotation, limits.period, vec(body.center)
    share = _round_pulses(thrusters, center, limits.command, period, plan)
    force, torque = scale(vec(limits.command), share), scale(vec(limits.command[3:]), share)
    lacks = impulse_of(thrusters, center, plan[1])
    error = max(
        norm(lacks[0]) / (body.mass * slide.deadband),
        norm(times(body.inverse_inertia, lacks[1])) / turn.deadband,
    )
    saturated = utilization(slide, force) + utilization(turn, torque) > FULL_THRUST
    soon_undone = (
        saturated and utilization(slide, lacks[0]) + utilization(turn, lacks[1]) < SOON_UNDONE * period
    )
    may_be_rough = limits.roughness > ROUNDING and not limits.coarse
    if limits.burst == period and (error <= limits.roughness or (soon_undone and may_be_rough)):
        return True
    for reduction in (1.0, *REDUCTIONS):
        for i in range(len(thrusters.units)):
            plan[1, i] = 0.0
        impulse = scale(force, reduction * period), scale(torque, reduction * period)
        if compensate(thrusters, center, impulse, limits.burst, plan):
            return True
        if soon_undone:
            _round_pulses(thrusters, center, limits.command, period, plan)
            return True
        if not (saturated or insist):
            break
    return False


@kernel
def fire_burst(limit_rows: Rows, thrusters: Thrusters, stacks: Rows, plan: Array, insist: bool) -> bool:
    """Give the law's command as one burst, and put what that will really give in its place.

    Returns False, having fired nothing, if it takes a precision that there is no room for. With `insist`, any
    share of the command will do. `plan` (2 x n) is working space.
    """
    limits: ControlLimits = limit_rows[0]
    if not _choose_burst(limits, thrusters, stacks[0], insist, plan):
        return False
    start_burst(thrusters, plan[0], limits.burst)
    linear, angular = impulse_of(thrusters, vec(stacks[0].center), plan[0])
    put(limits.command, scale(linear, 1.0 / limits.period))
    put(limits.command[3:], scale(angular, 1.0 / limits.period))
    return True
