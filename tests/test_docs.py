import re
import tomllib
from pathlib import Path

import pytest

import sim3d

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(text_of(page))], ids=lambda p: p.name
)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for example in EXAMPLE.findall(text_of(page)):
        exec(compile(example, page.name, "exec"), names)
    assert len(names) > 2


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", text_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors_of(target)), f"{path}#{anchor}"


@pytest.mark.parametrize(
    ("page", "block", "passes", "fails"), [("size-a-damper", 0, 5, 2), ("test-a-controller", 1, 6, 10)]
)
def test_the_worked_campaigns_pass_and_fail_where_their_pages_say(page, block, passes, fails):
    text, names = text_of(ROOT / f"docs/{page}.md"), {"PILOTS": {}}
    if "PILOTS" in text:
        exec("\n".join(EXAMPLE.findall(text)), names)
    campaign = sim3d.load_campaign(tomllib.loads(re.findall(r"(?s)```toml\n(.*?)```", text)[block]))
    for number in (passes, fails):
        with sim3d.Run(campaign.scenario_of(number), pilots=names["PILOTS"]) as run:
            assert run.fly().ok == (number == passes)


def test_the_worked_damper_latches_at_the_fast_tilted_corners():
    corners = re.findall(r"(?s)```toml\n(.*?)```", text_of(ROOT / "docs/size-a-damper.md"))[1]
    campaign = sim3d.load_campaign(tomllib.loads(corners))
    # Three with no offset, and one with every condition at its limit.
    for number in (109, 115, 120, 192):
        with sim3d.Run(campaign.scenario_of(number)) as run:
            assert run.fly().ok
            arrival = run.world.ships["capsule"].ports["aft"].loads.conditions
        assert (arrival.closing_speed, arrival.pitch_yaw_deg) == pytest.approx((0.1, 4), rel=0.05)


def test_the_verification_table_names_tests_that_exist():
    source = "".join(map(text_of, ROOT.glob("tests/**/test_*.py")))
    named = re.findall(r"`(test_\w+)`", text_of(ROOT / "docs/verification.md"))
    assert named and [name for name in named if f"def {name}" not in source] == []
