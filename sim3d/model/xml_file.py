"""An XML file whose errors name the line."""

import codecs
import contextlib
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from lxml import etree

from sim3d.compiled import Array
from sim3d.errors import MAX_MAGNITUDE, InputError, ModelError, unit_vector
from sim3d.model.files import shown
from sim3d.model.frames import Frame
from sim3d.model.loose_xml import tightened
from sim3d.model.spec import MAX_LENGTH

Element: TypeAlias = Any
MAX_TAGS = 300_000
_MAX_NOTES = 30
_OPTENV = re.compile(r"\$\(optenv +([^\s()]+)([^()]*)\)")
# C's number parsers stop at these, as in "1.0f" and "1, 2, 3". A comma between digits may be a decimal mark.
_NUMBER_ENDING = re.compile(r"(?<=[\d.])f?,?(?=\s|$)")


class XmlFile:
    """Parses `data`, the contents of `path`. Entities are not expanded and nothing is fetched.

    If `data` was `expanded` from xacro, its lines are not the file's, so errors name the link or joint.
    `notes` tells the user how the file was read.
    """

    def __init__(self, path: Path, data: bytes, expanded: bool = False) -> None:
        self.path, self.expanded = path, expanded
        self.notes: list[str] = []
        if data.count(b"<") > MAX_TAGS:
            raise ModelError(f"{path} has over {MAX_TAGS:,} tags, which is the limit")
        parser = etree.XMLParser(
            resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
        )
        # Editors leave blank lines above the declaration, where XML allows none.
        content = data.removeprefix(codecs.BOM_UTF8).lstrip()
        self._lines_skipped = data.count(b"\n", 0, len(data) - len(content))
        try:
            try:
                self.root = etree.fromstring(content, parser)
            except etree.XMLSyntaxError:
                if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                    raise
                self.root = etree.fromstring(tightened(content), parser)
        except etree.XMLSyntaxError as error:
            line = (error.lineno or 1) + self._lines_skipped
            hint = ". Save the file as UTF-8" if "encoding" in error.msg else ""
            reason = error.msg.partition(", line ")[0].partition(", use XML_PARSE")[0]
            raise ModelError(f"{path}, line {line}: this is not valid XML: {reason}{hint}") from None
        for element in self.root.iter("{*}*"):
            if element.prefix is None:
                element.tag = element.tag.rpartition("}")[2]

    def place(self, element: Element) -> str:
        if not self.expanded:
            return f"{self.path}, line {element.sourceline + self._lines_skipped}"
        owners = element.xpath("ancestor-or-self::*[@name or @link][parent::*]")
        if not owners:
            return f"{self.path}, <{element.tag}>"
        return f"{self.path}, {owners[0].tag} {owners[0].get('name', owners[0].get('link'))!r}"

    def note(self, element: Element, text: str) -> None:
        """Tell the user about `element`, once."""
        place = self.place(element).removeprefix(f"{self.path}, ")
        if (note := f"At {place}, {text}.") not in self.notes and len(self.notes) < _MAX_NOTES:
            self.notes.append(note)

    def error(self, element: Element, reason: object) -> ModelError:
        return ModelError(f"{self.place(element)}: {reason}")

    @contextlib.contextmanager
    def blaming(self, element: Element) -> Iterator[None]:
        """Errors raised inside, by code that knows nothing of this file, are put down to `element`."""
        try:
            yield
        except (InputError, OSError) as error:
            raise self.error(element, error) from None

    def child(self, element: Element, tag: str) -> Element:
        found = element.find(tag)
        if found is None:
            raise self.error(element, f"<{element.tag}> needs a <{tag}> inside it")
        return found

    def text(self, element: Element, attribute: str) -> str:
        value: str = element.get(attribute, "").strip()
        if not value:
            raise self.error(element, f"<{element.tag}> needs the attribute {attribute}")
        return value

    def numbers(
        self, element: Element, attribute: str, count: int, default: str = "", limit: float = MAX_MAGNITUDE
    ) -> Array:
        """An attribute that holds `count` numbers. It is required unless there is a `default`."""
        text = element.get(attribute, "").strip() or default or self.text(element, attribute)
        if variable := _OPTENV.search(text):
            self.note(element, f"the variable {variable[1]} is not read, and its default is taken")
        try:
            values = np.array(_NUMBER_ENDING.sub("", _OPTENV.sub(r"\2", text)).split(), dtype=np.float64)
        except ValueError:
            values = np.empty(0)
        # As in pybullet. Not so within <sim3d>, or for four angles that could be a quaternion.
        is_quaternion = attribute == "rpy" and len(values) == 4 and abs(math.hypot(*values) - 1) < 0.01
        if len(values) > count == 3 and not is_quaternion and element.getparent().tag != "sim3d":
            self.note(element, f"only the first three numbers of {attribute}={shown(text)} are used")
            values = values[:3]
        if len(values) != count or not np.isfinite(values).all():
            wanted = "a finite number" if count == 1 else f"{count} finite numbers with spaces between"
            hint = ". It looks like xacro, which `sim3d import` expands" if "$" in text else ""
            raise self.error(element, f"{attribute} must be {wanted}, not {shown(text)}{hint}")
        if np.abs(values).max() > limit:
            raise self.error(element, f"{attribute} must be within {limit:g}, not {shown(text)}")
        return values

    def origin(self, element: Element, square: bool = False) -> Frame:
        """The frame that the element's <origin> gives. With `square`, 1.57 means a quarter turn exactly."""
        origin = element.find("origin")
        if origin is None:
            return Frame()
        xyz = self.numbers(origin, "xyz", 3, "0 0 0", MAX_LENGTH)
        if "quat_xyzw" in origin.attrib:
            if "rpy" in origin.attrib:
                raise self.error(origin, "<origin> takes rpy or quat_xyzw, not both")
            xyzw = self.numbers(origin, "quat_xyzw", 4)
            with self.blaming(origin):
                return Frame.from_quaternion(unit_vector("quat_xyzw", xyzw, 4), xyz)
        rpy = self.numbers(origin, "rpy", 3, "0 0 0")
        return Frame.from_rpy(np.array([_squared(angle) for angle in rpy.tolist()]) if square else rpy, xyz)


def _squared(angle: float) -> float:
    """The quarter turns that `angle` spells, if it is some rounded or cut off after two or more decimals."""
    exact = round(angle / (math.pi / 2)) * math.pi / 2
    spellings = (cut(exact * 10**n) / 10**n for n in range(2, 16) for cut in (round, math.trunc))
    return exact if angle == 0 or angle in spellings else angle
