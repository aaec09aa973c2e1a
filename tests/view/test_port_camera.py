import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.spatial.transform import Rotation

import sim3d
from sim3d.docking.mechanism import mechanism_for
from sim3d.dynamics.body import Body
from sim3d.errors import InputError
from sim3d.model.spec import ConvexPiece, Part, ShipModel, Visual
from sim3d.render import Renderer, Snapshot, figure_of, port_camera
from sim3d.render.batch import KINDS, PortCamera
from sim3d.render.look import model_look
from sim3d.render.paint import submeshes_of

SIZE = 84
FOCAL = SIZE / 2 / math.tan(math.radians(55 / 2))
PAIRS = [("nose", "forward"), ("aft", "ring")]


@pytest.fixture(scope="module")
def capsule():
    return sim3d.load_model("capsule")


@pytest.fixture(scope="module")
def station():
    return sim3d.load_model("station")


def port_of(model, name):
    return next(port for port in model.ports if port.name == name)


def at_rest(*shape):
    bodies = Body.rows(shape)
    bodies["orientation"][..., 3] = 1
    return bodies


def approach(port, target, gaps, roll_deg=0):
    """Bodies whose `port` faces `target` on a body at the origin. `gaps` are from contact, in its frame."""
    bodies, axes = at_rest(len(gaps)), Rotation.from_quat(target.orientation)
    facing = axes * Rotation.from_euler("zx", (180, roll_deg), degrees=True)
    touching = mechanism_for(port).mating + mechanism_for(target).mating + mechanism_for(target).stroke
    bodies["orientation"] = (facing * Rotation.from_quat(port.orientation).inv()).as_quat()
    bodies["center"], bodies["position"] = (
        port.position,
        target.position + axes.apply(np.add(gaps, (touching, 0, 0))),
    )
    return bodies


def take(camera, bodies, others=None, sun=(0, 0, 0)):
    count = len(bodies)
    pictures, others = camera.new_pictures(count), at_rest(count, 1) if others is None else others
    camera.draw(bodies, others, np.tile(np.array(sun, float), (count, 1)), pictures, 0, count)
    return pictures


def to_world(body, points):
    return Rotation.from_quat(body["orientation"]).apply(points - body["center"]) + body["position"]


def cast_rays(body, port, models, others, pixels, size=SIZE):
    """The depth and label at these rows and columns, by Moller and Trumbore's test of every triangle."""
    across, down = np.meshgrid(*[((pixels + 0.5) / size - 0.5) * SIZE / FOCAL] * 2)
    turn = Rotation.from_quat(body["orientation"]) * Rotation.from_quat(port.orientation)
    rays = turn.apply(np.dstack([np.ones_like(down), -across, -down]).reshape(-1, 3))
    triangles, labels = [], []
    for model, other in zip(models, others, strict=True):
        for submesh in submeshes_of(model_look(model)):
            triangles.append(to_world(other, submesh.vertices)[submesh.faces])
            labels += [submesh.label] * len(submesh.faces)
    a, b, c = np.concatenate(triangles).transpose(1, 0, 2)
    first, second, back = b - a, c - a, to_world(body, np.array(port.position)) - a
    normal, for_u, for_v = np.cross(second, first), np.cross(second, back), np.cross(back, first)
    for_depth, found = (second * for_v).sum(axis=1), []
    for ray in rays:
        with np.errstate(all="ignore"):
            u, v, depth = np.array([for_u @ ray, for_v @ ray, for_depth]) / (normal @ ray)
            depth[~((u >= 0) & (v >= 0) & (u + v <= 1) & (depth > 0.04))] = np.inf
        found.append((depth.min(), labels[depth.argmin()]) if depth.min() < np.inf else (0, 0))
    return np.array(found).T.reshape(2, *down.shape)


