"""Campaign files: what they mean, how people save them, and what is refused."""

import time
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from sim3d.campaign.batch import Batch
from sim3d.campaign.definition import load_campaign
from sim3d.campaign.spread import Spread
from sim3d.campaign.stock import stock_campaigns
from sim3d.errors import InputError, Sim3dError
from sim3d.model.loading import load_model

POD = Path(__file__).with_name("pod.toml").read_text()
SPEED = "contact_test.closing_speed"


def varying(spread, **more):
    return load_campaign({"scenario": "contact", "vary": {SPEED: spread}} | more)


def checked(tmp_path, text):
    file = tmp_path / "test.toml"
    file.write_text(text, "utf-8")
    Batch(load_campaign(file)).check()


@pytest.mark.parametrize(
    ("spread", "oracle"),
    [
        ({"uniform": [2, 5]}, stats.uniform(2, 3)),
        ({"log_uniform": [1, 1000]}, stats.loguniform(1, 1000)),
        ({"normal": [3, 2]}, stats.norm(3, 2)),
        ({"normal": [3, 2], "within": [2, 9]}, stats.truncnorm(-0.5, 3, 3, 2)),
    ],
)
def test_draws_follow_their_distributions(spread, oracle):
    campaign = varying(spread)
    draws = [campaign.values(run)[SPEED] for run in range(1, 20_001)]
    assert stats.kstest(draws, oracle.cdf).pvalue > 0.01


def test_choices_are_even_and_distinct():
    campaign = varying({"choice": [0, 1, 2, 3], "count": 2})
    draws = np.array([campaign.values(run)[SPEED] for run in range(1, 2001)])
    assert (draws[:, 0] != draws[:, 1]).all()
    assert stats.chisquare(np.bincount(draws.ravel())).pvalue > 0.01


def test_a_grid_is_covered_in_order_and_then_again():
    vary = {"ship.capsule.mass": {"grid": [1e4, 2e4]}, SPEED: {"range": [0.1, 0.3], "steps": 3}}
    campaign = load_campaign({"scenario": "contact", "vary": vary})
    points = [(mass, speed) for mass in (1e4, 2e4) for speed in (0.1, 0.2, 0.3)]
    assert campaign.runs == 6
    assert [tuple(campaign.values(run).values()) for run in range(1, 13)] == points * 2


def test_a_draw_depends_only_on_the_seed_the_run_and_its_key():
    alone = varying({"uniform": [0, 1]}, runs=500)
    beside = varying(None, vary={"dt": {"uniform": [0, 1]}, SPEED: {"uniform": [0, 1]}})
    assert alone.values(412)[SPEED] == beside.values(412)[SPEED] != beside.values(412)["dt"]
    assert alone.values(412) != varying({"uniform": [0, 1]}, seed=1).values(412)
    assert len({alone.seed_of(run) for run in range(1, 100)}) == 99
    # Stored results are repeated from these, so no release may change them.
    assert load_campaign("capture-margin").values(1)[SPEED] == 0.3708064357233291
    assert alone.seed_of(1) == 1691992727


def test_keys_reach_ships_commands_vectors_and_tables():
    ships = [{"model": "station"}, {"name": "v1.2", "model": "capsule", "position": [-9, 0, 0]}]
    campaign = load_campaign(
        {
            "scenario": {"ship": ships, "command": [{"do": "wait", "seconds": 1}]},
            "set": {"ship": {"v1.2": {"ports": {"nose": {"stiffness": 5.0}}}}, "command.1.seconds": 7},
            "vary": {'ship."v1.2".position.z': {"grid": [3]}, "ship.station": {"grid": [{"mass": 2}]}},
        }
    )
    for same in (campaign, load_campaign(campaign)):
        scenario = same.scenario_of(1)
        assert scenario["ship"][0] == {"name": "station", "model": "station", "mass": 2}
        assert scenario["ship"][1]["position"] == [-9, 0, 3]
        assert scenario["ship"][1]["ports"] == {"nose": {"stiffness": 5.0}}
        assert scenario["command"][0]["seconds"] == 7


