"""The solid that a heap of triangles stands for, though they be open, overlapping or inside out."""

import functools
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial import KDTree
from trimesh import Trimesh
from trimesh.triangles import closest_point, mass_properties

from sim3d.compiled import Array
from sim3d.model.mass import MassProperties

_MAX_VOXELS = 1_000_000
_MAX_VOXELS_ALONG = 300
_SAMPLES = 400_000
_SAMPLES_PER_VOXEL = 8
_PROBES = 48
_NEIGHBORS = 8


def triangles_of(meshes: Iterable[Trimesh]) -> Array:
    """All the meshes' triangles, n x 3 corners x 3 coordinates."""
    return np.concatenate([np.asarray(mesh.vertices)[np.asarray(mesh.faces)] for mesh in meshes])


def area_vectors(triangles: Array) -> Array:
    """Each triangle's normal times its area."""
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]) / 2


def shared_out(weights: Array, count: int) -> NDArray[np.intp]:
    """`count` indices, among which each comes up as often as its weight says."""
    totals = np.cumsum(weights)
    return np.asarray(np.searchsorted(totals, (np.arange(count) + 0.5) * (totals[-1] / count)))


def spread_over(triangles: Array, count: int, weights: Array | None = None) -> Array:
    """`count` points on the triangles, shared out by weight or else by area. They are the same every time."""
    weights = np.linalg.norm(area_vectors(triangles), axis=1) if weights is None else weights
    chosen = triangles[shared_out(weights, count)]
    # Multiples of these two numbers cover the unit square more evenly than random points do.
    shares = (np.arange(count)[:, None] + 0.5) * [0.7548776662466927, 0.5698402909980532] % 1
    shares = np.where(shares.sum(axis=1, keepdims=True) > 1, 1 - shares, shares)
    return np.asarray(chosen[:, 0] + np.einsum("nc,ncx->nx", shares, chosen[:, 1:] - chosen[:, :1]))