@pytest.mark.parametrize(
    ("gap", "every"),
    [((0, 0.05, 0.03), 5), ((2, 0.7, -0.4), 5), ((14, -3, 2), 3), ((-15, 9, 3), 4), ((250, 2, 1), 1)],
    ids=["contact", "close", "whole station", "among its panels", "far"],
)
def test_depth_and_mask_are_what_rays_find(capsule, station, gap, every):
    port, models = port_of(capsule, "nose"), [station, capsule]
    bodies, others = approach(port, port_of(station, "forward"), [gap], 20), at_rest(1, 2)
    others["position"][0, 1], others["orientation"][0, 1] = (-12, -6, 5), (0.5, 0.1, 0.7, 0.5)
    # The same scene, far from the origin, turned, and with other centers of mass.
    turn, rng = Rotation.from_rotvec((0.4, -1.1, 2.0)), np.random.default_rng(0)
    for body in bodies[0], *others[0]:
        center = rng.normal(size=3)
        body["position"], body["center"] = turn.apply(to_world(body, center)) + 4e6, center
        body["orientation"] = (turn * Rotation.from_quat(body["orientation"])).as_quat()
    pictures = take(PortCamera(capsule, "nose", models, SIZE, KINDS), bodies, others)
    pixels = np.arange(0, SIZE, every) if every > 1 else np.arange(30, 54)
    depths, labels = cast_rays(bodies[0], port, models, others[0], pixels)
    assert np.count_nonzero(depths) > 30
    assert pictures["depth"][0][np.ix_(pixels, pixels)] == pytest.approx(depths, rel=1e-5)
    assert (pictures["mask"][0][np.ix_(pixels, pixels)] == labels).all()


@pytest.mark.parametrize("tilt_deg", [0, 60, 88])
def test_a_thin_panel_has_its_depth_from_any_angle(capsule, tilt_deg):
    panel, port = sim3d.ShipBuilder().box((0.001, 6, 6), mass=1).build(), port_of(capsule, "nose")
    bodies, others = at_rest(1), at_rest(1, 1)
    others["position"], others["orientation"] = (
        (8, 0.1, 0),
        Rotation.from_euler("z", tilt_deg, True).as_quat(),
    )
    (seen,) = take(PortCamera(capsule, "nose", [panel], SIZE, ["depth"]), bodies, others)["depth"]
    depths, _ = cast_rays(bodies[0], port, [panel], others[0], np.arange(SIZE))
    assert np.count_nonzero(depths) > 200 and seen == pytest.approx(depths, rel=1e-5)


def middle_of(pixels, channel):
    """Right and up from the picture's middle, of the pixels that have this pure color."""
    rows, columns = np.nonzero(
        pixels[..., channel] > 3 * np.delete(pixels, channel, -1).max(-1).astype(int) + 20
    )
    return np.array([columns.mean() + 0.5 - SIZE / 2, SIZE / 2 - 0.5 - rows.mean()])


@pytest.mark.parametrize(("own", "theirs"), PAIRS)
@pytest.mark.parametrize("roll_deg", [0, 15, 120, -170])
def test_the_target_shows_roll_from_15_m_to_contact_against_the_sun(capsule, station, own, theirs, roll_deg):
    target = port_of(station, theirs)
    bodies = approach(port_of(capsule, own), target, [(15, 0, 0), (5, 0, 0), (1, 0, 0), (0, 0, 0)], roll_deg)
    behind = Rotation.from_quat(target.orientation).apply((-1, 0, 0))
    pictures = take(PortCamera(capsule, own, [station], SIZE, KINDS), bodies, sun=behind)
    # The station's other ports are further off, and the picture's corners would favor the diagonals.
    is_near = pictures["depth"] < np.reshape([17, 7, 3, 2], (4, 1, 1))
    on_target = (pictures["mask"] == 3) & is_near & (np.hypot(*np.indices((SIZE, SIZE)) - 41.5) < 42)
    for pixels, slack in zip(pictures["pixels"] * on_target[..., None], (10, 4, 4, 4), strict=True):
        right, up = middle_of(pixels, 0)
        assert abs(math.remainder(math.degrees(math.atan2(up, right)) - 45 + roll_deg, 360)) < slack


def test_a_rings_cross_stands_off_its_plate_by_the_parallax_of_an_offset(capsule, station):
    port, target = port_of(capsule, "aft"), port_of(station, "ring")
    offsets = np.array([(0, 0), (0.1, 0), (0, -0.1), (-0.06, 0.06)])
    bodies = approach(port, target, np.insert(offsets, 0, 0, axis=1))
    pictures = take(PortCamera(capsule, "aft", [station], SIZE, KINDS), bodies)
    for offset, pixels, depth in zip(offsets, pictures["pixels"], pictures["depth"], strict=True):
        to_cross, to_plate = depth[depth < 0.9][pixels[depth < 0.9][:, 0] < 30].min(), np.median(depth)
        assert middle_of(pixels, 1) == pytest.approx(-offset * FOCAL / to_cross, abs=1)
        assert 0.1 * FOCAL * (1 / to_cross - 1 / to_plate) > 4


