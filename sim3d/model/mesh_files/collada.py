"""COLLADA 1.4 and 1.5: the meshes of the file's scene."""

import functools
import math
from collections import defaultdict

import numpy as np
from scipy.spatial.transform import Rotation

from sim3d.compiled import Array
from sim3d.model.files import shown
from sim3d.model.mesh_files.collada_controllers import Controllers
from sim3d.model.mesh_files.collada_document import (
    Document,
    Element,
    child,
    error_at,
    values_of,
    whole_number,
)
from sim3d.model.mesh_files.contents import (
    IDENTITY,
    Body,
    Contents,
    Indices,
    Material,
    MeshError,
    check_indices,
    indexed_body,
    limit_triangles,
)
from sim3d.model.mesh_files.polygons import clip_ears, fan, strip, triangulate
from sim3d.model.mesh_files.side_files import SideFiles
from sim3d.model.mesh_files.text import numbers, unit_in_comments

_SURFACES = ("triangles", "polylist", "polygons", "tristrips", "trifans")
_UP_AXES = {"X_UP": "x", "Y_UP": "y", "Z_UP": "z"}


def read(data: bytes, side_files: SideFiles) -> Contents:
    return _Scene(Document(data, side_files)).contents


class _Scene:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._bodies: dict[tuple[Element, Material], Body] = {}
        self._skeletons: dict[Element, dict[str, Element]] = {}
        self._places: dict[Element, list[Array]] = defaultdict(list)
        """The matrix of each node and <instance_controller>, for each time that it is in the scene."""
        root = document.root
        limit_triangles(sum(whole_number(found, "count") for found in root.iter("triangles", "polylist")))
        self.contents = Contents(unit=_unit(root) or 1.0, up=_up(root) or "y")
        chosen = root.find("scene/instance_visual_scene")
        if chosen is None:
            scene = child(root, "library_visual_scenes/visual_scene")
        else:
            scene = document.follow(chosen, "url", "visual_scene")
        self._walk(scene, IDENTITY, 0)
        # Skins need every joint's place, so they come last.
        controllers = Controllers(document)
        for instance in self._places:
            if instance.tag == "instance_controller":
                self._add_controlled(instance, controllers, scene)

    def _walk(self, node: Element, matrix: Array, depth: int) -> None:
        self.contents.count_node(depth)
        self._check_frame(node)
        for element in node.iterchildren("matrix", "translate", "rotate", "scale", "lookat", "skew"):
            matrix = matrix @ _transform(element)
        self._places[node].append(matrix)
        for element in node:
            if element.tag == "node":
                self._walk(element, matrix, depth + 1)
            elif element.tag == "instance_node":
                self._walk(self._document.follow(element, "url", "node"), matrix, depth + 1)
            elif element.tag == "instance_geometry":
                self._add(element, self._document.follow(element, "url", "geometry"), matrix)
            elif element.tag == "instance_controller":
                self.contents.count_node(depth)
                self._places[element].append(matrix)

    def _add_controlled(self, instance: Element, controllers: Controllers, scene: Element) -> None:
        controller = self._document.follow(instance, "url", "controller")
        roots = [self._document.find("node", root.text) for root in instance.iterchildren("skeleton")]
        # A joint is named by its sid, which need be unique only in its skeleton, or else by its id.
        skeletons = [self._by_sid(root) for root in dict.fromkeys([*roots, scene]) if root is not None]

        def place_of(copy: int, name: str) -> Array | None:
            nodes = (skeleton[name] for skeleton in skeletons if name in skeleton)
            places = self._places.get(next(nodes, self._document.find("node", name)))
            return places[min(copy, len(places) - 1)] if places else None

        for copy, matrix in enumerate(self._places[instance]):
            geometry, points, placed = controllers.apply(controller, functools.partial(place_of, copy))
            self._add(instance, geometry, IDENTITY if placed else matrix, points)

    def _by_sid(self, root: Element) -> dict[str, Element]:
        if root not in self._skeletons:
            self._skeletons[root] = {node.get("sid"): node for node in reversed(list(root.iter("node")))}
        return self._skeletons[root]

    def _check_frame(self, element: Element) -> None:
        """Any part may have a unit and an up axis of its own, and tools disagree on what that means."""
        for holder in (element, element.getparent()):
            unit, up = _unit(holder) or self.contents.unit, _up(holder) or self.contents.up
            if (unit, up) != (self.contents.unit, self.contents.up):
                reason = "a part with its own unit or up axis is not read. Export the model with one of each"
                raise error_at(holder.find("asset"), reason)

    def _add(self, instance: Element, geometry: Element, matrix: Array, points: Array | None = None) -> None:
        """`points` are given in place of the geometry's own."""
        self._check_frame(geometry)
        for other in geometry.iterchildren("brep", "convex_mesh"):
            raise error_at(other, f"<{other.tag}> geometry is not read. Export the model as polygons")
        targets = {
            bound.get("symbol"): bound.get("target", "") for bound in instance.iter("instance_material")
        }
        for primitive in (found for mesh in geometry.iterchildren("mesh") for found in mesh):
            if primitive.tag in _SURFACES:
                material = self._document.material(targets.get(primitive.get("material"), ""))
                if points is not None:
                    self.contents.add(self._body(primitive, material, points), matrix)
                    continue
                if (primitive, material) not in self._bodies:
                    self._bodies[primitive, material] = self._body(primitive, material)
                self.contents.add(self._bodies[primitive, material], matrix)

    def _body(self, primitive: Element, material: Material, points: Array | None = None) -> Body:
        if not any((found.text or "").strip() for found in primitive.iter("p")):
            return Body(np.empty((0, 3)), np.empty((0, 3), np.int64))
        # Each corner has several indices, and an input's offset says which is its own.
        inputs: dict[str, tuple[Element, int]] = {}
        for reference in primitive.iterchildren("input"):
            shared = [reference]
            if reference.get("semantic") == "VERTEX":
                shared = self._document.follow(reference, "source", "vertices").findall("input")
            for found in shared:
                inputs.setdefault(found.get("semantic"), (found, whole_number(reference, "offset")))
        if "POSITION" not in inputs:
            raise error_at(primitive, f"it is damaged: <{primitive.tag}> has no positions")
        width = 1 + max(whole_number(reference, "offset") for reference in primitive.iterchildren("input"))
        position, column = inputs["POSITION"]
        if points is None:
            points = self._document.table(position, 3)[:, :3]
        try:
            corners = _triangles(primitive, points, width, column)
            uv = self._attribute(inputs.get("TEXCOORD"), corners, 2) if material.image else None
            # Vertex colors beside a material's color are often a mask or plain white.
            colors = self._attribute(inputs.get("COLOR"), corners, 3) if material.color is None else None
            return indexed_body(points, corners[..., column], material, uv, colors)
        except MeshError as error:
            raise MeshError(str(error), error.line or primitive.sourceline) from None

    def _attribute(
        self, found: tuple[Element, int] | None, corners: Indices, width: int
    ) -> tuple[Array, Indices] | None:
        """A table and each corner's row. Exporters write -1 where a corner has none."""
        if found is None or (corners[..., found[1]] < 0).any():
            return None
        return self._document.table(found[0], width)[:, :width], corners[..., found[1]]


