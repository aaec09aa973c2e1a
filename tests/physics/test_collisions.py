import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import nnls
from scipy.spatial.transform import Rotation

import sim3d
from sim3d.collision.gap import gap_between
from sim3d.collision.shape import MARGIN, Shape, Surface
from sim3d.dynamics.body import new_body
from sim3d.model.spec import ConvexPiece


def cube(side=2.0, mass=1000.0, **settings):
    return sim3d.ShipBuilder("cube").box((side,) * 3, mass=mass).build(settings=settings)


def assert_momentum_kept(before, after):
    assert np.linalg.norm(after[0] - before[0]) <= 1e-9 * np.linalg.norm(before[0])
    assert np.linalg.norm(after[1] - before[1]) <= 1e-3 * np.linalg.norm(before[1])
    assert after[2] <= before[2]


@pytest.mark.parametrize("speed", [0.05, 1, 1.01, 20, 2900])
@pytest.mark.parametrize(("side", "mass"), [(0.3, 4.0), (4.0, 15e3), (600.0, 1e9)])
def test_a_square_hit_bounces_as_restitution_says_with_no_sinking_or_spin(world, speed, side, mass):
    model = cube(side, mass, restitution=0.5)
    still = world.add(model)
    moving = world.add(model, position=(-side - 0.237 * speed, 0, 0), velocity=(speed, 0, 0))
    for _ in range(15):
        world.step()
        assert still.position[0] - moving.position[0] > side - max(0.002, 1e-4 * side)
    assert_allclose([moving.velocity[0], still.velocity[0]], np.array([0.25, 0.75]) * speed, rtol=1e-3)
    assert np.linalg.norm(still.angular_velocity) * side < 1e-3 * speed
    (event,) = world.events
    assert (event.kind, set(event.ships)) == ("collision", {still.name, moving.name})
    assert event.speed == pytest.approx(speed, rel=1e-3)


@pytest.mark.parametrize("speed", [1, 20, 2900])
@pytest.mark.parametrize("aside", [0.0, 0.3, 1.5])
def test_a_capsule_never_passes_through_the_station(world, totals, speed, aside):
    station = world.add("station", position=(0, 40, 0))
    capsule = world.add("capsule", position=(-100, 0, 0))
    nose, port = capsule.ports["nose"], station.ports["forward"]
    start = port.position - nose.position + capsule.position + (-3 - 0.13 * speed, aside, 0)
    capsule.place(position=start, velocity=(speed, 0, 0))
    before, deepest = totals(world), 0.0
    for _ in range(round(10 + 50 / speed)):
        world.step()
        deepest = max([deepest, *(contact.depth for contact in world.contacts)])
    # At 1 m/s the mechanism gives, and its stop of 30 rad/s after it.
    assert 0 < deepest < (nose.coupling(port).spring.travel + 1 / 30 if speed == 1 else 0.045)
    assert station.velocity[0] * station.mass > 0.2 * speed * capsule.mass
    assert_momentum_kept(before, totals(world))


@given(seed=st.integers(0, 1000), speed=st.sampled_from([1, 20, 300]))
def test_any_collision_keeps_momentum_and_gains_no_energy(totals, seed, speed):
    rng = np.random.default_rng(seed)
    with sim3d.World() as world:
        for side, x in ((2, 0), (3, -5)):
            world.add(
                cube(side, rng.uniform(100, 5000)),
                position=np.array([x, 10, 0]) + rng.uniform(-0.3, 0.3, 3),
                orientation=Rotation.random(rng=rng).as_quat(),
                velocity=(speed if x else 0, 0, 0),
                angular_velocity=rng.normal(0, 0.2, 3),
            )
        before = totals(world)
        world.run(0.3 + 4 / speed)
        assert world.events
        assert_momentum_kept(before, totals(world))


def test_a_ship_that_is_knocked_on_hits_the_next_within_the_same_step(world):
    ball = sim3d.ShipBuilder().sphere(1, mass=10).build(settings={"restitution": 1})
    row = [world.add(ball, position=(5 * i, 0, 0)) for i in range(5)]
    row[0].velocity = (500, 0, 0)
    world.step()
    assert_allclose([ship.velocity[0] for ship in row], (0, 0, 0, 0, 500), atol=1e-6)


@pytest.mark.parametrize("speed", [30, 1200])
def test_a_knock_runs_down_a_long_row_in_the_time_that_its_gaps_take(world, speed):
    ball = sim3d.ShipBuilder().sphere(1, mass=10).build(settings={"restitution": 1})
    row = [world.add(ball, position=(2.5 * i, 0, 0), velocity=(0, 1, 0)) for i in range(24)]
    row[0].velocity = (speed, 1, 0)
    world.run(0.4)
    assert [event.time for event in world.events] == pytest.approx(0.5 * np.arange(1, 24) / speed, rel=0.01)
    assert_allclose([ship.velocity[0] for ship in row], [0] * 23 + [speed], atol=1e-6)
    assert_allclose([ship.position[1] for ship in row], 0.4, atol=1e-6)


