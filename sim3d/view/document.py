"""The page as one HTML document, with its styles, scripts and sky inside."""

import gzip
import json
from base64 import b64encode
from pathlib import Path
from string import Template

import msgspec

from sim3d.controllers.array.pod import EXHAUSTS
from sim3d.docking.conditions import Conditions
from sim3d.docking.load_limits import LOAD_UNITS
from sim3d.events import Contact
from sim3d.propulsion.rows import AUXILIARY_MODES
from sim3d.render import cameras, marks, shading, sunlight
from sim3d.render.snapshot import Docking, Equipment, Figure, Sky, Snapshot, Zones
from sim3d.view.assets import sky_data
from sim3d.view.results import READINGS

_FOLDER = Path(__file__).parent / "page"
_STYLES = ("controls", "view", "cards", "layout")


def document(flight: bytes | None = None) -> str:
    """A page that plays `flight`, which is one update of a `Feed`. With none, it asks its server."""
    # As data addresses in an import map, the scripts stay modules, and the page still opens from disk.
    modules = {
        f"sim3d/{file.stem}": _address(file.read_bytes() + f"\n//# sourceURL={file.name}".encode())
        for file in sorted(_FOLDER.glob("*.js"))
    }
    modules["sim3d/constants"] = _address(
        b"export default " + msgspec.json.encode(_constants(), enc_hook=float)
    )
    return Template((_FOLDER / "page.html").read_text("utf-8")).substitute(
        style="".join((_FOLDER / f"{name}.css").read_text("utf-8") for name in _STYLES),
        imports=json.dumps({"imports": modules}),
        flight=b64encode(gzip.compress(flight, 6, mtime=0)).decode() if flight else "",
    )


def _constants() -> dict[str, object]:
    """What the page's scripts take from Python, so that it is set in one place."""
    return {
        "fields": {
            kind.__name__: kind.__struct_fields__
            for kind in (Snapshot, Figure, Docking, Equipment, Sky, Zones)
        }
        | {"Conditions": Conditions._fields, "Contact": Contact._fields},
        "readings": READINGS,
        "loadUnits": LOAD_UNITS,
        "cameras": cameras.VIEWS,
        "exhausts": list(EXHAUSTS),
        "auxiliaryModes": AUXILIARY_MODES,
        "marks": {name: value for name, value in vars(marks).items() if name.isupper() and name[0] != "_"},
        "light": {"ambient": shading.AMBIENT, "fill": shading.FILL, "sun": shading.DIRECT},
        "mostShaded": sunlight.MOST_SHADED,
        "sky": sky_data(),
    }


def _address(script: bytes) -> str:
    return f"data:text/javascript;charset=utf-8;base64,{b64encode(script).decode()}"
