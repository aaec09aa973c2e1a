"""From wrench actions to throttles, through the array's own allocator."""

from sim3d.compiled import Array, Rows, inline_rule, prefetch, rule, threaded_kernel
from sim3d.controllers.allocation.allocator import NO_STEP, Thrusters, allocate, throttle_of
from sim3d.dynamics.body import Body
from sim3d.envs.rows import Setup
from sim3d.spatial import ZERO, Vec, vec


@rule
def fill_throttles(thrusters: Thrusters, body: Body, force: Vec, torque: Vec, out: Array) -> None:
    """Write the throttles that give a body-frame force and torque, or as much of them as can be."""
    if force == ZERO and torque == ZERO and not thrusters.states[0].any_stuck_on:
        for i in range(len(out)):
            out[i] = 0.0
        return
    allocate(thrusters, vec(body.center), force, torque, False, NO_STEP)
    for i in range(len(out)):
        out[i] = min(1.0, throttle_of(thrusters, i))


@inline_rule
def _asked(setup: Setup, action: Array, k: int) -> float:
    return float(min(max(float(action[k]), -1.0), 1.0) * setup.reach[k])


@threaded_kernel
def allocate_all(
    setups: Rows,
    hardware: Rows,
    firing: Rows,
    plants: Rows,
    bodies: Rows,
    targets: Rows,
    episodes: Rows,
    columns: Rows,
    actions: Array,
    throttles: Array,
    first: int,
    last: int,
) -> None:
    """`fill_throttles` for each environment from `first` up to `last`."""
    setup: Setup = setups[0]
    for n in range(first, last):
        prefetch(plants, n + 1)
        prefetch(bodies, n + 1)
        action = actions[n]
        thrusters = Thrusters(hardware[n * setup.own_hardware], firing[n], plants[n : n + 1], columns)
        force = _asked(setup, action, 0), _asked(setup, action, 1), _asked(setup, action, 2)
        torque = _asked(setup, action, 3), _asked(setup, action, 4), _asked(setup, action, 5)
        fill_throttles(thrusters, bodies[n], force, torque, throttles[n])
