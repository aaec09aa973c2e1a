import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import sim3d
from sim3d.collision.gap import gap_between
from sim3d.controllers import Push
from sim3d.model.spec import ConvexPiece

ASKEW = {"lateral_offset": 0.08, "lateral_speed": 0.03, "lateral_speed_direction_deg": 70, "pitch_yaw_deg": 3}


def kinds(world):
    return [event.kind for event in world.events]


def arrivals():
    """Anywhere inside the contact limits. Hypothesis favors their ends."""
    sizes = {"lateral_offset": 0.1, "lateral_speed": 0.04, "pitch_yaw_deg": 4, "pitch_yaw_rate_deg": 0.2}
    fields = {name: st.floats(0, size) for name, size in sizes.items()}
    fields |= {name.removesuffix("_deg") + "_direction_deg": st.integers(0, 359) for name in sizes}
    fields |= {"roll_deg": st.floats(-4, 4), "roll_rate_deg": st.floats(-0.2, 0.2)}
    return st.fixed_dictionaries(fields | {"closing_speed": st.floats(0.05, 0.1)})


def latches(port, target, force=None):
    """Whether a contact test latches, with no touch outside the ports."""
    world = port.ship.world
    pilot = port.ship.pilot = Push(port, target, force)
    world.run(400, until=lambda: pilot.done)
    return pilot.failure is None and "collision" not in kinds(world)


@settings(max_examples=20)
@given(arrival=arrivals(), kind=st.sampled_from(["probe", "ring"]), force=st.sampled_from([None, 0]))
def test_arrivals_inside_the_limits_latch_inside_the_standards_loads(meet, arrival, kind, force):
    with sim3d.World() as world:
        port, target = meet(world, kind, **arrival)
        assert latches(port, target, force)
    assert port.loads.limits == sim3d.LoadLimits()
    assert (port.loads.exceeded, port.loads.hit_stop) == ([], False)


@pytest.mark.parametrize(
    "conditions",
    [{"lateral_offset": 0.7}, {"pitch_yaw_deg": 30}, {"closing_speed": 3}, {"lateral_speed": 0.8}],
)
def test_arrivals_well_outside_the_limits_fail(world, meet, kind, conditions):
    port, target = meet(world, kind, **{"lateral_offset": 0.1} | conditions)
    assert not latches(port, target) or port.loads.exceeded


@settings(max_examples=10)
@given(arrival=arrivals(), kind=st.sampled_from(["probe", "ring"]))
def test_a_ship_is_placed_touching_with_the_conditions_asked_for(meet, arrival, kind):
    with sim3d.World() as world:
        port, target = meet(world, kind, **arrival)
        assert 0 <= gap_between(port.ship.body, port.ship.shape, target.ship.body, target.ship.shape) < 1e-4
        placed = port.conditions(target)
    assert placed[1:] == pytest.approx([arrival[name] for name in placed._fields[1:]], abs=1e-9)


def test_an_arrival_that_drifts_clear_touches_farther_in(world, meet):
    inward = {"lateral_offset": 0.1, "lateral_speed": 0.02, "lateral_speed_direction_deg": 180}
    assert latches(*meet(world, "ring", closing_speed=0.05, **inward))


def test_conditions_agree_with_the_ports_own_geometry(world, meet):
    port, target = meet(world, "probe", lateral_offset=0.12, pitch_yaw_deg=3, closing_speed=0.04)
    apart = port.position - target.position
    assert np.linalg.norm(np.cross(apart, target.axis)) == pytest.approx(0.12)
    assert np.degrees(np.arccos(-port.axis @ target.axis)) == pytest.approx(3)
    assert_allclose(port.ship.velocity, -0.04 * target.axis, atol=1e-12)
    world.step()
    assert world.events[0].exceeded == ["closing_speed", "lateral_offset"]


def test_docking_keeps_momentum_gains_only_the_lunges_work_and_never_jumps(world, meet, totals, kind):
    port, target = meet(world, kind, **ASKEW)
    before, momentum = totals(world), target.ship.mass * target.ship.velocity
    while not port.docked_to and world.time < 60:
        position = port.position
        world.step()
        assert np.linalg.norm(port.position - position) < 0.012
        table = port.loads.table
        lunge = np.diff(table["extension"], prepend=0) * table["compression"] * (table["phase"] == "contact")
        assert totals(world)[2] <= before[2] + lunge.sum()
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


def test_a_ports_own_pieces_replace_the_built_ones(world, meet):
    small_ball = ConvexPiece(np.array([[0.76, 0.0, 0.0]]), 0.02)
    port, _ = meet(world, "probe", {"pieces": (small_ball,)})
    world.step()
    # The built tip, at 0.68 m, touches with the mating points 41 mm apart. This one is 0.1 m longer.
    assert port.loads.conditions.distance == pytest.approx(0.041 + 0.1, abs=0.002)


def test_a_ring_mates_at_each_third_of_a_turn(world, meet):
    port, target = meet(world, "ring", roll_deg=122)
    assert world.run(60, until=lambda: port.docked_to)
    assert port.conditions(target).roll_deg == pytest.approx(120, abs=0.05)


def test_a_ring_that_meets_petal_on_petal_is_not_captured(world, meet):
    assert not latches(*meet(world, "ring", roll_deg=60), force=0)
    assert kinds(world)[:2] == ["contact", "bounce"]


def test_the_head_moves_to_the_target_and_goes_back_to_rest(world, meet, kind):
    port, target = meet(world, kind, **ASKEW)
    assert port.mechanism_pose is None
    assert world.run(5, until=lambda: port.stage == "captured")
    ship, (offset, turn) = port.ship, port.mechanism_pose
    moved = Rotation.from_quat(turn).apply(port.frame["point"][0]) + offset
    head = ship.position + Rotation.from_quat(ship.orientation).apply(moved - ship.center_of_mass)
    assert_allclose(head, target.position + target.mechanism.stroke * target.axis, atol=0.001)
    assert np.linalg.norm(head - port.position) > 0.05 and target.mechanism_pose is None
    port.undock()
    assert world.run(60, until=lambda: port.mechanism_pose is None)


def test_the_stock_ring_has_the_standards_dimensions(world):
    mechanism = world.add("capsule").ports["aft"].mechanism
    bar = mechanism.head[0]
    middle = np.hypot(*bar.vertices[0, 1:])
    assert (2 * (middle + bar.radius), 2 * (middle - bar.radius)) == pytest.approx((1.25, 1.16))
    assert np.ptp([piece.vertices[:, 0].max() for piece in mechanism.head]) == pytest.approx(0.2)


def test_a_head_that_strikes_the_hull_beside_its_port_collides(world):
    def plate(kind, mass):
        builder = sim3d.ShipBuilder().box((1, 4, 4), mass=mass)
        return builder.port("port", (0.5, 0, 0), kind=kind).build()

    post = ConvexPiece(np.array([[0.3, 0.1, 0.0]]), 0.05)
    probe = sim3d.vary(
        plate("probe", 1000), ports={"port": {"pieces": (ConvexPiece(np.array([[1.0, 0, 0]]), 0.05),)}}
    )
    target = world.add(sim3d.vary(plate("drogue", 1e4), ports={"port": {"pieces": (post,)}})).ports["port"]
    port = world.add(probe, position=(20, 0, 0)).ports["port"]
    port.arrive(target, lateral_offset=0.19)
    world.run(5)
    assert kinds(world)[:2] == ["contact", "collision"] and world.events[1].parts == ("port", "hull")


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
    assert (ports[0].docked_to, pilot.failure, ports[0].loads.hit_stop) == (ports[1], None, False)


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
