"""Expands xacro in a process of its own, within limits of time and size and of what it can reach.

xacro hands a file's expressions to Python's `eval`, behind checks that a lambda is enough to get past.
"""

import ast
import faulthandler
import json
import re
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sim3d.errors import ModelError
from sim3d.model.files import MAX_XML_BYTES, existing_file
from sim3d.model.mesh_paths import PACKAGE_HINT, is_hidden, package_folders
from sim3d.processes import start_module

MAX_SECONDS = 5
MAX_MEMORY = 1_000_000_000
_REFUSED = 2
_PLAIN = (str, int, float, complex, list, tuple, set, frozenset, dict)


def expanded(path: Path, arguments: Mapping[str, str]) -> bytes:
    """The URDF text that a xacro file stands for, given the values of its arguments."""
    request = json.dumps([str(path.absolute()), {name: str(value) for name, value in arguments.items()}])
    with start_module(__name__, subprocess.PIPE) as process:
        try:
            answer, errors = process.communicate(request.encode())
        finally:
            process.kill()
            process.wait()
    if process.returncode == 0:
        return answer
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


def _expand(path: Path, arguments: dict[str, str]) -> bytes:
    import xacro  # type: ignore[import-untyped, unused-ignore]
    from xacro import substitution_args

    folders = [path.parent]

    def find(package: str) -> str:
        for folder in package_folders(package, path.parent):
            if folder.is_dir() and re.fullmatch(r"\w[\w.-]*", package):
                folders.append(folder)
                return str(folder)
        raise ModelError(f"the package {package!r} is missing. {PACKAGE_HINT}")

    def opened(name: str) -> Any:
        file = existing_file(name, MAX_XML_BYTES)
        if file != path and all(is_hidden(file, folder) for folder in folders):
            raise ModelError(f"{file} is hidden or in a hidden folder, and a model may not read it")
        return file.open("rb")

    # xacro offers no way to be told these, and this process does nothing else.
    xacro.open, xacro.safe_eval = opened, _evaluate
    substitution_args._eval_find = find
    substitution_args.eval = lambda text, _, names: _evaluate(text, xacro.Table(names))
    for name in ("type", "vars"):
        dict.pop(xacro._global_symbols["python"], name, None)
    text: bytes = xacro.process_file(str(path), mappings=arguments).toxml(encoding="utf-8")
    if len(text) > MAX_XML_BYTES:
        raise ModelError(f"it expands to over {MAX_XML_BYTES / 1e6:g} MB, which is the limit")
    return text


def _serve() -> int:
    """Read a request, and write the URDF text or the reason why there is none."""
    path, arguments = json.load(sys.stdin)
    answer, sys.stdout = sys.stdout.buffer, sys.stderr
    if sys.platform == "linux":
        import resource

        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY if hard < 0 else min(hard, MAX_MEMORY), hard))
    # This watchdog needs neither the interpreter's lock nor a living parent.
    faulthandler.dump_traceback_later(MAX_SECONDS, exit=True)
    try:
        answer.write(_expand(Path(path), arguments))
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
    return str(error)[:500]


if __name__ == "__main__":
    sys.exit(_serve())
