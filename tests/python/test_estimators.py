"""The estimators against closed forms."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import integrate, special, stats

import entrospan as es
from entrospan.reference import Gaussian, Uniform

ORDERS = np.array([0.5, 0.8, 1])
NORMAL_ENTROPY = np.log(2 * np.pi) / 2 + np.array([np.log(2), -np.log(0.8) / 0.4, 0.5])
EXPONENTIAL_ENTROPY = np.array([2 * np.log(2), -np.log(0.8) / 0.2, 1])
TURN = stats.ortho_group.rvs(4, random_state=0)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def banana(rng, n):
    z = rng.standard_normal((n, 4))
    z[:, 1] += z[:, 0] ** 2
    return z


def ball(rng, n):
    z = rng.standard_normal((n, 4))
    return z / np.linalg.norm(z, axis=1, keepdims=True) * rng.random((n, 1)) ** 0.25


SHAPES = {
    "normal": (lambda rng, n: rng.standard_normal((n, 6)), 6 * NORMAL_ENTROPY),
    "line": (lambda rng, n: rng.uniform(0, 5, n), np.log(5)),
    "exponential": (lambda rng, n: rng.exponential(size=(n, 3)), 3 * EXPONENTIAL_ENTROPY),
    "rotated cube": (lambda rng, n: rng.random((n, 4)) @ TURN, 0),
    "banana": (banana, 4 * NORMAL_ENTROPY),
    "ball": (ball, np.log(np.pi**2 / 2)),
    "clusters": (
        lambda rng, n: rng.normal(20 * TURN[rng.integers(3, size=n)]),
        4 * NORMAL_ENTROPY + np.log(3),
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_entropies(rng, shape):
    draw, truth = SHAPES[shape]
    estimate = es.renyi_entropy(draw(rng, 5000), order=ORDERS)
    assert_allclose(estimate.value, truth, atol=0.1)
    low, high = estimate.confidence_interval(0.999)
    assert ((low < truth) & (truth < high) & (high - low < 0.7)).all()


@pytest.mark.parametrize("shape", ["normal", "exponential", "banana"])
def test_intervals_cover_on_small_samples(rng, shape):
    draw, truth = SHAPES[shape]
    intervals = [es.renyi_entropy(draw(rng, 200)).confidence_interval() for _ in range(60)]
    assert np.mean([low < truth[0] < high for low, high in intervals]) > 0.85


def test_the_tree_finds_what_no_map_fits(rng):
    u = rng.random((40_000, 2))
    checkers = u[np.floor(8 * u).sum(axis=1) % 2 == 0]
    assert_allclose(es.renyi_entropy(checkers, order=ORDERS).value, np.log(0.5), atol=0.07)


@pytest.mark.parametrize("size", [None, 2000, 20_000])
def test_divergences_between_gaussians(rng, size):
    shift, variance = np.array([1, 0.5, 0]), 0.6
    x = rng.normal(shift, np.sqrt(variance), (5000, 3))
    reference = Gaussian([0, 0, 0], 1) if size is None else rng.standard_normal((size, 3))
    a = np.array([0.5, 0.8, 1 - 1e-7])
    mixed = a + (1 - a) * variance
    truth = a * (shift @ shift) / (2 * mixed) + 1.5 * (np.log(mixed) / (1 - a) - np.log(variance))
    assert_allclose(es.renyi_divergence(x, reference, order=ORDERS).value, truth, atol=0.07)


def test_a_sample_of_any_shape_can_be_the_reference(rng):
    inner, cube = rng.uniform(0.1, 0.8, (3000, 3)), rng.random((6000, 3))
    assert_allclose(
        es.renyi_divergence(inner, cube, order=ORDERS).value, -3 * np.log(0.7), atol=0.1
    )
    for draw, _ in SHAPES.values():
        assert_allclose(
            es.renyi_divergence(draw(rng, 2000), draw(rng, 3000), order=ORDERS).value, 0, atol=0.1
        )
    assert_allclose(es.renyi_divergence(cube, cube).value, 0, atol=0.02)


@pytest.mark.parametrize("correlation", [0, 0.5, -0.95])
def test_mutual_information_of_a_gaussian_copula(rng, correlation):
    x, y = rng.multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], 5000).T
    truth = [
        np.log((1 - correlation**2 / 4) / np.sqrt(1 - correlation**2)),
        -np.log1p(-(correlation**2)) / 2,
    ]
    for pair in ((x, y), (np.exp(x), special.ndtr(y))):
        assert_allclose(es.renyi_mutual_information(*pair, order=[0.5, 1]).value, truth, atol=0.05)


def test_mutual_information_of_vectors_ignores_their_own_shapes(rng):
    x, y = banana(rng, 4000)[:, :2], SHAPES["clusters"][0](rng, 4000)[:, :2]
    assert_allclose(es.renyi_mutual_information(x, y, order=ORDERS).value, 0, atol=0.06)
    noisy = x[:, 0] + rng.standard_normal(4000)
    assert es.renyi_mutual_information(x, noisy, order=1).value == pytest.approx(
        np.log(2) / 2, abs=0.05
    )


def test_a_far_gaussian_is_within_its_error_bar(rng):
    estimates = [
        es.renyi_divergence(rng.normal([10, 0], size=(4000, 2)), Gaussian([0, 0], 1))
        for _ in range(60)
    ]
    assert max(abs(each.value - 25) / each.standard_error for each in estimates) < 3.5


@pytest.mark.parametrize(("count", "d"), [(60, 2), (8, 17), (5, 40)])
def test_many_clusters_and_many_columns(rng, count, d):
    centres = 30 * rng.permuted(np.tile(np.arange(count), (d, 1)), axis=1).T
    x, y = centres[rng.integers(count, size=(2, 4000))] + rng.normal(size=(2, 4000, d))
    truth = np.log(count) + d * NORMAL_ENTROPY
    assert_allclose(es.renyi_entropy(x, order=ORDERS).value, truth, atol=0.2)
    assert_allclose(
        es.renyi_divergence(x + np.eye(d)[0], y, order=ORDERS).value, ORDERS / 2, atol=0.1
    )


@pytest.mark.parametrize("method", ["auto", "paper"])
@pytest.mark.parametrize(("trim", "limit"), [(0.1, -0.514), (0.5, -1.509)])
def test_the_trimmed_entropy_converges(rng, method, trim, limit):
    x = np.vstack([rng.triangular(0, 0.5, 1, (54_000, 2)), rng.random((6000, 2))])
    assert es.renyi_entropy(x, trim=trim, method=method).value == pytest.approx(limit, abs=0.05)
    divergence = es.renyi_divergence(x, Uniform(0, [1, 1]), trim=trim, method=method)
    assert divergence.value == pytest.approx(-limit, abs=0.05)


def test_trimming_keeps_what_is_densest_relative_to_the_reference(rng):
    # The upper half of N(1, 1), against N(0, 1).
    overlap = integrate.quad(
        lambda v: np.sqrt(2 * stats.norm.pdf(v, 1) * stats.norm.pdf(v)), 1, 12
    )[0]
    x = rng.normal(1, size=20_000)
    for reference in (stats.norm(), rng.normal(size=50_000)):
        estimate = es.renyi_divergence(x, reference, trim=0.5)
        assert estimate.value == pytest.approx(-2 * np.log(overlap), abs=0.06)


@pytest.mark.parametrize("distance", [30, 1e4, 1e12])
def test_trimmed_values_are_unmoved_by_wild_points(rng, distance):
    clean = rng.normal(0.5, size=(3800, 2))
    dirty = np.vstack([clean, distance * rng.uniform(-1, 1, (200, 2))])
    sample = rng.normal(size=(4000, 2))
    for estimate in (
        es.renyi_entropy,
        lambda x, trim: es.renyi_divergence(x, Gaussian([0, 0], 1), trim=trim),
        lambda x, trim: es.renyi_divergence(x, sample, trim=trim),
    ):
        expected = estimate(clean, trim=1 - 3600 / 3800).value
        assert estimate(dirty, trim=0.1).value == pytest.approx(expected, abs=0.06)


@pytest.mark.parametrize("method", ["auto", "paper"])
def test_a_list_of_orders_matches_single_calls(rng, method):
    x = rng.gamma(3, size=(500, 2))
    together = es.renyi_entropy(x, order=ORDERS, method=method)
    assert_array_equal(
        together.value, [es.renyi_entropy(x, order=a, method=method).value for a in ORDERS]
    )
    assert repr(together).startswith("Estimate(value=[")


def test_workers_do_not_change_an_estimate(rng):
    x = banana(rng, 20_000)
    assert es.renyi_entropy(x, workers=1).value == es.renyi_entropy(x, workers=2).value
