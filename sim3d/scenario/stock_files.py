"""The scenarios that come with sim3d. This module is quick to import."""

import tomllib
from pathlib import Path

FOLDER = Path(__file__).parent / "stock"


def stock_scenarios() -> dict[str, str]:
    """Each stock scenario's name and description."""
    files = sorted(FOLDER.glob("*.toml"), key=lambda file: file.stem)
    return {file.stem: tomllib.loads(file.read_text("utf-8"))["description"] for file in files}
