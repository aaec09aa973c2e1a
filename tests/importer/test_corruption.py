"""Whatever is done to a good file, it loads and flies with finite numbers, or is refused with our error."""

import contextlib
import re

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st

from sim3d import Sim3dError, World
from sim3d.campaign.definition import load_campaign
from sim3d.campaign.stock import stock_files
from sim3d.importer.importing import import_ship
from sim3d.model.builder import ShipBuilder
from sim3d.model.loading import load_model
from sim3d.model.saving import save_model
from sim3d.scenario.loading import scenario_path, stock_scenarios
from sim3d.scenario.run import Run

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

MESH_KINDS = ["stl", "obj", "glb", "ply", "dae"]
TABLE = b"Tug\nname;x;y;z;dx;dy;dz;thrust (kN);health\na;1,5;0;0;-1;0;0;0,4;1\nb;-1;0,25;0;1;0;0;0,4;90%\n"
ODD_NUMBERS = [
    b"0",
    b"-1",
    b"nan",
    b"inf",
    b"1e-320",
    b"1e-30",
    b"1e6",
    b"1e29",
    b"1e308",
    b"9" * 400,
    b"",
    b"1,5",
]
ODD_BYTES = [b"\0", b"\xff", b'"', b"<", b"&", b"\n", b";", b"[", b"\\", b"../", b"${x}", "é".encode()]


@st.composite
def damaged(draw, data):
    """`data` with up to three cuts, swaps, odd numbers and stray bytes."""
    for _ in range(draw(st.integers(1, 3))):
        kind = draw(st.sampled_from(["cut", "end", "lines", "words", "number", "number", "number", "byte"]))
        pattern = {"lines": rb"[^\n]+", "words": rb"[a-z_]{2,}", "number": rb"-?\b\d[\d.e-]*"}.get(
            kind, rb"(?s)."
        )
        spans = [found.span() for found in re.finditer(pattern, data)] or [(0, 0)]
        (a, b), (c, d) = sorted(draw(st.sampled_from(spans)) for _ in range(2))
        if kind in ("lines", "words"):
            data = data[:a] + data[c:d] + data[b:c] + data[a:b] + data[d:]
        elif kind in ("number", "byte"):
            data = data[:c] + draw(st.sampled_from(ODD_NUMBERS if kind == "number" else ODD_BYTES)) + data[d:]
        else:
            data = data[:a] + data[d:] * (kind == "cut")
    return data


def without_prose(toml):
    """Damage to a comment or a description would test nothing."""
    return re.sub(rb"#.*|description.*", b"", toml.read_bytes())


def is_finite(world):
    states = [
        [*s.position, *s.orientation, *s.angular_velocity, *s.inertia.flat] for s in world.ships.values()
    ]
    return np.isfinite(states).all()


def flies(model):
    with World() as world:
        ship = world.add(model)
        for thruster in ship.thrusters:
            thruster.fire(1)
        world.run(0.3)
        assert is_finite(world)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corruption")
    tug = (
        ShipBuilder()
        .box((2, 1, 1), mass=100)
        .sphere(0.5, mass=10, position=(0, 1, 0), part="ball")
        .tank("fuel", (0, 0, 0.2), 20, 0.2)
        .thruster("a", (-1, 0.2, 0), (1, 0, 0), 40, specific_impulse=200, min_on_time=0.02, ramp_time=0.1)
        .port("nose", (1, 0, 0), diameter=0.5, stiffness=1e4)
    )
    save_model(tug.build(settings={"power_limit": 50}), folder / "tug.urdf")
    for kind in MESH_KINDS:
        trimesh.creation.box((2, 1, 1)).export(folder / f"box.{kind}")
    return folder


@contextlib.contextmanager
def corrupted(data, file):
    good = file.read_bytes()
    file.write_bytes(data.draw(damaged(good)))
    try:
        with contextlib.suppress(Sim3dError):
            yield
    finally:
        file.write_bytes(good)


@settings(max_examples=200)
@given(st.data(), st.sampled_from(["tug.urdf", "tug.urdf", "tug.urdf", "tug_meshes/hull_collision.obj"]))
def test_a_urdf(folder, data, name):
    with corrupted(data, folder / name):
        flies(load_model(folder / "tug.urdf"))


@settings(max_examples=100)
@given(st.data())
def test_a_thruster_table(folder, data):
    (folder / "table.csv").write_bytes(TABLE)
    with corrupted(data, folder / "table.csv"):
        flies(import_ship(folder / "tug.urdf", thrusters=folder / "table.csv").model)


@settings(max_examples=150)
@given(st.data(), st.sampled_from(sorted(stock_scenarios())))
def test_a_scenario(folder, data, name):
    (folder / "flight.toml").write_bytes(without_prose(scenario_path(name)))
    with corrupted(data, folder / "flight.toml"), Run(folder / "flight.toml") as run:
        for _ in range(3):
            run.step()
        assert is_finite(run.world)


@settings(max_examples=60)
@given(st.data(), st.sampled_from(sorted(stock_files().values())))
def test_a_campaign(folder, data, file):
    (folder / "campaign.toml").write_bytes(without_prose(file))
    with corrupted(data, folder / "campaign.toml"):
        assert load_campaign(folder / "campaign.toml").runs >= 1


@settings(max_examples=25)
@given(st.data(), st.sampled_from(MESH_KINDS))
def test_a_mesh(folder, data, kind):
    with corrupted(data, folder / f"box.{kind}"):
        flies(
            import_ship(
                folder / f"box.{kind}", folder / "box.urdf", thrusters=False, pieces=2, overwrite=True
            ).model
        )