def test_a_drogues_paint_bends_with_an_offset_that_a_turn_cannot_hide(capsule, station):
    port = port_of(capsule, "nose")
    bodies = approach(port, port_of(station, "forward"), [(0, 0, 0), (0, 0.1, 0)])
    # Both cameras point at the floor of the socket.
    bodies["orientation"][1] = Rotation.from_euler("z", math.atan2(0.1, 0.68)).as_quat()
    straight, bent = take(PortCamera(capsule, "nose", [station], SIZE, ["mask"]), bodies)["mask"]
    edges = [[np.argmax(mask[row] == 3) for row in (2, 30)] for mask in (straight, bent)]
    assert edges[0] == [SIZE / 2] * 2 and abs(edges[1][0] - edges[1][1]) > 4


def test_a_users_ship_has_its_texture_and_a_target_that_is_not_stored(capsule, tmp_path):
    hull = trimesh.creation.box((2, 4, 4))
    hull.visual = trimesh.visual.TextureVisuals(np.full((8, 2), 0.5), image=Image.new("RGB", (4, 4), "blue"))
    model = sim3d.ShipBuilder().mesh(hull, mass=500).port("dock", (1, 0, 0), kind="drogue").build()
    bodies = approach(port_of(capsule, "nose"), model.ports[0], [(4, 0, 0)])
    pictures = take(PortCamera(capsule, "nose", [model], SIZE, KINDS), bodies)
    (pixels,), (mask,) = pictures["pixels"], pictures["mask"]
    assert np.unique(mask).tolist() == [0, 1, 2, 3]
    assert not pixels[mask == 1][:, :2].any() and pixels[mask == 1][:, 2].min() > 100
    with sim3d.World() as world:
        world.add(model)
        with sim3d.Recorder(world, tmp_path):
            world.step()
    look = sim3d.Recording(tmp_path)[0].figures[0].look
    assert len(look.meshes) == 2 and [submesh.label for submesh in submeshes_of(look)] == [1, 2, 3]


@pytest.mark.parametrize(("across", "has_cross"), [(0.45, True), (0.1, False)])
def test_a_mechanism_of_the_users_own_pieces_gets_a_cross_if_its_middle_is_open(capsule, across, has_cross):
    block = trimesh.creation.box((0.4, 0.2, 0.2)).vertices
    pieces = [ConvexPiece(block + np.array([0.2, side * across, 0])) for side in (-1, 1)]
    model = (
        sim3d.ShipBuilder().box((2, 2, 2), mass=9).port("own", (1, 0, 0), kind="ring", pieces=pieces).build()
    )
    bodies = approach(port_of(capsule, "aft"), model.ports[0], [(0.5, 0, 0)])
    pictures = take(PortCamera(capsule, "aft", [model], SIZE, KINDS), bodies)
    red, green, _ = pictures["pixels"][(pictures["mask"] == 3) & (pictures["depth"] < 1.3)].mean(axis=0)
    assert (green > red) == has_cross


def test_the_sun_lights_the_side_that_faces_it_and_an_eclipse_none(capsule):
    ball, others = sim3d.ShipBuilder().sphere(2, mass=1).build(), at_rest(1, 1)
    others["position"], others["orientation"] = (10, 0, 0), (0.5, 0.5, 0.5, 0.5)
    camera = PortCamera(capsule, "nose", [ball], SIZE, ["rgb"])
    dark, lit = (
        take(camera, at_rest(1), others, sun)["pixels"][0, 42, :, 0] for sun in ((0, 0, 0), (0, 1, 0))
    )
    assert lit[22] > 1.5 * dark[22] > 50 and lit[61] == dark[61]


def test_it_is_the_view_of_a_single_pictures_port_camera(capsule, station):
    bodies, others = (
        approach(port_of(capsule, "aft"), port_of(station, "ring"), [(3, 0.5, 0.2)], 30),
        at_rest(1, 1),
    )
    batched = take(PortCamera(capsule, "aft", [station], SIZE, KINDS), bodies)
    snapshot = Snapshot((figure_of(capsule, bodies[0]), figure_of(station, others[0, 0])))
    single = Renderer(SIZE, SIZE).draw(snapshot, port_camera(snapshot.figures[0], "aft"))
    on_target = (batched["mask"][0] == 3)[..., None]
    assert middle_of(single * on_target, 0) == pytest.approx(middle_of(batched["pixels"][0] * on_target, 0))


