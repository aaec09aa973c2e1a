"""Turns meshes into the convex pieces that collide, and keeps the result on disk."""

import contextlib
import hashlib
import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import platformdirs
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from trimesh import Trimesh

from sim3d.compiled import Array
from sim3d.model.decomposition import MAX_VERTICES, convex_hulls
from sim3d.model.hulls import Hull
from sim3d.model.solid import Solid, area_vectors, shared_out, spread_over, triangles_of
from sim3d.model.spec import ConvexPiece

_METHOD_VERSION = 2
_LEAST_THICKNESS = 1e-3
_PROBES = 20_000


@dataclass(frozen=True)
class Decomposition:
    """Convex pieces, and how far (m) their outside and the mesh stray from each other."""

    pieces: tuple[ConvexPiece, ...]
    mean_error: float
    max_error: float
    cached: bool = False


def decompose(
    solid: Solid, max_pieces: int, progress: Callable[[float], None] = lambda share: None
) -> Decomposition:
    """At most `max_pieces` pieces that cover the solid. `progress` hears the share that is done."""
    digest = hashlib.sha256(np.ascontiguousarray(solid.triangles).data).hexdigest()
    folder = Path(os.environ.get("SIM3D_CACHE_DIR") or platformdirs.user_cache_dir("sim3d"), "pieces")
    file = folder / f"{digest}-{max_pieces}-{_METHOD_VERSION}.json"
    with contextlib.suppress(OSError, ValueError):
        vertices, *errors = json.loads(file.read_bytes())
        return Decomposition(tuple(ConvexPiece(np.array(v)) for v in vertices), errors[0], errors[1], True)
    thickness = solid.size * _LEAST_THICKNESS
    hulls = [_thickened(hull, thickness) for hull in convex_hulls(solid, max_pieces, progress)]
    mean_error, max_error = _errors(solid, hulls)
    # A file cut short is not valid JSON, and so is made again.
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps([[hull.vertices.tolist() for hull in hulls], mean_error, max_error]))
    return Decomposition(tuple(ConvexPiece(hull.vertices) for hull in hulls), mean_error, max_error)


def convex_bodies(meshes: list[Trimesh], most: int) -> list[ConvexPiece] | None:
    """The meshes' own bodies as pieces, if there are at most `most` and each is convex already."""
    if whole := _as_piece(triangles_of(meshes)):
        return [whole]
    pieces: list[ConvexPiece] = []
    for mesh in meshes:
        edges = coo_matrix((np.ones(len(mesh.edges)), mesh.edges.T), (len(mesh.vertices),) * 2)
        labels = connected_components(edges, directed=False)[1][mesh.faces[:, 0]]
        for label in np.unique(labels):
            piece = _as_piece(np.asarray(mesh.vertices[mesh.faces[labels == label]]))
            if piece is None or len(pieces) == most:
                return None
            pieces.append(piece)
    return pieces


def _as_piece(triangles: Array) -> ConvexPiece | None:
    if len(triangles) > 2 * MAX_VERTICES:
        return None
    hull, areas = Hull(triangles.reshape(-1, 3)), area_vectors(triangles)
    volume = abs(np.sum((triangles[:, 0] - hull.vertices.mean(axis=0)) * areas)) / 3
    same = np.allclose([volume, np.linalg.norm(areas, axis=1).sum()], [hull.volume, hull.area], 1e-3, 0)
    return ConvexPiece(hull.vertices) if same else None


def _thickened(hull: Hull, thickness: float) -> Hull:
    """A sheet or a wire, given enough body to collide."""
    points = hull.vertices
    for axis in np.linalg.svd(points - points.mean(axis=0))[2]:
        if np.ptp(points @ axis) < thickness / 10:
            points = np.vstack([points - axis * thickness / 2, points + axis * thickness / 2])
    return Hull(points, MAX_VERTICES)


def _errors(solid: Solid, hulls: list[Hull]) -> tuple[float, float]:
    """The mean and the greatest distance between the pieces' outside and the solid, by sampling."""
    triangles = np.concatenate([hull.triangles for hull in hulls])
    normals = area_vectors(triangles)[shared_out(np.linalg.norm(area_vectors(triangles), axis=1), _PROBES)]
    outside = spread_over(triangles, _PROBES)
    # A face that lies against another piece, or within one, is not on the outside.
    lifted = outside + normals / np.linalg.norm(normals, axis=1, keepdims=True) * 1e-4 * solid.size
    outside = outside[_heights(hulls, lifted) > 0]
    proud = solid.distances(outside) * ~solid.buries(outside)
    uncovered = _heights(hulls, solid.surface_points[:: len(solid.surface_points) // _PROBES])
    return float(proud.mean() + uncovered.mean()), float(max(proud.max(), uncovered.max()))


def _heights(hulls: list[Hull], points: Array) -> Array:
    """How far each point is outside all the hulls, or 0. A hull's bounds rule out most points cheaply."""
    gaps = [
        np.maximum(h.vertices.min(axis=0) - points, points - h.vertices.max(axis=0)).max(axis=1)
        for h in hulls
    ]
    heights = np.full(len(points), np.inf)
    for within_bounds in (True, False):
        for hull, gap in zip(hulls, gaps, strict=True):
            near = ((gap <= 0) == within_bounds) & (gap.clip(0) < heights)
            heights[near] = np.minimum(heights[near], np.maximum(hull.heights(points[near]), gap[near]))
    return heights.clip(0)
