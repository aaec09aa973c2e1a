"""Thrust authority: the greatest multiple of a force and torque that the thrusters give with nothing else.

Each function takes a body-frame `force` and a `torque` about `center`, and leaves its allocation in
`thrusters`.
"""

from sim3d.compiled import inline_rule, rule
from sim3d.controllers.allocation.allocator import NO_STEP, Thrusters, allocate, thrust_of
from sim3d.controllers.navigation.model import STUCK_ON
from sim3d.spatial import Vec, add, cross, norm, scale, sub, vec

BEYOND_REACH = 1e40
"""A request this many times a direction is more than any ship can give."""

_NEGLIGIBLE = 1e-4
"""A push this small, beside the thrust that is spent on it, is rounding in the model file. A larger miss is
from a stuck thruster that cannot be canceled."""
_EASED, _WORTH_EASING = 0.995, 0.8
"""A push is eased to the first share if it then takes no more than the second share of the thrust."""


@inline_rule
def greatest_multiple(thrusters: Thrusters, center: Vec, force: Vec, torque: Vec, main: bool) -> float:
    """The linear program's own answer, however small or impure."""
    force, torque = scale(force, BEYOND_REACH), scale(torque, BEYOND_REACH)
    return allocate(thrusters, center, force, torque, main, NO_STEP) * BEYOND_REACH


@rule
def authority(
    thrusters: Thrusters, center: Vec, force: Vec, torque: Vec, main: bool, economical: bool
) -> float:
    """The greatest multiple, or 0 if that is negligible or comes with other motion.

    An `economical` one is a little less if the last of it is very costly. A nozzle that is a hair out of
    square adds a hair to a push across it, for its whole flow and that of another to cancel it.
    """
    multiple = greatest_multiple(thrusters, center, force, torque, main)
    force_miss, torque_miss, longest_arm = scale(force, -multiple), scale(torque, -multiple), 0.0
    any_stuck_on, spent = thrusters.states[0].any_stuck_on, _total_thrust(thrusters)
    for i in range(len(thrusters.units)):
        arm = sub(vec(thrusters.units[i].position), center)
        longest_arm = max(longest_arm, abs(arm[0]), abs(arm[1]), abs(arm[2]))
        if any_stuck_on:
            push = scale(vec(thrusters.units[i].direction), _thrust(thrusters, i))
            force_miss, torque_miss = add(force_miss, push), add(torque_miss, cross(arm, push))
    per_arm, least = 1.0 / (longest_arm or 1.0), _NEGLIGIBLE * spent
    impure = any_stuck_on and max(norm(force_miss), norm(torque_miss) * per_arm) > least
    if impure or multiple * (norm(force) + norm(torque) * per_arm) <= least:
        return 0.0
    if not economical:
        return multiple
    eased = multiple * _EASED
    allocate(thrusters, center, scale(force, eased), scale(torque, eased), main, NO_STEP)
    return eased if _total_thrust(thrusters) < _WORTH_EASING * spent else multiple


@inline_rule
def _thrust(thrusters: Thrusters, index: int) -> float:
    unit = thrusters.units[index]
    return float(unit.available if unit.fault == STUCK_ON else thrust_of(thrusters, index))


@rule
def _total_thrust(thrusters: Thrusters) -> float:
    total = 0.0
    for i in range(len(thrusters.units)):
        total += _thrust(thrusters, i)
    return total
