"""How import time and step time grow with a mesh's triangles, and how quickly oversized input is refused."""

import contextlib
import os
import struct
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import trimesh

import sim3d
from benchmarks.timing import Row
from sim3d.importer.importing import import_ship
from sim3d.model.loading import load_model


def lumpy_ring(triangles: int) -> trimesh.Trimesh:
    """The same concave shape, 6 m across, at any fineness."""
    across = round((triangles / 8) ** 0.5)
    ring = trimesh.creation.torus(2, 0.8, 4 * across, across)
    x, y, z = ring.vertices.T
    return trimesh.Trimesh(np.column_stack([x, y, z * (1 + 0.4 * np.sin(3 * x))]), ring.faces, process=False)


def step_time(model: Path) -> float:
    with sim3d.World() as world:
        world.add(model, angular_velocity=(0.1, 0.2, 0.05))
        times = []
        for _ in range(7):
            start = time.process_time()
            world.run(1000)
            times.append((time.process_time() - start) / 10_000)
    return min(times)


def scaling(folder: Path) -> Iterator[Row]:
    for kind in ("stl", "obj", "glb"):
        seconds, steps = [], []
        for triangles in (100_000, 1_000_000):
            file, out = folder / f"{triangles}.{kind}", folder / f"{kind}{triangles}.urdf"
            lumpy_ring(triangles).export(file)
            os.environ["SIM3D_CACHE_DIR"] = tempfile.mkdtemp(dir=folder)
            start = time.process_time()
            import_ship(file, out)
            seconds.append(time.process_time() - start)
            steps.append(1e6 * step_time(out))
        result = "{:.1f} s and {:.1f} s; then {:.1f} and {:.1f} us a step".format(*seconds, *steps)
        met = seconds[1] <= 12 * seconds[0] and steps[1] < 1.1 * steps[0]
        yield Row(f"Import of 1e5 and 1e6 triangles, {kind.upper()}", result, "12 x; no slower", met)


def refusals(folder: Path) -> Iterator[Row]:
    def joined(count: int, tag: str) -> bytes:
        links = (
            f'<link name="{n}"/><joint><parent link="0"/><child link="{n}"/></joint>' for n in range(1, count)
        )
        mounts = (tag.format(n) for n in range(count))
        return f'<robot><link name="0"/>{"".join(links)}<sim3d>{"".join(mounts)}</sim3d></robot>'.encode()

    files = {
        "triangles.stl": bytes(80) + struct.pack("<I", 4_000_000) + bytes(200_000_000),
        "triangles.obj": b"\nf 1000001 1000002 1000003" * 15_000_000,
        "links.urdf": joined(20_000, ""),
        "thrusters.urdf": joined(10_000, '<thruster link="{}" max_thrust="1"/>'),
        "tags.urdf": b"<robot>" + b"<a/>" * 2_000_000 + b"</robot>",
        "nesting.urdf": b"<robot>" + b"<a>" * 100_000,
    }
    times = []
    for name, data in files.items():
        (folder / name).write_bytes(data)
        start = time.process_time()
        with contextlib.suppress(sim3d.Sim3dError):
            (load_model if name.endswith(".urdf") else import_ship)(folder / name)
            raise AssertionError(f"{name} was not refused")
        times.append(time.process_time() - start)
    yield Row(
        "Refusing a file past a limit, the slowest of six", f"{max(times):.2f} s", "2 s", max(times) < 2
    )


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        yield from refusals(Path(scratch))
        yield from scaling(Path(scratch))
