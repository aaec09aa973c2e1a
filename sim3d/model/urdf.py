"""Reads the standard part of a URDF file: links, joints, masses and shapes."""

import collections
import dataclasses
from pathlib import Path

import numpy as np

from sim3d.errors import ModelError, UnknownNameError
from sim3d.model.files import listed, validated
from sim3d.model.frames import Frame
from sim3d.model.link_tree import link_named, place_links
from sim3d.model.mass import MassProperties
from sim3d.model.mesh_paths import MeshFinder
from sim3d.model.piece_files import holds_pieces
from sim3d.model.shapes import Box, Capsule, Color, Cylinder, Geometry, Mesh, Sphere
from sim3d.model.spec import MAX_PIECES, ConvexPiece, Part, Visual
from sim3d.model.xml_file import Element, XmlFile

MAX_LINKS = 10_000
MAX_SHAPES = 10_000
_SHAPES: dict[str, type[Geometry]] = {
    "box": Box,
    "cylinder": Cylinder,
    "sphere": Sphere,
    "capsule": Capsule,
    "mesh": Mesh,
}
_EMPTY_STL_SIZES = (80, 84)
_GLTF = (".glb", ".gltf")
_Y_UP = Frame(np.array([[1.0, 0.0, 0.0], [0.0, 0.0, -1.0], [0.0, 1.0, 0.0]]))
"""glTF's axes, whose +y is up, in those of a link."""
_INERTIA_NAMES = ("ixx", "ixy", "ixz", "ixy", "iyy", "iyz", "ixz", "iyz", "izz")


class Urdf:
    """A URDF file's links, with every joint locked. Frames are given in that of the root link."""

    def __init__(self, file: XmlFile) -> None:
        self.file, self.notes = file, file.notes
        self.mesh_files: dict[str, Path] = {}
        self._check_outline()
        self.name: str = file.root.get("name") or file.path.stem
        compiler = file.root.find("mujoco/compiler")
        mesh_folder = None if compiler is None else compiler.get("meshdir", compiler.get("assetdir", ""))
        self._finder = MeshFinder(file.path.absolute().parent, self.name, mesh_folder)
        self.links: dict[str, Element] = {}
        for link in file.root.iterfind("link"):
            if self.links.setdefault(file.text(link, "name"), link) is not link:
                raise file.error(link, f"there is already a link named {link.get('name')!r}")
        self.parents, self.frames = place_links(file, self.links)
        self._colors = {
            material.get("name"): self._color(material)
            for material in file.root.iter("material")
            if material.find("color[@rgba]") is not None
        }
        self._drop_placeholders()
        for mesh in file.root.iterfind("sim3d/port/collision/geometry/mesh"):
            self._mesh_file(mesh)
        self._shape_pieces: dict[Geometry, list[ConvexPiece]] = {}
        self._piece_count = 0
        # Where a file has shapes of only one kind, they serve as both.
        present = [tag for tag in ("collision", "visual") if file.root.find(f"link/{tag}") is not None]
        self.colliding_tag, self._drawn_tag = (
            (present[0], present[-1]) if present else ("collision", "visual")
        )
        if "collision" not in present:
            result = "its visible shapes collide" if present else "only its docking ports can touch anything"
            self.notes.append(f"The file has no collision shapes, so {result}.")
        self._note_assumptions()

    def link_named(self, element: Element) -> str:
        """The name in an element's `link` attribute, once it is known to be a link's."""
        return link_named(self.file, element, self.links)

    def parts(self) -> list[Part]:
        """Every link, the root first, in the body frame and as yet with no collision pieces."""
        return [
            Part(name, self.parents.get(name), self._mass(name), visuals=self.visuals(name, self._drawn_tag))
            for name in self.frames
        ]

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
            shape, at = self._shape(element), frame @ self._origin(element)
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
            frame = self.frames[link] @ self._origin(element)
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
        for holder in self.file.root.xpath("link/*[self::visual or self::collision or self::inertial]"):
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
                self.mesh_files[name] = self._finder.find(name)
        return self.mesh_files[name]

    def _note_assumptions(self) -> None:
        self.notes += self._finder.notes
        if turned := sorted({file.name for file in self.mesh_files.values() if file.suffix.lower() in _GLTF}):
            self.notes.append(
                f"The +y of {listed(turned)} is taken as the link's +z, as glTF says and RViz and Drake do. "
                'Older tools keep the stored axes: for that, add rpy="-1.5708 0 0" to the shape\'s origin.'
            )
        # An XPath union would take time with the square of the number of links.
        holders = self.file.root.iterchildren("link", "joint")
        for element in (inner for holder in holders for inner in holder.iterdescendants("*")):
            if element.get("degrees") == "true":
                self.file.note(element, "URDF has no degrees attribute, so the angles are read as radians")
            if "unit" in element.attrib or "units" in element.attrib:
                self.file.note(element, "URDF has no unit attribute, so the values are read as SI")

    def _origin(self, holder: Element) -> Frame:
        """Where a visual or collision shape stands in its link."""
        mesh, origin = holder.find("geometry/mesh"), self.file.origin(holder)
        is_gltf = mesh is not None and self._mesh_file(mesh).suffix.lower() in _GLTF
        return origin @ _Y_UP if is_gltf else origin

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

    def _shape(self, holder: Element) -> Geometry:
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
            path = self._mesh_file(element)
            # The scale is along the link's axes, and the mesh is scaled before it is turned.
            scale = scale[[0, 2, 1]] if path.suffix.lower() in _GLTF else scale
            values = {"path": path, "scale": scale.tolist()}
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
