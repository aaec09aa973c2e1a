"""A program that follows the manual of release 0.1.0 goes on working."""

import re
from pathlib import Path

import pytest

_, *SECTIONS = Path(__file__).with_name("released_examples.md").read_text("utf-8").split("\n## ")
EXAMPLES = {text.split()[0]: re.findall(r"^```python\n(.*?)^```", text, re.M | re.S) for text in SECTIONS}
PRINTED = {
    "readme": r"\Astation.forward\n",
    "campaigns": r"\A2 3 ",
    "docking": r"\Alatched ",
    "guidance": r"\Aholding 5.0\n",
    "learning": r"\A[1-9]\d* dockings",
    "pettingzoo": r"\A\Z",
    "stable_baselines3": r"\A[1-9]\d* of 256 succeed",
    "models": r"\Ahull\n\[4\. 2\. 1\.\]",
    "scenarios": r"\A.* [1-9][\d.]+\n\Z",
    "thrusters": r"\A\[-0\.\d+ +-?0\. +-?0\. *\] \[ ?-?0\. +-?0\. +-?0\.\]",
    "viewer": r"^0\.\d+ \[\]",
    "world": r"\A10.0 ",
}


@pytest.mark.parametrize("heading", EXAMPLES)
def test_it_runs_and_prints_what_it_did(heading, tmp_path, monkeypatch, capsys):
    if heading in ("pettingzoo", "stable_baselines3"):
        pytest.importorskip(heading)
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for example in EXAMPLES[heading]:
        exec(compile(example, heading, "exec"), names)
    assert re.search(PRINTED[heading], capsys.readouterr().out, re.M)
