import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster.hierarchy import cophenet, is_valid_linkage, linkage
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

import entrospan as es

CLOUDS = {
    "gaussian": lambda rng, shape: rng.standard_normal(shape),
    "cauchy": lambda rng, shape: rng.standard_cauchy(shape),
    "ties": lambda rng, shape: rng.integers(5, size=shape).astype(float),
    "rounded": lambda rng, shape: rng.standard_normal(shape).round(1),
    "offset": lambda rng, shape: 1e9 + rng.random(shape),
}
SHAPES = [(1, 3), (2, 1), (5, 2), (100, 1), (64, 4), (1500, 2), (1200, 9), (700, 40)]


def prim_lengths(x):
    distances = cdist(x, x)
    to_tree, outside, lengths = distances[0].copy(), np.arange(len(x)) > 0, []
    while outside.any():
        nearest = np.where(outside, to_tree, np.inf).argmin()
        lengths.append(to_tree[nearest])
        outside[nearest] = False
        to_tree = np.minimum(to_tree, distances[nearest])
    return np.sort(lengths)


def assert_is_tree_on(tree, x, k):
    assert tree.vertices.shape == (k,)
    assert tree.edges.shape == (k - 1, 2)
    assert np.isin(tree.edges, tree.vertices).all()
    assert connected_components(tree.to_sparse(), directed=False)[0] == len(x) - k + 1
    assert (np.diff(tree.lengths) >= 0).all()
    assert_allclose(tree.lengths, np.linalg.norm(np.diff(x[tree.edges], axis=1), axis=(1, 2)))


@pytest.fixture(params=[(kind, shape) for kind in CLOUDS for shape in SHAPES], ids=str)
def x(request):
    kind, shape = request.param
    return CLOUDS[kind](np.random.default_rng(shape), shape)


def test_the_tree_is_brute_forces(x):
    tree = es.emst(x)
    assert_is_tree_on(tree, x, len(x))
    assert_allclose(tree.lengths, prim_lengths(x), rtol=1e-14)


def test_lengths_survive_permutation_reflection_and_rescaling(x):
    rng = np.random.default_rng(1)
    lengths = es.emst(x).lengths
    assert_array_equal(es.emst(rng.permutation(x)).lengths, lengths)
    assert_array_equal(es.emst(x * rng.choice([-1, 1], x.shape[1])).lengths, lengths)
    for scale in (2.0**-30, 2.0**-664, 2.0**664):
        assert_array_equal(es.emst(x * scale).lengths, lengths * scale)


def test_every_pruned_tree_is_a_tree_on_k_points(x):
    path = es.pruning_path(x)
    assert_array_equal(path.order[path.ranks], np.arange(len(x)))
    for k in {1, len(x) // 3 + 1, len(x)}:
        for tree in (path.tree(k), es.kmst(x, k), es.kmst(x, k, method="cells")):
            assert_is_tree_on(tree, x, k)
        assert_allclose(path.total_lengths[k - 1], path.tree(k).total_length())
        assert es.kmst(x, k).total_length() <= path.total_lengths[k - 1] * (1 + 1e-12)


def test_on_a_line_the_shortest_tree_is_the_narrowest_run():
    values = np.sort(np.random.default_rng(2).standard_normal(400))
    for k in (2, 40, 200, 390):
        narrowest = (values[k - 1 :] - values[: len(values) - k + 1]).min()
        assert_allclose(es.kmst(values, k).total_length(), narrowest)


def test_power_changes_which_points_are_kept():
    values = [0, 2, 4, 100, 100.1, 103.6]
    assert es.kmst(values, 3).vertices.tolist() == [3, 4, 5]
    assert es.kmst(values, 3, power=2).vertices.tolist() == [0, 1, 2]


@pytest.mark.parametrize("options", [{}, {"k": 20}, {"k": 20, "method": "cells"}])
@pytest.mark.parametrize("power", [0.4, 1, 2, 3])
def test_a_batch_matches_single_calls(options, power):
    windows = np.random.default_rng(3).random((9, 50, 3))
    windows[4] *= 1e-130
    single = [es.kmst(w, **{"k": 50, **options}, power=power).lengths ** power for w in windows]
    assert_allclose(es.tree_lengths(windows, power=power, **options), np.sum(single, axis=1))


def test_an_empty_batch_has_no_lengths():
    assert es.tree_lengths(np.empty((0, 10, 2))).shape == (0,)


def test_linkage_is_scipys_single_linkage():
    points = np.random.default_rng(4).random((80, 3))
    for tree in (es.emst(points), es.kmst(points, 30)):
        assert is_valid_linkage(tree.to_linkage())
        assert_allclose(cophenet(tree.to_linkage()), cophenet(linkage(points[tree.vertices])))


def test_copies_keep_their_zero_edges():
    assert not es.emst(np.ones((1_000_000, 2))).lengths.any()
    values = np.random.default_rng(5).random(300_000).round(4)
    tree = es.emst(values)
    assert tree.to_sparse().nnz == len(values) - 1
    assert np.count_nonzero(tree.lengths) == len(np.unique(values)) - 1


def test_results_print_briefly_and_pickle():
    path = pickle.loads(pickle.dumps(es.pruning_path([0, 1, 3, 9])))
    assert repr(path) == "PruningPath(4 points)"
    assert repr(path.tree(3)) == "SpanningTree(3 of 4 points, total_length=3)"
