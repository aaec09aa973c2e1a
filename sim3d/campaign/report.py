"""The report: one HTML page that needs no other file."""

import json
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from sim3d.campaign.criteria import QUANTITIES
from sim3d.campaign.folder import REPORT, TABLE, replacing
from sim3d.campaign.labels import label, words
from sim3d.campaign.plots import pictures
from sim3d.campaign.results import Results
from sim3d.campaign.statistics import (
    MAX_DECIDING,
    as_text,
    boundaries,
    deciding_keys,
    influences,
    percent,
    signed,
)
from sim3d.docking.load_limits import LOAD_UNITS

MAX_KEYS_LISTED = 8
MAX_FAILURES_LISTED = 5000
"""For each reason. The table has all of them."""


def publish(folder: Path) -> Results:
    """Write the table and the report of the runs that a folder holds."""
    results = Results(folder)
    results.write_table()
    _write_report(results)
    return results


def _write_report(results: Results) -> None:
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    pages.filters |= {
        "text": as_text,
        "percent": percent,
        "signed": signed,
        "label": lambda key: label(key, results.own),
        "words": lambda key: key if key in results.own else words(key),
        "json": lambda v: json.dumps(v, ensure_ascii=False),
    }
    template = pages.get_template("report.html")
    page = template.generate(
        results=results,
        campaign=results.campaign,
        tables=results.campaign.as_tables(),
        sections=[_section(part) for part in results.parts],
        pairings=results.pairings(),
        units=results.units,
        most_listed=MAX_FAILURES_LISTED,
        table_file=TABLE,
    )
    with replacing(results.folder / REPORT) as file:
        file.writelines(page)


def _section(results: Results) -> dict[str, Any]:
    """What the page tells of all the runs, or of each compared pilot's: pooled, they describe neither."""
    table, keys = results.table, results.varied
    deciding = deciding_keys(table, keys)
    return {
        "results": results,
        "pictures": pictures(results),
        "boundaries": {key: boundaries(table[key], table["passed"]) for key in deciding},
        "shown_keys": deciding or list(influences(table, keys))[:MAX_DECIDING],
        "ranked_keys": list(influences(table, keys))[:MAX_KEYS_LISTED],
        "spans": _spans(results),
        "margins": _margins(results),
    }


def _margins(results: Results) -> list[dict[str, Any]]:
    """For each load, the run with the least margin, and how many runs exceeded the limit."""
    table, rows = results.table, []
    for name, unit in LOAD_UNITS.items():
        if np.isfinite(margins := table[f"{name}_margin"]).any():
            worst = np.nanargmin(margins)
            row = {
                "name": name,
                "unit": unit,
                "peak": table[f"peak_{name}"][np.isfinite(margins)].max(),
                "run": table["run"][worst],
            }
            rows.append(row | {"margin": margins[worst], "over": (margins < 0).sum()})
    return rows


def _spans(results: Results) -> list[tuple[str, str, list[float], int]]:
    """Each quantity's unit, its least, median, 99th percentile and most, and the run that had the most."""
    spans = []
    for name, unit in results.units.items():
        is_load = name in QUANTITIES and name.startswith("peak_")
        among = np.isfinite(results.table[name]) & ~(results.blows() & is_load)
        if peak := results.peak(name, among):
            values = np.where(among, results.table[name], np.nan)
            spans.append((name, unit, np.nanpercentile(values, [0, 50, 99, 100]).tolist(), peak[1]))
    return spans
