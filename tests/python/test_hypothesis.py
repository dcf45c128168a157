"""The tests of one sample and of two."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

import entrospan as es

NORMAL = es.reference.Gaussian([0, 0], 1)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("statistic", ["omnibus", "length"])
@pytest.mark.parametrize("n", [10, 2000])
def test_goodness_of_fit_is_uniform_under_the_null(rng, statistic, n):
    samples = rng.normal(size=(300, n, 2))
    pvalues = [es.goodness_of_fit(x, NORMAL, statistic=statistic).pvalue for x in samples]
    assert stats.kstest(pvalues, "uniform").pvalue > 0.001


def test_goodness_of_fit_against_a_sample(rng):
    pvalues = [es.goodness_of_fit(*rng.gamma(2, size=(2, 20, 2))).pvalue for _ in range(25)]
    assert stats.kstest(pvalues, "uniform").pvalue > 0.001
    result = es.goodness_of_fit(rng.normal(1, size=(100, 2)), rng.normal(size=(300, 2)))
    assert (result.pvalue < 0.001, result.cause) == (True, "shift")


def test_a_large_sample_shows_a_small_shift(rng):
    result = es.goodness_of_fit(rng.normal(0.04, size=(20_000, 2)), NORMAL)
    assert (result.pvalue < 0.001, result.cause) == (True, "shift")


def test_edge_counts_by_enumeration(rng):
    pooled = np.vstack([rng.normal(size=(5, 1)), rng.normal(1.5, size=(7, 1))])
    first, second = minimum_spanning_tree(cdist(pooled, pooled)).nonzero()
    labels = np.array([np.isin(range(12), rows) for rows in itertools.combinations(range(12), 5)])
    in_x = (labels[:, first] & labels[:, second]).sum(axis=1)
    in_y = (~labels[:, first] & ~labels[:, second]).sum(axis=1)
    excess, imbalance = stats.zscore(6 * in_x + 4 * in_y), stats.zscore(in_x - in_y)
    statistics = np.maximum(excess, 0) ** 2 + imbalance**2
    result = es.two_sample_test(pooled[:5], pooled[5:], statistic="edges", n_resamples=99_999)
    assert result.statistic == pytest.approx(statistics[0])
    assert result.pvalue == pytest.approx(np.mean(statistics >= statistics[0] - 1e-9), abs=0.006)


@pytest.mark.parametrize("decimals", [(15, 15), (0, 0), (0, 15)])
def test_two_samples_keep_their_level_with_ties(rng, decimals):
    pairs = ([rng.normal(0, 2, (100, 2)).round(each) for each in decimals] for _ in range(400))
    pvalues = np.array([es.two_sample_test(x, y, n_resamples=199).pvalue for x, y in pairs])
    assert 0.02 < np.mean(pvalues <= 0.05) < 0.085


@pytest.mark.parametrize("statistic", ["omnibus", "edges"])
def test_two_samples_see_location_and_scale(rng, statistic):
    x, y = rng.normal(size=(2, 200, 8))
    assert es.two_sample_test(x, y + 0.5, statistic=statistic).pvalue < 0.001
    assert es.two_sample_test(x, y * 1.4, statistic=statistic).pvalue < 0.001


def test_two_samples_ignore_units_and_column_order(rng):
    x, y = (pd.DataFrame(rng.normal(mean, size=(80, 2)), columns=["a", "b"]) for mean in (0, 0.3))
    expected = es.two_sample_test(x, y)
    assert es.two_sample_test(x * [1e-3, 1e3], y * [1e-3, 1e3]) == expected
    assert es.two_sample_test(x, y[["b", "a"]]) == expected
