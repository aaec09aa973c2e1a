import numba
import numpy as np

from sim3d.compiled import kernel


def total(values):
    result = 0.0
    for value in values:
        result += value
    return result


def test_compiling_leaves_the_users_numba_settings_as_they_were(monkeypatch, tmp_path):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(numba.config, "LOOP_VECTORIZE", 1)
    assert kernel(total)(np.arange(5.0)) == 10
    assert (str(tmp_path), 1) == (numba.config.CACHE_DIR, numba.config.LOOP_VECTORIZE)
    assert list(tmp_path.rglob("*.nbc"))
