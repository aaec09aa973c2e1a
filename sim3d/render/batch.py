"""The pictures that a whole batch of ships take along their ports."""

import math
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim3d.compiled import Array, Rows, inline_rule, threaded_kernel
from sim3d.dynamics.body import Body, point_motion
from sim3d.errors import InputError, UnknownNameError
from sim3d.lanes import LANES, load, padded, store, where
from sim3d.model.spec import ShipModel
from sim3d.render import sky
from sim3d.render.cameras import PORT_FOV, PORT_NEAR, check_sides
from sim3d.render.look import model_look
from sim3d.render.mesh import NOTHING, Indices, Mesh, Pixels, mesh_of
from sim3d.render.paint import submeshes_of
from sim3d.render.raster import FIRST_FACE, NO_FACE, Sight, View, find_faces, new_sight
from sim3d.render.shading import AMBIENT, DIRECT, FILL, Lights, Shares, draw_stars, shade
from sim3d.spatial import IDENTITY, Quat, Vec, add, conjugate, quat, rotate, scale, sub, vec

KINDS = {"rgb": "pixels", "depth": "depth", "mask": "mask"}
"""The kinds of picture, and their keys."""
_FORMATS: dict[str, tuple[tuple[int, ...], type]] = {
    "pixels": ((3,), np.uint8),
    "depth": ((), np.float32),
    "mask": ((), np.uint8),
}


class _Scene(NamedTuple):
    """What all environments share."""

    mount: View
    """The camera, in the frame of the ship that carries it."""
    mesh: Mesh
    stars: Array
    star_colors: Pixels


class PortCamera:
    """A camera on `model`'s `port` that sees the ships `others`, in a square of `size` pixels.

    With no port it looks along +x from the front of the hull. The ship that carries it is not drawn.
    `kinds` has any of "rgb", "depth" and "mask".
    """

    def __init__(
        self,
        model: ShipModel,
        port: str | None,
        others: Sequence[ShipModel],
        size: int,
        kinds: Collection[str],
    ) -> None:
        check_sides(size, size)
        for kind in kinds:
            if kind not in KINDS:
                raise UnknownNameError("kind of picture", kind, KINDS)
        self._size, self._others = int(size), len(others)
        self._keys = [key for kind, key in KINDS.items() if kind in kinds]
        mesh = mesh_of(*(submeshes_of(model_look(other)) for other in others))
        self._scene = _Scene(_mount(model, port, size), mesh, *sky.stars())

    def new_pictures(self, count: int) -> dict[str, NDArray[Any]]:
        """Blank arrays for `count` environments, of the kinds that were asked for.

        `pixels` is RGB. `depth` is meters along the camera's axis, and 0 where nothing is seen. `mask` is 0
        for nothing, 1 for a hull, 2 for a port's mechanism and 3 for its docking target.
        """
        return {key: self._blank(key, count) for key in self._keys}

    def draw(
        self,
        bodies: Rows,
        others: Rows,
        suns: Array,
        pictures: dict[str, NDArray[Any]],
        first: int,
        last: int,
    ) -> None:
        """Draw the environments from `first` up to `last`. Threads may draw separate ranges at once.

        `bodies` has a `Body` row for each environment, `others` one for each environment and other ship, and
        `suns` a unit vector toward the sun in the same axes, or zero in an eclipse.
        """
        self._check(len(bodies), others, suns, pictures)
        if not 0 <= first <= last <= len(bodies):
            raise InputError(f"There are {len(bodies)} environments, so {first} to {last} cannot be drawn")
        part, side = np.s_[first:last], self._size
        # The kernel is compiled once, for arrays with no gaps.
        bodies, others, suns = (np.ascontiguousarray(each[part]) for each in (bodies, others, suns))
        wanted = (pictures[key][part] if key in self._keys else self._blank(key, 0) for key in _FORMATS)
        no_shadows = padded((side, side), np.float32)
        _draw(self._scene, new_sight(side, side), no_shadows, bodies, others, suns, *wanted)

    def _check(self, count: int, others: Rows, suns: Array, pictures: dict[str, NDArray[Any]]) -> None:
        """Compiled code checks no index."""
        for name, given, shape in ("others", others, (count, self._others)), ("suns", suns, (count, 3)):
            if given.shape != shape:
                raise InputError(f"{name} must have the shape {shape}, not {given.shape}")
        for key in self._keys:
            given, (channels, kind) = pictures[key], _FORMATS[key]
            fits = given.shape == (count, self._size, self._size, *channels) and given.dtype == kind
            if not (fits and given.flags.c_contiguous):
                raise InputError(f"pictures[{key!r}] must be an array like that of new_pictures({count})")

    def _blank(self, key: str, count: int) -> NDArray[Any]:
        channels, kind = _FORMATS[key]
        return np.zeros((count, self._size, self._size, *channels), kind)


