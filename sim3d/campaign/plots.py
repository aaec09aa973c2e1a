"""The report's pictures."""

import base64
import io
import itertools
import math
import textwrap
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import EngFormatter

from sim3d.campaign.criteria import Bounds
from sim3d.campaign.labels import label, words
from sim3d.campaign.measuring import HISTORY_EDGES
from sim3d.campaign.results import Results
from sim3d.campaign.statistics import Column, bands, deciding_keys, influences, wilson_interval
from sim3d.docking.conditions import ContactLimits
from sim3d.docking.load_limits import LOAD_UNITS

_PASS, _FAIL, _INK = "#2b7bba", "#d95f02", "#333333"
_SHADES = LinearSegmentedColormap.from_list("pass rate", ["#f6b27f", "#f4f1ec", "#a9cdea"])
_STYLE: dict[str, object] = {
    "text.parse_math": False,  # A user's names are text, even those with dollar signs.
    "svg.fonttype": "none",
    "svg.hashsalt": "sim3d",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
}
_CONTACT_PAIRS = (
    ("lateral_offset", "closing_speed"),
    ("lateral_speed", "closing_speed"),
    ("lateral_offset", "pitch_yaw_deg"),
    ("lateral_offset", "lateral_speed"),
    ("roll_deg", "pitch_yaw_deg"),
    ("roll_rate_deg", "pitch_yaw_rate_deg"),
)
_LOAD_CAUSES = {
    "compression": "closing_speed",
    "tension": "closing_speed",
    "shear": "lateral_speed",
    "bending": "pitch_yaw_deg",
    "torsion": "roll_deg",
}
_WIDE_RANGE = 5
"""Loads that reach this many times their limit are drawn on a logarithmic scale above it."""
_MAX_DOTS = 3000
_MAX_CELLS = 40
_MAX_RATE_PLOTS = 6
_MAX_OWN_MAPS = 6
_MAX_LABELS = 24
_RUNS_PER_CELL = 12
_NOISE = 1e-4
"""A condition whose values all lie within this was not varied."""


class Picture(NamedTuple):
    """`source` is a data URL. Nothing in an image can run, whatever the names in it."""

    title: str
    source: str


def pictures(results: Results) -> dict[str, list[Picture]]:
    """The pictures for each section of the report."""
    sections = {
        "contact": _contact_maps,
        "varied": _varied_maps,
        "own": _own_maps,
        "rates": _rates,
        "loads": _loads,
        "margins": _margins,
    }
    style: Any = matplotlib.rcParamsDefault | _STYLE
    with matplotlib.rc_context(style), warnings.catch_warnings():
        # The browser draws the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph")
        return {
            name: list(map(_picture, draw(results))) if results.runs else []
            for name, draw in sections.items()
        }


def _contact_maps(results: Results) -> Iterator[Axes]:
    limits, table = ContactLimits(**results.campaign.scenario.get("limits", {})), results.table
    touched = ~np.isnan(table["closing_speed"])
    for pair in _CONTACT_PAIRS:
        if touched.any() and all(np.ptp(table[name][touched]) > _NOISE for name in pair):
            axes = _map(results, *pair)
            highs = [getattr(limits, name) for name in pair]
            floors = {"closing_speed": limits.min_closing_speed}
            left, bottom = (floors.get(n, -getattr(limits, n) * n.startswith("roll")) for n in pair)
            box = Rectangle((left, bottom), highs[0] - left, highs[1] - bottom, fill=False, ls="--", ec=_INK)
            axes.add_patch(box).set_zorder(5)
            axes.autoscale_view()
            yield axes


def _varied_maps(results: Results) -> Iterator[Axes]:
    table, keys = results.table, results.varied
    ranked = [key for key in influences(table, keys) if table[key].dtype != object and np.ptp(table[key]) > 0]
    deciding = [key for key in deciding_keys(table, keys) if key in ranked]
    for pair in itertools.combinations(ranked[: 3 if len(deciding) > 2 else 2], 2):
        # The maps of the conditions at contact have some of these pairs already.
        shown = {key.removeprefix("contact_test.") for key in pair} in map(set, _CONTACT_PAIRS)
        if not shown:
            yield _map(results, *pair)


