"""Finds the files and packages that a model names, without ROS and without the network."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from unicodedata import normalize
from urllib.parse import unquote

from sim3d.errors import InputError, ModelError
from sim3d.model.files import is_file, read_text

PACKAGE_HINT = "Put the package beside this one, or its folder on ROS_PACKAGE_PATH"
_SEARCH_PATHS = ("ROS_PACKAGE_PATH", "AMENT_PREFIX_PATH", "GAZEBO_MODEL_PATH", "GZ_SIM_RESOURCE_PATH")
_TEXTURE_FOLDERS = ("textures", "texture", "materials")
_LEVELS_UP = 4
_MAX_FOLDERS = 64


def find_mesh(name: str, folder: Path) -> Path:
    """The file that `name` means: a path from `folder`, or a package://, model:// or file:// address."""
    scheme, _, rest = name.replace("\\", "/").rpartition("://")
    if scheme not in ("", "file", "package", "model"):
        raise ModelError(f"the mesh {name} is not a local file, and sim3d fetches nothing. Download it first")
    in_package = scheme in ("package", "model")
    if rest.count("/") <= _MAX_FOLDERS:
        for spelling in dict.fromkeys([rest, unquote(rest)]):
            for candidate in (_in_package if in_package else _by_path)(Path(spelling), folder):
                if found := _file_called(candidate):
                    return found
    raise ModelError(
        f"the mesh {name} is missing. " + (PACKAGE_HINT if in_package else f"Paths start at {folder}")
    )


def package_folders(package: str, folder: Path) -> Iterator[Path]:
    """Where a package that is named from `folder` may be, the likeliest first."""
    for above in [folder, *folder.parents]:
        if package in (above.name, _package_name(above)):
            yield above
    yield from (above / package for above in _nearby(folder))
    for variable in _SEARCH_PATHS:
        for root in map(Path, filter(None, os.environ.get(variable, "").split(os.pathsep))):
            yield from (root / package, root / "share" / package, root.parent / package)


def is_hidden(file: Path, folder: Path) -> bool:
    """Whether the true way from `folder` to `file` has a name that starts with a dot, as secrets' do."""
    start, end = folder.resolve(), file.resolve()
    return any(step.name.startswith(".") for step in (end, *end.parents) if not start.is_relative_to(step))


def named_by_mesh(name: str, mesh: Path) -> Path | None:
    """The material, texture or buffer that a mesh file names, if it is where a model's files may be.

    That is under the mesh's folder or in a folder of textures, since what is read ends up in saved ships.
    """
    written, homes = PureWindowsPath(unquote(name)), (mesh.parent.resolve(), mesh.resolve().parent)
    for spelling in (name, written.as_posix(), written.name):
        if is_file(file := mesh.parent / spelling):
            file = file.resolve()
            is_texture = file.parent.name.lower() in _TEXTURE_FOLDERS
            if any((is_texture or file.is_relative_to(home)) and not is_hidden(file, home) for home in homes):
                return file
    return None


def _file_called(path: Path) -> Path | None:
    """The file, or one that Windows or macOS would take for it: in other case, or with accents apart."""
    if is_file(path):
        return path
    wanted = normalize("NFC", path.name).casefold()
    with contextlib.suppress(OSError):
        for other in sorted(path.parent.iterdir()):
            if normalize("NFC", other.name).casefold() == wanted and is_file(other):
                return other
    return None


def _package_name(folder: Path) -> str | None:
    with contextlib.suppress(InputError):
        if found := re.search(r"<name>\s*(\S+?)\s*</name>", read_text(folder / "package.xml")):
            return found[1]
    return None


def _nearby(folder: Path) -> list[Path]:
    return [folder, *folder.parents][: _LEVELS_UP + 1]


def _in_package(path: Path, folder: Path) -> Iterator[Path]:
    package, inside = "".join(path.parts[:1]), Path(*path.parts[1:])
    # A package's folder is often renamed, as by a download that ends in "-main".
    return (root / inside for root in [*package_folders(package, folder), *_nearby(folder)[:3]])


def _by_path(path: Path, folder: Path) -> Iterator[Path]:
    yield folder / path
    if path.is_absolute() or ":" in str(path):
        # Written on another machine: the files may still lie in the same way round the URDF.
        for start in range(1, len(path.parts)):
            yield from (above.joinpath(*path.parts[start:]) for above in _nearby(folder)[:2])
    else:
        yield folder.parent / path
