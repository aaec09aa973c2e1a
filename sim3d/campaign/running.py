"""Runs a campaign to its table and report."""

import contextlib
import dataclasses
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sim3d.campaign.batch import Batch
from sim3d.campaign.cluster import fly_on_ray
from sim3d.campaign.definition import Campaign, CampaignLike, load_campaign
from sim3d.campaign.folder import CRASHED, LOST, claimed, read_journal
from sim3d.campaign.results import Results
from sim3d.campaign.workers import Worker, fly_here, usable_cores
from sim3d.errors import InputError, full_disk_explained, number
from sim3d.model.files import PathLike
from sim3d.scenario.own_code import Measure, OwnCode, Pilots

MAX_WORKERS = 1024


class Progress(NamedTuple):
    """How many runs are recorded, how many of those passed, and how many there will be."""

    done: int
    passed: int
    total: int


def run_campaign(
    campaign: CampaignLike,
    out: PathLike,
    *,
    runs: int | None = None,
    seed: int | None = None,
    changes: Mapping[str, Any] | None = None,
    pilots: Pilots | None = None,
    measure: Measure | None = None,
    compare: Sequence[str] | Mapping[str, Any] | None = None,
    workers: int | None = None,
    ray: str | None = None,
    progress: Callable[[Progress], None] | None = None,
) -> Results:
    """Fly the runs that the folder `out` does not yet hold, then write its table and report.

    `pilots` are the user's own, for `do = "pilot"` and `compare`, and `measure(run)` gives more columns.
    `workers` is the number of processes (by default, one for each core), and `ray` a cluster's address.
    `progress` is called before the first run and after each. On Ctrl-C, the table and the report are written
    for the runs so far, and the KeyboardInterrupt goes on.
    """
    code = OwnCode({} if pilots is None else pilots, measure)
    loaded = load_campaign(
        campaign, runs=runs, seed=seed, changes=changes, compare=compare, own_measurements=measure is not None
    )
    return fly_campaign(loaded, code, Path(out), workers=workers, ray=ray, progress=progress)


def fly_campaign(
    campaign: Campaign,
    code: OwnCode,
    folder: Path,
    *,
    workers: int | None,
    ray: str | None,
    progress: Callable[[Progress], None] | None,
) -> Results:
    """`run_campaign`, for a campaign and code that have been loaded."""
    if workers is not None and ray is not None:
        raise InputError("workers is for this machine, and a Ray cluster uses all its cores. Give only one")
    count = usable_cores() if workers is None else int(number("workers", workers, 1, MAX_WORKERS))
    batch = Batch(campaign, code)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. The results need a folder")
    # Fewer runs than are already there would shorten the table.
    last = max((row["run"] for row in read_journal(folder)), default=0)
    cases = max(campaign.cases, campaign.case_of(last))
    batch.campaign = dataclasses.replace(campaign, runs=campaign.runs_of(cases)[-1])
    total, tell = batch.campaign.runs, progress or (lambda _: None)
    advice = (
        f"The runs that have finished are safe in {folder}. Make room, and run the campaign again to go on"
    )
    with full_disk_explained(advice), contextlib.ExitStack() as stack:
        count = min(count, total) if ray is None else 0
        pool = [stack.enter_context(contextlib.closing(Worker(batch))) for _ in range(count)]
        # The check and this import take about as long as the workers need to start.
        batch.check()
        from sim3d.campaign.report import publish

        record = stack.enter_context(claimed(folder, batch.definition))
        # A crash may have been the machine's doing, and only flying the run again can tell.
        flown = (row for row in read_journal(folder) if row["reason"] not in (CRASHED, LOST))
        done = {row["run"]: row["passed"] for row in flown}
        waiting = [run for run in range(1, total + 1) if run not in done]
        passed = sum(done.values())
        rows = fly_here(pool, waiting) if ray is None else fly_on_ray(batch, waiting, ray)
        try:
            tell(Progress(len(done), passed, total))
            with contextlib.closing(rows):
                for finished, row in enumerate(rows, len(done) + 1):
                    record(row)
                    passed += row["passed"]
                    tell(Progress(finished, passed, total))
            return publish(folder)
        except KeyboardInterrupt:
            publish(folder)
            raise
