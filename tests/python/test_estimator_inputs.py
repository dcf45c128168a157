"""The estimators on data as people hold it."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import entrospan as es
from entrospan.reference import Gaussian, Uniform

X = np.random.default_rng(0).normal(size=(4000, 2))
NORMAL = Gaussian([0, 0], 1)
ESTIMATORS = {
    "entropy": es.renyi_entropy,
    "paper": lambda x, **options: es.renyi_entropy(x, method="paper", **options),
    "divergence": lambda x, **options: es.renyi_divergence(x, NORMAL, **options),
    "from a sample": lambda x, **options: es.renyi_divergence(x, X[::-1, ::-1], **options),
    "as the sample": lambda x, **options: es.renyi_divergence(X[::-1, ::-1], x, **options),
    "information": lambda x, **options: es.renyi_mutual_information(x[:, 0], x[:, 1], **options),
}
each_estimator = pytest.mark.parametrize("estimate", ESTIMATORS.values(), ids=ESTIMATORS)


@each_estimator
@pytest.mark.parametrize("order", [0.5, 1])
def test_rounding_and_repeats_do_not_move_the_value(estimate, order):
    expected = estimate(X, order=order).value
    for x, options in [
        (X.round(1), {}),
        (X.round(1).astype(np.float32), {}),
        (X.round(1), {"resolution": 0.1}),
        (np.column_stack([X[:, 0].round(1), X[:, 1]]), {}),
        (np.vstack([X, X[:100], X[:5].repeat(40, axis=0)]), {}),
    ]:
        assert estimate(x, order=order, **options).value == pytest.approx(expected, abs=0.04)


def test_a_few_rows_stuck_at_one_value_are_left_out():
    x = X.copy()
    x[:200, 0] = 0.123456
    assert es.renyi_entropy(x, order=1).value == es.renyi_entropy(X[200:], order=1).value


def test_rows_may_come_in_any_order():
    x = np.random.default_rng(1).normal(size=(32_768, 2))
    x[::2] += 9
    expected = np.log(2 * np.pi * np.e) + np.log(2)
    for rows in (x, x[x[:, 0].argsort()]):
        assert es.renyi_entropy(rows, order=1).value == pytest.approx(expected, abs=0.02)


def test_a_rounded_variable_shares_its_whole_entropy_with_its_negative():
    levels = np.random.default_rng(1).integers(4, size=8000)
    estimate = es.renyi_mutual_information(levels, 3 - levels, order=1)
    assert estimate.value == pytest.approx(np.log(4), abs=0.1)


def test_eight_bit_data():
    pixels = (128 + 20 * X).round().astype(np.uint8)
    expected = es.renyi_entropy(X).value + 2 * np.log(20)
    assert es.renyi_entropy(pixels).value == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("method", ["auto", "paper"])
def test_rounded_values_on_the_edge_are_inside_the_support(method):
    x = np.random.default_rng(1).exponential(size=4000).round(1)
    estimate = es.renyi_divergence(x, stats.expon(), order=1, method=method)
    assert estimate.value == pytest.approx(0, abs=0.04)


@pytest.mark.parametrize("scales", [(1e-3, 1e3), (1e-200, 1e-200), (1e200, 1e-9)])
def test_units_add_their_logarithm(scales):
    x = np.column_stack([X[:, 0], np.exp(X[:, 1]) + X[:, 0] ** 2])
    for trim in (0, 0.2):
        moved = es.renyi_entropy(x * scales, trim=trim).value - np.log(scales).sum()
        assert moved == pytest.approx(es.renyi_entropy(x, trim=trim).value, abs=1e-4)
    assert es.renyi_entropy(X + 1e9).value == pytest.approx(es.renyi_entropy(X).value, abs=1e-3)


@pytest.mark.parametrize("reference", [NORMAL, [stats.norm(), stats.norm()], X[::-1, ::-1]])
def test_a_far_sample_does_not_saturate(reference):
    estimate = es.renyi_divergence(X + np.array([40, 0]), reference, order=[0.5, 1])
    assert_allclose(estimate.value, [400, 800], rtol=0.06)


def test_the_papers_method_refuses_a_far_sample():
    with pytest.raises(ValueError, match="saturated"):
        es.renyi_divergence(X + 40, NORMAL, method="paper")


@pytest.mark.parametrize("method", ["auto", "paper"])
def test_only_the_mass_inside_the_support_counts(method):
    x = np.random.default_rng(2).uniform(0, 2, 5000)
    estimate = es.renyi_divergence(x, Uniform(0, 1), order=[0.5, 1], method=method)
    assert_allclose(estimate.value, [np.log(2), np.inf], atol=0.05)
    assert es.renyi_divergence(x + 5, Uniform(0, 1), method=method).value == np.inf


@pytest.mark.parametrize("method", ["auto", "paper"])
@pytest.mark.parametrize(("n", "d"), [(256, 1), (4096, 1), (256, 2), (4096, 3)])
def test_heavy_tails_get_no_upper_end(method, n, d):
    for seed in range(5):
        x = stats.multivariate_t(np.zeros(d), df=1).rvs(n, random_state=seed)
        assert es.renyi_entropy(x, method=method).confidence_interval()[1] == np.inf
        assert es.renyi_entropy(x, method=method, order=1).bounded
        assert es.renyi_entropy(x, method=method, trim=0.2).bounded
    assert not es.renyi_divergence(x, Gaussian(np.zeros(d), 1), order=1).bounded
    assert es.renyi_entropy(X[:n], method=method).bounded


def test_a_frames_columns_are_matched_by_name():
    x, y = (pd.DataFrame(part * [1, 50], columns=["a", "b"]) for part in np.split(X, 2))
    assert es.renyi_divergence(x, y[["b", "a"]]).value == es.renyi_divergence(x, y).value
    with pytest.raises(ValueError, match="has the columns"):
        es.renyi_divergence(x, y.rename(columns={"b": "c"}))


@each_estimator
@pytest.mark.parametrize(
    ("x", "message"),
    [
        (X[:5], "at least 8"),
        (np.column_stack([X[:, 0], np.ones(4000)]), r"column \S+ of .* is constant"),
        (np.column_stack([X[:, 0], 3 - 2 * X[:, 0]]), "linearly dependent"),
        (X[:50].repeat(20, axis=0), "mostly repeated rows"),
        (np.column_stack([X[:, 0], X[:, 1].clip(0)]), "on no grid .0 appears"),
    ],
)
def test_data_with_no_density_is_refused(estimate, x, message):
    with pytest.raises(ValueError, match=message):
        estimate(x)


def test_the_limits_are_named():
    with pytest.raises(ValueError, match="may be transposed"):
        es.renyi_entropy(X[:100].T)
    with pytest.raises(ValueError, match="limit is 256"):
        es.renyi_entropy(np.ones((400, 300)))
    with pytest.raises(ValueError, match="must be paired"):
        es.renyi_mutual_information(X, X[1:])
    with pytest.raises(ValueError, match="needs a distribution"):
        es.renyi_divergence(X, X, method="paper")


@pytest.mark.parametrize("seed", range(60))
def test_awkward_shapes_give_finite_figures(seed):
    rng = np.random.default_rng(seed)
    n, d = rng.choice([12, 33, 70, 400, 1500]), rng.choice([1, 2, 3, 8])
    x, y = rng.standard_t(rng.choice([0.5, 2, 30]), (2, n, d)) ** rng.choice([1, 2, 3])
    x[: n // 3] += rng.choice([0, 5, 1e6])
    options = {"order": [0.05, 0.5, 1], "trim": rng.choice([0, 0.05])}
    for estimate in (
        es.renyi_entropy(x, **options),
        es.renyi_divergence(x, Gaussian(np.zeros(d), 1), **options),
        es.renyi_divergence(x, y, **options),
        es.renyi_mutual_information(x, y[:, 0], order=options["order"]),
    ):
        assert np.isfinite(estimate.value).all()
        assert (estimate.standard_error > 0).all()
