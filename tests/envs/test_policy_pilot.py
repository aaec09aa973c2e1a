"""A policy outside its environment."""

import copy
import pickle
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import sim3d
from sim3d import PolicyPilot
from sim3d.campaign.batch import Batch
from sim3d.campaign.own_digest import own_digest
from sim3d.controllers import StopSpin
from sim3d.errors import InputError
from sim3d.scenario.own_code import OwnCode

MOTION = "position", "orientation", "velocity", "angular_velocity"
WRENCH = {"id": "sim3d/Dock-v0", "action": "wrench", "action_repeat": 5}


def damping(observation):
    return np.r_[0, 0, 0, -observation[:3]]


def docking(observation):
    """By hand, in the axes of the target's port, whose x and y are opposite to the ship's."""
    rate, position, velocity, attitude = (observation[k : k + 3] for k in (0, 6, 12, 15))
    wanted = np.array(
        [-0.43 - 0.3 * max(position[0] - 0.4, 0), *(-1.5 * position[1:] - 0.3 * observation[10:12])]
    )
    return np.r_[0.8 * (wanted - velocity), -0.3 * attitude - 1.5 * rate] * (-1, -1, 1, -1, -1, 1)


def world_like(env):
    """A new world, in the state that the environment's is in."""
    world = sim3d.World(wear=False)
    for name, ship in env.unwrapped.world.ships.items():
        added = world.add(ship.model, name, *(getattr(ship, key) for key in MOTION))
        for theirs, ours in zip(ship.thrusters, added.thrusters, strict=True):
            ours.health, ours.fault = theirs.health, theirs.fault
    return world


def motion(ship):
    return np.concatenate([getattr(ship, key) for key in MOTION])


@pytest.mark.parametrize("action", ["throttle", "binary", "on_time", "wrench"])
@pytest.mark.parametrize("task", ["Dock", "Waypoint"])
def test_it_flies_the_same_path_as_in_its_environment(task, action):
    start = {"stuck_off": 1, "damaged": 2} | (
        {"distance": 3, "target_rate_deg": 0.2} if task == "Dock" else {}
    )
    repeat = 1 if action == "binary" else 2  # Longer pulses are too coarse for the expert.
    env = gymnasium.make(
        f"sim3d/{task}-v0", action=action, action_repeat=repeat, observe_health=True, start=start
    )
    observation, _ = env.reset(seed=4)
    with world_like(env) as world:
        seen, actions, path, over = [], [], [], False
        while not over and len(seen) < (2000 if task == "Dock" else 100):
            seen.append(observation)
            actions.append(env.unwrapped.expert_action())
            observation, _, over, _, _ = env.step(actions[-1])
            path.append(motion(env.unwrapped.ship))
        assert env.unwrapped.state.touching or task == "Waypoint"

        def replay(observation):
            """The expert's action, but only for the very observation that it had."""
            assert observation == pytest.approx(seen[0], abs=1e-6)
            seen.pop(0)
            return actions.pop(0)

        ship = world.ships["ship"]
        ship.pilot = PolicyPilot(replay, like=env)
        for expected in path[:-1]:
            world.run(0.1 * repeat)
            assert motion(ship) == pytest.approx(expected, abs=1e-6)
        assert len(seen) == 1
    env.close()


@pytest.mark.parametrize(("task", "dt"), [("Dock", 0.1), ("Capture", 0.25)])
def test_it_docks_anywhere_and_is_saved_with_its_world(task, dt):
    with sim3d.World(dt) as world:
        station = world.add("station", position=(500, 0, 40), velocity=(3, 1, 0))
        capsule = world.add("capsule", position=(471, 0.5, 40), velocity=(3, 1, 0))
        pilot = capsule.pilot = PolicyPilot(docking, like=WRENCH | {"id": f"sim3d/{task}-v0"})
        world.run(3.2)
        saved, twin = world.save_state(), pickle.loads(pickle.dumps(world))
        world.run(5)
        later = motion(capsule)
        world.restore_state(saved)
        for again in world, twin:
            again.run(5)
            assert motion(again.ships["capsule"]).tolist() == later.tolist()
        twin.close()
        assert world.run(400, until=lambda: capsule.ports["nose"].stage == "captured")
        capsule.thrusters["rear_port_top_y"].fault = "stuck_on"
        assert world.run(400, until=lambda: pilot.done) and pilot.failure is None
        assert capsule.ports["nose"].docked_to is station.ports["forward"] and pilot.stage == "docked"
        assert [event.kind for event in world.events] == ["contact", "capture", "docked"]


