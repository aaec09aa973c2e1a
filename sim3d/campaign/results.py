"""A campaign's results, read from its folder."""

import copy
import csv
import functools
import json
import math
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np

from sim3d.campaign.criteria import FLAGS, QUANTITIES
from sim3d.campaign.definition import load_campaign, whose
from sim3d.campaign.folder import (
    CRASHED,
    INVALID,
    LOST,
    REPORT,
    TABLE,
    Row,
    read_definition,
    read_journal,
    replacing,
)
from sim3d.campaign.pairing import Pairing, pair
from sim3d.campaign.statistics import Column, wilson_interval
from sim3d.docking.hull_room import too_much_travel
from sim3d.docking.load_limits import LOAD_UNITS, LoadLimits
from sim3d.errors import MAX_MAGNITUDE, InputError, UnknownNameError
from sim3d.model.files import PathLike
from sim3d.processes import shell_command
from sim3d.scenario.own_code import MAX_MEASUREMENTS

SAMPLE_HISTORIES = 100
# A spreadsheet takes these for the start of a formula, also after what some locales split cells at.
_FORMULA = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=[\s\"]*[=+\-@])")


def _is_blow(measured: Mapping[str, Any]) -> Any:
    """For one run, or for a table of them. Only in runs with no `peak_tension` were stops rigid."""
    struck = measured["hit_stop"] | ((measured["collisions"] > 0) & (measured["peak_force"] > 0))
    return struck & np.isnan(measured.get("peak_tension", np.nan))


