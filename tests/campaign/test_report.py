"""The table, the report and their statistics."""

import csv
import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from sim3d.campaign.labels import label
from sim3d.campaign.results import load_results
from sim3d.campaign.running import run_campaign
from sim3d.campaign.statistics import boundaries, deciding_keys, percent, wilson_interval
from sim3d.errors import InputError

SCRIPT = "<script>document.title = 'ran'</script><b id=\"made\">$\\frac$"
FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "é;=1"]


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    """Names that a page or a spreadsheet might run, in every place that a name can reach."""
    ships = [
        {"name": SCRIPT, "model": "freeflyer"},
        {"name": "=1+1", "model": "freeflyer", "position": [-2, 0, 0], "velocity": [1, 0, 0]},
        {"name": "third", "model": "freeflyer", "position": [0, 50, 0]},
    ]
    vary = {
        "ship": {SCRIPT: {"mass": {"uniform": [9, 11]}}, "=1+1": {"velocity": {"x": {"grid": [-1, 1]}}}},
        "ship.third.name": {"grid": [*FORMULAS[1:], "<script>"]},
    }
    tables = {"name": SCRIPT, "description": SCRIPT, "scenario": {"duration": 3, "ship": ships}, "vary": vary}
    return run_campaign(tables, tmp_path_factory.mktemp("out") / "<script>", runs=12, workers=1)


def test_names_stay_text_in_the_table(hostile):
    with (hostile.folder / "runs.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["ship.third.name"] for row in rows[:6]] == [
        "'+1",
        "'-1",
        "'@SUM(A1)",
        "'\t'=1",
        "é;'=1",
        "<script>",
    ]
    assert rows[0]["ship.=1+1.velocity.x"] == "-1"
    assert "=1+1" in rows[-1]["detail"]
    assert not any(cell.startswith(("=", "+", "@")) for row in rows for cell in (*row, *row.values()))
    assert hostile.row(1)["ship.third.name"] == "+1"


def test_in_a_browser_the_report_is_whole_and_names_stay_text(hostile, reference):
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or pytest.skip("chromium is not on the PATH")
    quiet = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
    ]
    with (
        playwright.sync_playwright() as driver,
        driver.chromium.launch(executable_path=chromium, args=quiet) as browser,
    ):
        for results in (reference, hostile):
            page, asked = browser.new_page(), []
            page.on("request", lambda request, asked=asked: asked.append(request.url))
            page.goto((results.folder / "report.html").as_uri())
            assert len([url for url in asked if not url.startswith("data:")]) == 1
            widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
            assert len(widths) >= 3
            assert all(widths)
            assert f"{results.passed} of 12 runs" in page.inner_text(".tile")
            failed = results.table["run"][~results.table["passed"]]
            assert sorted(page.locator(".command").all_text_contents()) == sorted(
                map(results.command, failed)
            )
        assert page.locator("script, #made").count() == 0
        assert page.inner_text("h1") == SCRIPT
        assert SCRIPT in page.text_content("details")


def test_margins_stops_and_a_grid_cut_short_are_pointed_out(tmp_path):
    vary = {"contact_test.closing_speed": {"grid": [0.08, 0.3, 0.7]}}
    results = run_campaign({"scenario": "contact", "vary": vary}, tmp_path, runs=2, workers=1)
    (short,), gentle, hard = results.notes(), results.row(1), results.row(2)
    assert "2 of the grid's 3" in short
    assert (results.stopped, results.failures) == ([2], {"loads outside the limits": [2]})
    assert gentle["load_margin"] == pytest.approx(1 - gentle["peak_compression"] / 3500, abs=0.01)
    assert hard["compression_margin"] == pytest.approx(1 - hard["peak_compression"] / 6500)
    page = (tmp_path / "report.html").read_text()
    assert f"Greatest force<b>{hard['peak_force']:,.0f} N</b>in run 2<" in page
    assert f">{hard['load_margin']:,.0%}</b>compression, in run 2" in page
    stops = page.partition("Runs that reached a stop")[2].partition("</details>")[0]
    assert "Closing speed (m/s)" in stops and "<tr><td>2</td>" in stops and "<tr><td>1</td>" not in stops


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("ship.capsule.ports.nose.stiffness", "capsule nose stiffness (N/m)"),
        ("ship.capsule.position.y", "capsule position y (m)"),
        ("contact_test.roll_rate_deg", "Roll rate (deg/s)"),
        ("peak_bending", "Peak bending (N m)"),
        ("my_own", "my_own"),
    ],
)
def test_a_value_is_labeled_with_its_name_and_unit(key, expected):
    assert label(key, ["my_own"]) == expected


