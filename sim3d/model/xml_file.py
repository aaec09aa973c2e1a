"""An XML file whose errors name the line."""

import codecs
import contextlib
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from lxml import etree

from sim3d.compiled import Array
from sim3d.errors import MAX_MAGNITUDE, InputError, ModelError
from sim3d.model.files import shown
from sim3d.model.frames import Frame
from sim3d.model.spec import MAX_LENGTH

Element: TypeAlias = Any
MAX_TAGS = 300_000


class XmlFile:
    """Parses `data`, the contents of `path`. Entities are not expanded and nothing is fetched."""

    def __init__(self, path: Path, data: bytes) -> None:
        self.path = path
        if data.count(b"<") > MAX_TAGS:
            raise ModelError(f"{path} has over {MAX_TAGS:,} tags, which is the limit")
        parser = etree.XMLParser(
            resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
        )
        # Editors leave blank lines above the declaration, where XML allows none.
        content = data.removeprefix(codecs.BOM_UTF8).lstrip()
        self._lines_skipped = data.count(b"\n", 0, len(data) - len(content))
        try:
            self.root = etree.fromstring(content, parser)
        except etree.XMLSyntaxError as error:
            line = (error.lineno or 1) + self._lines_skipped
            hint = ". Save the file as UTF-8" if "encoding" in error.msg else ""
            reason = error.msg.partition(", line ")[0].partition(", use XML_PARSE")[0]
            raise ModelError(f"{path}, line {line}: this is not valid XML: {reason}{hint}") from None
        for element in self.root.iter("{*}*"):
            if element.prefix is None:
                element.tag = element.tag.rpartition("}")[2]

    def place(self, element: Element) -> str:
        return f"{self.path}, line {element.sourceline + self._lines_skipped}"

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
        try:
            values = np.array(text.split(), dtype=np.float64)
        except ValueError:
            values = np.empty(0)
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
        rpy = self.numbers(origin, "rpy", 3, "0 0 0")
        return Frame.from_rpy(np.array([_squared(angle) for angle in rpy.tolist()]) if square else rpy, xyz)


def _squared(angle: float) -> float:
    """The quarter turns that `angle` spells, if it is some rounded or cut off after two or more decimals."""
    exact = round(angle / (math.pi / 2)) * math.pi / 2
    spellings = (cut(exact * 10**n) / 10**n for n in range(2, 16) for cut in (round, math.trunc))
    return exact if angle == 0 or angle in spellings else angle
