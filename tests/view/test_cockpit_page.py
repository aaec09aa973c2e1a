"""The cockpit in real headless Chromium, against the world that it flies."""

import contextlib
import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import sim3d
from sim3d.controllers import Dock
from sim3d.recording import Recording
from sim3d.view import Viewer
from sim3d.view.flights import Flights

PLUS = "Forward", "Left", "Up", "Roll right", "Nose down", "Nose left"
ARROWS = {"↑": "ArrowUp", "↓": "ArrowDown", "←": "ArrowLeft", "→": "ArrowRight"}
NEAR_THE_STATION = """
dt = 0.5
[[ship]]
name = "station"
model = "station"
[[ship]]
name = "capsule"
model = "capsule"
"""


@pytest.fixture
def cockpit(page, stepping):
    with contextlib.ExitStack() as stack:

        def attach(world, **options):
            viewer = stack.enter_context(stepping(Viewer(world, controls=True, port=0, **options)))
            page.open(viewer.url)
            return viewer

        yield attach


@pytest.fixture
def fly(page, stepping, tmp_path):
    """As `sim3d fly`, paused at the start."""

    @contextlib.contextmanager
    def begin(start, **options):
        (scenario := tmp_path / "mine.toml").write_text(NEAR_THE_STATION + start)
        flights = Flights(str(scenario), port=0, say=print, **options)
        flights.clock.pause()
        with stepping(flights):
            page.open(flights.url)
            page.shows("#clock", "0.5 s · paused")
            yield flights

    return begin


def number(text):
    return float(text.split()[0].rstrip("°"))


def advance(page, steps, dt):
    then = page.time
    for _ in range(steps):
        page.keyboard.press("Period")
    page.wait_for_function(
        "t => parseFloat(clock.textContent) > t || window.result", arg=then + (steps - 0.5) * dt
    )


def test_a_script_that_reads_only_the_page_docks_from_30_degrees_off(page, fly):
    page.set_viewport_size({"width": 320, "height": 400})
    with fly("position = [-36, 2, -1]\nattitude_deg = [30, 30, 30]") as flights:
        page.keyboard.press("KeyT")
        page.shows("[aria-pressed=true]", "Rates")
        while "Docked" not in page.text_content("#overlay"):
            assert page.time < 400 and "Crashed" not in page.text_content("#overlay")
            for cap in page.locator("#lineup kbd").all_text_contents():
                page.keyboard.press("Shift+" * cap.startswith("⇧") + ARROWS.get(cap[-1], f"Key{cap[-1]}"))
            advance(page, 3, 0.5)
        assert page.text_content("#result h2") == "Docked"
        world, shown = flights.world, page.table("result")
        assert [event.kind for event in world.events] == ["contact", "capture", "docked"]
        assert number(shown["Closing speed"][0]) == pytest.approx(world.events[0].closing_speed, abs=1e-3)
        assert number(shown["Time flown"][0]) == pytest.approx(world.events[-1].time - 0.5, abs=0.051)
        impulse = world.ships["capsule"].thrusters.impulse
        assert 1e3 * number(shown["Impulse used"][0]) == pytest.approx(impulse, rel=5e-3)

    with sim3d.Run(flights._scenario) as run:
        capsule = run.world.ships["capsule"]
        capsule.pilot = Dock(capsule.ports["nose"], run.world.ships["station"].ports["forward"])
        run.world.run(600, until=lambda: capsule.docked_ships)
        assert number(shown["Time flown"][1]) == pytest.approx(run.world.events[-1].time, abs=0.051)


def test_the_line_up_and_the_sights_are_true_from_any_attitude(page, cockpit):
    world = sim3d.World()
    station = world.add("station", velocity=(0.2, 0, 0.1), angular_velocity=(0, 0.002, 0.004))
    tilt = Rotation.from_euler("xyz", (140, 8, -6), degrees=True).as_quat()
    capsule = world.add("capsule", None, (-50, 3, 2), tilt, (0.5, -0.03, 0.12), (0.01, 0, -0.001))
    cockpit(world, camera="port", speed=0.1)
    page.keyboard.press("KeyP")
    page.shows("#clock", "paused")
    nose, target = capsule.ports["nose"], station.ports["forward"]
    to_body = Rotation.from_quat(capsule.orientation).inv().apply
    mated = Rotation.from_quat(target.orientation) * Rotation.from_euler("z", math.pi)
    turn = (mated * Rotation.from_quat(nose.orientation).inv()).as_rotvec(degrees=True)
    own, carried = (
        s.velocity + np.cross(s.angular_velocity, nose.position - s.position) for s in (capsule, station)
    )
    spin = np.degrees(capsule.angular_velocity - station.angular_velocity)
    rows = list(page.table("lineup").items())[1:]
    shown = np.array(
        [[number(cell) * (1 if way in PLUS else -1) for cell in cells[:2]] for way, cells in rows]
    ).T
    assert shown[0] == pytest.approx([*to_body(target.position - nose.position), *to_body(turn)], abs=0.051)
    assert shown[1] == pytest.approx([*to_body(own - carried), *to_body(spin)], abs=0.0051)

    def place(selector):
        return np.array(page.eval_on_selector(selector, "mark => [mark.getCTM().e, mark.getCTM().f]"))

    box = page.locator("#view").bounding_box()
    focal = min(box["height"], box["width"] / 1.75) / 2 / math.tan(math.radians(27.5))
    lens = nose.position - nose.axis * nose.mechanism.mating
    for mark, way in ("#cross path", target.position - lens), ("#velocity", own - carried):
        ahead, left, up = to_body(way)
        assert place(mark) - place("#reticle") == pytest.approx(-focal / ahead * np.array([left, up]), abs=1)

    middle, apart = place("#reticle"), place("#cross path") - place("#reticle")
    page.mouse.move(200, 150)
    page.mouse.down()
    page.mouse.move(215, 150)
    page.mouse.up()
    page.settle()
    assert np.abs(place("#reticle") - middle).max() > 20
    assert place("#cross path") - place("#reticle") == pytest.approx(apart, abs=4)


