import math

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from PIL import Image
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

import sim3d
from sim3d.docking.port import mechanism_surface
from sim3d.recording import Recorder, Recording
from sim3d.render import Camera, Renderer, Snapshot, figure_of, free_camera, port_camera, sky, snapshot_of
from sim3d.render.cameras import VIEWS, camera_for
from sim3d.render.canvas import Canvas
from sim3d.render.look import Look, Outline
from sim3d.render.marks import DEAD
from sim3d.render.paint import paints_of
from sim3d.render.snapshot import Figure
from sim3d.spatial import ZERO
from sim3d.units import quantity
from sim3d.view import assets

FROM_BEHIND = Camera(np.zeros(3), np.eye(3), (-10, 0, 0), (0, 0, 0), 0.1)


@pytest.fixture(scope="module")
def renderer():
    with Renderer(160, 120) as made:
        yield made


def still(mesh, position=(0, 0, 0)):
    look = Look(Outline(2.0, (), ()), lambda: [mesh])
    return Figure("it", look, position, (0, 0, 0), (0, 0, 0, 1), (0, 0, 0), (0, 0, 0), 1.0, {})


def picture(renderer, world, view="free"):
    snapshot = snapshot_of(world)
    return renderer.draw(snapshot, camera_for(view, snapshot.figures[0], snapshot)).astype(int)


def test_a_hull_is_where_a_pinhole_camera_puts_it_even_inside_out():
    box = trimesh.creation.box((2, 2, 2))
    box.invert()
    canvas = Canvas(FROM_BEHIND, 160, 120)
    canvas.hull(still(box, (0, 2, 1)))
    rows, columns = np.nonzero(np.isclose(canvas.nearness, 1 / 9))
    focal = 60 / math.tan(FROM_BEHIND.fov / 2)
    edges = columns.min(), columns.max(), rows.min(), rows.max()
    assert edges == pytest.approx((80 - focal * 3 / 9, 80 - focal / 9, 60 - focal * 2 / 9, 60), abs=1.5)


@given(st.tuples(*[st.floats(-1, 1)] * 3), st.tuples(*[st.floats(-3, 3)] * 3))
def test_a_room_seen_from_inside_has_no_cracks_and_the_depths_that_rays_find(eye, angles):
    axes = Rotation.from_euler("xyz", angles).as_matrix()
    canvas = Canvas(camera := Camera(np.array(eye), axes, (0, 0, 0), (1, 0, 0), 0.1), 40, 30)
    canvas.hull(still(trimesh.creation.box((4, 4, 4)).subdivide()))
    x, y = np.meshgrid(np.arange(40) - 19.5, np.arange(30) - 14.5)
    rays = np.dstack([x / canvas.focal, y / canvas.focal, np.ones_like(x)]) @ camera.view
    assert canvas.nearness == pytest.approx((np.abs(rays) / (2 - np.sign(rays) * eye)).max(axis=2))


@given(st.lists(st.floats(), min_size=15, max_size=15))
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_triangle_of_any_numbers_leaves_sound_depths(numbers):
    corners, uvs = np.hsplit(np.reshape(numbers, (3, 5)), [3])
    shard = trimesh.Trimesh(corners, [(0, 1, 2)], vertex_normals=np.eye(3), process=False)
    shard.visual = trimesh.visual.TextureVisuals(uvs, image=Image.new("RGB", (2, 2)))
    canvas = Canvas(FROM_BEHIND, 16, 16)
    canvas.hull(still(shard))
    assert (canvas.nearness >= 0).all() and (canvas.nearness <= 1 / FROM_BEHIND.near).all()


def test_a_texture_is_the_right_way_up_and_round(renderer):
    corners = np.array([(0, 2, -2), (0, -2, -2), (0, -2, 2), (0, 2, 2)])
    sign = trimesh.Trimesh(corners, [(0, 1, 2), (0, 2, 3)], process=False)
    image = Image.new("RGB", (8, 8))
    image.paste("red", (0, 0, 4, 4))
    sign.visual = trimesh.visual.TextureVisuals([(0, 0), (1, 0), (1, 1), (0, 1)], image=image)
    reds = renderer.draw(Snapshot((still(sign),)), FROM_BEHIND)[45:76:30, 65:96:30, 0]
    assert (reds > 100).tolist() == [[True, False], [False, False]]


def test_colors_and_textures_are_drawn(renderer):
    painted, textured = trimesh.creation.box((2, 2, 2)), trimesh.creation.box((2, 2, 2))
    painted.visual.vertex_colors = (255, 0, 0, 255)
    green = Image.new("RGB", (4, 4), (0, 255, 0))
    textured.visual = trimesh.visual.TextureVisuals(np.full((8, 2), 0.5), image=green)
    for mesh, channel in ((painted, 0), (textured, 1)):
        figure = still(mesh)
        center = renderer.draw(Snapshot((figure,)), FROM_BEHIND)[60, 80].astype(int)
        assert center[channel] == center.sum() > 60
        assert (b"image/jpeg" in bytes(assets.look_data(figure.look))) == (mesh is textured)


@pytest.mark.parametrize("model", ["freeflyer", "dreadnought"])
def test_a_ship_of_any_size_looks_the_same_anywhere(renderer, model):
    with sim3d.World() as world:
        ship = world.add(model)
        near = picture(renderer, world)
        empty = renderer.draw(Snapshot(()), free_camera(snapshot_of(world).figures[0]))
        assert 0.02 < (near != empty).any(axis=2).mean() < 0.5
        ship.position = (4.2e7, 0, 0)
        assert (np.abs(picture(renderer, world) - near) > 8).mean() < 0.002


