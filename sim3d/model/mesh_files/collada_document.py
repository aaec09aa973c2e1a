"""A COLLADA file's XML: its references, its arrays of numbers and its materials."""

import codecs
import contextlib
from typing import Any, TypeAlias
from urllib.parse import unquote

import numpy as np
from lxml import etree
from numpy.typing import NDArray

from sim3d.compiled import Array
from sim3d.model.files import shown
from sim3d.model.mesh_files.contents import MAX_VERTICES, Material, MeshError, limit
from sim3d.model.mesh_files.side_files import SideFiles
from sim3d.model.mesh_files.text import numbers

Element: TypeAlias = Any
_MAX_TAGS = 7_000_000
_WHITE = np.ones(3)


def error_at(element: Element, reason: str) -> MeshError:
    return MeshError(reason, element.sourceline)


def values_of(element: Element, kind: type = float, count: int | None = None) -> NDArray[Any]:
    """The numbers inside an element, of which there must be `count` if that is given."""
    values = numbers((element.text or "").encode(), kind, element.sourceline)
    if count is not None and len(values) != count:
        raise error_at(element, f"<{element.tag}> must hold {count} numbers, not {len(values)}")
    return values


def whole_number(element: Element, attribute: str, default: int = 0) -> int:
    text = element.get(attribute, str(default)).strip()
    if not text.isdecimal() or len(text) > 12:
        raise error_at(element, f"{attribute} must be a whole number, not {shown(text)}")
    return int(text)


def child(element: Element, path: str) -> Element:
    found = element.find(path)
    if found is None:
        raise error_at(element, f"it is damaged: <{element.tag}> needs {path} inside it")
    return found


class Document:
    """Entities are not expanded, and nothing is fetched."""

    def __init__(self, data: bytes, side_files: SideFiles) -> None:
        limit(data.count(b"<"), _MAX_TAGS, "tags")
        parser = etree.XMLParser(
            resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True, huge_tree=True
        )
        try:
            self.root = etree.fromstring(data.removeprefix(codecs.BOM_UTF8).lstrip(), parser)
        except etree.XMLSyntaxError as error:
            reason = error.msg.partition(", line ")[0]
            raise MeshError(f"it is damaged, or is not XML: {reason}", error.lineno) from None
        self._by_id: dict[tuple[str, str], Element] = {}
        for element in self.root.iter():
            if element.tag is etree.Entity:
                raise error_at(element, "XML entities are not read. Export the model without them")
            element.tag = element.tag.rpartition("}")[2]
            # Ids should be unique, but exporters give a node the id of its geometry.
            if "id" in element.attrib:
                self._by_id.setdefault((element.tag, element.get("id")), element)
        if self.root.tag != "COLLADA":
            raise MeshError("it is damaged, or is not COLLADA")
        self._side_files = side_files
        self._tables: dict[Element, Array] = {}
        self._materials: dict[str, Material] = {}

    def find(self, tag: str, url: str | None) -> Element:
        """The element that a reference names, or None."""
        name = (url or "").strip().removeprefix("#")
        return self._by_id.get((tag, name), self._by_id.get((tag, unquote(name))))

    def follow(self, element: Element, attribute: str, tag: str) -> Element:
        url = element.get(attribute, "")
        found = self.find(tag, url)
        if found is None and url.find("#") > 0:
            raise error_at(element, f"references to other files ({shown(url)}) are not read. Export one file")
        if found is None:
            raise error_at(element, f"it is damaged: there is no <{tag}> called {shown(url)}")
        return found

    def table(self, reference: Element, width: int) -> Array:
        """The rows of the source that an <input> names, which has at least `width` columns."""
        source = self.follow(reference, "source", "source")
        if source not in self._tables:
            self._tables[source] = self._table(source)
        if self._tables[source].shape[1] < width:
            raise error_at(source, f"it is damaged: this source needs {width} values to a row")
        return self._tables[source]

    def _table(self, source: Element) -> Array:
        accessor = child(source, "technique_common/accessor")
        arrays = [self.find(tag, accessor.get("source")) for tag in ("float_array", "int_array")]
        # An array inside the source comes first, as ids are repeated in files that were joined by hand.
        arrays.insert(0, source.find("float_array"))
        array = next((found for found in arrays if found is not None), None)
        array = self.follow(accessor, "source", "float_array") if array is None else array
        values = values_of(array)
        offset, parameters = whole_number(accessor, "offset"), accessor.findall("param")
        stride = whole_number(accessor, "stride", max(len(parameters), 1))
        # A parameter with no name marks a column to skip.
        columns = [n for n, parameter in enumerate(parameters) if parameter.get("name")] or range(
            min(stride, 4)
        )
        if not 0 < len(columns) <= stride:
            raise error_at(accessor, "it is damaged: this accessor has more parameters than its stride")
        # Exporters often miscount, as by giving the numbers for the rows. A face that names a row that is
        # not there is still refused.
        count = len(range(offset + columns[-1], len(values), stride))
        if array.getparent() is not source:
            count = min(count, whole_number(accessor, "count"))
        limit(count, MAX_VERTICES, "vertices")
        places = offset + stride * np.arange(count)[:, None] + np.array(columns[:4])
        return np.asarray(values[places])

    def material(self, url: str) -> Material:
        """A material changes only how a ship looks, so one that cannot be read counts as none."""
        if url not in self._materials:
            self._materials[url] = Material()
            material = self.find("material", url)
            with contextlib.suppress(MeshError):
                if material is not None:
                    effect = self.follow(child(material, "instance_effect"), "url", "effect")
                    self._materials[url] = self._diffuse(effect)
        return self._materials[url]

    def _diffuse(self, effect: Element) -> Material:
        shader = "profile_COMMON/technique/"
        unlit = effect.find(shader + "constant") is not None
        diffuse = child(effect, shader + ("constant/emission" if unlit else "*/diffuse"))
        parameters = {parameter.get("sid"): parameter for parameter in effect.iter("newparam")}
        if (texture := diffuse.find("texture")) is None:
            reference = diffuse.find("param")
            holder = diffuse if reference is None else parameters.get(reference.get("ref"), diffuse)
            color = values_of(child(holder, "color" if reference is None else "float4"))
            return Material(color if len(color) in (3, 4) else None)
        # A sampler names a surface (1.4) that names an image, or names the image itself (1.5).
        name = texture.get("texture")
        for path in ("sampler2D/source", "surface/init_from", "sampler2D/instance_image"):
            if name in parameters and (found := parameters[name].find(path)) is not None:
                name = found.get("url") or (found.text or "").strip()
        image = self.find("image", name)
        file = "" if image is None else "".join(child(image, "init_from").itertext()).strip()
        return Material(_WHITE, self._side_files.image(self._side_files.read(file.removeprefix("file://"))))
