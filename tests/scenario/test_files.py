"""Scenario files as people save them, and as they get them wrong."""

import contextlib
import json
import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim3d import ShipBuilder, Sim3dError, save_model
from sim3d.errors import InputError
from sim3d.scenario.commands import COMMANDS
from sim3d.scenario.loading import MAX_COMMANDS, load_scenario, read_scenario
from sim3d.scenario.report import report
from sim3d.scenario.run import Run
from sim3d.scenario.stock_files import stock_scenarios, stock_source
from tests.scenario.tables import CAPSULE, PORTS, STATION, do, flown, scenario

BOOSTER = {"name": "booster", "position": [0, 0, 0], "direction": [1, 0, 0], "max_thrust": 10}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("slash", ["/", "\\"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding, slash):
    save_model(ShipBuilder("box").box((1, 1, 1), mass=77).build(), tmp_path / "mes modèles" / "boîte.urdf")
    file = tmp_path / "scénario 1.toml"
    text = f"[[ship]]\nname = 'Ariane 5.2 é'\nmodel = 'mes modèles{slash}boîte.urdf'\n"
    file.write_text(text, encoding, newline="\r\n")
    with Run(file) as run:
        assert run.world.ships["Ariane 5.2 é"].mass == 77


def test_names_may_hold_dots():
    run = flown(
        do("contact_test", port="nose", target="Mir 2.0.forward"),
        ships=(STATION | {"name": "Mir 2.0"}, CAPSULE),
    )
    assert report(run)["dockings"][0]["target"] == "Mir 2.0.forward"


@pytest.mark.parametrize(
    ("tables", "words"),
    [
        ({}, "no ships"),
        ({"ship": CAPSULE}, "two pairs of brackets"),
        (scenario(durration=5), "Did you mean 'duration'"),
        (scenario(format=2, novelty=1), "format 2"),
        (scenario(duration=1e9, dt=0.001), "over the limit"),
        (scenario(limits={"roll": 1}), "Did you mean 'roll_deg'"),
        (scenario(ships=[CAPSULE | {"duration": 5}]), "belongs at the top"),
        (scenario(ships=[CAPSULE | {"postion": [0, 0, 0]}]), "ship #1: Unknown key 'postion'. Did you mean"),
        (scenario(ships=[CAPSULE | {"position": [0, float("nan"), 0]}]), "finite"),
        (scenario(ships=[CAPSULE | {"position": [0, 0]}]), "a list of 3 numbers"),
        (scenario(ships=[CAPSULE | {"velocity": [1e30, 0, 0]}]), "over the limit"),
        (scenario(ships=[CAPSULE | {"name": "\x1b[2J"}]), "control characters"),
        (scenario(ships=[CAPSULE | {"ports": {"nose": {"stifness": 1}}}]), "Did you mean 'stiffness'"),
        (scenario(ships=[CAPSULE | {"inertia": [1, 1, 5]}]), "impossible"),
        (scenario(ships=[{"model": "capsul"}]), "Did you mean 'capsule'"),
        (scenario(ships=[{"model": "gone.urdf"}]), "does not exist"),
        (scenario(ships=[CAPSULE, CAPSULE]), "more than one ship is named 'capsule'"),
        (scenario(ships=[STATION, {"model": "capsule"}]), "would overlap station"),
        (scenario(do("dok")), "command #1: Unknown command 'dok'. Did you mean 'dock'"),
        (scenario(do("coast", "capsul")), "Unknown ship 'capsul'"),
        (scenario(do("wait", seconds=True)), "valid number"),
        (scenario(do("turn")), "give either orientation"),
        (scenario(do("damage", amount=1)), "thruster or pod is required"),
        (scenario(do("coast", at=11), duration=10), "would never start"),
        (scenario(do("maneuver", name="roll_port"), do("coast")), "would never start"),
        (scenario(do("dock", at=900, port="nose", target="station")), "Choices: station.forward"),
        (scenario(do("dock", at=900, port="nose", target="station.ring")), "a probe docks with a drogue"),
        (scenario(do("approach", at=900, target="capsule")), "relative to itself"),
        (scenario(do("stop_spin"), do("fire", thruster="booster", seconds=1)), "Unknown thruster 'booster'"),
        (scenario(do("attach", at=9, **BOOSTER), do("detach", at=5, thruster="booster")), "#2 (detach)"),
        (scenario(do("lose_part", at=5, name="nose"), do("dock", **PORTS)), "Unknown port 'nose'"),
        (scenario(do("auxiliary", at=900, mode="on")), "has an auxiliary"),
        (scenario(do("on_times", at=900, on_times=[1])), "each of 24 thrusters"),
        (scenario(*[do("coast")] * (MAX_COMMANDS + 1)), "over the limit"),
    ],
)
def test_a_mistake_is_named_before_the_flight(tables, words):
    with pytest.raises(InputError, match=re.escape(words)):
        Run(tables)


def test_commands_whose_order_hangs_on_the_flight_are_not_refused():
    move, fire = do("move", offset=[0, 0, 1]), do("fire", at=1, thruster="front_port_top_x", seconds=0.1)
    assert flown(move, do("detach", thruster="front_port_top_x"), fire).verdict.ok
    assert flown(move, do("attach", **BOOSTER), do("detach", at=60, thruster="booster")).verdict.ok


def test_an_unknown_name_lists_the_stock_scenarios():
    with pytest.raises(InputError, match=r"Did you mean 'dock'.*starbase"):
        load_scenario("dok")


def test_tables_that_were_read_can_be_varied():
    tables, _ = read_scenario("dock")
    tables["ship"][1]["mass"] = 12000
    with Run(tables) as run:
        assert run.world.ships["capsule"].mass == pytest.approx(12000)


def stays_finite(run):
    run.world.run(3 * run.world.dt)
    assert json.dumps(report(run), allow_nan=False)


NUMBERS = st.sampled_from([0, 1, -1, 0.5, 30, 1e-30, 1e30, 1e300, 10**400, float("nan")])
WORDS = st.sampled_from(
    ["", "*", "[", "nose", "bow", "up", "main", "station", "station.forward", "roll_port", "on"]
)
VALUES = st.one_of(
    NUMBERS, WORDS, st.lists(NUMBERS, min_size=3, max_size=4), st.sampled_from([None, True, {}, [[]]])
)
SOUND = BOOSTER | PORTS | {"seconds": 1, "offset": [1, 0, 0], "amount": 0.3, "health": 0.7, "mass": 5}
SOUND |= {"policy": "none.onnx", "kind": "stuck_on", "mode": "on", "tank": "fuel", "on_times": [0.1] * 24}
SOUND |= {"point": [5, 0, 0], "sensor": "gps", "fault": "stuck_off", "thruster": "rear_port_top_x"}


@st.composite
def odd_commands(draw):
    """A sound command, or nearly, with up to two of its values swapped for odd ones."""
    name = draw(st.sampled_from(list(COMMANDS)))
    fields = {
        key: field for key, field in COMMANDS[name].model_fields.items() if key not in ("do", "ship", "at")
    }
    values = {key: SOUND[key] for key, field in fields.items() if field.is_required()}
    values |= {"thruster": 0} if "thruster" in fields else {}
    odd = draw(st.dictionaries(st.sampled_from([*fields, "ship"]), VALUES, max_size=2))
    return do(name, **values) | odd


@settings(max_examples=150)
@given(st.lists(odd_commands(), min_size=1, max_size=4))
def test_any_command_is_carried_out_or_refused_with_no_change(commands):
    with contextlib.suppress(Sim3dError), Run(scenario()) as run:
        for command in commands:
            before = report(run), run.world.ships["capsule"].thrusters.hardware.tobytes()
            try:
                run.give(command)
            except InputError:
                assert (report(run), run.world.ships["capsule"].thrusters.hardware.tobytes()) == before
            stays_finite(run)


def test_the_manual_names_every_command_and_its_scenarios_fly():
    docs = Path(__file__).parents[2] / "docs"
    manual = "".join((docs / page).read_text("utf-8") for page in ("scenarios.md", "commands.md"))
    assert all(f"| `{name}` |" in manual for name in (*COMMANDS, *stock_scenarios()))
    for text in (*re.findall(r"(?s)```toml\n(.*?)```", manual), stock_source("contact")):
        with Run(tomllib.loads(text)) as run:
            assert run.fly().ok
