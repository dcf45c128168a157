"""The estimators' parts against numerical derivatives, closed forms and brute force."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

import entrospan as es
from entrospan import _core
from entrospan._maps.cloud import Cloud
from entrospan._maps.gaps import split_at_gaps
from entrospan._maps.ica import separate_sources
from entrospan._maps.marginal import map_columns, map_radius
from entrospan._maps.regression import remove_trend
from entrospan._maps.search import gaussianise
from entrospan.estimators._classifier import Logistic
from entrospan.estimators._variational import variational_bound


def skewed(rng, n, d):
    x = rng.gamma(2, size=(n, d))
    x[:, -1] = x[:, -1] * (1 + x[:, 0]) + x[:, 0] ** 2
    return x


def log_jacobians(function, points):
    steps = 1e-7 * np.eye(points.shape[1])
    slopes = [(function(points + step) - function(points - step)) / 2e-7 for step in steps]
    return np.linalg.slogdet(np.stack(slopes, axis=-1))[1]


@pytest.mark.parametrize("d", [2, 4])
@pytest.mark.parametrize(
    "fit", [map_columns, map_radius, remove_trend, separate_sources, gaussianise]
)
def test_a_maps_jacobian_is_its_numerical_derivative(fit, d):
    rng = np.random.default_rng(d)
    x = skewed(rng, 3000, d)
    cloud = fit(Cloud.standardised(x))
    assert cloud.parameters > 0
    assert_allclose(cloud.apply(x), cloud.values.T, atol=1e-9)
    # Fresh points lie off the knots, where the slope jumps, and some lie beyond the sample.
    others = Cloud.of(1.5 * skewed(rng, 200, d).T - 0.2)
    expected = log_jacobians(cloud.apply, others.values.T)
    for step in cloud.maps:
        others = others.through(step)
    assert_allclose(-others.log_reference, expected, atol=1e-3)


@pytest.mark.parametrize("d", [1, 2, 3, 5])
def test_the_papers_method_is_equation_4(d):
    rng, n = np.random.default_rng(d), 200
    orders = np.array([0.3, 0.5, 0.8, 0.95])

    def length(points):
        edges = minimum_spanning_tree(cdist(points, points)).data
        return (edges ** (d * (1 - orders[:, np.newaxis]))).sum(axis=1)

    def found(points):
        return es.renyi_entropy(points, order=orders, method="paper").value

    beta = np.mean([length(rng.random((n, d))) for _ in range(100)], axis=0) / n**orders
    x, y = rng.normal(size=(n, d)), rng.exponential(size=(n, d))
    assert_allclose(
        found(x), (np.log(length(x) / n**orders) - np.log(beta)) / (1 - orders), atol=0.05
    )
    # Between two samples the simulated constant cancels.
    assert_allclose(found(x) - found(y), np.log(length(x) / length(y)) / (1 - orders), rtol=1e-6)


@pytest.mark.parametrize(("dx", "dy", "stride"), [(1, 1, 1), (1, 1, 3), (3, 1, 1), (2, 5, 2)])
def test_marginal_counts_are_brute_forces(dx, dy, stride):
    rng = np.random.default_rng(0)
    x, y = rng.standard_cauchy((701, dx)), rng.normal(size=(701, dy)).round(1)
    squares = np.array([cdist(each[::stride], each, "sqeuclidean") for each in (x, y)])
    radii = np.sort(squares.max(axis=0))[:, [12, 3, 1]]
    counts = _core.marginal_counts(_core.Margin(x), _core.Margin(y), [12, 3, 1], stride, 2)
    assert_array_equal(
        counts, (squares[..., np.newaxis] < radii[:, np.newaxis]).sum(axis=2).ravel()
    )


@pytest.mark.parametrize("d", [1, 2, 20])
def test_gaps_part_clusters_at_any_scale_and_leave_a_clump_alone(d):
    rng = np.random.default_rng(0)
    labels = rng.integers(4, size=1500)
    noise = rng.normal(size=(d, 1500))
    clusters = split_at_gaps(Cloud.of(noise + np.array([0, 30, 60, 9000])[labels]), 1)
    assert sorted(np.unique(labels[rows]).tolist() for rows, _ in clusters) == [[0], [1], [2], [3]]
    assert len(split_at_gaps(Cloud.of(noise * np.where(labels, 1, 0.15)), 1)) == 1


def test_held_out_odds_are_those_of_refitting_without_the_row():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(6, 150))
    labels = (rng.random(150) < special.expit(2 * features[0])).astype(float)
    model = Logistic.constant(labels).extended(features, labels)
    refits = [
        Logistic.fit(
            np.delete(model.features, i, 1), model.penalties, model.weights, np.delete(labels, i)
        )
        for i in range(150)
    ]
    exact = np.einsum("ij,ji->i", [each.weights for each in refits], model.features)
    in_sample = model.weights @ model.features
    assert np.std(model.held_out - exact) < np.std(in_sample - exact) / 3


@pytest.mark.parametrize("order", [0.3, 0.5, 1])
def test_the_variational_bound_is_tight_only_at_the_true_ratio(order):
    x, y = np.random.default_rng(0).normal(size=(2, 200_000))
    low, tight, high = (variational_bound(s * (x + 1), s * y, 1 - order)[0] for s in (0.5, 1, 1.5))
    assert tight == pytest.approx(order / 2, abs=0.01)
    assert max(low, high) < tight - 0.02
