import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from entrospan import _core


@pytest.mark.parametrize(("links", "size"), [(1, 2), (2, 5), (4, 12), (4, 100)])
def test_levels_match_the_components_at_every_threshold(links, size):
    rng = np.random.default_rng(size)
    n = 60
    costs, lists = rng.random(n), rng.integers(n, size=(n, 5))
    linked = np.zeros((n, n), dtype=bool)
    linked[np.arange(n)[:, None], lists[:, :links]] = True
    linked &= costs[:, None] > costs

    expected = np.full(n, np.inf)
    for level in np.sort(costs)[::-1]:
        _, labels = connected_components(linked & (costs[:, None] <= level), directed=False)
        expected[np.bincount(labels)[labels] >= size] = level

    levels = _core.subtree_levels(costs, np.argsort(costs), lists, links, size)
    np.testing.assert_array_equal(levels, expected)


@pytest.mark.parametrize("bulk", [2, 4, 15, 100])
def test_join_levels_match_the_components_at_every_distance(bulk):
    rng = np.random.default_rng(bulk)
    points, counts = rng.normal(size=(60, 2)), rng.integers(1, 6, 60).astype(float)
    distances = cdist(points, points)

    expected = np.full(60, np.inf)
    for level in np.unique(distances)[::-1]:
        _, labels = connected_components(distances <= level, directed=False)
        expected[np.bincount(labels, counts)[labels] >= bulk] = level

    _, edges, lengths = _core.emst(points, 1)
    np.testing.assert_allclose(_core.join_levels(edges, lengths, counts, bulk), expected)
