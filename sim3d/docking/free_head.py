"""A step of a head that is not captured: a light body on its law, which touches the other port in pybullet.

A ship's mass and velocity are those of the whole ship, head included, so a contact's impulse goes straight to
both ships. The same impulse moves the head against its law, as one mode of a flexible body.
"""

import math

from sim3d.compiled import Rows, inline_rule, kernel, rule
from sim3d.docking.head import (
    BOUNCED,
    BROKE,
    CAUGHT,
    NOTHING,
    Head,
    Link,
    exchange,
    head_orientation,
    link_between,
    record,
    seat,
    target_velocity,
    turning,
)
from sim3d.docking.law import solve_axis
from sim3d.docking.loads import CLOSING, CONTACT, RELEASED
from sim3d.docking.tuning import Tuning
from sim3d.dynamics.free_motion import fly_free_out_of_line
from sim3d.spatial import (
    Quat,
    Vec,
    add,
    add_scaled,
    compose,
    conjugate,
    from_rotation_vector,
    put,
    rotate,
    rotation_vector,
    scale,
    sub,
    unrotate,
    vec,
)


@inline_rule
def _lasting(contact: float, load: float) -> float:
    """The part of the last contact load that held the law. The rest stopped the head, and will not recur."""
    return math.copysign(min(abs(contact), abs(load)), contact) if contact * load < 0.0 else 0.0


@rule
def _lunge(head: Head, tuning: Tuning, free_rate: float, give: float, dt: float) -> tuple[float, float]:
    """The axial load, and the drive's speed: that falls to 0 as the load rises to `lunge`."""
    law, at = tuning.law, head.deflection[0]
    speed = min(tuning.lunge_speed, (tuning.reach - head.drive[0]) / dt)
    if head.phase == RELEASED:
        speed = -min(tuning.lunge_speed, max(0.0, head.drive[0]) / dt)
    elif tuning.lunge == 0.0:
        speed = 0.0
    elif speed > 0.0:
        load = solve_axis(law, 0, at, free_rate - speed, give + speed / tuning.lunge, dt, 0.0, 0.0)
        if 0.0 <= load <= tuning.lunge:
            return load, speed * (1.0 - load / tuning.lunge)
        speed = speed if load < 0.0 else 0.0
    return solve_axis(law, 0, at, free_rate - speed, give, dt, 0.0, 0.0), speed


@kernel
def aim_head(
    heads: Rows, tunings: Rows, bodies: Rows, frames: Rows, targets: Rows, target_frames: Rows, dt: float
) -> tuple[Vec, Quat, Vec, Vec]:
    """Apply the law. Return the head's pose and velocities in the target port's frame, for pybullet."""
    head: Head = heads[0]
    tuning: Tuning = tunings[0]
    for axis in range(6 if tuning.gimbal == 0.0 else 3):
        give = dt / tuning.head_mass[axis]
        free_rate = head.velocity[axis] + give * _lasting(head.contact[axis], head.load[axis])
        if axis == 0:
            head.load[0], head.drive_rate[0] = _lunge(head, tuning, free_rate, give, dt)
        else:
            head.load[axis] = solve_axis(
                tuning.law, axis, head.deflection[axis], free_rate, give, dt, 0.0, 0.0
            )
        head.rate[axis] = free_rate + give * head.load[axis] - head.drive_rate[axis]
        head.velocity[axis] += give * head.load[axis]
    link = link_between(bodies[0], frames[0], targets[0], target_frames[0])
    back, point = conjugate(link.orientation), vec(head.displacement)
    velocity = rotate(back, sub(vec(head.velocity), target_velocity(link, point)))
    spin = rotate(back, sub(turning(head.velocity), link.angular_velocity))
    put(head.aimed, velocity + spin)
    orientation = compose(back, head_orientation(head.displacement, tuning.gimbal))
    return rotate(back, sub(point, link.position)), orientation, velocity, spin


