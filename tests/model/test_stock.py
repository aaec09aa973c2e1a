import pickle
import subprocess
import sys

import numpy as np
import pytest
import yourdfpy
from scipy.optimize import linprog

from sim3d.meshes.__main__ import SHIPS
from sim3d.model.hulls import Hull
from sim3d.model.loading import load_model, stock_models
from sim3d.model.solid import spread_over, triangles_of

NAMES = ["capsule", "corsair", "courier", "cruiser", "dreadnought", "ferry", "freeflyer", "station"]
PODS = ["bow", "port_front", "starboard_front", "port_rear", "starboard_rear", "stern"]


def wrenches(model, keep=lambda thruster: True):
    """Each maneuvering thruster's acceleration of the ship at full thrust, as columns."""
    whole = model.mass_properties
    used = [t for t in model.thrusters if t.role == "maneuver" and keep(t)]
    forces = np.array([np.multiply(t.direction, t.max_thrust) for t in used])
    torques = np.cross([t.position for t in used] - whole.center, forces)
    return np.vstack([forces.T / whole.mass, np.linalg.solve(whole.inertia, torques.T)])


def greatest(columns, axis, sign=1):
    """The greatest pure acceleration along one of the six axes."""
    count = columns.shape[1]
    rows = np.column_stack([columns, -sign * np.eye(6)[axis]])
    return -linprog(
        [0] * count + [-1], A_eq=rows, b_eq=np.zeros(6), bounds=[(0, 1)] * count + [(0, None)]
    ).fun


def has_full_control(columns):
    """True if the columns span all six axes and some mix that fires every one of them does nothing."""
    balance = linprog(np.ones(columns.shape[1]), A_eq=columns, b_eq=np.zeros(6), bounds=(1, None))
    return np.linalg.matrix_rank(columns) == 6 and balance.success


def test_the_stock_names():
    assert stock_models() == NAMES


@pytest.mark.parametrize(
    ("name", "mass", "moments"),
    [("capsule", 15e3, (41e3, 71e3, 71e3)), ("station", 350e3, (1.15e8, 6.2e7, 1.65e8))],
)
def test_the_docking_pair_has_the_standard_figures(name, mass, moments):
    whole = load_model(name).mass_properties
    assert whole.mass == mass
    assert whole.center == pytest.approx([0, 0, 0], abs=1e-12)
    assert whole.inertia == pytest.approx(np.diag(moments), abs=1e-12 * max(moments))


@pytest.mark.parametrize("name", ["capsule", "station", "freeflyer", "corsair", "courier"])
def test_full_control_outlives_any_one_failure(name):
    columns = wrenches(load_model(name))
    assert all(has_full_control(np.delete(columns, dead, axis=1)) for dead in range(columns.shape[1]))


def test_the_capsule_outlives_most_sets_of_four_failures():
    columns, rng = wrenches(load_model("capsule")), np.random.default_rng(0)
    assert columns.shape == (6, 24)
    assert sum(has_full_control(np.delete(columns, rng.permutation(24)[:4], 1)) for _ in range(100)) >= 97


@pytest.mark.parametrize(("name", "mass", "length"), [("cruiser", 5e5, 100), ("dreadnought", 1e9, 600)])
def test_starships_have_the_standard_pods(name, mass, length):
    model = load_model(name)
    points = np.vstack([piece.vertices for part in model.parts for piece in part.pieces])
    assert (model.mass_properties.mass, np.ptp(points[:, 0])) == pytest.approx((mass, length), rel=1e-3)
    assert min(greatest(wrenches(model), axis) for axis in (3, 4, 5)) >= 0.075
    assert all(t.auxiliary and (t.max_thrust / 0.5 <= 1e9 or t.role == "main") for t in model.thrusters)
    for dead in PODS:
        assert has_full_control(wrenches(model, lambda t, dead=dead: t.pod != dead))
    up, port, forward = np.eye(3)[::-1]
    rows = [[forward] * 6, [port] * 6, [up] * 6, [0 * up, up, -up, up, -up, 0 * up]]
    for axis, row in enumerate([*rows, [-up] * 3 + [up] * 3, [port] * 3 + [-port] * 3]):
        pushes = dict(zip(PODS, row, strict=True))
        motion = wrenches(model, lambda t, pushes=pushes: pushes[t.pod] @ t.direction > 0.5).sum(axis=1)
        assert motion[axis] > 0.075
        assert np.delete(motion, axis) == pytest.approx(np.zeros(5), abs=1e-12)


def test_the_corsair_turns_faster_to_port():
    columns = wrenches(load_model("corsair"))
    assert greatest(columns, 5) > 1.5 * greatest(columns, 5, -1)


def test_the_courier_has_one_engine_of_100_m_s2_through_its_center():
    model = load_model("courier")
    (engine,) = (t for t in model.thrusters if t.role == "main")
    assert engine.max_thrust / model.mass_properties.mass == 100
    assert (engine.direction, engine.position[1:]) == ((1, 0, 0), (0, 0))


@pytest.mark.parametrize("name", sorted(set(NAMES) - {"station"}))
def test_every_nose_fits_a_stock_drogue(name):
    ports = load_model("station").ports + load_model("dreadnought").ports
    nose = load_model(name).ports[0]
    assert (nose.name, nose.kind) == ("nose", "probe")
    assert nose.diameter in [port.diameter for port in ports if port.kind == "drogue"]


@pytest.mark.parametrize("make", SHIPS)
def test_the_files_are_what_the_script_makes_and_collide_where_they_are_seen(make):
    drawn = make()
    stored = pickle.loads(pickle.dumps(load_model(drawn.name)))
    assert (stored.thrusters, stored.notes) == (drawn.thrusters, ())
    assert [part.name for part in stored.parts] == [part.name for part in drawn.parts]
    hulls = [Hull(piece.vertices) for part in stored.parts for piece in part.pieces]
    assert len(hulls) == sum(len(part.pieces) for part in drawn.parts) <= 36
    meshes = [mesh for part in stored.parts for visual in part.visuals for mesh in visual.load()]
    assert len({tuple(mesh.visual.vertex_colors[0]) for mesh in meshes}) >= 6
    seen = spread_over(triangles_of(meshes), 2000)
    outside = np.min([hull.heights(seen) for hull in hulls], axis=0)
    assert np.quantile(outside, 0.95) < 0.02 * np.linalg.norm(np.ptp(seen, axis=0))


@pytest.mark.parametrize("name", ["capsule", "cruiser"])
def test_another_urdf_tool_opens_them(name):
    model = load_model(name)
    other = yourdfpy.URDF.load(str(model.source))
    assert other.validate()
    assert len(other.scene.geometry) > 0
    for thruster in model.thrusters:
        assert thruster.position == pytest.approx(other.get_transform(thruster.name)[:3, 3])


def test_loading_them_needs_no_mesh_library():
    code = (
        "import sys; from sim3d.model.loading import *; [load_model(name) for name in stock_models()];"
        "assert not {'trimesh', 'scipy.spatial'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
