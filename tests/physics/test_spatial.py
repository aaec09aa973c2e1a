import math

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from sim3d.spatial import from_rotation_vector, rotation_vector

axes = st.tuples(*[st.floats(-1, 1)] * 3).filter(lambda axis: math.hypot(*axis) > 0.1)


@given(axes, st.floats(1e-100, math.pi - 1e-9), st.sampled_from([1, -1]))
@example((1, 0, 0), 0.0, 1)
def test_rotation_vectors_are_exact_to_rounding_at_any_angle(axis, angle, sign):
    turn = angle * np.array(axis) / math.hypot(*axis)
    q = Rotation.from_rotvec(turn).as_quat()
    assert math.dist(rotation_vector(tuple(sign * q)), turn) <= 1e-14 * angle
    assert math.dist(from_rotation_vector(tuple(turn)), q) <= 1e-15
