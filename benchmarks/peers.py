"""The same jobs in other simulators: pip install ".[peers]"."""

import numpy as np
from scipy.spatial.transform import Rotation

import sim3d
from benchmarks.timing import Job
from sim3d.docking.port import Port, mechanism_surface
from sim3d.model.spec import ConvexPiece, ShipModel
from sim3d.spatial import to_matrix

DT = 0.1


def job_ship() -> ShipModel:
    """12 t, with 24 thrusters."""
    return sim3d.vary("capsule", mass=12_000)


def random_throttles(model: ShipModel, steps: int) -> np.ndarray:
    return np.random.default_rng(0).random((steps, len(model.thrusters)))


def _numbers(values: object) -> str:
    return " ".join(map(str, np.ravel(values).tolist()))


def _inertial(mass: float, center: np.ndarray, inertia: np.ndarray) -> str:
    full = inertia[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]]
    return f'<freejoint/><inertial mass="{mass}" pos="{_numbers(center)}" fullinertia="{_numbers(full)}"/>'


def _mujoco_ship(model: ShipModel, integrator: str):
    import mujoco

    body = model.mass_properties
    sites = "".join(f'<site name="{t.name}" pos="{_numbers(t.position)}"/>' for t in model.thrusters)
    motors = "".join(
        f'<motor site="{t.name}" gear="{_numbers(np.array(t.direction) * t.max_thrust)} 0 0 0"/>'
        for t in model.thrusters
    )
    return mujoco.MjModel.from_xml_string(
        f'<mujoco><option timestep="{DT}" gravity="0 0 0" integrator="{integrator}"/><worldbody><body>'
        f"{_inertial(body.mass, body.center, body.inertia)}{sites}</body></worldbody>"
        f"<actuator>{motors}</actuator></mujoco>"
    )


def mujoco_rk4(model: ShipModel, steps: int = 5000) -> Job:
    """Commanded and read from Python each step."""
    import mujoco

    ship = _mujoco_ship(model, "RK4")
    data, commands = mujoco.MjData(ship), list(random_throttles(model, steps))

    def job() -> int:
        mujoco.mj_resetData(ship, data)
        for command in commands:
            data.ctrl[:] = command
            mujoco.mj_step(ship, data)
            _ = data.qpos.copy(), data.qvel.copy()
        return steps

    return job


def mujoco_rollout(model: ShipModel, ships: int = 256, steps: int = 100) -> Job:
    """A batch on one thread, with the Euler integrator."""
    import mujoco
    from mujoco import rollout

    ship = _mujoco_ship(model, "Euler")
    data, whole = mujoco.MjData(ship), mujoco.mjtState.mjSTATE_FULLPHYSICS
    start = np.empty(mujoco.mj_stateSize(ship, whole))
    mujoco.mj_getState(ship, data, start, whole)
    commands = random_throttles(model, ships * steps).reshape(ships, steps, -1)

    def job() -> int:
        rollout.rollout(ship, data, start, commands)
        return ships * steps

    return job


def _put_in_orbit(simulation, craft, ship: sim3d.Ship, drag: bool) -> list:
    """Start a Basilisk craft as `ship` is, under J2, the gravity gradient and perhaps drag. Returns what must
    be kept alive."""
    from Basilisk.simulation import (
        GravityGradientEffector,
        dragDynamicEffector,
        exponentialAtmosphere,
        sphericalHarmonicsGravityModel,
    )
    from Basilisk.utilities import simIncludeGravBody

    orbit, start, factory = ship.world.orbit, ship.inertial, simIncludeGravBody.gravBodyFactory()
    earth, harmonics = factory.createEarth(), sphericalHarmonicsGravityModel.SphericalHarmonicsGravityModel()
    earth.isCentralBody, earth.mu, earth.radEquator = True, orbit.planet.mu, orbit.planet.radius
    harmonics.maxDeg, harmonics.muBody, harmonics.radEquator = 2, earth.mu, earth.radEquator
    harmonics.cBar = [[1.0], [0.0, 0.0], [-orbit.planet.j2 / 5**0.5, 0.0, 0.0]]
    harmonics.sBar = [[0.0], [0.0, 0.0], [0.0, 0.0, 0.0]]
    earth.gravityModel = harmonics
    factory.addBodiesTo(craft)
    attitude, hub = Rotation.from_quat(start.orientation), craft.hub
    hub.mHub, hub.IHubPntBc_B = ship.mass, ship.inertia.tolist()
    hub.r_CN_NInit, hub.v_CN_NInit = start.position.tolist(), start.velocity.tolist()
    hub.sigma_BNInit, hub.omega_BN_BInit = (
        attitude.as_mrp().tolist(),
        attitude.inv().apply(start.angular_velocity).tolist(),
    )
    gradient = GravityGradientEffector.GravityGradientEffector()
    gradient.addPlanetName(earth.planetName)
    craft.addDynamicEffector(gradient)
    if not drag:
        return [factory, harmonics, gradient]
    air, effector = exponentialAtmosphere.ExponentialAtmosphere(), dragDynamicEffector.DragDynamicEffector()
    air.planetRadius, air.scaleHeight = earth.radEquator, 58e3
    air.baseDensity = orbit.density(orbit.altitude) * np.exp(orbit.altitude / air.scaleHeight)
    air.addSpacecraftToModel(craft.scStateOutMsg)
    effector.coreParams.projectedArea, effector.coreParams.dragCoeff = ship.drag_area, 2.2
    effector.atmoDensInMsg.subscribeTo(air.envOutMsgs[0])
    craft.addDynamicEffector(effector)
    simulation.AddModelToTask("step", air)
    simulation.AddModelToTask("step", effector)
    return [factory, harmonics, gradient, air, effector]


