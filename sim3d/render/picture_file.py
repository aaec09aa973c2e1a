"""Writing a matplotlib figure to a file that is new, or that holds an earlier picture of the same kind."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sim3d.errors import UnknownNameError
from sim3d.writing import Permission, bearing, whole_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FORMATS = (".png", ".svg", ".pdf", ".jpg", ".jpeg")


class PictureFile:
    """Making one checks that `path` may be written. Its suffix names the format."""

    def __init__(self, path: Path, signature: str, inputs: Sequence[Path] = ()) -> None:
        if path.suffix.lower() not in _FORMATS:
            raise UnknownNameError("picture format", path.suffix, _FORMATS)
        self._path, self._signature = path, signature
        self._permission = Permission(True, bearing(signature.encode()), inputs)
        self._permission.check(path)

    def write(self, figure: "Figure") -> None:
        mark: dict[str, Any] = {"metadata": {"Creator": self._signature}}
        if self._path.suffix.lower() in (".jpg", ".jpeg"):
            mark = {"pil_kwargs": {"comment": self._signature}}
        with whole_file(self._path, self._permission) as draft, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # A ship's name can be in any script.
            figure.savefig(draft, dpi=110, **mark)
