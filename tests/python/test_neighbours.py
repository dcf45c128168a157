import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from entrospan import _core


def clouds():
    rng = np.random.default_rng(0)
    yield rng.random((20, 2))
    yield rng.standard_cauchy((900, 3))
    yield rng.integers(4, size=(700, 2)).astype(float)
    yield rng.random((600, 12))
    yield rng.random((800, 2)) * 2.0 ** rng.integers(-200, 200, (800, 1))


@pytest.mark.parametrize("k", [1, 16, 19])
@pytest.mark.parametrize("x", list(clouds()))
def test_own_neighbours_are_brute_forces(x, k):
    order, distances, rows = _core.nearest_neighbours(x, k, 2)
    assert_array_equal(np.sort(order), np.arange(len(x)))
    between = cdist(x[order], x[order])
    np.fill_diagonal(between, np.inf)
    assert_allclose(distances, np.sort(between)[:, :k], rtol=1e-4)
    assert_allclose(distances, np.take_along_axis(between, rows, axis=1), rtol=1e-14)
    assert np.diff(np.sort(rows)).all()


@pytest.mark.parametrize("scale", [2.0**-700, 1, 2.0**700])
def test_an_index_answers_new_points_at_any_scale_after_pickling(scale):
    x, queries = np.random.default_rng(1).random((2, 300, 3))
    index = pickle.loads(pickle.dumps(_core.NeighbourIndex(x * scale)))
    distances, rows = index.query(queries * scale, 5, 1)
    assert_array_equal(rows, np.argsort(cdist(queries, x))[:, :5])
    assert_allclose(distances / scale, np.sort(cdist(queries, x))[:, :5])