def basilisk_in_orbit(ships: list[sim3d.Ship], drag: bool):
    """A simulation of these ships as they are, coasting, and its crafts."""
    from Basilisk.simulation import spacecraft
    from Basilisk.utilities import SimulationBaseClass, macros

    simulation, crafts = SimulationBaseClass.SimBaseClass(), [spacecraft.Spacecraft() for _ in ships]
    simulation.CreateNewProcess("all").addTask(simulation.CreateNewTask("step", macros.sec2nano(DT)))
    simulation.keep = [_put_in_orbit(simulation, *pair, drag) for pair in zip(crafts, ships, strict=True)]
    for craft in crafts:
        simulation.AddModelToTask("step", craft)
    simulation.InitializeSimulation()
    return simulation, crafts


def basilisk(model: ShipModel, steps: int = 2000, orbit: sim3d.Orbit | None = None) -> Job:
    """Commanded and read from Python each step."""
    from Basilisk.architecture import messaging
    from Basilisk.simulation import spacecraft, thrusterDynamicEffector
    from Basilisk.utilities import SimulationBaseClass, macros, simIncludeThruster

    simulation, tick = SimulationBaseClass.SimBaseClass(), macros.sec2nano(DT)
    simulation.CreateNewProcess("all").addTask(simulation.CreateNewTask("step", tick))
    craft, effector = spacecraft.Spacecraft(), thrusterDynamicEffector.ThrusterDynamicEffector()
    craft.hub.mHub, craft.hub.IHubPntBc_B = model.mass_properties.mass, model.mass_properties.inertia.tolist()
    kept = orbit and _put_in_orbit(simulation, craft, sim3d.World(orbit=orbit).add(model), drag=True)
    factory = simIncludeThruster.thrusterFactory()
    for t in model.thrusters:
        factory.create(
            "Blank_Thruster", list(t.position), list(t.direction), MaxThrust=t.max_thrust, Isp=300.0
        )
    factory.addToSpacecraft("thrusters", effector, craft)
    payload, message = messaging.THRArrayOnTimeCmdMsgPayload(), messaging.THRArrayOnTimeCmdMsg()
    effector.cmdsInMsg.subscribeTo(message.write(payload))
    simulation.AddModelToTask("step", effector)
    simulation.AddModelToTask("step", craft)
    simulation.InitializeSimulation()
    commands, now = (DT * random_throttles(model, steps)).tolist(), 0

    def job() -> int:
        nonlocal now
        for command in commands:
            payload.OnTimeRequest = command
            message.write(payload, now)
            now += tick
            simulation.ConfigureStopTime(now)
            simulation.ExecuteSimulation()
            state = craft.scStateOutMsg.read()
            _ = state.r_CN_N, state.v_CN_N, state.sigma_BN, state.omega_BN_B
        return steps

    job.keep = factory, effector, kept  # type: ignore[attr-defined]
    return job


