"""What is drawn for each episode, the table and the orbit, against independent answers."""

import json

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.transform import Rotation

import sim3d

G = 9.80665
STILL = {"speed": 0, "rate_deg": 0, "angle_deg": 0}
FLAWS = {
    "center_of_mass": 0.05,
    "inertia_scatter": 0.2,
    "mass_scatter": 0.1,
    "force": 5,
    "torque": 5,
    "thrust_scatter": 0.05,
    "alignment_scatter_deg": 1,
    "action_delay": (0, 0.3),
    "stuck_off": (0, 1),
}
ORBIT = {"altitude": 400e3, "inclination_deg": 51.6}
MOTION = "position", "orientation", "velocity", "angular_velocity"


def idle(env):
    return np.zeros(env.action_space.shape)


def length(vectors):
    return np.linalg.norm(vectors, axis=-1)


def test_drawn_values_have_the_distributions_asked_for(make):
    envs = make("Waypoint", 3000, start=FLAWS | {"mass_scatter": 0})
    envs.reset(seed=0)
    state, built = envs.state, sim3d.load_model("capsule").mass_properties
    shift = state.center_of_mass - built.center
    moments, usual = state.inertia.diagonal(axis1=1, axis2=2), built.inertia.diagonal()
    spreads = (moments.sum(axis=1, keepdims=True) / 2 - moments) / (usual.sum() / 2 - usual)
    for values, distribution in [
        (length(shift), stats.uniform(0, 0.05)),
        (shift[:, 1] / length(shift), stats.uniform(-1, 2)),
        (spreads.ravel(), stats.uniform(0.8, 0.4)),
        (length(state.force), stats.uniform(0, 5)),
        (state.torque[:, 2] / length(state.torque), stats.uniform(-1, 2)),
        (state.thrust_errors.ravel(), stats.norm(0, 0.05)),
        (np.degrees(state.alignment_errors).ravel()[:20_000], stats.rayleigh(0, 1)),
        (state.sun[:, 0], stats.uniform(-1, 2)),
    ]:
        assert stats.kstest(values, distribution.cdf).pvalue > 1e-3
    delays, counts = np.unique(state.action_delay.round(6), return_counts=True)
    assert delays.tolist() == [0, 0.1, 0.2, 0.3] and stats.chisquare(counts).pvalue > 1e-3


def test_each_drawn_value_moves_the_ship_as_newton_says(make):
    envs = make("Waypoint", 50, start=FLAWS | STILL | {"alignment_scatter_deg": 0, "stuck_off": 0})
    envs.reset(seed=0)
    state, spec = envs.state, sim3d.load_model("capsule").thrusters[3]
    for _ in range(4):
        envs.step(idle(envs) + np.eye(24)[3])
    push = spec.max_thrust * (1 + state.thrust_errors[:, 3:4]) * spec.direction
    fired = (0.4 - state.action_delay)[:, None]
    momentum = state.mass[:, None] * state.world_velocity
    np.testing.assert_allclose(momentum, push * fired + 0.4 * state.force, atol=0.1)
    spin = np.einsum("nij,nj->ni", state.inertia, state.world_angular_velocity)
    turning = np.cross(spec.position - state.center_of_mass, push)
    np.testing.assert_allclose(spin, turning * fired + 0.4 * state.torque, atol=0.2)


@pytest.mark.parametrize(
    ("task", "keywords"),
    [
        ("Dock", {"start": FLAWS, "navigation": "typical", "action": "wrench", "action_repeat": 3}),
        ("Dock", {"start": FLAWS, "planar": True, "action": "on_time", "action_repeat": 2}),
        ("Dock", {"start": FLAWS | {"target_rate_deg": 0.1}, "orbit": ORBIT}),
        ("Waypoint", {"start": FLAWS, "orbit": ORBIT, "model": "ferry"}),
    ],
)
def test_both_forms_fly_alike_and_the_expert_succeeds(make, task, keywords):
    envs, env = make(task, 1, **keywords), make(task, **keywords).unwrapped
    np.testing.assert_allclose(envs.reset(seed=2)[0][0], env.reset(seed=2)[0], atol=1e-6)
    while not (step := envs.step(actions := envs.expert_action()))[2][0]:
        assert not step[3][0]
        np.testing.assert_allclose(step[0][0], env.step(actions[0])[0], atol=2e-6)
        np.testing.assert_allclose(envs.state.world_position[0], env.ship.position, atol=1e-6)
    assert step[4]["is_success"][0]


def test_in_orbit_a_ship_drifts_as_clohessy_and_wiltshire_say(make):
    orbit = sim3d.Orbit(400e3, j2=False, drag=False)
    start = {"position": (0, 2, 1), "velocity": (0, 0, 0), "angular_velocity": (0, 0, 0)}
    keywords = {"dt": 2, "action_repeat": 500, "time_limit": 1000, "bounds": {"attitude_deg": 180}}
    envs = make("Waypoint", 1, orbit=orbit, place=lambda _: start, **keywords)
    envs.reset(seed=0)
    envs.step(idle(envs))
    angle = orbit.mean_motion * 1000
    wanted = 6 * (np.sin(angle) - angle), 2 * np.cos(angle), 4 - 3 * np.cos(angle)
    np.testing.assert_allclose(envs.state.world_position[0], wanted, atol=1e-4)
    turn = Rotation.from_quat(envs.state.world_orientation)
    np.testing.assert_allclose(turn.apply(envs.state.position)[0], wanted, atol=1e-4)


