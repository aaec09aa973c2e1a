"""From an environment's settings to the rows that its compiled rules read."""

import math

import numpy as np

from sim3d.compiled import Rows
from sim3d.controllers.actuation.actuator import Actuator
from sim3d.controllers.guidance.corridor import TIME_CONSTANT, new_corridor
from sim3d.controllers.guidance.limits import GENTLE
from sim3d.controllers.guidance.pose import new_goal
from sim3d.docking.conditions import FACING, mated_pose
from sim3d.envs.arena import Arena
from sim3d.envs.expert import SAFE_SHARE, ExpertState
from sim3d.envs.rows import ACTIONS, TASKS, TERMS, Setup
from sim3d.envs.scoring import SAFE_RATE
from sim3d.envs.settings import Settings
from sim3d.model.spec import Spec
from sim3d.ship import Ship
from sim3d.spatial import IDENTITY, ZERO, quat, vec

_POSE_LAG = 0.5


def new_setup(settings: Settings, arena: Arena, ship: Ship) -> tuple[Rows, Rows]:
    """The `Setup` for a ship that is still as built, and the `ExpertState` before any episode."""
    setups, experts = Setup.rows(1), ExpertState.rows(1)
    setup: Setup = setups[0]
    array = ship.thrusters
    setup.task, setup.action = TASKS.index(settings.task), ACTIONS.index(settings.action)
    setup.dt, setup.action_repeat = settings.dt, settings.action_repeat
    setup.step_limit = max(1, math.ceil(settings.time_limit / settings.dt - 1e-6))
    setup.longest_pulse = max(setup.dt * setup.action_repeat, array.hardware["min_on_time"].max())
    setup.full_impulse = array.hardware["max_thrust"].sum()
    setup.hold_steps = math.inf if settings.success else settings.tolerance.hold / settings.dt - 1e-6
    setup.observes_health = settings.observe_health
    setup.noisy = any(dict(settings.noise).values())
    _copy_in_radians(settings.noise, setups["noise"])
    _copy_in_radians(settings.tolerance, setups["tolerance"])
    setup.weights[:] = [getattr(settings.weights, term) for term in TERMS]
    setups["body"], setups["plant"] = ship.body, array.states

    center = ship.center_of_mass
    setups["port"], setups["target_port"] = (center, FACING), (ZERO, IDENTITY)
    if settings.docks:
        coupling = arena.port.coupling(arena.target_port)
        setups["port"], setups["target_port"] = arena.port.frame, arena.target_port.frame
        setup.contact_speed = coupling.closing_speed
        experts["corridor"] = new_corridor(coupling)
        experts["corridor"]["radius"] = ship.shape.radius
    port, target_port = setup.port, setup.target_port
    goal, _ = mated_pose(port, vec(center), vec(target_port.point), quat(target_port.orientation), IDENTITY)
    arm = target_port.point - goal
    setups["center"], setups["goal"] = (center, port.orientation), (goal, target_port.orientation)
    set_start(settings, setups)

    actuator = Actuator(array, GENTLE, TIME_CONSTANT if settings.docks else _POSE_LAG)
    actuator.measure(arm=math.hypot(*arm))
    setup.reach[:] = actuator.authority.max(axis=0)
    experts["limits"], experts["goal"] = actuator.limit_rows, new_goal()
    experts["goal"]["top_speed"] = ship.model.settings.docking_speed
    experts["goal"]["top_rate"] = min(math.radians(settings.bounds.rate_deg) / 2, SAFE_SHARE * SAFE_RATE)
    _suit_to_actions(experts[0], settings)
    return setups, experts


def set_start(settings: Settings, setups: Rows) -> None:
    """Have the coming episodes start from `settings.start`."""
    start, bounds = settings.start, setups["bounds"]
    _copy_in_radians(start, setups["ranges"])
    _copy_in_radians(settings.bounds, bounds)
    # A start is measured at the port, and its angle swings the center of mass farther out.
    angle, arm = math.radians(start.angle_deg[1]), math.dist(setups[0].port.point, setups[0].center.point)
    bounds["position"] += start.distance[1] + arm * angle
    bounds["attitude"] += angle
    bounds["rate"] += math.radians(start.rate_deg[1])


def _copy_in_radians(spec: Spec, rows: Rows) -> None:
    for name, value in spec:
        field = name.removesuffix("_deg")
        if field in (rows.dtype.names or ()):
            rows[field] = value if field == name else np.radians(value)


def _suit_to_actions(expert: ExpertState, settings: Settings) -> None:
    """The expert decides only once for each action, and never fires thrusters against each other."""
    limits = expert.limits
    limits.period = max(limits.period, settings.dt * settings.action_repeat)
    limits.translation.step = limits.rotation.step = 0.0
    limits.coarse = limits.two_bursts
    limits.time_constant = max(limits.time_constant, 1.5 * limits.period)