def test_in_orbit_it_observes_the_local_frame():
    with sim3d.World(orbit=sim3d.Orbit(400e3)) as world:
        ship = world.add("capsule", position=(-100, 0, 0))
        pilot = ship.pilot = PolicyPilot(lambda _: np.zeros(24), "sim3d/Waypoint-v0", (-105, 0, 0))
        world.run(30)
        assert pilot.observation[[0, 1, 2, 6, 7, 8]] == pytest.approx([0, 0, 0, 0.5, 0, 0], abs=2e-3)


def test_a_pilot_hands_over_and_takes_back(world):
    asked = []
    policy = PolicyPilot(
        lambda seen: asked.append(world.time) or damping(seen), WRENCH | {"id": "sim3d/Detumble-v0"}
    )

    class Supervisor:
        done, failure, own = False, None, StopSpin()

        def update(self, ship, dt):
            (self.own if 0.65 < world.time < 1.25 else policy).update(ship, dt)

    ship = world.add("capsule", angular_velocity=(0.1, 0, 0.1))
    ship.pilot = Supervisor()
    assert (
        world.run(60, until=lambda: policy.done) and np.degrees(np.linalg.norm(ship.angular_velocity)) < 0.2
    )
    assert asked[:4] == pytest.approx([0, 0.5, 1.3, 1.8])


def test_on_times_end_when_another_pilot_takes_over(world):
    ship = world.add("capsule")
    ship.pilot = PolicyPilot(
        lambda _: np.ones(24), {"id": "sim3d/Waypoint-v0", "action": "on_time", "action_repeat": 10}
    )
    world.run(0.3)
    assert ship.thrusters.thrusts.all()
    ship.pilot = None
    world.step()
    assert not ship.thrusters.thrusts.any()


def test_it_sees_the_same_pixels_and_ends_by_the_users_own_rule():
    env = gymnasium.make("sim3d/Dock-v0", pixels=16, start={"sun_cone_deg": 0})
    first, _ = env.reset(seed=1)
    with world_like(env) as world:
        pilot = world.ships["ship"].pilot = PolicyPilot(lambda _: np.zeros(24), env, world.ships["target"])
        world.step()
        assert first["pixels"].any() and np.array_equal(pilot.observation["pixels"], first["pixels"])
        like = {"id": "sim3d/Waypoint-v0", "success": lambda state: state.time > 0.45 and state.distance > 99}
        pilot = world.ships["ship"].pilot = PolicyPilot(lambda _: np.zeros(24), like, (0, 200, 0))
        assert world.run(1, until=lambda: pilot.done) and world.time == pytest.approx(0.7)
    env.close()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((damping,), "Give that as like"),
        ((damping, "os:sim3d/Dock-v0"), "Unknown environment"),
        (("model.zip", WRENCH), "can run any code"),
        ((7, WRENCH), "A policy is"),
        ((damping, WRENCH), "a target port.*none"),
        ((damping, WRENCH, (1, 2, 3)), "a port or a ship"),
        ((damping, "sim3d/Detumble-v0"), r"throttle action for capsule.*\(24,\), not \(6,\)"),
        ((damping, {"id": "sim3d/Detumble-v0", "dt": 0.25}), "Set dt = 0.25"),
    ],
)
def test_what_does_not_suit_is_named(world, arguments, message):
    with pytest.raises(InputError, match=message):
        world.add("capsule").pilot = PolicyPilot(*arguments)
        world.step()


