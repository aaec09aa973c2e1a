"""The campaigns that come with sim3d."""

import tomllib
from pathlib import Path


def stock_files() -> dict[str, Path]:
    """Each stock campaign's file, by name."""
    return {file.stem: file for file in sorted(Path(__file__).parent.glob("*.toml"))}


def stock_campaigns() -> dict[str, str]:
    """Each stock campaign's description, by name."""
    return {
        name: tomllib.loads(file.read_text("utf-8"))["description"] for name, file in stock_files().items()
    }
