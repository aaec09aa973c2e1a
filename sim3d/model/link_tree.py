"""Places a URDF file's links, with every joint locked."""

import collections
from collections.abc import Mapping

import numpy as np

from sim3d.errors import UnknownNameError, unit_vector
from sim3d.model.files import listed
from sim3d.model.frames import Frame
from sim3d.model.spec import MAX_LENGTH
from sim3d.model.xml_file import Element, XmlFile

_UNITS = {"prismatic": "m", "revolute": "rad", "continuous": "rad"}


def link_named(file: XmlFile, element: Element, links: Mapping[str, Element]) -> str:
    """The name in an element's `link` attribute, once it is known to be one of `links`."""
    name = file.text(element, "link")
    if name not in links:
        raise file.error(element, UnknownNameError("link", name, links))
    return name


def place_links(file: XmlFile, links: Mapping[str, Element]) -> tuple[dict[str, str], dict[str, Frame]]:
    """Each link's parent, and its frame in that of the root link, which comes first."""
    parents: dict[str, str] = {}
    children = collections.defaultdict(list)
    joints = file.root.findall("joint")
    positions = _positions(file, joints)
    # Thrusters that are meant to be square must be so exactly, or none of their maneuvers is pure.
    thrusters = {element.get("link") for element in file.root.iterfind("sim3d/thruster")}
    at_zero, elsewhere = [], []
    for joint in joints:
        parent, child = (link_named(file, file.child(joint, end), links) for end in ("parent", "child"))
        if child in parents:
            raise file.error(joint, f"the link {child!r} is already the child of another joint")
        parents[child] = parent
        frame, kind = file.origin(joint, square=child in thrusters), joint.get("type", "fixed")
        if positions[joint]:
            frame @= _motion(file, joint, positions[joint])
            elsewhere.append(f"{joint.get('name', child)} at {positions[joint]:g} {_UNITS[kind]}")
        elif kind != "fixed":
            at_zero.append(joint.get("name", child))
        children[parent].append((child, frame))
    if at_zero:
        file.notes.append(f"These movable joints are locked at zero: {listed(at_zero)}.")
    if elsewhere:
        file.notes.append(f"These joints are locked where <mimic> puts them: {listed(elsewhere)}.")
    roots = [name for name in links if name not in parents]
    if len(roots) > 1:
        reason = f"no joint joins the link {roots[1]!r} to {roots[0]!r}, and a ship is one piece"
        raise file.error(links[roots[1]], reason)
    frames = {name: Frame() for name in roots}
    for parent in roots:  # Grows as it goes.
        for child, origin in children[parent]:
            frames[child] = frames[parent] @ origin
            roots.append(child)
    for name, link in links.items():
        if name not in frames:
            raise file.error(link, f"the joints above the link {name!r} form a loop")
    return parents, frames


def _positions(file: XmlFile, joints: list[Element]) -> dict[Element, float]:
    """Each joint's position (m or rad): zero, or multiplier x position + offset of the one that it mimics."""
    by_name = {joint.get("name"): joint for joint in joints if "name" in joint.attrib}
    mimics = {joint: joint.find("mimic") for joint in joints if joint.get("type") in _UNITS}
    positions = {joint: 0.0 for joint in [None, *joints] if mimics.get(joint) is None}
    for joint in joints:
        chain: dict[Element, None] = {}
        while joint not in positions:
            if joint in chain:
                raise file.error(mimics[joint], "these joints mimic each other in a loop")
            chain[joint] = None
            joint = by_name.get(mimics[joint].get("joint"))
        position = positions[joint]
        for follower in reversed(chain):
            mimic = mimics[follower]
            position *= file.numbers(mimic, "multiplier", 1, "1").item()
            position += file.numbers(mimic, "offset", 1, "0").item()
            if abs(position) > MAX_LENGTH:
                raise file.error(mimic, f"the joint's position must be within {MAX_LENGTH:g}")
            positions[follower] = position
    return positions


def _motion(file: XmlFile, joint: Element, position: float) -> Frame:
    element = joint.find("axis")
    axis = np.array([1.0, 0.0, 0.0]) if element is None else file.numbers(element, "xyz", 3, "1 0 0")
    with file.blaming(joint):
        axis = unit_vector("axis", axis)
    if joint.get("type") == "prismatic":
        return Frame(origin=position * axis)
    return Frame.from_quaternion(np.append(np.sin(position / 2) * axis, np.cos(position / 2)), np.zeros(3))
