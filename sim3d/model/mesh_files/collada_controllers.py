"""COLLADA's skins and morphs: where they put a mesh's points, before any animation."""

from collections.abc import Callable

import numpy as np

from sim3d.compiled import Array
from sim3d.model.mesh_files.collada_document import (
    Document,
    Element,
    child,
    error_at,
    values_of,
    whole_number,
)
from sim3d.model.mesh_files.contents import IDENTITY, MAX_VERTICES, check_indices, limit

_MAX_CHAIN = 8
_MAX_MOVES = 4 * MAX_VERTICES

JointPlace = Callable[[str], Array | None]
"""A joint's 4x4 matrix in the scene, by its name, or None if the scene has no such joint."""


class Controllers:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._moves = 0

    def apply(self, controller: Element, place_of: JointPlace, depth: int = 0) -> tuple[Element, Array, bool]:
        """The <geometry> that is controlled, its points, and whether a skin has placed those in the scene."""
        skin = controller.find("skin")
        rule = child(controller, "morph") if skin is None else skin
        inner = self._document.find("controller", rule.get("source"))
        if inner is None or inner is controller:
            geometry = self._document.follow(rule, "source", "geometry")
            points, placed = self._points(geometry), False
        elif depth < _MAX_CHAIN:
            geometry, points, placed = self.apply(inner, place_of, depth + 1)
        else:
            raise error_at(rule, f"its controllers contain themselves, or are nested over {_MAX_CHAIN} deep")
        if skin is None:
            return geometry, self._morphed(rule, points), placed
        return geometry, self._skinned(skin, points, place_of), True

    def _points(self, geometry: Element) -> Array:
        points = self._document.table(_input(child(geometry, "mesh/vertices"), "POSITION"), 3)[:, :3]
        self._count(len(points))
        return points

    def _morphed(self, morph: Element, base: Array) -> Array:
        targets = child(morph, "targets")
        weights = self._numbers(_input(targets, "MORPH_WEIGHT"))
        origin = 0 if morph.get("method") == "RELATIVE" else base
        points = base
        for name, weight in zip(self._names(_input(targets, "MORPH_TARGET")), weights, strict=False):
            if weight:
                target = self._document.find("geometry", name)
                if target is None or (shape := self._points(target)).shape != base.shape:
                    raise error_at(morph, "it is damaged: a morph's target is missing, or has other vertices")
                points = points + weight * (shape - origin)
        return points

    def _skinned(self, skin: Element, points: Array, place_of: JointPlace) -> Array:
        if (shape := skin.find("bind_shape_matrix")) is not None:
            points = _moved(values_of(shape, count=16).reshape(4, 4), points)
        influences = child(skin, "vertex_weights")
        joint, weight = _input(influences, "JOINT"), _input(influences, "WEIGHT")
        width = 1 + max(whole_number(found, "offset") for found in influences.iterchildren("input"))
        counts, indices = (
            np.empty(0, int) if found is None else values_of(found, int)
            for found in map(influences.find, ("vcount", "v"))
        )
        valid = len(counts) <= len(points) and ((counts >= 0) & (counts <= len(indices))).all()
        if not valid or counts.sum() * width != len(indices):
            raise error_at(influences, "it is damaged: <vcount> does not match the skin's vertices")
        self._count(len(indices) + len(counts))
        joints, rows = (indices[whole_number(found, "offset") :: width] for found in (joint, weight))
        by_name = self._joint_matrices(child(skin, "joints"), place_of)
        # The joint -1 is the bind shape itself.
        matrices = np.array([IDENTITY, *(by_name.get(name, IDENTITY) for name in self._names(joint))])
        weights = self._numbers(weight)
        check_indices(joints + 1, len(matrices), "joints")
        check_indices(rows, len(weights), "weights")
        owners = np.arange(len(counts)).repeat(counts)
        moved = weights[rows, None] * _moved(matrices[joints + 1], points[owners])
        totals = np.bincount(owners, weights[rows], len(points))[:, None]
        sums = np.column_stack([np.bincount(owners, axis, len(points)) for axis in moved.T])
        return np.where(totals != 0, sums / totals, points)

    def _joint_matrices(self, joints: Element, place_of: JointPlace) -> dict[str, Array]:
        """How each joint has moved since the skin was bound. Exporters may leave the skeleton out."""
        names, binds = self._names(_input(joints, "JOINT")), self._numbers(_input(joints, "INV_BIND_MATRIX"))
        if len(binds) != 16 * len(names):
            raise error_at(joints, "it is damaged: a skin needs one inverse bind matrix for each joint")
        pairs = zip(names, binds.reshape(-1, 4, 4), strict=True)
        return {name: place @ bind for name, bind in pairs if (place := place_of(name)) is not None}

    def _numbers(self, reference: Element) -> Array:
        values = values_of(child(self._document.follow(reference, "source", "source"), "float_array"))
        self._count(len(values))
        return values

    def _names(self, reference: Element) -> list[str]:
        arrays = self._document.follow(reference, "source", "source").iterchildren(
            "Name_array", "IDREF_array", "SIDREF_array"
        )
        names = [name for array in arrays for name in (array.text or "").split()]
        self._count(16 * len(names))
        return names

    def _count(self, moves: int) -> None:
        """A small file can apply a large controller many times."""
        self._moves += moves
        limit(self._moves, _MAX_MOVES, "values in skins and morphs")


def _input(holder: Element, semantic: str) -> Element:
    return child(holder, f"input[@semantic='{semantic}']")


def _moved(matrices: Array, points: Array) -> Array:
    return np.asarray(np.einsum("...ij,...j->...i", matrices[..., :3, :3], points) + matrices[..., :3, 3])