def test_the_csv_file_keeps_every_digit(reference):
    with (reference.folder / "runs.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0]) == list(reference.table)
    assert [float(row["ship.pod.mass"]) for row in rows] == reference.table["ship.pod.mass"].tolist()
    assert (rows[2]["run"], rows[2]["passed"], rows[2]["time_to_latch"]) == ("3", "false", "")


def test_results_open_without_their_models_but_not_from_a_later_release(reference, tmp_path):
    file = shutil.copytree(reference.folder, tmp_path / "moved") / "campaign.json"
    file.write_text(file.read_text().replace("pod.urdf", "gone.urdf"))
    assert load_results(file.parent).row(7) == reference.row(7)
    file.write_text(json.dumps({"format": 2}))
    with pytest.raises(InputError, match="Upgrade"):
        load_results(file.parent)


@given(st.integers(1, 10**6), st.floats(0, 1))
def test_the_interval_is_wilsons(runs, share):
    passed = round(runs * share)
    expected = stats.binomtest(passed, runs).proportion_ci(method="wilson")
    assert wilson_interval(passed, runs) == pytest.approx(expected, abs=1e-12)


@given(st.integers(1, 999_999))
def test_a_rate_is_never_rounded_to_all_or_none(passed):
    assert 0 < float(percent(passed / 1e6)[:-1]) < 100


def test_the_value_that_decides_is_found_with_its_boundary():
    speed, roll, mass = np.random.default_rng(0).random((3, 500))
    table = {"roll": roll, "speed": speed, "mass": mass, "passed": speed < 0.7}
    assert deciding_keys(table, ["roll", "speed", "mass"]) == ["speed"]
    below, above = boundaries(speed, table["passed"])
    assert (below.rate, below.high) == (1, speed[speed < 0.7].max())
    assert (above.rate, above.low) == (0, speed[speed > 0.7].min())


def test_runs_that_the_standard_does_not_cover_are_pointed_out_and_kept_out_of_the_margins(tmp_path):
    fixed = {"ship.capsule.ports.nose.rate_table": {"x": [[0.02, 1000], [0.1, 2000]]}}
    vary = {"ship.capsule.mass": {"grid": [15e3, 60e3]}}
    results = run_campaign({"scenario": "contact", "set": fixed, "vary": vary}, tmp_path, workers=1)
    assert results.unjudged.tolist() == [False, True]
    assert "The loads of 1 of the 2 runs were not judged" in results.notes()[0]
    margins = (tmp_path / "report.html").read_text().partition("Load margins")[2].partition("</table>")[0]
    assert [f"{bending:,.0f}" in margins for bending in results.table["peak_bending"]] == [True, False]


def test_a_campaign_with_no_load_limits_at_all_says_so_and_how_to_give_them(tmp_path):
    campaign = {"scenario": "contact", "set": {"ship.capsule.mass": 26_500}, "runs": 1}
    results = run_campaign(campaign, tmp_path / "bare", workers=1)
    (note,), page = results.notes(), (tmp_path / "bare/report.html").read_text()
    assert "1 of the 1 runs were not judged" in note and "load_limits.compression = 3500" in note
    assert "Loads not judged" in page and "give load_limits" in page and "<h2>Loads</h2>" in page
    assert results.summary()["unjudged"] == [1]
    campaign["set"]["load_limits.compression"] = 3500
    assert run_campaign(campaign, tmp_path / "judged", workers=1).notes() == []


def test_travel_that_the_hulls_leave_no_room_for_is_pointed_out(tmp_path):
    vary = {"ship.capsule.ports.nose.travel": {"grid": [0.1, 0.15]}}
    results = run_campaign({"scenario": "contact", "vary": vary}, tmp_path, workers=1)
    (note,) = results.notes()
    assert "collide at a stroke of 0.115 m" in note and "in 1 of the runs" in note
