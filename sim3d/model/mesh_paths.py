"""Finds the meshes that a URDF file names, and the side files that a mesh names. Nothing is fetched."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from unicodedata import normalize
from urllib.parse import unquote

from sim3d.errors import ModelError
from sim3d.model.access import current, how_to_allow, is_hidden, real
from sim3d.model.files import is_file
from sim3d.model.packages import PACKAGE_HINT, Packages, package_name

_TEXTURE_FOLDERS = ("textures", "texture", "materials")
_SIDE_FILE = re.compile(r"\.(mtl|bin|glbin|glbuf|png|jpe?g|bmp|gif|tiff?|webp|dds|ppm|tga|ktx2)", re.I)
_COMMON_WORDS = {"description", "main", "master", "meshes", "model", "models", "robot", "ros", "urdf"}
_MAX_FOLDERS = 64
_MAX_TAIL = 3


class MeshFinder:
    """Finds the meshes of the URDF file in `folder`, whose robot is called `robot`.

    `mesh_folder` is a further place to look in, from `folder`. `notes` tells of each guess that was made.
    """

    def __init__(self, folder: Path, robot: str, mesh_folder: str | None = None) -> None:
        self.packages = Packages(folder)
        self.folder, self.robot, self.mesh_folder = folder, robot, mesh_folder
        self.notes: list[str] = []
        self._package_at: dict[Path, str] = {}

    def find(self, name: str) -> Path:
        """The file that `name` means: a path, or a package://, model:// or file:// address."""
        address = re.sub(r"^(?:file://)?\$\(find (\S+)\)", r"package://\1", name).replace("\\", "/")
        scheme, _, rest = address.rpartition("://")
        if scheme not in ("", "file", "package", "model"):
            raise ModelError(
                f"the mesh {name} is not a local file, and sim3d fetches nothing. Download it first"
            )
        in_package = scheme in ("package", "model")
        # Exporters for Onshape name no package: package:///hull.stl and package://hull.stl lie by the model.
        if in_package and (rest.startswith("/") or "/" not in rest):
            in_package, rest = False, rest.lstrip("/")
        spellings = dict.fromkeys([rest, unquote(rest)]) if rest.count("/") <= _MAX_FOLDERS else {}
        for spelling in spellings:
            if file := (self._in_package if in_package else self._by_path)(Path(spelling)):
                if self.packages.hides(file):
                    raise ModelError(f"the mesh {name} is hidden or in a hidden folder. {how_to_allow(file)}")
                return file
        hint = PACKAGE_HINT if in_package else f"Paths start at {self.folder}"
        raise ModelError(f"the mesh {name} is missing. {hint}")

    def _in_package(self, path: Path) -> Path | None:
        package, inside = "".join(path.parts[:1]), Path(*path.parts[1:])
        known = False
        for root in self.packages.folders(package):
            known = True
            if file := _file_called(root / inside):
                self._package_at.setdefault(root, package)
                return file
        for root in [] if known else self._renamed(package):
            file = _file_called(root / inside)
            if file and self._package_at.setdefault(root, package) == package:
                self._note(f"The package {package} was not found, so {root} is taken for it.")
                return file
        return None

    def _renamed(self, package: str) -> list[Path]:
        """The model's own folders that may stand for a package that is nowhere to be found."""
        if self.packages.own:
            return [self.packages.own] if self.packages.may_be_former_name(package) else []
        # With no manifest, only a like name shows that a folder is the package: "tug-main", say.
        near = self.packages.nearby[:3]
        return [root for root in near if _words(package) & (_words(root.name) | _words(self.robot))]

    def _by_path(self, path: Path) -> Path | None:
        places = [self.folder / path]
        if self.mesh_folder is not None:
            places += [self.folder / self.mesh_folder / tail for tail in (path, path.name)]
        if file := _first_file(places):
            return file
        if path.is_absolute() or ":" in str(path):
            return self._from_another_machine(path)
        # pybullet also starts from the folders above. Those outside the model's package are another's.
        own = self.packages.own
        return _first_file(a / path for a in self.packages.nearby[1:] if not own or a.is_relative_to(own))

    def _from_another_machine(self, path: Path) -> Path | None:
        """The file that lies here as the end of `path` says: in a package that it names, or by the model."""
        tails = [(path.parts[start - 1], Path(*path.parts[start:])) for start in range(1, len(path.parts))]
        places = [root / tail for name, tail in tails for root in self.packages.declared(name)]
        own = self.packages.own
        if not places and (own is None or own.name in path.parts):
            places = [above / tail for _, tail in tails for above in self.packages.nearby[:2]]
        if file := _first_file(places):
            self._note(f"{path.parent} does not hold its meshes here, so those in {file.parent} are taken.")
        return file

    def _note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)


def named_by_mesh(name: str, mesh: Path, folder: str = "") -> Path | None:
    """The material, texture or buffer that a mesh file names, if it exists and the mesh may read it.

    The path starts at `folder`, which starts at the mesh's, or else at the mesh's.
    """
    written, access = unquote(name).strip('"').replace("\\", "/"), current()
    # Of a path from another machine, only the last parts can be found here.
    parts = [part for part in written.split("/") if part][-_MAX_TAIL:]
    tails = ["/".join(parts[start:]) for start in range(len(parts))]
    starts = (mesh.parent / folder.replace("\\", "/"), mesh.parent)
    places = dict.fromkeys(start / spelling for start in starts for spelling in (name, written, *tails))
    found = [file for place in places if (file := _file_called(place))]
    if not found:
        access.missing.add(name)
    for file in found:
        if _is_side_file(file, mesh) or access.allows(file):
            access.read.add(file.absolute())
            return real(file)
    access.withheld.update(map(real, found[:1]))
    return None


def _is_side_file(file: Path, mesh: Path) -> bool:
    """A buffer's bytes become vertices, so a file must be of a mesh's kinds as well as in a mesh's places."""
    target, homes = real(file), (real(mesh.parent), real(mesh).parent)
    # Download caches keep a model as links into one folder of files that have no suffix.
    in_store = target.parent == homes[1] != homes[0] and not target.suffix
    return bool(_SIDE_FILE.fullmatch((file if in_store else target).suffix)) and any(
        target.is_relative_to(place) and not is_hidden(target, home)
        for home in homes
        for place in _side_file_places(home)
    )


def _side_file_places(folder: Path) -> Iterator[Path]:
    yield folder
    for above in folder.parents[:2]:
        with contextlib.suppress(OSError):
            yield from (inner for inner in above.iterdir() if inner.name.lower() in _TEXTURE_FOLDERS)
    yield from [above for above in folder.parents if package_name(above)][:1]


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]{2,}", name.casefold())) - _COMMON_WORDS


def _first_file(paths: Iterable[Path]) -> Path | None:
    return next(filter(None, map(_file_called, paths)), None)


def _file_called(path: Path) -> Path | None:
    """The file, or one that Windows or macOS would take for it: in other case, or with accents apart."""
    if is_file(path):
        return path
    found = Path()
    try:
        for part in path.parts:
            if (found / part).exists():
                found /= part
            else:
                wanted = _folded(part)
                found = min(other for other in found.iterdir() if _folded(other.name) == wanted)
    except (OSError, ValueError):
        return None
    return found if is_file(found) else None


def _folded(name: str) -> str:
    return normalize("NFC", name).casefold()
