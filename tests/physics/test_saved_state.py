import copy
import pickle
from dataclasses import dataclass

import numpy as np
import pytest

import sim3d
from sim3d.controllers import Approach, Dock, Hold, Maneuver, Move, Push, StopSpin, Undock


def everything(world):
    """All that a user can see of a flight, as bytes."""
    values = [world.time]
    for ship in world.ships.values():
        values += [ship.position, ship.orientation, ship.velocity, ship.angular_velocity, ship.mass]
        values += [ship.thrusters.thrusts, ship.thrusters.impulse, [t.health for t in ship.thrusters]]
    stages = [getattr(ship.pilot, "stage", None) for ship in world.ships.values()]
    return np.hstack(values).tobytes(), stages, [event.as_dict() for event in world.events]


def pair(start=(-45, 4, 2)):
    world = sim3d.World(seed=3)
    station = world.add("station")
    capsule = world.add("capsule", position=start, angular_velocity=(0.01, 0.02, 0))
    return world, capsule, station


def by_pickle(thing):
    return pickle.loads(pickle.dumps(thing))


PILOTS = {
    "approach": lambda capsule, station: Approach((-90, 30, 0)),
    "hold": lambda capsule, station: Hold(),
    "maneuver": lambda capsule, station: Maneuver("yaw_port", seconds=5),
    "move": lambda capsule, station: Move((-3, 1, 0)),
    "stop_spin": lambda capsule, station: StopSpin(),
}


@pytest.mark.parametrize("name", PILOTS)
@pytest.mark.parametrize("steps", [0, 1, 37])
def test_a_copy_goes_on_bit_for_bit_and_leaves_the_original_alone(name, steps):
    flights = [pair(), pair()]
    for world, capsule, station in flights:
        capsule.pilot = PILOTS[name](capsule, station)
        capsule.apply((20, 0, 5), at=(1, 0, 0), frame="world", seconds=6)
        world.run(steps * world.dt)
    (never_copied, *_), (world, *_) = flights
    worlds = [copy.deepcopy(world), by_pickle(world), world, never_copied]
    for each in worlds:
        each.run(10)
        each.close()
    assert all(everything(each) == everything(never_copied) for each in worlds)


def test_a_docking_restored_in_any_stage_ends_the_same():
    world, capsule, station = pair()
    port, target = capsule.ports["nose"], station.ports["forward"]
    pilot = capsule.pilot = Dock(port, target)
    saved = {}
    while not pilot.done:
        world.step()
        if (pilot.stage, port.stage) not in saved:
            saved[pilot.stage, port.stage] = world.save_state()
    end, time, position = everything(world), world.time, capsule.position
    assert {stage for _, stage in saved} == {"free", "contact", "captured", "latched"}

    for (_, stage), state in saved.items():
        world.restore_state(state)
        assert (world.time, port.stage, capsule.pilot) == (state.time, stage, pilot)
        assert pilot.done or world.run(600, until=lambda: pilot.done)
        assert port.docked_to is target
        if stage == "contact":
            assert world.time == pytest.approx(time, abs=0.3)
            np.testing.assert_allclose(capsule.position, position, atol=0.005)
        else:
            assert everything(world) == end, stage


def test_a_second_docking_goes_on_bit_for_bit_in_a_copy_that_never_saw_the_first():
    world, capsule, station = pair()
    port, target = capsule.ports["nose"], station.ports["forward"]
    port.arrive(target, lateral_offset=0.06)
    capsule.pilot = Push(port, target)
    assert world.run(120, until=lambda: capsule.pilot.done)
    capsule.pilot = Undock(port)
    world.run(1)
    parting = by_pickle(world)
    for each in (world, parting):
        assert each.run(300, until=lambda each=each: each.ships["capsule"].pilot.done)
    assert everything(parting) == everything(world)

    capsule.pilot = Dock(port, target)
    other = copy.deepcopy(world)
    for each in (world, other):
        assert each.run(600, until=lambda each=each: each.ships["capsule"].pilot.done)
    assert port.docked_to is target
    assert everything(other) == everything(world)


def test_restoring_brings_back_what_was_lost_and_takes_out_what_was_added():
    world, capsule, station = pair()
    thruster, first_pilot, heard = capsule.thrusters[0], Move((-2, 0, 0)), []
    capsule.pilot = first_pilot
    world.run(1)
    state, events = world.save_state(), world.events
    world.run(5)
    end = everything(world)

    thruster.health, capsule.pilot = 0.6, StopSpin()
    capsule.add_cargo("water", 400, (1, 1, 0))
    capsule.thrusters.detach(capsule.thrusters[5].name)
    capsule.lose_part("port_wing")
    world.remove(station)
    intruder = world.add("freeflyer", position=(-45, 30, 0))
    world.observers.append(lambda: heard.append(world.time))
    world.run(1)
    for _ in range(2):
        world.restore_state(state)
        assert (thruster.health, capsule.pilot, world.events) == (1, first_pilot, events)
        assert list(world.ships.values()) == [station, capsule]
        world.run(5)
        assert everything(world) == end
    assert len(heard) == 110
    with pytest.raises(sim3d.Sim3dError, match="not a ship of this world"):
        intruder.apply((1, 0, 0))


def test_a_pickled_state_goes_into_the_ships_of_a_world_built_alike():
    world, capsule, station = pair()
    capsule.pilot = Dock(capsule.ports["nose"], station.ports["forward"])
    world.run(5)
    state = by_pickle(world.save_state())
    world.run(5)
    other, own, _ = pair(start=(-70, 0, 0))
    thrusters = list(own.thrusters)
    other.restore_state(state)
    other.run(5)
    assert everything(other) == everything(world)
    assert other.ships["capsule"] is own and own.pilot.port is own.ports["nose"]
    assert sum(t.fire_count for t in thrusters) == sum(t.fire_count for t in capsule.thrusters) > 0


def test_a_copy_has_no_observers_and_outlives_its_original():
    world, capsule, _ = pair()
    heard = []
    world.observers.append(lambda: heard.append(1))
    other, own = copy.deepcopy((world, capsule))
    world.close()
    own.velocity = (-1, 0, 0)
    other.run(10)
    assert own.position[0] == pytest.approx(-55)
    assert (capsule.position[0], heard) == (-45, [])


def test_a_users_own_pilot_goes_back_too(world):
    class Counter:
        done, failure = False, None

        def __init__(self):
            self.times = []

        def update(self, ship, dt):
            self.times.append(ship.rng.random())

    pilot = world.add("capsule").pilot = Counter()
    world.run(1)
    state = world.save_state()
    world.run(1)
    drawn = list(pilot.times)
    world.restore_state(state)
    assert pilot.times == drawn[:10]
    world.run(1)
    assert pilot.times == drawn


def test_a_pilot_with_slots_goes_back_and_one_that_cannot_be_copied_is_refused(world):
    @dataclass(slots=True)
    class Timer:
        left: object = 15
        done: bool = False
        failure: None = None

        def update(self, ship, dt):
            self.left -= 1
            self.done = self.left <= 0

    ship = world.add("capsule")
    pilot = ship.pilot = Timer()
    state = world.save_state()
    world.run(2)
    world.restore_state(state)
    assert ship.pilot is pilot and pilot == Timer()
    pilot.left = (n for n in range(3))
    with pytest.raises(sim3d.Sim3dError, match=r"a pilot holds .* 'generator'"):
        world.save_state()


def test_what_is_no_state_is_refused(world):
    with pytest.raises(sim3d.Sim3dError, match="what save_state"):
        world.restore_state({"time": 0})