class Solid:
    """Triangles (n x 3 x 3), and a grid of voxels that tells their inside from their outside."""

    def __init__(self, triangles: Array) -> None:
        self.triangles = triangles
        self.low = triangles.min(axis=(0, 1))
        self.extents = triangles.max(axis=(0, 1)) - self.low
        self.size = float(self.extents.max())
        self.areas = np.linalg.norm(area_vectors(triangles), axis=1)
        self.pitch = max(
            float(np.cbrt(self.extents.prod() / _MAX_VOXELS)),
            float(np.sqrt(self.areas.sum() * _SAMPLES_PER_VOXEL / _SAMPLES)),
            self.size / _MAX_VOXELS_ALONG,
        )
        self._shape = (self.extents / self.pitch).astype(int) + 1
        self._corner = self.low - (self._shape * self.pitch - self.extents) / 2

    @functools.cached_property
    def weights(self) -> Array:
        """How much each triangle matters. A long sliver matters more than its area says."""
        sides = np.linalg.norm(self.triangles[:, 1:] - self.triangles[:, :1], axis=2).max(axis=1)
        return np.asarray(self.areas + np.maximum(sides - self.pitch, 0) * self.pitch / 8)

    @functools.cached_property
    def surface_points(self) -> Array:
        return spread_over(self.triangles, _SAMPLES, self.weights)

    @functools.cached_property
    def is_closed(self) -> bool:
        """Whether each edge is run along as often one way as the other, whatever vertices are shared."""
        grid = np.round((self.triangles - self.low) * (2**20 / self.size)).astype(np.uint64)
        first = _scrambled(grid[..., 0] << 42 | grid[..., 1] << 21 | grid[..., 2])
        second = _scrambled(first)
        return not np.sum(first * np.roll(second, 1, axis=1) - second * np.roll(first, 1, axis=1))

    @functools.cached_property
    def is_exact(self) -> bool:
        """Whether the triangles bound a volume just once, so that sums over them give its mass exactly."""
        volume = self._signed_volume
        if not self.is_closed or abs(volume) < 1e-9 * self.size**3:
            return False
        probes = np.unique(shared_out(self.areas, _PROBES))
        faces = self.triangles[probes]
        inward = -np.sign(volume) * area_vectors(faces) / self.areas[probes, None]
        points = np.array([0.31, 0.27, 0.42]) @ faces + inward * self.size * 1e-6
        low, high = self.triangles[..., :2].min(axis=1).T.copy(), self.triangles[..., :2].max(axis=1).T.copy()
        for point in points:
            near = (low[0] <= point[0]) & (point[0] <= high[0]) & (low[1] <= point[1]) & (point[1] <= high[1])
            if _winding(self.triangles[near] - point) != np.sign(volume):
                return False
        return True

    @property
    def volume(self) -> float:
        """m^3. A sheet counts as half a voxel thick."""
        return float(abs(self._signed_volume) if self.is_exact else self._filled.sum() * self.pitch**3)

    def mass_properties(self, mass: float) -> MassProperties:
        """Of `mass` kg spread evenly through the solid."""
        middle = self.low + self.extents / 2
        if self.is_exact:
            # trimesh's tolerances suit a size of about 1. Inside out, volume and inertia are both negative.
            found = mass_properties((self.triangles - middle) / self.size)
            inertia = np.asarray(found.inertia) * (mass * self.size**2 / found.volume)
            return MassProperties(mass, middle + found.center_mass * self.size, inertia)
        shares = self._filled[self._filled > 0] / self._filled.sum()
        points = self._corner + (np.argwhere(self._filled) + 0.5) * self.pitch - middle
        center = shares @ points
        spread = points.T * shares @ points + np.eye(3) * self.pitch**2 / 12 - np.outer(center, center)
        return MassProperties(mass, middle + center, mass * (np.trace(spread) * np.eye(3) - spread))

    def clearance(self, points: Array) -> Array:
        """How far each point within the bounds is outside the solid, in voxels: 0 on or inside it."""
        return self._clearances[self._voxels(points)]

    def distances(self, points: Array) -> Array:
        """How far (m) each point is from the surface: from the triangles of the samples nearest to it."""
        nearest = KDTree(self.surface_points, 64, balanced_tree=False).query(points, _NEIGHBORS, eps=0.05)[1]
        triangles = self.triangles[shared_out(self.weights, _SAMPLES)[nearest.ravel()]]
        points = points.repeat(_NEIGHBORS, axis=0)
        # trimesh's tolerances suit a size of about 1.
        with np.errstate(all="ignore"):
            gaps = closest_point(triangles / self.size, points / self.size) * self.size - points  # type: ignore[no-untyped-call]
        bound = np.linalg.norm(self.surface_points[nearest.ravel()] - points, axis=1)
        return np.asarray(np.fmin(np.linalg.norm(gaps, axis=1), bound).reshape(-1, _NEIGHBORS).min(axis=1))

    def buries(self, points: Array) -> NDArray[np.bool_]:
        """Whether each point is inside the solid and clear of its surface."""
        voxels = self._voxels(points)
        return np.asarray((self._hidden[voxels] == 6) & ~self._skin[voxels])

    @functools.cached_property
    def _signed_volume(self) -> float:
        apex = self.triangles[:, 0] - (self.low + self.extents / 2)
        return float(np.sum(apex * area_vectors(self.triangles)) / 3)

    def _voxels(self, points: Array) -> tuple[NDArray[np.intp], ...]:
        return tuple(((points - self._corner) / self.pitch).astype(np.intp).clip(0, self._shape - 1).T)

    @functools.cached_property
    def _skin(self) -> NDArray[np.bool_]:
        skin = np.zeros(self._shape, dtype=bool)
        skin[self._voxels(self.surface_points)] = True
        skin[self._voxels(self.triangles.reshape(-1, 3))] = True
        return skin

    @functools.cached_property
    def _hidden(self) -> NDArray[np.int8]:
        """From how many of the six directions the surface hides each voxel."""
        count = np.zeros(self._shape, dtype=np.int8)
        for axis in range(3):
            count += np.logical_or.accumulate(self._skin, axis)
            count += np.flip(np.logical_or.accumulate(np.flip(self._skin, axis), axis), axis)
        return count

    @functools.cached_property
    def _filled(self) -> Array:
        """The share of each voxel that has mass. An open surface need hide a place from only five sides."""
        return np.where(self._skin, 0.5, self._hidden >= (6 if self.is_closed else 5))

    @functools.cached_property
    def _clearances(self) -> Array:
        return np.asarray(ndimage.distance_transform_edt(self._hidden < 6))


def _scrambled(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    values = (values ^ values >> 31) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(1)
    return np.asarray(values ^ values >> 29)


def _winding(triangles: Array) -> int:
    """How many more times the ray from the origin along +z leaves the surface than enters it."""
    following = np.roll(triangles, -1, axis=1)
    turns = triangles[..., 0] * following[..., 1] - triangles[..., 1] * following[..., 0]
    facing = (turns > 0).all(axis=1).astype(int) - (turns < 0).all(axis=1)
    height = np.einsum("nc,nc->n", turns, np.roll(triangles[..., 2], 1, axis=1)) * facing
    return int(facing[height > 0].sum())
