"""SciPy marginals as tables in the core, against SciPy itself."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import entrospan as es
from entrospan import _core
from entrospan.detection._distribution import stages_of
from entrospan.detection._tabulating import CDF_ERROR, TAIL_ERROR

HISTOGRAM = stats.rv_histogram(([3, 0, 1], [0, 1, 2, 3]))
LAWS = [
    stats.norm(1e6, 1e-3),
    stats.cauchy(),
    stats.expon(),
    stats.gamma(0.2),
    stats.beta(0.5, 3),
    stats.lognorm(3),
    stats.pareto(0.7),
    stats.t(2, scale=1e200),
    stats.laplace(),
    HISTOGRAM,
]


def tabulated_cdf(law, values):
    stages = stages_of(es.reference.as_reference(law), np.zeros(1))
    return _core.Transform(stages, 0).apply(values[:, None])[:, 0]


@pytest.mark.parametrize("law", LAWS, ids=lambda law: getattr(law, "dist", law).name)
def test_the_stated_errors_hold(law):
    bulk = law.ppf(np.random.default_rng(0).random(20_000))
    assert_allclose(tabulated_cdf(law, bulk), law.cdf(bulk), atol=CDF_ERROR, rtol=0)
    tails = np.geomspace(1e-13, 0.01, 500)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # SciPy's search for so far a quantile
        low, high = law.ppf(tails), law.isf(tails)
    assert_allclose(tabulated_cdf(law, low), law.cdf(low), rtol=TAIL_ERROR)
    assert_allclose(1 - tabulated_cdf(law, high), law.sf(high), rtol=TAIL_ERROR)


def test_gaps_edges_and_far_tails():
    rng = np.random.default_rng(0)
    window = np.column_stack([HISTOGRAM.rvs(size=50, random_state=rng), rng.exponential(size=50)])
    windows = np.repeat(window[None], 5, axis=0)
    windows[:, 7] = [[1.5, 1], [1, -1e-9], [3.1, 1], [3, 0], [0.5, 500]]
    found = es.Detector([HISTOGRAM, stats.expon()], 50).score(windows)
    assert found.cause.tolist() == ["support", "support", "support", "", "spread"]
    assert found.column.tolist() == [0, 1, 0, None, 1]
    assert (found.onset[:3] % 50).tolist() == [7, 7, 7]
    assert found.pvalue[4] > 0


def test_vector_parameters_are_one_table_each():
    x = np.random.default_rng(0).normal([0, 10], [1, 3], (2000, 2))
    by_table, exact = (
        es.Detector(reference, 100).update(x).statistic
        for reference in (stats.norm([0, 10], [1, 3]), es.reference.Gaussian([0, 10], [1, 9]))
    )
    assert_allclose(by_table, exact, atol=0.05)
