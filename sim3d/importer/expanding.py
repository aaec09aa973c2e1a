"""Expands xacro in a process of its own, within limits of time and size and of what it can reach.

xacro hands a file's expressions to Python's `eval`, behind checks that a lambda is enough to get past.
"""

import ast
import faulthandler
import io
import json
import os
import re
import subprocess
import sys
import traceback
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sim3d.errors import InputError, ModelError
from sim3d.model.access import Access, current, how_to_allow, real
from sim3d.model.files import MAX_XML_BYTES, listed, read_bytes
from sim3d.model.packages import PACKAGE_HINT, Packages, package_name
from sim3d.processes import start_module

MAX_SECONDS = 5
MAX_MEMORY = 1_000_000_000
_REFUSED = 2
_MODEL_SUFFIXES = (".xacro", ".urdf")
_DATA_SUFFIXES = (".yaml", ".yml", ".json")
_PLAIN = (str, int, float, complex, list, tuple, set, frozenset, dict)


def expanded(path: Path, arguments: Mapping[str, str]) -> tuple[bytes, list[str]]:
    """The URDF text that a xacro file stands for, given the values of its arguments, and notes on it."""
    access, values = current(), {name: str(value) for name, value in arguments.items()}
    allowed = list(map(str, access.paths))
    request = json.dumps([str(path.absolute()), values, allowed, access.variables, MAX_SECONDS])
    with start_module(__name__, subprocess.PIPE) as process:
        try:
            answer, errors = process.communicate(request.encode())
        finally:
            process.kill()
            process.wait()
    if process.returncode == 0:
        text, notes, read, variables = json.loads(answer)
        access.read.update(map(Path, read))
        access.variables_asked.update(variables)
        return text.encode(), notes
    if process.returncode == _REFUSED:
        reason = answer.decode()
    elif b"Timeout (" in errors:
        reason = f"it is still expanding after {MAX_SECONDS} s, which is the limit"
    else:
        reason = (
            f"its process ended with status {process.returncode}. {errors[-300:].decode(errors='replace')}"
        )
    raise ModelError(f"{path}: xacro failed: {reason}")


def _evaluate(expression: str, symbols: dict[str, Any]) -> Any:
    """`eval`, where only plain data has attributes. Those of anything else can lead to all of Python."""
    tree = ast.parse(expression.strip(), mode="eval")
    for node in ast.walk(tree):
        for field, start in (("id", "__"), ("arg", "__"), ("attr", "_")):
            if (name := getattr(node, field, None) or "").startswith(start):
                raise ModelError(f"the name {name} is not allowed")
        if isinstance(node, ast.Attribute):
            node.value = ast.Call(ast.Name("__plain", ast.Load()), [node.value], [])
    symbols.update(__builtins__={})
    return eval(f"lambda __plain: ({ast.unparse(tree)})", symbols)(_plain)


def _plain(value: object) -> object:
    if not isinstance(value, _PLAIN) and value not in _PLAIN:
        raise ModelError(f"the attributes of a {type(value).__name__} are not allowed")
    return value


class _Arguments(dict[str, str]):
    """xacro's arguments, and the names of those that the file has declared or asked for."""

    def __init__(self, values: dict[str, str]) -> None:
        super().__init__(values)
        self.unused = set(values)

    def __contains__(self, name: object) -> bool:
        self.unused -= {name}
        return super().__contains__(name)

    def __getitem__(self, name: str) -> str:
        if name not in self:
            raise ModelError(f"the argument {name!r} has no default. Give it with --arg {name}=VALUE")
        return super().__getitem__(name)


