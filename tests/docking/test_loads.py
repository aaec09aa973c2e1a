import copy
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp

import sim3d
from sim3d.controllers import Push
from sim3d.docking import loads as loads_module
from sim3d.world import CONTACT_STEP

ASKEW = {
    "closing_speed": 0.1,
    "lateral_offset": 0.08,
    "lateral_offset_direction_deg": 15,
    "lateral_speed": 0.03,
    "lateral_speed_direction_deg": 70,
    "pitch_yaw_deg": 3,
    "roll_deg": 2,
}
LINEAR = {"stiffness": (1e5, 3e3, 3e3, 2e3, 5e3, 5e3), "damping": (2e4, 3e3, 3e3, 500, 2e3, 2e3)}


def axial_mass(port, target):
    """The reduced mass, with the station's turning where its port is not in line with its center of mass."""
    lever = np.cross(target.position - target.ship.position, target.axis)
    return 1 / (
        1 / port.ship.mass + 1 / target.ship.mass + lever @ np.linalg.solve(target.ship.inertia, lever)
    )


def dock(meet, kind, port_settings=None, law=None, world_settings=None, **conditions):
    with sim3d.World(**world_settings or {}) as world:
        port, _ = meet(world, kind, port_settings, **conditions)
        port.law = law
        assert world.run(300, until=lambda: port.docked_to)
        return port.loads


@pytest.mark.parametrize("stiffness", [5e4, 2e5, 3e6])
def test_an_undamped_spring_peaks_at_its_closed_form_and_still_draws_in(world, meet, kind, stiffness):
    port, target = meet(world, kind, {"stiffness": stiffness, "damping": 0}, closing_speed=0.1)
    peak = 0.1 * np.sqrt(stiffness * axial_mass(port, target))
    assert world.run(120, until=lambda: port.docked_to)
    assert port.loads.peaks["compression"] == pytest.approx(peak, rel=0.01)
    assert port.loads.peak_penetration == pytest.approx(peak / stiffness, rel=0.01)


@pytest.mark.parametrize(
    ("port_settings", "law"),
    [
        ({"stiffness": 0, "damping": 1e8, "force_limit": 2000}, None),
        ({"stiffness": 0, "rate_table": [(1e-5, 2000), (1, 2000)]}, None),
        ({}, lambda _, rate: -np.clip(1e8 * rate, -2000, 2000)),
    ],
)
def test_a_constant_force_damper_strokes_its_closed_form(world, meet, kind, port_settings, law):
    port, target = meet(world, kind, port_settings, closing_speed=0.1)
    port.law, mass = law, axial_mass(port, target)
    world.run(1)
    assert port.loads.peak_penetration == pytest.approx(mass * 0.1**2 / (2 * 2000), rel=0.01)
    assert port.loads.peaks["compression"] == pytest.approx(2000, rel=0.01)
    assert port.loads.durations["compression"] == pytest.approx(mass * 0.1 / 2000, rel=0.02)


@pytest.mark.parametrize(
    ("port_settings", "force"),
    [
        ({"stiffness": 1e5, "damping": 2e4}, lambda x, v: 1e5 * x + 2e4 * v),
        ({"damping": 3e4}, lambda x, v: 0.03 * 3e4 * x + 3e4 * v),
        ({"stiffness": 2e4, "damping": 2e5}, lambda x, v: 2e4 * x + 2e5 * v),
        (
            {
                "stroke_table": [(0.01, 300), (0.02, 2500), (0.08, 2600)],
                "rate_table": [(0.05, 100), (0.1, 900)],
            },
            lambda x, v: (
                np.interp(x, (0, 0.01, 0.02, 0.08), (0, 300, 2500, 2600))
                + np.interp(v, (-0.05, 0.05, 0.1), (-100, 100, 900))
            ),
        ),
        (
            {"stiffness": 1e4, "damping": 0, "travel": 0.02, "stop_stiffness": 4e6},
            lambda x, v: 1e4 * x + (x > 0.02) * max(0, 4e6 * (x - 0.02) + 0.32 * np.sqrt(4e6 * 14384) * v),
        ),
    ],
)
def test_a_head_on_arrival_follows_its_equation_of_motion(world, meet, port_settings, force):
    port, target = meet(world, "probe", port_settings, closing_speed=0.1)
    mass = axial_mass(port, target)
    swing = solve_ivp(lambda _, y: (y[1], -force(*y) / mass), (0, 1), (0, 0.1), max_step=1e-3).y
    world.run(1)
    assert port.loads.peaks["compression"] == pytest.approx(max(map(force, *swing)), rel=0.015)
    assert port.loads.peak_penetration == pytest.approx(swing[0].max(), rel=0.015)
    assert port.loads.hit_stop == ("travel" in port_settings)