def daqp_allocation(model: ShipModel, requests: np.ndarray) -> Job:
    """The largest share of each force and torque at the least thrust, as one lightly regularized program."""
    import daqp

    thrusters, center = model.thrusters, model.mass_properties.center
    forces = np.array([np.array(t.direction) * t.max_thrust for t in thrusters])
    wrenches = np.hstack([forces, np.cross([t.position for t in thrusters] - center, forces)]).T
    unit, count = np.abs(wrenches).max(), len(thrusters)
    matrix = np.ascontiguousarray(np.hstack([wrenches / unit, np.zeros((6, 1))]))
    curvature, cost = 1e-3 * np.eye(count + 1), np.append(np.ones(count), -1e3)
    upper, lower = np.append(np.ones(count + 1), np.zeros(6)), np.zeros(count + 7)
    sense = np.append(np.zeros(count + 1), np.full(6, 5)).astype(np.intc)
    columns = list(-requests / unit)

    def job() -> int:
        for column in columns:
            matrix[:, -1] = column
            daqp.solve(curvature, cost, matrix, upper, lower, sense)
        return len(columns)

    return job


def mujoco_capture(port: Port, target: Port, step: float, seconds: float) -> Job:
    """The two ships as they now are, with the same pieces and moving head, coasting for `seconds`."""
    import mujoco

    meshes, bodies = [], []
    coupling, head = port.coupling(target), mechanism_surface(port.spec).pieces

    def geom(piece: ConvexPiece) -> str:
        if len(piece.vertices) == 1:
            return f'<geom type="sphere" size="{piece.radius}" pos="{_numbers(piece.vertices)}"/>'
        if piece.radius:
            return f'<geom type="capsule" size="{piece.radius}" fromto="{_numbers(piece.vertices)}"/>'
        meshes.append(f'<mesh name="{len(meshes)}" vertex="{_numbers(piece.vertices)}"/>')
        return f'<geom type="mesh" mesh="{len(meshes) - 1}"/>'

    mass, point = coupling.tuning["head_mass"][0, 0], port.frame["point"][0]
    axes = [_numbers(axis) for axis in to_matrix(port.spec.orientation).T]
    joints = "".join(
        f'<joint name="{i}" type="{"slide" if i < 3 else "hinge"}" axis="{axes[i % 3]}" '
        f'pos="{_numbers(point)}"/>'
        for i in range(6)
    )
    laws = "".join(
        f'<general joint="{i}" biastype="affine" biasprm="0 {-s.stiffness} {-s.damping}" '
        f'forcerange="{-s.force_limit} {s.force_limit}"/>'
        for i, s in enumerate(coupling.springs)
    )
    moving = (
        f'<body>{joints}<inertial pos="{_numbers(point)}" mass="{mass}" diaginertia="{mass} {mass} {mass}"/>'
        f"{''.join(map(geom, head))}</body>"
    )
    velocities = []
    for ship in (port.ship, target.ship):
        pieces = [
            p
            for i, s in enumerate(ship.shape.surfaces)
            if (ship.collider, i) != port.surface
            for p in s.pieces
        ]
        turn = np.roll(ship.orientation, 1)
        arm = np.zeros(3)
        mujoco.mju_rotVecQuat(arm, ship.center_of_mass, turn)
        bodies.append(
            f'<body pos="{_numbers(ship.position - arm)}" quat="{_numbers(turn)}">'
            f"{_inertial(ship.mass, ship.center_of_mass, ship.inertia)}"
            f"{''.join(map(geom, pieces))}{moving * (ship is port.ship)}</body>"
        )
        velocities += [*ship.velocity, 0, 0, 0] + [0] * 6 * (ship is port.ship)
    pair = mujoco.MjModel.from_xml_string(
        f'<mujoco><option timestep="{step}" gravity="0 0 0" integrator="implicitfast"/>'
        f'<default><geom friction="0.1" solref="{2 * step} 1"/></default>'
        f"<asset>{''.join(meshes)}</asset><worldbody>{''.join(bodies)}</worldbody>"
        f"<actuator>{laws}</actuator></mujoco>"
    )
    data = mujoco.MjData(pair)

    def job() -> int:
        mujoco.mj_resetData(pair, data)
        data.qvel[:] = velocities
        touched = False
        for _ in range(round(seconds / step)):
            mujoco.mj_step(pair, data)
            if data.ncon and not touched:
                data.ctrl[0], touched = coupling.lunge, True
        assert touched, "the ports never met in MuJoCo"
        return 1

    return job
