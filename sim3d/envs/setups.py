"""From an environment's settings to the rows that its compiled rules read."""

import math

import numpy as np

from sim3d.compiled import Array, Rows
from sim3d.controllers.actuation.actuator import Actuator
from sim3d.controllers.allocation.allocator import new_columns
from sim3d.controllers.array.thruster_array import ThrusterArray
from sim3d.controllers.guidance.corridor import TIME_CONSTANT, new_corridor
from sim3d.controllers.guidance.limits import GENTLE
from sim3d.controllers.guidance.pose import new_goal
from sim3d.controllers.rules import TIP
from sim3d.docking.conditions import FACING, mated_pose
from sim3d.envs.arena import NEARBY, nearby_scale
from sim3d.envs.expert import SAFE_SHARE, ExpertState
from sim3d.envs.rows import ACTIONS, Setup
from sim3d.envs.settings import Settings
from sim3d.envs.task import Scene
from sim3d.envs.tasks.gentle import SAFE_RATE
from sim3d.errors import InputError
from sim3d.propulsion.building import scatters_of
from sim3d.spatial import IDENTITY, X_AXIS, Z_AXIS, ZERO, quat, rotate, sub, unrotate, vec

OFF_THE_TABLE = slice(2, 5)
"""The parts of a wrench that a table bears."""
_POSE_LAG = 0.5
_LEVEL = 1e-6


def new_setup(scene: Scene) -> tuple[Rows, Rows]:
    """The `Setup` for ships that are still as built, and the `ExpertState` before any episode."""
    settings, ship, target, array = scene.settings, scene.ship, scene.target, scene.ship.thrusters
    setups = Setup.rows(1)
    setup: Setup = setups[0]
    setup.action, setup.dt, setup.action_repeat = (
        ACTIONS.index(settings.action),
        settings.dt,
        settings.action_repeat,
    )
    setup.step_limit = max(1, math.ceil(settings.time_limit / settings.dt - 1e-6))
    setup.longest_pulse = max(setup.dt * setup.action_repeat, array.hardware["min_on_time"].max())
    setup.docks, setup.has_target, setup.planar = settings.docks, target is not None, settings.planar
    setup.sun[:] = settings.orbit.sun if settings.orbit else X_AXIS
    if settings.orbit and settings.orbit.drag and settings.orbit.planet.air:
        setup.drag_areas[:] = ship.effective_drag_area, target.effective_drag_area if target else 0.0

    center = vec(ship.center_of_mass)
    setups["port"] = scene.port.frame if scene.port else (center, FACING)
    middle = target.center_of_mass if target else ZERO
    setups["target_port"] = scene.target_port.frame if scene.target_port else (middle, IDENTITY)
    point, axes = vec(setup.target_port.point), quat(setup.target_port.orientation)
    goal, docked = mated_pose(setup.port, center, point, axes, IDENTITY)
    setups["center"], setups["goal"] = (center, setup.port.orientation), (goal, axes)
    setup.arm[:] = unrotate(axes, sub(point, goal))
    if settings.planar:
        if abs(rotate(axes, X_AXIS)[2]) > _LEVEL or rotate(docked, Z_AXIS)[2] < 1.0 - _LEVEL:
            raise InputError(
                f"On a table, {scene.port} and {scene.target_port} must point sideways, and mate with both "
                "ships upright. Choose other ports"
            )
        _allocate_in_plane(array)
    setups["body"], setups["supply"] = ship.body, array.states

    actuator = Actuator(array, GENTLE, TIME_CONSTANT if settings.docks else _POSE_LAG)
    actuator.measure(arm=math.hypot(*setup.arm))
    setup.reach[:] = actuator.authority.max(axis=0)
    setup.reach[OFF_THE_TABLE] *= not settings.planar
    return setups, _new_expert(scene, actuator)


def _allocate_in_plane(array: ThrusterArray) -> None:
    """Have the allocator ignore what the table bears, and so spend nothing to cancel it."""
    flat = array.hardware.copy()
    flat["position"][:, 2] = flat["direction"][:, 2] = 0.0
    array.estimate.columns[:] = new_columns(flat, array.states)
    array.states["axes"][..., OFF_THE_TABLE] = 0.0


def set_start(scene: Scene, setups: Rows) -> Array:
    """Have the coming episodes start as the settings say. Returns each thruster's `scatters_of`."""
    start, ranges = scene.settings.start, setups["ranges"]
    for name, value in start:
        if (field := name.removesuffix("_deg")) in (ranges.dtype.names or ()):
            ranges[field] = value if field == name else np.radians(value)
    added = start.thrust_scatter, math.radians(start.alignment_scatter_deg)
    scatters: Array = np.hypot(scatters_of(scene.ship.model.thrusters), added)
    setups["scatters"], setups["hides_faults"] = scatters.any(), scene.settings.hides_faults
    return scatters


def _new_expert(scene: Scene, actuator: Actuator) -> Rows:
    settings, experts = scene.settings, ExpertState.rows(1)
    expert: ExpertState = experts[0]
    experts["limits"], experts["goal"] = actuator.limit_rows, new_goal()
    expert.goal.top_speed = scene.ship.model.settings.docking_speed
    expert.top_rate = min(math.radians(settings.bounds.rate_deg) / 2, SAFE_SHARE * SAFE_RATE)
    if scene.port and scene.target_port:
        coupling = scene.port.coupling(scene.target_port)
        experts["corridor"] = new_corridor(coupling)
        expert.corridor.radius = scene.ship.shape.radius
        expert.nearby = (TIP if settings.rules else NEARBY[1]) * nearby_scale(coupling.mouth)
    _suit_to_actions(expert, settings)
    return experts


def _suit_to_actions(expert: ExpertState, settings: Settings) -> None:
    """The expert decides only once for each action, and never fires thrusters against each other."""
    limits = expert.limits
    limits.period = max(limits.period, settings.dt * settings.action_repeat)
    limits.translation.step = limits.rotation.step = 0.0
    limits.coarse = limits.two_bursts
    limits.time_constant = max(limits.time_constant, 1.5 * limits.period)
