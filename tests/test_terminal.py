"""Users' text cannot steer the terminal."""

import os
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.table import Table
from rich.text import Text

import sim3d
from sim3d.cli import main
from sim3d.cli.output import messages, results

CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]")


@given(st.text(st.sampled_from([*map(chr, range(0xA1)), "\u202e"])))
def test_no_way_of_printing_lets_a_control_character_through(text):
    table = Table(text)
    table.add_row(Text(text))
    for console in results, messages:
        with console.capture() as caught:
            console.print(text, Text.assemble(text), table)
            console.out(text)
        assert not CONTROL.search(caught.get())


@pytest.mark.parametrize(
    "words",
    [
        "inspect odd.urdf",
        "inspect odd.urdf --json",
        "run \x9b2J.toml",
        "replay \x9b2J",
        "campaign c.toml --run 1",
    ],
)
def test_commands_spell_them_out(tmp_path, monkeypatch, capsys, words):
    monkeypatch.chdir(tmp_path)
    ship = sim3d.ShipBuilder("a\x9b2J").box((1, 1, 1), mass=9).thruster("\x9b2J", (0, 0, 0), (1, 0, 0), 1)
    sim3d.save_model(ship.build(), "odd.urdf")
    (tmp_path / "c.toml").write_text(
        'name = "\\u009b2J"\nscenario = {duration = 1, ship = [{model = "capsule"}]}'
    )
    monkeypatch.setattr(sys, "argv", ["sim3d", *words.split(" ")])
    monkeypatch.setattr(sys, "unraisablehook", sys.unraisablehook)
    with pytest.raises(SystemExit):
        main()
    printed = "".join(capsys.readouterr())
    assert "9b2J" in printed and not CONTROL.search(printed)


def test_a_models_notes_spell_them_out(tmp_path):
    link = '<link name="{}"><collision><geometry><box size="1 1 1"/></geometry></collision>{}</link>'
    mass = '<inertial><mass value="9"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>'
    joint = '<joint name="j" type="continuous"><parent link="a"/><child link="b"/></joint>'
    robot = f'<robot name="&#x9b;2J">{link.format("a", mass)}{link.format("b", mass)}{joint}</robot>'
    (tmp_path / "odd.urdf").write_text(robot)
    (tmp_path / "s.toml").write_text('duration = 0.1\nship = [{model = "odd.urdf"}]')
    done = subprocess.run([sys.executable, "-m", "sim3d", "run", tmp_path / "s.toml"], capture_output=True)
    assert b"\\x9b2J" in done.stderr and not CONTROL.search(done.stderr.decode())


def test_a_flight_goes_on_when_nobody_reads_its_progress():
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "sim3d", "run", "contact"]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=writing, text=True)
    os.close(writing)
    assert done.returncode == 0 and "OK" in done.stdout