class _Surroundings:
    """All that the xacro file at `path` can reach: packages, files and environment variables."""

    def __init__(self, path: Path) -> None:
        self.path, self.packages = path, Packages(path.parent)
        self.homes = [self.packages.own or path.parent]

    def find(self, package: str) -> str:
        for folder in self.packages.folders(package):
            # Any folder above or beside the model can be named. That does not open it as a package is open.
            if package_name(folder) or folder in self.packages.declared(package):
                self.homes.append(folder)
            return str(folder)
        raise ModelError(f"the package {package!r} is missing. {PACKAGE_HINT}")

    def open(self, name: str) -> io.BytesIO:
        file = Path(name)
        data = read_bytes(file, MAX_XML_BYTES)
        if file != self.path and not current().allows(file) and (fault := self._fault(file, data)):
            raise ModelError(f"{file} {fault}, so a model may not read it. {how_to_allow(file)}")
        return io.BytesIO(data)

    def _fault(self, file: Path, data: bytes) -> str | None:
        target = real(file)
        if self.packages.hides(file):
            return "is hidden or in a hidden folder"
        if target.suffix.lower() in _MODEL_SUFFIXES:
            return None
        if target.suffix.lower() not in _DATA_SUFFIXES and not re.match(rb"\W*<", data):
            return "is not XML, YAML or JSON"
        # A workspace that is installed by symbolic links has its packages' files elsewhere.
        linked = any(map(package_name, target.parents))
        place = real(file.parent) / file.name if linked else target
        if not any(place.is_relative_to(real(home)) for home in self.homes):
            return "is neither in the model's folder nor in a package"
        return None

    def optenv(self, name: str, default: str = "") -> str:
        access = current()
        if name not in os.environ:
            return default
        access.variables_asked.add(name)
        return os.environ[name] if name in access.variables else default

    def env(self, name: str) -> str:
        if name not in current().variables:
            raise ModelError(
                f"it reads the environment variable {name}. If you trust the model, give --allow-env {name}"
            )
        if name not in os.environ:
            raise ModelError(f"the environment variable {name} is not set")
        return self.optenv(name)


def _expand(path: Path, values: dict[str, str]) -> tuple[str, list[str]]:
    import xacro  # type: ignore[import-untyped, unused-ignore]
    from xacro import substitution_args

    outside, arguments = _Surroundings(path), _Arguments(values)
    # xacro offers no way to be told these, and this process does nothing else.
    xacro.open, xacro.safe_eval = outside.open, _evaluate
    for name in ("find", "env", "optenv"):
        setattr(substitution_args, f"_eval_{name}", getattr(outside, name))
        substitution_args._eval_dict[name] = getattr(outside, name)
    substitution_args.eval = lambda text, _, names: _evaluate(text, xacro.Table(names))
    for name in ("type", "vars"):
        dict.pop(xacro._global_symbols["python"], name, None)
    text: str = xacro.process_file(str(path), mappings=arguments).toxml()
    if len(text) > MAX_XML_BYTES:
        raise ModelError(f"it expands to over {MAX_XML_BYTES / 1e6:g} MB, which is the limit")
    unused = listed(sorted(arguments.unused))
    return text, [f"The file does not use these values of --arg: {unused}."] if unused else []


def _serve() -> int:
    """Read a request, and write the URDF text with its notes and sources, or the reason why there is none."""
    path, arguments, paths, variables, seconds = json.load(sys.stdin)
    answer, sys.stdout = sys.stdout.buffer, sys.stderr
    if sys.platform == "linux":
        import resource

        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY if hard < 0 else min(hard, MAX_MEMORY), hard))
    # This watchdog needs neither the interpreter's lock nor a living parent.
    faulthandler.dump_traceback_later(seconds, exit=True)
    try:
        with Access(tuple(map(Path, paths)), tuple(variables)).applied() as access:
            text, notes = _expand(Path(path), arguments)
        answer.write(
            json.dumps([text, notes, list(map(str, access.read)), list(access.variables_asked)]).encode()
        )
    except Exception as error:  # The file's own expressions can raise anything.
        answer.write(_reason(error).encode(errors="replace"))
        return _REFUSED
    return 0


def _reason(error: BaseException) -> str:
    cause = error
    while inner := getattr(cause, "exc", None):
        cause = inner
    if isinstance(cause, MemoryError):
        return f"it needs over {MAX_MEMORY / 1e9:g} GB of memory, which is the limit"
    if isinstance(cause, RecursionError):
        return "a macro or an include calls itself without end, or is nested too deep"
    return str(cause if isinstance(cause, InputError) else error)[:1000] + _place(error)


def _place(error: BaseException) -> str:
    """The link or joint that xacro was working on, which its own errors leave out."""
    nodes = [frame.f_locals.get("node") for frame, _ in traceback.walk_tb(error.__traceback__)]
    for node in reversed(nodes):
        if getattr(node, "tagName", None) in ("link", "joint"):
            return f" (in the {node.tagName} {node.getAttribute('name')!r})"
    return ""


if __name__ == "__main__":
    sys.exit(_serve())