@pytest.mark.parametrize("port_settings", [{}, LINEAR | {"lunge": 0}])
def test_an_off_center_arrival_agrees_with_mujoco(world, meet, kind, port_settings):
    pytest.importorskip("mujoco")
    from tests.docking import mujoco_model

    port, target = meet(world, kind, port_settings, **ASKEW)
    peaks, deflections = mujoco_model.arrive(port, target, 2.5)
    world.run(2.5)
    for name in ("compression", "shear", "bending"):
        assert port.loads.peaks[name] == pytest.approx(peaks[name], rel=0.1), name
    assert port.loads.peaks["torsion"] == pytest.approx(peaks["torsion"], rel=0.1, abs=2)
    assert port.loads.peak_penetration == pytest.approx(deflections[0], rel=0.1)
    assert np.abs(port.loads.table["deflection_y"]).max() == pytest.approx(deflections[1], rel=0.1)


@pytest.mark.parametrize("closing_speed", [0.1, 0.3])
def test_no_peak_depends_on_the_step(meet, kind, closing_speed):
    usual, finer = (
        dock(meet, kind, world_settings=steps, **ASKEW | {"closing_speed": closing_speed})
        for steps in ({}, {"contact_step": CONTACT_STEP / 2, "dt": 1})
    )
    assert usual.hit_stop == (closing_speed > 0.1)
    assert usual.peaks == pytest.approx(finer.peaks, rel=0.05)


def test_every_load_once_caught_is_the_users_law_to_the_end(meet, kind):
    limits = np.array([2000, 150, 150, 100, 300, 300])
    table = dock(meet, kind, LINEAR | {"force_limit": limits}, **ASKEW).table
    axes = ("x", "y", "z", "roll", "pitch", "yaw")
    deflection, rate, lock = (
        np.transpose([table[f"{name}_{axis}"] for axis in axes]) for name in ("deflection", "rate", "lock")
    )
    resistance = LINEAR["stiffness"] * deflection + LINEAR["damping"] * rate - lock
    force = np.clip(resistance, -limits, limits)[:, :3]
    assert not lock[~np.isin(table["phase"], ("drawing", "seated"))].any()
    caught = table["phase"] != "contact"
    reported = np.hypot(table["compression"] + table["tension"], table["shear"])
    assert_allclose(reported[caught], np.linalg.norm(force, axis=1)[caught], rtol=1e-3, atol=0.01)
    assert list(dict.fromkeys(table["phase"]))[:4] == ["contact", "closing", "damping", "drawing"]


def test_a_function_gives_what_the_same_settings_do(meet):
    def law(deflection, rate):
        return -np.multiply(LINEAR["stiffness"], deflection) - np.multiply(LINEAR["damping"], rate)

    arrival = {"lateral_offset": 0.03, "closing_speed": 0.1}
    by_function, by_settings = dock(meet, "probe", law=law, **arrival), dock(meet, "probe", LINEAR, **arrival)
    assert by_function.peaks == pytest.approx(by_settings.peaks, rel=0.01, abs=0.5)