def test_a_cloud_of_ships_keeps_its_momentum(world, totals):
    rng, model = np.random.default_rng(0), cube()
    for cell in itertools.product(range(5), range(5), range(4)):
        where = 4.0 * np.array(cell)
        velocity = (8 - where) / 4 + rng.normal(0, 0.3, 3) + (0, 1, 0)
        world.add(model, position=where, orientation=Rotation.random(rng=rng).as_quat(), velocity=velocity)
    before = totals(world)
    world.run(1.2)
    assert len(world.events) > 30
    assert_momentum_kept(before, totals(world))


def test_steady_thrust_against_a_hull_moves_both_and_sinks_nothing(world):
    tug = world.add(
        sim3d.ShipBuilder().box((2, 2, 2), mass=1000).thruster("aft", (-1, 0, 0), (1, 0, 0), 500).build()
    )
    barge = world.add(cube(4, 9000), position=(3.01, 0, 0))
    tug.thrusters["aft"].fire(10)
    world.run(10)
    assert barge.velocity[0] == pytest.approx(0.5, rel=0.01)
    assert barge.position[0] - tug.position[0] > 2.998


def test_near_misses_are_not_contacts(world):
    world.add(cube(600, 1e9))
    skiff = world.add(cube(), position=(-310, 301.02, 0), velocity=(100, 0, 0))
    world.run(7)
    assert not world.events
    assert_allclose(skiff.velocity, (100, 0, 0), atol=1e-9)


@given(seed=st.integers(0, 10_000), apart=st.floats(0, 4))
def test_the_gap_is_a_tight_lower_bound_on_the_true_distance(seed, apart):
    rng = np.random.default_rng(seed)
    clouds, bodies, shapes = [], [], []
    for x in (0, apart):
        points, turn = rng.uniform(-1, 1, (rng.integers(4, 30), 3)), Rotation.random(rng=rng)
        body = new_body(1.0, np.zeros(3), np.eye(3))
        body["position"], body["orientation"] = (x, 0, 0), turn.as_quat()
        clouds.append(turn.apply(points) + body["position"])
        bodies.append(body)
        shapes.append(Shape((Surface((ConvexPiece(points),), 0, 0),)))
    differences = (clouds[0][:, None] - clouds[1]).reshape(-1, 3).T
    weights, _ = nnls(np.vstack([differences, np.full(differences.shape[1], 1e4)]), (0, 0, 0, 1e4))
    distance = np.linalg.norm(differences @ weights)
    gap = gap_between(bodies[0], shapes[0], bodies[1], shapes[1]) + 2 * MARGIN
    assert gap <= distance + 1e-6
    assert gap < 0 if distance < 1e-9 else gap > (0.99 if distance < 0.5 else 0.3) * distance


@pytest.mark.parametrize("speed", [0.1, 5])
def test_a_light_ship_is_not_crushed_into_two_heavy_ones(world, speed):
    world.add(cube(2, 15e3))
    world.add(cube(0.3, 10), position=(1.16, 0, 0))
    world.add(cube(2, 15e3), position=(2.32, 0, 0), velocity=(-speed, 0, 0))
    depths = []
    for _ in range(10):
        world.step()
        depths += [contact.depth for contact in world.contacts]
    assert max(depths) < 0.0015


def test_the_events_of_one_step_are_in_order_of_time(world):
    for y, gap in ((0, 0.08), (50, 0.02)):
        world.add(cube(), position=(0, y, 0))
        world.add(cube(), position=(2 + gap, y, 0), velocity=(-1, 0, 0))
    world.step()
    assert [event.time for event in world.events] == pytest.approx([0.02, 0.08], abs=0.002)


@pytest.mark.parametrize(("heavy", "light"), [(1e3, 10), (3e6, 10), (1e9, 1)])
def test_a_light_body_between_heavy_ones_holds_them_apart_or_is_refused(world, heavy, light):
    def box(mass, side):
        return sim3d.ShipBuilder().box((side,) * 3, mass=mass).build()

    left = world.add(box(heavy, 4), "left", position=(-2.17, 0, 0), velocity=(0.1, 0, 0))
    right = world.add(box(heavy, 4), "right", position=(2.17, 0, 0), velocity=(-0.1, 0, 0))
    world.add(box(light, 0.3), "crate")
    if heavy > 5000 * light:
        with pytest.raises(sim3d.Sim3dError, match="crate is crushed between"):
            world.run(1)
    else:
        world.run(1)
        assert right.position[0] - left.position[0] > 4.3 and right.velocity[0] >= 0