def test_a_change_fixes_a_value_that_the_campaign_varies():
    campaign = load_campaign("capture-envelope", changes={SPEED: np.float32(0.25)})
    assert SPEED not in campaign.spreads
    assert campaign.scenario_of(3)["contact_test"]["closing_speed"] == 0.25


def test_a_change_that_the_variation_would_undo_is_refused():
    key = "ship.capsule.position"
    tables = {"scenario": "dock", "vary": {key: {"grid": [[-50, 1, 2]]}}}
    with pytest.raises(InputError, match="both set and varied"):
        load_campaign(tables, changes={f"{key}.y": 0})


def test_each_path_is_relative_to_where_it_is_written(tmp_path, monkeypatch):
    (tmp_path / "a/b").mkdir(parents=True)
    (tmp_path / "a/b/s.toml").write_text("".join(f'[[ship]]\nmodel = "{name}.urdf"\n' for name in "pqrs"))
    (tmp_path / "a/c.toml").write_text(
        "scenario = 'b\\s.toml'\nset.ship.q.model = 'm.urdf'\nvary.ship.r.model.grid = ['n.urdf', 'capsule']"
    )
    monkeypatch.chdir(tmp_path)
    campaign = load_campaign("a/c.toml", changes={"ship.s.model": Path("o.urdf")})
    expected = [str(tmp_path / name) for name in ("a/b/p.urdf", "a/m.urdf", "a/n.urdf", "o.urdf")]
    assert [ship["model"] for ship in campaign.scenario_of(1)["ship"]] == expected
    assert campaign.scenario_of(2)["ship"][2] == {"name": "r", "model": "capsule"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_file_saved_on_windows_means_the_same(lab, encoding):
    saved = lab / "été copy.toml"
    saved.write_text(POD.replace("pod/pod", "pod\\\\pod"), encoding, newline="\r\n")
    assert (
        Batch(load_campaign(saved)).definition.difference(Batch(load_campaign(lab / "pod.toml")).definition)
        is None
    )


@pytest.mark.parametrize("name", stock_campaigns())
def test_stock_campaigns_fly(name):
    row = Batch(load_campaign(name)).fly(1)
    assert row["closing_speed"] > 0
    assert row["passed"] or name == "capture-margin"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("run = 5", "Did you mean 'runs'"),
        ("runs = 0", "runs"),
        ("runs = 1000001", "1000000"),
        ("format = 2", "Upgrade"),
        ("[passes]", "Did you mean 'pass'"),
        ("pass.peak_forse.max = 1", "Did you mean 'peak_force'"),
        ("pass.peak_force.maxx = 1", "Did you mean 'max'"),
        ("pass.peak_force = 5000", "needs bounds"),
        ("pass.docked = 'yes'", "true, false"),
        ("[vary]\nruns = 5", "above the first table"),
        ("[pass]\nseed = 5", "above the first table"),
        ("vary.dt = [0.1, 0.2]", "does not say how"),
        ("vary.dt.unifrom = [0.1, 0.2]", "Did you mean 'uniform'"),
        ("vary.dt = { range = [1, 2], step = 3 }", "Did you mean 'steps'"),
        ("vary.dt = { range = [1, 2] }", "needs steps"),
        ("vary.dt = { uniform = [2, 1] }", "lower end"),
        ("vary.dt = { uniform = [0,1, 0,2] }", "at most 2"),
        ("vary.dt = { uniform = [1, 2], normal = [1, 2] }", "just one"),
        ("vary.dt = { normal = [0, 1], within = [50, 60] }", "next to nothing"),
        ("vary.dt = { grid = [nan] }", "finite"),
        ("vary.dt = { grid = [] }", "at least 1"),
        ("set.dt = 2027-01-01", "a date"),
        ("set.seed = 3", "above the first table"),
        ("set.dt = 1\nvary.dt.grid = [1]", "both"),
        ("vary.ship.capsul.mass.grid = [1]", "Did you mean 'capsule'"),
        ("vary.ship.capsule.mas.grid = [1]", "Did you mean 'mass'"),
        ("vary.ship.capsule.velocity.x.grid = [1]", "give all of ship.capsule.velocity"),
        ("vary.contact_test.closing_sped.grid = [1]", "Did you mean 'closing_speed'"),
        ("vary.ship.capsule.model.grid = ['capsule', 'gone.urdf']", "does not exist"),
        ("set.duration.x = 1", "has no part"),
    ],
)
def test_mistakes_are_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message) as caught:
        checked(tmp_path, f"scenario = 'contact'\n{text}")
    assert "test" in str(caught.value)