def test_a_crash_is_told_and_the_flight_can_be_rewound_or_started_again(page, fly, tmp_path):
    with fly("position = [-40, 2, 0]\nvelocity = [1.5, 0, 0]", out=tmp_path / "out") as flights:
        page.keyboard.press("KeyT")
        page.shows("[aria-pressed=true]", "Rates")
        page.keyboard.press("KeyR")
        page.control("Time warp").select_option("25x")
        page.press("Play")
        page.shows("#headline", "Crashed")
        crash = flights.world.events[0]
        assert "capsule hit station at 1.50 m/s" in page.text_content("#result")
        assert page.table("result")["Into the surface"] == [f"{abs(crash.speed):.2f} m/s"]
        page.shows("#clock", "paused")
        assert page.control("Camera").input_value() == "tracking" and page.time < crash.time + 0.6

        page.seek(5)
        page.press("Fly from here")
        page.shows("#notice", "Paused at the moment")
        assert flights.world.time == page.time == 5 and not page.locator("#result").count()
        rewound = flights.world.ships["capsule"].position.tolist()
        assert rewound == list(Recording(tmp_path / "out")[10].find("capsule").position) and rewound[2] > 0.1

        page.control("Scenario").select_option("contact")
        page.shows("h1", "contact")
        page.control("Time warp").select_option("fastest")
        page.shows("#headline", "Docked")
        first = flights.world
        page.locator("#result").get_by_text("Start again").click()
        page.wait_for_function("document.querySelector('h1').textContent == 'contact'")
        while flights.world is first:
            page.settle()
    assert sorted(path.parent.name for path in tmp_path.rglob("replay.html")) == [
        *("flight-2", "flight-3", "flight-4", "out")
    ]


def test_the_thrusters_tab_shows_the_world_also_after_a_reload(page, cockpit, wait_for):
    world = sim3d.World()
    ship = world.add("cruiser")
    ship.power_limit = 0
    ship.thrusters["bow_up"].fault, ship.thrusters["bow_down"].health = "stuck_on", 0.75
    for thruster in ship.pods["stern"]:
        thruster.auxiliary.mode = "backup"
    cockpit(world, speed=0.1)
    for _ in range(2):
        page.press("Thrusters", "tab")
        assert page.control("Power (%)").input_value() == page.control("Power").input_value() == "0"
        told = dict(title.split(": ") for title in page.locator("#nozzles title").all_text_contents())
        assert told["bow_up"] == "stuck on, auxiliary off"
        assert told["bow_down"] == "weak, health 75%, auxiliary off"
        assert page.locator("#nozzles .backup").count() == len(ship.pods["stern"].thrusters)
        page.control("Unit").select_option("pod stern")
        page.shows("#unit [aria-pressed=true]", "backup")
        page.reload()

    page.press("Thrusters", "tab")
    page.press("Repair")
    wait_for(lambda: all(thruster.health == 1 and not thruster.fault for thruster in ship.thrusters))
    page.control("Power").press("End")
    wait_for(lambda: ship.power_limit == math.inf)
    page.press("Events", "tab")
    page.shows("#events", "fault: bow_up stuck on")