class Results:
    """`table` has a column (a numpy array) for each key, and a row for each recorded run, in order.

    What a run did not measure is NaN. `histories` holds the force of the first runs and of the hardest,
    among those with true loads. `own` names the columns that the user's `measure` gave.
    """

    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder).absolute()
        self._definition = read_definition(self.folder)
        self.campaign = load_campaign(self._definition.campaign, own_measurements=True)
        self.pilot: str | None = None
        """The one compared pilot whose runs these are, if they are the results `of` one."""
        self.histories: dict[int, Row] = {}
        size = self.campaign.runs
        columns: dict[str, Column] = {"run": np.zeros(size, int), "passed": np.zeros(size, bool)}
        columns |= {name: np.full(size, "", object) for name in ("reason", "detail")}
        if pilots := list(self.campaign.compared):
            places = np.arange(size)
            columns |= {
                "case": places // len(pilots) + 1,
                "pilot": np.array(pilots, object)[places % len(pilots)],
            }
        columns |= {key: np.full(size, np.nan) for key in self.campaign.spreads}
        columns |= {name: np.zeros(size, bool) for name in FLAGS}
        columns |= {name: np.full(size, np.nan) for name in QUANTITIES} | {"seed": np.zeros(size, int)}
        hardest: dict[str | None, tuple[float, int, Row]] = {}
        own = _OwnColumns(size)
        for row in read_journal(self.folder):
            if 1 <= (run := row["run"]) <= size:
                _fill(columns, row)
                own.fill(row)
                if (history := row.get("history")) and not _is_blow(row):
                    found, pilot = (row["peak_force"], run, history), self.campaign.pilot_of(run)
                    hardest[pilot] = max(hardest.get(pilot, found), found, key=lambda found: found[:2])
                    if run <= SAMPLE_HISTORIES:
                        self.histories[run] = history
        self.histories = dict(sorted(self.histories.items())) | {
            run: kept for _, run, kept in hardest.values()
        }
        # A later release may have a column of a name that the user once gave.
        added = {f"own {name}" if name in columns else name: column for name, column in own.in_order()}
        self.own = list(added)
        columns |= added
        recorded = columns["run"] > 0
        self.table = {name: columns.pop(name)[recorded] for name in list(columns)}

    def of(self, pilot: str) -> Self:
        """The results of one of the compared pilots."""
        if pilot not in self.campaign.compared:
            raise UnknownNameError("compared pilot", pilot, self.campaign.compared)
        part, chosen = copy.copy(self), self.table["pilot"] == pilot
        vars(part).pop("failures", None)
        part.pilot, part.table = pilot, {name: column[chosen] for name, column in self.table.items()}
        part.histories = {
            run: kept for run, kept in self.histories.items() if self.campaign.pilot_of(run) == pilot
        }
        return part

    @property
    def parts(self) -> list[Self]:
        """The results of each compared pilot, or else just these."""
        return [self] if self.pilot else [self.of(pilot) for pilot in self.campaign.compared] or [self]

    @property
    def varied(self) -> list[str]:
        """The keys of the varied values, less those that only other pilots' runs have."""
        return [key for key in self.campaign.spreads if not self.pilot or whose(key) in (None, self.pilot)]

    @property
    def units(self) -> dict[str, str]:
        """The measured quantities, the user's last, with their units if those are known."""
        return QUANTITIES | dict.fromkeys(self.own, "")

    def pairings(self) -> list[Pairing]:
        """Each compared pilot beside the first, on the same cases."""
        pilots = [] if self.pilot else list(self.campaign.compared)
        table = self.table | {
            name: np.where(self.blows(), np.nan, self.table[name])
            for name in QUANTITIES
            if name.startswith("peak_")
        }
        return [pair(table, pilots[0], pilot, self.units) for pilot in pilots[1:]]

    @property
    def runs(self) -> int:
        """How many runs have been recorded."""
        return len(self.table["run"])

    @property
    def passed(self) -> int:
        return int(self.table["passed"].sum())

    @property
    def pass_rate(self) -> float:
        return self.passed / max(self.runs, 1)

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% confidence interval of the pass rate."""
        return wilson_interval(self.passed, self.runs)

    @property
    def complete(self) -> bool:
        return self.runs == self._planned

    @property
    def ok(self) -> bool:
        """Whether every run was flown to its end, and enough of them passed, for each pilot."""
        unflown = self.failures.keys() & {INVALID, CRASHED, LOST}
        least = min(part.pass_rate for part in self.parts)
        return self.complete and not unflown and least >= self.campaign.required_pass_rate

    @property
    def _planned(self) -> int:
        return self.campaign.cases if self.pilot else self.campaign.runs

    @functools.cached_property
    def failures(self) -> dict[str, list[int]]:
        """The numbers of the failed runs, by reason, the commonest first."""
        found: dict[str, list[int]] = {}
        failed = ~self.table["passed"]
        for run, reason in zip(self.table["run"][failed].tolist(), self.table["reason"][failed], strict=True):
            found.setdefault(reason, []).append(run)
        return dict(sorted(found.items(), key=lambda item: -len(item[1])))

    def row(self, run: int) -> Row:
        """One run's values. What it did not measure is None."""
        place = int(np.searchsorted(self.table["run"], run))
        if place == self.runs or self.table["run"][place] != run:
            raise InputError(f"{self.folder} has no run {run}. It holds {self.runs}, numbered from 1")
        values = ((name, column.item(place)) for name, column in self.table.items())
        return {name: value if value == value else None for name, value in values}

    def peak(self, name: str, among: Column | bool = True) -> tuple[float, int] | None:
        """A column's greatest value and the run that had it. `among` is a mask of the runs to look at."""
        column = np.where(among, self.table[name], np.nan)
        if np.isnan(column).all():
            return None
        place = np.nanargmax(column)
        return float(column[place]), int(self.table["run"][place])

    def blows(self) -> Column:
        """Which runs' peaks are not true loads. Only results stored by the first release have any."""
        blows: Column = _is_blow(self.table)
        return blows

    def true_peak(self, name: str) -> tuple[float, int] | None:
        """`peak`, among the runs with true loads."""
        return self.peak(name, ~self.blows())

    @property
    def stopped(self) -> list[int]:
        """The numbers of the runs in which a mechanism ran out of travel and reached a stop."""
        runs: list[int] = self.table["run"][self.table["hit_stop"]].tolist()
        return runs

    @property
    def unjudged(self) -> Column:
        """Which runs had loads and no limits on them."""
        return np.asarray(np.isfinite(self.table["peak_tension"]) & np.isnan(self.table["load_margin"]))

    @property
    def is_judged(self) -> bool:
        """Whether load limits applied in any run."""
        return bool(np.isfinite(self.table["load_margin"]).any())

    @property
    def load_limits(self) -> dict[str, float]:
        """The steady limit on each load, if one set of limits judged every run that was judged."""
        if not self.is_judged or any("load_limits" in key for key in self.varied):
            return {}
        limits = LoadLimits(**self.campaign.scenario.get("load_limits", {}))
        return {name: getattr(limits, name) for name in LOAD_UNITS}

    def notes(self) -> list[str]:
        """What a reader must know, so as not to be misled by the figures."""
        campaign, notes = self.campaign, []
        if not self.complete:
            notes.append(f"Unfinished: {self.runs} of {self._planned} runs. Run the campaign again to go on.")
        if campaign.cases < campaign.grid_size:
            notes.append(f"These runs reach only {campaign.cases} of the grid's {campaign.grid_size} points.")
        if self.unjudged.any():
            notes.append(
                f"The loads of {self.unjudged.sum()} of the {self.runs} runs were not judged, so no load "
                "could fail them. The standard's limits cover only its own size of port, and visitors of "
                "5 to 25 t. To judge every run, give load_limits, as in "
                "load_limits.compression = 3500 under [set]: those that you leave out are the standard's."
            )
            if self.is_judged:
                notes[-1] += " The margins and the pictures of each load leave those runs out."
        if (cramped := np.isfinite(strokes := self.table["stroke_to_hulls"])).any():
            notes.append(
                f"{too_much_travel(strokes[cramped].min())} This holds in {cramped.sum()} of the runs."
            )
        if (blows := self.blows()).any():
            notes.append(
                f"In {blows.sum()} of the runs a mechanism hit its hard stop or a hull was struck. "
                "The peak of such a blow is an impulse over one contact step, and not a true load, so "
                "the figures and pictures of peak loads leave those runs out."
            )
        return notes

    def command(self, run: int | str) -> str:
        """The shell command that repeats just one run."""
        words = ["sim3d", "campaign", str(self.folder), "--run", str(run)]
        if self._definition.own_code:
            words += ["--code", self._definition.own_file or "FILE.py"]
        return shell_command(words)

    def summary(self) -> dict[str, Any]:
        """What `sim3d campaign --json` prints."""
        peaks = {name: self.true_peak(name) for name in QUANTITIES if name.startswith("peak_")}
        return {
            "ok": self.ok,
            "complete": self.complete,
            "runs": self.runs,
            "passed": self.passed,
            "pass_rate": self.pass_rate,
            "interval": self.interval,
            "seed": self.campaign.seed,
            "failures": self.failures,
            "stopped": self.stopped,
            "unjudged": self.table["run"][self.unjudged].tolist(),
            **{name: peak and {"value": peak[0], "run": peak[1]} for name, peak in peaks.items()},
            **(self._comparison() if self.campaign.compared and not self.pilot else {}),
            "notes": self.notes(),
            "table": str(self.folder / TABLE),
            "report": str(self.folder / REPORT),
        }

    def _comparison(self) -> dict[str, Any]:
        figures = "runs", "passed", "pass_rate", "interval"
        return {
            "pilots": {part.pilot: {name: getattr(part, name) for name in figures} for part in self.parts},
            "pairings": [
                pairing._asdict()
                | {"pass_rate": pairing.pass_rate._asdict()}
                | {"means": {name: mean._asdict() for name, mean in pairing.means.items()}}
                for pairing in self.pairings()
            ],
        }

    def write_table(self) -> None:
        """Write the CSV file. Excel needs a byte-order mark to read accents, and plain text needs none."""
        texts: list[Any] = [self.table, *(column for column in self.table.values() if column.dtype == object)]
        plain = all(str(text).isascii() for column in texts for text in column)
        with replacing(self.folder / TABLE, "utf-8" if plain else "utf-8-sig") as file:
            writer = csv.writer(file)
            writer.writerow(map(_cell, self.table))
            writer.writerows(zip(*map(_cells, self.table.values()), strict=True))


