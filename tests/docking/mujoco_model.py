"""The same two ships and mechanism in MuJoCo, which shares nothing with ours but the numbers and the shapes.

The head hangs on three slides and three hinges, each with a force-limited actuator. A weld is the latch.
"""

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

STEP = 1e-4
GAUGE_TIME, LUNGE_SPEED = 0.01, 0.25
WELD_RINGING = 0.01
"""Seconds after the catch that are not read: the weld is a stiff spring, and rings for that long."""


def text(values):
    return " ".join(map(str, np.ravel(values)))


def pose(position, orientation):
    return f'pos="{text(position)}" quat="{text(np.roll(orientation, 1))}"'


def geoms(pieces, shift, meshes):
    made = []
    for piece in pieces:
        vertices = piece.vertices - (shift, 0, 0)
        if len(vertices) == 1:
            made.append(f'<geom type="sphere" size="{piece.radius}" pos="{text(vertices)}"/>')
        elif piece.radius:
            made.append(f'<geom type="capsule" size="{piece.radius}" fromto="{text(vertices)}"/>')
        else:
            made.append(f'<geom type="mesh" mesh="{len(meshes)}"/>')
            meshes.append(f'<mesh name="{len(meshes)}" vertex="{text(vertices)}"/>')
    return "".join(made)


def ship_body(port, name, inside):
    """A free body at the center of mass, with `inside` at the port's mating point."""
    ship, frame = port.ship, port.frame[0]
    inertia = text(ship.inertia[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]])
    return (
        f"<body {pose(ship.position, ship.orientation)}><freejoint/>"
        f'<inertial pos="0 0 0" mass="{ship.mass}" fullinertia="{inertia}"/>'
        f'<body name="{name}" {pose(frame.point - ship.center_of_mass, frame.orientation)}>'
        f"{inside}</body></body>"
    )


def build(port, target):
    coupling, meshes = port.coupling(target), []
    mass = coupling.tuning["head_mass"][0, 0]
    inertia = 0.75 * mass * (port.mechanism.diameter / 2) ** 2
    joints = "".join(
        f'<joint name="j{i}" type="{"slide" if i < 3 else "hinge"}" axis="{text(np.eye(3)[i % 3])}"/>'
        for i in range(6)
    )
    actuators = "".join(
        f'<general joint="j{i}" biastype="affine" biasprm="0 {-s.stiffness} {-s.damping}" '
        f'forcerange="{text(np.array([-1, 1]) * min(s.force_limit, 1e12))}"/>'
        for i, s in enumerate(coupling.springs)
    )
    pieces = port.mechanism.head[:1] if port.spec.kind == "probe" else port.mechanism.head
    head = (
        f'<body name="head">{joints}'
        f'<inertial pos="0 0 0" mass="{mass}" diaginertia="{text([inertia] * 3)}"/>'
        f"{geoms(pieces, port.mechanism.mating, meshes)}</body>"
    )
    seat = geoms(target.mechanism.pieces, target.mechanism.mating, meshes)
    return mujoco.MjModel.from_xml_string(
        f'<mujoco><option timestep="{STEP}" gravity="0 0 0" integrator="implicitfast" cone="elliptic"/>'
        f'<default><geom friction="{port.spec.friction}" solref="0.002 1" solimp="0.99 0.99"/></default>'
        f"<asset>{''.join(meshes)}</asset>"
        f"<worldbody>{ship_body(port, 'port', head)}{ship_body(target, 'target', seat)}</worldbody>"
        '<equality><weld body1="target" body2="head" active="false" solref="0.001 1" '
        'solimp="0.9999 0.9999 0.001"/></equality>'
        f"<actuator>{actuators}</actuator></mujoco>"
    )


def arrive(port, target, seconds):
    """Coast from where the ships are. Gives the five peak loads, and the greatest deflection of each axis."""
    model, coupling = build(port, target), port.coupling(target)
    data = mujoco.MjData(model)
    for start, ship in ((0, port.ship), (12, target.ship)):
        own_rate = Rotation.from_quat(ship.orientation).inv().apply(ship.angular_velocity)
        data.qvel[start : start + 6] = *ship.velocity, *own_rate
    head, base, seat = data.body("head"), data.body("port"), data.body("target")
    axial, tolerance, reach = coupling.spring, coupling.tolerance, 0.0
    gauge, history, caught, settled = np.zeros(6), [], False, 0.0
    for step in range(round(seconds / STEP)):
        speed = 0.0
        if not caught and coupling.lunge:
            # The drive slows from LUNGE_SPEED to 0 as the load, which depends on it, rises to the lunge.
            still = -axial.stiffness * (data.qpos[7] - reach) - axial.damping * data.qvel[6]
            speed = (coupling.lunge - still) / (coupling.lunge / LUNGE_SPEED + axial.damping)
            speed = min(max(speed, 0.0), LUNGE_SPEED)
        reach += speed * STEP
        data.ctrl[0] = axial.stiffness * reach + axial.damping * speed
        mujoco.mj_step(model, data)
        if step % 10 or data.time < settled:
            continue
        to_seat = seat.xmat.reshape(3, 3).T
        place, turn = to_seat @ (head.xpos - seat.xpos), to_seat @ base.xmat.reshape(3, 3)
        force, torque = data.actuator_force.reshape(2, 3) @ turn.T
        load = np.concatenate([force, torque + np.cross(place, force)])
        gauge += (load - gauge) * (1 if caught else 1 - np.exp(-10 * STEP / GAUGE_TIME))
        history.append([*gauge, data.qpos[7] - reach, *data.qpos[8:13]])
        if not caught:
            attitude = Rotation.from_matrix(to_seat @ head.xmat.reshape(3, 3))
            roll, *tilt = (Rotation.from_euler("z", np.pi) * attitude).as_rotvec(degrees=True)
            errors = abs(place[0] - target.mechanism.stroke), np.hypot(*place[1:]), np.hypot(*tilt), abs(roll)
            if caught := all(np.less_equal(errors, tolerance)):
                model.eq_data[0, :10] = 0, 0, 0, *place, *np.roll(attitude.as_quat(), 1)
                data.eq_active[0], settled = True, data.time + WELD_RINGING
                model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_CONTACT
    assert caught
    x, y, z, roll, pitch, yaw, *deflections = np.transpose(history)
    peaks = {"tension": x, "compression": -x, "shear": np.hypot(y, z), "bending": np.hypot(pitch, yaw)}
    peaks |= {"torsion": abs(roll)}
    return {name: values.max() for name, values in peaks.items()}, np.abs(deflections).max(axis=1)
