"""Compare the size of each URDF in `pybullet_data` with the one that pybullet gives it.

Run `python -m benchmarks.pybullet_urdfs`. It exits 1 if a size differs, or a file is refused for its XML.
Of the thousand generated shapes in `random_urdfs`, every fiftieth is taken.
"""

import itertools
import sys
from pathlib import Path

import numpy as np
import pybullet
import pybullet_data

import sim3d
from sim3d.model.urdf import Urdf
from sim3d.model.xml_file import XmlFile

MARGIN = 0.001
"""m, by which pybullet grows a mesh."""
TOLERANCE = 0.002
"""Of the longest side, since a cylinder or a ball is drawn with flat faces."""


def our_bounds(file):
    """Of the collision shapes as they are read, before any convex decomposition."""
    urdf = Urdf(XmlFile(file, file.read_bytes()))
    meshes = [
        mesh for link in urdf.links for shape in urdf.visuals(link, "collision") for mesh in shape.load()
    ]
    return bounds_of([mesh.vertices for mesh in meshes])


def pybullet_bounds(file):
    """By the distance to a wall on each side, since pybullet's own boxes grow when a shape is turned."""
    pybullet.resetSimulation()
    body = pybullet.loadURDF(str(file))
    links = [n for n in range(-1, pybullet.getNumJoints(body)) if pybullet.getCollisionShapeData(body, n)]
    loose = bounds_of([pybullet.getAABB(body, link) for link in links])
    half = np.ptp(loose, axis=0).max()
    if not half:
        return loose
    wall = pybullet.createMultiBody(
        1, pybullet.createCollisionShape(pybullet.GEOM_BOX, halfExtents=[half] * 3)
    )
    bounds = np.zeros((2, 3))
    for (side, sign), axis in itertools.product(enumerate((-1, 1)), range(3)):
        center = loose.mean(axis=0) + 1.6 * half * sign * np.eye(3)[axis]
        pybullet.resetBasePositionAndOrientation(wall, center, (0, 0, 0, 1))
        gap = min(point[8] for point in pybullet.getClosestPoints(wall, body, 2 * half))
        if abs(gap) > 2 * half:
            return loose  # pybullet gives no usable distance to some concave meshes.
        bounds[side, axis] = center[axis] - sign * (half + gap)
    return bounds


def bounds_of(points):
    return (
        np.array([np.vstack(points).min(axis=0), np.vstack(points).max(axis=0)])
        if points
        else np.zeros((2, 3))
    )


def main():
    pybullet.connect(pybullet.DIRECT)
    folder = Path(pybullet_data.getDataPath())
    files = [f for f in sorted(folder.rglob("*.urdf")) if not f.stem.isdigit() or int(f.stem) % 50 == 0]
    alike, failed = 0, False
    for file in files:
        try:
            ours = our_bounds(file)
        except sim3d.Sim3dError as error:
            failed |= "not valid XML" in str(error)
            print(f"\nRefused: {str(error).replace(f'{folder}/', '')}")
            continue
        theirs = pybullet_bounds(file)
        if np.abs(ours - theirs).max() <= 1.1 * MARGIN + TOLERANCE * np.ptp(theirs, axis=0).max():
            alike += 1
        else:
            failed = True
            print(
                f"\nDiffers: {file.relative_to(folder)}: {ours.round(4).tolist()}, {theirs.round(4).tolist()}"
            )
    print(f"\n{alike} of {len(files)} files have pybullet's bounds, within its margin and {TOLERANCE:.1%}")
    return failed


if __name__ == "__main__":
    sys.exit(main())
