import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_files():
    """The folder of public sample files and thruster layouts, which is not part of the project."""
    folder = Path(os.environ.get("SIM3D_PUBLIC_FILES", Path(__file__).parents[2] / "shared"))
    if not (folder / "samples").is_dir():
        pytest.skip("set SIM3D_PUBLIC_FILES to a folder that holds samples/ and layouts/")
    return folder