def _mount(model: ShipModel, port: str | None, size: int) -> View:
    look = model_look(model)
    if port is None:
        points = np.vstack([submesh.vertices for submesh in submeshes_of(look)])
        low, high = points.min(axis=0), points.max(axis=0)
        eye, axes, near = (high[0], *(low + high)[1:] / 2), IDENTITY, 0.2 * PORT_NEAR * look.radius
    else:
        hatch = look.ports[port]
        eye, axes, near = hatch.position, hatch.orientation, PORT_NEAR * hatch.diameter
    focal = size / 2 / math.tan(PORT_FOV / 2)
    right, down, forward = (rotate(axes, way) for way in ((0, -focal, 0), (0, 0, -focal), (1, 0, 0)))
    return View(vec(np.array(eye, float).tolist()), right, down, forward, near)


@threaded_kernel
def _draw(
    scene: _Scene,
    sight: Sight,
    shadows: Shares,
    bodies: Rows,
    others: Rows,
    suns: Array,
    pixels: Pixels,
    depths: NDArray[np.float32],
    masks: Pixels,
) -> None:
    """A kind of picture that is not wanted has no rows."""
    for n in range(len(bodies)):
        body: Body = bodies[n]
        camera = _turned(scene.mount, quat(body.orientation), point_motion(body, scene.mount.eye)[0])
        sight.nearness.fill(0.0)
        sight.faces.fill(NO_FACE)
        if len(pixels):
            pixels[n].fill(0)
            draw_stars(pixels[n], scene.stars, scene.star_colors, camera)
        for place in range(others.shape[1]):
            other: Body = others[n, place]
            back = conjugate(quat(other.orientation))
            view = _turned(
                camera, back, add(rotate(back, sub(camera.eye, vec(other.position))), vec(other.center))
            )
            window = find_faces(sight, scene.mesh, place, view, FIRST_FACE)
            if len(pixels):
                lights = Lights(
                    AMBIENT, scale(view.forward, -FILL), scale(rotate(back, vec(suns[n])), DIRECT)
                )
                shade(pixels[n], sight.faces, shadows, window, scene.mesh, place, view, FIRST_FACE, lights)
        if len(depths):
            _copy_depths(depths[n], sight.nearness)
        if len(masks):
            _copy_labels(masks[n], sight.faces, scene.mesh.faces)


@inline_rule
def _turned(view: View, turn: Quat, eye: Vec) -> View:
    return View(eye, rotate(turn, view.right), rotate(turn, view.down), rotate(turn, view.forward), view.near)


@inline_rule
def _copy_depths(depths: NDArray[np.float32], nearness: Array) -> None:
    for start in range(0, depths.size, LANES):
        place = min(start, depths.size - LANES)  # The next picture may be another thread's.
        here = load(nearness, place)
        store(depths, place, here >= 0.0, where(here > 0.0, 1.0 / here, 0.0))


@inline_rule
def _copy_labels(mask: Pixels, seen: Indices, faces: Rows) -> None:
    for row in range(len(mask)):
        for column in range(len(mask)):
            face = seen[row, column]
            mask[row, column] = NOTHING if face == NO_FACE else faces[np.uint32(face - FIRST_FACE)].label
