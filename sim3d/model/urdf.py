"""Reads the standard part of a URDF file: links, joints, masses and shapes."""

import collections
import dataclasses
from pathlib import Path

import numpy as np

from sim3d.errors import ModelError, UnknownNameError
from sim3d.model.files import validated
from sim3d.model.frames import Frame
from sim3d.model.mass import MassProperties, combined
from sim3d.model.mesh_paths import find_mesh
from sim3d.model.piece_files import holds_pieces
from sim3d.model.shapes import Box, Capsule, Color, Cylinder, Mesh, Shape, Sphere
from sim3d.model.spec import MAX_PIECES, ConvexPiece, Part, Visual
from sim3d.model.xml_file import Element, XmlFile

MAX_LINKS = 10_000
MAX_SHAPES = 10_000
_SHAPES: dict[str, type[Shape]] = {
    "box": Box,
    "cylinder": Cylinder,
    "sphere": Sphere,
    "capsule": Capsule,
    "mesh": Mesh,
}
_EMPTY_STL_SIZES = (80, 84)
_INERTIA_NAMES = ("ixx", "ixy", "ixz", "ixy", "iyy", "iyz", "ixz", "iyz", "izz")


class Urdf:
    """A URDF file's links, with every joint locked at zero. Frames are given in that of the root link."""

    def __init__(self, path: Path, data: bytes) -> None:
        self.file = file = XmlFile(path, data)
        self.notes: list[str] = []
        self.mesh_files: dict[str, Path] = {}
        self._check_outline()
        self.name: str = file.root.get("name") or path.stem
        self.links: dict[str, Element] = {}
        for link in file.root.iterfind("link"):
            if self.links.setdefault(file.text(link, "name"), link) is not link:
                raise file.error(link, f"there is already a link named {link.get('name')!r}")
        self.parents: dict[str, str] = {}
        self.frames = self._place_links()
        self._colors = {
            material.get("name"): self._color(material)
            for material in file.root.iter("material")
            if material.find("color[@rgba]") is not None
        }
        self._drop_placeholders()
        self._shape_pieces: dict[Shape, list[ConvexPiece]] = {}
        self._piece_count = 0
        # Where a file has shapes of only one kind, they serve as both.
        present = [tag for tag in ("collision", "visual") if file.root.find(f"link/{tag}") is not None]
        self.colliding_tag, self._drawn_tag = (
            (present[0], present[-1]) if present else ("collision", "visual")
        )
        if "collision" not in present:
            result = "its visible shapes collide" if present else "only its docking ports can touch anything"
            self.notes.append(f"The file has no collision shapes, so {result}.")

    def link_named(self, element: Element) -> str:
        """The name in an element's `link` attribute, once it is known to be a link's."""
        name = self.file.text(element, "link")
        if name not in self.links:
            raise self.file.error(element, UnknownNameError("link", name, self.links))
        return name

    def parts(self) -> list[Part]:
        """Every link, the root first, in the body frame and as yet with no collision pieces."""
        parts = [
            Part(name, self.parents.get(name), self._mass(name), visuals=self.visuals(name, self._drawn_tag))
            for name in self.frames
        ]
        self._check_inertias(parts)
        return parts

    def pieces_are_ready(self) -> bool:
        """Whether the collision shapes are few enough, and all simple solids or files of convex pieces."""
        shapes = [self._shape(element) for element in self.file.root.iterfind(f"link/{self.colliding_tag}")]
        meshes = (shape for shape in shapes if isinstance(shape, Mesh))
        return len(shapes) <= MAX_PIECES // 2 and all(holds_pieces(mesh.path) for mesh in meshes)

    def with_pieces(self, parts: list[Part]) -> list[Part]:
        """`parts` with their collision pieces."""
        tag = self.colliding_tag
        return [
            dataclasses.replace(part, pieces=self.pieces(self.links[part.name], self.frames[part.name], tag))
            for part in parts
        ]

    def pieces(self, holder: Element, frame: Frame, tag: str = "collision") -> tuple[ConvexPiece, ...]:
        """The convex pieces of the shapes in `holder`, which stands at `frame`."""
        pieces = []
        for element in holder.iterfind(tag):
            shape, at = self._shape(element), frame @ self.file.origin(element)
            if shape not in self._shape_pieces:
                with self.file.blaming(element):
                    self._shape_pieces[shape] = shape.pieces()
            pieces += [ConvexPiece(at.place(p.vertices), p.radius) for p in self._shape_pieces[shape]]
            self._piece_count += len(self._shape_pieces[shape])
            if self._piece_count > MAX_PIECES:
                reason = f"the ship has over {MAX_PIECES} convex pieces, which is the limit"
                raise self.file.error(element, f"{reason}. `sim3d import` makes a simpler hull")
        return tuple(pieces)

    def visuals(self, link: str, tag: str) -> tuple[Visual, ...]:
        """A link's visual or collision shapes, as things to draw."""
        visuals = []
        for element in self.links[link].iterfind(tag):
            frame = self.frames[link] @ self.file.origin(element)
            visuals.append(self._shape(element).visual(frame, self._color(element.find("material"))))
        return tuple(visuals)

    def _check_outline(self) -> None:
        file, root = self.file, self.file.root
        if root.tag != "robot":
            raise file.error(root, f"a URDF file starts with <robot>, not <{root.tag}>")
        for element in root.iter("{*}*"):
            if element.prefix == "xacro":
                raise file.error(
                    element, "this is xacro, which can run code, so only `sim3d import` expands it"
                )
        if root.find("link") is None:
            raise file.error(root, "the file has no <link>")
        counts = collections.Counter(element.tag for element in root.iter("link", "visual", "collision"))
        for tag, limit in (("link", MAX_LINKS), ("visual", MAX_SHAPES), ("collision", MAX_SHAPES)):
            if counts[tag] > limit:
                raise ModelError(f"{file.path} has {counts[tag]} <{tag}> elements, over the limit of {limit}")

    def _drop_placeholders(self) -> None:
        """CAD exporters give a link that has no body empty elements, or an STL file of no triangles."""
        for holder in self.file.root.xpath("link/visual | link/collision | link/inertial"):
            mesh = holder.find("geometry/mesh")
            if mesh is None:
                empty = not holder.xpath(
                    "geometry/* | *[not(self::geometry or self::origin or self::material)]"
                )
            elif mesh.get("filename") == "":
                empty = True
            else:
                file = self._mesh_file(mesh)
                empty = file.suffix.lower() == ".stl" and file.stat().st_size in _EMPTY_STL_SIZES
            if empty:
                holder.getparent().remove(holder)

    def _mesh_file(self, mesh: Element) -> Path:
        name = self.file.text(mesh, "filename")
        if name not in self.mesh_files:
            with self.file.blaming(mesh):
                self.mesh_files[name] = find_mesh(name, self.file.path.absolute().parent)
        return self.mesh_files[name]

    def _place_links(self) -> dict[str, Frame]:
        file = self.file
        children = collections.defaultdict(list)
        movable = []
        # Thrusters that are meant to be square must be so exactly, or none of their maneuvers is pure.
        thrusters = {element.get("link") for element in file.root.iterfind("sim3d/thruster")}
        for joint in file.root.iterfind("joint"):
            parent, child = (self.link_named(file.child(joint, end)) for end in ("parent", "child"))
            if child in self.parents:
                raise file.error(joint, f"the link {child!r} is already the child of another joint")
            self.parents[child] = parent
            children[parent].append((child, file.origin(joint, square=child in thrusters)))
            if joint.get("type", "fixed") != "fixed":
                movable.append(joint.get("name", child))
        if movable:
            self.notes.append(f"These movable joints are locked at zero: {', '.join(movable)}.")
        roots = [name for name in self.links if name not in self.parents]
        if len(roots) > 1:
            reason = f"no joint joins the link {roots[1]!r} to {roots[0]!r}, and a ship is one piece"
            raise file.error(self.links[roots[1]], reason)
        frames = {name: Frame() for name in roots}
        for parent in roots:  # Grows as it goes.
            for child, origin in children[parent]:
                frames[child] = frames[parent] @ origin
                roots.append(child)
        for name, link in self.links.items():
            if name not in frames:
                raise file.error(link, f"the joints above the link {name!r} form a loop")
        return frames

    def _mass(self, link: str) -> MassProperties:
        file, inertial = self.file, self.links[link].find("inertial")
        if inertial is None:
            return MassProperties()
        element = file.child(inertial, "mass")
        mass = float(file.numbers(element, "value", 1)[0])
        if mass < 0:
            raise file.error(element, f"the mass of {link!r} must not be negative")
        moments, inertia = inertial.find("inertia"), np.zeros(9)
        if moments is not None and mass:
            inertia = np.hstack([file.numbers(moments, n, 1, "0" * (n[1] != n[2])) for n in _INERTIA_NAMES])
        frame = self.frames[link] @ file.origin(inertial)
        return MassProperties(mass, inertia=inertia.reshape(3, 3)).moved(frame.rotation, frame.origin)

    def _check_inertias(self, parts: list[Part]) -> None:
        """Small links often have careless inertias, which do harm only if they show in the whole ship's."""
        least = np.linalg.eigvalsh(combined(part.mass_properties for part in parts).inertia)[0]
        for part in parts:
            if part.mass_properties.mass and (fault := part.mass_properties.inertia_fault()):
                if part.mass_properties.inertia_excess() > 0.01 * least:
                    raise self.file.error(
                        self.links[part.name].find("inertial"), f"in {part.name!r}, {fault}"
                    )
                self.notes.append(f"In {part.name!r}, {fault}. The error is too small to affect the ship.")

    def _shape(self, holder: Element) -> Shape:
        file = self.file
        geometry = file.child(holder, "geometry")
        element = next(geometry.iterchildren(*_SHAPES), None)
        if element is None:
            raise file.error(
                geometry, UnknownNameError("shape", "".join(str(e.tag) for e in geometry), _SHAPES)
            )
        kind = _SHAPES[element.tag]
        if element.tag == "mesh":
            count = 1 if len(element.get("scale", "").split()) == 1 else 3
            scale = file.numbers(element, "scale", count, "1 1 1") * np.ones(3)
            if not scale.all():
                raise file.error(element, "a mesh's scale must not be 0")
            values = {"path": self._mesh_file(element), "scale": scale.tolist()}
        elif element.tag == "box":
            values = {"size": file.numbers(element, "size", 3).tolist()}
        else:
            values = {name: file.numbers(element, name, 1).item() for name in kind.model_fields}
        return validated(kind, values, file.place(element), ModelError)

    def _color(self, material: Element | None) -> Color | None:
        if material is None:
            return None
        color = material.find("color[@rgba]")
        if color is None:
            return self._colors.get(material.get("name"))
        count = 3 if len(color.get("rgba").split()) == 3 else 4
        return tuple(np.append(self.file.numbers(color, "rgba", count).clip(0, 1), 1.0)[:4].tolist())
