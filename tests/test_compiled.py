import gc
import importlib
import json
import os
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import platformdirs
import pytest

from sim3d.compiled import Floats3, Floats3x3, Record, fused_rule, kernel, rule


def total(values):
    result = 0.0
    for value in values:
        result += value
    return result


def test_compiling_leaves_the_users_numba_settings_as_they_were(monkeypatch, tmp_path):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(numba.config, "LOOP_VECTORIZE", 1)
    assert kernel(total)(np.arange(5.0)) == 10
    assert (str(tmp_path), 1) == (numba.config.CACHE_DIR, numba.config.LOOP_VECTORIZE)
    assert list(tmp_path.rglob("*.bin")) and gc.isenabled()


@rule
def difference(a, b, c):
    return a * b - c


@fused_rule
def fused_caller(a, b, c):
    return difference(a, b, c)


def test_a_rule_keeps_its_own_rounding_whoever_calls_it_first(monkeypatch, tmp_path):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert kernel(lambda a, b, c: fused_caller(a, b, c))(0.1, 0.3, 0.1 * 0.3) == 0


class Sample(Record):
    flag: bool
    vector: Floats3
    matrix: Floats3x3


@rule
def picked(row, index, offset=0.5):
    if index > 2:
        raise ValueError("past the end")
    return row.flag, row.vector[index] + row.vector[-1] + row.matrix[1][2] * row.matrix[2][index] + offset


@rule
def unless_negative(value):
    return None if value < 0.0 else value


@rule
def numbers(count):
    for number in range(count):  # noqa: UP028 - numba has no `yield from`.
        yield number


@rule
def mixture(rows, index):
    def twice(value):
        return 2.0 * value

    flag, value = picked(rows[index], index, offset=len(rows[0].vector))
    for number in numbers(3):
        value += number * (unless_negative(rows[0].vector[number]) is None)
    return flag, twice(value) + picked(rows[0], np.uint8(1))[1] ** 2


@pytest.mark.parametrize("compile_it", [kernel, numba.njit])
def test_rules_do_what_their_python_does_in_our_kernels_and_in_users_own(compile_it):
    rows, rng = Sample.rows(4), np.random.default_rng(0)
    rows["flag"][::2] = True
    rows["vector"], rows["matrix"] = rng.normal(size=(4, 3)), rng.normal(size=(4, 3, 3))
    compiled = compile_it(lambda rows, index: mixture(rows, index))
    assert [compiled(rows, index) for index in range(-3, 3)] == [mixture(rows, i) for i in range(-3, 3)]
    with pytest.raises(ValueError, match="past the end"):
        compiled(rows, 3)


@rule
def told(value):
    print("value", value, (value, 1))


def test_a_rule_can_print(capsys, monkeypatch, tmp_path):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    kernel(lambda value: told(value))(1.5)
    assert capsys.readouterr().out == "value 1.5 (1.5, 1)\n"


FILES = {
    "gains.py": "GAIN = 2.0\n",
    "laws.py": "import gains\nfrom sim3d.compiled import rule\n@rule\ndef law(x): return gains.GAIN * x + 1",
    "door.py": "from laws import law\nfrom sim3d.compiled import kernel\n@kernel\ndef door(x): return law(x)",
}


@pytest.fixture
def users_kernel(monkeypatch, tmp_path):
    """Imports a kernel, its rule and a constant from three files. Gives the answer, and if it compiled."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)

    def call(meanwhile=lambda: None):
        door = importlib.import_module("door").door
        meanwhile()
        answer = door(10.0), bool(door.stats.cache_misses)
        for name in FILES:
            del sys.modules[name.removesuffix(".py")]
        return answer

    return call


def edit(file, old, new):
    file.write_text(file.read_text().replace(old, new))


def test_an_edit_in_any_file_is_never_run_stale(users_kernel, tmp_path):
    assert [users_kernel(), users_kernel()] == [(21, True), (21, False)]
    edit(tmp_path / "laws.py", "+ 1", "+ 2")
    assert users_kernel() == (22, True)
    edit(tmp_path / "gains.py", "2.0", "3.0")
    # An edit after the import must not file the old code under the new text.
    assert users_kernel(lambda: edit(tmp_path / "laws.py", "+ 2", "+ 3")) == (32, True)
    assert users_kernel() == (33, True)
    edit(tmp_path / "laws.py", "@rule", "# A comment changes nothing.\n@rule")
    assert users_kernel() == (33, False)


def test_old_code_from_the_cache_and_its_edit_can_live_in_one_process(users_kernel, tmp_path):
    script = """
import importlib, pathlib, sys, door, laws
print(door.door(10.0), len(door.door.stats.cache_hits))
if sys.argv[1:]:
    pathlib.Path("laws.py").write_text(pathlib.Path("laws.py").read_text().replace("+ 1", "+ 20"))
    importlib.reload(laws)
    print(importlib.reload(door).door(10.0))
"""
    told = [
        python("-B", "-c", script, *more, cwd=tmp_path, NUMBA_CACHE_DIR="cache") for more in ([], ["edit"])
    ]
    assert [done.stdout.split() for done in told] == [["21.0", "0"], ["21.0", "1", "40.0"]]


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[: len(b) // 2], lambda b: b[:2000] + bytes(500) + b[2500:]]
)
def test_a_damaged_cache_heals(users_kernel, tmp_path, damage):
    users_kernel()
    (file,) = (tmp_path / "cache").rglob("*.bin")
    file.write_bytes(damage(file.read_bytes()))
    assert [users_kernel(), users_kernel()] == [(21, True), (21, False)]


@pytest.mark.parametrize("home", ["/dev/null/home", "~"])
def test_with_nowhere_to_keep_a_cache_it_still_runs(users_kernel, monkeypatch, tmp_path, home):
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda name: Path(home, name))
    monkeypatch.chdir(tmp_path)
    assert users_kernel() == (21, True)
    assert {path.name for path in tmp_path.iterdir()} == FILES.keys()


def python(*words, cwd=None, preexec_fn=None, **variables):
    variables = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])} | variables
    options = {"cwd": cwd, "preexec_fn": preexec_fn, "env": variables}
    return subprocess.run([sys.executable, *words], capture_output=True, text=True, **options)


def test_turning_the_compiler_off_is_named():
    done = python("-m", "sim3d", "run", "dock", NUMBA_DISABLE_JIT="1")
    assert done.returncode == 2 and "NUMBA_DISABLE_JIT" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="closes a stream between fork and exec")
def test_it_runs_with_standard_error_closed():
    done = python("-m", "sim3d", "run", "contact", "--json", preexec_fn=lambda: os.close(2))
    assert done.returncode == 0 and json.loads(done.stdout)["ok"]
