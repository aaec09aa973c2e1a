"""Tasks that users write."""

import math
import pickle

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

import sim3d
from sim3d.envs import Memory, Task, cost, each_step, ending, observation, potential, reward
from sim3d.envs.tasks import DockTask


def idle(env):
    return np.zeros(env.action_space.shape)


class Drift(Task):
    """Coasts from the origin at a drawn speed, and succeeds at a drawn time."""

    defaults = {"time_limit": 2.0}
    fine_rate = fine_position = None
    pace, due, calls = Memory(), Memory(), Memory(0, dtype=int)

    def start(self, state, rng):
        self.pace, self.due = rng.uniform(1, 2), rng.integers(3, 9)
        return {"velocity": self.pace[:, None] * (1, 0, 0), "position": (0, 0, 0)}

    @each_step
    def count(self, state):
        self.calls += 1

    @observation
    def gone(self, state):
        return np.c_[state.distance, self.calls]

    @observation(limit=1.5, critic=True)
    def secret(self, state):
        return self.pace

    @reward(weight=2)
    def flown(self, state):
        return state.seconds

    @potential(weight=3)
    def nearness(self, state):
        return -state.distance

    @cost
    def far(self, state):
        return state.distance > 0.25

    @ending(success=True)
    def on_time(self, state):
        return self.calls > self.due


@pytest.mark.parametrize("count", [None, 3])
def test_each_term_is_worked_out_as_written(make, count):
    env = make("Task", count, task=Drift(), critic=True).unwrapped
    env.reset(seed=0)
    pace = env.task.pace.copy()
    assert list(env.observation_names) == ["rate", "position", "velocity", "attitude", "gone"]
    for step in (1, 2):
        seen, paid, *_, info = env.step(idle(env))
        assert seen in env.observation_space
        gone = np.atleast_2d(seen["state"])[:, env.observation_names["gone"]]
        np.testing.assert_allclose(gone, np.c_[0.1 * step * pace, 0 * pace + step + 1], rtol=1e-6)
        secret = np.atleast_2d(seen["critic"])[:, env.critic_names["secret"]]
        np.testing.assert_allclose(secret[:, 0], np.minimum(pace, 1.5), rtol=1e-6)
        far = 0.1 * step * pace > 0.25
        np.testing.assert_array_equal(np.ravel([info["cost"], info["cost_far"]]), np.tile(far, 2))
        np.testing.assert_allclose(np.ravel(paid), 2 * 0.1 + 3 * 0.1 * pace - 0.1 * far, rtol=1e-6)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_batch_has_the_episodes_and_memory_of_single_environments(make, mode):
    ours = make("Task", 3, task=Drift(), autoreset_mode=mode, threads=2)
    theirs = make("Task", 3, task=Drift(), vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode})
    np.testing.assert_allclose(ours.reset(seed=5)[0], theirs.reset(seed=5)[0])
    ends = 0
    for _ in range(25):
        got, wanted = (envs.step(idle(envs))[:4] for envs in (ours, theirs))
        for mine, other in zip(got, wanted, strict=True):
            np.testing.assert_allclose(mine, other, atol=1e-6)
        ends += got[2].sum()
    assert ends >= 6


@pytest.mark.parametrize("count", [None, 3])
def test_memory_is_saved_and_pickled(make, count):
    env = make("Task", count, task=Drift()).unwrapped
    env.reset(seed=1)
    env.step(idle(env))
    saved, twin = env.save_state(), pickle.loads(pickle.dumps(env))

    def go_on(env):
        return [env.step(idle(env)), env.reset(), env.step(idle(env))]

    first = go_on(env)
    env.restore_state(saved)
    assert data_equivalence(go_on(env), first) and data_equivalence(go_on(twin), first)
    twin.close()


def test_gymnasium_finds_no_fault(make):
    with pytest.warns(UserWarning, match="infinity"):  # One observation has no bounds.
        check_env(make("Task", task=Drift, critic=True).unwrapped, skip_render_check=True)


def test_a_failure_has_its_name_and_forfeits_what_was_earned(make):
    class Fenced(Drift):
        on_time = flown = far = None

        @ending
        def over_the_fence(self, state):
            return state.distance > 0.55

    env, paid = make("Task", task=Fenced()), []
    env.reset(seed=0)
    while not (step := env.step(idle(env)))[2]:
        paid.append(step[1])
    assert step[4]["failure"] == "over_the_fence" and sum(paid) > 1
    assert sum(paid) + step[1] == pytest.approx(-2, abs=1e-5)


def test_a_compiled_term_gives_what_one_in_numpy_does(make):
    class InNumpy(DockTask):
        @cost
        def aside(self, state):
            return np.hypot(*state.port_position[:, 1:].T)

        @observation(scale=2)
        def ends(self, state):
            return np.c_[state.port_position[:, 0], state.port_velocity[:, 0]]

    class Compiled(DockTask):
        @cost(compiled=True)
        def aside(self, state):
            return math.hypot(state.port_position[1], state.port_position[2])

        @observation(scale=2, compiled=True)
        def ends(self, state):
            return state.port_position[0], state.port_velocity[0]

    steps = []
    for task in (InNumpy, Compiled):
        env = make("Task", task=task).unwrapped
        env.reset(seed=3)
        steps.append(env.step(env.expert_action()))
    np.testing.assert_allclose(steps[0][0], steps[1][0], atol=1e-7)
    port, target = env.ship.ports["nose"], env.target.ports["forward"]
    apart = port.position - target.position
    aside = np.linalg.norm(np.cross(apart, target.axis))
    assert [step[4]["cost_aside"] for step in steps] == pytest.approx([aside, aside])
    assert env.state.port_position[0] == pytest.approx(apart @ target.axis)