@pytest.mark.parametrize("result", [None, (1, 2, 3), [np.nan] * 6])
def test_a_function_that_returns_no_six_loads_is_named(world, meet, result):
    port, _ = meet(world, "probe")
    port.law = lambda *_: result
    with pytest.raises(sim3d.Sim3dError, match=r"law of capsule\.nose"):
        world.run(1)


def test_bending_comes_from_the_users_mechanism_and_does_not_jump_at_capture(meet):
    soft, firm = (
        dock(meet, "ring", {"force_limit": (2500, 150, 150, 50, limit, limit)}, pitch_yaw_deg=3).peaks[
            "bending"
        ]
        for limit in (100, 400)
    )
    assert soft == pytest.approx(100, rel=0.5) and firm == pytest.approx(400, rel=0.5)


@pytest.mark.parametrize(
    ("limits", "exceeded"),
    [
        ({}, []),
        ({"shear": 100, "torsion": 10}, ["shear", "torsion"]),
        ({"compression": 1000}, ["compression"]),
        ({"compression": 1000, "brief_time": 2}, []),
        ({"compression": 1000, "brief_time": 2, "brief_compression": 1500}, ["compression"]),
    ],
)
def test_loads_are_judged_by_their_limits(meet, limits, exceeded):
    with sim3d.World(load_limits=sim3d.LoadLimits(**limits)) as world:
        port, _ = meet(world, "ring", **ASKEW)
        world.run(60, until=lambda: port.docked_to)
    loads = port.loads
    assert loads.exceeded == exceeded == world.events[-1].exceeded
    assert [name for name, margin in loads.margins.items() if margin < 0] == exceeded
    assert loads.margins["bending"] == pytest.approx(1 - loads.table["bending"].max() / 2800)
    assert any(event.kind == "overload" for event in world.events) == bool(exceeded)


def test_the_standard_judges_only_the_ships_that_it_covers(world):
    station = world.add("station")
    port = world.add("freeflyer", position=(-80, 0, 0)).ports["nose"]
    port.arrive(station.ports["small"])
    world.run(1)
    assert (port.loads.limits, port.loads.margins, port.loads.exceeded) == (None, {}, [])


def test_a_long_history_keeps_its_peaks_margins_and_impulse(meet, monkeypatch):
    whole = dock(meet, "ring", **ASKEW)
    monkeypatch.setattr(loads_module, "MAX_SAMPLES", 1024)
    short = dock(meet, "ring", **ASKEW)
    assert len(short.time) <= 1024 < len(whole.time) and short.time[-1] == whole.time[-1]
    assert (short.peaks, short.margins) == (whole.peaks, whole.margins)
    assert_allclose(short.impulse, whole.impulse)


@pytest.mark.parametrize("dt", [0.01, 0.1, 2])
@pytest.mark.parametrize(("conditions", "captured"), [({"lateral_offset": 0.3}, False), ({}, True)])
def test_a_break_load_counts_before_the_hard_latch_at_any_step(meet, dt, conditions, captured):
    for break_force, breaks in ((1500 if conditions else 20e3, True), (1e6, False)):
        with sim3d.World(dt=dt) as world:
            port, target = meet(world, "probe", {"break_force": break_force}, closing_speed=0.3, **conditions)
            pilot = port.ship.pilot = Push(port, target, 0)
            world.run(4)
        kinds = [event.kind for event in world.events]
        assert ("latch_broke" in kinds) == breaks
        assert not breaks or port.loads.peak_force == pytest.approx(break_force)
        assert not breaks or (("capture" in kinds) == captured and (pilot.failure or dt > 1))


def test_the_mechanism_is_the_same_before_and_after_latching(world, meet, kind):
    port, target = meet(world, kind)
    before = port.coupling(target)
    assert world.run(60, until=lambda: port.docked_to)
    assert (port.coupling(target).springs, port.coupling(target).push) == (before.springs, before.push)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda things: pickle.loads(pickle.dumps(things))])
