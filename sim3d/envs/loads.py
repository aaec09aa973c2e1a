"""What acts on an environment's ships besides their thrust: drawn forces, the table and the orbit."""

import math
from dataclasses import dataclass

from sim3d.compiled import Rows, inline_rule, kernel, rule
from sim3d.dynamics.body import Body, invert_inertia, set_angular_velocity
from sim3d.dynamics.forces import add_steady_load, clear_outside_load
from sim3d.dynamics.local_frame import Reference, advance
from sim3d.dynamics.tide import add_orbit_load
from sim3d.envs.rows import Drawn, Setup
from sim3d.propulsion.building import STANDARD_GRAVITY
from sim3d.spatial import (
    IDENTITY,
    Quat,
    Vec,
    add,
    add_scaled,
    norm,
    normalized,
    put,
    quat,
    rotate,
    scale,
    vec,
)


@rule
def keep_on_table(body: Body, height: float) -> None:
    """The table bears all that would lift, roll or pitch the ship."""
    body.position[2] = height
    body.velocity[2] = body.force[2] = body.torque[0] = body.torque[1] = 0.0
    put(body.orientation, normalized((0.0, 0.0, body.orientation[2], body.orientation[3])))
    if body.inertia[0, 2] != 0.0 or body.inertia[1, 2] != 0.0:
        body.inertia[0, 2] = body.inertia[2, 0] = body.inertia[1, 2] = body.inertia[2, 1] = 0.0
        invert_inertia(body)
    set_angular_velocity(body, (0.0, 0.0, body.angular_velocity[2]))


@rule
def _with_friction(body: Body, force: Vec, yaw: float, friction: float, dt: float) -> tuple[Vec, float]:
    """Add Coulomb friction, which stops the ship if it can. It resists a turn at the radius of gyration."""
    most = friction * STANDARD_GRAVITY * body.mass
    pushed = add(force, rotate(quat(body.orientation), vec(body.force)))
    stopping = add_scaled(pushed, vec(body.velocity), body.mass / dt)
    turning = yaw + body.torque[2] + body.angular_momentum[2] / dt
    most_turning = most * math.sqrt(body.inertia[2, 2] / body.mass)
    force = add_scaled(force, stopping, -min(1.0, most / (norm(stopping) + 1e-300)))
    return force, yaw - min(max(turning, -most_turning), most_turning)


@inline_rule
def add_drawn_load(setup: Setup, drawn: Drawn, body: Body, world_axes: Quat) -> None:
    """Add the coming step's load to a ship whose thrust has been set."""
    force, torque = rotate(world_axes, vec(drawn.force)), rotate(world_axes, vec(drawn.torque))
    if setup.planar:
        keep_on_table(body, drawn.height)
        force = add(force, scale(vec(drawn.slope), body.mass))
        force, yaw = _with_friction(body, force, torque[2], drawn.friction, setup.dt)
        torque = 0.0, 0.0, yaw
    add_steady_load(body, force, torque)


@rule
def load_in_orbit(
    setup: Setup, reference: Reference, drawn: Drawn, is_loaded: bool, body: Body, target: Body
) -> None:
    """Take the reference orbit through the coming step, and set both ships' loads as a `World` would."""
    advance(reference, setup.dt)
    clear_outside_load(body)
    if is_loaded:
        add_drawn_load(setup, drawn, body, quat(reference.orientation))
    add_orbit_load(reference, body, setup.drag_areas[0], setup.dt)
    if setup.has_target:
        clear_outside_load(target)
        add_orbit_load(reference, target, setup.drag_areas[1], setup.dt)


@kernel
def _load_one(setups: Rows, episodes: Rows, bodies: Rows, references: Rows | None) -> None:
    axes = IDENTITY
    if references is not None:
        axes = quat(references[0].orientation)
    add_drawn_load(setups[0], episodes[0].drawn, bodies[0], axes)


@dataclass(eq=False)
class DrawnLoad:
    """The `ForceSource` by which a single environment's world adds that load."""

    setups: Rows
    episodes: Rows
    body: Rows
    references: Rows | None

    def act(self, dt: float) -> bool:
        _load_one(self.setups, self.episodes, self.body, self.references)
        return True