def _triangles(primitive: Element, points: Array, width: int, column: int) -> Indices:
    """The indices of each corner of each triangle, n x 3 x `width`."""

    def rows(element: Element) -> Indices:
        indices = values_of(element, int)
        if len(indices) % (width * (3 if primitive.tag == "triangles" else 1)):
            raise error_at(element, "it is damaged: the indices here end in the middle of a face")
        return indices.reshape(-1, width)

    lists = [np.empty((0, width), np.int64), *map(rows, primitive.iterchildren("p"))]
    if primitive.tag in ("tristrips", "trifans"):
        pattern = strip if primitive.tag == "tristrips" else fan
        return np.concatenate([corners[pattern(len(corners))] for corners in lists])
    corners, sizes = np.concatenate(lists), np.array([len(corners) for corners in lists])
    if primitive.tag == "triangles":
        return corners.reshape(-1, 3, width)
    if primitive.tag == "polylist":
        sizes = values_of(child(primitive, "vcount"), int)
        if sizes.sum() != len(corners) or not ((sizes >= 0) & (sizes <= len(corners))).all():
            raise error_at(primitive, "it is damaged: <vcount> does not match the indices")
    triangles = [corners[triangulate(points, corners[:, column], sizes)[0]]]
    for holed in primitive.iterchildren("ph"):
        rings = [rows(child(holed, "p")), *map(rows, holed.iterchildren("h"))]
        corners = np.concatenate(rings)
        check_indices(corners[:, column], len(points))
        triangles.append(corners[clip_ears(points[corners[:, column]], np.array([len(r) for r in rings]))])
    return np.concatenate(triangles)


def _transform(element: Element) -> Array:
    matrix = np.eye(4)
    match element.tag:
        case "matrix":
            return values_of(element, count=16).reshape(4, 4)
        case "translate":
            matrix[:3, 3] = values_of(element, count=3)
        case "scale":
            matrix[:3, :3] = np.diag(values_of(element, count=3))
        case "rotate":
            *axis, degrees = values_of(element, count=4)
            turn = np.array(axis) * math.radians(degrees) / (math.hypot(*axis) or 1)
            matrix[:3, :3] = Rotation.from_rotvec(turn).as_matrix()
        case "lookat":
            eye, target, up = values_of(element, count=9).reshape(3, 3)
            right = np.cross(up, eye - target)
            axes = np.column_stack([right, np.cross(eye - target, right), eye - target])
            matrix[:3, :3], matrix[:3, 3] = axes / np.linalg.norm(axes, axis=0), eye
        case _ if values_of(element, count=7)[0]:
            raise error_at(element, "<skew> is not read. Export the model with matrices")
    return matrix


def _unit(holder: Element) -> float | None:
    """Meters to the unit that an element's own <asset> gives."""
    unit = holder.find("asset/unit")
    if unit is None:
        return None
    text, name = unit.get("meter"), unit.get("name", "meter")
    if text is None:
        meters = [unit_in_comments(b"unit=" + name.encode()) or 0.0]
    else:
        meters = list(numbers(text.encode(), line=unit.sourceline))
    if len(meters) != 1 or not 0 < meters[0] < math.inf:
        raise error_at(unit, f'the unit {shown(name)} needs a length above 0, such as meter="0.01"')
    return float(meters[0])


def _up(holder: Element) -> str | None:
    element = holder.find("asset/up_axis")
    name = "" if element is None else (element.text or "").strip().upper()
    if name and name not in _UP_AXES:
        raise error_at(element, f"<up_axis> must be X_UP, Y_UP or Z_UP, not {shown(name)}")
    return _UP_AXES.get(name)