def _own_maps(results: Results) -> Iterator[Axes]:
    """Each of the user's measurements, judged ones first, against the value that it follows most."""
    table, criteria = results.table, results.campaign.criteria
    for name in sorted(results.own, key=lambda name: name not in criteria)[:_MAX_OWN_MAPS]:
        known = np.isfinite(table[name])
        numbers = [key for key in (name, *results.varied) if table[key].dtype != object]
        changing = [key for key in numbers if known.any() and np.ptp(table[key][known]) > 0]
        if name not in changing:
            continue
        ties = {key: abs(np.corrcoef(table[key][known], table[name][known])[0, 1]) for key in changing[1:]}
        axes = _map(results, max(ties, key=ties.__getitem__, default="run"), name)
        if isinstance(bounds := criteria.get(name), Bounds):
            for end in filter(math.isfinite, bounds.ends):
                axes.axhline(end, ls="--", lw=1, color=_INK)
        yield axes


def _map(results: Results, across: str, up: str) -> Axes:
    axes, table = _axes(results, across, up), results.table
    known = np.isfinite(table[across]) & np.isfinite(table[up])
    x, y, passed = table[across][known], table[up][known], table["passed"][known]
    edges = _edges(x), _edges(y)
    runs, passes = (np.histogram2d(x, y, edges, weights=weights)[0] for weights in (None, passed * 1.0))
    rates = np.divide(passes, runs, out=np.full_like(runs, np.nan), where=runs > 0)
    axes.use_sticky_edges = False
    axes.pcolormesh(*edges, rates.T, cmap=_SHADES, vmin=0, vmax=1)
    _dots(axes, x, y, passed, table["hit_stop"][known])
    return axes


def _edges(values: Column) -> Column:
    """A cell for each of a grid's values, or else cells that hold enough runs to have a rate."""
    distinct = np.unique(values.round(9))
    if 1 < len(distinct) <= min(_MAX_CELLS, len(values) / 2):
        padded = np.r_[2 * distinct[0] - distinct[1], distinct, 2 * distinct[-1] - distinct[-2]]
        return np.asarray((padded[1:] + padded[:-1]) / 2)
    cells = int(np.clip(math.sqrt(len(values) / _RUNS_PER_CELL), 2, _MAX_CELLS))
    return np.linspace(values.min(), values.max(), cells + 1)


