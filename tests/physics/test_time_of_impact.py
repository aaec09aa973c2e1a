import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from sim3d.collision.collider import Collider
from sim3d.collision.gap import gap_between
from sim3d.collision.island import Pair
from sim3d.collision.shape import Shape, Surface
from sim3d.dynamics.body import new_body, set_angular_velocity
from sim3d.dynamics.free_motion import fly_free
from sim3d.model.spec import ConvexPiece

STEP = 0.1


def lumpy_collider(rng, position, liveliness):
    body = new_body(1.0, rng.normal(0, 0.1, 3), np.diag(rng.uniform(0.6, 1, 3)))
    body["position"], body["orientation"] = position, Rotation.random(rng=rng).as_quat()
    body["force"], body["torque"] = rng.normal(0, liveliness, (2, 3))
    set_angular_velocity(body[0], tuple(rng.normal(0, liveliness, 3)))
    pieces = [ConvexPiece(rng.uniform(-0.5, 0.5, (8, 3)) + rng.uniform(-0.7, 0.7, 3)) for _ in range(4)]
    return Collider("lump", body, Shape((Surface(tuple(pieces), 0, 0),)), (None,))


@given(seed=st.integers(0, 10_000), liveliness=st.sampled_from([0, 0.003, 0.1]))
def test_bodies_never_touch_within_the_time_said_to_be_clear(seed, liveliness):
    rng = np.random.default_rng(seed)
    first, second = lumpy_collider(rng, (0, 0, 0), liveliness), lumpy_collider(rng, (4.5, 0, 0), liveliness)
    second.body["velocity"] = rng.normal((-2, 0, 0), 0.3)
    pair, flown = Pair(first, second), 0.0
    for _ in range(50):
        clear = pair.time_clear(STEP, 0.0)
        for _ in range(2):
            fly_free(first.body[0], clear / 2)
            fly_free(second.body[0], clear / 2)
            assert gap_between(first.body, first.shape, second.body, second.shape) > 0
        flown += clear
        if clear < 1e-4:
            assert gap_between(first.body, first.shape, second.body, second.shape) < 0.002
            break
    assert flown > 0.2
