"""From wrench actions to throttles, through the array's own allocator."""

from sim3d.compiled import Array, Rows, inline_rule, prefetch, rule, threaded_kernel
from sim3d.controllers.allocation.allocator import NO_STEP, Thrusters, allocate, throttle_of
from sim3d.envs.rows import Setup
from sim3d.spatial import ZERO, Vec, sub, vec


@rule
def fill_throttles(thrusters: Thrusters, center: Vec, force: Vec, torque: Vec, out: Array) -> None:
    """Write the throttles that give a body-frame force and torque, or as much of them as can be."""
    if force == ZERO and torque == ZERO and not thrusters.states[0].any_stuck_on:
        for i in range(len(out)):
            out[i] = 0.0
        return
    allocate(thrusters, center, force, torque, False, NO_STEP)
    for i in range(len(out)):
        out[i] = min(1.0, throttle_of(thrusters, i))


@inline_rule
def _asked(setup: Setup, action: Array, k: int) -> float:
    return float(min(max(float(action[k]), -1.0), 1.0) * setup.reach[k])


@threaded_kernel
def allocate_all(
    setups: Rows,
    hardware: Rows,
    as_built: Rows,
    firing: Rows,
    supplies: Rows,
    bodies: Rows,
    episodes: Rows,
    columns: Rows,
    actions: Array,
    throttles: Array,
    first: int,
    last: int,
) -> None:
    """`fill_throttles` for each environment from `first` up to `last`, by what its ship knows.

    No ship knows how its center of mass was drawn. With hidden faults, it takes its thrusters to be as built.
    """
    setup: Setup = setups[0]
    for n in range(first, last):
        prefetch(supplies, n + 1)
        prefetch(bodies, n + 1)
        prefetch(episodes, n + 1)
        action, episode = actions[n], episodes[n]
        units = as_built if episode.hides_faults else hardware[n * setup.own_hardware]
        if episode.hides_faults and supplies[n].power_is_short:
            supplies[n].basis_version = -1  # The expert may have left a basis for other draws of power.
        center = sub(vec(bodies[n].center), vec(episode.drawn.center_shift))
        force = _asked(setup, action, 0), _asked(setup, action, 1), _asked(setup, action, 2)
        torque = _asked(setup, action, 3), _asked(setup, action, 4), _asked(setup, action, 5)
        fill_throttles(
            Thrusters(units, firing[n], supplies[n : n + 1], columns), center, force, torque, throttles[n]
        )