def test_a_wrapper_that_changes_observations_is_refused():
    env = gymnasium.make("sim3d/Detumble-v0")
    PolicyPilot(damping, gymnasium.wrappers.ClipAction(gymnasium.wrappers.RecordEpisodeStatistics(env)))
    for wrapped in (
        gymnasium.wrappers.NormalizeObservation(env),
        gymnasium.wrappers.FrameStackObservation(env, 2),
    ):
        with pytest.raises(InputError, match=type(wrapped).__name__):
            PolicyPilot(damping, wrapped)
    env.close()


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A model that has had one update behind a VecNormalize, and its ONNX file."""
    sb3 = pytest.importorskip("stable_baselines3")
    from sim3d.envs.exporting import export_onnx
    from sim3d.envs.sb3 import SB3VecEnv

    envs = sb3.common.vec_env.VecNormalize(
        SB3VecEnv("sim3d/Detumble-v0", 8, action="wrench", action_repeat=5)
    )
    model = sb3.PPO("MlpPolicy", envs, n_steps=8, n_epochs=1, seed=0, device="cpu").learn(64)
    model.policy.action_net.weight.data *= 150  # So that some actions are clipped.
    return model, export_onnx(model, tmp_path_factory.mktemp("policy") / "spin.onnx")


def test_a_model_and_its_onnx_file_act_as_sb3_does(trained, world):
    model, file = trained
    normalizer = model.get_vec_normalize_env()
    pilots = PolicyPilot(model, normalizer.venv), PolicyPilot(file), PolicyPilot(file, normalizer)
    for place, pilot in enumerate(pilots):
        world.add("capsule", position=(0, 50 * place, 0), angular_velocity=(0.1, -0.05, 0)).pilot = pilot
    for _ in range(5):
        world.run(0.5)
        for pilot in pilots:
            expected = model.predict(normalizer.normalize_obs(pilot.observation), deterministic=True)[0]
            assert pilot.action == pytest.approx(expected, abs=1e-5) and abs(expected).max() > 0.1
    copy.deepcopy(world).close()


def test_a_loaded_model_needs_its_normalization_back(trained, tmp_path):
    model, normalizer = trained[0], trained[0].get_env()
    model.save(tmp_path / "m.zip")
    normalizer.save(tmp_path / "n.pkl")
    loaded = type(model).load(tmp_path / "m.zip")
    with pytest.raises(InputError, match=r"VecNormalize\.load"):
        PolicyPilot(loaded, normalizer.venv)
    PolicyPilot(loaded, type(normalizer).load(tmp_path / "n.pkl", normalizer.venv))


def spinning(command):
    ship = {"model": "capsule", "angular_velocity_deg": [3, 0, 1]}
    return {"duration": 3, "ship": [ship], "command": [{"ship": "capsule"} | command]}


def test_a_campaign_carries_a_file_or_a_model_to_its_workers(trained, tmp_path):
    model, file = trained
    (own := tmp_path / "spin.onnx").write_bytes(file.read_bytes())
    campaign = sim3d.load_campaign({"scenario": spinning({"do": "stop_spin"})}, compare=["live", str(own)])
    code = OwnCode({"live": lambda ship: PolicyPilot(model, model.get_env())})
    batch, digest = pickle.loads(pickle.dumps(Batch(campaign, code))), own_digest(code)
    own.unlink()
    live, stored = batch.fly(1), batch.fly(2)
    assert live["reason"] == stored["reason"] == "time ran out", live["detail"] + stored["detail"]
    assert stored["thruster_impulse"] == pytest.approx(live["thruster_impulse"], rel=1e-3) != 0

    model.get_env().venv.reset()
    assert own_digest(code) == digest
    model.policy.action_net.bias.data += 1e-3
    assert own_digest(code) != digest
    model.policy.action_net.bias.data -= 1e-3


def test_a_scenario_names_a_file_beside_it_and_checks_it_before_the_flight(trained, tmp_path):
    (tmp_path / "spin.onnx").write_bytes(trained[1].read_bytes())
    (tmp_path / "bare.onnx").write_bytes(trained[1].read_bytes().replace(b"sim3d.like", b"other.note"))
    (tmp_path / "cut.onnx").write_bytes(trained[1].read_bytes()[:999])

    def run(keys):
        command = f'[[command]]\nship = "capsule"\ndo = "policy"\nat = 1\n{keys}'
        (tmp_path / "s.toml").write_text('duration = 2\nship = [{model = "capsule"}]\n' + command)
        return sim3d.Run(tmp_path / "s.toml")

    with run('policy = "spin.onnx"') as flight:
        flight.fly()
        assert flight.world.ships["capsule"].thrusters.impulse > 0
    for keys, message in {
        'policy = "cut.onnx"': "not an ONNX model",
        'policy = "none.onnx"': "no file",
        'policy = "spin.onnx"\nlike = {id = "sim3d/Detumble-v0", action = "wrench"}': "0.5, and like has 0.1",
        'policy = "bare.onnx"\nlike = "sim3d/Waypoint-v0"': "takes 6 values.*observes 18",
        'policy = "bare.onnx"\nlike = "sim3d/Detumble-v0"': r"\(24,\), not \(6,\)",
    }.items():
        with pytest.raises(InputError, match=message):
            run(keys)


def test_an_onnx_file_cannot_read_another_file(trained, tmp_path, monkeypatch):
    import onnx

    monkeypatch.chdir(tmp_path)
    onnx.save(onnx.load(trained[1]), "split.onnx", save_as_external_data=True, location="weights")
    assert Path("weights").exists()
    with pytest.raises(InputError, match="holds its own weights"):
        PolicyPilot("split.onnx")
