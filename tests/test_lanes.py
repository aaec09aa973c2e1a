import numpy as np
from pytest import approx

from sim3d import lanes
from sim3d.compiled import kernel


@kernel
def every_operation(given, index, out):
    a, b = lanes.read(given[0]), lanes.load(given, 8)
    lanes.write(out[0], (a + 1) * (2.0 - b) / b)
    lanes.write(out[1], lanes.where(a < b, abs(a), lanes.filled(3.0)))
    lanes.write(out[2], lanes.where(lanes.only(index), 7.0, lanes.multiply_add(a, 0.5, b)))
    lanes.store(out, 24, a > 0.0, lanes.least(a, b) + lanes.most(0.0, b) * lanes.lane(b, index))
    return lanes.total(a), lanes.lowest(b), lanes.tag_of(lanes.lowest(lanes.tagged(a, 4090)))


def test_lanes_match_numpy():
    for index, given in enumerate(np.random.default_rng(0).normal(size=(8, 2, 8))):
        (a, b), out = given, np.zeros((4, 8))
        assert every_operation(given, index, out) == approx((a.sum(), b.min(), 4090 + a.argmin()))
        assert out[0] == approx((a + 1) * (2 - b) / b)
        assert out[1] == approx(np.where(a < b, abs(a), 3))
        assert out[2] == approx(np.where(np.arange(8) == index, 7, a / 2 + b))
        assert out[3] == approx((a > 0) * (np.minimum(a, b) + b.clip(0) * b[index]))
