"""Far in a tail, where a CDF rounds to 0 or 1: the right value or a refusal, never a false inf."""

import numpy as np
import pytest
from scipy import special, stats

import entrospan as es
from entrospan.reference import Conditional, Gaussian, as_reference

Z = np.random.default_rng(0).normal(size=(2000, 2))
NORMAL = Gaussian([0, 0], 1)
BY_CDFS = Conditional([lambda values, before: special.ndtr(values)] * 2)


def by_cdf(distribution, dtype=np.float64):
    return Conditional([lambda values, before: distribution.cdf(values).astype(dtype)])


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(
    ("distribution", "values"),
    [
        (stats.norm(), [-1e300, -50, 9, 1e6]),
        (stats.norm(0, 1e-12), [1e-11, 1]),
        (stats.norm(1e9, 0.01), [0, 1e9 + 0.1]),
        (stats.expon(), [40]),
        (stats.gumbel_l(), [4]),
        (stats.cauchy(), [1e18]),
        (stats.beta(2, 20), [0.9]),
    ],
)
def test_a_rounded_cdf_is_not_the_end_of_the_support(distribution, values, dtype):
    reference = by_cdf(distribution, dtype)
    for value in values:
        with pytest.raises(ValueError, match="saturated"):
            reference.normal_scores([value])
        assert reference.transform([value]) == (value > distribution.median())


@pytest.mark.parametrize(
    "distribution",
    [
        stats.uniform(0, 1e-12),
        stats.uniform(1e12, 1),
        stats.triang(0.3),
        stats.beta(4, 4),
        stats.truncnorm(-3, 3),
    ],
)
def test_a_true_end_still_is(distribution):
    low, high = distribution.support()
    margin = (high - low) / 100
    scores = by_cdf(distribution).normal_scores([-1e300, low - margin, low, high, high + margin])
    assert scores[:, 0] == pytest.approx([-np.inf, -np.inf, -8.21, 8.21, np.inf], abs=0.01)


def test_a_mixture_whose_weights_fall_short_of_one_saturates_too():
    def cdf(values, before):
        return sum(w * special.ndtr(values - w) for w in (0.7, 0.2, 0.1))

    assert cdf(np.array([50.0]), None) < 1
    with pytest.raises(ValueError, match="saturated"):
        Conditional([cdf]).normal_scores([50])


def test_a_cell_that_ends_on_the_edge_is_whole():
    points, offsets = np.full((2, 1), 0.25), np.array([[0.1], [0.9]])
    spread = by_cdf(stats.uniform()).spread(points, np.array([0.5]), offsets)
    assert spread[:, 0] == pytest.approx([0.05, 0.45])


@pytest.mark.parametrize("method", ["auto", "paper"])
@pytest.mark.parametrize("d", [1, 2])
@pytest.mark.parametrize(("mean", "sd"), [(6, 0.15), (7, 0.15), (7.9, 0.05), (-7.5, 0.1), (12, 1)])
def test_a_far_sample_gets_its_divergence_or_a_refusal(method, d, mean, sd):
    x = (Z * [sd, 1] + [mean, 0])[:, :d]
    truth = (sd**2 + mean**2 - 1) / 2 - np.log(sd)
    for reference in (Gaussian([0] * d, 1), Conditional(BY_CDFS.cdfs[:d])):
        try:
            outcome = es.renyi_divergence(x, reference, order=1, method=method).value
        except ValueError as error:
            outcome = "saturated" in str(error) and "refused"
        assert outcome in ("refused", pytest.approx(truth, rel=0.02))


def test_the_papers_method_is_as_good_in_the_upper_tail_as_in_the_lower():
    x = 7.5 + 0.15 * Z[:, 0]
    upper, lower = (
        es.renyi_divergence(s * x, stats.norm(), order=1, method="paper") for s in (1, -1)
    )
    assert upper.value == pytest.approx(lower.value)
    assert upper.value == pytest.approx(29.53, abs=0.1)


@pytest.mark.parametrize("digits", [1, 15])
def test_one_saturated_point_is_refused_only_where_it_matters(digits):
    x = np.vstack([Z.round(digits), [9999, 0]])
    assert es.renyi_divergence(x, BY_CDFS).value == pytest.approx(0, abs=0.03)
    assert es.renyi_divergence(x, BY_CDFS, order=1, trim=0.01).value == pytest.approx(0, abs=0.05)
    with pytest.raises(ValueError, match="saturated at 1 of the 2001 points"):
        es.renyi_divergence(x, BY_CDFS, order=1)


def test_a_point_that_is_truly_outside_still_makes_it_infinite():
    x = np.r_[np.random.default_rng(1).exponential(size=500), -1, 99]
    assert es.renyi_divergence(x, by_cdf(stats.expon()), order=1).value == np.inf


def test_a_detector_takes_a_saturated_point_as_far_out():
    x = np.vstack([Z[:99], [50, 0]])
    found, expected = (es.Detector(reference, 100).update(x) for reference in (BY_CDFS, NORMAL))
    assert found.cause.tolist() == ["spread"]
    assert found.pvalue == pytest.approx(expected.pvalue, rel=1e-3)


def test_a_numerical_cdf_that_misses_the_bulk_does_not_change_sides():
    class Missed(stats.rv_continuous):
        def _pdf(self, x):
            return stats.norm.pdf(x)

        def _logpdf(self, x):
            return stats.norm.logpdf(x)

        def _cdf(self, x):
            return np.where(x < 1000, special.ndtr(x), 1e-30)

    assert as_reference(Missed()()).normal_scores([2000])[0, 0] == pytest.approx(2000, rel=1e-4)
