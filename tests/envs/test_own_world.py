"""A change to a single environment's world works, or is refused."""

import copy
import pickle

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

from sim3d import Sim3dError
from sim3d.controllers import Hold, Rules
from sim3d.recording import Recorder

IDLE = np.zeros(24)


@pytest.fixture
def env(make):
    env = make("Dock").unwrapped
    env.reset(seed=0)
    return env


def flight(env):
    return [env.reset(seed=1), *(env.step(env.expert_action()) for _ in range(5)), env.target.mass]


def test_cargo_lasts_for_its_episode_and_is_saved_with_it(env):
    for _ in range(2):
        env.reset()
        assert (env.ship.mass, dict(env.ship.cargo)) == (15_000, {})
        env.ship.add_cargo("crate", 3000, position=(0, 1, 0))
        assert (env.ship.mass, env.ship.center_of_mass[1]) == pytest.approx((18_000, 1 / 6))
    saved = pickle.loads(pickle.dumps(env.save_state()))
    env.reset()
    env.restore_state(saved)
    env.ship.drop_cargo("crate")
    assert env.ship.mass == pytest.approx(15_000)


def test_a_reset_undoes_changes_to_both_ships(env):
    first = flight(env)
    for ship in (env.ship, env.target):
        ship.add_cargo("crate", 3000, position=(0, 1, 0))
        ship.thrusters.upgrade(efficiency=0.5)
        ship.thrusters.hold(np.eye(len(ship.thrusters))[0], 100)
    env.step(IDLE)
    assert data_equivalence(flight(env), first, exact=True)
    assert env.ship.technology == env.ship.model.technology


def test_a_reset_parts_ships_that_flew_on_to_dock(make):
    env = make("Capture", start={"distance": 3, "cone_deg": 0, "angle_deg": 0}).unwrapped
    first = flight(env)
    while not env.step(env.expert_action())[2]:
        pass
    env.ship.thrusters.stop()
    assert env.world.run(600, until=lambda: env.ship.docked_ships)
    assert data_equivalence(flight(env), first)


@pytest.mark.parametrize("steps", [0, 3])
def test_moving_the_ship_earns_nothing(make, steps):
    env = make("Waypoint").unwrapped
    env.reset(seed=0)
    for _ in range(steps):
        env.step(IDLE)
    env.ship.place((20 if steps else 50, 0, 0), velocity=(0, 0, 0), angular_velocity=(0, 0, 0))
    assert env.step(IDLE)[1:3] == (pytest.approx(0, abs=1e-9), False)


def test_the_world_refuses_other_ships_and_its_own_states(env):
    saved = env.world.save_state()
    env.step(IDLE)
    before = pickle.dumps(env.save_state())
    with pytest.raises(Sim3dError, match="cannot take another ship"):
        env.world.add("capsule", position=(500, 0, 0))
    with pytest.raises(Sim3dError, match="cannot lose a ship"):
        env.world.remove(env.target)
    with pytest.raises(Sim3dError, match=r"env\.unwrapped\.save_state"):
        env.world.restore_state(saved)
    assert pickle.dumps(env.save_state()) == before
    with copy.deepcopy(env.world) as free:
        free.restore_state(saved)
        free.add("capsule", position=(500, 0, 0))
        assert (free.time, len(free.ships)) == (0, 3)


@pytest.mark.parametrize(
    "change",
    [
        lambda env: env.ship.thrusters.detach(env.ship.thrusters[23].name),
        lambda env: env.ship.thrusters.attach("extra", (0, 0, 0), (1, 0, 0), 10),
        lambda env: env.target.lose_part("forward"),
    ],
)
def test_a_changed_layout_is_refused(env, change):
    change(env)
    for call in (lambda: env.step(IDLE), env.reset):
        with pytest.raises(Sim3dError, match="gained or lost a thruster or a part"):
            call()


def test_only_the_actions_fly_the_ship(env):
    env.ship.pilot = Hold()
    with pytest.raises(Sim3dError, match="cannot have a pilot"):
        env.step(IDLE)
    env.ship.pilot, env.ship.navigation = None, "typical"
    with pytest.raises(Sim3dError, match="use the keyword navigation"):
        env.step(IDLE)
    env.ship.navigation = None
    env.ship.judge_by(Rules(keep_out=200), env.target)
    with pytest.raises(Sim3dError, match="has the rules as costs"):
        env.step(IDLE)
    env.ship.judge_by(None)
    env.world.step()
    with pytest.raises(Sim3dError, match="a step outside"):
        env.step(IDLE)
    env.reset()
    env.step(IDLE)


def test_a_recorder_refuses_a_second_episode(env, tmp_path):
    Recorder(env.world, tmp_path / "flight")
    env.step(IDLE)
    env.reset()
    with pytest.raises(Sim3dError, match="one Recorder for each episode"):
        env.step(IDLE)
