"""What uses a mechanism's travel: the arrival, and never the drive that draws the ports in."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp

import sim3d
from sim3d.cli.flight.summary import print_summary
from sim3d.controllers import Push
from sim3d.scenario.report import report

SPEED = 0.1


def own_stroke(mass, stiffness, damping):
    def motion(_, state):
        return state[1], -(stiffness * state[0] + damping * state[1]) / mass

    return solve_ivp(motion, (0, 20), (0, SPEED), max_step=0.02).y[0].max()


@pytest.mark.parametrize(("stiffness", "damping"), [(0, 20_000), (500, 12_000), (1000, 25_000), (3e4, 6000)])
def test_a_damper_with_a_millimeter_to_spare_is_drawn_in_off_its_stop(meet, kind, stiffness, damping):
    settings = {"stiffness": stiffness, "damping": damping, "lunge": 0}
    with sim3d.World() as world:
        port, target = meet(world, kind, settings)
        stroke = own_stroke(1 / port.coupling(target).tuning["mobility"][0, 0], stiffness, damping)
    with sim3d.World() as world:
        port, _ = meet(world, kind, settings | {"travel": stroke + 0.001}, closing_speed=SPEED)
        assert world.run(40, until=lambda: port.docked_to)
    loads, table = port.loads, port.loads.table
    assert not loads.hit_stop and loads.peak_penetration == pytest.approx(stroke, abs=7e-4)
    assert table["phase"][np.argmax(table["compression"])] != "drawing"


def test_a_soft_damper_is_drawn_in_within_a_minute(world, meet):
    port, _ = meet(world, "ring", {"stiffness": 100, "damping": 3000, "travel": 0.28}, closing_speed=0.05)
    assert world.run(60, until=lambda: port.docked_to) and not port.loads.hit_stop


def test_the_ships_collide_at_the_stroke_that_the_loads_give(world, meet, kind):
    port, target = meet(world, kind, {"stiffness": 0, "damping": 2000, "travel": 1, "lunge": 0})
    pilot = port.ship.pilot = Push(port, target, 0)
    assert world.run(20, until=lambda: pilot.failure)
    assert "collided" in pilot.failure and not pilot.done
    assert port.loads.peak_penetration == pytest.approx(port.loads.stroke_to_hulls, abs=0.004)


def test_the_default_travel_has_room(world, meet, kind):
    port, _ = meet(world, kind)
    world.run(0.5)
    assert port.loads.stroke_to_hulls is None


def test_each_margin_in_the_summary_follows_from_its_own_row(capsys):
    ports = {"nose": {"damping": 60_000, "travel": 0.15}}
    scenario = {
        "ship": [{"model": "station"}, {"model": "capsule", "ports": ports}],
        "contact_test": {"ship": "capsule", "port": "nose", "target": "station.forward"},
    }
    with sim3d.Run(scenario) as run:
        assert run.fly().ok
        print_summary(outcome := report(run))
    (docking,), text = outcome["dockings"], " ".join(capsys.readouterr().out.split())
    peak, held = docking["peaks"]["compression"], docking["held_compression"]
    # A linear damper's force decays as exp(-c t / m).
    assert peak > 3500 > held == pytest.approx(peak * np.exp(-0.1 * 60_000 / 14_400), rel=0.03)
    assert f"6.50 kN {1 - peak / 6500:.0%} inside held for 0.1 s {held / 1000:.2f} kN" in text
    assert f"3.50 kN {docking['margins']['compression']:.0%} inside" in text
    assert "cannot use all of its travel" in text
