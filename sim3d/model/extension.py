"""Reads the <sim3d> element of a URDF file. Its attributes are the fields of the classes in spec.py."""

import difflib
from typing import Any, TypeVar

from sim3d.errors import ModelError, UnknownNameError, unit_vector
from sim3d.model.files import validated
from sim3d.model.frames import Frame
from sim3d.model.spec import MAX_COUNTS, PortSpec, ShipSettings, Spec, TankSpec, Technology, ThrusterSpec
from sim3d.model.urdf import Urdf
from sim3d.model.xml_file import Element
from sim3d.spatial import from_matrix

S = TypeVar("S", bound=Spec)

FORMAT_VERSION = 1
FROM_THE_LINK = ("name", "position", "direction", "orientation", "pieces")
"""Fields that are not attributes."""
_TAGS = ("thruster", "port", "tank", "technology", "settings")


def read_extension(urdf: Urdf) -> dict[str, Any]:
    """The thrusters, ports, tanks, technology and settings, as arguments for a ShipModel."""
    file = urdf.file
    found = _elements(urdf)
    tanks = [_mounted(urdf, element, TankSpec) for element in found["tank"]]
    fields: dict[str, Any] = {
        "tanks": tuple(tanks),
        "thrusters": tuple(_thruster(urdf, element, tanks) for element in found["thruster"]),
        "ports": tuple(_port(urdf, element) for element in found["port"]),
    }
    for tag, kind in (("technology", Technology), ("settings", ShipSettings)):
        for element in found[tag]:
            fields[tag] = validated(kind, _attributes(urdf, element, kind), file.place(element), ModelError)
    return fields


def _elements(urdf: Urdf) -> dict[str, list[Element]]:
    file = urdf.file
    others = {child.tag.lower(): child for child in file.root.iterchildren("{*}*") if child.tag != "sim3d"}
    for close in difflib.get_close_matches("sim3d", others, n=1, cutoff=0.8):
        raise file.error(others[close], UnknownNameError("element", others[close].tag, ["sim3d"]))
    for stray in file.root.iterchildren("thruster", "port"):
        if "link" in stray.attrib:
            raise file.error(stray, f"<{stray.tag}> belongs inside <sim3d>")
    found: dict[str, dict[str, Element]] = {tag: {} for tag in _TAGS}
    for extension in file.root.iter("sim3d"):
        if file.numbers(extension, "version", 1, "1")[0] > FORMAT_VERSION:
            reason = f"this is model format {extension.get('version')}, and this sim3d reads up to"
            raise file.error(extension, f"{reason} {FORMAT_VERSION}. Upgrade sim3d")
        _attributes(urdf, extension, Spec, "version")
        for element in extension.iterchildren("{*}*"):
            tag = element.tag
            if tag not in _TAGS:
                raise file.error(element, UnknownNameError("element", tag, _TAGS))
            link = urdf.link_named(element) if tag in MAX_COUNTS and "link" in element.attrib else ""
            if found[tag].setdefault(link, element) is not element and (link or tag not in MAX_COUNTS):
                raise file.error(
                    element, f"there is already a <{tag}>" + f" on the link {link!r}" * bool(link)
                )
            if len(found[tag]) > MAX_COUNTS.get(tag, 1):
                raise file.error(element, f"the ship has over {MAX_COUNTS[tag]} {tag}s, which is the limit")
            inner = ["collision"] if tag == "port" else []
            for child in element.iterchildren("{*}*"):
                if child.tag not in inner:
                    raise file.error(child, UnknownNameError(f"element in <{tag}>", child.tag, inner))
    return {tag: list(elements.values()) for tag, elements in found.items()}


def _attributes(urdf: Urdf, element: Element, kind: type[Spec], *others: str) -> dict[str, str]:
    """The attributes that are fields of `kind`. Any but those and `others` is an error."""
    known = [*others, *(name for name in kind.model_fields if name not in FROM_THE_LINK)]
    for name in element.attrib:
        if name not in known:
            raise urdf.file.error(element, UnknownNameError(f"<{element.tag}> attribute", name, known))
    return {name: value.strip() for name, value in element.items() if name not in others}


def _mounted(urdf: Urdf, element: Element, kind: type[S], *others: str, **fields: object) -> S:
    values = _attributes(urdf, element, kind, "link", *others)
    name = urdf.link_named(element)
    fields |= {"name": name, "position": urdf.frames[name].origin.tolist(), **values}
    return validated(kind, fields, f"{urdf.file.place(element)}, {element.tag} {name!r}", ModelError)


def _frame(urdf: Urdf, element: Element) -> Frame:
    return urdf.frames.get(element.get("link", "").strip(), Frame())


def _thruster(urdf: Urdf, element: Element, tanks: list[TankSpec]) -> ThrusterSpec:
    axis = urdf.file.numbers(element, "axis", 3, "0 0 1")
    with urdf.file.blaming(element):
        direction = _frame(urdf, element).rotation @ unit_vector("axis", axis)
    thruster = _mounted(urdf, element, ThrusterSpec, "axis", direction=direction.tolist())
    with urdf.file.blaming(element):
        thruster.check_tank(tanks)
    return thruster


def _port(urdf: Urdf, element: Element) -> PortSpec:
    orientation = from_matrix(_frame(urdf, element).rotation)
    return _mounted(urdf, element, PortSpec, orientation=orientation, pieces=urdf.pieces(element, Frame()))
