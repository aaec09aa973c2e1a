"""One step of a ship's sensors and filters. Only `measure_*` see true motion; the rest see their readings."""

from sim3d.compiled import Rows, kernel
from sim3d.controllers.navigation.detection import review_frame
from sim3d.controllers.navigation.evidence import NOBODY
from sim3d.controllers.navigation.fusion import update_track
from sim3d.controllers.navigation.inertial import Inertial, advance_inertial, fuse_stars
from sim3d.controllers.navigation.investigation import Detector
from sim3d.controllers.navigation.monitor import Watch, add_step, believed_thrust, resume_commands
from sim3d.controllers.navigation.publishing import other_pose, own_pose, publish
from sim3d.controllers.navigation.track import Track, follow_mass
from sim3d.dynamics.body import point_motion
from sim3d.dynamics.gravity import gravity
from sim3d.dynamics.local_frame import Reference
from sim3d.sensors.measuring import measure_imu, measure_link
from sim3d.sensors.rows import EXACT, NO_READING, STAR_TRACKER, Imu, Link
from sim3d.spatial import AXES, add, add_scaled, put, scale, sub, vec

_GRADIENT_STEP = 100.0
"""Meters, either way, over which gravity is differenced."""


@kernel
def feel_gravity(
    references: Rows, imus: Rows, bodies: Rows, inertials: Rows, history: Rows, origins: Rows
) -> None:
    """In orbit: the tide that the accelerometer does not feel, and the ship's own model of it."""
    reference: Reference = references[0]
    imu: Imu = imus[0]
    field, middle = reference.field, vec(reference.sample_positions[1])
    position, velocity = point_motion(bodies[0], vec(imu.mount))
    halfway = add_scaled(
        position, add(velocity, add(velocity, add(velocity, vec(imu.velocity)))), -0.125 * imu.dt
    )
    put(imu.gravity, sub(gravity(field, add(middle, halfway)), vec(reference.sample_gravities[1])))

    # Taken between the ship and the origin, the gradient gives the tide between them to second order.
    inertial: Inertial = inertials[0]
    between = add_scaled(middle, vec(origins[0].present.position), -0.5)
    gradient = history[(inertial.step + 1) % len(history)].gravity_gradient
    for k in range(3):
        ahead = gravity(field, add_scaled(between, AXES[k], _GRADIENT_STEP))
        behind = gravity(field, add_scaled(between, AXES[k], -_GRADIENT_STEP))
        put(gradient[k], scale(sub(ahead, behind), 0.5 / _GRADIENT_STEP))
    put(inertial.frame_rate, vec(reference.rate))
    inertial.feels_gradient_torque = field.gravity_gradient


@kernel
def stand_in_for_imu(watch: Watch, inertials: Rows, believed_stacks: Rows) -> None:
    force, torque = believed_thrust(watch, believed_stacks[0])
    put(inertials[0].thrust, force)
    put(inertials[0].torque, torque)


@kernel
def sense_self(
    imus: Rows,
    link: Link,
    bodies: Rows,
    origin_bodies: Rows,
    inertials: Rows,
    history: Rows,
    believed_stacks: Rows,
) -> None:
    """The gyro, the accelerometer and the star tracker, and the samples of the world's origin."""
    measure_imu(imus[0], bodies[0])
    measure_link(link, imus[0], bodies[0], origin_bodies[0], False)
    advance_inertial(inertials[0], history, imus[0].reading, believed_stacks[0])
    arrived = link.channels[STAR_TRACKER].arrived
    if arrived != NO_READING:
        fuse_stars(inertials[0], history, link.queue[arrived])


@kernel
def follow(
    imus: Rows,
    link: Link,
    bodies: tuple[Rows, Rows, Rows],
    filters: tuple[Rows, Rows, Rows, Rows, Rows],
    believed: tuple[Rows, Rows],
    is_other: bool,
) -> None:
    """Measure and track another ship, or else track the origin and so find this one.

    `bodies` are the true ones of this ship, and of the followed ship and its stack, whose mass properties are
    told. `believed` become the estimates of those last two.
    """
    own_bodies, told_bodies, told_stacks = bodies
    inertials, history, origins, tracks, monitors = filters
    track: Track = tracks[0]
    told, told_stack = told_bodies[0], told_stacks[0]
    if is_other:
        measure_link(link, imus[0], own_bodies[0], told, True)
        follow_mass(track, told_stack)
    update_track(track, link, inertials[0], history)
    if track.started and not is_other:
        link.channels[EXACT].fitted = False
    pose = other_pose(track, origins[0]) if is_other else own_pose(inertials[0], origins[0])
    error = scale(vec(monitors[0].center_error), 0.0 if is_other else 1.0)
    publish(believed[0][0], told, error, pose)
    if told_stack.mass != told.mass:
        publish(believed[1][0], told_stack, scale(error, told.mass / told_stack.mass), pose)


@kernel
def find_faults(
    detectors: Rows,
    watch: Watch,
    inertials: Rows,
    imus: Rows,
    firing: Rows,
    believed: tuple[Rows, Rows, Rows],
    alone: bool,
    touching: bool,
) -> bool:
    """Returns whether there is a fault to name, or news for the allocator."""
    detector: Detector = detectors[0]
    stacks, shown_stacks, states = believed
    for tank in range(states[0].tank_count):
        states[0].propellant[tank] = watch.supplies[0].propellant[tank]
    resume_commands(watch, firing, inertials[0].dt)
    detector.named = NOBODY
    if watch.monitors[0].enabled and add_step(watch, inertials[0], imus[0].reading, stacks[0], touching):
        review_frame(detector, watch, inertials[0], stacks[0], alone and watch.monitors[0].port_push == 0.0)
    # In orbit, pilots read a copy in the world frame.
    put(shown_stacks[0].force, vec(stacks[0].force))
    put(shown_stacks[0].torque, vec(stacks[0].torque))
    return detector.has_news
