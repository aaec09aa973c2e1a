"""Triangles packed for drawing, in a tree of boxes, so that a box that is out of sight hides them all."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim3d.compiled import Array, Floats3, Record, Rows
from sim3d.lanes import LANES

Pixels = NDArray[np.uint8]
Indices = NDArray[np.int32]

NO_TEXTURE: Pixels = np.zeros((0, 0, 3), np.uint8)
NOTHING, HULL, MECHANISM, DOCKING_TARGET = range(4)
"""The labels in a mask."""
MAX_LEVELS = 64
"""Of a tree. A box at the last level keeps all of its triangles, however many."""
_LEAF_FACES = 32


class Submesh(NamedTuple):
    """Triangles that share a texture, or have none. Both of their sides are drawn."""

    vertices: Array
    normals: Array
    faces: NDArray[np.int64]
    colors: Array
    """RGB for each vertex, from 0 to 255. With a texture, from 0 to 1, as a factor on it."""
    uvs: Array
    """For each vertex, with (0, 0) at the texture's lower left. The texture repeats."""
    texture: Pixels
    label: int = HULL


class Box(Record):
    """Holds the faces from `first` up to `last`."""

    center: Floats3
    half: Floats3  # of its sides
    first: Annotated[int, np.uint32]
    last: Annotated[int, np.uint32]
    child: Annotated[int, np.uint32]  # the first of two, which is the lower along `axis`; 0 in a leaf
    axis: Annotated[int, np.uint32]


class Face(Record):
    """What colors a triangle."""

    vertices: Annotated[Indices, np.dtype((np.uint32, 3))]
    label: Annotated[int, np.uint32]
    texels: int  # where its texture starts
    width: Annotated[int, np.int32]  # of the texture; 0 if it has none
    height: Annotated[int, np.int32]


class Mesh(NamedTuple):
    """One or more rigid bodies, each in its own frame. Box `i` is the root of body `i`."""

    boxes: Rows
    corners: Array
    """3 corners by 3 coordinates by faces, so that neighboring faces can be worked on at once.
    After the last come `LANES` unused ones."""
    faces: Rows
    vertices: NDArray[np.float32]
    """Rows of normal, color and place in the texture."""
    texels: Pixels
    """All textures, as one list of colors."""


def mesh_of(*bodies: Sequence[Submesh]) -> Mesh:
    """Pack the submeshes of each body. A body needs at least one face."""
    submeshes = [submesh for body in bodies for submesh in body]
    corners = np.concatenate([np.empty((0, 3, 3)), *(s.vertices[s.faces] for s in submeshes)])
    faces, vertices, texels = Face.rows(len(corners)), [np.empty((0, 8))], [NO_TEXTURE.reshape(0, 3)]
    first = first_vertex = first_texel = 0
    for submesh in submeshes:
        own = faces[first : first + len(submesh.faces)]
        own["vertices"], own["label"] = submesh.faces + first_vertex, submesh.label
        own["texels"], (own["height"], own["width"]) = first_texel, submesh.texture.shape[:2]
        vertices.append(np.hstack([submesh.normals, submesh.colors, submesh.uvs]))
        texels.append(submesh.texture.reshape(-1, 3))
        first += len(own)
        first_vertex += len(vertices[-1])
        first_texel += len(texels[-1])
    boxes, order = _trees(corners, [sum(len(submesh.faces) for submesh in body) for body in bodies])
    by_corner = np.zeros((3, 3, len(corners) + LANES))
    by_corner[..., :-LANES] = corners[order].transpose(1, 2, 0)
    return Mesh(
        boxes,
        by_corner,
        faces[order],
        np.concatenate(vertices, dtype=np.float32),
        np.concatenate(texels),
    )


def _trees(corners: Array, counts: list[int]) -> tuple[Rows, NDArray[np.int64]]:
    """The boxes of bodies that have these numbers of faces, and the order into which they put the faces."""
    from scipy.spatial import cKDTree

    # Taken as points of six coordinates, the faces are parted by size as well as by place.
    bounds = np.nan_to_num(np.hstack([corners.min(axis=1), corners.max(axis=1)])).clip(-1e30, 1e30)
    order, nodes, start = np.arange(len(corners)), [], 0
    for count in counts:
        tree = cKDTree(bounds[start : start + count], _LEAF_FACES, balanced_tree=False)
        order[start : start + count] = start + tree.indices
        nodes.append((tree.tree, start, 1))
        start += count
    links = []
    for node, start, level in nodes:  # The list grows meanwhile.
        is_split = node.split_dim >= 0 and level < MAX_LEVELS
        links.append(
            (start + node.start_idx, start + node.end_idx, len(nodes) * is_split, node.split_dim % 3)
        )
        if is_split:
            nodes += (node.lesser, start, level + 1), (node.greater, start, level + 1)
    table, boxes = np.array(links, np.int64).reshape(-1, 4), Box.rows(len(links))
    boxes["first"], boxes["last"], boxes["child"], boxes["axis"] = table.T
    # `reduceat` also reduces from the end of each range to the start of the next, which is of no use.
    spans, bounds = table[:, :2].ravel(), np.vstack([bounds[order], np.zeros(6)]).T.copy()
    low, high = (
        np.minimum.reduceat(bounds[:3], spans, 1).T[::2],
        np.maximum.reduceat(bounds[3:], spans, 1).T[::2],
    )
    boxes["center"], boxes["half"] = (high + low) / 2, (high - low) / 2
    return boxes, order