def test_what_is_not_a_campaign_is_named():
    for given_, message in [
        ("capture-envelop", "Did you mean 'capture-envelope'"),
        ({"ship": [{"model": "capsule"}]}, "is a scenario"),
        ({"scenario": "contakt"}, "Did you mean 'contact'"),
        ({"scenario": {"ship": [{"model": load_model("capsule")}]}}, "save_model"),
    ]:
        with pytest.raises(InputError, match=message):
            load_campaign(given_)


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(f"vary.k{n} = {{ range = [0, 1], steps = 1000000 }}" for n in range(200)),
        "\n".join(f"vary.k{n}.uniform = [0, 1]" for n in range(20_000)),
        "\n".join(f"set.k{n} = 1" for n in range(20_000)),
        "vary.dt.grid = " + "[" * 5000 + "]" * 5000,
        "#" * 3_000_000,
    ],
    ids=["grid", "varied", "set", "nesting", "size"],
)
def test_limits_are_refused_quickly(tmp_path, text):
    start = time.process_time()
    with pytest.raises(InputError, match="limit"):
        checked(tmp_path, f"scenario = 'contact'\n{text}")
    assert time.process_time() - start < 2


JUNK = [
    "",
    "0",
    "-1",
    "1e400",
    "9" * 400,
    "nan",
    "[]",
    "{}",
    "true",
    '""',
    '"a.b"',
    "[[1]]",
    "\0",
    ".",
    '"\\n"',
]


@settings(max_examples=250)
@given(st.data())
def test_a_corrupted_file_loads_or_is_refused(lab, data):
    words = POD.replace("\n", " \n ").replace("[0", "[ 0").replace(",", " ,").split(" ")
    place = st.integers(0, len(words) - 1)
    first, second = data.draw(place), data.draw(place)
    match data.draw(st.sampled_from(["cut", "swap", "junk", "junk value"])):
        case "cut":
            del words[first:second]
        case "swap":
            words[first], words[second] = words[second], words[first]
        case "junk":
            words[first] = data.draw(st.sampled_from(JUNK))
        case _:
            lines = POD.splitlines()
            line = first % len(lines)
            lines[line] = lines[line].partition("=")[0] + "=" + data.draw(st.sampled_from(JUNK))
            words = ["\n".join(lines)]
    try:
        checked(lab, " ".join(words))
    except Sim3dError as error:
        assert "test" in str(error)


KEYS = st.sampled_from(
    [*Spread.model_fields, "ship", "capsule", "model", "x", "1", "dt", "min", "ok"]
) | st.text(max_size=3)
VALUES = st.recursive(
    st.one_of(st.integers(-2, 3), st.floats(), KEYS, st.booleans()),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=2),
)


@settings(max_examples=250)
@given(st.sampled_from(["vary", "set", "pass"]), st.dictionaries(KEYS, VALUES, max_size=2))
def test_any_tables_load_or_are_refused(section, tables):
    try:
        campaign = load_campaign({"scenario": "contact", section: tables})
        scenario = campaign.scenario_of(2)
    except InputError:
        return
    assert load_campaign(campaign).scenario_of(2) == scenario
