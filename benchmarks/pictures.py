"""Pictures along a port, in a batch, beside MuJoCo's software renderer. That needs OSMesa (libosmesa6)."""

import atexit
import dataclasses
import math
import os
import time
from collections.abc import Iterator

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

import sim3d
from benchmarks.environments import batch_job
from benchmarks.timing import Job, Row, rates, versus
from sim3d.compiled import Rows
from sim3d.dynamics.body import Body
from sim3d.model.spec import ShipModel, Visual
from sim3d.model.trimeshes import painted
from sim3d.render.batch import KINDS, PortCamera
from sim3d.render.cameras import PORT_FOV
from sim3d.render.look import model_look
from sim3d.render.paint import submeshes_of

PEER = "MuJoCo's OSMesa renderer, color only"


def approaches(target: ShipModel, count: int) -> Rows:
    """Cameras within 20 degrees of the first port's axis, from contact to 30 m, that roughly face it."""
    rng, port, bodies = np.random.default_rng(0), target.ports[0], Body.rows(count)
    axes = Rotation.from_quat(port.orientation)
    ways = np.column_stack([np.ones(count), rng.uniform(-0.25, 0.25, (count, 2))])
    bodies["position"] = port.position + axes.apply(ways * rng.uniform(0.8, 30, (count, 1)))
    turns = Rotation.from_rotvec(rng.normal(0, 0.1, (count, 3))) * Rotation.from_euler("z", math.pi)
    bodies["orientation"] = (axes * turns).as_quat()
    return bodies


def our_job(target: ShipModel, size: int, count: int) -> Job:
    """Color, depth and mask."""
    capsule, bodies, others = sim3d.load_model("capsule"), approaches(target, count), Body.rows((count, 1))
    bodies["center"], others["orientation"][..., 3] = capsule.ports[0].position, 1
    suns = Rotation.random(count, 0).apply((1, 0, 0))
    camera = PortCamera(capsule, "nose", [target], size, KINDS)
    pictures = camera.new_pictures(count)

    def job() -> int:
        camera.draw(bodies, others, suns, pictures, 0, count)
        return count

    job()  # Loads the compiled code.
    return job


def mujoco_job(target: ShipModel, size: int, count: int) -> Job:
    """The same triangles from the same places, on one thread, with no shadows and no smoothing."""
    os.environ |= {"MUJOCO_GL": "osmesa", "PYOPENGL_PLATFORM": "osmesa", "LP_NUM_THREADS": "0"}
    import mujoco

    spec = mujoco.MjSpec()
    spec.visual.quality.offsamples = spec.visual.quality.shadowsize = 0
    spec.visual.global_.offwidth = spec.visual.global_.offheight = size
    spec.stat.extent, spec.visual.map.znear, spec.visual.map.zfar = 1, 0.04, 1000
    for number, submesh in enumerate(submeshes_of(model_look(target))):
        mesh = spec.add_mesh(name=str(number), inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL)
        mesh.uservert, mesh.userface = submesh.vertices.ravel(), submesh.faces.ravel()
        spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=mesh.name, contype=0, conaffinity=0)
    spec.worldbody.add_camera(fovy=math.degrees(PORT_FOV))
    spec.worldbody.add_light(dir=(1, 1, -1), castshadow=False)
    model = spec.compile()
    data, renderer, bodies = (
        mujoco.MjData(model),
        mujoco.Renderer(model, size, size),
        approaches(target, count),
    )
    atexit.register(renderer.close)
    mujoco.mj_forward(model, data)
    # Its cameras look along their -z, with +y up.
    axes = Rotation.from_quat(bodies["orientation"]).as_matrix() @ [[0, 0, -1], [-1, 0, 0], [0, 1, 0]]
    pixels = np.zeros((count, size, size, 3), np.uint8)

    def job() -> int:
        for place, turn, picture in zip(bodies["position"], axes, pixels, strict=True):
            data.cam_xpos[0], data.cam_xmat[0] = place, turn.ravel()
            renderer.update_scene(data, 0)
            renderer.render(out=picture)
        return count

    job()
    assert pixels.any(axis=3).mean() > 0.05, "MuJoCo does not see the ship"
    return job


def finely_meshed(model: ShipModel, splits: int) -> ShipModel:
    """The same ship with each triangle of its hull split in four, so many times over."""
    hull = submeshes_of(model_look(model))[0]
    mesh = trimesh.Trimesh(hull.vertices, hull.faces, process=False)
    for _ in range(splits):
        mesh = mesh.subdivide()
    first, *rest = (dataclasses.replace(part, visuals=()) for part in model.parts)
    first = dataclasses.replace(first, visuals=(Visual(lambda: [painted(mesh, None)]),))
    return dataclasses.replace(model, parts=(first, *rest))


def rows() -> Iterator[Row]:
    station = sim3d.load_model("station")
    for size, count, target in (84, 256, 4), (32, 256, None), (256, 64, None), (1024, 8, None):
        ours, theirs = rates(our_job(station, size, count), mujoco_job(station, size, count), rounds=5)
        yield versus(
            f"Pictures at {size} x {size} in a batch, with depth and mask", ours, PEER, theirs, target
        )
    jobs = [batch_job("Dock", True, 256, threads, 4, camera=list(KINDS)) for threads in (1, 2)]
    one, two, theirs = rates(*jobs, mujoco_job(station, 84, 256), rounds=4, clock=time.perf_counter)
    yield versus("`Dock-v0` x 256 with all three pictures, 5 to 15 m out", one, PEER, theirs, 4)
    yield versus("The same, on two threads", two, "one thread", one)
    large = finely_meshed(station, 3)
    faces = sum(len(submesh.faces) for submesh in submeshes_of(model_look(large)))
    start = time.process_time()
    PortCamera(station, None, [large], 84, KINDS)
    seconds = time.process_time() - start
    ours, theirs = rates(our_job(large, 84, 32), mujoco_job(large, 84, 32), rounds=3)
    yield versus(f"At 84 x 84, of a ship with {faces:,} triangles", ours, PEER, theirs)
    yield Row("Making its camera", f"{seconds:.1f} s")
