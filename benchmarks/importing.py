"""How import time and step time grow with a mesh's triangles, and how quickly oversized input is refused."""

import os
import struct
import tempfile
import time
from pathlib import Path

import numpy as np
import trimesh

import sim3d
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


def scaling(folder: Path) -> None:
    for kind in ("stl", "obj", "glb"):
        seconds = []
        for triangles in (100_000, 1_000_000):
            file, out = folder / f"{triangles}.{kind}", folder / f"{kind}{triangles}.urdf"
            lumpy_ring(triangles).export(file)
            os.environ["SIM3D_CACHE_DIR"] = tempfile.mkdtemp(dir=folder)
            start = time.process_time()
            imported = import_ship(file, out)
            seconds.append(time.process_time() - start)
            print(
                f"{kind} {triangles:>9,} triangles: import {seconds[-1]:5.1f} s, "
                f"error {1e3 * imported.max_error:3.0f} mm, step {1e6 * step_time(out):.2f} us"
            )
        print(f"{kind} import time ratio: {seconds[1] / seconds[0]:.1f}")


def refusals(folder: Path) -> None:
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
    for name, data in files.items():
        (folder / name).write_bytes(data)
        start = time.process_time()
        try:
            (load_model if name.endswith(".urdf") else import_ship)(folder / name)
        except sim3d.Sim3dError as error:
            print(f"refused in {time.process_time() - start:.2f} s: {str(error).removeprefix(str(folder))}")
        else:
            print(f"{name} was NOT refused")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        refusals(Path(scratch))
        scaling(Path(scratch))
