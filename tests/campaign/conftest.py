import shutil
from pathlib import Path

import pytest

from sim3d.campaign.definition import load_campaign
from sim3d.campaign.running import fly_campaign, run_campaign
from sim3d.model.builder import ShipBuilder
from sim3d.model.saving import save_model
from sim3d.scenario.own_code import load_code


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


@pytest.fixture(scope="session")
def own_reference(tmp_path_factory):
    """A campaign of a user's pilot and measure, from one process."""
    here = Path(__file__).parent
    campaign = load_campaign(here / "own.toml", runs=12, own_measurements=True)
    code, out = load_code(here / "own_code.py"), tmp_path_factory.mktemp("own")
    return fly_campaign(campaign, code, out, workers=1, ray=None, progress=None)
