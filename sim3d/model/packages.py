"""Finds ROS packages and Gazebo models as those tools do, without them."""

import contextlib
import functools
import math
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree

from sim3d.errors import ModelError
from sim3d.model.access import current, is_hidden
from sim3d.model.files import MAX_TEXT_BYTES, is_file

SEARCH_PATHS = ("AMENT_PREFIX_PATH", "ROS_PACKAGE_PATH", "GAZEBO_MODEL_PATH", "GZ_SIM_RESOURCE_PATH")
PACKAGE_HINT = "Put the package beside this one, or its workspace on ROS_PACKAGE_PATH"
MAX_SEARCHED_FOLDERS = 100_000
_LEVELS_UP = 4
_WORKSPACE_LEVELS = 3
_IGNORE_MARKS = {"CATKIN_IGNORE", "COLCON_IGNORE", "AMENT_IGNORE"}


class Packages:
    """The packages that a model in `folder` can name."""

    def __init__(self, folder: Path) -> None:
        self.folder = Path(os.path.abspath(folder))  # noqa: PTH100 - Symbolic links stay as they are.
        self.nearby = [self.folder, *self.folder.parents][: _LEVELS_UP + 1]

    @functools.cached_property
    def own(self) -> Path | None:
        """The folder of the package that holds the model, if a manifest marks one."""
        return next((above for above in [self.folder, *self.folder.parents] if package_name(above)), None)

    def declared(self, name: str) -> Iterator[Path]:
        """Folders that are known to be this package: the model's own, then those on the search paths."""
        if self.own and package_name(self.own) == name:
            yield self.own
        yield from _folders(prefix / "share" / name for prefix in _roots("AMENT_PREFIX_PATH"))
        if name in self._on_ros_path:
            yield self._on_ros_path[name]

    def folders(self, name: str) -> Iterator[Path]:
        """Every folder that may be the package, the likeliest first. Some only bear its name."""
        if name.startswith(".") or name != Path(name).name or not name:
            return
        yield from self.declared(name)
        roots = [root for variable in SEARCH_PATHS for root in _roots(variable)]
        yield from (above for above in [self.folder, *self.folder.parents, *roots] if above.name == name)
        beside = _folders(above / name for above in [*roots, *self.nearby])
        yield from sorted(beside, key=lambda folder: package_name(folder) not in (name, None))
        if name in self._in_workspace:
            yield self._in_workspace[name]

    def may_be_former_name(self, name: str) -> bool:
        """Whether the model's package may have been called so. A manifest lists the others that it uses."""
        manifest = _manifest(self.own) if self.own else None
        return manifest is not None and name not in map(str.strip, manifest.xpath("*/text()"))

    def hides(self, file: Path) -> bool:
        """Whether the file is hidden, as seen from the model and from each search path, and not allowed."""
        starts = [self.folder, *(root for variable in SEARCH_PATHS for root in _roots(variable))]
        return all(is_hidden(file, start) for start in starts) and not current().allows(file)

    @functools.cached_property
    def _on_ros_path(self) -> dict[str, Path]:
        found: dict[str, Path] = {}
        for root in _roots("ROS_PACKAGE_PATH"):
            for name, folder in _packages_under(root):
                found.setdefault(name, folder)
        return found

    @functools.cached_property
    def _in_workspace(self) -> dict[str, Path]:
        found = _packages_under(self.own.parent, _WORKSPACE_LEVELS) if self.own else ()
        return dict(reversed(list(found)))


def package_name(folder: Path) -> str | None:
    """The name of the package whose manifest is in `folder`, if there is one."""
    if not is_file(folder / "package.xml"):
        return folder.name if is_file(folder / "manifest.xml") else None
    manifest = _manifest(folder)
    return ("" if manifest is None else manifest.findtext("name", "").strip()) or folder.name


def _manifest(folder: Path) -> Any:
    """The root element of the folder's package.xml, or None."""
    if is_file(path := folder / "package.xml"):
        with contextlib.suppress(OSError, etree.XMLSyntaxError), path.open("rb") as file:
            parser = etree.XMLParser(resolve_entities=False, no_network=True, recover=True)
            return etree.fromstring(file.read(MAX_TEXT_BYTES), parser)
    return None


def _roots(variable: str) -> list[Path]:
    return [Path(entry).absolute() for entry in os.environ.get(variable, "").split(os.pathsep) if entry]


def _folders(paths: Iterator[Path]) -> Iterator[Path]:
    return filter(os.path.isdir, paths)


def _packages_under(root: Path, levels: float = math.inf) -> Iterator[tuple[str, Path]]:
    """As in ROS, the search does not go into a package or a hidden or ignored folder."""
    seen: set[str] = set()
    for folder, inner, files in os.walk(root, followlinks=True):
        target = os.path.realpath(folder)
        skipped = target in seen or not _IGNORE_MARKS.isdisjoint(files)
        seen.add(target)
        if len(seen) > MAX_SEARCHED_FOLDERS:
            raise ModelError(f"{root} has over {MAX_SEARCHED_FOLDERS:,} folders to search for packages")
        name = None if skipped else package_name(Path(folder))
        if name:
            yield name, Path(folder)
        deepest = len(Path(folder).parts) - len(root.parts) >= levels
        is_leaf = skipped or name or deepest or "rospack_nosubdirs" in files
        inner[:] = [] if is_leaf else sorted(each for each in inner if not each.startswith("."))
