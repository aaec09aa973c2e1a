import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation

import sim3d
from benchmarks.capture_envelope import corner_arrivals, fly, random_arrivals
from sim3d.collision.gap import gap_between
from sim3d.controllers.pilots.push import Push
from sim3d.docking.arrival import Arrival
from sim3d.docking.loads import MAX_SAMPLES, Loads
from sim3d.model.spec import ConvexPiece
from sim3d.world import CONTACT_STEP

ASKEW = {"lateral_offset": 0.08, "lateral_speed": 0.03, "lateral_speed_direction_deg": 70, "pitch_yaw_deg": 3}


def kinds(world):
    return [event.kind for event in world.events]


def test_arrivals_at_the_corners_of_the_limits_latch(kind):
    assert all(fly(kind, arrival).latched for arrival in list(corner_arrivals())[::53])


def test_halving_the_contact_step_keeps_the_peak_load(kind):
    for arrival in random_arrivals(3, seed=1):
        usual, finer = fly(kind, arrival), fly(kind, arrival, step=CONTACT_STEP / 2)
        assert usual.latched
        assert usual.peak_force == pytest.approx(finer.peak_force, rel=0.05)


@pytest.mark.parametrize(
    "conditions",
    [{"lateral_offset": 0.7}, {"pitch_yaw_deg": 30}, {"closing_speed": 3}, {"lateral_speed": 0.8}],
)
def test_arrivals_well_outside_the_limits_fail(kind, conditions):
    assert not fly(kind, Arrival(**{"lateral_offset": 0.1} | conditions)).latched


@settings(max_examples=10)
@given(seed=st.integers(0, 1000), kind=st.sampled_from(["probe", "ring"]))
def test_a_ship_is_placed_touching_with_the_conditions_asked_for(meet, seed, kind):
    (arrival,) = random_arrivals(1, seed)
    with sim3d.World() as world:
        port, target = meet(world, kind, **dict(arrival))
        assert 0 <= gap_between(port.ship.body, port.ship.shape, target.ship.body, target.ship.shape) < 1e-4
        placed = port.conditions(target)
    assert placed[1:] == pytest.approx([getattr(arrival, name) for name in placed._fields[1:]], abs=1e-9)


def test_an_arrival_that_drifts_clear_touches_farther_in():
    inward = Arrival(
        closing_speed=0.05, lateral_offset=0.1, lateral_speed=0.02, lateral_speed_direction_deg=180
    )
    assert fly("ring", inward).latched


def test_conditions_agree_with_the_ports_own_geometry(world, meet):
    port, target = meet(world, "probe", lateral_offset=0.12, pitch_yaw_deg=3, closing_speed=0.04)
    apart = port.position - target.position
    assert np.linalg.norm(np.cross(apart, target.axis)) == pytest.approx(0.12)
    assert np.degrees(np.arccos(-port.axis @ target.axis)) == pytest.approx(3)
    assert_allclose(port.ship.velocity, -0.04 * target.axis, atol=1e-12)
    world.step()
    assert world.events[0].exceeded == ["closing_speed", "lateral_offset"]


@pytest.mark.parametrize(("stiffness", "damping"), [(1e5, 2e4), (2e5, 0.0), (3e6, 5e4)])
def test_a_head_on_contact_peaks_as_a_spring_and_damper_do(world, meet, kind, stiffness, damping):
    port, target = meet(world, kind, {"stiffness": stiffness, "damping": damping}, closing_speed=0.08)
    mass = 1 / (1 / port.ship.mass + 1 / target.ship.mass)
    if kind == "ring":  # The station's ring is not in line with its center of mass.
        lever = np.cross(target.position - target.ship.position, target.axis)
        mass = 1 / (1 / mass + lever @ np.linalg.solve(target.ship.inertia, lever))
    swing = solve_ivp(
        lambda _, x: (x[1], -(stiffness * x[0] + damping * x[1]) / mass), (0, 1), (0, 0.08), max_step=1e-3
    )
    world.run(2)
    assert port.loads.peak_force == pytest.approx(
        (stiffness * swing.y[0] + damping * swing.y[1]).max(), rel=0.02
    )
    assert port.loads.peak_penetration == pytest.approx(swing.y[0].max(), rel=0.03)


def test_docking_keeps_momentum_loses_energy_and_never_jumps(world, meet, totals, kind):
    port, target = meet(world, kind, **ASKEW)
    before, momentum = totals(world), target.ship.mass * target.ship.velocity
    while not port.docked_to and world.time < 60:
        position = port.position
        world.step()
        assert np.linalg.norm(port.position - position) < 0.012
        assert totals(world)[2] <= before[2] * (1 + 1e-9)
    assert kinds(world) == ["contact", "capture", "docked"]
    after = totals(world)
    assert np.linalg.norm(after[0] - before[0]) < 1e-9 * np.linalg.norm(before[0])
    assert np.linalg.norm(after[1] - before[1]) < 1e-4 * np.linalg.norm(before[1])
    assert (port.docked_to, target.docked_to) == (target, port)
    assert_allclose(port.position, target.position, atol=1e-3)
    assert_allclose(port.axis, -target.axis, atol=1e-3)
    gained = target.ship.mass * target.ship.velocity - momentum
    reported = Rotation.from_quat(target.orientation).apply(port.loads.impulse)
    assert np.linalg.norm(reported - gained) < 0.01 * np.linalg.norm(gained)
    assert 0 < port.loads.time_to_capture < port.loads.time_to_latch


