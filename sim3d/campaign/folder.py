"""The folder of one campaign's results: its definition, and a journal with a line for each finished run."""

import contextlib
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

from sim3d.campaign.keys import Tables
from sim3d.campaign.stock import stock_files
from sim3d.errors import InputError
from sim3d.model.files import is_file, read_text, validated
from sim3d.model.spec import Spec
from sim3d.writing import Permission, bearing, locked, whole_file

FORMAT = 1
DEFINITION = "campaign.json"
JOURNAL = "runs.jsonl"
TABLE = "runs.csv"
REPORT = "report.html"
INVALID, CRASHED, LOST = "invalid values", "crashed", "the worker died"
"""The reasons of runs that were not flown to an end."""
_SIGNATURES = {
    DEFINITION: rb'"campaign"',
    TABLE: rb"\A(\xef\xbb\xbf)?run,passed,reason,detail,",
    REPORT: rb"<title>[^<]*sim3d campaign</title>",
}
_MAX_DEFINITION_BYTES = 100_000_000
_DECISIVE = {
    "scenario": "scenario",
    "vary": "varied values",
    "pass": "pass criteria",
    "seed": "seed",
    "compare": "compared pilots",
}

Row = dict[str, Any]
"""One run's number, verdict, varied values and measurements."""


class Definition(Spec):
    """What the runs in a folder came from. `models`, `code` (ours) and `own_code` (the user's) are digests.

    `own_file` is only shown, in the commands that repeat runs. It is never read or run.
    """

    format: int = FORMAT
    campaign: Tables
    models: dict[str, str]
    code: str
    own_code: str = ""
    own_file: str = ""

    def difference(self, other: "Definition") -> str | None:
        """What makes the runs of `other` not the same as these, if anything does."""
        for key, words in _DECISIVE.items():
            # Of all these keys' orders, only those of the varied values and the pilots decide anything.
            ordered = key in ("vary", "compare")
            ours, theirs = (json.dumps(d.campaign.get(key), sort_keys=not ordered) for d in (self, other))
            if ours != theirs:
                return f"the {words}"
        if changed := [name for name, digest in self.models.items() if other.models.get(name) != digest]:
            return f"the model {changed[0]}"
        if self.own_code != other.own_code:
            return "the code of your pilots and measure"
        return "the version of sim3d" if self.code != other.code else None


def check_format(tables: object, place: str) -> None:
    """Refuse what a later release wrote."""
    version = tables.get("format") if isinstance(tables, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise InputError(
            f"{place} is in format {version}, and this sim3d reads up to {FORMAT}. Upgrade sim3d"
        )


def results_folder(name: str) -> Path | None:
    """The folder of results that `name` stands for, if any. A stock campaign's name never does."""
    return Path(name) if name not in stock_files() and is_file(Path(name) / DEFINITION) else None


def read_definition(folder: Path) -> Definition:
    """The definition that a folder of results holds."""
    file = folder / DEFINITION
    text = read_text(file, _MAX_DEFINITION_BYTES)
    try:
        stored = json.loads(text)
    except (ValueError, RecursionError):
        raise InputError(f"{file} is damaged, or was not written by sim3d") from None
    check_format(stored, str(file))
    return validated(Definition, stored, str(file))


def read_journal(folder: Path) -> Iterator[Row]:
    """The recorded runs, as they finished. A line that a kill or a full disk cut is skipped."""
    with contextlib.suppress(FileNotFoundError), (folder / JOURNAL).open("rb") as lines:
        for line in lines:
            try:
                row = json.loads(line)
            except ValueError:
                continue
            if isinstance(row, dict) and row.keys() >= {"run", "varied", "passed", "reason"}:
                yield row


@contextlib.contextmanager
def claimed(folder: Path, definition: Definition) -> Iterator[Callable[[Row], None]]:
    """Hold a folder that is new or already this campaign's, and give the function that records a run."""
    with locked(folder):
        _check_owner(folder, definition)
        with replacing(folder / DEFINITION) as file:
            json.dump(definition.model_dump(), file, indent=1)
        with (folder / JOURNAL).open("ab") as journal:

            def record(row: Row) -> None:
                # The line end comes first, to close any line that was cut.
                journal.write(b"\n" + json.dumps(row, separators=(",", ":")).encode())
                journal.flush()

            yield record


@contextlib.contextmanager
def replacing(path: Path, encoding: str = "utf-8") -> Iterator[IO[str]]:
    """A text file in a claimed folder, which takes the place of `path` only once it is whole."""
    with (
        whole_file(path, _permission(path.name)) as draft,
        draft.open("w", encoding=encoding, errors="replace", newline="") as file,
    ):
        yield file


def _permission(name: str) -> Permission:
    return Permission(overwrite=True, ours=bearing(_SIGNATURES[name]))


def _check_owner(folder: Path, definition: Definition) -> None:
    if (folder / DEFINITION).exists():
        if difference := read_definition(folder).difference(definition):
            raise InputError(
                f"{folder} holds the results of another campaign, which differs in {difference}. "
                "Choose another folder"
            )
        for name in TABLE, REPORT:
            _permission(name).check(folder / name)
    elif taken := [name for name in (JOURNAL, TABLE, REPORT) if (folder / name).exists()]:
        raise InputError(f"{folder} already holds a {taken[0]}, which would be lost. Choose another folder")
