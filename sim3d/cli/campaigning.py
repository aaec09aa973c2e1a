"""Runs a campaign, or one run of it, for someone at a terminal."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from rich import progress
from rich.text import Text

from sim3d.campaign.batch import Batch
from sim3d.campaign.criteria import QUANTITIES
from sim3d.campaign.definition import Campaign
from sim3d.campaign.folder import CRASHED, REPORT, TABLE, read_definition
from sim3d.campaign.measuring import Gauges
from sim3d.campaign.pairing import Pairing
from sim3d.campaign.results import Results
from sim3d.campaign.running import Progress, fly_campaign
from sim3d.campaign.statistics import as_text, boundaries, deciding_keys, percent, signed
from sim3d.cli.flight.flying import announce_compiling, finite, fly_and_report, open_run
from sim3d.cli.flight.summary import figure_table
from sim3d.cli.output import FAILED, INTERRUPTED, messages, print_json, results
from sim3d.errors import InputError
from sim3d.scenario.own_code import CodeError, OwnCode
from sim3d.scenario.report import report
from sim3d.scenario.run import Run

_MAX_REASONS = 8
_MAX_RUNS_NAMED = 5
_LOG_SECONDS = 10.0


def run_and_report(
    campaign: Campaign, code: OwnCode, out: Path, *, workers: int | None, ray: str | None, json: bool
) -> int:
    """Run to the end or to Ctrl-C, print how it went, and return the exit status."""
    announce_compiling()
    told: list[Progress] = []
    try:
        # Ray tells of a worker's death on standard output.
        with contextlib.redirect_stdout(sys.stderr), _progress_shown(told) as tell:
            found = fly_campaign(campaign, code, out, workers=workers, ray=ray, progress=tell)
    except KeyboardInterrupt:
        if told:
            _print_outcome(Results(out), json)
        return INTERRUPTED
    _print_outcome(found, json)
    return 0 if found.ok else FAILED


def repeat_and_report(
    campaign: Campaign, code: OwnCode, run: int, folder: Path | None, *, json: bool, **outputs: Any
) -> int:
    """Fly one run as `sim3d run` would, judged by the campaign. `folder` holds its results, if any does."""
    if run > campaign.runs:
        raise InputError(f"There is no run {run}: {campaign.name} has {campaign.runs} runs")
    batch = Batch(campaign, code)
    batch.check_measure()
    if folder and (difference := read_definition(folder).difference(batch.definition)):
        messages.print(f"Note: this may not match the run in {folder}, which differs in {difference}.")
    varied = campaign.values(run)
    if not json:
        pilot = campaign.pilot_of(run)
        whose = f": case {campaign.case_of(run)}, flown by {pilot}" if pilot else ""
        results.print(f"Run {run} of {campaign.name}{whose}", style="bold")
        for key, value in varied.items():
            results.print(f"  {key} = {as_text(value)}", soft_wrap=True)
    code = batch.code_for(run)
    with open_run(campaign.scenario_of(run), code=code) as flight:
        gauges = Gauges(flight)

        def describe(flight: Run) -> dict[str, Any]:
            told = report(flight) | {"run": run, "varied": varied}
            if not flight.finished:
                return told
            try:
                row = batch.judged(flight, gauges, code)
            except CodeError as error:
                return told | {"ok": False, "cause": "error", "reason": str(error)}
            told |= {"ok": row["passed"], "reason": row["detail"] or told["reason"]}
            ours = {name: row.get(name) for name in QUANTITIES} if json else {}
            return told | {"measured": ours | finite(row.get("own", {}))}

        title = f"{campaign.name}, run {run}"
        return fly_and_report(flight, json=json, title=title, describe=describe, **outputs)


@contextlib.contextmanager
def _progress_shown(told: list[Progress]) -> Iterator[Callable[[Progress], None]]:
    """A bar on a terminal, and otherwise a line now and then. The first report is kept in `told`."""
    bar = progress.Progress(
        progress.BarColumn(),
        progress.TextColumn("{task.description}"),
        progress.TimeRemainingColumn(),
        console=messages,
        transient=True,
        disable=not messages.is_terminal,
    )
    task, next_line = bar.add_task("Starting", total=None), 0.0

    def tell(now: Progress) -> None:
        nonlocal next_line
        if not told and now.done:
            messages.print(f"{now.done} of {now.total} runs are already recorded.")
        told[:] = told or [now]
        words = f"{now.done} of {now.total} runs, {now.done - now.passed} failed"
        bar.update(task, description=words, completed=now.done - told[0].done, total=now.total - told[0].done)
        if not messages.is_terminal and time.monotonic() >= next_line:
            next_line = time.monotonic() + _LOG_SECONDS
            messages.print(words)

    with bar:
        yield tell


def _print_outcome(found: Results, json: bool) -> None:
    if json:
        print_json(found.summary())
        return
    for part in found.parts:
        if part.pilot:
            results.print(f"\n{part.pilot}", style="bold underline")
        _print_runs(part)
    for pairing in found.pairings():
        _print_pairing(pairing, found)
    results.print(f"\nReport: {found.folder / REPORT}\nTable:  {found.folder / TABLE}", soft_wrap=True)


def _print_pairing(pairing: Pairing, found: Results) -> None:
    table = figure_table("On the same cases", pairing.first, pairing.second, "Difference", "95% interval")
    rows = {"pass rate (%)": (pairing.pass_rate, 100.0)}
    for name in ("time", "thruster_impulse", *found.own):
        if mean := pairing.means.get(name):
            rows[name + (f" ({unit})" if (unit := found.units[name]) else "")] = mean, 1.0
    for label, (row, scale) in rows.items():
        change, low, high = (signed(scale * value) for value in (row.change, row.low, row.high))
        table.add_row(
            label, as_text(scale * row.first), as_text(scale * row.second), change, f"{low} to {high}"
        )
    results.print("", table)
    results.print(
        f"Cases that only {pairing.first} passed: {len(pairing.only_first)}; only {pairing.second}: "
        f"{len(pairing.only_second)}. The means are of those that both passed."
    )


def _print_runs(found: Results) -> None:
    low, high = map(percent, found.interval)
    rate = Text(f"{found.passed} of {found.runs} runs passed", "bold green" if found.ok else "bold red")
    results.print(rate + f": {percent(found.pass_rate)} (95% confidence: {low} to {high})")
    for name in ("peak_force", "peak_torque"):
        if peak := found.true_peak(name):
            results.print(f"Greatest {name[5:]}: {as_text(peak[0])} {QUANTITIES[name]}, in run {peak[1]}")
    for note in found.notes():
        results.print(note, style="yellow")
    for key in deciding_keys(found.table, found.varied):
        table = figure_table(key, "Passed", "Rate")
        for band in boundaries(found.table[key], found.table["passed"]):
            table.add_row(band.label, f"{band.passed} of {band.runs}", percent(band.rate))
        results.print("", table)
    if found.failures:
        table = figure_table("Reason for failing", "Runs", "Such as")
        for reason, runs in list(found.failures.items())[:_MAX_REASONS]:
            table.add_row(reason, str(len(runs)), ", ".join(map(str, runs[:_MAX_RUNS_NAMED])))
        results.print("", table)
        first = next(iter(found.failures.values()))[0]
        for run in found.failures.get(CRASHED, [])[:1]:
            results.print(f"\nRun {run} crashed: {found.row(run)['detail']}", style="red", soft_wrap=True)
        results.print(f"\nTo see why a run failed: {found.command(first)}", soft_wrap=True)