def test_on_a_table_a_ship_slides_only_if_the_tilt_beats_the_friction(make):
    start = STILL | {"table_tilt_deg": 0.2, "table_friction": 0.003}
    envs = make("Waypoint", 200, planar=True, start=start, action_repeat=20)
    envs.reset(seed=0)
    envs.step(idle(envs))
    slope, grip = length(envs.state.table_slope), G * envs.state.table_friction
    assert G * np.sin(np.radians(0.19)) < slope.max() <= G * np.sin(np.radians(0.2))
    assert 40 < (slope < grip).sum() < 160
    np.testing.assert_allclose(length(envs.state.world_velocity), 2 * np.maximum(slope - grip, 0), atol=1e-9)


def test_nothing_lifts_a_ship_off_the_table(make):
    envs = make("Dock", 20, planar=True, start=FLAWS)
    envs.reset(seed=0)
    envs.action_space.seed(0)
    height = envs.state.world_position[:, 2]
    for _ in range(20):
        envs.step(envs.action_space.sample())
    np.testing.assert_allclose(envs.state.world_position[:, 2], height, atol=1e-12)
    np.testing.assert_allclose(envs.state.world_orientation[:, :2], 0, atol=1e-12)
    np.testing.assert_allclose(envs.state.port_position[:, 2], 0, atol=1e-9)


@pytest.mark.parametrize("action", ["throttle", "wrench"])
def test_the_expert_flies_a_published_planar_layout(make, first_episodes, public_files, action):
    layout = json.loads((public_files / "layouts/atmos_planar_8.json").read_text(encoding="utf-8"))
    builder = sim3d.ShipBuilder("table").box((0.4, 0.4, 0.3), mass=17, position=(0, 0, 0.01))
    for k, one in enumerate(layout["thrusters"]):
        builder.thruster(f"t{k}", one["position"], one["force_direction"], one["max_thrust_n"])
    keywords = {"planar": True, "action": action, "start": {"alignment_scatter_deg": 1}}
    assert list(first_episodes(make("Waypoint", 50, model=builder.build(), **keywords))) == [""] * 50


def test_with_hidden_faults_a_wrench_is_allocated_as_if_all_were_well(make):
    def thrusts(**keywords):
        envs = make("Waypoint", 40, action="wrench", **keywords)
        envs.reset(seed=0)
        envs.step(idle(envs) + np.array([0.3, 0.2, 0, 0, 0, 0.1]))
        return envs.state.thrusts, envs.state.stuck_off

    sound, _ = thrusts()
    hidden, dead = thrusts(start={"stuck_off": 3}, navigation={"knows_faults": False})
    known, _ = thrusts(start={"stuck_off": 3})
    np.testing.assert_allclose(hidden, sound * ~dead, atol=1e-6)
    assert np.abs(known - hidden).max() > 10


def test_configure_leaves_episodes_under_way_as_they_were(make):
    envs, plain = (make("Waypoint", 4, time_limit=0.5, start={"action_delay": 0.1}) for _ in range(2))
    for each in (envs, plain):
        each.reset(seed=0)
        each.step(idle(each) + 0.5)
    saved = envs.save_state()
    envs.configure(**FLAWS | {"action_delay": 0.4}, navigation="typical")
    later = [plain.step(idle(plain) + np.eye(24)[k])[0] for k in range(4)]
    for _ in range(2):
        np.testing.assert_array_equal([envs.step(idle(envs) + np.eye(24)[k])[0] for k in range(4)], later)
        envs.step(idle(envs))
        assert envs.state.action_delay == pytest.approx([0.4 if envs.settings.navigation else 0.1] * 4)
        envs.restore_state(saved)


@pytest.mark.parametrize("count", [None, 3])
def test_cameras_give_each_kind_under_a_sun_of_the_episodes_own(make, count):
    start = {"distance": 3, "cone_deg": 0} | STILL
    env = make(
        "Dock", count, camera=["rgb", "depth", "mask"], start=start, **({"threads": 2} if count else {})
    )
    first, second = (env.reset(seed=seed)[0] for seed in (0, 7))
    assert first in env.observation_space and first["depth"].shape[-2:] == (84, 84)
    assert set(np.unique(first["mask"])) >= {1, 2, 3}
    assert ((first["depth"] > 0) == (first["mask"] > 0)).all()
    assert 3 < first["depth"][..., 42, 42].min() < 5
    np.testing.assert_array_equal(first["depth"], second["depth"])
    assert (first["pixels"] != second["pixels"]).mean() > 0.1


@pytest.mark.parametrize(
    ("task", "keywords", "words"),
    [
        ("Dock", {"start": {"table_friction": 0.1}}, "need planar=True"),
        ("Dock", {"start": {"action_delay": 0.02}}, "would be none"),
        ("Dock", {"orbit": {"altitud": 400e3}}, "keywords of sim3d.Orbit"),
        ("Dock", {"orbit": ORBIT, "dt": 5}, "at most 2.5"),
        ("Dock", {"rules": {"keep_out": 100}}, "no costs for rules"),
        ("Dock", {"camera": ["colour"]}, "rgb"),
        ("Inspect", {"start": {"distance": 8}}, "start distance over"),
        ("DockHard", {"observe_health": True}, "navigation hides"),
        ("Rendezvous", {"planar": True}, "orbit=None"),
        ("Rendezvous", {"rules": {"holds": [30]}}, "no cost for holds"),
        ("Waypoint", {"navigation": {"preset": "typical", "gps": None}}, "no port to see"),
    ],
)
def test_what_does_not_fit_together_is_named(make, task, keywords, words):
    with pytest.raises(sim3d.Sim3dError, match=words):
        make(task, 1, **keywords)
