"""Finds the mesh files that a URDF names, without ROS and without the network."""

import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from sim3d.errors import ModelError

_SEARCH_PATHS = ("ROS_PACKAGE_PATH", "AMENT_PREFIX_PATH", "GAZEBO_MODEL_PATH", "GZ_SIM_RESOURCE_PATH")
_LEVELS_UP = 4
_MAX_FOLDERS = 64


def find_mesh(name: str, urdf: Path) -> Path:
    """The file that `name` means: a path from the URDF, or a package://, model:// or file:// address."""
    scheme, _, rest = name.replace("\\", "/").rpartition("://")
    if scheme not in ("", "file", "package", "model"):
        raise ModelError(f"the mesh {name} is not a local file, and sim3d fetches nothing. Download it first")
    folder = urdf.parent
    if rest.count("/") <= _MAX_FOLDERS:
        for spelling in dict.fromkeys([rest, unquote(rest)]):
            for candidate in _candidates(scheme, Path(spelling), folder):
                if os.path.isfile(candidate):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
                    return candidate
    hint = (
        " Put its package beside this one, or on ROS_PACKAGE_PATH." if scheme in ("package", "model") else ""
    )
    raise ModelError(f"the mesh {name} is missing. It was looked for from {folder} and above.{hint}")


def _candidates(scheme: str, path: Path, folder: Path) -> Iterator[Path]:
    nearby = [folder, *folder.parents][: _LEVELS_UP + 1]
    if scheme in ("package", "model"):
        package, inside = "".join(path.parts[:1]), Path(*path.parts[1:])
        yield from (above / inside for above in [folder, *folder.parents] if above.name == package)
        yield from (above / path for above in nearby)
        for variable in _SEARCH_PATHS:
            for root in map(Path, filter(None, os.environ.get(variable, "").split(os.pathsep))):
                yield from (root / path, root / "share" / path, root.with_name(package) / inside)
        # A package's folder is often renamed, as by a download that ends in "-main".
        yield from (above / inside for above in nearby)
    else:
        yield folder / path
        if path.is_absolute() or ":" in str(path):
            # Written on another machine: the files may still lie in the same way round the URDF.
            for start in range(1, len(path.parts)):
                yield from (above.joinpath(*path.parts[start:]) for above in nearby[:2])
        else:
            yield folder.parent / path