def test_the_latch_draws_in_against_steady_thrust_and_a_turning_target(world, meet):
    port, target = meet(world, "probe")
    target.ship.angular_velocity = (0.005, 0, 0.008)
    port.arrive(target, roll_deg=40)
    assert world.run(10, until=lambda: port.stage == "captured")
    next(iter(port.ship.thrusters)).fire(100)
    assert world.run(60, until=lambda: port.docked_to)
    assert abs(port.conditions(target).roll_deg) < 0.05


@pytest.mark.parametrize(("closing_speed", "hard"), [(0.1, False), (0.6, True)])
def test_loads_say_when_the_mechanism_ran_out_of_travel(world, meet, kind, closing_speed, hard):
    port, _ = meet(world, kind, closing_speed=closing_speed)
    world.run(1)
    assert (port.loads.hit_stop, port.loads.peak_force > 1e5) == (hard, hard)


def test_a_ports_own_pieces_replace_the_built_ones(world, meet):
    small_ball = ConvexPiece(np.array([[0.76, 0.0, 0.0]]), 0.02)
    port, _ = meet(world, "probe", {"pieces": (small_ball,)})
    world.step()
    # The built tip, at 0.68 m, touches with the mating points 41 mm apart. This one is 0.1 m longer.
    assert port.loads.conditions.distance == pytest.approx(0.041 + 0.1, abs=0.002)


def test_a_long_load_history_keeps_its_peak_and_impulse():
    loads = Loads(None, 0.0)
    for sample in range(MAX_SAMPLES + 10):
        row = loads.begin_sample(sample, 1.0)
        loads.rows["force"][row] = (5.0 if sample == 3 else 1.0), 0, 0
    assert (loads.peak_force, loads.impulse[0]) == (5, MAX_SAMPLES + 14)
    assert (len(loads.time), loads.time[-1]) == (MAX_SAMPLES // 2 + 10, MAX_SAMPLES + 9)


def test_a_ring_mates_at_each_third_of_a_turn(world, meet):
    port, target = meet(world, "ring", roll_deg=122)
    assert world.run(60, until=lambda: port.docked_to)
    assert port.conditions(target).roll_deg == pytest.approx(120, abs=0.05)


def test_a_ring_that_meets_petal_on_petal_is_not_captured():
    assert not fly("ring", Arrival(roll_deg=60), force=0.0).latched


@pytest.mark.parametrize(("mass", "diameter"), [(4, 0.1), (4, 0.8), (0.002, 0.8), (1e9, 0.8), (1e9, 12)])
@pytest.mark.parametrize("kinds", [("probe", "drogue"), ("ring", "ring")])
def test_the_defaults_suit_any_size_of_ship(world, mass, diameter, kinds):
    side = (mass / 200) ** (1 / 3)
    ports = []
    for number, kind in enumerate(kinds):
        builder = sim3d.ShipBuilder().box((side,) * 3, mass=mass * (1 + 3 * number))
        builder.port("port", (side / 2, 0, 0), kind=kind, diameter=diameter)
        builder.thruster("aft", (-side / 2, 0, 0), (1, 0, 0), mass / 10)
        ports.append(
            world.add(builder.build(), position=(5 * (side + diameter) * number, 0, 0)).ports["port"]
        )
    ports[0].arrive(ports[1], lateral_offset=min(side, diameter) / 20, pitch_yaw_deg=min(1, diameter / side))
    pilot = ports[0].ship.pilot = Push(*ports)
    assert world.run(200, until=lambda: pilot.done)
    assert pilot.failure is None


@pytest.mark.parametrize(
    ("own", "other", "reason"),
    [
        ("nose", "ring", "a probe docks with a drogue, not with a ring"),
        ("nose", "small", "the probe is too big"),
    ],
)
def test_ports_that_do_not_match_are_refused_with_the_reason(world, own, other, reason):
    station, capsule = world.add("station"), world.add("capsule", position=(-80, 0, 0))
    with pytest.raises(sim3d.Sim3dError, match=reason):
        capsule.ports[own].arrive(station.ports[other])


@pytest.mark.parametrize("speed", [0.05, 0.1])
def test_an_arrival_just_on_a_limit_is_within_it(world, meet, kind, speed):
    meet(world, kind, closing_speed=speed, pitch_yaw_deg=4)
    world.run(0.2)
    assert world.events[0].exceeded == []