def test_memory_that_was_read_stays_as_it_was_and_a_kept_state_is_refused(make):
    kept = []

    class Closing(Drift):
        last = Memory()

        @reward
        def closer(self, state):
            kept.append(state)
            before, self.last = self.last, state.distance
            return before - self.last

    envs = make("Task", 2, task=Closing)
    envs.reset(seed=0)
    envs.step(idle(envs))
    np.testing.assert_allclose(envs.state.terms["closer"], -0.1 * envs.task.pace)
    with pytest.raises(sim3d.Sim3dError, match="earlier step"):
        _ = kept[0].distance


def test_memory_can_follow_the_sensors(make):
    class Remembering(Task):
        read = Memory(np.zeros(3))

        @each_step(measured=True)
        def note(self, state):
            self.read = state.position

    envs = make("Task", 300, task=Remembering, noise={"position": 0.5})
    envs.reset(seed=0)
    assert (envs.task.read - envs.state.position).std() == pytest.approx(0.5, rel=0.1)


def test_a_compiled_term_takes_up_a_value_that_has_changed(make):
    task = task_with(x=reward(lambda self, state: gain, compiled=True))
    for gain in (1.0, 11.0):
        envs = make("Task", 1, task=task)
        envs.reset(seed=0)
        assert envs.step(idle(envs))[1] == gain


def test_a_task_with_a_target_starts_clear_of_it(make):
    envs = make("Task", 20, task=task_with(goal="target"))
    envs.reset(seed=0)
    radii = sum(ship.shape.radius for ship in envs.fleet.scene[1:3])
    assert 2 * radii <= envs.state.distance.min() < envs.state.distance.max() <= 3.5 * radii


def test_weights_change_at_once_and_are_saved(make):
    envs = make("Task", 2, task=Drift(), weights={"nearness": 0})
    envs.reset(seed=0)
    saved = envs.save_state()
    envs.configure(weights={"flown": 50})
    np.testing.assert_allclose(envs.step(idle(envs))[1], 5)
    with pytest.raises(sim3d.Sim3dError, match="Did you mean 'flown'"):
        envs.configure(weights={"flwon": 1}, distance=3)
    assert envs.settings.start.distance == (0, 0)
    envs.restore_state(saved)
    np.testing.assert_allclose(envs.step(idle(envs))[1], 0.2)


def test_a_policy_flies_a_task_of_ones_own_in_a_world(make, world):
    ship = world.add("capsule", velocity=(1, 0, 0))
    pilot = ship.pilot = sim3d.PolicyPilot(lambda _: np.zeros(24), make("Task", task=Drift()))
    assert world.run(1, until=lambda: pilot.done) and pilot.failure is None
    assert pilot.observation[-2:] == pytest.approx([world.time - 0.1, round(world.time / 0.1)])


def task_with(**members):
    return type("Mine", (Task,), members)


@pytest.mark.parametrize(
    ("task", "keywords", "words"),
    [
        (None, {}, "task=MyTask"),
        (task_with(goal="dock"), {}, "goal of Mine"),
        (task_with(position=lambda self, state: 0), {}, "mark it @observation"),
        (task_with(time=reward(lambda self, state: 0)), {}, "another name"),
        (
            task_with(x=reward(lambda self, state: state.position)),
            {},
            r"x has shape \(3, 3\), and needs \(3,\)",
        ),
        (task_with(x=reward(lambda self, state: None)), {}, "x must return numbers"),
        (task_with(x=reward(lambda self, state: np.linalg.norm(state.position))), {}, "axis=1"),
        (task_with(x=ending(lambda self, state: state.distance - 100)), {}, "true or false"),
        (task_with(x=reward(lambda self, state: self.gain, compiled=True)), {}, "x cannot read 'gain'"),
        (task_with(x=reward(lambda self, state: state.position[3], compiled=True)), {}, "past the end"),
        (task_with(x=reward(lambda self, state: state.time * np.nan)), {}, "reward x must be a finite"),
        (task_with(x=cost(lambda self, state: -state.time)), {}, "0 or more"),
        (task_with(x=observation(lambda self, state: state.time + np.inf)), {}, "x is not finite"),
        (task_with(x=observation(lambda self, state: state.postion)), {}, "Did you mean 'position'"),
        (task_with(x=observation(lambda self, s: s.world_position)), {"navigation": "typical"}, "No sensor"),
        (task_with(x=observation(lambda self, state: state.sun, compiled=True)), {}, "cannot read 'sun'"),
        (task_with(start=lambda self, state, rng: {"velocity": rng.uniform(size=2)}), {}, r"len\(state\)"),
        (task_with(start=lambda self, state, rng: {"target_velocity": (1, 0, 0)}), {}, "Unknown key"),
        (task_with(start=lambda self, state, rng: {"position": np.zeros((2, 3))}), {}, "3 rows"),
    ],
)
def test_a_mistake_is_named(make, task, keywords, words):
    with pytest.raises(sim3d.Sim3dError, match=words):
        envs = make("Task", 3, task=task, **keywords)
        envs.reset(seed=0)
        envs.step(idle(envs))