def load_results(folder: PathLike) -> Results:
    """The results in a campaign's folder, finished or not."""
    return Results(folder)


class _OwnColumns:
    """The user's measurements, in the order in which they gave them, whatever order the runs ended in."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._columns: dict[str, Column] = {}
        self._first_seen: dict[str, tuple[int, int]] = {}

    def fill(self, row: Row) -> None:
        for place, (name, value) in enumerate(row.get("own", {}).items()):
            if name not in self._columns:
                if len(self._columns) == MAX_MEASUREMENTS:
                    raise InputError(f"measure has given over {MAX_MEASUREMENTS} names, which is the limit")
                self._columns[name] = np.full(self._size, np.nan)
            self._columns[name][row["run"] - 1] = value
            self._first_seen[name] = min(self._first_seen.get(name, (row["run"], place)), (row["run"], place))

    def in_order(self) -> list[tuple[str, Column]]:
        return sorted(self._columns.items(), key=lambda item: self._first_seen[item[0]])


def _fill(columns: dict[str, Column], row: Row) -> None:
    place = row["run"] - 1
    for name, value in row.items():
        if value is not None and name in columns:
            columns[name][place] = value
    for key, value in row["varied"].items():
        is_number = type(value) in (int, float) and abs(value) <= MAX_MAGNITUDE
        if not is_number and columns[key].dtype != object:
            columns[key] = columns[key].astype(object)
        if not is_number and not isinstance(value, str):
            value = json.dumps(value, ensure_ascii=False)
        columns[key][place] = float(value) if is_number else value


def _cells(column: Column) -> Iterator[str]:
    return map(_cell, map(column.item, range(len(column))))


def _cell(value: object) -> str:
    if isinstance(value, str):
        return _FORMULA.sub("'", value)
    if isinstance(value, float):
        return "" if math.isnan(value) else repr(value).removesuffix(".0")
    return str(value).lower()
