import shutil
from pathlib import Path

import pytest

from sim3d.campaign.running import run_campaign
from sim3d.model.builder import ShipBuilder
from sim3d.model.saving import save_model


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    """A folder with a user's campaign file and the model that it names."""
    folder = tmp_path_factory.mktemp("lab") / "my lab é"
    folder.mkdir()
    shutil.copy(Path(__file__).with_name("pod.toml"), folder)
    pod = ShipBuilder("pod").box((2, 1, 1), mass=800).port("nose", (1, 0, 0))
    for place, (y, z) in enumerate([(0.4, 0.4), (0.4, -0.4), (-0.4, 0.4), (-0.4, -0.4)]):
        pod = pod.thruster(f"aft_{place}", (-1, y, z), (1, 0, 0), 50, thrust_scatter=0.05)
    save_model(pod.build(), folder / "pod" / "pod.urdf")
    return folder


@pytest.fixture(scope="session")
def reference(lab):
    """That campaign's results from one process, undisturbed."""
    return run_campaign(lab / "pod.toml", lab.parent / "reference results", workers=1)


@pytest.fixture(scope="session")
def same_as_reference(reference):
    def check(folder):
        for name in ("runs.csv", "report.html"):
            ours, theirs = ((place / name).read_text("utf-8") for place in (folder, reference.folder))
            # The commands in a report name its folder.
            theirs = theirs.replace(f"&#39;{reference.folder}&#39;", str(folder))
            assert ours.splitlines() == theirs.splitlines()

    return check