def test_threads_draw_the_same_pictures_and_leave_the_rest_alone(capsule, station):
    gaps = np.random.default_rng(1).uniform((0, -3, -3), (20, 3, 3), (40, 3))
    bodies = approach(port_of(capsule, "nose"), port_of(station, "forward"), gaps)
    camera = PortCamera(capsule, "nose", [station], SIZE, KINDS)
    whole, parts = take(camera, bodies), {key: each + 7 for key, each in camera.new_pictures(40).items()}
    with ThreadPoolExecutor(3) as pool:
        scene = bodies, at_rest(40, 1), np.zeros((40, 3)), parts
        list(pool.map(lambda span: camera.draw(*scene, *span), [(1, 9), (9, 9), (9, 30), (30, 40)]))
    for key in whole:
        assert (parts[key][1:] == whole[key][1:]).all() and (parts[key][0] == 7).all()


def test_a_copy_of_a_camera_draws_the_same(capsule, station):
    bodies = approach(port_of(capsule, "nose"), port_of(station, "forward"), [(5, 1, 0)])
    camera = PortCamera(capsule, "nose", [station], 9, KINDS)
    np.testing.assert_equal(take(pickle.loads(pickle.dumps(camera)), bodies), take(camera, bodies))


@pytest.mark.parametrize("size", [8, 13, 131])
@given(st.integers(0, 10**6))
def test_a_heap_of_triangles_hides_nothing_that_rays_find(capsule, size, seed):
    rng, port = np.random.default_rng(seed), port_of(capsule, "nose")
    corners = rng.normal((8, 0, 0), 3, (150, 1, 3)) + rng.normal(size=(150, 3, 3)) * rng.lognormal(
        size=(150, 1, 1)
    )
    mesh = trimesh.Trimesh(corners.reshape(-1, 3), np.arange(450).reshape(-1, 3), process=False)
    part = Part("heap", None, capsule.mass_properties, (), (Visual(lambda: [mesh]),))
    heap, bodies, others = ShipModel("heap", (part,)), at_rest(1), at_rest(1, 1)
    (seen,) = take(PortCamera(capsule, "nose", [heap], size, ["depth"]), bodies, others)["depth"]
    pixels = np.linspace(0, size - 1, 8).astype(int)
    depths, _ = cast_rays(bodies[0], port, [heap], others[0], pixels, size)
    assert seen[np.ix_(pixels, pixels)] == pytest.approx(depths, rel=1e-5)


def test_a_ship_with_no_port_looks_from_its_front_and_alone_sees_only_stars():
    cube = sim3d.ShipBuilder().box((2, 2, 2), mass=1).build()
    others = at_rest(1, 1)
    others["position"] = 9, 0, 0
    (depth,) = take(PortCamera(cube, None, [cube], SIZE, ["depth"]), at_rest(1), others)["depth"]
    assert depth[42, 42] == pytest.approx(7)
    alone = take(PortCamera(cube, None, [], SIZE, KINDS), at_rest(1), at_rest(1, 0))
    assert (
        10 < alone["pixels"].any(axis=3).sum() < 300 and not alone["depth"].any() and not alone["mask"].any()
    )


@pytest.mark.parametrize("value", [math.nan, math.inf, 1e300])
@pytest.mark.parametrize("field", ["position", "orientation"])
def test_a_body_that_has_blown_up_leaves_sound_pictures(capsule, station, field, value):
    bodies = at_rest(1)
    bodies[field][0, 0] = value
    assert np.isfinite(take(PortCamera(capsule, "nose", [station], SIZE, KINDS), bodies)["depth"]).all()


def test_wrong_names_and_shapes_are_refused(capsule):
    for port, size, kind, cause in (
        ("tail", 8, "rgb", "tail"),
        ("nose", 2, "rgb", "8 to"),
        ("nose", 8, "ir", "ir"),
    ):
        with pytest.raises(InputError, match=cause):
            PortCamera(capsule, port, [], size, [kind])
    camera = PortCamera(capsule, "nose", [], 8, ["mask"])
    with pytest.raises(InputError, match=r"mask.*new_pictures\(2\)"):
        camera.draw(at_rest(2), at_rest(2, 0), np.zeros((2, 3)), camera.new_pictures(1), 0, 2)
