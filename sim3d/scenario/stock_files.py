"""The scenarios that come with sim3d. This module is quick to import."""

import tomllib
from pathlib import Path

from sim3d.errors import UnknownNameError

FOLDER = Path(__file__).parent / "stock"


def stock_scenarios() -> dict[str, str]:
    """Each stock scenario's name and description."""
    files = sorted(FOLDER.glob("*.toml"), key=lambda file: file.stem)
    return {file.stem: tomllib.loads(file.read_text("utf-8"))["description"] for file in files}


def stock_source(name: str) -> str:
    """The text of a stock scenario's file."""
    if name not in (stock := stock_scenarios()):
        raise UnknownNameError("scenario", name, stock)
    return (FOLDER / f"{name}.toml").read_text("utf-8")