def _dots(axes: Axes, x: Column, y: Column, passed: Column, stopped: Column) -> None:
    size = float(np.clip(120 / math.sqrt(len(x)), 1.8, 5))
    for chosen, color, marker in ((passed, _PASS, "o"), (~passed, _FAIL, "X")):
        # A great many runs are thinned, but not so far that the rarer kind is lost.
        places = np.flatnonzero(chosen)[: max(_MAX_DOTS // 10, _MAX_DOTS * int(chosen.sum()) // len(x) + 1)]
        scale = 1.0 if marker == "X" else 0.7
        axes.plot(x[places], y[places], marker, color=color, markersize=size * scale, markeredgewidth=0)
    places = np.flatnonzero(stopped)[:_MAX_DOTS]
    axes.plot(x[places], y[places], "o", mfc="none", mec=_INK, markersize=1.7 * size, markeredgewidth=0.4)


def _rates(results: Results) -> Iterator[Axes]:
    table = results.table
    if 0 < results.passed < results.runs:
        for key in list(influences(table, results.varied))[:_MAX_RATE_PLOTS]:
            is_grid = results.campaign.spreads[key].size
            found = bands(table[key], table["passed"], _MAX_CELLS if is_grid else 8)
            axes, is_text = _axes(results, key, "pass rate (%)"), table[key].dtype == object
            if is_text:
                found = sorted(found, key=lambda band: band.rate)[:_MAX_LABELS]
                labels = [band.label if len(band.label) < 24 else "..." + band.label[-20:] for band in found]
                axes.set_xticks(range(len(found)), labels)
                if sum(map(len, labels)) > 40:
                    axes.tick_params("x", labelrotation=90, labelsize=7)
                    axes.set_position((0.19, 0.5, 0.78, 0.44))
                    axes.xaxis.set_label_coords(0.5, -0.95)
                axes.set_xlim(-0.5, len(found) - 0.5)
            x = range(len(found)) if is_text else [(band.low + band.high) / 2 for band in found]
            low, high = 100 * np.array([wilson_interval(band.passed, band.runs) for band in found]).T
            if results.runs > results.campaign.grid_size:
                axes.vlines(x, low, high, color=_PASS, alpha=0.3, linewidth=3)
            axes.plot(x, [100 * band.rate for band in found], "o" if is_text else "o-", color=_PASS, ms=4)
            axes.set_ylim(-4, 104)
            yield axes


def _loads(results: Results) -> Iterator[Axes]:
    table, peak = results.table, results.true_peak("peak_force")
    if peak is None or not results.histories:
        return
    axes = _axes(results, "time since first contact (s)", "force (N)")
    for run, history in results.histories.items():
        times, force = HISTORY_EDGES * history["seconds"], [*history["force"], history["force"][-1]]
        if run == peak[1]:
            axes.step(times, force, where="post", color=_INK, lw=1, label=f"run {run}", zorder=3)
        else:
            color = _PASS if results.row(run)["passed"] else _FAIL
            axes.step(times, force, where="post", color=color, lw=1, alpha=0.2)
    longest = max(history["seconds"] for history in results.histories.values())
    axes.set_xscale("function", functions=(lambda time: np.sqrt(np.abs(time)), np.square))
    axes.set(xlim=(0, longest), xticks=[float(f"{longest * s:.1g}") for s in (0, 0.02, 0.1, 0.3, 0.65)])
    axes.xaxis.set_major_formatter("{x:g}")
    axes.legend(frameon=False, loc="upper right")
    yield axes

    touched = ~np.isnan(table["peak_force"]) & ~results.blows() & ~(results.unjudged & results.is_judged)
    passed = table["passed"][touched]
    pairs = [("closing_speed", "peak_force"), ("lateral_offset", "peak_torque")]
    if np.isfinite(table["peak_tension"]).any():
        pairs = [(across, f"peak_{name}") for name, across in _LOAD_CAUSES.items()]
    for across, up in pairs:
        if np.ptp(table[across][touched]) > _NOISE:
            axes = _axes(results, across, up)
            _dots(axes, table[across][touched], table[up][touched], passed, table["hit_stop"][touched])
            if limit := results.load_limits.get(up.removeprefix("peak_")):
                axes.axhline(limit, ls="--", lw=1, color=_INK)
            if axes.get_ylim()[1] > _WIDE_RANGE * (limit or math.inf):
                axes.set_yscale("symlog", linthresh=limit)
                axes.set_ylim(top=1.3 * table[up][touched].max())
            axes.set_ylim(bottom=0)
            yield axes
    for name in ("peak_force", "peak_torque"):
        values, axes = table[name][touched], _axes(results, name, "runs")
        edges = np.linspace(0, values.max() or 1.0, 31).tolist()
        for chosen, color in ((np.ones_like(passed), _FAIL), (passed, _PASS)):
            axes.stairs(np.histogram(values[chosen], edges)[0], edges, fill=True, color=color, linewidth=0)
        yield axes


def _margins(results: Results) -> Iterator[Axes]:
    """Each run's margin in each load. Those far past a limit stand at the picture's edge."""
    table = results.table
    if (judged := np.isfinite(table["load_margin"])).any():
        axes = _axes(results, "margin (% of the limit)", "")
        spread = np.linspace(-0.3, 0.3, judged.sum())
        for place, name in enumerate(LOAD_UNITS):
            margins = 100 * table[f"{name}_margin"][judged].clip(-1)
            _dots(axes, margins, place + spread, table["passed"][judged], table["hit_stop"][judged])
        axes.axvline(0, ls="--", lw=1, color=_INK)
        axes.set_yticks(range(len(LOAD_UNITS)), map(words, LOAD_UNITS))
        axes.set_position((0.23, 0.17, 0.74, 0.77))
        axes.invert_yaxis()
        yield axes


def _axes(results: Results, across: str, up: str) -> Axes:
    axes = Figure((4.2, 3.2)).add_axes((0.19, 0.17, 0.78, 0.77))
    axes.set(xlabel=_wrapped(label(across, results.own)), ylabel=_wrapped(label(up, results.own)))
    axes.locator_params(nbins=5)
    # Placing these by measuring the ticks would take a third of the time.
    axes.set_title("", y=1)
    axes.xaxis.set_label_coords(0.5, -0.115)
    axes.yaxis.set_label_coords(-0.15, 0.5)
    return axes


def _wrapped(text: str) -> str:
    return textwrap.fill("".join(filter(str.isprintable, text)), 48, max_lines=2)


def _picture(axes: Axes) -> Picture:
    svg, figure = io.BytesIO(), axes.figure
    assert isinstance(figure, Figure)
    for axis in (axes.xaxis, axes.yaxis):
        if axis.get_view_interval()[1] >= 1e4:
            axis.set_major_formatter(EngFormatter(sep=""))
    figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    source = "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
    return Picture(" against ".join(filter(None, (axes.get_ylabel(), axes.get_xlabel()))), source)