def test_a_copy_made_in_contact_gives_the_same_loads(world, meet, kind, duplicate):
    port, _ = meet(world, kind, **ASKEW)
    world.run(0.2)
    assert port.stage == "contact"
    other, own = duplicate((world, port))
    world.run(5)
    other.run(5)
    assert own.loads.peaks == port.loads.peaks


@pytest.mark.parametrize(
    ("port_settings", "message"),
    [
        ({"stiffness": (1, 2, 3)}, "stiffness: give one number, for x, or six"),
        ({"travel": 0}, "travel"),
        ({"travel": (0.1, 0.1, 0.1, 10, 10, 10)}, "angles are in radians"),
        ({"damping": "1,5"}, "'1,5' is not a number"),
        ({"stroke_table": [(0.2, 1), (0.1, 2)]}, "must rise"),
        ({"stroke_table": [(0.1, -5)]}, "force that resists"),
        ({"stroke_table": {"pich": [(0.1, 5)]}}, "Did you mean 'pitch'"),
        ({"rate_table": [(0.1, 5), (0.2, 4)]}, "must not fall"),
        ({"rate_table": [1, 2, 3]}, "rows of two numbers"),
    ],
)
def test_a_bad_setting_is_refused_with_its_name(port_settings, message):
    with pytest.raises(sim3d.Sim3dError, match=message):
        sim3d.vary("capsule", ports={"nose": port_settings})


@settings(max_examples=4)
@given(
    six=st.tuples(*[st.floats(1e-3, 1e9)] * 6),
    rows=st.lists(st.floats(1e-3, 10), min_size=1, max_size=4, unique=True).map(sorted),
)
def test_settings_survive_a_model_file(tmp_path_factory, six, rows):
    table = [(at, 1000 * at) for at in rows]
    builder = sim3d.ShipBuilder().box((1, 1, 1), mass=100)
    builder.port(
        "nose",
        (1, 0, 0),
        force_limit=six,
        damping=2e4,
        stroke_table=table,
        rate_table={"y": table, "yaw": table},
    )
    model, path = builder.build(), tmp_path_factory.mktemp("model") / "ship.urdf"
    sim3d.save_model(model, path)
    assert (
        sim3d.load_model(path).ports
        == model.ports
        == sim3d.vary(model, ports={"nose": {"friction": 0.1}}).ports
    )


def test_a_captured_head_that_is_pulled_hard_holds_at_its_stop(world, meet):
    port, target = meet(world, "probe")
    assert world.run(5, until=lambda: port.stage == "captured")
    axial, share = port.coupling(target).spring, axial_mass(port, target) / port.ship.mass
    for newtons in np.linspace(0, 1e6, 30):
        port.ship.apply((-newtons, 0, 0))
        world.step()
    assert port.loads.hit_stop and port.loads.latest[0] == pytest.approx(1e6 * share, rel=0.05)
    stretch = axial.travel + 1e6 * share / axial.stop_stiffness
    assert port.loads.table["deflection_x"][-1] == pytest.approx(stretch, rel=0.05)
    assert port.conditions(target).distance < 0.25 and "tension" in port.loads.exceeded


@pytest.mark.parametrize(
    "port_settings",
    [{"stiffness": 100}, {"stiffness": 200, "damping": 2000}, {"stiffness": (0,) * 6, "damping": (0,) * 6}],
)
def test_a_slack_mechanism_ends_on_its_stops_and_still_draws_in(meet, kind, port_settings):
    loads = dock(meet, kind, port_settings, closing_speed=0.05)
    assert loads.hit_stop and loads.peak_force < 0.05 * np.sqrt(14_400 * 1.3e7)


def test_a_damper_far_quicker_than_the_contact_step_still_reads_its_true_peak(meet):
    loads = dock(meet, "probe", {"damping": 1e8}, closing_speed=0.1)
    assert loads.peaks["compression"] == pytest.approx(1e8 * 0.1, rel=0.02)