def test_a_plume_follows_thrust_and_damage_is_marked(renderer):
    with sim3d.World(dt=1e-4) as world:
        main = world.add("courier").thrusters["main"]
        dark, glows = picture(renderer, world), []
        for throttle in (0.1, 1.0):
            main.fire(world.dt, throttle)
            world.step()
            glow = (picture(renderer, world) - dark)[..., 0].clip(0)
            assert glow[:, :80].sum() > 10 * glow[:, 80:].sum()
            glows.append(glow.sum())
        assert glows[1] > 3 * glows[0] > 0
        world.step()
        main.health = 0
        marked = picture(renderer, world)
        assert (marked[(marked != dark).any(axis=2)] == DEAD).all(axis=1).any()


def test_a_shadow_falls_where_the_sun_puts_it():
    floor, ball = trimesh.creation.box((3.0, 2.5, 0.01)), trimesh.creation.icosphere(2, 0.3)
    floor.unmerge_vertices()
    spot = np.array([0.4, 0.3, 0.0])
    snapshot = Snapshot((still(floor), still(ball, tuple(spot + 30 * sky.SUN))))
    camera = Camera(np.zeros(3), np.eye(3), (-0.01, 0, 4), (0, 0, 0), 0.1)
    pixels = Renderer(120, 120, shadows=True).draw(snapshot, camera)[30:90, 30:90, 0]
    rows, columns = np.nonzero(pixels < 0.8 * np.median(pixels))
    canvas = Canvas(camera, 120, 120)
    assert (columns.mean() + 30.5, rows.mean() + 30.5) == pytest.approx(canvas.project(spot)[:2], abs=1)
    assert len(rows) == pytest.approx(math.pi * (0.3 * canvas.focal / 4) ** 2 / sky.SUN[2], rel=0.1)


def test_a_recorded_ring_is_drawn_where_it_has_moved_on_struts_that_stay_bolted_on(tmp_path):
    with sim3d.World() as world:
        station, capsule = world.add("station"), world.add("capsule", position=(-99, 0, 0))
        port = capsule.ports["aft"]
        port.arrive(station.ports["ring"], lateral_offset=0.08, pitch_yaw_deg=3)
        with Recorder(world, tmp_path):
            world.run(3)
        offset, turn = port.mechanism_pose
    figure = Recording(tmp_path)[-1].find("capsule")
    paint, _ = [paint for paint in paints_of(figure.look) if paint.port == "aft"]
    drawn, pieces = KDTree(paint.posed(figure).vertices), mechanism_surface(port.spec).pieces
    feet, tops = np.array([strut.vertices for strut in pieces[-6:]]).transpose(1, 0, 2)
    moved = Rotation.from_quat(turn).apply(np.vstack([tops, pieces[0].vertices])) + offset
    assert np.abs(moved[:6] - tops).max() > 0.05
    assert drawn.query(np.vstack([feet, moved]))[0].max() < 1.01 * pieces[0].radius


def test_in_orbit_the_planet_is_below_and_its_shadow_is_dark():
    orbit, camera = sim3d.Orbit(altitude=400e3), Camera(np.zeros(3), np.eye(3), (-8, 0, 0), ZERO, 0.1, 1.5)
    with sim3d.World(orbit=orbit) as world:
        lit = snapshot_of(world).sky
    skies = [replace(lit, sun=(0, 0, up), eclipse=up < 0) for up in (1, -1)]
    ball = still(trimesh.creation.icosphere(2), (0, 0, 2))
    day, night = (Renderer(200, 200, shadows=True).draw(Snapshot((ball,), sky=sky), camera) for sky in skies)
    dip = math.acos(6378137 / (6378137 + 400e3))
    horizon = 100 + 100 * math.tan(dip) / math.tan(0.75)
    first_bright_row = 101 + np.flatnonzero(day[100:, 100, 2] < 60).max()
    assert horizon - 4 < first_bright_row <= horizon, "the air glows a little above the ground"
    assert night[150:].max() < 20 and night[55:90, 85:115].mean() < 0.9 * day[55:90, 85:115].mean()


def test_a_snapshot_follows_a_restored_state():
    with sim3d.World() as world:
        ship = world.add("freeflyer", velocity=(1, 0, 0))
        start = world.save_state()
        for place in 3, 5:
            world.restore_state(start)
            ship.thrusters[place].health = 0.75
            (figure,) = snapshot_of(world).figures
            assert (figure.position, figure.damage) == ((0, 0, 0), {place: 0.5})
            world.step()


def test_a_ship_outside_any_world_is_drawn_the_same(renderer):
    with sim3d.World() as world:
        ships = world.add("capsule", position=(-40, 1, 0)), world.add("station")
        bare = Snapshot(tuple(figure_of(ship.model, ship.body[0]) for ship in ships))
        seen = renderer.draw(bare, port_camera(bare.figures[0], "nose"))
        assert (seen == picture(renderer, world, "port")).all() and seen[60, 88].min() > 30


@given(st.tuples(*[st.floats(-1e5, 1e5)] * 3), st.sampled_from(VIEWS))
def test_every_camera_is_a_rotation_that_faces_its_ship(where, view):
    snapshot = Snapshot((still(None), still(None, where)))
    camera = camera_for(view, snapshot.figures[0], snapshot)
    assert np.linalg.det(camera.view) == pytest.approx(1)
    _, down, forward = camera.view @ -camera.position
    assert abs(math.atan2(down, forward)) < camera.fov / 2


@pytest.mark.parametrize(
    ("value", "unit", "text"),
    [(0, "N", "0.00 N"), (999.7, "N", "1.00 kN"), (3.925e9, "W", "3.92 GW"), (4.2e7, "m", "42000 km")],
)
def test_quantities(value, unit, text):
    assert quantity(value, unit) == text