@kernel
def follow_head(
    heads: Rows,
    tunings: Rows,
    bodies: Rows,
    frames: Rows,
    targets: Rows,
    target_frames: Rows,
    totals: Rows,
    samples: Rows,
    motion: tuple[Vec, Vec],
    time: float,
    dt: float,
    fly: bool,
) -> int:
    """Take up what pybullet did, and say what came of it. With `fly` the two ships move on by `dt` too.

    `motion` holds the head's velocities after pybullet's step.
    """
    head: Head = heads[0]
    tuning: Tuning = tunings[0]
    link = link_between(bodies[0], frames[0], targets[0], target_frames[0])
    kick = rotate(link.orientation, sub(motion[0], vec(head.aimed)))
    spin_kick = rotate(link.orientation, sub(motion[1], turning(head.aimed)))
    impulse, angular_impulse = scale(kick, -tuning.head_mass[0]), scale(spin_kick, -tuning.head_mass[3])
    exchange(link, bodies[0], targets[0], vec(head.displacement), impulse, angular_impulse)
    for axis in range(6 if tuning.gimbal == 0.0 else 3):
        change = (kick + spin_kick)[axis]
        head.contact[axis] = change * tuning.head_mass[axis] / dt
        head.velocity[axis] += change
        head.drive[axis] += head.drive_rate[axis] * dt
    broke = record(head, tuning, link, totals[0], samples, time, dt)
    turn = compose(
        from_rotation_vector(scale(turning(head.velocity), dt)),
        from_rotation_vector(turning(head.displacement)),
    )
    put(head.displacement, add_scaled(vec(head.displacement), vec(head.velocity), dt) + rotation_vector(turn))
    for axis in range(6):
        head.deflection[axis] = head.displacement[axis] - head.drive[axis]
    head.last_step = 0.0
    if fly:
        fly_free_out_of_line(bodies[0], dt)
        fly_free_out_of_line(targets[0], dt)
    if broke and head.phase == CONTACT:
        head.phase = RELEASED
        return BROKE
    return NOTHING


@rule
def _judge(head: Head, tuning: Tuning, link: Link) -> int:
    point, orientation = seat(link, tuning.stroke)
    off = unrotate(link.orientation, sub(vec(head.displacement), point))
    turn = compose(conjugate(orientation), from_rotation_vector(turning(head.displacement)))
    tilt = 2.0 * math.atan2(math.hypot(turn[1], turn[2]), math.hypot(turn[0], turn[3]))
    roll = 2.0 * math.atan2(math.copysign(1.0, turn[3]) * turn[0], abs(turn[3]))
    indexed = tuning.symmetry * round(roll / tuning.symmetry)
    across, tolerance = math.hypot(off[1], off[2]), tuning.tolerance
    if (
        abs(off[0]) <= tolerance[0]
        and across <= tolerance[1]
        and math.degrees(tilt) <= tolerance[2]
        and math.degrees(abs(roll - indexed)) <= tolerance[3]
    ):
        put(head.index_turn, from_rotation_vector((indexed, 0.0, 0.0)))
        head.phase, head.age, head.last_step = CLOSING, 0.0, 0.0
        return CAUGHT
    if across > tuning.diameter or abs(off[0]) > tuning.mouth + 0.1 * tuning.diameter:
        head.phase = RELEASED
        return BOUNCED
    return NOTHING


@kernel
def try_catch(
    heads: Rows, tunings: Rows, bodies: Rows, frames: Rows, targets: Rows, target_frames: Rows, totals: Rows
) -> int:
    """Catch a head that has reached its seat, or give up on one that has left the port."""
    head: Head = heads[0]
    link = link_between(bodies[0], frames[0], targets[0], target_frames[0])
    outcome = _judge(head, tunings[0], link)
    if outcome == CAUGHT:
        # The latches stop the head's own motion.
        mass = tunings[0].head_mass
        impulse, angular_impulse = scale(vec(head.velocity), mass[0]), scale(turning(head.velocity), mass[3])
        exchange(link, bodies[0], targets[0], vec(head.displacement), impulse, angular_impulse)
        put(totals[0].impulse, add(vec(totals[0].impulse), unrotate(link.orientation, impulse)))
    return outcome
