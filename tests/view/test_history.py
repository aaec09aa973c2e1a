"""The steps, events and results that pages are given."""

from itertools import pairwise

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import sim3d
from sim3d.events import Contact, Event
from sim3d.render import Snapshot, snapshot_of
from sim3d.render.marks import hardest_contacts
from sim3d.scenario.run import Run
from sim3d.view import history
from sim3d.view.changes import end_event
from sim3d.view.history import History


def marks_of(run, seconds):
    news = run.world.events.follow()
    told = History(snapshot_of(run.world))
    for _ in range(round(seconds / run.world.dt)):
        told.add(snapshot_of(run.world), [news.popleft() for _ in range(len(news))])
        run.step()
    told.add(snapshot_of(run.world), [end_event(run.world.time, True, "every command was done")])
    return told.marks


def test_faults_and_stages_are_events_with_names_and_times():
    with Run("damaged-dock") as run:
        marks = [(round(mark.time, 1), mark.text) for mark in marks_of(run, 125)[:-1]]
    assert [mark for mark in marks if not mark[1].startswith("pilot")] == [
        (20, "fault: front_port_top_x stuck off"),
        (60, "damage: rear_starboard_bottom_y at 40% thrust"),
        (100, "fault: front_starboard_top_z stuck on"),
        (120, "fault: front_starboard_top_z stuck off"),
    ]
    assert "pilot: close to 5 m" in dict(marks).values()


@pytest.mark.parametrize(
    ("seconds", "title"), [(1, "Met outside the limits"), (200, "Docked, outside the limits")]
)
def test_a_contact_outside_the_limits_is_no_success_even_in_a_run_that_passes(seconds, title):
    ships = [{"name": name, "model": name} for name in ("station", "capsule")]
    test = {"ship": "capsule", "port": "nose", "target": "station.forward", "closing_speed": 0.12}
    with Run({"ship": ships, "contact_test": test}) as run:
        (result,) = [mark.result for mark in marks_of(run, seconds) if mark.result]
    assert (result.title, result.good) == (title, False)
    assert (result.rows[0].value, result.rows[0].exceeded) == ("0.120 m/s", True)


def test_a_failed_run_never_ends_as_a_success():
    told = History(first := Snapshot(()))
    (mark,) = told.add(first, [end_event(0.0, False, "time ran out")])
    assert (mark.tone, mark.result.title, mark.result.text) == ("bad", "The flight failed", "time ran out")


@pytest.fixture(scope="module")
def still():
    with sim3d.World() as world:
        world.add("freeflyer")
        return snapshot_of(world)


@settings(max_examples=20)
@given(length=st.integers(1, 1500), eventful=st.sets(st.integers(0, 1499), max_size=20))
def test_a_flight_of_any_length_keeps_its_start_its_events_and_an_even_sample(still, length, eventful):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(history, "MAX_FIGURES", 100)
        told = History(still)
        for step in range(length):
            events = [Event(kind="docked", time=step, ships=())] * (step in eventful)
            told.add(replace(still, time=float(step)), events, last=step == length - 1)
    times = [msgspec.json.decode(step.data)[1] for step in told.steps]
    assert times == sorted(set(times)) and len(times) <= 100
    assert {0, length - 1, *(step for step in eventful if step < length)} <= set(times)
    assert all(later - earlier <= 1 + length / 10 for earlier, later in pairwise(times))


def test_each_pair_of_ships_shows_its_hardest_touch():
    forces = {"ab": (5, 0, 0), "ba": (0, -9, 0), "ac": (0, 0, 0)}
    contacts = tuple(Contact(tuple(ships), (0, 0, 0), force, 0) for ships, force in forces.items())
    assert hardest_contacts(Snapshot((), 0.0, contacts)) == (contacts[1],)
