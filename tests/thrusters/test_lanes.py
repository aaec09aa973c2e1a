import numpy as np
from pytest import approx

from sim3d.compiled import kernel
from sim3d.controllers.allocation import lanes


def every_operation(given, index, out):
    a, b = lanes.load(given[0]), lanes.load(given[1])
    lanes.store(out[0], (a + 1) * (2.0 - b) / b)
    lanes.store(out[1], lanes.where(a < b, lanes.absolute(a), lanes.where(a > 0.0, lanes.filled(3.0), b)))
    lanes.store(out[2], lanes.where(lanes.only(index), 7.0, lanes.multiply_add(a, 0.5, b)))
    lanes.store(out[3], lanes.where(lanes.minimum(a, b) == a, lanes.maximum(a, 0.0), lanes.lane(b, index)))
    return lanes.total(a), lanes.least(b), lanes.tag_of(lanes.least(lanes.tagged(a, 4090)))


def test_compiled_lanes_match_numpy():
    compiled = kernel(every_operation)
    for index, given in enumerate(np.random.default_rng(0).normal(size=(8, 2, 8))):
        ours, plain = np.zeros((2, 4, 8))
        expected = given[0].sum(), given[1].min(), 4090 + given[0].argmin()
        assert compiled(given, index, ours) == approx(expected) == every_operation(given, index, plain)
        assert ours == approx(plain, rel=1e-14)
