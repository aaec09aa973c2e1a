from typing import Annotated, Literal

import pytest
from pydantic import Field

from sim3d.errors import InputError
from sim3d.model.files import read_toml, validated
from sim3d.model.spec import Spec

TEXT = 'name = "Zoë"\n\n[[ship]]\nposition = [1, 2, 3]\n'


class Turn(Spec):
    do: Literal["turn"]
    angle: float


class Move(Spec):
    do: Literal["move"]
    offset: float


class Plan(Spec):
    command: list[Annotated[Turn | Move, Field(discriminator="do")]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_toml_reads_the_same_however_it_is_saved(tmp_path, encoding, line_end):
    (tmp_path / "a.toml").write_bytes(TEXT.replace("\n", line_end).encode(encoding))
    assert read_toml(tmp_path / "a.toml") == {"name": "Zoë", "ship": [{"position": [1, 2, 3]}]}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (TEXT.encode("utf-16"), "line 1: .*Save the file as UTF-8"),
        (TEXT.encode("cp1252"), "line 1: .*Save the file as UTF-8"),
        (b"a = 1\nb = one\n", "line 2.*b = one"),
        (b"a = " + b"9" * 5000, "not valid TOML"),
        (b"a = " + b"[" * 40 + b"]" * 40, "nested more than 32"),
        (b"a = " + b"[" * 100_000, "nested more than 32"),
        (b"a." * 500_000 + b"a = 1", "nested more than 32"),
        (b"#" * 3_000_000, "limit of 2 MB"),
    ],
    ids=range(8),
)
def test_bad_toml_is_refused_with_the_cause(tmp_path, data, message):
    (tmp_path / "a.toml").write_bytes(data)
    with pytest.raises(InputError, match=f"a.toml.*{message}"):
        read_toml(tmp_path / "a.toml")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ({"do": "move", "ofset": 1}, "Unknown key 'ofset'. Did you mean 'offset'\\? Choices: do, offset$"),
        ({"do": "trun"}, "Did you mean 'turn'"),
        ({"angle": 1}, "the key 'do' is required"),
        ({"do": "turn", "angle": "left"}, "angle: should be a valid number.*not 'left'"),
    ],
)
def test_a_wrong_value_is_named_with_its_place(command, message):
    with pytest.raises(InputError, match=f"^plan.toml, command #2.*{message}"):
        validated(Plan, {"command": [{"do": "turn", "angle": 1}, command]}, "plan.toml")