def test_controls_keep_their_keys_and_a_refusal_changes_nothing(page, cockpit, wait_for):
    world = sim3d.World()
    station, capsule = world.add("station"), world.add("capsule", position=(-36, 1, 0))
    nose = capsule.ports["nose"]
    cockpit(world, speed=0.25)
    page.press("Dock")
    wait_for(lambda: capsule.pilot)
    pilot = capsule.pilot
    page.press("Undock")
    page.shows("#notice", "is not docked")
    page.control("Target").select_option("station.aft")
    page.press("Thrusters", "tab")
    for key in "Space", "ArrowUp":
        page.keyboard.press(key)
    page.control("Power (%)").fill("")
    for key in "KeyW", "KeyX", "Tab":
        page.keyboard.press(key)
    page.control("Unit").press("ArrowDown")
    assert capsule.power_limit == math.inf
    page.control("Power").press("ArrowLeft")
    page.shows("#power", "limit 19.0 kW")
    assert capsule.pilot is pilot and page.control("Unit").input_value().startswith("thruster ")
    assert "To station.forward" in page.text_content("#docking")

    page.control("Time warp").select_option("fastest")
    page.shows("#docking h2", "latched")
    page.control("Time warp").select_option("1x")
    assert nose.docked_to is station.ports["forward"]
    page.press("Fly", "tab")
    page.press("Coast")
    page.shows("#ship", "no pilot")
    assert page.text_content("#docking h2") == "To station.forwardlatched"
    assert page.control("Target").input_value() == "station.aft"
    assert page.text_content("#next") == "For the next command. Now: nose to station.forward."
    page.press("Undock")
    wait_for(lambda: nose.docked_to is None)
    pilot = capsule.pilot
    page.shows("#ship", "back away")
    page.press("Undock")
    page.press("Pause")
    page.shows("#clock", "paused")
    assert capsule.pilot is pilot


def test_each_ship_has_its_own_events_and_any_kind_is_shown(page, cockpit):
    world = sim3d.World()
    world.add("freeflyer", "one")
    world.add("freeflyer", "two", position=(5, 0, 0))
    world.events.append(
        sim3d.events.Event(kind="solar_flare", time=0.0, ships=("two",), rule="<b>", size=2.5)
    )
    world.ships["one"].thrusters[0].health = 0
    cockpit(world, speed=0.1)
    page.press("Events", "tab")
    page.shows("#events", "damage")
    assert page.locator(".event").all_text_contents() == [
        f"0.0 sdamage: {world.ships['one'].thrusters[0].name} out"
    ]
    page.control("Ship").select_option("two")
    page.shows("#events h2", "two")
    assert page.locator(".event").all_text_contents() == ["0.0 ssolar flare: rule <b>, size 2.5"]


def test_x_stops_the_spin_and_h_holds_by_a_drifting_station(page, cockpit, wait_for):
    world = sim3d.World()
    station = world.add("station", velocity=(0, 0.3, 0))
    capsule = world.add("capsule", position=(-60, 0, 0), velocity=(0, 0.2, 0), angular_velocity=(0.02, 0, 0))
    cockpit(world, speed=25)
    page.keyboard.press("KeyX")
    page.shows("#ship h2", "spin stopped")
    assert abs(capsule.angular_velocity[0]) < 1e-3 and capsule.velocity[1] == pytest.approx(0.2, abs=1e-3)
    page.keyboard.press("KeyH")
    page.shows("#ship h2", "holding")
    assert capsule.velocity == pytest.approx(station.velocity, abs=0.01)


def test_keys_thrust_while_held_and_cut_nothing_else(page, cockpit, wait_for):
    world = sim3d.World()
    ship = world.add("capsule")
    cockpit(world, speed=2)

    def next_steps():
        then = world.time
        wait_for(lambda: world.time > then + 0.25)

    page.keyboard.down("KeyW")
    page.keyboard.down("Space")
    page.shows("#notice", "capsule has no main engine")
    page.shows("#keys .held", "W")
    speed = ship.velocity[0]
    next_steps()
    assert ship.velocity[0] > speed + 0.01
    page.keyboard.up("Space")

    burning = ship.thrusters["front_port_top_z"]
    burning.fire(1000)
    page.keyboard.up("KeyW")
    wait_for(lambda: ship.pilot is None)
    next_steps()
    assert np.flatnonzero(ship.thrusters.thrusts).tolist() == [ship.thrusters.index(burning.name)]

    # A frame that takes the focus makes the window lose it, with no release of the key.
    page.keyboard.down("ArrowLeft")
    wait_for(lambda: ship.pilot)
    page.evaluate("document.body.appendChild(document.createElement('iframe')).contentWindow.focus()")
    wait_for(lambda: ship.pilot is None)
    page.keyboard.up("ArrowLeft")

    page.locator("#keys button", has_text="R").first.hover()
    page.mouse.down()
    wait_for(lambda: ship.pilot)
    page.close()
    wait_for(lambda: ship.pilot is None)


def test_a_gamepad_gives_thrust_in_proportion(page, cockpit, wait_for):
    world = sim3d.World()
    ship = world.add("capsule")
    cockpit(world, speed=2)
    page.evaluate("""() => {
      window.pad = { connected: true, axes: [0.1, -1, 0, 0], buttons: [] };
      navigator.getGamepads = () => [null, pad];
      dispatchEvent(new Event("gamepadconnected"));
    }""")
    wait_for(lambda: ship.thrusters.thrusts.any())
    full = ship.thrusters.thrusts.sum()
    page.evaluate("pad.axes[1] = -0.575")
    wait_for(lambda: ship.thrusters.thrusts.sum() == pytest.approx(full / 2, rel=0.01))
    page.evaluate("pad.connected = false")
    wait_for(lambda: ship.pilot is None)
    assert ship.velocity[0] > 0 and np.abs(ship.velocity[1:]).max() < 1e-6
